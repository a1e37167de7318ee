//! The classes of lists, sets, maps, tuples and user types.
//!
//! An element must be of the container's declared type, and types are finite. So no container can come to hold
//! itself, and the cycle collector need not know of them.

mod element;
mod keyed;
mod sequence;
mod table;

use self::element::Identity;
pub(crate) use self::{
    keyed::{Map, Set},
    sequence::{Collection, Tuple, UserTypeValue},
};
use crate::{
    serialized::Serialized,
    types::DataType,
    value::VALUE,
    zend::{Array, ClassBuilder, Comparison, Iterable, Owned, Result, Zval},
};

/// The order in which a set or a map lists its entries.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    Insertion,
    /// For dumps, which test frameworks compare: equal containers must dump alike.
    Sorted,
}

/// What sets one container class apart.
pub(crate) trait Container: Iterable + Clone {
    fn data_type(&self) -> &DataType;

    fn len(&self) -> usize;

    /// What `values()` returns.
    fn values(&self) -> Owned<Array>;

    /// How many elements `visit` gives.
    fn element_count(&self) -> usize {
        self.len()
    }

    /// Gives every element, with a map's keys and values in turn. The container is borrowed, so call no PHP code.
    fn visit<E>(&self, visit: impl FnMut(&Zval) -> Result<(), E>) -> Result<(), E>;

    /// The properties after `type`.
    fn fields(&self, _order: Order) -> Vec<(&'static str, Zval)> {
        vec![("values", self.values().into())]
    }

    /// `None` if the type is of another kind of container.
    fn restore(data_type: &DataType, data: Serialized<'_>) -> Option<Result<Self>>;
}

fn properties<T: Container>(this: &T, order: Order) -> Result<Owned<Array>> {
    Ok(Array::of([("type", this.data_type().to_php())].into_iter().chain(this.fields(order))))
}

fn restore<T: Container>(data: &Array) -> Result<T> {
    let data = Serialized::new(T::NAME, data);
    let restored = data.get("type")?.downcast::<DataType>().and_then(|data_type| T::restore(data_type, data));
    restored.unwrap_or_else(|| Err(data.invalid("type")))
}

fn compare<T: Container>(this: &T, other: &Zval) -> Comparison {
    match other.downcast::<T>() {
        Some(other) if this.data_type() == other.data_type() => {
            Comparison::Ordered(Identity::of_container(this).cmp(&Identity::of_container::<T>(other)))
        }
        _ => Comparison::Standard,
    }
}

/// What all container classes have in common.
fn container_class<T: Container>() -> ClassBuilder<T> {
    ClassBuilder::<T>::new()
        .implements(VALUE)
        .method("type()", |this, _| Ok(this.data_type().to_php()))
        .method("values()", |this, _| Ok(this.values()))
        .countable(T::len)
        .iterable()
        .cloneable()
        .compare(compare::<T>)
        .properties(|this| properties(this, Order::Sorted))
        .serializable(|this| properties(this, Order::Insertion), restore::<T>)
}

pub(crate) fn register() {
    keyed::register();
    sequence::register();
}
