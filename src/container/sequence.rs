//! `Collection`, `Tuple` and `UserTypeValue`, whose elements stand in a row.

use std::cell::RefCell;

use cassandra_protocol::CqlType;

use super::{
    Container, container_class,
    element::{self, Identity},
};
use crate::{
    exception::{Exception, excerpt, invalid_argument},
    serialized::Serialized,
    types::{self, DataType},
    zend::{self, Args, Array, Class, Cursor, Iterable, Key, Owned, PhpAllocator, PhpVec, Result, Slot, Zval},
};

const LIST: u8 = 0;
const TUPLE: u8 = 1;
const USER_TYPE: u8 = 2;

/// A list can grow and shrink. The others have one element, perhaps null, for each part of their type.
#[derive(Clone)]
pub(crate) struct Sequence<const KIND: u8> {
    data_type: DataType,
    elements: RefCell<PhpVec<Zval>>,
    cursor: Cursor,
}

pub(crate) type Collection = Sequence<LIST>;
pub(crate) type Tuple = Sequence<TUPLE>;
pub(crate) type UserTypeValue = Sequence<USER_TYPE>;

zend::class!(
    Collection = "Cassandra\\Collection",
    Tuple = "Cassandra\\Tuple",
    UserTypeValue = "Cassandra\\UserTypeValue",
);

impl<const KIND: u8> Sequence<KIND> {
    /// The elements fit the type already.
    #[inline]
    fn new(data_type: DataType, elements: PhpVec<Zval>) -> Self {
        Self { data_type, elements: RefCell::new(elements), cursor: Cursor::default() }
    }

    /// Puts a container into `slot`, and gives its `len` elements for the caller to set.
    #[inline(always)]
    pub(crate) fn over<'a>(slot: Slot<'a>, data_type: &DataType, len: usize) -> &'a mut [Zval]
    where
        Self: Class,
    {
        let this = slot.object_or(|| Self::new(data_type.clone(), PhpAllocator::vec(len)));
        (this.data_type, this.cursor) = (data_type.clone(), Cursor::default());
        let elements = this.elements.get_mut();
        PhpAllocator::refit(elements, len, Zval::default);
        elements
    }

    fn of_nulls(data_type: &DataType) -> Self {
        Self::new(data_type.clone(), PhpAllocator::collect(data_type.parts().iter().map(|_| Zval::NULL)))
    }

    #[inline]
    fn get(&self, index: usize) -> Option<Zval> {
        self.elements.borrow().get(index).cloned()
    }

    fn set_field(&self, index: usize, value: &Zval) -> Result<()> {
        let value = element::checked(&self.data_type.parts()[index], value)?;
        let replaced = std::mem::replace(&mut self.elements.borrow_mut()[index], value);
        drop(replaced);
        Ok(())
    }

    /// The argument as an index, if an element is there.
    fn index(&self, args: Args<'_>) -> Result<Option<usize>> {
        Ok(usize::try_from(args.long(0)?).ok().filter(|&index| index < self.elements.borrow().len()))
    }
}

impl Collection {
    pub(crate) fn create(data_type: &DataType, elements: &[Zval]) -> Result<Self> {
        let list = Self::new(data_type.clone(), PhpAllocator::vec(elements.len()));
        list.add(elements)?;
        Ok(list)
    }

    /// Adds all of the elements, or none.
    fn add(&self, elements: &[Zval]) -> Result<usize> {
        let before = self.len();
        self.elements.borrow_mut().reserve(elements.len());
        for element in elements {
            let checked = element::required(&self.data_type.parts()[0], element, "value", "collections");
            let mut all = self.elements.borrow_mut();
            let checked = checked.inspect_err(|_| all.truncate(before))?;
            all.push(checked);
        }
        Ok(elements.len())
    }

