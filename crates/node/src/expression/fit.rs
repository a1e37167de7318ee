//! What type an expression has, and how well it suits another.

use cassandra_protocol::CqlType;
use itertools::Itertools;

use super::Checker;
use super::check::named_fields;
use crate::cql::ast::{Expr, LiteralKind};
use crate::error::Result;
use crate::schema::{DataType, resolve_type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    No,
    Weak,
    Exact,
}

impl Fit {
    pub(super) fn of_type(ty: &CqlType, receiver: &DataType) -> Fit {
        match ty {
            _ if *ty == receiver.cql => Fit::Exact,
            _ if receiver.takes_values_of(ty) => Fit::Weak,
            _ => Fit::No,
        }
    }

    fn of_literal(kind: LiteralKind, text: &str, receiver: &CqlType) -> Fit {
        use CqlType::*;
        let is_allowed = matches!(
            (kind, receiver),
            (LiteralKind::String, Ascii | Text | Inet | Date | Time | Timestamp)
                | (LiteralKind::Integer | LiteralKind::Float, Decimal | Double | Float)
                | (LiteralKind::Integer, Tinyint | Smallint | Int | Bigint | Varint | Counter)
                | (LiteralKind::Integer, Date | Time | Timestamp | Duration)
                | (LiteralKind::Uuid, Uuid | Timeuuid)
                | (LiteralKind::Boolean, Boolean)
                | (LiteralKind::Duration, Duration)
                | (LiteralKind::Hex, Blob)
                | (_, Tuple(_) | Custom(_))
        );
        match is_allowed {
            true if natural_type(kind, text) == *receiver => Fit::Exact,
            true => Fit::Weak,
            false => Fit::No,
        }
    }
}

/// The narrowest type that holds a literal exactly.
fn natural_type(kind: LiteralKind, text: &str) -> CqlType {
    match kind {
        LiteralKind::String if text.is_ascii() => CqlType::Ascii,
        LiteralKind::String => CqlType::Text,
        LiteralKind::Integer if text.parse::<i32>().is_ok() => CqlType::Int,
        LiteralKind::Integer if text.parse::<i64>().is_ok() => CqlType::Bigint,
        LiteralKind::Integer => CqlType::Varint,
        LiteralKind::Float => {
            let digits = |text: &str| text.split(['e', 'E']).next().unwrap_or_default().replace(['.', '-'], "");
            let as_double = format!("{:e}", text.parse::<f64>().unwrap_or_default());
            let is_exact =
                text.ends_with(['N', 'y']) || digits(text).trim_matches('0') == digits(&as_double).trim_matches('0');
            if is_exact { CqlType::Double } else { CqlType::Decimal }
        }
        LiteralKind::Uuid if text.as_bytes()[14] == b'1' => CqlType::Timeuuid,
        LiteralKind::Uuid => CqlType::Uuid,
        LiteralKind::Boolean => CqlType::Boolean,
        LiteralKind::Duration => CqlType::Duration,
        LiteralKind::Hex => CqlType::Blob,
    }
}

impl<'a> Checker<'a> {
    pub(super) fn fit(&mut self, expr: &'a Expr, receiver: &DataType) -> Result<Fit> {
        Ok(match (expr, &receiver.cql) {
            (Expr::Literal(kind, text), ty) => Fit::of_literal(*kind, text, ty),
            (Expr::Null, CqlType::Counter) => Fit::No,
            (Expr::Null | Expr::Marker(_), _) => Fit::Weak,
            (Expr::Set(items), CqlType::Set(_) | CqlType::Map(..)) | (Expr::List(items), CqlType::List(_))
                if items.is_empty() =>
            {
                Fit::Weak
            }
            (Expr::List(items), CqlType::List(element) | CqlType::Vector(element, _))
            | (Expr::Set(items), CqlType::Set(element)) => self.fit_all(items.iter().map(|item| (item, &**element)))?,
            (Expr::Map(entries), CqlType::Map(keys, values)) => {
                self.fit_all(entries.iter().flat_map(|(key, value)| [(key, &**keys), (value, &**values)]))?
            }
            (Expr::Map(_) | Expr::Fields(_), CqlType::User(_)) if let Some(fields) = named_fields(expr) => {
                let known = fields.into_iter().filter_map(|(name, value)| Some((value, receiver.field(name)?.1)));
                self.fit_all(known)?.min(Fit::Weak)
            }
            (Expr::Tuple(items), CqlType::Tuple(types)) if items.len() <= types.len() => {
                self.fit_all(items.iter().zip(types.iter()))?.min(Fit::Weak)
            }
            (Expr::Tuple(items), _) if items.len() == 1 => self.fit(&items[0], receiver)?,
            (Expr::List(_) | Expr::Set(_) | Expr::Map(_) | Expr::Fields(_) | Expr::Tuple(_), _) => Fit::No,
            // A call that cannot be resolved is let through, so that checking it gives the better message.
            (Expr::Call(..) | Expr::Arithmetic(..) | Expr::Negate(_) | Expr::Cast(..), _) if !self.selecting => self
                .resolve(expr, Some(receiver))
                .map_or(Fit::Weak, |function| function_fit(&function.returns, receiver)),
            _ => self.exact_type(expr)?.map_or(Fit::No, |ty| Fit::of_type(&ty.cql, receiver)),
        })
    }

