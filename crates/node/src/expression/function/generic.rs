//! The functions whose signature follows from their arguments, their receiver or their table.

use cassandra_protocol::CqlType;
use itertools::Itertools;

use super::Body::{self, Lenient, Strict};
use super::{Accumulator, Aggregate, Call, Function};
use crate::cql::ast::Expr;
use crate::error::{Result, ServerError, bail, ensure, refusal, unsupported};
use crate::schema::{DataType, Table};
use crate::storage::PartitionKey;
use crate::value::similarity::Similarity;
use crate::value::{self, Value, json, number};

/// An argument with the type that it has or suggests.
pub(crate) struct Argument<'a> {
    pub expr: &'a Expr,
    pub ty: Option<DataType>,
}

struct Use<'a> {
    name: &'a str,
    arguments: &'a [Argument<'a>],
}

/// Nothing if no such function has this name.
pub(crate) fn generic(
    name: &str,
    arguments: &[Argument<'_>],
    receiver: Option<&DataType>,
    table: &Table,
) -> Result<Option<Function>> {
    let call = Use { name, arguments };
    let function = |parameter: DataType, returns: DataType, body| Function {
        name: name.to_owned(),
        parameters: vec![parameter],
        returns,
        body,
    };
    Ok(Some(match name {
        "token" => {
            let key = table.partition_key().iter().map(|column| &column.ty.cql).collect_vec();
            Function::new(name, &key, &CqlType::Bigint, Lenient(token))
        }
        "to_json" | "tojson" => function(call.only("any", None)?, CqlType::Text.into(), Lenient(to_json)),
        "from_json" | "fromjson" => {
            let text = DataType::from(CqlType::Text);
            call.require(&call.only("text", Some(&text))?, "an argument of type text", |ty| {
                text.takes_values_of(&ty.cql)
            })?;
            let Some(receiver) = receiver else {
                bail!("{name}() cannot be used in the selection clause of a SELECT statement")
            };
            function(text, receiver.clone(), Lenient(from_json))
        }
        "min" | "max" => {
            let ty = call.only("any", receiver)?;
            function(ty.clone(), ty, Body::Aggregate(if name == "min" { Aggregate::Min } else { Aggregate::Max }))
        }
        "collection_count" => {
            let ty = call.only("collection", None)?;
            call.require(&ty, "a collection argument", |ty| ty.cql.is_collection())?;
            function(ty, CqlType::Int.into(), Strict(|call| Ok(call.bytes(0)[..4].into())))
        }
        "collection_min" | "collection_max" | "collection_sum" | "collection_avg" => {
            let ty = call.only("numeric_set_or_list", None)?;
            let adds = matches!(name, "collection_sum" | "collection_avg");
            let element = match &ty.cql {
                CqlType::List(element) | CqlType::Set(element) if !adds || number::TYPES.contains(element) => element,
                _ if adds => return Err(call.mismatch(&ty, "a numeric set/list argument")),
                _ => return Err(call.mismatch(&ty, "a set or list argument")),
            };
            function(ty.clone(), (&**element).into(), Lenient(fold_collection))
        }
        "map_keys" | "map_values" => {
            let ty = call.only("map", None)?;
            let CqlType::Map(keys, values) = ty.cql.clone() else { return Err(call.mismatch(&ty, "a map argument")) };
            let returns = if name == "map_keys" { CqlType::Set(keys) } else { CqlType::List(values) };
            function(ty, returns.into(), Strict(map_side))
        }
        _ if name.strip_prefix("similarity_").and_then(Similarity::from_name).is_some() => {
            let vector = call.common_vector_type()?;
            Function::new(name, &[&vector, &vector], &CqlType::Float, Strict(similarity))
        }
        "mask_null" | "mask_default" | "mask_replace" | "mask_inner" | "mask_outer" | "mask_hash" => {
            return Err(unsupported(format_args!("the masking function {name}()")));
        }
        _ => return Ok(None),
    }))
}

impl Use<'_> {
    /// The type of the one argument.
    fn only(&self, signature: &str, fallback: Option<&DataType>) -> Result<DataType> {
        let [Argument { expr, ty }] = self.arguments else { return Err(self.miscounted(signature)) };
        ty.as_ref().or(fallback).cloned().ok_or_else(|| self.untyped(expr, signature))
    }

    fn common_vector_type(&self) -> Result<CqlType> {
        const SIGNATURE: &str = "vector<float, n>, vector<float, n>";
        ensure!(self.arguments.len() == 2, "{}", self.miscounted(SIGNATURE));
        let mut dimensions = Vec::new();
        for Argument { expr, ty } in self.arguments {
            match (expr, ty.as_ref().map(|ty| &ty.cql)) {
                (Expr::List(items), _) => dimensions.push(items.len()),
                (_, Some(CqlType::Vector(element, dimension))) if **element == CqlType::Float => {
                    dimensions.push(*dimension)
                }
                (_, Some(ty)) => return Err(self.mismatch_of(expr, &ty.into(), "a float vector argument")),
                (_, None) => {}
            }
        }
        ensure!(dimensions.iter().all_equal(), "All arguments must have the same vector dimensions");
        let dimension = *dimensions.first().ok_or_else(|| self.untyped(self.arguments[0].expr, SIGNATURE))?;
        ensure!(dimension > 0, "vectors may only have positive dimensions; given 0");
        Ok(CqlType::Vector(CqlType::Float.into(), dimension))
    }

    fn require(&self, ty: &DataType, wanted: &str, test: impl Fn(&DataType) -> bool) -> Result<()> {
        if test(ty) { Ok(()) } else { Err(self.mismatch(ty, wanted)) }
    }

    fn miscounted(&self, signature: &str) -> ServerError {
        refusal!("Invalid number of arguments for function system.{}({signature})", self.name)
    }

    fn untyped(&self, expr: &Expr, signature: &str) -> ServerError {
        let name = self.name;
        refusal!(
            "Cannot infer type of argument {expr} in call to function system.{name}({signature}): \
             use type casts to disambiguate"
        )
    }

    fn mismatch(&self, ty: &DataType, wanted: &str) -> ServerError {
        self.mismatch_of(self.arguments[0].expr, ty, wanted)
    }

    fn mismatch_of(&self, expr: &Expr, ty: &DataType, wanted: &str) -> ServerError {
        refusal!("Function system.{} requires {wanted}, but found argument {expr} of type {ty}", self.name)
    }
}

