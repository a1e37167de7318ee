use bytes::{Buf, BufMut, BytesMut};
use cassandra_protocol::Version::{self, V3, V4, V5};
use cassandra_protocol::frame::Compression::{self, Lz4, Snappy};
use cassandra_protocol::frame::{Decoder, Encoder, Envelope, FrameError, Header, MAX_BODY, Opcode};
use cassandra_protocol::request::{Parameters, Request, ValueList};
use cassandra_protocol::wire::Value;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::arbitrary::damage;
use crate::{seeded, started};

const SEGMENT: usize = (1 << 17) - 1;

const FRAMINGS: [(Version, Option<Compression>); 8] = [
    (V3, None),
    (V3, Some(Lz4)),
    (V3, Some(Snappy)),
    (V4, None),
    (V4, Some(Lz4)),
    (V4, Some(Snappy)),
    (V5, None),
    (V5, Some(Lz4)),
];

fn send(encoder: &mut Encoder, version: Version, stream: usize, body: &[u8]) {
    let header = Header { version, flags: 0, stream: stream as i16, opcode: Opcode::Result };
    encoder.encode(header, |out| out.extend_from_slice(body));
}

fn receive(decoder: &mut Decoder, input: &mut BytesMut) -> Result<Vec<Envelope>, FrameError> {
    std::iter::from_fn(|| decoder.decode(input).transpose()).collect()
}

/// Bytes that compress well, or not at all.
fn body(length: usize, is_repetitive: bool) -> Vec<u8> {
    if is_repetitive {
        return vec![length as u8; length];
    }
    let mut random = fastrand::Rng::with_seed(length as u64);
    crate::written(|out| {
        out.resize(length, 0);
        random.fill(out);
    })
}

/// The length of each uncompressed segment, and whether it says that it is self-contained.
fn segments(mut bytes: &[u8]) -> Vec<(usize, bool)> {
    let next = || {
        let header = u32::from_le_bytes(*bytes.first_chunk()?) as usize;
        bytes = &bytes[10 + (header & SEGMENT)..];
        Some((header & SEGMENT, header >> 17 & 1 == 1))
    };
    std::iter::from_fn(next).collect()
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn envelopes_survive_however_the_stream_is_cut(
        (version, compression) in select(&FRAMINGS),
        sizes in vec((prop_oneof![8 => 0..300_usize, 1 => SEGMENT - 12..SEGMENT, 1 => 0..3 * SEGMENT], any::<bool>()), 1..10),
        cuts in vec(prop_oneof![0..12_usize, 0..2 * SEGMENT], 10),
    ) {
        let bodies: Vec<_> = sizes.into_iter().map(|(length, is_repetitive)| body(length, is_repetitive)).collect();
        let (mut encoder, mut decoder) = started(version, compression);
        let (mut input, mut received) = (BytesMut::new(), Vec::new());
        for (stream, cut) in cuts.into_iter().chain([usize::MAX]).enumerate() {
            bodies.get(stream).into_iter().for_each(|body| send(&mut encoder, version, stream, body));
            if cut % 3 != 1 {
                let sent = cut.min(encoder.output().len());
                let mut arrived = &encoder.output()[..sent];
                while !arrived.is_empty() {
                    match decoder.direct_buffer().filter(|_| cut % 2 == 1) {
                        Some(mut buffer) => buffer.put((&mut arrived).take(buffer.remaining_mut())),
                        None => input.put((&mut arrived).take(50_000)),
                    }
                    received.extend(receive(&mut decoder, &mut input).unwrap());
                }
                encoder.advance(sent);
            }
        }
        prop_assert!(encoder.is_empty() && input.is_empty());
        prop_assert!(received.iter().map(|envelope| envelope.header.stream as usize).eq(0..bodies.len()));
        prop_assert!(received.iter().map(|envelope| &envelope.body[..]).eq(bodies.iter().map(Vec::as_slice)));
    }

    #[test]
    fn large_values_that_are_not_copied_arrive_whole_and_in_order(
        (version, compression) in select(&FRAMINGS),
        sizes in vec((prop_oneof![0..300_usize, SEGMENT - 60..SEGMENT, 0..3 * SEGMENT], any::<bool>()), 1..6),
        cuts in vec(prop_oneof![0..12_usize, 0..2 * SEGMENT], 6),
    ) {
        let lists: Vec<_> = (sizes.into_iter())
            .map(|(length, is_repetitive)| ValueList::from_iter([Value::Set(&body(length, is_repetitive))]).finish())
            .collect();
        let parameters = lists.iter().map(|list| Parameters { values: list.values(), timestamp: Some(7), ..Default::default() });
        let requests: Vec<_> = parameters.map(|parameters| Request::Query { cql: "?", parameters }).collect();
        let (mut encoder, mut decoder) = started(version, compression);
        let mut input = BytesMut::new();
        let mut send = |encoder: &mut Encoder, most: usize| {
            let sent = most.min(encoder.output().len());
            input.extend_from_slice(&encoder.output()[..sent]);
            encoder.advance(sent);
        };
        for (request, cut) in requests.iter().zip(cuts) {
            request.encode(version, 1, &mut encoder);
            send(&mut encoder, cut);
        }
        while !encoder.is_empty() {
            send(&mut encoder, usize::MAX);
        }
        let received = receive(&mut decoder, &mut input).unwrap();
        prop_assert!(received.iter().map(|envelope| Request::decode(envelope).unwrap()).eq(requests));
    }
}

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn a_damaged_stream_never_panics((version, compression) in select(&FRAMINGS), length in 0..80_usize, damage in damage()) {
        let (mut encoder, mut decoder) = started(version, compression);
        (0..2).for_each(|stream| send(&mut encoder, version, stream, &body(length, stream == 0)));
        let _ = receive(&mut decoder, &mut damage.apply(encoder.output().to_vec())[..].into());
    }
}

