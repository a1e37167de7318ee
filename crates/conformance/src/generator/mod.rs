//! Random tables and statements.
//!
//! Keys, values and timestamps come from small pools, so that writes collide and reads find something. A round is one
//! table and the statements on it, and depends on nothing but its seed.

mod comparison;
mod reads;
mod table;
mod writes;

pub use comparison::{Comparison, compare};
use fastrand::Rng;
use table::Table;

use crate::Statement;

const ROUND_LENGTH: usize = 250;

/// The servers' clocks are set by each request, so that cells expire alike on both.
const START_OF_TIME: i32 = 1_900_000_000;

pub fn round(seed: u64) -> Vec<Statement> {
    let mut rng = Rng::with_seed(seed);
    let table = Table::random(format!("t{seed}"), &mut rng);
    let mut statements: Vec<_> = table.definition().into_iter().map(Statement::new).collect();
    let timestamp = (!table.has_counters() && rng.u8(..3) > 0).then_some(10);
    let cells_expire = !table.has_counters() && (table.default_ttl > 0 || !table.has_attached_index() || rng.bool());
    let inserts_expire = table.default_ttl > 0 || (cells_expire && rng.bool());
    let mut round = Round { table: &table, rng, timestamp, cells_expire, inserts_expire };
    let mut now = START_OF_TIME;
    while statements.len() < ROUND_LENGTH {
        now += i32::from(round.chance(10));
        let mut statement = if round.chance(55) { Statement::new(round.write()) } else { round.read() };
        statement.now_in_seconds = Some(now);
        statements.push(statement);
    }
    statements
}

struct Round<'a> {
    table: &'a Table,
    rng: Rng,
    /// Writes carry timestamps close to this one. Without it the server stamps them, and they may be conditional.
    timestamp: Option<i64>,
    cells_expire: bool,
    /// If so, reads select every regular column: whether Cassandra sees a row by an older cell that was not selected
    /// depends on when it last flushed.
    inserts_expire: bool,
}

impl<'a> Round<'a> {
    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    fn column(&mut self, columns: &'a [table::Column]) -> &'a table::Column {
        &columns[self.rng.usize(..columns.len())]
    }

    /// From one to `most` parts, with commas between them.
    fn several(&mut self, most: usize, mut part: impl FnMut(&mut Self) -> String) -> String {
        (0..self.rng.usize(1..=most)).map(|_| part(self)).collect::<Vec<_>>().join(", ")
    }

    /// `column = value`, or by chance `column IN (…)`, for each column.
    fn equalities(&mut self, columns: &[table::Column], in_percent: u8) -> Vec<String> {
        let relation = |column: &table::Column| match self.chance(in_percent) {
            true => format!("{} IN ({})", column.name, self.several(3, |round| column.value(&mut round.rng))),
            false => format!("{} = {}", column.name, column.value(&mut self.rng)),
        };
        columns.iter().map(relation).collect()
    }

    /// Relations on some of the clustering columns: equalities, and then perhaps a slice.
    fn clustering_range(&mut self, in_percent: u8) -> Vec<String> {
        let (fixed, rest) = self.table.clustering.split_at(self.rng.usize(..=self.table.clustering.len()));
        let mut relations = self.equalities(fixed, in_percent);
        if rest.is_empty() {
            return relations;
        }
        // Cassandra can lose rows or fail when tuples bound a slice after an IN.
        let as_tuples = self.chance(35) && !relations.iter().any(|relation| relation.contains(" IN "));
        for operators in [[">", ">="], ["<", "<="]] {
            let operator = self.pick(&operators);
            if !self.chance(60) {
                continue;
            }
            relations.push(if as_tuples {
                let columns = &rest[..self.rng.usize(1..=rest.len())];
                format!("({}) {operator} ({})", table::names(columns), self.values(columns))
            } else {
                format!("{} {operator} {}", rest[0].name, rest[0].value(&mut self.rng))
            });
        }
        relations
    }

    fn values(&mut self, columns: &[table::Column]) -> String {
        columns.iter().map(|column| column.value(&mut self.rng)).collect::<Vec<_>>().join(", ")
    }
}

#[cfg(test)]
mod tests {
    use super::round;

    #[test]
    fn a_round_depends_only_on_its_seed() {
        let texts = |seed| round(seed).into_iter().map(|statement| statement.cql).collect::<Vec<_>>();
        assert_eq!(texts(7), texts(7));
        assert_ne!(texts(7), texts(8));
    }
}
