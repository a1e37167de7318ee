//! Rust collections on the request's heap, so that they count against `memory_limit`.

use std::{alloc::Layout, marker::PhantomData, ptr::NonNull};

use allocator_api2::alloc::{AllocError, Allocator};

use super::{fatal, sys};

/// A `Vec` that counts against `memory_limit` and, like any PHP value, must not outlive its request.
pub(crate) type PhpVec<T> = allocator_api2::vec::Vec<T, PhpAllocator>;

/// What the engine aligns its blocks to.
pub(super) const ALIGNMENT: usize = 8;

/// The request's heap. It belongs to one thread.
#[derive(Clone, Copy, Default)]
pub(crate) struct PhpAllocator(PhantomData<*mut ()>);

impl PhpAllocator {
    #[inline]
    pub(crate) fn vec<T>(capacity: usize) -> PhpVec<T> {
        PhpVec::with_capacity_in(capacity, Self::default())
    }

    /// Gives `items` this length, and not much more room than that takes.
    #[inline(always)]
    pub(crate) fn refit<T>(items: &mut PhpVec<T>, len: usize, new: impl FnMut() -> T) {
        #[inline(never)]
        fn resize<T>(items: &mut PhpVec<T>, len: usize, new: impl FnMut() -> T) {
            items.resize_with(len, new);
            if items.capacity() > 2 * len + 8 {
                items.shrink_to_fit();
            }
        }
        if items.len() != len {
            resize(items, len, new);
        }
    }

    pub(crate) fn collect<T>(items: impl Iterator<Item = T>) -> PhpVec<T> {
        let mut all = Self::vec(items.size_hint().1.unwrap_or(0));
        all.extend(items);
        all
    }
}

// SAFETY: a block is as large and as aligned as asked, and stays valid until it is freed or the request ends.
unsafe impl Allocator for PhpAllocator {
    #[inline]
    fn allocate(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
        fatal::require_memory(layout.size());
        let block = if layout.align() <= ALIGNMENT {
            sys::emalloc(layout.size())
        } else {
            let start = sys::emalloc(layout.size() + layout.align());
            // SAFETY: the gap is at least one word and at most `align`, so the block and the note of where it
            // really starts both fit.
            unsafe {
                let block = start.add(layout.align() - start.addr() % layout.align());
                block.cast::<*mut u8>().sub(1).write(start);
                block
            }
        };
        Ok(NonNull::slice_from_raw_parts(NonNull::new(block).ok_or(AllocError)?, layout.size()))
    }

    #[inline]
    unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
        let block = block.as_ptr();
        // SAFETY: the block came from `allocate` with this layout.
        unsafe { sys::efree(if layout.align() <= ALIGNMENT { block } else { block.cast::<*mut u8>().sub(1).read() }) }
    }
}
