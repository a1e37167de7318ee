use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::time::{Duration, SystemTime};

/// The node's time: the system's, plus however far it has been moved. Clones share one time.
#[derive(Clone, Debug, Default)]
pub struct Clock(Arc<State>);

#[derive(Debug, Default)]
struct State {
    offset_millis: AtomicI64,
    last_micros: AtomicI64,
}

impl Clock {
    pub fn advance(&self, by: Duration) {
        self.0.offset_millis.fetch_add(by.as_millis() as i64, Relaxed);
    }

    /// Returns to the system's time, which only data that is about to be discarded can bear.
    pub(crate) fn rewind(&self) {
        if self.0.offset_millis.swap(0, Relaxed) != 0 {
            self.0.last_micros.store(0, Relaxed);
        }
    }

    /// Milliseconds since 1970.
    pub fn millis(&self) -> i64 {
        let system = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        system.as_millis() as i64 + self.0.offset_millis.load(Relaxed)
    }

    /// Microseconds since 1970, never the same twice. Like Cassandra's, they count up from the start of the current
    /// millisecond, so a client's timestamp from earlier in that millisecond is the later one.
    pub(crate) fn unique_micros(&self) -> i64 {
        let start = self.millis() * 1000;
        let next = |last: i64| start.max(last + 1);
        next(self.0.last_micros.update(Relaxed, Relaxed, next))
    }
}
