//! The checks that rustls calls for during a handshake.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls13_signature_with_raw_key};
use rustls::pki_types::{CertificateDer, ServerName, SubjectPublicKeyInfoDer, UnixTime};
use rustls::{DigitallySignedStruct, Error, SignatureScheme};
use webpki::RawPublicKeyEntity;

use super::certificate::Certificate;
use super::{TlsError, Trust};

#[derive(Debug)]
pub(super) struct Verifier {
    /// Without it, nothing is checked.
    pub(super) trust: Option<Arc<Trust>>,
    pub(super) checks_name: bool,
    pub(super) algorithms: WebPkiSupportedAlgorithms,
}

impl Verifier {
    /// A trusted certificate that claims no hosts is itself the proof of who shows it. keytool's are like that, with
    /// a person or "Unknown" for a common name.
    pub(super) fn needs_no_name(&self, certificate: &Certificate<'_>) -> bool {
        !certificate.has_alternative_names() && self.trust.as_ref().is_some_and(|trust| trust.includes(certificate))
    }

    /// The handshake is checked against the bare key, since webpki does not read an X.509 v1 certificate.
    fn check_signature(
        &self,
        certificate: &CertificateDer<'_>,
        is_signed_by: impl FnOnce(&SubjectPublicKeyInfoDer<'_>) -> bool,
    ) -> Result<HandshakeSignatureValid, Error> {
        if self.trust.is_some() {
            let certificate = Certificate::parse(certificate).map_err(TlsError::from)?;
            if !is_signed_by(&certificate.public_key().map_err(TlsError::from)?) {
                let problem = "has a key that did not sign the handshake, or an RSA key under 2,048 bits";
                return Err(certificate.untrusted(problem).into());
            }
        }
        Ok(HandshakeSignatureValid::assertion())
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if let Some(trust) = &self.trust {
            let certificate = Certificate::parse(certificate).map_err(TlsError::from)?;
            let by_common_name = self.checks_name && !certificate.has_alternative_names();
            trust.check(&certificate, intermediates, by_common_name, self.algorithms.all, now)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        // In TLS 1.2 a scheme does not fix the curve, so it stands for several algorithms.
        let schemes = self.algorithms.mapping.iter().filter(|(scheme, _)| *scheme == signed.scheme);
        let mut algorithms = schemes.flat_map(|(_, algorithms)| *algorithms);
        self.check_signature(certificate, |key| {
            RawPublicKeyEntity::try_from(key).is_ok_and(|key| {
                algorithms.any(|algorithm| key.verify_signature(*algorithm, message, signed.signature()).is_ok())
            })
        })
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.check_signature(certificate, |key| {
            verify_tls13_signature_with_raw_key(message, key, signed, &self.algorithms).is_ok()
        })
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
