//! Types by the names of Cassandra's Java classes. The protocol sends vectors that way, and other types to versions that
//! predate them.

use super::{CqlType, MAX_DEPTH, SCALARS, UserType};

const PACKAGE: &str = "org.apache.cassandra.db.marshal.";

impl CqlType {
    /// The type that a class name stands for, or [`CqlType::Custom`].
    pub fn from_class_name(name: &str) -> Self {
        Self::from_class_name_at(name, 0)
    }

    pub(super) fn from_class_name_at(name: &str, depth: usize) -> Self {
        parse(name, depth).unwrap_or_else(|| Self::Custom(name.into()))
    }

    /// Whether this is the one type of Cassandra's own that CQL has no name for: a uuid in Java's order.
    pub fn is_lexical_uuid(&self) -> bool {
        matches!(self, Self::Custom(class) if class.strip_prefix(PACKAGE) == Some("LexicalUUIDType"))
    }

    pub fn class_name(&self) -> String {
        let generic = |class: &str, parameters: Vec<String>| format!("{PACKAGE}{class}({})", parameters.join(","));
        match self {
            Self::List(element) => generic("ListType", vec![element.class_name()]),
            Self::Set(element) => generic("SetType", vec![element.class_name()]),
            Self::Map(key, value) => generic("MapType", vec![key.class_name(), value.class_name()]),
            Self::Tuple(items) => generic("TupleType", items.iter().map(Self::class_name).collect()),
            Self::User(user) => {
                let fields = user.fields.iter().map(|(name, ty)| format!("{}:{}", hex::encode(name), ty.class_name()));
                generic(
                    "UserType",
                    [user.keyspace.clone(), hex::encode(&user.name)].into_iter().chain(fields).collect(),
                )
            }
            Self::Vector(element, dimension) => format!("{PACKAGE}VectorType({} , {dimension})", element.class_name()),
            Self::Custom(class) => class.to_string(),
            scalar => format!("{PACKAGE}{}", scalar.scalar().map_or("", |scalar| scalar.class)),
        }
    }
}

fn parse(name: &str, depth: usize) -> Option<CqlType> {
    if depth > MAX_DEPTH {
        return None;
    }
    let name = name.strip_prefix(PACKAGE).unwrap_or(name);
    let Some((class, parameters)) = name.split_once('(') else {
        // Cassandra 5.0 gives this name to the result of `min()` and `max()` on a timeuuid.
        let name = if name == "LegacyTimeUUIDType" { "TimeUUIDType" } else { name };
        return SCALARS.iter().find(|scalar| scalar.class == name).map(|scalar| scalar.ty.clone());
    };
    let inner = |name: &str| parse(name, depth + 1);
    let unhex = |text: &str| String::from_utf8(hex::decode(text).ok()?).ok();
    Some(match (class, split_parameters(parameters.strip_suffix(')')?).as_slice()) {
        ("FrozenType" | "ReversedType", [ty]) => inner(ty)?,
        ("ListType", [element]) => CqlType::list(inner(element)?),
        ("SetType", [element]) => CqlType::set(inner(element)?),
        ("MapType", [key, value]) => CqlType::map(inner(key)?, inner(value)?),
        ("TupleType", items) => CqlType::Tuple(items.iter().map(|item| inner(item)).collect::<Option<_>>()?),
        ("VectorType", [element, dimension]) => {
            CqlType::Vector(inner(element)?.into(), dimension.parse().ok().filter(|dimension| *dimension > 0)?)
        }
        ("UserType", [keyspace, name, fields @ ..]) => {
            let field = |field: &&str| field.split_once(':').and_then(|(name, ty)| Some((unhex(name)?, inner(ty)?)));
            let fields = fields.iter().map(field).collect::<Option<_>>()?;
            CqlType::User(UserType { keyspace: (*keyspace).to_owned(), name: unhex(name)?, fields }.into())
        }
        _ => return None,
    })
}

/// Splits at the commas that are not inside parentheses.
fn split_parameters(list: &str) -> Vec<&str> {
    let mut open = 0_isize;
    let is_separator = |c| {
        open += isize::from(c == '(') - isize::from(c == ')');
        c == ',' && open == 0
    };
    list.split(is_separator).map(str::trim).collect()
}
