//! Types as CQL writes them, which is how the schema tables store them: `frozen<map<text, "Address">>`.

use std::collections::BTreeMap;
use std::sync::Arc;

use cassandra_protocol::CqlType;
use cassandra_protocol::types::{MAX_DEPTH, UserType};

/// User types that each name the one before several times describe a huge type in a few lines. Whatever walks a type
/// is safe from them, since one with more parts than this is not read.
const MAX_PARTS: usize = 1 << 16;

/// The user types of a keyspace, through which its type names are read.
#[derive(Debug, Default, PartialEq)]
pub struct UserTypes {
    keyspace: String,
    by_name: BTreeMap<String, (Arc<UserType>, Extent)>,
}

/// Each user type's fields, as names and type names.
pub(super) type Definitions = BTreeMap<String, Vec<(String, String)>>;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Extent {
    depth: usize,
    parts: usize,
}

impl UserTypes {
    /// The types may refer to each other in any order.
    pub(super) fn resolve(keyspace: &str, mut definitions: Definitions) -> Self {
        let mut types = Self { keyspace: keyspace.to_owned(), by_name: BTreeMap::new() };
        // Each pass reads at least the next level of nesting.
        for _ in 0..MAX_DEPTH {
            definitions.retain(|name, fields| {
                let is_ready = fields.iter().all(|(_, ty)| types.measure(ty).is_some());
                if is_ready {
                    types.define(name, fields);
                }
                !is_ready
            });
        }
        definitions.iter().for_each(|(name, fields)| types.define(name, fields));
        types
    }

    pub fn get(&self, name: &str) -> Option<&Arc<UserType>> {
        self.by_name.get(name).map(|(ty, _)| ty)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<UserType>> {
        self.by_name.values().map(|(ty, _)| ty)
    }

    /// Reads type names that are separated by commas.
    pub fn parse_list(&self, text: &str) -> Option<Vec<CqlType>> {
        let mut parser = Parser { rest: text, types: self, extent: Extent::default() };
        parser.list(0).filter(|_| parser.rest.trim().is_empty())
    }

    /// A type that cannot be read is a custom one, named by its text, so that it costs the user nothing else.
    pub(super) fn parse(&self, text: &str) -> CqlType {
        self.measure(text).map_or_else(|| CqlType::Custom(text.into()), |(ty, _)| ty)
    }

    fn measure(&self, text: &str) -> Option<(CqlType, Extent)> {
        let mut parser = Parser { rest: text, types: self, extent: Extent::default() };
        let ty = parser.ty(0)?;
        parser.rest.trim().is_empty().then_some((ty, parser.extent))
    }

    fn define(&mut self, name: &str, fields: &[(String, String)]) {
        let mut whole = Extent { depth: 1, parts: 0 };
        let read = |(field, text): &(String, String)| {
            let (ty, extent) = self
                .measure(text)
                .filter(|(_, extent)| extent.depth < MAX_DEPTH && whole.parts + extent.parts <= MAX_PARTS)
                .unwrap_or_else(|| (CqlType::Custom(text.as_str().into()), Extent { depth: 0, parts: 1 }));
            whole = Extent { depth: whole.depth.max(extent.depth + 1), parts: whole.parts + extent.parts };
            (field.clone(), ty)
        };
        let fields = fields.iter().map(read).collect();
        let ty = UserType { keyspace: self.keyspace.clone(), name: name.to_owned(), fields };
        self.by_name.insert(name.to_owned(), (ty.into(), whole));
    }
}

struct Parser<'a> {
    rest: &'a str,
    types: &'a UserTypes,
    extent: Extent,
}

