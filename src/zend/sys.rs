//! The engine's C interface: the bindings that ext-php-rs generates, and the symbols that it leaves out.

use std::ffi::{c_char, c_int, c_void};

pub(super) use ext_php_rs::ffi::*;

pub(super) const SUCCESS: c_int = 0;
pub(super) const FAILURE: c_int = -1;

pub(super) const ACC_FINAL: u32 = 1 << 5;
pub(super) const GC_NOT_COLLECTABLE: u32 = 1 << 4;
pub(super) const GC_PERSISTENT: u32 = 1 << 7;
/// The bits that are set while the cycle collector has a value on its list.
pub(super) const GC_INFO: u32 = !0 << 10;
pub(super) const OBJECT_WEAKLY_REFERENCED: u32 = 1 << 7;
pub(super) const OBJECT_DESTRUCTOR_CALLED: u32 = 1 << 8;
pub(super) const HASH_FLAG_PACKED: u32 = 1 << 2;
pub(super) const CALL_HAS_EXTRA_NAMED_PARAMS: u32 = 1 << 27;
pub(super) const ATTRIBUTE_PERSISTENT: u32 = 1;
/// `ini_set()`, and `.htaccess` or `.user.ini`.
pub(super) const INI_STAGES_OF_PROGRAMS: c_int = 1 << 4 | 1 << 5;
/// What `compare` returns to make `==`, `<` and `>` all false.
pub(super) const UNCOMPARABLE: c_int = 1;

#[repr(C)]
pub(super) struct GcBuffer {
    pub(super) cur: *mut zval,
    pub(super) end: *mut zval,
    pub(super) start: *mut zval,
}

unsafe extern "C" {
    pub(super) fn object_init_ex(target: *mut zval, class: *mut zend_class_entry) -> c_int;
    pub(super) fn zend_add_attribute(
        attributes: *mut *mut HashTable,
        name: *mut zend_string,
        argument_count: u32,
        flags: u32,
        offset: u32,
        line: u32,
    ) -> *mut c_void;
    pub(super) fn zend_compare(left: *mut zval, right: *mut zval) -> c_int;
    pub(super) fn zend_error(level: c_int, format: *const c_char, ...);
    pub(super) fn zend_get_gc_buffer_create() -> *mut GcBuffer;
    pub(super) fn zend_get_gc_buffer_grow(buffer: *mut GcBuffer);
    pub(super) fn zend_hash_real_init_packed(table: *mut HashTable);
    pub(super) fn _zend_handle_numeric_str_ex(key: *const c_char, length: usize, index: *mut zend_ulong) -> bool;
    pub(super) fn zend_iterator_init(iterator: *mut zend_object_iterator);
    pub(super) fn zend_iterator_dtor(iterator: *mut zend_object_iterator);
    pub(super) fn zend_parse_arg_bool_slow(argument: *mut zval, result: *mut bool, number: u32) -> bool;
    pub(super) fn zend_parse_arg_double_slow(argument: *mut zval, result: *mut f64, number: u32) -> bool;
    pub(super) fn zend_parse_arg_long_slow(argument: *mut zval, result: *mut zend_long, number: u32) -> bool;
    pub(super) fn zend_parse_arg_str_slow(argument: *mut zval, result: *mut *mut zend_string, number: u32) -> bool;
    pub(super) fn zend_std_cast_object_tostring(object: *mut zend_object, result: *mut zval, to: c_int) -> c_int;
    pub(super) fn zend_unregister_ini_entries(module_number: c_int);
    pub(super) fn zend_update_property(
        scope: *mut zend_class_entry,
        object: *mut zend_object,
        name: *const c_char,
        length: usize,
        value: *mut zval,
    );
    pub(super) fn zval_get_double_func(value: *mut zval) -> f64;
    pub(super) fn zval_try_get_string_func(value: *mut zval) -> *mut zend_string;
    pub(super) fn display_ini_entries(module: *mut zend_module_entry);
}

/// Allocates from the request's heap. Past `memory_limit` it does not return.
#[inline]
pub(super) fn emalloc(size: usize) -> *mut u8 {
    // SAFETY: any size may be asked for; the layer is only entered on a PHP thread.
    unsafe {
        #[cfg(not(php_debug))]
        return _emalloc(size).cast();
        #[cfg(php_debug)]
        return _emalloc(size, c"rust".as_ptr(), 0, std::ptr::null(), 0).cast();
    }
}

/// # Safety
/// `block` came from [`emalloc`] in this request and is not used again.
#[inline]
pub(super) unsafe fn efree(block: *mut u8) {
    // SAFETY: the caller's promise.
    unsafe {
        #[cfg(not(php_debug))]
        _efree(block.cast());
        #[cfg(php_debug)]
        _efree(block.cast(), c"rust".as_ptr(), 0, std::ptr::null(), 0);
    }
}

pub(super) fn exception_is_pending() -> bool {
    // SAFETY: the executor's globals exist on every PHP thread.
    unsafe { !(*ext_php_rs_executor_globals()).exception.is_null() }
}

/// Finds a class of PHP's or of ours. A wrong name is a mistake in our source.
pub(super) fn class_named(name: &str) -> *mut zend_class_entry {
    // SAFETY: the class table exists from before module start-up, and the name is read within its length.
    let class = unsafe {
        zend_hash_str_find_ptr_lc((*ext_php_rs_compiler_globals()).class_table, name.as_ptr().cast(), name.len())
    };
    assert!(!class.is_null(), "class {name} is not registered");
    class.cast()
}

/// A string that lives as long as the module. For module start-up only.
pub(super) fn permanent_string(text: &str) -> *mut zend_string {
    // SAFETY: the engine sets this function before it starts modules, and copies the bytes.
    unsafe { zend_string_init_interned.expect("set by the engine")(text.as_ptr().cast(), text.len(), true) }
}
