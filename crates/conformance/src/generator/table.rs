use fastrand::Rng;

pub(super) struct Table {
    pub(super) name: String,
    pub(super) partition: Vec<Column>,
    pub(super) clustering: Vec<Column>,
    /// For each clustering column.
    pub(super) descending: Vec<bool>,
    pub(super) statics: Vec<Column>,
    pub(super) regular: Vec<Column>,
    /// For each index, its column and what follows that in its definition.
    indexes: Vec<(String, &'static str)>,
    pub(super) default_ttl: u32,
}

pub(super) struct Column {
    pub(super) name: String,
    pub(super) shape: Shape,
}

#[derive(Clone, Copy)]
pub(super) enum Shape {
    Single(Pool),
    List(Pool),
    Set(Pool),
    Map(Pool, Pool),
    /// A user type with the fields `x int` and `y text`.
    Point,
    Counter,
}

/// A type whose values are written whole, and the few that a column takes.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Pool {
    ty: &'static str,
    literals: &'static [&'static str],
}

pub(super) const INT: Pool = Pool { ty: "int", literals: &["0", "1", "-1", "2", "300"] };
pub(super) const TEXT: Pool = Pool { ty: "text", literals: &["'a'", "'é'", "'A'", "'ab'", "''"] };

const POOLS: &[Pool] = &[
    INT,
    INT,
    INT,
    TEXT,
    TEXT,
    Pool { ty: "bigint", literals: &["0", "-5000000000", "7", "9223372036854775807"] },
    Pool { ty: "smallint", literals: &["0", "-1", "256", "32767"] },
    Pool { ty: "varint", literals: &["0", "-129", "128", "99999999999999999999"] },
    Pool { ty: "decimal", literals: &["0", "-0.01", "1.50", "1e3"] },
    Pool { ty: "double", literals: &["0.0", "-0.0", "1.5", "-2e10"] },
    Pool { ty: "boolean", literals: &["true", "false"] },
    Pool { ty: "blob", literals: &["0x00", "0xff", "0x0000", "0x7f", "0x"] },
    Pool { ty: "timestamp", literals: &["0", "-1", "'2020-01-01 00:00Z'", "1"] },
    Pool { ty: "date", literals: &["'1969-12-31'", "'1970-01-01'", "'2024-02-29'"] },
    Pool { ty: "time", literals: &["'00:00:00'", "'12:00:00.5'", "'23:59:59'"] },
    Pool { ty: "inet", literals: &["'10.0.0.1'", "'::1'", "'200.0.0.1'"] },
    Pool {
        ty: "uuid",
        literals: &[
            "ffffffff-0000-1000-8000-000000000000",
            "00000000-0001-1000-8000-000000000000",
            "00000000-0000-4000-8000-000000000000",
            "f0000000-0000-4000-8000-000000000000",
        ],
    },
    Pool {
        ty: "timeuuid",
        literals: &[
            "ffffffff-0000-1000-8000-000000000000",
            "00000000-0001-1000-8000-0000000000ff",
            "00000000-0001-1000-8000-00000000007f",
        ],
    },
    Pool { ty: "frozen<list<int>>", literals: &["[1]", "[-1]", "[1, 0]", "[]"] },
    Pool { ty: "frozen<set<text>>", literals: &["{'b'}", "{'c', 'a'}", "{'a'}", "{}"] },
    Pool { ty: "frozen<tuple<int, text>>", literals: &["(1, 'a')", "(1, null)", "(-1, 'z')", "(null, 'a')"] },
];

impl Pool {
    fn random(rng: &mut Rng) -> Self {
        POOLS[rng.usize(..POOLS.len())]
    }

    /// Fewer values make for more rows in each partition.
    fn first(self, count: usize) -> Self {
        Self { literals: &self.literals[..count.min(self.literals.len())], ..self }
    }

    pub(super) fn value(self, rng: &mut Rng) -> String {
        self.literals[rng.usize(..self.literals.len())].to_owned()
    }

    /// Up to three different values, with commas between them.
    pub(super) fn some(self, rng: &mut Rng) -> String {
        self.distinct(rng).join(", ")
    }

    fn distinct(self, rng: &mut Rng) -> Vec<&'static str> {
        let count = rng.usize(..=3);
        rng.choose_multiple(self.literals.iter().copied(), count)
    }

    /// Whether Cassandra can compare any bytes as this type, as it does with the wrong ones in two places. With other
    /// types it then fails, or reads only some of the bytes.
    pub(super) fn compares_any_bytes(self) -> bool {
        matches!(self.ty, "int" | "bigint" | "text" | "blob" | "inet" | "timestamp" | "date" | "time")
    }

    pub(super) fn is_number(self) -> bool {
        matches!(self.ty, "int" | "bigint" | "smallint" | "varint" | "decimal" | "double")
    }
}

impl Column {
    pub(super) fn is_tuple(&self) -> bool {
        matches!(self.shape, Shape::Single(pool) if pool.ty.contains("tuple"))
    }

