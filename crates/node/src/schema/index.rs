use std::borrow::Cow;
use std::collections::BTreeMap;

use cassandra_protocol::CqlType;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::{Column, ColumnId};
use crate::cql::ast::{IndexedPart, Operator};
use crate::value::similarity::Similarity;
use crate::value::sort_key::{self, SortKey};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Index {
    pub name: String,
    pub kind: IndexKind,
    pub column: ColumnId,
    /// What is indexed of a collection.
    pub part: Option<IndexedPart>,
    /// As `system_schema.indexes` shows them: `target`, and for SAI `class_name` and the user's own.
    pub options: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum IndexKind {
    Legacy,
    StorageAttached,
}

impl Index {
    /// Whether the index answers `column operator …`, or `column[key] = …` if `on_entry`.
    pub(crate) fn supports(&self, column: &Column, operator: Operator, on_entry: bool) -> bool {
        use CqlType::*;
        self.column == column.id
            && match self.part {
                Some(IndexedPart::Entries) => on_entry,
                Some(IndexedPart::Keys) => operator == Operator::ContainsKey,
                Some(IndexedPart::Values) => operator == Operator::Contains,
                _ if self.similarity(column).is_some() => false,
                _ if operator.is_slice() => {
                    let unordered = matches!(column.ty.cql, Ascii | Text | Boolean | Uuid | Tuple(_) | User(_));
                    self.kind == IndexKind::StorageAttached && self.part.is_none() && !unordered
                }
                _ => operator == Operator::Eq,
            }
    }

    /// The type of the values that the index holds.
    pub(crate) fn value_type<'a>(&self, column: &'a Column) -> &'a CqlType {
        match (self.part, column.ty.members()) {
            (Some(IndexedPart::Keys), Some((keys, _))) => keys,
            (Some(IndexedPart::Values | IndexedPart::Entries), Some((_, values))) => values,
            _ => &column.ty.cql,
        }
    }

    /// What a value, or a map's entry, is filed under.
    pub(crate) fn term(&self, column: &Column, key: Option<&[u8]>, value: &[u8]) -> SortKey {
        let mut term = Vec::new();
        if let Some((key, (key_type, _))) = key.zip(column.ty.members()) {
            sort_key::push(&mut term, key_type, key);
        }
        sort_key::push(&mut term, self.value_type(column), &self.analyze(value));
        term.into()
    }

    /// How a vector index measures nearness.
    pub(crate) fn similarity(&self, column: &Column) -> Option<Similarity> {
        let is_vector_index = self.kind == IndexKind::StorageAttached && matches!(column.ty.cql, CqlType::Vector(..));
        let chosen = || self.options.get("similarity_function").and_then(|name| Similarity::from_name(name));
        (self.column == column.id && is_vector_index).then(|| chosen().unwrap_or(Similarity::Cosine))
    }

    /// A value as the index compares it, after its options `case_sensitive`, `normalize` and `ascii`.
    pub(crate) fn analyze<'a>(&self, value: &'a [u8]) -> Cow<'a, [u8]> {
        let is =
            |option: &str, setting: &str| self.options.get(option).is_some_and(|set| set.eq_ignore_ascii_case(setting));
        let (lower, normalize, ascii) = (is("case_sensitive", "false"), is("normalize", "true"), is("ascii", "true"));
        if !(lower || normalize || ascii) {
            return value.into();
        }
        let mut text = String::from_utf8_lossy(value).into_owned();
        if lower {
            text = text.to_lowercase();
        }
        if normalize {
            text = text.nfc().collect();
        }
        if ascii {
            // Cassandra folds Latin letters and punctuation, and leaves other scripts alone.
            let is_folded =
                |c: char| matches!(c, '\u{c0}'..='\u{24f}' | '\u{1e00}'..='\u{1eff}' | '\u{2010}'..='\u{201f}');
            let fold =
                |c: char| deunicode::deunicode_char(c).filter(|_| is_folded(c)).map_or(c.to_string(), String::from);
            text = text.chars().map(fold).collect();
        }
        text.into_bytes().into()
    }
}
