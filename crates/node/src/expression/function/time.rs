use std::sync::LazyLock;

use cassandra_protocol::CqlType;
use cassandra_protocol::value::{Duration, NANOS_PER_DAY};

use super::Call;
use crate::error::{Result, bail, ensure};
use crate::value::{self, Value, duration, temporal};

const NEGATIVE: &str = "Negative durations are not supported by the floor function";

impl Call<'_> {
    fn millis(&self, index: usize) -> i64 {
        temporal::millis(self.ty(index), self.bytes(index))
    }

    fn duration(&self) -> Duration {
        Duration::decode(self.bytes(1)).unwrap_or_default()
    }
}

pub(super) fn new_timeuuid(call: &Call<'_>) -> Result<Value> {
    /// The variant and 62 random bits, which tell this process's UUIDs from another's.
    static TAIL: LazyLock<[u8; 8]> = LazyLock::new(|| uuid::Uuid::new_v4().as_u64_pair().1.to_be_bytes());
    Ok(temporal::timeuuid(call.clock.unique_micros() * 10, *TAIL))
}

pub(super) fn current(call: &Call<'_>) -> Result<Value> {
    Ok(temporal::from_millis(call.returns(), call.clock.millis()))
}

pub(super) fn min_timeuuid(call: &Call<'_>) -> Result<Value> {
    Ok(temporal::timeuuid(call.millis(0).wrapping_mul(10_000), [0x80; 8]))
}

pub(super) fn max_timeuuid(call: &Call<'_>) -> Result<Value> {
    Ok(temporal::timeuuid(call.millis(0).wrapping_mul(10_000).wrapping_add(9_999), [0x7f; 8]))
}

pub(super) fn convert(call: &Call<'_>) -> Result<Value> {
    Ok(temporal::from_millis(call.returns(), call.millis(0)))
}

/// The unit of a date or timestamp, if a duration is finer than that.
fn exceeded_precision(ty: &CqlType, duration: Duration) -> Option<&'static str> {
    match ty {
        CqlType::Date => (duration.nanos != 0).then_some("day"),
        _ => (duration.nanos % 1_000_000 != 0).then_some("millisecond"),
    }
}

pub(super) fn shift(call: &Call<'_>, sign: i64) -> std::result::Result<Value, String> {
    let duration = call.duration();
    match exceeded_precision(call.returns(), duration) {
        Some(unit) => Err(format!("The duration must have a {unit} precision. Was: {}", duration::format(duration))),
        None => Ok(temporal::from_millis(call.returns(), temporal::add(call.millis(0), duration, sign))),
    }
}

pub(super) fn floor(call: &Call<'_>) -> Result<Value> {
    let (time, step) = (call.millis(0), call.duration());
    let start = if call.arguments.len() == 3 { call.millis(2) } else { 0 };
    if let Some(unit) = exceeded_precision(call.returns(), step) {
        let of = if unit == "day" { " on date values" } else { "" };
        let step = duration::format(step);
        bail!("The floor{of} cannot be computed for the {step} duration as precision is below 1 {unit}");
    }
    ensure!(start <= time, "The floor function starting time is greater than the provided time");
    ensure!(step.months >= 0 && step.days >= 0 && step.nanos >= 0, "{NEGATIVE}");
    let floor = if step.months == 0 {
        time - time.abs_diff(start).checked_rem(temporal::fixed_millis(step) as u64).unwrap_or(0) as i64
    } else {
        let months = temporal::months_since_year_zero(time) - temporal::months_since_year_zero(start);
        let (mut steps, mut least) = (months / i64::from(step.months), 0);
        // Days and hours make a step longer than its months, so the count by months may be too high.
        while temporal::fixed_millis(step) > 0 && least < steps {
            let middle = (least + steps + 1) / 2;
            let overflows = temporal::fixed_millis(step).checked_mul(middle).is_none();
            if overflows || temporal::add(start, step, middle) > time { steps = middle - 1 } else { least = middle }
        }
        temporal::add(start, step, steps)
    };
    Ok(temporal::from_millis(call.returns(), floor))
}

pub(super) fn floor_time(call: &Call<'_>) -> Result<Value> {
    let (time, step) = (value::integer(call.bytes(0)), call.duration());
    ensure!(step.months >= 0 && step.days >= 0 && step.nanos >= 0, "{NEGATIVE}");
    ensure!(
        step.months == 0 && step.days == 0 && step.nanos <= NANOS_PER_DAY,
        "For time values, the floor can only be computed for durations smaller that a day"
    );
    Ok(value::bigint(time - time.checked_rem(step.nanos).unwrap_or(0)))
}
