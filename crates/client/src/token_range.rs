//! Divides the ring for a scan.

use cassandra_protocol::Token;

/// The tokens above `start`, up to and including `end`. It is never empty and never wraps around.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TokenRange {
    pub start: Token,
    pub end: Token,
}

impl TokenRange {
    /// No key has the least token.
    pub const ALL: Self = Self { start: Token::MIN, end: Token(i64::MAX) };

    pub fn new(start: Token, end: Token) -> Option<Self> {
        (start < end).then_some(Self { start, end })
    }

    /// Cuts `ranges` at the ring's tokens, so that each piece has one set of replicas, and then into at least `count`
    /// pieces if they hold that many tokens.
    pub fn divide(ranges: &[Self], ring: &[Token], count: usize) -> Vec<Self> {
        let total: u128 = ranges.iter().map(|range| range.width()).sum();
        let evenly = |piece: Self| {
            let parts = (piece.width() * count as u128).div_ceil(total);
            piece.cut((1..parts).map(move |part| piece.after(piece.width() * part / parts)))
        };
        let by_owner = |range: &Self| {
            let inside = &ring[ring.partition_point(|token| *token <= range.start)..];
            range.cut(inside.iter().copied().take_while(|token| *token < range.end))
        };
        ranges.iter().flat_map(by_owner).flat_map(evenly).collect()
    }

    fn width(self) -> u128 {
        self.end.0.abs_diff(self.start.0).into()
    }

    fn after(self, offset: u128) -> Token {
        Token(self.start.0.wrapping_add_unsigned(offset as u64))
    }

    /// `points` are inside the range, and in order.
    fn cut(self, points: impl Iterator<Item = Token>) -> Vec<Self> {
        let mut start = self.start;
        points.chain([self.end]).filter_map(|end| Self::new(std::mem::replace(&mut start, end), end)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_cover_the_ring_once_and_cross_no_token() {
        let rings: [&[i64]; 5] = [&[], &[0], &[i64::MIN, i64::MAX], &[-5, -4, -4, 7], &[-1 << 62, 3, 1 << 61]];
        for (ring, count) in rings.into_iter().flat_map(|ring| [1, 2, 3, 7, 1000].map(|count| (ring, count))) {
            let ring: Vec<_> = ring.iter().copied().map(Token).collect();
            let pieces = TokenRange::divide(&[TokenRange::ALL], &ring, count);

            assert!((count..=count + ring.len()).contains(&pieces.len()), "{ring:?} {count}: {}", pieces.len());
            assert_eq!((pieces[0].start, pieces[pieces.len() - 1].end), (Token::MIN, Token(i64::MAX)));
            assert!(pieces.array_windows().all(|[left, right]| left.end == right.start));
            assert!(pieces.iter().all(|piece| piece.start < piece.end));
            assert!(pieces.iter().all(|piece| ring.iter().all(|token| *token <= piece.start || *token >= piece.end)));
        }
    }

    #[test]
    fn a_narrow_range_is_cut_no_finer_than_its_tokens() {
        let range = |start, end| TokenRange { start: Token(start), end: Token(end) };
        assert_eq!(TokenRange::divide(&[range(4, 6)], &[Token(9)], 8), [range(4, 5), range(5, 6)]);
        assert_eq!(TokenRange::divide(&[], &[Token(9)], 8), []);
    }
}
