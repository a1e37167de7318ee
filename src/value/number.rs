//! `Cassandra\Numeric`: what the six number classes share.

use std::cmp::Ordering;

use super::{ValueClass, value_class};
use crate::{
    exception::{Exception, invalid_argument},
    zend::{Args, ClassBuilder, Comparison, Error, Kind, Result, Zval},
};

const NUMERIC: &str = "Cassandra\\Numeric";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
}

impl Operation {
    pub(super) fn out_of_range(self) -> Error {
        let result = match self {
            Self::Add => "Sum",
            Self::Subtract => "Difference",
            Self::Multiply => "Product",
            Self::Divide => "Quotient",
            Self::Modulo => "Remainder",
        };
        Exception::Range.error(format!("{result} is out of range"))
    }

    pub(super) fn check_divisor(self, is_zero: bool) -> Result<()> {
        match self {
            Self::Divide if is_zero => Err(Exception::DivideByZero.error("Cannot divide by zero")),
            Self::Modulo if is_zero => Err(Exception::DivideByZero.error("Cannot modulo by zero")),
            _ => Ok(()),
        }
    }
}

pub(super) trait Number: ValueClass {
    fn apply(&self, operation: Operation, operand: &Self) -> Result<Self>;
    fn is_negative(&self) -> bool;
    fn negated(&self) -> Result<Self>;
    fn square_root(&self) -> Result<Self>;
    fn to_long(&self) -> Result<i64>;
    fn to_double(&self) -> Result<f64>;
    fn compare_to_long(&self, other: i64) -> Option<Ordering>;
}

pub(super) fn negative_root() -> Error {
    Exception::Range.error("Cannot take a square root of a negative number")
}

/// For a number that no PHP int or float can hold.
pub(super) fn does_not_fit(is_negative: bool) -> Error {
    Exception::Range.error(if is_negative { "Value is too small" } else { "Value is too big" })
}

pub(super) fn unusable_argument<T: Number>(value: &Zval) -> Error {
    invalid_argument("value", format!("a long, a double, a numeric string or a {}", T::NAME), value)
}

fn calculate<T: Number>(this: &T, operation: Operation, args: Args<'_>) -> Result<T> {
    let operand = args.get(0).downcast::<T>();
    this.apply(operation, operand.ok_or_else(|| invalid_argument("num", format!("a {}", T::NAME), args.get(0)))?)
}

/// Left to PHP, a comparison with an int would cut the number's fraction off first.
fn compare<T: Number>(this: &T, other: &Zval) -> Comparison {
    let order = match other.kind() {
        Kind::Long(other) => this.compare_to_long(other),
        Kind::Double(other) => {
            let beyond = if this.is_negative() { f64::MIN } else { f64::MAX };
            this.to_double().unwrap_or(beyond).partial_cmp(&other)
        }
        _ => return super::compare(this, other),
    };
    order.map_or(Comparison::Unordered, Comparison::Ordered)
}

pub(super) fn number_class<T: Number>() -> ClassBuilder<T> {
    value_class::<T>()
        .implements(NUMERIC)
        .compare(compare::<T>)
        .numeric_casts(T::to_long, T::to_double)
        .method("add(num)", |this, args| calculate::<T>(this, Operation::Add, args))
        .method("sub(num)", |this, args| calculate::<T>(this, Operation::Subtract, args))
        .method("mul(num)", |this, args| calculate::<T>(this, Operation::Multiply, args))
        .method("div(num)", |this, args| calculate::<T>(this, Operation::Divide, args))
        .method("mod(num)", |this, args| calculate::<T>(this, Operation::Modulo, args))
        .method("abs()", |this, _| if this.is_negative() { this.negated() } else { Ok(T::clone(this)) })
        .method("neg()", |this, _| this.negated())
        .method("sqrt()", |this, _| this.square_root())
        .method("toInt()", |this, _| this.to_long())
        .method("toDouble()", |this, _| this.to_double())
}

pub(super) fn register() {
    ClassBuilder::interface(NUMERIC)
        .abstract_methods(&["add(num)", "sub(num)", "mul(num)", "div(num)", "mod(num)"])
        .abstract_methods(&["abs()", "neg()", "sqrt()", "toInt()", "toDouble()"])
        .register();
}
