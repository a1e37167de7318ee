//! Sockets as PHP streams.

use std::{
    ffi::{c_char, c_int},
    os::fd::{AsRawFd, IntoRawFd, OwnedFd},
    ptr,
};

use super::{Zval, sys};

unsafe extern "C" {
    /// A debug build of PHP also takes the caller's file and line, twice. Any other ignores them.
    fn _php_stream_sock_open_from_socket(
        socket: c_int,
        persistent_id: *const c_char,
        depth: c_int,
        file: *const c_char,
        line: u32,
        original_file: *const c_char,
        original_line: u32,
    ) -> *mut sys::php_stream;
}

impl Zval {
    /// A stream that takes over the socket.
    pub(crate) fn stream(socket: OwnedFd) -> Self {
        let (none, file) = (ptr::null(), c"rust".as_ptr());
        // SAFETY: the descriptor is open. The new stream's resource has one reference, which becomes ours.
        unsafe {
            let stream = _php_stream_sock_open_from_socket(socket.as_raw_fd(), none, 0, file, 0, none, 0);
            let Some(stream) = stream.as_mut() else { return Self::NULL };
            let _ = socket.into_raw_fd();
            stream.set___exposed(1);
            Self::from_parts(sys::IS_RESOURCE_EX, sys::zend_value { res: stream.res })
        }
    }

    /// Whether it is a resource that has not been closed.
    pub(crate) fn is_open_resource(&self) -> bool {
        // SAFETY: the type says which member is set.
        self.type_code() == sys::IS_RESOURCE && unsafe { (*(*self.as_ptr()).value.res).type_ } >= 0
    }
}
