//! Chooses the function that a call, an operator or a cast stands for.

use std::sync::Arc;

use itertools::Itertools;

use super::fit::{Fit, function_fit};
use super::function::{Argument, Body, Function, arithmetic, generic, overloads};
use super::{AggregateCall, Checker, Receiver, Term};
use crate::cql::ast::Expr;
use crate::error::{Result, bail, ensure};
use crate::schema::DataType;

/// Whether this is `count(*)`, or `count(1)`, which means the same.
pub(super) fn counts_rows(expr: &Expr) -> bool {
    match expr {
        Expr::Call(name, arguments) => name.name == "count" && matches!(arguments[..], [Expr::Literal(..)]),
        _ => *expr == Expr::CountRows,
    }
}

fn arguments_of(expr: &Expr) -> Vec<&Expr> {
    match expr {
        _ if counts_rows(expr) => Vec::new(),
        Expr::Call(_, arguments) => arguments.iter().collect(),
        Expr::Arithmetic(left, _, right) => vec![left, right],
        Expr::Negate(inner) | Expr::Cast(inner, _) => vec![inner],
        _ => Vec::new(),
    }
}

impl<'a> Checker<'a> {
    pub(super) fn call(&mut self, expr: &'a Expr, receiver: &Receiver) -> Result<Term> {
        if let Some(inner) = self.needless_cast(expr)? {
            return self.term(inner, receiver);
        }
        let function = self.resolve(expr, Some(&receiver.ty).filter(|_| !self.selecting))?;
        let name = &function.name;
        if !self.selecting {
            ensure!(
                !matches!(function.body, Body::Aggregate(_)),
                "Aggregation function are not supported in the where clause"
            );
            ensure!(
                function_fit(&function.returns, &receiver.ty) != Fit::No || function.returns == receiver.ty,
                "Type error: cannot assign result of function system.{name} (type {}) to {receiver} (type {})",
                function.returns,
                receiver.ty
            );
        }
        let aggregates_before = self.aggregates.len();
        let mut arguments = Vec::new();
        for (index, (argument, ty)) in arguments_of(expr).into_iter().zip(&function.parameters).enumerate() {
            let name = if self.selecting { "[selection]".to_owned() } else { format!("arg{index}(system.{name})") };
            arguments.push(self.term(argument, &Receiver::new(name, ty.clone()))?);
        }
        let Body::Aggregate(aggregate) = function.body else { return Ok(Term::Call(function, arguments)) };
        ensure!(
            self.aggregates.len() == aggregates_before,
            "aggregate functions cannot be used as arguments of aggregate functions"
        );
        self.aggregates.push(AggregateCall {
            aggregate,
            function,
            argument: arguments.pop().unwrap_or(Term::Constant(None)),
        });
        Ok(Term::Aggregate(aggregates_before))
    }

