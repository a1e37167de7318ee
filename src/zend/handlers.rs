//! The handlers through which the engine frees, clones, compares, casts and indexes our objects.
//!
//! Each is installed only in the table of constructed objects of `T`, which is what makes its casts safe.

use std::{cmp::Ordering, ffi::c_int, mem, ptr};

use super::{Array, Class, Error, Obj, Owned, Result, Str, Zval, error, owned::Counted, properties, sys};

/// How an object compares with another value.
pub(crate) enum Comparison {
    Ordered(Ordering),
    /// `==`, `<` and `>` are all false.
    Unordered,
    /// PHP's own rules: unordered against another class, and otherwise compared after a cast.
    Standard,
}

/// `$object[$offset]`. The `ArrayAccess` methods do the same.
pub(crate) trait Dimensions: Class {
    fn read(this: &Obj<Self>, offset: &Zval) -> Result<Zval>;
    fn has(this: &Obj<Self>, offset: &Zval) -> Result<bool>;
    /// The offset of `$object[] = $value` is null.
    fn write(this: &Obj<Self>, offset: &Zval, value: &Zval) -> Result<()>;
    fn unset(this: &Obj<Self>, offset: &Zval) -> Result<()>;
}

/// Tells the cycle collector which values an object owns. Report each owned reference at most once.
pub(crate) struct Tracer(*mut sys::GcBuffer);

impl Tracer {
    pub(crate) fn value(&mut self, value: &Zval) {
        if value.is_counted() {
            // SAFETY: the buffer is the collector's, which only looks at the copies.
            unsafe {
                if (*self.0).cur == (*self.0).end {
                    sys::zend_get_gc_buffer_grow(self.0);
                }
                (*self.0).cur.write(value.as_ptr().read());
                (*self.0).cur = (*self.0).cur.add(1);
            }
        }
    }

    pub(crate) fn owned<T: Counted>(&mut self, value: &Owned<T>) {
        self.value(&mem::ManuallyDrop::new(value.alias()));
    }

    /// # Safety
    /// `table` and `count` are those of a `get_gc` call.
    pub(super) unsafe fn report(table: *mut *mut sys::zval, count: *mut c_int, trace: impl FnOnce(&mut Self)) {
        // SAFETY: the caller's promise; the buffer stays valid until the next `get_gc`.
        unsafe {
            let mut tracer = Self(sys::zend_get_gc_buffer_create());
            error::contain(|| trace(&mut tracer));
            *table = (*tracer.0).start;
            *count = (((*tracer.0).cur.addr() - (*tracer.0).start.addr()) / size_of::<sys::zval>()) as c_int;
        }
    }
}

type Hook<T, R> = Option<fn(&T) -> R>;

/// What a class has opted into.
pub(super) struct Hooks<T> {
    pub(super) create: Option<fn() -> T>,
    pub(super) clone: Hook<T, T>,
    pub(super) compare: Option<fn(&T, &Zval) -> Comparison>,
    pub(super) count: Hook<T, usize>,
    pub(super) properties: Hook<T, Result<Owned<Array>>>,
    pub(super) to_double: Hook<T, Result<f64>>,
    pub(super) to_long: Hook<T, Result<i64>>,
    pub(super) to_string: Hook<T, Owned<Str>>,
    pub(super) trace: Option<fn(&T, &mut Tracer)>,
}

impl<T: Class> Hooks<T> {
    pub(super) const NONE: Self = Self {
        create: None,
        clone: None,
        compare: None,
        count: None,
        properties: None,
        to_double: None,
        to_long: None,
        to_string: None,
        trace: None,
    };

    #[inline]
    pub(super) fn of_class() -> &'static Self {
        &T::layout().get().hooks
    }

    pub(super) fn install(&self, table: &mut sys::zend_object_handlers) {
        table.free_obj = Some(free::<T>);
        table.get_gc = Some(trace::<T>);
        table.cast_object = Some(cast::<T>);
        if self.clone.is_some() {
            table.clone_obj = Some(clone::<T>);
        }
        if self.compare.is_some() {
            table.compare = Some(compare::<T>);
        }
        if self.count.is_some() {
            table.count_elements = Some(count::<T>);
        }
        if self.properties.is_some() {
            properties::install::<T>(table);
        }
    }
}

