use super::Round;
use super::table::{Column, INT, Shape, TEXT, names};

impl<'a> Round<'a> {
    pub(super) fn write(&mut self) -> String {
        let is_conditional = self.timestamp.is_none() && !self.table.has_counters() && self.chance(40);
        let in_percent = if is_conditional { 0 } else { 15 };
        let key = self.equalities(&self.table.partition, in_percent);
        if !self.chance(10) {
            return self.change(&key, is_conditional);
        }
        let kind = if self.table.has_counters() { "COUNTER" } else { "UNLOGGED" };
        let changes = (0..self.rng.u8(2..5)).map(|_| {
            let is_conditional = is_conditional && self.chance(50);
            self.change(&key, is_conditional)
        });
        format!("BEGIN {kind} BATCH {} APPLY BATCH", changes.collect::<Vec<_>>().join("; "))
    }

    /// A write to the partitions that the relations in `key` name.
    fn change(&mut self, key: &[String], is_conditional: bool) -> String {
        match self.rng.u8(..100) {
            // What a counter does after it has been deleted is undefined.
            _ if self.table.has_counters() => self.update(key, false),
            0..35 if key.iter().all(|relation| relation.contains(" = ")) => self.insert(key, is_conditional),
            0..75 => self.update(key, is_conditional),
            75..87 => self.delete_cells(key, is_conditional),
            _ => self.delete_rows(key, is_conditional),
        }
    }

    fn insert(&mut self, key: &[String], is_conditional: bool) -> String {
        let table = self.table;
        let mut columns = vec![names(&table.partition)];
        let mut values: Vec<_> =
            key.iter().filter_map(|relation| Some(relation.split_once(" = ")?.1.to_owned())).collect();
        let cells = self.cells();
        if !self.are_static(&cells) && !table.clustering.is_empty() {
            columns.push(names(&table.clustering));
            values.push(self.values(&table.clustering));
        }
        let skipped = usize::from(!self.are_static(&cells) && self.chance(15));
        for column in &cells[skipped..] {
            columns.push(column.name.clone());
            values.push(self.value_or_null(column));
        }
        let condition = if is_conditional { " IF NOT EXISTS" } else { "" };
        let using = self.using(self.inserts_expire);
        format!("INSERT INTO {} ({}) VALUES ({}){condition}{using}", table.name, columns.join(", "), values.join(", "))
    }

    fn update(&mut self, key: &[String], is_conditional: bool) -> String {
        let cells = self.cells();
        let assignments: Vec<_> = cells.iter().map(|column| self.assignment(column)).collect();
        let (using, rows) = (self.using(true), self.rows(key, self.are_static(&cells), is_conditional));
        format!("UPDATE {}{using} SET {} WHERE {rows}", self.table.name, assignments.join(", "))
    }

    fn delete_cells(&mut self, key: &[String], is_conditional: bool) -> String {
        let cells = self.cells();
        let targets: Vec<_> =
            cells.iter().map(|column| self.part_of(column).map_or(column.name.clone(), |(part, _)| part)).collect();
        let (using, rows) = (self.using(false), self.rows(key, self.are_static(&cells), is_conditional));
        format!("DELETE {} FROM {}{using} WHERE {rows}", targets.join(", "), self.table.name)
    }

    fn delete_rows(&mut self, key: &[String], is_conditional: bool) -> String {
        let rows = match is_conditional || self.chance(30) {
            true => self.rows(key, false, is_conditional),
            false => [key, &self.clustering_range(15)].concat().join(" AND "),
        };
        format!("DELETE FROM {}{} WHERE {rows}", self.table.name, self.using(false))
    }

