//! The client's own certificate, and its key, which may be encrypted.

use cbc::cipher::block_padding::Pkcs7;
use cbc::cipher::{BlockCipherDecrypt, BlockModeDecrypt, KeyInit, KeyIvInit};
use md5::{Digest, Md5};
use pem::Pem;
use pkcs8::EncryptedPrivateKeyInfoRef;
use pkcs8::der::{AnyRef, Decode};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::PrivateKeyDer;
use rustls::sign::CertifiedKey;

use super::certificate::Certificate;
use super::{Settings, SetupError};

const WRONG_PASSPHRASE: &str = "the passphrase is wrong";
const UNKNOWN_CIPHER: &str = "its encryption is not supported; `openssl pkey -aes256` writes one that is";
const UNKNOWN_KEY: &str = "it is damaged, or is not RSA of 2,048 to 4,096 bits, ECDSA on P-256 or P-384, or Ed25519";

pub(super) fn load(settings: &Settings, provider: &CryptoProvider) -> Result<Option<CertifiedKey>, SetupError> {
    let (chain_file, key_file) = match (&settings.client_certificate, &settings.private_key) {
        (None, None) => return Ok(None),
        (Some(chain), Some(key)) => (chain, key),
        (Some(both), None) | (None, Some(both)) => (both, both),
    };
    let mut chain = chain_file.certificates()?;
    let key = decrypt(key_file.private_key()?, &settings.passphrase).map_err(|problem| key_file.bad_key(problem))?;
    let key = PrivateKeyDer::try_from(key).ok().and_then(|key| provider.key_provider.load_private_key(key).ok());
    let key = key.ok_or_else(|| key_file.bad_key(UNKNOWN_KEY))?;

    let public_keys = chain.iter().map(|certificate| Certificate::parse(certificate)?.public_key());
    let public_keys: Result<Vec<_>, _> = public_keys.collect();
    let public_keys = public_keys.map_err(|cause| chain_file.bad_certificate(format!("one is damaged ({cause})")))?;
    let own = public_keys.iter().position(|public| key.public_key().as_ref() == Some(public));
    let own = own.ok_or_else(|| key_file.bad_key(format!("it belongs to no certificate in '{}'", chain_file.name)))?;
    // TLS wants it first.
    chain[..=own].rotate_right(1);
    Ok(Some(CertifiedKey::new(chain, key)))
}

fn decrypt(block: Pem, passphrase: &[u8]) -> Result<Vec<u8>, &'static str> {
    let key = match (block.tag(), block.headers().get("DEK-Info")) {
        ("ENCRYPTED PRIVATE KEY", _) | (_, Some(_)) if passphrase.is_empty() => {
            return Err("it is encrypted, and no passphrase was given");
        }
        ("ENCRYPTED PRIVATE KEY", _) => decrypt_pkcs8(block.contents(), passphrase)?,
        (_, Some(header)) => decrypt_legacy(header, block.contents(), passphrase)?,
        (_, None) => return Ok(block.into_contents()),
    };
    // One wrong passphrase in 256 leaves padding that looks right.
    key.filter(|key| AnyRef::from_der(key).is_ok()).ok_or(WRONG_PASSPHRASE)
}

fn decrypt_pkcs8(encrypted: &[u8], passphrase: &[u8]) -> Result<Option<Vec<u8>>, &'static str> {
    let info = EncryptedPrivateKeyInfoRef::from_der(encrypted).map_err(|_| UNKNOWN_CIPHER)?;
    info.encryption_algorithm.pbes2().ok_or(UNKNOWN_CIPHER)?;
    Ok(info.decrypt(passphrase).ok().map(|key| key.as_bytes().to_vec()))
}

/// OpenSSL's traditional form, with the header `DEK-Info: CIPHER,IV`.
fn decrypt_legacy(header: &str, encrypted: &[u8], passphrase: &[u8]) -> Result<Option<Vec<u8>>, &'static str> {
    let (cipher, iv) = header.split_once(',').ok_or(UNKNOWN_CIPHER)?;
    let iv = hex::decode(iv.trim()).map_err(|_| UNKNOWN_CIPHER)?;
    let salt = iv.get(..8).ok_or(UNKNOWN_CIPHER)?;
    // EVP_BytesToKey with MD5 and one round. Two digests are enough for the longest key.
    let first = Md5::digest([passphrase, salt].concat());
    let key = [first, Md5::digest([&first[..], passphrase, salt].concat())].concat();
    let decrypt = match cipher {
        "AES-128-CBC" => decrypt_cbc::<aes::Aes128>,
        "AES-192-CBC" => decrypt_cbc::<aes::Aes192>,
        "AES-256-CBC" => decrypt_cbc::<aes::Aes256>,
        "DES-EDE3-CBC" => decrypt_cbc::<des::TdesEde3>,
        _ => return Err(UNKNOWN_CIPHER),
    };
    Ok(decrypt(&key, &iv, encrypted))
}

fn decrypt_cbc<C: BlockCipherDecrypt + KeyInit>(key: &[u8], iv: &[u8], encrypted: &[u8]) -> Option<Vec<u8>> {
    let decryptor = cbc::Decryptor::<C>::new_from_slices(&key[..C::key_size()], iv).ok()?;
    decryptor.decrypt_padded_vec::<Pkcs7>(encrypted).ok()
}
