//! Counts the bytes of pages, which lie on our heap, against `memory_limit`.
//!
//! As much of PHP's heap is taken and never written, so it costs no real memory. It is taken for all pages together,
//! in blocks of the size by which PHP itself counts. A block for each page would lie among the program's values, and
//! have PHP fetch memory from the system and give it back with every large page.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use cassandra_client::Unclaimed;

use crate::zend::{self, PhpAllocator, PhpVec};

const BLOCK: usize = 2 << 20;

/// One page's share.
pub(super) struct Ballast(Option<Rc<Blocks>>, usize);

#[derive(Default)]
struct Blocks {
    held: Cell<usize>,
    blocks: RefCell<Vec<PhpVec<u8>>>,
}

impl Ballast {
    #[inline]
    pub(super) fn new(size: usize) -> Self {
        let all = (size >= Unclaimed::MIN_SIZE).then(zend::request_local::<Blocks>);
        all.iter().for_each(|all| all.held.update(|held| held + size));
        Self(all, size)
    }

    /// It can end the request, so it is a step of its own for when PHP owns the page.
    #[inline]
    pub(super) fn take_on(&self) {
        let Some(all) = &self.0 else { return };
        let missing = (all.held.get() / BLOCK).saturating_sub(all.blocks.borrow().len());
        zend::require_memory(missing * BLOCK);
        for _ in 0..missing {
            let block = PhpAllocator::vec(BLOCK);
            all.blocks.borrow_mut().push(block);
        }
    }
}

impl Drop for Ballast {
    #[inline]
    fn drop(&mut self) {
        if let Some(all) = &self.0 {
            all.held.update(|held| held - self.1);
            // Rounded, so that small pages do not take and free a block in turn.
            all.blocks.borrow_mut().truncate((all.held.get() + BLOCK / 2) / BLOCK);
        }
    }
}
