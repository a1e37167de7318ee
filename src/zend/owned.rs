//! Counted references to strings, arrays and objects.

use std::{mem, ops::Deref, ptr::NonNull};

use super::{Zval, sys};

/// Something that the engine counts references to.
///
/// # Safety
/// A `&Self` always points into a live engine value of type `TYPE`, whose header `header` returns.
pub(crate) unsafe trait Counted: Sized {
    /// The type and flags of a zval that holds a counted value of this kind.
    const TYPE: u32;

    #[inline]
    fn header(&self) -> *mut sys::zend_refcounted_h {
        std::ptr::from_ref(self).cast_mut().cast()
    }
}

/// One reference to a PHP string, array or object, as `Rc` is to a Rust value.
pub(crate) struct Owned<T: Counted>(NonNull<T>);

impl<T: Counted> Owned<T> {
    /// # Safety
    /// `pointer` is a live value, one of whose references the caller gives away.
    #[inline]
    pub(super) unsafe fn from_raw(pointer: *mut T) -> Self {
        // SAFETY: a live value is not at null.
        Self(unsafe { NonNull::new_unchecked(pointer) })
    }

    #[inline]
    pub(super) fn into_raw(self) -> *mut T {
        mem::ManuallyDrop::new(self).0.as_ptr()
    }

    #[inline]
    pub(super) fn share(value: &T) -> Self {
        if is_counted(value) {
            // SAFETY: the header is live, and belongs to this thread as it is not immutable.
            unsafe { (*value.header()).refcount += 1 };
        }
        Self(NonNull::from(value))
    }

    /// A zval for the same reference: the caller must forget one of the two.
    #[inline]
    pub(super) fn alias(&self) -> Zval {
        let type_info = if is_counted(&**self) { T::TYPE } else { T::TYPE & 0xff };
        // SAFETY: the type fits the pointer, by `Counted`.
        unsafe { Zval::from_parts(type_info, sys::zend_value { counted: self.header().cast() }) }
    }
}

/// Interned strings and constant arrays are shared, even among processes, and never counted.
#[inline]
fn is_counted<T: Counted>(value: &T) -> bool {
    // SAFETY: the header is live.
    T::TYPE == sys::IS_OBJECT_EX || unsafe { (*value.header()).u.type_info } & sys::GC_IMMUTABLE == 0
}

impl<T: Counted> Deref for Owned<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: our reference keeps the value alive.
        unsafe { self.0.as_ref() }
    }
}

impl<T: Counted> Clone for Owned<T> {
    #[inline]
    fn clone(&self) -> Self {
        Self::share(self)
    }
}

impl<T: Counted> Drop for Owned<T> {
    #[inline]
    fn drop(&mut self) {
        drop(self.alias());
    }
}

impl<T: Counted> From<Owned<T>> for Zval {
    #[inline]
    fn from(value: Owned<T>) -> Self {
        mem::ManuallyDrop::new(value).alias()
    }
}