#[test]
fn a_large_segment_is_checked_though_it_arrives_in_parts() {
    let (mut encoder, mut decoder) = started(V5, None);
    send(&mut encoder, V5, 1, &body(10, false));
    send(&mut encoder, V5, 2, &body(100_000, false));
    let (start, end) = encoder.output().split_at(50_000);
    let (mut input, mut end) = (BytesMut::from(start), end.to_vec());
    end[0] ^= 1;
    assert_eq!(receive(&mut decoder, &mut input), Ok(Vec::new()));
    decoder.direct_buffer().unwrap().put_slice(&end);
    assert_eq!(receive(&mut decoder, &mut input), Err(FrameError::Checksum));
}

#[test]
fn small_envelopes_share_a_segment_and_a_large_one_has_its_own() {
    let (mut encoder, _) = started(V5, None);
    let lengths = [[1; 50].as_slice(), &[SEGMENT - 9, SEGMENT - 8, 1]].concat();
    lengths.iter().for_each(|length| send(&mut encoder, V5, 1, &body(*length, true)));
    assert_eq!(segments(encoder.output()), [(500, true), (SEGMENT, true), (SEGMENT, false), (1, false), (10, true)]);
}

#[test]
fn any_flipped_bit_of_a_segment_is_noticed() {
    for compression in [None, Some(Lz4)] {
        let (mut encoder, _) = started(V5, compression);
        send(&mut encoder, V5, 1, &body(60, true));
        for bit in 0..encoder.output().len() * 8 {
            let mut input = BytesMut::from(encoder.output());
            input[bit / 8] ^= 1 << (bit % 8);
            assert_eq!(started(V5, compression).1.decode(&mut input), Err(FrameError::Checksum), "bit {bit}");
        }
    }
}

#[test]
fn the_stream_goes_on_after_an_oversized_envelope() {
    for version in [V4, V5] {
        let (mut encoder, mut decoder) = (started(version, None).0, Decoder::new(100));
        decoder.start(version, None);
        send(&mut encoder, version, 1, &body(2 * SEGMENT, false));
        send(&mut encoder, version, 2, &body(100, false));
        let mut input = BytesMut::from(encoder.output());
        assert!(matches!(
            decoder.decode(&mut input),
            Err(FrameError::TooLarge { header: Header { stream: 1, .. }, .. })
        ));
        assert_eq!(decoder.decode(&mut input).unwrap().unwrap().body, body(100, false));
    }
}

#[test]
fn a_bad_header_is_named() {
    let fault = |bytes: &[u8]| Decoder::new(MAX_BODY).decode(&mut bytes.into()).unwrap_err();
    assert_eq!(fault(b"\x82\0\x05\0\0\0\0\0"), FrameError::UnsupportedVersion { version: 2, stream: 5 });
    assert_eq!(fault(b"\x06\0\x01\x02\x01\0\0\0\0"), FrameError::UnsupportedVersion { version: 6, stream: 258 });
    assert_eq!(fault(b"\x04\0\0\x01\x04\0\0\0\0").to_string(), "bad message header: unknown opcode 0x4");
    assert!(fault(b"\x04\0\0\x01\x08\0\0\0\0").to_string().contains("direction"));
    assert_eq!(fault(b"\x84\x01\0\x01\x08\0\0\0\x01x"), FrameError::Decompression);
}
