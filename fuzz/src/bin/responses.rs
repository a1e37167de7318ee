//! What a client reads: frames, then responses, then the cells of their rows.

#![no_main]

use cassandra_protocol::response::{ColumnCache, QueryResult, Response};
use cassandra_protocol::value::validate;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut cache = ColumnCache::default();
    for envelope in cassandra_fuzz::envelopes(input) {
        let decoded = Response::decode(&envelope, &mut cache);
        assert_eq!(decoded, Response::decode(&envelope, &mut cache), "cached columns differ");
        match decoded {
            Ok((Response::Error(error), _)) => drop(error.to_string()),
            Ok((Response::Result(QueryResult::Rows(rows)), _)) => {
                assert_eq!(rows.iter().count(), rows.len());
                for row in rows.iter() {
                    let cells: Vec<_> = row.collect();
                    assert_eq!(cells.len(), rows.metadata.column_count);
                    for (cell, column) in cells.iter().zip(rows.metadata.columns.as_deref().unwrap_or_default()) {
                        let _ = cell.map(|bytes| validate(&column.ty, bytes));
                    }
                }
            }
            _ => {}
        }
    }
});
