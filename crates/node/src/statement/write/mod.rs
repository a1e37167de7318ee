//! INSERT, UPDATE and DELETE: checking them, and turning them into mutations.

mod apply;
mod batch;
mod condition;
mod conditional;
mod limits;
mod operation;

use std::sync::Arc;

use cassandra_protocol::{CqlType, wire};
use itertools::Itertools;

use self::apply::{Edit, Source, Stamp};
pub(crate) use self::batch::{Batch, BatchItem};
use self::condition::Condition;
use self::operation::Operation;
use super::restriction::{Purpose, Restrictions, ensure_key_length};
use crate::coordinator::Increment;
use crate::cql::ast::{self, Action, Expr, Operator, Part, Relation, Subject, Target};
use crate::ddl::{self, MAX_TTL};
use crate::error::{Result, bail, ensure, refusal};
use crate::expression::{Checker, Markers, Receiver, Scope, Term};
use crate::schema::{Column, ColumnKind, Table};
use crate::storage::{Clustering, Mutation, Partition, PartitionKey, Row, Slice};
use crate::value::{self, Value, json};

/// The last second at which Cassandra 5.0 lets a cell expire, while it keeps its files readable by 4.x.
const LAST_EXPIRY: i64 = i32::MAX as i64 - 1;

#[derive(Debug)]
pub(crate) struct Write {
    table: Arc<Table>,
    purpose: Purpose,
    operations: Vec<Operation>,
    restrictions: Restrictions,
    condition: Option<Condition>,
    timestamp: Option<Term>,
    ttl: Option<Term>,
    /// For INSERT JSON: the document, and whether columns that it leaves out are unset. The operations and
    /// restrictions then have one marker for each of the table's columns, to which the document's members are bound.
    document: Option<(Term, bool)>,
}

/// The changes to one partition so far.
struct Pending {
    mutation: Mutation,
    increments: Vec<Increment>,
}

/// What a write applies to in each of its partitions.
enum Targets {
    Partition,
    Rows(Vec<Clustering>),
    Slices(Vec<Slice>),
}

pub(super) fn timestamp_term<'a>(using: &'a ast::Using, checker: &mut Checker<'a>) -> Result<Option<Term>> {
    checker.optional_term(&using.timestamp, "[timestamp]", CqlType::Bigint)
}

/// The timestamp of a USING clause, if it gives one.
fn timestamp_of(term: Option<&Term>, scope: &Scope<'_>) -> Result<Option<i64>> {
    let Some(term) = term.filter(|term| !term.is_unset(scope)) else { return Ok(None) };
    let timestamp = value::integer(&term.required(scope, "value of timestamp")?);
    ensure!(timestamp != i64::MIN, "Out of bound timestamp, must be in [{}, {}]", i64::MIN + 1, i64::MAX);
    Ok(Some(timestamp))
}

impl Write {
    pub(super) fn new<'a>(write: &'a ast::Write, mut checker: Checker<'a>) -> Result<Write> {
        let (table, checker) = (checker.table, &mut checker);
        let timestamp = timestamp_term(&write.using, checker)?;
        let ttl = checker.optional_term(&write.using.ttl, "[ttl]", CqlType::Int)?;
        let is_conditional = write.condition.is_some();
        ensure!(!(is_conditional && timestamp.is_some()), "Cannot provide custom timestamp for conditional updates");
        let condition = write.condition.as_ref().map(|condition| Condition::new(condition, checker)).transpose()?;

