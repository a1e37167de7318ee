//! Timestamps, dates, times and time-based UUIDs: their spellings and their calendar.
//!
//! Text without a zone is read as UTC, which is what a Cassandra server whose own zone is UTC does.

use std::sync::LazyLock;

use cassandra_protocol::CqlType;
use cassandra_protocol::value::{DATE_EPOCH, Duration, NANOS_PER_DAY, fixed, uuid_ticks};
use chrono::{DateTime, Datelike, NaiveDate, Offset, TimeZone};
use chrono_tz::Tz;
use regex_lite::{Captures, Regex};

use super::{Value, bigint, integer};
use crate::error::{Result, refusal};

pub(crate) const MILLIS_PER_DAY: i64 = 86_400_000;

/// The calendar repeats after 400 years, which lets chrono serve years beyond its range.
const DAYS_PER_CYCLE: i64 = 146_097;

/// From 1582-10-15, where a UUID's time starts, to 1970.
const UUID_EPOCH_TICKS: i64 = 122_192_928_000_000_000;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

static DATE_TIME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^([+-]?\d{1,9})-(\d+)-(\d+)[T ](\d+):(\d+)(?::(\d+))?(?:\.(\d{0,9}))?(.*)$"));
static DATE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(\d{4}|-\d{4,9}|\+\d{5,9})-(\d\d)-(\d\d)(.*)$"));
static TIME: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\+?(\d+):\+?(\d+):\+?(\d+)(?:\.(\d{1,9}))?$"));
static OFFSET: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?: ?| (?:UTC?|GMT))([+-])(\d\d)(?::?(\d\d))?(?::(\d\d))?$"));

/// Java reads an abbreviation as a region, with the region's summer time.
const ZONE_NAMES: [(&[&str], Tz); 10] = [
    (&["PST", "PDT", "Pacific Standard Time", "Pacific Daylight Time"], Tz::America__Los_Angeles),
    (&["MST", "MDT", "Mountain Standard Time", "Mountain Daylight Time"], Tz::America__Denver),
    (&["CST", "CDT", "Central Standard Time", "Central Daylight Time"], Tz::America__Chicago),
    (&["EST", "EDT", "Eastern Standard Time", "Eastern Daylight Time"], Tz::America__New_York),
    (&["CEST", "Central European Standard Time", "Central European Summer Time"], Tz::Europe__Paris),
    (&["EEST", "Eastern European Standard Time", "Eastern European Summer Time"], Tz::Europe__Bucharest),
    (&["BST", "British Summer Time"], Tz::Europe__London),
    (&["JST", "Japan Standard Time"], Tz::Asia__Tokyo),
    (&["AEST", "AEDT"], Tz::Australia__Sydney),
    (&["Z", "UT", "Coordinated Universal Time", "Greenwich Mean Time"], Tz::UTC),
];

fn days_from_civil(year: i64, month: u32, day: u32) -> Option<i64> {
    let date = NaiveDate::from_ymd_opt(year.rem_euclid(400) as i32, month, day)?;
    Some(i64::from(date.to_epoch_days()) + year.div_euclid(400) * DAYS_PER_CYCLE)
}

/// A day past the end of its month is taken as the month's last.
fn days_from_lenient_civil(year: i64, month: u32, day: u32) -> Option<i64> {
    (day.min(28)..=day).rev().find_map(|day| days_from_civil(year, month, day))
}

fn civil_from_days(days: i64) -> (i64, u32, u32) {
    let date = NaiveDate::from_epoch_days(days.rem_euclid(DAYS_PER_CYCLE) as i32).unwrap_or_default();
    (i64::from(date.year()) + days.div_euclid(DAYS_PER_CYCLE) * 400, date.month(), date.day())
}

