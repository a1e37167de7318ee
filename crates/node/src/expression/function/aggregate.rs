use std::cmp::Ordering;

use bigdecimal::RoundingMode;
use cassandra_protocol::CqlType;
use cassandra_protocol::value::compare;

use super::Function;
use crate::cql::ast::Arithmetic;
use crate::error::Result;
use crate::value::number::{self, Number, Outcome};
use crate::value::{self, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Aggregate {
    CountRows,
    Count,
    Min,
    Max,
    Sum,
    Average,
}

/// Folds values into the result of an aggregate, whose type is that of the values unless it counts them.
pub(crate) struct Accumulator<'a> {
    aggregate: Aggregate,
    function: &'a Function,
    count: i64,
    extreme: Option<Value>,
    /// The sum so far; for the average of decimals, that average.
    total: Number,
    /// Kahan's running sum of floats and its compensation.
    compensated: (f64, f64),
}

impl<'a> Accumulator<'a> {
    pub(crate) fn new(aggregate: Aggregate, function: &'a Function) -> Self {
        Accumulator {
            aggregate,
            function,
            count: 0,
            extreme: None,
            total: Number::Varint(0.into()),
            compensated: (0.0, 0.0),
        }
    }

    pub(crate) fn add(&mut self, value: Option<Value>) -> Result<()> {
        let ty = &self.function.returns.cql;
        match (self.aggregate, value) {
            (Aggregate::CountRows, _) | (Aggregate::Count, Some(_)) => self.count += 1,
            (_, None) => {}
            (Aggregate::Min | Aggregate::Max, Some(value)) => {
                let better = if self.aggregate == Aggregate::Min { Ordering::is_lt } else { Ordering::is_gt };
                if self.extreme.as_ref().is_none_or(|extreme| better(compare(ty, &value, extreme))) {
                    self.extreme = Some(value);
                }
            }
            (Aggregate::Sum | Aggregate::Average, Some(value)) => {
                if let Some(number) = Number::decode(ty, &value) {
                    self.count += 1;
                    self.total = self.total_with(&number).map_err(|reason| self.function.failed(reason))?;
                }
            }
        }
        Ok(())
    }

    fn total_with(&mut self, number: &Number) -> Outcome<Number> {
        let add = |number: &Number, ty| self.total.combine(Arithmetic::Add, number, ty);
        match &self.function.returns.cql {
            CqlType::Float | CqlType::Double => {
                let (sum, compensation) = self.compensated;
                let corrected = number.to_double() - compensation;
                self.compensated = (sum + corrected, (sum + corrected - sum) - corrected);
                add(number, &CqlType::Double)
            }
            CqlType::Decimal if self.aggregate == Aggregate::Average => {
                let gap = number.combine(Arithmetic::Subtract, &self.total, &CqlType::Decimal)?.to_bounded_decimal()?;
                let share =
                    number::divide(&gap, &self.count.into(), gap.fractional_digit_count(), RoundingMode::HalfEven);
                add(&Number::Decimal(share), &CqlType::Decimal)
            }
            CqlType::Decimal => add(number, &CqlType::Decimal),
            _ => add(number, &CqlType::Varint),
        }
    }

    pub(crate) fn finish(self) -> Result<Option<Value>> {
        let ty = &self.function.returns.cql;
        let divisor = Number::Integer(if self.aggregate == Aggregate::Average { self.count.max(1) } else { 1 });
        let result = match (self.aggregate, ty) {
            (Aggregate::CountRows | Aggregate::Count, _) => return Ok(Some(value::bigint(self.count))),
            (Aggregate::Min | Aggregate::Max, _) => return Ok(self.extreme),
            (_, CqlType::Decimal) => Ok(self.total),
            (_, CqlType::Float | CqlType::Double) => {
                // Compensation turns an infinite sum into NaN, where the plain sum stays infinite.
                let sum = Some(self.compensated.0 + self.compensated.1).filter(|sum| !sum.is_nan());
                sum.map_or(self.total, Number::Double).combine(Arithmetic::Divide, &divisor, &CqlType::Double)
            }
            _ => self.total.combine(Arithmetic::Divide, &divisor, &CqlType::Varint),
        };
        result.and_then(|number| number.encode(ty)).map(Some).map_err(|reason| self.function.failed(reason))
    }
}
