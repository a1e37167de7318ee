//! The little that the client must know of a statement's text.

use std::sync::Arc;

/// The keyspace that unqualified names refer to.
pub type Keyspace = Option<Arc<str>>;

/// A statement's text, and what kind of statement it is. Cloning is cheap.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cql {
    text: Arc<str>,
    kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Safe to repeat.
    Select,
    /// A well-formed `USE`.
    Use,
    /// DDL and the like, which store no timestamped cell.
    Definition,
    /// A write with the word `IF` in it.
    Conditional,
    /// A plain write, or anything that we do not recognise.
    Write,
}

impl Kind {
    /// Whether it may change data.
    #[inline]
    pub(crate) fn is_write(self) -> bool {
        !matches!(self, Self::Select | Self::Use)
    }
}

const DEFINITIONS: [&str; 9] = ["CREATE", "ALTER", "DROP", "TRUNCATE", "GRANT", "REVOKE", "LIST", "DESC", "DESCRIBE"];

impl Cql {
    pub fn new(text: &str) -> Self {
        let mut tokens = Tokens(text);
        let first = tokens.next().unwrap_or_default();
        let kind = if first.eq_ignore_ascii_case("SELECT") {
            Kind::Select
        } else if DEFINITIONS.iter().any(|word| first.eq_ignore_ascii_case(word)) {
            Kind::Definition
        } else if used_keyspace(text).is_some() {
            Kind::Use
        } else if tokens.any(|token| token.eq_ignore_ascii_case("IF")) {
            Kind::Conditional
        } else {
            Kind::Write
        };
        Self { text: text.into(), kind }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Whether it has a `?`. A `:name` cannot be told from a part of a map or user type without parsing.
    pub fn has_positional_marker(&self) -> bool {
        Tokens(&self.text).any(|token| token == "?")
    }

    /// The keyspace that this statement switches to, if it is a `USE`.
    pub fn used_keyspace(&self) -> Keyspace {
        (self.kind == Kind::Use).then(|| used_keyspace(&self.text)).flatten()
    }
}

fn used_keyspace(text: &str) -> Keyspace {
    let mut tokens = Tokens(text);
    tokens.next().filter(|word| word.eq_ignore_ascii_case("USE"))?;
    let is_quoted = |name: &str| name.len() > 2 && name.starts_with('"') && name.ends_with('"');
    let name = tokens.next().filter(|name| is_quoted(name) || name.starts_with(|c: char| c.is_ascii_alphabetic()))?;
    tokens.all(|token| token == ";").then(|| keyspace_from_identifier(name)).flatten()
}

/// The name that a CQL identifier stands for: folded to lower case unless it is in double quotes.
pub fn keyspace_from_identifier(identifier: &str) -> Keyspace {
    let identifier = identifier.trim();
    let name = match identifier.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(quoted) => quoted.replace("\"\"", "\""),
        None => identifier.to_ascii_lowercase(),
    };
    (!identifier.is_empty()).then(|| name.into())
}

/// A name as CQL that can only ever be that name.
pub fn quote_identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// Words, quoted runs and single signs, without the white space and comments between them.
struct Tokens<'a>(&'a str);

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        loop {
            let text = self.0.trim_ascii_start();
            let through = |end: &str| text[2..].find(end).map_or(text.len(), |at| 2 + at + end.len());
            let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
            let (length, is_comment) = match text.as_bytes() {
                [] => return None,
                [b'-', b'-', ..] | [b'/', b'/', ..] => (text.find(['\n', '\r']).unwrap_or(text.len()), true),
                [b'/', b'*', ..] => (through("*/"), true),
                [b'$', b'$', ..] => (through("$$"), false),
                [quote @ (b'\'' | b'"'), ..] => (quoted_length(text, char::from(*quote)), false),
                bytes => (bytes.iter().take_while(|byte| is_word(byte)).count().max(1), false),
            };
            self.0 = &text[length..];
            if !is_comment {
                return Some(&text[..length]);
            }
        }
    }
}

/// A doubled quote stands for itself, so it does not end the run.
fn quoted_length(text: &str, quote: char) -> usize {
    let mut end = 0;
    while text[end..].starts_with(quote) {
        end = text[end + 1..].find(quote).map_or(text.len(), |at| end + at + 2);
    }
    end
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn statements_are_classified_by_their_words() {
        for (text, kind) in [
            ("select * from t", Kind::Select),
            (" /* why */ -- and how\r\n// or\n\tSeLeCt* FROM t", Kind::Select),
            ("selected", Kind::Write),
            ("CREATE TABLE IF NOT EXISTS t (k int PRIMARY KEY)", Kind::Definition),
            ("INSERT INTO t (k) VALUES (1)if not exists", Kind::Conditional),
            ("BEGIN BATCH UPDATE t SET v = 'it''s' WHERE k = 1 IF v = 2 APPLY BATCH", Kind::Conditional),
            ("UPDATE t SET diff = 'what if', \"if\" = $$ if $$ WHERE k = 1 -- if", Kind::Write),
            ("USE k;", Kind::Use),
            ("USE k k", Kind::Write),
            ("é'", Kind::Write),
            ("/*", Kind::Write),
            ("", Kind::Write),
        ] {
            assert_eq!(Cql::new(text).kind(), kind, "{text}");
        }
    }

    #[test]
    fn use_names_its_keyspace_as_the_server_reads_it() {
        let used = |text| Cql::new(text).used_keyspace();
        assert_eq!(used("use /* the */ Shop ;").as_deref(), Some("shop"));
        assert_eq!(used("USE\"Sh\"\"op\"").as_deref(), Some("Sh\"op"));
        assert_eq!(used("USE 'shop'"), None);
    }

    #[test]
    fn a_quoted_name_reads_back_as_itself() {
        let name = "a\"; DROP KEYSPACE b; --";
        assert_eq!(Cql::new(&format!("USE {}", quote_identifier(name))).used_keyspace().as_deref(), Some(name));
    }
}
