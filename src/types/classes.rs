//! `Cassandra\Type` and its subclasses, which all hold a [`DataType`].

use std::cell::RefCell;

use cassandra_protocol::CqlType;

use super::{DataType, TextName};
use crate::{
    container,
    exception::{Exception, excerpt, invalid_argument},
    serialized::Serialized,
    value,
    zend::{self, Args, Array, ClassBuilder, Comparison, Obj, Owned, Plain, Result, Str, Zval},
};

const TYPE: &str = "Cassandra\\Type";
const SCALAR: &str = "Cassandra\\Type\\Scalar";
const COLLECTION: &str = "Cassandra\\Type\\Collection";
const SET: &str = "Cassandra\\Type\\Set";
const MAP: &str = "Cassandra\\Type\\Map";
const TUPLE: &str = "Cassandra\\Type\\Tuple";
const USER_TYPE: &str = "Cassandra\\Type\\UserType";
const CUSTOM: &str = "Cassandra\\Type\\Custom";

zend::class!(DataType = SCALAR);

/// The request's one object for each scalar type that it has asked for.
#[derive(Default)]
struct Scalars(RefCell<Vec<(&'static str, Zval)>>);

impl DataType {
    /// The `Cassandra\Type` object for this type.
    pub(crate) fn to_php(&self) -> Zval {
        let class = match self.cql() {
            CqlType::List(_) => COLLECTION,
            CqlType::Set(_) => SET,
            CqlType::Map(..) => MAP,
            CqlType::Tuple(_) => TUPLE,
            CqlType::User(_) => USER_TYPE,
            CqlType::Vector(..) | CqlType::Custom(_) => CUSTOM,
            _ => return Self::scalar_object(self.scalar_name().unwrap_or_default()),
        };
        Obj::new_as(class, self.clone()).into()
    }

    /// The shared object of the scalar type with this name.
    pub(crate) fn scalar_object(name: &'static str) -> Zval {
        let scalars = zend::request_local::<Scalars>();
        if let Some((_, object)) = scalars.0.borrow().iter().find(|(known, _)| *known == name) {
            return object.clone();
        }
        let object = Zval::from(Self::named(name).map(|scalar| Obj::new_as(SCALAR, scalar)));
        scalars.0.borrow_mut().push((name, object.clone()));
        object
    }

    /// What `types()` returns: a list for a tuple, and an array by field name for a user type.
    fn part_objects(&self) -> Owned<Array> {
        let objects = self.parts().iter().map(Self::to_php);
        if self.fields().is_empty() { Array::list(objects) } else { Array::of(self.field_names().zip(objects)) }
    }

    /// A user type's keyspace and name, where it has them.
    fn qualified_name(&self) -> [Zval; 2] {
        let CqlType::User(user) = self.cql() else { return Default::default() };
        [&user.keyspace, &user.name].map(|text| (!text.is_empty()).then_some(text.as_str()).into())
    }

    fn properties(&self) -> Vec<(&'static str, Zval)> {
        let part = |index: usize| self.parts()[index].to_php();
        match self.cql() {
            CqlType::List(_) | CqlType::Set(_) => vec![("valueType", part(0))],
            CqlType::Map(..) => vec![("keyType", part(0)), ("valueType", part(1))],
            CqlType::Tuple(_) | CqlType::User(_) => vec![("types", self.part_objects().into())],
            // Equal types dump alike, for the sake of test frameworks that compare dumps.
            CqlType::Text => vec![("name", "varchar".into())],
            _ => vec![("name", self.to_string().into())],
        }
    }

    /// The properties, and what they leave out.
    fn save(&self) -> Result<Owned<Array>> {
        let more = match self.cql() {
            CqlType::Text => vec![("name", self.to_string().into())],
            CqlType::User(_) => ["keyspace", "name"].into_iter().zip(self.qualified_name()).collect(),
            CqlType::Vector(_, size) => vec![("valueType", self.parts()[0].to_php()), ("dimension", (*size).into())],
            _ => Vec::new(),
        };
        Ok(Array::of(self.properties().into_iter().chain(more)))
    }
}

/// An argument that is a `Type`, or the name of a scalar one.
pub(crate) fn argument(name: &str, value: &Zval) -> Result<DataType> {
    match value.as_string() {
        Some(text) => text
            .to_str()
            .and_then(DataType::named)
            .ok_or_else(|| Exception::InvalidArgument.error(format!("Unsupported type '{}'", excerpt(text.bytes())))),
        None if value.as_object().is_some_and(|object| object.is_instance_of(TYPE)) => object_argument(name, value),
        None => Err(invalid_argument(name, "a string or an instance of Cassandra\\Type", value)),
    }
}

fn object_argument(name: &str, value: &Zval) -> Result<DataType> {
    let object =
        value.downcast::<DataType>().ok_or_else(|| invalid_argument(name, "a valid Cassandra\\Type", value))?;
    Ok(DataType::clone(object))
}

fn user_type(args: Args<'_>) -> Result<DataType> {
    let (pairs, []) = args.all().as_chunks() else {
        return Err(Exception::InvalidArgument.error(
            "Not enough name/type pairs, user types can only be created from an even number of arguments: \
             userType(name, type, name, type)",
        ));
    };
    let field = |[name, field]: &[Zval; 2]| {
        let name = name.as_str().ok_or_else(|| invalid_argument("name", "a string", name))?;
        Ok((name.to_owned(), object_argument("type", field)?))
    };
    DataType::user(pairs.iter().map(field).collect::<Result<_>>()?)
}

fn restore_user_type(data: Serialized<'_>) -> Result<DataType> {
    let fields = data.array("types")?;
    let fields = fields.iter().map(|(name, field)| {
        let name = Zval::from(name).to_php_string()?.to_str().ok_or_else(|| data.invalid("types"))?.to_owned();
        Ok((name, object_argument("type", &field)?))
    });
    let text = |name| data.optional(name).map_or(Ok(String::new()), |_| data.text(name));
    let (keyspace, name) = (text("keyspace")?, text("name")?);
    Ok(DataType::user(fields.collect::<Result<_>>()?)?.renamed(|user| (user.keyspace, user.name) = (keyspace, name)))
}

fn restore_custom(data: Serialized<'_>) -> Result<DataType> {
    if data.optional("dimension").is_none() {
        return Ok(DataType::new(&CqlType::Custom(data.text("name")?.into()), TextName::Text));
    }
    let element = restore_part(data, "valueType")?;
    let dimension = data.integer::<u16>("dimension")?;
    DataType::composite(CqlType::Vector(element.cql().clone().into(), dimension.into()), vec![element])
}

fn restore_part(data: Serialized<'_>, name: &str) -> Result<DataType> {
    object_argument(name, &*data.get(name)?)
}

fn name_argument(args: Args<'_>) -> Result<String> {
    Ok(args.string(0)?.to_str().ok_or_else(|| invalid_argument("name", "valid UTF-8", args.get(0)))?.to_owned())
}

fn subclass<R>(name: &'static str, restore: R) -> ClassBuilder<DataType>
where
    R: Fn(Serialized<'_>) -> Result<DataType> + Copy + 'static,
{
    ClassBuilder::<DataType>::named(name)
        .extends(TYPE)
        .private_constructor()
        .cloneable()
        .stringable(|this| Str::new(this.to_string()))
        .properties(|this| Ok(Array::of(this.properties())))
        .serializable(DataType::save, move |data| restore(Serialized::new(TYPE, data)))
        .compare(|this, other| match other.downcast::<DataType>() {
            Some(other) if *this == **other => Comparison::Ordered(std::cmp::Ordering::Equal),
            Some(other) => match this.to_string().cmp(&other.to_string()) {
                std::cmp::Ordering::Equal => Comparison::Unordered,
                order => Comparison::Ordered(order),
            },
            None => Comparison::Standard,
        })
}

fn scalar_factories(class: ClassBuilder<Plain>) -> ClassBuilder<Plain> {
    macro_rules! factories {
        ($($name:literal)*) => {
            class$(.static_method(concat!($name, "()"), |_| Ok(DataType::scalar_object($name))))*
        };
    }
    factories!(
        "ascii" "bigint" "blob" "boolean" "counter" "date" "decimal" "double" "duration" "float" "inet" "int" "smallint"
        "text" "time" "timestamp" "timeuuid" "tinyint" "uuid" "varchar" "varint"
    )
}

pub(crate) fn register() {
    ClassBuilder::abstract_class(TYPE)
        .abstract_methods(&["name()", "__toString(): string"])
        .with(scalar_factories)
        .static_method("collection(type)", |args| Ok(DataType::list(object_argument("type", args.get(0))?)?.to_php()))
        .static_method("set(type)", |args| Ok(DataType::set(object_argument("type", args.get(0))?)?.to_php()))
        .static_method("map(keyType, valueType)", |args| {
            let (key, value) = (object_argument("keyType", args.get(0))?, object_argument("valueType", args.get(1))?);
            Ok(DataType::map(key, value)?.to_php())
        })
        .static_method("tuple(...types)", |args| {
            let items = args.all().iter().map(|item| object_argument("type", item));
            Ok(DataType::tuple(items.collect::<Result<_>>()?)?.to_php())
        })
        .static_method("userType(...types)", |args| Ok(user_type(args)?.to_php()))
        .register();

    subclass(SCALAR, |data| DataType::named(&data.text("name")?).ok_or_else(|| data.invalid("name")))
        .method("name()", |this, _| Ok(this.scalar_name()))
        .method("create(value = UNKNOWN, ...more)", |this, args| value::create(this.cql(), args))
        .register();
    subclass(COLLECTION, |data| DataType::list(restore_part(data, "valueType")?))
        .method("name()", |_, _| Ok("list"))
        .method("valueType()", |this, _| Ok(this.parts()[0].to_php()))
        .method("create(...value)", |this, args| container::Collection::create(this, args.all()))
        .register();
    subclass(SET, |data| DataType::set(restore_part(data, "valueType")?))
        .method("name()", |_, _| Ok("set"))
        .method("valueType()", |this, _| Ok(this.parts()[0].to_php()))
        .method("create(...value)", |this, args| container::Set::create(this, args.all()))
        .register();
    subclass(MAP, |data| DataType::map(restore_part(data, "keyType")?, restore_part(data, "valueType")?))
        .method("name()", |_, _| Ok("map"))
        .method("keyType()", |this, _| Ok(this.parts()[0].to_php()))
        .method("valueType()", |this, _| Ok(this.parts()[1].to_php()))
        .method("create(...value)", |this, args| container::Map::create(this, args.all()))
        .register();
    subclass(TUPLE, |data| {
        DataType::tuple(
            data.array("types")?.values().map(|item| object_argument("type", &item)).collect::<Result<_>>()?,
        )
    })
    .method("name()", |_, _| Ok("tuple"))
    .method("types()", |this, _| Ok(this.part_objects()))
    .method("create(...values)", |this, args| container::Tuple::create(this, args.all()))
    .register();
    subclass(USER_TYPE, restore_user_type)
        .method("keyspace()", |this, _| Ok(this.qualified_name()[0].clone()))
        .method("name()", |this, _| Ok(this.qualified_name()[1].clone()))
        .method("withKeyspace(keyspace)", |this, args| {
            name_argument(args).map(|keyspace| this.renamed(|user| user.keyspace = keyspace).to_php())
        })
        .method("withName(name)", |this, args| {
            name_argument(args).map(|name| this.renamed(|user| user.name = name).to_php())
        })
        .method("types()", |this, _| Ok(this.part_objects()))
        .method("create(...value)", |this, args| container::UserTypeValue::create(this, args.all()))
        .register();
    subclass(CUSTOM, restore_custom)
        .method("name()", |this, _| Ok(this.to_string()))
        .method("create(...value)", |_, _| {
            Err::<(), _>(Exception::Logic.error("Instantiation of a Cassandra\\Type\\Custom type is not supported"))
        })
        .register();
}
