//! Signals, time limits and forks.

use std::{
    ffi::c_int,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use super::{Error, Result, sys};

unsafe extern "C" {
    static zend_interrupt_function: Option<unsafe extern "C" fn(frame: *mut sys::zend_execute_data)>;

    fn zend_timeout() -> !;
    fn pthread_atfork(
        prepare: Option<extern "C" fn()>,
        parent: Option<extern "C" fn()>,
        child: Option<extern "C" fn()>,
    ) -> c_int;
}

/// Does what the engine does between two instructions when a signal has come: runs the program's handlers, or ends a
/// request that is over its time limit, in which case it does not return.
pub(crate) fn handle_interrupts() -> Result<()> {
    // SAFETY: both flags are one byte in every version of PHP, and signal handlers only store to them. Our method is
    // the running frame, and the caller holds no lock, as for any call into PHP.
    unsafe {
        let globals = sys::ext_php_rs_executor_globals();
        if !AtomicBool::from_ptr((&raw mut (*globals).vm_interrupt).cast()).swap(false, Relaxed) {
            return Ok(());
        }
        if AtomicBool::from_ptr((&raw mut (*globals).timed_out).cast()).load(Relaxed) {
            zend_timeout();
        }
        if let Some(interrupt) = zend_interrupt_function {
            interrupt((*globals).current_execute_data);
        }
    }
    Error::unless_thrown(())
}

/// Has `in_child` run in every child of this process, where it may do only what a signal handler may.
pub(crate) fn on_fork(in_child: extern "C" fn()) {
    // SAFETY: the library is never unloaded, so the function stays valid.
    unsafe { pthread_atfork(None, None, Some(in_child)) };
}
