use std::collections::BTreeMap;
use std::iter;
use std::sync::Arc;

use cassandra_protocol::response::{Column, Rows};
use cassandra_protocol::value::{Elements, fixed};

/// A row of a system table, read by column name. Servers differ in their columns, so one that is missing or malformed
/// reads as null, and a null collection as an empty one.
#[derive(Clone, Debug)]
pub struct Record {
    page: Arc<Rows>,
    index: usize,
}

impl Record {
    pub(crate) fn all_of(page: Rows) -> impl Iterator<Item = Self> {
        let page = Arc::new(page);
        (0..page.len()).map(move |index| Self { page: page.clone(), index })
    }

    pub fn cells(&self) -> impl Iterator<Item = (&Column, Option<&[u8]>)> {
        let columns = self.page.metadata.columns.as_deref().unwrap_or_default();
        columns.iter().zip(self.page.row(self.index).into_iter().flatten().flatten())
    }

    pub fn column(&self, name: &str) -> Option<(&Column, Option<&[u8]>)> {
        self.cells().find(|(column, _)| &*column.name == name)
    }

    /// A `map<text, text>`.
    pub fn text_map(&self, name: &str) -> BTreeMap<String, String> {
        let mut items = texts(self.cell(name).and_then(|cell| Elements::of_map(cell).ok())).map(String::from);
        iter::from_fn(|| items.next().zip(items.next())).collect()
    }

    /// A list or set of texts.
    pub(crate) fn texts(&self, name: &str) -> impl Iterator<Item = &str> {
        texts(self.cell(name).and_then(|cell| Elements::of_list(cell).ok()))
    }

    pub(crate) fn text(&self, name: &str) -> Option<&str> {
        str::from_utf8(self.cell(name)?).ok()
    }

    /// The text, or an empty one.
    pub(crate) fn string(&self, name: &str) -> String {
        self.text(name).unwrap_or_default().to_owned()
    }

    pub(crate) fn int(&self, name: &str) -> Option<i32> {
        fixed(self.cell(name)?).ok().map(i32::from_be_bytes)
    }

    pub(crate) fn uuid(&self, name: &str) -> Option<[u8; 16]> {
        fixed(self.cell(name)?).ok()
    }

    pub(crate) fn flag(&self, name: &str) -> bool {
        self.cell(name).is_some_and(|cell| cell.iter().any(|byte| *byte != 0))
    }

    pub(crate) fn cell(&self, name: &str) -> Option<&[u8]> {
        self.column(name)?.1
    }
}

impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        self.cells().eq(other.cells())
    }
}

fn texts(elements: Option<Elements<'_>>) -> impl Iterator<Item = &str> {
    elements.into_iter().flatten().map_while(|element| str::from_utf8(element.ok()??).ok())
}
