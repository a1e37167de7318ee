//! The three spellings of a type: in result metadata, as a Java class name, and in CQL.

#![no_main]

use cassandra_client::schema::UserTypes;
use cassandra_protocol::wire::Reader;
use cassandra_protocol::{CqlType, Version};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut types: Vec<_> = CqlType::decode(&mut Reader::new(input)).into_iter().collect();
    if let Ok(text) = str::from_utf8(input) {
        types.push(CqlType::from_class_name(text));
        types.extend(UserTypes::default().parse_list(text).into_iter().flatten());
    }
    for ty in types {
        let _ = (ty.to_string(), ty.fixed_size(), CqlType::from_class_name(&ty.class_name()));
        ty.encode(Version::V3, &mut Vec::new());
    }
});
