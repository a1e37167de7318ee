//! Runs rounds on two servers, whose answers must agree.

use std::net::SocketAddr;

use anyhow::Result;

use super::round;
use crate::{Difference, Session, Statement, Transcript};

const MOST_DIFFERENCES: usize = 20;

/// Each round leaves a table, and some hundreds of them fill Cassandra's heap, so the keyspace is made anew this often.
const TABLES_AT_ONCE: u64 = 25;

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
