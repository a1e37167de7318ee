//! From restrictions and bound values to partition keys, token ranges, rows and slices.

use std::ops::RangeInclusive;
use std::sync::Arc;

use cassandra_protocol::Token;
use itertools::{Itertools, iproduct};

use super::{Choices, Operand, Restriction, Restrictions, Test};
use crate::error::{Result, bail, ensure, refusal, unsupported};
use crate::expression::{Scope, Term};
use crate::schema::{Column, Table};
use crate::storage::{Clustering, PartitionKey, Slice};
use crate::value::{self, Value};

/// The most keys that the INs of a partition key, or of the clustering columns, may multiply to.
const MAX_COMBINATIONS: usize = 1_000_000;

const MAX_KEY_LENGTH: usize = u16::MAX as usize;

pub(in crate::statement) fn ensure_key_length(length: usize) -> Result<()> {
    ensure!(length <= MAX_KEY_LENGTH, "Key length of {length} is longer than maximum of {MAX_KEY_LENGTH}");
    Ok(())
}

fn key_value(term: &Term, column: &Column, scope: &Scope<'_>) -> Result<Value> {
    ensure!(!term.is_unset(scope), "Invalid unset value for column {column}");
    term.evaluate(scope)?.ok_or_else(|| refusal!("Invalid null value in condition for column {column}"))
}

impl Restriction {
    /// The values of a tuple, where `complaint` words a null among them.
    fn components(&self, tuple: &[u8], count: usize, complaint: impl Fn(&Column) -> String) -> Result<Vec<Value>> {
        let fields = self.columns[..count].iter().zip(value::fields(tuple));
        fields.map(|(column, field)| field.map(Value::from).ok_or_else(|| refusal!("{}", complaint(column)))).collect()
    }

    pub(super) fn operand(&self, operand: &Operand, scope: &Scope<'_>) -> Result<Vec<Value>> {
        let Some(size) = operand.tuple_size else { return Ok(vec![key_value(&operand.term, self.first(), scope)?]) };
        let tuple =
            operand.term.required(scope, format_args!("value for tuple ({})", self.columns.iter().format(",")))?;
        let place = if self.is_slice() { "in condition for" } else { "for" };
        self.components(&tuple, size, |column| format!("Invalid null value {place} column {column}"))
    }

    /// The values that an equality or IN allows.
    pub(super) fn choices(&self, scope: &Scope<'_>) -> Result<Vec<Vec<Value>>> {
        let (choices, are_tuples) = match &self.test {
            Test::Equal(operand) => return Ok(vec![self.operand(operand, scope)?]),
            Test::In(choices, are_tuples) => (choices, *are_tuples),
            Test::Slice(_) | Test::Contains(_) => unreachable!("only equalities and INs name keys"),
        };
        let column = self.first();
        let values: Vec<Value> = match choices {
            Choices::Listed(terms) => terms.iter().map(|term| key_value(term, column, scope)).try_collect()?,
            Choices::Bound(list) => {
                let list = list.required(scope, format_args!("value for column {column}"))?;
                value::elements(&list).map(Value::from).collect()
            }
        };
        let complaint =
            |_: &Column| format!("Invalid null value in condition for columns: [{}]", self.columns.iter().format(", "));
        let split = |value: Value| {
            if are_tuples { self.components(&value, self.columns.len(), complaint) } else { Ok(vec![value]) }
        };
        values.into_iter().map(split).collect()
    }
}

/// Every combination that some equalities and INs allow, once each and in the order of the columns' types.
fn combinations(restrictions: &[Restriction], scope: &Scope<'_>) -> Result<Vec<Vec<Value>>> {
    let mut combinations = vec![Vec::new()];
    for restriction in restrictions {
        if let Test::Equal(operand) = &restriction.test {
            let values = restriction.operand(operand, scope)?;
            combinations.iter_mut().for_each(|combination| combination.extend_from_slice(&values));
            continue;
        }
        let choices =
            restriction.choices(scope)?.into_iter().map(|values| Clustering::new(&restriction.columns, values));
        let choices = choices.sorted_by(|a, b| a.key.cmp(&b.key)).dedup_by(|a, b| a.key == b.key).collect_vec();
        if combinations.len() * choices.len() > MAX_COMBINATIONS {
            return Err(unsupported(format_args!("IN restrictions that make more than {MAX_COMBINATIONS} keys")));
        }
        combinations =
            iproduct!(&combinations, &choices).map(|(head, tail)| [&head[..], &tail.values].concat()).collect();
    }
    Ok(combinations)
}

/// Both are included.
struct TokenLimits {
    first: i128,
    last: i128,
    /// The lower limit as written lies above the upper. Such a range holds nothing for a scan, but goes round the ring
    /// when it filters keys that are named.
    wraps: bool,
}

