//! Fatal errors. PHP raises them by a jump, which would skip our destructors and so leak what our frames own.
//!
//! Some releases of PHP do not jump when `memory_limit` is reached. They raise the error once the engine next looks at
//! its interrupt flag, and kill the process if twice the limit is reached before that. So a large allocation asks
//! [`require_memory`] first, and a long run of small ones calls [`check_memory`].

use std::{
    any::Any,
    ffi::{c_int, c_void},
    mem, panic, ptr,
    sync::LazyLock,
};

use nix::libc::{RTLD_DEFAULT, dlsym};

use super::{process, sys};

unsafe extern "C" {
    fn zend_memory_usage(whole_chunks: bool) -> usize;
}

/// The payloads with which our frames unwind when the request ends.
enum Ending {
    /// The entry point is to resume PHP's jump.
    Jump,
    /// The entry point is to return, since the engine ends the request as it does for `exit`.
    Exit,
}

/// Runs a call into PHP. If that ends the request, our frames are unwound first.
///
/// `call` must not panic, and must own nothing but PHP values, which the engine frees.
#[inline]
pub(super) fn unwinding<R>(call: impl FnOnce() -> R) -> R {
    unsafe extern "C" fn enter<F: FnMut()>(step: *const c_void) -> *const c_void {
        // SAFETY: it is the closure that `run` was given, which nothing else uses meanwhile.
        unsafe { (*step.cast_mut().cast::<F>())() };
        ptr::null()
    }
    #[inline]
    fn run<F: FnMut()>(mut step: F) {
        // SAFETY: a jump skips only PHP's frames and the closure's.
        unsafe { sys::ext_php_rs_zend_try_catch(enter::<F>, (&raw mut step).cast(), &mut ptr::null_mut()) };
    }
    let (mut call, mut result) = (Some(call), None);
    run(|| result = call.take().map(|call| call()));
    result.unwrap_or_else(|| panic::resume_unwind(Box::new(Ending::Jump)))
}

/// For an entry point that has caught an unwinding. It gives back the payload if that was a real panic.
#[cold]
pub(super) fn resume(payload: Box<dyn Any + Send>) -> Option<Box<dyn Any + Send>> {
    match payload.downcast().map(|ending| *ending) {
        // SAFETY: the jump was on its way past this frame, and what lay below has been unwound.
        Ok(Ending::Jump) => unsafe { sys::ext_php_rs_zend_bailout() },
        Ok(Ending::Exit) => None,
        Err(payload) => Some(payload),
    }
}

/// `memory_limit`, in bytes.
#[inline]
pub(crate) fn memory_limit() -> usize {
    // SAFETY: the globals exist on every PHP thread.
    usize::try_from(unsafe { (*sys::ext_php_rs_process_globals()).memory_limit }).unwrap_or(usize::MAX)
}

/// Ends the request with PHP's fatal error, unless `memory_limit` leaves room for this many bytes more.
#[inline]
pub(crate) fn require_memory(size: usize) {
    #[cold]
    fn require(size: usize) {
        check_memory();
        let limit = memory_limit();
        // SAFETY: it only reads a counter.
        if size > limit.saturating_sub(unsafe { zend_memory_usage(false) }) {
            let words = c"Allowed memory size of %zu bytes exhausted (tried to allocate %zu bytes)";
            // SAFETY: the format takes two sizes.
            unwinding(|| unsafe { sys::zend_error(sys::E_ERROR as c_int, words.as_ptr(), limit, size) });
        }
    }
    const NEGLIGIBLE: usize = 16 << 10;
    if size > NEGLIGIBLE {
        require(size);
    }
}

/// Ends the request if `memory_limit` has been reached, and PHP has put off the error.
#[inline]
pub(crate) fn check_memory() {
    #[cold]
    fn raise_delayed_error() {
        type Raise = Option<unsafe extern "C" fn()>;
        static RAISE: LazyLock<Raise> = LazyLock::new(|| {
            // SAFETY: the symbol is null, or a function without parameters.
            unsafe { mem::transmute::<*mut c_void, Raise>(dlsym(RTLD_DEFAULT, c"zend_handle_delayed_oom".as_ptr())) }
        });
        if let Some(raise) = RAISE.filter(|_| !sys::exception_is_pending()) {
            // SAFETY: it does nothing unless an error is waiting.
            unwinding(|| unsafe { raise() });
            if sys::exception_is_pending() {
                panic::resume_unwind(Box::new(Ending::Exit));
            }
        }
    }
    if process::is_interrupted() {
        raise_delayed_error();
    }
}
