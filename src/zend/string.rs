//! PHP strings, which are bytes in no particular encoding.

use std::{
    borrow::Cow,
    cell::UnsafeCell,
    cmp::Ordering,
    hash::{Hash, Hasher},
    mem::offset_of,
    ptr, slice,
};

use super::{Owned, owned::Counted, sys};

const BYTES_OFFSET: usize = offset_of!(sys::zend_string, val);

#[repr(transparent)]
pub(crate) struct Str(UnsafeCell<sys::zend_string>);

// SAFETY: a `Str` is only made by casting a pointer to a `zend_string`, which starts with its header.
unsafe impl Counted for Str {
    const TYPE: u32 = sys::IS_STRING_EX;
}

impl Str {
    #[inline]
    pub(crate) fn new(bytes: impl AsRef<[u8]>) -> Owned<Self> {
        Self::concat([bytes.as_ref()])
    }

    #[inline]
    pub(crate) fn concat<const N: usize>(parts: [&[u8]; N]) -> Owned<Self> {
        let length: usize = parts.iter().map(|part| part.len()).sum();
        let string = sys::emalloc(block_size(length)).cast();
        // SAFETY: the block is new, and of that size.
        unsafe {
            write(string, length, parts);
            Owned::from_raw(string.cast())
        }
    }

    /// Gives a string other bytes if they take a block of the same size, and says whether they do.
    ///
    /// # Safety
    /// The caller has the only reference to `string`.
    #[inline(always)]
    pub(super) unsafe fn overwrite(string: *mut sys::zend_string, bytes: &[u8]) -> bool {
        // SAFETY: the caller's promise. The engine gives no string a smaller block than `block_size`.
        unsafe {
            let fits = block_size((*string).len) == block_size(bytes.len())
                && (*string).gc.u.type_info & sys::GC_PERSISTENT == 0;
            if fits {
                write(string, bytes.len(), [bytes]);
            }
            fits
        }
    }

    /// # Safety
    /// `string` stays alive for `'a`.
    #[inline]
    pub(super) unsafe fn from_ptr<'a>(string: *const sys::zend_string) -> &'a Self {
        // SAFETY: the caller's promise; the layouts are the same.
        unsafe { &*string.cast() }
    }

    #[inline]
    pub(super) fn as_ptr(&self) -> *mut sys::zend_string {
        self.0.get()
    }

    #[inline]
    pub(crate) fn share(&self) -> Owned<Self> {
        Owned::share(self)
    }

    #[inline]
    pub(crate) fn bytes(&self) -> &[u8] {
        // SAFETY: `len` bytes follow the header, and PHP never changes a string that someone else refers to.
        unsafe { slice::from_raw_parts(self.as_ptr().cast::<u8>().add(BYTES_OFFSET), (*self.as_ptr()).len) }
    }

    /// The text, if it is valid UTF-8.
    #[inline]
    pub(crate) fn to_str(&self) -> Option<&str> {
        str::from_utf8(self.bytes()).ok()
    }

    pub(crate) fn to_string_lossy(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes())
    }
}

#[inline]
fn block_size(length: usize) -> usize {
    // With the NUL, rounded up to whole words.
    BYTES_OFFSET + (length & !7) + 8
}

/// Writes the header of a string with one reference, its bytes and the NUL after them.
///
/// # Safety
/// The parts have `length` bytes in all, and `string` is a block of `block_size(length)` that nobody else refers to.
#[inline(always)]
unsafe fn write<const N: usize>(string: *mut sys::zend_string, length: usize, parts: [&[u8]; N]) {
    // SAFETY: the caller's promise.
    unsafe {
        (*string).gc.refcount = 1;
        (*string).gc.u.type_info = sys::IS_STRING | sys::GC_NOT_COLLECTABLE;
        (*string).h = 0;
        (*string).len = length;
        let mut end = string.cast::<u8>().add(BYTES_OFFSET);
        for part in parts {
            ptr::copy_nonoverlapping(part.as_ptr(), end, part.len());
            end = end.add(part.len());
        }
        end.write(0);
    }
}

impl AsRef<[u8]> for Owned<Str> {
    #[inline]
    fn as_ref(&self) -> &[u8] {
        self.bytes()
    }
}

impl PartialEq for Owned<Str> {
    fn eq(&self, other: &Self) -> bool {
        self.bytes() == other.bytes()
    }
}

impl Eq for Owned<Str> {}

impl PartialOrd for Owned<Str> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Owned<Str> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.bytes().cmp(other.bytes())
    }
}

impl Hash for Owned<Str> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.bytes().hash(state);
    }
}
