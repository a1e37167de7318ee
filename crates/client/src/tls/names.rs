//! Whether a certificate is for the node that was meant.

use std::fmt;
use std::io;
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};

use rustls::pki_types::{DnsName, ServerName};

use super::TlsError;
use super::certificate::Certificate;
use crate::Config;
use crate::connection::{Endpoint, on_own_thread};

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Name {
    Address(IpAddr),
    /// In lower case, without a final dot.
    Host(String),
}

impl Name {
    pub(super) fn of(text: &str) -> Self {
        text.parse::<IpAddr>().map_or_else(|_| Self::host(text), Self::from)
    }

    pub(super) fn host(name: &str) -> Self {
        Self::Host(name.trim_end_matches('.').to_ascii_lowercase())
    }

    /// A wildcard stands for exactly the first label, above a domain of at least two (RFC 9525, section 6.3).
    fn covers(&self, wanted: &Self) -> bool {
        match (self, wanted) {
            (Self::Host(pattern), Self::Host(host)) if let Some(domain) = pattern.strip_prefix("*.") => {
                domain.contains('.') && host.split_once('.').is_some_and(|(_, rest)| rest == domain)
            }
            _ => self == wanted,
        }
    }
}

impl From<IpAddr> for Name {
    fn from(address: IpAddr) -> Self {
        Self::Address(address.to_canonical())
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Address(address) => write!(f, "IP:{address}"),
            Self::Host(name) => write!(f, "DNS:{}", name.escape_debug()),
        }
    }
}

/// The name that gave the node's address, and then those of the contact points, which stand for the whole cluster.
fn configured<'a>(config: &'a Config, endpoint: &'a Endpoint) -> impl Iterator<Item = &'a str> {
    let contact_points = config.contact_points.iter().filter(|point| point.ip().is_none());
    endpoint.name.as_deref().into_iter().chain(contact_points.map(|point| point.host.as_str()))
}

/// What to send as the server name indication. For an address, none is sent.
pub(super) fn to_indicate(config: &Config, endpoint: &Endpoint) -> ServerName<'static> {
    let name = configured(config, endpoint).find_map(|name| DnsName::try_from(name.to_owned()).ok());
    name.map_or_else(|| endpoint.address.ip().into(), ServerName::DnsName)
}

pub(super) async fn check(certificate: &Certificate<'_>, config: &Config, endpoint: &Endpoint) -> Result<(), TlsError> {
    let found = certificate.names()?;
    let is_found = |wanted: &Name| found.iter().any(|name| name.covers(wanted));
    let mut wanted = vec![Name::from(endpoint.address.ip())];
    wanted.extend(configured(config, endpoint).map(Name::host));
    if config.hostname_resolution && !wanted.iter().any(is_found) {
        let address = endpoint.address;
        match on_own_thread(move || own_name(address)).await {
            Ok(name) => wanted.push(Name::host(&name)),
            Err(error) => tracing::warn!("cannot find the host name of {address}: {error}"),
        }
    }
    if wanted.iter().any(is_found) {
        return Ok(());
    }
    let distinct = |names: &[Name]| {
        let first_of_each = names.iter().enumerate().filter(|(index, name)| !names[..*index].contains(name));
        first_of_each.map(|(_, name)| name.to_string()).collect()
    };
    Err(TlsError::WrongName { found: found.iter().map(Name::to_string).collect(), wanted: distinct(&wanted) })
}

/// Whoever holds an address chooses its reverse record, so the name counts only if it leads back to the address.
fn own_name(address: SocketAddr) -> io::Result<String> {
    let name = dns_lookup::lookup_addr(&address.ip())?;
    if (name.as_str(), 0).to_socket_addrs()?.any(|found| found.ip() == address.ip()) {
        Ok(name)
    } else {
        Err(io::Error::other(format!("{name} has other addresses")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covers(pattern: &str, wanted: &str) -> bool {
        Name::of(pattern).covers(&Name::of(wanted))
    }

    #[test]
    fn a_wildcard_stands_for_one_label() {
        assert!(covers("*.db.example", "Node1.DB.example."));
        for other in ["db.example", "a.b.db.example", "a.xdb.example", "a.db.example.org"] {
            assert!(!covers("*.db.example", other), "{other}");
        }
        assert!(!covers("*.example", "db.example"));
        assert!(!covers("node*.db.example", "node1.db.example"));
        assert!(!covers("*.0.0.1", "127.0.0.1"));
    }

    #[test]
    fn addresses_are_compared_by_value() {
        assert!(covers("0:0:0:0:0:0:0:1", "::1"));
        assert!(covers("10.0.0.1", "::ffff:10.0.0.1"));
        assert!(!covers("10.0.0.1", "10.0.0.10"));
    }
}
