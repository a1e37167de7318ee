//! TLS settings, and the handshake that puts them to use.

mod certificate;
mod error;
mod identity;
mod names;
mod pem_file;
mod trust;
mod verifier;

use std::cell::RefCell;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustls::client::Resumption;
use rustls::sign::SingleCertAndKey;
use rustls::{AlertDescription, ClientConfig};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

use certificate::Certificate;
pub use error::{SetupError, TlsError};
pub use pem_file::PemFile;
use trust::Trust;
use verifier::Verifier;

use crate::connection::Endpoint;
use crate::{Config, ConnectionError};

/// How many different settings a thread keeps ready.
const CACHED: usize = 16;

/// What is checked of a node's certificate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Verification {
    Nothing,
    Chain,
    #[default]
    ChainAndName,
}

/// Equal when the files' contents are, wherever they were read from.
#[derive(Default, PartialEq, Eq)]
pub struct Settings {
    pub verification: Verification,
    /// Without any, the system's roots are trusted.
    pub trusted: Vec<PemFile>,
    /// Either of these two is enough if it holds both the certificate and the key.
    pub client_certificate: Option<PemFile>,
    pub private_key: Option<PemFile>,
    pub passphrase: Vec<u8>,
}

/// [`Settings`] that have been checked and made ready for handshakes.
#[derive(Clone)]
pub struct Tls(Arc<Loaded>);

struct Loaded {
    settings: Settings,
    verifier: Arc<Verifier>,
    connector: TlsConnector,
}

impl Tls {
    /// Costs only a comparison when equal settings were used lately, as they are in each request of a web worker.
    pub fn new(settings: Settings) -> Result<Self, SetupError> {
        thread_local! {
            /// The most recently used comes last.
            static RECENT: RefCell<Vec<Tls>> = const { RefCell::new(Vec::new()) };
        }
        RECENT.with_borrow_mut(|recent| {
            let tls = match recent.iter().rposition(|tls| tls.0.settings == settings) {
                Some(index) => recent.remove(index),
                None => Self(Arc::new(load(settings)?)),
            };
            if recent.len() == CACHED {
                recent.remove(0);
            }
            recent.push(tls.clone());
            Ok(tls)
        })
    }

    /// The name is checked once the handshake is over, since that may take a lookup, and before anything is sent.
    pub(crate) async fn connect<S: AsyncRead + AsyncWrite + Unpin>(
        &self,
        socket: S,
        config: &Config,
        endpoint: &Endpoint,
    ) -> Result<TlsStream<S>, ConnectionError> {
        let stream = self.0.connector.connect(names::to_indicate(config, endpoint), socket).await;
        let stream = stream.map_err(|error| self.explain(error.into()))?;
        if self.0.verifier.checks_name {
            let chain = stream.get_ref().1.peer_certificates().unwrap_or_default();
            let certificate = chain.first().ok_or(TlsError::NoCertificate)?;
            let certificate = Certificate::parse(certificate).map_err(TlsError::from)?;
            if !self.0.verifier.needs_no_name(&certificate) {
                names::check(&certificate, config, endpoint).await?;
            }
        }
        Ok(stream)
    }

    /// For a failure of the handshake or of the first request, since in TLS 1.3 the server judges the client's
    /// certificate only when the client is done.
    pub(crate) fn explain(&self, cause: ConnectionError) -> ConnectionError {
        match cause {
            // Cassandra's answer to a certificate that its truststore does not cover.
            ConnectionError::Tls(TlsError::Other(rustls::Error::AlertReceived(
                alert @ AlertDescription::InternalError,
            ))) if self.0.connector.config().client_auth_cert_resolver.has_certs() => {
                TlsError::ClientRefused(alert).into()
            }
            _ if cause.is_hangup() => TlsError::HungUp.into(),
            _ => cause,
        }
    }
}

fn load(settings: Settings) -> Result<Loaded, SetupError> {
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds without cmake")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let trust = match (settings.verification, &settings.trusted[..]) {
        (Verification::Nothing, _) => None,
        (_, []) => Some(Trust::of_system()?),
        (_, files) => Some(Arc::new(Trust::of_files(files)?)),
    };
    let verifier = Arc::new(Verifier {
        trust,
        checks_name: settings.verification == Verification::ChainAndName,
        algorithms: provider.signature_verification_algorithms,
    });
    let identity = identity::load(&settings, &provider)?;
    let builder = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .expect("ring has cipher suites for the default versions")
        .dangerous()
        .with_custom_certificate_verifier(verifier.clone());
    let mut config = match identity {
        Some(identity) => builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(identity))),
        None => builder.with_no_client_auth(),
    };
    // Connections are long-lived, and the store of sessions has a lock that a fork could leave held.
    config.resumption = Resumption::disabled();
    Ok(Loaded { settings, verifier, connector: Arc::new(config).into() })
}

impl PartialEq for Tls {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.settings == other.0.settings
    }
}

impl Eq for Tls {}

impl Hash for Tls {
    /// Leaves out the files, which can be long.
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.settings.verification.hash(state);
    }
}

impl fmt::Debug for Tls {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tls").field("verification", &self.0.settings.verification).finish_non_exhaustive()
    }
}