    /// Some of the columns outside the primary key, and at least one.
    fn cells(&mut self) -> Vec<&'a Column> {
        let table = self.table;
        let first = if !table.statics.is_empty() && self.chance(20) { &table.statics } else { &table.regular };
        let first = self.column(first);
        let others = table.regular.iter().chain(&table.statics).filter(|column| column.name != first.name);
        std::iter::once(first).chain(others.filter(|_| self.chance(25))).collect()
    }

    fn are_static(&self, cells: &[&Column]) -> bool {
        cells.iter().all(|cell| self.table.is_static(cell))
    }

    /// The rest of a statement that names whole rows, or only the static row.
    fn rows(&mut self, key: &[String], only_static: bool, is_conditional: bool) -> String {
        let table = self.table;
        let clustering = if only_static { &[][..] } else { &table.clustering };
        let relations = [key, &self.equalities(clustering, if is_conditional { 0 } else { 20 })].concat().join(" AND ");
        if !is_conditional {
            return relations;
        }
        if self.chance(25) {
            return format!("{relations} IF EXISTS");
        }
        let conditions = (0..self.rng.u8(1..3)).map(|_| {
            let on_static = only_static || !table.statics.is_empty() && self.chance(25);
            let column = self.column(if on_static { &table.statics } else { &table.regular });
            self.condition(column)
        });
        format!("{relations} IF {}", conditions.collect::<Vec<_>>().join(" AND "))
    }

    fn condition(&mut self, column: &Column) -> String {
        // Cassandra compares a map's value as if it had the type of the keys.
        let has_parts =
            !matches!(column.shape, Shape::Map(keys, values) if keys != values && !keys.compares_any_bytes());
        let (subject, value) = self
            .part_of(column)
            .filter(|_| has_parts)
            .unwrap_or_else(|| (column.name.clone(), column.value(&mut self.rng)));
        match self.rng.u8(..10) {
            0..3 => format!("{subject} {} null", self.pick(&["=", "!="])),
            3 => format!("{subject} IN ({value}, null)"),
            // Ordering by an empty collection is refused, if Cassandra gets to it: it tests conditions in no set order.
            _ if value == "[]" || value == "{}" => format!("{subject} {} {value}", self.pick(&["=", "!="])),
            _ => format!("{subject} {} {value}", self.pick(&["=", "!=", "!=", "<", ">="])),
        }
    }

    fn assignment(&mut self, column: &Column) -> String {
        let name = &column.name;
        if let Some((part, value)) = self.part_of(column) {
            return format!("{part} = {}", if self.chance(15) { "null" } else { &value });
        }
        let value = column.value(&mut self.rng);
        match (column.shape, self.rng.u8(..5)) {
            (Shape::Counter, _) => format!("{name} = {name} {} {value}", self.pick(&["+", "-"])),
            (Shape::List(_) | Shape::Set(_) | Shape::Map(..), 0 | 1) => format!("{name} = {name} + {value}"),
            (Shape::List(_) | Shape::Set(_), 2) => format!("{name} = {name} - {value}"),
            (Shape::Map(keys, _), 2) => format!("{name} = {name} - {{{}}}", keys.some(&mut self.rng)),
            (Shape::List(_), 3) => format!("{name} = {value} + {name}"),
            _ => format!("{name} = {}", self.value_or_null(column)),
        }
    }

    /// By chance, an element or a field of the column, and a value for it.
    fn part_of(&mut self, column: &Column) -> Option<(String, String)> {
        let (name, rng) = (&column.name, &mut self.rng);
        match (column.shape, rng.u8(..10)) {
            (Shape::List(elements), 0) => Some((format!("{name}[{}]", rng.u8(..2)), elements.value(rng))),
            (Shape::Map(keys, values), 0..4) => Some((format!("{name}[{}]", keys.value(rng)), values.value(rng))),
            (Shape::Point, 0..3) => Some((format!("{name}.x"), INT.value(rng))),
            (Shape::Point, 3..6) => Some((format!("{name}.y"), TEXT.value(rng))),
            _ => None,
        }
    }

    fn value_or_null(&mut self, column: &Column) -> String {
        if self.chance(12) { "null".to_owned() } else { column.value(&mut self.rng) }
    }

    fn using(&mut self, may_expire: bool) -> String {
        let mut options = Vec::new();
        if let Some(timestamp) = &mut self.timestamp {
            *timestamp += i64::from(self.rng.u8(..6) == 0);
            options.push(format!("TIMESTAMP {}", *timestamp - self.rng.i64(0..4)));
        }
        if may_expire && self.cells_expire && self.chance(20) {
            options.push(format!("TTL {}", self.rng.u8(..6)));
        }
        if options.is_empty() { String::new() } else { format!(" USING {}", options.join(" AND ")) }
    }
}
