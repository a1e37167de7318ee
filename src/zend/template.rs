//! Many arrays with the same keys, each made by copying one rather than by hashing and inserting.

use std::{ffi::c_char, ptr};

use super::{Array, ArrayBuilder, Owned, Result, Slot, Str, Zval, array, sys};

unsafe extern "C" {
    static zend_string_init_existing_interned:
        unsafe extern "C" fn(text: *const c_char, length: usize, permanent: bool) -> *mut sys::zend_string;

    fn zend_hash_real_init_mixed(table: *mut sys::HashTable);
}

pub(crate) struct Template {
    /// Never packed, without holes, and with null for every value.
    array: Owned<Array>,
    /// For each name, the bucket of its value. Of equal names only the last has one.
    buckets: Box<[Option<u32>]>,
    /// The keys that each copy takes a reference to: those that are not interned.
    counted_keys: Box<[*mut sys::zend_string]>,
}

impl Template {
    /// A name of digits becomes an index, as in PHP.
    pub(crate) fn new<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> Self {
        let count = names.len();
        let builder = ArrayBuilder::with_capacity(count).finish();
        let table = builder.as_ptr();
        let (mut buckets, mut counted_keys) = (vec![None; count], Vec::new());
        // SAFETY: the array is new and ours alone. It is made a hash before anything is added, and nothing is removed,
        // so its first `nNumUsed` buckets are all in use. Each holds the position of a name until it is set to null.
        unsafe {
            zend_hash_real_init_mixed(table);
            for (position, name) in names.enumerate().take(count) {
                let mut position = Zval::from(position);
                match array::as_index(name.as_bytes()) {
                    Some(index) => sys::zend_hash_index_update(table, index.cast_unsigned(), position.as_mut_ptr()),
                    None => sys::zend_hash_update(table, key(name).as_ptr(), position.as_mut_ptr()),
                };
            }
            for index in 0..(*table).nNumUsed {
                let bucket = array::data(table).add(index as usize);
                buckets[(*bucket).val.value.lval as usize] = Some(index);
                Zval::NULL.write_to(&raw mut (*bucket).val);
                let key = (*bucket).key;
                if !key.is_null() && (*key).gc.u.type_info & sys::GC_IMMUTABLE == 0 {
                    counted_keys.push(key);
                }
            }
        }
        Self { array: builder, buckets: buckets.into(), counted_keys: counted_keys.into() }
    }

    /// An array in which `write` has set a value for each name, given one of `sources` for each in their order.
    ///
    /// It is `spare`, if that has the same keys and nobody else refers to it.
    #[inline(always)]
    pub(crate) fn fill<S>(
        &self,
        spare: Zval,
        sources: impl Iterator<Item = S>,
        mut write: impl FnMut(S, Slot<'_>) -> Result<()>,
    ) -> Result<Zval> {
        let (array, data) = match self.buckets_to_reuse(&spare) {
            Some(data) => (spare, data),
            None => self.copy(),
        };
        let mut overridden = Zval::NULL;
        for (bucket, source) in self.buckets.iter().zip(sources) {
            let value = match bucket {
                // SAFETY: the bucket is in use, and nobody else has the array.
                Some(bucket) => unsafe { &mut *data.add(*bucket as usize).cast() },
                None => &mut overridden,
            };
            write(source, Slot::of(value))?;
        }
        Ok(array)
    }

    #[inline(always)]
    fn buckets_to_reuse(&self, spare: &Zval) -> Option<*mut sys::Bucket> {
        let (own, other) = (self.array.as_ptr(), spare.unshared(sys::IS_ARRAY_EX)?.cast::<sys::zend_array>());
        // SAFETY: both arrays are live, and the buckets are read only if the other is a hash with as many in use.
        unsafe {
            let count = (*own).nNumUsed;
            let is_alike = (*other).u.flags == (*own).u.flags
                && ((*other).nNumUsed, (*other).nNumOfElements) == (count, count)
                && (0..count as usize).all(|index| {
                    let (own, other) = (array::data(own).add(index), array::data(other).add(index));
                    ((*own).key, (*own).h) == ((*other).key, (*other).h)
                });
            is_alike.then(|| array::data(other))
        }
    }

    fn copy(&self) -> (Zval, *mut sys::Bucket) {
        let source = self.array.as_ptr();
        // SAFETY: a hash's block is its table of `-nTableMask` words and then its buckets. The table and the chains
        // hold positions, not addresses, so the bytes are as valid elsewhere. Null values own nothing, and the keys
        // get their references here.
        unsafe {
            let table_size = (*source).nTableMask.wrapping_neg() as usize * size_of::<u32>();
            let size_with = |buckets: u32| table_size + buckets as usize * size_of::<sys::Bucket>();
            let block = sys::emalloc(size_with((*source).nTableSize));
            let start = array::data(source).cast::<u8>().sub(table_size);
            ptr::copy_nonoverlapping(start, block, size_with((*source).nNumUsed));
            let data = block.add(table_size).cast();

            let copy = sys::emalloc(size_of::<sys::zend_array>()).cast::<sys::zend_array>();
            ptr::copy_nonoverlapping(source, copy, 1);
            #[cfg(php82)]
            let copy_data = &raw mut (*copy).__bindgen_anon_1.arData;
            #[cfg(not(php82))]
            let copy_data = &raw mut (*copy).arData;
            *copy_data = data;
            self.counted_keys.iter().for_each(|key| (**key).gc.refcount += 1);
            (Owned::<Array>::from_raw(copy.cast()).into(), data)
        }
    }
}

/// The program's own literal for a name, if it has one: looking that up in a row then compares only addresses.
fn key(name: &str) -> Owned<Str> {
    // SAFETY: the engine sets this function before any request, and it returns a reference that is ours.
    unsafe { Owned::from_raw(zend_string_init_existing_interned(name.as_ptr().cast(), name.len(), false).cast()) }
}