    /// By chance, a kind of index that suits it.
    fn random_index(&self, rng: &mut Rng) -> Option<&'static str> {
        const KINDS: [&str; 3] = ["", " USING 'sai'", " USING 'sai' WITH OPTIONS = {'case_sensitive': 'false'}"];
        let (Shape::Single(pool) | Shape::Set(pool) | Shape::List(pool)) = self.shape else { return None };
        let suitable = match pool.ty {
            "text" => &KINDS[..],
            "int" | "bigint" => &KINDS[..2],
            _ => return None,
        };
        suitable.get(rng.usize(..=suitable.len())).copied()
    }

    pub(super) fn value(&self, rng: &mut Rng) -> String {
        match self.shape {
            Shape::Single(pool) => pool.value(rng),
            Shape::List(pool) => {
                format!("[{}]", (0..rng.u8(..4)).map(|_| pool.value(rng)).collect::<Vec<_>>().join(", "))
            }
            Shape::Set(pool) => format!("{{{}}}", pool.some(rng)),
            Shape::Map(keys, values) => {
                let entries = keys.distinct(rng).into_iter().map(|key| format!("{key}: {}", values.value(rng)));
                format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
            }
            Shape::Point if rng.bool() => format!("{{x: {}}}", INT.value(rng)),
            Shape::Point => format!("{{x: {}, y: {}}}", INT.value(rng), TEXT.value(rng)),
            Shape::Counter => INT.value(rng),
        }
    }
}

pub(super) fn names(columns: &[Column]) -> String {
    columns.iter().map(|column| column.name.as_str()).collect::<Vec<_>>().join(", ")
}

impl Table {
    pub(super) fn random(name: String, rng: &mut Rng) -> Self {
        let has_counters = rng.u8(..20) == 0;
        let cell = |rng: &mut Rng| match rng.u8(..10) {
            _ if has_counters => Shape::Counter,
            0 => Shape::List(Pool::random(rng)),
            1 => Shape::Set(Pool::random(rng)),
            2 if rng.u8(..4) == 0 => Shape::Map(INT, INT),
            2 => Shape::Map(Pool::random(rng), Pool::random(rng)),
            3 => Shape::Point,
            _ => Shape::Single(Pool::random(rng)),
        };
        let counts = [rng.usize(1..=2), rng.usize(..=3), rng.usize(..=2), rng.usize(1..=4)];
        let mut columns = |prefix: &str, count: usize, shape: &dyn Fn(&mut Rng) -> Shape| -> Vec<Column> {
            (0..count).map(|number| Column { name: format!("{prefix}{number}"), shape: shape(rng) }).collect()
        };
        let partition =
            columns("k", counts[0], &|rng| Shape::Single(Pool::random(rng).first(5 - counts[0] - counts[0] / 2)));
        let clustering = columns("c", counts[1], &|rng| Shape::Single(Pool::random(rng).first(6 - counts[1])));
        let statics = columns("s", if clustering.is_empty() { 0 } else { counts[2] }, &cell);
        let regular = columns("v", counts[3], &cell);
        let indexed = if rng.bool() { &regular[..] } else { &[] };
        let indexes =
            indexed.iter().filter_map(|column| Some((column.name.clone(), column.random_index(rng)?))).collect();
        Self {
            name,
            descending: clustering.iter().map(|_| rng.u8(..3) == 0).collect(),
            indexes,
            default_ttl: if !has_counters && rng.u8(..10) == 0 { 8 } else { 0 },
            partition,
            clustering,
            statics,
            regular,
        }
    }

    pub(super) fn has_counters(&self) -> bool {
        matches!(self.regular[0].shape, Shape::Counter)
    }

    pub(super) fn has_attached_index(&self) -> bool {
        self.indexes.iter().any(|(_, kind)| !kind.is_empty())
    }

    pub(super) fn is_static(&self, column: &Column) -> bool {
        self.statics.iter().any(|other| other.name == column.name)
    }

    pub(super) fn columns(&self) -> Vec<&Column> {
        [&self.partition, &self.clustering, &self.statics, &self.regular].into_iter().flatten().collect()
    }

    /// The statements that create the table.
    pub(super) fn definition(&self) -> Vec<String> {
        let Self { name, default_ttl, .. } = self;
        let mut cql = format!("CREATE TABLE {name} (");
        for column in self.columns() {
            let ty = match column.shape {
                Shape::Single(pool) => pool.ty.to_owned(),
                Shape::List(pool) => format!("list<{}>", pool.ty),
                Shape::Set(pool) => format!("set<{}>", pool.ty),
                Shape::Map(keys, values) => format!("map<{}, {}>", keys.ty, values.ty),
                Shape::Point => format!("{name}_point"),
                Shape::Counter => "counter".to_owned(),
            };
            cql += &format!("{} {ty}{}, ", column.name, if self.is_static(column) { " STATIC" } else { "" });
        }
        cql += &format!("PRIMARY KEY (({})", names(&self.partition));
        cql.extend(self.clustering.iter().flat_map(|column| [", ", &column.name]));
        cql += &format!(")) WITH default_time_to_live = {default_ttl}");
        if !self.clustering.is_empty() {
            cql += &format!(" AND CLUSTERING ORDER BY ({})", self.order(self.clustering.len(), false));
        }

        let has_point = self.columns().iter().any(|column| matches!(column.shape, Shape::Point));
        let point = has_point.then(|| format!("CREATE TYPE {name}_point (x int, y text)"));
        let indexes = self.indexes.iter().map(|(column, kind)| format!("CREATE INDEX ON {name} ({column}){kind}"));
        point.into_iter().chain([cql]).chain(indexes).collect()
    }

    /// The first clustering columns, each with its direction or the opposite.
    pub(super) fn order(&self, count: usize, reversed: bool) -> String {
        let direction = |descending: &bool| if *descending != reversed { "DESC" } else { "ASC" };
        let columns = self.clustering.iter().zip(&self.descending).take(count);
        columns
            .map(|(column, descending)| format!("{} {}", column.name, direction(descending)))
            .collect::<Vec<_>>()
            .join(", ")
    }
}
