//! Turns the rows that were read into lines of a result: groups them, and counts them against the limits.

use itertools::Itertools;

use super::paging::PagingState;
use super::selection::Line;
use super::{Grouping, Select};
use crate::coordinator::Next;
use crate::error::Result;
use crate::expression::Scope;
use crate::expression::function::Accumulator;
use crate::storage::{Entry, PartitionKey, Position};
use crate::value::Value;
use crate::value::sort_key::{self, SortKey};

pub(super) struct Collector<'a> {
    select: &'a Select,
    scope: Scope<'a>,
    /// How many lines are wanted in all, and of each partition.
    capacity: usize,
    per_partition: usize,
    partition: Option<PartitionKey>,
    remaining_in_partition: usize,
    group: Option<Group<'a>>,
    pub lines: Vec<Line>,
    /// The last row that went into `lines`.
    pub last: Option<Position>,
}

struct Group<'a> {
    key: Vec<Option<SortKey>>,
    first: Entry,
    last: Position,
    accumulators: Vec<Accumulator<'a>>,
}

impl<'a> Collector<'a> {
    pub(super) fn new(
        select: &'a Select,
        scope: Scope<'a>,
        capacity: usize,
        per_partition: usize,
        resumed: Option<&PagingState>,
    ) -> Self {
        Collector {
            select,
            scope,
            capacity,
            per_partition,
            partition: resumed.map(|state| state.position.key.clone()),
            remaining_in_partition: resumed.map_or(per_partition, |state| state.remaining_in_partition),
            group: None,
            lines: Vec::new(),
            last: None,
        }
    }

    pub(super) fn is_full(&self) -> bool {
        self.lines.len() >= self.capacity
    }

    pub(super) fn remaining_in_partition(&self) -> usize {
        self.remaining_in_partition
    }

    pub(super) fn add(&mut self, entry: Entry) -> Result<Next> {
        let scope = Scope { row: Some(&entry), ..self.scope };
        let is_new_partition = self.partition.as_ref() != Some(&entry.key);
        let mut key = Vec::new();
        if let Grouping::By(terms) = &self.select.grouping {
            for (term, ty) in terms {
                key.push(term.evaluate(&scope)?.map(|value| sort_key::of(ty, &value)));
            }
            if self.group.as_ref().is_some_and(|group| is_new_partition || group.key != key) {
                self.close_group()?;
                if self.is_full() {
                    return Ok(Next::Nothing);
                }
            }
        }
        if is_new_partition {
            self.partition = Some(entry.key.clone());
            self.remaining_in_partition = self.per_partition;
        } else if self.remaining_in_partition == 0 {
            return Ok(Next::Partition);
        }

        // A row without clustering columns is the only one of its partition, and DISTINCT wants only one.
        let row = entry.row.as_ref().filter(|(_, row)| !row.clustering.is_empty() && !self.select.distinct);
        let position = Position { key: entry.key.clone(), row: row.map(|(key, _)| key.clone()) };
        let has_more_rows = position.row.is_some();
        if let Grouping::EachRow = self.select.grouping {
            self.push(Line { entry: Some(entry), aggregates: Vec::new() }, position);
        } else {
            let selection = &self.select.selection;
            let start =
                || Group { key, first: entry.clone(), last: position.clone(), accumulators: selection.accumulators() };
            let group = self.group.get_or_insert_with(start);
            selection.accumulate(&mut group.accumulators, &scope)?;
            group.last = position;
        }
        Ok(match has_more_rows && self.remaining_in_partition > 0 {
            _ if self.is_full() => Next::Nothing,
            true => Next::Row,
            false => Next::Partition,
        })
    }

    fn push(&mut self, line: Line, mut last: Position) {
        self.lines.push(line);
        self.remaining_in_partition -= 1;
        last.row.take_if(|_| self.remaining_in_partition == 0);
        self.last = Some(last);
    }

    fn close_group(&mut self) -> Result<()> {
        if let Some(Group { first, last, accumulators, .. }) = self.group.take() {
            self.push(Line { entry: Some(first), aggregates: results(accumulators)? }, last);
        }
        Ok(())
    }

    /// To be called when the rows have run out or no more are wanted.
    pub(super) fn finish(&mut self) -> Result<()> {
        self.close_group()?;
        if self.lines.is_empty() && matches!(self.select.grouping, Grouping::Everything) {
            self.lines.push(Line { entry: None, aggregates: results(self.select.selection.accumulators())? });
        }
        Ok(())
    }
}

fn results(accumulators: Vec<Accumulator<'_>>) -> Result<Vec<Option<Value>>> {
    accumulators.into_iter().map(Accumulator::finish).try_collect()
}
