//! SELECT: checking it here, running it in [`run`].

mod collect;
mod nearest;
mod paging;
mod run;
mod selection;
mod tombstones;

use std::sync::Arc;

use cassandra_protocol::CqlType;
use cassandra_protocol::response::Columns;
use itertools::Itertools;

use self::selection::Selection;
use super::restriction::{Purpose, Restrictions};
use crate::cql::ast;
use crate::error::{Result, bail, ensure};
use crate::expression::{Checker, Receiver, Term};
use crate::schema::{Column, ColumnId, ColumnKind, KeyspaceKind, Table};

#[derive(Debug)]
pub(crate) struct Select {
    table: Arc<Table>,
    selection: Selection,
    /// The selected columns outside the primary key.
    selected: Vec<ColumnId>,
    restrictions: Restrictions,
    distinct: bool,
    /// `JSON *`, without GROUP BY.
    is_json_wildcard: bool,
    grouping: Grouping,
    order: Order,
    limit: Option<Term>,
    per_partition_limit: Option<Term>,
}

#[derive(Debug)]
enum Grouping {
    EachRow,
    Everything,
    /// Within each partition, by the values of these terms, of which there may be none.
    By(Vec<(Term, CqlType)>),
}

#[derive(Debug)]
enum Order {
    Natural,
    /// Each column comes with whether it is asked for in descending order.
    Clustering {
        reversed: bool,
        columns: Vec<(Arc<Column>, bool)>,
    },
    Nearest(Arc<Column>, Term),
}

impl Select {
    pub(super) fn new<'a>(select: &'a ast::Select, checker: &mut Checker<'a>) -> Result<Select> {
        let table = checker.table;
        let selection = Selection::new(select, checker)?;
        let selected = selection.columns_read();
        let only_static = !select.selectors.is_empty()
            && selected.iter().any(|column| column.is_static())
            && selected.iter().all(|column| matches!(column.kind, ColumnKind::PartitionKey | ColumnKind::Static));

        let allow_filtering = select.allow_filtering || checker.keyspace.kind == KeyspaceKind::Virtual;
        let nearest = nearest(&select.order_by, checker)?;
        let mut restrictions = Restrictions::new(&select.relations, Purpose::Select { allow_filtering }, checker)?;
        restrictions.check_for_read(
            table,
            allow_filtering,
            only_static,
            nearest.as_ref().map(|(column, _)| &**column),
        )?;
        if select.distinct {
            ensure!(
                select.per_partition_limit.is_none(),
                "PER PARTITION LIMIT is not allowed with SELECT DISTINCT queries"
            );
            check_distinct(table, &selected, &restrictions)?;
        }
        let grouping = if !select.group_by.is_empty() {
            Grouping::By(group_terms(select, &restrictions, checker)?)
        } else if selection.is_aggregate() {
            ensure!(select.per_partition_limit.is_none(), "PER PARTITION LIMIT is not allowed with aggregate queries.");
            Grouping::Everything
        } else {
            Grouping::EachRow
        };
        let order = match nearest {
            Some((column, vector)) => Order::Nearest(column, vector),
            None if select.order_by.is_empty() => Order::Natural,
            None => clustering_order(&select.order_by, table, &restrictions)?,
        };
        if !allow_filtering {
            restrictions.check_needs_no_filtering(table, matches!(order, Order::Nearest(..)))?;
        }
        Ok(Select {
            table: table.clone(),
            selection,
            selected: selected.iter().filter(|column| !column.is_primary_key()).map(|column| column.id).collect(),
            restrictions,
            distinct: select.distinct,
            is_json_wildcard: select.json && select.selectors.is_empty() && select.group_by.is_empty(),
            grouping,
            order,
            limit: checker.optional_term(&select.limit, "[limit]", CqlType::Int)?,
            per_partition_limit: checker.optional_term(
                &select.per_partition_limit,
                "[per_partition_limit]",
                CqlType::Int,
            )?,
        })
    }

    pub(super) fn columns(&self) -> &Columns {
        &self.selection.columns
    }
}

/// The column and vector of an ANN ordering.
fn nearest<'a>(orderings: &'a [ast::Ordering], checker: &mut Checker<'a>) -> Result<Option<(Arc<Column>, Term)>> {
    let mut found = Vec::new();
    for ordering in orderings {
        let column = checker.table.existing_column(&ordering.column)?;
        if let Some(vector) = &ordering.nearest_to {
            found.push((column.clone(), checker.term(vector, &Receiver::of(column))?));
        }
    }
    if !found.is_empty() {
        ensure!(found.len() == 1, "Cannot specify more than one ANN ordering");
        ensure!(orderings.len() == 1, "ANN ordering does not support any other ordering");
        ensure!(!orderings[0].descending, "Descending ANN ordering is not supported");
    }
    Ok(found.pop())
}

