//! The entries of a set or a map: in the order of their insertion, and found in constant time.

use super::{Order, element::Identity};
use crate::zend::{PhpAllocator, PhpVec, Zval};

type Index = hashbrown::HashMap<Identity, usize, foldhash::fast::RandomState, PhpAllocator>;

#[derive(Clone)]
pub(super) struct Table<V> {
    slots: PhpVec<Slot<V>>,
    len: usize,
    /// The slot of each key. Most containers come from a result and are only looped over, so it is built on the
    /// first lookup.
    index: Option<Box<Index>>,
}

#[derive(Clone)]
struct Slot<V> {
    /// Rises from slot to slot and survives compaction, so that a loop keeps its place while entries are removed.
    position: usize,
    key: Zval,
    /// `None` once the entry is removed.
    value: Option<V>,
}

impl<V: Clone> Table<V> {
    #[inline]
    pub(super) fn with_capacity(capacity: usize) -> Self {
        Self { slots: PhpAllocator::vec(capacity), len: 0, index: None }
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// Adds an entry whose key is new, before any lookup.
    #[inline(always)]
    pub(super) fn push(&mut self, key: Zval, value: V) {
        let position = self.slots.last().map_or(0, |last| last.position + 1);
        self.slots.push(Slot { position, key, value: Some(value) });
        self.len += 1;
    }

    /// Adds an entry, or replaces the value of the one with an equal key and returns the old one.
    pub(super) fn insert(&mut self, key: Zval, value: V) -> Option<V> {
        let next = self.slots.len();
        let slot = *self.index().entry(Identity::of(&key)).or_insert(next);
        if slot != next {
            return self.slots[slot].value.replace(value);
        }
        self.push(key, value);
        None
    }

    pub(super) fn get(&mut self, key: &Zval) -> Option<V> {
        let slot = *self.index().get(&Identity::of(key))?;
        self.slots[slot].value.clone()
    }

    /// Returns the entry, for the caller to drop once it no longer borrows the table.
    pub(super) fn remove(&mut self, key: &Zval) -> Option<(Zval, V)> {
        let slot = self.index().remove(&Identity::of(key))?;
        let slot = &mut self.slots[slot];
        let entry = (std::mem::take(&mut slot.key), slot.value.take()?);
        self.len -= 1;
        if self.slots.len() > 2 * self.len + 8 {
            // The last slot stays, as the next position follows from it.
            let last = self.slots.last().map(|last| last.position);
            self.slots.retain(|slot| slot.value.is_some() || Some(slot.position) == last);
            self.slots.shrink_to_fit();
            self.index = None;
        }
        Some(entry)
    }

    fn index(&mut self) -> &mut Index {
        self.index.get_or_insert_with(|| {
            let mut index =
                Index::with_capacity_and_hasher_in(self.slots.capacity(), Default::default(), Default::default());
            let live = self.slots.iter().enumerate().filter(|(_, slot)| slot.value.is_some());
            index.extend(live.map(|(number, slot)| (Identity::of(&slot.key), number)));
            Box::new(index)
        })
    }

    #[inline]
    pub(super) fn iter(&self) -> impl Iterator<Item = (&Zval, &V)> {
        self.slots.iter().filter_map(|slot| Some((&slot.key, slot.value.as_ref()?)))
    }

    pub(super) fn entries(&self, order: Order) -> PhpVec<(&Zval, &V)> {
        let mut entries = PhpAllocator::collect(self.iter());
        if order == Order::Sorted {
            entries.sort_by_cached_key(|(key, _)| Identity::of(key));
        }
        entries
    }

    /// The first entry at or after a position, with its own position.
    #[inline(always)]
    pub(super) fn seek(&self, from: usize) -> Option<(usize, &Zval, &V)> {
        match self.slots.get(from) {
            Some(Slot { position, key, value: Some(value) }) if *position == from => Some((from, key, value)),
            _ if self.slots.last()?.position < from => None,
            _ => self.seek_after_removals(from),
        }
    }

    #[cold]
    fn seek_after_removals(&self, from: usize) -> Option<(usize, &Zval, &V)> {
        let first = self.slots.partition_point(|slot| slot.position < from);
        self.slots[first..].iter().find_map(|slot| Some((slot.position, &slot.key, slot.value.as_ref()?)))
    }
}
