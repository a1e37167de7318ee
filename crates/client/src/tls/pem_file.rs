//! PEM files as they are found: with any line ends, a byte order mark, indentation, comments and text between blocks.

use pem::Pem;
use rustls::pki_types::CertificateDer;

use super::SetupError;
use super::certificate::Certificate;

#[derive(Clone)]
pub struct PemFile {
    /// What messages call it.
    pub name: String,
    pub contents: Vec<u8>,
}

impl PartialEq for PemFile {
    fn eq(&self, other: &Self) -> bool {
        self.contents == other.contents
    }
}

impl Eq for PemFile {}

impl PemFile {
    /// There is at least one.
    pub(super) fn certificates(&self) -> Result<Vec<CertificateDer<'static>>, SetupError> {
        // What keytool exports unless it is told otherwise.
        if Certificate::parse(&self.contents).is_ok() {
            return Ok(vec![self.contents.clone().into()]);
        }
        let blocks = self.blocks("certificate", |label| matches!(label, "CERTIFICATE" | "X509 CERTIFICATE"));
        let blocks = blocks.map_err(|problem| self.bad_certificate(problem))?;
        Ok(blocks.into_iter().map(|block| block.into_contents().into()).collect())
    }

    pub(super) fn private_key(&self) -> Result<Pem, SetupError> {
        let blocks = self.blocks("private key", |label| label.ends_with("PRIVATE KEY"));
        Ok(blocks.map_err(|problem| self.bad_key(problem))?.swap_remove(0))
    }

    pub(super) fn bad_certificate(&self, problem: impl Into<String>) -> SetupError {
        SetupError::Certificate { file: self.name.clone(), problem: problem.into() }
    }

    pub(super) fn bad_key(&self, problem: impl Into<String>) -> SetupError {
        SetupError::Key { file: self.name.clone(), problem: problem.into() }
    }

    /// The blocks of one kind, of which there is at least one.
    fn blocks(&self, kind: &str, is_wanted: fn(&str) -> bool) -> Result<Vec<Pem>, String> {
        let text = self.tidied();
        // The parser's own errors can quote a line of a key.
        let blocks = pem::parse_many(&text).ok().filter(|blocks| blocks.len() == text.matches("-----BEGIN ").count());
        let blocks = blocks.ok_or("a PEM block in it is damaged or cut short")?;
        let (wanted, others): (Vec<_>, Vec<_>) = blocks.into_iter().partition(|block| is_wanted(block.tag()));
        match (wanted.is_empty(), others.first()) {
            (false, _) => Ok(wanted),
            (true, Some(other)) => Err(format!("it holds no {kind}, but a block of type {}", other.tag())),
            (true, None) if self.contents.contains(&0) => {
                Err("it is not PEM text; a JKS, PKCS #12, DER or UTF-16 file must be converted first".to_owned())
            }
            (true, None) => Err(format!("it holds no {kind} in PEM form")),
        }
    }

    /// The parser takes a blank line for the end of a block's headers, so only that one is kept.
    fn tidied(&self) -> String {
        let text = String::from_utf8_lossy(&self.contents);
        let lines = text.split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        lines.flat_map(|line| [line, if line.starts_with("DEK-Info:") { "\n\n" } else { "\n" }]).collect()
    }
}
