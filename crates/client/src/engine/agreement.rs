//! After DDL, waits until every live node has the new schema, so that the caller's next statement finds it anywhere.

use std::time::Duration;

use tokio::time::{sleep, timeout};

use super::{ClusterId, Engine, Link, RequestId};
use crate::cluster::{NodeId, schema_versions};
use crate::policy::Distance;
use crate::{Execution, Options, Reply, Returned};

const MAX_WAIT: Duration = Duration::from_secs(10);

/// The pause between checks doubles from the first to the last.
const PAUSES: (Duration, Duration) = (Duration::from_millis(5), Duration::from_millis(200));

impl Engine {
    pub(super) fn finish_once_agreed(&mut self, id: RequestId, coordinator: NodeId, reply: Reply) {
        let link = self.link();
        let request = &mut self.requests[id];
        let cluster = request.cluster;
        if self.clusters[cluster].topology.nodes.len() == 1 {
            return self.finish(id, Ok(reply));
        }
        request.held_reply = Some(reply.into());
        self.runtime.spawn(async move {
            if timeout(MAX_WAIT, agreement(&link, cluster, coordinator)).await.is_err() {
                tracing::warn!("the nodes did not agree on the schema within {MAX_WAIT:?}");
            }
            link.with(|engine| {
                if let Some(reply) = engine.requests.get_mut(id).and_then(|request| request.held_reply.take()) {
                    engine.finish(id, Ok(*reply));
                }
            });
        });
    }
}

/// Also ends when the coordinator cannot be asked: the statement itself has succeeded.
async fn agreement(link: &Link, cluster: ClusterId, coordinator: NodeId) -> Option<()> {
    let mut pause = PAUSES.0;
    loop {
        let answers = link.with(|engine| {
            let known = engine.clusters.get(cluster)?;
            // Any open connection will do.
            let mut pools = known.topology.nodes.get(coordinator)?.pools.iter();
            let keyspace = pools.find(|pool| !pool.connections.is_empty()).and_then(|pool| pool.keyspace.clone());
            Some(known.peers_table.select_schema_versions().map(|cql| {
                let mut query = Execution::text(cql, Options { page_size: None, ..Options::default() });
                query.keyspace.clone_from(&keyspace);
                engine.ask(cluster, coordinator, query)
            }))
        })?;
        let mut versions = Vec::new();
        for answer in answers {
            let Returned::Rows { rows, .. } = answer.await.ok()?.ok()?.returned else { return None };
            versions.extend(schema_versions(&rows));
        }
        let (_, wanted) = *versions.first()?;
        versions.retain(|(_, version)| *version != wanted);

        let is_agreed = link.with(|engine| {
            let nodes = engine.clusters.get(cluster)?.topology.nodes.iter();
            let lagging: Vec<_> = nodes
                .filter(|(_, node)| node.down.is_none() && node.distance != Distance::Ignored)
                .filter(|(_, node)| versions.iter().any(|(host_id, _)| *host_id == node.host_id))
                .map(|(id, node)| (id, node.pools.iter().all(|pool| pool.connections.is_empty())))
                .collect();
            // A node that we have no connection to may be lagging because it is down.
            for (node, _) in lagging.iter().filter(|(_, is_unconnected)| *is_unconnected && pause == PAUSES.1) {
                engine.open(cluster, *node, &None);
            }
            Some(lagging.is_empty())
        })?;
        if is_agreed {
            return Some(());
        }
        sleep(pause).await;
        pause = (pause * 2).min(PAUSES.1);
    }
}
