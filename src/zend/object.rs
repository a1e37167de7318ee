//! PHP objects, and those among them that carry Rust state.
//!
//! An object's handler table says what it is. `new` and `unserialize` make a *blank* object, whose state is not there
//! yet and whose methods throw. Its constructor writes the state and switches the table, once. So a `T` needs no empty
//! state, and one without cells is truly immutable.

use std::{
    borrow::Cow,
    cell::UnsafeCell,
    mem::{self, MaybeUninit, offset_of},
    ops::Deref,
    ptr,
};

use super::{Error, Owned, Result, Str, handlers::Hooks, memory, owned::Counted, sys};

/// Rust state behind a PHP class. Implement it with [`class!`].
pub(crate) trait Class: Sized + 'static {
    const NAME: &'static str;

    fn layout() -> &'static Layout<Self>;
}

/// Ties Rust types to the names of their PHP classes: `class!(Uuid = "Cassandra\\Uuid")`.
macro_rules! class {
    ($($state:ty = $name:expr),+ $(,)?) => {$(
        impl $crate::zend::Class for $state {
            const NAME: &'static str = $name;

            #[inline]
            fn layout() -> &'static $crate::zend::Layout<Self> {
                static LAYOUT: $crate::zend::Layout<$state> = $crate::zend::Layout::new();
                &LAYOUT
            }
        }
    )+};
}
pub(crate) use class;

/// What registering a class leaves behind for its objects.
pub(crate) struct Layout<T: Class>(UnsafeCell<Registered<T>>);

pub(super) struct Registered<T: Class> {
    pub(super) class: *mut sys::zend_class_entry,
    pub(super) handlers: sys::zend_object_handlers,
    pub(super) blank_handlers: sys::zend_object_handlers,
    pub(super) hooks: Hooks<T>,
    /// Added to each object's header.
    pub(super) gc_flags: u32,
}

// SAFETY: it holds no `T`, is written only during module start-up, on one thread, and is only read afterwards.
unsafe impl<T: Class> Sync for Layout<T> {}

impl<T: Class> Layout<T> {
    pub(crate) const fn new() -> Self {
        // SAFETY: a handler table is an integer and optional function pointers.
        let handlers = unsafe { mem::zeroed() };
        let class = ptr::null_mut();
        Self(UnsafeCell::new(Registered { class, handlers, blank_handlers: handlers, hooks: Hooks::NONE, gc_flags: 0 }))
    }

    #[inline]
    pub(super) fn get(&self) -> &Registered<T> {
        // SAFETY: see `Sync` above.
        unsafe { &*self.0.get() }
    }

    /// # Safety
    /// Only during module start-up.
    pub(super) unsafe fn set(&self, registered: Registered<T>) {
        // SAFETY: no object exists yet, and no other thread runs.
        unsafe { *self.0.get() = registered };
    }
}

/// Any PHP object: a `zend_object` up to its property slots, which need not exist.
#[repr(C, align(8))]
pub(crate) struct Object(UnsafeCell<MaybeUninit<[u8; offset_of!(sys::zend_object, properties_table)]>>, NotSend);

type NotSend = std::marker::PhantomData<*mut ()>;

// SAFETY: an `Object` is only made by casting a pointer to a `zend_object`, which starts with its header.
unsafe impl Counted for Object {
    const TYPE: u32 = sys::IS_OBJECT_EX;
}

impl Object {
    /// # Safety
    /// `object` stays alive for `'a`.
    #[inline]
    pub(super) unsafe fn from_ptr<'a>(object: *const sys::zend_object) -> &'a Self {
        // SAFETY: the caller's promise.
        unsafe { &*object.cast() }
    }

    #[inline]
    pub(super) fn as_ptr(&self) -> *mut sys::zend_object {
        self.0.get().cast()
    }

    #[inline]
    pub(super) fn class(&self) -> *mut sys::zend_class_entry {
        // SAFETY: the object is live.
        unsafe { (*self.as_ptr()).ce }
    }

    #[inline]
    fn has_handlers(&self, handlers: &sys::zend_object_handlers) -> bool {
        // SAFETY: the object is live.
        ptr::eq(unsafe { (*self.as_ptr()).handlers }, handlers)
    }

    #[inline]
    pub(crate) fn share(&self) -> Owned<Self> {
        Owned::share(self)
    }

