use std::collections::{BTreeMap, btree_map};
use std::ops::Bound::{self, Excluded, Included, Unbounded};
use std::sync::Arc;

use itertools::{Either, Itertools};
use serde::{Deserialize, Serialize};

use super::{Deletion, Entry, Horizon, PartitionKey, Row, Slice};
use crate::schema::ColumnId;
use crate::value::sort_key::SortKey;

/// A partition's content, or a change to it. It holds nothing that its own deletions hide.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Partition {
    deletion: Option<Deletion>,
    /// Range deletions, as steps: each is in force from its key up to the next.
    steps: BTreeMap<SortKey, Option<Deletion>>,
    statics: Option<Arc<Row>>,
    rows: BTreeMap<SortKey, Arc<Row>>,
}

impl Partition {
    pub(crate) fn delete(&mut self, deletion: Deletion) {
        if Some(deletion) > self.deletion {
            self.deletion = Some(deletion);
            self.statics.take_if(|row| !Arc::make_mut(row).purge(deletion));
            self.rows.retain(|_, row| Arc::make_mut(row).purge(deletion));
        }
    }

    /// The slice is not empty.
    pub(crate) fn delete_slice(&mut self, Slice { start, end }: Slice, deletion: Deletion) {
        self.rows.extract_if(start.clone()..end.clone(), |_, row| !Arc::make_mut(row).purge(deletion)).for_each(drop);
        for edge in [&end, &start] {
            self.steps.insert(edge.clone(), self.step_at(edge));
        }
        // Steps that come out equal are joined, so that deleting up to a moving bound leaves only two.
        let mut previous = None;
        let raise = |_: &SortKey, step: &mut Option<Deletion>| {
            *step = Some(deletion).max(*step);
            previous.replace(*step) == Some(*step)
        };
        self.steps.extract_if(start..end, raise).for_each(drop);
    }

    fn step_at(&self, key: &[u8]) -> Option<Deletion> {
        self.steps.range::<[u8], _>((Unbounded, Included(key))).next_back().and_then(|(_, step)| *step)
    }

    pub(crate) fn merge_statics(&mut self, mut row: Row) {
        if self.deletion.map_or(!row.is_empty(), |deletion| row.purge(deletion)) {
            Arc::make_mut(self.statics.get_or_insert_default()).merge(row);
        }
    }

    pub(crate) fn merge_row(&mut self, key: SortKey, mut row: Row) {
        if self.deletion.max(self.step_at(&key)).map_or(!row.is_empty(), |deletion| row.purge(deletion)) {
            match self.rows.entry(key) {
                btree_map::Entry::Occupied(mut own) => Arc::make_mut(own.get_mut()).merge(row),
                btree_map::Entry::Vacant(place) => drop(place.insert(row.into())),
            }
        }
    }

    pub(crate) fn merge(&mut self, other: Partition) {
        other.deletion.into_iter().for_each(|deletion| self.delete(deletion));
        for ((start, step), end) in other.steps.iter().zip(other.steps.keys().skip(1)) {
            if let Some(deletion) = step {
                self.delete_slice(Slice { start: start.clone(), end: end.clone() }, *deletion);
            }
        }
        other.statics.into_iter().for_each(|row| self.merge_statics(Arc::unwrap_or_clone(row)));
        other.rows.into_iter().for_each(|(key, row)| self.merge_row(key, Arc::unwrap_or_clone(row)));
    }

    /// A copy without the rows and range deletions that lie outside some slices.
    pub(super) fn within(&self, slices: &[Slice]) -> Partition {
        let mut part = Partition { deletion: self.deletion, statics: self.statics.clone(), ..Partition::default() };
        for (slice, deletion) in self.range_deletions(slices.iter().cloned()) {
            part.delete_slice(slice, deletion);
        }
        part.rows = self.rows(slices, false, None).map(|(key, row)| (key.clone(), row.clone())).collect();
        part
    }

    pub(super) fn deletion(&self) -> Option<Deletion> {
        self.deletion
    }

    /// The range deletions in force within some slices, cut the same way in whatever order they arrived.
    pub(super) fn range_deletions(&self, slices: impl Iterator<Item = Slice>) -> Vec<(Slice, Deletion)> {
        if self.steps.is_empty() {
            return Vec::new();
        }
        let mut found = Vec::new();
        for Slice { start, end } in slices {
            let inner =
                self.steps.range::<SortKey, _>((Excluded(&start), Excluded(&end))).map(|(key, step)| (key, *step));
            let steps = [(&start, self.step_at(&start))].into_iter().chain(inner).dedup_by(|a, b| a.1 == b.1);
            for ((start, step), (end, _)) in steps.chain([(&end, None)]).tuple_windows() {
                let in_force = step.filter(|_| step > self.deletion);
                found.extend(in_force.map(|deletion| (Slice { start: start.clone(), end: end.clone() }, deletion)));
            }
        }
        found
    }

    pub(super) fn statics(&self) -> Option<&Arc<Row>> {
        self.statics.as_ref()
    }

