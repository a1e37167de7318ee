//! Runs a SELECT for one page.

use cassandra_protocol::Consistency;
use cassandra_protocol::response::Rows;

use super::collect::Collector;
use super::paging::PagingState;
use super::selection::Line;
use super::tombstones::TombstoneWatch;
use super::{Grouping, Order, Select};
use crate::coordinator::{Next, scan};
use crate::error::{Result, ensure};
use crate::expression::{Scope, Term};
use crate::schema::KeyspaceKind;
use crate::statement::Request;
use crate::storage::{Chunk, Entry, PartitionKey, Partitions, Position, ReadCommand};
use crate::system;
use crate::value::{self, sort_key};

pub(super) const NO_LIMIT: usize = i32::MAX as usize;

fn limit_of(term: &Option<Term>, scope: &Scope<'_>) -> Result<usize> {
    let Some(term) = term.as_ref().filter(|term| !term.is_unset(scope)) else { return Ok(NO_LIMIT) };
    let limit = value::integer(&term.required(scope, "value of limit")?);
    ensure!(limit > 0, "LIMIT must be strictly positive");
    Ok(limit as usize)
}

impl Select {
    pub(crate) fn run(&self, request: &mut Request<'_>) -> Result<Rows> {
        let (parameters, scope) = (request.parameters, request.scope);
        ensure!(parameters.consistency != Consistency::Any, "ANY ConsistencyLevel is only supported for writes");
        let limit = limit_of(&self.limit, &scope)?;
        let per_partition = limit_of(&self.per_partition_limit, &scope)?;
        let resumed = parameters.paging_state.map(|bytes| PagingState::decode(bytes, &self.table)).transpose()?;
        let page_size = parameters.page_size.and_then(|size| usize::try_from(size).ok());
        if let Order::Nearest(column, vector) = &self.order {
            return self.run_nearest(request, column, vector, (limit, per_partition), page_size);
        }

        let is_grouped = !matches!(self.grouping, Grouping::EachRow);
        if is_grouped && !self.restrictions.has_partition_key() {
            request.warnings.push("Aggregation query used without partition key".into());
        } else if is_grouped && self.restrictions.key_is_in() {
            request.warnings.push("Aggregation query used on multiple partition keys (IN restriction)".into());
        }

        let sorts_afterwards = self.restrictions.key_is_in() && matches!(self.order, Order::Clustering { .. });
        let page_size = page_size.filter(|size| is_grouped || sorts_afterwards || *size < limit);
        ensure!(
            !(sorts_afterwards && page_size.is_some()) || !is_grouped && self.is_void(&scope)?,
            "Cannot page queries with both ORDER BY and a IN restriction on the partition key; you must either remove the \
             ORDER BY or the IN and sort client side, or disable paging for this query"
        );
        let page_size = page_size.filter(|_| !matches!(self.grouping, Grouping::Everything));
        let resumed = resumed.filter(|_| page_size.is_some());
        let remaining = resumed.as_ref().map_or(limit, |state| state.remaining);
        let (capacity, per_partition) = match sorts_afterwards {
            true => (NO_LIMIT, per_partition.min(limit)),
            false => (remaining.min(page_size.unwrap_or(NO_LIMIT)), per_partition),
        };

        let mut collector = Collector::new(self, scope, capacity, per_partition, resumed.as_ref());
        let expected_rows = if self.distinct { 1 } else { capacity.min(per_partition) };
        let after = resumed.map(|state| state.position);
        let last_key =
            self.read(request, parameters.consistency, after, expected_rows, &mut |entry| collector.add(entry))?;
        collector.finish()?;
        if sorts_afterwards {
            collector.lines = self.sorted(collector.lines, &scope)?;
            collector.lines.truncate(limit);
        }
        let mut rows = self.selection.render(&collector.lines, &scope)?;

        // Like Cassandra, we do not look past a full page, so the page after it may be empty.
        let remaining = remaining.saturating_sub(collector.lines.len());
        let is_end = |last: &Position| last.row.is_none() && last_key.as_ref() == Some(&last.key);
        if let Some(position) =
            collector.last.take().filter(|last| page_size.is_some() && remaining > 0 && !is_end(last))
            && collector.is_full()
        {
            let state = PagingState { position, remaining, remaining_in_partition: collector.remaining_in_partition() };
            rows.metadata.paging_state = Some(state.encode());
        }
        Ok(rows)
    }