    pub(crate) fn class_name(&self) -> Cow<'_, str> {
        // SAFETY: a class and its name outlive its objects.
        let name = unsafe { Str::from_ptr((*self.class()).name) }.bytes();
        // An anonymous class has its file's path after a NUL.
        String::from_utf8_lossy(name.split(|&byte| byte == 0).next().unwrap_or(name))
    }

    /// `instanceof`, for a class or interface of PHP's or of ours.
    pub(crate) fn is_instance_of(&self, class: &str) -> bool {
        let class = sys::class_named(class);
        // SAFETY: both classes are live.
        self.class() == class || unsafe { sys::instanceof_function_slow(self.class(), class) }
    }

    /// The object, if it is a constructed `T`.
    #[inline]
    pub(crate) fn downcast<T: Class>(&self) -> Option<&Obj<T>> {
        // SAFETY: only an `Obj<T>` with its state in place has these handlers.
        self.has_handlers(&T::layout().get().handlers).then(|| unsafe { Obj::from_ptr(self.as_ptr()) })
    }

    /// As `downcast`, for an object that is known to be of the class but may be blank.
    #[inline]
    pub(super) fn constructed<T: Class>(&self) -> Result<&Obj<T>> {
        self.downcast().ok_or_else(|| self.misuse("was not created by its constructor or by the driver"))
    }

    /// Gives a blank object its state.
    pub(super) fn construct<T: Class>(&self, state: T) -> Result<()> {
        let layout = T::layout().get();
        if !self.has_handlers(&layout.blank_handlers) {
            return Err(self.misuse("is already constructed"));
        }
        // SAFETY: only an `Obj<T>` without state has the blank handlers.
        unsafe { Obj::fill(Obj::containing(self.as_ptr()), state) };
        Ok(())
    }

    #[cold]
    fn misuse(&self, problem: &str) -> Error {
        Error::new("Cassandra\\Exception\\LogicException", format!("This {} {problem}", self.class_name()))
    }
}

/// A PHP object with its Rust state, to which it dereferences.
#[repr(C)]
pub(crate) struct Obj<T> {
    state: T,
    object: Object,
}

// SAFETY: the header is that of the object at the end.
unsafe impl<T: Class> Counted for Obj<T> {
    const TYPE: u32 = sys::IS_OBJECT_EX;

    #[inline]
    fn header(&self) -> *mut sys::zend_refcounted_h {
        self.object.as_ptr().cast()
    }
}

impl<T: Class> Obj<T> {
    pub(super) const OFFSET: usize = offset_of!(Self, object);

    #[inline]
    pub(crate) fn new(state: T) -> Owned<Self> {
        let class = T::layout().get().class;
        assert!(!class.is_null(), "class {} is not registered", T::NAME);
        // SAFETY: the class was registered for `T`.
        unsafe { Self::new_in(class, state) }
    }

    /// An object of one of the classes that were declared with `ClassBuilder::<T>::named`.
    pub(crate) fn new_as(class: &str, state: T) -> Owned<Self> {
        let class = sys::class_named(class);
        // SAFETY: the class is live; without property slots, any class fits the layout.
        unsafe {
            assert!((*class).default_properties_count == 0 && T::layout().get().handlers.free_obj.is_some());
            Self::new_in(class, state)
        }
    }

    /// # Safety
    /// As for `blank`.
    #[inline]
    pub(super) unsafe fn new_in(class: *mut sys::zend_class_entry, state: T) -> Owned<Self> {
        // SAFETY: the caller's promise; the new object has one reference, which is ours.
        unsafe {
            let this = Self::containing(Self::blank(class));
            Self::fill(this, state);
            Owned::from_raw(this)
        }
    }

    /// # Safety
    /// `T` is registered, and `class` is live and declares no properties.
    #[inline]
    pub(super) unsafe fn blank(class: *mut sys::zend_class_entry) -> *mut sys::zend_object {
        const { assert!(align_of::<T>() <= memory::ALIGNMENT) };
        // SAFETY: the block has room for the object, and for the slot in which a class with `__get` keeps its guards.
        unsafe {
            let guards = if (*class).ce_flags & sys::ZEND_ACC_USE_GUARDS == 0 { 0 } else { size_of::<sys::zval>() };
            let object = sys::emalloc(size_of::<Self>() + guards).add(Self::OFFSET).cast();
            sys::zend_object_std_init(object, class);
            (*object).handlers = &raw const T::layout().get().blank_handlers;
            object
        }
    }

    /// # Safety
    /// `this` is blank.
    #[inline]
    unsafe fn fill(this: *mut Self, state: T) {
        let layout = T::layout().get();
        // SAFETY: the caller's promise.
        unsafe {
            (&raw mut (*this).state).write(state);
            let object = (&raw mut (*this).object).cast::<sys::zend_object>();
            (*object).handlers = &raw const layout.handlers;
            (*object).gc.u.type_info |= layout.gc_flags;
        }
    }

    /// Drops the state, which leaves the object blank.
    ///
    /// # Safety
    /// `object` is a constructed `T` whose state nobody borrows.
    #[inline]
    pub(super) unsafe fn empty(object: *mut sys::zend_object) {
        // SAFETY: the caller's promise.
        unsafe {
            (*object).handlers = &raw const T::layout().get().blank_handlers;
            ptr::drop_in_place(&raw mut (*Self::containing(object)).state);
        }
    }

    #[inline]
    pub(super) fn containing(object: *mut sys::zend_object) -> *mut Self {
        object.wrapping_byte_sub(Self::OFFSET).cast()
    }

    /// # Safety
    /// `object` is a constructed `T` that stays alive for `'a`.
    #[inline]
    pub(super) unsafe fn from_ptr<'a>(object: *mut sys::zend_object) -> &'a Self {
        // SAFETY: the caller's promise.
        unsafe { &*Self::containing(object) }
    }

    #[inline]
    pub(crate) fn as_object(&self) -> &Object {
        &self.object
    }

    /// Another reference to the same object, as for `return $this`.
    #[inline]
    pub(crate) fn share(&self) -> Owned<Self> {
        Owned::share(self)
    }
}

impl<T> Deref for Obj<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.state
    }
}