impl Parser<'_> {
    fn ty(&mut self, depth: usize) -> Option<CqlType> {
        // `frozen` adds no depth, and one needs no other directly inside it.
        let before = self.rest;
        if self.word().as_deref() == Some("frozen") && self.take('<').is_some() {
            let ty = self.unfrozen(depth)?;
            return self.take('>').map(|()| ty);
        }
        self.rest = before;
        self.unfrozen(depth)
    }

    fn unfrozen(&mut self, depth: usize) -> Option<CqlType> {
        self.grow(Extent { depth, parts: 1 })?;
        if let Some(class) = self.quoted('\'') {
            return Some(CqlType::from_class_name(&class));
        }
        if let Some(name) = self.quoted('"') {
            return self.user_type(&name, depth);
        }
        let word = self.word()?;
        if self.take('<').is_some() {
            let ty = self.generic(&word, depth + 1)?;
            return self.take('>').map(|()| ty);
        }
        CqlType::from_scalar_name(&word).or_else(|| self.user_type(&word, depth))
    }

    fn generic(&mut self, name: &str, depth: usize) -> Option<CqlType> {
        if name == "vector" {
            let element = self.ty(depth)?;
            self.take(',')?;
            return Some(CqlType::Vector(
                element.into(),
                self.word()?.parse().ok().filter(|dimension| *dimension > 0)?,
            ));
        }
        match (name, self.list(depth)?.as_slice()) {
            ("list", [element]) => Some(CqlType::list(element.clone())),
            ("set", [element]) => Some(CqlType::set(element.clone())),
            ("map", [key, value]) => Some(CqlType::map(key.clone(), value.clone())),
            ("tuple", items) => Some(CqlType::Tuple(items.into())),
            _ => None,
        }
    }

    fn list(&mut self, depth: usize) -> Option<Vec<CqlType>> {
        let mut types = vec![self.ty(depth)?];
        while self.take(',').is_some() {
            types.push(self.ty(depth)?);
        }
        Some(types)
    }

    /// `first` is the type's name, or the keyspace that qualifies it.
    fn user_type(&mut self, first: &str, depth: usize) -> Option<CqlType> {
        let name = match self.take('.') {
            None => first.to_owned(),
            Some(()) if first == self.types.keyspace => self.quoted('"').or_else(|| self.word())?,
            Some(()) => return None,
        };
        let (ty, extent) = self.types.by_name.get(&name)?;
        self.grow(Extent { depth: depth + extent.depth, parts: extent.parts })?;
        Some(CqlType::User(ty.clone()))
    }

    fn grow(&mut self, by: Extent) -> Option<()> {
        self.extent = Extent { depth: self.extent.depth.max(by.depth), parts: self.extent.parts + by.parts };
        (self.extent.depth <= MAX_DEPTH && self.extent.parts <= MAX_PARTS).then_some(())
    }

    fn take(&mut self, symbol: char) -> Option<()> {
        self.rest = self.rest.trim_start().strip_prefix(symbol)?;
        Some(())
    }

    /// An unquoted name, in lower case, or a number.
    fn word(&mut self) -> Option<String> {
        let text = self.rest.trim_start();
        let rest = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        self.rest = rest;
        (rest.len() < text.len()).then(|| text[..text.len() - rest.len()].to_ascii_lowercase())
    }

    /// Text in quotes, inside which a quote is doubled.
    fn quoted(&mut self, quote: char) -> Option<String> {
        let mut rest = self.rest.trim_start().strip_prefix(quote)?;
        let mut text = String::new();
        loop {
            let (part, after) = rest.split_once(quote)?;
            text.push_str(part);
            let Some(after) = after.strip_prefix(quote) else {
                self.rest = after;
                return Some(text);
            };
            text.push(quote);
            rest = after;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn types<const N: usize>(definitions: [(&str, &[&str]); N]) -> UserTypes {
        let fields = |types: &[&str]| types.iter().enumerate().map(|(i, ty)| (format!("f{i}"), (*ty).into())).collect();
        UserTypes::resolve("shop", definitions.iter().map(|(name, types)| ((*name).into(), fields(types))).collect())
    }

    fn is_unread(types: &UserTypes, text: &str) -> bool {
        types.parse(text) == CqlType::Custom(text.into())
    }

    #[test]
    fn names_are_read_in_any_case_and_spacing_and_without_frozen() {
        let types = types([("Odd \"T", &["int"]), ("list", &["int"]), ("frozen", &["int"])]);
        for (text, expected) in [
            ("VarChar", "text"),
            (" frozen < map<text,frozen<list<int>>> > ", "map<text, list<int>>"),
            ("frozen<tuple<int, set<uuid>, blob>>", "tuple<int, set<uuid>, blob>"),
            ("vector<float, 3>", "vector<float, 3>"),
            ("list<frozen<\"Odd \"\"T\">>", "list<Odd \"T>"),
            ("list<frozen<list>>", "list<list>"),
            ("frozen<frozen>", "frozen"),
            ("shop.list", "list"),
            ("'org.apache.cassandra.db.marshal.DurationType'", "duration"),
            ("'com.example.It''s(a=>b,c)'", "'com.example.It's(a=>b,c)'"),
        ] {
            assert_eq!(types.parse(text).to_string(), expected);
        }
    }

    #[test]
    fn a_quoted_scalar_name_is_a_user_type() {
        assert!(matches!(types([("int", &["text"])]).parse("\"int\""), CqlType::User(_)));
    }

    #[test]
    fn text_that_is_no_type_becomes_a_custom_type() {
        let types = types([("address", &["int"])]);
        for text in [
            "",
            "nothing",
            "list<>",
            "list<int",
            "map<int>",
            "int int",
            "vector<int, 0>",
            "\"open",
            "other.address",
            "é",
        ] {
            assert!(is_unread(&types, text), "{text}");
        }
    }

    #[test]
    fn user_types_refer_to_each_other_in_any_order() {
        let types = types([("a", &["frozen<b>"]), ("b", &["list<frozen<c>>"]), ("c", &["int"])]);
        let user = |name| CqlType::User(types.get(name).unwrap().clone());
        assert_eq!(types.get("a").unwrap().fields[0].1, user("b"));
        assert_eq!(types.get("b").unwrap().fields[0].1, CqlType::list(user("c")));
    }

    #[test]
    fn a_user_type_that_contains_itself_is_cut_off() {
        let types = types([("a", &["int", "frozen<a>"])]);
        assert_eq!(types.get("a").unwrap().fields[1].1, CqlType::Custom("frozen<a>".into()));
    }

    #[test]
    fn nesting_is_limited() {
        let types = types([("a", &["int"])]);
        let nested = |depth, inner| format!("{}{inner}{}", "frozen<list<".repeat(depth), ">>".repeat(depth));
        assert!(!is_unread(&types, &nested(MAX_DEPTH, "int")));
        assert!(is_unread(&types, &nested(MAX_DEPTH + 1, "int")));
        assert!(is_unread(&types, &nested(MAX_DEPTH, "a")));
        assert!(is_unread(&types, &nested(100_000, "int")));
        assert!(is_unread(&types, &"frozen<".repeat(100_000)));
    }

    #[test]
    fn user_types_cannot_multiply_without_bound() {
        fn parts(ty: &CqlType) -> usize {
            let CqlType::User(user) = ty else { return 1 };
            1 + user.fields.iter().map(|(_, ty)| parts(ty)).sum::<usize>()
        }
        let fields = |inner: String| vec![("a".to_owned(), inner.clone()), ("b".to_owned(), inner)];
        let mut definitions: Definitions = (1..60).map(|n| (format!("t{n}"), fields(format!("t{}", n - 1)))).collect();
        definitions.insert("t0".into(), fields("int".into()));

        let types = UserTypes::resolve("shop", definitions);

        assert_eq!(types.iter().count(), 60);
        assert!(types.iter().all(|ty| parts(&CqlType::User(ty.clone())) <= MAX_PARTS + 2));
    }
}
