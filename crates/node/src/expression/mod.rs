//! Terms and selectors. They are checked once, against the type that receives them, and become [`Term`]s, which only
//! have to be evaluated.

mod call;
mod check;
mod fit;
pub(crate) mod function;
mod select;

use std::sync::Arc;

use cassandra_protocol::value::compare;
use cassandra_protocol::{CqlType, wire};
use itertools::Itertools;

use self::function::Function;
pub(crate) use check::{Checker, Markers, Receiver};
pub(crate) use select::AggregateCall;

use crate::clock::Clock;
use crate::cql::ast::CellProperty;
use crate::error::{Result, bail, ensure, refusal};
use crate::schema::{Column, DataType};
use crate::storage::{Cell, Entry};
use crate::value::{self, Value};

#[derive(Clone, Debug)]
pub(crate) enum Term {
    Constant(Option<Value>),
    Marker(usize, CqlType),
    /// A collection, vector, tuple or user type's value. A map's keys and values take turns.
    Composite(DataType, Vec<Term>),
    /// Unlike other lists, one in a selector may hold nulls.
    SelectedList(Vec<Term>),
    Call(Arc<Function>, Vec<Term>),
    Column(Arc<Column>),
    /// The result of the selection's aggregate at this position.
    Aggregate(usize),
    Part(Box<Access>),
    /// The write time or TTL of a column, or of a part of it.
    Property(CellProperty, Arc<Column>, Box<Term>),
}

/// A part of a user type's value, a set or a map.
#[derive(Clone, Debug)]
pub(crate) struct Access {
    whole: Term,
    ty: DataType,
    /// How the whole was written, for messages.
    label: String,
    part: Selected,
}

#[derive(Clone, Debug)]
enum Selected {
    Field(usize),
    Element(Term),
    Slice(Option<Term>, Option<Term>),
}

/// What terms are evaluated with.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub values: &'a [wire::Value<'a>],
    pub clock: &'a Clock,
    /// In seconds; what expiry is measured against.
    pub now: i64,
    pub row: Option<&'a Entry>,
    pub aggregates: &'a [Option<Value>],
}

impl Term {
    /// An unset term evaluates to null, so whoever treats the two differently asks this first.
    pub(crate) fn is_unset(&self, scope: &Scope<'_>) -> bool {
        matches!(self, Term::Marker(index, _) if scope.values[*index] == wire::Value::Unset)
    }

    pub(crate) fn evaluate(&self, scope: &Scope<'_>) -> Result<Option<Value>> {
        Ok(match self {
            Term::Constant(value) => value.clone(),
            Term::Marker(index, ty) => match scope.values[*index] {
                wire::Value::Set(bytes) => Some(value::accept(ty, bytes)?),
                wire::Value::Null | wire::Value::Unset => None,
            },
            Term::Column(column) => scope.row.and_then(|row| row.value(column, scope.now)),
            Term::Aggregate(index) => scope.aggregates[*index].clone(),
            Term::Composite(ty, parts) => Some(compose(ty, parts, scope)?),
            Term::SelectedList(items) => Some(value::collection(1, evaluate_all(items, scope)?)),
            Term::Call(function, arguments) => {
                let is_unset = arguments.iter().any(|argument| argument.is_unset(scope));
                ensure!(!is_unset, "Invalid unset value for argument in call to function {}", function.name);
                function.call(&evaluate_all(arguments, scope)?, scope.clock)?
            }
            Term::Part(access) => access.evaluate(scope)?,
            Term::Property(property, column, selected) => cell_property(*property, column, selected, scope)?,
        })
    }

    /// A value that may be neither null nor unset. `what` completes "Invalid null …".
    pub(crate) fn required(&self, scope: &Scope<'_>, what: impl std::fmt::Display) -> Result<Value> {
        ensure!(!self.is_unset(scope), "Invalid unset {what}");
        self.evaluate(scope)?.ok_or_else(|| refusal!("Invalid null {what}"))
    }
}

fn evaluate_all(terms: &[Term], scope: &Scope<'_>) -> Result<Vec<Option<Value>>> {
    terms.iter().map(|term| term.evaluate(scope)).collect()
}

