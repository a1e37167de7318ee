//! Reading what `unserialize()` hands to a class, which anybody may have written.

use std::borrow::Cow;

use crate::{
    exception::Exception,
    zend::{Array, Error, Owned, PhpAllocator, PhpVec, Result, Zval},
};

#[derive(Clone, Copy)]
pub(crate) struct Serialized<'a> {
    class: &'static str,
    data: &'a Array,
}

impl<'a> Serialized<'a> {
    pub(crate) fn new(class: &'static str, data: &'a Array) -> Self {
        Self { class, data }
    }

    pub(crate) fn optional(self, name: &str) -> Option<Cow<'a, Zval>> {
        self.data.get(name).filter(|value| !value.is_null())
    }

    pub(crate) fn get(self, name: &str) -> Result<Cow<'a, Zval>> {
        self.optional(name).ok_or_else(|| self.invalid(name))
    }

    pub(crate) fn integer<T: TryFrom<i64>>(self, name: &str) -> Result<T> {
        self.get(name)?.as_long().and_then(|number| number.try_into().ok()).ok_or_else(|| self.invalid(name))
    }

    pub(crate) fn text(self, name: &str) -> Result<String> {
        self.get(name)?.as_str().map(str::to_owned).ok_or_else(|| self.invalid(name))
    }

    pub(crate) fn array(self, name: &str) -> Result<Owned<Array>> {
        self.get(name)?.as_array().map(Array::share).ok_or_else(|| self.invalid(name))
    }

    pub(crate) fn list(self, name: &str) -> Result<PhpVec<Zval>> {
        Ok(PhpAllocator::collect(self.array(name)?.values().map(Cow::into_owned)))
    }

    pub(crate) fn invalid(self, name: &str) -> Error {
        Exception::InvalidArgument.error(format!("Cannot unserialize {}: '{name}' is missing or invalid", self.class))
    }
}
