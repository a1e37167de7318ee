use super::{Duration, Elements, Fields, VectorElements, decimal_parts, fixed, inet};
use crate::CqlType;
use crate::wire::{DecodeError, Result};

/// Checks that Cassandra would accept `bytes` as a value of `ty`. For most types that includes a zero-length value.
///
/// Text is held to UTF-8, where Cassandra lets some malformed sequences through.
pub fn validate(ty: &CqlType, bytes: &[u8]) -> Result<()> {
    use CqlType as T;
    let needs_bytes = matches!(ty, T::Date | T::Duration | T::Smallint | T::Time | T::Tinyint | T::Vector(..));
    if bytes.is_empty() && !needs_bytes && !ty.is_collection() {
        return Ok(());
    }
    match ty {
        T::Custom(_) if ty.is_lexical_uuid() => fixed::<16>(bytes).map(drop),
        T::Blob | T::Varint | T::Custom(_) => Ok(()),
        T::Ascii => require(bytes.is_ascii(), "an ascii value has a byte above 127"),
        T::Text => require(str::from_utf8(bytes).is_ok(), "a text value is not valid UTF-8"),
        T::Boolean | T::Tinyint => fixed::<1>(bytes).map(drop),
        T::Smallint => fixed::<2>(bytes).map(drop),
        T::Date | T::Float | T::Int => fixed::<4>(bytes).map(drop),
        T::Bigint | T::Counter | T::Double | T::Time | T::Timestamp => fixed::<8>(bytes).map(drop),
        T::Uuid => fixed::<16>(bytes).map(drop),
        T::Timeuuid => require(fixed::<16>(bytes)?[6] >> 4 == 1, "a timeuuid is not of version 1"),
        T::Inet => inet(bytes).map(drop),
        T::Decimal => decimal_parts(bytes).map(drop),
        T::Duration => require(Duration::decode(bytes)?.has_one_sign(), "a duration's parts differ in sign"),
        T::List(element) | T::Set(element) => collection([element], Elements::of_list(bytes)?),
        T::Map(key, value) => collection([key, value], Elements::of_map(bytes)?),
        T::Tuple(items) => fields(items.iter(), bytes),
        T::User(user) => fields(user.fields.iter().map(|(_, ty)| ty), bytes),
        T::Vector(element, dimension) => {
            let mut elements = VectorElements::new(element, *dimension, bytes)?;
            elements.try_for_each(|item| validate(element, item?))?;
            require(elements.rest().is_empty(), "bytes follow a vector's last element")
        }
    }
}

fn require(holds: bool, otherwise: &'static str) -> Result<()> {
    if holds { Ok(()) } else { Err(DecodeError::Invalid(otherwise)) }
}

fn collection<const N: usize>(types: [&CqlType; N], mut elements: Elements<'_>) -> Result<()> {
    for (element, ty) in elements.by_ref().zip(types.iter().cycle()) {
        validate(ty, element?.ok_or(DecodeError::Invalid("a collection holds a null"))?)?;
    }
    require(elements.rest().is_empty(), "bytes follow a collection's last element")
}

fn fields<'a>(types: impl Iterator<Item = &'a CqlType>, bytes: &[u8]) -> Result<()> {
    let mut fields = Fields::new(bytes);
    for ty in types {
        fields.next_or_null()?.map_or(Ok(()), |field| validate(ty, field))?;
    }
    require(fields.next().is_none(), "a value has more fields than its type")
}
