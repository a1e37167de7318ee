//! What only a selector can do: refer to columns and their parts, aggregate, and name a result column.

use std::sync::Arc;

use cassandra_protocol::CqlType;
use itertools::Itertools;

use super::call::counts_rows;
use super::function::{Aggregate, Function};
use super::{Access, Checker, Receiver, Selected, Term};
use crate::cql::ast::{CellProperty, Expr};
use crate::error::{Result, bail, ensure, refusal};
use crate::schema::{Column, DataType};

#[derive(Debug)]
pub(crate) struct AggregateCall {
    pub aggregate: Aggregate,
    pub function: Arc<Function>,
    pub argument: Term,
}

impl<'a> Checker<'a> {
    /// A selector's term, type and name.
    pub(crate) fn selector(&mut self, expr: &'a Expr) -> Result<(Term, DataType, String)> {
        self.selecting = true;
        let checked = self.typed(expr).and_then(|(term, ty)| Ok((term, ty, self.label(expr)?)));
        self.selecting = false;
        checked
    }

    /// The aggregates of the selectors so far, in the order that their terms refer to them.
    pub(crate) fn take_aggregates(&mut self) -> Vec<AggregateCall> {
        std::mem::take(&mut self.aggregates)
    }

    fn typed(&mut self, expr: &'a Expr) -> Result<(Term, DataType)> {
        let ty = self.selector_type(expr)?;
        Ok((self.term(expr, &Receiver::new("[selection]", ty.clone()))?, ty))
    }

    pub(super) fn selector_type(&mut self, expr: &'a Expr) -> Result<DataType> {
        self.exact_type(expr)?.ok_or_else(|| {
            refusal!("Cannot infer type for term {expr} in selection clause (try using a cast to force a type)")
        })
    }

    pub(super) fn type_of_reference(&mut self, expr: &'a Expr) -> Result<DataType> {
        Ok(match expr {
            Expr::Column(name) => self.table.existing_column(name)?.ty.clone(),
            Expr::Field(whole, field) => {
                let ty = self.selector_type(unwrapped(whole))?;
                ensure!(ty.is_user_type(), "Invalid field selection: {whole} of type {ty} is not a user type");
                ty.field(field).ok_or_else(|| refusal!("{whole} of type {ty} has no field {field}"))?.1.into()
            }
            Expr::Element(whole, _) | Expr::Slice(whole, ..) => {
                let (ty, is_slice) = (self.selector_type(whole)?, matches!(expr, Expr::Slice(..)));
                match (&ty.cql, is_slice) {
                    (CqlType::Set(_) | CqlType::Map(..), true) => ty,
                    (CqlType::Set(value) | CqlType::Map(_, value), false) => (&**value).into(),
                    (CqlType::List(_), _) => {
                        let kind = if is_slice { "Slice" } else { "Element" };
                        bail!("{kind} selection is only allowed on sets and maps, but {whole} is a list")
                    }
                    (_, true) => bail!("Invalid slice selection: {whole} of type {ty} is not a collection"),
                    (_, false) => bail!("Invalid element selection: {whole} is of type {ty} is not a collection"),
                }
            }
            Expr::CellProperty(property, selected) => {
                let one = if *property == CellProperty::Ttl { CqlType::Int } else { CqlType::Bigint };
                let is_many = self.selector_type(selected)?.multi_cell && *property != CellProperty::MaxWriteTime;
                if is_many { CqlType::list(one) } else { one }.into()
            }
            _ => unreachable!("only references come here"),
        })
    }

    pub(super) fn reference(&mut self, expr: &'a Expr) -> Result<(Term, DataType)> {
        let ty = self.type_of_reference(expr)?;
        let term = match expr {
            Expr::Column(name) => Term::Column(self.table.existing_column(name)?.clone()),
            Expr::CellProperty(property, selected) => {
                let (selected, _) = self.reference(selected)?;
                let column = selected.columns()[0].clone();
                let name = property.name();
                ensure!(!column.is_primary_key(), "Cannot use selection function {name} on PRIMARY KEY part {column}");
                Term::Property(*property, column, selected.into())
            }
            Expr::Field(whole, _) | Expr::Element(whole, _) | Expr::Slice(whole, ..) => self.access(expr, whole)?,
            _ => unreachable!("only references come here"),
        };
        Ok((term, ty))
    }

