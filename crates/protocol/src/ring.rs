//! Which nodes hold a token's replicas.

use std::collections::{BTreeMap, HashSet};

use crate::Token;

/// A keyspace's replication strategy.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Replication {
    Simple(usize),
    /// The number of replicas in each datacenter.
    NetworkTopology(BTreeMap<String, usize>),
    /// Local to each node, or placed by rules that we do not know.
    Other,
}

impl Replication {
    /// Reads the `replication` map of a keyspace.
    pub fn from_options<'a>(options: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let mut options: BTreeMap<_, _> = options.into_iter().collect();
        // "3/1" is three replicas, of which one is transient.
        let factor = |text: &str| text.split('/').next()?.trim().parse().ok();
        match options.remove("class").and_then(|class| class.rsplit('.').next()) {
            Some("SimpleStrategy") => {
                options.get("replication_factor").and_then(|text| factor(text)).map_or(Self::Other, Self::Simple)
            }
            Some("NetworkTopologyStrategy") => Self::NetworkTopology(
                options.into_iter().filter_map(|(name, text)| Some((name.to_owned(), factor(text)?))).collect(),
            ),
            _ => Self::Other,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location {
    pub datacenter: String,
    pub rack: String,
}

/// The tokens of a cluster. A node is known by its position in the list that the ring was made from.
#[derive(Clone, Debug, Default)]
pub struct Ring {
    /// In order, each with its node.
    tokens: Vec<(Token, usize)>,
    locations: Vec<Location>,
    /// How many nodes with tokens, and how many racks, each datacenter has.
    sizes: BTreeMap<String, (usize, usize)>,
}

impl Ring {
    pub fn new<'a>(nodes: impl IntoIterator<Item = (&'a Location, &'a [Token])>) -> Self {
        let mut ring = Self::default();
        let mut seen = HashSet::new();
        for (node, (location, tokens)) in nodes.into_iter().enumerate() {
            ring.locations.push(location.clone());
            ring.tokens.extend(tokens.iter().map(|token| (*token, node)));
            if !tokens.is_empty() {
                let (nodes, racks) = ring.sizes.entry(location.datacenter.clone()).or_default();
                *nodes += 1;
                *racks += usize::from(seen.insert(location));
            }
        }
        ring.tokens.sort_unstable();
        ring
    }

    /// The ends of the ranges, in order.
    pub fn tokens(&self) -> impl Iterator<Item = Token> {
        self.tokens.iter().map(|(token, _)| *token)
    }

    /// How many token ranges there are.
    pub fn range_count(&self) -> usize {
        self.tokens.len()
    }

    /// The range that holds `token`. Range `i` ends at, and includes, the `i`-th token; the first one wraps around.
    pub fn range_of(&self, token: Token) -> usize {
        let range = self.tokens.partition_point(|(end, _)| *end < token);
        if range == self.tokens.len() { 0 } else { range }
    }

    /// The nodes that hold a range, in ring order.
    pub fn replicas(&self, range: usize, replication: &Replication) -> Vec<usize> {
        let (before, after) = self.tokens.split_at(range.min(self.tokens.len()));
        let walk = after.iter().chain(before).map(|(_, node)| *node);
        match replication {
            Replication::Simple(factor) => {
                let owners = self.sizes.values().map(|(nodes, _)| nodes).sum();
                take_distinct(walk, (*factor).min(owners), |_| true)
            }
            Replication::NetworkTopology(factors) => self.spread_over_racks(walk, factors),
            Replication::Other => Vec::new(),
        }
    }

    /// A rack takes a second replica only as far as its datacenter has fewer racks than replicas.
    fn spread_over_racks(&self, walk: impl Iterator<Item = usize>, factors: &BTreeMap<String, usize>) -> Vec<usize> {
        struct Quota {
            replicas: usize,
            rack_repeats: usize,
        }
        let mut quotas: BTreeMap<&str, Quota> = (self.sizes.iter())
            .filter_map(|(datacenter, &(nodes, racks))| {
                let factor = *factors.get(datacenter)?;
                Some((&**datacenter, Quota { replicas: factor.min(nodes), rack_repeats: factor.saturating_sub(racks) }))
            })
            .collect();
        let mut used_racks = HashSet::new();
        take_distinct(walk, quotas.values().map(|quota| quota.replicas).sum(), |node| {
            let location = &self.locations[node];
            let Some(quota) = quotas.get_mut(&*location.datacenter).filter(|quota| quota.replicas > 0) else {
                return false;
            };
            if !used_racks.insert(location) {
                let Some(left) = quota.rack_repeats.checked_sub(1) else { return false };
                quota.rack_repeats = left;
            }
            quota.replicas -= 1;
            true
        })
    }
}

fn take_distinct(walk: impl Iterator<Item = usize>, count: usize, mut accept: impl FnMut(usize) -> bool) -> Vec<usize> {
    let mut replicas = Vec::with_capacity(count);
    for node in walk {
        if replicas.len() == count {
            break;
        }
        if !replicas.contains(&node) && accept(node) {
            replicas.push(node);
        }
    }
    replicas
}
