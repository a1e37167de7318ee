//! Input that claims more than it holds, or would cost far more than its size.

use bytes::{BufMut, BytesMut};
use cassandra_protocol::Version::V4;
use cassandra_protocol::frame::{Compression, Decoder, FrameError, Header, MAX_BODY, Opcode};
use cassandra_protocol::request::Request;
use cassandra_protocol::response::{QueryResult, Response};
use cassandra_protocol::types::MAX_DEPTH;
use cassandra_protocol::value::{self, Elements, VectorElements};
use cassandra_protocol::wire::{Reader, Writer};
use cassandra_protocol::{CqlType, DecodeError};

use crate::{envelope, response, started, unframe, unhex, written};

fn compressed(body: &[u8]) -> BytesMut {
    written(|out| {
        out.extend_from_slice(b"\x84\x01\0\x01\x08");
        out.put_cell(Some(body));
    })[..]
        .into()
}

fn result(body: &str) -> Result<Response, DecodeError> {
    response(&envelope(V4, Opcode::Result, unhex(&body.replace(' ', ""))))
}

#[test]
fn a_compressed_body_cannot_claim_more_than_it_could_hold() {
    let lz4 = [&b"\x0f\xff\xff\xff\x10x"[..], b"\0\0\0\x02\x10x", b"\0\0\0\0\x10x", b"\0\0"];
    let snappy = [&b"\xff\xff\xff\x7f\0x"[..], b"\x02\0x", b"\xff\xff\xff\xff\xff\xff"];
    for (compression, bodies) in [(Compression::Lz4, &lz4[..]), (Compression::Snappy, &snappy[..])] {
        for body in bodies {
            let outcome = started(V4, Some(compression)).1.decode(&mut compressed(body));
            assert_eq!(outcome, Err(FrameError::Decompression), "{body:?}");
        }
    }
}

#[test]
fn the_limit_holds_for_the_decompressed_size() {
    const SIZE: usize = 4 << 20;
    for compression in [Some(Compression::Lz4), Some(Compression::Snappy)] {
        let (mut encoder, mut unlimited) = started(V4, compression);
        let header = Header { version: V4, flags: 0, stream: 1, opcode: Opcode::Result };
        encoder.encode(header, |out| out.extend(vec![0; SIZE]));
        assert_eq!(unframe(&mut unlimited, encoder.output()).body.len(), SIZE);

        let mut limited = Decoder::new(SIZE - 1);
        limited.start(V4, compression);
        assert!(matches!(limited.decode(&mut encoder.output().into()), Err(FrameError::TooLarge { length: SIZE, .. })));
    }
}

#[test]
fn a_body_keeps_no_far_larger_buffer_alive() {
    let (mut decoder, mut input) = (Decoder::new(MAX_BODY), BytesMut::new());
    for length in [1 << 20, 40 << 10] {
        input.put(&b"\x84\0\0\x01\x08"[..]);
        input.put_u32(length);
        input.put_bytes(0, length as usize);
    }
    let buffer = input.as_ptr_range();
    let mut shares_the_buffer = || buffer.contains(&decoder.decode(&mut input).unwrap().unwrap().body.as_ptr());
    assert_eq!([shares_the_buffer(), shares_the_buffer()], [true, false]);
}

#[test]
fn room_is_made_for_a_body_only_as_it_arrives() {
    let header = |length: u32| BytesMut::from(&[&b"\x84\0\0\x01\x08"[..], &length.to_be_bytes()].concat()[..]);
    let mut input = header(MAX_BODY as u32);
    assert_eq!(Decoder::new(MAX_BODY).decode(&mut input), Ok(None));
    assert!(input.capacity() < 5 << 20);
    for length in [MAX_BODY as u32 + 1, u32::MAX] {
        assert!(matches!(Decoder::new(MAX_BODY).decode(&mut header(length)), Err(FrameError::TooLarge { .. })));
    }
}

#[test]
fn counts_are_checked_against_the_bytes_present() {
    for body in [
        "00000002 00000004 00000001 7fffffff",
        "00000002 00000004 7fffffff 7fffffff",
        "00000002 00000001 7fffffff 0000 0000",
        "00000002 00000004 00000001 00000001 7fffffff",
        "00000002 00000006 00000001 7fffffff",
        "00000004 0000 00000000 00000001 7fffffff",
    ] {
        assert_eq!(result(body), Err(DecodeError::Truncated), "{body}");
    }
    for body in [
        "00000002 00000004 00000000 7fffffff",
        "00000002 00000004 00000001 ffffffff",
        "00000004 0000 00000000 00000001 00000001 0001",
    ] {
        assert!(matches!(result(body), Err(DecodeError::Invalid(_))), "{body}");
    }
    assert_eq!(Request::decode(&envelope(V4, Opcode::Query, unhex("7fffffff00"))), Err(DecodeError::Truncated));
    assert!(Elements::of_list(&unhex("7fffffff00000000")).is_err());
    assert!(Elements::of_map(&unhex("0000000100000000")).is_err());
    for element in [CqlType::Double, CqlType::Text] {
        assert!(VectorElements::new(&element, usize::MAX / 8 + 2, &[0; 8]).is_err());
    }
}

#[test]
fn lists_that_swell_when_read_are_limited() {
    let columns =
        |count: usize| result(&format!("00000002 00000001 {count:08x} 00000000 {} 00000000", "00000009".repeat(count)));
    assert!(matches!(columns(65_535), Ok(Response::Result(QueryResult::Rows(_)))));
    assert!(matches!(columns(300_000), Err(DecodeError::Invalid(_))));

    let options = |count: u16| {
        let body = written(|out| {
            out.put_u16(count);
            out.extend([&[0, 0, 0xff, 0xff][..], &[0; 2 * 0xffff]].concat().repeat(count.into()));
        });
        response(&envelope(V4, Opcode::Supported, body)).is_ok()
    };
    assert!(options(1) && !options(9));
}

#[test]
fn types_nest_only_so_deep() {
    let decode = |opening: &str, depth| CqlType::decode(&mut Reader::new(&unhex(&(opening.repeat(depth) + "0009"))));
    for opening in ["0020", "0022", "00210009", "00310001", "00300000000000010000"] {
        assert!(decode(opening, MAX_DEPTH).is_ok());
        assert_eq!(decode(opening, MAX_DEPTH + 1), Err(DecodeError::TooDeep));
        assert_eq!(decode(opening, 100_000), Err(DecodeError::TooDeep));
    }
    let class =
        |depth| CqlType::from_class_name(&format!("{}Int32Type{}", "ListType(".repeat(depth), ")".repeat(depth)));
    assert!(matches!(class(MAX_DEPTH), CqlType::List(_)));
    assert!(matches!(class(6000), CqlType::Custom(_)));
}

#[test]
fn decimals_of_extreme_scales_compare_without_being_expanded() {
    let [tiny, one, huge] = ["7fffffff01", "0000000001", "8000000001"].map(unhex);
    assert!(value::compare(&CqlType::Decimal, &tiny, &one).is_lt());
    assert!(value::compare(&CqlType::Decimal, &huge, &tiny).is_gt());
}
