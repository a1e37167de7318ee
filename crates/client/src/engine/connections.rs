//! Many requests at once on one connection, each on a stream id of its own.

use std::net::SocketAddr;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use cassandra_protocol::frame::StreamId;
use cassandra_protocol::request::{Extras, Request};
use cassandra_protocol::response::Columns;
use slab::Slab;

use super::{ClusterId, ConnectionId, Engine, RequestId};
use crate::ConnectionError;
use crate::cluster::NodeId;
use crate::connection::{Message, Transport};

const MAX_STREAMS: usize = (StreamId::MAX - Transport::FIRST_STREAM) as usize;

/// A connection with this many unanswered streams that nobody waits for is replaced.
const MAX_ORPHANS: usize = 256;

/// Requests behind a busy connection are written together, but no later than when they come to so many bytes. The
/// more are under way, the longer the server has work without them.
const MIN_COALESCED: usize = 24 << 10;
const MAX_COALESCED: usize = 64 << 10;
const COALESCED_PER_REQUEST: usize = 64;

pub(super) struct Connection {
    pub(super) transport: Transport,
    pub(super) cluster: ClusterId,
    pub(super) node: NodeId,
    pub(super) address: SocketAddr,
    waker: Waker,
    /// An id stays taken until its answer comes, so that a late answer never reaches another request.
    streams: Slab<Attempt>,
    orphans: usize,
    is_unflushed: bool,
    /// It has left its pool, and closes when nobody waits on it.
    pub(super) is_retired: bool,
    heard_at: Instant,
    heartbeat_sent_at: Option<Instant>,
}

/// One sending of a request.
pub(super) struct Attempt {
    /// None for a heartbeat, and once the request has ended without it.
    pub(super) request: Option<RequestId>,
    pub(super) sent_at: Instant,
    /// [`Transport::writes`] when it was queued.
    writes: u64,
    /// The columns that the server was told it need not send.
    pub(super) skipped_columns: Option<Columns>,
}

impl Connection {
    #[inline]
    pub(super) fn in_flight(&self) -> usize {
        self.streams.len()
    }

    /// Queues a message and returns its place among the streams, unless all are taken.
    #[inline]
    pub(super) fn queue(
        &mut self,
        message: &Request<'_>,
        extras: Option<&Extras>,
        request: Option<RequestId>,
        skipped_columns: Option<Columns>,
        now: Instant,
    ) -> Option<usize> {
        if self.streams.len() >= MAX_STREAMS {
            return None;
        }
        let writes = self.transport.writes();
        let slot = self.streams.insert(Attempt { request, sent_at: now, writes, skipped_columns });
        self.orphans += usize::from(request.is_none());
        self.transport.queue(message, slot as StreamId + Transport::FIRST_STREAM, extras);
        Some(slot)
    }

    fn is_finished(&self) -> bool {
        self.is_retired && self.streams.len() == self.orphans
    }
}

impl Engine {
    pub(super) fn insert_connection(&mut self, cluster: ClusterId, node: NodeId, transport: Transport) -> ConnectionId {
        let address = self.clusters[cluster].topology.nodes[node].endpoint.address;
        self.connections.insert_with_key(|id| {
            let waker = self.wakeups.waker_for(id);
            // The first read is what registers the waker with the socket.
            waker.wake_by_ref();
            Connection {
                transport,
                cluster,
                node,
                address,
                waker,
                streams: Slab::new(),
                orphans: 0,
                is_unflushed: false,
                is_retired: false,
                heard_at: self.now,
                heartbeat_sent_at: None,
            }
        })
    }

    /// Writes what was just queued: at once on an idle connection, and with whatever follows behind a busy one.
    #[inline]
    pub(super) fn schedule_flush(&mut self, id: ConnectionId) {
        let connection = &mut self.connections[id];
        let enough = (connection.in_flight() * COALESCED_PER_REQUEST).clamp(MIN_COALESCED, MAX_COALESCED);
        if connection.in_flight() == 1 || connection.transport.queued() >= enough {
            self.flush(id);
        } else if !connection.is_unflushed {
            connection.is_unflushed = true;
            self.unflushed.push(id);
        }
    }

    pub(super) fn flush(&mut self, id: ConnectionId) {
        let Some(connection) = self.connections.get_mut(id) else { return };
        connection.is_unflushed = false;
        if let Poll::Ready(Err(cause)) = connection.transport.poll_flush(&mut Context::from_waker(&connection.waker)) {
            // The server may have said why, or answered earlier requests, before it hung up.
            self.receive(id);
            self.lose_connection(id, cause);
        }
    }

    pub(super) fn receive(&mut self, id: ConnectionId) {
        while let Some(connection) = self.connections.get_mut(id) {
            connection.transport.set_limit(self.budget.message_limit());
            match connection.transport.poll_receive(&mut Context::from_waker(&connection.waker)) {
                Poll::Ready(Ok(message)) => self.deliver(id, message),
                Poll::Ready(Err(cause)) => self.lose_connection(id, cause),
                Poll::Pending if connection.is_finished() => drop(self.connections.remove(id)),
                Poll::Pending => return,
            }
        }
    }

