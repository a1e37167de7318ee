//! Checks what a write does to one column.

use std::sync::Arc;

use cassandra_protocol::CqlType;

use crate::cql::ast::{Assignment, AssignmentKind, Expr, Part, Target};
use crate::error::{Result, bail, ensure, refusal};
use crate::expression::{Checker, Receiver, Term};
use crate::schema::{Column, DataType};
use crate::value::{self, number};

#[derive(Debug)]
pub(super) struct Operation {
    pub column: Arc<Column>,
    pub kind: Kind,
    /// Null for a deletion.
    pub value: Term,
}

#[derive(Debug)]
pub(super) enum Kind {
    Set,
    Delete,
    /// The element with this list index, key or field position.
    SetPart(Term),
    DeletePart(Term),
    Add,
    Subtract,
    Prepend,
}

impl Operation {
    pub(super) fn set<'a>(column: &Arc<Column>, value: &'a Expr, checker: &mut Checker<'a>) -> Result<Operation> {
        let value = checker.term(value, &Receiver::of(column))?;
        ensure!(
            column.ty.cql != CqlType::Counter,
            "Cannot set the value of counter column {column} (counters can only be incremented/decremented, not set)"
        );
        Ok(Operation { column: column.clone(), kind: Kind::Set, value })
    }

    /// Only a conditional write may add to a number or text, since it alone reads the row.
    pub(super) fn assignment<'a>(
        assignment: &'a Assignment,
        is_conditional: bool,
        checker: &mut Checker<'a>,
    ) -> Result<Operation> {
        let Assignment { target, kind, value } = assignment;
        let column = checker.table.existing_column(&target.column)?;
        ensure!(!column.is_primary_key(), "PRIMARY KEY part {column} found in SET part");
        let (ty, whole) = (&column.ty, Receiver::of(column));
        let refuse = |sort: &str| {
            let operation = match (&target.part, kind) {
                (Part::Element(key), _) => format!("{column}[{key}] = {value}"),
                (Part::Field(field), _) => format!("{column}.{field} = {value}"),
                (_, AssignmentKind::Add) => format!("{column} = {column} + {value}"),
                (_, AssignmentKind::Prepend) => format!("{column} = {value} - {column}"),
                _ => format!("{column} = {column} - {value}"),
            };
            Err(refusal!("Invalid operation ({operation}) for {sort} {column}"))
        };
        let is_collection = ty.cql.is_collection();
        let (kind, receiver) = match (&target.part, kind, &ty.cql) {
            (Part::Whole, AssignmentKind::Set, _) => return Operation::set(column, value, checker),
            (Part::Field(_), ..) if !ty.is_user_type() => return refuse("non-UDT column"),
            (Part::Field(_), ..) if !ty.multi_cell => return refuse("frozen UDT column"),
            (Part::Field(name), ..) => {
                let (position, field) = field_of(column, name)?;
                (Kind::SetPart(position), whole.field(name, field))
            }
            (_, AssignmentKind::Prepend, CqlType::List(_)) if ty.multi_cell => (Kind::Prepend, whole),
            (_, AssignmentKind::Prepend, CqlType::List(_)) => return refuse("frozen list column"),
            (_, AssignmentKind::Prepend, _) => return refuse("non list column"),
            _ if is_collection && !ty.multi_cell => return refuse("frozen collection column"),
            (Part::Element(key), _, CqlType::List(values) | CqlType::Map(_, values)) => {
                (Kind::SetPart(checker.term(key, &key_receiver(column))?), whole.inner("value", &**values))
            }
            (Part::Element(_), _, CqlType::Set(_)) => return refuse("set column"),
            (Part::Element(_), ..) => return refuse("non collection column"),
            (_, AssignmentKind::Subtract, CqlType::Map(keys, _)) => {
                let keys = DataType { cql: CqlType::Set(keys.clone()), multi_cell: true };
                (Kind::Subtract, Receiver::new(column.name.clone(), keys))
            }
            (_, AssignmentKind::Subtract, cql) if is_collection || *cql == CqlType::Counter => (Kind::Subtract, whole),
            (_, AssignmentKind::Add, cql) if is_collection || *cql == CqlType::Counter => (Kind::Add, whole),
            (_, AssignmentKind::Add, CqlType::Tuple(_) | CqlType::User(_)) => return refuse("tuple column"),
            (_, AssignmentKind::Add, cql) if is_conditional => match cql {
                CqlType::Ascii | CqlType::Text => (Kind::Add, whole),
                _ if number::TYPES.contains(cql) => (Kind::Add, whole),
                _ => return refuse("non-numeric and non-text type"),
            },
            _ => return refuse("non counter column"),
        };
        let term = checker.term(value, &receiver).map_err(|error| match (&ty.cql, &kind) {
            (CqlType::Map(..), Kind::Add) => refusal!("Value for a map addition has to be a map, but was: '{value}'"),
            (CqlType::Map(..), Kind::Subtract) => {
                refusal!("Value for a map substraction has to be a set, but was: '{value}'")
            }
            _ => error,
        })?;
        Ok(Operation { column: column.clone(), kind, value: term })
    }

    pub(super) fn deletion<'a>(target: &'a Target, checker: &mut Checker<'a>) -> Result<Operation> {
        let column = checker.table.existing_column(&target.column)?;
        ensure!(
            !column.is_primary_key(),
            "Invalid identifier {column} for deletion (should not be a PRIMARY KEY part)"
        );
        let ty = &column.ty;
        let kind = match &target.part {
            Part::Whole => Kind::Delete,
            Part::Element(key) => {
                ensure!(ty.cql.is_collection(), "Invalid deletion operation for non collection column {column}");
                ensure!(ty.multi_cell, "Invalid deletion operation for frozen collection column {column}");
                Kind::DeletePart(checker.term(key, &key_receiver(column))?)
            }
            Part::Field(name) => {
                ensure!(ty.is_user_type(), "Invalid field deletion operation for non-UDT column {column}");
                ensure!(ty.multi_cell, "Frozen UDT column {column} does not support field deletions");
                Kind::DeletePart(field_of(column, name)?.0)
            }
        };
        Ok(Operation { column: column.clone(), kind, value: Term::Constant(None) })
    }
}

/// What receives the index, element or key in `column[…]`.
pub(super) fn key_receiver(column: &Column) -> Receiver {
    let whole = Receiver::of(column);
    match &column.ty.cql {
        CqlType::Map(keys, _) => whole.inner("key", &**keys),
        CqlType::Set(element) => whole.inner("value", &**element),
        _ => whole.inner("idx", CqlType::Int),
    }
}

fn field_of<'a>(column: &'a Column, name: &str) -> Result<(Term, &'a CqlType)> {
    match column.ty.field(name) {
        Some((position, ty)) => Ok((Term::Constant(Some(value::field_key(position))), ty)),
        None => bail!("UDT column {column} does not have a field named {name}"),
    }
}
