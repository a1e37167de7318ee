//! Drops old tombstones, expired cells and dropped columns from records as compaction passes over them.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use fjall::compaction::filter::{CompactionFilter, Context, Factory, ItemAccessor, Verdict};
use parking_lot::Mutex;

use super::table::{Content, Record};
use super::{decode, encode};
use crate::clock::Clock;
use crate::schema::Table;
use crate::storage::Horizon;

/// The definition of each tree's table. A tree that has none yet is compacted without being swept.
pub(super) struct Sweepers {
    clock: Clock,
    tables: Mutex<HashMap<String, Arc<Table>>>,
}

type Assigner = Arc<dyn Fn(&str) -> Option<Arc<dyn Factory>> + Send + Sync>;

impl Sweepers {
    pub(super) fn new(clock: &Clock) -> Sweepers {
        Sweepers { clock: clock.clone(), tables: Mutex::default() }
    }

    pub(super) fn set(&self, tree: &str, table: Option<Arc<Table>>) {
        match table {
            Some(table) => self.tables.lock().insert(tree.to_owned(), table),
            None => self.tables.lock().remove(tree),
        };
    }

    pub(super) fn assigner(self: &Arc<Self>) -> Assigner {
        let sweepers = self.clone();
        Arc::new(move |tree| {
            Some(Arc::new(SweeperOf { tree: tree.to_owned(), sweepers: AssertUnwindSafe(sweepers.clone()) }))
        })
    }
}

struct SweeperOf {
    tree: String,
    sweepers: AssertUnwindSafe<Arc<Sweepers>>,
}

impl Factory for SweeperOf {
    fn name(&self) -> &str {
        "sweeper"
    }

    fn make_filter(&self, _: &Context) -> Box<dyn CompactionFilter> {
        let table = self.sweepers.tables.lock().get(&self.tree).cloned();
        Box::new(Sweeper(table.map(|table| (Horizon::of(&table, self.sweepers.clock.millis() / 1000), table))))
    }
}

struct Sweeper(Option<(Horizon, Arc<Table>)>);

impl CompactionFilter for Sweeper {
    fn filter_item(&mut self, item: ItemAccessor<'_>, _: &Context) -> Result<Verdict, fjall::LsmError> {
        let Some((horizon, table)) = &self.0 else { return Ok(Verdict::Keep) };
        let stored = item.value()?;
        // What cannot be decoded is kept, for a read to complain of.
        let Ok(mut record) = decode::<Record>(&stored) else { return Ok(Verdict::Keep) };
        // A column that was added after this compaction began has a greater id than any known here.
        let is_kept = |id| id >= table.next_column_id() || table.columns.iter().any(|column| column.id == id);
        let has_content = match &mut record.content {
            Content::Head(head) => {
                head.retain_columns(is_kept);
                head.sweep(*horizon)
            }
            Content::Row(row) => {
                row.retain_columns(is_kept);
                row.sweep(*horizon)
            }
        };
        Ok(match encode(&record) {
            _ if !has_content => Verdict::Remove,
            Ok(swept) if swept != *stored => Verdict::ReplaceValue(swept.into()),
            _ => Verdict::Keep,
        })
    }
}
