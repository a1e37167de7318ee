use rustls::{AlertDescription, CertificateError, InvalidMessage, OtherError};

/// Why settings cannot be used. It never quotes a file or a passphrase.
#[derive(Clone, Debug, thiserror::Error)]
pub enum SetupError {
    #[error("Cannot load certificates from '{file}': {problem}")]
    Certificate { file: String, problem: String },
    #[error("Cannot load a private key from '{file}': {problem}")]
    Key { file: String, problem: String },
    #[error("No trusted certificates were given, and the system has none")]
    NoSystemRoots,
}

/// Why there is no TLS connection to a node.
#[derive(Clone, Debug, thiserror::Error)]
pub enum TlsError {
    #[error("it showed no TLS certificate")]
    NoCertificate,
    #[error("its TLS certificate cannot be read ({0})")]
    Unreadable(String),
    #[error("its TLS certificate for \"{subject}\", issued by \"{issuer}\", {problem}")]
    Untrusted { subject: String, issuer: String, problem: String },
    #[error("its TLS certificate names {}, but not {}", list(.found, "and"), list(.wanted, "or"))]
    WrongName { found: Vec<String>, wanted: Vec<String> },
    #[error("it requires a TLS client certificate, or does not accept the one given (alert {0:?})")]
    ClientRefused(AlertDescription),
    #[error("it does not speak TLS on this port")]
    NotTls,
    #[error("it hung up during the TLS handshake, as a server does that has TLS off or wants a client certificate")]
    HungUp,
    #[error(
        "it refused the TLS handshake (alert {0:?}): it wants a client certificate, or lacks TLS 1.2 or 1.3 with an \
         ECDHE key exchange and an AES-GCM or ChaCha20 cipher"
    )]
    Incompatible(AlertDescription),
    #[error("TLS failed ({0})")]
    Other(rustls::Error),
}

fn list(names: &[String], conjunction: &str) -> String {
    const SHOWN: usize = 10;
    match names {
        [] => "no host".to_owned(),
        [only] => only.clone(),
        _ if names.len() > SHOWN => format!("{} {conjunction} {} more", names[..SHOWN].join(", "), names.len() - SHOWN),
        [others @ .., last] => format!("{} {conjunction} {last}", others.join(", ")),
    }
}

/// How the verifier's refusal travels through rustls.
impl From<TlsError> for rustls::Error {
    fn from(error: TlsError) -> Self {
        CertificateError::Other(OtherError(std::sync::Arc::new(error))).into()
    }
}

impl From<&rustls::Error> for TlsError {
    fn from(error: &rustls::Error) -> Self {
        use AlertDescription::*;
        use rustls::Error::*;
        match error {
            InvalidCertificate(CertificateError::Other(OtherError(cause))) if let Some(own) = cause.downcast_ref() => {
                Self::clone(own)
            }
            NoCertificatesPresented => Self::NoCertificate,
            InvalidMessage(self::InvalidMessage::InvalidContentType) => Self::NotTls,
            AlertReceived(
                alert @ (CertificateRequired
                | BadCertificate
                | UnsupportedCertificate
                | CertificateRevoked
                | CertificateExpired
                | CertificateUnknown
                | UnknownCA),
            ) => Self::ClientRefused(*alert),
            AlertReceived(alert @ (HandshakeFailure | ProtocolVersion | InsufficientSecurity)) => {
                Self::Incompatible(*alert)
            }
            _ => Self::Other(error.clone()),
        }
    }
}
