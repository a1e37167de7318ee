//! Declaring classes and interfaces, during module start-up.

use std::{ffi::c_int, mem, ptr};

use super::{
    Args, Array, Class, Comparison, Dimensions, Iterable, Obj, Object, Owned, Result, Str, Tracer, Zval,
    handlers::{self, Hooks},
    iterator,
    method::{self, Method},
    object::Registered,
    sys,
};

const PUBLIC: u32 = sys::ZEND_ACC_PUBLIC;

/// The "state" of interfaces, abstract classes and exceptions, whose objects are ordinary PHP ones.
pub(crate) struct Plain;

/// A class being declared. Parents and interfaces go by name, and must be registered first.
///
/// A signature reads like PHP without the `$`: `get(name, timeout = null, ...more): bool`. A `#` before a parameter
/// keeps its value out of traces. A default is a PHP expression, which PHP passes when a call with named arguments
/// skips the parameter; `UNKNOWN` forbids that. Bodies are functions, or closures that capture nothing.
#[must_use]
pub(crate) struct ClassBuilder<T> {
    name: &'static str,
    flags: u32,
    parent: Option<&'static str>,
    interfaces: Vec<&'static str>,
    methods: Vec<Method>,
    constants: Vec<(String, Constant)>,
    private_properties: Vec<&'static str>,
    hooks: Option<Hooks<T>>,
    install_dimensions: Option<fn(&mut sys::zend_object_handlers)>,
    get_iterator: Option<GetIterator>,
}

type GetIterator =
    unsafe extern "C" fn(*mut sys::zend_class_entry, *mut sys::zval, c_int) -> *mut sys::zend_object_iterator;

enum Constant {
    Long(i64),
    String(String),
}

impl<T> ClassBuilder<T> {
    fn declare(name: &'static str, flags: u32) -> Self {
        Self {
            name,
            flags,
            parent: None,
            interfaces: Vec::new(),
            methods: Vec::new(),
            constants: Vec::new(),
            private_properties: Vec::new(),
            hooks: None,
            install_dimensions: None,
            get_iterator: None,
        }
    }

    pub(crate) fn extends(mut self, parent: &'static str) -> Self {
        self.parent = Some(parent);
        self
    }

    /// Also what one interface does to another.
    pub(crate) fn implements(mut self, interface: &'static str) -> Self {
        self.interfaces.push(interface);
        self
    }

    pub(crate) fn constant(mut self, name: &str, value: i64) -> Self {
        self.constants.push((name.to_owned(), Constant::Long(value)));
        self
    }

    pub(crate) fn string_constant(mut self, name: &str, value: &str) -> Self {
        self.constants.push((name.to_owned(), Constant::String(value.to_owned())));
        self
    }

