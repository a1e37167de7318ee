//! Any PHP value.

use std::{
    borrow::Cow,
    mem::{self, MaybeUninit},
    ptr,
};

use super::{Array, ArrayBuilder, Class, Error, Obj, Object, Owned, Result, Str, sys};

/// A PHP value, owning one reference to what it points at. It is never a PHP reference (`&$x`): those are followed
/// where values enter the layer.
///
/// It has the engine's layout, with padding for the last word. As two plain numbers it travels in registers, where the
/// engine's unions would be copied through memory, at several times the cost of decoding a cell.
#[repr(C)]
pub(crate) struct Zval {
    value: MaybeUninit<*mut ()>,
    type_info: u32,
}

const _: () = assert!(size_of::<Zval>() == size_of::<sys::zval>());

/// A [`Zval`] taken apart for matching.
#[derive(Clone, Copy)]
pub(crate) enum Kind<'a> {
    Null,
    Bool(bool),
    Long(i64),
    Double(f64),
    String(&'a Str),
    Array(&'a Array),
    Object(&'a Object),
    Resource,
}

impl Zval {
    pub(crate) const NULL: Self = Self::scalar(sys::IS_NULL, sys::zend_value { lval: 0 });

    /// A null that can be borrowed for any length of time.
    #[inline]
    pub(crate) fn null_ref<'a>() -> &'a Self {
        const NULL: &Zval = &Zval::NULL;
        NULL
    }

    #[inline]
    const fn scalar(type_info: u32, value: sys::zend_value) -> Self {
        // SAFETY: they have one size, and any bytes will do for the result.
        Self { value: unsafe { mem::transmute::<sys::zend_value, MaybeUninit<*mut ()>>(value) }, type_info }
    }

    /// # Safety
    /// `value` is of the type that `type_info` names, and the zval takes over one reference to it.
    #[inline]
    pub(super) unsafe fn from_parts(type_info: u32, value: sys::zend_value) -> Self {
        Self::scalar(type_info, value)
    }

    /// Borrows a value of the engine's. What a PHP reference points at is copied, since PHP code can replace it.
    ///
    /// # Safety
    /// `value` stays alive and unchanged for `'a`.
    #[inline]
    pub(super) unsafe fn follow<'a>(value: *const sys::zval) -> Cow<'a, Self> {
        // SAFETY: the caller's promise; the type is checked before the union is read.
        unsafe {
            let borrowed = &*value.cast::<Self>();
            if borrowed.type_code() == sys::IS_REFERENCE {
                Cow::Owned((*(&raw const (*(*value).value.ref_).val).cast::<Self>()).clone())
            } else {
                Cow::Borrowed(borrowed)
            }
        }
    }

    /// Moves the value into a slot of the engine's, whose last word (a hash chain, say) is not ours to write.
    ///
    /// # Safety
    /// `slot` is writable and holds nothing that needs releasing.
    #[inline]
    pub(super) unsafe fn write_to(self, slot: *mut sys::zval) {
        let this = mem::ManuallyDrop::new(self);
        // SAFETY: the caller's promise.
        unsafe {
            (*slot.cast::<Self>()).value = this.value;
            (*slot.cast::<Self>()).type_info = this.type_info;
        }
    }

    /// For engine functions that only read.
    #[inline]
    pub(super) fn as_ptr(&self) -> *mut sys::zval {
        ptr::from_ref(self).cast_mut().cast()
    }

    #[inline]
    pub(super) fn as_mut_ptr(&mut self) -> *mut sys::zval {
        ptr::from_mut(self).cast()
    }

    #[inline]
    pub(super) fn type_code(&self) -> u32 {
        self.type_info & 0xff
    }

    #[inline]
    pub(super) fn is_counted(&self) -> bool {
        self.type_info & 0xff00 != 0
    }

    /// The string, array or object, if it is of this type and this is the only reference to it.
    #[inline(always)]
    pub(super) fn unshared(&self, type_info: u32) -> Option<*mut sys::zend_refcounted> {
        // SAFETY: the type is checked first, and a counted value starts with its header.
        unsafe {
            let counted = (self.type_info == type_info).then(|| (*self.as_ptr()).value.counted)?;
            ((*counted).gc.refcount == 1).then_some(counted)
        }
    }

    #[inline]
    pub(crate) fn kind(&self) -> Kind<'_> {
        // SAFETY: the type says which member is set, and our reference keeps what it points at alive.
        unsafe {
            let value = &(*self.as_ptr()).value;
            match self.type_code() {
                sys::IS_UNDEF | sys::IS_NULL => Kind::Null,
                sys::IS_FALSE => Kind::Bool(false),
                sys::IS_TRUE => Kind::Bool(true),
                sys::IS_LONG => Kind::Long(value.lval),
                sys::IS_DOUBLE => Kind::Double(value.dval),
                sys::IS_STRING => Kind::String(Str::from_ptr(value.str_)),
                sys::IS_ARRAY => Kind::Array(Array::from_ptr(value.arr)),
                sys::IS_OBJECT => Kind::Object(Object::from_ptr(value.obj)),
                _ => Kind::Resource,
            }
        }
    }

    #[inline]
    pub(crate) fn is_null(&self) -> bool {
        matches!(self.kind(), Kind::Null)
    }

    #[inline]
    pub(crate) fn as_long(&self) -> Option<i64> {
        if let Kind::Long(number) = self.kind() { Some(number) } else { None }
    }

    #[inline]
    pub(crate) fn as_string(&self) -> Option<&Str> {
        if let Kind::String(string) = self.kind() { Some(string) } else { None }
    }

    /// The text of a string that is valid UTF-8.
    #[inline]
    pub(crate) fn as_str(&self) -> Option<&str> {
        self.as_string()?.to_str()
    }

    #[inline]
    pub(crate) fn as_array(&self) -> Option<&Array> {
        if let Kind::Array(array) = self.kind() { Some(array) } else { None }
    }

    #[inline]
    pub(crate) fn as_object(&self) -> Option<&Object> {
        if let Kind::Object(object) = self.kind() { Some(object) } else { None }
    }

    /// The object, if it is a constructed `T`.
    #[inline]
    pub(crate) fn downcast<T: Class>(&self) -> Option<&Obj<T>> {
        self.as_object()?.downcast()
    }

    /// PHP's `(bool)`.
    pub(crate) fn to_bool(&self) -> bool {
        // SAFETY: it only reads a valid zval. It returns an int before PHP 8.4, and a bool from then on.
        unsafe { i64::from(sys::zend_is_true(self.as_ptr())) != 0 }
    }

    /// PHP's `(float)`.
    pub(crate) fn to_double(&self) -> Result<f64> {
        // SAFETY: it only reads a valid zval.
        Error::unless_thrown(unsafe { sys::zval_get_double_func(self.as_ptr()) })
    }

    /// PHP's `(string)`.
    pub(crate) fn to_php_string(&self) -> Result<Owned<Str>> {
        // SAFETY: it only reads a valid zval, and returns a new reference, or null after throwing.
        unsafe {
            let string = super::fatal::unwinding(|| sys::zval_try_get_string_func(self.as_ptr()));
            if string.is_null() { Err(Error::pending()) } else { Ok(Owned::from_raw(string.cast())) }
        }
    }

    /// PHP's `==`.
    pub(crate) fn loosely_equals(&self, other: &Self) -> Result<bool> {
        // SAFETY: it only reads two valid zvals.
        Error::unless_thrown(unsafe { sys::zend_compare(self.as_ptr(), other.as_ptr()) } == 0)
    }

    /// The type as `get_debug_type()` names it, which gives away nothing of the value.
    pub(crate) fn type_name(&self) -> Cow<'_, str> {
        Cow::Borrowed(match self.kind() {
            Kind::Null => "null",
            Kind::Bool(_) => "bool",
            Kind::Long(_) => "int",
            Kind::Double(_) => "float",
            Kind::String(_) => "string",
            Kind::Array(_) => "array",
            Kind::Object(object) => return object.class_name(),
            Kind::Resource => "resource",
        })
    }
}

