//! Decisions that need no I/O: where a request goes, when it is repeated, and when a node is tried again.

mod balancing;
mod latency;
mod reconnection;
mod retry;
mod timestamp;

pub(crate) use balancing::Distance;
pub use balancing::{Balancing, Filter, Locality};
pub(crate) use latency::Latency;
pub use reconnection::Reconnection;
pub(crate) use reconnection::jittered;
pub(crate) use retry::{Decision, may_have_applied};
pub use retry::{RetryPolicy, RetryRules, Speculation};
pub use timestamp::Timestamp;
pub(crate) use timestamp::{Clock, conditional_delay};
