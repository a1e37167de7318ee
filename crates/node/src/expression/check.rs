//! Checks an expression against the type that receives it.

use std::fmt::{self, Display};
use std::sync::Arc;

use cassandra_protocol::CqlType;
use cassandra_protocol::response::{self, Columns};
use foldhash::HashMap;
use itertools::Itertools;

use super::fit::Fit;
use super::function::Function;
use super::{AggregateCall, Scope, Term};
use crate::clock::Clock;
use crate::cql::ast::{Expr, LiteralKind};
use crate::error::{Result, bail, ensure, refusal};
use crate::schema::{Column, ColumnKind, DataType, Keyspace, Table, resolve_type};
use crate::value::text;

/// The place that a value goes to. Its name stands in messages, and names a marker that has no name of its own.
#[derive(Clone, Debug)]
pub(crate) struct Receiver {
    pub name: Arc<str>,
    pub ty: DataType,
    /// Its place in the partition key.
    key_position: Option<usize>,
}

impl Receiver {
    pub(crate) fn new(name: impl Into<Arc<str>>, ty: impl Into<DataType>) -> Receiver {
        Receiver { name: name.into(), ty: ty.into(), key_position: None }
    }

    pub(crate) fn of(column: &Column) -> Receiver {
        let key_position = (column.kind == ColumnKind::PartitionKey).then_some(column.position);
        Receiver { name: column.name.clone(), ty: column.ty.clone(), key_position }
    }

    /// `role(name)`, such as `key(m)`.
    pub(crate) fn inner(&self, role: &str, ty: impl Into<DataType>) -> Receiver {
        Receiver::new(format!("{role}({self})"), ty)
    }

    pub(crate) fn field(&self, name: &str, ty: &CqlType) -> Receiver {
        Receiver::new(format!("{self}.{name}"), ty)
    }

    /// The list that `IN ?` takes.
    pub(crate) fn choices(&self) -> Receiver {
        self.inner("in", CqlType::list(self.ty.cql.clone()))
    }
}

impl Display for Receiver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// A statement's bind markers, which learn their types as it is checked.
pub(crate) struct Markers {
    names: Vec<Option<String>>,
    columns: Vec<Option<response::Column>>,
    /// For each part of the partition key, the last marker that stands for it.
    partition_key: Vec<Option<u16>>,
}

impl Markers {
    pub(crate) fn new(names: Vec<Option<String>>) -> Markers {
        Markers { columns: vec![None; names.len()], names, partition_key: Vec::new() }
    }

    /// The markers, and those of them that make up the partition key if any do.
    pub(crate) fn finish(self) -> Result<(Columns, Vec<u16>)> {
        let columns: Option<Columns> = self.columns.into_iter().collect();
        let columns =
            columns.ok_or_else(|| refusal!("The statement has a bind marker whose value would not be used"))?;
        let is_one_table = columns.iter().map(|column| (&column.keyspace, &column.table)).all_equal();
        let partition_key: Option<_> = self.partition_key.into_iter().collect();
        Ok((columns, partition_key.filter(|_| is_one_table).unwrap_or_default()))
    }
}

/// Checks the expressions of a statement on one table.
pub(crate) struct Checker<'a> {
    pub keyspace: &'a Keyspace,
    pub table: &'a Arc<Table>,
    markers: &'a mut Markers,
    clock: &'a Clock,
    /// In a selector a function is chosen by its arguments alone; in a term, also by what receives its result.
    pub(super) selecting: bool,
    pub(super) aggregates: Vec<AggregateCall>,
    /// The function of each call and receiver tried. Without it, nested operators would take exponential time.
    pub(super) resolved: HashMap<(*const Expr, Option<CqlType>), Result<Arc<Function>>>,
}

impl<'a> Checker<'a> {
    pub(crate) fn new(
        keyspace: &'a Keyspace,
        table: &'a Arc<Table>,
        markers: &'a mut Markers,
        clock: &'a Clock,
    ) -> Self {
        Checker {
            keyspace,
            table,
            markers,
            clock,
            selecting: false,
            aggregates: Vec::new(),
            resolved: HashMap::default(),
        }
    }

    /// A checker for expressions that are made up along the way, with the same markers or with others.
    pub(crate) fn narrowed<'b>(&'b mut self, markers: Option<&'b mut Markers>) -> Checker<'b> {
        Checker::new(self.keyspace, self.table, markers.unwrap_or(self.markers), self.clock)
    }

