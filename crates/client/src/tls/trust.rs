//! The trusted certificates, and whether a node's chain leads to one.

use std::cell::OnceCell;
use std::sync::Arc;

use ring::digest::{SHA256, SHA256_OUTPUT_LEN, digest};
use rustls::pki_types::{CertificateDer, SignatureVerificationAlgorithm, TrustAnchor, UnixTime};
use webpki::{EndEntityCert, KeyUsage, RawPublicKeyEntity, VerifiedPath};
use x509_cert::der::{AnyRef, Encode, Tag};

use super::certificate::Certificate;
use super::{PemFile, SetupError, TlsError};

type Algorithms<'a> = &'a [&'a dyn SignatureVerificationAlgorithm];

#[derive(Debug, Default)]
pub(super) struct Trust {
    is_the_systems: bool,
    authorities: Vec<TrustAnchor<'static>>,
    /// Of every trusted certificate, authority or not.
    fingerprints: Vec<[u8; SHA256_OUTPUT_LEN]>,
}

fn fingerprint(certificate: &[u8]) -> [u8; SHA256_OUTPUT_LEN] {
    digest(&SHA256, certificate).as_ref().try_into().expect("a digest has its algorithm's length")
}

impl Trust {
    pub(super) fn of_files(files: &[PemFile]) -> Result<Self, SetupError> {
        let mut trust = Self::default();
        for file in files {
            for (number, certificate) in (1..).zip(file.certificates()?) {
                let damaged = |cause| file.bad_certificate(format!("certificate {number} is damaged ({cause})"));
                trust.add(&certificate).map_err(damaged)?;
            }
        }
        Ok(trust)
    }

    /// They are read once by each thread.
    pub(super) fn of_system() -> Result<Arc<Self>, SetupError> {
        thread_local! {
            static SYSTEM: OnceCell<Arc<Trust>> = const { OnceCell::new() };
        }
        if let Some(trust) = SYSTEM.with(|system| system.get().cloned()) {
            return Ok(trust);
        }
        let mut trust = Self { is_the_systems: true, ..Self::default() };
        let found = rustls_native_certs::load_native_certs();
        found.errors.iter().for_each(|error| tracing::warn!("cannot read all of the system's roots: {error}"));
        if found.certs.iter().filter(|certificate| trust.add(certificate).is_ok()).count() == 0 {
            return Err(SetupError::NoSystemRoots);
        }
        Ok(SYSTEM.with(|system| system.get_or_init(|| trust.into()).clone()))
    }

    /// A node's own certificate does not become an authority: its key could then vouch for any other node.
    fn add(&mut self, certificate: &CertificateDer<'_>) -> Result<(), webpki::Error> {
        if Certificate::parse(certificate).map_or(true, |parsed| parsed.is_authority()) {
            self.authorities.push(webpki::anchor_from_trusted_cert(certificate)?.to_owned());
        }
        self.fingerprints.push(fingerprint(certificate));
        Ok(())
    }

    /// Whether it is, byte for byte, one of the trusted ones.
    pub(super) fn includes(&self, certificate: &Certificate<'_>) -> bool {
        self.fingerprints.contains(&fingerprint(certificate.der))
    }

    /// `by_common_name` says that the certificate's common name is going to be believed.
    pub(super) fn check(
        &self,
        certificate: &Certificate<'_>,
        intermediates: &[CertificateDer<'_>],
        by_common_name: bool,
        algorithms: Algorithms<'_>,
        now: UnixTime,
    ) -> Result<(), TlsError> {
        certificate.check_dates(now)?;
        if self.includes(certificate) {
            return Ok(());
        }
        if certificate.is_version_1() {
            return self.check_version_1(certificate, !intermediates.is_empty(), algorithms);
        }
        // webpki holds only the alternative names to an authority's constraints.
        let refuse_constraints = |path: &VerifiedPath<'_>| {
            let constrains = |issuer: &webpki::Cert<'_>| {
                Certificate::parse(&issuer.der()).map_or(true, |issuer| issuer.constrains_names())
            };
            let is_constrained =
                path.anchor().name_constraints.is_some() || path.intermediate_certificates().any(constrains);
            if by_common_name && is_constrained { Err(webpki::Error::NameConstraintViolation) } else { Ok(()) }
        };
        let der = certificate.der.into();
        let outcome = EndEntityCert::try_from(&der).and_then(|node| {
            let (usage, authorities) = (KeyUsage::server_auth(), &self.authorities);
            node.verify_for_usage(algorithms, authorities, intermediates, now, usage, None, Some(&refuse_constraints))
                .map(drop)
        });
        outcome.map_err(|error| certificate.untrusted(self.explain(&error)))
    }

    /// `openssl x509 -req` has long made v1 certificates, which webpki refuses. They have no extensions to check, so
    /// the signature of a trusted authority is all there is to it.
    fn check_version_1(
        &self,
        certificate: &Certificate<'_>,
        has_intermediates: bool,
        algorithms: Algorithms<'_>,
    ) -> Result<(), TlsError> {
        let signature = certificate.signature()?;
        let mut error = webpki::Error::UnknownIssuer;
        for authority in self.authorities.iter().filter(|authority| *authority.subject == *signature.issuer) {
            if authority.name_constraints.is_some() {
                error = webpki::Error::NameConstraintViolation;
                continue;
            }
            let key = AnyRef::new(Tag::Sequence, &authority.subject_public_key_info)?.to_der()?.into();
            error = webpki::Error::InvalidSignatureForPublicKey;
            let mut fitting = algorithms.iter().filter(|known| *known.signature_alg_id() == *signature.algorithm);
            if RawPublicKeyEntity::try_from(&key).is_ok_and(|key| {
                fitting.any(|algorithm| key.verify_signature(*algorithm, signature.signed, signature.value).is_ok())
            }) {
                return Ok(());
            }
        }
        let mut problem = self.explain(&error);
        if has_intermediates && error == webpki::Error::UnknownIssuer {
            problem.push_str("; as it is X.509 v1, the authority that issued it must itself be trusted");
        }
        Err(certificate.untrusted(problem))
    }

    fn explain(&self, error: &webpki::Error) -> String {
        use webpki::Error::*;
        let trusted = if self.is_the_systems { "the system's root certificates" } else { "the trusted certificates" };
        match error {
            UnknownIssuer => format!("is not among {trusted}, and no authority among them has signed it"),
            CaUsedAsEndEntity => format!("is marked as an authority's (CA:TRUE), and is not among {trusted}"),
            InvalidSignatureForPublicKey => {
                "has a signature that the trusted authority of that name did not make, or made with SHA-1 or an RSA \
                 key under 2,048 bits"
                    .to_owned()
            }
            UnsupportedSignatureAlgorithmContext(_) | UnsupportedSignatureAlgorithmForPublicKeyContext(_) => {
                "is signed with an algorithm that is not accepted, such as SHA-1".to_owned()
            }
            CertExpired { .. } | CertNotValidYet { .. } => "has an issuer that is outside its dates".to_owned(),
            RequiredEkuNotFoundContext(_) => "is not for a server: its extended key usage lacks serverAuth".to_owned(),
            NameConstraintViolation => "lacks alternative names within its authority's constraints".to_owned(),
            other => format!("is not valid ({other})"),
        }
    }
}
