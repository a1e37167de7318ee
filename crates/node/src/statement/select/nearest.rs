//! `ORDER BY … ANN OF`.

use cassandra_protocol::Consistency;
use cassandra_protocol::response::Rows;

use super::run::NO_LIMIT;
use super::selection::Line;
use super::{Grouping, Select};
use crate::coordinator::Next;
use crate::error::{Result, ensure, refusal};
use crate::expression::Term;
use crate::schema::Column;
use crate::statement::Request;
use crate::storage::Entry;
use crate::value::Value;

const MAX_NEAREST: usize = 1000;

impl Select {
    /// The search is exact, where Cassandra's is approximate.
    pub(super) fn run_nearest(
        &self,
        request: &mut Request<'_>,
        column: &Column,
        vector: &Term,
        (limit, per_partition): (usize, usize),
        page_size: Option<usize>,
    ) -> Result<Rows> {
        let (asked, scope) = (request.parameters.consistency, request.scope);
        ensure!(matches!(self.grouping, Grouping::EachRow), "Top-K queries can not be run with aggregation");
        ensure!(
            !asked.is_serial(),
            "Top-K queries can only be run with consistency level ONE/LOCAL_ONE. Consistency level {asked} was used."
        );
        let consistency = if asked.is_local() { Consistency::LocalOne } else { Consistency::One };
        if consistency != asked {
            request.warnings.push(format!(
                "Top-K queries can only be run with consistency level ONE / LOCAL_ONE / NODE_LOCAL. Consistency level {asked} \
                 was requested. Downgrading the consistency level to {consistency}."
            ));
        }
        ensure!(
            limit != NO_LIMIT,
            "Top-K queries must have a limit specified and the limit must be less than the query page size"
        );
        ensure!(per_partition == NO_LIMIT && !self.distinct, "Top-K queries do not support per-partition limits");
        if let Some(size) = page_size.filter(|size| *size < limit) {
            request.warnings.push(format!(
                "Top-K queries do not support paging and the page size is set to {size}, which is less than LIMIT {limit}. \
                 The page size has been set to {limit} to match the LIMIT."
            ));
        }
        let wanted: Value =
            vector.evaluate(&scope)?.ok_or_else(|| refusal!("Unsupported null value for column {column}"))?;
        ensure!(
            limit <= MAX_NEAREST,
            "Use of ANN OF in an ORDER BY clause requires a LIMIT that is not greater than {MAX_NEAREST}. LIMIT was {limit}"
        );
        let measure =
            self.table.indexes.iter().find_map(|index| index.similarity(column)).expect("the index was checked");
        measure.objection(&wanted).map_or(Ok(()), |objection| Err(refusal!("{objection}")))?;

        let mut best: Vec<(f32, Entry)> = Vec::new();
        self.read(request, consistency, None, NO_LIMIT, &mut |entry| {
            if let Some(score) = entry.value(column, scope.now).map(|candidate| measure.score(&candidate, &wanted)) {
                best.insert(best.partition_point(|(other, _)| *other >= score), (score, entry));
                best.truncate(limit);
            }
            Ok(Next::Row)
        })?;
        let lines: Vec<_> =
            best.into_iter().map(|(_, entry)| Line { entry: Some(entry), aggregates: Vec::new() }).collect();
        self.selection.render(&lines, &scope)
    }
}