        let purpose = match write.action {
            Action::Insert { .. } | Action::InsertJson { .. } => Purpose::Insert,
            Action::Update(_) => Purpose::Update,
            Action::Delete(_) => Purpose::Delete,
        };
        ensure!(
            !(purpose == Purpose::Insert && table.is_counter),
            "INSERT statements are not allowed on counter tables, use UPDATE instead"
        );
        let mut document = None;
        let (operations, restrictions) = match &write.action {
            Action::Insert { columns, values } => insertion(columns, values, checker)?,
            Action::InsertJson { document: expr, default_unset } => {
                document = Some((checker.term(expr, &Receiver::new("[json]", CqlType::Text))?, *default_unset));
                let columns = table.columns.iter().map(|column| column.name.to_string()).collect_vec();
                let values = (0..columns.len()).map(Expr::Marker).collect_vec();
                insertion(&columns, &values, &mut checker.narrowed(Some(&mut Markers::new(vec![None; columns.len()]))))?
            }
            Action::Update(assignments) => (
                assignments.iter().map(|one| Operation::assignment(one, is_conditional, checker)).try_collect()?,
                Restrictions::new(&write.relations, purpose, checker)?,
            ),
            Action::Delete(targets) => (
                targets.iter().map(|target| Operation::deletion(target, checker)).try_collect()?,
                Restrictions::new(&write.relations, purpose, checker)?,
            ),
        };
        let write =
            Write { table: table.clone(), purpose, operations, restrictions, condition, timestamp, ttl, document };
        write.check()?;
        ddl::ensure_modifiable(checker.keyspace)?;
        Ok(write)
    }

    fn check(&self) -> Result<()> {
        let (table, restrictions) = (&self.table, &self.restrictions);
        let inserts_row = self.purpose == Purpose::Insert && restrictions.has_clustering();
        restrictions.check_for_write(table, self.purpose, self.is_only_static() && !inserts_row)?;
        if table.is_counter {
            ensure!(self.condition.is_none(), "Conditional updates are not supported on counter tables");
            ensure!(self.timestamp.is_none(), "Cannot provide custom timestamp for counter updates");
            ensure!(self.ttl.is_none(), "Cannot provide custom TTL for counter updates");
        }
        if self.purpose == Purpose::Delete && self.condition.is_some() && !restrictions.names_rows(table) {
            let refused = "DELETE statements must restrict all PRIMARY KEY columns with equality relations in order to";
            ensure!(!self.changes_regular(), "{refused} delete non static columns");
            ensure!(
                self.tested_columns().all(|column| column.is_static()),
                "{refused} use IF condition on non static columns"
            );
        }
        if let Some(value) = table.columns_of(ColumnKind::Regular).first().filter(|_| table.compact_storage) {
            let has_value = self.purpose == Purpose::Delete || !self.operations.is_empty();
            ensure!(has_value || !table.clustering().is_empty(), "Some clustering keys are missing: column1");
            ensure!(has_value, "Column {value} is mandatory for this COMPACT STORAGE table");
        }
        Ok(())
    }

    fn tested_columns(&self) -> impl Iterator<Item = &Arc<Column>> {
        self.condition.iter().flat_map(Condition::tests).map(|test| &test.column)
    }

    /// Whether it deletes rows, and not only cells.
    fn is_whole_deletion(&self) -> bool {
        self.purpose == Purpose::Delete && self.operations.is_empty()
    }

    fn changes_static(&self) -> bool {
        self.operations.iter().any(|operation| operation.column.is_static())
    }

    fn changes_regular(&self) -> bool {
        self.operations.iter().any(|operation| !operation.column.is_static()) || self.is_whole_deletion()
    }

    fn is_only_static(&self) -> bool {
        !self.changes_regular()
            && self.tested_columns().all(|column| column.is_static())
            && (self.changes_static() || self.tested_columns().next().is_some())
    }

    fn ttl(&self, scope: &Scope<'_>) -> Result<i32> {
        let (ttl, kind) = match self.ttl.as_ref().filter(|term| !term.is_unset(scope)) {
            Some(term) => (term.evaluate(scope)?.map_or(0, |ttl| value::integer(&ttl) as i32), ""),
            None if self.purpose == Purpose::Delete => return Ok(0),
            None => (self.table.int_option("default_time_to_live"), "default "),
        };
        ensure!(ttl >= 0, "A TTL must be greater or equal to 0, but was {ttl}");
        ensure!(ttl <= MAX_TTL, "ttl is too large. requested ({ttl}) maximum ({MAX_TTL})");
        ensure!(
            ttl == 0 || scope.now + i64::from(ttl) <= LAST_EXPIRY,
            "Request on table {}.{} with {kind}ttl of {ttl} seconds exceeds maximum supported expiration date of \
             2038-01-19T03:14:06+00:00. In order to avoid this use a lower TTL, change the expiration date overflow policy or \
             upgrade to a version where this limitation is fixed. See CASSANDRA-14092 and CASSANDRA-14227 for more details.",
            self.table.keyspace,
            self.table.name
        );
        Ok(ttl)
    }

    /// Calls `body` with the values that the operations and restrictions refer to.
    fn with_values<T>(&self, scope: &Scope<'_>, body: impl FnOnce(&Scope<'_>) -> Result<T>) -> Result<T> {
        let Some((document, default_unset)) = &self.document else { return body(scope) };
        let members = json_members(&self.table, document.evaluate(scope)?, scope.clock.millis())?;
        let absent = if *default_unset { wire::Value::Unset } else { wire::Value::Null };
        let values =
            members.iter().map(|member| member.as_ref().map_or(absent, |value| value.as_deref().into())).collect_vec();
        body(&Scope { values: &values, ..*scope })
    }

    fn targets(&self, scope: &Scope<'_>) -> Result<Targets> {
        let (table, restrictions) = (&self.table, &self.restrictions);
        let is_whole_deletion = self.is_whole_deletion();
        if !restrictions.has_clustering() && (is_whole_deletion || !table.clustering().is_empty()) {
            ensure!(
                is_whole_deletion || !self.changes_regular(),
                "Range deletions are not supported for specific columns"
            );
            return Ok(Targets::Partition);
        }
        if !restrictions.names_rows(table) {
            let slices = restrictions.slices(table, scope)?;
            ensure!(is_whole_deletion || slices.is_empty(), "Range deletions are not supported for specific columns");
            return Ok(Targets::Slices(slices));
        }
        let rows = restrictions.rows(table, scope)?;
        for row in &rows {
            ensure_key_length(row.values.iter().map(|value| value.len()).sum())?;
            if let ([column], [value], true) = (table.clustering(), &row.values[..], table.compact_storage) {
                ensure!(!value.is_empty(), "Invalid empty or null value for column {column}");
            }
        }
        Ok(Targets::Rows(rows))
    }

    /// Adds this write's changes to those of one of its partitions.
    fn apply(
        &self,
        pending: &mut Pending,
        targets: &Targets,
        stamp: Stamp,
        scope: &Scope<'_>,
        source: Source<'_>,
    ) -> Result<()> {
        let is_whole_deletion = self.is_whole_deletion();
        let rows = match targets {
            Targets::Partition if is_whole_deletion => {
                pending.mutation.update.delete(stamp.deletion());
                return Ok(());
            }
            Targets::Partition => &[][..],
            Targets::Slices(slices) => {
                slices.iter().for_each(|slice| pending.mutation.update.delete_slice(slice.clone(), stamp.deletion()));
                return Ok(());
            }
            Targets::Rows(rows) if rows.is_empty() => return Ok(()),
            Targets::Rows(rows) => rows,
        };
        // A compact table's rows live by their cells alone, unless it has no column but its key.
        let marks_rows = self.purpose == Purpose::Insert
            && !(self.table.compact_storage && self.table.columns.len() > self.table.primary_key().len());
        // Cassandra changes the static columns once for each row, which shows in lists and counters.
        let static_changes = std::iter::repeat_n(None, if self.changes_static() { rows.len().max(1) } else { 0 });
        for clustering in rows.iter().map(Some).chain(static_changes) {
            let row = Row::new(clustering.map_or(&[], |clustering| &clustering.values));
            let mut edit = Edit { row, clustering, pending, table: &self.table, stamp, scope, source };
            if is_whole_deletion {
                edit.row.delete(stamp.deletion());
            } else if marks_rows && clustering.is_some() {
                edit.row.mark(stamp.cell(Some(Value::default())));
            }
            let mut operations =
                self.operations.iter().filter(|operation| operation.column.is_static() == clustering.is_none());
            operations.try_for_each(|operation| edit.perform(operation))?;
            edit.finish();
        }
        Ok(())
    }
}

