//! The `cassandra` PHP extension.

#![allow(dead_code, unused_imports, unused_macros)]

mod codec;
mod container;
mod exception;
mod serialized;
mod types;
mod value;
mod zend;

static MODULE: zend::Module = zend::Module {
    name: "cassandra",
    version: env!("CARGO_PKG_VERSION"),
    settings: &[],
    start: register_classes,
    start_request: || {},
    end_request: || {},
    end: || {},
    info: || vec![("Cassandra support", "enabled".to_owned())],
};

fn register_classes() {
    exception::register(|_, class| class);
    types::register();
    value::register();
    container::register();
}
