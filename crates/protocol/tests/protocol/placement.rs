use cassandra_protocol::Token;
use cassandra_protocol::ring::{Location, Replication, Ring};
use cassandra_protocol::token::put_key_component;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::{records, seeded, unhex, written};

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn a_token_is_the_standard_hash_while_the_last_block_has_no_high_bit(mut key in vec(any::<u8>(), 1..100)) {
        key.as_chunks_mut::<16>().1.iter_mut().for_each(|byte| *byte &= 0x7f);
        prop_assert_eq!(Token::of(&key), Token(murmur3::murmur3_x64_128(&mut &key[..], 0).unwrap() as i64));
    }
}

#[test]
fn tokens_are_cassandras() {
    assert_eq!(Token::of(b"jon"), Token(-4837685732957183785));
    assert_eq!(Token::of("é".as_bytes()), Token(5461403030378599040));
    assert_eq!(Token::of(&200_i32.to_be_bytes()), Token(1543354510515183773));
    assert_eq!(Token::of(&(-1_i32).to_be_bytes()), Token(7297452126230313552));
    for (parts, token) in records(include_str!("data/tokens.txt")) {
        let composite = || written(|key| parts.split(',').for_each(|part| put_key_component(key, &unhex(part))));
        let key = if parts.contains(',') { composite() } else { unhex(parts) };
        assert_eq!(Token::of(&key).0.to_string(), token[0], "{parts}");
    }
}

/// Each node is `datacenter/rack/token,token`.
fn ring(nodes: &[&str]) -> Ring {
    let node = |node: &&str| {
        let [datacenter, rack, tokens] = node.split('/').collect::<Vec<_>>()[..] else { panic!("{node}") };
        let tokens: Vec<_> = tokens.split_terminator(',').map(|token| Token(token.parse().unwrap())).collect();
        (Location { datacenter: datacenter.into(), rack: rack.into() }, tokens)
    };
    let nodes: Vec<_> = nodes.iter().map(node).collect();
    Ring::new(nodes.iter().map(|(location, tokens)| (location, &tokens[..])))
}

fn replication(options: &str) -> Replication {
    Replication::from_options(options.split(',').filter_map(|option| option.split_once('=')))
}

#[test]
fn replicas_are_cassandras() {
    let mut current = Ring::default();
    for (options, words) in records(include_str!("data/replicas.txt")) {
        if options == "ring" {
            current = ring(&words);
            continue;
        }
        let replicas = |range| current.replicas(range, &replication(options)).iter().map(usize::to_string).collect();
        assert_eq!((0..current.range_count()).map(replicas).collect::<Vec<String>>(), words, "{options}");
    }
}

#[test]
fn a_range_includes_its_end_and_the_first_wraps_around() {
    let ring = ring(&["a/1/10,-10", "a/1/0"]);
    let ranges = [i64::MIN, -10, -9, 0, 1, 10, 11, i64::MAX].map(|token| ring.range_of(Token(token)));
    assert_eq!(ranges, [0, 0, 1, 1, 2, 2, 0, 0]);
}

#[test]
fn a_node_without_tokens_holds_nothing() {
    for options in ["class=SimpleStrategy,replication_factor=3", "class=NetworkTopologyStrategy,a=2,b=1"] {
        assert_eq!(ring(&["a/1/0", "a/2/", "a/1/5", "b/1/"]).replicas(1, &replication(options)), [2, 0]);
        assert_eq!(Ring::default().replicas(Ring::default().range_of(Token(1)), &replication(options)), []);
    }
}

#[test]
fn replication_is_read_as_the_schema_tables_spell_it() {
    let simple = "class=org.apache.cassandra.locator.SimpleStrategy,replication_factor";
    assert_eq!(replication(&format!("{simple}=3/1")), Replication::Simple(3));
    for options in [&format!("{simple}=many"), "class=org.apache.cassandra.locator.LocalStrategy", ""] {
        assert_eq!(replication(options), Replication::Other);
    }
}
