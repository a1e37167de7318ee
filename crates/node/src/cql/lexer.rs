//! Cuts CQL into tokens. Where two kinds of token start alike the longer one wins, as in Cassandra: `1d` is a duration,
//! `P1D` is one too but `P1Dx` is a name, and `a-1` is a name followed by a negative number.

use super::SyntaxError;
use super::ast::LiteralKind;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// A keyword or an unquoted name.
    Word,
    QuotedName,
    Literal(LiteralKind),
    Symbol,
    End,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub offset: usize,
}

impl Token<'_> {
    /// Whether this is the given keyword or symbol.
    pub(super) fn is(&self, text: &str) -> bool {
        matches!(self.kind, Kind::Word | Kind::Symbol) && self.text.eq_ignore_ascii_case(text)
    }

    pub(super) fn end(&self) -> usize {
        self.offset + self.text.len()
    }

    /// The content of a string or a quoted name.
    pub(super) fn unquoted(&self) -> String {
        let inner = &self.text[1..self.text.len() - 1];
        match self.text.as_bytes()[0] {
            b'$' => inner[1..inner.len() - 1].to_owned(),
            b'"' => inner.replace("\"\"", "\""),
            _ => inner.replace("''", "'"),
        }
    }
}

/// Whether a lower-case word needs quotes to be a name.
#[rustfmt::skip]
pub(super) fn is_reserved(word: &str) -> bool {
    matches!(word,
        "add" | "allow" | "alter" | "and" | "apply" | "asc" | "authorize" | "batch" | "begin" | "by" | "columnfamily"
        | "create" | "delete" | "desc" | "describe" | "drop" | "entries" | "execute" | "from" | "full" | "grant" | "if"
        | "in" | "index" | "infinity" | "insert" | "into" | "is" | "keyspace" | "limit" | "materialized" | "modify"
        | "nan" | "norecursive" | "not" | "null" | "of" | "on" | "or" | "order" | "primary" | "rename" | "revoke"
        | "schema" | "select" | "set" | "table" | "to" | "token" | "truncate" | "unlogged" | "update" | "use" | "using"
        | "view" | "where" | "with")
}

pub(super) struct Lexer<'a> {
    text: &'a str,
    offset: usize,
    /// Cassandra wants a line end after a `--` comment. The last line of a file may lack one.
    comment_may_end_text: bool,
}

impl<'a> Lexer<'a> {
    pub(super) fn for_statement(text: &'a str) -> Self {
        Lexer { text, offset: 0, comment_may_end_text: false }
    }

    pub(super) fn for_script(text: &'a str) -> Self {
        let offset = text.len() - text.trim_start_matches('\u{feff}').len();
        Lexer { text, offset, comment_may_end_text: true }
    }

