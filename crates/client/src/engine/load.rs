//! How much a cluster has under way, and how much it takes before its callers must wait.

use super::{ClusterId, Engine};

pub const MAX_REQUESTS: usize = 2048;
const MAX_BYTES: usize = 32 << 20;

#[derive(Default)]
pub(super) struct Load {
    pub(super) requests: usize,
    pub(super) bytes: usize,
}

#[derive(Clone, Copy)]
pub(crate) enum Room {
    ForOne,
    /// A quarter of the limits. Waiting for that lets the requests that follow share their writes.
    ForMany,
}

impl Engine {
    #[inline]
    pub(crate) fn has_room(&self, id: ClusterId, room: Room) -> bool {
        let share = |limit: usize| match room {
            Room::ForOne => limit,
            Room::ForMany => limit - limit / 4,
        };
        let fits = |load: &Load| load.requests < share(MAX_REQUESTS) && load.bytes < share(MAX_BYTES);
        self.clusters.get(id).is_none_or(|cluster| fits(&cluster.load))
    }

    pub(crate) fn note_full(&mut self, id: ClusterId) {
        let cluster = &mut self.clusters[id];
        let counters = &mut cluster.metrics.counters;
        if cluster.load.requests < MAX_REQUESTS {
            counters.byte_limit_waits += 1;
        } else {
            counters.request_limit_waits += 1;
        }
    }
}
