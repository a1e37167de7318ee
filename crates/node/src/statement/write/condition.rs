//! The IF clause.

use std::sync::Arc;

use cassandra_protocol::CqlType;
use cassandra_protocol::value::compare;
use itertools::Itertools;

use super::operation::key_receiver;
use crate::cql::ast::{self, Operator, Part, Relation, Subject};
use crate::error::{Result, bail, ensure, refusal};
use crate::expression::{Checker, Receiver, Scope, Term};
use crate::schema::{Column, DataType};
use crate::statement::restriction::{Choices, contained_receiver, contains};
use crate::storage::Entry;
use crate::value::{self, Value};

#[derive(Debug)]
pub(super) enum Condition {
    Exists(bool),
    /// Those on static columns come last.
    Columns(Vec<ColumnTest>),
}

#[derive(Debug)]
pub(super) struct ColumnTest {
    pub column: Arc<Column>,
    part: Tested,
    /// The type that the part is compared as.
    ty: DataType,
    operator: Operator,
    /// One, except for IN.
    values: Choices,
}

#[derive(Debug)]
enum Tested {
    Whole,
    Element(Term),
    Field(usize),
}

impl Condition {
    pub(super) fn new<'a>(condition: &'a ast::Condition, checker: &mut Checker<'a>) -> Result<Condition> {
        let ast::Condition::Columns(relations) = condition else {
            return Ok(Condition::Exists(*condition == ast::Condition::Exists));
        };
        let mut tests: Vec<_> = relations.iter().map(|relation| ColumnTest::new(relation, checker)).try_collect()?;
        tests.sort_by_key(|test| test.column.is_static());
        Ok(Condition::Columns(tests))
    }

    pub(super) fn tests(&self) -> &[ColumnTest] {
        if let Condition::Columns(tests) = self { tests } else { &[] }
    }
}

impl ColumnTest {
    fn new<'a>(Relation { subject, operator, value }: &'a Relation, checker: &mut Checker<'a>) -> Result<ColumnTest> {
        let Subject::Column(target) = subject else {
            unreachable!("the grammar has conditions on single columns only")
        };
        let column = checker.table.existing_column(&target.column)?;
        ensure!(column.ty.cql != CqlType::Counter, "Conditions on counters are not supported");
        let whole = Receiver::of(column);
        let (part, receiver) = match (&target.part, &column.ty.cql) {
            (Part::Whole, _) if operator.is_contains() => (Tested::Whole, contained_receiver(column, *operator)?),
            (Part::Whole, _) => (Tested::Whole, whole),
            (Part::Element(key), CqlType::List(values) | CqlType::Map(_, values)) => {
                (Tested::Element(checker.term(key, &key_receiver(column))?), whole.inner("value", &**values))
            }
            (Part::Element(_), CqlType::Set(_)) => bail!("Invalid element access syntax for set column {column}"),
            (Part::Element(_), _) => bail!("Invalid element access syntax for non-collection column {column}"),
            (Part::Field(name), _) => match column.ty.field(name) {
                Some((position, ty)) => (Tested::Field(position), whole.field(name, ty)),
                None => bail!("Unknown field {name} for column {column}"),
            },
        };
        if let Some(durations) = receiver.ty.durations().filter(|_| operator.is_slice()) {
            ensure!(
                receiver.ty.cql != CqlType::Duration,
                "Slice conditions ( {operator} ) are not supported on durations"
            );
            bail!("Slice conditions are not supported on {durations}");
        }
        let values = match operator {
            Operator::In => Choices::new(value, &receiver, checker)?,
            _ => Choices::Listed(vec![checker.term(value, &receiver)?]),
        };
        ensure!(!column.is_primary_key(), "PRIMARY KEY column '{column}' cannot have IF conditions");
        let ty = match (&part, &column.ty.cql) {
            // A fault of Cassandra's, which decides whether a write is applied.
            (Tested::Element(_), CqlType::Map(keys, _)) => (&**keys).into(),
            _ => receiver.ty,
        };
        Ok(ColumnTest { column: column.clone(), part, ty, operator: *operator, values })
    }

    pub(super) fn holds(&self, entry: &Entry, scope: &Scope<'_>) -> Result<bool> {
        let wanted = self.wanted(scope)?;
        let actual = self.actual(entry.value(&self.column, scope.now), scope)?;
        for wanted in wanted {
            if self.compare(actual.as_deref(), wanted.as_deref())? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn wanted(&self, scope: &Scope<'_>) -> Result<Vec<Option<Value>>> {
        let is_unset = |term: &Term| term.is_unset(scope);
        match &self.values {
            Choices::Listed(terms) => {
                ensure!(self.operator == Operator::In || !is_unset(&terms[0]), "Invalid 'unset' value in condition");
                terms.iter().filter(|term| !is_unset(term)).map(|term| term.evaluate(scope)).collect()
            }
            Choices::Bound(list) => {
                ensure!(!is_unset(list), "Invalid 'unset' value in condition");
                let list = list.evaluate(scope)?.ok_or_else(|| refusal!("Invalid null list in IN condition"))?;
                Ok(value::elements(&list).map(|element| Some(element.into())).collect())
            }
        }
    }

    fn actual(&self, whole: Option<Value>, scope: &Scope<'_>) -> Result<Option<Value>> {
        let bytes = whole.as_deref().unwrap_or_default();
        let part = match (&self.part, &self.column.ty.cql) {
            (Tested::Whole, _) => return Ok(whole),
            (Tested::Field(position), _) => value::field(bytes, *position),
            (Tested::Element(key), CqlType::Map(keys, _)) => {
                let key = key.required(scope, "value for map element access")?;
                value::entries(bytes)
                    .find(|(candidate, _)| compare(keys, candidate, &key).is_eq())
                    .map(|(_, value)| value)
            }
            (Tested::Element(index), _) => {
                let index = value::integer(&index.required(scope, "value for list element access")?);
                ensure!(index >= 0, "Invalid negative list index {index}");
                value::elements(bytes).nth(index as usize)
            }
        };
        Ok(part.map(Value::from))
    }

    fn compare(&self, actual: Option<&[u8]>, wanted: Option<&[u8]>) -> Result<bool> {
        let operator = if self.operator == Operator::In { Operator::Eq } else { self.operator };
        // A collection that is not frozen is null when it is empty.
        let is_empty = self.ty.multi_cell && self.ty.cql.is_collection() && wanted == Some(&[0; 4]);
        Ok(match (actual, wanted.filter(|_| !is_empty), operator) {
            (_, None, Operator::Eq) => actual.is_none(),
            (_, None, Operator::NotEq) => actual.is_some(),
            (_, None, _) if is_empty => {
                let kind = self.ty.cql.to_string().split('<').next().unwrap_or_default().to_owned();
                bail!("Invalid comparison with an empty {kind} for operator \"{operator}\"")
            }
            (_, None, _) => bail!("Invalid comparison with null for operator \"{operator}\""),
            (None, Some(_), _) => operator == Operator::NotEq,
            (Some(actual), Some(wanted), Operator::Contains | Operator::ContainsKey) => {
                contains(&self.column, actual, operator, |ty, member| compare(ty, member, wanted).is_eq())
            }
            (Some(actual), Some(wanted), _) => operator.accepts(compare(&self.ty.cql, actual, wanted)),
        })
    }
}
