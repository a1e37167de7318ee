//! Reading and building PHP arrays.

use std::{borrow::Cow, cell::UnsafeCell, marker::PhantomData, mem::ManuallyDrop};

use super::{Owned, Str, Zval, owned::Counted, sys};

/// A PHP array. It cannot change while we refer to it, since PHP copies a shared array before writing.
#[repr(transparent)]
pub(crate) struct Array(UnsafeCell<sys::zend_array>);

// SAFETY: an `Array` is only made by casting a pointer to a `zend_array`, which starts with its header.
unsafe impl Counted for Array {
    const TYPE: u32 = sys::IS_ARRAY_EX;
}

#[derive(Clone, Copy)]
pub(crate) enum Key<'a> {
    Index(i64),
    Name(&'a Str),
}

impl<'a> Key<'a> {
    /// A name of digits is an index, as in PHP.
    #[inline]
    pub(crate) fn of(name: &'a Str) -> Self {
        as_index(name.bytes()).map_or(Self::Name(name), Self::Index)
    }
}

impl From<Key<'_>> for Zval {
    fn from(key: Key<'_>) -> Self {
        match key {
            Key::Index(index) => index.into(),
            Key::Name(name) => name.into(),
        }
    }
}

impl Array {
    /// A list of the items.
    #[inline]
    pub(crate) fn list<I>(items: I) -> Owned<Self>
    where
        I: IntoIterator<Item: Into<Zval>>,
    {
        let items = items.into_iter();
        let (least, most) = items.size_hint();
        let mut list = ArrayBuilder::with_capacity(most.unwrap_or(least));
        items.for_each(|item| list.push(item));
        list.finish()
    }

    /// An array of the named values.
    pub(crate) fn of<N: AsRef<[u8]>>(entries: impl IntoIterator<Item = (N, Zval)>) -> Owned<Self> {
        let entries = entries.into_iter();
        let mut array = ArrayBuilder::with_capacity(entries.size_hint().0);
        entries.for_each(|(name, value)| array.insert(name, value));
        array.finish()
    }

    /// # Safety
    /// `array` stays alive and unchanged for `'a`.
    #[inline]
    pub(super) unsafe fn from_ptr<'a>(array: *const sys::zend_array) -> &'a Self {
        // SAFETY: the caller's promise; the layouts are the same.
        unsafe { &*array.cast() }
    }

    #[inline]
    pub(super) fn as_ptr(&self) -> *mut sys::zend_array {
        self.0.get()
    }

    #[inline]
    pub(crate) fn share(&self) -> Owned<Self> {
        Owned::share(self)
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        // SAFETY: the array is live.
        unsafe { (*self.as_ptr()).nNumOfElements as usize }
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the keys are 0, 1, 2 and so on, in that order.
    #[inline]
    pub(crate) fn is_list(&self) -> bool {
        // SAFETY: the array is live.
        let is_full = self.has_bare_values() && unsafe { (*self.as_ptr()).nNumUsed } as usize == self.len();
        is_full
            || self.iter().zip(0..).all(|((key, _), position)| matches!(key, Key::Index(index) if index == position))
    }

    /// `$array[$name]`, where a name of digits is an index, as in PHP.
    #[inline]
    pub(crate) fn get(&self, name: impl AsRef<[u8]>) -> Option<Cow<'_, Zval>> {
        let name = name.as_ref();
        if let Some(index) = as_index(name) {
            return self.at(index);
        }
        // SAFETY: the array is live, and so is what is found in it.
        unsafe { found(sys::zend_hash_str_find(self.as_ptr(), name.as_ptr().cast(), name.len())) }
    }

    /// `$array[$index]`.
    #[inline]
    pub(crate) fn at(&self, index: i64) -> Option<Cow<'_, Zval>> {
        // SAFETY: the array is live, and so is what is found in it.
        unsafe { found(sys::zend_hash_index_find(self.as_ptr(), index.cast_unsigned())) }
    }

    #[inline]
    pub(crate) fn iter(&self) -> Entries<'_> {
        // SAFETY: the array is live.
        let (first, used) = unsafe { (data(self.as_ptr()), (*self.as_ptr()).nNumUsed as usize) };
        Entries { first, position: 0, used, left: self.len(), bare: self.has_bare_values(), array: PhantomData }
    }

    #[inline]
    pub(crate) fn values(&self) -> impl ExactSizeIterator<Item = Cow<'_, Zval>> {
        self.iter().map(|(_, value)| value)
    }

    /// From PHP 8.2 on, a packed array holds zvals in place of buckets.
    #[inline]
    fn has_bare_values(&self) -> bool {
        // SAFETY: the array is live, and every view of the union is plain integers.
        cfg!(php82) && unsafe { (*self.as_ptr()).u.flags } & sys::HASH_FLAG_PACKED != 0
    }
}

