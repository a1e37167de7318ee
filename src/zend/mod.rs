//! A thin, safe layer over the Zend engine, and the only place with `unsafe` code.
//!
//! A class is a Rust type tied to a name by [`class!`] and described with a [`ClassBuilder`]:
//!
//! ```ignore
//! struct Counter(Cell<i64>);
//! zend::class!(Counter = "Example\\Counter");
//!
//! ClassBuilder::<Counter>::new()
//!     .constructor("start = 0", |args| Ok(Counter(Cell::new(args.long_or(0, 0)?))))
//!     .method("get(): int", |this, _| Ok(this.0.get()))
//!     .register();
//! ```
//!
//! The types cannot enforce three rules:
//!
//! - Any call into PHP, and dropping any PHP value, can run PHP code that calls us again. So state is reached through
//!   `&T`, and no `RefCell` stays borrowed across either.
//! - Any PHP allocation can end the request with a jump that skips destructors. So no lock is held across one.
//! - PHP values live no longer than their request, and a `Drop` does not look inside other objects: the engine frees
//!   cycles, and whatever is left when a request ends, in any order.

#![allow(unsafe_code)]

mod args;
mod array;
mod builder;
mod call;
mod class_ref;
mod date;
mod error;
mod fatal;
mod handlers;
mod iterator;
mod memory;
mod method;
mod module;
mod object;
mod owned;
mod process;
mod properties;
mod slot;
mod stream;
mod string;
mod sys;
mod template;
mod traverse;
mod zval;

pub(crate) use self::{
    args::Args,
    array::{Array, ArrayBuilder, Key},
    builder::{ClassBuilder, Plain},
    call::{call_static, instantiate, notice, precision},
    class_ref::ClassRef,
    date::date_time_immutable,
    error::{Error, Result},
    fatal::{check_memory, memory_limit, require_memory},
    handlers::{Comparison, Dimensions, Tracer},
    iterator::{Cursor, Iterable},
    memory::{PhpAllocator, PhpVec},
    module::{IniSetting, Module, request_local},
    object::{Class, Layout, Obj, Object, class},
    owned::Owned,
    process::{handle_interrupts, is_preloading, on_fork, open_basedir_allows},
    slot::Slot,
    string::Str,
    template::{Recent, Template},
    zval::{Kind, Zval},
};
