//! Sessions, and what passes through them: statements, options, arguments and futures.

mod binding;
mod call;
mod default_session;
mod future;
mod metrics;
mod observer;
mod options;
mod statements;

pub(crate) use binding::BindFailure;
pub(crate) use default_session::Session;
pub(crate) use future::Future;
pub(crate) use observer::report_last_requests;

pub(crate) fn register() {
    options::register();
    statements::register();
    future::register();
    observer::register();
    default_session::register();
}
