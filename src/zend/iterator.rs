//! `foreach` over our objects, each loop with a position of its own and without a method call per step.

use std::{cell::Cell, ffi::c_int, marker::PhantomData, mem, ptr};

use super::{Class, Error, Obj, Object, Recent, Result, Tracer, Zval, error, sys};

/// Something whose elements stand at rising positions, possibly with gaps.
pub(crate) trait Iterable: Class {
    /// The position of the `Iterator` methods, which `foreach` leaves alone.
    fn cursor(&self) -> &Cursor;

    /// Gets the element at `position`, if there is one, for a subject that does not have them all at hand.
    #[inline]
    fn reach(&self, _position: usize) -> Result<()> {
        Ok(())
    }

    /// The position of the first element at or after `from`.
    fn seek(&self, from: usize) -> Option<usize>;

    /// The element at a position that `seek` has just returned.
    fn value_at(&self, position: usize) -> Result<Zval>;

    /// As `value_at`, for a subject whose elements come from a template.
    #[inline(always)]
    fn value_in_loop(&self, position: usize, _recent: &Recent) -> Result<Zval> {
        self.value_at(position)
    }

    /// The key at a position that `seek` has just returned. Without one, keys count up from 0.
    fn key_at(&self, _position: usize) -> Option<Zval> {
        None
    }
}

/// How far an iteration has come.
#[derive(Clone, Default)]
pub(crate) struct Cursor {
    position: Cell<usize>,
    steps: Cell<usize>,
}

impl Cursor {
    /// Moves on to an element if the position is in a gap. A step is then always to the next position, so that
    /// removing the current element skips no other.
    #[inline(always)]
    pub(super) fn settle(&self, subject: &impl Iterable) -> Result<Option<usize>> {
        subject.reach(self.position.get())?;
        Ok(subject.seek(self.position.get()).inspect(|&position| self.position.set(position)))
    }

    #[inline(always)]
    pub(super) fn value(&self, subject: &impl Iterable) -> Result<Zval> {
        self.settle(subject)?.map_or(Ok(Zval::NULL), |position| subject.value_at(position))
    }

    #[inline(always)]
    pub(super) fn key(&self, subject: &impl Iterable) -> Result<Zval> {
        let key = |position| subject.key_at(position).unwrap_or_else(|| self.steps.get().into());
        Ok(self.settle(subject)?.map(key).into())
    }

    #[inline]
    pub(super) fn step(&self) {
        self.position.update(|position| position + 1);
        self.steps.update(|steps| steps + 1);
    }

    pub(super) fn rewind(&self) {
        self.position.set(0);
        self.steps.set(0);
    }
}

/// One running `foreach`. The engine frees the block, which starts with its own part.
#[repr(C)]
struct Loop<T> {
    engine: sys::zend_object_iterator,
    cursor: Cursor,
    current: Cell<Zval>,
    recent: Recent,
    subject: PhantomData<T>,
}

pub(super) unsafe extern "C" fn start<T: Iterable>(
    _class: *mut sys::zend_class_entry,
    subject: *mut sys::zval,
    by_reference: c_int,
) -> *mut sys::zend_object_iterator {
    // SAFETY: the engine passes a live object of the class.
    let object = unsafe { Object::from_ptr((*subject).value.obj) };
    let subject = error::or_throw(|| match by_reference {
        0 => object.constructed::<T>(),
        _ => Err(Error::new("Error", "An iterator cannot be used with foreach by reference")),
    });
    let Some(subject) = subject else { return ptr::null_mut() };
    let this = sys::emalloc(size_of::<Loop<T>>()).cast::<Loop<T>>();
    // SAFETY: the block is large enough, and every field is written.
    unsafe {
        sys::zend_iterator_init(this.cast());
        Zval::from(subject).write_to(&raw mut (*this).engine.data);
        (*this).engine.funcs = &Loop::<T>::FUNCTIONS;
        (*this).engine.index = 0;
        (&raw mut (*this).cursor).write(Cursor::default());
        (&raw mut (*this).current).write(Cell::new(Zval::NULL));
        (&raw mut (*this).recent).write(Recent::default());
    }
    this.cast()
}

impl<T: Iterable> Loop<T> {
    const FUNCTIONS: sys::zend_object_iterator_funcs = sys::zend_object_iterator_funcs {
        dtor: Some(Self::end),
        valid: Some(Self::valid),
        get_current_data: Some(Self::value),
        get_current_key: Some(Self::key),
        move_forward: Some(Self::step),
        rewind: Some(Self::rewind),
        invalidate_current: None,
        get_gc: Some(Self::trace),
    };

