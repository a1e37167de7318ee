//! User-defined functions and aggregates.

use std::sync::Arc;

use cassandra_client::schema::{Aggregate, Function};

use super::{comparable, type_object};
use crate::zend::{self, Array, ClassBuilder};

#[derive(PartialEq)]
pub(super) struct DefaultFunction(pub(super) Arc<Function>);
zend::class!(DefaultFunction = "Cassandra\\DefaultFunction");

#[derive(PartialEq)]
pub(super) struct DefaultAggregate(pub(super) Arc<Aggregate>);
zend::class!(DefaultAggregate = "Cassandra\\DefaultAggregate");

const SHARED_METHODS: &[&str] = &["name()", "simpleName()", "signature()", "returnType()"];

pub(super) fn register() {
    ClassBuilder::interface("Cassandra\\Function")
        .abstract_methods(SHARED_METHODS)
        .abstract_methods(&["arguments()", "language()", "body()", "isCalledOnNullInput()"])
        .register();
    ClassBuilder::<DefaultFunction>::new()
        .implements("Cassandra\\Function")
        .with(comparable)
        .method("name()", |this, _| Ok(this.0.signature.text.clone()))
        .method("simpleName()", |this, _| Ok(this.0.signature.name.clone()))
        .method("signature()", |this, _| Ok(this.0.signature.text.clone()))
        .method("returnType()", |this, _| Ok(type_object(&this.0.return_type)))
        .method("arguments()", |this, _| {
            Ok(Array::of(this.0.argument_names.iter().zip(this.0.signature.argument_types.iter().map(type_object))))
        })
        .method("language()", |this, _| Ok(this.0.language.clone()))
        .method("body()", |this, _| Ok(this.0.body.clone()))
        .method("isCalledOnNullInput()", |this, _| Ok(this.0.is_called_on_null_input))
        .register();

    ClassBuilder::interface("Cassandra\\Aggregate")
        .abstract_methods(SHARED_METHODS)
        .abstract_methods(&[
            "argumentTypes()",
            "stateFunction()",
            "finalFunction()",
            "initialCondition()",
            "stateType()",
        ])
        .register();
    ClassBuilder::<DefaultAggregate>::new()
        .implements("Cassandra\\Aggregate")
        .with(comparable)
        .method("name()", |this, _| Ok(this.0.signature.text.clone()))
        .method("simpleName()", |this, _| Ok(this.0.signature.name.clone()))
        .method("signature()", |this, _| Ok(this.0.signature.text.clone()))
        .method("returnType()", |this, _| Ok(type_object(&this.0.return_type)))
        .method("argumentTypes()", |this, _| Ok(Array::list(this.0.signature.argument_types.iter().map(type_object))))
        .method("stateFunction()", |this, _| Ok(this.0.state_function.clone().map(DefaultFunction)))
        .method("finalFunction()", |this, _| Ok(this.0.final_function.clone().map(DefaultFunction)))
        .method("initialCondition()", |this, _| Ok(this.0.initial_condition.clone()))
        .method("stateType()", |this, _| Ok(type_object(&this.0.state_type)))
        .register();
}
