//! `Duration`: months, days and nanoseconds, none of which converts to another.

use cassandra_protocol::value;

use super::{
    Bigint, ValueClass,
    integer::{self, Integer},
    value_class,
};
use crate::{
    exception::{Exception, invalid_argument},
    serialized::Serialized,
    zend::{self, Args, Array, Error, Kind, Owned, Result, Str, Zval},
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Duration(pub(crate) value::Duration);

zend::class!(Duration = "Cassandra\\Duration");

impl Duration {
    fn new(months: i32, days: i32, nanos: i64) -> Result<Self> {
        let duration = value::Duration { months, days, nanos };
        if !duration.has_one_sign() {
            let message = "A duration must have all non-negative or non-positive attributes";
            return Err(Error::new("BadFunctionCallException", message));
        }
        Ok(Self(duration))
    }
}

fn part<const BITS: u32>(name: &str, value: &Zval) -> Result<i64> {
    let out_of_range = |given: String| {
        let (least, most) = (Integer::<BITS>::MIN, Integer::<BITS>::MAX);
        Exception::InvalidArgument.error(format!("{name} must be between {least} and {most}, {given} given"))
    };
    let read = Bigint::read(value).or_else(|| value.downcast::<Bigint>().map(|number| Ok(**number)));
    let read =
        read.ok_or_else(|| invalid_argument(name, "a long, a double, a numeric string or a Cassandra\\Bigint", value))?;
    if let Kind::Double(number) = value.kind() {
        let whole = read.ok().and_then(|whole| Integer::<BITS>::new(whole.0));
        return whole.map(|whole| whole.0).ok_or_else(|| out_of_range(format!("{number:.5e}").replace('e', "e+")));
    }
    let number = read?.0;
    Integer::<BITS>::new(number).map(|_| number).ok_or_else(|| out_of_range(number.to_string()))
}

impl ValueClass for Duration {
    const TYPE: &str = "duration";
    const PARAMETERS: &str = "months, days, nanos";

    fn construct(args: Args<'_>) -> Result<Self> {
        let (months, days) = (part::<32>("months", args.get(0))?, part::<32>("days", args.get(1))?);
        Self::new(months as i32, days as i32, part::<64>("nanos", args.get(2))?)
    }

    fn text(&self) -> Owned<Str> {
        let value::Duration { months, days, nanos } = self.0;
        let sign = if months < 0 || days < 0 || nanos < 0 { "-" } else { "" };
        let [mut first, mut second, mut third] = [itoa::Buffer::new(); 3];
        let (months, days) = (first.format(months.unsigned_abs()), second.format(days.unsigned_abs()));
        Str::concat([sign, months, "mo", days, "d", third.format(nanos.unsigned_abs()), "ns"].map(str::as_bytes))
    }

    fn fields(&self) -> Vec<(&'static str, Zval)> {
        vec![("months", self.0.months.into()), ("days", self.0.days.into()), ("nanos", self.0.nanos.into())]
    }

    /// Alone among the values, it shows no type.
    fn properties(&self) -> Owned<Array> {
        Array::of(self.fields())
    }

    fn restore(data: Serialized<'_>) -> Result<Self> {
        Self::new(data.integer("months")?, data.integer("days")?, data.integer("nanos")?)
    }
}

pub(super) fn register() {
    value_class::<Duration>()
        .method("months()", |this, _| Ok(integer::digits(this.0.months.into())))
        .method("days()", |this, _| Ok(integer::digits(this.0.days.into())))
        .method("nanos()", |this, _| Ok(integer::digits(this.0.nanos)))
        .register();
}
