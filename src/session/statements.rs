//! `SimpleStatement`, `PreparedStatement` and `BatchStatement`.

use std::cell::RefCell;
use std::sync::Arc;

use cassandra_client::{Cql, Prepared};
use cassandra_protocol::request::BatchKind;

use crate::exception::{Exception, code, invalid_argument};
use crate::zend::{self, Args, Array, ClassBuilder, Obj, Owned, Result, Str, Zval};

const INTERFACE: &str = "Cassandra\\Statement";

/// The protocol counts a batch's entries in 16 bits.
const MAX_BATCH_ENTRIES: usize = u16::MAX as usize;

pub(super) struct SimpleStatement(Cql);

/// The description is replaced when the schema changes, or when a session of another cluster runs the statement.
pub(super) struct PreparedStatement(pub(super) RefCell<Arc<Prepared>>);

pub(super) struct BatchStatement {
    pub(super) kind: BatchKind,
    entries: RefCell<Vec<BatchEntry>>,
}

/// A [`Single`] statement and its arguments, which are encoded when the batch is run.
pub(super) type BatchEntry = (Zval, Option<Owned<Array>>);

zend::class! {
    SimpleStatement = "Cassandra\\SimpleStatement",
    PreparedStatement = "Cassandra\\PreparedStatement",
    BatchStatement = "Cassandra\\BatchStatement",
}

/// Any statement but a batch.
#[derive(Clone, Copy)]
pub(super) enum Single<'a> {
    Text(&'a Str),
    Simple(&'a Cql),
    Prepared(&'a PreparedStatement),
}

impl<'a> Single<'a> {
    #[inline]
    pub(super) fn of(statement: &'a Zval) -> Option<Self> {
        (statement.downcast::<PreparedStatement>().map(|prepared| Self::Prepared(prepared)))
            .or_else(|| statement.as_string().map(Self::Text))
            .or_else(|| statement.downcast::<SimpleStatement>().map(|simple| Self::Simple(&simple.0)))
    }

    /// Whether it is known to have any.
    #[cold]
    pub(super) fn has_markers(self) -> bool {
        match self {
            Self::Text(text) => cql(text).is_ok_and(|cql| cql.has_positional_marker()),
            Self::Simple(cql) => cql.has_positional_marker(),
            Self::Prepared(prepared) => !prepared.0.borrow().markers().is_empty(),
        }
    }
}

pub(super) fn cql(text: &Str) -> Result<Cql> {
    match str::from_utf8(text.bytes()) {
        Ok(text) => Ok(Cql::new(text)),
        Err(error) => {
            let at = error.valid_up_to();
            Err(Exception::InvalidArgument.error(format!("A statement must be valid UTF-8, which byte {at} is not")))
        }
    }
}

pub(super) fn cql_argument(args: Args<'_>) -> Result<&Str> {
    args.get(0).as_string().ok_or_else(|| invalid_argument("cql", "a string", args.get(0)))
}

impl BatchStatement {
    /// A copy, since encoding an entry can run PHP code that adds another.
    pub(super) fn entries(&self) -> Vec<BatchEntry> {
        self.entries.borrow().clone()
    }
}

fn add(batch: &Obj<BatchStatement>, args: Args<'_>) -> Result<()> {
    let expected = "a string, an instance of Cassandra\\SimpleStatement or an instance of Cassandra\\PreparedStatement";
    Single::of(args.get(0)).ok_or_else(|| invalid_argument("statement", expected, args.get(0)))?;
    let array = |value: &Zval| {
        let shown = (&*value.type_name()).into();
        value.as_array().map(Array::share).ok_or_else(|| invalid_argument("arguments", "an array or null", &shown))
    };
    let arguments = args.optional(1).map(array).transpose()?;
    if batch.entries.borrow().len() == MAX_BATCH_ENTRIES {
        let message = format!("A batch holds at most {MAX_BATCH_ENTRIES} statements");
        return Err(Exception::InvalidArgument.error(message).with_code(code::INVALID_ITEM_COUNT));
    }
    batch.entries.borrow_mut().push((args.get(0).clone(), arguments));
    Ok(())
}

pub(super) fn register() {
    ClassBuilder::interface(INTERFACE).register();
    ClassBuilder::<SimpleStatement>::new()
        .implements(INTERFACE)
        .constructor("cql", |args| cql(cql_argument(args)?).map(SimpleStatement))
        .register();
    ClassBuilder::<PreparedStatement>::new().implements(INTERFACE).private_constructor().register();
    ClassBuilder::<BatchStatement>::new()
        .implements(INTERFACE)
        .constructor("type = Cassandra::BATCH_LOGGED", |args| {
            let kind = u8::try_from(args.long_or(0, 0)?).ok().and_then(|code| code.try_into().ok());
            let kind = kind.ok_or_else(|| invalid_argument("type", "one of Cassandra::BATCH_*", args.get(0)))?;
            Ok(BatchStatement { kind, entries: RefCell::default() })
        })
        .traced(|this, tracer| {
            this.entries.borrow().iter().flat_map(|(_, arguments)| arguments).for_each(|array| tracer.owned(array));
        })
        .method("add(statement, arguments = null)", add)
        .register();
}
