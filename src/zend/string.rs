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
        let block = sys::emalloc((BYTES_OFFSET + length + 1).next_multiple_of(8));
        let string = block.cast::<sys::zend_string>();
        // SAFETY: the block has room for the header, the bytes and the NUL after them; all are written here.
        unsafe {
            (*string).gc.refcount = 1;
            (*string).gc.u.type_info = sys::IS_STRING | sys::GC_NOT_COLLECTABLE;
            (*string).h = 0;
            (*string).len = length;
            let mut end = block.add(BYTES_OFFSET);
            for part in parts {
                ptr::copy_nonoverlapping(part.as_ptr(), end, part.len());
                end = end.add(part.len());
            }
            end.write(0);
            Owned::from_raw(string.cast())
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
