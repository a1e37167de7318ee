//! The arguments of a call from PHP.

use std::{ffi::CStr, marker::PhantomData, ptr, slice};

use super::{Array, Error, Kind, Object, Owned, Result, Str, Zval, sys};

/// The arguments of the running method. Their number has been checked against its signature.
///
/// `long`, `double`, `bool` and `string` convert as PHP's own functions do, `strict_types` included, or fail with a
/// `TypeError`.
#[derive(Clone, Copy)]
pub(crate) struct Args<'a> {
    frame: *mut sys::zend_execute_data,
    call: PhantomData<&'a Zval>,
}

impl<'a> Args<'a> {
    /// # Safety
    /// `frame` is that of an internal method which takes nothing by reference, and runs for `'a`.
    #[inline]
    pub(super) unsafe fn new(frame: *mut sys::zend_execute_data) -> Self {
        Self { frame, call: PhantomData }
    }

    #[inline]
    fn first_slot(self) -> *mut sys::zval {
        const FRAME_SLOTS: usize = size_of::<sys::zend_execute_data>().div_ceil(size_of::<sys::zval>());
        self.frame.cast::<sys::zval>().wrapping_add(FRAME_SLOTS)
    }

    #[inline]
    pub(crate) fn all(self) -> &'a [Zval] {
        // SAFETY: the arguments follow the frame, and the engine has dereferenced those passed by value.
        unsafe { slice::from_raw_parts(self.first_slot().cast(), (*self.frame).This.u2.num_args as usize) }
    }

    /// The argument, or null if it was left out.
    #[inline]
    pub(crate) fn get(self, index: usize) -> &'a Zval {
        self.all().get(index).unwrap_or(Zval::null_ref())
    }

    /// The argument, unless it is null or was left out.
    #[inline]
    pub(crate) fn optional(self, index: usize) -> Option<&'a Zval> {
        self.all().get(index).filter(|value| !value.is_null())
    }

    #[inline]
    pub(crate) fn long(self, index: usize) -> Result<i64> {
        match self.get(index).kind() {
            Kind::Long(number) => Ok(number),
            _ => self.coerce(index, "int", 0, sys::zend_parse_arg_long_slow).map(|(number, _)| number),
        }
    }

    #[inline]
    pub(crate) fn long_or(self, index: usize, default: i64) -> Result<i64> {
        self.optional(index).map_or(Ok(default), |_| self.long(index))
    }

    #[inline]
    pub(crate) fn double(self, index: usize) -> Result<f64> {
        match self.get(index).kind() {
            Kind::Double(number) => Ok(number),
            _ => self.coerce(index, "float", 0.0, sys::zend_parse_arg_double_slow).map(|(number, _)| number),
        }
    }

    /// The argument, or `default` if it was left out.
    #[inline]
    pub(crate) fn bool_or(self, index: usize, default: bool) -> Result<bool> {
        match self.all().get(index).map(Zval::kind) {
            None => Ok(default),
            Some(Kind::Bool(flag)) => Ok(flag),
            _ => self.coerce(index, "bool", false, sys::zend_parse_arg_bool_slow).map(|(flag, _)| flag),
        }
    }

    #[inline]
    pub(crate) fn string(self, index: usize) -> Result<Owned<Str>> {
        match self.get(index).kind() {
            Kind::String(string) => Ok(string.share()),
            _ => self.coerce(index, "string", ptr::null_mut(), sys::zend_parse_arg_str_slow)?.1.to_php_string(),
        }
    }

    #[inline]
    pub(crate) fn array(self, index: usize) -> Result<&'a Array> {
        self.get(index).as_array().ok_or_else(|| self.type_error(index, "array"))
    }

    /// The argument, which must be an instance of a class or interface of PHP's or of ours.
    pub(crate) fn instance_of(self, index: usize, class: &str) -> Result<&'a Object> {
        let object = self.get(index).as_object().filter(|object| object.is_instance_of(class));
        object.ok_or_else(|| self.type_error(index, class))
    }

    /// Runs one of the engine's converters, which work in place, on a copy of the argument.
    #[cold]
    fn coerce<T>(
        self,
        index: usize,
        expected: &str,
        mut result: T,
        convert: unsafe extern "C" fn(*mut sys::zval, *mut T, u32) -> bool,
    ) -> Result<(T, Zval)> {
        let mut copy = self.get(index).clone();
        // SAFETY: the copy is ours to change, and our method is the one running, whose name a deprecation shows.
        if unsafe { convert(copy.as_mut_ptr(), &raw mut result, index as u32 + 1) } {
            Error::unless_thrown((result, copy))
        } else {
            Err(self.type_error(index, expected))
        }
    }

    /// A `TypeError` in PHP's own words.
    #[cold]
    pub(crate) fn type_error(self, index: usize, expected: &str) -> Error {
        // SAFETY: an internal function has `num_args` entries of argument information, each with a C string.
        let name = unsafe {
            let function = &(*(*self.frame).func).internal_function;
            (index < function.num_args as usize).then(|| CStr::from_ptr((*function.arg_info.add(index)).name))
        };
        let name = name.map(|name| format!(" (${})", name.to_string_lossy())).unwrap_or_default();
        let (method, number, given) = (self.method_name(), index + 1, self.get(index).type_name());
        Error::new(
            "TypeError",
            format!("{method}(): Argument #{number}{name} must be of type {expected}, {given} given"),
        )
    }

    fn method_name(self) -> String {
        // SAFETY: the running function is a method, so it has a name and a class.
        let (class, method) = unsafe {
            let function = &(*(*self.frame).func).common;
            (Str::from_ptr((*function.scope).name), Str::from_ptr(function.function_name))
        };
        format!("{}::{}", class.to_string_lossy(), method.to_string_lossy())
    }

    /// # Safety
    /// The method is not static.
    #[inline]
    pub(super) unsafe fn this(self) -> &'a Object {
        // SAFETY: the engine calls an instance method only with an object, which it keeps alive.
        unsafe { Object::from_ptr((*self.frame).This.value.obj) }
    }

    #[inline]
    pub(super) fn check_count(self) -> Result<()> {
        // SAFETY: the frame and its function are live.
        let (function, call_flags) = unsafe { (&(*(*self.frame).func).common, (*self.frame).This.u1.type_info) };
        let (given, least, most) = (self.all().len() as u32, function.required_num_args, function.num_args);
        if (least..=most).contains(&given) && call_flags & sys::CALL_HAS_EXTRA_NAMED_PARAMS == 0 {
            return Ok(());
        }
        self.check_unusual_count(least, (function.fn_flags & sys::ZEND_ACC_VARIADIC == 0).then_some(most), call_flags)
    }

    #[cold]
    fn check_unusual_count(self, least: u32, most: Option<u32>, call_flags: u32) -> Result<()> {
        let given = self.all().len() as u32;
        let expects = |bound, count| {
            let bound = if most == Some(least) { "exactly" } else { bound };
            format!("expects {bound} {count} argument{}, {given} given", if count == 1 { "" } else { "s" })
        };
        let problem = match most {
            _ if call_flags & sys::CALL_HAS_EXTRA_NAMED_PARAMS != 0 => {
                "does not accept unknown named parameters".into()
            }
            _ if given < least => expects("at least", least),
            Some(most) => expects("at most", most),
            None => return Ok(()),
        };
        Err(Error::new("ArgumentCountError", format!("{}() {problem}", self.method_name())))
    }

    /// PHP 8.1 does not know `#[SensitiveParameter]`, so traces have no arguments while a method with one runs.
    #[cfg(not(php82))]
    pub(super) fn hide_if_sensitive(self) -> Option<impl Drop> {
        // SAFETY: the function is live, and the executor's globals exist on every PHP thread.
        unsafe {
            let setting = &raw mut (*sys::ext_php_rs_executor_globals()).exception_ignore_args;
            let is_sensitive = !(*(*self.frame).func).common.attributes.is_null();
            is_sensitive.then(|| scopeguard::guard(setting.replace(true), move |before| setting.write(before)))
        }
    }
}
