//! The schema and its keyspaces.

use std::sync::Arc;

use cassandra_client::schema::{Keyspace, Schema};
use cassandra_protocol::CqlType;

use super::{
    comparable, find,
    function::{DefaultAggregate, DefaultFunction},
    keyed,
    table::{Relation, options_map},
    type_object,
};
use crate::{
    exception::invalid_argument,
    types::DataType,
    zend::{self, Args, Array, ClassBuilder, Result, Zval},
};

#[derive(PartialEq)]
pub(crate) struct DefaultSchema(pub(crate) Arc<Schema>);
zend::class!(DefaultSchema = "Cassandra\\DefaultSchema");

#[derive(PartialEq)]
struct DefaultKeyspace(Arc<Keyspace>);
zend::class!(DefaultKeyspace = "Cassandra\\DefaultKeyspace");

pub(super) fn register() {
    ClassBuilder::interface("Cassandra\\Schema").abstract_methods(&["keyspace(name)", "keyspaces()"]).register();
    ClassBuilder::<DefaultSchema>::new()
        .implements("Cassandra\\Schema")
        .with(comparable)
        .method("keyspace(name)", |this, args| {
            find(args, |name| this.0.keyspaces.get(name).cloned().map(DefaultKeyspace))
        })
        .method("keyspaces()", |this, _| Ok(keyed(&this.0.keyspaces, |keyspace| DefaultKeyspace(keyspace.clone()))))
        .method("version()", |this, _| Ok(this.0.version))
        .register();

    ClassBuilder::interface("Cassandra\\Keyspace")
        .abstract_methods(&["name()", "replicationClassName()", "replicationOptions()", "hasDurableWrites()"])
        .abstract_methods(&["table(name)", "tables()", "materializedView(name)", "materializedViews()"])
        .abstract_methods(&["userType(name)", "userTypes()"])
        .abstract_methods(&["function(name, ...params)", "functions()", "aggregate(name, ...params)", "aggregates()"])
        .register();
    ClassBuilder::<DefaultKeyspace>::new()
        .implements("Cassandra\\Keyspace")
        .with(comparable)
        .method("name()", |this, _| Ok(this.0.name.clone()))
        .method("replicationClassName()", |this, _| Ok(this.0.replication.get("class").cloned()))
        .method("replicationOptions()", |this, _| options_map(&this.0.replication))
        .method("hasDurableWrites()", |this, _| Ok(this.0.durable_writes))
        .method("table(name)", |this, args| {
            find(args, |name| Some(Relation::to_php(&this.0, this.0.tables.get(name)?)))
        })
        .method("tables()", |this, _| Ok(keyed(&this.0.tables, |table| Relation::to_php(&this.0, table))))
        .method("materializedView(name)", |this, args| {
            find(args, |name| Some(Relation::to_php(&this.0, this.0.views.get(name)?)))
        })
        .method("materializedViews()", |this, _| Ok(keyed(&this.0.views, |view| Relation::to_php(&this.0, view))))
        .method("userType(name)", |this, args| {
            let found = args.string(0)?.to_str().and_then(|name| this.0.user_types.get(name));
            Ok(found.map(|ty| type_object(&CqlType::User(ty.clone()))))
        })
        .method("userTypes()", |this, _| {
            Ok(Array::of(this.0.user_types.iter().map(|ty| (&ty.name, type_object(&CqlType::User(ty.clone()))))))
        })
        .method("function(name, ...params)", |this, args| {
            this.find_overload(args, |name, types| this.0.function(name, types).cloned().map(DefaultFunction))
        })
        .method("functions()", |this, _| Ok(keyed(&this.0.functions, |function| DefaultFunction(function.clone()))))
        .method("aggregate(name, ...params)", |this, args| {
            this.find_overload(args, |name, types| this.0.aggregate(name, types).cloned().map(DefaultAggregate))
        })
        .method("aggregates()", |this, _| {
            Ok(keyed(&this.0.aggregates, |aggregate| DefaultAggregate(aggregate.clone())))
        })
        .register();
}

impl DefaultKeyspace {
    /// Looks up a name, and the argument types that follow it as `Type` objects or CQL.
    fn find_overload<R>(&self, args: Args<'_>, lookup: impl FnOnce(&str, &[CqlType]) -> Option<R>) -> Result<Zval>
    where
        R: Into<Zval>,
    {
        let read = |ty: &Zval| match (ty.as_string(), ty.downcast::<DataType>()) {
            (Some(text), _) => Ok(self.0.user_types.parse_list(&text.to_string_lossy())),
            (_, Some(ty)) => Ok(Some(vec![ty.cql().clone()])),
            _ => Err(invalid_argument("an argument type", "a string or an instance of Cassandra\\Type", ty)),
        };
        let types: Option<Vec<_>> = args.all()[1..].iter().map(read).collect::<Result<_>>()?;
        find(args, |name| lookup(name, &types?.concat()))
    }
}
