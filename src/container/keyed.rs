//! `Set` and `Map`. A set is a map without values.

use std::cell::RefCell;

use cassandra_protocol::CqlType;

use super::{Container, Order, container_class, element, table::Table};
use crate::{
    exception::Exception,
    serialized::Serialized,
    types::{self, DataType},
    zend::{self, Array, Class, Cursor, Dimensions, Iterable, Obj, Owned, Result, Slot, Zval},
};

#[derive(Clone)]
pub(crate) struct Keyed<V> {
    data_type: DataType,
    table: RefCell<Table<V>>,
    cursor: Cursor,
}

pub(crate) type Set = Keyed<()>;
pub(crate) type Map = Keyed<Zval>;

zend::class!(Set = "Cassandra\\Set", Map = "Cassandra\\Map");

impl<V: Clone + Default> Keyed<V> {
    #[inline]
    fn with_capacity(data_type: DataType, capacity: usize) -> Self {
        Self { data_type, table: RefCell::new(Table::with_capacity(capacity)), cursor: Cursor::default() }
    }

    /// Puts a container into `slot`, and gives its `len` entries for the caller to set, with distinct keys.
    #[inline(always)]
    pub(crate) fn over<'a>(
        slot: Slot<'a>,
        data_type: &DataType,
        len: usize,
    ) -> impl Iterator<Item = (&'a mut Zval, &'a mut V)>
    where
        Self: Class,
    {
        let this = slot.object_or(|| Self::with_capacity(data_type.clone(), len));
        (this.data_type, this.cursor) = (data_type.clone(), Cursor::default());
        this.table.get_mut().refill(len)
    }

    fn get(&self, key: &Zval) -> Result<Option<V>> {
        let key = element::checked(&self.data_type.parts()[0], key)?;
        Ok(self.table.borrow_mut().get(&key))
    }

    fn remove(&self, key: &Zval) -> Result<bool> {
        let key = element::checked(&self.data_type.parts()[0], key)?;
        let removed = self.table.borrow_mut().remove(&key);
        Ok(removed.is_some())
    }

    fn keys(&self) -> Owned<Array> {
        Array::list(self.table.borrow().iter().map(|(key, _)| key))
    }

    #[inline]
    fn position(&self, from: usize) -> Option<usize> {
        self.table.borrow().seek(from).map(|(position, ..)| position)
    }

    #[inline]
    fn key(&self, position: usize) -> Option<Zval> {
        self.table.borrow().seek(position).map(|(_, key, _)| key.clone())
    }
}

impl Set {
    pub(crate) fn create(data_type: &DataType, elements: &[Zval]) -> Result<Self> {
        let set = Self::with_capacity(data_type.clone(), elements.len());
        elements.iter().try_for_each(|element| set.add(element))?;
        Ok(set)
    }

    fn add(&self, element: &Zval) -> Result<()> {
        let element = element::required(&self.data_type.parts()[0], element, "value", "sets")?;
        self.table.borrow_mut().insert(element, ());
        Ok(())
    }
}

impl Container for Set {
    fn data_type(&self) -> &DataType {
        &self.data_type
    }

    fn len(&self) -> usize {
        self.table.borrow().len()
    }

    fn values(&self) -> Owned<Array> {
        self.keys()
    }

    #[inline]
    fn visit<E>(&self, mut visit: impl FnMut(&Zval) -> Result<(), E>) -> Result<(), E> {
        self.table.borrow().iter().try_for_each(|(key, ())| visit(key))
    }

    fn fields(&self, order: Order) -> Vec<(&'static str, Zval)> {
        vec![("values", Array::list(self.table.borrow().entries(order).iter().map(|entry| entry.0)).into())]
    }

    fn restore(data_type: &DataType, data: Serialized<'_>) -> Option<Result<Self>> {
        matches!(data_type.cql(), CqlType::Set(_)).then(|| Self::create(data_type, &data.list("values")?))
    }
}

impl Iterable for Set {
    fn cursor(&self) -> &Cursor {
        &self.cursor
    }

    #[inline]
    fn seek(&self, from: usize) -> Option<usize> {
        self.position(from)
    }

    #[inline]
    fn value_at(&self, position: usize) -> Result<Zval> {
        Ok(self.key(position).into())
    }
}

