//! Answers as lines of text, and how two of them are compared.

use std::fmt;

use cassandra_protocol::response::{Column, ErrorKind, Prepared, ServerError};

use super::literal::printable;

const MOST_LINES_SHOWN: usize = 8;

/// What came of a statement.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Transcript(pub Vec<String>);

/// A statement that a server answered otherwise than it should.
pub struct Difference {
    pub place: String,
    pub cql: String,
    pub expected: Transcript,
    pub actual: Transcript,
}

impl Transcript {
    pub(crate) const NEXT_PAGE: &str = "(next page)";

    pub fn is_refusal(&self) -> bool {
        self.0.last().is_some_and(|line| line.starts_with("error "))
    }

    /// Whether the server broke down, where it should have answered or refused.
    pub fn is_server_fault(&self) -> bool {
        let faults = ["error Server:", "error ReadFailure:", "error Protocol: Invalid value for the paging state"];
        self.0.last().is_some_and(|line| faults.iter().any(|fault| line.starts_with(fault)))
    }

    /// Whether both say the same. The words after a syntax error's `line` never count, since Cassandra's come
    /// from its parser generator; those of other errors and of warnings count unless `any_words`.
    pub fn agrees_with(&self, other: &Self, any_words: bool) -> bool {
        let significant = |line| Self::significant(line, any_words);
        self.0.iter().map(String::as_str).map(significant).eq(other.0.iter().map(String::as_str).map(significant))
    }

    fn significant(line: &str, any_words: bool) -> &str {
        let is_message = line.starts_with("error ") || line.starts_with("warning: ");
        match line.split_once(": ") {
            Some((kind @ "error Syntax", words)) if words.starts_with("line ") => kind,
            Some((kind, _)) if any_words && is_message => kind,
            _ => line,
        }
    }

    pub(super) fn push(&mut self, text: &str) {
        self.0.extend(text.split('\n').map(|line| line.trim_end().to_owned()));
    }

    pub(super) fn message(&mut self, kind: &str, text: &str) {
        self.push(&format!(
            "{kind}: {}",
            printable(if text.is_empty() { "(no words)" } else { text }).replace('\n', "\\n")
        ));
    }

    pub(super) fn refusal(&mut self, error: &ServerError) {
        let kind = match &*error.kind {
            ErrorKind::Unavailable { required, alive, .. } => format!("Unavailable ({alive} of {required})"),
            ErrorKind::AlreadyExists { keyspace, table } => format!("AlreadyExists ({keyspace}.{table})"),
            kind => format!("{kind:?}").split(' ').take(1).collect(),
        };
        self.message(&format!("error {kind}"), &error.message);
    }

    pub(super) fn prepared(&mut self, prepared: &Prepared, with_result: bool) {
        self.push(&format!("markers ({}), routed by {:?}", heading(&prepared.markers), prepared.partition_key));
        if with_result {
            self.push(&format!("returns ({})", heading(prepared.result.columns.as_deref().unwrap_or_default())));
        }
    }
}

pub(super) fn heading(columns: &[Column]) -> String {
    columns.iter().map(|column| format!("{} {}", column.name, column.ty)).collect::<Vec<_>>().join(" | ")
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}: {}", self.place, printable(&self.cql))?;
        let (expected, actual) = (&self.expected.0, &self.actual.0);
        let alike = expected.iter().zip(actual).take_while(|(expected, actual)| expected == actual).count();
        for (label, lines) in [
            ("both", &expected[alike.saturating_sub(3)..alike]),
            ("expected", &expected[alike..]),
            ("got", &actual[alike..]),
        ] {
            lines.iter().take(MOST_LINES_SHOWN).try_for_each(|line| writeln!(f, "  {label:8} {line}"))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::Transcript;

    fn agree(left: &str, right: &str, any_words: bool) -> bool {
        let transcript = |text: &str| Transcript(text.lines().map(String::from).collect());
        transcript(left).agrees_with(&transcript(right), any_words)
    }

    #[test]
    fn words_count_except_in_syntax_errors_and_where_waived() {
        assert!(!agree("error Invalid: one", "error Invalid: two", false));
        assert!(agree("error Invalid: one", "error Invalid: two", true));
        assert!(agree("error Syntax: line 1:0 one", "error Syntax: line 1:2 two", false));
    }

    #[test]
    fn codes_warnings_and_rows_always_count() {
        assert!(!agree("error Invalid: one", "error Syntax: one", true));
        assert!(!agree("warning: one\nok", "ok", true));
        assert!(!agree("m map\n{1: 1}", "m map\n{1: 2}", true));
        assert!(!agree("k int\n1", "k int\n1\n(next page)", true));
    }
}
