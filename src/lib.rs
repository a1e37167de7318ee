//! The `cassandra` PHP extension.

mod cluster;
mod codec;
mod container;
mod exception;
mod failure;
mod log;
mod reactor;
mod root;
mod rows;
mod schema;
mod serialized;
mod session;
mod setting;
mod ssl;
mod types;
mod value;
mod zend;

static MODULE: zend::Module = zend::Module {
    name: "cassandra",
    version: root::VERSION,
    settings: log::SETTINGS,
    start,
    end_request,
    after_request: reactor::after_request,
    end: reactor::shut_down,
    info,
};

fn start() {
    reactor::watch_for_forks();
    exception::register(|exception, class| match exception {
        exception::Exception::Bulk => session::add_bulk_getters(class),
        _ => failure::add_getters(exception, class),
    });
    types::register();
    value::register();
    container::register();
    codec::register();
    root::register();
    ssl::register();
    cluster::register();
    session::register();
    rows::register();
    // No known input causes a panic, so the test of what becomes of one needs this.
    if cfg!(debug_assertions) && std::env::var_os("CASSANDRA_TEST_PANIC").is_some() {
        zend::ClassBuilder::<zend::Plain>::final_class("Cassandra\\Panic")
            .static_method("now()", |_| -> zend::Result<()> { panic!("on purpose") })
            .register();
    }
    schema::register();
}

/// The script's log settings and observers are still there to hear of its last writes.
fn end_request() {
    reactor::finish_writes();
    session::report_last_requests();
}

fn info() -> Vec<(&'static str, String)> {
    let kept = reactor::census();
    vec![
        ("Cassandra support", "enabled".to_owned()),
        ("Version", root::VERSION.to_owned()),
        ("C/C++ driver version", format!("{} (compatible; none is used)", root::CPP_DRIVER_VERSION)),
        ("Persistent Clusters", kept.clusters.to_string()),
        ("Persistent Sessions", kept.keyspaces.to_string()),
        ("Persistent Prepared Statements", kept.statements.to_string()),
    ]
}
