use std::borrow::Cow;
use std::collections::BTreeMap;

use cassandra_protocol::CqlType;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::{Column, ColumnId};
use crate::cql::ast::{IndexedPart, Operator};
use crate::value::number::Number;
use crate::value::sort_key::{self, SortKey};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Index {
    pub name: String,
    pub kind: IndexKind,
    pub column: ColumnId,
    /// What is indexed of a collection.
    pub part: Option<IndexedPart>,
    /// As `system_schema.indexes` shows them: `target`, and for SAI `class_name` and the user's own.
    pub options: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum IndexKind {
    Legacy,
    StorageAttached,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Similarity {
    Cosine,
    Euclidean,
    DotProduct,
}

impl Similarity {
    pub(crate) fn from_name(name: &str) -> Option<Similarity> {
        match name.to_ascii_lowercase().as_str() {
            "cosine" => Some(Similarity::Cosine),
            "euclidean" => Some(Similarity::Euclidean),
            "dot_product" => Some(Similarity::DotProduct),
            _ => None,
        }
    }

    /// From 0 to 1 for vectors of unit length, where 1 is the most alike.
    pub(crate) fn score(self, left: &[u8], right: &[u8]) -> f32 {
        let sum = |term: fn(f32, f32) -> f32| floats(left).zip(floats(right)).map(|(a, b)| term(a, b)).sum::<f32>();
        match self {
            Similarity::Euclidean => 1.0 / (1.0 + sum(|a, b| (a - b) * (a - b))),
            Similarity::DotProduct => (1.0 + sum(|a, b| a * b)) / 2.0,
            Similarity::Cosine => {
                let lengths = (f64::from(sum(|a, _| a * a)) * f64::from(sum(|_, b| b * b))).sqrt();
                (1.0 + (f64::from(sum(|a, b| a * b)) / lengths) as f32) / 2.0
            }
        }
    }

    pub(crate) fn is_zero(vector: &[u8]) -> bool {
        floats(vector).all(|number| number == 0.0)
    }

    /// Why an index cannot hold a vector or search for it.
    pub(crate) fn objection(self, vector: &[u8]) -> Option<String> {
        if let Some((index, number)) = floats(vector).enumerate().find(|(_, number)| !number.is_finite()) {
            return Some(format!("non-finite value at vector[{index}]={}", Number::Float(number)));
        }
        (self == Similarity::Cosine && Similarity::is_zero(vector))
            .then(|| "Zero vectors cannot be indexed or queried with cosine similarity".to_owned())
    }
}

fn floats(vector: &[u8]) -> impl Iterator<Item = f32> {
    vector.as_chunks().0.iter().copied().map(f32::from_be_bytes)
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