    /// Expressions must outlive the checker, which remembers them by address.
    pub(crate) fn term(&mut self, expr: &'a Expr, receiver: &Receiver) -> Result<Term> {
        let ty = &receiver.ty;
        match (expr, &ty.cql) {
            (Expr::Literal(kind, text), _) => {
                let kind_name = || format!("{kind:?}").to_uppercase();
                ensure!(
                    self.fits(expr, ty)?,
                    "Invalid {} constant ({text}) for \"{receiver}\" of type {ty}",
                    kind_name()
                );
                Ok(Term::Constant(Some(match kind {
                    LiteralKind::Hex => crate::value::accept(&ty.cql, &text::parse(&CqlType::Blob, &text[2..], 0)?)?,
                    _ => text::parse(&ty.cql, text, self.clock.millis())?,
                })))
            }
            (Expr::Null, CqlType::Counter) => bail!("Invalid null value for counter increment/decrement"),
            (Expr::Null, _) => Ok(Term::Constant(None)),
            (Expr::Marker(index), _) => Ok(self.marker(*index, receiver)),
            (Expr::List(items), CqlType::List(element)) => self.collection("list", receiver, items, element),
            (Expr::List(items), CqlType::Vector(element, dimension)) => {
                ensure!(
                    items.len() == *dimension,
                    "Invalid vector literal for {receiver} of type {ty}; expected {dimension} elements, but given {}",
                    items.len()
                );
                self.collection("vector", receiver, items, element)
            }
            (Expr::List(_), _) => bail!("Unexpected receiver type '{ty}'; only list and vector are expected"),
            (Expr::Set(items), CqlType::Set(element)) => self.collection("set", receiver, items, element),
            (Expr::Set(items), CqlType::Map(..)) if items.is_empty() => self.composite(ty, Vec::new()),
            (Expr::Set(_), _) => bail!("Invalid set literal for {receiver} of type {ty}"),
            (Expr::Map(entries), CqlType::Map(keys, values)) => {
                let mut parts = Vec::new();
                for (key, value) in entries {
                    parts.push(self.member("map", receiver, "key", key, keys)?);
                    parts.push(self.member("map", receiver, "value", value, values)?);
                }
                self.composite(ty, parts)
            }
            (Expr::Map(_) | Expr::Fields(_), CqlType::User(_)) if let Some(fields) = named_fields(expr) => {
                self.user_value(receiver, &fields)
            }
            (Expr::Map(_), _) => bail!("Invalid map literal for {receiver} of type {ty}"),
            (Expr::Fields(_), _) => bail!("Invalid user type literal for {receiver} of type {ty}"),
            (Expr::Tuple(items), CqlType::Tuple(types)) => self.tuple(receiver, items, types),
            (Expr::Tuple(items), _) if items.len() == 1 => self.term(&items[0], receiver),
            (Expr::Tuple(_), _) => bail!("Invalid tuple type literal for {receiver} of type {ty}"),
            (Expr::Hint(written, inner), _) => {
                let hinted = DataType::from(resolve_type(written, self.keyspace)?.cql);
                if self.selecting {
                    ensure!(self.fits(inner, &hinted)?, "Cannot assign value {expr} to {expr} of type {hinted}");
                    return self.term(inner, &Receiver::new(receiver.name.clone(), hinted));
                }
                ensure!(self.fits(inner, &hinted)?, "Cannot cast value {inner} to type {written}");
                ensure!(self.fits(expr, ty)?, "Cannot assign value {expr} to {receiver} of type {ty}");
                self.term(inner, receiver)
            }
            (Expr::Call(..) | Expr::Arithmetic(..) | Expr::Negate(_) | Expr::Cast(..) | Expr::CountRows, _) => {
                self.call(expr, receiver)
            }
            (Expr::Column(_) | Expr::Field(..) | Expr::Element(..) | Expr::Slice(..) | Expr::CellProperty(..), _) => {
                self.reference(expr).map(|(term, _)| term)
            }
        }
    }

    pub(crate) fn optional_term(&mut self, expr: &'a Option<Expr>, name: &str, ty: CqlType) -> Result<Option<Term>> {
        expr.as_ref().map(|expr| self.term(expr, &Receiver::new(name, ty))).transpose()
    }

    pub(super) fn fits(&mut self, expr: &'a Expr, ty: &DataType) -> Result<bool> {
        Ok(self.fit(expr, ty)? != Fit::No)
    }

