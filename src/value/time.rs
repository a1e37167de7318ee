//! `Timestamp`, `Date` and `Time`. Whatever is cut off a time is cut toward the past, before 1970 too.

use cassandra_protocol::value::NANOS_PER_DAY;
use chrono::NaiveDate;

use super::{
    Big, Bigint, ValueClass,
    date_time::{self, Moment, NANOS_PER_SECOND, SECONDS_PER_DAY},
    integer, value_class,
};
use crate::{
    exception::{Exception, invalid_argument},
    serialized::Serialized,
    zend::{self, Args, Class, Error, Kind, Owned, Result, Str, Zval},
};

/// Milliseconds since 1970.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Timestamp(pub(crate) i64);

/// Days since 1970.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Date(pub(crate) i32);

/// Nanoseconds since midnight.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Time(pub(crate) i64);

zend::class!(Timestamp = "Cassandra\\Timestamp", Date = "Cassandra\\Date", Time = "Cassandra\\Time");

fn out_of_range(seconds: i64, class: &str) -> Error {
    Exception::Range.error(format!("{seconds} seconds since 1970 are out of range for a {class}"))
}

/// An int, or the whole part of a float or of a numeric string. Null counts as 0, as it does for PHP's own functions.
fn whole_number(name: &str, value: &Zval) -> Result<i64> {
    let truncate = |number| Big::truncate(number)?.small();
    let whole = match value.kind() {
        Kind::Null => Some(0),
        Kind::Long(number) => Some(number),
        Kind::Double(number) => truncate(number),
        Kind::String(text) => text
            .to_str()
            .map(str::trim_ascii)
            .and_then(|text| text.parse().ok().or_else(|| truncate(text.parse().ok()?))),
        _ => value.downcast::<Bigint>().map(|number| number.0),
    };
    whole.ok_or_else(|| invalid_argument(name, "a number that fits 64 bits", value))
}

fn moment_argument(args: Args<'_>) -> Result<Moment> {
    Moment::of(args.instance_of(0, date_time::INTERFACE)?)
}

impl Timestamp {
    pub(crate) fn new(seconds: i64, microseconds: i64) -> Option<Self> {
        (i128::from(seconds) * 1000 + i128::from(microseconds.div_euclid(1000))).try_into().ok().map(Self)
    }

    fn checked(seconds: i64, microseconds: i64) -> Result<Self> {
        Self::new(seconds, microseconds).ok_or_else(|| out_of_range(seconds, Self::NAME))
    }

    fn seconds(self) -> i64 {
        self.0.div_euclid(1000)
    }

    fn microseconds(self) -> i64 {
        self.0.rem_euclid(1000) * 1000
    }

    fn microtime(self, as_float: bool) -> Zval {
        if as_float {
            return (self.0 as f64 / 1000.0).into();
        }
        format!("0.{:06}00 {}", self.microseconds(), self.seconds()).into()
    }
}

impl ValueClass for Timestamp {
    const TYPE: &str = "timestamp";
    const PARAMETERS: &str = "seconds = UNKNOWN, microseconds = 0";

    fn construct(args: Args<'_>) -> Result<Self> {
        if args.all().is_empty() {
            return Ok(Self(date_time::now_nanos() / 1_000_000));
        }
        Self::checked(whole_number("seconds", args.get(0))?, whole_number("microseconds", args.get(1))?)
    }

    fn text(&self) -> Owned<Str> {
        integer::digits(self.0)
    }

    fn fields(&self) -> Vec<(&'static str, Zval)> {
        vec![("seconds", self.seconds().into()), ("microseconds", self.microseconds().into())]
    }

    fn restore(data: Serialized<'_>) -> Result<Self> {
        Self::checked(data.integer("seconds")?, data.integer("microseconds")?)
    }
}

impl Date {
    /// The day in which this second lies.
    pub(crate) fn new(seconds: i64) -> Option<Self> {
        seconds.div_euclid(SECONDS_PER_DAY).try_into().ok().map(Self)
    }

    /// Reads `YYYY-MM-DD`.
    pub(crate) fn parse(text: &[u8]) -> Option<Self> {
        let [_, _, _, _, b'-', _, _, b'-', _, _] = text else { return None };
        Some(Self(str::from_utf8(text).ok()?.parse::<NaiveDate>().ok()?.to_epoch_days()))
    }