/// # Safety
/// `array` is live.
#[inline]
pub(super) unsafe fn data(array: *const sys::zend_array) -> *mut sys::Bucket {
    // SAFETY: the caller's promise; the members of the union are the same pointer.
    unsafe {
        #[cfg(php82)]
        return (*array).__bindgen_anon_1.arData;
        #[cfg(not(php82))]
        return (*array).arData;
    }
}

/// # Safety
/// `value` is null, or stays alive and unchanged for `'a`.
#[inline]
unsafe fn found<'a>(value: *mut sys::zval) -> Option<Cow<'a, Zval>> {
    // SAFETY: the caller's promise.
    (!value.is_null()).then(|| unsafe { Zval::follow(value) })
}

#[inline]
pub(super) fn as_index(name: &[u8]) -> Option<i64> {
    if !matches!(name, [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..]) {
        return None;
    }
    let mut index = 0;
    // SAFETY: it reads within the length, given a name that starts with a digit or with a minus and a digit.
    unsafe { sys::_zend_handle_numeric_str_ex(name.as_ptr().cast(), name.len(), &raw mut index) }
        .then_some(index.cast_signed())
}

pub(crate) struct Entries<'a> {
    first: *const sys::Bucket,
    position: usize,
    used: usize,
    left: usize,
    bare: bool,
    array: PhantomData<&'a Array>,
}

impl<'a> Iterator for Entries<'a> {
    type Item = (Key<'a>, Cow<'a, Zval>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        while self.position < self.used {
            let position = self.position;
            self.position += 1;
            // SAFETY: the slots below `used` are initialised; the key of a deleted one is not looked at.
            unsafe {
                let slot = if self.bare {
                    self.first.cast::<sys::zval>().add(position)
                } else {
                    self.first.add(position).cast()
                };
                if (*slot).u1.type_info == sys::IS_UNDEF {
                    continue;
                }
                let bucket = slot.cast::<sys::Bucket>();
                let key = if self.bare {
                    Key::Index(position as i64)
                } else if (*bucket).key.is_null() {
                    Key::Index((*bucket).h.cast_signed())
                } else {
                    Key::Name(Str::from_ptr((*bucket).key))
                };
                self.left -= 1;
                return Some((key, Zval::follow(slot)));
            }
        }
        None
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for Entries<'_> {}

/// A new array that nobody else refers to yet.
pub(crate) struct ArrayBuilder(Owned<Array>);

impl ArrayBuilder {
    #[inline]
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        super::require_memory(capacity.saturating_mul(size_of::<Zval>()));
        // SAFETY: it returns a new array, or ends the request if the size is beyond PHP's limits.
        Self(unsafe { Owned::from_raw(sys::_zend_new_array(capacity.try_into().unwrap_or(u32::MAX)).cast()) })
    }

    /// `$array[] = $value`.
    #[inline]
    pub(crate) fn push(&mut self, value: impl Into<Zval>) {
        let (array, value) = (self.0.as_ptr(), value.into());
        // SAFETY: the array is ours alone. A packed one without holes takes the value in its next free slot, as
        // the engine's ZEND_HASH_FILL macros have it; otherwise the engine takes over the reference if it succeeds.
        unsafe {
            if (*array).nNumUsed == 0 && (*array).u.flags & sys::HASH_FLAG_PACKED == 0 {
                sys::zend_hash_real_init_packed(array);
            }
            let used = (*array).nNumUsed;
            if self.0.has_bare_values() && used < (*array).nTableSize {
                value.write_to(data(array).cast::<sys::zval>().add(used as usize));
                (*array).nNumUsed = used + 1;
                (*array).nNumOfElements += 1;
                (*array).nNextFreeElement = i64::from(used) + 1;
            } else if !sys::zend_hash_next_index_insert(array, value.as_ptr()).is_null() {
                std::mem::forget(value);
            }
        }
    }

    /// `$array[$name] = $value`, where a name of digits is an index, as in PHP.
    pub(crate) fn insert(&mut self, name: impl AsRef<[u8]>, value: impl Into<Zval>) {
        let (array, name, value) = (self.0.as_ptr(), name.as_ref(), ManuallyDrop::new(value.into()));
        // SAFETY: the array is ours alone, and takes over the value's reference.
        unsafe {
            match as_index(name) {
                Some(index) => sys::zend_hash_index_update(array, index.cast_unsigned(), value.as_ptr()),
                None => sys::zend_hash_str_update(array, name.as_ptr().cast(), name.len(), value.as_ptr()),
            };
        }
    }

    /// `$array[$key] = $value`.
    pub(crate) fn set(&mut self, key: Key<'_>, value: impl Into<Zval>) {
        let (array, value) = (self.0.as_ptr(), ManuallyDrop::new(value.into()));
        // SAFETY: the array is ours alone, and takes over the value's reference.
        unsafe {
            match key {
                Key::Index(index) => sys::zend_hash_index_update(array, index.cast_unsigned(), value.as_ptr()),
                Key::Name(name) => sys::zend_hash_update(array, name.as_ptr(), value.as_ptr()),
            };
        }
    }

    #[inline]
    pub(crate) fn finish(self) -> Owned<Array> {
        self.0
    }
}
