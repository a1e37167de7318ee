//! Conditional writes. The partition is locked from the read to the write, which gives what Paxos gives Cassandra.

use std::collections::BTreeMap;
use std::sync::Arc;

use cassandra_protocol::response::{ResultMetadata, Rows, RowsBuilder, WriteType};
use cassandra_protocol::{Consistency, CqlType};
use itertools::Itertools;

use super::apply::{Source, Stamp};
use super::condition::Condition;
use super::{BatchItem, Pending, Targets, Write, limits};
use crate::coordinator::{Coordinator, Next, scan};
use crate::error::{Result, bail, ensure};
use crate::expression::Scope;
use crate::schema::{Column, Table};
use crate::statement::Request;
use crate::statement::restriction::Purpose;
use crate::storage::{Clustering, Entry, PartitionKey, ReadCommand, Row, Slice};
use crate::value;
use crate::value::sort_key::SortKey;

/// The row that a condition is on, where `None` stands for the static columns.
type Place = Option<SortKey>;

/// What the conditions are tested against, and what the client is shown if they fail.
pub(super) struct Current {
    statics: Option<Arc<Row>>,
    rows: BTreeMap<SortKey, Arc<Row>>,
}

impl Current {
    /// Without a clustering, the static columns.
    pub(super) fn row(&self, clustering: Option<&Clustering>) -> Option<&Arc<Row>> {
        clustering.map_or(self.statics.as_ref(), |clustering| self.rows.get(&clustering.key))
    }
}

/// Runs writes on one table, of which at least one has a condition.
pub(super) fn run<'a>(items: &[BatchItem<'a>], is_batch: bool, request: &mut Request<'_>) -> Result<Rows> {
    let (table, coordinator) = (&items[0].write.table, request.coordinator);
    let shared = request.scope;
    let scope_of = |item: &BatchItem<'a>| Scope { values: item.values, ..shared };
    let mut key = None;
    let mut all_targets = Vec::new();
    for item in items {
        let located = item.write.with_values(&scope_of(item), |scope| item.write.locate(scope));
        // Cassandra checks statement by statement, so a clash among the earlier ones is what it reports.
        let (own_key, targets) = located.or_else(|error| places(items, &all_targets).and(Err(error)))?;
        ensure!(
            *key.get_or_insert(own_key.clone()) == own_key,
            "Batch with conditions cannot span multiple partitions"
        );
        all_targets.push(targets);
    }
    let key = key.expect("there is a write");
    let places = places(items, &all_targets)?;
    let (_lock, quorum) = coordinator.at(serial_consistency(request)?).serialize(table, &key)?;
    coordinator.ensure_available(table, &key)?;
    let current = read(items, &places, &key, quorum, request.scope.now)?;
    for (item, targets) in items.iter().zip(&all_targets) {
        let row = row_of(table, targets).and_then(|key| current.rows.get_key_value(&key));
        let entry = Entry {
            key: key.clone(),
            statics: current.statics.clone(),
            row: row.map(|(k, row)| (k.clone(), row.clone())),
        };
        let exists = if row_of(table, targets).is_some() { entry.row.is_some() } else { entry.statics.is_some() };
        let holds = match &item.write.condition {
            None => true,
            Some(Condition::Exists(wanted)) => exists == *wanted,
            Some(Condition::Columns(tests)) => tests
                .iter()
                .map(|test| test.holds(&entry, &scope_of(item)))
                .process_results(|mut all| all.all(|holds| holds))?,
        };
        if !holds {
            return Ok(refusal_rows(items, is_batch, &key, current, request.scope.now));
        }
    }

    // Cassandra stamps a conditional write itself, whatever the client sent.
    let timestamp = request.scope.clock.unique_micros();
    let mut pending = Pending::new(table, key);
    for (item, targets) in items.iter().zip(&all_targets) {
        let (write, scope) = (item.write, scope_of(item));
        // It puts the deletion of a partition or a range just before the batch's other writes, which thus survive.
        let is_wide_deletion =
            write.is_whole_deletion() && (table.clustering().is_empty() || !matches!(targets, Targets::Rows(_)));
        let stamp =
            Stamp { timestamp: timestamp - i64::from(is_wide_deletion), ttl: write.ttl(&scope)?, now: scope.now };
        write
            .with_values(&scope, |scope| write.apply(&mut pending, targets, stamp, scope, Source::Tested(&current)))?;
    }
    limits::check_indexed_values(table, &pending.mutation, request)?;
    coordinator.write(table, pending.mutation, pending.increments, WriteType::Simple)?;
    Ok(result(table, true, &[], &[], 0))
}

impl Write {
    fn locate(&self, scope: &Scope<'_>) -> Result<(PartitionKey, Targets)> {
        let keys = self.restrictions.partition_keys(scope)?;
        let kind = if self.purpose == Purpose::Update { "updates" } else { "deletions" };
        ensure!(!self.restrictions.key_is_in(), "IN on the partition key is not supported with conditional {kind}");
        ensure!(
            !self.restrictions.clustering_is_in(),
            "IN on the clustering key columns is not supported with conditional {kind}"
        );
        let Some(key) = keys.into_iter().next() else { bail!("The token() restriction excludes the partition key") };
        Ok((key, self.targets(scope)?))
    }
}

