//! Makes a `DateTimeImmutable` without PHP's date parser, which takes longer than all the rest of a row.

use std::{cell::OnceCell, ptr};

use super::{Zval, fatal, instantiate, request_local, sys};

/// How ext/date's `timelib_time` starts, in every version of PHP.
#[repr(C)]
struct Time {
    year_to_second: [i64; 6],
    microseconds: i64,
}

/// The start of 1970, and its `setTimestamp` method.
#[derive(Default)]
struct Epoch(OnceCell<(Zval, *mut sys::zend_function)>);

fn epoch() -> Option<(Zval, *mut sys::zend_function)> {
    const METHOD: &str = "setTimestamp";
    let epoch = instantiate("DateTimeImmutable", &["@0".into()]).ok()?;
    // SAFETY: the class is live, and the name is read within its length.
    let method = unsafe {
        let methods = &raw const (*epoch.as_object()?.class()).function_table;
        sys::zend_hash_str_find_ptr_lc(methods, METHOD.as_ptr().cast(), METHOD.len())
    };
    (!method.is_null()).then(|| (epoch, method.cast()))
}

/// A time at `+00:00`. None if PHP is throwing an exception, or has the class disabled.
pub(crate) fn date_time_immutable(seconds: i64, microseconds: u32) -> Option<Zval> {
    let known = request_local::<Epoch>();
    let (epoch, set_timestamp) = match known.0.get() {
        Some(known) => known,
        None => epoch().map(|epoch| known.0.get_or_init(|| epoch))?,
    };
    let (epoch, seconds, mut result) = (epoch.as_object()?, Zval::from(seconds), Zval::NULL);
    // SAFETY: the method is the object's own, and returns a new object that nobody else has. By php_date.h, the
    // pointer to its time stands just before it. Nothing else in a time depends on its microseconds.
    unsafe {
        let (this, class, slot) = (epoch.as_ptr(), epoch.class(), result.as_mut_ptr());
        fatal::unwinding(|| {
            sys::zend_call_known_function(*set_timestamp, this, class, slot, 1, seconds.as_ptr(), ptr::null_mut())
        });
        result.as_object()?.as_ptr().cast::<*mut Time>().sub(1).read().as_mut()?.microseconds = microseconds.into();
    }
    Some(result)
}