    fn marker(&mut self, index: usize, receiver: &Receiver) -> Term {
        let name = self.markers.names[index].as_deref().map_or_else(|| receiver.name.clone(), Arc::from);
        self.markers.columns[index] = Some(self.table.result_column(name, receiver.ty.cql.clone()));
        if let Some(position) = receiver.key_position {
            self.markers.partition_key.resize(self.table.partition_key().len(), None);
            self.markers.partition_key[position] = self.markers.partition_key[position].max(Some(index as u16));
        }
        Term::Marker(index, receiver.ty.cql.clone())
    }

    fn collection(&mut self, kind: &str, receiver: &Receiver, items: &'a [Expr], element: &CqlType) -> Result<Term> {
        let parts = items.iter().map(|item| self.member(kind, receiver, "value", item, element)).try_collect()?;
        if self.selecting && kind == "list" {
            Ok(Term::SelectedList(parts))
        } else {
            self.composite(&receiver.ty, parts)
        }
    }

    fn member(&mut self, kind: &str, whole: &Receiver, role: &str, expr: &'a Expr, ty: &CqlType) -> Result<Term> {
        let receiver = whole.inner(role, ty);
        let refused = format_args!("Invalid {kind} literal for {whole}:");
        ensure!(self.fits(expr, &receiver.ty)?, "{refused} {role} {expr} is not of type {}", receiver.ty);
        let term = self.term(expr, &receiver)?;
        ensure!(
            self.selecting || kind == "vector" || !term.has_marker(),
            "{refused} bind variables are not supported inside collection literals"
        );
        Ok(term)
    }

    fn tuple(&mut self, receiver: &Receiver, items: &'a [Expr], types: &[CqlType]) -> Result<Term> {
        let refused = format_args!("Invalid tuple literal for {receiver}:");
        let mut parts = Vec::new();
        for (index, (item, ty)) in items.iter().zip(types).enumerate() {
            let component = Receiver::new(format!("{receiver}[{index}]"), ty);
            ensure!(self.fits(item, &component.ty)?, "{refused} component {index} is not of type {}", component.ty);
            parts.push(self.term(item, &component)?);
        }
        let (ty, expected, given) = (&receiver.ty, types.len(), items.len());
        ensure!(given <= expected, "{refused} too many elements. Type {ty} expects {expected} but got {given}");
        self.composite(ty, parts)
    }

    fn user_value(&mut self, receiver: &Receiver, given: &[(&str, &'a Expr)]) -> Result<Term> {
        let CqlType::User(user) = &receiver.ty.cql else { unreachable!("the caller matched a user type") };
        let mut parts = Vec::new();
        for (name, ty) in &user.fields {
            let field = receiver.field(name, ty);
            parts.push(match given.iter().rfind(|(given, _)| given == name) {
                Some((_, expr)) if self.fits(expr, &field.ty)? => self.term(expr, &field)?,
                Some(_) => bail!("Invalid user type literal for {receiver}: field {name} is not of type {}", field.ty),
                None => Term::Constant(None),
            });
        }
        if let Some((unknown, _)) = given.iter().find(|(name, _)| receiver.ty.field(name).is_none()) {
            bail!("Unknown field '{unknown}' in value of user defined type {}", user.name);
        }
        self.composite(&receiver.ty, parts)
    }

    /// A value made of constants is put together now, and not at each execution.
    fn composite(&self, ty: &DataType, parts: Vec<Term>) -> Result<Term> {
        let is_constant = parts.iter().all(|part| matches!(part, Term::Constant(_)));
        let term = Term::Composite(ty.clone(), parts);
        let scope = Scope { values: &[], clock: self.clock, now: 0, row: None, aggregates: &[] };
        if is_constant { term.evaluate(&scope).map(Term::Constant) } else { Ok(term) }
    }
}

/// The fields of a user type's literal, whose names a selector's parser has taken for columns.
pub(super) fn named_fields(expr: &Expr) -> Option<Vec<(&str, &Expr)>> {
    match expr {
        Expr::Fields(fields) => Some(fields.iter().map(|(name, value)| (name.as_str(), value)).collect()),
        Expr::Map(entries) => entries
            .iter()
            .map(|(key, value)| if let Expr::Column(name) = key { Some((name.as_str(), value)) } else { None })
            .collect(),
        _ => None,
    }
}

impl Term {
    fn has_marker(&self) -> bool {
        match self {
            Term::Composite(_, inner) | Term::Call(_, inner) => inner.iter().any(Term::has_marker),
            other => matches!(other, Term::Marker(..)),
        }
    }
}