/// The table of blank objects, and the base of the other one.
pub(super) fn blank_table<T: Class>() -> sys::zend_object_handlers {
    // SAFETY: the standard table is constant.
    let mut table = unsafe { sys::std_object_handlers };
    table.offset = Obj::<T>::OFFSET as c_int;
    table.clone_obj = None;
    table
}

pub(super) fn install_dimensions<T: Dimensions>(table: &mut sys::zend_object_handlers) {
    table.read_dimension = Some(read_dimension::<T>);
    table.has_dimension = Some(has_dimension::<T>);
    table.write_dimension = Some(write_dimension::<T>);
    table.unset_dimension = Some(unset_dimension::<T>);
}

pub(super) unsafe extern "C" fn create<T: Class>(class: *mut sys::zend_class_entry) -> *mut sys::zend_object {
    let state = Hooks::<T>::of_class().create.and_then(|create| error::or_throw(|| Ok(create())));
    // SAFETY: classes with state are final and declare no properties.
    unsafe { object_or_blank(class, state) }
}

/// The engine needs an object even when an exception was thrown.
unsafe fn object_or_blank<T: Class>(class: *mut sys::zend_class_entry, state: Option<T>) -> *mut sys::zend_object {
    // SAFETY: the caller passes a class that was registered for `T`; the one reference goes to the engine.
    unsafe {
        match state {
            Some(state) => (*Obj::new_in(class, state).into_raw()).as_object().as_ptr(),
            None => Obj::<T>::blank(class),
        }
    }
}

unsafe extern "C" fn free<T: Class>(object: *mut sys::zend_object) {
    // SAFETY: the engine frees an object once, when no method of it can be running.
    unsafe {
        if mem::needs_drop::<T>() {
            error::contain(|| Obj::<T>::empty(object));
        }
        // With none of these, which is usual, the standard destructor would find nothing to do.
        if !(*object).properties.is_null()
            || (*object).gc.u.type_info & sys::OBJECT_WEAKLY_REFERENCED != 0
            || (*(*object).ce).ce_flags & sys::ZEND_ACC_USE_GUARDS != 0
        {
            sys::zend_object_std_dtor(object);
        }
    }
}

unsafe extern "C" fn clone<T: Class>(object: *mut sys::zend_object) -> *mut sys::zend_object {
    // SAFETY: see the module.
    unsafe {
        let this = Obj::<T>::from_ptr(object);
        let copy = Hooks::<T>::of_class().clone.and_then(|clone| error::or_throw(|| Ok(clone(this))));
        object_or_blank((*object).ce, copy)
    }
}

unsafe extern "C" fn trace<T: Class>(
    object: *mut sys::zend_object,
    table: *mut *mut sys::zval,
    count: *mut c_int,
) -> *mut sys::HashTable {
    // SAFETY: see the module; the pointers are the collector's.
    unsafe {
        match Hooks::<T>::of_class().trace {
            Some(trace) => Tracer::report(table, count, |tracer| trace(Obj::<T>::from_ptr(object), tracer)),
            None => (*table, *count) = (ptr::null_mut(), 0),
        }
        (*object).properties
    }
}

unsafe extern "C" fn compare<T: Class>(left: *mut sys::zval, right: *mut sys::zval) -> c_int {
    // SAFETY: the engine passes two live values, of which at least one is ours.
    let (first, second) = unsafe { (Zval::follow(left), Zval::follow(right)) };
    let comparison = error::or_throw(|| {
        Ok(match (Hooks::<T>::of_class().compare, first.downcast::<T>(), second.downcast::<T>()) {
            (Some(compare), Some(this), _) => (compare(this, &second), 1),
            (Some(compare), _, Some(this)) => (compare(this, &first), -1),
            _ => (Comparison::Standard, 1),
        })
    });
    match comparison {
        Some((Comparison::Ordered(order), direction)) => order as c_int * direction,
        // PHP would compare properties, and find a blank object equal to one that was never dumped.
        Some((Comparison::Standard, _)) if first.as_object().is_none() || second.as_object().is_none() => {
            // SAFETY: as above.
            unsafe { sys::zend_std_compare_objects(left, right) }
        }
        _ => sys::UNCOMPARABLE,
    }
}

