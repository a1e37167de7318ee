//! CREATE, ALTER, DROP and DESCRIBE.

use std::collections::BTreeMap;

use super::{Parser, Result};
use crate::cql::ast::*;
use crate::cql::lexer::Kind;

const TABLE: &[&str] = &["table", "columnfamily"];

#[derive(Clone, Copy, PartialEq)]
enum Verb {
    Create,
    Alter,
    Drop,
}

impl Parser<'_> {
    pub(super) fn ddl(&mut self) -> Result<Ddl> {
        let verbs = [("create", Verb::Create), ("alter", Verb::Alter), ("drop", Verb::Drop)];
        let (_, verb) = verbs.into_iter().find(|(word, _)| self.eat(word)).ok_or_else(|| self.no_alternative())?;
        let (lenient, object, change);
        if self.eat("keyspace") {
            lenient = self.lenient(verb)?;
            let name = self.object_name("keyspace")?;
            object = QualifiedName { keyspace: Some(name.clone()), name };
            change = match verb {
                Verb::Create => Change::CreateKeyspace(self.with_properties()?),
                Verb::Alter => Change::AlterKeyspace(self.with_properties()?),
                Verb::Drop => Change::DropKeyspace,
            };
        } else if self.eat_any(TABLE) {
            (lenient, object) = (self.lenient(verb)?, self.qualified_name()?);
            change = match verb {
                Verb::Create => Change::CreateTable(self.create_table()?),
                Verb::Alter => Change::AlterTable(self.alter_table()?),
                Verb::Drop => Change::DropTable,
            };
        } else if self.eat("type") {
            (lenient, object) = (self.lenient(verb)?, self.type_name()?);
            change = match verb {
                Verb::Create => Change::CreateType(self.definitions(|p| Ok((p.name()?, p.cql_type()?)))?),
                Verb::Alter => Change::AlterType(self.alter_type()?),
                Verb::Drop => Change::DropType,
            };
        } else if verb == Verb::Create && self.at_any(&["custom", "index"]) {
            return self.create_index();
        } else if verb == Verb::Drop && self.eat("index") {
            (lenient, object, change) = (self.lenient(verb)?, self.qualified_name()?, Change::DropIndex);
        } else {
            return self.absent_object(verb);
        }
        Ok(Ddl { object, lenient, change })
    }

    fn lenient(&mut self, verb: Verb) -> Result<bool> {
        self.eat_phrase(if verb == Verb::Create { &["if", "not", "exists"] } else { &["if", "exists"] })
    }

    fn absent_object(&mut self, verb: Verb) -> Result<Ddl> {
        if verb == Verb::Create {
            self.eat_phrase(&["or", "replace"])?;
        }
        let kinds = [
            ("function", AbsentObject::Function),
            ("aggregate", AbsentObject::Aggregate),
            ("trigger", AbsentObject::Trigger),
        ];
        let kind = if self.eat_phrase(&["materialized", "view"])? {
            AbsentObject::MaterializedView
        } else {
            kinds
                .into_iter()
                .find(|(word, _)| verb != Verb::Alter && self.eat(word))
                .ok_or_else(|| self.no_alternative())?
                .1
        };
        let lenient = self.lenient(verb)?;
        let mut object = self.qualified_name()?;
        if kind == AbsentObject::Trigger {
            self.expect("on")?;
            object.keyspace = self.qualified_name()?.keyspace;
        }
        self.skip_rest();
        let change = if verb == Verb::Create { Change::CreateAbsent(kind) } else { Change::AlterOrDropAbsent(kind) };
        Ok(Ddl { object, lenient, change })
    }

    /// A list in parentheses, which may have spare commas.
    fn definitions<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.expect("(")?;
        let mut items = vec![item(self)?];
        while self.eat(",") {
            if !self.at_any(&[",", ")"]) {
                items.push(item(self)?);
            }
        }
        self.expect(")")?;
        Ok(items)
    }

    fn one_or_parenthesized<T>(&mut self, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        if self.at("(") { self.parenthesized(item) } else { Ok(vec![item(self)?]) }
    }

    fn create_table(&mut self) -> Result<CreateTable> {
        let mut table = CreateTable::default();
        self.definitions(|p| {
            if p.eat_phrase(&["primary", "key", "("])? {
                let partition = p.one_or_parenthesized(Self::name)?;
                let clustering = p.clause(&[","], |p| p.separated(",", Self::name))?.unwrap_or_default();
                table.primary_keys.push(PrimaryKey { partition, clustering });
                return p.expect(")");
            }
            let column = p.column_definition()?;
            if p.eat_phrase(&["primary", "key"])? {
                table.primary_keys.push(PrimaryKey { partition: vec![column.name.clone()], clustering: Vec::new() });
            }
            table.columns.push(column);
            Ok(())
        })?;
        let mut more = self.eat("with");
        while more {
            if self.eat_phrase(&["compact", "storage"])? {
                table.compact_storage = true;
            } else if self.eat_phrase(&["clustering", "order", "by"])? {
                table.clustering_order.extend(self.parenthesized(|p| match p.name()? {
                    column if p.at_any(&["asc", "desc"]) => Ok((column, p.advance().is("desc"))),
                    _ => Err(p.no_alternative()),
                })?);
            } else {
                self.property(&mut table.properties)?;
            }
            more = self.eat("and");
        }
        Ok(table)
    }

    fn column_definition(&mut self) -> Result<ColumnDefinition> {
        Ok(ColumnDefinition {
            name: self.name()?,
            ty: self.cql_type()?,
            is_static: self.eat("static"),
            masked: self.mask()?,
        })
    }

    fn mask(&mut self) -> Result<bool> {
        let masked = self.eat_phrase(&["masked", "with"])?;
        if masked && !self.eat("default") {
            self.term()?;
        }
        Ok(masked)
    }

    fn alter_table(&mut self) -> Result<AlterTable> {
        Ok(if self.eat("add") {
            let if_not_exists = self.lenient(Verb::Create)?;
            AlterTable::Add { columns: self.one_or_parenthesized(Self::column_definition)?, if_not_exists }
        } else if self.eat("drop") {
            if self.ahead(1).is("storage") && self.eat_phrase(&["compact", "storage"])? {
                return Ok(AlterTable::DropCompactStorage);
            }
            let if_exists = self.lenient(Verb::Drop)?;
            let columns = self.one_or_parenthesized(Self::name)?;
            AlterTable::Drop { columns, if_exists, timestamp: self.clause(&["using", "timestamp"], Self::integer)? }
        } else if self.eat("rename") {
            self.lenient(Verb::Alter)?;
            AlterTable::Rename(self.renames()?)
        } else if self.eat("alter") {
            self.lenient(Verb::Alter)?;
            self.name()?;
            if self.mask()? || self.eat_phrase(&["drop", "masked"])? {
                return Ok(AlterTable::Mask);
            }
            self.expect("type")?;
            self.cql_type()?;
            AlterTable::ColumnType
        } else if self.at("with") {
            AlterTable::Options(self.with_properties()?)
        } else {
            return Err(self.no_alternative());
        })
    }

    fn renames(&mut self) -> Result<Vec<(String, String)>> {
        self.separated("and", |p| Ok((p.name()?, p.expect("to").and_then(|()| p.name())?)))
    }

    fn alter_type(&mut self) -> Result<AlterType> {
        Ok(if self.eat("add") {
            AlterType::Add { if_not_exists: self.lenient(Verb::Create)?, field: self.name()?, ty: self.cql_type()? }
        } else if self.eat("rename") {
            AlterType::Rename { if_exists: self.lenient(Verb::Alter)?, renames: self.renames()? }
        } else if self.eat("alter") {
            self.name()?;
            self.expect("type")?;
            self.cql_type()?;
            AlterType::FieldType
        } else {
            return Err(self.no_alternative());
        })
    }

    fn create_index(&mut self) -> Result<Ddl> {
        let custom = self.eat("custom");
        self.expect("index")?;
        let lenient = self.lenient(Verb::Create)?;
        let name = if self.at("on") { None } else { Some(self.object_name("index")?) };
        self.expect("on")?;
        let object = self.qualified_name()?;
        self.expect("(")?;
        let targets = self.until(")", Self::index_target)?;
        let class = self.clause(&["using"], |p| {
            Ok(p.expect_kind(Kind::Literal(LiteralKind::String), "STRING_LITERAL")?.unquoted())
        })?;
        let properties = if self.at("with") { self.with_properties()? } else { Properties::new() };
        Ok(Ddl {
            object,
            lenient,
            change: Change::CreateIndex(CreateIndex { name, custom, targets, class, properties }),
        })
    }

    fn index_target(&mut self) -> Result<(String, Option<IndexedPart>)> {
        let parts = [IndexedPart::Values, IndexedPart::Keys, IndexedPart::Entries, IndexedPart::Full];
        let Some(part) = parts.into_iter().find(|part| self.at(part.name()) && self.ahead(1).is("(")) else {
            return Ok((self.name()?, None));
        };
        self.next += 2;
        let column = self.name()?;
        self.expect(")")?;
        Ok((column, Some(part)))
    }

    fn with_properties(&mut self) -> Result<Properties> {
        self.expect("with")?;
        let mut properties = Properties::new();
        self.separated("and", |p| p.property(&mut properties))?;
        Ok(properties)
    }

    fn property(&mut self, properties: &mut Properties) -> Result<()> {
        let name = self.name()?;
        if !self.eat("=") {
            return Err(self.no_alternative());
        }
        let value = if self.eat("{") {
            Property::Map(self.property_map()?)
        } else {
            Property::Text(self.literal().ok_or_else(|| self.no_alternative())?.1)
        };
        if properties.insert(name.clone(), value).is_some() {
            return Err(self.refuse(format!("Multiple definitions for property '{name}'")));
        }
        Ok(())
    }

    fn property_map(&mut self) -> Result<BTreeMap<String, String>> {
        let constant = |p: &mut Self, role: &str| match p.term()? {
            Expr::Literal(_, text) => Ok(text),
            other => Err(p.refuse(format!("Invalid property {role}: {other}"))),
        };
        let mut map = BTreeMap::new();
        self.until("}", |p| {
            let key = constant(p, "name")?;
            p.expect(":")?;
            match map.insert(key.clone(), constant(p, "value")?) {
                Some(_) => Err(p.refuse(format!("Multiple definition for property {key}"))),
                None => Ok(()),
            }
        })?;
        Ok(map)
    }

    pub(super) fn describe(&mut self) -> Result<Describe> {
        use DescribeTarget::*;
        let lists = [
            ("cluster", Cluster),
            ("schema", Schema { full: false }),
            ("keyspaces", Keyspaces),
            ("tables", Tables),
            ("columnfamilies", Tables),
            ("types", Types),
            ("functions", Functions),
            ("aggregates", Aggregates),
        ];
        type Naming = fn(QualifiedName) -> DescribeTarget;
        let kinds: [(&str, Naming); 6] = [
            ("table", Table),
            ("columnfamily", Table),
            ("index", Index),
            ("type", Type),
            ("function", Function),
            ("aggregate", Aggregate),
        ];
        // `type`, `function` and `aggregate` can themselves be the name to describe.
        let name_follows = self.name_ahead(1).is_some() || self.name_ahead(0).is_none();
        let only = self.ahead(1).is("keyspace") && self.eat("only");
        let target = if let Some((_, target)) = lists.into_iter().find(|(word, _)| self.eat(word)) {
            target
        } else if self.eat_phrase(&["full", "schema"])? {
            Schema { full: true }
        } else if self.eat("keyspace") {
            Keyspace { name: if self.name_ahead(0).is_some() { Some(self.name()?) } else { None }, only }
        } else if self.eat_phrase(&["materialized", "view"])? {
            MaterializedView(self.qualified_name()?)
        } else if let Some((_, target)) = kinds.into_iter().find(|(word, _)| name_follows && self.eat(word)) {
            target(self.qualified_name()?)
        } else {
            Named(self.qualified_name()?)
        };
        Ok(Describe { target, with_internals: self.eat_phrase(&["with", "internals"])? })
    }
}
