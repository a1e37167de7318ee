//! `Uuid` and `Timeuuid`.

use std::{
    cell::{Cell, RefCell},
    cmp::Ordering,
    mem,
};

use cassandra_client::forks;
use cassandra_protocol::{CqlType, value};
use uuid::{Builder, fmt::Hyphenated};

use super::{ValueClass, date_time, value_class};
use crate::{
    exception::{Exception, describe, excerpt, invalid_argument},
    serialized::Serialized,
    zend::{self, Args, Class, ClassBuilder, Kind, Owned, Result, Str, Zval},
};

const INTERFACE: &str = "Cassandra\\UuidInterface";

/// A version 1 UUID counts time in ticks of 100 ns since 1582-10-15, in 60 bits.
const TICKS_PER_MILLISECOND: i64 = 10_000;
const TICKS_BEFORE_1970: i64 = 122_192_928_000_000_000;
const TICK_LIMIT: i64 = 1 << 60;

/// The two classes differ in what their constructors take, and in their order.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Id<const TIME_BASED: bool>(pub(crate) [u8; 16]);

pub(crate) type Uuid = Id<false>;
pub(crate) type Timeuuid = Id<true>;

zend::class!(Uuid = "Cassandra\\Uuid", Timeuuid = "Cassandra\\Timeuuid");

impl<const TIME_BASED: bool> From<[u8; 16]> for Id<TIME_BASED> {
    #[inline]
    fn from(bytes: [u8; 16]) -> Self {
        Self(bytes)
    }
}

impl<const TIME_BASED: bool> Id<TIME_BASED> {
    /// Reads the 36-character form, of any version.
    pub(crate) fn parse(text: &[u8]) -> Option<Self> {
        uuid::Uuid::try_parse_ascii(text)
            .ok()
            .filter(|_| text.len() == Hyphenated::LENGTH)
            .map(|id| Self(id.into_bytes()))
    }

    pub(crate) fn version(self) -> u8 {
        self.0[6] >> 4
    }

    fn from_text(text: &[u8]) -> Result<Self> {
        let problem = match Self::parse(text) {
            Some(id) if !TIME_BASED || id.version() == 1 => return Ok(id),
            Some(id) => format!("UUID must be of type 1, type {} given", id.version()),
            None => format!("Invalid UUID: '{}'", excerpt(text)),
        };
        Err(Exception::InvalidArgument.error(problem))
    }

    fn random() -> Result<Self> {
        Ok(Self(Builder::from_random_bytes(random_bytes()?).into_uuid().into_bytes()))
    }

    fn at_ticks(ticks: i64, Origin { clock_sequence, node, .. }: Origin) -> Self {
        Self(Builder::from_gregorian_timestamp(ticks.cast_unsigned(), clock_sequence, &node).into_uuid().into_bytes())
    }

    /// Each is later than the last that this thread made.
    fn now() -> Result<Self> {
        let mut origin = Origin::current()?;
        origin.last_ticks = (TICKS_BEFORE_1970 + date_time::now_nanos() / 100).max(origin.last_ticks + 1);
        ORIGIN.set(Some(origin));
        Ok(Self::at_ticks(origin.last_ticks, origin))
    }

    fn at_milliseconds(milliseconds: i64) -> Result<Self> {
        const LATEST: i64 = (TICK_LIMIT - 1 - TICKS_BEFORE_1970) / TICKS_PER_MILLISECOND;
        if !(0..=LATEST).contains(&milliseconds) {
            return Err(invalid_argument(
                "timestamp",
                format!("between 0 and {LATEST} milliseconds"),
                &milliseconds.into(),
            ));
        }
        Ok(Self::at_ticks(TICKS_BEFORE_1970 + milliseconds * TICKS_PER_MILLISECOND, Origin::current()?))
    }

    fn seconds(self) -> i64 {
        (value::uuid_ticks(&self.0).cast_signed() - TICKS_BEFORE_1970).div_euclid(1000 * TICKS_PER_MILLISECOND)
    }
}