fn compose(ty: &DataType, parts: &[Term], scope: &Scope<'_>) -> Result<Value> {
    let values = evaluate_all(parts, scope)?;
    let unset = parts.iter().position(|part| part.is_unset(scope));
    let present = |inside: &str| -> Result<Vec<Value>> {
        values
            .iter()
            .map(|value| value.clone().ok_or_else(|| refusal!("null is not supported inside {inside}")))
            .collect()
    };
    Ok(match (&ty.cql, unset) {
        (CqlType::List(_), _) => value::list(present("collections")?),
        (CqlType::Set(element), _) => value::set(element, present("collections")?),
        (CqlType::Map(key, _), _) => value::map(key, present("collections")?.into_iter().tuples().collect()),
        (CqlType::Vector(element, _), _) => {
            let items = present("vectors")?;
            let has_hole = element.fixed_size().is_some() && items.iter().any(|item| item.is_empty());
            ensure!(!has_hole, "null is not supported inside vectors");
            value::vector(element, &items)
        }
        (CqlType::Tuple(_), Some(index)) => bail!("Invalid unset value for tuple field number {index}"),
        (CqlType::User(user), Some(index)) if !ty.multi_cell => {
            bail!("Invalid unset value for field '{}' of user defined type {}", user.fields[index].0, user.name)
        }
        _ => value::record(values),
    })
}

impl Access {
    fn evaluate(&self, scope: &Scope<'_>) -> Result<Option<Value>> {
        let wanted = self.key_test(scope)?;
        let Some(whole) = self.whole.evaluate(scope)? else { return Ok(None) };
        let mut members = value::members(&self.ty.cql, &whole).filter(|(key, _)| wanted(key)).peekable();
        Ok(match &self.part {
            Selected::Field(index) => value::field(&whole, *index).map(Value::from),
            Selected::Element(_) => members.next().map(|(_, value)| value.into()),
            Selected::Slice(..) if self.ty.multi_cell && members.peek().is_none() => None,
            Selected::Slice(..) if matches!(self.ty.cql, CqlType::Map(..)) => Some(value::ordered_map(members)),
            Selected::Slice(..) => Some(value::list(members.map(|(element, _)| element))),
        })
    }

    /// Tells whether the element, map key or field position of a part is among those selected.
    fn key_test(&self, scope: &Scope<'_>) -> Result<impl Fn(&[u8]) -> bool> {
        let label = &self.label;
        let bound = |term: &Option<Term>| match term {
            Some(term) if !term.is_unset(scope) => {
                term.required(scope, format_args!("value for slice selection on {label}")).map(Some)
            }
            _ => Ok(None),
        };
        let (from, to) = match &self.part {
            Selected::Field(index) => (Some(value::field_key(*index)), Some(value::field_key(*index))),
            Selected::Element(key) => {
                let key = key.required(scope, format_args!("value for element selection on {label}"))?;
                (Some(key.clone()), Some(key))
            }
            Selected::Slice(from, to) => (bound(from)?, bound(to)?),
        };
        let ty = self.ty.members().map_or(&CqlType::Blob, |(keys, _)| keys);
        Ok(move |key: &[u8]| {
            from.as_ref().is_none_or(|from| compare(ty, key, from).is_ge())
                && to.as_ref().is_none_or(|to| compare(ty, key, to).is_le())
        })
    }
}

fn cell_property(property: CellProperty, column: &Column, selected: &Term, scope: &Scope<'_>) -> Result<Option<Value>> {
    let now = scope.now;
    let (Some(row), Some(_)) = (scope.row.and_then(|entry| entry.holder(column)), selected.evaluate(scope)?) else {
        return Ok(None);
    };
    let read = |cell: &Cell| match property {
        CellProperty::Ttl => cell.seconds_left(now).map(|seconds| value::int(seconds as i32)),
        CellProperty::WriteTime | CellProperty::MaxWriteTime => Some(value::bigint(cell.timestamp)),
    };
    if !column.ty.multi_cell {
        return Ok(row.cell(column.id).and_then(read));
    }
    // Each step narrows the column's cells down, and any but a slice leaves a single one.
    let mut parts = row.parts(column.id, now).map(|(_, part, _)| part).collect_vec();
    let steps =
        std::iter::successors(
            Some(selected),
            |term| if let Term::Part(access) = term { Some(&access.whole) } else { None },
        );
    let mut is_single = false;
    for term in steps.collect_vec().into_iter().rev() {
        if let (Term::Part(access), false) = (term, is_single) {
            let wanted = access.key_test(scope)?;
            parts.retain(|part| wanted(&part.key));
            is_single = !matches!(access.part, Selected::Slice(..));
        }
    }
    let cells = parts.into_iter().map(|part| &part.cell);
    Ok(match &column.ty.cql {
        _ if is_single || property == CellProperty::MaxWriteTime => {
            cells.max_by_key(|cell| cell.timestamp).and_then(read)
        }
        CqlType::User(user) => Some(value::collection(
            1,
            row.fields(column.id, user.fields.len(), now).into_iter().map(|cell| read(cell?)),
        )),
        _ => Some(value::collection(1, cells.map(read))),
    })
}
