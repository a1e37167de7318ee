//! Which WHERE clauses Cassandra takes. The checks run in its order, so that a clause with two faults draws the same
//! complaint.

use std::sync::Arc;

use cassandra_protocol::CqlType;
use itertools::Itertools;

use super::{Restriction, Restrictions, columns_of, relation};
use crate::cql::ast::{Relation, Subject};
use crate::error::{Result, bail, ensure};
use crate::expression::Checker;
use crate::schema::{Column, ColumnKind, IndexKind, Table};

const NEEDS_FILTERING: &str = "Cannot execute this query as it might involve data filtering and thus may have \
    unpredictable performance. If you want to execute this query despite the performance unpredictability, use ALLOW \
    FILTERING";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::statement) enum Purpose {
    Select { allow_filtering: bool },
    Insert,
    Update,
    Delete,
}

impl Restrictions {
    /// Gathers the relations. [`Self::check_for_read`] or [`Self::check_for_write`] is to follow.
    pub(in crate::statement) fn new<'a>(
        relations: &'a [Relation],
        purpose: Purpose,
        checker: &mut Checker<'a>,
    ) -> Result<Self> {
        let mut all = Restrictions { is_read: purpose.write_verb().is_none(), ..Restrictions::default() };
        for relation in relations {
            if let Some(verb) = purpose.write_verb() {
                ensure!(!relation.operator.is_contains(), "Cannot use {verb} with {}", relation.operator);
                ensure!(
                    !matches!(relation.subject, Subject::Index(_)),
                    "Custom index expressions cannot be used in WHERE clauses for UPDATE or DELETE statements"
                );
            }
            let new = relation::check(relation, checker)?;
            match (&relation.subject, &mut all.token) {
                (Subject::Token(_), Some(token)) => token.merge(new, "Columns")?,
                (Subject::Token(_), token) => *token = Some(new),
                _ => all.add(new, purpose, checker.table)?,
            }
        }
        Ok(all)
    }

    fn add(&mut self, new: Restriction, purpose: Purpose, table: &Table) -> Result<()> {
        let first = new.first().clone();
        let may_filter =
            matches!(purpose, Purpose::Select { allow_filtering } if allow_filtering || new.has_index(table));
        let (is_slice, last) =
            (new.is_slice(), self.clustering.last().map(|last| (last.first().clone(), last.is_slice())));
        let list = match first.kind {
            ColumnKind::PartitionKey => &mut self.partition,
            ColumnKind::Clustering => &mut self.clustering,
            ColumnKind::Static | ColumnKind::Regular => &mut self.other,
        };
        let overlaps = |old: &Restriction| old.columns.iter().any(|column| new.columns.contains(column));
        match list.iter().positions(overlaps).collect_vec()[..] {
            [] => list.insert(list.partition_point(|old| old.first().position <= first.position), new),
            // A relation can be joined to one other at most, so the last of several is sure to refuse it.
            [.., index] => list[index].merge(new, "Column")?,
        }
        if let (Some((last, last_is_slice)), ColumnKind::Clustering, false) = (last, first.kind, may_filter) {
            ensure!(
                !(last_is_slice && first.position > last.position),
                "Clustering column \"{first}\" cannot be restricted (preceding column \"{last}\" is restricted by a non-EQ relation)"
            );
            if is_slice && first.position < last.position {
                let next =
                    columns_of(&self.clustering).find(|column| column.position > first.position).unwrap_or(&last);
                bail!(
                    "PRIMARY KEY column \"{next}\" cannot be restricted (preceding column \"{first}\" is restricted by a non-EQ relation)"
                );
            }
        }
        Ok(())
    }

    pub(in crate::statement) fn check_for_write(
        &self,
        table: &Table,
        purpose: Purpose,
        only_static: bool,
    ) -> Result<()> {
        let verb = purpose.write_verb().unwrap_or_default();
        ensure!(
            self.token.is_none() || (!self.partition.is_empty() && !self.filters_partitions(table)),
            "The token function cannot be used in WHERE clauses for {verb} statements"
        );
        let missing =
            |key: &[Arc<Column>], given| key.iter().filter(|column| !columns_of(given).contains(column)).join(", ");
        let parts = missing(table.partition_key(), &self.partition);
        ensure!(parts.is_empty(), "Some partition key parts are missing: {parts}");
        ensure!(
            !self.partition.iter().any(Restriction::is_slice),
            "Only EQ and IN relation are supported on the partition key (unless you use the token() function) for {verb} statements"
        );
        ensure!(
            !(only_static && self.has_clustering()),
            "Invalid restrictions on clustering columns since the {verb} statement modifies only static columns"
        );
        if purpose == Purpose::Delete {
            self.check_no_gap(table)?;
        } else {
            ensure!(
                !self.clustering.iter().any(Restriction::is_slice),
                "Slice restrictions are not supported on the clustering columns in {verb} statements"
            );
            let parts = missing(table.clustering(), &self.clustering);
            ensure!(only_static || parts.is_empty(), "Some clustering keys are missing: {parts}");
        }
        let others = columns_of(&self.other).map(|column| &column.name).sorted().join(", ");
        ensure!(others.is_empty(), "Non PRIMARY KEY columns found in where clause: {others} ");
        Ok(())
    }

    fn check_no_gap(&self, table: &Table) -> Result<()> {
        match columns_of(&self.clustering).zip(table.clustering()).find(|(given, expected)| given != expected) {
            Some((given, expected)) => bail!(
                "PRIMARY KEY column \"{given}\" cannot be restricted as preceding column \"{expected}\" is not restricted"
            ),
            None => Ok(()),
        }
    }

    /// `nearest` is the column of an ANN ordering.
    pub(in crate::statement) fn check_for_read(
        &mut self,
        table: &Table,
        allow_filtering: bool,
        only_static: bool,
        nearest: Option<&Column>,
    ) -> Result<()> {
        let indexed =
            |restrictions: &[Restriction]| restrictions.iter().any(|restriction| restriction.has_index(table));
        let has_index =
            indexed(&self.partition) || indexed(&self.clustering) || indexed(&self.other) || nearest.is_some();
        let may_filter = allow_filtering || has_index;

        ensure!(may_filter || !self.filters_partitions(table), "{NEEDS_FILTERING}");
        self.is_range = self.partition.is_empty() || self.filters_partitions(table);
        ensure!(
            !(only_static && self.has_clustering()),
            "Cannot restrict clustering columns when selecting only static columns"
        );
        if !may_filter {
            ensure!(
                !self.clustering.iter().any(Restriction::is_contains),
                "Clustering columns can only be restricted with CONTAINS with a secondary index or filtering"
            );
            self.check_no_gap(table)?;
        }
        match nearest {
            Some(column) => self.check_nearest(table, column)?,
            None => ensure!(
                !columns_of(&self.other)
                    .any(|column| matches!(column.ty.cql, CqlType::Vector(..)) && is_indexed(table, column)),
                "Vector indexes only support ANN queries"
            ),
        }
        ensure!(may_filter || self.other.is_empty(), "{NEEDS_FILTERING}");
        self.uses_index =
            has_index && (self.is_range || self.filters_clustering() || !self.other.is_empty() || nearest.is_some());
        ensure!(
            !(self.uses_index && self.key_is_in()),
            "Select on indexed columns and with IN clause for the PRIMARY KEY are not supported"
        );
        Ok(())
    }

    fn check_nearest(&self, table: &Table, column: &Column) -> Result<()> {
        ensure!(
            matches!(&column.ty.cql, CqlType::Vector(element, _) if **element == CqlType::Float),
            "ANN ordering is only supported on float vector indexes"
        );
        ensure!(
            table.indexes.iter().any(|index| index.similarity(column).is_some()),
            "ANN ordering by vector requires the column to be indexed"
        );
        let all_indexed = |restrictions| columns_of(restrictions).all(|column| is_indexed(table, column));
        ensure!(
            !self.filters_partitions(table)
                && all_indexed(&self.other)
                && (all_indexed(&self.clustering) || !(self.partition.is_empty() || self.filters_clustering())),
            "ANN ordering by vector requires all restricted column(s) to be indexed"
        );
        Ok(())
    }

    /// The last check of a SELECT without ALLOW FILTERING: one legacy index, or the storage-attached ones together,
    /// must answer all that the keys do not.
    pub(in crate::statement) fn check_needs_no_filtering(&self, table: &Table, is_nearest: bool) -> Result<()> {
        if !self.is_range && !self.uses_index {
            return Ok(());
        }
        let partition = if self.is_range { &self.partition[..] } else { &[] };
        let filters_clustering = self.filters_clustering() || (self.is_range && self.uses_index);
        let clustering = if filters_clustering { &self.clustering[..] } else { &[] };
        let left = partition.iter().chain(clustering).chain(&self.other).collect_vec();
        if left.is_empty() {
            ensure!(!self.has_clustering() || is_nearest, "{NEEDS_FILTERING}");
            return Ok(());
        }
        let (attached, legacy): (Vec<_>, Vec<_>) =
            table.indexes.iter().partition(|index| index.kind == IndexKind::StorageAttached);
        let mut groups = legacy.chunks(1).filter(|_| !is_nearest).chain([&attached[..]]);
        ensure!(
            groups.any(|group| left.iter().all(|restriction| restriction.is_answered_by(group))),
            "{NEEDS_FILTERING}"
        );
        Ok(())
    }
}

fn is_indexed(table: &Table, column: &Column) -> bool {
    table.indexes.iter().any(|index| index.column == column.id)
}

impl Purpose {
    fn write_verb(self) -> Option<&'static str> {
        match self {
            Purpose::Select { .. } => None,
            Purpose::Insert => Some("INSERT"),
            Purpose::Update => Some("UPDATE"),
            Purpose::Delete => Some("DELETE"),
        }
    }
}
