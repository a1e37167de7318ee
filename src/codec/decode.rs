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
    zend::{Array, ArrayBuilder, Key, Kind, Slot, Str, Zval},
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

    pub(crate) fn decode(&self, cell: Option<&[u8]>) -> Result<Zval> {
        part(&self.0, self.1, cell)
    }

    /// After an error, the slot holds a part of a value.
    #[inline(always)]
    pub(crate) fn decode_into(&self, cell: Option<&[u8]>, slot: Slot<'_>) -> Result<()> {
        decode(&self.0, self.1, cell, slot)
    }
}

impl From<DataType> for Decoder {
    fn from(data_type: DataType) -> Self {
        Self(data_type, Form::Objects)
    }
}

/// The commonest types are decoded in the caller's own loop.
#[inline(always)]
fn decode(ty: &DataType, form: Form, cell: Option<&[u8]>, slot: Slot<'_>) -> Result<()> {
    match (ty.cql(), cell) {
        (_, None) => slot.set(()),
        (CqlType::Text | CqlType::Ascii, Some(bytes)) => slot.set_string(bytes),
        (CqlType::Int, Some(&[a, b, c, d])) => slot.set(i32::from_be_bytes([a, b, c, d])),
        (CqlType::Boolean, Some(&[flag])) => slot.set(flag != 0),
        (CqlType::Double, Some(bytes)) if bytes.len() == 8 => slot.set(f64::from_be_bytes(fixed(bytes)?)),
        (_, Some(bytes)) => return decode_object(ty, form, bytes, slot),
    }
    Ok(())
}

fn decode_object(ty: &DataType, form: Form, bytes: &[u8], slot: Slot<'_>) -> Result<()> {
    match ty.cql() {
        CqlType::Blob | CqlType::Custom(_) => {
            const LARGE: usize = 4 << 10;
            let slot = if bytes.len() < LARGE { slot } else { slot.emptied() };
            form.give(Blob(Str::new(bytes)), slot);
        }
        // Most types have a value of no bytes, which old clients wrote. It is no number, time or id.
        _ if bytes.is_empty() => slot.set(()),
        CqlType::Bigint | CqlType::Counter => form.give(Bigint::from(i64::from_be_bytes(fixed(bytes)?)), slot),
        CqlType::Smallint => form.give(Smallint::from(i16::from_be_bytes(fixed(bytes)?)), slot),
        CqlType::Tinyint => form.give(Tinyint::from(i8::from_be_bytes(fixed(bytes)?)), slot),
        CqlType::Varint => form.give(Varint(big(bytes)?), slot),
        CqlType::Decimal => {
            let (scale, unscaled) = value::decimal_parts(bytes)?;
            form.give(Decimal { unscaled: big(unscaled)?, scale }, slot);
        }
        CqlType::Float => form.give(Float::new(f32::from_be_bytes(fixed(bytes)?)), slot),
        CqlType::Uuid => form.give(Uuid::from(fixed(bytes)?), slot),
        CqlType::Timeuuid => form.give(Timeuuid::from(fixed(bytes)?), slot),
        CqlType::Inet => form.give(Inet(value::inet(bytes)?), slot),
        CqlType::Timestamp => form.give(Timestamp(i64::from_be_bytes(fixed(bytes)?)), slot),
        CqlType::Date => {
            form.give(Date(u32::from_be_bytes(fixed(bytes)?).wrapping_sub(DATE_EPOCH).cast_signed()), slot);
        }
        CqlType::Time => form.give(Time(i64::from_be_bytes(fixed(bytes)?)), slot),
        CqlType::Duration => form.give(Duration(value::Duration::decode(bytes)?), slot),
        CqlType::List(_) | CqlType::Set(_) if form == Form::Plain => slot.set(plain_list(ty, bytes)?),
        CqlType::Map(..) if form == Form::Plain => slot.set(plain_map(ty, bytes)?),
        CqlType::Tuple(_) | CqlType::User(_) if form == Form::Plain => slot.set(plain_fields(ty, bytes)?),
        CqlType::List(_) => return list(ty, bytes, slot),
        CqlType::Set(_) => return set(ty, bytes, slot),
        CqlType::Map(..) => return map(ty, bytes, slot),
        CqlType::Tuple(_) => return fields(ty, bytes, Tuple::over(slot, ty, ty.parts().len())),
        CqlType::User(_) => return fields(ty, bytes, UserTypeValue::over(slot, ty, ty.parts().len())),
        CqlType::Vector(_, dimension) => slot.set(vector(&ty.parts()[0], form, *dimension, bytes)?),
        CqlType::Ascii | CqlType::Boolean | CqlType::Double | CqlType::Int | CqlType::Text => {
            return Err(DecodeError::Invalid("a value has the wrong size for its type"));
        }
    }
    Ok(())
}

