//! Counts and latencies of a cluster's requests.

use std::time::{Duration, Instant};

use hdrhistogram::Histogram;

/// The figures since the cluster was connected. Latencies are in microseconds, and rates per second.
#[derive(Clone, Debug, Default)]
pub struct Metrics {
    pub connections: usize,
    /// Those that take new requests.
    pub available_connections: usize,
    pub counters: Counters,
    pub min: u64,
    pub max: u64,
    pub mean: f64,
    pub stddev: f64,
    /// At each of [`QUANTILES`].
    pub quantiles: [u64; QUANTILES.len()],
    pub mean_rate: f64,
    /// Moving averages over 1, 5 and 15 minutes.
    pub rates: [f64; 3],
}

pub const QUANTILES: [f64; 6] = [0.5, 0.75, 0.95, 0.98, 0.99, 0.999];

#[derive(Clone, Copy, Debug, Default)]
pub struct Counters {
    /// How often a caller had to wait because too many requests, or too many bytes of them, were under way.
    pub request_limit_waits: u64,
    pub byte_limit_waits: u64,
    pub connection_timeouts: u64,
    /// Deadlines that passed before the request was sent, and after.
    pub unsent_timeouts: u64,
    pub request_timeouts: u64,
}

pub(crate) struct Recorder {
    pub(crate) counters: Counters,
    latencies: Histogram<u64>,
    since: Instant,
    rates: Option<[f64; 3]>,
    /// When the rates were last updated, and the number of requests then.
    rated: (Instant, u64),
}

const RATE_WINDOWS: [f64; 3] = [60.0, 300.0, 900.0];
const RATE_INTERVAL: Duration = Duration::from_secs(5);

impl Recorder {
    pub(crate) fn new(now: Instant) -> Self {
        let latencies = Histogram::new(2).expect("two significant digits are within the histogram's range");
        Self { counters: Counters::default(), latencies, since: now, rates: None, rated: (now, 0) }
    }

    #[inline]
    pub(crate) fn record(&mut self, latency: Duration) {
        // The histogram grows to fit, so nothing is out of range.
        let _ = self.latencies.record(latency.as_micros() as u64);
    }

    pub(crate) fn update_rates(&mut self, now: Instant) {
        let elapsed = now.saturating_duration_since(self.rated.0);
        if elapsed < RATE_INTERVAL {
            return;
        }
        let current = (self.latencies.len() - self.rated.1) as f64 / elapsed.as_secs_f64();
        for (rate, window) in self.rates.get_or_insert([current; 3]).iter_mut().zip(RATE_WINDOWS) {
            *rate += (current - *rate) * (1.0 - (-elapsed.as_secs_f64() / window).exp());
        }
        self.rated = (now, self.latencies.len());
    }

    pub(crate) fn snapshot(&self, connections: usize, available_connections: usize) -> Metrics {
        let mean_rate = self.latencies.len() as f64 / self.since.elapsed().as_secs_f64().max(f64::EPSILON);
        Metrics {
            connections,
            available_connections,
            counters: self.counters,
            min: self.latencies.min(),
            max: self.latencies.max(),
            mean: self.latencies.mean(),
            stddev: self.latencies.stdev(),
            quantiles: QUANTILES.map(|quantile| self.latencies.value_at_quantile(quantile)),
            mean_rate,
            rates: self.rates.unwrap_or([mean_rate; 3]),
        }
    }
}
