use std::mem;
use std::sync::Arc;
use std::task::{Wake, Waker};

use parking_lot::Mutex;

use super::ConnectionId;

/// Which connections have something to do, so that a poll need not look at all of them.
#[derive(Default)]
pub(super) struct Wakeups(Mutex<State>);

#[derive(Default)]
struct State {
    connections: Vec<ConnectionId>,
    driver: Option<Waker>,
}

struct ConnectionWaker {
    wakeups: Arc<Wakeups>,
    connection: ConnectionId,
}

impl Wakeups {
    pub(super) fn waker_for(self: &Arc<Self>, connection: ConnectionId) -> Waker {
        Arc::new(ConnectionWaker { wakeups: self.clone(), connection }).into()
    }

    /// Swaps the woken connections into `empty`, and has `driver` woken by the next.
    pub(super) fn take(&self, empty: &mut Vec<ConnectionId>, driver: &Waker) {
        let mut state = self.0.lock();
        mem::swap(&mut state.connections, empty);
        if !state.driver.as_ref().is_some_and(|known| known.will_wake(driver)) {
            state.driver = Some(driver.clone());
        }
    }

    pub(super) fn wake_driver(&self) {
        self.0.lock().driver.iter().for_each(Waker::wake_by_ref);
    }
}

impl Wake for ConnectionWaker {
    fn wake(self: Arc<Self>) {
        let mut state = self.wakeups.0.lock();
        state.connections.push(self.connection);
        state.driver.iter().for_each(Waker::wake_by_ref);
    }
}
