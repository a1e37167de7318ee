//! Where a partition lies on the ring, by Cassandra's Murmur3 partitioner.

use crate::wire::Writer;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Token(pub i64);

impl Token {
    /// The ring's start, which no key has but the empty one.
    pub const MIN: Self = Self(i64::MIN);

    /// The token of a serialized partition key: its one value, or its [`put_key_component`]s.
    pub fn of(key: &[u8]) -> Self {
        match murmur3(key) {
            _ if key.is_empty() => Self::MIN,
            i64::MIN => Self(i64::MAX),
            hash => Self(hash),
        }
    }
}

/// Appends one value of a partition key that has several.
pub fn put_key_component(key: &mut Vec<u8>, value: &[u8]) {
    key.put_short_bytes(value);
    key.push(0);
}

/// The first half of MurmurHash3 x64-128, with Cassandra's deviation: the bytes of the last, partial block are
/// sign-extended.
fn murmur3(key: &[u8]) -> i64 {
    const C1: u64 = 0x87c3_7b91_1142_53d5;
    const C2: u64 = 0x4cf5_ad43_2745_937f;
    let mix1 = |k: u64| k.wrapping_mul(C1).rotate_left(31).wrapping_mul(C2);
    let mix2 = |k: u64| k.wrapping_mul(C2).rotate_left(33).wrapping_mul(C1);

    let (blocks, tail) = key.as_chunks::<16>();
    let (mut h1, mut h2) = (0_u64, 0_u64);
    for block in blocks {
        let block = u128::from_le_bytes(*block);
        h1 = (h1 ^ mix1(block as u64)).rotate_left(27).wrapping_add(h2).wrapping_mul(5).wrapping_add(0x52dc_e729);
        h2 ^= mix2((block >> 64) as u64);
        h2 = h2.rotate_left(31).wrapping_add(h1).wrapping_mul(5).wrapping_add(0x3849_5ab5);
    }

    let word = |bytes: &[u8]| bytes.iter().enumerate().fold(0, |k, (i, &byte)| k ^ (byte as i8 as u64) << (8 * i));
    let (low, high) = tail.split_at(tail.len().min(8));
    h1 ^= mix1(word(low)) ^ key.len() as u64;
    h2 ^= mix2(word(high)) ^ key.len() as u64;

    h1 = h1.wrapping_add(h2);
    h2 = h2.wrapping_add(h1);
    avalanche(h1).wrapping_add(avalanche(h2)) as i64
}

fn avalanche(mut k: u64) -> u64 {
    k = (k ^ k >> 33).wrapping_mul(0xff51_afd7_ed55_8ccd);
    k = (k ^ k >> 33).wrapping_mul(0xc4ce_b9fe_1a85_ec53);
    k ^ k >> 33
}
