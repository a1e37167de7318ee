//! The parts of a certificate that webpki does not give out, or does not read in an X.509 v1 certificate.

use std::net::IpAddr;

use rustls::pki_types::{SubjectPublicKeyInfoDer, UnixTime};
use x509_cert::certificate::{CertificateInner, Raw, TbsCertificateInner, Version};
use x509_cert::der::oid::AssociatedOid;
use x509_cert::der::{self, AnyRef, Decode, Encode, Reader, SliceReader};
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{BasicConstraints, KeyUsage, NameConstraints, SubjectAltName};

use super::TlsError;
use super::names::Name;

pub(super) struct Certificate<'a> {
    pub(super) der: &'a [u8],
    parsed: CertificateInner<Raw>,
}

/// What shows who issued a certificate. The issuer and algorithm are without their outer tags, as webpki has them.
pub(super) struct Signature<'a> {
    pub(super) issuer: Vec<u8>,
    pub(super) algorithm: Vec<u8>,
    pub(super) signed: &'a [u8],
    pub(super) value: &'a [u8],
}

impl<'a> Certificate<'a> {
    pub(super) fn parse(der: &'a [u8]) -> der::Result<Self> {
        Ok(Self { der, parsed: CertificateInner::from_der(der)? })
    }

    fn body(&self) -> &TbsCertificateInner<Raw> {
        self.parsed.tbs_certificate()
    }

    fn has<E: AssociatedOid>(&self) -> bool {
        self.body().extensions().into_iter().flatten().any(|extension| extension.extn_id == E::OID)
    }

    pub(super) fn is_version_1(&self) -> bool {
        self.body().version() == Version::V1 && self.body().extensions().is_none()
    }

    pub(super) fn has_alternative_names(&self) -> bool {
        self.has::<SubjectAltName>()
    }

    pub(super) fn constrains_names(&self) -> bool {
        self.has::<NameConstraints>()
    }

    /// Whether it may vouch for others, by OpenSSL's rule.
    pub(super) fn is_authority(&self) -> bool {
        match (self.body().get_extension::<BasicConstraints>(), self.body().get_extension::<KeyUsage>()) {
            (Ok(Some((_, constraints))), _) => constraints.ca,
            (_, Ok(Some((_, usage)))) => usage.key_cert_sign(),
            _ => self.is_version_1() && self.body().subject() == self.body().issuer(),
        }
    }

    pub(super) fn public_key(&self) -> der::Result<SubjectPublicKeyInfoDer<'static>> {
        Ok(self.body().subject_public_key_info().to_der()?.into())
    }

    pub(super) fn signature(&self) -> der::Result<Signature<'_>> {
        let untagged = |der: Vec<u8>| AnyRef::from_der(&der).map(|any| any.value().to_vec());
        Ok(Signature {
            issuer: untagged(self.body().issuer().to_der()?)?,
            algorithm: untagged(self.body().signature().to_der()?)?,
            signed: SliceReader::new(AnyRef::from_der(self.der)?.value())?.tlv_bytes()?,
            value: self.parsed.signature().raw_bytes(),
        })
    }

    /// The alternative names or, only if it has none at all, the common name.
    pub(super) fn names(&self) -> der::Result<Vec<Name>> {
        let Some((_, SubjectAltName(names))) = self.body().get_extension()? else {
            return Ok(self.body().subject().common_name()?.iter().map(|name| Name::of(&name.value())).collect());
        };
        let name = |name: &GeneralName| match name {
            GeneralName::DnsName(name) => Some(Name::host(name.as_str())),
            GeneralName::IpAddress(bytes) => {
                let v4 = <[u8; 4]>::try_from(bytes.as_bytes()).map(IpAddr::from);
                v4.or(<[u8; 16]>::try_from(bytes.as_bytes()).map(IpAddr::from)).ok().map(Name::from)
            }
            _ => None,
        };
        Ok(names.iter().filter_map(name).collect())
    }

    pub(super) fn check_dates(&self, now: UnixTime) -> Result<(), TlsError> {
        let validity = self.body().validity();
        if now.as_secs() > validity.not_after.to_unix_duration().as_secs() {
            Err(self.untrusted(format!("expired on {}", validity.not_after)))
        } else if now.as_secs() < validity.not_before.to_unix_duration().as_secs() {
            Err(self.untrusted(format!("is not valid before {}", validity.not_before)))
        } else {
            Ok(())
        }
    }

    pub(super) fn untrusted(&self, problem: impl Into<String>) -> TlsError {
        let (subject, issuer) = (self.body().subject().to_string(), self.body().issuer().to_string());
        TlsError::Untrusted { subject, issuer, problem: problem.into() }
    }
}

impl From<der::Error> for TlsError {
    fn from(error: der::Error) -> Self {
        Self::Unreadable(error.to_string())
    }
}
