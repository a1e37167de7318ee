//! The columns and indexes of a table.

use std::sync::Arc;

use cassandra_client::schema::{Column, ColumnKind, Index};

use super::{comparable, find, keyed, or_false, type_object};
use crate::zend::{self, ClassBuilder};

#[derive(PartialEq)]
pub(super) struct DefaultColumn(pub(super) Arc<Column>);
zend::class!(DefaultColumn = "Cassandra\\DefaultColumn");

#[derive(PartialEq)]
pub(super) struct DefaultIndex(pub(super) Arc<Index>);
zend::class!(DefaultIndex = "Cassandra\\DefaultIndex");

pub(super) fn register() {
    ClassBuilder::interface("Cassandra\\Column")
        .abstract_methods(&["name()", "type()", "isReversed()", "isStatic()", "isFrozen()"])
        .abstract_methods(&["indexName()", "indexOptions()"])
        .register();
    ClassBuilder::<DefaultColumn>::new()
        .implements("Cassandra\\Column")
        .with(comparable)
        .method("name()", |this, _| Ok(this.0.name.clone()))
        .method("type()", |this, _| Ok(type_object(&this.0.ty)))
        .method("isReversed()", |this, _| Ok(this.0.kind == ColumnKind::DESCENDING))
        .method("isStatic()", |this, _| Ok(this.0.kind == ColumnKind::Static))
        .method("isFrozen()", |this, _| Ok(this.0.is_frozen))
        // Since Cassandra 3 an index belongs to its table.
        .method("indexName()", |_, _| Ok(()))
        .method("indexOptions()", |_, _| Ok(()))
        .register();

    ClassBuilder::interface("Cassandra\\Index")
        .abstract_methods(&["name()", "kind()", "target()", "option(name)", "options()", "className()", "isCustom()"])
        .register();
    ClassBuilder::<DefaultIndex>::new()
        .implements("Cassandra\\Index")
        .with(comparable)
        .method("name()", |this, _| Ok(this.0.name.clone()))
        .method("kind()", |this, _| Ok(this.kind()))
        .method("target()", |this, _| Ok(this.option("target").unwrap_or_default()))
        .method("option(name)", |this, args| find(args, |name| this.option(name)))
        .method("options()", |this, _| Ok(keyed(&this.0.options, String::clone)))
        .method("className()", |this, _| Ok(or_false(this.option("class_name"))))
        .method("isCustom()", |this, _| Ok(this.kind() == "custom"))
        .register();
}

impl DefaultIndex {
    fn kind(&self) -> &'static str {
        let known = ["keys", "composites", "custom"];
        known.into_iter().find(|kind| kind.eq_ignore_ascii_case(&self.0.kind)).unwrap_or("unknown")
    }

    fn option(&self, name: &str) -> Option<String> {
        self.0.options.get(name).cloned()
    }
}
