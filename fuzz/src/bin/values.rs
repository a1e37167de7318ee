//! A type and three values of it, which are checked, compared and decoded.

#![no_main]

use cassandra_protocol::CqlType;
use cassandra_protocol::value::{self, Duration, compare, validate};
use cassandra_protocol::wire::Reader;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut reader = Reader::new(input);
    let Ok(ty) = CqlType::decode(&mut reader) else { return };
    let mut next = || reader.short_bytes().unwrap_or_default();
    let mut values = [next(), next(), next()];

    for bytes in values {
        let _ = (value::decimal(bytes), value::varint_to_i128(bytes), value::inet(bytes), Duration::decode(bytes));
        assert!(compare(&ty, bytes, bytes).is_eq());
        assert_eq!(compare(&ty, bytes, values[0]), compare(&ty, values[0], bytes).reverse());
    }
    if values.iter().all(|bytes| validate(&ty, bytes).is_ok()) {
        values.sort_by(|left, right| compare(&ty, left, right));
        assert!(compare(&ty, values[0], values[2]).is_le(), "the order is not transitive");
    }
});
