//! The class `Cassandra`: the constants, and the way to the builders.

use cassandra_protocol::request::BatchKind;
use cassandra_protocol::{Consistency, CqlType};

use crate::cluster::Builder;
use crate::codec::UnsetValue;
use crate::ssl;
use crate::zend::{ClassBuilder, Plain};

pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");

/// There is no C++ driver. Programs compare this to decide what they may use, so it is that of the API we provide.
pub(crate) const CPP_DRIVER_VERSION: &str = "2.17.1";

const NUMBERS: [(&str, i64); 13] = [
    ("VERIFY_NONE", 0),
    ("VERIFY_PEER_CERT", 1),
    ("VERIFY_PEER_IDENTITY", 2),
    ("BATCH_LOGGED", BatchKind::Logged as i64),
    ("BATCH_UNLOGGED", BatchKind::Unlogged as i64),
    ("BATCH_COUNTER", BatchKind::Counter as i64),
    ("LOG_DISABLED", 0),
    ("LOG_CRITICAL", 1),
    ("LOG_ERROR", 2),
    ("LOG_WARN", 3),
    ("LOG_INFO", 4),
    ("LOG_DEBUG", 5),
    ("LOG_TRACE", 6),
];

pub(crate) fn register() {
    let class = Consistency::all().fold(ClassBuilder::<Plain>::final_class("Cassandra"), |class, level| {
        class.constant(&format!("CONSISTENCY_{level}"), level as i64)
    });
    let class = NUMBERS.iter().fold(class, |class, (name, number)| class.constant(name, *number));
    let has_constant = |ty: &&CqlType| !matches!(ty, CqlType::Date | CqlType::Time | CqlType::Duration);
    let types = CqlType::scalars().filter(has_constant).filter_map(CqlType::scalar_name).chain(["varchar"]);
    types
        .fold(class, |class, name| class.string_constant(&format!("TYPE_{}", name.to_uppercase()), name))
        .string_constant("VERSION", VERSION)
        .string_constant("CPP_DRIVER_VERSION", CPP_DRIVER_VERSION)
        .static_method("cluster()", |_| Ok(Builder::default()))
        .static_method("unset()", |_| Ok(UnsetValue))
        .static_method("ssl()", |_| Ok(ssl::Builder::default()))
        .register();
}
