use std::fmt::{self, Display};
use std::sync::Arc;

use cassandra_protocol::CqlType;
use cassandra_protocol::types::{MAX_DEPTH, UserType};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::cql::quote_name;
use crate::error::{Result, unsupported};

/// How many types a type may be made of. Nested user types could otherwise double it with every statement.
const MAX_PARTS: usize = 10_000;

/// A type with the way in which it is stored. `Display` writes it as the schema tables do, with every `frozen`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct DataType {
    #[serde(serialize_with = "super::stored::write_type", deserialize_with = "super::stored::read_type")]
    pub cql: CqlType,
    /// A collection or user type that is not frozen, and so keeps a cell for each of its parts.
    pub multi_cell: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct UserTypeDefinition {
    pub name: String,
    pub fields: Vec<(String, DataType)>,
}

impl UserTypeDefinition {
    pub(crate) fn to_cql(&self, keyspace: &str) -> CqlType {
        let fields = self.fields.iter().map(|(name, ty)| (name.clone(), ty.cql.clone())).collect();
        CqlType::User(Arc::new(UserType { keyspace: keyspace.to_owned(), name: self.name.clone(), fields }))
    }
}

impl From<CqlType> for DataType {
    fn from(cql: CqlType) -> Self {
        DataType { cql, multi_cell: false }
    }
}

impl From<&CqlType> for DataType {
    fn from(cql: &CqlType) -> Self {
        cql.clone().into()
    }
}

fn parts(ty: &CqlType) -> Vec<&CqlType> {
    match ty {
        CqlType::List(element) | CqlType::Set(element) | CqlType::Vector(element, _) => vec![element],
        CqlType::Map(key, value) => vec![key, value],
        CqlType::Tuple(items) => items.iter().collect(),
        CqlType::User(user) => user.fields.iter().map(|(_, ty)| ty).collect(),
        _ => Vec::new(),
    }
}

impl DataType {
    /// Whether this type, or any inside it, passes a test.
    pub(crate) fn mentions(&self, test: impl Fn(&CqlType) -> bool) -> bool {
        let mut pending = vec![&self.cql];
        std::iter::from_fn(|| pending.pop().inspect(|ty| pending.extend(parts(ty)))).any(test)
    }

    pub(crate) fn mentions_user_type(&self, name: &str) -> bool {
        self.mentions(|ty| matches!(ty, CqlType::User(user) if user.name == name))
    }

    /// How messages name a type that has a duration in it, and therefore no order.
    pub(crate) fn durations(&self) -> Option<&'static str> {
        self.mentions(|ty| *ty == CqlType::Duration).then_some(match self.cql {
            CqlType::Tuple(_) => "tuples containing durations",
            CqlType::User(_) => "UDTs containing durations",
            _ if self.cql.is_collection() => "collections containing durations",
            _ => "duration columns",
        })
    }

    pub(crate) fn is_user_type(&self) -> bool {
        matches!(self.cql, CqlType::User(_))
    }

    /// The types of a collection's keys and values. A set's elements are both, and so are a list's.
    pub(crate) fn members(&self) -> Option<(&CqlType, &CqlType)> {
        match &self.cql {
            CqlType::List(element) | CqlType::Set(element) => Some((element, element)),
            CqlType::Map(key, value) => Some((key, value)),
            _ => None,
        }
    }

    /// The position and type of a user type's field.
    pub(crate) fn field(&self, name: &str) -> Option<(usize, &CqlType)> {
        let CqlType::User(user) = &self.cql else { return None };
        user.fields.iter().find_position(|(field, _)| field == name).map(|(index, (_, ty))| (index, ty))
    }

    /// Whether every value of `other` is also one of this type.
    pub(crate) fn takes_values_of(&self, other: &CqlType) -> bool {
        fn takes(ty: &CqlType, other: &CqlType) -> bool {
            use CqlType::*;
            match (ty, other) {
                (Blob, _) | (Text, Ascii) | (Uuid, Timeuuid) | (Date, Int) => true,
                (Varint, Int | Bigint | Timestamp) | (Bigint, Timestamp) | (Timestamp | Time, Bigint) => true,
                (List(_), List(_)) | (Set(_), Set(_)) | (Map(..), Map(..)) | (Tuple(_), Tuple(_)) => {
                    let (own, others) = (parts(ty), parts(other));
                    own.len() >= others.len() && own.iter().zip(others).all(|(ty, other)| takes(ty, other))
                }
                _ => ty == other,
            }
        }
        takes(&self.cql, other)
    }

    /// Whether Cassandra could read cells that were stored for a column of type `other`.
    pub(crate) fn reads_cells_of(&self, other: &DataType) -> bool {
        self.takes_values_of(&other.cql)
            && self.multi_cell == other.multi_cell
            && self.cql.fixed_size() == other.cql.fixed_size()
    }

    /// This type with every use of a user type brought up to date.
    pub(crate) fn with_user_type(&self, name: &str, current: &CqlType) -> Result<DataType> {
        fn replace(ty: &CqlType, name: &str, current: &CqlType) -> CqlType {
            let inner = |ty: &CqlType| replace(ty, name, current);
            match ty {
                CqlType::User(user) if user.name == name => current.clone(),
                CqlType::User(user) => {
                    let fields = user.fields.iter().map(|(field, ty)| (field.clone(), inner(ty))).collect();
                    CqlType::User(UserType { keyspace: user.keyspace.clone(), name: user.name.clone(), fields }.into())
                }
                CqlType::List(element) => CqlType::list(inner(element)),
                CqlType::Set(element) => CqlType::set(inner(element)),
                CqlType::Map(key, value) => CqlType::map(inner(key), inner(value)),
                CqlType::Tuple(items) => CqlType::Tuple(items.iter().map(inner).collect()),
                CqlType::Vector(element, dimension) => CqlType::Vector(inner(element).into(), *dimension),
                scalar => scalar.clone(),
            }
        }
        DataType { cql: replace(&self.cql, name, current), multi_cell: self.multi_cell }.within_limits()
    }

    pub(super) fn within_limits(self) -> Result<DataType> {
        let (mut level, mut count) = (vec![&self.cql], 0);
        for _ in 0..MAX_DEPTH {
            count += level.len();
            if count > MAX_PARTS {
                return Err(unsupported(format_args!("types made of more than {MAX_PARTS} types")));
            }
            level = level.into_iter().flat_map(parts).collect();
            if level.is_empty() {
                return Ok(self);
            }
        }
        Err(unsupported(format_args!("types that nest more than {MAX_DEPTH} deep")))
    }
}

impl Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let inner = || parts(&self.cql).into_iter().map(DataType::from).join(", ");
        let bare = match &self.cql {
            CqlType::List(_) => format!("list<{}>", inner()),
            CqlType::Set(_) => format!("set<{}>", inner()),
            CqlType::Map(..) => format!("map<{}>", inner()),
            CqlType::Tuple(_) => format!("tuple<{}>", inner()),
            CqlType::User(user) => quote_name(&user.name).into_owned(),
            CqlType::Vector(_, dimension) => return write!(f, "vector<{}, {dimension}>", inner()),
            scalar => return scalar.fmt(f),
        };
        if self.multi_cell { f.write_str(&bare) } else { write!(f, "frozen<{bare}>") }
    }
}
