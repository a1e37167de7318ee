//! The output of `status`, `ring` and `info`.

use cassandra_protocol::ring::Replication;
use itertools::Itertools;

use crate::cluster::{Member, Topology};
use crate::error::Result;
use crate::schema::{Keyspace, Schema};

/// The cluster as one node sees it.
pub(super) struct Report<'a> {
    pub topology: &'a Topology,
    pub schema: &'a Schema,
    pub local: &'a Member,
}

impl Report<'_> {
    pub(super) fn status(&self, keyspace: Option<&Keyspace>) -> Result<String> {
        let strategy = self.strategy(keyspace);
        let owns = if strategy.is_some() { "Owns (effective)" } else { "Owns" };
        let legend = "Status=Up/Down\n|/ State=Normal/Leaving/Joining/Moving\n";
        self.by_datacenter(legend, &["--", "Address", "Load", "Tokens", owns, "Host ID", "Rack"], |members| {
            let line = |member: &&Member| {
                Ok(vec![
                    if self.local.sees(member) { "UN" } else { "DN" }.to_owned(),
                    address(self.topology, member),
                    self.load(member)?,
                    member.tokens.len().to_string(),
                    self.share(member, strategy, 1),
                    member.host_id.to_string(),
                    member.location.rack.clone(),
                ])
            };
            members.iter().map(line).collect()
        })
    }

    pub(super) fn ring(&self, keyspace: Option<&Keyspace>) -> Result<String> {
        let strategy = self.strategy(keyspace);
        self.by_datacenter("", &["Address", "Rack", "Status", "State", "Load", "Owns", "Token"], |members| {
            let mut lines = Vec::new();
            for member in members {
                let facts = [
                    address(self.topology, member),
                    member.location.rack.clone(),
                    if self.local.sees(member) { "Up" } else { "Down" }.to_owned(),
                    "Normal".to_owned(),
                    self.load(member)?,
                    self.share(member, strategy, 2),
                ];
                lines.extend(member.tokens.iter().map(|token| (*token, [&facts[..], &[token.0.to_string()]].concat())));
            }
            Ok(lines.into_iter().sorted().map(|(_, line)| line).collect())
        })
    }

    /// `now` is in milliseconds.
    pub(super) fn info(&self, now: i64) -> Result<String> {
        let node = self.local;
        let facts = [
            ("ID", node.host_id.to_string()),
            ("Native Transport active", (!node.condition.is_silent_to_clients()).to_string()),
            ("Load", self.load(node)?),
            ("Generation No", (node.started_at / 1000).to_string()),
            ("Uptime (seconds)", ((now - node.started_at).max(0) / 1000).to_string()),
            ("Data Center", node.location.datacenter.clone()),
            ("Rack", node.location.rack.clone()),
            ("Tokens", node.tokens.len().to_string()),
            ("Pending hints", node.hints.count().to_string()),
        ];
        Ok(facts.map(|(name, value)| format!("{name:<23}: {value}\n")).concat())
    }

    fn by_datacenter(
        &self,
        legend: &str,
        heading: &[&str],
        lines_of: impl Fn(&[&Member]) -> Result<Vec<Vec<String>>>,
    ) -> Result<String> {
        let mut output = String::new();
        for (name, _) in self.topology.datacenters() {
            let members = self.topology.nodes().filter(|member| member.location.datacenter == name).collect_vec();
            let title = format!("Datacenter: {name}");
            let mut lines = lines_of(&members)?;
            lines.insert(0, heading.iter().map(|&word| word.to_owned()).collect());
            output += &format!("{title}\n{}\n{legend}{}\n", "=".repeat(title.chars().count()), aligned(&lines));
        }
        Ok(output)
    }

    /// That of the given keyspace, or else the one that all keyspaces agree on.
    fn strategy<'a>(&'a self, keyspace: Option<&'a Keyspace>) -> Option<&'a Replication> {
        let all = || self.schema.user_keyspaces().map(|keyspace| &keyspace.strategy).all_equal_value().ok();
        match keyspace {
            Some(keyspace) => Some(&keyspace.strategy),
            None if self.schema.user_keyspaces().next().is_none() => Some(&Replication::Simple(1)),
            None => all(),
        }
    }

    fn share(&self, member: &Member, strategy: Option<&Replication>, decimals: usize) -> String {
        let Some(strategy) = strategy else { return "?".into() };
        let ends = self.topology.ring.tokens().collect_vec();
        let starts = ends.last().into_iter().chain(&ends);
        // A range that ends where it starts is the whole ring.
        let widths = starts.zip(&ends).map(|(start, end)| end.0.wrapping_sub(start.0).wrapping_sub(1) as u64 as f64);
        let placement = self.topology.placement(strategy);
        let own = widths.zip(&*placement).filter(|(_, replicas)| replicas.contains(&member.id));
        format!("{:.decimals$}%", own.fold(0.0, |sum, (width, _)| sum + width) / u64::MAX as f64 * 100.0)
    }

    /// The size of a node's data, as Cassandra reckons it before compression.
    fn load(&self, member: &Member) -> Result<String> {
        let mut bytes = 0;
        for (_, table) in self.schema.user_tables() {
            let partitions = member.replica.partitions(table.id)?;
            bytes += partitions.iter().map(|(key, partition)| key.bytes.len() + partition.weight()).sum::<usize>();
        }
        let unit = [("GiB", 1 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10)].into_iter().find(|(_, size)| bytes >= *size);
        Ok(unit.map_or(format!("{bytes} bytes"), |(unit, size)| format!("{:.2} {unit}", bytes as f64 / size as f64)))
    }
}

/// With the port only where nodes share an address.
pub(super) fn address(topology: &Topology, member: &Member) -> String {
    match topology.nodes().map(|node| node.address.ip()).all_unique() {
        true => member.address.ip().to_string(),
        false => member.address.to_string(),
    }
}

fn aligned(lines: &[Vec<String>]) -> String {
    let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
    let widths = (0..lines[0].len()).map(width).collect_vec();
    let padded =
        |line: &Vec<String>| line.iter().zip(&widths).map(|(cell, width)| format!("{cell:<width$}")).join("  ");
    lines.iter().map(|line| padded(line).trim_end().to_owned() + "\n").collect()
}