    /// The loop's subject, cursor, current value and recent arrays.
    ///
    /// # Safety
    /// `iterator` came from `start::<T>`, and lives for `'a`.
    #[inline]
    unsafe fn parts<'a>(iterator: *mut sys::zend_object_iterator) -> (&'a T, &'a Cursor, &'a Cell<Zval>, &'a Recent) {
        let this = iterator.cast::<Self>();
        // SAFETY: the caller's promise; the loop holds a reference to its subject.
        unsafe { (Obj::<T>::from_ptr((*iterator).data.value.obj), &(*this).cursor, &(*this).current, &(*this).recent) }
    }

    /// Runs a step that can run PHP code, which can drop the loop. None after an exception, or if it did.
    ///
    /// # Safety
    /// `iterator` came from `start::<T>`, and is live.
    #[inline(always)]
    unsafe fn holding<R>(iterator: *mut sys::zend_object_iterator, step: impl FnOnce() -> Result<R>) -> Option<R> {
        // SAFETY: a loop is counted as an object is, and the reference taken here is given up here.
        unsafe {
            (*iterator).std.gc.refcount += 1;
            let result = error::or_throw(step);
            if (*iterator).std.gc.refcount == 1 {
                sys::zend_iterator_dtor(iterator);
                return None;
            }
            (*iterator).std.gc.refcount -= 1;
            result
        }
    }

    unsafe extern "C" fn end(iterator: *mut sys::zend_object_iterator) {
        // SAFETY: the engine ends a loop once.
        unsafe {
            drop((*iterator.cast::<Self>()).current.take());
            drop(mem::take(&mut (*iterator.cast::<Self>()).recent));
            sys::zval_ptr_dtor(&raw mut (*iterator).data);
        }
    }

    unsafe extern "C" fn valid(iterator: *mut sys::zend_object_iterator) -> c_int {
        // SAFETY: the engine passes our own iterator.
        let position = unsafe {
            let (subject, cursor, ..) = Self::parts(iterator);
            Self::holding(iterator, || cursor.settle(subject))
        };
        if position.flatten().is_some() { sys::SUCCESS } else { sys::FAILURE }
    }

    unsafe extern "C" fn value(iterator: *mut sys::zend_object_iterator) -> *mut sys::zval {
        // SAFETY: the engine passes our own iterator.
        let (subject, cursor, current, recent) = unsafe { Self::parts(iterator) };
        let fetch = || {
            current.set(match cursor.settle(subject)? {
                Some(position) => subject.value_in_loop(position, recent)?,
                None => Zval::NULL,
            });
            Ok(())
        };
        // SAFETY: as above.
        unsafe { Self::holding(iterator, fetch) }.map_or(ptr::null_mut(), |()| current.as_ptr().cast())
    }

    unsafe extern "C" fn key(iterator: *mut sys::zend_object_iterator, result: *mut sys::zval) {
        // SAFETY: the engine passes our own iterator, and an empty slot.
        unsafe {
            let (subject, cursor, ..) = Self::parts(iterator);
            Zval::NULL.write_to(result);
            Self::holding(iterator, || cursor.key(subject).map(|key| key.write_to(result)));
        }
    }

    unsafe extern "C" fn step(iterator: *mut sys::zend_object_iterator) {
        // SAFETY: the engine passes our own iterator.
        unsafe { Self::parts(iterator) }.1.step();
    }

    unsafe extern "C" fn rewind(iterator: *mut sys::zend_object_iterator) {
        // SAFETY: the engine passes our own iterator.
        unsafe { Self::parts(iterator) }.1.rewind();
    }

    unsafe extern "C" fn trace(
        iterator: *mut sys::zend_object_iterator,
        table: *mut *mut sys::zval,
        count: *mut c_int,
    ) -> *mut sys::HashTable {
        // SAFETY: the collector passes our own iterator, whose values are valid.
        unsafe {
            Tracer::report(table, count, |tracer| {
                tracer.value(&*(&raw const (*iterator).data).cast());
                tracer.value(&*(*iterator.cast::<Self>()).current.as_ptr());
                (*iterator.cast::<Self>()).recent.trace(tracer);
            });
        }
        ptr::null_mut()
    }
}
