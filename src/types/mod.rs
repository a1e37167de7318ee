//! CQL types as programs see them, in the `Cassandra\Type` family.

mod classes;

use std::{collections::HashSet, fmt, rc::Rc};

use cassandra_protocol::{
    CqlType,
    types::{MAX_DEPTH, UserType},
};

pub(crate) use self::classes::{argument, register};
use crate::{
    exception::{Exception, excerpt},
    zend::Result,
};

/// How many types one type may be made of. One that is reused at each level doubles in size with each.
const MAX_PARTS: usize = 100_000;

/// The two names of one type, which programs tell apart when they print it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TextName {
    Text,
    Varchar,
}

/// A [`CqlType`] that remembers how each text in it was named. It holds no PHP value.
///
/// Types are equal by structure: text is varchar, and a user type's name does not count.
#[derive(Clone)]
pub(crate) struct DataType(Rc<Node>);

struct Node {
    cql: CqlType,
    /// The element, the key and value, the items or the fields.
    parts: Vec<DataType>,
    text_name: TextName,
    depth: usize,
    size: usize,
}

impl DataType {
    pub(crate) fn new(cql: &CqlType, text_name: TextName) -> Self {
        let part = |part: &CqlType| Self::new(part, text_name);
        let parts = match cql {
            CqlType::List(element) | CqlType::Set(element) | CqlType::Vector(element, _) => vec![part(element)],
            CqlType::Map(key, value) => vec![part(key), part(value)],
            CqlType::Tuple(items) => items.iter().map(part).collect(),
            CqlType::User(user) => user.fields.iter().map(|(_, field)| part(field)).collect(),
            _ => Vec::new(),
        };
        Self::assemble(cql.clone(), parts, text_name)
    }

    /// The scalar type with this lower-case name.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let text_name = if name == "varchar" { TextName::Varchar } else { TextName::Text };
        CqlType::from_scalar_name(name).map(|cql| Self::new(&cql, text_name))
    }

    pub(crate) fn list(element: Self) -> Result<Self> {
        Self::composite(CqlType::list(element.cql().clone()), vec![element])
    }

    pub(crate) fn set(element: Self) -> Result<Self> {
        Self::composite(CqlType::set(element.cql().clone()), vec![element])
    }

    pub(crate) fn map(key: Self, value: Self) -> Result<Self> {
        Self::composite(CqlType::map(key.cql().clone(), value.cql().clone()), vec![key, value])
    }

    pub(crate) fn tuple(items: Vec<Self>) -> Result<Self> {
        Self::composite(CqlType::Tuple(items.iter().map(|item| item.cql().clone()).collect()), items)
    }

    /// A user type without a name.
    pub(crate) fn user(fields: Vec<(String, Self)>) -> Result<Self> {
        let mut seen = HashSet::new();
        if let Some((name, _)) = fields.iter().find(|(name, _)| !seen.insert(name)) {
            return Err(Exception::InvalidArgument.error(format!("Duplicate field '{}'", excerpt(name.as_bytes()))));
        }
        let (fields, parts) = fields.into_iter().map(|(name, field)| ((name, field.cql().clone()), field)).unzip();
        Self::composite(CqlType::User(UserType { keyspace: String::new(), name: String::new(), fields }.into()), parts)
    }

    /// A copy of a user type under another name or keyspace.
    fn renamed(&self, rename: impl FnOnce(&mut UserType)) -> Self {
        let mut cql = self.cql().clone();
        if let CqlType::User(user) = &mut cql {
            rename(std::sync::Arc::make_mut(user));
        }
        Self::assemble(cql, self.parts().to_vec(), TextName::Text)
    }

    fn composite(cql: CqlType, parts: Vec<Self>) -> Result<Self> {
        let composite = Self::assemble(cql, parts, TextName::Text);
        if composite.0.depth > MAX_DEPTH {
            Err(Exception::InvalidArgument.error(format!("Types cannot be nested more than {MAX_DEPTH} deep")))
        } else if composite.0.size > MAX_PARTS {
            Err(Exception::InvalidArgument.error(format!("A type cannot be made of more than {MAX_PARTS} types")))
        } else {
            Ok(composite)
        }
    }

    fn assemble(cql: CqlType, parts: Vec<Self>, text_name: TextName) -> Self {
        let depth = parts.iter().map(|part| part.0.depth + 1).max().unwrap_or(0);
        let size = 1 + parts.iter().map(|part| part.0.size).sum::<usize>();
        Self(Rc::new(Node { cql, parts, text_name, depth, size }))
    }

    #[inline]
    pub(crate) fn cql(&self) -> &CqlType {
        &self.0.cql
    }

    #[inline]
    pub(crate) fn parts(&self) -> &[Self] {
        &self.0.parts
    }

    /// A user type's fields; none for any other type.
    pub(crate) fn fields(&self) -> &[(String, CqlType)] {
        if let CqlType::User(user) = self.cql() { &user.fields } else { &[] }
    }

    fn field_names(&self) -> impl Iterator<Item = &str> {
        self.fields().iter().map(|(name, _)| name.as_str())
    }

    fn scalar_name(&self) -> Option<&'static str> {
        match (self.cql(), self.0.text_name) {
            (CqlType::Text, TextName::Varchar) => Some("varchar"),
            (cql, _) => cql.scalar_name(),
        }
    }
}

impl PartialEq for DataType {
    fn eq(&self, other: &Self) -> bool {
        let same_kind = || match (self.cql(), other.cql()) {
            (CqlType::Vector(_, left), CqlType::Vector(_, right)) => left == right,
            (CqlType::Custom(left), CqlType::Custom(right)) => left == right,
            (CqlType::User(_), CqlType::User(_)) => self.field_names().eq(other.field_names()),
            (left, right) => std::mem::discriminant(left) == std::mem::discriminant(right),
        };
        Rc::ptr_eq(&self.0, &other.0) || (same_kind() && self.parts() == other.parts())
    }
}

impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.cql() {
            CqlType::List(_) => "list",
            CqlType::Set(_) => "set",
            CqlType::Map(..) => "map",
            CqlType::Tuple(_) => "tuple",
            CqlType::User(user) if user.name.is_empty() => "userType",
            CqlType::User(user) if user.keyspace.is_empty() => return f.write_str(&user.name),
            CqlType::User(user) => return write!(f, "{}.{}", user.keyspace, user.name),
            CqlType::Vector(_, dimension) => return write!(f, "vector<{}, {dimension}>", self.parts()[0]),
            CqlType::Custom(class) => return f.write_str(class),
            _ => return f.write_str(self.scalar_name().unwrap_or_default()),
        };
        write!(f, "{kind}<")?;
        for (index, part) in self.parts().iter().enumerate() {
            f.write_str(if index == 0 { "" } else { ", " })?;
            match self.fields().get(index) {
                Some((name, _)) => write!(f, "{name}:{part}")?,
                None => write!(f, "{part}")?,
            }
        }
        f.write_str(">")
    }
}
