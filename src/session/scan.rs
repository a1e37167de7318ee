//! Reads a whole table by token range.

use cassandra_client::policy::RetryRules;
use cassandra_client::{Cql, Execution, Options, Statement, TokenRange, Work, quote_identifier};
use cassandra_protocol::Token;
use cassandra_protocol::request::ValueList;
use cassandra_protocol::wire::Value;

use super::Session;
use super::call::Call;
use crate::exception::{Exception, excerpt, invalid_argument};
use crate::rows::{RowStream, StreamSettings};
use crate::setting;
use crate::zend::{Args, Array, ClassBuilder, Obj, Owned, Result, Zval};

/// A node that hangs, or a replica that its coordinator has not yet given up on, fails a request that the next try
/// gets through.
const RETRIES: u32 = 4;

const MAX_CONCURRENCY: usize = 256;
const MAX_RANGES: usize = 1 << 16;

struct Table {
    keyspace: String,
    name: String,
    partition_key: Vec<String>,
}

impl Call<'_> {
    /// `name` is `table` or `keyspace.table`. Neither part can hold a dot.
    fn table(&self, name: &Zval) -> Result<Table> {
        let expected = "'keyspace.table', or the name of a table in the session's keyspace";
        let own = self.session.keyspace();
        let parts = name.as_str().and_then(|name| name.split_once('.').or(own.as_deref().zip(Some(name))));
        let (keyspace, name) = parts.ok_or_else(|| invalid_argument("table", expected, name))?;
        let (keyspace, name) = (keyspace.trim(), name.trim());

        let cql = "SELECT column_name, kind, position FROM system_schema.columns \
            WHERE keyspace_name = ? AND table_name = ?";
        let values = [keyspace, name].map(|text| Value::Set(text.as_bytes())).into_iter().collect();
        let work = Work::Statement(Statement::Text { cql: Cql::new(cql), values });
        let options = Options { page_size: None, timeout: self.options().timeout, ..Options::default() };
        let columns = Session::resume(
            self.session,
            &self.route.config,
            Execution { work, keyspace: self.session.keyspace(), options }.into(),
        )?;
        columns.wait(self.timeout)?;
        let mut key = Vec::new();
        for mut row in columns.page()?.iter().flat_map(|page| page.cells()) {
            let mut cell = || row.next().flatten().unwrap_or_default();
            if let (column, b"partition_key", position) = (cell(), cell(), cell()) {
                key.push((position.to_vec(), String::from_utf8_lossy(column).into_owned()));
            }
        }
        if key.is_empty() {
            let (keyspace, name) = (excerpt(keyspace.as_bytes()), excerpt(name.as_bytes()));
            let message = format!("There is no table \"{name}\" in keyspace \"{keyspace}\" (case matters here)");
            return Err(Exception::InvalidArgument.error(message));
        }
        key.sort();
        let partition_key = key.into_iter().map(|(_, column)| column).collect();
        Ok(Table { keyspace: keyspace.to_owned(), name: name.to_owned(), partition_key })
    }

    /// Empty if the partitioner is not Murmur3.
    fn ring(&self) -> Result<Vec<Token>> {
        Ok(self.session.client(&self.route.config)?.tokens())
    }

    fn scan(&self, args: Args<'_>) -> Result<Owned<Obj<RowStream>>> {
        let columns = args.optional(1).map(column_list).transpose()?.unwrap_or_else(|| "*".to_owned());
        let chosen = args.optional(3).map(chosen_ranges).transpose()?;
        let concurrency = setting::count(args, 4, "concurrency", 8, MAX_CONCURRENCY)?;
        let options = self.options();
        if options.paging_state.is_some() || self.given.arguments.as_ref().is_some_and(|given| !given.is_empty()) {
            return Err(Exception::InvalidArgument.error("A scan takes neither arguments nor a paging token"));
        }
        let (table, ring) = (self.table(args.get(0))?, self.ring()?);
        let select =
            format!("SELECT {columns} FROM {}.{}", quote_identifier(&table.keyspace), quote_identifier(&table.name));
        let retries = if options.retry.rules == RetryRules::Fallthrough { 0 } else { RETRIES };
        let (config, format) = (self.route.config.clone(), self.format());
        let settings = StreamSettings { config, format, concurrency, retries, timeout: self.timeout };
        if ring.is_empty() && chosen.is_none() {
            return RowStream::start(self.session, settings, None, [Execution::text(&select, options)].into_iter());
        }
        let token = format!("token({})", quoted_list(table.partition_key.iter().map(String::as_str)));
        let cql = Cql::new(&format!("{select} WHERE {token} > ? AND {token} <= ?"));
        let keyspace = std::sync::Arc::<str>::from(table.keyspace);
        let execution = |range: TokenRange| {
            let bounds = [range.start, range.end].map(|token| token.0.to_be_bytes());
            let values: ValueList = bounds.iter().map(|bound| Value::Set(bound)).collect();
            let options = Options { partition: Some((keyspace.clone(), range.end)), ..options.clone() };
            Box::new(Execution {
                work: Work::Statement(Statement::Text { cql: cql.clone(), values }),
                keyspace: self.session.keyspace(),
                options,
            })
        };
        let ranges = chosen.unwrap_or_else(|| vec![TokenRange::ALL]);
        let pieces = TokenRange::divide(&ranges, &ring, concurrency);
        RowStream::start(self.session, settings, None, pieces.into_iter().map(execution))
    }

    fn token_ranges(&self, args: Args<'_>) -> Result<Owned<Array>> {
        let least = setting::count(args, 1, "atLeast", 1, MAX_RANGES)?;
        let (table, ring) = (self.table(args.get(0))?, self.ring()?);
        if ring.is_empty() {
            return Err(Exception::Runtime.error("Token ranges need a cluster with Murmur3Partitioner"));
        }
        let client = self.session.client(&self.route.config)?;
        Ok(Array::list(TokenRange::divide(&[TokenRange::ALL], &ring, least).into_iter().map(|range| {
            let replicas = Array::list(client.replicas(&table.keyspace, range.end).iter().map(ToString::to_string));
            Array::of([("start", range.start.0.into()), ("end", range.end.0.into()), ("replicas", replicas.into())])
        })))
    }
}

