//! The argument that leaves its marker unset, where null would delete the cell.

use crate::zend::{self, ClassBuilder};

pub(crate) struct UnsetValue;
zend::class!(UnsetValue = "Cassandra\\UnsetValue");

pub(crate) fn register() {
    ClassBuilder::<UnsetValue>::new().created_with(|| UnsetValue).register();
}
