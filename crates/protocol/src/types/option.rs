//! A type as result metadata carries it: the `[option]` of section 4.2.5.2.

use bytes::BufMut;

use super::{CqlType, MAX_DEPTH, SCALARS, UserType};
use crate::Version;
use crate::wire::{DecodeError, Reader, Result, Writer};

const CUSTOM: u16 = 0x00;
/// The id of text before version 3, which Cassandra still reads.
const OLD_TEXT: u16 = 0x0a;
const LIST: u16 = 0x20;
const MAP: u16 = 0x21;
const SET: u16 = 0x22;
const USER: u16 = 0x30;
const TUPLE: u16 = 0x31;

/// A type takes many times more memory than its two bytes on the wire.
const MAX_PARTS: usize = 1 << 18;

impl CqlType {
    pub fn decode(reader: &mut Reader<'_>) -> Result<Self> {
        Self::decode_among(reader, &mut 0)
    }

    /// `parts` counts the types, nested ones too, that the same list of columns has had.
    pub(crate) fn decode_among(reader: &mut Reader<'_>, parts: &mut usize) -> Result<Self> {
        decode(reader, 0, parts)
    }

    /// Types that `version` has no id for go as their class name.
    pub fn encode(&self, version: Version, out: &mut Vec<u8>) {
        match self {
            Self::List(element) | Self::Set(element) => {
                out.put_u16(if matches!(self, Self::List(_)) { LIST } else { SET });
                element.encode(version, out);
            }
            Self::Map(key, value) => {
                out.put_u16(MAP);
                key.encode(version, out);
                value.encode(version, out);
            }
            Self::Tuple(items) => {
                out.put_u16(TUPLE);
                out.put_u16(items.len() as u16);
                items.iter().for_each(|item| item.encode(version, out));
            }
            Self::User(user) => {
                out.put_u16(USER);
                out.put_string(&user.keyspace);
                out.put_string(&user.name);
                out.put_u16(user.fields.len() as u16);
                for (name, ty) in &user.fields {
                    out.put_string(name);
                    ty.encode(version, out);
                }
            }
            _ => match self.scalar().filter(|_| version >= self.has_id_since()) {
                Some(scalar) => out.put_u16(scalar.id),
                None => {
                    out.put_u16(CUSTOM);
                    out.put_string(&self.class_name());
                }
            },
        }
    }

    fn has_id_since(&self) -> Version {
        match self {
            Self::Date | Self::Time | Self::Smallint | Self::Tinyint => Version::V4,
            Self::Duration => Version::V5,
            _ => Version::V3,
        }
    }
}

fn decode(reader: &mut Reader<'_>, depth: usize, parts: &mut usize) -> Result<CqlType> {
    if depth > MAX_DEPTH {
        return Err(DecodeError::TooDeep);
    }
    *parts += 1;
    if *parts > MAX_PARTS {
        return Err(DecodeError::Invalid("the metadata has more than 262144 columns and types"));
    }
    let mut inner = |reader: &mut Reader<'_>| decode(reader, depth + 1, parts);
    Ok(match reader.u16()? {
        CUSTOM => CqlType::from_class_name_at(reader.string()?, depth),
        OLD_TEXT => CqlType::Text,
        LIST => CqlType::list(inner(reader)?),
        SET => CqlType::set(inner(reader)?),
        MAP => CqlType::map(inner(reader)?, inner(reader)?),
        TUPLE => CqlType::Tuple(reader.list(inner)?.into()),
        USER => {
            let (keyspace, name) = (reader.string()?.to_owned(), reader.string()?.to_owned());
            let fields = reader.list(|reader| Ok((reader.string()?.to_owned(), inner(reader)?)))?;
            CqlType::User(UserType { keyspace, name, fields }.into())
        }
        id => SCALARS.iter().find(|scalar| scalar.id == id).ok_or(DecodeError::Unknown("type", id.into()))?.ty.clone(),
    })
}
