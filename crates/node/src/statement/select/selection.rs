//! What a SELECT returns of each row or group.

use std::sync::Arc;

use cassandra_protocol::CqlType;
use cassandra_protocol::frame::MAX_BODY;
use cassandra_protocol::response::{Columns, ResultMetadata, Rows, RowsBuilder};
use itertools::Itertools;

use crate::cql::ast;
use crate::error::{Result, unsupported};
use crate::expression::function::Accumulator;
use crate::expression::{AggregateCall, Checker, Scope, Term};
use crate::schema::Column;
use crate::storage::Entry;
use crate::value::{Value, json};

#[derive(Debug)]
pub(super) struct Selection {
    pub columns: Columns,
    terms: Vec<Term>,
    aggregates: Vec<AggregateCall>,
    /// For SELECT JSON, each term's member name and type.
    json: Option<Vec<(String, CqlType)>>,
}

/// A row of the result, before its terms are evaluated.
pub(super) struct Line {
    /// The first row of a group. An aggregate of no rows has none.
    pub entry: Option<Entry>,
    pub aggregates: Vec<Option<Value>>,
}

impl Selection {
    pub(super) fn new<'a>(select: &'a ast::Select, checker: &mut Checker<'a>) -> Result<Selection> {
        let table = checker.table;
        let (mut terms, mut columns) = (Vec::new(), Vec::new());
        for column in table.columns.iter().filter(|_| select.selectors.is_empty()) {
            terms.push(Term::Column(column.clone()));
            columns.push(table.result_column(column.name.clone(), column.ty.cql.clone()));
        }
        for (expr, alias) in &select.selectors {
            let (term, ty, label) = checker.selector(expr)?;
            terms.push(term);
            columns.push(table.result_column(alias.as_deref().unwrap_or(&label).into(), ty.cql));
        }
        let json = select.json.then(|| {
            let members = std::mem::replace(&mut columns, vec![table.result_column("[json]".into(), CqlType::Text)]);
            members.into_iter().map(|column| (json::member_name(&column.name), column.ty)).collect()
        });
        Ok(Selection { columns: columns.into(), terms, aggregates: checker.take_aggregates(), json })
    }

    pub(super) fn is_aggregate(&self) -> bool {
        !self.aggregates.is_empty()
    }

    pub(super) fn columns_read(&self) -> Vec<Arc<Column>> {
        let terms = self.terms.iter().chain(self.aggregates.iter().map(|call| &call.argument));
        terms.flat_map(Term::columns).cloned().collect()
    }

    pub(super) fn accumulators(&self) -> Vec<Accumulator<'_>> {
        self.aggregates.iter().map(|call| Accumulator::new(call.aggregate, &call.function)).collect()
    }

    pub(super) fn accumulate(&self, accumulators: &mut [Accumulator<'_>], row: &Scope<'_>) -> Result<()> {
        accumulators.iter_mut().zip(&self.aggregates).try_for_each(|(sum, call)| sum.add(call.argument.evaluate(row)?))
    }

    fn values(&self, line: &Line, scope: &Scope<'_>) -> impl Iterator<Item = Result<Option<Value>>> {
        self.terms
            .iter()
            .map(|term| term.evaluate(&Scope { row: line.entry.as_ref(), aggregates: &line.aggregates, ..*scope }))
    }

    /// The one value of a line, for SELECT JSON.
    pub(super) fn json(&self, line: &Line, scope: &Scope<'_>) -> Result<Option<String>> {
        let Some(members) = &self.json else { return Ok(None) };
        let values: Vec<_> = self.values(line, scope).try_collect()?;
        let mut text = String::new();
        json::write_object(
            &mut text,
            members.iter().zip(&values).map(|((name, ty), value)| (name, ty, value.as_deref())),
        );
        Ok(Some(text))
    }

    pub(super) fn render(&self, lines: &[Line], scope: &Scope<'_>) -> Result<Rows> {
        let mut rows = RowsBuilder::default();
        for line in lines {
            rows.start_row();
            match self.json(line, scope)? {
                Some(text) => rows.push_cell(Some(text.as_bytes())),
                None => self
                    .values(line, scope)
                    .try_for_each(|value| value.map(|value| rows.push_cell(value.as_deref())))?,
            }
            if rows.size() > MAX_BODY - (1 << 20) {
                return Err(unsupported("a result page of more than 255 MiB; ask for smaller pages"));
            }
        }
        Ok(rows.finish(ResultMetadata::new(self.columns.clone())))
    }
}
