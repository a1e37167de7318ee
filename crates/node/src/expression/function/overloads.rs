//! The functions that have a fixed list of signatures.

use cassandra_protocol::CqlType::{self, *};
use cassandra_protocol::value::validate;
use itertools::{Itertools, iproduct};

use super::Body::{self, Lenient, Strict};
use super::{Aggregate, Call, Function, StrictBody, time};
use crate::cql::ast::Arithmetic;
use crate::error::{Result, ensure, unsupported};
use crate::value::number::{self, Number};
use crate::value::{Value, text};

const OPERATORS: [(Arithmetic, &str); 5] = [
    (Arithmetic::Add, "_add"),
    (Arithmetic::Subtract, "_substract"),
    (Arithmetic::Multiply, "_multiply"),
    (Arithmetic::Divide, "_divide"),
    (Arithmetic::Remainder, "_modulo"),
];

/// Every signature of a function. Most have a name in snake case and an older one without the underscores.
pub(crate) fn overloads(name: &str) -> Vec<Function> {
    let one = |parameters: &[&CqlType], returns: &CqlType, body| vec![Function::new(name, parameters, returns, body)];
    let from_each = |types: &[CqlType], returns: &CqlType, body| -> Vec<Function> {
        types.iter().map(|ty| Function::new(name, &[ty], returns, body)).collect()
    };
    let numeric = |body| number::TYPES.iter().map(|ty| Function::new(name, &[ty], ty, body)).collect();
    match name {
        "uuid" => one(&[], &Uuid, Strict(|_| Ok(uuid::Uuid::new_v4().into_bytes().into()))),
        "now" | "current_timeuuid" | "currenttimeuuid" => one(&[], &Timeuuid, Strict(time::new_timeuuid)),
        "current_timestamp" | "currenttimestamp" => one(&[], &Timestamp, Strict(time::current)),
        "current_date" | "currentdate" => one(&[], &Date, Strict(time::current)),
        "current_time" | "currenttime" => one(&[], &Time, Strict(time::current)),
        "min_timeuuid" | "mintimeuuid" => one(&[&Timestamp], &Timeuuid, Strict(time::min_timeuuid)),
        "max_timeuuid" | "maxtimeuuid" => one(&[&Timestamp], &Timeuuid, Strict(time::max_timeuuid)),
        "to_date" | "todate" => from_each(&[Timeuuid, Timestamp], &Date, Strict(time::convert)),
        "to_timestamp" | "totimestamp" => from_each(&[Timeuuid, Date], &Timestamp, Strict(time::convert)),
        "to_unix_timestamp" | "tounixtimestamp" => {
            from_each(&[Timeuuid, Timestamp, Date], &Bigint, Strict(time::convert))
        }
        "floor" => [(Timestamp, Timestamp), (Timeuuid, Timestamp), (Date, Date)]
            .iter()
            .flat_map(|(from, to)| {
                [2, 3].map(|count| Function::new(name, &[from, &Duration, to][..count], to, Strict(time::floor)))
            })
            .chain(one(&[&Time, &Duration], &Time, Strict(time::floor_time)))
            .collect(),
        "_negate" => numeric(Strict(|call| call.give(call.number(0).negate()))),
        "abs" => numeric(Strict(|call| call.give(call.number(0).abs()))),
        "round" => {
            numeric(Strict(|call| call.give(call.number(0).round().map_err(|reason| call.function.failed(reason))?)))
        }
        "exp" => numeric(Strict(|call| transcendental(call, f64::exp))),
        "log" => numeric(Strict(|call| transcendental(call, f64::ln))),
        "log10" => numeric(Strict(|call| transcendental(call, f64::log10))),
        "sum" => numeric(Body::Aggregate(Aggregate::Sum)),
        "avg" => numeric(Body::Aggregate(Aggregate::Average)),
        "count" => one(&[&Blob], &Bigint, Body::Aggregate(Aggregate::Count)),
        "count_rows" | "countrows" => one(&[], &Bigint, Body::Aggregate(Aggregate::CountRows)),
        _ => conversions(name).unwrap_or_default(),
    }
}

