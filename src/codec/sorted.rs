//! Puts the entries of a set or map in the order of their keys, once they have been written in any order.

use std::cmp::Ordering;

use bytes::BufMut;
use cassandra_protocol::{CqlType, value, wire::Reader};

pub(super) struct Sorted<'a> {
    key_type: &'a CqlType,
    /// Where the first entry starts, after the count.
    start: usize,
    entries: Vec<Entry>,
}

/// A value is far smaller than 4 GiB.
struct Entry {
    rank: u64,
    start: u32,
    end: u32,
}

/// From about this many entries on, sorting by digits beats sorting by comparisons.
const MANY: usize = 512;

impl<'a> Sorted<'a> {
    pub(super) fn start(key_type: &'a CqlType, count: usize, out: &mut Vec<u8>) -> Self {
        out.reserve(8 * count);
        out.put_i32(0);
        Self { key_type, start: out.len(), entries: Vec::with_capacity(count) }
    }

    /// Notes the entry that `out` has from `start` to its end.
    #[inline]
    pub(super) fn note(&mut self, out: &[u8], start: usize) {
        let rank = rank(self.key_type, key(&out[start..]));
        self.entries.push(Entry { rank, start: (start - self.start) as u32, end: (out.len() - self.start) as u32 });
    }

    /// Keeps the first of equal keys, and returns how many entries are left.
    pub(super) fn finish(mut self, out: &mut Vec<u8>) -> usize {
        let written = &out[self.start..];
        let order = |left: &Entry, right: &Entry| -> Ordering {
            let key = |entry: &Entry| key(&written[entry.start as usize..]);
            left.rank.cmp(&right.rank).then_with(|| value::compare(self.key_type, key(left), key(right)))
        };
        if !self.entries.is_sorted_by(|left, right| order(left, right).is_lt()) {
            match self.entries.len() {
                ..MANY => self.entries.sort_unstable_by_key(|entry| entry.rank),
                _ => radsort::sort_by_key(&mut self.entries, |entry| entry.rank),
            }
            for tied in self.entries.chunk_by_mut(|left, right| left.rank == right.rank).filter(|tied| tied.len() > 1) {
                tied.sort_unstable_by(|left, right| order(left, right).then(left.start.cmp(&right.start)));
            }
            self.entries.dedup_by(|left, right| order(left, right).is_eq());
            let written = out.split_off(self.start);
            for entry in &self.entries {
                out.extend_from_slice(&written[entry.start as usize..entry.end as usize]);
            }
        }
        out[self.start - size_of::<i32>()..self.start].copy_from_slice(&(self.entries.len() as i32).to_be_bytes());
        self.entries.len()
    }
}

#[inline]
fn key(entry: &[u8]) -> &[u8] {
    Reader::new(entry).bytes().ok().flatten().unwrap_or_default()
}

/// A number that never runs against the keys' order, so that only keys of equal rank need a real comparison.
#[inline]
fn rank(ty: &CqlType, key: &[u8]) -> u64 {
    let leading = || match (key.first_chunk(), key.try_into()) {
        (Some(&first), _) => u64::from_be_bytes(first),
        (_, Ok(int)) => u64::from(u32::from_be_bytes(int)) << 32,
        _ => key.iter().zip((0..8).rev()).fold(0, |rank, (&byte, place)| rank | u64::from(byte) << (8 * place)),
    };
    match ty {
        CqlType::Ascii | CqlType::Blob | CqlType::Date | CqlType::Inet | CqlType::Text | CqlType::Time => leading(),
        CqlType::Bigint | CqlType::Int | CqlType::Smallint | CqlType::Timestamp | CqlType::Tinyint
            if !key.is_empty() =>
        {
            leading() ^ (1 << 63)
        }
        _ => 0,
    }
}
