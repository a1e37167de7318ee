//! Checks one relation of a WHERE clause.

use std::sync::Arc;

use cassandra_protocol::CqlType;
use itertools::Itertools;

use super::{Membership, Operand, Restriction, Test};
use crate::cql::ast::{Expr, Operator, Part, Relation, Subject, Target};
use crate::error::{Result, bail, ensure};
use crate::expression::{Checker, Receiver, Term};
use crate::schema::{Column, ColumnKind, IndexKind};

/// What follows IN.
#[derive(Debug)]
pub(in crate::statement) enum Choices {
    Listed(Vec<Term>),
    /// A marker for a list.
    Bound(Term),
}

impl Choices {
    pub(in crate::statement) fn new<'a>(
        value: &'a Expr,
        receiver: &Receiver,
        checker: &mut Checker<'a>,
    ) -> Result<Choices> {
        match value {
            Expr::Tuple(items) => {
                items.iter().map(|item| checker.term(item, receiver)).try_collect().map(Choices::Listed)
            }
            marker => checker.term(marker, &receiver.choices()).map(Choices::Bound),
        }
    }
}

pub(super) fn check<'a>(relation: &'a Relation, checker: &mut Checker<'a>) -> Result<Restriction> {
    ensure!(relation.operator != Operator::IsNot, "Unsupported restriction: {relation}");
    ensure!(relation.operator != Operator::NotEq, "Unsupported \"!=\" relation: {relation}");
    let table = checker.table;
    let look_up = |names: &[String]| names.iter().map(|name| table.existing_column(name).cloned()).try_collect();
    match &relation.subject {
        Subject::Column(target) => on_column(relation, target, checker),
        Subject::Columns(names) => on_tuple(relation, look_up(names)?, checker),
        Subject::Token(names) => on_token(relation, look_up(names)?, checker),
        Subject::Index(name) => {
            match table.indexes.iter().find(|index| index.name == name.name).map(|index| index.kind) {
                None => bail!("Invalid index expression, index {} not found for {table}", name.name),
                Some(IndexKind::Legacy) => {
                    bail!("Only CUSTOM indexes may be used in custom index expressions, {} is not valid", name.name)
                }
                Some(IndexKind::StorageAttached) => bail!("Index {} does not support custom expressions", name.name),
            }
        }
    }
}

fn comparison(operator: Operator, operand: Operand) -> Test {
    match operator {
        Operator::Gt | Operator::GtEq => Test::Slice([Some((operand, operator == Operator::GtEq)), None]),
        Operator::Lt | Operator::LtEq => Test::Slice([None, Some((operand, operator == Operator::LtEq))]),
        _ => Test::Equal(operand),
    }
}

/// What receives the value of CONTAINS or CONTAINS KEY.
pub(in crate::statement) fn contained_receiver(column: &Column, operator: Operator) -> Result<Receiver> {
    match (&column.ty.cql, column.ty.members(), operator) {
        (CqlType::Map(keys, _), _, Operator::ContainsKey) => Ok(Receiver::of(column).inner("key", &**keys)),
        (_, _, Operator::ContainsKey) => bail!("Cannot use CONTAINS KEY on non-map column {column}"),
        (_, Some((_, values)), _) => Ok(Receiver::of(column).inner("value", values)),
        _ => bail!("Cannot use CONTAINS on non-collection column {column}"),
    }
}

