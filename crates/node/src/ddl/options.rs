//! Table options. All are checked and shown as Cassandra does; of those that tune its storage, none has work to do here.

use itertools::Itertools;

use super::property::{OptionMap, boolean_of, ensure_known, map_of, qualified, text_of};
use crate::cql::ast::{Properties, Property};
use crate::error::{Result, bail, ensure, refusal};
use crate::schema::{OptionValue, TableOptions};
use crate::value::number::Number;

/// Twenty years, in seconds.
pub(crate) const MAX_TTL: i32 = 20 * 365 * 86_400;

const COMPACTION_PACKAGE: &str = "org.apache.cassandra.db.compaction.";
const COMPRESSION_PACKAGE: &str = "org.apache.cassandra.io.compress.";

const ANY_STRATEGY: &str = "enabled min_threshold max_threshold tombstone_threshold tombstone_compaction_interval \
    unchecked_tombstone_compaction log_all only_purge_repaired_tombstones provide_overlapping_tombstones";
const SIZE_TIERED: &str = "min_sstable_size bucket_low bucket_high";

/// Each strategy with the sub-options that it takes.
const STRATEGIES: [(&str, [&str; 2]); 4] = [
    ("SizeTieredCompactionStrategy", [SIZE_TIERED, ""]),
    ("LeveledCompactionStrategy", [SIZE_TIERED, "sstable_size_in_mb fanout_size single_sstable_uplevel"]),
    (
        "TimeWindowCompactionStrategy",
        [
            SIZE_TIERED,
            "compaction_window_unit compaction_window_size timestamp_resolution \
             expired_sstable_check_frequency_seconds unsafe_aggressive_sstable_expiration",
        ],
    ),
    (
        "UnifiedCompactionStrategy",
        [
            "scaling_parameters min_sstable_size target_sstable_size base_shard_count sstable_growth flush_size_override",
            "max_sstables_to_compact expired_sstable_check_frequency_seconds unsafe_aggressive_sstable_expiration \
             overlap_inclusion_method parallelize_output_shards",
        ],
    ),
];

pub(crate) fn defaults() -> TableOptions {
    use OptionValue::*;
    let class = |name: &str| OptionMap::from([("class".to_owned(), name.to_owned())]);
    let map = |checked: Result<OptionMap>| Map(checked.expect("the defaults are valid"));
    TableOptions::from([
        ("additional_write_policy", Text("99p".into())),
        ("allow_auto_snapshot", Boolean(true)),
        ("bloom_filter_fp_chance", Double(0.01)),
        ("caching", map(caching(OptionMap::from([("keys".to_owned(), "ALL".to_owned())])))),
        ("cdc", Boolean(false)),
        ("comment", Text(String::new())),
        ("compaction", map(compaction(class("SizeTieredCompactionStrategy")))),
        ("compression", map(compression(class("LZ4Compressor")))),
        ("crc_check_chance", Double(1.0)),
        ("default_time_to_live", Int(0)),
        ("extensions", Map(OptionMap::new())),
        ("gc_grace_seconds", Int(864_000)),
        ("incremental_backups", Boolean(true)),
        ("max_index_interval", Int(2048)),
        ("memtable", Text("default".into())),
        ("memtable_flush_period_in_ms", Int(0)),
        ("min_index_interval", Int(128)),
        ("read_repair", Text("BLOCKING".into())),
        ("speculative_retry", Text("99p".into())),
    ])
}

pub(super) fn for_new_table(properties: &Properties) -> Result<TableOptions> {
    let mut options = defaults();
    update(&mut options, properties)?;
    let is_leveled = matches!(&options["compaction"], OptionValue::Map(map) if map["class"].contains("Leveled"));
    if is_leveled && !properties.contains_key("bloom_filter_fp_chance") {
        options.insert("bloom_filter_fp_chance", OptionValue::Double(0.1));
    }
    Ok(options)
}

pub(super) fn update(options: &mut TableOptions, properties: &Properties) -> Result<()> {
    ensure_known(properties, |name| name == "id" || options.contains_key(name))?;
    for (name, value) in options.iter_mut() {
        if let Some(property) = properties.get(*name) {
            *value = read(name, property, value)?;
        }
    }
    check_ranges(options)
}

/// Reads a property as a value of the same kind as the current one.
fn read(name: &str, property: &Property, current: &OptionValue) -> Result<OptionValue> {
    let text = || text_of(name, property);
    let not_a = |kind: &str| refusal!(Syntax: "Invalid {kind} value {} for '{name}'", text().unwrap_or_default());
    Ok(match current {
        OptionValue::Boolean(_) => OptionValue::Boolean(boolean_of(name, property)?),
        OptionValue::Int(_) => OptionValue::Int(text()?.parse().map_err(|_| not_a("integer"))?),
        OptionValue::Double(_) => OptionValue::Double(text()?.parse().map_err(|_| not_a("double"))?),
        OptionValue::Text(_) => OptionValue::Text(match (name, text()?) {
            ("comment", text) | ("memtable", text @ "default") => text.to_owned(),
            ("memtable", text) => bail!(Config: "Memtable configuration \"{text}\" not found."),
            ("read_repair", text) => one_of(text, &["BLOCKING", "NONE"])
                .ok_or_else(|| refusal!(Config: "Invalid value {text} for option 'read_repair'"))?,
            (_, text) => retry_policy(text)
                .ok_or_else(|| refusal!(Config: "Invalid value {text} for option 'speculative_retry'"))?,
        }),
        OptionValue::Map(_) => OptionValue::Map(match name {
            "caching" => caching(map_of(name, property)?)?,
            "compaction" => compaction(map_of(name, property)?)?,
            "compression" => compression(map_of(name, property)?)?,
            // Cassandra accepts `extensions` and keeps nothing of it.
            _ => OptionMap::new(),
        }),
    })
}

