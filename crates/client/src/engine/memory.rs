//! Keeps results within the memory that the caller is allowed, though they arrive while it is not looking.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use cassandra_protocol::frame::MAX_BODY;

use crate::{Error, Outcome, Reply, Returned};

/// However little the caller has, the client must be able to read the topology of a large cluster.
const MIN_MESSAGE_LIMIT: usize = 16 << 20;

pub(crate) struct Budget {
    limit: usize,
    unclaimed: Arc<AtomicUsize>,
}

/// Counts a result against the budget until it is dropped, which the caller does once it counts the result itself.
pub struct Unclaimed(Arc<AtomicUsize>, usize);

impl Unclaimed {
    /// Smaller results weigh about as much as the caller's handles on them, and are not worth counting.
    pub const MIN_SIZE: usize = 512;
}

impl Default for Budget {
    fn default() -> Self {
        Self { limit: usize::MAX, unclaimed: Arc::default() }
    }
}

impl Budget {
    #[inline]
    pub(crate) fn set_limit(&mut self, limit: usize) {
        self.limit = limit;
    }

    /// Writes off the results that were never dropped, as after a fatal error.
    pub(super) fn forgive(&mut self) {
        if self.unclaimed.load(Relaxed) > 0 {
            self.unclaimed = Arc::default();
        }
    }

    /// The size of the largest answer that is worth reading.
    #[inline]
    pub(super) fn message_limit(&self) -> usize {
        self.limit.clamp(MIN_MESSAGE_LIMIT, MAX_BODY)
    }

    /// Counts an outcome's rows, or drops them if there is no room.
    #[inline]
    pub(super) fn admit(&self, outcome: &mut Outcome) {
        let Ok(Reply { returned: Returned::Rows { rows, .. }, unclaimed, .. }) = outcome else { return };
        let size = rows.size();
        if size >= Unclaimed::MIN_SIZE {
            let total = self.unclaimed.fetch_add(size, Relaxed) + size;
            *unclaimed = Some(Unclaimed(self.unclaimed.clone(), size));
            if total > self.limit {
                *outcome = Err(Error::OutOfMemory(total));
            }
        }
    }
}

impl Drop for Unclaimed {
    fn drop(&mut self) {
        self.0.fetch_sub(self.1, Relaxed);
    }
}
