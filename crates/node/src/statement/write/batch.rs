//! Runs writes, alone or together.

use std::collections::BTreeMap;
use std::sync::Arc;

use cassandra_protocol::request::BatchKind;
use cassandra_protocol::response::{QueryResult, WriteType};
use cassandra_protocol::{Consistency, wire};
use itertools::Itertools;

use super::apply::{Source, Stamp};
use super::{Pending, Write, conditional, limits, timestamp_of};
use crate::error::{Result, ensure};
use crate::expression::{Scope, Term};
use crate::schema::Table;
use crate::statement::Request;

pub(crate) struct Batch<'a> {
    /// Absent for a statement on its own.
    pub kind: Option<BatchKind>,
    pub timestamp: Option<&'a Term>,
    pub items: &'a [BatchItem<'a>],
}

pub(crate) struct BatchItem<'a> {
    pub write: &'a Write,
    pub values: &'a [wire::Value<'a>],
}

impl Batch<'_> {
    /// Refuses writes that cannot go together.
    pub(crate) fn check<'w>(
        kind: BatchKind,
        has_timestamp: bool,
        writes: impl Iterator<Item = &'w Write> + Clone,
    ) -> Result<()> {
        let any = |test: fn(&Write) -> bool| writes.clone().any(test);
        let is_conditional = any(|write| write.condition.is_some());
        let (has_counters, has_others) = (any(|write| write.table.is_counter), any(|write| !write.table.is_counter));
        if has_timestamp {
            ensure!(!is_conditional, "Cannot provide custom timestamp for conditional BATCH");
            ensure!(kind != BatchKind::Counter, "Cannot provide custom timestamp for counter BATCH");
            ensure!(
                !any(|write| write.timestamp.is_some()),
                "Timestamp must be set either on BATCH or individual statements"
            );
            ensure!(!has_counters, "Cannot provide custom timestamp for a BATCH containing counters");
        }
        ensure!(!(kind == BatchKind::Counter && has_others), "Cannot include non-counter statement in a counter batch");
        ensure!(!(has_counters && has_others), "Counter and non-counter mutations cannot exist in the same batch");
        ensure!(!(kind == BatchKind::Logged && has_counters), "Cannot include a counter statement in a logged batch");
        ensure!(
            !is_conditional || writes.map(|write| write.table.id).all_equal(),
            "Batch with conditions cannot span multiple tables"
        );
        Ok(())
    }

    /// Nothing is written until every statement has been bound and checked.
    pub(crate) fn run(&self, request: &mut Request<'_>) -> Result<QueryResult> {
        if self.items.iter().any(|item| item.write.condition.is_some()) {
            return conditional::run(self.items, self.kind.is_some(), request).map(QueryResult::from);
        }
        let timestamp = timestamp_of(self.timestamp, &request.scope)?
            .or(request.parameters.timestamp)
            .unwrap_or_else(|| request.scope.clock.unique_micros());
        let mut partitions = BTreeMap::new();
        for BatchItem { write, values } in self.items {
            let (table, scope) = (&write.table, Scope { values, ..request.scope });
            check_consistency(table, request.parameters.consistency)?;
            write.with_values(&scope, |bound| {
                let (keys, targets) = (write.restrictions.partition_keys(bound)?, write.targets(bound)?);
                let timestamp = timestamp_of(write.timestamp.as_ref(), &scope)?.unwrap_or(timestamp);
                let stamp = Stamp { timestamp, ttl: write.ttl(&scope)?, now: scope.now };
                keys.into_iter().try_for_each(|key| {
                    let (_, pending) =
                        partitions.entry((table.id, key.clone())).or_insert_with(|| (table, Pending::new(table, key)));
                    write.apply(pending, &targets, stamp, bound, Source::Replicas(request.coordinator))
                })
            })?;
        }

        let partitions: Vec<(&Arc<Table>, Pending)> = partitions.into_values().collect();
        for (table, pending) in &partitions {
            limits::check_indexed_values(table, &pending.mutation, request)?;
        }
        if let Some(kind) = self.kind {
            limits::check_batch(kind, &partitions, request.warnings)?;
        }
        self.send(partitions, request).map(|()| QueryResult::Void)
    }

    /// Every partition is sent, even if an earlier one times out.
    fn send(&self, partitions: Vec<(&Arc<Table>, Pending)>, request: &Request<'_>) -> Result<()> {
        let coordinator = request.coordinator;
        let write_type = match self.kind {
            _ if partitions.iter().any(|(table, _)| table.is_counter) => WriteType::Counter,
            _ if partitions.iter().map(|(table, pending)| (&table.keyspace, &pending.mutation.key)).all_equal() => {
                WriteType::Simple
            }
            Some(BatchKind::Unlogged | BatchKind::Counter) | None => WriteType::UnloggedBatch,
            Some(BatchKind::Logged) => WriteType::Batch,
        };
        if partitions.len() > 1 {
            partitions
                .iter()
                .try_for_each(|(table, pending)| coordinator.ensure_available(table, &pending.mutation.key))?;
        }
        if write_type == WriteType::Batch {
            coordinator.log_batch()?;
        }
        let mut outcome = Ok(());
        for (table, Pending { mutation, increments, .. }) in partitions {
            outcome = outcome.and(coordinator.write(table, mutation, increments, write_type));
        }
        outcome
    }
}

fn check_consistency(table: &Table, consistency: Consistency) -> Result<()> {
    if table.is_counter {
        ensure!(
            consistency != Consistency::Any,
            "Consistency level ANY is not yet supported for counter table {}",
            table.name
        );
        ensure!(!consistency.is_serial(), "Counter operations are inherently non-serializable");
    }
    ensure!(!consistency.is_serial(), "You must use conditional updates for serializable writes");
    Ok(())
}
