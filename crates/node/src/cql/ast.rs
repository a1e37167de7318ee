//! The syntax tree. Names are as the schema holds them: unquoted ones in lower case, quoted ones without their quotes.
//! `Display` gives the spelling that Cassandra uses in messages.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::quote_name;

#[derive(Debug, Clone, PartialEq)]
pub struct Parsed {
    pub statement: Statement,
    /// The bind markers in order, each with its name if it has one.
    pub markers: Vec<Option<String>>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Statement {
    Select(Box<Select>),
    Write(Box<Write>),
    Batch(Batch),
    Use(String),
    Truncate(QualifiedName),
    Ddl(Ddl),
    Describe(Describe),
    /// Roles, users, identities and permissions, of which only the first words are read.
    AccessControl(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct QualifiedName {
    pub keyspace: Option<String>,
    pub name: String,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Type {
    /// One of the built-in scalar types, by its lower-case name.
    Native(String),
    List(Box<Type>),
    Set(Box<Type>),
    Map(Box<Type>, Box<Type>),
    Tuple(Vec<Type>),
    Vector(Box<Type>, i32),
    Frozen(Box<Type>),
    User(QualifiedName),
    /// A Java class name in quotes.
    Custom(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LiteralKind {
    String,
    Integer,
    Float,
    Boolean,
    Duration,
    Uuid,
    Hex,
}

/// A term or a selector. Only selectors hold the variants from `Column` on.
#[derive(Debug, Clone, PartialEq)]
pub enum Expr {
    Literal(LiteralKind, String),
    Null,
    /// A bind marker, by its position.
    Marker(usize),
    /// A list or a vector.
    List(Vec<Expr>),
    /// A set, or the empty map.
    Set(Vec<Expr>),
    /// In a selector this may also be a user type's value, whose keys then look like columns.
    Map(Vec<(Expr, Expr)>),
    Fields(Vec<(String, Expr)>),
    /// A tuple, or one expression in parentheses.
    Tuple(Vec<Expr>),
    Call(QualifiedName, Vec<Expr>),
    Arithmetic(Box<Expr>, Arithmetic, Box<Expr>),
    Negate(Box<Expr>),
    /// `(type) expr`.
    Hint(Type, Box<Expr>),
    Cast(Box<Expr>, Type),
    Column(String),
    Field(Box<Expr>, String),
    Element(Box<Expr>, Box<Expr>),
    Slice(Box<Expr>, Option<Box<Expr>>, Option<Box<Expr>>),
    CountRows,
    CellProperty(CellProperty, Box<Expr>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CellProperty {
    WriteTime,
    MaxWriteTime,
    Ttl,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Eq,
    NotEq,
    Lt,
    LtEq,
    Gt,
    GtEq,
    In,
    Contains,
    ContainsKey,
    Like,
    IsNot,
}

/// One part of a WHERE or IF clause.
#[derive(Debug, Clone, PartialEq)]
pub struct Relation {
    pub subject: Subject,
    pub operator: Operator,
    /// For `IN`, a marker or a `Tuple` of the choices.
    pub value: Expr,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Subject {
    Column(Target),
    Columns(Vec<String>),
    Token(Vec<String>),
    /// `expr(index, value)`.
    Index(QualifiedName),
}

/// A column or a part of one.
#[derive(Debug, Clone, PartialEq)]
pub struct Target {
    pub column: String,
    pub part: Part,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Part {
    Whole,
    Element(Expr),
    Field(String),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Select {
    pub json: bool,
    pub distinct: bool,
    /// Each with its alias. Empty for `*`.
    pub selectors: Vec<(Expr, Option<String>)>,
    pub table: QualifiedName,
    pub relations: Vec<Relation>,
    pub group_by: Vec<Expr>,
    pub order_by: Vec<Ordering>,
    pub per_partition_limit: Option<Expr>,
    pub limit: Option<Expr>,
    pub allow_filtering: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Ordering {
    pub column: String,
    /// The vector of `ANN OF`.
    pub nearest_to: Option<Expr>,
    pub descending: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Write {
    pub table: QualifiedName,
    pub action: Action,
    pub using: Using,
    pub relations: Vec<Relation>,
    pub condition: Option<Condition>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Action {
    Insert { columns: Vec<String>, values: Vec<Expr> },
    InsertJson { document: Expr, default_unset: bool },
    Update(Vec<Assignment>),
    Delete(Vec<Target>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Assignment {
    pub target: Target,
    pub kind: AssignmentKind,
    pub value: Expr,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AssignmentKind {
    Set,
    Add,
    Subtract,
    Prepend,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Using {
    pub timestamp: Option<Expr>,
    pub ttl: Option<Expr>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Condition {
    Exists,
    NotExists,
    Columns(Vec<Relation>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Batch {
    pub kind: BatchKind,
    pub using: Using,
    pub writes: Vec<Write>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BatchKind {
    Logged,
    Unlogged,
    Counter,
}

/// A change of the schema.
#[derive(Debug, Clone, PartialEq)]
pub struct Ddl {
    /// What is changed. A keyspace stands in both parts; a new index is named by its table.
    pub object: QualifiedName,
    /// `IF EXISTS` or `IF NOT EXISTS`, whichever the statement takes.
    pub lenient: bool,
    pub change: Change,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Change {
    CreateKeyspace(Properties),
    AlterKeyspace(Properties),
    DropKeyspace,
    CreateTable(CreateTable),
    AlterTable(AlterTable),
    DropTable,
    CreateType(Vec<(String, Type)>),
    AlterType(AlterType),
    DropType,
    CreateIndex(CreateIndex),
    DropIndex,
    /// Read only as far as the name, since the node has no such objects.
    CreateAbsent(AbsentObject),
    AlterOrDropAbsent(AbsentObject),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AbsentObject {
    MaterializedView,
    Function,
    Aggregate,
    Trigger,
}

pub type Properties = BTreeMap<String, Property>;

#[derive(Debug, Clone, PartialEq)]
pub enum Property {
    Text(String),
    Map(BTreeMap<String, String>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct ColumnDefinition {
    pub name: String,
    pub ty: Type,
    pub is_static: bool,
    pub masked: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct PrimaryKey {
    pub partition: Vec<String>,
    pub clustering: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct CreateTable {
    pub columns: Vec<ColumnDefinition>,
    /// Every PRIMARY KEY clause found; a valid table has one.
    pub primary_keys: Vec<PrimaryKey>,
    /// Each column with whether it descends.
    pub clustering_order: Vec<(String, bool)>,
    pub compact_storage: bool,
    pub properties: Properties,
}

#[derive(Debug, Clone, PartialEq)]
pub enum AlterTable {
    Add { columns: Vec<ColumnDefinition>, if_not_exists: bool },
    Drop { columns: Vec<String>, if_exists: bool, timestamp: Option<i64> },
    Rename(Vec<(String, String)>),
    Options(Properties),
    ColumnType,
    Mask,
    DropCompactStorage,
}

#[derive(Debug, Clone, PartialEq)]
pub enum AlterType {
    Add { field: String, ty: Type, if_not_exists: bool },
    Rename { renames: Vec<(String, String)>, if_exists: bool },
    FieldType,
}

#[derive(Debug, Clone, PartialEq)]
pub struct CreateIndex {
    pub name: Option<String>,
    pub custom: bool,
    pub targets: Vec<(String, Option<IndexedPart>)>,
    pub class: Option<String>,
    pub properties: Properties,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum IndexedPart {
    Values,
    Keys,
    Entries,
    Full,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Describe {
    pub target: DescribeTarget,
    pub with_internals: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum DescribeTarget {
    Cluster,
    Schema {
        full: bool,
    },
    Keyspaces,
    Keyspace {
        name: Option<String>,
        only: bool,
    },
    Tables,
    Table(QualifiedName),
    Index(QualifiedName),
    MaterializedView(QualifiedName),
    Types,
    Type(QualifiedName),
    Functions,
    Function(QualifiedName),
    Aggregates,
    Aggregate(QualifiedName),
    /// A bare name: a keyspace, a table or an index.
    Named(QualifiedName),
}

impl Operator {
    pub fn is_slice(self) -> bool {
        matches!(self, Operator::Lt | Operator::LtEq | Operator::Gt | Operator::GtEq)
    }

    pub fn is_contains(self) -> bool {
        matches!(self, Operator::Contains | Operator::ContainsKey)
    }

    /// Whether a comparison holds, given how its left side compares with its right.
    pub fn accepts(self, order: std::cmp::Ordering) -> bool {
        match self {
            Operator::NotEq => order.is_ne(),
            Operator::Lt => order.is_lt(),
            Operator::LtEq => order.is_le(),
            Operator::Gt => order.is_gt(),
            Operator::GtEq => order.is_ge(),
            _ => order.is_eq(),
        }
    }

    pub(super) fn symbol(self) -> &'static str {
        match self {
            Operator::Eq => "=",
            Operator::NotEq => "!=",
            Operator::Lt => "<",
            Operator::LtEq => "<=",
            Operator::Gt => ">",
            Operator::GtEq => ">=",
            Operator::In => "IN",
            Operator::Contains => "CONTAINS",
            Operator::ContainsKey => "CONTAINS KEY",
            Operator::Like => "LIKE",
            Operator::IsNot => "IS NOT",
        }
    }
}

impl Arithmetic {
    pub fn symbol(self) -> &'static str {
        match self {
            Arithmetic::Add => "+",
            Arithmetic::Subtract => "-",
            Arithmetic::Multiply => "*",
            Arithmetic::Divide => "/",
            Arithmetic::Remainder => "%",
        }
    }
}

impl CellProperty {
    pub fn name(self) -> &'static str {
        match self {
            CellProperty::WriteTime => "writetime",
            CellProperty::MaxWriteTime => "maxwritetime",
            CellProperty::Ttl => "ttl",
        }
    }
}

impl IndexedPart {
    pub fn name(self) -> &'static str {
        match self {
            IndexedPart::Values => "values",
            IndexedPart::Keys => "keys",
            IndexedPart::Entries => "entries",
            IndexedPart::Full => "full",
        }
    }
}

impl Display for Operator {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(self.symbol())
    }
}

impl Display for QualifiedName {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.keyspace {
            Some(keyspace) => write!(f, "{keyspace}.{}", self.name),
            None => f.write_str(&self.name),
        }
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Type::Native(name) => f.write_str(name),
            Type::List(element) => write!(f, "list<{element}>"),
            Type::Set(element) => write!(f, "set<{element}>"),
            Type::Map(key, value) => write!(f, "map<{key}, {value}>"),
            Type::Tuple(items) => write!(f, "tuple<{}>", items.iter().format(", ")),
            Type::Vector(element, dimension) => write!(f, "vector<{element}, {dimension}>"),
            Type::Frozen(inner) => write!(f, "frozen<{inner}>"),
            Type::User(name) => name.fmt(f),
            Type::Custom(class) => write!(f, "'{class}'"),
        }
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        fn pairs(f: &mut Formatter<'_>, pairs: &[(impl Display, Expr)]) -> fmt::Result {
            write!(f, "{{{}}}", pairs.iter().format_with(", ", |(key, value), f| f(&format_args!("{key}: {value}"))))
        }
        match self {
            Expr::Literal(LiteralKind::String, text) => write!(f, "'{text}'"),
            Expr::Literal(_, text) | Expr::Column(text) => f.write_str(text),
            Expr::Null => f.write_str("NULL"),
            Expr::Marker(_) => f.write_str("?"),
            Expr::List(items) => write!(f, "[{}]", items.iter().format(", ")),
            Expr::Set(items) => write!(f, "{{{}}}", items.iter().format(", ")),
            Expr::Map(entries) => pairs(f, entries),
            Expr::Fields(fields) => pairs(f, fields),
            Expr::Tuple(items) => write!(f, "({})", items.iter().format(", ")),
            Expr::Call(name, arguments) => write!(f, "{name}({})", arguments.iter().format(", ")),
            Expr::Arithmetic(left, operator, right) => write!(f, "{left} {} {right}", operator.symbol()),
            Expr::Negate(inner) => write!(f, "-{inner}"),
            Expr::Hint(ty, inner) => write!(f, "({ty}){inner}"),
            Expr::Cast(inner, ty) => write!(f, "cast({inner} as {ty})"),
            Expr::Field(inner, field) => write!(f, "{inner}.{field}"),
            Expr::Element(inner, key) => write!(f, "{inner}[{key}]"),
            Expr::Slice(inner, from, to) => write!(f, "{inner}[{}..{}]", from.iter().format(""), to.iter().format("")),
            Expr::CountRows => f.write_str("count"),
            Expr::CellProperty(property, inner) => write!(f, "{}({inner})", property.name()),
        }
    }
}

impl Display for Target {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let column = quote_name(&self.column);
        match &self.part {
            Part::Whole => f.write_str(&column),
            Part::Element(key) => write!(f, "{column}[{key}]"),
            Part::Field(field) => write!(f, "{column}.{field}"),
        }
    }
}

impl Display for Relation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Relation { subject, operator, value } = self;
        let names = |columns: &[String]| columns.iter().map(|name| quote_name(name)).join(", ");
        match subject {
            Subject::Column(target) => write!(f, "{target} {operator} {value}"),
            Subject::Columns(columns) => write!(f, "({}) {operator} {value}", names(columns)),
            Subject::Token(columns) => write!(f, "token({}) {operator} {value}", names(columns)),
            Subject::Index(index) => write!(f, "expr({index}, {value})"),
        }
    }
}
