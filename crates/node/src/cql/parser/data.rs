//! SELECT, INSERT, UPDATE, DELETE and BATCH.

use std::collections::HashMap;

use cassandra_protocol::request::BatchKind;

use super::{Parser, Result};
use crate::cql::ast::*;
use crate::cql::lexer::Kind;

const COMPARISONS: [Operator; 6] =
    [Operator::Eq, Operator::Lt, Operator::LtEq, Operator::Gt, Operator::GtEq, Operator::NotEq];

impl Parser<'_> {
    pub(super) fn select(&mut self) -> Result<Select> {
        let json = self.eat_modifier("json");
        let distinct = self.eat_modifier("distinct");
        let selectors = if self.eat("*") {
            Vec::new()
        } else {
            self.separated(",", |p| Ok((p.selector()?, if p.eat("as") { Some(p.name()?) } else { None })))?
        };
        self.expect("from")?;
        Ok(Select {
            json,
            distinct,
            selectors,
            table: self.qualified_name()?,
            relations: self.clause(&["where"], Self::relations)?.unwrap_or_default(),
            group_by: self.clause(&["group", "by"], |p| p.separated(",", Self::selector))?.unwrap_or_default(),
            order_by: self.clause(&["order", "by"], |p| p.separated(",", Self::ordering))?.unwrap_or_default(),
            per_partition_limit: self.clause(&["per", "partition", "limit"], Self::integer_or_marker)?,
            limit: self.clause(&["limit"], Self::integer_or_marker)?,
            allow_filtering: self.eat_phrase(&["allow", "filtering"])?,
        })
    }

    pub(super) fn clause<T>(&mut self, words: &[&str], body: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        if self.eat_phrase(words)? { body(self).map(Some) } else { Ok(None) }
    }

    /// JSON and DISTINCT are column names unless selectors follow them.
    fn eat_modifier(&mut self, word: &str) -> bool {
        if !self.eat(word) {
            return false;
        }
        let is_modifier = self.at_any(&["*", "-"]) || self.at_operand();
        self.next -= usize::from(!is_modifier);
        is_modifier
    }

    fn ordering(&mut self) -> Result<Ordering> {
        let column = self.name()?;
        let nearest_to = self.clause(&["ann", "of"], Self::term)?;
        Ok(Ordering { column, nearest_to, descending: !self.eat("asc") && self.eat("desc") })
    }

    fn integer_or_marker(&mut self) -> Result<Expr> {
        match self.peek().kind {
            Kind::Literal(LiteralKind::Integer) => {
                Ok(Expr::Literal(LiteralKind::Integer, self.advance().text.to_owned()))
            }
            _ if self.at_marker() => self.marker(),
            _ => Err(self.no_alternative()),
        }
    }

    fn relations(&mut self) -> Result<Vec<Relation>> {
        self.separated("and", Self::relation)
    }

    fn relation(&mut self) -> Result<Relation> {
        if self.eat("token") {
            let subject = Subject::Token(self.parenthesized(Self::name)?);
            return Ok(Relation { subject, operator: self.comparison()?, value: self.term()? });
        }
        if self.peek().text == "expr" && self.ahead(1).is("(") {
            self.next += 2;
            let subject = Subject::Index(self.qualified_name()?);
            self.expect(",")?;
            let value = self.term()?;
            self.expect(")")?;
            return Ok(Relation { subject, operator: Operator::Eq, value });
        }
        if self.at("(") && (self.ahead(2).is(",") || self.ahead(2).is(")")) {
            return self.multi_column_relation();
        }
        if self.eat("(") {
            let relation = self.nested(Self::relation)?;
            self.expect(")")?;
            return Ok(relation);
        }
        if self.ahead(1).is(".") {
            self.advance();
            return Err(self.no_alternative());
        }
        let target = self.target()?;
        let (operator, value) = if target.part != Part::Whole {
            (self.comparison()?, self.term()?)
        } else if self.eat("like") {
            (Operator::Like, self.term()?)
        } else if self.eat_phrase(&["is", "not", "null"])? {
            (Operator::IsNot, Expr::Null)
        } else {
            self.test_of(&target)?
        };
        Ok(Relation { subject: Subject::Column(target), operator, value })
    }

    fn multi_column_relation(&mut self) -> Result<Relation> {
        let subject = Subject::Columns(self.parenthesized(Self::name)?);
        let tuple =
            |p: &mut Self| if p.at_marker() { p.marker() } else { p.parenthesized(Self::term).map(Expr::Tuple) };
        if self.eat("in") {
            return Ok(Relation { subject, operator: Operator::In, value: self.choices(tuple)? });
        }
        Ok(Relation { subject, operator: self.comparison()?, value: tuple(self)? })
    }

    /// The operator and value that may follow a column both in WHERE and in IF.
    fn test_of(&mut self, target: &Target) -> Result<(Operator, Expr)> {
        if self.eat("in") {
            return Ok((Operator::In, self.choices(Self::term)?));
        }
        let operator = if target.part == Part::Whole && self.eat("contains") {
            if self.eat("key") { Operator::ContainsKey } else { Operator::Contains }
        } else {
            self.comparison()?
        };
        Ok((operator, self.term()?))
    }

    fn choices(&mut self, choice: impl FnMut(&mut Self) -> Result<Expr>) -> Result<Expr> {
        if self.at_marker() {
            self.marker()
        } else if self.eat("(") {
            self.until(")", choice).map(Expr::Tuple)
        } else {
            Err(self.no_alternative())
        }
    }

    fn comparison(&mut self) -> Result<Operator> {
        COMPARISONS.into_iter().find(|operator| self.eat(operator.symbol())).ok_or_else(|| self.no_alternative())
    }

    fn target(&mut self) -> Result<Target> {
        let column = self.name()?;
        let part = if self.eat("[") {
            let key = self.term()?;
            self.expect("]")?;
            Part::Element(key)
        } else if self.eat(".") {
            Part::Field(self.name()?)
        } else {
            Part::Whole
        };
        Ok(Target { column, part })
    }

    pub(super) fn write(&mut self) -> Result<Write> {
        if self.eat_phrase(&["insert", "into"])? {
            return self.insert();
        }
        let (table, using, action);
        if self.eat("update") {
            table = self.qualified_name()?;
            using = self.using()?;
            self.expect("set")?;
            action = Action::Update(self.assignments()?);
        } else if self.eat("delete") {
            action = Action::Delete(if self.at("from") { Vec::new() } else { self.separated(",", Self::target)? });
            self.expect("from")?;
            table = self.qualified_name()?;
            using = Using { timestamp: self.clause(&["using", "timestamp"], Self::integer_or_marker)?, ttl: None };
        } else {
            return Err(self.mismatch("K_APPLY"));
        }
        self.expect("where")?;
        Ok(Write {
            table,
            action,
            using,
            relations: self.relations()?,
            condition: self.clause(&["if"], Self::condition)?,
        })
    }

    fn insert(&mut self) -> Result<Write> {
        let table = self.qualified_name()?;
        let action = if self.eat("json") {
            let document = match self.peek().kind {
                Kind::Literal(LiteralKind::String) => Expr::Literal(LiteralKind::String, self.advance().unquoted()),
                _ if self.at_marker() => self.marker()?,
                _ => return Err(self.no_alternative()),
            };
            let default_unset = self.eat("default") && !self.eat("null");
            if default_unset {
                self.expect("unset")?;
            }
            Action::InsertJson { document, default_unset }
        } else if self.at("(") {
            let columns = self.parenthesized(Self::name)?;
            self.expect("values")?;
            Action::Insert { columns, values: self.parenthesized(Self::term)? }
        } else {
            return Err(self.no_alternative());
        };
        let condition = self.eat_phrase(&["if", "not", "exists"])?.then_some(Condition::NotExists);
        Ok(Write { table, action, using: self.using()?, relations: Vec::new(), condition })
    }

    fn using(&mut self) -> Result<Using> {
        let mut using = Using::default();
        let mut more = self.eat("using");
        while more {
            if self.eat("timestamp") {
                using.timestamp = Some(self.integer_or_marker()?);
            } else if self.eat("ttl") {
                using.ttl = Some(self.integer_or_marker()?);
            } else {
                return Err(self.no_alternative());
            }
            more = self.eat("and");
        }
        Ok(using)
    }

    fn assignments(&mut self) -> Result<Vec<Assignment>> {
        let assignments = self.separated(",", Self::assignment)?;
        // A column may be changed several times, unless one of the changes replaces it.
        let mut replaced = HashMap::new();
        for Assignment { target, kind, .. } in &assignments {
            let replaces = *kind == AssignmentKind::Set && target.part == Part::Whole;
            if replaced.insert(&target.column, replaces).is_some_and(|earlier| earlier || replaces) {
                return Err(self.refuse(format!("Multiple incompatible setting of column {}", target.column)));
            }
        }
        Ok(assignments)
    }

    fn assignment(&mut self) -> Result<Assignment> {
        let target = self.target()?;
        let (kind, value) = if target.part != Part::Whole {
            self.expect("=")?;
            (AssignmentKind::Set, self.term()?)
        } else if self.eat("+=") {
            (AssignmentKind::Add, self.term()?)
        } else if self.eat("-=") {
            (AssignmentKind::Subtract, self.term()?)
        } else if self.eat("=") {
            self.new_value(&target.column)?
        } else {
            return Err(self.no_alternative());
        };
        Ok(Assignment { target, kind, value })
    }

    /// What follows `column =`.
    fn new_value(&mut self, column: &str) -> Result<(AssignmentKind, Expr)> {
        if self.name_ahead(0).is_none() || self.is_call(0) {
            let value = self.term()?;
            if !self.eat("+") {
                return Ok((AssignmentKind::Set, value));
            }
            if self.name()? != column {
                return Err(self.refuse("Only expressions of the form X = <value> + X are supported."));
            }
            return Ok((AssignmentKind::Prepend, value));
        }
        let operand = self.name()?;
        let (kind, sign) = if self.eat("-") {
            (AssignmentKind::Subtract, "-")
        } else if self.eat("+") {
            (AssignmentKind::Add, "+")
        } else if self.peek().kind == Kind::Literal(LiteralKind::Integer) {
            // `c = c -1` reaches us as a name and a negative number.
            (AssignmentKind::Add, if self.peek().text.starts_with('-') { "- " } else { "+ " })
        } else {
            return Err(self.no_alternative());
        };
        if operand != column {
            return Err(self.refuse(format!("Only expressions of the form X = X {sign}<value> are supported.")));
        }
        Ok((kind, self.term()?))
    }

    fn condition(&mut self) -> Result<Condition> {
        let ends_here = matches!(self.ahead(1).kind, Kind::End | Kind::Word) || self.ahead(1).is(";");
        if ends_here && !self.ahead(1).is("in") && !self.ahead(1).is("contains") && self.eat("exists") {
            return Ok(Condition::Exists);
        }
        let relation = |p: &mut Self| {
            let target = p.target()?;
            let (operator, value) = p.test_of(&target)?;
            Ok(Relation { subject: Subject::Column(target), operator, value })
        };
        self.separated("and", relation).map(Condition::Columns)
    }

    pub(super) fn batch(&mut self) -> Result<Batch> {
        let kind = if self.eat("unlogged") {
            BatchKind::Unlogged
        } else if self.eat("counter") {
            BatchKind::Counter
        } else {
            BatchKind::Logged
        };
        self.expect("batch")?;
        let using = self.using()?;
        let mut writes = Vec::new();
        while !self.eat_phrase(&["apply", "batch"])? {
            writes.push(self.write()?);
            self.eat(";");
        }
        Ok(Batch { kind, using, writes })
    }
}