impl Pending {
    fn new(table: &Table, key: PartitionKey) -> Pending {
        Pending { mutation: Mutation { table: table.id, key, update: Partition::default() }, increments: Vec::new() }
    }
}

/// An INSERT is a list of assignments, in which those to the primary key say where the others go.
fn insertion<'a>(
    names: &[String],
    values: &'a [Expr],
    checker: &mut Checker<'a>,
) -> Result<(Vec<Operation>, Restrictions)> {
    ensure!(names.len() == values.len(), "Unmatched column names/values");
    ensure!(names.iter().all_unique(), "The column names contains duplicates");
    let (mut operations, mut relations) = (Vec::new(), Vec::new());
    for (name, value) in names.iter().zip(values) {
        let column = checker.table.existing_column(name)?;
        if column.is_primary_key() {
            let subject = Subject::Column(Target { column: name.clone(), part: Part::Whole });
            relations.push(Relation { subject, operator: Operator::Eq, value: value.clone() });
        } else {
            operations.push(Operation::set(column, value, checker)?);
        }
    }
    Ok((operations, Restrictions::new(&relations, Purpose::Insert, &mut checker.narrowed(None))?))
}

/// For each column of a table, what a JSON document says of it, if anything.
fn json_members(table: &Table, document: Option<Value>, now: i64) -> Result<Vec<Option<Option<Value>>>> {
    let text = String::from_utf8_lossy(document.as_deref().unwrap_or(b"null"));
    let undecodable =
        |reason: String| refusal!("Could not decode JSON string as a map: {reason}. (String was: {text})");
    let object = match json::parse(&text).map_err(|error| undecodable(error.to_string()))? {
        serde_json::Value::Object(object) => object,
        serde_json::Value::Null => bail!("Got null for INSERT JSON values"),
        _ => return Err(undecodable("it is not an object".into())),
    };
    let mut members = vec![None; table.columns.len()];
    let mut unknown = None;
    for (name, member) in json::by_cql_name(&object) {
        match table.columns.iter().position(|column| *column.name == name) {
            Some(index) => {
                let value = json::read(&table.columns[index].ty.cql, member, now);
                members[index] =
                    Some(value.map_err(|error| refusal!("Error decoding JSON value for {name}: {error}"))?);
            }
            None => unknown = unknown.or(Some(name)),
        }
    }
    unknown.map_or(Ok(members), |name| bail!("JSON values map contains unrecognized column: {name}"))
}
