//! Reads: data from the nearest replica, digests from the rest, and read repair where they differ.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use cassandra_protocol::Token;
use itertools::Itertools;

use super::quota::Quota;
use super::{Coordinator, RANGE_TIMEOUT, READ_TIMEOUT, quorum_of, timeout_message};
use crate::cluster::{Member, Versions};
use crate::error::{ErrorKind, Result, ServerError};
use crate::schema::{OptionValue, Table};
use crate::storage::{Chunk, Clustering, PartitionKey, Partitions, Position, ReadCommand, Row, Slice, TableStore};
use crate::value::sort_key::SortKey;

impl<'a> Coordinator<'a> {
    pub(crate) fn read(&self, table: &Table, command: &ReadCommand) -> Result<Chunk> {
        match &command.partitions {
            _ if self.suffices_alone(table) => self.local.replica.read(command),
            Partitions::One(key) => self.read_from(&self.contacts(table, key.token, READ_TIMEOUT)?, table, command),
            Partitions::Range(tokens, lookup) => self.read_range(table, command, tokens, lookup),
        }
    }

    /// A row, or without a clustering the static columns, live or not.
    pub(crate) fn read_row(
        &self,
        table: &Table,
        key: &PartitionKey,
        row: Option<&Clustering>,
    ) -> Result<Option<Arc<Row>>> {
        fetch_row(|command| self.read(table, command), table, key, row)
    }

    /// The replicas that a read of this token goes to. Those that are slow or silent are passed over if others will do,
    /// which in Cassandra is the work of the dynamic snitch and of speculative retry.
    fn contacts(&self, table: &Table, token: Token, timeout: Duration) -> Result<Vec<&'a Member>> {
        let (quota, placement) = self.route(table)?;
        let replicas = self.topology.replicas(&placement, token);
        quota.ensure_available(replicas.clone())?;
        if self.consistency.is_serial() {
            Quota { consistency: quorum_of(self.consistency), ..quota }.ensure_available(replicas.clone())?;
        }
        self.gather(quota, replicas, timeout).map_err(|replicas| {
            let kind = ErrorKind::ReadTimeout { replicas, data_present: replicas.received > 0 };
            ServerError::new(kind, timeout_message(replicas.received))
        })
    }

    /// Goes round the ring only as far as the limit needs, so a range that is down fails only the page that meets it.
    fn read_range(
        &self,
        table: &Table,
        command: &ReadCommand,
        tokens: &RangeInclusive<Token>,
        lookup: &Option<(String, SortKey)>,
    ) -> Result<Chunk> {
        let last = *tokens.end();
        let mut start = command.after.iter().map(|after| after.key.token).fold(*tokens.start(), Token::max);
        let (mut all, mut part) = (Chunk::default(), command.clone());
        while start <= last {
            let contacts = self.contacts(table, start, RANGE_TIMEOUT)?;
            let has_same_contacts = |token| {
                let ids = |members: &[&Member]| members.iter().map(|member| member.id).collect_vec();
                // Looking ahead is no waiting.
                let ahead = Coordinator { waited: &Default::default(), ..*self };
                ahead.contacts(table, token, RANGE_TIMEOUT).is_ok_and(|others| ids(&others) == ids(&contacts))
            };
            let mut ends = self.topology.ring.tokens().filter(|end| (start..last).contains(end));
            let end = ends.find(|end| !has_same_contacts(Token(end.0 + 1))).unwrap_or(last);

            part.partitions = Partitions::Range(start..=end, lookup.clone());
            let Chunk { fragments, cut_at } = self.read_from(&contacts, table, &part)?;
            let count: usize = fragments.iter().map(|fragment| fragment.rows.len().max(1)).sum();
            part.limit = part.limit.saturating_sub(count);
            all.fragments.extend(fragments);
            all.cut_at = cut_at;
            if all.cut_at.is_some() || end == last {
                break;
            }
            if part.limit == 0 {
                all.cut_at = all.fragments.last().map(|last| Position { key: last.key.clone(), row: None });
                break;
            }
            start = Token(end.0 + 1);
        }
        Ok(all)
    }

    fn read_from(&self, contacts: &[&Member], table: &Table, command: &ReadCommand) -> Result<Chunk> {
        if let [only] = contacts {
            return only.replica.read(command);
        }
        let mut answers: Vec<Chunk> = contacts.iter().map(|member| member.replica.read(command)).try_collect()?;
        let digest = |answer| BuildHasherDefault::<DefaultHasher>::new().hash_one(answer);
        if answers.iter().map(digest).all_equal() {
            return Ok(answers.pop().unwrap_or_default());
        }

        // Beyond the partition at which the shortest answer ended, not every replica has been heard.
        let horizon = answers.iter().filter_map(|answer| answer.cut_at.as_ref()).map(|cut| &cut.key).min();
        let keys = answers.iter().flat_map(|answer| &answer.fragments).map(|fragment| &fragment.key);
        let keys: BTreeSet<_> = keys.filter(|key| horizon.is_none_or(|horizon| *key <= horizon)).collect();
        let is_off = matches!(table.options.get("read_repair"), Some(OptionValue::Text(mode)) if mode == "NONE");
        let mut merged = TableStore::new(Arc::new(table.clone()));
        for key in keys {
            let versions = Versions::of(contacts, table.id, key, &command.slices)?;
            if !is_off || self.consistency.is_serial() {
                versions.mend()?;
            }
            merged.apply(key.clone(), versions.merged.update)?;
        }
        let mut chunk = merged.read(command)?;
        chunk.cut_at = chunk.cut_at.or_else(|| horizon.map(|key| Position { key: key.clone(), row: None }));
        Ok(chunk)
    }
}

pub(super) fn fetch_row(
    fetch: impl FnOnce(&ReadCommand) -> Result<Chunk>,
    table: &Table,
    key: &PartitionKey,
    row: Option<&Clustering>,
) -> Result<Option<Arc<Row>>> {
    let slices = row.iter().map(|row| Slice::starting_with(&row.key)).collect();
    let fragment = fetch(&ReadCommand::of_partition(table.id, key, slices))?.fragments.pop();
    Ok(fragment.and_then(|mut fragment| if row.is_some() { Some(fragment.rows.pop()?.1) } else { fragment.statics }))
}
