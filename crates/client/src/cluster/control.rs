//! The control connection: one for each cluster, which reads the topology, hears events and fails over.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use cassandra_protocol::request::Request;
use cassandra_protocol::response::{Event, EventType, SchemaTarget, StatusChange};
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::discovery::{Discovered, discover, read_keyspaces};
use crate::config::ContactPoint;
use crate::connection::{self, Endpoint, Transport, within};
use crate::engine::{ClusterId, Link};
use crate::policy::jittered;
use crate::reactor::random_fraction;
use crate::{Config, ConnectionError, NodeFailure};

/// How long a candidate has to itself before the next is tried beside it.
const HEAD_START: Duration = Duration::from_millis(250);

/// The least pause between attempts to connect, however urgently requests want one.
pub(crate) const MIN_PAUSE: Duration = Duration::from_millis(100);

/// Every client hears of a change at once, so each waits up to this long before it reads the topology again.
const REFRESH_DELAY: Duration = Duration::from_millis(200);

/// Events can be lost, and a joining node is announced before its row is complete.
const REFRESH_INTERVAL: Duration = Duration::from_secs(300);

pub(crate) struct Control {
    pub(crate) link: Link,
    pub(crate) cluster: ClusterId,
    pub(crate) config: Arc<Config>,
    /// Cuts the pause between attempts short, because requests are waiting.
    pub(crate) urge: Arc<Notify>,
}

struct Established {
    transport: Transport,
    endpoint: Endpoint,
    discovered: Discovered,
}

enum Candidate {
    Name(ContactPoint),
    Endpoint(Endpoint),
}

enum Progress {
    Resolved(Vec<Endpoint>),
    Established(Box<Established>),
}

impl Control {
    /// Runs until it is aborted, or until the cluster's first connection has failed.
    pub(crate) async fn run(self) {
        let mut failed_rounds = 0;
        loop {
            match self.link.urgently(self.establish()).await {
                Ok(Established { mut transport, endpoint, discovered }) => {
                    failed_rounds = 0;
                    tracing::debug!(
                        "control connection to {endpoint}, on protocol version {}",
                        transport.version() as u8
                    );
                    self.link.with(|engine| engine.control_connected(self.cluster, discovered));
                    let Err(cause) = self.serve(&mut transport, &endpoint).await;
                    tracing::info!("lost the control connection to {endpoint}: {cause}");
                    self.link.with(|engine| engine.control_lost(self.cluster));
                    sleep(MIN_PAUSE.mul_f64(random_fraction())).await;
                }
                Err(failures) => {
                    failed_rounds += 1;
                    if !self.link.with(|engine| engine.control_failed(self.cluster, failures)) {
                        return;
                    }
                    sleep(jittered(MIN_PAUSE)).await;
                    let _ = timeout(self.config.reconnection.delay(failed_rounds), self.urge.notified()).await;
                }
            }
        }
    }

    /// The nodes that we know, and then the contact points, whose names may have new addresses by now.
    fn candidates(&self) -> VecDeque<Candidate> {
        let known = self.link.with(|engine| engine.control_candidates(self.cluster));
        let mut contact_points = self.config.contact_points.to_vec();
        if self.config.randomize_contact_points && !self.config.balancing.infers_locality() {
            contact_points.sort_by_cached_key(|_| random_fraction().to_bits());
        }
        known.into_iter().map(Candidate::Endpoint).chain(contact_points.into_iter().map(Candidate::Name)).collect()
    }

    /// Tries the candidates in order, each with a head start on the next, so that a silent one delays little.
    async fn establish(&self) -> Result<Established, Vec<NodeFailure>> {
        let mut candidates = self.candidates();
        let mut attempts = FuturesUnordered::new();
        let mut tried = Vec::new();
        let mut failures = Vec::new();
        loop {
            match candidates.pop_front() {
                Some(Candidate::Endpoint(endpoint)) if tried.contains(&endpoint.address) => continue,
                Some(candidate) => {
                    if let Candidate::Endpoint(endpoint) = &candidate {
                        tried.push(endpoint.address);
                    }
                    attempts.push(self.attempt(candidate));
                }
                None if attempts.is_empty() => return Err(failures),
                None => {}
            }
            match timeout(HEAD_START, attempts.next()).await {
                Ok(Some(Ok(Progress::Established(established)))) => return Ok(*established),
                Ok(Some(Ok(Progress::Resolved(endpoints)))) => {
                    endpoints
                        .into_iter()
                        .rev()
                        .for_each(|endpoint| candidates.push_front(Candidate::Endpoint(endpoint)));
                }
                Ok(Some(Err(failure))) => failures.push(failure),
                Ok(None) | Err(_) => {}
            }
        }
    }

