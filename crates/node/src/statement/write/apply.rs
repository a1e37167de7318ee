//! Turns operations into cells and tombstones.

use std::collections::BTreeSet;

use cassandra_protocol::CqlType;
use itertools::Itertools;

use super::Pending;
use super::conditional::Current;
use super::operation::{Kind, Operation};
use crate::coordinator::{Coordinator, Increment};
use crate::cql::ast::Arithmetic;
use crate::error::{Result, bail, ensure, refusal};
use crate::expression::{Scope, Term};
use crate::schema::{Column, DroppedColumn, Table};
use crate::storage::{Cell, Clustering, Deletion, Row};
use crate::value::number::Number;
use crate::value::sort_key::{self, SortKey};
use crate::value::{self, Value};

/// What every cell of a write carries.
#[derive(Clone, Copy)]
pub(super) struct Stamp {
    pub timestamp: i64,
    pub ttl: i32,
    pub now: i64,
}

impl Stamp {
    pub(super) fn cell(self, value: Option<Value>) -> Cell {
        Cell { timestamp: self.timestamp, ttl: if value.is_some() { self.ttl } else { 0 }, value, at: self.now }
    }

    pub(super) fn deletion(self) -> Deletion {
        Deletion { timestamp: self.timestamp, at: self.now }
    }
}

/// Where an operation that depends on a row's content finds that row.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Replicas(Coordinator<'a>),
    /// Cassandra reads only once for a conditional write, so a row that its conditions did not need counts as absent.
    Tested(&'a Current),
}

/// A write's changes to one row, or to the static columns.
pub(super) struct Edit<'a> {
    pub row: Row,
    pub clustering: Option<&'a Clustering>,
    pub pending: &'a mut Pending,
    pub table: &'a Table,
    pub stamp: Stamp,
    pub scope: &'a Scope<'a>,
    pub source: Source<'a>,
}

