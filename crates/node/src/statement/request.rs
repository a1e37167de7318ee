//! Runs a plan with the values and options of one request.

use cassandra_protocol::request::Parameters;
use cassandra_protocol::response::{Failures, QueryResult};
use cassandra_protocol::wire;
use itertools::Itertools;

use super::{Action, Batch, BatchItem, Plan, describe};
use crate::coordinator::Coordinator;
use crate::error::{Result, ensure};
use crate::expression::Scope;
use crate::{ClientState, ddl};

/// One execution of a plan.
pub(crate) struct Request<'a> {
    pub coordinator: Coordinator<'a>,
    pub parameters: &'a Parameters<'a>,
    pub scope: Scope<'a>,
    pub warnings: &'a mut Vec<String>,
}

impl<'r> Request<'r> {
    pub(crate) fn new(
        coordinator: Coordinator<'r>,
        values: &'r [wire::Value<'r>],
        warnings: &'r mut Vec<String>,
        parameters: &'r Parameters<'r>,
    ) -> Result<Request<'r>> {
        ensure!(parameters.page_size != Some(0), Protocol: "The page size cannot be 0");
        let (least, most) = (i64::MIN, i64::MAX);
        ensure!(
            parameters.timestamp != Some(least),
            Protocol: "Out of bound timestamp, must be in [{}, {most}] (got {least})",
            least + 1
        );
        let clock = &coordinator.cluster.clock;
        let now = parameters.now_in_seconds.map_or_else(|| clock.millis() / 1000, i64::from);
        let scope = Scope { values, clock, now, row: None, aggregates: &[] };
        Ok(Request { coordinator, parameters, scope, warnings })
    }

    /// This node as the one replica that failed, for a reason by its code.
    pub(super) fn own_failure(&self, reason: u16) -> Failures {
        Failures { count: 1, reasons: vec![(self.coordinator.local.address.ip(), reason)] }
    }
}

impl Plan {
    pub(crate) fn run(
        &self,
        coordinator: Coordinator<'_>,
        values: &[wire::Value<'_>],
        client: &mut ClientState,
        parameters: &Parameters<'_>,
    ) -> Result<QueryResult> {
        let schema = coordinator.schema;
        let request = &mut Request::new(coordinator, values, &mut client.warnings, parameters)?;
        match &self.action {
            Action::Select(select) => select.run(request).map(QueryResult::from),
            Action::Write(write) => {
                Batch { kind: None, timestamp: None, items: &[BatchItem { write, values }] }.run(request)
            }
            Action::Batch { kind, timestamp, writes } => {
                let items = writes.iter().map(|write| BatchItem { write, values }).collect_vec();
                Batch { kind: Some(*kind), timestamp: timestamp.as_ref(), items: &items }.run(request)
            }
            Action::Use(keyspace) => {
                ensure!(schema.keyspace(keyspace).is_some(), "Keyspace '{keyspace}' does not exist");
                client.keyspace = Some(keyspace.clone());
                Ok(QueryResult::SetKeyspace(keyspace.clone()))
            }
            Action::Truncate { keyspace, table } => {
                let (keyspace, table) = schema.existing_table(keyspace, table)?;
                ddl::ensure_modifiable(keyspace)?;
                coordinator.truncate(table).map(|()| QueryResult::Void)
            }
            Action::Ddl { keyspace, ddl } => {
                coordinator.cluster.change_schema(coordinator.topology, keyspace, ddl, request.warnings)
            }
            Action::Describe(target) => {
                // As in Cassandra, the keyspace of a v5 request does not count here.
                let keyspace = client.keyspace.as_deref();
                describe::run(target, &coordinator, keyspace, parameters).map(QueryResult::from)
            }
        }
    }
}
