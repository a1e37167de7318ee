//! Many arrays with the same keys, each made by copying one rather than by hashing and inserting.

use std::{cell::RefCell, ffi::c_char, mem, ptr};

use super::{Array, ArrayBuilder, Owned, Result, Slot, Str, Tracer, Zval, array, sys};

unsafe extern "C" {
    static zend_string_init_existing_interned:
        unsafe extern "C" fn(text: *const c_char, length: usize, permanent: bool) -> *mut sys::zend_string;

    fn zend_hash_real_init_mixed(table: *mut sys::HashTable);
}

/// The keys, each with an `S` that says how to make its value.
pub(crate) struct Template<S> {
    /// Never packed, without holes, and with null for every value.
    array: Owned<Array>,
    /// For each name, the bucket of its value. Equal names share one.
    entries: Box<[(usize, S)]>,
    /// The keys that each copy takes a reference to: those that are not interned.
    counted_keys: Box<[*mut sys::zend_string]>,
}

/// The last two arrays that a loop was given. Its variable still holds the last when the next is asked for, but the
/// one before can mostly be written over. Since they are shared while they are here, PHP cannot have changed them.
#[derive(Default)]
pub(crate) struct Recent(RefCell<Copies>);

#[derive(Default)]
struct Copies {
    original: Option<Owned<Array>>,
    last: Zval,
    before_last: Zval,
}

impl Recent {
    pub(super) fn trace(&self, tracer: &mut Tracer) {
        // While one of them is being written, neither is garbage.
        if let Ok(copies) = self.0.try_borrow() {
            tracer.value(&copies.last);
            tracer.value(&copies.before_last);
        }
    }
}

impl<S> Template<S> {
    /// A name of digits becomes an index, as in PHP.
    pub(crate) fn new<'a>(entries: impl ExactSizeIterator<Item = (&'a str, S)>) -> Self {
        let count = entries.len();
        let array = ArrayBuilder::with_capacity(count).finish();
        let (table, mut counted_keys) = (array.as_ptr(), Vec::new());
        // SAFETY: the array is new and ours alone. It is made a hash before anything is added, and nothing is removed,
        // so its first `nNumUsed` buckets are all in use, and a bucket keeps its number.
        unsafe {
            zend_hash_real_init_mixed(table);
            let place = |(name, source): (&str, S)| {
                let null = Zval::NULL;
                let value = match array::as_index(name.as_bytes()) {
                    Some(index) => sys::zend_hash_index_update(table, index.cast_unsigned(), null.as_ptr()),
                    None => sys::zend_hash_update(table, key(name).as_ptr(), null.as_ptr()),
                };
                (value.cast::<sys::Bucket>().offset_from_unsigned(array::data(table)), source)
            };
            let entries = entries.map(place).collect();
            for index in 0..(*table).nNumUsed {
                let key = (*array::data(table).add(index as usize)).key;
                if !key.is_null() && (*key).gc.u.type_info & sys::GC_IMMUTABLE == 0 {
                    counted_keys.push(key);
                }
            }
            Self { array, entries, counted_keys: counted_keys.into() }
        }
    }

    /// An array in which `write` has set a value for each name, in their order.
    #[inline(always)]
    pub(crate) fn fill(
        &self,
        recent: Option<&Recent>,
        mut write: impl FnMut(&S, Slot<'_>) -> Result<()>,
    ) -> Result<Zval> {
        // Dropping a value can run PHP code, which can step the same loop.
        let mut copies = recent.and_then(|recent| recent.0.try_borrow_mut().ok());
        let mut single = Zval::NULL;
        let array = match copies.as_deref_mut() {
            Some(copies) => copies.oldest_of(&self.array),
            None => &mut single,
        };
        let data = match array.unshared(sys::IS_ARRAY_EX) {
            // SAFETY: it is a live array.
            Some(unshared) => unsafe { array::data(unshared.cast()) },
            None => self.copy_to(array),
        };
        for (bucket, source) in &self.entries {
            // SAFETY: the array is a copy of ours, so the bucket is in use, and nobody else has it.
            write(source, Slot::of(unsafe { &mut *data.add(*bucket).cast() }))?;
        }
        Ok(array.clone())
    }

    #[inline(never)]
    fn copy_to(&self, target: &mut Zval) -> *mut sys::Bucket {
        let source = self.array.as_ptr();
        // SAFETY: a hash's block is its table of `-nTableMask` words and then its buckets. The table and the chains
        // hold positions, not addresses, so the bytes are as valid elsewhere. Null values own nothing, the keys
        // get their references here, and the header is that of a new array.
        unsafe {
            let table_size = (*source).nTableMask.wrapping_neg() as usize * size_of::<u32>();
            let size_with = |buckets: u32| table_size + buckets as usize * size_of::<sys::Bucket>();
            let block = sys::emalloc(size_with((*source).nTableSize));
            let start = array::data(source).cast::<u8>().sub(table_size);
            ptr::copy_nonoverlapping(start, block, size_with((*source).nNumUsed));
            let data = block.add(table_size).cast();

            let copy = sys::emalloc(size_of::<sys::zend_array>()).cast::<sys::zend_array>();
            ptr::copy_nonoverlapping(source, copy, 1);
            (*copy).gc.refcount = 1;
            (*copy).gc.u.type_info = sys::IS_ARRAY;
            #[cfg(php82)]
            let copy_data = &raw mut (*copy).__bindgen_anon_1.arData;
            #[cfg(not(php82))]
            let copy_data = &raw mut (*copy).arData;
            *copy_data = data;
            self.counted_keys.iter().for_each(|key| (**key).gc.refcount += 1);
            *target = Owned::<Array>::from_raw(copy.cast()).into();
            data
        }
    }
}

impl Copies {
    /// Null or an earlier copy of `original`, which from now on counts as the last.
    #[inline(always)]
    fn oldest_of(&mut self, original: &Owned<Array>) -> &mut Zval {
        if self.original.as_ref().is_none_or(|known| known.as_ptr() != original.as_ptr()) {
            *self = Self { original: Some(original.clone()), ..Self::default() };
        }
        mem::swap(&mut self.last, &mut self.before_last);
        &mut self.last
    }
}

/// The program's own literal for a name, if it has one: looking that up in a row then compares only addresses.
fn key(name: &str) -> Owned<Str> {
    // SAFETY: the engine sets this function before any request, and it returns a reference that is ours.
    unsafe { Owned::from_raw(zend_string_init_existing_interned(name.as_ptr().cast(), name.len(), false).cast()) }
}
