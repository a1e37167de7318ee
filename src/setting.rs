//! Reads the kinds of setting that builders, options and waits have in common.

use std::time::Duration;

use cassandra_protocol::Consistency;

use crate::exception::invalid_argument;
use crate::zend::{Args, Kind, Result, Zval};

/// What stands in for "no limit", and for any longer time, so that adding it to an instant cannot overflow.
pub(crate) const FOREVER: Duration = Duration::from_secs(10 * 365 * 86_400);

/// None for a negative number and for NAN.
pub(crate) fn duration(seconds: f64) -> Option<Duration> {
    (seconds >= 0.0).then(|| Duration::from_secs_f64(seconds.min(FOREVER.as_secs_f64())))
}

/// A number of seconds above zero, or null. It is not coerced.
pub(crate) fn timeout(value: &Zval) -> Result<Option<Duration>> {
    let seconds = match value.kind() {
        Kind::Null => return Ok(None),
        Kind::Long(seconds) => seconds as f64,
        Kind::Double(seconds) => seconds,
        _ => 0.0,
    };
    let timeout = duration(seconds).filter(|_| seconds > 0.0);
    timeout.map(Some).ok_or_else(|| invalid_argument("timeout", "a number of seconds greater than zero or null", value))
}

pub(crate) fn consistency(value: &Zval) -> Result<Consistency> {
    level(value).ok_or_else(|| invalid_argument("consistency", "one of Cassandra::CONSISTENCY_*", value))
}

pub(crate) fn serial_consistency(value: &Zval) -> Result<Consistency> {
    let expected = "either Cassandra::CONSISTENCY_SERIAL or Cassandra::CONSISTENCY_LOCAL_SERIAL";
    level(value)
        .filter(|level| level.is_serial())
        .ok_or_else(|| invalid_argument("serial_consistency", expected, value))
}

fn level(value: &Zval) -> Option<Consistency> {
    u16::try_from(value.as_long()?).ok()?.try_into().ok()
}

/// Above zero. No page comes near the most that the protocol can ask for, so a larger size means the same.
pub(crate) fn page_size(rows: i64) -> Option<i32> {
    (rows > 0).then(|| rows.try_into().unwrap_or(i32::MAX))
}

/// An argument that counts something, from 1 to `most`.
pub(crate) fn count(args: Args<'_>, index: usize, name: &str, default: usize, most: usize) -> Result<usize> {
    let Some(given) = args.optional(index) else { return Ok(default) };
    let count = usize::try_from(args.long(index)?).ok().filter(|count| (1..=most).contains(count));
    count.ok_or_else(|| invalid_argument(name, format_args!("an integer between 1 and {most}"), given))
}
