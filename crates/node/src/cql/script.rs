//! Cuts a `.cql` file into statements.

use super::SyntaxError;
use super::lexer::{Kind, Lexer};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ScriptStatement<'a> {
    /// From the first token to the last, without the semicolon.
    pub text: &'a str,
    /// Where `text` starts in the script, in bytes.
    pub offset: usize,
}

/// Splits at semicolons, other than those in strings, comments and batches.
pub fn split_statements(script: &str) -> Result<Vec<ScriptStatement<'_>>, SyntaxError> {
    let mut lexer = Lexer::for_script(script);
    let mut statements = Vec::new();
    let mut span: Option<(usize, usize)> = None;
    let mut in_batch = false;
    loop {
        let token = lexer.next_token()?;
        if token.kind == Kind::End || (token.is(";") && !in_batch) {
            statements.extend(span.take().map(|(offset, end)| ScriptStatement { text: &script[offset..end], offset }));
            if token.kind == Kind::End {
                return Ok(statements);
            }
            continue;
        }
        in_batch = if span.is_none() { token.is("begin") } else { in_batch && !token.is("apply") };
        span = Some((span.map_or(token.offset, |(start, _)| start), token.end()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn semicolons_in_strings_comments_and_batches_do_not_split() {
        let script = "\u{feff}USE a;;\r\n-- x;\r\nBEGIN BATCH b ';'; c; APPLY BATCH; /* ; */ d -- end";
        let texts: Vec<_> = split_statements(script).unwrap().iter().map(|s| s.text).collect();
        assert_eq!(texts, ["USE a", "BEGIN BATCH b ';'; c; APPLY BATCH", "d"]);
    }
}