fn row_of(table: &Table, targets: &Targets) -> Place {
    match targets {
        Targets::Rows(rows) => rows.first().map(|row| row.key.clone()),
        // Without clustering columns, deleting a partition is deleting its one row.
        _ => table.clustering().is_empty().then(SortKey::default),
    }
}

/// The places that have conditions, of which each may have only one kind.
fn places(items: &[BatchItem<'_>], targets: &[Targets]) -> Result<Vec<Place>> {
    let mut kinds: BTreeMap<Place, Option<bool>> = BTreeMap::new();
    for (item, targets) in items.iter().zip(targets) {
        let row = row_of(&item.write.table, targets);
        let own: Vec<(Place, Option<bool>)> = match &item.write.condition {
            Some(Condition::Exists(wanted)) => vec![(row, Some(*wanted))],
            _ => {
                item.write.tested_columns().map(|column| (row.clone().filter(|_| !column.is_static()), None)).collect()
            }
        };
        for (place, kind) in own {
            match (*kinds.entry(place).or_insert(kind), kind) {
                (earlier, _) if earlier == kind => {}
                (Some(_), Some(_)) => bail!("Cannot mix IF EXISTS and IF NOT EXISTS conditions for the same row"),
                (None, Some(true)) => bail!("Cannot mix IF conditions and IF EXISTS for the same row"),
                _ => bail!("Cannot mix IF conditions and IF NOT EXISTS for the same row"),
            }
        }
    }
    Ok(kinds.into_keys().collect())
}

fn serial_consistency(request: &Request<'_>) -> Result<Consistency> {
    let commit = request.parameters.consistency;
    let serial = request.parameters.serial_consistency.unwrap_or(Consistency::Serial);
    ensure!(serial.is_serial(), "Invalid consistency for conditional update. Must be one of SERIAL or LOCAL_SERIAL");
    ensure!(
        !commit.is_serial(),
        "{commit} is not supported as conditional update commit consistency. Use ANY if you mean \"make sure it is accepted \
         but I don't care how many replicas commit it for non-SERIAL reads\""
    );
    Ok(serial)
}

/// Reads what Cassandra reads: the rows with conditions, or else the first row; and of static and regular columns, all
/// if any is written and otherwise those tested.
fn read(
    items: &[BatchItem<'_>],
    places: &[Place],
    key: &PartitionKey,
    quorum: Coordinator<'_>,
    now: i64,
) -> Result<Current> {
    let table = &items[0].write.table;
    let writes = || items.iter().map(|item| item.write);
    let all_static = writes().any(|write| write.condition.is_some() && write.changes_static());
    let all_regular = table.clustering().is_empty() || writes().any(|write| write.restrictions.has_clustering());
    let is_read = |column: &&Arc<Column>| {
        (if column.is_static() { all_static } else { all_regular })
            || writes().flat_map(Write::tested_columns).any(|tested| tested == *column)
    };
    let ids = table.columns.iter().filter(is_read).map(|column| column.id).collect_vec();
    let narrowed = |row: Arc<Row>| {
        let mut row = Arc::unwrap_or_clone(row);
        row.retain_columns(|id| ids.contains(&id));
        row.is_live(now).then(|| Arc::new(row))
    };

    let named = places.iter().flatten().map(Slice::starting_with).collect_vec();
    let wanted = named.len().max(1);
    let command = ReadCommand::of_partition(table.id, key, if named.is_empty() { vec![Slice::all()] } else { named });
    let mut current = Current { statics: None, rows: BTreeMap::new() };
    scan(&|command| quorum.read(table, command), command, now, &mut |entry| {
        current.statics = entry.statics.and_then(narrowed);
        current.rows.extend(entry.row.and_then(|(key, row)| Some((key, narrowed(row)?))));
        Ok(if current.rows.len() < wanted { Next::Row } else { Next::Nothing })
    })?;
    Ok(current)
}

fn refusal_rows(items: &[BatchItem<'_>], is_batch: bool, key: &PartitionKey, current: Current, now: i64) -> Rows {
    let table = &items[0].write.table;
    let columns = if items.iter().any(|item| matches!(item.write.condition, Some(Condition::Exists(_)))) {
        table.columns.iter().collect_vec()
    } else {
        let key_columns = if is_batch { table.primary_key() } else { &[] };
        let tested = items.iter().flat_map(|item| item.write.tested_columns());
        key_columns.iter().chain(tested).unique_by(|column| column.id).collect()
    };
    let entry = |row| Entry { key: key.clone(), statics: current.statics.clone(), row };
    let mut entries = current.rows.into_iter().map(|row| entry(Some(row))).collect_vec();
    if entries.is_empty() && current.statics.is_some() {
        entries.push(entry(None));
    }
    result(table, false, if entries.is_empty() { &[] } else { &columns }, &entries, now)
}

fn result(table: &Table, applied: bool, columns: &[&Arc<Column>], entries: &[Entry], now: i64) -> Rows {
    let mut rows = RowsBuilder::default();
    let flag = Some(value::boolean(applied));
    for entry in entries {
        rows.push_row([flag.clone()].into_iter().chain(columns.iter().map(|column| entry.value(column, now))));
    }
    if entries.is_empty() {
        rows.push_row([flag]);
    }
    let shown = columns.iter().map(|column| table.result_column(column.name.clone(), column.ty.cql.clone()));
    rows.finish(ResultMetadata::new(
        [table.result_column("[applied]".into(), CqlType::Boolean)].into_iter().chain(shown).collect(),
    ))
}
