//! Sessions, and what passes through them: statements, options, arguments and futures.

mod binding;
mod bulk;
mod call;
mod default_session;
mod event_loop;
mod future;
mod many_futures;
mod metrics;
mod observer;
mod options;
mod scan;
mod statements;

pub(crate) use binding::BindFailure;
pub(crate) use bulk::add_bulk_getters;
pub(crate) use default_session::Session;
pub(crate) use future::Future;
pub(crate) use observer::report_last_requests;

pub(crate) fn register() {
    options::register();
    statements::register();
    future::register();
    many_futures::register();
    event_loop::register();
    observer::register();
    default_session::register();
}