    /// A value of another type is compared as `==` does, so that a string finds a `Uuid`.
    fn find(&self, value: &Zval) -> Result<Option<usize>> {
        if let Ok(wanted) = element::checked(&self.data_type.parts()[0], value) {
            let wanted = Identity::of(&wanted);
            return Ok(self.elements.borrow().iter().position(|element| Identity::of(element) == wanted));
        }
        // A comparison can call a program's `__toString`.
        for (index, element) in self.values().values().enumerate() {
            if element.loosely_equals(value)? {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    fn remove(&self, index: usize) -> Zval {
        self.elements.borrow_mut().remove(index)
    }
}

impl Tuple {
    pub(crate) fn create(data_type: &DataType, elements: &[Zval]) -> Result<Self> {
        let (expected, given) = (data_type.parts().len(), elements.len());
        if given != 0 && given != expected {
            let message = format!("Invalid number of elements given. Expected {expected} arguments, {given} given");
            return Err(Exception::InvalidArgument.error(message));
        }
        let tuple = Self::of_nulls(data_type);
        elements.iter().enumerate().try_for_each(|(index, element)| tuple.set_field(index, element))?;
        Ok(tuple)
    }

    fn construct(args: Args<'_>) -> Result<Self> {
        let items = args.array(0)?.values().map(|item| types::argument("type", &item));
        Ok(Self::of_nulls(&DataType::tuple(items.collect::<Result<_>>()?)?))
    }

    fn position(&self, args: Args<'_>) -> Result<usize> {
        self.index(args)?.ok_or_else(|| Exception::InvalidArgument.error("Index out of bounds"))
    }
}

impl UserTypeValue {
    pub(crate) fn create(data_type: &DataType, names_and_values: &[Zval]) -> Result<Self> {
        let (pairs, []) = names_and_values.as_chunks() else {
            return Err(Exception::InvalidArgument.error(
                "Not enough name/value pairs, user type values can only be created from an even number of \
                 arguments: create(name, value, name, value)",
            ));
        };
        let this = Self::of_nulls(data_type);
        for [name, value] in pairs {
            let name = name.as_string().ok_or_else(|| invalid_argument("name", "a string", name))?;
            this.set_field(this.position(name.bytes())?, value)?;
        }
        Ok(this)
    }

    fn construct(args: Args<'_>) -> Result<Self> {
        let fields = args.array(0)?.iter().map(|(key, field)| {
            let name = if let Key::Name(name) = key { name.to_str() } else { None };
            let name = name.ok_or_else(|| invalid_argument("Each key of types", "a field's name", &key.into()))?;
            Ok((name.to_owned(), types::argument("type", &field)?))
        });
        Ok(Self::of_nulls(&DataType::user(fields.collect::<Result<_>>()?)?))
    }

    fn from_fields(data_type: &DataType, fields: &Array) -> Result<Self> {
        let this = Self::of_nulls(data_type);
        for (name, value) in fields.iter() {
            this.set_field(this.position(Zval::from(name).to_php_string()?.bytes())?, &value)?;
        }
        Ok(this)
    }

    fn position(&self, name: &[u8]) -> Result<usize> {
        let position = self.data_type.fields().iter().position(|(field, _)| field.as_bytes() == name);
        position.ok_or_else(|| Exception::InvalidArgument.error(format!("Invalid name '{}'", excerpt(name))))
    }
}

impl<const KIND: u8> Container for Sequence<KIND>
where
    Self: Class,
{
    fn data_type(&self) -> &DataType {
        &self.data_type
    }

    fn len(&self) -> usize {
        self.elements.borrow().len()
    }

    fn values(&self) -> Owned<Array> {
        let elements = self.elements.borrow();
        match KIND {
            USER_TYPE => Array::of(self.data_type.fields().iter().map(|(name, _)| name).zip(elements.iter().cloned())),
            _ => Array::list(elements.iter()),
        }
    }

    #[inline]
    fn visit<E>(&self, visit: impl FnMut(&Zval) -> Result<(), E>) -> Result<(), E> {
        self.elements.borrow().iter().try_for_each(visit)
    }

    fn restore(data_type: &DataType, data: Serialized<'_>) -> Option<Result<Self>> {
        let elements = match (KIND, data_type.cql()) {
            (LIST, CqlType::List(_)) => {
                data.list("values").and_then(|all| Ok(Collection::create(data_type, &all)?.elements))
            }
            (TUPLE, CqlType::Tuple(_)) => {
                data.list("values").and_then(|all| Ok(Tuple::create(data_type, &all)?.elements))
            }
            (USER_TYPE, CqlType::User(_)) => {
                data.array("values").and_then(|all| Ok(UserTypeValue::from_fields(data_type, &all)?.elements))
            }
            _ => return None,
        };
        Some(elements.map(|elements| Self::new(data_type.clone(), elements.into_inner())))
    }
}

impl<const KIND: u8> Iterable for Sequence<KIND>
where
    Self: Class,
{
    fn cursor(&self) -> &Cursor {
        &self.cursor
    }

    #[inline]
    fn seek(&self, from: usize) -> Option<usize> {
        (from < self.len()).then_some(from)
    }

    #[inline]
    fn value_at(&self, position: usize) -> Result<Zval> {
        Ok(self.get(position).into())
    }

    #[inline]
    fn key_at(&self, position: usize) -> Option<Zval> {
        (KIND == USER_TYPE).then(|| self.data_type.fields()[position].0.as_str().into())
    }
}

pub(super) fn register() {
    container_class::<Collection>()
        .constructor("type", |args| Collection::create(&DataType::list(types::argument("type", args.get(0))?)?, &[]))
        .method("add(value, ...more)", |this, args| this.add(args.all()))
        .method("get(index)", |this, args| Ok(this.index(args)?.and_then(|index| this.get(index))))
        .method("find(value)", |this, args| this.find(args.get(0)))
        .method("remove(index)", |this, args| Ok(this.index(args)?.map(|index| this.remove(index)).is_some()))
        .register();
    container_class::<Tuple>()
        .constructor("types", Tuple::construct)
        .method("get(index)", |this, args| Ok(this.get(this.position(args)?)))
        .method("set(index, value)", |this, args| this.set_field(this.position(args)?, args.get(1)))
        .register();
    container_class::<UserTypeValue>()
        .constructor("types", UserTypeValue::construct)
        .method("get(name)", |this, args| Ok(this.get(this.position(args.string(0)?.bytes())?)))
        .method("set(name, value)", |this, args| this.set_field(this.position(args.string(0)?.bytes())?, args.get(1)))
        .register();
}
