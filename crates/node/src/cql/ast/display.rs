//! The spelling that Cassandra uses in messages.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;

use super::{Expr, LiteralKind, Operator, Part, QualifiedName, Relation, Subject, Target, Type};
use crate::cql::quote_name;

impl Display for Operator {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(self.symbol())
    }
}

impl Display for QualifiedName {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.keyspace {
            Some(keyspace) => write!(f, "{keyspace}.{}", self.name),
            None => f.write_str(&self.name),
        }
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Type::Native(name) => f.write_str(name),
            Type::List(element) => write!(f, "list<{element}>"),
            Type::Set(element) => write!(f, "set<{element}>"),
            Type::Map(key, value) => write!(f, "map<{key}, {value}>"),
            Type::Tuple(items) => write!(f, "tuple<{}>", items.iter().format(", ")),
            Type::Vector(element, dimension) => write!(f, "vector<{element}, {dimension}>"),
            Type::Frozen(inner) => write!(f, "frozen<{inner}>"),
            Type::User(name) => name.fmt(f),
            Type::Custom(class) => write!(f, "'{class}'"),
        }
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        fn pairs(f: &mut Formatter<'_>, pairs: &[(impl Display, Expr)]) -> fmt::Result {
            write!(f, "{{{}}}", pairs.iter().format_with(", ", |(key, value), f| f(&format_args!("{key}: {value}"))))
        }
        match self {
            Expr::Literal(LiteralKind::String, text) => write!(f, "'{text}'"),
            Expr::Literal(_, text) | Expr::Column(text) => f.write_str(text),
            Expr::Null => f.write_str("NULL"),
            Expr::Marker(_) => f.write_str("?"),
            Expr::List(items) => write!(f, "[{}]", items.iter().format(", ")),
            Expr::Set(items) => write!(f, "{{{}}}", items.iter().format(", ")),
            Expr::Map(entries) => pairs(f, entries),
            Expr::Fields(fields) => pairs(f, fields),
            Expr::Tuple(items) => write!(f, "({})", items.iter().format(", ")),
            Expr::Call(name, arguments) => write!(f, "{name}({})", arguments.iter().format(", ")),
            Expr::Arithmetic(left, operator, right) => write!(f, "{left} {} {right}", operator.symbol()),
            Expr::Negate(inner) => write!(f, "-{inner}"),
            Expr::Hint(ty, inner) => write!(f, "({ty}){inner}"),
            Expr::Cast(inner, ty) => write!(f, "cast({inner} as {ty})"),
            Expr::Field(inner, field) => write!(f, "{inner}.{field}"),
            Expr::Element(inner, key) => write!(f, "{inner}[{key}]"),
            Expr::Slice(inner, from, to) => write!(f, "{inner}[{}..{}]", from.iter().format(""), to.iter().format("")),
            Expr::CountRows => f.write_str("count"),
            Expr::CellProperty(property, inner) => write!(f, "{}({inner})", property.name()),
        }
    }
}

impl Display for Target {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let column = quote_name(&self.column);
        match &self.part {
            Part::Whole => f.write_str(&column),
            Part::Element(key) => write!(f, "{column}[{key}]"),
            Part::Field(field) => write!(f, "{column}.{field}"),
        }
    }
}

impl Display for Relation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Relation { subject, operator, value } = self;
        let names = |columns: &[String]| columns.iter().map(|name| quote_name(name)).join(", ");
        match subject {
            Subject::Column(target) => write!(f, "{target} {operator} {value}"),
            Subject::Columns(columns) => write!(f, "({}) {operator} {value}", names(columns)),
            Subject::Token(columns) => write!(f, "token({}) {operator} {value}", names(columns)),
            Subject::Index(index) => write!(f, "expr({index}, {value})"),
        }
    }
}
