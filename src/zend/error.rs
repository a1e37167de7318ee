//! Failures on their way to becoming PHP exceptions, panics among them.

use std::{
    any::Any,
    mem::ManuallyDrop,
    panic::{self, AssertUnwindSafe},
};

use super::{Zval, fatal, sys};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// An exception to throw, or the news that PHP has thrown one already.
#[derive(Clone)]
pub(crate) struct Error(Option<Box<Exception>>);

#[derive(Clone)]
struct Exception {
    class: &'static str,
    message: String,
    properties: Vec<(&'static str, &'static str, Zval)>,
}

impl Error {
    #[cold]
    pub(crate) fn new(class: &'static str, message: impl Into<String>) -> Self {
        Self(Some(Box::new(Exception { class, message: message.into(), properties: Vec::new() })))
    }

    /// PHP is already throwing an exception, or exiting; it must be left to go on.
    pub(crate) fn pending() -> Self {
        Self(None)
    }

    /// `value`, unless the PHP code that has just run threw.
    pub(crate) fn unless_thrown<T>(value: T) -> Result<T> {
        if sys::exception_is_pending() { Err(Self::pending()) } else { Ok(value) }
    }

    pub(crate) fn with_code(self, code: i64) -> Self {
        self.with_property("Exception", "code", code)
    }

    /// Sets a property, private or not, that the class `owner` declares.
    pub(crate) fn with_property(mut self, owner: &'static str, name: &'static str, value: impl Into<Zval>) -> Self {
        if let Some(exception) = &mut self.0 {
            exception.properties.push((owner, name, value.into()));
        }
        self
    }

    #[cold]
    pub(super) fn throw(self) {
        if let Some(thrown) = self.into_object() {
            // SAFETY: it is an exception object, which throwing takes over.
            unsafe { sys::zend_throw_exception_object(ManuallyDrop::new(thrown).as_mut_ptr()) };
        }
    }

    /// The exception, unless PHP is throwing one already.
    #[cold]
    pub(crate) fn into_object(self) -> Option<Zval> {
        let exception = self.0.filter(|_| !sys::exception_is_pending())?;
        let class = sys::class_named(exception.class);
        let mut thrown = Zval::NULL;
        // SAFETY: the object is made before it is used, and properties are copied in.
        unsafe {
            if sys::object_init_ex(thrown.as_mut_ptr(), class) != sys::SUCCESS {
                return None;
            }
            let object = (*thrown.as_ptr()).value.obj;
            let set = |scope, name: &str, value: Zval| {
                sys::zend_update_property(scope, object, name.as_ptr().cast(), name.len(), value.as_ptr());
            };
            set(class, "message", exception.message.into());
            for (owner, name, value) in exception.properties {
                set(sys::class_named(owner), name, value);
            }
        }
        Some(thrown)
    }

    #[cold]
    fn from_panic(payload: Box<dyn Any + Send>) -> Self {
        let reason = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        let message = format!("Internal error in the cassandra extension: {}", reason.unwrap_or("no reason given"));
        Self::new("Cassandra\\Exception\\RuntimeException", message)
    }
}

/// Runs `body`, making an error of a panic: one that reached the engine would abort the process.
#[inline]
pub(super) fn catch<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(body))
        .unwrap_or_else(|payload| Err(fatal::resume(payload).map_or_else(Error::pending, Error::from_panic)))
}

/// Runs `body` for the engine, and throws if it fails.
#[inline]
pub(super) fn or_throw<T>(body: impl FnOnce() -> Result<T>) -> Option<T> {
    match catch(body) {
        Ok(value) => Some(value),
        Err(error) => {
            error.throw();
            None
        }
    }
}

/// Runs `body` where nothing can be thrown, and says whether it ran to its end.
#[inline]
pub(super) fn contain(body: impl FnOnce()) -> bool {
    panic::catch_unwind(AssertUnwindSafe(body)).map_err(fatal::resume).is_ok()
}