fn check_ranges(options: &TableOptions) -> Result<()> {
    let number = |name: &str| match options[name] {
        OptionValue::Int(number) => Number::Integer(number.into()),
        OptionValue::Double(number) => Number::Double(number),
        _ => Number::Integer(0),
    };
    let check = |name: &str, holds: &dyn Fn(f64) -> bool, rule: &str| {
        ensure!(holds(number(name).to_double()), Config: "{name} must be {rule} (got {})", number(name));
        Ok(())
    };
    let rule = "larger than 6.71E-5 and less than or equal to 1.0";
    check("bloom_filter_fp_chance", &|n| n > 6.71e-5 && n <= 1.0, rule)?;
    let rule = "larger than or equal to 0 and smaller than or equal to 1.0";
    check("crc_check_chance", &|n| (0.0..=1.0).contains(&n), rule)?;
    for name in ["default_time_to_live", "gc_grace_seconds", "memtable_flush_period_in_ms"] {
        check(name, &|n| n >= 0.0, "greater than or equal to 0")?;
    }
    check("default_time_to_live", &|n| n <= MAX_TTL.into(), &format!("less than or equal to {MAX_TTL}"))?;
    check("min_index_interval", &|n| n >= 1.0, "greater than or equal to 1")?;
    let least = number("min_index_interval");
    let rule = format!("greater than or equal to min_index_interval ({least})");
    check("max_index_interval", &|n| n >= least.to_double(), &rule)
}

fn one_of(text: &str, choices: &[&str]) -> Option<String> {
    Some(text.to_ascii_uppercase()).filter(|text| choices.contains(&text.as_str()))
}

fn retry_policy(text: &str) -> Option<String> {
    let text = text.to_ascii_lowercase();
    let amount = |text: &str, unit: &str| text.trim().strip_suffix(unit)?.parse::<f64>().ok().filter(|n| *n >= 0.0);
    let fixed = |text: &str| amount(text, "ms").map(|millis| format!("{}ms", millis as i32));
    let percentile = |text: &str| {
        let percent = amount(text, "percentile").or_else(|| amount(text, "p")).filter(|n| *n > 0.0 && *n < 100.0)?;
        Some(format!("{}p", (percent * 10_000.0).round() / 10_000.0))
    };
    if let Some((function @ ("min" | "max"), arguments)) = text.strip_suffix(')').and_then(|text| text.split_once('('))
    {
        let (a, b) = arguments.split_once(',')?;
        let (percentile, fixed) = percentile(a).zip(fixed(b)).or_else(|| percentile(b).zip(fixed(a)))?;
        return Some(format!("{}({percentile},{fixed})", function.to_ascii_uppercase()));
    }
    one_of(&text.replace("none", "never"), &["ALWAYS", "NEVER"]).or_else(|| percentile(&text)).or_else(|| fixed(&text))
}

fn caching(mut given: OptionMap) -> Result<OptionMap> {
    let [keys, rows] = ["keys", "rows_per_partition"].map(|name| given.remove(name).unwrap_or_else(|| "NONE".into()));
    let keys = one_of(&keys, &["ALL", "NONE"]).ok_or_else(
        || refusal!(Config: "Invalid value '{keys}' for caching sub-option 'keys': only 'ALL' and 'NONE' are allowed"),
    )?;
    let rows = match rows.parse::<i32>() {
        Ok(0) => "NONE".to_owned(),
        Ok(count @ 1..) => count.to_string(),
        _ => one_of(&rows, &["ALL", "NONE"]).ok_or_else(|| {
            refusal!(
                Config: "Invalid value '{rows}' for caching sub-option 'rows_per_partition': \
                only 'ALL', 'NONE', and integer values are allowed"
            )
        })?,
    };
    ensure!(
        given.is_empty(),
        Config: "Invalid caching sub-options [{}]: only 'keys' and 'rows_per_partition' are allowed",
        given.keys().join(", ")
    );
    Ok(OptionMap::from([("keys".to_owned(), keys), ("rows_per_partition".to_owned(), rows)]))
}