    #[inline]
    fn deliver(&mut self, id: ConnectionId, message: Message) {
        let connection = &mut self.connections[id];
        let slot = (message.stream as usize).wrapping_sub(Transport::FIRST_STREAM as usize);
        let Some(attempt) = connection.streams.try_remove(slot) else {
            return self.lose_connection(id, message.into_fault());
        };
        connection.orphans -= usize::from(attempt.request.is_none());
        connection.heartbeat_sent_at = None;
        // Of the answers that are read together, the first speaks for the node.
        if std::mem::replace(&mut connection.heard_at, self.now) != self.now
            && let Some(node) = self.clusters[connection.cluster].topology.nodes.get_mut(connection.node)
        {
            node.mark_up();
            if attempt.request.is_some() {
                node.latency.record(attended_time(attempt.sent_at, self.now, self.absence), self.now);
            }
        }
        if let Some(request) = attempt.request {
            self.requests[request].attempts.retain(|other| *other != (id, slot));
            self.handle_answer(request, id, attempt.skipped_columns, message.body);
        }
    }

    /// Stops waiting for an attempt's answer. How long it has taken so far still says something of the node.
    pub(super) fn orphan(&mut self, id: ConnectionId, slot: usize) {
        let Some(connection) = self.connections.get_mut(id) else { return };
        let attempt = &mut connection.streams[slot];
        attempt.request = None;
        connection.orphans += 1;
        if let Some(node) = self.clusters[connection.cluster].topology.nodes.get_mut(connection.node) {
            let waited = attended_time(attempt.sent_at, self.now, self.absence);
            if node.latency.average().is_none_or(|average| waited.as_secs_f32() > average) {
                node.latency.record(waited, self.now);
            }
        }
        // Bytes that pile up unwritten mean that the node has stopped reading.
        let is_stalled = !connection.is_unflushed && connection.transport.queued() > MAX_COALESCED;
        if connection.is_retired || connection.orphans >= MAX_ORPHANS || is_stalled {
            self.retire(id);
        }
    }

    pub(crate) fn drop_connections(&mut self) {
        self.connections.clear();
    }

    pub(super) fn retire(&mut self, id: ConnectionId) {
        self.leave_pool(id);
        if self.connections.get(id).is_some_and(Connection::is_finished) {
            self.connections.remove(id);
        }
    }

    fn leave_pool(&mut self, id: ConnectionId) {
        let Some(connection) = self.connections.get_mut(id) else { return };
        connection.is_retired = true;
        if let Some(node) = self.clusters[connection.cluster].topology.nodes.get_mut(connection.node) {
            node.pools.iter_mut().for_each(|pool| pool.connections.retain(|other| *other != id));
        }
    }

    fn lose_connection(&mut self, id: ConnectionId, cause: ConnectionError) {
        self.leave_pool(id);
        let Some(connection) = self.connections.remove(id) else { return };
        tracing::info!("lost a connection to {}: {cause}", connection.address);
        let cluster = &mut self.clusters[connection.cluster];
        if let (ConnectionError::Silent(_), Some(node)) = (&cause, cluster.topology.nodes.get_mut(connection.node)) {
            node.mark_down(cause.clone(), &cluster.config.reconnection, self.now);
        }
        for (slot, attempt) in &connection.streams {
            if let Some(id_of_request) = attempt.request
                && let Some(request) = self.requests.get_mut(id_of_request)
            {
                request.attempts.retain(|other| *other != (id, slot));
                let was_written = attempt.writes != connection.transport.writes();
                self.handle_loss(id_of_request, &connection, was_written, &cause);
            }
        }
    }

    pub(super) fn send_heartbeat(&mut self, id: ConnectionId) {
        let connection = &mut self.connections[id];
        if connection.heartbeat_sent_at.is_none()
            && connection.queue(&Request::Options, None, None, None, self.now).is_some()
        {
            connection.heartbeat_sent_at = Some(self.now);
            self.schedule_flush(id);
        }
    }

    pub(super) fn send_heartbeats(&mut self) {
        let ids: Vec<_> = self.connections.keys().collect();
        for id in ids {
            let Some(connection) = self.connections.get(id) else { continue };
            let Some(interval) = self.clusters[connection.cluster].config.heartbeat_interval else { continue };
            match connection.heartbeat_sent_at {
                Some(sent_at) if self.now >= sent_at + interval => {
                    self.lose_connection(id, ConnectionError::Silent(interval));
                }
                None if self.now >= connection.heard_at + interval => self.send_heartbeat(id),
                _ => {}
            }
        }
    }
}

/// The time since `sent_at`, less that in which the answer may have been lying unread.
#[inline]
fn attended_time(sent_at: Instant, now: Instant, (left, returned): (Instant, Instant)) -> Duration {
    now.saturating_duration_since(sent_at).saturating_sub(returned.saturating_duration_since(left.max(sent_at)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn latency_leaves_out_the_time_that_nobody_was_looking() {
        let start = Instant::now();
        let at = |millis| start + Duration::from_millis(millis);
        assert_eq!(attended_time(at(0), at(1003), (at(2), at(1002))), Duration::from_millis(3));
        assert_eq!(attended_time(at(500), at(1003), (at(2), at(1002))), Duration::from_millis(1));
        assert_eq!(attended_time(at(1010), at(1060), (at(2), at(1002))), Duration::from_millis(50));
    }
}
