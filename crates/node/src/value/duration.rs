//! The spellings of a duration.

use std::fmt::Write;
use std::sync::LazyLock;

use cassandra_protocol::value::Duration;
use regex_lite::Regex;

use crate::error::{Result, ensure, refusal};

struct Unit {
    symbol: &'static str,
    name: &'static str,
    /// Which of months, days and nanoseconds it adds to, and how much.
    part: usize,
    size: i64,
}

const fn unit(symbol: &'static str, name: &'static str, part: usize, size: i64) -> Unit {
    Unit { symbol, name, part, size }
}

/// In the order in which they must be written.
const UNITS: [Unit; 10] = [
    unit("y", "years", 0, 12),
    unit("mo", "months", 0, 1),
    unit("w", "weeks", 1, 7),
    unit("d", "days", 1, 1),
    unit("h", "hours", 2, 3_600_000_000_000),
    unit("m", "minutes", 2, 60_000_000_000),
    unit("s", "seconds", 2, 1_000_000_000),
    unit("ms", "milliseconds", 2, 1_000_000),
    unit("us", "microseconds", 2, 1_000),
    unit("ns", "nanoseconds", 2, 1),
];

/// ISO 8601's forms, with a group for each of the first seven units. `()` stands for one that a form lacks.
static ISO_FORMS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        r"^P(?:(\d+)Y)?(?:(\d+)M)?()(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?)?$",
        r"^P()()(\d+)W$",
        r"^P(\d{4})-(\d\d)-()(\d\d)T(\d\d):(\d\d):(\d\d)$",
    ]
    .map(|pattern| Regex::new(pattern).expect("a valid pattern"))
});

pub(crate) fn parse(text: &str) -> Result<Duration> {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let amounts = amounts(unsigned).ok_or_else(|| refusal!("Unable to convert '{unsigned}' to a duration"))?;
    let mut parts = [0_i64; 3];
    let mut previous = None;
    for (index, digits) in amounts {
        let Unit { name, part, size, .. } = UNITS[index];
        if let Some(previous) = previous.replace(index) {
            ensure!(previous != index, "Invalid duration. The {name} are specified multiple times");
            ensure!(previous < index, "Invalid duration. The {} should be after {name}", UNITS[previous].name);
        }
        parts[part] = digits
            .parse::<i64>()
            .ok()
            .and_then(|amount| amount.checked_mul(size)?.checked_add(parts[part]))
            .filter(|&total| part == 2 || total <= i32::MAX.into())
            .ok_or_else(|| {
                let part = ["months", "days", "nanoseconds"][part];
                refusal!("Invalid duration. The total number of {part} must be less or equal to {}", i32::MAX)
            })?;
    }
    let [months, days, nanos] = parts.map(|part| if text.starts_with('-') { -part } else { part });
    Ok(Duration { months: months as i32, days: days as i32, nanos })
}

/// Each amount's unit and digits.
fn amounts(mut text: &str) -> Option<Vec<(usize, &str)>> {
    if text.starts_with('P') {
        let groups = ISO_FORMS.iter().find_map(|form| form.captures(text))?;
        let amounts = groups.iter().skip(1).map(|group| group.map_or("", |group| group.as_str()));
        return Some(amounts.enumerate().filter(|(_, digits)| !digits.is_empty()).collect());
    }
    let mut amounts = Vec::new();
    while amounts.is_empty() || !text.is_empty() {
        let (digits, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).filter(|&end| end > 0)?);
        let (symbol, rest) = rest.split_at(rest.find(|c: char| c.is_ascii_digit()).unwrap_or(rest.len()));
        let symbol = symbol.replace('µ', "u");
        amounts.push((UNITS.iter().position(|unit| unit.symbol.eq_ignore_ascii_case(&symbol))?, digits));
        text = rest;
    }
    Some(amounts)
}

pub(crate) fn format(duration: Duration) -> String {
    let parts = [duration.months.into(), duration.days.into(), duration.nanos];
    let mut text = String::from(if parts.iter().any(|&part| part < 0) { "-" } else { "" });
    let mut parts = parts.map(i64::unsigned_abs);
    for unit in UNITS.iter().filter(|unit| unit.symbol != "w") {
        let amount = parts[unit.part] / unit.size as u64;
        parts[unit.part] %= unit.size as u64;
        if amount > 0 {
            let _ = write!(text, "{amount}{}", unit.symbol);
        }
    }
    text
}
