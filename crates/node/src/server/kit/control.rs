//! The test kit's commands. Each is complete when it is answered, so a test never has to wait for one to take effect.

use std::error::Error;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use cassandra_protocol::ring::Location;
use itertools::Itertools;
use parking_lot::MutexGuard;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::observer::{Filter, Observations};
use super::rules::Rule;
use crate::cluster::{Checkpoint, Cluster, Condition, NodeId};
use crate::server::Shared;
use crate::server::listener::{self, Dismissal, Listener};
use crate::server::tools::{self, Tool};
use crate::{Node, NodeSpec};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub(in crate::server) struct Control {
    cluster: Arc<Cluster>,
    /// By node id.
    listeners: Vec<Listener>,
    shared: Arc<Shared>,
    checkpoint: Option<Checkpoint>,
    /// How many times the network has been partitioned, which names the sides.
    partitions: u32,
    /// Whether, since the last reset, there has been a fault or a rule.
    is_disturbed: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Command {
    Nodes,
    Fault(Vec<NodeId>, Fault),
    Join { datacenter: String, rack: String },
    Leave(NodeId),
    Readdress(NodeId, Option<IpAddr>),
    AdvanceClock { millis: u64 },
    DropHints,
    Tool(NodeId, Tool),
    Replicas { keyspace: String, table: String, key: Vec<String> },
    StoredPartitions { node: NodeId, keyspace: String, table: String },
    AddRule(Rule),
    ClearRules(Vec<NodeId>),
    Received(Filter),
    CountReceived(Filter),
    ClearReceived(Vec<NodeId>),
    Checkpoint,
    Reset,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Fault {
    Stop,
    Kill,
    Pause,
    Slow { millis: u32 },
    Isolate,
    CutOff,
    DropConnections,
    ForgetPrepared,
    Resume,
}

/// A hundred years, well short of where a clock's microseconds overflow.
const FURTHEST_ADVANCE: Duration = Duration::from_secs(100 * 365 * 24 * 60 * 60);

impl Control {
    pub(in crate::server) fn new(cluster: Arc<Cluster>, listeners: Vec<Listener>, shared: Arc<Shared>) -> Control {
        Control { cluster, listeners, shared, checkpoint: None, partitions: 0, is_disturbed: false }
    }

    pub(in crate::server) async fn obey(&mut self, line: &str) -> String {
        let outcome = match serde_json::from_str(line) {
            Ok(command) => self.run(command).await,
            Err(error) => Err(error.into()),
        };
        outcome.map_or_else(|error| json!({ "error": error.to_string() }), |answer| json!({ "ok": answer })).to_string()
    }

    async fn run(&mut self, command: Command) -> Result<Json> {
        match command {
            Command::Nodes => return Ok(self.describe_nodes()),
            Command::Fault(nodes, fault) => self.inflict(&nodes, fault).await?,
            Command::Join { datacenter, rack } => return Ok(self.join(Location { datacenter, rack })?.into()),
            Command::Leave(node) => {
                self.node(node)?;
                self.cluster.leave(node)?;
                self.is_disturbed = true;
                self.listeners[node].close(Dismissal::Close).await;
            }
            Command::Readdress(node, ip) => {
                let address = self.free_address(ip, self.node(node)?.address().port());
                let socket = listener::bind(address).map_err(|cause| format!("Cannot listen on {address}: {cause}"))?;
                self.inflict(&[node], Fault::Stop).await?;
                self.cluster.readdress(node, socket.local_addr()?);
                self.listeners[node].reserve(socket);
                self.inflict(&[node], Fault::Resume).await?;
                self.cluster.announce_joined(node);
            }
            Command::AdvanceClock { millis } => {
                let by = Some(Duration::from_millis(millis)).filter(|by| *by <= FURTHEST_ADVANCE);
                self.cluster.clock.advance(by.ok_or("The clock moves by at most 100 years")?);
            }
            Command::DropHints => {
                self.cluster.topology().nodes().try_for_each(|member| member.hints.retain(|_| false))?
            }
            Command::Tool(node, tool) => return Ok(tool.run(self.node(node)?)?.into()),
            Command::Replicas { keyspace, table, key } => {
                return Ok(
                    tools::replicas(&self.cluster.topology(), &self.cluster.schema(), &keyspace, &table, &key)?.into()
                );
            }
            Command::StoredPartitions { node, keyspace, table } => {
                let (node, table) =
                    (self.node(node)?.id, self.cluster.schema().existing_table(&keyspace, &table)?.1.id);
                return Ok(self.cluster.topology().members[node].replica.partitions(table)?.len().into());
            }
            Command::AddRule(rule) => {
                self.is_disturbed = true;
                self.observations()?.rules.push(rule);
            }
            Command::ClearRules(nodes) => self.observations()?.rules.retain_mut(|rule| {
                rule.filter.nodes.retain(|node| !nodes.contains(node));
                !rule.filter.nodes.is_empty()
            }),
            Command::Received(filter) => return Ok(json!(self.observations()?.received(&filter)?.collect_vec())),
            Command::CountReceived(filter) => return Ok(self.observations()?.received(&filter)?.count().into()),
            Command::ClearReceived(nodes) => self.observations()?.clear_received(&nodes),
            Command::Checkpoint => self.checkpoint = Some(self.cluster.checkpoint()?),
            Command::Reset => self.reset().await?,
        }
        Ok(Json::Null)
    }

    fn node(&self, id: NodeId) -> Result<&Node> {
        let is_member = self.cluster.topology().nodes().any(|member| member.id == id);
        if is_member {
            Ok(self.listeners[id].node())
        } else {
            Err(format!("Node {} is not in the ring", id + 1).into())
        }
    }

    fn observations(&self) -> Result<MutexGuard<'_, Observations>> {
        Ok(self.shared.observer.as_ref().ok_or("This cluster does not observe requests")?.0.lock())
    }

    fn describe_nodes(&self) -> Json {
        let topology = self.cluster.topology();
        let nodes = topology.members.iter().zip(&self.listeners).map(|(member, listener)| {
            let (accepted, open) = listener.connections();
            json!({
                "host": member.address.ip(),
                "port": member.address.port(),
                "datacenter": member.location.datacenter,
                "rack": member.location.rack,
                "hasLeft": member.has_left(),
                "hints": member.hints.count(),
                "accepted": accepted,
                "open": open,
            })
        });
        nodes.collect()
    }

    /// Ports open before peers announce a node, and close before they announce its loss, so no event is ahead of the facts.
    async fn inflict(&mut self, nodes: &[NodeId], fault: Fault) -> Result<()> {
        nodes.iter().try_for_each(|id| self.node(*id).map(drop))?;
        self.is_disturbed = true;
        self.partitions += 1;
        for id in nodes {
            let listener = &mut self.listeners[*id];
            match fault {
                Fault::Stop => listener.close(Dismissal::Close).await,
                Fault::Kill => listener.close(Dismissal::Reset).await,
                Fault::DropConnections => listener.dismiss_clients(Dismissal::Reset).await,
                Fault::ForgetPrepared => self.cluster.topology().members[*id].prepared.clear(),
                Fault::Resume => listener.open()?,
                Fault::Pause | Fault::Slow { .. } | Fault::Isolate | Fault::CutOff => {}
            }
        }
        let side = self.partitions;
        let change = |condition: &mut Condition| match fault {
            Fault::Stop | Fault::Kill => condition.is_stopped = true,
            Fault::Pause => condition.is_paused = true,
            Fault::Slow { millis } => condition.delay = Duration::from_millis(millis.into()),
            Fault::Isolate => condition.side = side,
            Fault::CutOff => (condition.side, condition.is_cut_off_from_clients) = (side, true),
            Fault::Resume => *condition = Condition::default(),
            Fault::DropConnections | Fault::ForgetPrepared => {}
        };
        let follow = |only_if_silent: bool| {
            for id in nodes {
                let mut condition = self.cluster.topology().members[*id].condition;
                change(&mut condition);
                if condition.is_silent_to_clients() || !only_if_silent {
                    self.listeners[*id].follow(condition);
                }
            }
        };
        // A node that falls silent must not get a last word in, such as that all its peers are down.
        follow(true);
        self.cluster.change_condition(nodes, change)?;
        follow(false);
        Ok(())
    }

    fn join(&mut self, location: Location) -> Result<NodeId> {
        let address = self.free_address(None, self.listeners[0].node().address().port());
        let socket = listener::bind(address).map_err(|cause| format!("Cannot listen on {address}: {cause}"))?;
        let spec = NodeSpec { address: socket.local_addr()?, location, tokens: Vec::new() };
        let id = self.cluster.join(spec)?;
        self.is_disturbed = true;
        self.listeners.push(Listener::new(Node { cluster: self.cluster.clone(), id }, socket, self.shared.clone()));
        self.listeners[id].open()?;
        self.cluster.announce_joined(id);
        Ok(id)
    }

    /// The given address, or else the next on loopback, or else another port where the nodes share their address.
    fn free_address(&self, wanted: Option<IpAddr>, port: u16) -> SocketAddr {
        let used = self.cluster.topology().members.iter().map(|member| member.address.ip()).collect_vec();
        let highest = used.iter().copied().max().unwrap_or(Ipv4Addr::LOCALHOST.into());
        let ip = wanted.unwrap_or(match highest {
            IpAddr::V4(ip) if ip.is_loopback() && used.iter().all_unique() => Ipv4Addr::from(ip.to_bits() + 1).into(),
            shared => shared,
        });
        SocketAddr::new(ip, if used.contains(&ip) { 0 } else { port })
    }

    async fn reset(&mut self) -> Result<()> {
        if self.is_disturbed {
            // Requests that a silent node has not read yet must not land in the next test.
            for listener in &self.listeners {
                listener.dismiss_clients(Dismissal::Close).await;
            }
            let nodes = self.cluster.topology().nodes().map(|member| member.id).collect_vec();
            self.inflict(&nodes, Fault::Resume).await?;
        }
        self.is_disturbed = false;
        self.cluster.clock.rewind();
        self.cluster.restore(self.checkpoint.as_ref().ok_or("There is no checkpoint")?)?;
        *self.observations()? = Observations::default();
        self.listeners.iter().for_each(Listener::clear_count);
        Ok(())
    }
}
