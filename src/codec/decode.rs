//! From a cell's bytes to a PHP value, in one pass.

use cassandra_protocol::{
    CqlType, DecodeError,
    value::{self, DATE_EPOCH, Elements, Fields, VectorElements, fixed},
    wire::Result,
};

use super::{Form, is_array_key};
use crate::{
    container::{Collection, Map, Set, Tuple, UserTypeValue},
    types::{DataType, TextName},
    value::{
        Big, Bigint, Blob, Date, Decimal, Duration, Float, Inet, Smallint, Time, Timestamp, Timeuuid, Tinyint, Uuid,
        Varint,
    },
    zend::{Array, ArrayBuilder, Key, Kind, PhpAllocator, PhpVec, Str, Zval},
};

/// Decodes the cells of one column. It holds no PHP value, so it may outlive a request.
#[derive(Clone)]
pub(crate) struct Decoder(DataType, Form);

impl Decoder {
    pub(crate) fn new(ty: &CqlType) -> Self {
        DataType::new(ty, TextName::Varchar).into()
    }

    pub(crate) fn in_form(self, form: Form) -> Self {
        Self(self.0, form)
    }

    #[inline]
    pub(crate) fn decode(&self, cell: Option<&[u8]>) -> Result<Zval> {
        decode(&self.0, self.1, cell)
    }
}

impl From<DataType> for Decoder {
    fn from(data_type: DataType) -> Self {
        Self(data_type, Form::Objects)
    }
}

/// The types that need no object are decoded in the caller's own loop.
#[inline(always)]
fn decode(ty: &DataType, form: Form, cell: Option<&[u8]>) -> Result<Zval> {
    let Some(bytes) = cell else { return Ok(Zval::NULL) };
    Ok(match (ty.cql(), bytes) {
        (CqlType::Text | CqlType::Ascii, _) => bytes.into(),
        (CqlType::Int, &[a, b, c, d]) => i32::from_be_bytes([a, b, c, d]).into(),
        (CqlType::Boolean, &[flag]) => (flag != 0).into(),
        (CqlType::Double, _) if bytes.len() == 8 => f64::from_be_bytes(fixed(bytes)?).into(),
        _ => return decode_object(ty, form, bytes),
    })
}

fn decode_object(ty: &DataType, form: Form, bytes: &[u8]) -> Result<Zval> {
    Ok(match ty.cql() {
        CqlType::Blob | CqlType::Custom(_) => form.give(Blob(Str::new(bytes))),
        // Most types have a value of no bytes, which old clients wrote. It is no number, time or id.
        _ if bytes.is_empty() => Zval::NULL,
        CqlType::Bigint | CqlType::Counter => form.give(Bigint::from(i64::from_be_bytes(fixed(bytes)?))),
        CqlType::Smallint => form.give(Smallint::from(i16::from_be_bytes(fixed(bytes)?))),
        CqlType::Tinyint => form.give(Tinyint::from(i8::from_be_bytes(fixed(bytes)?))),
        CqlType::Varint => form.give(Varint(big(bytes)?)),
        CqlType::Decimal => {
            let (scale, unscaled) = value::decimal_parts(bytes)?;
            form.give(Decimal { unscaled: big(unscaled)?, scale })
        }
        CqlType::Float => form.give(Float::new(f32::from_be_bytes(fixed(bytes)?))),
        CqlType::Uuid => form.give(Uuid::from(fixed(bytes)?)),
        CqlType::Timeuuid => form.give(Timeuuid::from(fixed(bytes)?)),
        CqlType::Inet => form.give(Inet(value::inet(bytes)?)),
        CqlType::Timestamp => form.give(Timestamp(i64::from_be_bytes(fixed(bytes)?))),
        CqlType::Date => form.give(Date(u32::from_be_bytes(fixed(bytes)?).wrapping_sub(DATE_EPOCH).cast_signed())),
        CqlType::Time => form.give(Time(i64::from_be_bytes(fixed(bytes)?))),
        CqlType::Duration => form.give(Duration(value::Duration::decode(bytes)?)),
        CqlType::List(_) | CqlType::Set(_) if form == Form::Plain => return plain_list(ty, bytes),
        CqlType::Map(..) if form == Form::Plain => return plain_map(ty, bytes),
        CqlType::Tuple(_) if form == Form::Plain => Array::list(fields(ty, form, bytes)?).into(),
        CqlType::User(user) if form == Form::Plain => {
            Array::of(user.fields.iter().map(|(name, _)| name).zip(fields(ty, form, bytes)?)).into()
        }
        CqlType::List(_) => return list(ty, bytes),
        CqlType::Set(_) => return set(ty, bytes),
        CqlType::Map(..) => return map(ty, bytes),
        CqlType::Tuple(_) => Tuple::new(ty.clone(), fields(ty, form, bytes)?).into(),
        CqlType::User(_) => UserTypeValue::new(ty.clone(), fields(ty, form, bytes)?).into(),
        CqlType::Vector(_, dimension) => return vector(&ty.parts()[0], form, *dimension, bytes),
        CqlType::Ascii | CqlType::Boolean | CqlType::Double | CqlType::Int | CqlType::Text => {
            return Err(DecodeError::Invalid("a value has the wrong size for its type"));
        }
    })
}

