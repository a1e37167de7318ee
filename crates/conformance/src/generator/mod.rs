//! Random tables and statements, run on two servers whose answers must agree.
//!
//! Keys, values and timestamps come from small pools, so that writes collide and reads find something. A round is one
//! table and the statements on it, and depends on nothing but its seed.

mod reads;
mod table;
mod writes;

use std::net::SocketAddr;

use anyhow::Result;
use fastrand::Rng;
use table::Table;

use crate::{Difference, Session, Statement, Transcript};

const ROUND_LENGTH: usize = 250;
const MOST_DIFFERENCES: usize = 20;

/// Each round leaves a table, and some hundreds of them fill Cassandra's heap, so the keyspace is made anew this often.
const TABLES_AT_ONCE: u64 = 25;

/// The servers' clocks are set by each request, so that cells expire alike on both.
const START_OF_TIME: i32 = 1_900_000_000;

#[derive(Default)]
pub struct Comparison {
    pub statements: usize,
    pub refused: usize,
    /// Reads left out, since Cassandra broke down on them. With GROUP BY it can fail next to a deleted range, and
    /// refuse a paging state of its own making.
    pub faults: usize,
    /// The first of each round that has any.
    pub differences: Vec<Difference>,
}

/// Runs the rounds from `first_seed` on, until `statements` have been compared.
pub fn compare(reference: SocketAddr, node: SocketAddr, first_seed: u64, statements: usize) -> Result<Comparison> {
    let keyspace = format!("generated_{}", std::process::id());
    let open = || anyhow::Ok((Session::open(reference, &keyspace)?, Session::open(node, &keyspace)?));
    let (mut reference, mut node) = open()?;
    let mut comparison = Comparison::default();
    for seed in first_seed.. {
        if comparison.statements >= statements || comparison.differences.len() == MOST_DIFFERENCES {
            break;
        }
        if (seed - first_seed + 1).is_multiple_of(TABLES_AT_ONCE) {
            (reference, node) = open()?;
        }
        for (statement, number) in round(seed).into_iter().zip(1..) {
            let (expected, actual) = (answer(&mut reference, &statement)?, answer(&mut node, &statement)?);
            if expected.is_server_fault() && !actual.is_server_fault() && statement.is_select() {
                comparison.faults += 1;
                continue;
            }
            comparison.statements += 1;
            comparison.refused += usize::from(expected.is_refusal());
            if !expected.agrees_with(&actual, false) {
                let place = format!("seed {seed}, statement {number}");
                comparison.differences.push(Difference { place, cql: statement.cql, expected, actual });
                break;
            }
        }
    }
    reference.close()?;
    node.close()?;
    Ok(comparison)
}

fn answer(session: &mut Session, statement: &Statement) -> Result<Transcript> {
    let mut answer = session.run(statement)?;
    // Across the partitions of an IN, Cassandra puts more groups on a page than were asked for.
    if statement.cql.contains(" IN ") && statement.cql.contains(" GROUP BY ") {
        answer.0.retain(|line| line != Transcript::NEXT_PAGE);
    }
    Ok(answer)
}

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