fn is_integer(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// A group's number if it is at most `max`, or 0 if the group is absent.
fn number(groups: &Captures, index: usize, max: i64) -> Option<i64> {
    groups.get(index).map_or(Some(0), |group| group.as_str().parse().ok().filter(|&number| number <= max))
}

/// The nanoseconds of the groups for hours, minutes, seconds and fraction, which start at `first`.
fn time_of_day(groups: &Captures, first: usize, max_hour: i64) -> Option<i64> {
    let seconds =
        number(groups, first, max_hour)? * 3600 + number(groups, first + 1, 59)? * 60 + number(groups, first + 2, 59)?;
    let fraction: i64 = format!("{:0<9}", groups.get(first + 3).map_or("", |group| group.as_str())).parse().ok()?;
    Some(seconds * 1_000_000_000 + fraction).filter(|&nanos| nanos <= NANOS_PER_DAY)
}

pub(crate) fn parse_timestamp(text: &str, now: i64) -> Result<i64> {
    if text.eq_ignore_ascii_case("now") {
        Ok(now)
    } else if is_integer(text) {
        text.parse().map_err(|_| refusal!("Unable to make long (for date) from: '{text}'"))
    } else {
        written_timestamp(text).ok_or_else(|| refusal!("Unable to parse a date/time from '{text}'"))
    }
}

fn written_timestamp(text: &str) -> Option<i64> {
    let (groups, nanos) = match DATE_TIME.captures(text) {
        Some(groups) => time_of_day(&groups, 4, 24).map(|nanos| (groups, nanos))?,
        None => (DATE.captures(text)?, 0),
    };
    let zone = groups.get(groups.len() - 1)?.as_str();
    let (year, month, day) = (groups[1].parse().ok()?, number(&groups, 2, 12)? as u32, number(&groups, 3, 31)? as u32);
    let days = days_from_lenient_civil(year, month, day)?;
    let local = days.checked_mul(MILLIS_PER_DAY)?.checked_add(nanos / 1_000_000)?;
    local.checked_sub(zone_offset(zone, local)? * 1000)
}

/// Seconds east of UTC at a local time.
fn zone_offset(zone: &str, local_millis: i64) -> Option<i64> {
    if zone.is_empty() || zone == "Z" {
        return Some(0);
    }
    if let Some(groups) = OFFSET.captures(zone) {
        let seconds = number(&groups, 2, 18)? * 3600 + number(&groups, 3, 59)? * 60 + number(&groups, 4, 59)?;
        return (seconds <= 18 * 3600).then_some(if &groups[1] == "-" { -seconds } else { seconds });
    }
    let name = zone.strip_prefix(' ')?;
    let known = ZONE_NAMES.iter().find(|(names, _)| names.contains(&name));
    let region = known.map(|(_, region)| *region).or_else(|| name.parse().ok())?;
    // A local time that summer time skips keeps the offset from before the change.
    let offset = [local_millis, local_millis.saturating_sub(MILLIS_PER_DAY)].into_iter().find_map(|millis| {
        region.offset_from_local_datetime(&DateTime::from_timestamp_millis(millis)?.naive_utc()).earliest()
    })?;
    Some(offset.fix().local_minus_utc().into())
}

pub(crate) fn parse_date(text: &str) -> Result<u32> {
    if is_integer(text) {
        return text.parse().map_err(|_| refusal!("Unable to make unsigned int (for date) from: '{text}'"));
    }
    let days = DATE
        .captures(text)
        .filter(|groups| groups[4].is_empty())
        .and_then(|groups| days_from_civil(groups[1].parse().ok()?, groups[2].parse().ok()?, groups[3].parse().ok()?))
        .ok_or_else(|| refusal!("Unable to coerce '{text}' to a formatted date (long)"))?;
    u32::try_from(days + i64::from(DATE_EPOCH)).map_err(|_| match days {
        ..0 => refusal!("Input date {text} is less than min supported date -5877641-06-23T00:00Z"),
        0.. => refusal!("Input date {text} is greater than max supported date +5881580-07-11T00:00Z"),
    })
}

pub(crate) fn parse_time(text: &str) -> Result<i64> {
    if is_integer(text) {
        let nanos = text.parse().ok().filter(|nanos| (0..NANOS_PER_DAY).contains(nanos));
        return nanos.ok_or_else(|| refusal!("Unable to make long (for time) from: '{text}'"));
    }
    TIME.captures(text.trim())
        .and_then(|groups| time_of_day(&groups, 1, 23))
        .ok_or_else(|| refusal!("(TimeType) Unable to coerce '{text}' to a formatted time (long)"))
}

fn format_civil((year, month, day): (i64, u32, u32)) -> String {
    match year {
        0..=9999 => format!("{year:04}-{month:02}-{day:02}"),
        _ => format!("{year:+05}-{month:02}-{day:02}"),
    }
}

pub(crate) fn format_date(millis: i64) -> String {
    format_civil(civil_from_days(millis.div_euclid(MILLIS_PER_DAY)))
}

pub(crate) fn format_time(nanos: i64) -> String {
    let seconds = nanos / 1_000_000_000;
    format!("{:02}:{:02}:{:02}.{:09}", seconds / 3600 % 24, seconds / 60 % 60, seconds % 60, nanos % 1_000_000_000)
}

/// Cassandra writes the year of the era here, so 1 BC reads as 0001.
pub(crate) fn format_timestamp(millis: i64, separator: char) -> String {
    let (year, month, day) = civil_from_days(millis.div_euclid(MILLIS_PER_DAY));
    let date = format_civil((if year < 1 { 1 - year } else { year }, month, day));
    format!("{date}{separator}{}Z", &format_time(millis.rem_euclid(MILLIS_PER_DAY) * 1_000_000)[..12])
}

/// The instant of a timestamp, date or timeuuid.
pub(crate) fn millis(ty: &CqlType, bytes: &[u8]) -> i64 {
    match ty {
        CqlType::Date => i64::from(integer(bytes) as i32 ^ i32::MIN) * MILLIS_PER_DAY,
        CqlType::Timeuuid => (uuid_ticks(&fixed(bytes).unwrap_or_default()) as i64 - UUID_EPOCH_TICKS) / 10_000,
        _ => integer(bytes),
    }
}

/// An instant as a date, a time, or a number of milliseconds. Like Cassandra's, a date rounds towards 1970.
pub(crate) fn from_millis(ty: &CqlType, millis: i64) -> Value {
    match ty {
        CqlType::Date => ((millis / MILLIS_PER_DAY) as u32 ^ DATE_EPOCH).to_be_bytes().into(),
        CqlType::Time => bigint(millis.rem_euclid(MILLIS_PER_DAY) * 1_000_000),
        _ => bigint(millis),
    }
}

/// A version 1 UUID for a time in 100 ns since 1970.
pub(crate) fn timeuuid(ticks: i64, tail: [u8; 8]) -> Value {
    let t = ticks.wrapping_add(UUID_EPOCH_TICKS).to_be_bytes();
    [[t[4], t[5], t[6], t[7], t[2], t[3], t[0] & 0x0f | 0x10, t[1]], tail].concat().into()
}

pub(crate) fn months_since_year_zero(millis: i64) -> i64 {
    let (year, month, _) = civil_from_days(millis.div_euclid(MILLIS_PER_DAY));
    year * 12 + i64::from(month) - 1
}

/// The days and nanoseconds of a duration.
pub(crate) fn fixed_millis(duration: Duration) -> i64 {
    i64::from(duration.days) * MILLIS_PER_DAY + duration.nanos / 1_000_000
}

/// Adds a duration `times` times, wrapping as Java does.
pub(crate) fn add(millis: i64, duration: Duration, times: i64) -> i64 {
    let days = millis.div_euclid(MILLIS_PER_DAY);
    let months = months_since_year_zero(millis) + i64::from(duration.months) * times;
    let moved =
        days_from_lenient_civil(months.div_euclid(12), months.rem_euclid(12) as u32 + 1, civil_from_days(days).2);
    millis
        .wrapping_add((moved.unwrap_or(days) - days).wrapping_mul(MILLIS_PER_DAY))
        .wrapping_add(fixed_millis(duration).wrapping_mul(times))
}
