//! The restrictions that are tested row by row.

use std::borrow::Cow;

use cassandra_protocol::CqlType;
use cassandra_protocol::value::compare;

use super::{Membership, Restriction, Restrictions, Test};
use crate::cql::ast::Operator;
use crate::error::{Result, bail, ensure, refusal};
use crate::expression::{Scope, Term};
use crate::schema::{Column, Index, IndexKind, Table};
use crate::storage::Entry;
use crate::value::sort_key::SortKey;
use crate::value::{self, Value};

pub(in crate::statement) struct RowFilter<'a>(Vec<Check<'a>>);

struct Check<'a> {
    column: &'a Column,
    operator: Operator,
    /// For `column[key] = value`.
    key: Option<Value>,
    /// One, except for IN.
    values: Vec<Value>,
    /// The index that answers it, which may compare text in its own way.
    index: Option<&'a Index>,
    /// In seconds; what expiry is measured against.
    now: i64,
    /// Whether a collection's deleted and expired elements count, with empty values.
    sees_tombstones: bool,
}

impl Restrictions {
    pub(in crate::statement) fn row_filter<'a>(&'a self, table: &'a Table, scope: &Scope<'_>) -> Result<RowFilter<'a>> {
        let partition = if self.is_range { &self.partition[..] } else { &[] };
        // A slicing equality is repeated here if an index can find the partitions that have it.
        let (slicing, unsliced) = self.clustering.split_at(self.slicing_count());
        let may_search = self.is_range || !unsliced.is_empty();
        let indexed = slicing.iter().filter(|one| may_search && !one.is_slice() && one.has_index(table));
        let mut checks = Vec::new();
        for restriction in partition.iter().chain(indexed).chain(unsliced).chain(&self.other) {
            restriction.add_checks(&mut checks, scope)?;
        }
        // Cassandra searches one kind of index, and a legacy one if it can. The other kind then has no say.
        let is_usable = |kind: &IndexKind| checks.iter().any(|check| check.index_of(table, *kind).is_some());
        let searched = [IndexKind::Legacy, IndexKind::StorageAttached].into_iter().find(is_usable);
        for check in &mut checks {
            check.index = searched.and_then(|kind| check.index_of(table, kind));
            // Cassandra's replicas have two faults here. Its coordinator filters again, correctly, but only in a scan.
            if searched == Some(IndexKind::StorageAttached) && check.operator != Operator::In {
                // That search tests all but IN itself, by the server's clock whatever time the request gives.
                let clock = scope.clock.millis() / 1000;
                check.now = if self.is_range { clock.max(scope.now) } else { clock };
            } else if check.index.is_none() && !self.is_range {
                // A row is cleared of its tombstones before it is tested, but the static columns are not.
                check.sees_tombstones = check.column.is_static() && check.column.ty.multi_cell;
            }
        }
        Ok(RowFilter(checks))
    }
}

impl Restriction {
    fn add_checks<'a>(&'a self, checks: &mut Vec<Check<'a>>, scope: &Scope<'_>) -> Result<()> {
        let first = self.first();
        let value = |term: &Term, what: &str| {
            ensure!(!term.is_unset(scope), "Unsupported unset {what} for column {first}");
            term.evaluate(scope)?.ok_or_else(|| refusal!("Unsupported null {what} for column {first}"))
        };
        let mut add = |column: &'a Column, operator, key, values| {
            checks.push(Check { column, operator, key, values, index: None, now: scope.now, sees_tombstones: false })
        };
        match &self.test {
            Test::Equal(operand) if operand.tuple_size.is_some() => {
                let values = self.operand(operand, scope)?;
                self.columns
                    .iter()
                    .zip(values)
                    .for_each(|(column, value)| add(column, Operator::Eq, None, vec![value]));
            }
            Test::Equal(operand) => add(first, Operator::Eq, None, vec![value(&operand.term, "value")?]),
            Test::In(..) if self.columns.len() > 1 => bail!("Multicolumn IN filters are not supported"),
            Test::In(..) => add(first, Operator::In, None, self.choices(scope)?.concat()),
            Test::Slice(limits) => {
                for (limit, operators) in
                    limits.iter().zip([[Operator::Gt, Operator::GtEq], [Operator::Lt, Operator::LtEq]])
                {
                    let Some((operand, included)) = limit else { continue };
                    ensure!(
                        operand.tuple_size.is_none(),
                        "Multi-column slice restrictions cannot be used for filtering."
                    );
                    add(first, operators[usize::from(*included)], None, vec![value(&operand.term, "value")?]);
                }
            }
            Test::Contains(all) => {
                for Membership { operator, key, value: term } in all {
                    let key = key.as_ref().map(|key| value(key, "map key")).transpose()?;
                    let value = value(term, if key.is_some() { "map value" } else { "value" })?;
                    add(first, *operator, key, vec![value]);
                }
            }
        }
        Ok(())
    }
}

impl RowFilter<'_> {
    pub(in crate::statement) fn accepts(&self, entry: &Entry) -> bool {
        self.0.iter().all(|check| check.actual(entry).is_some_and(|actual| check.accepts(&actual)))
    }

    /// An index and a term that every accepted row is filed under.
    pub(in crate::statement) fn index_lookup(&self) -> Option<(String, SortKey)> {
        self.0.iter().filter(|check| !check.operator.is_slice()).find_map(|check| {
            let index = check.index?;
            Some((index.name.clone(), index.term(check.column, check.key.as_deref(), &check.values[0])))
        })
    }
}

impl Check<'_> {
    fn index_of<'t>(&self, table: &'t Table, kind: IndexKind) -> Option<&'t Index> {
        let answers = |index: &&Index| index.supports(self.column, self.operator, self.key.is_some());
        table.indexes.iter().filter(|index| index.kind == kind).find(answers)
    }

    fn actual(&self, entry: &Entry) -> Option<Value> {
        match self.sees_tombstones {
            true => Some(entry.holder(self.column)?.collection_with_tombstones(self.column, self.now)),
            false => entry.value(self.column, self.now),
        }
    }

    fn accepts(&self, actual: &[u8]) -> bool {
        let ty = &self.column.ty;
        let order = |ty, actual: &[u8], wanted: &[u8]| compare(ty, &self.analyze(actual), &self.analyze(wanted));
        self.values.iter().any(|wanted| match (ty.members(), &self.key, self.operator) {
            (Some((keys, values)), Some(key), _) => value::entries(actual).any(|(candidate, value)| {
                compare(keys, candidate, key).is_eq() && compare(values, value, wanted).is_eq()
            }),
            (_, _, operator) if operator.is_contains() => {
                contains(self.column, actual, operator, |ty, member| order(ty, member, wanted).is_eq())
            }
            (_, _, operator) => operator.accepts(order(&ty.cql, actual, wanted)),
        })
    }

    fn analyze<'v>(&self, value: &'v [u8]) -> Cow<'v, [u8]> {
        self.index.map_or(value.into(), |index| index.analyze(value))
    }
}

/// Whether a collection has a value, or for CONTAINS KEY a key, that passes a test.
pub(in crate::statement) fn contains<'a>(
    column: &'a Column,
    collection: &[u8],
    operator: Operator,
    test: impl Fn(&'a CqlType, &[u8]) -> bool,
) -> bool {
    let Some((keys, values)) = column.ty.members() else { return false };
    value::members(&column.ty.cql, collection)
        .any(|(key, value)| if operator == Operator::ContainsKey { test(keys, key) } else { test(values, value) })
}
