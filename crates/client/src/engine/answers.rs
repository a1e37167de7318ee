//! What follows from an answer, or from a connection lost before it came.

use std::net::SocketAddr;

use cassandra_protocol::DecodeError;
use cassandra_protocol::response::{Columns, ErrorKind, Extras, QueryResult, Response, Rows, ServerError};

use super::connections::Connection;
use super::{ConnectionId, Engine, RequestId};
use crate::cluster::NodeId;
use crate::connection::Unreadable;
use crate::policy::{Decision, may_have_applied};
use crate::{ConnectionError, Error, Kind, Reply, Returned, Statement, Work};

/// How often one request has its statements prepared again before the server's word stands.
const MAX_REPREPARATIONS: u8 = 5;

impl Engine {
    #[inline]
    pub(super) fn handle_answer(
        &mut self,
        id: RequestId,
        connection: ConnectionId,
        skipped_columns: Option<Columns>,
        body: Result<(Response, Option<Box<Extras>>), Unreadable>,
    ) {
        let Connection { node, address, cluster, .. } = self.connections[connection];
        let malformed = |cause| Err(Error::Malformed { node: address, cause });
        let unfitting = || malformed(DecodeError::Invalid("the answer does not fit the request"));
        let (result, extras) = match body {
            Ok((Response::Result(result), extras)) => (result, extras),
            Ok((Response::Error(error), _)) => return self.handle_error(id, node, address, error),
            Ok(_) => return self.finish(id, unfitting()),
            Err(Unreadable::Malformed(cause)) => return self.finish(id, malformed(cause)),
            Err(Unreadable::Skipped(size)) => return self.finish(id, Err(Error::OutOfMemory(size))),
        };
        let reply = |returned| Reply { returned, extras, coordinator: Some(address), unclaimed: None };
        let request = &self.requests[id];
        let outcome = match result {
            QueryResult::Prepared(described) => {
                self.describe(id, *described).map_or_else(unfitting, |prepared| Ok(Returned::Prepared(prepared).into()))
            }
            _ if matches!(request.execution.work, Work::Prepare(_)) => unfitting(),
            QueryResult::Void => Ok(reply(Returned::Nothing)),
            QueryResult::Rows(mut rows) => match self.complete_columns(id, &mut rows, skipped_columns) {
                Ok(()) => Ok(reply(Returned::Rows { rows, next: None })),
                Err(cause) => malformed(cause),
            },
            QueryResult::SetKeyspace(keyspace) => {
                // A USE that we recognised ran in its own keyspace's pool. Any other has spoilt its connection.
                if request.kind != Kind::Use || request.pool().as_deref() != Some(&keyspace) {
                    self.retire(connection);
                }
                Ok(reply(Returned::Keyspace(keyspace.into())))
            }
            QueryResult::SchemaChange(change) => {
                self.note_schema_change(cluster, &change);
                return self.finish_once_agreed(id, node, reply(Returned::Nothing));
            }
        };
        self.finish(id, outcome);
    }

    /// Gives a page the columns that the server was told to skip, or takes note of new ones.
    #[inline]
    fn complete_columns(
        &mut self,
        id: RequestId,
        rows: &mut Rows,
        skipped: Option<Columns>,
    ) -> Result<(), DecodeError> {
        let metadata = &mut rows.metadata;
        let request = &self.requests[id];
        match (&metadata.columns, &metadata.new_metadata_id, &request.execution.work) {
            (Some(columns), Some(new_id), Work::Statement(Statement::Bound { prepared, .. })) if skipped.is_some() => {
                self.clusters[request.cluster].statements.update_result(prepared, new_id.clone(), columns.clone());
            }
            (Some(_), ..) => {}
            (None, ..) => {
                let fitting = skipped.filter(|columns| columns.len() == metadata.column_count);
                metadata.columns =
                    Some(fitting.ok_or(DecodeError::Invalid("a result does not say what its columns are"))?);
            }
        }
        Ok(())
    }

    #[cold]
    fn handle_error(&mut self, id: RequestId, node: NodeId, address: SocketAddr, mut error: ServerError) {
        let request = &mut self.requests[id];
        let is_prepared = |statement: &Statement| matches!(statement, Statement::Bound { .. });
        if matches!(*error.kind, ErrorKind::Unprepared { .. })
            && request.repreparations < MAX_REPREPARATIONS
            && request.execution.work.statements().iter().any(is_prepared)
        {
            request.repreparations += 1;
            return self.prepare(id, Some(node));
        }
        if let (Some(refusal), ErrorKind::Invalid) = (&request.keyspace_refusal, &*error.kind) {
            error.message = format!("{} (the session's keyspace cannot be used: {refusal})", error.message);
        }
        let options = &request.execution.options;
        let decision =
            options.retry.on_error(&error.kind, options.consistency, request.is_idempotent(), request.has_retried);
        let outcome_unknown = request.is_write() && may_have_applied(&error.kind);
        self.act_on(id, decision, node, Error::Server { error, node: address, outcome_unknown });
    }

    pub(super) fn handle_loss(&mut self, id: RequestId, lost: &Connection, was_written: bool, cause: &ConnectionError) {
        let request = &mut self.requests[id];
        let decision = if was_written {
            request.execution.options.retry.on_lost_connection(request.is_idempotent())
        } else {
            Decision::NextNode
        };
        // A server that closes an idle connection just as it is used is not down, so it gets one more chance.
        if decision == Decision::NextNode && request.times_sent == 1 {
            request.plan.tried.retain(|node| *node != lost.node);
            request.plan.rotation = request.plan.rotation.wrapping_add(1);
        }
        let outcome_unknown = was_written && request.is_write();
        self.act_on(
            id,
            decision,
            lost.node,
            Error::ConnectionLost { node: lost.address, cause: cause.clone(), outcome_unknown },
        );
    }

    fn act_on(&mut self, id: RequestId, decision: Decision, node: NodeId, error: Error) {
        let request = &mut self.requests[id];
        if decision == Decision::Fail {
            return self.finish(id, Err(error));
        }
        if request.execution.options.retry.logging {
            tracing::info!("retrying ({decision:?}) after: {}", error.summary());
        }
        request.has_retried |= decision != Decision::NextNode;
        // That an earlier attempt may have been applied must not be hidden by a later, harmless error.
        if error.is_outcome_unknown() || !request.last_error.as_ref().is_some_and(|last| last.is_outcome_unknown()) {
            request.last_error = Some(error.into());
        }
        match decision {
            Decision::SameNodeOnce(consistency) => {
                request.execution.options.consistency = consistency;
                // So that the plan leads there again if the statement must first be prepared anew.
                request.plan.tried.retain(|tried| *tried != node);
                if self.ensure_prepared(id) {
                    self.route(id, Some(node));
                }
            }
            _ => self.dispatch(id),
        }
    }
}