#[inline(always)]
fn big(bytes: &[u8]) -> Result<Big> {
    Big::decode(bytes).ok_or(DecodeError::Invalid("a varint or decimal has more than 100000 digits"))
}

/// One of the many parts of a cell, whose objects can take far more memory than the cell.
#[inline(always)]
fn part_into(ty: &DataType, form: Form, cell: Option<&[u8]>, value: &mut Zval) -> Result<()> {
    crate::zend::check_memory();
    decode(ty, form, cell, Slot::of(value))
}

#[inline(always)]
fn part(ty: &DataType, form: Form, cell: Option<&[u8]>) -> Result<Zval> {
    let mut value = Zval::NULL;
    part_into(ty, form, cell, &mut value).map(|()| value)
}

#[inline(never)]
fn list(ty: &DataType, bytes: &[u8], slot: Slot<'_>) -> Result<()> {
    let (element_type, cells) = (&ty.parts()[0], Elements::of_list(bytes)?);
    for (element, cell) in Collection::over(slot, ty, cells.len()).iter_mut().zip(cells) {
        part_into(element_type, Form::Objects, cell?, element)?;
    }
    Ok(())
}

#[inline(never)]
fn set(ty: &DataType, bytes: &[u8], slot: Slot<'_>) -> Result<()> {
    let (element_type, cells) = (&ty.parts()[0], Elements::of_list(bytes)?);
    for ((element, ()), cell) in Set::over(slot, ty, cells.len()).zip(cells) {
        part_into(element_type, Form::Objects, cell?, element)?;
    }
    Ok(())
}

#[inline(never)]
fn map(ty: &DataType, bytes: &[u8], slot: Slot<'_>) -> Result<()> {
    let (key_type, value_type, mut cells) = (&ty.parts()[0], &ty.parts()[1], Elements::of_map(bytes)?);
    for (key, value) in Map::over(slot, ty, cells.len() / 2) {
        part_into(key_type, Form::Objects, cells.next().unwrap_or(Ok(None))?, key)?;
        part_into(value_type, Form::Objects, cells.next().unwrap_or(Ok(None))?, value)?;
    }
    Ok(())
}

#[inline(never)]
fn fields(ty: &DataType, bytes: &[u8], fields: &mut [Zval]) -> Result<()> {
    let mut cells = Fields::new(bytes);
    for (field_type, field) in ty.parts().iter().zip(fields) {
        part_into(field_type, Form::Objects, cells.next_or_null()?, field)?;
    }
    Ok(())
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

/// A tuple is a list, and a user type has its fields' names as keys.
#[inline(never)]
fn plain_fields(ty: &DataType, bytes: &[u8]) -> Result<Zval> {
    let (mut cells, mut fields) = (Fields::new(bytes), ArrayBuilder::with_capacity(ty.parts().len()));
    for (index, field_type) in ty.parts().iter().enumerate() {
        let value = part(field_type, Form::Plain, cells.next_or_null()?)?;
        match ty.fields().get(index) {
            Some((name, _)) => fields.insert(name, value),
            None => fields.push(value),
        }
    }
    Ok(fields.into())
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