fn on_column<'a>(relation: &'a Relation, target: &'a Target, checker: &mut Checker<'a>) -> Result<Restriction> {
    let Relation { operator, value, .. } = relation;
    let column = checker.table.existing_column(&target.column)?;
    let (ty, receiver) = (&column.ty, Receiver::of(column));
    if let Some(durations) = ty.durations().filter(|_| operator.is_slice()) {
        bail!("Slice restrictions are not supported on {durations}");
    }
    let test = if let Part::Element(key) = &target.part {
        ensure!(
            !matches!(ty.cql, CqlType::List(_)),
            "Indexes on list entries ({column}[index] = value) are not currently supported."
        );
        let CqlType::Map(keys, values) = &ty.cql else { bail!("Column {column} cannot be used as a map") };
        ensure!(ty.multi_cell, "Map-entry equality predicates on frozen map column {column} are not supported");
        ensure!(*operator == Operator::Eq, "Only EQ relations are supported on map entries");
        let key = Some(checker.term(key, &receiver.inner("key", &**keys))?);
        let value = checker.term(value, &receiver.inner("value", &**values))?;
        Test::Contains(vec![Membership { operator: Operator::Eq, key, value }])
    } else if operator.is_contains() {
        let value = checker.term(value, &contained_receiver(column, *operator)?)?;
        Test::Contains(vec![Membership { operator: *operator, key: None, value }])
    } else if ty.multi_cell && ty.is_user_type() {
        bail!("Non-frozen UDT column '{column}' ({ty}) cannot be restricted by any relation")
    } else if ty.multi_cell {
        bail!("Collection column '{column}' ({ty}) cannot be restricted by a '{operator}' relation")
    } else if *operator == Operator::In {
        any_of(Choices::new(value, &receiver, checker)?, None)
    } else {
        let term = checker.term(value, &receiver)?;
        ensure!(
            *operator != Operator::Like,
            "LIKE restriction is only supported on properly indexed columns. {relation} is not valid."
        );
        comparison(*operator, Operand { term, tuple_size: None })
    };
    Ok(Restriction { columns: vec![column.clone()], test })
}

/// IN with one choice counts as an equality.
fn any_of(choices: Choices, tuple_size: Option<usize>) -> Test {
    match choices {
        Choices::Listed(mut terms) if terms.len() == 1 => Test::Equal(Operand { term: terms.remove(0), tuple_size }),
        choices => Test::In(choices, tuple_size.is_some()),
    }
}

fn on_tuple<'a>(relation: &'a Relation, columns: Vec<Arc<Column>>, checker: &mut Checker<'a>) -> Result<Restriction> {
    for (index, column) in columns.iter().enumerate() {
        ensure!(
            column.kind == ColumnKind::Clustering,
            "Multi-column relations can only be applied to clustering columns but was applied to: {column}"
        );
        ensure!(!columns[..index].contains(column), "Column \"{column}\" appeared twice in a relation: {relation}");
        ensure!(
            column.position == columns[0].position + index,
            "Clustering columns must appear in the PRIMARY KEY order in multi-column relations: {relation}"
        );
    }
    let (size, names) = (columns.len(), columns.iter().join(","));
    let ty = CqlType::Tuple(columns.iter().map(|column| column.ty.cql.clone()).collect());
    let mut tuple = |expr: &'a Expr| {
        let Expr::Tuple(items) = expr else { return checker.term(expr, &Receiver::new(format!("({names})"), &ty)) };
        ensure!(items.len() == size, "Expected {size} elements in value tuple, but got {}: {expr}", items.len());
        let parts = items.iter().zip(&columns).map(|(item, column)| checker.term(item, &Receiver::of(column)));
        Ok(Term::Composite(ty.clone().into(), parts.try_collect()?))
    };
    let test = match (relation.operator, &relation.value) {
        (Operator::In, Expr::Tuple(choices)) => {
            any_of(Choices::Listed(choices.iter().map(tuple).try_collect()?), Some(size))
        }
        (Operator::In, marker) => Test::In(Choices::new(marker, &Receiver::new(names, ty), checker)?, true),
        (operator, value) => comparison(operator, Operand { term: tuple(value)?, tuple_size: Some(size) }),
    };
    Ok(Restriction { columns, test })
}

fn on_token<'a>(relation: &'a Relation, columns: Vec<Arc<Column>>, checker: &mut Checker<'a>) -> Result<Restriction> {
    let key = checker.table.partition_key();
    if columns != key {
        ensure!(
            key.iter().all(|column| columns.contains(column)),
            "The token() function must be applied to all partition key components or none of them"
        );
        ensure!(
            columns.iter().map(|column| &column.name).all_unique(),
            "The token() function contains duplicate partition key components"
        );
        ensure!(columns.len() == key.len(), "The token() function must contains only partition key components");
        bail!("The token function arguments must be in the partition key order: {}", key.iter().format(", "));
    }
    let term = checker.term(&relation.value, &Receiver::new("partition key token", CqlType::Bigint))?;
    Ok(Restriction { columns, test: comparison(relation.operator, Operand { term, tuple_size: None }) })
}
