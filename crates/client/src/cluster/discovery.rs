//! Asks one node about its cluster.

use std::net::SocketAddr;

use cassandra_protocol::request::{Parameters, Request};
use cassandra_protocol::response::{ErrorKind, QueryResult, Response, Rows};
use cassandra_protocol::{DecodeError, Version};
use futures_util::future::join_all;

use super::system::{self, Keyspaces, NodeRow, PeersTable};
use crate::config::ContactPoint;
use crate::connection::{self, Endpoint, Transport};
use crate::{Config, ConnectionError};

/// A cluster as one of its nodes describes it.
pub(crate) struct Discovered {
    /// The node that was asked comes first.
    pub(crate) members: Vec<Member>,
    /// How many rows of the peers table were of no use.
    pub(crate) skipped: usize,
    pub(crate) keyspaces: Keyspaces,
    pub(crate) version: Version,
    pub(crate) peers_table: PeersTable,
}

pub(crate) struct Member {
    pub(crate) row: NodeRow,
    pub(crate) endpoint: Endpoint,
    /// The entries of the allow and deny lists that mean this node.
    pub(crate) listed_as: Vec<ContactPoint>,
    /// With [`Config::contact_points_only`], whether it is one.
    pub(crate) is_reachable: bool,
}

fn query(cql: &str) -> Request<'_> {
    Request::Query { cql, parameters: Parameters::default() }
}

/// The rows of a system table, or none if the server has no such table or does not let us read it.
fn optional_rows(response: Response) -> Result<Option<Rows>, ConnectionError> {
    match response {
        Response::Result(QueryResult::Rows(rows)) => Ok(Some(*rows)),
        Response::Error(error) => match *error.kind {
            ErrorKind::Overloaded | ErrorKind::IsBootstrapping | ErrorKind::ReadTimeout { .. } => Err(error.into()),
            _ => Ok(None),
        },
        _ => Err(DecodeError::Invalid("a system table was answered without rows").into()),
    }
}

pub(super) async fn read_keyspaces(transport: &mut Transport) -> Result<Keyspaces, ConnectionError> {
    let [keyspaces] = transport.exchange([query(system::KEYSPACES)]).await?;
    Ok(system::keyspaces(&optional_rows(keyspaces)?.unwrap_or_default()))
}

pub(super) async fn discover(
    transport: &mut Transport,
    config: &Config,
    asked: &Endpoint,
) -> Result<Discovered, ConnectionError> {
    let mut peers_table = PeersTable::V2;
    let queries = [system::LOCAL, peers_table.select_all(), system::KEYSPACES].map(query);
    let [local, peers, keyspaces] = transport.exchange(queries).await?.map(optional_rows);
    let (local, mut peers) = (local?.unwrap_or_default(), peers?);
    if peers.is_none() {
        peers_table = PeersTable::V1;
        let [answer] = transport.exchange([query(peers_table.select_all())]).await?;
        peers = optional_rows(answer)?;
    }

    let port = asked.address.port();
    let own = system::nodes(&local, port).into_iter().next();
    let own = own.ok_or(DecodeError::Invalid("system.local has no row"))?;
    // The node that was asked is reached as it just was, whatever it advertises.
    let mut members = vec![Member::new(own, asked.clone())];
    let mut skipped = 0;
    for row in system::nodes(&peers.unwrap_or_default(), port) {
        let is_known = |known: &Member| known.row.host_id == row.host_id || known.row.advertised == row.advertised;
        match row.advertised {
            Some(address) if row.host_id.is_some() && row.has_tokens && !members.iter().any(is_known) => {
                members.push(Member::new(row, translate(config, address).await));
            }
            _ => skipped += 1,
        }
    }
    if !system::uses_murmur3(&local) {
        members.iter_mut().for_each(|member| member.row.tokens.clear());
    }
    apply_lists(config, &mut members).await;
    let keyspaces = system::keyspaces(&keyspaces?.unwrap_or_default());
    Ok(Discovered { members, skipped, keyspaces, version: transport.version(), peers_table })
}

impl Member {
    fn new(row: NodeRow, endpoint: Endpoint) -> Self {
        Self { row, endpoint, listed_as: Vec::new(), is_reachable: true }
    }
}

async fn translate(config: &Config, advertised: SocketAddr) -> Endpoint {
    let Some((_, target)) = config.address_translations.iter().find(|(from, _)| from.covers(advertised)) else {
        return advertised.into();
    };
    match connection::resolve(target, advertised.port()).await {
        Ok(endpoints) => endpoints.into_iter().next().unwrap_or_else(|| advertised.into()),
        Err(error) => {
            tracing::warn!("cannot translate {advertised} to {target}: {error}");
            advertised.into()
        }
    }
}

/// Matches the members against the settings that name hosts, which takes resolving those names.
async fn apply_lists(config: &Config, members: &mut [Member]) {
    let hosts = &config.balancing.hosts;
    for entry in hosts.allowed.iter().chain(&hosts.denied) {
        let endpoints = connection::resolve(entry, config.port).await.unwrap_or_default();
        let covers = |address: SocketAddr| {
            endpoints.iter().any(|listed| listed.address.ip() == address.ip())
                && entry.port.is_none_or(|port| port == address.port())
        };
        for member in &mut *members {
            if covers(member.endpoint.address) || member.row.advertised.is_some_and(covers) {
                member.listed_as.push(entry.clone());
            }
        }
    }
    if config.contact_points_only {
        identify_contact_points(config, members).await;
    }
}

/// Finds the member behind each contact point. One whose address no member has, as behind a forwarded port, is asked.
async fn identify_contact_points(config: &Config, members: &mut [Member]) {
    let resolved = join_all(config.contact_points.iter().map(|point| connection::resolve(point, config.port))).await;
    members[1..].iter_mut().for_each(|member| member.is_reachable = false);
    let mut unknown = Vec::new();
    for endpoint in resolved.into_iter().flatten().flatten() {
        match members.iter_mut().find(|member| member.endpoint.address == endpoint.address) {
            Some(member) => (member.endpoint, member.is_reachable) = (endpoint, true),
            None => unknown.push(endpoint),
        }
    }
    let ask = async |endpoint: &Endpoint| {
        let mut transport = connection::open(config, endpoint, config.protocol_version, None).await?;
        let [local] = transport.exchange([query(system::LOCAL)]).await?;
        Ok(system::nodes(&optional_rows(local)?.unwrap_or_default(), 0).pop().and_then(|row| row.host_id))
    };
    // This is part of a handshake that must itself end within the connect timeout.
    let patience = config.connect_timeout / 5;
    let host_ids = join_all(unknown.iter().map(|endpoint| connection::within(patience, ask(endpoint)))).await;
    for (endpoint, host_id) in unknown.into_iter().zip(host_ids) {
        let Ok(host_id @ Some(_)) = host_id else { continue };
        if let Some(member) = members[1..].iter_mut().find(|member| member.row.host_id == host_id) {
            (member.endpoint, member.is_reachable) = (endpoint, true);
        }
    }
}