    /// Shows a reader the rows that the restrictions allow. Returns the last partition key, if they name the keys.
    pub(super) fn read(
        &self,
        request: &mut Request<'_>,
        consistency: Consistency,
        mut after: Option<Position>,
        expected_rows: usize,
        reader: &mut dyn FnMut(Entry) -> Result<Next>,
    ) -> Result<Option<PartitionKey>> {
        let (table, restrictions, scope) = (&self.table, &self.restrictions, &{ request.scope });
        let filter = restrictions.row_filter(table, scope)?;
        let mut keys = if restrictions.is_range { Vec::new() } else { restrictions.partition_keys(scope)? };
        let slices = restrictions.slices(table, scope)?;
        let last_key = keys.last().cloned();
        if let Some(after) = &after {
            keys.drain(..keys.iter().position(|key| *key == after.key).unwrap_or(keys.len()));
        }
        let range = restrictions.is_range.then(|| restrictions.tokens(scope)).transpose()?;
        let range = range.map(|tokens| Partitions::Range(tokens, filter.index_lookup()));

        let keyspace = request.coordinator.schema.existing_keyspace(&table.keyspace)?;
        let coordinator = request.coordinator.at(consistency);
        let made_up = (keyspace.kind != KeyspaceKind::User).then(|| system::snapshot(table, &keys, &coordinator));

        // Static columns stand in for a row only if nothing was asked of the rows.
        let shows_statics_alone = !restrictions.has_clustering() && !restrictions.has_regular();
        let mut filtered = |entry: Entry| match (entry.row.is_some() || shows_statics_alone) && filter.accepts(&entry) {
            true => reader(entry),
            false => Ok(Next::Row),
        };
        let reversed = matches!(self.order, Order::Clustering { reversed: true, .. });
        let (count, watch) = (keys.len().max(1), TombstoneWatch::new(table));
        let all = range.into_iter().chain(keys.into_iter().map(Partitions::One));
        for (partitions, slices) in all.zip(std::iter::repeat_n(slices, count)) {
            let command = ReadCommand {
                table: table.id,
                partitions,
                slices,
                reversed,
                after: after.take(),
                limit: expected_rows,
            };
            let fetch = |command: &ReadCommand| match &made_up {
                Some(store) => store.read(command),
                // Cassandra reads for an aggregate page by page, so its counts stay low.
                None if !matches!(self.grouping, Grouping::EachRow) => coordinator.read(table, command),
                None => coordinator.read(table, command).and_then(|chunk| watch.count(&chunk, request).map(|()| chunk)),
            };
            let fetch = |command: &ReadCommand| fetch(command).map(|chunk| self.without_hidden_rows(chunk, scope.now));
            let wants_more = scan(&fetch, command, scope.now, &mut filtered)?;
            request.warnings.extend(watch.warning());
            if !wants_more {
                break;
            }
        }
        Ok(last_key)
    }

    fn without_hidden_rows(&self, mut chunk: Chunk, now: i64) -> Chunk {
        // A read of keys alone looks at every cell, and a row that passes a test on a cell is seen by that cell.
        if !self.selected.is_empty() && !self.restrictions.has_regular() {
            for fragment in &mut chunk.fragments {
                fragment.rows.retain(|(_, row)| !row.is_hidden_from(&self.selected, now));
            }
        }
        chunk
    }

    /// Whether the restrictions rule out every row.
    fn is_void(&self, scope: &Scope<'_>) -> Result<bool> {
        Ok(self.restrictions.partition_keys(scope)?.is_empty()
            || self.restrictions.slices(&self.table, scope)?.is_empty())
    }

    /// Merges the lines of several partitions.
    fn sorted(&self, lines: Vec<Line>, scope: &Scope<'_>) -> Result<Vec<Line>> {
        let Order::Clustering { columns, .. } = &self.order else { return Ok(lines) };
        let mut keyed = Vec::new();
        for line in lines {
            // For `JSON *`, Cassandra mistakes the whole text for the value of each column that it orders by.
            let json = if self.is_json_wildcard { self.selection.json(&line, scope)? } else { None };
            let mut key = Vec::new();
            for (column, descending) in columns {
                match json.as_deref().map(value::string).or_else(|| line.entry.as_ref()?.value(column, 0)) {
                    Some(value) => sort_key::push_directed(&mut key, &column.ty.cql, &value, *descending),
                    None => key.push(if *descending == column.descending { 0 } else { sort_key::AFTER_ALL }),
                }
            }
            keyed.push((key, line));
        }
        keyed.sort_by(|(left, _), (right, _)| left.cmp(right));
        Ok(keyed.into_iter().map(|(_, line)| line).collect())
    }
}