fn quoted_list<'a>(names: impl Iterator<Item = &'a str>) -> String {
    names.map(quote_identifier).collect::<Vec<_>>().join(", ")
}

fn column_list(columns: &Zval) -> Result<String> {
    let values: Vec<_> = columns.as_array().into_iter().flat_map(Array::values).collect();
    let names: Option<Vec<_>> = values.iter().map(|name| name.as_str().filter(|name| !name.is_empty())).collect();
    let list = names.filter(|names| !names.is_empty()).map(|names| quoted_list(names.into_iter()));
    list.ok_or_else(|| invalid_argument("columns", "a list of one or more column names, or null", columns))
}

/// Ranges as `tokenRanges()` gave them. On their way through JSON or a command line, tokens may have become strings.
fn chosen_ranges(ranges: &Zval) -> Result<Vec<TokenRange>> {
    let read = |range: &Zval| {
        let token = |name| {
            let token = range.as_array()?.get(name)?;
            token.as_long().or_else(|| token.as_str()?.trim().parse().ok()).map(Token)
        };
        let read = token("start").zip(token("end")).and_then(|(start, end)| TokenRange::new(start, end));
        read.ok_or_else(|| {
            invalid_argument("A range", "an array with the integers 'start' and, above it, 'end'", range)
        })
    };
    let list = ranges.as_array().ok_or_else(|| invalid_argument("ranges", "a list of ranges, or null", ranges))?;
    let mut ranges = list.values().map(|range| read(&range)).collect::<Result<Vec<_>>>()?;
    ranges.sort_unstable_by_key(|range| range.start);
    if let Some([_, later]) = ranges.array_windows().find(|[earlier, later]| later.start < earlier.end) {
        let message = format!("The range that starts at {} overlaps another, which would repeat rows", later.start.0);
        return Err(Exception::InvalidArgument.error(message));
    }
    Ok(ranges)
}

pub(super) fn methods(class: ClassBuilder<Session>) -> ClassBuilder<Session> {
    class
        .method("scan(table, columns = null, options = null, ranges = null, concurrency = 8)", |this, args| {
            Call::with_options(this, args.get(2), None, |call| call.scan(args))
        })
        .method("tokenRanges(table, atLeast = 1)", |this, args| {
            Call::with_options(this, Zval::null_ref(), None, |call| call.token_ranges(args))
        })
}
