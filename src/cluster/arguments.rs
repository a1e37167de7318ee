//! The arguments of the builders' methods. Scalars are coerced as PHP's own functions coerce them.

use std::ops::RangeInclusive;
use std::time::Duration;

use cassandra_client::config::ContactPoint;

use crate::exception::invalid_argument;
use crate::setting::{self, FOREVER};
use crate::zend::{Args, Result, Zval};

pub(super) fn number_in<N>(args: Args<'_>, index: usize, name: &str, range: RangeInclusive<N>) -> Result<N>
where
    N: TryFrom<i64> + PartialOrd + std::fmt::Display,
{
    let number = N::try_from(args.long(index)?).ok().filter(|number| range.contains(number));
    let expected = || format!("an integer between {} and {}", range.start(), range.end());
    number.ok_or_else(|| invalid_argument(name, expected(), args.get(index)))
}

/// Seconds, rounded up to milliseconds, or none for zero and null.
pub(super) fn seconds_or_off(args: Args<'_>, index: usize, name: &str) -> Result<Option<Duration>> {
    let seconds = args.optional(index).map_or(Ok(0.0), |_| args.double(index))?;
    let time = setting::duration(seconds);
    let time =
        time.ok_or_else(|| invalid_argument(name, "a positive number of seconds, or 0 for none", args.get(index)))?;
    Ok((seconds > 0.0).then(|| Duration::from_millis(time.as_micros().div_ceil(1000).max(1) as u64)))
}

/// As [`seconds_or_off`], where zero means no limit.
pub(super) fn time_limit(args: Args<'_>) -> Result<Duration> {
    args.optional(0).ok_or_else(|| invalid_argument("timeout", "a positive number", args.get(0)))?;
    Ok(seconds_or_off(args, 0, "timeout")?.unwrap_or(FOREVER))
}

pub(super) fn seconds(args: Args<'_>, index: usize, name: &str) -> Result<Duration> {
    let time = if args.double(index)? > 0.0 { seconds_or_off(args, index, name)? } else { None };
    time.ok_or_else(|| invalid_argument(name, "a positive number", args.get(index)))
}

pub(super) fn text(args: Args<'_>, index: usize, name: &str) -> Result<String> {
    let text = args.optional(index).map(|_| args.string(index)).transpose()?;
    let text = text.as_ref().map_or(Some(""), |text| text.to_str().filter(|text| text.len() <= u16::MAX.into()));
    text.map(|text| text.trim().to_owned()).ok_or_else(|| invalid_argument(name, "a name in UTF-8", args.get(index)))
}

/// The entries of all arguments, each of which may be a comma list.
pub(super) fn list(args: Args<'_>, name: &str, expected: &str) -> Result<Vec<String>> {
    entries(args, name, expected, |entry| Ok(entry.to_owned()))
}

fn entries<T>(args: Args<'_>, name: &str, expected: &str, read: impl Fn(&str) -> Result<T>) -> Result<Vec<T>> {
    let mut entries = Vec::new();
    for argument in args.all() {
        let text = argument.as_str().ok_or_else(|| invalid_argument(name, expected, argument))?;
        for entry in text.split(',').map(str::trim).filter(|entry| !entry.is_empty()) {
            entries.push(read(entry)?);
        }
    }
    Ok(entries)
}

const HOST: &str = "a string ip address or hostname, with or without a port";

pub(super) fn hosts(args: Args<'_>, name: &str) -> Result<Vec<ContactPoint>> {
    entries(args, name, HOST, |entry| parse_host(entry).map_or_else(|| host(name, &entry.into()), Ok))
}

fn parse_host(text: &str) -> Option<ContactPoint> {
    ContactPoint::parse(text.trim()).filter(|_| !text.contains('@'))
}

pub(super) fn host(name: &str, value: &Zval) -> Result<ContactPoint> {
    // A URL that was passed by mistake may have a password before this sign.
    let shown = || value.as_str().and_then(|text| text.rsplit_once('@')).map(|(_, rest)| format!("...@{rest}").into());
    let host = value.as_str().and_then(parse_host);
    host.ok_or_else(|| invalid_argument(name, HOST, shown().as_ref().unwrap_or(value)))
}
