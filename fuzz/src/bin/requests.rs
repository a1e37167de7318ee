//! What a server reads: frames, then requests.

#![no_main]

use cassandra_protocol::frame::Envelope;
use cassandra_protocol::request::Request;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    for envelope in cassandra_fuzz::envelopes(input) {
        let Ok(request) = Request::decode(&envelope) else { continue };
        let mut body = Vec::new();
        request.encode_body(envelope.header.version, &mut body);
        let mut again = Envelope { header: envelope.header, body: body.into() };
        again.header.flags = 0;
        Request::decode(&again).expect("what was read can be written and read again");
    }
});
