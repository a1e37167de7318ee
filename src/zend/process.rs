//! Signals, time limits and forks.

use std::{
    ffi::{CString, c_char, c_int},
    os::unix::ffi::OsStrExt,
    path::Path,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use super::{Error, Result, fatal, sys};

unsafe extern "C" {
    static zend_interrupt_function: Option<unsafe extern "C" fn(frame: *mut sys::zend_execute_data)>;

    fn php_check_open_basedir(path: *const c_char) -> c_int;
    /// An `int` before PHP 8.2, and a `bool` since.
    fn php_during_module_startup() -> u8;
    fn zend_timeout() -> !;
    fn pthread_atfork(
        prepare: Option<extern "C" fn()>,
        parent: Option<extern "C" fn()>,
        child: Option<extern "C" fn()>,
    ) -> c_int;
}

/// Whether the engine has something to attend to between two instructions.
#[inline]
pub(super) fn is_interrupted() -> bool {
    // SAFETY: the flag is one byte in every version of PHP, and signal handlers only store to it.
    unsafe { AtomicBool::from_ptr((&raw mut (*sys::ext_php_rs_executor_globals()).vm_interrupt).cast()).load(Relaxed) }
}

/// Does what the engine does between two instructions when a signal has come: runs the program's handlers, or ends a
/// request that is over a limit, in which case it does not return.
///
/// The flag stays up, as it may also stand for something that only the engine knows of.
pub(crate) fn handle_interrupts() -> Result<()> {
    if !is_interrupted() {
        return Ok(());
    }
    fatal::check_memory();
    // SAFETY: `timed_out` is a flag like the one above. Our method is the running frame, and the caller holds no lock,
    // as for any call into PHP.
    unsafe {
        let globals = sys::ext_php_rs_executor_globals();
        if AtomicBool::from_ptr((&raw mut (*globals).timed_out).cast()).load(Relaxed) {
            fatal::unwinding(|| zend_timeout());
        }
        if let Some(interrupt) = zend_interrupt_function {
            fatal::unwinding(|| interrupt((*globals).current_execute_data));
        }
    }
    Error::unless_thrown(())
}

/// Has the functions run around every fork of this process. `in_child` may do only what a signal handler may.
pub(crate) fn on_fork(before: extern "C" fn(), in_parent: extern "C" fn(), in_child: extern "C" fn()) {
    // SAFETY: the library is never unloaded, so the functions stay valid.
    unsafe { pthread_atfork(Some(before), Some(in_parent), Some(in_child)) };
}

/// Whether the request is opcache's preloading, which runs in the process that will fork the workers.
pub(crate) fn is_preloading() -> bool {
    // SAFETY: it only reads a flag.
    unsafe { php_during_module_startup() != 0 }
}

/// Raises PHP's own warning if it does not.
pub(crate) fn open_basedir_allows(path: &Path) -> bool {
    // SAFETY: it only reads the string.
    CString::new(path.as_os_str().as_bytes()).is_ok_and(|path| unsafe { php_check_open_basedir(path.as_ptr()) == 0 })
}
