//! What the client knows of one cluster: its nodes, its ring, and which node a request should go to.

pub(crate) mod control;
mod discovery;
mod node;
mod plan;
mod system;
mod topology;

pub(crate) use discovery::Discovered;
pub(crate) use node::{Node, NodeId, Pool};
pub(crate) use plan::{Choice, Plan};
pub(crate) use system::{Keyspaces, PeersTable, schema_versions};
pub(crate) use topology::Topology;