    pub(crate) fn static_method<F, R>(self, signature: &str, body: F) -> Self
    where
        F: Fn(Args<'_>) -> Result<R> + Copy + 'static,
        R: Into<Zval>,
    {
        self.add(signature, PUBLIC | sys::ZEND_ACC_STATIC, method::entry_point(body))
    }

    /// Makes `new` fail outside the class.
    pub(crate) fn private_constructor(self) -> Self {
        self.add("__construct()", sys::ZEND_ACC_PRIVATE, method::entry_point(|_| Ok(())))
    }

    /// Applies declarations that several classes share.
    pub(crate) fn with(self, declarations: impl FnOnce(Self) -> Self) -> Self {
        declarations(self)
    }

    fn object_method<F, R>(self, signature: &str, body: F) -> Self
    where
        F: Fn(&Object, Args<'_>) -> Result<R> + Copy + 'static,
        R: Into<Zval>,
    {
        // SAFETY: the method is declared without the static flag.
        self.add(signature, PUBLIC, method::entry_point(move |args| body(unsafe { args.this() }, args)))
    }

    fn add(mut self, signature: &str, flags: u32, handler: sys::zif_handler) -> Self {
        self.methods.push(Method::new(signature, flags, handler));
        self
    }

    fn register_class(&self) -> *mut sys::zend_class_entry {
        // SAFETY: the assertion shows that this is module start-up. The engine copies the blank entry, and what it
        // goes on pointing at is kept for good.
        unsafe {
            assert!(!(*sys::ext_php_rs_executor_globals()).current_module.is_null(), "not in module start-up");
            let mut entry: sys::zend_class_entry = mem::zeroed();
            entry.name = sys::permanent_string(self.name);
            #[cfg(php83)]
            {
                entry.default_object_handlers = &raw const sys::std_object_handlers;
            }
            let functions = self.methods.iter().map(|method| method.entry).chain([mem::zeroed()]);
            entry.info.internal.builtin_functions = method::keep(functions.collect());
            let class = if self.flags & sys::ZEND_ACC_INTERFACE == 0 {
                sys::zend_register_internal_class_ex(
                    &raw mut entry,
                    self.parent.map_or(ptr::null_mut(), sys::class_named),
                )
            } else {
                sys::zend_register_internal_interface(&raw mut entry)
            };
            (*class).ce_flags |= self.flags;
            for interface in &self.interfaces {
                sys::zend_do_implement_interface(class, sys::class_named(interface));
            }
            self.declare_members(class);
            class
        }
    }

    /// # Safety
    /// `class` has just been registered from this declaration.
    unsafe fn declare_members(&self, class: *mut sys::zend_class_entry) {
        // SAFETY: the caller's promise, so every method is found. Names and values are permanent.
        unsafe {
            for (name, constant) in &self.constants {
                let mut value = match constant {
                    Constant::Long(number) => Zval::from(*number),
                    Constant::String(text) => Str::from_ptr(sys::permanent_string(text)).into(),
                };
                let name = sys::permanent_string(name);
                sys::zend_declare_class_constant_ex(class, name, value.as_mut_ptr(), PUBLIC as c_int, ptr::null_mut());
            }
            for name in &self.private_properties {
                let (null, private) = (Zval::null_ref().as_ptr(), sys::ZEND_ACC_PRIVATE as c_int);
                sys::zend_declare_property(class, name.as_ptr().cast(), name.len(), null, private);
            }
            for Method { name, sensitive, .. } in &self.methods {
                for position in sensitive {
                    let methods = &raw const (*class).function_table;
                    let function = sys::zend_hash_str_find_ptr_lc(methods, name.as_ptr().cast(), name.len());
                    let attributes = &raw mut (*function.cast::<sys::zend_function>()).common.attributes;
                    let attribute = sys::permanent_string("SensitiveParameter");
                    sys::zend_add_attribute(attributes, attribute, 0, sys::ATTRIBUTE_PERSISTENT, position + 1, 0);
                }
            }
        }
    }
}

impl ClassBuilder<Plain> {
    pub(crate) fn interface(name: &'static str) -> Self {
        Self::declare(name, sys::ZEND_ACC_INTERFACE)
    }

    pub(crate) fn abstract_class(name: &'static str) -> Self {
        Self::declare(name, sys::ZEND_ACC_ABSTRACT)
    }

    /// A class that programs may extend.
    pub(crate) fn open_class(name: &'static str) -> Self {
        Self::declare(name, 0)
    }

    pub(crate) fn final_class(name: &'static str) -> Self {
        Self::declare(name, sys::ACC_FINAL)
    }

    pub(crate) fn abstract_methods(self, signatures: &[&str]) -> Self {
        signatures.iter().fold(self, |class, signature| class.add(signature, PUBLIC | sys::ZEND_ACC_ABSTRACT, None))
    }

    /// A property that starts as null. See `Object::property` and `Error::with_property`.
    pub(crate) fn private_property(mut self, name: &'static str) -> Self {
        self.private_properties.push(name);
        self
    }

    pub(crate) fn method<F, R>(self, signature: &str, body: F) -> Self
    where
        F: Fn(&Object, Args<'_>) -> Result<R> + Copy + 'static,
        R: Into<Zval>,
    {
        self.object_method(signature, body)
    }

    pub(crate) fn register(self) {
        self.register_class();
    }
}

impl<T: Class> ClassBuilder<T> {
    /// The final class of `T`. Unless it opts in, its objects cannot be cloned or serialized.
    pub(crate) fn new() -> Self {
        Self::named(T::NAME)
    }

    /// One of a family of final classes that share `T`, and must all opt into the same handlers.
    pub(crate) fn named(name: &'static str) -> Self {
        Self::declare(name, sys::ACC_FINAL | sys::ZEND_ACC_NOT_SERIALIZABLE)
    }

    fn hook(mut self, set: impl FnOnce(&mut Hooks<T>)) -> Self {
        set(self.hooks.get_or_insert(Hooks::NONE));
        self
    }

    /// `__construct`, with these parameters. It works once per object.
    pub(crate) fn constructor<F>(self, parameters: &str, body: F) -> Self
    where
        F: Fn(Args<'_>) -> Result<T> + Copy + 'static,
    {
        self.object_method(&format!("__construct({parameters})"), move |this, args| this.construct(body(args)?))
    }

    /// Lets `new` work without a constructor.
    pub(crate) fn created_with(self, create: fn() -> T) -> Self {
        self.hook(|hooks| hooks.create = Some(create))
    }

    pub(crate) fn method<F, R>(self, signature: &str, body: F) -> Self
    where
        F: Fn(&Obj<T>, Args<'_>) -> Result<R> + Copy + 'static,
        R: Into<Zval>,
    {
        self.object_method(signature, move |this, args| body(this.constructed()?, args))
    }

    pub(crate) fn cloneable(self) -> Self
    where
        T: Clone,
    {
        self.hook(|hooks| hooks.clone = Some(T::clone))
    }

    /// `==`, `<` and the like, with any value on the other side.
    pub(crate) fn compare(self, compare: fn(&T, &Zval) -> Comparison) -> Self {
        self.hook(|hooks| hooks.compare = Some(compare))
    }

    /// `(int)` and `(float)`.
    pub(crate) fn numeric_casts(self, to_long: fn(&T) -> Result<i64>, to_double: fn(&T) -> Result<f64>) -> Self {
        self.hook(|hooks| (hooks.to_long, hooks.to_double) = (Some(to_long), Some(to_double)))
    }

    /// `__toString` and `(string)`.
    pub(crate) fn stringable(self, to_string: fn(&T) -> Owned<Str>) -> Self {
        self.hook(|hooks| hooks.to_string = Some(to_string))
            .method("__toString(): string", |this, _| Ok(Hooks::<T>::of_class().to_string.map(|cast| cast(this))))
    }

    /// The properties that dumps and JSON show, always under the same names. They are read-only, and no others can
    /// be added.
    pub(crate) fn properties(self, properties: fn(&T) -> Result<Owned<Array>>) -> Self {
        self.hook(|hooks| hooks.properties = Some(properties))
    }

    /// Needed by a class that holds values through which a program could reach the object again.
    pub(crate) fn traced(self, trace: fn(&T, &mut Tracer)) -> Self {
        self.hook(|hooks| hooks.trace = Some(trace))
    }

    /// `serialize` and `unserialize`. `restore` is given whatever the string held, and must check it.
    pub(crate) fn serializable<S, R>(mut self, save: S, restore: R) -> Self
    where
        S: Fn(&T) -> Result<Owned<Array>> + Copy + 'static,
        R: Fn(&Array) -> Result<T> + Copy + 'static,
    {
        self.flags &= !sys::ZEND_ACC_NOT_SERIALIZABLE;
        self.method("__serialize(): array", move |this, _| save(this))
            .object_method("__unserialize(data): void", move |this, args| this.construct(restore(args.array(0)?)?))
    }

    /// `Countable`.
    pub(crate) fn countable(self, count: fn(&T) -> usize) -> Self {
        self.implements("Countable")
            .hook(|hooks| hooks.count = Some(count))
            .method("count(): int", |this, _| Ok(Hooks::<T>::of_class().count.map(|count| count(this))))
    }

    /// `Iterator`, and `foreach`.
    pub(crate) fn iterable(mut self) -> Self
    where
        T: Iterable,
    {
        self.get_iterator = Some(iterator::start::<T>);
        self.implements("Iterator")
            .method("current(): mixed", |this, _| this.cursor().value(&**this))
            .method("key(): mixed", |this, _| this.cursor().key(&**this))
            .method("valid(): bool", |this, _| Ok(this.cursor().settle(&**this)?.is_some()))
            .method("next(): void", |this, _| {
                this.cursor().step();
                Ok(())
            })
            .method("rewind(): void", |this, _| {
                this.cursor().rewind();
                Ok(())
            })
    }

    /// `ArrayAccess`.
    pub(crate) fn array_access(mut self) -> Self
    where
        T: Dimensions,
    {
        self.install_dimensions = Some(handlers::install_dimensions::<T>);
        self.implements("ArrayAccess")
            .method("offsetExists(offset): bool", |this, args| T::has(this, args.get(0)))
            .method("offsetGet(offset): mixed", |this, args| T::read(this, args.get(0)))
            .method("offsetSet(offset, value): void", |this, args| T::write(this, args.get(0), args.get(1)))
            .method("offsetUnset(offset): void", |this, args| T::unset(this, args.get(0)))
    }

    pub(crate) fn register(mut self) {
        let hooks = self.hooks.take().unwrap_or(Hooks::NONE);
        let blank_handlers = handlers::blank_table::<T>();
        let mut handlers = blank_handlers;
        hooks.install(&mut handlers);
        if let Some(install) = self.install_dimensions {
            install(&mut handlers);
        }
        let mut gc_flags = 0;
        if hooks.properties.is_some() {
            self.flags |= sys::ZEND_ACC_NO_DYNAMIC_PROPERTIES;
            // Nothing can lead from such an object back to it, so the cycle collector need not keep track of it.
            gc_flags = if hooks.trace.is_none() { sys::GC_NOT_COLLECTABLE } else { 0 };
        }
        let class = self.register_class();
        // SAFETY: `register_class` has shown that this is module start-up, and returned a live class.
        unsafe {
            assert!((*class).default_properties_count == 0, "a class with state cannot inherit properties");
            (*class).__bindgen_anon_2.create_object = Some(handlers::create::<T>);
            if self.get_iterator.is_some() {
                (*class).get_iterator = self.get_iterator;
            }
            T::layout().set(Registered { class, handlers, blank_handlers, hooks, gc_flags });
        }
    }
}
