use super::property::{OptionMap, boolean_of, ensure_known, map_of, qualified};
use super::{Surroundings, is_plain_name};
use crate::cql::ast::Properties;
use crate::error::{Result, bail, ensure};
use crate::schema::{Keyspace, KeyspaceKind};

const PACKAGE: &str = "org.apache.cassandra.locator.";
const FACTOR: &str = "replication_factor";
const MAX_NAME_LENGTH: usize = 48;

/// The checks that come before the one for an existing keyspace.
pub(super) fn check_new(name: &str, properties: &Properties) -> Result<()> {
    ensure!(
        is_plain_name(name),
        "Keyspace name must not be empty and must contain alphanumeric or underscore characters only (got \"{name}\")"
    );
    ensure!(
        name.len() <= MAX_NAME_LENGTH,
        "Keyspace name must not be more than {MAX_NAME_LENGTH} characters long (got {} characters for \"{name}\")",
        name.len()
    );
    requested_replication(properties)?;
    ensure!(properties.contains_key("replication"), "Missing mandatory option 'replication'");
    Ok(())
}

pub(super) fn create(name: &str, properties: &Properties, surroundings: &mut Surroundings<'_>) -> Result<Keyspace> {
    let mut keyspace = Keyspace::new(name, KeyspaceKind::User);
    alter(&mut keyspace, properties, surroundings)?;
    ensure!(!keyspace.replication.is_empty(), Config: "Missing replication strategy class");
    Ok(keyspace)
}

pub(super) fn alter(
    keyspace: &mut Keyspace,
    properties: &Properties,
    surroundings: &mut Surroundings<'_>,
) -> Result<()> {
    let mut replication = requested_replication(properties)?;
    if let Some(durable) = properties.get("durable_writes") {
        keyspace.durable_writes = boolean_of("durable_writes", durable)?;
    }
    let Some(class) = replication.remove("class") else { return Ok(()) };
    let class = qualified(PACKAGE, &class);
    let strategy = class.strip_prefix(PACKAGE).unwrap_or(&class);
    let mut previous = keyspace.replication.clone();
    let is_new = previous.remove("class").is_none();

    // Each option that the strategy takes, with the number of nodes that it counts replicas among.
    let places: Vec<(&str, usize)> = match strategy {
        "SimpleStrategy" => {
            let inherited = previous.get(FACTOR).map_or("1", String::as_str);
            replication.entry(FACTOR.to_owned()).or_insert_with(|| inherited.to_owned());
            vec![(FACTOR, surroundings.datacenters.iter().map(|(_, nodes)| nodes).sum())]
        }
        "NetworkTopologyStrategy" => {
            expand_factor(&mut replication, &previous, surroundings.datacenters);
            surroundings.datacenters.to_vec()
        }
        "LocalStrategy" => bail!("Unable to use given strategy class: LocalStrategy is reserved for internal use."),
        _ => bail!(Config: "Unable to find replication strategy class '{class}'"),
    };
    let name = &keyspace.name;
    for (option, factor) in &replication {
        let Some((_, nodes)) = places.iter().find(|(place, _)| place == option) else {
            bail!(Config: "Unrecognized strategy option {{{option}}} passed to {strategy} for keyspace {name}")
        };
        let factor = parse_factor(factor)?;
        if factor > *nodes {
            let place = if option == FACTOR { String::new() } else { format!(" for datacenter {option}") };
            surroundings.warnings.push(format!(
                "Your replication factor {factor} for keyspace {name} is higher than the number of nodes {nodes}{place}"
            ));
        }
    }
    let total = |options: &OptionMap| options.values().flat_map(|factor| parse_factor(factor)).sum::<usize>();
    if !is_new && total(&replication) > total(&previous) {
        let warning =
            "When increasing replication factor you need to run a full (-full) repair to distribute the data.";
        surroundings.warnings.push(warning.to_owned());
    }
    replication.insert("class".to_owned(), class);
    keyspace.replication = replication;
    keyspace.derive_strategy();
    Ok(())
}

fn requested_replication(properties: &Properties) -> Result<OptionMap> {
    ensure_known(properties, |name| ["replication", "durable_writes"].contains(&name))?;
    let options = properties.get("replication").map(|map| map_of("replication", map)).transpose()?.unwrap_or_default();
    ensure!(options.is_empty() || options.contains_key("class"), Config: "Missing replication strategy class");
    Ok(options)
}

/// `replication_factor` stands for every datacenter that has no factor yet, and a factor of 0 removes one.
fn expand_factor(options: &mut OptionMap, previous: &OptionMap, datacenters: &[(&str, usize)]) {
    if let Some(factor) = options.remove(FACTOR).or_else(|| options.is_empty().then(|| "1".to_owned())) {
        for (datacenter, _) in datacenters {
            options
                .entry((*datacenter).to_owned())
                .or_insert_with(|| previous.get(*datacenter).unwrap_or(&factor).clone());
        }
    }
    options.retain(|_, factor| factor != "0");
}

fn parse_factor(text: &str) -> Result<usize> {
    ensure!(!text.contains('/'), Config: "Transient replication is not enabled on this node");
    match text.parse::<i32>() {
        Ok(factor @ 0..) => Ok(factor as usize),
        Ok(factor) => bail!(Config: "Replication factor must be non-negative, found {factor}"),
        Err(_) => bail!(Config: "For input string: \"{text}\""),
    }
}
