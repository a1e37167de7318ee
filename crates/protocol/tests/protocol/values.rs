use std::net::IpAddr;

use bigdecimal::BigDecimal;
use bigdecimal::num_bigint::BigInt;
use cassandra_protocol::CqlType;
use cassandra_protocol::value::{self, Duration, VectorElements, compare, validate};
use cassandra_protocol::wire::{Reader, Writer};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::arbitrary::{cql_type, damage, value_of, version};
use crate::{records, seeded, unhex, written};

fn typed_values() -> impl Strategy<Value = (CqlType, Vec<Vec<u8>>)> {
    cql_type().prop_flat_map(|ty| (Just(ty.clone()), vec(value_of(&ty), 4)))
}

/// Of every size, where uniform ones would nearly all be of the largest.
fn integer() -> impl Strategy<Value = i128> {
    (any::<i128>(), 0..128).prop_map(|(number, shift)| number >> shift)
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn types_round_trip_as_options_and_as_class_names(ty in cql_type(), version in version()) {
        let option = written(|out| ty.encode(version, out));
        prop_assert_eq!(CqlType::decode(&mut Reader::new(&option)), Ok(ty.clone()));
        prop_assert_eq!(CqlType::from_class_name(&ty.class_name()), ty);
    }

    #[test]
    fn damaged_class_names_never_panic(ty in cql_type(), damage in damage()) {
        CqlType::from_class_name(&String::from_utf8_lossy(&damage.apply(ty.class_name().into_bytes())));
    }

    #[test]
    fn varints_are_the_shortest_twos_complement(number in integer(), padding in 0..20_usize) {
        let varint = written(|out| value::put_varint(out, number));
        prop_assert_eq!(&varint, &BigInt::from(number).to_signed_bytes_be());
        let padded = [vec![if number < 0 { 0xff } else { 0 }; padding], varint].concat();
        prop_assert_eq!(value::varint_to_i128(&padded), Some(number));
    }

    #[test]
    fn decimals_round_trip(unscaled in integer(), scale: i32) {
        let decimal = value::decimal(&written(|out| value::put_decimal(out, &unscaled.into(), scale)));
        prop_assert_eq!(decimal.map(BigDecimal::into_bigint_and_exponent), Ok((unscaled.into(), scale.into())));
    }

    #[test]
    fn durations_and_addresses_round_trip(months in integer(), days in integer(), nanos in integer(), address: IpAddr) {
        let duration = Duration { months: months as i32, days: days as i32, nanos: nanos as i64 };
        prop_assert_eq!(Duration::decode(&written(|out| duration.encode(out))), Ok(duration));
        prop_assert_eq!(value::inet(&written(|out| value::put_inet(out, address))), Ok(address));
    }

    #[test]
    fn vectors_round_trip((element, items) in typed_values()) {
        let vector = written(|out| items.iter().for_each(|item| value::put_vector_element(out, &element, |out| out.extend(item))));
        let read = VectorElements::new(&element, items.len(), &vector).unwrap().map(|item| item.unwrap().to_vec());
        prop_assert_eq!(read.collect::<Vec<_>>(), items);
    }

    #[test]
    fn valid_values_have_a_total_order((ty, mut values) in typed_values()) {
        values.sort_by(|left, right| compare(&ty, left, right));
        for (index, left) in values.iter().enumerate() {
            prop_assert_eq!(validate(&ty, left), Ok(()));
            for right in &values[index..] {
                prop_assert!(compare(&ty, left, right).is_le());
                prop_assert_eq!(compare(&ty, left, right), compare(&ty, right, left).reverse());
            }
        }
    }

    #[test]
    fn damaged_values_never_panic((ty, values) in typed_values(), damage in damage()) {
        let damaged: Vec<_> = values.iter().map(|value| damage.apply(value.clone())).collect();
        for left in &damaged {
            let _ = validate(&ty, left);
            values.iter().chain(&damaged).for_each(|right| _ = compare(&ty, left, right));
        }
    }
}

#[test]
fn a_vint_takes_a_byte_for_each_seven_bits() {
    assert_eq!(written(|out| out.put_unsigned_vint(256_000)), [0b1100_0011, 0b1110_1000, 0]);
    for bits in 1..=64_usize {
        for number in [1 << (bits - 1), u64::MAX >> (64 - bits)] {
            let vint = written(|out| out.put_unsigned_vint(number));
            assert_eq!((vint.len(), Reader::new(&vint).unsigned_vint()), (bits.div_ceil(7).min(9), Ok(number)));
        }
    }
}

#[test]
fn a_varint_beyond_128_bits_is_not_cut_short() {
    assert_eq!(value::varint_to_i128(&(BigInt::from(i128::MAX) + 1_u8).to_signed_bytes_be()), None);
    assert_eq!(value::varint_to_i128(&[]), None);
}

#[test]
fn values_are_ordered_as_cassandra_orders_them() {
    for (class, ranks) in records(include_str!("data/order.txt")) {
        let ty = CqlType::from_class_name(class);
        let ranked = ranks.iter().enumerate().flat_map(|(rank, equals)| equals.split('=').map(move |hex| (rank, hex)));
        for (left_rank, left) in ranked.clone() {
            for (right_rank, right) in ranked.clone() {
                assert_eq!(
                    compare(&ty, &unhex(left), &unhex(right)),
                    left_rank.cmp(&right_rank),
                    "{ty} {left} {right}"
                );
            }
        }
    }
}

#[test]
fn values_are_valid_when_cassandra_finds_them_so() {
    for (class, verdicts) in records(include_str!("data/validity.txt")) {
        let ty = CqlType::from_class_name(class);
        for (verdict, hex) in verdicts.iter().map(|word| word.split_at(1)) {
            // Cassandra takes f0 ff for the start of a character.
            let is_valid = verdict == "+" && !(class.contains("UTF8") && hex.contains("f0ff"));
            assert_eq!(validate(&ty, &unhex(hex)).is_ok(), is_valid, "{ty} {hex}");
        }
    }
}
