//! Carries reads and writes to the replicas that a consistency level asks for.
//!
//! Nothing here waits. A message reaches its replica at once or never, and the time that the answers would have taken
//! is added up, for the server to hold back its own answer that long.

mod quota;
mod read;
mod scan;
mod write;

use std::cell::Cell;
use std::time::Duration;

use cassandra_protocol::Consistency;
use cassandra_protocol::response::{Acknowledgements, WriteType};
use cassandra_protocol::ring::Replication;
use parking_lot::MutexGuard;

use self::quota::Quota;
pub(crate) use self::scan::{Next, scan};
pub(crate) use self::write::Increment;
use crate::cluster::{Cluster, Member, Placement, Topology};
use crate::error::{ErrorKind, Result, ServerError, ensure, refusal};
use crate::schema::{Schema, Table};
use crate::storage::PartitionKey;

// Cassandra's defaults.
const READ_TIMEOUT: Duration = Duration::from_secs(5);
const RANGE_TIMEOUT: Duration = Duration::from_secs(10);
const WRITE_TIMEOUT: Duration = Duration::from_secs(2);
const COUNTER_TIMEOUT: Duration = Duration::from_secs(5);
const TRUNCATE_TIMEOUT: Duration = Duration::from_secs(60);

/// The node that a request came to, for the length of that request.
#[derive(Clone, Copy)]
pub(crate) struct Coordinator<'a> {
    pub cluster: &'a Cluster,
    pub topology: &'a Topology,
    pub schema: &'a Schema,
    pub local: &'a Member,
    pub consistency: Consistency,
    /// How long it has waited for the slowest of its rounds of messages.
    pub waited: &'a Cell<Duration>,
}

impl<'a> Coordinator<'a> {
    /// The same coordinator at another consistency level.
    pub(crate) fn at(&self, consistency: Consistency) -> Coordinator<'a> {
        Coordinator { consistency, ..*self }
    }

    /// Stands in for Paxos, at a serial level: if a quorum answers, the partition is locked, and the coordinator that
    /// comes back reads from that quorum. As the network cannot change during a request, the write reaches it too.
    pub(crate) fn serialize(&self, table: &Table, key: &PartitionKey) -> Result<(MutexGuard<'a, ()>, Coordinator<'a>)> {
        let quorum = self.at(quorum_of(self.consistency));
        self.ensure_available(table, key)?;
        quorum.ensure_available(table, key)?;
        let (quota, placement) = self.route(table)?;
        self.await_write(quota, self.topology.replicas(&placement, key.token), WriteType::Cas)?;
        Ok((self.cluster.lock(key), quorum))
    }

    pub(crate) fn ensure_available(&self, table: &Table, key: &PartitionKey) -> Result<()> {
        let (quota, placement) = self.route(table)?;
        quota.ensure_available(self.topology.replicas(&placement, key.token))
    }

    /// Empties a table, which takes every node.
    pub(crate) fn truncate(&self, table: &Table) -> Result<()> {
        let nodes = self.topology.nodes();
        let all = Replication::Simple(nodes.clone().count());
        let quota = Quota { consistency: Consistency::All, strategy: &all, coordinator: self.local };
        quota.ensure_available(nodes.clone()).map_err(|error| refusal!(Truncate: "Error during truncate: {error}"))?;
        let received = self.gather(quota, nodes.clone(), TRUNCATE_TIMEOUT).err().map(|replicas| replicas.received);
        ensure!(
            received.is_none(),
            Truncate: "Error during truncate: Truncate timed out - received only {} responses",
            received.unwrap_or_default()
        );
        for member in nodes {
            member.hints.retain(|hint| hint.mutation.table != table.id)?;
            member.replica.truncate(table.id)?;
        }
        Ok(())
    }

    /// Whether this is the cluster's only node, and enough for the level. It then has nothing to route or wait for.
    fn suffices_alone(&self, table: &Table) -> bool {
        use Consistency::*;
        let keyspace = self.schema.keyspace(&table.keyspace).filter(|_| self.topology.members.len() == 1);
        let factor = match keyspace.map(|keyspace| &keyspace.strategy) {
            Some(Replication::Simple(factor)) => *factor,
            Some(Replication::NetworkTopology(factors)) => factors.values().sum(),
            Some(Replication::Other) | None => 0,
        };
        match self.consistency {
            Any | One | LocalOne => factor > 0,
            Two | Three => false,
            _ => factor == 1,
        }
    }

    fn route(&self, table: &Table) -> Result<(Quota<'a>, Placement)> {
        let strategy = &self.schema.existing_keyspace(&table.keyspace)?.strategy;
        Ok((
            Quota { consistency: self.consistency, strategy, coordinator: self.local },
            self.topology.placement(strategy),
        ))
    }

    /// Waits for as many replicas as the quota wants, or for the timeout.
    fn gather<'m>(
        &self,
        quota: Quota<'_>,
        replicas: impl Iterator<Item = &'m Member>,
        default_timeout: Duration,
    ) -> std::result::Result<Vec<&'m Member>, Acknowledgements> {
        let timeout = self.cluster.timeout.unwrap_or(default_timeout);
        let outcome = quota.fastest(replicas, timeout);
        self.waited.set(self.waited.get().max(outcome.as_ref().map_or(timeout, |(_, time)| *time)));
        outcome.map(|(answering, _)| answering)
    }

    fn await_write<'m>(
        &self,
        quota: Quota<'_>,
        replicas: impl Iterator<Item = &'m Member>,
        write_type: WriteType,
    ) -> Result<()> {
        let timeout = if write_type == WriteType::Counter { COUNTER_TIMEOUT } else { WRITE_TIMEOUT };
        let Err(replicas) = self.gather(quota, replicas, timeout) else { return Ok(()) };
        let message = match write_type {
            WriteType::Cas => format!(
                "CAS operation timed out: received {} of {} required responses after 0 contention retries",
                replicas.received, replicas.required
            ),
            _ => timeout_message(replicas.received),
        };
        Err(ServerError::new(ErrorKind::WriteTimeout { replicas, write_type, contentions: 0 }, message))
    }
}

fn timeout_message(received: i32) -> String {
    format!("Operation timed out - received only {received} responses.")
}

/// The level at which a serial operation reads.
fn quorum_of(serial: Consistency) -> Consistency {
    if serial.is_local() { Consistency::LocalQuorum } else { Consistency::Quorum }
}