    pub(super) fn next_token(&mut self) -> Result<Token<'a>, SyntaxError> {
        self.skip_blanks()?;
        let rest = &self.text[self.offset..];
        let bytes = rest.as_bytes();
        let (kind, length) = match bytes {
            [] => (Kind::End, 0),
            [b'\'', ..] => (Kind::Literal(LiteralKind::String), quoted(bytes).ok_or_else(|| self.unclosed("'''"))?),
            [b'"', ..] => (Kind::QuotedName, quoted(bytes).ok_or_else(|| self.unclosed("'\"'"))?),
            [b'$', b'$', ..] => {
                (Kind::Literal(LiteralKind::String), rest[2..].find("$$").ok_or_else(|| self.unclosed("'$'"))? + 4)
            }
            [b'<' | b'>' | b'!' | b'+' | b'-', b'=', ..] | [b'.', b'.', ..] => (Kind::Symbol, 2),
            [first, ..] if first.is_ascii_alphanumeric() || *first == b'-' => longest_bare_token(rest),
            [first, ..] if b"()[]{}<>=+*/%,.:;?".contains(first) => (Kind::Symbol, 1),
            _ => {
                let character = rest.chars().next().unwrap_or_default();
                let what = format!("no viable alternative at character '{character}'");
                return Err(SyntaxError::at(self.text, self.offset, what));
            }
        };
        // Having seen this much, Cassandra insists on -Infinity, -NaN or a negative duration.
        if let (Kind::Symbol, [b'-', b'i' | b'I' | b'n' | b'N' | b'P', ..]) = (kind, bytes) {
            return Err(SyntaxError::at(
                self.text,
                self.offset,
                "mismatched character after '-': put a space before the name",
            ));
        }
        let token = Token { kind, text: &rest[..length], offset: self.offset };
        self.offset += length;
        Ok(token)
    }

    fn skip_blanks(&mut self) -> Result<(), SyntaxError> {
        loop {
            let rest = &self.text[self.offset..];
            self.offset += match rest.as_bytes() {
                [b' ' | b'\t' | b'\n' | b'\r', ..] => 1,
                [b'-', b'-', ..] | [b'/', b'/', ..] => match rest.find(['\n', '\r']) {
                    Some(end) => end,
                    None if self.comment_may_end_text => rest.len(),
                    None => return Err(self.unclosed("set null")),
                },
                [b'/', b'*', ..] => rest[2..].find("*/").ok_or_else(|| self.unclosed("'*'"))? + 4,
                _ => return Ok(()),
            };
        }
    }

    /// The message names the end of the text, as Cassandra's does; the offset is that of the opening mark.
    fn unclosed(&self, expected: &str) -> SyntaxError {
        let what = format!("mismatched character '<EOF>' expecting {expected}");
        SyntaxError { offset: self.offset, ..SyntaxError::at(self.text, self.text.len(), what) }
    }
}

/// The length of a quoted token, in which the quote is escaped by doubling it.
fn quoted(bytes: &[u8]) -> Option<usize> {
    let mut end = 1;
    loop {
        end += bytes[end..].iter().position(|&b| b == bytes[0])? + 1;
        if bytes.get(end) != Some(&bytes[0]) {
            return Some(end);
        }
        end += 1;
    }
}

fn longest_bare_token(text: &str) -> (Kind, usize) {
    let bytes = text.as_bytes();
    let sign = usize::from(bytes[0] == b'-');
    let unsigned = &bytes[sign..];
    let signed = |length: usize| if length == 0 { 0 } else { sign + length };

    let word = if unsigned.first().is_some_and(u8::is_ascii_alphabetic) {
        count(unsigned, |b| b.is_ascii_alphanumeric() || *b == b'_')
    } else {
        0
    };
    let is_word = |name: &str| unsigned[..word].eq_ignore_ascii_case(name.as_bytes());
    let word = match sign {
        _ if is_word("nan") || is_word("infinity") => (Kind::Literal(LiteralKind::Float), sign + word),
        0 if is_word("true") || is_word("false") => (Kind::Literal(LiteralKind::Boolean), word),
        0 => (Kind::Word, word),
        _ => (Kind::Symbol, 1),
    };
    let (number_kind, number_length) = number(unsigned);
    let hex = if let [b'0', b'x' | b'X', rest @ ..] = bytes { 2 + count(rest, u8::is_ascii_hexdigit) } else { 0 };
    // Of equally long matches the last is taken.
    [
        word,
        (number_kind, signed(number_length)),
        (Kind::Literal(LiteralKind::Duration), signed(unit_duration(unsigned).max(iso_duration(unsigned)))),
        (Kind::Literal(LiteralKind::Hex), hex),
        (Kind::Literal(LiteralKind::Uuid), shaped(bytes, b"xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx")),
    ]
    .into_iter()
    .max_by_key(|&(_, length)| length)
    .unwrap_or(word)
}

fn count(bytes: &[u8], wanted: impl Fn(&u8) -> bool) -> usize {
    bytes.iter().take_while(|b| wanted(b)).count()
}

fn digits(bytes: &[u8]) -> usize {
    count(bytes, u8::is_ascii_digit)
}

/// The length of `shape` if the bytes start with it, where `x` is any hex digit and `9` any digit.
fn shaped(bytes: &[u8], shape: &[u8]) -> usize {
    let fits = |(byte, wanted): (&u8, &u8)| match wanted {
        b'x' => byte.is_ascii_hexdigit(),
        b'9' => byte.is_ascii_digit(),
        _ => byte == wanted,
    };
    if bytes.len() >= shape.len() && bytes.iter().zip(shape).all(fits) { shape.len() } else { 0 }
}

