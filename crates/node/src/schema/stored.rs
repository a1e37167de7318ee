//! How the parts of a schema that cannot derive it are written to a data directory.

use std::collections::BTreeMap;

use cassandra_protocol::CqlType;
use serde::{Deserialize, Deserializer, Serializer};

use super::{OptionValue, TableOptions};

/// A type goes by its Java class name, which spells user types out in full.
pub(super) fn write_type<S: Serializer>(ty: &CqlType, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&ty.class_name())
}

pub(super) fn read_type<'de, D: Deserializer<'de>>(deserializer: D) -> Result<CqlType, D::Error> {
    Ok(CqlType::from_class_name(&String::deserialize(deserializer)?))
}

/// An option that is newer than the directory gets its default.
pub(super) fn read_options<'de, D: Deserializer<'de>>(deserializer: D) -> Result<TableOptions, D::Error> {
    let mut stored = BTreeMap::<String, OptionValue>::deserialize(deserializer)?;
    let options = crate::ddl::default_options().into_iter();
    Ok(options.map(|(name, default)| (name, stored.remove(name).unwrap_or(default))).collect())
}
