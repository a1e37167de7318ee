use super::Round;
use super::table::{Column, Shape, names};
use crate::Statement;

impl<'a> Round<'a> {
    pub(super) fn read(&mut self) -> Statement {
        let table = self.table;
        let is_distinct = self.chance(7);
        let is_aggregate = !is_distinct && self.chance(15);
        let is_keyed = self.chance(65);

        let mut relations = if is_keyed { self.equalities(&table.partition, 20) } else { self.token_range() };
        if is_keyed && !is_distinct && self.chance(65) {
            relations.extend(self.clustering_range(30));
        }
        let is_filtered = !is_distinct && self.chance(25);
        let filtered: Vec<_> =
            (0..if is_filtered { self.rng.u8(1..3) } else { 0 }).map(|_| self.filtered_column()).collect();
        // Beside a bound on several columns, Cassandra takes a tuple column's own bound apart.
        let has_tuple_bound = relations.iter().any(|relation| relation.starts_with('('));
        let is_safe = |column: &&&Column| {
            !(has_tuple_bound && column.is_tuple() && table.clustering.iter().any(|key| key.name == column.name))
        };
        relations.extend(filtered.iter().filter(is_safe).map(|column| self.filter(column)));
        let may_limit = is_keyed || !filtered.iter().any(|column| self.lets_dead_cells_match(column));

        let is_ordered = is_keyed && !is_distinct && !table.clustering.is_empty() && self.chance(35);
        let rest = if self.inserts_expire { format!(", {}", names(&table.regular)) } else { String::new() };
        // To merge partitions for `JSON *`, Cassandra compares the texts as if they had the ordering columns' types.
        let is_lenient = |column: &Column| matches!(column.shape, Shape::Single(pool) if pool.compares_any_bytes());
        let may_be_json = !is_ordered || table.clustering.iter().all(is_lenient);
        let selection = match () {
            () if is_distinct && (table.statics.is_empty() || self.inserts_expire) => {
                format!("DISTINCT {}", names(&table.partition))
            }
            () if is_distinct => format!("DISTINCT {}, {}", names(&table.partition), names(&table.statics)),
            () if is_aggregate => format!("count(*), {}{rest}", self.several(3, Self::aggregate)),
            () if self.chance(55) => format!("{}*", if may_be_json && self.chance(15) { "JSON " } else { "" }),
            () => self.several(4, Self::selector) + &rest,
        };
        let mut cql = format!("SELECT {selection} FROM {}", table.name);
        if !relations.is_empty() {
            cql += &format!(" WHERE {}", relations.join(" AND "));
        }
        let is_grouped = is_aggregate && self.chance(60);
        if is_grouped {
            let clustering = &table.clustering[..self.rng.usize(..=table.clustering.len())];
            cql += &format!(" GROUP BY {}", names(&table.partition));
            cql.extend(clustering.iter().flat_map(|column| [", ", &column.name]));
        }
        if is_ordered {
            cql += &format!(" ORDER BY {}", table.order(self.rng.usize(1..=table.clustering.len()), self.chance(80)));
        }
        if may_limit && !is_distinct && is_aggregate == is_grouped && self.chance(15) {
            cql += &format!(" PER PARTITION LIMIT {}", self.rng.u8(1..4));
        }
        if may_limit && self.chance(25) {
            cql += &format!(" LIMIT {}", self.rng.u8(1..8));
        }
        if is_filtered && self.chance(90) {
            cql += " ALLOW FILTERING";
        }
        Statement {
            page_size: self.pick(&[Some(1), Some(2), Some(3), Some(5), Some(5000), None]).filter(|_| may_limit),
            ..Statement::new(cql)
        }
    }

    fn token_range(&mut self) -> Vec<String> {
        let key = &self.table.partition;
        let mut relations = Vec::new();
        for operators in [[">", ">="], ["<", "<="]] {
            if self.chance(25) {
                relations.push(format!("token({}) {} token({})", names(key), self.pick(&operators), self.values(key)));
            }
        }
        relations
    }

    /// Any column, but mostly one outside the primary key.
    fn filtered_column(&mut self) -> &'a Column {
        if self.chance(35) { self.pick(&self.table.columns()) } else { self.column(&self.table.regular) }
    }

    /// Whether a replica of Cassandra's may pass rows that the coordinator then drops. They use up a scan's page or
    /// limit, and the scan ends early.
    fn lets_dead_cells_match(&self, column: &Column) -> bool {
        let is_collection = matches!(column.shape, Shape::List(_) | Shape::Set(_) | Shape::Map(..));
        (is_collection && self.table.is_static(column)) || (self.cells_expire && self.table.has_attached_index())
    }

    fn filter(&mut self, column: &Column) -> String {
        let (name, rng) = (&column.name, &mut self.rng);
        match (column.shape, rng.u8(..3)) {
            (Shape::Map(keys, _), 0) => format!("{name} CONTAINS KEY {}", keys.value(rng)),
            (Shape::Map(keys, values), 1) => format!("{name}[{}] = {}", keys.value(rng), values.value(rng)),
            (Shape::List(pool) | Shape::Set(pool) | Shape::Map(_, pool), _) => {
                format!("{name} CONTAINS {}", pool.value(rng))
            }
            (Shape::Point, _) | (_, 0) => format!("{name} = {}", column.value(rng)),
            _ => match self.pick(&["<", "<=", ">", ">=", "IN"]) {
                "IN" => format!("{name} IN ({})", self.several(3, |round| column.value(&mut round.rng))),
                operator => format!("{name} {operator} {}", column.value(&mut self.rng)),
            },
        }
    }

    fn selector(&mut self) -> String {
        let column = self.pick(&self.table.columns());
        let Column { name, shape } = column;
        let is_cell = self.table.regular.iter().chain(&self.table.statics).any(|cell| cell.name == *name);
        match (shape, self.rng.u8(..6)) {
            (Shape::Counter, _) => name.clone(),
            // The server's own timestamps differ from one server to the other.
            (_, 0) if is_cell && self.timestamp.is_some() => {
                format!("{}({name})", self.pick(&["writetime", "maxwritetime"]))
            }
            (_, 1) if is_cell => format!("ttl({name})"),
            // With the whole column, since Cassandra may miss a row that lives only by the elements not selected.
            (Shape::Set(keys) | Shape::Map(keys, _), 2) => format!("{name}, {name}[{}]", keys.value(&mut self.rng)),
            (Shape::Set(keys) | Shape::Map(keys, _), 3) => format!("{name}, {name}[{}..]", keys.value(&mut self.rng)),
            (Shape::Point, 2 | 3) => format!("{name}.{}", self.pick(&["x", "y"])),
            _ => name.clone(),
        }
    }

    fn aggregate(&mut self) -> String {
        let Column { name, shape } = self.pick(&self.table.columns());
        match (shape, self.rng.u8(..4)) {
            (Shape::Single(pool), 0) if pool.is_number() => format!("{}({name})", self.pick(&["sum", "avg"])),
            (Shape::Single(_) | Shape::Counter, 0 | 1) => format!("{}({name})", self.pick(&["min", "max"])),
            (_, 2) => format!("count({name})"),
            _ => name.clone(),
        }
    }
}
