//! Calling into PHP. Any of these can run a program's code, which can call us again.

use std::{ffi::c_int, ptr};

use super::{Error, Object, Result, Zval, fatal, sys};

impl Object {
    /// `$object->method(...$arguments)`.
    pub(crate) fn call(&self, method: &str, arguments: &[Zval]) -> Result<Zval> {
        call(Some(&self.into()), &method.into(), arguments)
    }

    /// A property, private or not, as the class `owner` sees it; null if there is none.
    pub(crate) fn property(&self, owner: &str, name: &str) -> Zval {
        let mut computed = Zval::NULL;
        // SAFETY: the engine returns a live value, which may be `computed`; it is copied at once.
        unsafe {
            let (owner, result) = (sys::class_named(owner), computed.as_mut_ptr());
            Zval::follow(sys::zend_read_property(owner, self.as_ptr(), name.as_ptr().cast(), name.len(), true, result))
                .into_owned()
        }
    }
}

impl Zval {
    pub(crate) fn is_callable(&self) -> bool {
        // SAFETY: it only reads a valid zval.
        unsafe { sys::zend_is_callable(self.as_ptr(), 0, ptr::null_mut()) }
    }

    /// `$callable(...$arguments)`.
    pub(crate) fn invoke(&self, arguments: &[Zval]) -> Result<Zval> {
        call(None, self, arguments)
    }
}

fn call(object: Option<&Zval>, callable: &Zval, arguments: &[Zval]) -> Result<Zval> {
    let mut result = Zval::NULL;
    let (object, count) = (object.map_or(ptr::null_mut(), Zval::as_ptr), arguments.len() as u32);
    // SAFETY: the engine copies the arguments, and leaves a value or nothing in `result`.
    unsafe {
        let arguments = arguments.as_ptr().cast_mut().cast();
        fatal::unwinding(|| {
            sys::_call_user_function_impl(
                object,
                callable.as_ptr(),
                result.as_mut_ptr(),
                count,
                arguments,
                ptr::null_mut(),
            )
        });
        Error::unless_thrown(if result.is_null() { Zval::NULL } else { Zval::follow(result.as_ptr()).into_owned() })
    }
}

/// Calls `Class::method`.
pub(crate) fn call_static(method: &str, arguments: &[Zval]) -> Result<Zval> {
    call(None, &method.into(), arguments)
}

/// `new $class(...$arguments)`, for a class of PHP's that has a constructor.
pub(crate) fn instantiate(class: &str, arguments: &[Zval]) -> Result<Zval> {
    let mut object = Zval::NULL;
    // SAFETY: it leaves a new object in the slot, or null after throwing.
    unsafe { sys::object_init_ex(object.as_mut_ptr(), sys::class_named(class)) };
    object.as_object().ok_or_else(Error::pending)?.call("__construct", arguments)?;
    Ok(object)
}

/// Raises an `E_NOTICE`.
pub(crate) fn notice(message: &str) {
    let length = c_int::try_from(message.len()).unwrap_or(c_int::MAX);
    // SAFETY: the format reads `length` bytes at most.
    unsafe { sys::zend_error(sys::E_NOTICE as c_int, c"%.*s".as_ptr(), length, message.as_ptr()) };
}

/// The `precision` setting.
pub(crate) fn precision() -> i64 {
    // SAFETY: the executor's globals exist on every PHP thread.
    unsafe { (*sys::ext_php_rs_executor_globals()).precision }
}