#[inline]
fn big(bytes: &[u8]) -> Result<Big> {
    Big::decode(bytes).ok_or(DecodeError::Invalid("a varint or decimal has more than 100000 digits"))
}

/// One of the many parts of a cell, whose objects can take far more memory than the cell.
#[inline(always)]
fn part(ty: &DataType, form: Form, cell: Option<&[u8]>) -> Result<Zval> {
    crate::zend::check_memory();
    decode(ty, form, cell)
}

#[inline(never)]
fn list(ty: &DataType, bytes: &[u8]) -> Result<Zval> {
    let (element_type, cells) = (&ty.parts()[0], Elements::of_list(bytes)?);
    let mut elements = PhpAllocator::vec(cells.len());
    for cell in cells {
        elements.push(part(element_type, Form::Objects, cell?)?);
    }
    Ok(Collection::new(ty.clone(), elements).into())
}

#[inline(never)]
fn set(ty: &DataType, bytes: &[u8]) -> Result<Zval> {
    let (element_type, cells) = (&ty.parts()[0], Elements::of_list(bytes)?);
    let mut set = Set::with_capacity(ty.clone(), cells.len());
    for cell in cells {
        set.push(part(element_type, Form::Objects, cell?)?, ());
    }
    Ok(set.into())
}

#[inline(never)]
fn map(ty: &DataType, bytes: &[u8]) -> Result<Zval> {
    let (key_type, value_type, mut cells) = (&ty.parts()[0], &ty.parts()[1], Elements::of_map(bytes)?);
    let mut map = Map::with_capacity(ty.clone(), cells.len() / 2);
    while let (Some(key), Some(value)) = (cells.next(), cells.next()) {
        map.push(part(key_type, Form::Objects, key?)?, part(value_type, Form::Objects, value?)?);
    }
    Ok(map.into())
}

#[inline(never)]
fn plain_list(ty: &DataType, bytes: &[u8]) -> Result<Zval> {
    let (element_type, cells) = (&ty.parts()[0], Elements::of_list(bytes)?);
    let mut list = ArrayBuilder::with_capacity(cells.len());
    for cell in cells {
        list.push(part(element_type, Form::Plain, cell?)?);
    }
    Ok(list.into())
}

#[inline(never)]
fn plain_map(ty: &DataType, bytes: &[u8]) -> Result<Zval> {
    let (key_type, value_type, mut cells) = (&ty.parts()[0], &ty.parts()[1], Elements::of_map(bytes)?);
    let (mut map, is_keyed) = (ArrayBuilder::with_capacity(cells.len() / 2), is_array_key(key_type.cql()));
    while let (Some(key), Some(value)) = (cells.next(), cells.next()) {
        let (key, value) = (part(key_type, Form::Plain, key?)?, part(value_type, Form::Plain, value?)?);
        match key.kind() {
            _ if !is_keyed => map.push(Array::list([key, value])),
            Kind::Long(index) => map.set(Key::Index(index), value),
            Kind::String(name) => map.set(Key::of(name), value),
            // A key of no bytes. PHP too makes this of null.
            _ => map.insert("", value),
        }
    }
    Ok(map.into())
}

#[inline(never)]
fn fields(ty: &DataType, form: Form, bytes: &[u8]) -> Result<PhpVec<Zval>> {
    let (mut cells, mut fields) = (Fields::new(bytes), PhpAllocator::vec(ty.parts().len()));
    for field_type in ty.parts() {
        fields.push(part(field_type, form, cells.next_or_null()?)?);
    }
    Ok(fields)
}

/// A vector is a PHP array. Embeddings have thousands of floats, which are plain ones here and not objects.
#[inline(never)]
fn vector(element_type: &DataType, form: Form, dimension: usize, bytes: &[u8]) -> Result<Zval> {
    let cells = VectorElements::new(element_type.cql(), dimension, bytes)?;
    let mut vector = ArrayBuilder::with_capacity(cells.len());
    for cell in cells {
        vector.push(match element_type.cql() {
            CqlType::Float => f64::from(f32::from_be_bytes(fixed(cell?)?)).into(),
            _ => part(element_type, form, Some(cell?))?,
        });
    }
    Ok(vector.into())
}
