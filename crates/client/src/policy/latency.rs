use std::time::{Duration, Instant};

/// A node's recent response time.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Latency {
    /// A moving average in seconds, and when it was last updated.
    average: Option<(f32, Instant)>,
    probed_at: Option<Instant>,
}

/// A node is slow when it takes this many times as long as the best one, and at least this many seconds longer.
const SLOW_FACTOR: f32 = 2.0;
const SLOW_MARGIN: f32 = 0.002;

/// How often a slow node gets one request, to show whether it has recovered.
const PROBE_INTERVAL: Duration = Duration::from_millis(500);

/// Older samples fade on this scale, in seconds, so that one probe outweighs all that came before it.
const MEMORY: f32 = 0.1;
const MIN_WEIGHT: f32 = 0.05;

impl Latency {
    #[inline]
    pub(crate) fn record(&mut self, sample: Duration, now: Instant) {
        let sample = sample.as_secs_f32();
        let average = self.average.map_or(sample, |(average, updated)| {
            let weight = (now.saturating_duration_since(updated).as_secs_f32() / MEMORY).clamp(MIN_WEIGHT, 1.0);
            average + (sample - average) * weight
        });
        self.average = Some((average, now));
    }

    /// In seconds.
    pub(crate) fn average(&self) -> Option<f32> {
        self.average.map(|(average, _)| average)
    }

    /// Whether to put this node behind its equals, of which the fastest averages `best`.
    pub(crate) fn is_avoided(&self, best: f32, now: Instant) -> bool {
        self.average.is_some_and(|(average, _)| {
            average > (best * SLOW_FACTOR).max(best + SLOW_MARGIN) && !self.is_probe_due(now)
        })
    }

    /// Notes a request sent to the node. If that is the probe, the next must wait.
    #[inline]
    pub(crate) fn note_request(&mut self, now: Instant) {
        self.probed_at = Some(now);
    }

    fn is_probe_due(&self, now: Instant) -> bool {
        self.probed_at.is_none_or(|probed| now.saturating_duration_since(probed) >= PROBE_INTERVAL)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MS: Duration = Duration::from_millis(1);

    #[test]
    fn a_slow_node_is_avoided_probed_and_taken_back() {
        let (mut latency, start) = (Latency::default(), Instant::now());
        latency.note_request(start);
        latency.record(50 * MS, start);
        assert!(latency.is_avoided(0.001, start + 499 * MS));

        let probe = start + 500 * MS;
        assert!(!latency.is_avoided(0.001, probe));
        latency.note_request(probe);
        assert!(latency.is_avoided(0.001, probe));

        latency.record(MS, probe + MS);
        assert!(!latency.is_avoided(0.001, probe + MS));
    }

    #[test]
    fn small_differences_are_noise() {
        let (mut latency, now) = (Latency::default(), Instant::now());
        latency.note_request(now);
        latency.record(MS, now);
        assert!(!latency.is_avoided(0.0001, now));
    }
}
