//! Every setting that affects a connection. Equal configurations share their connections.

use std::fmt;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use cassandra_protocol::Version;
use cassandra_protocol::frame::Compression;

use crate::policy::{Balancing, Reconnection};
use crate::tls::Tls;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Config {
    /// Shared, so that the default, which each web request starts from, costs no allocation.
    pub contact_points: Arc<[ContactPoint]>,
    /// For contact points that name none.
    pub port: u16,
    /// Tries the contact points in a random order, unless their order is what decides the local datacenter.
    pub randomize_contact_points: bool,
    /// Never connects to a node that only discovery has named.
    pub contact_points_only: bool,
    /// Where to reach the nodes that advertise an address which is not valid here.
    pub address_translations: Vec<(ContactPoint, ContactPoint)>,
    /// Looks up the nodes' names, for certificates to be checked against.
    pub hostname_resolution: bool,
    pub credentials: Option<Credentials>,
    pub tls: Option<Tls>,
    /// The highest version to offer.
    pub protocol_version: Version,
    pub compression: Option<Compression>,
    pub application_name: Option<String>,
    pub application_version: Option<String>,
    /// Covers the TCP connection and the whole handshake.
    pub connect_timeout: Duration,
    pub tcp_nodelay: bool,
    pub tcp_keepalive: Option<Duration>,
    /// An idle connection is probed this often, and closed when a probe has gone unanswered for as long.
    pub heartbeat_interval: Option<Duration>,
    /// How many connections a pool opens, and how many it may grow to under load.
    pub core_connections: usize,
    pub max_connections: usize,
    pub reconnection: Reconnection,
    pub balancing: Balancing,
}

impl Default for Config {
    fn default() -> Self {
        static LOCALHOST: LazyLock<Arc<[ContactPoint]>> =
            LazyLock::new(|| [ContactPoint { host: "127.0.0.1".to_owned(), port: None }].into());
        Self {
            contact_points: LOCALHOST.clone(),
            port: 9042,
            randomize_contact_points: true,
            contact_points_only: false,
            address_translations: Vec::new(),
            hostname_resolution: false,
            credentials: None,
            tls: None,
            protocol_version: Version::V5,
            compression: None,
            application_name: None,
            application_version: None,
            connect_timeout: Duration::from_secs(5),
            tcp_nodelay: true,
            tcp_keepalive: None,
            heartbeat_interval: Some(Duration::from_secs(30)),
            core_connections: 1,
            max_connections: 2,
            reconnection: Reconnection::default(),
            balancing: Balancing::default(),
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Credentials {
    pub username: Vec<u8>,
    pub password: Vec<u8>,
}

impl fmt::Debug for Credentials {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Credentials").finish_non_exhaustive()
    }
}

/// A host name or an address, perhaps with a port.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ContactPoint {
    pub host: String,
    pub port: Option<u16>,
}

impl ContactPoint {
    /// Reads `host`, `host:port`, an IPv6 address, or one in brackets with or without a port.
    pub fn parse(text: &str) -> Option<Self> {
        let (host, port) = match text.strip_prefix('[') {
            Some(bracketed) => match bracketed.split_once(']')? {
                (host, "") => (host, None),
                (host, rest) => (host, Some(rest.strip_prefix(':')?)),
            },
            None => match text.split_once(':') {
                Some((host, port)) if text.parse::<IpAddr>().is_err() => (host, Some(port)),
                _ => (text, None),
            },
        };
        let port = match port {
            Some(port) => Some(port.parse().ok().filter(|port| *port > 0)?),
            None => None,
        };
        let is_valid = !host.is_empty() && !host.contains(|c: char| c.is_whitespace() || c.is_control() || c == '/');
        is_valid.then(|| Self { host: host.to_owned(), port })
    }

    pub fn ip(&self) -> Option<IpAddr> {
        self.host.parse().ok()
    }

    /// Whether this is `address`, or its IP address alone.
    pub(crate) fn covers(&self, address: SocketAddr) -> bool {
        self.ip() == Some(address.ip()) && self.port.is_none_or(|port| port == address.port())
    }
}

impl fmt::Display for ContactPoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.port {
            Some(port) if self.host.contains(':') => write!(f, "[{}]:{port}", self.host),
            Some(port) => write!(f, "{}:{port}", self.host),
            None => f.write_str(&self.host),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn contact_points_are_read_in_every_spelling() {
        let parse = |text| ContactPoint::parse(text).map(|point| (point.host, point.port));
        assert_eq!(parse("db.example"), Some(("db.example".into(), None)));
        assert_eq!(parse("10.0.0.1:9142"), Some(("10.0.0.1".into(), Some(9142))));
        assert_eq!(parse("fe80::1:9042"), Some(("fe80::1:9042".into(), None)));
        assert_eq!(parse("[::1]"), Some(("::1".into(), None)));
        assert_eq!(parse("[::1]:9142"), Some(("::1".into(), Some(9142))));
        for bad in ["", "db:", "db:0", "db:65536", "db:x", "[::1", "[::1]9042", "a b", "tcp://db:9042"] {
            assert_eq!(parse(bad), None, "{bad}");
        }
    }
}