    pub(super) fn fit_all<'t>(&mut self, pairs: impl Iterator<Item = (&'a Expr, &'t CqlType)>) -> Result<Fit> {
        let mut worst = Fit::Exact;
        for (expr, ty) in pairs {
            worst = worst.min(self.fit(expr, &ty.into())?);
            if worst == Fit::No {
                break;
            }
        }
        Ok(worst)
    }

    /// The type that an expression has whatever receives it. A literal has none.
    pub(super) fn exact_type(&mut self, expr: &'a Expr) -> Result<Option<DataType>> {
        self.infer(expr, false)
    }

    /// That type, or else the one that its literals suggest.
    pub(super) fn likely_type(&mut self, expr: &'a Expr) -> Result<Option<DataType>> {
        self.infer(expr, true)
    }

    fn infer(&mut self, expr: &'a Expr, guess: bool) -> Result<Option<DataType>> {
        let mut types_of = |items: &mut dyn Iterator<Item = &'a Expr>| -> Result<Vec<Option<CqlType>>> {
            items.map(|item| Ok(self.infer(item, guess)?.map(|ty| ty.cql))).collect()
        };
        // Of several guesses, the one that takes the others.
        let widest = |types: Vec<Option<CqlType>>| {
            types
                .into_iter()
                .flatten()
                .reduce(|a, b| if guess && DataType::from(&b).takes_values_of(&a) { b } else { a })
        };
        let ty = match expr {
            Expr::Literal(kind, text) => guess.then(|| natural_type(*kind, text)),
            Expr::List(items) => widest(types_of(&mut items.iter())?).map(CqlType::list),
            Expr::Set(items) => widest(types_of(&mut items.iter())?).map(CqlType::set),
            Expr::Map(entries) if guess && named_fields(expr).is_none() => {
                let keys = widest(types_of(&mut entries.iter().map(|(key, _)| key))?);
                keys.zip(widest(types_of(&mut entries.iter().map(|(_, value)| value))?))
                    .map(|(k, v)| CqlType::map(k, v))
            }
            Expr::Null | Expr::Marker(_) | Expr::Map(_) | Expr::Fields(_) => None,
            // This could be a tuple of one as well.
            Expr::Tuple(items) if items.len() == 1 => None,
            Expr::Tuple(items) => types_of(&mut items.iter())?.into_iter().collect::<Option<_>>().map(CqlType::Tuple),
            Expr::Hint(ty, _) => Some(resolve_type(ty, self.keyspace)?.cql),
            Expr::Cast(_, ty) => Some(resolve_type(ty, self.keyspace)?.cql),
            Expr::Call(..) | Expr::Arithmetic(..) | Expr::Negate(_) | Expr::CountRows => {
                return match self.resolve(expr, None) {
                    Err(_) if !self.selecting => Ok(None),
                    function => Ok(Some(function?.returns.clone())),
                };
            }
            Expr::Column(_) | Expr::Field(..) | Expr::Element(..) | Expr::Slice(..) | Expr::CellProperty(..) => {
                return self.type_of_reference(expr).map(Some);
            }
        };
        Ok(ty.map(DataType::from))
    }

    pub(super) fn likely_types(&mut self, exprs: &[&'a Expr]) -> Result<Vec<Option<DataType>>> {
        exprs.iter().map(|expr| self.likely_type(expr)).try_collect()
    }
}

/// A function's result may be added to a counter if it is a bigint.
pub(super) fn function_fit(returns: &DataType, receiver: &DataType) -> Fit {
    match receiver.cql {
        CqlType::Counter => Fit::of_type(&returns.cql, &CqlType::Bigint.into()),
        _ => Fit::of_type(&returns.cql, receiver),
    }
}
