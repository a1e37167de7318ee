//! From a cell's bytes to a PHP value, in one pass.

use cassandra_protocol::{
    CqlType, DecodeError,
    value::{self, DATE_EPOCH, Elements, Fields, VectorElements, fixed},
    wire::Result,
};

use crate::{
    container::{Collection, Map, Set, Tuple, UserTypeValue},
    types::{DataType, TextName},
    value::{
        Big, Bigint, Blob, Date, Decimal, Duration, Float, Inet, Smallint, Time, Timestamp, Timeuuid, Tinyint, Uuid,
        Varint,
    },
    zend::{ArrayBuilder, PhpAllocator, PhpVec, Str, Zval},
};

/// Decodes the cells of one column. It holds no PHP value, so it may outlive a request.
#[derive(Clone)]
pub(crate) struct Decoder(DataType);

impl Decoder {
    pub(crate) fn new(ty: &CqlType) -> Self {
        Self(DataType::new(ty, TextName::Varchar))
    }

    #[inline]
    pub(crate) fn decode(&self, cell: Option<&[u8]>) -> Result<Zval> {
        decode(&self.0, cell)
    }
}

impl From<DataType> for Decoder {
    fn from(data_type: DataType) -> Self {
        Self(data_type)
    }
}

/// The types that need no object are decoded in the caller's own loop.
#[inline(always)]
fn decode(ty: &DataType, cell: Option<&[u8]>) -> Result<Zval> {
    let Some(bytes) = cell else { return Ok(Zval::NULL) };
    Ok(match (ty.cql(), bytes) {
        (CqlType::Text | CqlType::Ascii, _) => bytes.into(),
        (CqlType::Int, &[a, b, c, d]) => i32::from_be_bytes([a, b, c, d]).into(),
        (CqlType::Boolean, &[flag]) => (flag != 0).into(),
        (CqlType::Double, _) if bytes.len() == 8 => f64::from_be_bytes(fixed(bytes)?).into(),
        _ => return decode_object(ty, bytes),
    })
}

fn decode_object(ty: &DataType, bytes: &[u8]) -> Result<Zval> {
    Ok(match ty.cql() {
        CqlType::Blob | CqlType::Custom(_) => Blob(Str::new(bytes)).into(),
        // Most types have a value of no bytes, which old clients wrote. It is no number, time or id.
        _ if bytes.is_empty() => Zval::NULL,
        CqlType::Bigint | CqlType::Counter => Bigint::from(i64::from_be_bytes(fixed(bytes)?)).into(),
        CqlType::Smallint => Smallint::from(i16::from_be_bytes(fixed(bytes)?)).into(),
        CqlType::Tinyint => Tinyint::from(i8::from_be_bytes(fixed(bytes)?)).into(),
        CqlType::Varint => Varint(big(bytes)?).into(),
        CqlType::Decimal => {
            let (scale, unscaled) = value::decimal_parts(bytes)?;
            Decimal { unscaled: big(unscaled)?, scale }.into()
        }
        CqlType::Float => Float::new(f32::from_be_bytes(fixed(bytes)?)).into(),
        CqlType::Uuid => Uuid::from(fixed(bytes)?).into(),
        CqlType::Timeuuid => Timeuuid::from(fixed(bytes)?).into(),
        CqlType::Inet => Inet(value::inet(bytes)?).into(),
        CqlType::Timestamp => Timestamp(i64::from_be_bytes(fixed(bytes)?)).into(),
        CqlType::Date => Date(u32::from_be_bytes(fixed(bytes)?).wrapping_sub(DATE_EPOCH).cast_signed()).into(),
        CqlType::Time => Time(i64::from_be_bytes(fixed(bytes)?)).into(),
        CqlType::Duration => Duration(value::Duration::decode(bytes)?).into(),
        CqlType::List(_) => return list(ty, bytes),
        CqlType::Set(_) => return set(ty, bytes),
        CqlType::Map(..) => return map(ty, bytes),
        CqlType::Tuple(_) => Tuple::new(ty.clone(), fields(ty, bytes)?).into(),
        CqlType::User(_) => UserTypeValue::new(ty.clone(), fields(ty, bytes)?).into(),
        CqlType::Vector(_, dimension) => return vector(&ty.parts()[0], *dimension, bytes),
        CqlType::Ascii | CqlType::Boolean | CqlType::Double | CqlType::Int | CqlType::Text => {
            return Err(DecodeError::Invalid("a value has the wrong size for its type"));
        }
    })
}

#[inline]
fn big(bytes: &[u8]) -> Result<Big> {
    Big::decode(bytes).ok_or(DecodeError::Invalid("a varint or decimal has more than 100000 digits"))
}

#[inline(never)]
fn list(ty: &DataType, bytes: &[u8]) -> Result<Zval> {
    let (element_type, cells) = (&ty.parts()[0], Elements::of_list(bytes)?);
    let mut elements = PhpAllocator::vec(cells.len());
    for cell in cells {
        elements.push(decode(element_type, cell?)?);
    }
    Ok(Collection::new(ty.clone(), elements).into())
}

#[inline(never)]
fn set(ty: &DataType, bytes: &[u8]) -> Result<Zval> {
    let (element_type, cells) = (&ty.parts()[0], Elements::of_list(bytes)?);
    let mut set = Set::with_capacity(ty.clone(), cells.len());
    for cell in cells {
        set.push(decode(element_type, cell?)?, ());
    }
    Ok(set.into())
}

#[inline(never)]
fn map(ty: &DataType, bytes: &[u8]) -> Result<Zval> {
    let (key_type, value_type, mut cells) = (&ty.parts()[0], &ty.parts()[1], Elements::of_map(bytes)?);
    let mut map = Map::with_capacity(ty.clone(), cells.len() / 2);
    while let (Some(key), Some(value)) = (cells.next(), cells.next()) {
        map.push(decode(key_type, key?)?, decode(value_type, value?)?);
    }
    Ok(map.into())
}

#[inline(never)]
fn fields(ty: &DataType, bytes: &[u8]) -> Result<PhpVec<Zval>> {
    let (mut cells, mut fields) = (Fields::new(bytes), PhpAllocator::vec(ty.parts().len()));
    for field_type in ty.parts() {
        fields.push(decode(field_type, cells.next_or_null()?)?);
    }
    Ok(fields)
}

/// A vector is a PHP array. Embeddings have thousands of floats, which are plain ones here and not objects.
#[inline(never)]
fn vector(element_type: &DataType, dimension: usize, bytes: &[u8]) -> Result<Zval> {
    let cells = VectorElements::new(element_type.cql(), dimension, bytes)?;
    let mut vector = ArrayBuilder::with_capacity(cells.len());
    for cell in cells {
        vector.push(match element_type.cql() {
            CqlType::Float => f64::from(f32::from_be_bytes(fixed(cell?)?)).into(),
            _ => decode(element_type, Some(cell?))?,
        });
    }
    Ok(vector.into())
}