    /// The rows of some slices in reading order, from just past the row `after`.
    pub(super) fn rows<'a>(
        &'a self,
        slices: &'a [Slice],
        reversed: bool,
        after: Option<&'a [u8]>,
    ) -> impl Iterator<Item = (&'a SortKey, &'a Arc<Row>)> {
        let rows = stretches(slices, reversed, after).map(|bounds| self.rows.range::<[u8], _>(bounds));
        if reversed { Either::Left(rows.flatten().rev()) } else { Either::Right(rows.flatten()) }
    }

    /// The static columns, and then each row.
    pub(crate) fn entries<'a>(&'a self, key: &'a PartitionKey) -> impl Iterator<Item = Entry> {
        let statics = self.statics.iter().map(|row| Entry { key: key.clone(), statics: Some(row.clone()), row: None });
        let row = |(position, row): (&SortKey, &Arc<Row>)| Some((position.clone(), row.clone()));
        statics.chain(self.rows.iter().map(move |pair| Entry { key: key.clone(), statics: None, row: row(pair) }))
    }

    /// Drops what lies beyond the horizon, and tells whether anything is left.
    pub(super) fn sweep(&mut self, horizon: Horizon) -> bool {
        self.deletion.take_if(|deletion| !horizon.keeps(deletion));
        let mut previous = None;
        self.steps.retain(|_, step| {
            step.take_if(|deletion| !horizon.keeps(deletion));
            std::mem::replace(&mut previous, *step) != *step
        });
        self.statics.take_if(|row| !Arc::make_mut(row).sweep(horizon));
        self.rows.retain(|_, row| Arc::make_mut(row).sweep(horizon));
        self.has_head() || !self.rows.is_empty()
    }

    pub(super) fn retain_columns(&mut self, keep: impl Fn(ColumnId) -> bool) {
        self.statics.iter_mut().chain(self.rows.values_mut()).for_each(|row| Arc::make_mut(row).retain_columns(&keep));
    }

    /// The size that Cassandra reckons with for its limits on batches.
    pub(crate) fn weight(&self) -> usize {
        let rows = self.rows.values().map(|row| row.weight()).sum::<usize>();
        let steps = self.steps.keys().map(|key| key.len() + 8).sum::<usize>();
        8 + self.statics.as_ref().map_or(20, |row| row.weight()) + rows + steps
    }
}

/// What a store that keeps a partition's rows apart from the rest of it, its head, needs of it.
impl Partition {
    pub(super) fn has_head(&self) -> bool {
        self.deletion.is_some() || !self.steps.is_empty() || self.statics.is_some()
    }

    pub(super) fn row_keys(&self) -> impl Iterator<Item = &SortKey> {
        self.rows.keys()
    }

    /// Where merging this deletes rows that it does not name.
    pub(super) fn deleted_slices(&self) -> Vec<Slice> {
        if self.deletion.is_some() {
            return vec![Slice::all()];
        }
        let steps = self.steps.iter().zip(self.steps.keys().skip(1)).filter(|((_, step), _)| step.is_some());
        steps.map(|((start, _), end)| Slice { start: start.clone(), end: end.clone() }).collect()
    }

    pub(super) fn take_rows(&mut self) -> BTreeMap<SortKey, Arc<Row>> {
        std::mem::take(&mut self.rows)
    }

    /// Puts back a row that was taken.
    pub(super) fn restore_row(&mut self, key: SortKey, row: Row) {
        self.rows.insert(key, row.into());
    }
}

/// What is left of some slices for a read that has come as far as the row `after`.
pub(super) fn stretches<'a>(
    slices: &'a [Slice],
    reversed: bool,
    after: Option<&'a [u8]>,
) -> impl DoubleEndedIterator<Item = (Bound<&'a [u8]>, Bound<&'a [u8]>)> {
    slices.iter().filter_map(move |slice| {
        let (start, end) = (&*slice.start, &*slice.end);
        match after {
            Some(after) if reversed => (after > start).then(|| (Included(start), Excluded(after.min(end)))),
            Some(after) if after >= start => (after < end).then_some((Excluded(after), Excluded(end))),
            _ => Some((Included(start), Excluded(end))),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::storage::Cell;
    use crate::value::Value;

    fn random_write(rng: &mut fastrand::Rng) -> Partition {
        let deletion = Deletion { timestamp: rng.i64(0..6), at: 0 };
        let value = rng.bool().then(|| Value::from([rng.u8(..2)]));
        let cell =
            Cell { timestamp: rng.i64(0..8), ttl: if value.is_some() { rng.i32(0..3) } else { 0 }, value, at: 0 };
        let (key, mut row, mut write) = (rng.u8(..4), Row::default(), Partition::default());
        match rng.u8(..12) {
            0 => write.delete(deletion),
            1 | 2 => write.delete_slice(Slice { start: [key].into(), end: [key + rng.u8(1..3)].into() }, deletion),
            3 => row.delete(deletion),
            4 => row.delete_parts(ColumnId(1), deletion),
            5 => row.mark(cell),
            6..9 => row.put(ColumnId(0), cell),
            _ => row.put_parts(ColumnId(1), [([rng.u8(..2)].into(), Value::default(), cell)]),
        }
        if key == 3 {
            write.merge_statics(row)
        } else {
            write.merge_row([key].into(), row)
        }
        write
    }

    #[test]
    fn the_order_and_repetition_of_writes_make_no_difference() {
        let mut rng = fastrand::Rng::with_seed(1);
        let merged = |writes: &[Partition]| {
            let mut all = Partition::default();
            writes.iter().for_each(|write| all.merge(write.clone()));
            all
        };
        for _ in 0..2000 {
            let mut writes: Vec<_> = (0..10).map(|_| random_write(&mut rng)).collect();
            let expected = merged(&writes);
            rng.shuffle(&mut writes);
            let actual = merged(&[merged(&writes[..6]), merged(&writes[4..])]);
            let ranges = |partition: &Partition| partition.range_deletions([Slice::all()].into_iter());
            assert_eq!(ranges(&actual), ranges(&expected), "{writes:#?}");
            assert_eq!((actual.statics, actual.rows), (expected.statics, expected.rows), "{writes:#?}");
        }
    }
}
