//! Methods: their signatures, and the entry point that the engine calls.

use std::{
    ffi::{CString, c_char},
    mem, ptr,
};

use super::{Args, Result, Zval, error, sys};

/// A method ready to be registered.
pub(super) struct Method {
    pub(super) name: String,
    pub(super) entry: sys::zend_function_entry,
    /// The positions of the parameters to keep out of traces.
    pub(super) sensitive: Vec<u32>,
}

impl Method {
    /// Reads a signature as [`ClassBuilder`](super::ClassBuilder) describes it. A bad one is a mistake in our source.
    pub(super) fn new(signature: &str, flags: u32, handler: sys::zif_handler) -> Self {
        let (name, rest) = signature.split_once('(').expect("a signature has a parameter list");
        let (parameters, returns) = rest.rsplit_once(')').expect("a parameter list is closed");
        let returns = returns.strip_prefix(": ").map_or(0, type_mask);

        // The first entry describes the function itself, with the number of required arguments in place of a name.
        let mut infos = vec![argument_info(ptr::null(), returns, ptr::null())];
        let (mut required, mut sensitive) = (0, Vec::new());
        for (parameter, position) in parameters.split(", ").filter(|parameter| !parameter.is_empty()).zip(0..) {
            let (parameter, default) = parameter.split_once(" = ").map_or((parameter, None), |(p, d)| (p, Some(d)));
            let variadic = parameter.starts_with("...");
            if parameter.starts_with('#') {
                sensitive.push(position);
            }
            required += usize::from(default.is_none() && !variadic);
            let name = leak(parameter.trim_start_matches(['#', '.']));
            let mask = if variadic { sys::_ZEND_IS_VARIADIC_BIT } else { 0 };
            infos.push(argument_info(name, mask, default.filter(|&text| text != "UNKNOWN").map_or(ptr::null(), leak)));
        }
        infos[0].name = ptr::without_provenance(required);

        // SAFETY: the entry is integers and pointers that may be null. Its fields vary with the version of PHP.
        let mut entry: sys::zend_function_entry = unsafe { mem::zeroed() };
        entry.fname = leak(name);
        entry.handler = handler;
        entry.num_args = infos.len() as u32 - 1;
        entry.arg_info = keep(infos);
        entry.flags = flags;
        Self { name: name.to_owned(), entry, sensitive }
    }
}

fn argument_info(name: *const c_char, type_mask: u32, default_value: *const c_char) -> sys::zend_internal_arg_info {
    sys::zend_internal_arg_info { name, type_: sys::zend_type { ptr: ptr::null_mut(), type_mask }, default_value }
}

fn type_mask(name: &str) -> u32 {
    match name {
        "array" => 1 << sys::IS_ARRAY,
        "bool" => sys::MAY_BE_BOOL,
        "float" => 1 << sys::IS_DOUBLE,
        "int" => 1 << sys::IS_LONG,
        "mixed" => sys::MAY_BE_ANY,
        "string" => 1 << sys::IS_STRING,
        "void" => 1 << sys::IS_VOID,
        _ => 1 << sys::IS_NULL | type_mask(name.strip_prefix('?').expect("a return type is a built-in one")),
    }
}

/// Keeps what the engine points at for good. It stays reachable, so that leak checkers do not report it.
pub(super) fn keep<T>(items: Vec<T>) -> *const T {
    static KEPT: std::sync::Mutex<Vec<usize>> = std::sync::Mutex::new(Vec::new());
    let items = items.leak().as_ptr();
    KEPT.lock().unwrap_or_else(std::sync::PoisonError::into_inner).push(items.addr());
    items
}

pub(super) fn leak(text: &str) -> *const c_char {
    keep(CString::new(text).expect("our names hold no NUL").into_bytes_with_nul()).cast()
}

/// The engine's entry point for `body`. The engine passes no context, so `body` must capture nothing; in exchange it
/// is inlined into its own entry point.
pub(super) fn entry_point<F, R>(_body: F) -> sys::zif_handler
where
    F: Fn(Args<'_>) -> Result<R> + Copy + 'static,
    R: Into<Zval>,
{
    unsafe extern "C" fn enter<F, R>(frame: *mut sys::zend_execute_data, result: *mut sys::zval)
    where
        F: Fn(Args<'_>) -> Result<R> + Copy,
        R: Into<Zval>,
    {
        const { assert!(size_of::<F>() == 0, "a method cannot capture variables") };
        // SAFETY: `F` has no bytes and is `Copy`, and `entry_point` was given one. The frame is this call's.
        let (body, args) = unsafe { (mem::zeroed::<F>(), Args::new(frame)) };
        #[cfg(not(php82))]
        let _hidden = args.hide_if_sensitive();
        match error::catch(|| args.check_count().and_then(|()| body(args)).map(Into::into)) {
            // SAFETY: the engine's result slot holds null.
            Ok(value) => unsafe { Zval::write_to(value, result) },
            Err(error) => {
                error.throw();
            }
        }
    }
    Some(enter::<F, R>)
}