fn number(bytes: &[u8]) -> (Kind, usize) {
    let whole = digits(bytes);
    let mut end = match &bytes[whole..] {
        _ if whole == 0 => return (Kind::Literal(LiteralKind::Integer), 0),
        // In a slice, `1..2` is a range of integers and `1...2` starts at a float.
        [b'.', b'.', b'.', ..] => return (Kind::Literal(LiteralKind::Float), whole + 1),
        [b'.', b'.', ..] => whole,
        [b'.', fraction @ ..] => whole + 1 + digits(fraction),
        _ => whole,
    };
    if let [b'e' | b'E', rest @ ..] = &bytes[end..] {
        let sign = usize::from(matches!(rest, [b'+' | b'-', ..]));
        let exponent = digits(&rest[sign..]);
        if exponent > 0 {
            end += 1 + sign + exponent;
        }
    }
    (if end == whole { Kind::Literal(LiteralKind::Integer) } else { Kind::Literal(LiteralKind::Float) }, end)
}

/// `1h30m`.
fn unit_duration(bytes: &[u8]) -> usize {
    const UNITS: [&str; 11] = ["mo", "ms", "us", "µs", "ns", "y", "w", "d", "h", "m", "s"];
    let mut end = 0;
    loop {
        let amount = digits(&bytes[end..]);
        if amount == 0 {
            return end;
        }
        let rest = &bytes[end + amount..];
        let starts = |unit: &&&str| rest.get(..unit.len()).is_some_and(|s| s.eq_ignore_ascii_case(unit.as_bytes()));
        match UNITS.iter().find(starts) {
            Some(unit) => end += amount + unit.len(),
            None => return end,
        }
    }
}

/// `P1Y2M3DT4H5M6S`, `P2W` and `P0001-02-03T04:05:06`.
fn iso_duration(bytes: &[u8]) -> usize {
    let [b'P', rest @ ..] = bytes else { return 0 };
    let designated = |bytes: &[u8], designators: &[u8]| {
        designators.iter().fold(0, |end, designator| match digits(&bytes[end..]) {
            amount @ 1.. if bytes.get(end + amount) == Some(designator) => end + amount + 1,
            _ => end,
        })
    };
    let mut end = designated(rest, b"YMD");
    if let [b'T', time @ ..] = &rest[end..]
        && let length @ 1.. = designated(time, b"HMS")
    {
        end += 1 + length;
    }
    match end.max(designated(rest, b"W")).max(shaped(rest, b"9999-99-99T99:99:99")) {
        0 => 0,
        end => end + 1,
    }
}

#[cfg(test)]
mod tests {
    use super::Kind::*;
    use super::LiteralKind::*;
    use super::*;

    fn tokens(text: &str) -> Vec<(Kind, &str)> {
        let mut lexer = Lexer::for_statement(text);
        std::iter::from_fn(|| Some(lexer.next_token().unwrap()).filter(|t| t.kind != End))
            .map(|t| (t.kind, t.text))
            .collect()
    }

    #[test]
    fn the_longest_token_wins() {
        assert_eq!(tokens("1d P1D P1Dx"), [(Literal(Duration), "1d"), (Literal(Duration), "P1D"), (Word, "P1Dx")]);
        assert_eq!(
            tokens("a-1 - -NaN"),
            [(Word, "a"), (Literal(Integer), "-1"), (Symbol, "-"), (Literal(Float), "-NaN")]
        );
        assert_eq!(tokens("1..2.5e3"), [(Literal(Integer), "1"), (Symbol, ".."), (Literal(Float), "2.5e3")]);
        let uuid = "123e4567-e89b-12d3-a456-426614174000";
        assert_eq!(tokens(uuid), [(Literal(Uuid), uuid)]);
    }

    #[test]
    fn comments_and_quotes_hide_each_other() {
        assert_eq!(tokens("'--' /* ' */ $$it's$$ // \"\n"), [(Literal(String), "'--'"), (Literal(String), "$$it's$$")]);
    }
}