    fn access(&mut self, expr: &'a Expr, whole: &'a Expr) -> Result<Term> {
        let label = self.label(whole)?;
        let (whole, ty) = self.typed(unwrapped(whole))?;
        let role = if matches!(ty.cql, CqlType::Map(..)) { "key" } else { "value" };
        let key = Receiver::new(format!("{role}({label})"), ty.members().map_or(&ty.cql, |(keys, _)| keys));
        self.selecting = false;
        let mut bound = |expr: &'a Option<Box<Expr>>| expr.as_ref().map(|expr| self.term(expr, &key)).transpose();
        let part = match expr {
            Expr::Slice(_, from, to) => Selected::Slice(bound(from)?, bound(to)?),
            Expr::Element(_, element) => Selected::Element(self.term(element, &key)?),
            Expr::Field(_, field) => Selected::Field(ty.field(field).expect("its type was found").0),
            _ => unreachable!("only parts come here"),
        };
        self.selecting = true;
        Ok(Term::Part(Access { whole, ty, label, part }.into()))
    }

    /// The name of a result column that has no alias.
    fn label(&mut self, expr: &'a Expr) -> Result<String> {
        if let Some(inner) = self.needless_cast(expr)? {
            return self.label(inner);
        }
        let mut all = |items: &'a [Expr]| -> Result<String> {
            items.iter().map(|item| self.label(item)).process_results(|mut labels| labels.join(", "))
        };
        Ok(match expr {
            _ if counts_rows(expr) => "count".to_owned(),
            Expr::Call(name, _) if matches!(&*name.name, "count_rows" | "countrows") => "count".to_owned(),
            Expr::Call(name, arguments) => format!("system.{}({})", name.name, all(arguments)?),
            Expr::List(items) => format!("[{}]", all(items)?),
            Expr::Set(items) => format!("{{{}}}", all(items)?),
            Expr::Tuple(items) => format!("({})", all(items)?),
            Expr::Arithmetic(left, operator, right) => {
                format!("{} {} {}", self.label(left)?, operator.symbol(), self.label(right)?)
            }
            Expr::Negate(inner) => format!("-{}", self.label(inner)?),
            Expr::Hint(ty, inner) => format!("({ty}){}", self.label(inner)?),
            Expr::Cast(inner, _) => format!("cast({} as {})", self.label(inner)?, self.selector_type(expr)?),
            Expr::Field(whole, field) => format!("{}.{field}", self.label(whole)?),
            _ => expr.to_string(),
        })
    }
}

/// What stands inside a pair of parentheses.
fn unwrapped(expr: &Expr) -> &Expr {
    match expr {
        Expr::Tuple(items) if items.len() == 1 => &items[0],
        _ => expr,
    }
}

impl Term {
    /// Whether it keeps the order of the column that it reads.
    pub(crate) fn is_monotonic(&self) -> bool {
        let Term::Call(function, arguments) = self else { return matches!(self, Term::Column(_)) };
        let name = function.name.replace('_', "");
        ["floor", "todate", "totimestamp", "tounixtimestamp"].contains(&name.as_str())
            && arguments[0].is_monotonic()
            && arguments[1..].iter().all(|argument| argument.columns().is_empty())
    }

    /// The columns that it reads outside aggregates.
    pub(crate) fn columns(&self) -> Vec<&Arc<Column>> {
        match self {
            Term::Column(column) | Term::Property(_, column, _) => vec![column],
            Term::Composite(_, inner) | Term::SelectedList(inner) | Term::Call(_, inner) => {
                inner.iter().flat_map(Term::columns).collect()
            }
            Term::Part(access) => access.whole.columns(),
            Term::Constant(_) | Term::Marker(..) | Term::Aggregate(_) => Vec::new(),
        }
    }
}
