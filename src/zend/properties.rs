//! Read-only properties that are computed from an object's state, for dumps, casts to array, JSON and `->name`.

use std::{
    ffi::{c_int, c_void},
    mem::ManuallyDrop,
    ptr,
};

use super::{ArrayBuilder, Class, Error, Key, Obj, Object, Str, error, handlers::Hooks, sys};

pub(super) fn install<T: Class>(table: &mut sys::zend_object_handlers) {
    table.get_properties = Some(refresh::<T>);
    table.read_property = Some(read::<T>);
    table.has_property = Some(has::<T>);
    table.write_property = Some(write);
    table.unset_property = Some(unset);
    table.get_property_ptr_ptr = Some(no_address);
}

/// Brings the object's property table up to date. It is updated in place, because `foreach` asks for it at every
/// step and starts over when it gets another.
unsafe extern "C" fn refresh<T: Class>(object: *mut sys::zend_object) -> *mut sys::HashTable {
    // SAFETY: the handler is installed for constructed objects of `T` only. The table is made ours alone before it
    // is written, and takes over the reference of each value.
    unsafe {
        let compute = Hooks::<T>::of_class().properties;
        let fresh = compute.and_then(|compute| error::or_throw(|| compute(Obj::<T>::from_ptr(object))));
        let table = &raw mut (*object).properties;
        if (*table).is_null() {
            // A new array serves as it is. A shared one is copied, since the table is written in place.
            let fresh = fresh.unwrap_or_else(|| ArrayBuilder::with_capacity(0).finish());
            *table = if (*fresh.as_ptr()).gc.refcount == 1 {
                fresh.into_raw().cast()
            } else {
                sys::zend_array_dup(fresh.as_ptr())
            };
            return *table;
        }
        if (**table).gc.refcount > 1 {
            let shared = table.replace(sys::zend_array_dup(*table));
            (*shared).gc.refcount -= 1;
        }
        for (key, value) in fresh.iter().flat_map(|fresh| fresh.iter()) {
            if let Key::Name(name) = key {
                sys::zend_hash_update(*table, name.as_ptr(), ManuallyDrop::new(value.into_owned()).as_mut_ptr());
            }
        }
        *table
    }
}

unsafe extern "C" fn read<T: Class>(
    object: *mut sys::zend_object,
    name: *mut sys::zend_string,
    mode: c_int,
    _cache: *mut *mut c_void,
    result: *mut sys::zval,
) -> *mut sys::zval {
    // SAFETY: the engine's arguments. Given no cache slot, the engine cannot bypass this handler the next time.
    unsafe {
        if mode != sys::BP_VAR_R as c_int && mode != sys::BP_VAR_IS as c_int {
            return write(object, name, result, ptr::null_mut());
        }
        refresh::<T>(object);
        sys::zend_std_read_property(object, name, mode, ptr::null_mut(), result)
    }
}

unsafe extern "C" fn has<T: Class>(
    object: *mut sys::zend_object,
    name: *mut sys::zend_string,
    check: c_int,
    _cache: *mut *mut c_void,
) -> c_int {
    // SAFETY: as in `read`.
    unsafe {
        refresh::<T>(object);
        sys::zend_std_has_property(object, name, check, ptr::null_mut())
    }
}

unsafe extern "C" fn write(
    object: *mut sys::zend_object,
    name: *mut sys::zend_string,
    _value: *mut sys::zval,
    cache: *mut *mut c_void,
) -> *mut sys::zval {
    // SAFETY: the engine's arguments; its own handlers return the same slot after refusing.
    unsafe {
        unset(object, name, cache);
        &raw mut (*sys::ext_php_rs_executor_globals()).uninitialized_zval
    }
}

unsafe extern "C" fn unset(object: *mut sys::zend_object, name: *mut sys::zend_string, _cache: *mut *mut c_void) {
    // SAFETY: the engine's arguments.
    let (class, name) = unsafe { (Object::from_ptr(object).class_name(), Str::from_ptr(name).to_string_lossy()) };
    Error::new("Error", format!("Cannot modify {class}::${name}: its properties are read-only")).throw();
}

/// Makes the engine fall back on `read` and `write`.
unsafe extern "C" fn no_address(
    _object: *mut sys::zend_object,
    _name: *mut sys::zend_string,
    _mode: c_int,
    _cache: *mut *mut c_void,
) -> *mut sys::zval {
    ptr::null_mut()
}
