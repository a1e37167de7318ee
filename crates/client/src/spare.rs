//! The allocations of this thread's ended requests, kept for its next.
//!
//! The C library keeps only seven freed blocks of a size at hand. With hundreds of requests under way, its slower
//! paths would take an eighth of the client's time.

use std::cell::RefCell;
use std::mem;

use cassandra_protocol::request::ValueList;

use crate::{Execution, Statement, Work};

/// Of each sort. With the limit on a buffer's size, at most 1.25 MiB is kept.
const MAX_KEPT: usize = 1024;
const MAX_BUFFER: usize = 1024;

thread_local! {
    static SPARES: RefCell<Spares> = const { RefCell::new(Spares { executions: Vec::new(), buffers: Vec::new() }) };
}

struct Spares {
    #[expect(clippy::vec_box, reason = "the boxes are what is kept")]
    executions: Vec<Box<Execution>>,
    buffers: Vec<Vec<u8>>,
}

/// None while the thread is ending.
#[inline(always)]
fn with<R>(action: impl FnOnce(&mut Spares) -> Option<R>) -> Option<R> {
    SPARES.try_with(|spares| action(&mut spares.borrow_mut())).ok().flatten()
}

#[inline(always)]
pub fn boxed(execution: impl FnOnce() -> Execution) -> Box<Execution> {
    match with(|spares| spares.executions.pop()) {
        Some(mut spare) => {
            *spare = execution();
            spare
        }
        None => Box::new(execution()),
    }
}

/// An empty list with room for this many bytes.
#[inline(always)]
pub fn values(capacity: usize) -> ValueList {
    let spare = with(|spares| spares.buffers.pop()).filter(|buffer| buffer.capacity() >= capacity);
    ValueList::in_buffer(spare.unwrap_or_else(|| Vec::with_capacity(capacity)))
}

#[inline]
pub(crate) fn keep(mut execution: Box<Execution>) {
    let buffer = match mem::replace(&mut execution.work, Work::Connect) {
        Work::Statement(Statement::Bound { values, .. }) => values.into_buffer(),
        _ => Vec::new(),
    };
    (execution.options.paging_state, execution.options.extras) = (None, None);
    with(|spares| {
        if spares.executions.len() < MAX_KEPT {
            spares.executions.push(execution);
        }
        (spares.buffers.len() < MAX_KEPT && (1..=MAX_BUFFER).contains(&buffer.capacity()))
            .then(|| spares.buffers.push(buffer))
    });
}