fn token(call: &Call<'_>) -> Result<Option<Value>> {
    let Some(components) = call.arguments.iter().cloned().collect::<Option<Vec<_>>>() else { return Ok(None) };
    Ok(Some(value::bigint(PartitionKey::new(&components).token.0)))
}

fn to_json(call: &Call<'_>) -> Result<Option<Value>> {
    let is_text = matches!(call.ty(0), CqlType::Ascii | CqlType::Text | CqlType::Blob);
    let mut text = String::new();
    json::write(&mut text, call.ty(0), call.arguments[0].as_deref().filter(|bytes| is_text || !bytes.is_empty()));
    Ok(Some(value::string(&text)))
}

fn from_json(call: &Call<'_>) -> Result<Option<Value>> {
    let Some(text) = call.arguments[0].as_deref().map(String::from_utf8_lossy) else { return Ok(None) };
    let parsed = json::parse(&text)
        .map_err(|error| call.function.failed(format_args!("Could not decode JSON string '{text}': {error}")))?;
    json::read(call.returns(), &parsed, call.clock.millis()).map_err(|error| {
        call.function.failed(format_args!("org.apache.cassandra.serializers.MarshalException: {error}"))
    })
}

fn fold_collection(call: &Call<'_>) -> Result<Option<Value>> {
    let Some(collection) = &call.arguments[0] else { return Ok(None) };
    let aggregate = match call.function.name.as_str() {
        "collection_min" => Aggregate::Min,
        "collection_max" => Aggregate::Max,
        "collection_sum" => Aggregate::Sum,
        _ => Aggregate::Average,
    };
    let mut accumulator = Accumulator::new(aggregate, call.function);
    value::elements(collection).try_for_each(|element| accumulator.add(Some(element.into())))?;
    accumulator.finish()
}

fn map_side(call: &Call<'_>) -> Result<Value> {
    let wants_keys = matches!(call.returns(), CqlType::Set(_));
    Ok(value::list(value::entries(call.bytes(0)).map(|(key, value)| if wants_keys { key } else { value })))
}

fn similarity(call: &Call<'_>) -> Result<Value> {
    let name = &call.function.name;
    let measure = Similarity::from_name(&name["similarity_".len()..]).expect("the name was checked");
    let is_zero = |index| Similarity::is_zero(call.bytes(index));
    ensure!(
        measure != Similarity::Cosine || !(is_zero(0) || is_zero(1)),
        "Function system.{name} doesn't support all-zero vectors."
    );
    Ok(measure.score(call.bytes(0), call.bytes(1)).to_be_bytes().into())
}