/// The system's random bytes, fetched for many UUIDs at a time. A forked child fetches its own.
fn random_bytes<const N: usize>() -> Result<[u8; N]> {
    thread_local! {
        static STOCK: RefCell<(u32, Vec<u8>)> = const { RefCell::new((0, Vec::new())) };
    }
    STOCK.with_borrow_mut(|(process, stock)| {
        if mem::replace(process, forks()) != forks() || stock.len() < N {
            stock.resize(512, 0);
            getrandom::fill(stock).map_err(|error| {
                stock.clear();
                Exception::Runtime.error(format!("Cannot get random bytes: {error}"))
            })?;
        }
        let bytes = *stock.last_chunk().expect("the stock has enough");
        stock.truncate(stock.len() - N);
        Ok(bytes)
    })
}

/// What sets the time-based UUIDs of one thread of one process apart from all others.
#[derive(Clone, Copy)]
struct Origin {
    process: u32,
    clock_sequence: u16,
    node: [u8; 6],
    last_ticks: i64,
}

thread_local! {
    static ORIGIN: Cell<Option<Origin>> = const { Cell::new(None) };
}

impl Origin {
    fn current() -> Result<Self> {
        let process = forks();
        if let Some(origin) = ORIGIN.get().filter(|origin| origin.process == process) {
            return Ok(origin);
        }
        let [high, low, mut node @ ..] = random_bytes::<8>()?;
        // The multicast bit says that this is no network card's address (RFC 9562, section 6.10).
        node[0] |= 1;
        let origin = Self { process, clock_sequence: u16::from_be_bytes([high, low]), node, last_ticks: 0 };
        ORIGIN.set(Some(origin));
        Ok(origin)
    }
}

impl<const TIME_BASED: bool> Ord for Id<TIME_BASED> {
    fn cmp(&self, other: &Self) -> Ordering {
        value::compare(if TIME_BASED { &CqlType::Timeuuid } else { &CqlType::Uuid }, &self.0, &other.0)
    }
}

impl<const TIME_BASED: bool> PartialOrd for Id<TIME_BASED> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<const TIME_BASED: bool> ValueClass for Id<TIME_BASED>
where
    Self: Class,
{
    const TYPE: &str = if TIME_BASED { "timeuuid" } else { "uuid" };
    const PARAMETERS: &str = if TIME_BASED { "timestamp = UNKNOWN" } else { "uuid = UNKNOWN" };

    /// A null is refused: it is more likely a missing id than a wish for a new one.
    fn construct(args: Args<'_>) -> Result<Self> {
        match (TIME_BASED, args.all().first().map(Zval::kind)) {
            (false, None) => Self::random(),
            (false, Some(Kind::Null)) => Err(invalid_argument("uuid", "a string", args.get(0))),
            (false, Some(_)) | (true, Some(Kind::String(_))) => Self::from_text(args.string(0)?.bytes()),
            (true, None) => Self::now(),
            (true, Some(Kind::Long(milliseconds))) => Self::at_milliseconds(milliseconds),
            (true, Some(_)) => Err(Exception::InvalidArgument.error(format!(
                "Invalid argument: timestamp must be an int or a string, {} given",
                describe(args.get(0))
            ))),
        }
    }

    fn text(&self) -> Owned<Str> {
        Str::new(Hyphenated::from_uuid(uuid::Uuid::from_bytes(self.0)).encode_lower(&mut [0; Hyphenated::LENGTH]))
    }

    fn fields(&self) -> Vec<(&'static str, Zval)> {
        vec![("uuid", self.text().into()), ("version", i64::from(self.version()).into())]
    }

    fn restore(data: Serialized<'_>) -> Result<Self> {
        Self::from_text(data.text("uuid")?.as_bytes())
    }
}

fn id_class<const TIME_BASED: bool>() -> ClassBuilder<Id<TIME_BASED>>
where
    Id<TIME_BASED>: Class,
{
    value_class::<Id<TIME_BASED>>()
        .implements(INTERFACE)
        .method("uuid()", |this, _| Ok(this.text()))
        .method("version()", |this, _| Ok(i64::from(this.version())))
}

pub(super) fn register() {
    ClassBuilder::interface(INTERFACE).abstract_methods(&["uuid()", "version()"]).register();
    id_class::<false>().register();
    id_class::<true>()
        .method("time()", |this, _| Ok(this.seconds()))
        .method("toDateTime()", |this, _| date_time::new(this.seconds(), 0))
        .register();
}
