//! A program's own classes: finding them, and making and filling their objects.

use std::{
    borrow::Cow,
    ptr::{self, NonNull},
};

use super::{Array, Error, Object, Result, Str, Zval, fatal, sys};

unsafe extern "C" {
    fn zend_update_property_ex(
        scope: *mut sys::zend_class_entry,
        object: *mut sys::zend_object,
        name: *mut sys::zend_string,
        value: *mut sys::zval,
    );
}

/// A class, interface or enum. Like a PHP value, it lives no longer than its request.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct ClassRef(NonNull<sys::zend_class_entry>);

impl ClassRef {
    /// Runs the autoloaders if need be.
    pub(crate) fn find(name: &Str) -> Result<Option<Self>> {
        // SAFETY: it only reads the name, and returns a linked class or null.
        let class = fatal::unwinding(|| unsafe { sys::zend_lookup_class_ex(name.as_ptr(), ptr::null_mut(), 0) });
        Error::unless_thrown(NonNull::new(class).map(Self))
    }

    fn entry(&self) -> &sys::zend_class_entry {
        // SAFETY: classes are freed only after the request's last value.
        unsafe { self.0.as_ref() }
    }

    pub(crate) fn name(&self) -> &Str {
        // SAFETY: a class keeps its name.
        unsafe { Str::from_ptr(self.entry().name) }
    }

    /// The name for a message. An anonymous class has its file's path after a NUL.
    pub(crate) fn shown_name(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.name().bytes().split(|&byte| byte == 0).next().unwrap_or_default())
    }

    /// Whether it is this class, or extends or implements it.
    pub(crate) fn is_a(self, other: Self) -> bool {
        // SAFETY: both classes are live.
        self == other || unsafe { sys::instanceof_function_slow(self.0.as_ptr(), other.0.as_ptr()) }
    }

    pub(crate) fn is_backed_enum(self) -> bool {
        self.entry().ce_flags & sys::ZEND_ACC_ENUM != 0 && self.entry().enum_backing_type != sys::IS_UNDEF
    }

    /// Whether it is written in PHP, and can have objects made of it.
    pub(crate) fn is_concrete_user_class(self) -> bool {
        const USER_CLASS: u8 = 2;
        const NOT_CONCRETE: u32 =
            sys::ZEND_ACC_INTERFACE | sys::ZEND_ACC_TRAIT | sys::ZEND_ACC_ENUM | sys::ZEND_ACC_ABSTRACT;
        self.entry().type_ as u8 == USER_CLASS && self.entry().ce_flags & NOT_CONCRETE == 0
    }

    /// `new`, whatever the constructor's visibility.
    pub(crate) fn instantiate(self, positional: &[Zval], named: Option<&Array>) -> Result<Zval> {
        let (class, constructor) = (self.0.as_ptr(), self.entry().constructor);
        let mut object = Zval::NULL;
        // SAFETY: the constructor is only called on an object that was made, and the engine copies its arguments.
        unsafe {
            if sys::object_init_ex(object.as_mut_ptr(), class) == sys::SUCCESS && !constructor.is_null() {
                let (this, arguments) = ((*object.as_ptr()).value.obj, positional.as_ptr().cast_mut().cast());
                let (count, named) = (positional.len() as u32, named.map_or(ptr::null_mut(), Array::as_ptr));
                fatal::unwinding(|| {
                    sys::zend_call_known_function(constructor, this, class, ptr::null_mut(), count, arguments, named)
                });
                if sys::exception_is_pending() {
                    // As after `new`, an object whose constructor threw is not destructed.
                    (*this).gc.u.type_info |= sys::OBJECT_DESTRUCTOR_CALLED;
                }
            }
        }
        Error::unless_thrown(object)
    }

    /// `$object->name = $value`, as code inside this class would do it.
    pub(crate) fn assign(self, object: &Object, name: &Str, value: &Zval) -> Result<()> {
        // SAFETY: all four are live, and the engine copies the value.
        fatal::unwinding(|| unsafe {
            zend_update_property_ex(self.0.as_ptr(), object.as_ptr(), name.as_ptr(), value.as_ptr())
        });
        Error::unless_thrown(())
    }
}
