//! The module entry, the life cycle of process and request, ini settings and `phpinfo()`.

use std::{
    any::Any,
    cell::RefCell,
    ffi::{CString, c_int, c_void},
    mem::{self, ManuallyDrop},
    panic, ptr,
    rc::Rc,
};

use super::{Str, error, method, sys};
use crate::MODULE;

/// The extension, as the crate's root describes it in `MODULE`.
pub(crate) struct Module {
    pub(crate) name: &'static str,
    pub(crate) version: &'static str,
    pub(crate) settings: &'static [IniSetting],
    /// Declares the classes. Under php-fpm this runs before the workers are forked.
    pub(crate) start: fn(),
    /// Runs after a fatal error too. PHP's objects are still alive.
    pub(crate) end_request: fn(),
    /// Runs when the last of the request's code has run and its objects are gone. It may not touch PHP.
    pub(crate) after_request: fn(),
    pub(crate) end: fn(),
    /// The rows of `phpinfo()`.
    pub(crate) info: fn() -> Vec<(&'static str, String)>,
}

/// An ini setting that can be changed anywhere.
pub(crate) struct IniSetting {
    pub(crate) name: &'static str,
    pub(crate) default: &'static str,
    /// Given each value that is to take effect on this thread: at its start, from `ini_set()`, and when a request's
    /// change is undone. It is told whether the value is a program's, and says whether it accepts the value.
    pub(crate) on_change: fn(&[u8], bool) -> bool,
}

type RequestLocals = RefCell<Option<Vec<Rc<dyn Any>>>>;

thread_local! {
    /// `None` between requests. Never dropped with the thread, whose PHP heap may be gone by then.
    static REQUEST_LOCALS: ManuallyDrop<RequestLocals> =
        const { ManuallyDrop::new(RefCell::new(None)) };
}

/// The current request's one `T`, which may hold PHP values. Code that runs after the request's end, such as a
/// session handler, gets a new one each time.
pub(crate) fn request_local<T: Default + 'static>() -> Rc<T> {
    let known = REQUEST_LOCALS.with(|locals| {
        locals.borrow().iter().flatten().find(|local| local.is::<T>()).and_then(|local| local.clone().downcast().ok())
    });
    known.unwrap_or_else(|| {
        let local = Rc::new(T::default());
        REQUEST_LOCALS.with(|locals| locals.borrow_mut().as_mut().map(|locals| locals.push(local.clone())));
        local
    })
}

#[unsafe(no_mangle)]
extern "C" fn get_module() -> *mut sys::zend_module_entry {
    // SAFETY: the entry is integers and pointers that may be null.
    let mut entry: sys::zend_module_entry = unsafe { mem::zeroed() };
    entry.size = size_of::<sys::zend_module_entry>() as u16;
    entry.zend_api = sys::ZEND_MODULE_API_NO;
    entry.zend_debug = cfg!(php_debug).into();
    entry.zts = cfg!(php_zts).into();
    entry.name = method::leak(MODULE.name);
    entry.version = method::leak(MODULE.version);
    entry.module_startup_func = Some(start);
    entry.module_shutdown_func = Some(end);
    entry.request_startup_func = Some(start_request);
    entry.request_shutdown_func = Some(end_request);
    entry.post_deactivate_func = Some(after_request);
    entry.info_func = Some(info);
    // SAFETY: it returns a constant.
    entry.build_id = unsafe { sys::ext_php_rs_php_build_id() };
    method::keep(vec![entry]).cast_mut()
}

fn status(body: impl FnOnce()) -> c_int {
    if error::contain(body) { sys::SUCCESS } else { sys::FAILURE }
}

extern "C" fn start(_kind: c_int, module_number: c_int) -> c_int {
    status(|| {
        register_settings(module_number);
        (MODULE.start)();
        // From here on a panic is reported by the exception it becomes. The hook is this library's alone.
        panic::set_hook(Box::new(|_| {}));
    })
}

extern "C" fn end(_kind: c_int, module_number: c_int) -> c_int {
    // SAFETY: the settings were registered under this number.
    unsafe { sys::zend_unregister_ini_entries(module_number) };
    status(MODULE.end)
}

extern "C" fn start_request(_kind: c_int, _module_number: c_int) -> c_int {
    // Anything left over, after a fatal error in the last request's shutdown, points into a heap that is gone.
    mem::forget(REQUEST_LOCALS.with(|locals| locals.replace(Some(Vec::new()))));
    sys::SUCCESS
}

extern "C" fn end_request(_kind: c_int, _module_number: c_int) -> c_int {
    let ended = status(MODULE.end_request);
    error::contain(|| drop(REQUEST_LOCALS.with(|locals| locals.take())));
    ended
}

extern "C" fn after_request() -> c_int {
    status(MODULE.after_request)
}

unsafe extern "C" fn info(module: *mut sys::zend_module_entry) {
    let mut rows = Vec::new();
    error::contain(|| rows = (MODULE.info)());
    // SAFETY: each row is two C strings, and the module is our own.
    unsafe {
        sys::php_info_print_table_start();
        for (name, value) in rows {
            let [name, value] = [name, &value].map(|text| CString::new(text).unwrap_or_default());
            sys::php_info_print_table_row(2, name.as_ptr(), value.as_ptr());
        }
        sys::php_info_print_table_end();
        sys::display_ini_entries(module);
    }
}

fn register_settings(module_number: c_int) {
    // SAFETY: a definition is integers and pointers that may be null; an empty one ends the list.
    let empty: sys::zend_ini_entry_def = unsafe { mem::zeroed() };
    let definitions = MODULE.settings.iter().map(|setting| sys::zend_ini_entry_def {
        name: method::leak(setting.name),
        name_length: setting.name.len() as u16,
        value: method::leak(setting.default),
        value_length: setting.default.len() as u32,
        on_modify: Some(setting_changed),
        mh_arg1: ptr::from_ref(setting).cast_mut().cast(),
        modifiable: sys::PHP_INI_ALL as u8,
        ..empty
    });
    // SAFETY: this is module start-up, and the list is kept for good.
    unsafe { sys::zend_register_ini_entries(method::keep(definitions.chain([empty]).collect()), module_number) };
}

unsafe extern "C" fn setting_changed(
    _entry: *mut sys::zend_ini_entry,
    value: *mut sys::zend_string,
    setting: *mut c_void,
    _: *mut c_void,
    _: *mut c_void,
    stage: c_int,
) -> c_int {
    // SAFETY: the engine passes back the setting that it was given, and a live string or null.
    let (setting, value) = unsafe {
        (&*setting.cast::<IniSetting>(), if value.is_null() { &[][..] } else { Str::from_ptr(value).bytes() })
    };
    let mut is_accepted = false;
    error::contain(|| is_accepted = (setting.on_change)(value, stage & sys::INI_STAGES_OF_PROGRAMS != 0));
    if is_accepted { sys::SUCCESS } else { sys::FAILURE }
}
