//! The WHERE clause: which partitions and rows it names, and what is left to be tested row by row.

mod bind;
mod filter;
mod relation;
mod rules;

use std::sync::Arc;

use itertools::Itertools;

pub(super) use self::bind::ensure_key_length;
pub(super) use self::filter::contains;
pub(super) use self::relation::{Choices, contained_receiver};
pub(super) use self::rules::Purpose;
use crate::cql::ast::Operator;
use crate::error::{Result, bail, ensure};
use crate::expression::Term;
use crate::schema::{Column, ColumnKind, Index, IndexKind, Table};

#[derive(Debug, Default)]
pub(super) struct Restrictions {
    /// Each of these three is in the order of its columns.
    partition: Vec<Restriction>,
    clustering: Vec<Restriction>,
    other: Vec<Restriction>,
    token: Option<Restriction>,
    is_read: bool,
    /// Whether partitions are found by walking the ring, as opposed to by their keys.
    pub is_range: bool,
    pub uses_index: bool,
}

/// All that is said of a column, or of a run of clustering columns.
#[derive(Debug)]
struct Restriction {
    columns: Vec<Arc<Column>>,
    test: Test,
}

#[derive(Debug)]
enum Test {
    Equal(Operand),
    /// Whether the choices are tuples comes second.
    In(Choices, bool),
    /// The lower and the upper limit, each with whether it is included.
    Slice([Option<(Operand, bool)>; 2]),
    Contains(Vec<Membership>),
}

/// A column's value, or a tuple with values for a run of columns.
#[derive(Debug)]
struct Operand {
    term: Term,
    tuple_size: Option<usize>,
}

/// `CONTAINS value`, `CONTAINS KEY value`, or `[key] = value`.
#[derive(Debug)]
struct Membership {
    operator: Operator,
    key: Option<Term>,
    value: Term,
}

impl Restriction {
    fn first(&self) -> &Arc<Column> {
        &self.columns[0]
    }

    fn is_slice(&self) -> bool {
        matches!(self.test, Test::Slice(_))
    }

    fn is_contains(&self) -> bool {
        matches!(self.test, Test::Contains(_))
    }

    fn is_in(&self) -> bool {
        matches!(self.test, Test::In(..))
    }

    fn is_supported_by(&self, index: &Index) -> bool {
        let supports =
            |operator, on_entry| self.columns.iter().any(|column| index.supports(column, operator, on_entry));
        match &self.test {
            Test::Equal(_) => supports(Operator::Eq, false),
            Test::In(..) => false,
            Test::Slice(_) => supports(Operator::Lt, false),
            Test::Contains(all) => all.iter().any(|one| supports(one.operator, one.key.is_some())),
        }
    }

    fn has_index(&self, table: &Table) -> bool {
        table.indexes.iter().any(|index| self.is_supported_by(index))
    }

    /// Whether some indexes, which are used together, leave nothing of this to be filtered.
    fn is_answered_by(&self, group: &[&Index]) -> bool {
        let is_several = matches!(&self.test, Test::Contains(all) if all.len() > 1);
        self.columns.iter().all(|column| {
            group.iter().any(|index| {
                index.column == column.id
                    && self.is_supported_by(index)
                    && !(is_several && index.kind == IndexKind::Legacy)
            })
        })
    }

    /// Joins a further relation on some of the same columns. `noun` is "Column", or "Columns" for a token.
    fn merge(&mut self, other: Restriction, noun: &str) -> Result<()> {
        let names = self.columns.iter().filter(|column| other.columns.contains(column)).join(if noun == "Column" {
            " ,"
        } else {
            ", "
        });
        match (&mut self.test, other.test) {
            (Test::Equal(_), _) => {
                bail!("{names} cannot be restricted by more than one relation if it includes an Equal")
            }
            (Test::In(..), _) => bail!("{names} cannot be restricted by more than one relation if it includes a IN"),
            (Test::Contains(own), Test::Contains(more)) => own.extend(more),
            (Test::Contains(_), _) => {
                bail!(
                    "Collection column {names} can only be restricted by CONTAINS, CONTAINS KEY, or map-entry equality"
                )
            }
            (Test::Slice(own), Test::Slice(more)) => {
                let (first, other_first) = (&self.columns[0], &other.columns[0]);
                ensure!(
                    first == other_first,
                    "Column \"{}\" cannot be restricted by two inequalities not starting with the same column",
                    if first.position > other_first.position { first } else { other_first }
                );
                for ((own, more), side) in own.iter_mut().zip(more).zip(["start", "end"]) {
                    ensure!(
                        own.is_none() || more.is_none(),
                        "More than one restriction was found for the {side} bound on {names}"
                    );
                    *own = own.take().or(more);
                }
                if other.columns.len() > self.columns.len() {
                    self.columns = other.columns;
                }
            }
            (Test::Slice(_), _) => {
                bail!("{noun} \"{names}\" cannot be restricted by both an equality and an inequality relation")
            }
        }
        Ok(())
    }
}

fn columns_of(restrictions: &[Restriction]) -> impl Iterator<Item = &Arc<Column>> {
    restrictions.iter().flat_map(|restriction| &restriction.columns)
}

impl Restrictions {
    fn of_kind(&self, kind: ColumnKind) -> &[Restriction] {
        match kind {
            ColumnKind::PartitionKey => &self.partition,
            ColumnKind::Clustering => &self.clustering,
            ColumnKind::Static | ColumnKind::Regular => &self.other,
        }
    }

    pub(super) fn has_partition_key(&self) -> bool {
        !self.partition.is_empty() || self.token.is_some()
    }

    pub(super) fn has_clustering(&self) -> bool {
        !self.clustering.is_empty()
    }

    pub(super) fn has_regular(&self) -> bool {
        columns_of(&self.other).any(|column| !column.is_static())
    }

    pub(super) fn key_is_in(&self) -> bool {
        self.partition.iter().any(Restriction::is_in) && !(self.token.is_some() && self.is_range)
    }

    pub(super) fn clustering_is_in(&self) -> bool {
        self.clustering.iter().any(Restriction::is_in)
    }

    pub(super) fn is_equal(&self, column: &Arc<Column>) -> bool {
        let is_equality = |restriction: &Restriction| matches!(restriction.test, Test::Equal(_));
        self.of_kind(column.kind)
            .iter()
            .any(|restriction| restriction.columns.contains(column) && is_equality(restriction))
    }

    /// Whether rows are named one by one, by all their clustering columns.
    pub(super) fn names_rows(&self, table: &Table) -> bool {
        columns_of(&self.clustering).count() == table.clustering().len()
            && !self.clustering.iter().any(|restriction| restriction.is_slice() || restriction.is_contains())
    }

    /// How many of the clustering restrictions, from the first, mark out slices. The rest are filters.
    fn slicing_count(&self) -> usize {
        let mut position = Some(0);
        let continues = |restriction: &&Restriction| {
            let continues = position == Some(restriction.first().position) && !restriction.is_contains();
            position = (!restriction.is_slice()).then(|| restriction.first().position + restriction.columns.len());
            continues
        };
        self.clustering.iter().take_while(continues).count()
    }

    fn filters_clustering(&self) -> bool {
        self.slicing_count() < self.clustering.len()
    }

    fn filters_partitions(&self, table: &Table) -> bool {
        !self.partition.is_empty()
            && (self.partition.len() < table.partition_key().len()
                || self.partition.iter().any(|restriction| restriction.is_slice() || restriction.is_contains()))
    }
}
