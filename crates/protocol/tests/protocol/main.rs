//! Round trips show that the two directions agree, and the files in `data/` that they agree with Cassandra.

mod arbitrary;
mod framing;
mod limits;
mod messages;
mod placement;
mod recorded;
mod values;

use bytes::BytesMut;
use cassandra_protocol::Version;
use cassandra_protocol::frame::{Compression, Decoder, Encoder, Envelope, Header, MAX_BODY, Opcode};
use cassandra_protocol::response::{ColumnCache, Response};
use proptest::test_runner::{Config, RngSeed};

const VERSIONS: [Version; 3] = [Version::V3, Version::V4, Version::V5];

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(9042), failure_persistence: None, ..Config::default() }
}

/// The two ends of a connection whose STARTUP has been answered.
fn started(version: Version, compression: Option<Compression>) -> (Encoder, Decoder) {
    let (mut encoder, mut decoder) = (Encoder::default(), Decoder::new(MAX_BODY));
    encoder.start(version, compression);
    decoder.start(version, compression);
    (encoder, decoder)
}

/// The one envelope that `bytes` hold.
fn unframe(decoder: &mut Decoder, bytes: &[u8]) -> Envelope {
    let mut input = BytesMut::from(bytes);
    let envelope = decoder.decode(&mut input).unwrap().unwrap();
    assert!(input.is_empty());
    envelope
}

fn envelope(version: Version, opcode: Opcode, body: Vec<u8>) -> Envelope {
    Envelope { header: Header { version, flags: 0, stream: 1, opcode }, body: body.into() }
}

fn response(envelope: &Envelope) -> Result<Response, cassandra_protocol::DecodeError> {
    Response::decode(envelope, &mut ColumnCache::default()).map(|(response, _)| response)
}

fn written(write: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut out = Vec::new();
    write(&mut out);
    out
}

/// The first word and the others of each line of a file in `data/`.
fn records(file: &str) -> Vec<(&str, Vec<&str>)> {
    let lines = file.lines().filter(|line| !line.starts_with('#')).map(|line| line.split(' '));
    let records: Vec<_> = lines.map(|mut words| (words.next().unwrap(), words.collect())).collect();
    assert!(!records.is_empty());
    records
}

fn unhex(text: &str) -> Vec<u8> {
    hex::decode(text.trim_start_matches("0x")).unwrap()
}
