//! Reads what follows WITH.

use std::collections::BTreeMap;

use crate::cql::ast::{Properties, Property};
use crate::error::{Result, bail};

pub(super) type OptionMap = BTreeMap<String, String>;

pub(super) fn ensure_known(properties: &Properties, is_known: impl Fn(&str) -> bool) -> Result<()> {
    match properties.keys().find(|name| !is_known(name)) {
        Some(name) => bail!(Syntax: "Unknown property '{name}'"),
        None => Ok(()),
    }
}

pub(super) fn text_of<'a>(name: &str, property: &'a Property) -> Result<&'a str> {
    match property {
        Property::Text(text) => Ok(text),
        Property::Map(_) => bail!(Syntax: "Invalid value for property '{name}'. It should be a string"),
    }
}

pub(super) fn map_of(name: &str, property: &Property) -> Result<OptionMap> {
    match property {
        Property::Map(map) => Ok(map.clone()),
        Property::Text(_) => bail!(Syntax: "Invalid value for property '{name}'. It should be a map."),
    }
}

pub(super) fn boolean_of(name: &str, property: &Property) -> Result<bool> {
    let text = text_of(name, property)?;
    match text.to_ascii_lowercase().as_str() {
        "1" | "true" | "yes" => Ok(true),
        "0" | "false" | "no" => Ok(false),
        _ => bail!(
            Syntax: "Invalid boolean value {text} for '{name}'. Positive values can be '1', 'true' or 'yes'. \
            Negative values can be '0', 'false' or 'no'."
        ),
    }
}

/// A Java class, which may be named without its package.
pub(super) fn qualified(package: &str, class: &str) -> String {
    if class.contains('.') { class.to_owned() } else { format!("{package}{class}") }
}