unsafe extern "C" fn cast<T: Class>(object: *mut sys::zend_object, result: *mut sys::zval, to: c_int) -> c_int {
    let hooks = Hooks::<T>::of_class();
    // SAFETY: see the module; `result` is an empty slot.
    unsafe {
        let this = Obj::<T>::from_ptr(object);
        // After an exception the engine still expects a value of the type it asked for.
        let value: Zval = match (to as u32, hooks.to_string, hooks.to_long, hooks.to_double) {
            (sys::IS_STRING, Some(cast), ..) => {
                error::or_throw(|| Ok(cast(this))).unwrap_or_else(|| Str::new("")).into()
            }
            (sys::IS_LONG, _, Some(cast), _) => error::or_throw(|| cast(this)).unwrap_or(0).into(),
            (sys::IS_DOUBLE, .., Some(cast)) => error::or_throw(|| cast(this)).unwrap_or(0.0).into(),
            _ => return sys::zend_std_cast_object_tostring(object, result, to),
        };
        value.write_to(result);
    }
    sys::SUCCESS
}

unsafe extern "C" fn count<T: Class>(object: *mut sys::zend_object, result: *mut sys::zend_long) -> c_int {
    // SAFETY: see the module.
    unsafe {
        let count =
            Hooks::<T>::of_class().count.and_then(|count| error::or_throw(|| Ok(count(Obj::<T>::from_ptr(object)))));
        *result = count.unwrap_or(0) as i64;
    }
    sys::SUCCESS
}

/// Runs `access` with the object and the offset, both kept alive whatever PHP code runs meanwhile.
#[inline]
unsafe fn with_offset<T: Class, R>(
    object: *mut sys::zend_object,
    offset: *mut sys::zval,
    access: impl FnOnce(&Obj<T>, &Zval) -> Result<R>,
) -> Option<R> {
    // SAFETY: see the module; the offset is live, or null for `$object[]`.
    let (this, offset) = unsafe {
        (
            Obj::<T>::from_ptr(object).share(),
            if offset.is_null() { Zval::NULL } else { Zval::follow(offset).into_owned() },
        )
    };
    error::or_throw(|| access(&this, &offset))
}

unsafe extern "C" fn read_dimension<T: Dimensions>(
    object: *mut sys::zend_object,
    offset: *mut sys::zval,
    mode: c_int,
    result: *mut sys::zval,
) -> *mut sys::zval {
    let quiet = mode == sys::BP_VAR_IS as c_int;
    let read = |this: &Obj<T>, offset: &Zval| {
        if quiet && !T::has(this, offset)? { Ok(Zval::NULL) } else { T::read(this, offset) }
    };
    // SAFETY: the engine's arguments; `result` is an empty slot.
    unsafe {
        let Some(value) = with_offset(object, offset, read) else { return ptr::null_mut() };
        value.write_to(result);
    }
    result
}

unsafe extern "C" fn has_dimension<T: Dimensions>(
    object: *mut sys::zend_object,
    offset: *mut sys::zval,
    must_be_true: c_int,
) -> c_int {
    let has = |this: &Obj<T>, offset: &Zval| {
        Ok::<_, Error>(T::has(this, offset)? && (must_be_true == 0 || T::read(this, offset)?.to_bool()))
    };
    // SAFETY: the engine's arguments.
    c_int::from(unsafe { with_offset(object, offset, has) } == Some(true))
}

unsafe extern "C" fn write_dimension<T: Dimensions>(
    object: *mut sys::zend_object,
    offset: *mut sys::zval,
    value: *mut sys::zval,
) {
    // SAFETY: the engine's arguments.
    unsafe {
        let value = Zval::follow(value).into_owned();
        with_offset(object, offset, |this, offset| T::write(this, offset, &value));
    }
}

unsafe extern "C" fn unset_dimension<T: Dimensions>(object: *mut sys::zend_object, offset: *mut sys::zval) {
    // SAFETY: the engine's arguments.
    unsafe { with_offset(object, offset, T::unset) };
}
