//! The syntax tree. Names are as the schema holds them: unquoted ones in lower case, quoted ones without their quotes.

mod display;
mod schema;

use cassandra_protocol::request::BatchKind;

pub use self::schema::*;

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
