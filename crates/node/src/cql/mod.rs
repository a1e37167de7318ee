//! CQL text to syntax tree. Nothing here knows a schema.

pub mod ast;
mod lexer;
mod parser;
mod script;

use std::borrow::Cow;

pub use parser::parse;
pub use script::{ScriptStatement, split_statements};

/// Text that is not CQL.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    /// Where the fault is, in bytes from the start of the parsed text.
    pub offset: usize,
    /// What a client is told, in Cassandra's form.
    pub message: String,
}

/// A place in a text, as an editor counts: both from 1, columns in characters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    pub fn of(text: &str, offset: usize) -> Position {
        let before = &text[..offset];
        let line = before.rsplit('\n').next().unwrap_or_default().trim_start_matches('\u{feff}');
        Position { line: before.matches('\n').count() + 1, column: line.chars().count() + 1 }
    }
}

impl SyntaxError {
    /// The message without its position.
    pub fn reason(&self) -> &str {
        let after_position = self.message.strip_prefix("line ").and_then(|rest| rest.split_once(' '));
        after_position.map_or(&self.message, |(_, reason)| reason)
    }

    /// Cassandra counts columns from 0 in its messages.
    fn at(text: &str, offset: usize, what: impl std::fmt::Display) -> SyntaxError {
        let Position { line, column } = Position::of(text, offset);
        SyntaxError { offset, message: format!("line {line}:{} {what}", column - 1) }
    }
}

/// A name as it must be written in CQL to mean itself.
pub(crate) fn quote_name(name: &str) -> Cow<'_, str> {
    let plain = name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit() || b == b'_');
    if plain && !lexer::is_reserved(name) { name.into() } else { format!("\"{}\"", name.replace('"', "\"\"")).into() }
}

/// Text as a string literal.
pub(crate) fn quote_text(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}