    /// The operand of a selector's cast to the type that it has already.
    pub(super) fn needless_cast(&mut self, expr: &'a Expr) -> Result<Option<&'a Expr>> {
        let (Expr::Cast(inner, _), true) = (expr, self.selecting) else { return Ok(None) };
        Ok((Some(self.selector_type(inner)?) == self.exact_type(expr)?).then_some(inner))
    }

    pub(super) fn resolve(&mut self, expr: &'a Expr, receiver: Option<&DataType>) -> Result<Arc<Function>> {
        let key = (std::ptr::from_ref(expr), receiver.map(|ty| ty.cql.clone()));
        if let Some(known) = self.resolved.get(&key) {
            return known.clone();
        }
        let function = self.choose(expr, receiver).map(Arc::new);
        self.resolved.insert(key, function.clone());
        function
    }

    fn choose(&mut self, expr: &'a Expr, receiver: Option<&DataType>) -> Result<Function> {
        let arguments = arguments_of(expr);
        if self.selecting {
            // An unknown column is reported before an unknown function.
            arguments.iter().try_for_each(|argument| self.exact_type(argument).map(drop))?;
        }
        let (name, mut candidates) = match expr {
            _ if counts_rows(expr) => (String::new(), overloads("count_rows")),
            Expr::Call(name, _) if name.keyspace.as_ref().is_some_and(|keyspace| keyspace != "system") => {
                (name.to_string(), Vec::new())
            }
            Expr::Call(name, _) => (name.to_string(), self.candidates(&name.name, &arguments, receiver)?),
            Expr::Arithmetic(_, operator, _) => (String::new(), arithmetic(*operator)),
            Expr::Cast(_, ty) => {
                let name = format!("cast_as_{}", ty.to_string().replace("varchar", "text"));
                (format!("system.{name}"), overloads(&name))
            }
            _ => ("system._negate".to_owned(), overloads("_negate")),
        };
        match (candidates.len(), expr) {
            (0, Expr::Cast(inner, ty)) if self.selecting => bail!("{inner} cannot be cast to {ty}"),
            (0, _) if self.selecting => bail!("Unknown function '{name}'"),
            (0, _) => bail!("Unknown function {name} called"),
            (1, _) => return self.check_arguments(candidates.remove(0), &arguments),
            _ => {}
        }

        let mut possible = Vec::new();
        for candidate in &candidates {
            if candidate.parameters.len() == arguments.len()
                && receiver.is_none_or(|receiver| function_fit(&candidate.returns, receiver) != Fit::No)
            {
                match self.fit_all(arguments.iter().copied().zip(candidate.parameters.iter().map(|ty| &ty.cql)))? {
                    Fit::Exact => return Ok(candidate.clone()),
                    Fit::Weak => possible.push(candidate),
                    Fit::No => {}
                }
            }
        }
        match (possible.as_slice(), expr) {
            ([only], _) => Ok((*only).clone()),
            ([], Expr::Arithmetic(left, operator, right)) => {
                bail!("the '{}' operation is not supported between {left} and {right}", operator.symbol())
            }
            ([], _) => bail!(
                "Invalid call to function {name}, none of its type signatures match (known type signatures: {})",
                candidates.iter().format(", ")
            ),
            (_, Expr::Arithmetic(left, operator, right)) => {
                let has_marker = arguments.iter().any(|argument| matches!(argument, Expr::Marker(_)));
                match possible.iter().find(|function| function.parameters.iter().all(|ty| Some(ty) == receiver)) {
                    Some(&function) if !has_marker => Ok(function.clone()),
                    _ => bail!(
                        "Ambiguous '{}' operation with args {left} and {right}: \
                         use type hint to disambiguate, example '(int) ?'",
                        operator.symbol()
                    ),
                }
            }
            (_, Expr::Negate(_)) => bail!("Ambiguous negation: use type casts to disambiguate"),
            _ => bail!(
                "Ambiguous call to function {name} (can be matched by following signatures: {}): \
                 use type casts to disambiguate",
                possible.iter().format(", ")
            ),
        }
    }

    fn candidates(&mut self, name: &str, exprs: &[&'a Expr], receiver: Option<&DataType>) -> Result<Vec<Function>> {
        let fixed = overloads(name);
        if !fixed.is_empty() {
            return Ok(fixed);
        }
        let arguments =
            exprs.iter().zip(self.likely_types(exprs)?).map(|(expr, ty)| Argument { expr, ty }).collect_vec();
        Ok(generic(name, &arguments, receiver, self.table)?.into_iter().collect())
    }

    fn check_arguments(&mut self, function: Function, arguments: &[&'a Expr]) -> Result<Function> {
        let (name, required, provided) = (&function.name, function.parameters.len(), arguments.len());
        ensure!(
            required == provided,
            "Invalid number of arguments in call to function system.{name}: {required} required but {provided} provided"
        );
        for (index, (argument, ty)) in arguments.iter().zip(&function.parameters).enumerate() {
            ensure!(
                self.fits(argument, ty)?,
                "Type error: {argument} cannot be passed as argument {index} of function system.{name} of type {ty}"
            );
        }
        Ok(function)
    }
}
