//! The built-in functions, operators and casts.

mod aggregate;
mod generic;
mod overloads;
mod time;

use std::fmt::{self, Display};

use cassandra_protocol::CqlType;
use itertools::Itertools;

pub(crate) use aggregate::{Accumulator, Aggregate};
pub(crate) use generic::{Argument, generic};
pub(crate) use overloads::{arithmetic, overloads};

use crate::clock::Clock;
use crate::cql::quote_name;
use crate::error::{ErrorKind, Result, ServerError};
use crate::schema::DataType;
use crate::value::Value;
use crate::value::number::Number;

/// `Display` gives its signature.
#[derive(Clone, Debug)]
pub(crate) struct Function {
    pub name: String,
    pub parameters: Vec<DataType>,
    pub returns: DataType,
    pub body: Body,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Body {
    /// Null if any argument is null, or is a zero-length value of a type other than text and blob.
    Strict(StrictBody),
    /// Sees its arguments as they are.
    Lenient(fn(&Call<'_>) -> Result<Option<Value>>),
    Aggregate(Aggregate),
}

type StrictBody = fn(&Call<'_>) -> Result<Value>;

pub(crate) struct Call<'a> {
    function: &'a Function,
    arguments: &'a [Option<Value>],
    clock: &'a Clock,
}

impl Function {
    fn new(name: &str, parameters: &[&CqlType], returns: &CqlType, body: Body) -> Function {
        let parameters = parameters.iter().copied().map(DataType::from).collect();
        Function { name: name.to_owned(), parameters, returns: returns.into(), body }
    }

    pub(crate) fn call(&self, arguments: &[Option<Value>], clock: &Clock) -> Result<Option<Value>> {
        let call = Call { function: self, arguments, clock };
        let is_null = |(argument, ty): (&Option<Value>, &DataType)| match ty.cql {
            CqlType::Ascii | CqlType::Text | CqlType::Blob => argument.is_none(),
            _ => argument.as_ref().is_none_or(|value| value.is_empty()),
        };
        match self.body {
            Body::Strict(_) if arguments.iter().zip(&self.parameters).any(is_null) => Ok(None),
            Body::Strict(body) => body(&call).map(Some),
            Body::Lenient(body) => body(&call),
            Body::Aggregate(_) => unreachable!("aggregates are run by accumulators"),
        }
    }

    fn failure(&self, message: String) -> ServerError {
        let argument_types = self.parameters.iter().map(DataType::to_string).collect();
        let function = self.name.clone();
        ServerError::new(ErrorKind::FunctionFailure { keyspace: "system".into(), function, argument_types }, message)
    }

    fn failed(&self, reason: impl Display) -> ServerError {
        let types = self.parameters.iter().join(", ");
        self.failure(format!("execution of 'system.{}[{types}]' failed: {reason}", self.name))
    }
}

impl Call<'_> {
    fn bytes(&self, index: usize) -> &[u8] {
        self.arguments[index].as_deref().unwrap_or_default()
    }

    fn ty(&self, index: usize) -> &CqlType {
        &self.function.parameters[index].cql
    }

    fn returns(&self) -> &CqlType {
        &self.function.returns.cql
    }

    fn number(&self, index: usize) -> Number {
        Number::decode(self.ty(index), self.bytes(index)).unwrap_or(Number::Integer(0))
    }

    /// A number as the function's result.
    fn give(&self, number: Number) -> Result<Value> {
        number.encode(self.returns()).map_err(|reason| self.function.failed(reason))
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "system.{} : ({}) -> {}", quote_name(&self.name), self.parameters.iter().format(", "), self.returns)
    }
}