    fn checked(seconds: i64) -> Result<Self> {
        Self::new(seconds).ok_or_else(|| out_of_range(seconds, Self::NAME))
    }

    fn seconds(self) -> i64 {
        i64::from(self.0) * SECONDS_PER_DAY
    }

    fn to_date_time(self, args: Args<'_>) -> Result<Zval> {
        let time = match args.optional(0) {
            Some(time) => time.downcast::<Time>().ok_or_else(|| args.type_error(0, Time::NAME))?.seconds(),
            None => 0,
        };
        date_time::new(self.seconds() + time, 0)
    }
}

impl ValueClass for Date {
    const TYPE: &str = "date";
    const PARAMETERS: &str = "value = UNKNOWN";

    fn construct(args: Args<'_>) -> Result<Self> {
        let Some(value) = args.all().first() else { return Self::checked(date_time::now_nanos() / NANOS_PER_SECOND) };
        if let Some(date) = value.as_string().and_then(|text| Self::parse(text.bytes())) {
            return Ok(date);
        }
        let seconds = whole_number("value", value).ok().filter(|_| !value.is_null());
        Self::checked(seconds.ok_or_else(|| invalid_argument("value", "seconds since 1970 or YYYY-MM-DD", value))?)
    }

    fn text(&self) -> Owned<Str> {
        Str::new(format!("Cassandra\\Date(seconds={})", self.seconds()))
    }

    fn fields(&self) -> Vec<(&'static str, Zval)> {
        vec![("seconds", self.seconds().into())]
    }

    fn restore(data: Serialized<'_>) -> Result<Self> {
        Self::checked(data.integer("seconds")?)
    }
}

impl Time {
    pub(crate) fn new(nanoseconds: i64) -> Option<Self> {
        (0..NANOS_PER_DAY).contains(&nanoseconds).then_some(Self(nanoseconds))
    }

    /// The time of day at which this second since 1970 starts.
    pub(crate) fn of_second(seconds: i64) -> Self {
        Self(seconds.rem_euclid(SECONDS_PER_DAY) * NANOS_PER_SECOND)
    }

    fn from_value(value: &Zval) -> Result<Self> {
        let nanoseconds = match value.kind() {
            Kind::Long(number) => Some(number),
            Kind::String(text) => Big::parse_prefixed(text.bytes()).ok().and_then(|number| number.small()),
            _ => None,
        };
        nanoseconds
            .and_then(Self::new)
            .ok_or_else(|| invalid_argument("nanoseconds", "nanoseconds since midnight", value))
    }

    fn seconds(self) -> i64 {
        self.0 / NANOS_PER_SECOND
    }
}

impl ValueClass for Time {
    const TYPE: &str = "time";
    const PARAMETERS: &str = "nanoseconds = UNKNOWN";

    fn construct(args: Args<'_>) -> Result<Self> {
        args.all().first().map_or_else(|| Ok(Self(date_time::now_nanos() % NANOS_PER_DAY)), Self::from_value)
    }

    fn text(&self) -> Owned<Str> {
        integer::digits(self.0)
    }

    fn fields(&self) -> Vec<(&'static str, Zval)> {
        vec![("nanoseconds", self.text().into())]
    }

    fn restore(data: Serialized<'_>) -> Result<Self> {
        Self::from_value(&*data.get("nanoseconds")?)
    }
}

pub(super) fn register() {
    value_class::<Timestamp>()
        .method("time()", |this, _| Ok(this.seconds()))
        .method("microtime(get_as_float = false)", |this, args| Ok(this.microtime(args.bool_or(0, false)?)))
        .method("toDateTime()", |this, _| date_time::new(this.seconds(), this.microseconds()))
        .static_method("fromDateTime(datetime)", |args| {
            moment_argument(args).and_then(|moment| Timestamp::checked(moment.seconds, moment.microseconds.into()))
        })
        .register();
    value_class::<Date>()
        .method("seconds()", |this, _| Ok(this.seconds()))
        .method("toDateTime(time = null)", |this, args| this.to_date_time(args))
        .static_method("fromDateTime(datetime)", |args| Date::checked(moment_argument(args)?.seconds))
        .register();
    value_class::<Time>()
        .method("seconds()", |this, _| Ok(this.seconds()))
        .static_method("fromDateTime(datetime)", |args| Ok(Time::of_second(moment_argument(args)?.seconds)))
        .register();
}
