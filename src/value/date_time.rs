//! To and from PHP's own date classes.

use std::time::{SystemTime, UNIX_EPOCH};

use cassandra_protocol::value::Duration;
use chrono::{Months, TimeDelta};

use crate::{
    exception::Exception,
    zend::{self, Error, Object, Result, Zval},
};

pub(crate) const INTERFACE: &str = "DateTimeInterface";
pub(crate) const INTERVAL: &str = "DateInterval";
pub(crate) const SECONDS_PER_DAY: i64 = 86_400;
pub(crate) const NANOS_PER_SECOND: i64 = 1_000_000_000;

pub(super) fn now_nanos() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_nanos() as i64)
}

/// A `DateTime` at `+00:00`.
pub(super) fn new(seconds: i64, microseconds: i64) -> Result<Zval> {
    let immutable = Error::unless_thrown(zend::date_time_immutable(seconds, microseconds as u32))?;
    zend::call_static("DateTime::createFromImmutable", &[immutable.into()])
}

/// What a `DateTimeInterface` holds.
#[derive(Clone, Copy)]
pub(crate) struct Moment {
    /// Since 1970, in UTC.
    pub(crate) seconds: i64,
    pub(crate) microseconds: u32,
    /// The seconds by which its own zone is ahead of UTC.
    offset: i32,
}

impl Moment {
    /// The seconds since 1970 on the clocks of its own zone.
    pub(crate) fn wall_clock(self) -> i64 {
        self.seconds.saturating_add(self.offset.into())
    }

    pub(crate) fn of(date_time: &Object) -> Result<Self> {
        let text = date_time.call("format", &["U u Z".into()])?;
        let parsed = text.as_str().and_then(|text| {
            let mut parts = text.split(' ');
            let seconds = parts.next()?.parse().ok()?;
            let microseconds = parts.next()?.parse().ok().filter(|&microseconds| microseconds < 1_000_000)?;
            Some(Self { seconds, microseconds, offset: parts.next()?.parse().ok()? })
        });
        parsed.ok_or_else(|| {
            Exception::InvalidArgument.error(format!("{}::format() does not return a time", date_time.class_name()))
        })
    }
}

/// What a `DateInterval` holds, unless that is no fixed number of months, days and nanoseconds that fits a duration.
pub(crate) fn interval(interval: &Object) -> Result<Option<Duration>> {
    let part = |name| interval.property(INTERVAL, name);
    let whole = |name| i128::from(part(name).as_long().unwrap_or(0));
    let sign = if part("invert").to_bool() { -1 } else { 1 };
    let microseconds = (part("f").to_double()? * 1e6).round() as i64;
    let seconds = (whole("h") * 60 + whole("i")) * 60 + whole("s");
    let parts = (
        (sign * (whole("y") * 12 + whole("m"))).try_into(),
        (sign * whole("d")).try_into(),
        (sign * (seconds * 1_000_000 + i128::from(microseconds)) * 1000).try_into(),
    );
    let (Ok(months), Ok(days), Ok(nanos)) = parts else { return Ok(None) };
    let duration = Duration { months, days, nanos };
    let is_difference = part("days").as_long().is_some();
    Ok((duration.has_one_sign() && (is_difference || moves_dates_by(interval, duration)?)).then_some(duration))
}

/// An interval such as "next monday" or "3 weekdays" has more to it than its properties show. That comes out when
/// it is added to two days in a row.
fn moves_dates_by(interval: &Object, duration: Duration) -> Result<bool> {
    for start in [10 * SECONDS_PER_DAY, 11 * SECONDS_PER_DAY] {
        let expected = chrono::DateTime::from_timestamp(start, 0).and_then(|start| {
            let months = Months::new(duration.months.unsigned_abs());
            let moved =
                if duration.months < 0 { start.checked_sub_months(months) } else { start.checked_add_months(months) };
            moved?.checked_add_signed(TimeDelta::days(duration.days.into()) + TimeDelta::nanoseconds(duration.nanos))
        });
        let date_time = new(start, 0)?;
        let (Some(expected), Some(date_time)) = (expected, date_time.as_object()) else { continue };
        date_time.call("add", &[interval.into()])?;
        if Moment::of(date_time)?.seconds != expected.timestamp() {
            return Ok(false);
        }
    }
    Ok(true)
}
