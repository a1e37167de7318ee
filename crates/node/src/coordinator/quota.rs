//! How many replicas a consistency level asks for, and which of them count.

use std::time::Duration;

use cassandra_protocol::Consistency;
use cassandra_protocol::response::Acknowledgements;
use cassandra_protocol::ring::Replication;
use itertools::{Either, Itertools};

use crate::cluster::Member;
use crate::error::{ErrorKind, Result, ServerError};

/// A consistency level, for one keyspace and coordinator.
#[derive(Clone, Copy)]
pub(super) struct Quota<'a> {
    pub consistency: Consistency,
    pub strategy: &'a Replication,
    pub coordinator: &'a Member,
}

/// So many replicas, in one datacenter or in any.
struct Demand<'a> {
    datacenter: Option<&'a str>,
    required: usize,
}

impl Demand<'_> {
    fn counts(&self, replica: &Member) -> bool {
        self.datacenter.is_none_or(|name| name == replica.location.datacenter)
    }
}

impl<'a> Quota<'a> {
    fn demands(self) -> impl Iterator<Item = Demand<'a>> {
        use Consistency::*;
        let datacenter = self.consistency.is_local().then_some(&*self.coordinator.location.datacenter);
        let factor = match (self.strategy, datacenter) {
            (Replication::NetworkTopology(factors), _) if self.consistency == EachQuorum => {
                let each =
                    factors.iter().map(|(name, factor)| Demand { datacenter: Some(name), required: factor / 2 + 1 });
                return Either::Left(each);
            }
            (Replication::NetworkTopology(factors), Some(name)) => factors.get(name).copied().unwrap_or(0),
            (Replication::NetworkTopology(factors), None) => factors.values().sum(),
            // As in Cassandra, a local level then wants a quorum of the whole factor from one datacenter.
            (Replication::Simple(factor), _) => *factor,
            (Replication::Other, _) => 0,
        };
        let required = match self.consistency {
            Any | One | LocalOne => 1,
            Two => 2,
            Three => 3,
            All => factor,
            Quorum | LocalQuorum | EachQuorum | Serial | LocalSerial => factor / 2 + 1,
        };
        Either::Right(std::iter::once(Demand { datacenter, required }))
    }

    /// Refuses a request for which too few replicas are known to be up.
    pub(super) fn ensure_available<'m>(self, replicas: impl Iterator<Item = &'m Member> + Clone) -> Result<()> {
        let consistency = self.consistency;
        for demand in self.demands().filter(|_| consistency != Consistency::Any) {
            let counted = replicas.clone().filter(|replica| demand.counts(replica));
            // Paxos reckons with the replicas that exist, not with the replication factor.
            let required = if consistency.is_serial() { counted.clone().count() / 2 + 1 } else { demand.required };
            let alive = counted.filter(|replica| self.coordinator.sees(replica)).count();
            if alive < required {
                let place = demand.datacenter.filter(|_| consistency == Consistency::EachQuorum);
                let place = place.map(|name| format!(" in DC {name}")).unwrap_or_default();
                let kind = ErrorKind::Unavailable { consistency, required: required as i32, alive: alive as i32 };
                return Err(ServerError::new(kind, format!("Cannot achieve consistency level {consistency}{place}")));
            }
        }
        Ok(())
    }

    /// The replicas that meet the level soonest, the nearest first among equals, and how long the last of them takes.
    /// If there are too few within the timeout, how far they got.
    pub(super) fn fastest<'m>(
        self,
        replicas: impl Iterator<Item = &'m Member>,
        timeout: Duration,
    ) -> std::result::Result<(Vec<&'m Member>, Duration), Acknowledgements> {
        let own = self.coordinator;
        let mut answering =
            replicas.filter(|replica| own.round_trip(replica).is_some_and(|time| time < timeout)).collect_vec();
        answering.sort_by_key(|replica| {
            let is_remote = replica.location.datacenter != own.location.datacenter;
            (own.round_trip(replica), replica.id != own.id, is_remote, replica.location != own.location)
        });
        let mut required = 0;
        for demand in self.demands() {
            let mut seen = 0;
            answering.retain(|replica| {
                seen += usize::from(demand.counts(replica));
                !demand.counts(replica) || seen <= demand.required
            });
            required += demand.required;
        }
        answering.retain(|replica| self.demands().any(|demand| demand.counts(replica)));
        if answering.len() < required {
            let (received, required) = (answering.len() as i32, required as i32);
            return Err(Acknowledgements { consistency: self.consistency, received, required });
        }
        let time = answering.last().and_then(|slowest| own.round_trip(slowest)).unwrap_or_default();
        Ok((answering, time))
    }
}
