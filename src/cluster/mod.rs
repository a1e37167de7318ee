//! From `Cassandra::cluster()` to a session: the builder, its policies and profiles, and the cluster that it builds.

mod arguments;
mod builder;
mod default_cluster;
mod dump;
mod policies;
mod profile;
mod url;

pub(crate) use builder::Builder;
pub(crate) use default_cluster::{Cluster, Route};
pub(crate) use policies::retry_policy;
pub(crate) use profile::profile_name;

pub(crate) fn register() {
    policies::register();
    profile::register();
    builder::register();
    default_cluster::register();
}