    async fn attempt(&self, candidate: Candidate) -> Result<Progress, NodeFailure> {
        let limit = self.config.connect_timeout;
        match candidate {
            Candidate::Name(point) => within(limit, connection::resolve(&point, self.config.port))
                .await
                .map(Progress::Resolved)
                .map_err(|cause| NodeFailure { node: point.to_string(), cause }),
            Candidate::Endpoint(endpoint) => within(limit, self.connect(&endpoint))
                .await
                .map(|established| Progress::Established(established.into()))
                .map_err(|cause| NodeFailure { node: endpoint.to_string(), cause }),
        }
    }

    async fn connect(&self, endpoint: &Endpoint) -> Result<Established, ConnectionError> {
        if self.config.balancing.denies(endpoint.address) {
            return Err(ConnectionError::Denied);
        }
        let mut transport = connection::open(&self.config, endpoint, self.config.protocol_version, None).await?;
        // Registering first leaves no moment at which a change is neither read nor announced.
        transport
            .exchange([Request::Register(vec![EventType::Topology, EventType::Status, EventType::Schema])])
            .await?;
        let discovered = discover(&mut transport, &self.config, endpoint).await?;
        Ok(Established { transport, endpoint: endpoint.clone(), discovered })
    }

    /// Follows the cluster's changes until the connection fails.
    async fn serve(&self, transport: &mut Transport, endpoint: &Endpoint) -> Result<Infallible, ConnectionError> {
        let patience = self.config.connect_timeout;
        let mut refresh_at = Instant::now() + jittered(REFRESH_INTERVAL);
        loop {
            let mut keyspaces_changed = false;
            for event in transport.events.drain(..) {
                tracing::debug!("{endpoint} reports {event:?}");
                let is_known_node = self.link.with(|engine| engine.handle_event(self.cluster, &event));
                match event {
                    Event::Schema(change) => keyspaces_changed |= change.target == SchemaTarget::Keyspace,
                    Event::Status(StatusChange::Down, _) => {}
                    Event::Status(StatusChange::Up, _) if is_known_node && !self.config.contact_points_only => {}
                    Event::Status(..) | Event::Topology(..) => {
                        refresh_at = refresh_at.min(Instant::now() + jittered(REFRESH_DELAY));
                    }
                }
            }
            if keyspaces_changed {
                let keyspaces = self.link.urgently(within(patience, read_keyspaces(transport))).await?;
                self.link.with(|engine| engine.update_keyspaces(self.cluster, keyspaces));
            } else if Instant::now() >= refresh_at {
                let discovered =
                    self.link.urgently(within(patience, discover(transport, &self.config, endpoint))).await?;
                self.link.with(|engine| engine.update_topology(self.cluster, discovered));
                refresh_at = Instant::now() + jittered(REFRESH_INTERVAL);
            } else {
                self.idle(transport, refresh_at).await?;
            }
        }
    }

    /// Waits for events until `limit`, and probes the connection if it stays quiet or requests find no node.
    async fn idle(&self, transport: &mut Transport, limit: Instant) -> Result<(), ConnectionError> {
        let heartbeat = self.config.heartbeat_interval;
        let until = heartbeat.map_or(limit, |interval| limit.min(Instant::now() + interval));
        let mut urged = pin!(self.urge.notified());
        let mut heard = false;
        let woken = poll_fn(|cx| {
            while let Poll::Ready(message) = transport.poll_receive(cx) {
                transport.keep_event(message?)?;
                heard = true;
            }
            if heard { Poll::Ready(Ok::<_, ConnectionError>(())) } else { urged.poll_unpin(cx).map(Ok) }
        });
        let patience = match timeout_at(until, woken).await {
            Ok(result) => result.map(|()| Some(self.config.connect_timeout))?,
            Err(_) => heartbeat.filter(|_| until < limit),
        };
        if let Some(patience) = patience.filter(|_| !heard) {
            within(patience, transport.exchange([Request::Options])).await?;
        }
        Ok(())
    }
}
