//! A recursive-descent parser for the grammar of Cassandra 5.0. This file holds the token plumbing.

mod data;
mod expression;
mod schema;

use super::SyntaxError;
use super::ast::{Parsed, QualifiedName, Statement};
use super::lexer::{Kind, Lexer, Token, is_reserved};

/// How deeply expressions and types may nest. Every later pass recurses over the tree, so this bounds their stacks too.
const MAX_DEPTH: usize = 64;

type Result<T> = std::result::Result<T, SyntaxError>;

/// Parses one statement, which may end in semicolons.
pub fn parse(text: &str) -> Result<Parsed> {
    let mut lexer = Lexer::for_statement(text);
    let mut tokens = Vec::with_capacity(32);
    while tokens.last().is_none_or(|token: &Token| token.kind != Kind::End) {
        tokens.push(lexer.next_token()?);
    }
    let mut parser = Parser { text, tokens, next: 0, depth: 0, markers: Vec::new() };
    let statement = parser.statement()?;
    while parser.eat(";") {}
    if parser.peek().kind != Kind::End {
        return Err(parser.mismatch("EOF"));
    }
    Ok(Parsed { statement, markers: parser.markers })
}

struct Parser<'a> {
    text: &'a str,
    /// Ends with a token of kind `End`, which is never consumed.
    tokens: Vec<Token<'a>>,
    next: usize,
    depth: usize,
    markers: Vec<Option<String>>,
}

impl<'a> Parser<'a> {
    fn statement(&mut self) -> Result<Statement> {
        let first = self.peek();
        Ok(if self.eat("select") {
            Statement::Select(Box::new(self.select()?))
        } else if self.at_any(&["insert", "update", "delete"]) {
            Statement::Write(Box::new(self.write()?))
        } else if self.eat("begin") {
            Statement::Batch(self.batch()?)
        } else if self.eat("use") {
            Statement::Use(self.object_name("keyspace")?)
        } else if self.eat("truncate") {
            self.eat_any(&["table", "columnfamily"]);
            Statement::Truncate(self.qualified_name()?)
        } else if self.eat_any(&["describe", "desc"]) {
            Statement::Describe(self.describe()?)
        } else if self.at_any(&["grant", "revoke", "list"])
            || (self.at_any(&["create", "alter", "drop", "add"])
                && ["role", "user", "identity"].iter().any(|word| self.ahead(1).is(word)))
        {
            let words = format!("{} {}", first.text, self.ahead(1).text).to_ascii_uppercase();
            self.skip_rest();
            Statement::AccessControl(words)
        } else {
            Statement::Ddl(self.ddl()?)
        })
    }