/// The functions that have a type in their name.
fn conversions(name: &str) -> Option<Vec<Function>> {
    let after = |prefixes: [&str; 2]| CqlType::from_scalar_name(prefixes.iter().find_map(|p| name.strip_prefix(p))?);
    if let Some(target) = after(["cast_as_", "castas"]) {
        return Some(casts(name, &target));
    }
    let bare = |ty| Some(if ty == Counter { Bigint } else { ty }).filter(|ty| *ty != Blob);
    if let Some(target) = after(["blob_as_", "blobas"]) {
        return Some(vec![Function::new(name, &[&Blob], &bare(target)?, Lenient(from_blob))]);
    }
    let source = CqlType::from_scalar_name(name.strip_suffix("_as_blob").or_else(|| name.strip_suffix("asblob"))?)?;
    Some(vec![Function::new(name, &[&bare(source)?], &Blob, Lenient(|call| Ok(call.arguments[0].clone())))])
}

fn from_blob(call: &Call<'_>) -> Result<Option<Value>> {
    ensure!(
        call.arguments[0].as_ref().is_none_or(|bytes| validate(call.returns(), bytes).is_ok()),
        "In call to function system.{}, value 0x{} is not a valid binary representation for type {}",
        call.function.name,
        hex::encode(call.bytes(0)),
        call.returns()
    );
    Ok(call.arguments[0].clone())
}

fn casts(name: &str, target: &CqlType) -> Vec<Function> {
    let (sources, body): (Vec<&CqlType>, StrictBody) = match target {
        Ascii | Text => (
            number::TYPES.iter().chain(&[Ascii, Inet, Boolean, Timeuuid, Timestamp, Date, Time, Uuid]).collect(),
            |call| Ok(text::format(call.ty(0), call.bytes(0)).into_bytes().into()),
        ),
        Date => (vec![&Timeuuid, &Timestamp], time::convert),
        Timestamp => (vec![&Timeuuid, &Date], time::convert),
        // Cassandra goes by way of a 64-bit integer.
        Varint => (number::TYPES.iter().collect(), |call| {
            call.give(Number::Integer(call.number(0).to_integer().map_err(|reason| call.function.failed(reason))?))
        }),
        Tinyint | Smallint | Int | Bigint | Float | Double | Decimal => {
            (number::TYPES.iter().collect(), |call| call.give(call.number(0)))
        }
        _ => return Vec::new(),
    };
    let sources = sources.into_iter().filter(|source| *source != target);
    sources.map(|source| Function::new(name, &[source], target, Strict(body))).collect()
}

fn transcendental(call: &Call<'_>, function: fn(f64) -> f64) -> Result<Value> {
    if matches!(call.ty(0), Decimal | Varint) {
        return Err(unsupported(format_args!("{}() of a {}", call.function.name, call.ty(0))));
    }
    call.give(Number::Double(function(call.number(0).to_double())))
}

/// Every signature of an operator.
pub(crate) fn arithmetic(operator: Arithmetic) -> Vec<Function> {
    let name = OPERATORS[operator as usize].1;
    let new = |left, right, returns: &CqlType| Function::new(name, &[left, right], returns, Strict(operate));
    let mut all =
        iproduct!(&number::TYPES, &number::TYPES).map(|(a, b)| new(a, b, &number::common_type(a, b))).collect_vec();
    if matches!(operator, Arithmetic::Add | Arithmetic::Subtract) {
        all.extend([&Timestamp, &Date].map(|ty| new(ty, &Duration, ty)));
    }
    if operator == Arithmetic::Add {
        all.extend([
            new(&Text, &Text, &Text),
            new(&Ascii, &Ascii, &Ascii),
            new(&Ascii, &Text, &Text),
            new(&Text, &Ascii, &Text),
        ]);
    }
    all
}

fn operate(call: &Call<'_>) -> Result<Value> {
    let (operator, _) =
        OPERATORS.into_iter().find(|(_, name)| *name == call.function.name).expect("an operator's name");
    let result = match call.returns() {
        Ascii | Text => Ok([call.bytes(0), call.bytes(1)].concat().into()),
        Timestamp | Date => time::shift(call, if operator == Arithmetic::Add { 1 } else { -1 }),
        ty => call.number(0).combine(operator, &call.number(1), ty).and_then(|n| n.encode(ty)).map_err(String::from),
    };
    result.map_err(|reason| {
        let (left, symbol, right) = (call.ty(0), operator.symbol(), call.ty(1));
        call.function.failure(format!("the operation '{left} {symbol} {right}' failed: {reason}"))
    })
}
