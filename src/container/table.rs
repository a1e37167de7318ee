//! The entries of a set or a map: in the order of their insertion, and found in constant time.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::{Order, element::Identity};
use crate::zend::{PhpAllocator, PhpVec, Zval};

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

/// Only a part of each key's hash and the number of its slot, so that much of it stays in the processor's cache.
#[derive(Clone)]
struct Index {
    places: HashTable<(u32, u32), PhpAllocator>,
    hasher: RandomState,
}

impl Index {
    fn of<V>(slots: &PhpVec<Slot<V>>) -> Box<Self> {
        let places = HashTable::with_capacity_in(slots.capacity(), PhpAllocator::default());
        let mut index = Box::new(Self { places, hasher: RandomState::default() });
        for (slot, number) in slots.iter().zip(0..).filter(|(slot, _)| slot.value.is_some()) {
            let place = (index.hasher.hash_one(Identity::of(&slot.key)) as u32, number);
            index.places.insert_unique(spread(&place), place, spread);
        }
        index
    }

    /// The place of a key or else for it, and its hash.
    #[inline]
    fn entry<V>(&mut self, slots: &[Slot<V>], key: &Zval) -> (Entry<'_, (u32, u32), PhpAllocator>, u32) {
        let wanted = Identity::of(key);
        let hash = self.hasher.hash_one(&wanted) as u32;
        let is_wanted =
            |&(other, slot): &(u32, u32)| other == hash && Identity::of(&slots[slot as usize].key) == wanted;
        (self.places.entry(spread(&(hash, 0)), is_wanted, spread), hash)
    }
}

/// The table reads both ends of a hash.
#[inline]
fn spread(&(hash, _): &(u32, u32)) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl<V: Clone + Default> Table<V> {
    #[inline]
    pub(super) fn with_capacity(capacity: usize) -> Self {
        Self { slots: PhpAllocator::vec(capacity), len: 0, index: None }
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// Gives `len` entries, all of which the caller must take and set, with distinct keys.
    #[inline(always)]
    pub(super) fn refill(&mut self, len: usize) -> impl Iterator<Item = (&mut Zval, &mut V)> {
        (self.len, self.index) = (len, None);
        PhpAllocator::refit(&mut self.slots, len, || Slot { position: 0, key: Zval::NULL, value: None });
        self.slots.iter_mut().enumerate().map(|(position, slot)| {
            slot.position = position;
            (&mut slot.key, slot.value.get_or_insert_default())
        })
    }

    #[inline]
    fn entry(&mut self, key: &Zval) -> (Entry<'_, (u32, u32), PhpAllocator>, u32) {
        self.index.get_or_insert_with(|| Index::of(&self.slots)).entry(&self.slots, key)
    }

    /// Adds an entry, or replaces the value of the one with an equal key and returns the old one.
    pub(super) fn insert(&mut self, key: Zval, value: V) -> Option<V> {
        // Room first, since running out of memory between the two steps would leave a place without its slot.
        self.slots.reserve(1);
        let next = u32::try_from(self.slots.len()).expect("a container has fewer entries than an array can");
        let (entry, hash) = self.entry(&key);
        let (_, slot) = *entry.or_insert((hash, next)).get();
        if slot != next {
            return self.slots[slot as usize].value.replace(value);
        }
        let position = self.slots.last().map_or(0, |last| last.position + 1);
        self.slots.push(Slot { position, key, value: Some(value) });
        self.len += 1;
        None
    }

    pub(super) fn get(&mut self, key: &Zval) -> Option<V> {
        let Entry::Occupied(found) = self.entry(key).0 else { return None };
        let (_, slot) = *found.get();
        self.slots[slot as usize].value.clone()
    }

    /// Returns the entry, for the caller to drop once it no longer borrows the table.
    pub(super) fn remove(&mut self, key: &Zval) -> Option<(Zval, V)> {
        let Entry::Occupied(found) = self.entry(key).0 else { return None };
        let ((_, slot), _) = found.remove();
        let slot = &mut self.slots[slot as usize];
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
