use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};
use tokio_rustls::TlsAcceptor;

use super::StartError;

/// The PEM files that make a server require TLS.
#[derive(Clone, Debug)]
pub struct TlsFiles {
    /// The server's certificate, then any intermediate ones.
    pub certificate: PathBuf,
    pub key: PathBuf,
    /// With these, a client must show a certificate that one of them signed.
    pub client_authorities: Option<PathBuf>,
}

impl TlsFiles {
    pub(super) fn acceptor(&self) -> Result<TlsAcceptor, StartError> {
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds without cmake")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let clients = match &self.client_authorities {
            None => WebPkiClientVerifier::no_client_auth(),
            Some(path) => {
                let mut roots = RootCertStore::empty();
                for authority in certificates(path)? {
                    roots.add(authority).map_err(|cause| StartError::file(path, cause))?;
                }
                WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone())
                    .build()
                    .map_err(|cause| StartError::file(path, cause))?
            }
        };
        let key = PrivateKeyDer::from_pem_file(&self.key)
            .map_err(|cause| StartError::file(&self.key, format!("expected an unencrypted PEM key ({cause})")))?;
        let config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .expect("ring has ciphers for the default versions")
            .with_client_cert_verifier(clients)
            .with_single_cert(certificates(&self.certificate)?, key)
            .map_err(|cause| StartError::file(&self.certificate, cause))?;
        Ok(Arc::new(config).into())
    }
}

fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>, StartError> {
    match CertificateDer::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
        Ok(certificates) if certificates.is_empty() => Err(StartError::file(path, "it holds no PEM certificate")),
        result => result.map_err(|cause| StartError::file(path, cause)),
    }
}