impl Map {
    pub(crate) fn create(data_type: &DataType, keys_and_values: &[Zval]) -> Result<Self> {
        let (pairs, []) = keys_and_values.as_chunks() else {
            return Err(Exception::InvalidArgument.error(
                "Not enough values, maps can only be created from an even number of values: \
                 create(key, value, key, value)",
            ));
        };
        Self::of(data_type, pairs.iter().map(|[key, value]| (key, value)))
    }

    fn of<'a>(data_type: &DataType, mut entries: impl ExactSizeIterator<Item = (&'a Zval, &'a Zval)>) -> Result<Self> {
        let map = Self::with_capacity(data_type.clone(), entries.len());
        entries.try_for_each(|(key, value)| map.set(key, value))?;
        Ok(map)
    }

    fn set(&self, key: &Zval, value: &Zval) -> Result<()> {
        let key = element::required(&self.data_type.parts()[0], key, "key", "maps")?;
        let value = element::required(&self.data_type.parts()[1], value, "value", "maps")?;
        let replaced = self.table.borrow_mut().insert(key, value);
        drop(replaced);
        Ok(())
    }
}

impl Container for Map {
    fn data_type(&self) -> &DataType {
        &self.data_type
    }

    fn len(&self) -> usize {
        self.table.borrow().len()
    }

    fn values(&self) -> Owned<Array> {
        Array::list(self.table.borrow().iter().map(|(_, value)| value))
    }

    fn element_count(&self) -> usize {
        2 * self.len()
    }

    #[inline]
    fn visit<E>(&self, visit: impl FnMut(&Zval) -> Result<(), E>) -> Result<(), E> {
        self.table.borrow().iter().flat_map(|(key, value)| [key, value]).try_for_each(visit)
    }

    fn fields(&self, order: Order) -> Vec<(&'static str, Zval)> {
        let table = self.table.borrow();
        let entries = table.entries(order);
        let (keys, values) = (entries.iter().map(|entry| entry.0), entries.iter().map(|entry| entry.1));
        vec![("keys", Array::list(keys).into()), ("values", Array::list(values).into())]
    }

    fn restore(data_type: &DataType, data: Serialized<'_>) -> Option<Result<Self>> {
        matches!(data_type.cql(), CqlType::Map(..)).then(|| {
            let (keys, values) = (data.list("keys")?, data.list("values")?);
            if keys.len() != values.len() {
                return Err(data.invalid("values"));
            }
            Self::of(data_type, keys.iter().zip(&values))
        })
    }
}

impl Iterable for Map {
    fn cursor(&self) -> &Cursor {
        &self.cursor
    }

    #[inline]
    fn seek(&self, from: usize) -> Option<usize> {
        self.position(from)
    }

    #[inline]
    fn value_at(&self, position: usize) -> Result<Zval> {
        Ok(self.table.borrow().seek(position).map(|(.., value)| value).into())
    }

    #[inline]
    fn key_at(&self, position: usize) -> Option<Zval> {
        self.key(position)
    }
}

impl Dimensions for Map {
    fn read(this: &Obj<Self>, key: &Zval) -> Result<Zval> {
        Ok(this.get(key)?.into())
    }

    fn has(this: &Obj<Self>, key: &Zval) -> Result<bool> {
        Ok(this.get(key)?.is_some())
    }

    fn write(this: &Obj<Self>, key: &Zval, value: &Zval) -> Result<()> {
        this.set(key, value)
    }

    fn unset(this: &Obj<Self>, key: &Zval) -> Result<()> {
        this.remove(key).map(drop)
    }
}

pub(super) fn register() {
    container_class::<Set>()
        .constructor("type", |args| Set::create(&DataType::set(types::argument("type", args.get(0))?)?, &[]))
        .method("add(value)", |this, args| this.add(args.get(0)).map(|()| true))
        .method("has(value)", |this, args| Ok(this.get(args.get(0))?.is_some()))
        .method("remove(value)", |this, args| this.remove(args.get(0)))
        .register();
    container_class::<Map>()
        .constructor("keyType, valueType", |args| {
            let (key, value) = (types::argument("keyType", args.get(0))?, types::argument("valueType", args.get(1))?);
            Map::create(&DataType::map(key, value)?, &[])
        })
        .array_access()
        .method("keys()", |this, _| Ok(this.keys()))
        .method("set(key, value)", |this, args| this.set(args.get(0), args.get(1)).map(|()| true))
        .method("get(key)", |this, args| this.get(args.get(0)))
        .method("has(key)", |this, args| Map::has(this, args.get(0)))
        .method("remove(key)", |this, args| this.remove(args.get(0)))
        .register();
}