fn compaction(mut options: OptionMap) -> Result<OptionMap> {
    let Some(class) = options.remove("class") else {
        bail!(Config: "Missing sub-option 'class' for the 'compaction' option")
    };
    let class = qualified(COMPACTION_PACKAGE, &class);
    let Some((strategy, own)) =
        STRATEGIES.iter().find(|(name, _)| class.strip_prefix(COMPACTION_PACKAGE) == Some(name))
    else {
        bail!(Config: "Unable to find compaction strategy class '{class}'")
    };
    options.iter().try_for_each(|(name, value)| check_compaction_value(name, value))?;
    let is_known = |name: &str| own.iter().chain([&ANY_STRATEGY]).flat_map(|names| names.split(' ')).contains(&name);
    let unknown = options.keys().filter(|name| !is_known(name)).join(", ");
    ensure!(unknown.is_empty(), Config: "Properties specified [{unknown}] are not understood by {strategy}");

    options.insert("class".to_owned(), class);
    if strategy.starts_with("Unified") {
        return Ok(options);
    }
    let [min, max] = [("min_threshold", "4"), ("max_threshold", "32")].map(|(name, default)| {
        let text = options.entry(name.to_owned()).or_insert_with(|| default.to_owned());
        text.parse::<u32>().map_err(
            |_| refusal!(Config: "Invalid value {text} for '{name}' compaction sub-option - must be an integer"),
        )
    });
    let (min, max) = (min?, max?);
    ensure!(
        min > 0 && max > 0,
        Config: "Disabling compaction by setting compaction thresholds to 0 has been removed, \
        set the compaction option 'enabled' to false instead."
    );
    ensure!(min > 1, Config: "Min compaction threshold cannot be less than 2 (got {min})");
    ensure!(
        min <= max,
        Config: "Min compaction threshold (got {min}) cannot be greater than max compaction threshold (got {max})"
    );
    Ok(options)
}

fn check_compaction_value(name: &str, value: &str) -> Result<()> {
    match name {
        "compaction_window_unit" => {
            ensure!(["MINUTES", "HOURS", "DAYS"].contains(&value), Config: "{value} is not valid for {name}");
        }
        "timestamp_resolution" => {
            let units = ["SECONDS", "MILLISECONDS", "MICROSECONDS", "NANOSECONDS"];
            ensure!(units.contains(&value), Config: "{name} {value} is not valid");
        }
        "compaction_window_size" | "sstable_size_in_mb" | "fanout_size" | "tombstone_compaction_interval" => {
            let Ok(number) = value.parse::<i32>() else {
                bail!(Config: "{value} is not a parsable int (base10) for {name}")
            };
            ensure!(number > 0 || name.starts_with("tombstone"), Config: "{name} must be larger than 0, but was {number}");
        }
        "tombstone_threshold" | "bucket_low" | "bucket_high" => {
            let Ok(number) = value.parse::<f64>() else { bail!(Config: "{value} is not a parsable float for {name}") };
            ensure!(number >= 0.0, Config: "{name} must be greater than 0, but was {number:.6}");
        }
        "enabled" | "log_all" | "unchecked_tombstone_compaction" => {
            let is_boolean = one_of(value, &["TRUE", "FALSE"]).is_some();
            ensure!(is_boolean, Config: "{name} should either be 'true' or 'false', not {value}");
        }
        _ => {}
    }
    Ok(())
}

fn compression(mut options: OptionMap) -> Result<OptionMap> {
    let enabled = options.remove("enabled").map_or(!options.is_empty(), |text| text.eq_ignore_ascii_case("true"));
    if !enabled {
        ensure!(options.is_empty(), Config: "If the 'enabled' option is set to false no other options must be specified");
        return Ok(OptionMap::from([("enabled".to_owned(), "false".to_owned())]));
    }
    let Some(class) = options.get_mut("class") else {
        bail!(Config: "Missing sub-option 'class' for the 'compression' option.")
    };
    ensure!(!class.is_empty(), Config: "The 'class' option must not be empty. To disable compression use 'enabled' : false");
    *class = qualified(COMPRESSION_PACKAGE, class);
    let own: &[&str] = match class.strip_prefix(COMPRESSION_PACKAGE) {
        Some("LZ4Compressor") => &["lz4_compressor_type", "lz4_high_compressor_level"],
        Some("ZstdCompressor") => &["compression_level"],
        Some("SnappyCompressor" | "DeflateCompressor" | "NoopCompressor") => &[],
        _ => bail!(Config: "Could not create Compression for type {class}"),
    };
    let chunk = options.entry("chunk_length_in_kb".to_owned()).or_insert_with(|| "16".to_owned());
    let Ok(chunk) = chunk.parse::<i32>() else { bail!(Config: "Invalid value for chunk_length_in_kb") };
    let common = ["class", "chunk_length_in_kb", "min_compress_ratio"];
    if let Some(unknown) = options.keys().find(|name| !own.iter().chain(&common).contains(&name.as_str())) {
        bail!(Config: "Unknown compression options {unknown}");
    }
    ensure!(chunk > 0, Config: "Invalid negative or null chunk_length_in_kb");
    ensure!(chunk.count_ones() == 1, Config: "chunk_length_in_kb must be a power of 2");
    Ok(options)
}
