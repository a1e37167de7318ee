//! Many arrays with the same keys, each made by copying one rather than by hashing and inserting.

use std::{ffi::c_char, ptr};

use super::{Array, ArrayBuilder, Owned, Result, Str, Zval, array, sys};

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

    /// A new array with one of `values` for each name, in their order.
    #[inline]
    pub(crate) fn fill(&self, values: impl Iterator<Item = Result<Zval>>) -> Result<Owned<Array>> {
        let (array, data) = self.copy();
        for (bucket, value) in self.buckets.iter().zip(values) {
            let value = value?;
            if let Some(bucket) = bucket {
                // SAFETY: the bucket is in use and holds null, as each is written once; nobody else has the array.
                unsafe { value.write_to(&raw mut (*data.add(*bucket as usize)).val) };
            }
        }
        Ok(array)
    }

    #[inline]
    fn copy(&self) -> (Owned<Array>, *mut sys::Bucket) {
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
            (Owned::from_raw(copy.cast()), data)
        }
    }
}

/// The program's own literal for a name, if it has one: looking that up in a row then compares only addresses.
fn key(name: &str) -> Owned<Str> {
    // SAFETY: the engine sets this function before any request, and it returns a reference that is ours.
    unsafe { Owned::from_raw(zend_string_init_existing_interned(name.as_ptr().cast(), name.len(), false).cast()) }
}
