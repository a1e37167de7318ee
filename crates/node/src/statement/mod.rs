//! Statements checked against a schema. All that can be known without the bound values is settled here, once, so
//! that running a plan only evaluates terms and hands mutations and read commands to the coordinator.

mod describe;
mod prepared;
mod request;
mod restriction;
mod select;
mod write;

use std::sync::Arc;

use cassandra_protocol::request::BatchKind;
use cassandra_protocol::response::Columns;

pub(crate) use self::prepared::{PreparedStatement, PreparedStatements};
pub(crate) use self::request::Request;
use self::select::Select;
use self::write::Write;
pub(crate) use self::write::{Batch, BatchItem};
use crate::clock::Clock;
use crate::cql::ast::{self, Parsed, QualifiedName, Statement};
use crate::error::{ErrorKind, Result, ServerError, ensure, refusal};
use crate::expression::{Checker, Markers, Term};
use crate::schema::{Schema, Table};

#[derive(Debug)]
pub(crate) struct Plan {
    pub action: Action,
    pub markers: Columns,
    /// The markers that make up the partition key, if all of it is bound.
    pub partition_key: Vec<u16>,
    /// Whether it leans on the connection's keyspace.
    pub is_unqualified: bool,
    tables: Vec<Arc<Table>>,
}

#[derive(Debug)]
pub(crate) enum Action {
    Select(Box<Select>),
    Write(Box<Write>),
    Batch { kind: BatchKind, timestamp: Option<Term>, writes: Vec<Write> },
    Use(String),
    Truncate { keyspace: String, table: String },
    Ddl { keyspace: String, ddl: Box<ast::Ddl> },
    Describe(ast::Describe),
}

struct Planner<'a> {
    schema: &'a Schema,
    default_keyspace: Option<&'a str>,
    clock: &'a Clock,
    markers: Markers,
    is_unqualified: bool,
    tables: Vec<Arc<Table>>,
}

impl Plan {
    pub(crate) fn new(parsed: Parsed, schema: &Schema, default_keyspace: Option<&str>, clock: &Clock) -> Result<Plan> {
        let (count, most) = (parsed.markers.len(), u16::MAX.into());
        ensure!(count <= most, "Too many markers(?). {count} markers exceed the allowed maximum of {most}");
        let markers = Markers::new(parsed.markers);
        let mut planner =
            Planner { schema, default_keyspace, clock, markers, is_unqualified: false, tables: Vec::new() };
        let action = planner.action(parsed.statement)?;
        let (markers, partition_key) = planner.markers.finish()?;
        Ok(Plan { action, markers, partition_key, is_unqualified: planner.is_unqualified, tables: planner.tables })
    }

    /// Whether its tables are still as they were when it was made.
    pub(crate) fn is_current(&self, schema: &Schema) -> bool {
        self.tables
            .iter()
            .all(|table| schema.table(&table.keyspace, &table.name).is_some_and(|now| Arc::ptr_eq(now, table)))
    }

    /// The columns of the result, where they are known beforehand.
    pub(crate) fn result_columns(&self) -> Option<&Columns> {
        if let Action::Select(select) = &self.action { Some(select.columns()) } else { None }
    }
}

impl Planner<'_> {
    fn action(&mut self, statement: Statement) -> Result<Action> {
        Ok(match statement {
            Statement::Select(select) => {
                Action::Select(Select::new(&select, &mut self.checker(&select.table)?)?.into())
            }
            Statement::Write(write) => Action::Write(self.write(&write)?.into()),
            Statement::Batch(ast::Batch { kind, using, writes: written }) => {
                let writes = written.iter().map(|write| self.write(write)).collect::<Result<Vec<_>>>()?;
                ensure!(using.ttl.is_none(), "Global TTL on the BATCH statement is not supported.");
                Batch::check(kind, using.timestamp.is_some(), writes.iter())?;
                let timestamp = match written.first() {
                    Some(first) => write::timestamp_term(&using, &mut self.checker(&first.table)?)?,
                    None => None,
                };
                Action::Batch { kind, timestamp, writes }
            }
            Statement::Use(keyspace) => Action::Use(keyspace),
            Statement::Truncate(name) => Action::Truncate { keyspace: self.keyspace(&name)?, table: name.name },
            Statement::Ddl(ddl) => Action::Ddl { keyspace: self.keyspace(&ddl.object)?, ddl: ddl.into() },
            Statement::Describe(describe) => Action::Describe(describe),
            Statement::AccessControl(words) => {
                // These are the codes that Cassandra gives a client when it asks for no password.
                let message = format!("The bundled node has no roles or permissions, and does not support {words}");
                let kind = if words.starts_with("CREATE") { ErrorKind::Invalid } else { ErrorKind::Unauthorized };
                return Err(ServerError::new(kind, message));
            }
        })
    }

    fn write(&mut self, write: &ast::Write) -> Result<Write> {
        Write::new(write, self.checker(&write.table)?)
    }

    fn checker(&mut self, name: &QualifiedName) -> Result<Checker<'_>> {
        let (keyspace, table) = self.schema.existing_table(&self.keyspace(name)?, &name.name)?;
        if !self.tables.iter().any(|known| Arc::ptr_eq(known, table)) {
            self.tables.push(table.clone());
        }
        Ok(Checker::new(keyspace, table, &mut self.markers, self.clock))
    }

    fn keyspace(&mut self, name: &QualifiedName) -> Result<String> {
        self.is_unqualified |= name.keyspace.is_none();
        name.keyspace.as_deref().or(self.default_keyspace).map(String::from).ok_or_else(|| {
            refusal!("No keyspace has been specified. USE a keyspace, or explicitly specify keyspace.tablename")
        })
    }
}
