//! The arrays of `Session::metrics()`.

use cassandra_client::metrics::Metrics;

use crate::zend::{Array, Owned, Zval};

pub(super) fn to_php(metrics: &Metrics) -> Owned<Array> {
    let int = |number: u64| Zval::from(number.cast_signed());
    let counters = &metrics.counters;
    let stats = Array::of([
        ("total_connections", metrics.connections.into()),
        ("available_connections", metrics.available_connections.into()),
        ("exceeded_pending_requests_water_mark", int(counters.request_limit_waits)),
        ("exceeded_write_bytes_water_mark", int(counters.byte_limit_waits)),
    ]);
    let latencies =
        [("min", metrics.min), ("max", metrics.max), ("mean", metrics.mean as u64), ("stddev", metrics.stddev as u64)];
    let quantiles = ["median", "p75", "p95", "p98", "p99", "p999"].into_iter().zip(metrics.quantiles);
    let rates = [("mean_rate", metrics.mean_rate)]
        .into_iter()
        .chain(["m1_rate", "m5_rate", "m15_rate"].into_iter().zip(metrics.rates));
    let times = latencies.into_iter().chain(quantiles).map(|(name, micros)| (name, int(micros)));
    let requests = Array::of(times.chain(rates.map(|(name, rate)| (name, rate.into()))));
    let errors = Array::of([
        ("connection_timeouts", int(counters.connection_timeouts)),
        ("pending_request_timeouts", int(counters.unsent_timeouts)),
        ("request_timeouts", int(counters.request_timeouts)),
    ]);
    Array::of([("stats", stats.into()), ("requests", requests.into()), ("errors", errors.into())])
}