impl Restrictions {
    /// For statements that are not ranges.
    pub(in crate::statement) fn partition_keys(&self, scope: &Scope<'_>) -> Result<Vec<PartitionKey>> {
        let TokenLimits { first, last, wraps } = self.token_limits(scope)?;
        let mut keys = Vec::new();
        for components in combinations(&self.partition, scope)? {
            ensure_key_length(components.iter().map(|component| component.len()).sum())?;
            let key = PartitionKey::new(&components);
            ensure!(!key.bytes.is_empty(), "Key may not be empty");
            ensure_key_length(key.bytes.len())?;
            let (is_late_enough, is_early_enough) = (first <= key.token.0.into(), last >= key.token.0.into());
            let is_allowed = if wraps { is_late_enough || is_early_enough } else { is_late_enough && is_early_enough };
            keys.extend(is_allowed.then_some(key));
        }
        Ok(keys)
    }

    /// The stretch of the ring that `token()` allows, which may be empty.
    pub(in crate::statement) fn tokens(&self, scope: &Scope<'_>) -> Result<RangeInclusive<Token>> {
        let TokenLimits { first, last, .. } = self.token_limits(scope)?;
        Ok(if first > last { Token(1)..=Token(0) } else { Token(first as i64)..=Token(last as i64) })
    }

    fn token_limits(&self, scope: &Scope<'_>) -> Result<TokenLimits> {
        let token = |operand: &Operand| match operand.term.evaluate(scope)? {
            Some(bytes) => Ok(i128::from(value::integer(&bytes))),
            None => bail!("Invalid null token value"),
        };
        let limits = match self.token.as_ref().map(|restriction| &restriction.test) {
            Some(Test::Equal(operand)) => [Some((operand, true)); 2],
            Some(Test::Slice(limits)) => {
                limits.each_ref().map(|limit| limit.as_ref().map(|(operand, is_in)| (operand, *is_in)))
            }
            _ => [None; 2],
        };
        let (mut first, mut last) = (i128::from(i64::MIN), i128::from(i64::MAX));
        if let Some((operand, included)) = limits[0] {
            first = token(operand)? + i128::from(!included);
        }
        if let Some((operand, included)) = limits[1] {
            // As an upper limit of a range, the least token stands for the end of the ring.
            match token(operand)? {
                token if token == i64::MIN.into() && self.is_range => {}
                token => last = token - i128::from(!included),
            }
        }
        let excluded = limits.iter().flatten().filter(|(_, included)| !included).count();
        Ok(TokenLimits { first, last, wraps: first - last > excluded as i128 })
    }

    /// For statements that name their rows.
    pub(in crate::statement) fn rows(&self, table: &Table, scope: &Scope<'_>) -> Result<Vec<Clustering>> {
        let rows = combinations(&self.clustering, scope)?.into_iter();
        Ok(rows.map(|values| Clustering::new(table.clustering(), values)).collect())
    }

    /// In order, without overlap, and none of them empty.
    pub(in crate::statement) fn slices(&self, table: &Table, scope: &Scope<'_>) -> Result<Vec<Slice>> {
        let columns = table.clustering();
        let (equalities, range) = match &self.clustering[..self.slicing_count()] {
            [equalities @ .., range @ Restriction { test: Test::Slice(limits), .. }] => {
                (equalities, Some((range, limits)))
            }
            equalities => (equalities, None),
        };
        let mut slices = Vec::new();
        for prefix in combinations(equalities, scope)? {
            let mut allowed = vec![Slice::starting_with(&Clustering::new(columns, prefix.clone()).key)];
            if let Some((restriction, limits)) = range {
                for (limit, is_lower) in limits.iter().zip([true, false]) {
                    let Some((operand, included)) = limit else { continue };
                    if operand.tuple_size.is_none()
                        && !operand.term.is_unset(scope)
                        && operand.term.evaluate(scope)?.is_none()
                    {
                        // In a read, Cassandra puts null before the first row. In a deletion it fails on the replica.
                        ensure!(self.is_read, "Invalid null value in condition for column {}", restriction.first());
                        allowed.retain(|_| is_lower != restriction.first().descending);
                        continue;
                    }
                    let beyond = beyond(columns, &prefix, restriction.operand(operand, scope)?, is_lower, *included);
                    allowed = iproduct!(&allowed, &beyond).filter_map(|(a, b)| a.intersection(b)).collect();
                }
            }
            slices.extend(allowed.into_iter().sorted_by(|a, b| a.start.cmp(&b.start)));
        }
        Ok(slices)
    }
}

/// The rows after `prefix` whose next values are greater, or else less, than `limit`. Tuples compare by value, whatever
/// the direction of their columns, so each column in turn adds a slice: equal up to it, and beyond the limit in it.
fn beyond(columns: &[Arc<Column>], prefix: &[Value], limit: Vec<Value>, greater: bool, included: bool) -> Vec<Slice> {
    let values = [prefix, &limit].concat();
    let equal_up_to = |count: usize| Slice::starting_with(&Clustering::new(columns, values[..count].to_vec()).key);
    let slices = (prefix.len()..values.len()).map(|position| {
        let (around, at) = (equal_up_to(position), equal_up_to(position + 1));
        let included = included && position + 1 == values.len();
        if greater != columns[position].descending {
            Slice { start: if included { at.start } else { at.end }, end: around.end }
        } else {
            Slice { start: around.start, end: if included { at.end } else { at.start } }
        }
    });
    slices.collect()
}
