//! Which nodes a cluster starts with, and their tokens.

use std::net::{IpAddr, SocketAddr};

use cassandra_protocol::Token;
use cassandra_protocol::ring::Location;
use itertools::Itertools;

/// Cassandra's default `num_tokens`.
const VIRTUAL_NODES: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NodeSpec {
    /// Where clients reach the node, which is what the system tables tell them.
    pub address: SocketAddr,
    pub location: Location,
    /// With none, the node is given some.
    pub tokens: Vec<Token>,
}

impl NodeSpec {
    /// A node in the datacenter and rack that Cassandra has by default.
    pub fn at(address: SocketAddr) -> NodeSpec {
        let location = Location { datacenter: "datacenter1".into(), rack: "rack1".into() };
        NodeSpec { address, location, tokens: Vec::new() }
    }
}

/// Reads `DATACENTER:RACK`.
pub fn parse_location(text: &str) -> Result<Location, String> {
    match text.split(':').map(str::trim).collect_tuple() {
        Some((datacenter, rack)) if !datacenter.is_empty() && !rack.is_empty() => {
            Ok(Location { datacenter: datacenter.into(), rack: rack.into() })
        }
        _ => Err(format!("expected DATACENTER:RACK, got '{text}'")),
    }
}

/// Reads the `address=DC:RACK` lines of a `cassandra-topology.properties`. An address without a port gets `port`.
pub fn parse_topology(text: &str, port: u16) -> Result<Vec<NodeSpec>, String> {
    let mut nodes: Vec<NodeSpec> = Vec::new();
    for (line, number) in text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..) {
        if line.is_empty() || line.starts_with(['#', '!']) {
            continue;
        }
        let at = |cause: String| format!("line {number}: {cause}");
        let (name, location) = line.split_once('=').ok_or_else(|| at("expected ADDRESS=DATACENTER:RACK".into()))?;
        let location = parse_location(location).map_err(at)?;
        // Java's properties escape the colons of a key.
        let name = name.trim().replace("\\:", ":");
        // It stands for nodes that are not listed, and there are none.
        if name == "default" {
            continue;
        }
        let address = (name.parse().or_else(|_| name.parse().map(|ip: IpAddr| SocketAddr::new(ip, port))))
            .map_err(|_| at(format!("'{name}' is not an IP address")))?;
        if address.port() != 0 && nodes.iter().any(|node| node.address == address) {
            return Err(at(format!("{address} is listed twice")));
        }
        nodes.push(NodeSpec { address, location, tokens: Vec::new() });
    }
    if nodes.is_empty() { Err("it lists no node".into()) } else { Ok(nodes) }
}

/// The tokens of one of the nodes that found a cluster. All their ranges are equally wide, and each stretch of the
/// ring has the nodes in another order, so that a node shares ranges with every other. They are the same in each run.
pub(super) fn founding_tokens(node: usize, nodes: usize) -> Vec<Token> {
    let width = (1_i128 << 64) / (nodes * VIRTUAL_NODES) as i128;
    let token = |stretch: usize| {
        let place = (0..nodes).filter(|other| scatter(*other, stretch) < scatter(node, stretch)).count();
        Token((i128::from(i64::MIN) + (stretch * nodes + place) as i128 * width + width / 2) as i64)
    };
    (0..VIRTUAL_NODES).map(token).collect()
}

/// The tokens of a node that comes later.
pub(super) fn joining_tokens(node: usize) -> Vec<Token> {
    (0..VIRTUAL_NODES).map(|index| scatter(node, index)).sorted().collect()
}

fn scatter(node: usize, index: usize) -> Token {
    Token::of(format!("{node}/{index}").as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_properties_file_is_read_as_people_write_it() {
        let text = "\u{feff}# Nodes\r\n127.0.0.1 = east : r1\r\n\r\n0\\:0\\:0\\:0\\:0\\:0\\:0\\:1=west:r2\r\n\
                    127.0.0.1\\:9043=west:r1\r\ndefault=east:r1";
        let nodes = parse_topology(text, 9042).unwrap();
        let nodes =
            nodes.iter().map(|node| format!("{} {}/{}", node.address, node.location.datacenter, node.location.rack));
        assert_eq!(nodes.collect_vec(), ["127.0.0.1:9042 east/r1", "[::1]:9042 west/r2", "127.0.0.1:9043 west/r1"]);
    }

    #[test]
    fn a_bad_line_is_named() {
        let error = |text| parse_topology(text, 9042).unwrap_err();
        assert_eq!(error("\n127.0.0.1=east"), "line 2: expected DATACENTER:RACK, got 'east'");
        assert_eq!(error("db1=east:r1"), "line 1: 'db1' is not an IP address");
        assert_eq!(error("127.0.0.1=a:b\n127.0.0.1=c:d"), "line 2: 127.0.0.1:9042 is listed twice");
        assert_eq!(error("# nothing"), "it lists no node");
    }

    #[test]
    fn founders_divide_the_ring_evenly() {
        for nodes in [1, 3, 6] {
            let tokens = (0..nodes).flat_map(|node| founding_tokens(node, nodes)).sorted().collect_vec();
            assert_eq!(tokens.len(), nodes * VIRTUAL_NODES);
            assert!(tokens.iter().tuple_windows().map(|(low, high)| high.0.abs_diff(low.0)).all_equal());
        }
    }
}
