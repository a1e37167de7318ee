//! Terms, selectors and types.

use super::{Parser, Result};
use crate::cql::ast::{Arithmetic, CellProperty, Expr, LiteralKind, QualifiedName, Type};
use crate::cql::lexer::Kind;

#[rustfmt::skip]
const NATIVE_TYPES: &[&str] = &[
    "ascii", "bigint", "blob", "boolean", "counter", "date", "decimal", "double", "duration", "float", "inet", "int",
    "smallint", "text", "time", "timestamp", "timeuuid", "tinyint", "uuid", "varchar", "varint",
];

/// Words that may name a column but neither a function nor a type.
const SPECIAL_FORMS: &[&str] = &["ttl", "writetime", "maxwritetime", "cast", "json", "distinct"];

/// Terms and selectors share a grammar, but only a selector may name columns.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Term,
    Selector,
}

impl Parser<'_> {
    pub(super) fn term(&mut self) -> Result<Expr> {
        self.expression(Mode::Term)
    }

    pub(super) fn selector(&mut self) -> Result<Expr> {
        self.expression(Mode::Selector)
    }

    fn expression(&mut self, mode: Mode) -> Result<Expr> {
        use Arithmetic::*;
        self.nested(|p| {
            p.chain(mode, &[Add, Subtract], |p| p.chain(mode, &[Multiply, Divide, Remainder], |p| p.operand(mode)))
        })
    }

    fn chain(
        &mut self,
        mode: Mode,
        operators: &[Arithmetic],
        operand: impl Fn(&mut Self) -> Result<Expr>,
    ) -> Result<Expr> {
        let depth = self.depth;
        let mut left = operand(self)?;
        while let Some(&operator) = operators.iter().find(|operator| self.at(operator.symbol())) {
            // In `list = [1] + list` the term ends before the plus.
            if mode == Mode::Term && self.name_ahead(1).is_some() && !self.is_call(1) {
                break;
            }
            self.advance();
            self.descend()?;
            left = Expr::Arithmetic(Box::new(left), operator, Box::new(operand(self)?));
        }
        self.depth = depth;
        Ok(left)
    }

    fn operand(&mut self, mode: Mode) -> Result<Expr> {
        if self.eat("-") {
            return Ok(Expr::Negate(Box::new(self.nested(|p| p.operand(mode))?)));
        }
        let primary = self.primary(mode)?;
        if mode == Mode::Selector { self.parts_of(primary) } else { Ok(primary) }
    }

    /// Any `.field`, `[key]` and `[from..to]` after a selector.
    fn parts_of(&mut self, mut whole: Expr) -> Result<Expr> {
        let depth = self.depth;
        while self.at_any(&[".", "["]) {
            self.descend()?;
            let inner = Box::new(whole);
            if self.advance().is(".") {
                whole = Expr::Field(inner, self.name()?);
                continue;
            }
            let from = if self.at("..") { None } else { Some(Box::new(self.term()?)) };
            whole = match (from, self.eat("..")) {
                (Some(key), false) => Expr::Element(inner, key),
                (from @ Some(_), true) if self.at("]") => Expr::Slice(inner, from, None),
                (from, _) => Expr::Slice(inner, from, Some(Box::new(self.term()?))),
            };
            self.expect("]")?;
        }
        self.depth = depth;
        Ok(whole)
    }

    fn primary(&mut self, mode: Mode) -> Result<Expr> {
        if let Some((kind, text)) = self.literal() {
            Ok(Expr::Literal(kind, text))
        } else if self.at_marker() {
            self.marker()
        } else if self.eat("null") {
            Ok(Expr::Null)
        } else if self.eat("[") {
            Ok(Expr::List(self.until("]", |p| p.expression(mode))?))
        } else if self.eat("{") {
            self.braced(mode)
        } else if self.at("(") {
            match self.type_hint()? {
                Some(ty) => Ok(Expr::Hint(ty, Box::new(self.nested(|p| p.primary(mode))?))),
                None => Ok(Expr::Tuple(self.parenthesized(|p| p.expression(mode))?)),
            }
        } else if self.is_call(0) {
            self.call(mode)
        } else if mode == Mode::Selector {
            Ok(Expr::Column(self.name()?))
        } else {
            // A name could still have begun a call, so the fault is found at the token after it.
            self.next += usize::from(self.name_ahead(0).is_some());
            Err(self.no_alternative())
        }
    }

    pub(super) fn literal(&mut self) -> Option<(LiteralKind, String)> {
        let token = self.peek();
        let Kind::Literal(kind) = token.kind else { return None };
        self.advance();
        let text = match (kind, token.text.as_bytes()) {
            (LiteralKind::String, _) => token.unquoted(),
            (LiteralKind::Float, [.., b'n' | b'N']) => "NaN".to_owned(),
            (LiteralKind::Float, [b'-', .., b'y' | b'Y']) => "-Infinity".to_owned(),
            (LiteralKind::Float, [.., b'y' | b'Y']) => "Infinity".to_owned(),
            _ => token.text.to_owned(),
        };
        Some((kind, text))
    }

    pub(super) fn at_marker(&self) -> bool {
        self.at_any(&["?", ":"])
    }

    pub(super) fn marker(&mut self) -> Result<Expr> {
        let name = if self.advance().is(":") { Some(self.name()?) } else { None };
        self.markers.push(name);
        Ok(Expr::Marker(self.markers.len() - 1))
    }

    /// What follows `{`: a set, a map or a user type's value.
    fn braced(&mut self, mode: Mode) -> Result<Expr> {
        if self.eat("}") {
            return Ok(Expr::Set(Vec::new()));
        }
        let after_colon = |p: &mut Self| p.expect(":").and_then(|()| p.expression(mode));
        if mode == Mode::Term && self.name_ahead(0).is_some() && self.ahead(1).is(":") {
            return Ok(Expr::Fields(self.until("}", |p| Ok((p.name()?, after_colon(p)?)))?));
        }
        let first = self.expression(mode)?;
        let collection = if self.at(":") {
            let mut entries = vec![(first, after_colon(self)?)];
            while self.eat(",") {
                entries.push((self.expression(mode)?, after_colon(self)?));
            }
            Expr::Map(entries)
        } else {
            let mut items = vec![first];
            while self.eat(",") {
                items.push(self.expression(mode)?);
            }
            Expr::Set(items)
        };
        self.expect("}")?;
        Ok(collection)
    }

    /// Takes `(type)` if an operand follows it; otherwise the parenthesis opens a tuple.
    fn type_hint(&mut self) -> Result<Option<Type>> {
        let may_be_type = self.ahead(1).is("set") || self.name_ahead(1).is_some();
        if !may_be_type || self.is_call(1) {
            return Ok(None);
        }
        let start = self.next;
        self.advance();
        let is_generic = self.ahead(1).is("<");
        match self.cql_type() {
            Ok(ty) if self.eat(")") && self.at_operand() => return Ok(Some(ty)),
            Err(error) if is_generic => return Err(error),
            _ => self.next = start,
        }
        Ok(None)
    }

    pub(super) fn at_operand(&self) -> bool {
        match self.peek().kind {
            Kind::Word => self.at_any(&["null", "token"]) || (self.name_ahead(0).is_some() && !self.at("as")),
            Kind::Symbol => self.at_any(&["(", "[", "{", "?", ":"]),
            Kind::End => false,
            _ => true,
        }
    }

    /// Whether a call starts `distance` tokens ahead.
    pub(super) fn is_call(&self, distance: usize) -> bool {
        let last = if self.ahead(distance + 1).is(".") { distance + 2 } else { distance };
        self.ahead(last + 1).is("(") && (self.ahead(last).is("token") || self.name_ahead(last).is_some())
    }

    fn call(&mut self, mode: Mode) -> Result<Expr> {
        if self.at_any(SPECIAL_FORMS) && self.ahead(1).is("(") {
            return self.special_form(mode);
        }
        if mode == Mode::Selector && self.at("count") && self.ahead(2).is("*") {
            self.eat_phrase(&["count", "(", "*", ")"])?;
            return Ok(Expr::CountRows);
        }
        let keyspace = self.keyspace_prefix(Self::name)?;
        let name = if self.eat("token") { "token".to_owned() } else { self.name()? };
        self.expect("(")?;
        Ok(Expr::Call(QualifiedName { keyspace, name }, self.until(")", |p| p.expression(mode))?))
    }

    fn special_form(&mut self, mode: Mode) -> Result<Expr> {
        let word = self.advance();
        let properties = [CellProperty::WriteTime, CellProperty::MaxWriteTime, CellProperty::Ttl];
        let form = if word.is("cast") {
            self.advance();
            let inner = self.expression(mode)?;
            self.expect("as")?;
            if !self.at_any(NATIVE_TYPES) {
                return Err(self.no_alternative());
            }
            Expr::Cast(Box::new(inner), self.cql_type()?)
        } else if let Some(property) = properties.into_iter().find(|p| mode == Mode::Selector && word.is(p.name())) {
            self.advance();
            let column = Expr::Column(self.name()?);
            Expr::CellProperty(property, Box::new(self.parts_of(column)?))
        } else {
            return Err(self.no_alternative());
        };
        self.expect(")")?;
        Ok(form)
    }

    pub(super) fn cql_type(&mut self) -> Result<Type> {
        if self.peek().kind == Kind::Literal(LiteralKind::String) {
            return Ok(Type::Custom(self.advance().unquoted()));
        }
        if self.at_any(NATIVE_TYPES) && !self.ahead(1).is(".") {
            return Ok(Type::Native(self.advance().text.to_ascii_lowercase()));
        }
        if !(self.ahead(1).is("<") && self.at_any(&["list", "set", "map", "tuple", "vector", "frozen"])) {
            return Ok(Type::User(self.type_name()?));
        }
        let word = self.advance().text.to_ascii_lowercase();
        self.advance();
        let inner = |p: &mut Self| p.nested(Self::cql_type);
        let ty = match word.as_str() {
            "list" => Type::List(Box::new(inner(self)?)),
            "set" => Type::Set(Box::new(inner(self)?)),
            "tuple" => Type::Tuple(self.separated(",", inner)?),
            "frozen" => match inner(self)? {
                scalar @ (Type::Native(_) | Type::Custom(_)) => {
                    let what = "frozen<> is only allowed on collections, tuples, and user-defined types";
                    return Err(self.refuse(format!("{what} (got {scalar})")));
                }
                ty => Type::Frozen(Box::new(ty)),
            },
            _ => {
                let first = Box::new(inner(self)?);
                self.expect(",")?;
                if word == "map" {
                    Type::Map(first, Box::new(inner(self)?))
                } else {
                    Type::Vector(first, self.integer()?)
                }
            }
        };
        self.expect(">")?;
        Ok(ty)
    }

    pub(super) fn integer<T: std::str::FromStr>(&mut self) -> Result<T> {
        let text = self.expect_kind(Kind::Literal(LiteralKind::Integer), "INTEGER")?.text;
        text.parse().map_err(|_| self.refuse(format!("The number {text} is out of range")))
    }

    pub(super) fn type_name(&mut self) -> Result<QualifiedName> {
        let keyspace = self.keyspace_prefix(Self::name)?;
        if self.at_any(NATIVE_TYPES) || self.at_any(SPECIAL_FORMS) || self.at("count") {
            return Err(self.no_alternative());
        }
        if self.at_any(&["byte", "complex", "enum", "interval", "macaddr", "bitstring"]) {
            return Err(self.refuse(format!("Invalid (reserved) user type name {}", self.peek().text)));
        }
        Ok(QualifiedName { keyspace, name: self.name()? })
    }
}
