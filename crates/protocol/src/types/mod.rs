//! CQL's types.
//!
//! Whether a type is frozen is not part of it: that changes how a column is stored, never how a value is encoded.

mod class_name;
mod option;

use std::fmt;
use std::sync::Arc;

/// How deep types may nest, so that recursion over a type or its values is bounded.
pub const MAX_DEPTH: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum CqlType {
    Ascii,
    Bigint,
    Blob,
    Boolean,
    Counter,
    Date,
    Decimal,
    Double,
    Duration,
    Float,
    Inet,
    Int,
    Smallint,
    /// Also called `varchar`.
    Text,
    Time,
    Timestamp,
    Timeuuid,
    Tinyint,
    Uuid,
    Varint,
    List(Arc<CqlType>),
    Set(Arc<CqlType>),
    Map(Arc<CqlType>, Arc<CqlType>),
    Tuple(Arc<[CqlType]>),
    User(Arc<UserType>),
    /// The element type and the dimension.
    Vector(Arc<CqlType>, usize),
    /// A Java class that we do not know. Its values are bytes.
    Custom(Arc<str>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct UserType {
    pub keyspace: String,
    pub name: String,
    pub fields: Vec<(String, CqlType)>,
}

/// The names of a scalar type: in CQL, on the wire, and among Cassandra's Java classes.
struct Scalar {
    ty: CqlType,
    name: &'static str,
    id: u16,
    class: &'static str,
}

const fn scalar(ty: CqlType, name: &'static str, id: u16, class: &'static str) -> Scalar {
    Scalar { ty, name, id, class }
}

static SCALARS: [Scalar; 20] = [
    scalar(CqlType::Ascii, "ascii", 0x01, "AsciiType"),
    scalar(CqlType::Bigint, "bigint", 0x02, "LongType"),
    scalar(CqlType::Blob, "blob", 0x03, "BytesType"),
    scalar(CqlType::Boolean, "boolean", 0x04, "BooleanType"),
    scalar(CqlType::Counter, "counter", 0x05, "CounterColumnType"),
    scalar(CqlType::Decimal, "decimal", 0x06, "DecimalType"),
    scalar(CqlType::Double, "double", 0x07, "DoubleType"),
    scalar(CqlType::Float, "float", 0x08, "FloatType"),
    scalar(CqlType::Int, "int", 0x09, "Int32Type"),
    scalar(CqlType::Timestamp, "timestamp", 0x0b, "TimestampType"),
    scalar(CqlType::Uuid, "uuid", 0x0c, "UUIDType"),
    scalar(CqlType::Text, "text", 0x0d, "UTF8Type"),
    scalar(CqlType::Varint, "varint", 0x0e, "IntegerType"),
    scalar(CqlType::Timeuuid, "timeuuid", 0x0f, "TimeUUIDType"),
    scalar(CqlType::Inet, "inet", 0x10, "InetAddressType"),
    scalar(CqlType::Date, "date", 0x11, "SimpleDateType"),
    scalar(CqlType::Time, "time", 0x12, "TimeType"),
    scalar(CqlType::Smallint, "smallint", 0x13, "ShortType"),
    scalar(CqlType::Tinyint, "tinyint", 0x14, "ByteType"),
    scalar(CqlType::Duration, "duration", 0x15, "DurationType"),
];

impl CqlType {
    pub fn list(element: Self) -> Self {
        Self::List(element.into())
    }

    pub fn set(element: Self) -> Self {
        Self::Set(element.into())
    }

    pub fn map(key: Self, value: Self) -> Self {
        Self::Map(key.into(), value.into())
    }

    /// Every type that has no parameters.
    pub fn scalars() -> impl Iterator<Item = &'static Self> {
        SCALARS.iter().map(|scalar| &scalar.ty)
    }

    /// The scalar type with this lower-case CQL name.
    pub fn from_scalar_name(name: &str) -> Option<Self> {
        let name = if name == "varchar" { "text" } else { name };
        SCALARS.iter().find(|scalar| scalar.name == name).map(|scalar| scalar.ty.clone())
    }

    pub fn scalar_name(&self) -> Option<&'static str> {
        self.scalar().map(|scalar| scalar.name)
    }

    fn scalar(&self) -> Option<&'static Scalar> {
        SCALARS.iter().find(|scalar| scalar.ty == *self)
    }

    pub fn is_collection(&self) -> bool {
        matches!(self, Self::List(_) | Self::Set(_) | Self::Map(..))
    }

    /// The size of this type's values inside a vector, where they then carry no length. Cassandra does not count
    /// smallint, tinyint, date and time as fixed, although they are.
    pub fn fixed_size(&self) -> Option<usize> {
        match self {
            Self::Boolean => Some(1),
            Self::Float | Self::Int => Some(4),
            Self::Bigint | Self::Double | Self::Timestamp => Some(8),
            Self::Timeuuid | Self::Uuid => Some(16),
            Self::Custom(_) if self.is_lexical_uuid() => Some(16),
            Self::Vector(element, dimension) => element.fixed_size().map(|size| size.saturating_mul(*dimension)),
            _ => None,
        }
    }
}

/// The type as CQL writes it, without `frozen`.
impl fmt::Display for CqlType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::List(element) => write!(f, "list<{element}>"),
            Self::Set(element) => write!(f, "set<{element}>"),
            Self::Map(key, value) => write!(f, "map<{key}, {value}>"),
            Self::Tuple(items) => {
                write!(f, "tuple<{}>", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
            Self::User(user) => f.write_str(&user.name),
            Self::Vector(element, dimension) => write!(f, "vector<{element}, {dimension}>"),
            Self::Custom(class) => write!(f, "'{class}'"),
            scalar => f.write_str(scalar.scalar_name().unwrap_or_default()),
        }
    }
}