impl Edit<'_> {
    pub(super) fn finish(self) {
        match self.clustering {
            Some(clustering) => self.pending.mutation.update.merge_row(clustering.key.clone(), self.row),
            None => self.pending.mutation.update.merge_statics(self.row),
        }
    }

    pub(super) fn perform(&mut self, Operation { column, kind, value }: &Operation) -> Result<()> {
        let is_from_before_drop = |dropped: &DroppedColumn| self.stamp.timestamp <= dropped.dropped_at;
        if self.table.dropped_columns.get(&*column.name).is_some_and(is_from_before_drop) {
            return Ok(());
        }
        let (is_unset, value) = (value.is_unset(self.scope), value.evaluate(self.scope)?);
        match (kind, &column.ty.cql) {
            (Kind::SetPart(key) | Kind::DeletePart(key), _) => {
                let part = self.locate(column, key, matches!(kind, Kind::DeletePart(_)))?;
                let cell = self.stamp.cell(value);
                self.row.put_parts(column.id, part.filter(|_| !is_unset).map(|(path, key)| (path, key, cell)));
            }
            _ if is_unset => {}
            (Kind::Delete, _) if column.ty.multi_cell => self.row.delete_parts(column.id, self.stamp.deletion()),
            (Kind::Set | Kind::Delete, _) if !column.ty.multi_cell => self.row.put(column.id, self.stamp.cell(value)),
            (Kind::Set, _) => {
                // The old parts are deleted just before the new ones are written.
                let timestamp = self.stamp.timestamp - 1;
                self.row.delete_parts(column.id, Deletion { timestamp, ..self.stamp.deletion() });
                value.iter().for_each(|value| self.add_parts(column, value, false));
            }
            (_, CqlType::Counter) => self.increment(column, value, matches!(kind, Kind::Subtract))?,
            _ => match (kind, value) {
                (_, None) => {}
                (Kind::Subtract, Some(value)) => self.remove_parts(column, &value)?,
                (_, Some(value)) if column.ty.multi_cell => {
                    self.add_parts(column, &value, matches!(kind, Kind::Prepend))
                }
                (_, Some(value)) => self.add_to_scalar(column, &value)?,
            },
        }
        Ok(())
    }

    /// The row as it is stored, with this write's changes so far.
    fn current(&self) -> Result<Row> {
        let stored = match self.source {
            Source::Replicas(coordinator) => {
                coordinator.read_row(self.table, &self.pending.mutation.key, self.clustering)?
            }
            Source::Tested(current) => current.row(self.clustering).cloned(),
        };
        let mut row = stored.as_deref().cloned().unwrap_or_default();
        row.merge(self.row.clone());
        Ok(row)
    }

    /// The path and key of the part that `column[key]` means. An unset key in a deletion means none.
    fn locate(&self, column: &Column, key: &Term, deleting: bool) -> Result<Option<(SortKey, Value)>> {
        let (what, ty) = match &column.ty.cql {
            CqlType::Map(keys, _) => ("map key", &**keys),
            CqlType::List(_) | CqlType::Set(_) if deleting && key.is_unset(self.scope) => return Ok(None),
            CqlType::Set(element) => ("set element", &**element),
            CqlType::List(_) => return self.locate_in_list(column, key, deleting).map(Some),
            _ => ("field", &CqlType::Blob),
        };
        let key = key.required(self.scope, what)?;
        Ok(Some((sort_key::of(ty, &key), key)))
    }

    fn locate_in_list(&self, column: &Column, index: &Term, deleting: bool) -> Result<(SortKey, Value)> {
        let index = value::integer(&index.required(self.scope, "value for list index")?);
        let row = self.current()?;
        let paths = row.parts(column.id, self.stamp.now).map(|(path, ..)| path).collect_vec();
        let attempt = if deleting { "delete an element from" } else { "set an element on" };
        ensure!(!paths.is_empty(), "Attempted to {attempt} a list which is null");
        match usize::try_from(index).ok().and_then(|index| paths.get(index)) {
            Some(&path) => Ok((path.clone(), Value::default())),
            None => bail!("List index {index} out of bound, list has size {}", paths.len()),
        }
    }

    fn add_parts(&mut self, column: &Column, whole: &[u8], prepend: bool) {
        let (stamp, none) = (self.stamp, Value::default());
        let keyed =
            |ty, key: &[u8], value: &[u8]| (sort_key::of(ty, key), Value::from(key), stamp.cell(Some(value.into())));
        match &column.ty.cql {
            CqlType::Set(element) => {
                self.row.put_parts(column.id, value::elements(whole).map(|key| keyed(element, key, &[])))
            }
            CqlType::Map(keys, _) => {
                self.row.put_parts(column.id, value::entries(whole).map(|(k, v)| keyed(keys, k, v)))
            }
            CqlType::User(user) => {
                let fields = value::fields(whole).take(user.fields.len()).enumerate();
                let parts =
                    fields.filter_map(|(index, field)| Some(keyed(&CqlType::Blob, &value::field_key(index), field?)));
                self.row.put_parts(column.id, parts);
            }
            _ => {
                // A list is ordered by when its elements were added, which runs backwards for those put in front.
                let time = self.scope.clock.unique_micros();
                let parts = value::elements(whole).zip(0_u32..).map(|(element, index)| {
                    let mut path = Vec::with_capacity(12);
                    sort_key::push_signed(&mut path, if prepend { -time } else { time });
                    path.extend(index.to_be_bytes());
                    (path.into(), none.clone(), stamp.cell(Some(element.into())))
                });
                self.row.put_parts(column.id, parts);
            }
        }
    }

    fn remove_parts(&mut self, column: &Column, unwanted: &[u8]) -> Result<()> {
        let tombstone = self.stamp.cell(None);
        let parts = match &column.ty.cql {
            CqlType::Set(keys) | CqlType::Map(keys, _) => value::elements(unwanted)
                .map(|key| (sort_key::of(keys, key), key.into(), tombstone.clone()))
                .collect_vec(),
            _ => {
                let unwanted: BTreeSet<_> = value::elements(unwanted).collect();
                let row = self.current()?;
                let found =
                    row.parts(column.id, self.stamp.now).filter(|(_, _, element)| unwanted.contains(&element[..]));
                found.map(|(path, part, _)| (path.clone(), part.key.clone(), tombstone.clone())).collect()
            }
        };
        self.row.put_parts(column.id, parts);
        Ok(())
    }

    fn increment(&mut self, column: &Column, amount: Option<Value>, negate: bool) -> Result<()> {
        let amount = value::integer(&amount.ok_or_else(|| refusal!("Invalid null value for counter increment"))?);
        let Some(by) = (if negate { amount.checked_neg() } else { Some(amount) }) else {
            bail!("The negation of {amount} overflows supported counter precision (signed 8 bytes integer)")
        };
        let (row, timestamp) = (self.clustering.cloned(), self.stamp.timestamp);
        self.pending.increments.push(Increment { row, column: column.id, by, timestamp });
        Ok(())
    }

    /// Adding to null leaves null.
    fn add_to_scalar(&mut self, column: &Column, more: &[u8]) -> Result<()> {
        let ty = &column.ty.cql;
        let Some(current) = self.current()?.value(column, self.stamp.now) else { return Ok(()) };
        let sum = match (ty, Number::decode(ty, &current).zip(Number::decode(ty, more))) {
            (CqlType::Ascii | CqlType::Text, _) => [&current, more].concat().into(),
            (_, Some((left, right))) => left
                .combine(Arithmetic::Add, &right, ty)
                .and_then(|sum| sum.encode(ty))
                .map_err(|reason| refusal!("{reason}"))?,
            (_, None) => return Ok(()),
        };
        self.row.put(column.id, self.stamp.cell(Some(sum)));
        Ok(())
    }
}
