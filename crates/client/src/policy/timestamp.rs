use std::cell::Cell;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::time::{Duration, Instant, SystemTime};

/// Where a write's timestamp comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timestamp {
    /// This process's clock, never the same value twice.
    Monotonic,
    Server,
    /// Microseconds since the epoch.
    Given(i64),
}

/// The timestamp of this process's last plain write.
static LAST: AtomicI64 = AtomicI64::new(0);

/// After the clock has been set back, waiting for it would stall conditional writes for as long.
const MAX_DELAY: Duration = Duration::from_millis(10);

fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_micros() as i64)
}

/// Gives a client's writes their timestamps.
#[derive(Default)]
pub(crate) struct Clock {
    /// Until then writes count up from the last, without a look at the system's clock.
    fresh_until: Cell<Option<Instant>>,
}

impl Clock {
    /// Far less than a round trip, so that a write still follows each that had ended when it `started`.
    const FRESH_FOR: Duration = Duration::from_micros(5);

    #[inline]
    pub(crate) fn next_timestamp(&self, started: Instant) -> i64 {
        if self.fresh_until.get().is_some_and(|until| started < until) {
            return LAST.fetch_add(1, Relaxed) + 1;
        }
        self.fresh_until.set(Some(started + Self::FRESH_FOR));
        let now = now();
        let next = |last: i64| now.max(last + 1);
        next(LAST.update(Relaxed, Relaxed, next))
    }
}

/// How long a conditional write must be held back.
///
/// Cassandra stamps it with the start of its current millisecond, so a plain write from earlier in that millisecond
/// would win over it although it is reported as applied.
pub(crate) fn conditional_delay() -> Option<Duration> {
    let safe_from = (LAST.load(Relaxed) / 1000 + 1) * 1000;
    let micros = u64::try_from(safe_from - now()).ok().filter(|micros| *micros > 0)?;
    Some(Duration::from_micros(micros).min(MAX_DELAY))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timestamps_rise_strictly() {
        let clock = Clock::default();
        let timestamps: Vec<_> = (0..1000).map(|_| clock.next_timestamp(Instant::now())).collect();
        assert!(timestamps.is_sorted_by(|earlier, later| earlier < later));
    }

    #[test]
    fn a_timestamp_follows_the_clock_after_a_pause() {
        let clock = Clock::default();
        let first = clock.next_timestamp(Instant::now());
        while now() < first + 1000 {}
        assert!(clock.next_timestamp(Instant::now()) >= first + 1000);
    }
}