fn check_distinct(table: &Table, selected: &[Arc<Column>], restrictions: &Restrictions) -> Result<()> {
    ensure!(
        !restrictions.has_clustering() && !restrictions.has_regular(),
        "SELECT DISTINCT with WHERE clause only supports restriction by partition key and/or static columns."
    );
    if let Some(column) =
        selected.iter().find(|column| matches!(column.kind, ColumnKind::Clustering | ColumnKind::Regular))
    {
        bail!("SELECT DISTINCT queries must only request partition key columns and/or static columns (not {column})");
    }
    if let Some(column) =
        table.partition_key().iter().find(|column| restrictions.is_range && !selected.contains(column))
    {
        bail!("SELECT DISTINCT queries must request all the partition key columns (missing {column})");
    }
    Ok(())
}

/// The terms of GROUP BY that go beyond the partition key.
fn group_terms<'a>(
    select: &'a ast::Select,
    restrictions: &Restrictions,
    checker: &mut Checker<'a>,
) -> Result<Vec<(Term, CqlType)>> {
    let mut key = checker.table.primary_key().iter();
    let mut terms = Vec::new();
    let mut after_function = false;
    for expr in &select.group_by {
        let (term, ty, label) = checker.selector(expr)?;
        if let Some(call) = checker.take_aggregates().first() {
            bail!(
                "Aggregate functions are not supported within the GROUP BY clause, got: system.{}",
                call.function.name
            );
        }
        let column = match (&term, &term.columns().into_iter().unique_by(|column| column.id).collect_vec()[..]) {
            (Term::Column(column), _) => {
                ensure!(
                    column.is_primary_key(),
                    "Group by is currently only supported on the columns of the PRIMARY KEY, got {column}"
                );
                ensure!(!after_function, "Functions are only supported on the last element of the GROUP BY clause");
                column.clone()
            }
            (_, []) => bail!("GROUP BY functions must have one clustering column name as parameter"),
            (_, [column]) => {
                ensure!(
                    column.kind == ColumnKind::Clustering,
                    "Group by functions are only supported on clustering columns, got {column}"
                );
                ensure!(
                    term.is_monotonic(),
                    "Only monotonic functions are supported in the GROUP BY clause. Got: {label} "
                );
                after_function = true;
                Arc::clone(column)
            }
            (_, all) => bail!(
                "GROUP BY functions accept only one clustering column as parameter, got: {}",
                all.iter().format(",")
            ),
        };
        ensure!(
            key.find(|next| **next == column || !restrictions.is_equal(next)) == Some(&column),
            "Group by currently only support groups of columns following their declared order in the PRIMARY KEY"
        );
        terms.extend((column.kind == ColumnKind::Clustering).then_some((term, ty.cql)));
    }
    ensure!(
        key.next().is_none_or(|next| next.kind != ColumnKind::PartitionKey),
        "Group by is not supported on only a part of the partition key"
    );
    ensure!(
        terms.is_empty() || !select.distinct,
        "Grouping on clustering columns is not allowed for SELECT DISTINCT queries"
    );
    Ok(terms)
}

fn clustering_order(orderings: &[ast::Ordering], table: &Table, restrictions: &Restrictions) -> Result<Order> {
    ensure!(!restrictions.uses_index, "ORDER BY with 2ndary indexes is not supported, except for ANN queries.");
    ensure!(
        !restrictions.is_range,
        "ORDER BY is only supported when the partition key is restricted by an EQ or an IN."
    );
    let mut clustering = table.clustering().iter();
    let mut columns = Vec::new();
    for name in orderings.iter().map(|ordering| &ordering.column).unique() {
        let column = table.existing_column(name)?;
        ensure!(
            column.kind == ColumnKind::Clustering,
            "Order by is currently only supported on the clustered columns of the PRIMARY KEY, got {column}"
        );
        ensure!(
            clustering.find(|next| *next == column || !restrictions.is_equal(next)) == Some(column),
            "Order by currently only supports the ordering of columns following their declared order in the PRIMARY KEY"
        );
        // Of several directions for one column, the last counts.
        let descending =
            orderings.iter().rfind(|ordering| ordering.column == *name).is_some_and(|last| last.descending);
        columns.push((column.clone(), descending));
    }
    match columns.iter().map(|(column, descending)| column.descending != *descending).all_equal_value() {
        Ok(reversed) => Ok(Order::Clustering { reversed, columns }),
        Err(_) => bail!("Unsupported order by relation"),
    }
}