    fn peek(&self) -> Token<'a> {
        self.tokens[self.next]
    }

    fn ahead(&self, distance: usize) -> Token<'a> {
        self.tokens[(self.next + distance).min(self.tokens.len() - 1)]
    }

    fn advance(&mut self) -> Token<'a> {
        let token = self.peek();
        self.next += usize::from(token.kind != Kind::End);
        token
    }

    fn skip_rest(&mut self) {
        self.next = self.tokens.len() - 1;
    }

    fn at(&self, text: &str) -> bool {
        self.peek().is(text)
    }

    fn at_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.at(text))
    }

    fn eat(&mut self, text: &str) -> bool {
        self.eat_any(&[text])
    }

    fn eat_any(&mut self, texts: &[&str]) -> bool {
        let found = self.at_any(texts);
        self.next += usize::from(found);
        found
    }

    /// Takes a phrase whose first word commits to the rest.
    fn eat_phrase(&mut self, words: &[&str]) -> Result<bool> {
        if !self.eat(words[0]) {
            return Ok(false);
        }
        words[1..].iter().try_for_each(|word| self.expect(word))?;
        Ok(true)
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) {
            Ok(())
        } else if text.starts_with(char::is_alphabetic) {
            Err(self.mismatch(&format!("K_{}", text.to_ascii_uppercase())))
        } else {
            Err(self.mismatch(&format!("'{text}'")))
        }
    }

    fn expect_kind(&mut self, kind: Kind, name: &str) -> Result<Token<'a>> {
        if self.peek().kind == kind { Ok(self.advance()) } else { Err(self.mismatch(name)) }
    }

    /// One or more items with `separator` between them.
    fn separated<T>(&mut self, separator: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// One or more items in parentheses.
    fn parenthesized<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.expect("(")?;
        let items = self.separated(",", item)?;
        self.expect(")")?;
        Ok(items)
    }

    /// Any number of items, and the mark that closes them.
    fn until<T>(&mut self, close: &str, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let items = if self.at(close) { Vec::new() } else { self.separated(",", item)? };
        self.expect(close)?;
        Ok(items)
    }

    /// Goes one level down. Whoever calls this in a loop restores `depth` afterwards.
    fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            let what = format!("expressions and types may not nest more than {MAX_DEPTH} deep");
            return Err(SyntaxError::at(self.text, self.peek().offset, what));
        }
        Ok(())
    }

    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.depth;
        let result = self.descend().and_then(|()| inner(self));
        self.depth = depth;
        result
    }

    fn name_ahead(&self, distance: usize) -> Option<String> {
        let token = self.ahead(distance);
        match token.kind {
            Kind::Word => Some(token.text.to_ascii_lowercase()).filter(|word| !is_reserved(word)),
            Kind::QuotedName => Some(token.unquoted()).filter(|name| !name.is_empty()),
            _ => None,
        }
    }

    fn name(&mut self) -> Result<String> {
        let name = self.name_ahead(0).ok_or_else(|| self.no_alternative())?;
        self.advance();
        Ok(name)
    }

    fn object_name(&mut self, kind: &str) -> Result<String> {
        if self.at("?") {
            return Err(self.refuse(format!("Bind variables cannot be used for {kind} names")));
        }
        self.name()
    }

    /// Takes `keyspace.`, if it is there.
    fn keyspace_prefix(&mut self, name: impl FnOnce(&mut Self) -> Result<String>) -> Result<Option<String>> {
        if !self.ahead(1).is(".") {
            return Ok(None);
        }
        let keyspace = name(self)?;
        self.advance();
        Ok(Some(keyspace))
    }

    fn qualified_name(&mut self) -> Result<QualifiedName> {
        let keyspace = self.keyspace_prefix(|p| p.object_name("keyspace"))?;
        Ok(QualifiedName { keyspace, name: self.object_name("table")? })
    }

    /// An error that Cassandra words without a position.
    fn refuse(&self, message: impl Into<String>) -> SyntaxError {
        SyntaxError { offset: self.peek().offset, message: message.into() }
    }

    fn no_alternative(&self) -> SyntaxError {
        self.unexpected("no viable alternative at", "")
    }

    fn mismatch(&self, expected: &str) -> SyntaxError {
        self.unexpected("mismatched", &format!(" expecting {expected}"))
    }

    fn unexpected(&self, before: &str, after: &str) -> SyntaxError {
        let token = self.peek();
        if token.kind == Kind::End {
            return SyntaxError::at(self.text, token.offset, format!("{before} input '<EOF>'{after}"));
        }
        // The snippet shows a few tokens on each side, cut short so that a huge literal does not become a huge message.
        let from = self.tokens[self.next.saturating_sub(5)].offset;
        let from = self.text.ceil_char_boundary(from.max(token.offset.saturating_sub(100)));
        let shown = &token.text[..token.text.floor_char_boundary(100)];
        let to = self.text.floor_char_boundary(self.ahead(1).end().min(token.end() + 100));
        let snippet = format!(
            "{}{}[{shown}]{}{}",
            if from > 0 { "..." } else { "" },
            &self.text[from..token.offset],
            &self.text[token.end()..to],
            if to < self.text.len() { "..." } else { "" },
        );
        let what = format!("{before} input '{shown}'{after} ({})", snippet.replace(['\n', '\r'], ""));
        SyntaxError::at(self.text, token.offset, what)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_names_its_line_column_and_token() {
        let error = parse("SELECT * FROM t\nWHERE a = 1 OR b = 2").unwrap_err();
        assert!(error.message.starts_with("line 2:12 mismatched input 'OR' expecting EOF"), "{error}");
    }

    #[test]
    fn deep_nesting_is_refused_without_exhausting_the_stack() {
        for text in [
            format!("SELECT {}1 FROM t", "(".repeat(100_000)),
            format!("SELECT {}a FROM t", "- ".repeat(100_000)),
            format!("SELECT a{} FROM t", " + 1".repeat(100_000)),
            format!("SELECT a{} FROM t", ".b".repeat(100_000)),
            format!("SELECT * FROM t WHERE {}", "(".repeat(100_000)),
            format!("SELECT * FROM t WHERE a = {}1", "(int)".repeat(100_000)),
            format!("CREATE TYPE t (a {}", "list<".repeat(100_000)),
        ] {
            assert!(parse(&text).unwrap_err().message.contains("may not nest"), "{}", &text[..40]);
        }
    }
}