impl Default for Zval {
    fn default() -> Self {
        Self::NULL
    }
}

impl Clone for Zval {
    #[inline]
    fn clone(&self) -> Self {
        if self.is_counted() {
            // SAFETY: a counted value starts with its header.
            unsafe { (*(*self.as_ptr()).value.counted).gc.refcount += 1 };
        }
        Self { value: self.value, type_info: self.type_info }
    }
}

impl Drop for Zval {
    #[inline]
    fn drop(&mut self) {
        #[inline(never)]
        fn release(value: MaybeUninit<*mut ()>, type_info: u32) {
            // SAFETY: gives up the reference that the caller owned.
            unsafe { sys::zval_ptr_dtor(mem::ManuallyDrop::new(Zval { value, type_info }).as_mut_ptr()) };
        }
        if self.is_counted() {
            // SAFETY: a counted value starts with its header. As in the engine's `i_zval_ptr_dtor`, counting down is
            // all there is to do unless the value is to be freed or put on the collector's list.
            unsafe {
                let header = &raw mut (*(*self.as_ptr()).value.counted).gc;
                if (*header).refcount > 1 && (*header).u.type_info & (sys::GC_NOT_COLLECTABLE | sys::GC_INFO) != 0 {
                    (*header).refcount -= 1;
                } else {
                    release(self.value, self.type_info);
                }
            }
        }
    }
}

macro_rules! conversions {
    ($($source:ty => |$value:pat_param| $zval:expr;)*) => {$(
        impl From<$source> for Zval {
            #[inline]
            fn from($value: $source) -> Self {
                $zval
            }
        }
    )*};
}

conversions! {
    () => |()| Self::NULL;
    bool => |flag| Self::scalar(if flag { sys::IS_TRUE } else { sys::IS_FALSE }, sys::zend_value { lval: 0 });
    i64 => |lval| Self::scalar(sys::IS_LONG, sys::zend_value { lval });
    i32 => |number| i64::from(number).into();
    u32 => |number| i64::from(number).into();
    u16 => |number| i64::from(number).into();
    usize => |count| i64::try_from(count).unwrap_or(i64::MAX).into();
    f64 => |dval| Self::scalar(sys::IS_DOUBLE, sys::zend_value { dval });
    &[u8] => |bytes| Str::new(bytes).into();
    &str => |text| Str::new(text).into();
    String => |text| Str::new(text).into();
    &Str => |string| string.share().into();
    &Array => |array| array.share().into();
    &Object => |object| object.share().into();
    &Zval => |value| value.clone();
    Cow<'_, Zval> => |value| value.into_owned();
    ArrayBuilder => |array| array.finish().into();
}

impl<T: Into<Zval>> From<Option<T>> for Zval {
    #[inline]
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::NULL, Into::into)
    }
}

/// Makes a new object.
impl<T: Class> From<T> for Zval {
    #[inline]
    fn from(state: T) -> Self {
        Obj::new(state).into()
    }
}

impl<T: Class> From<&Obj<T>> for Zval {
    #[inline]
    fn from(object: &Obj<T>) -> Self {
        object.share().into()
    }
}
