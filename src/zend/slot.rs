//! Places that are written again and again, such as the cells of a row in a loop.
//!
//! Freeing a string or object and allocating the next costs more than decoding it. So when nobody else refers to the
//! old value, and nobody could tell, the new one is written over it.

use std::{mem, ptr};

use super::{Class, Obj, Str, Zval, sys};

/// A value to be replaced. It may lie in an array's bucket, whose last word must stay as it is.
pub(crate) struct Slot<'a>(&'a mut Zval);

impl<'a> Slot<'a> {
    #[inline(always)]
    pub(crate) fn of(value: &'a mut Zval) -> Self {
        Self(value)
    }

    #[inline(always)]
    pub(crate) fn set(mut self, value: impl Into<Zval>) {
        self.replace(value.into());
    }

    /// Frees the old value, so that a large one does not stand beside the next.
    #[inline(always)]
    pub(crate) fn emptied(mut self) -> Self {
        self.replace(Zval::NULL);
        self
    }

    #[inline(always)]
    pub(crate) fn set_string(self, bytes: &[u8]) {
        // SAFETY: the string is this slot's alone.
        if !self.0.unshared(sys::IS_STRING_EX).is_some_and(|old| unsafe { Str::overwrite(old.cast(), bytes) }) {
            self.emptied().set(bytes);
        }
    }

    #[inline(always)]
    pub(crate) fn set_object<T: Class>(mut self, state: T) {
        match self.unshared_object() {
            // SAFETY: the object is this slot's alone.
            Some(old) => drop(mem::replace(unsafe { &mut *old }, state)),
            None => self.replace(state.into()),
        }
    }

    /// The state of the object that is here if it can be used again, and else that of a new one.
    #[inline(always)]
    pub(crate) fn object_or<T: Class>(mut self, new: impl FnOnce() -> T) -> &'a mut T {
        let state = self.unshared_object().unwrap_or_else(|| {
            self.replace(new().into());
            self.unshared_object().expect("a new object is unshared")
        });
        // SAFETY: the object is this slot's alone, and the slot stays borrowed.
        unsafe { &mut *state }
    }

    #[inline(always)]
    fn replace(&mut self, value: Zval) {
        // SAFETY: the old value is moved out before the new one takes its place. It is dropped last, since that can
        // run PHP code.
        unsafe {
            let old = ptr::read(self.0);
            value.write_to(self.0.as_mut_ptr());
            drop(old);
        }
    }

    #[inline(always)]
    fn unshared_object<T: Class>(&self) -> Option<*mut T> {
        let object = self.0.unshared(sys::IS_OBJECT_EX)?.cast::<sys::zend_object>();
        // SAFETY: the object is live. Only a constructed `T` has these handlers.
        unsafe {
            let is_untraceable =
                (*object).properties.is_null() && (*object).gc.u.type_info & sys::OBJECT_WEAKLY_REFERENCED == 0;
            (ptr::eq((*object).handlers, &T::layout().get().handlers) && is_untraceable)
                .then(|| Obj::<T>::containing(object).cast())
        }
    }
}
