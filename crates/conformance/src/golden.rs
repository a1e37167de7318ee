//! Scripts of statements, each followed by what real Cassandra answered.
//!
//! A statement starts at the margin and goes on in lines that are indented. Lines that start with `#` are comments,
//! with `>` the recorded answer, and with `@` directives. `${x*9}` stands for nine `x`. Every script starts on
//! protocol v5 in the empty keyspace `golden`. These directives apply to the next statement:
//!
//! | | |
//! |---|---|
//! | `@bind [1, "a"]` | Prepare it, and execute it with these values |
//! | `@prepare` | Only prepare it |
//! | `@page N`, `@state 0x…` | The page size, 0 for none, and the paging state to start from |
//! | `@consistency LEVEL`, `@timestamp N` | The request's consistency and default timestamp |
//! | `@any-words` | The node may word its error or warning differently |
//!
//! And these to all that follow: `@now SECONDS` sets the server's clock, and `@protocol N` opens a new connection.

use std::fmt::Write;
use std::fs;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use cassandra_protocol::{Consistency, Version};

use crate::{Difference, Session, Statement, Transcript};

const DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/golden");
const EXTENSION: &str = "golden";

pub struct Script {
    pub topic: String,
    path: PathBuf,
    steps: Vec<Step>,
}

struct Step {
    /// The statement as written, after the comments and directives before it.
    source: String,
    line: usize,
    reconnect: Option<Version>,
    any_words: bool,
    statement: Statement,
    recorded: Transcript,
}

impl Script {
    /// Every script, in the order of their topics.
    pub fn all() -> Result<Vec<Self>> {
        let mut paths = fs::read_dir(DIRECTORY)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        paths.sort();
        paths.iter().map(|path| Self::read(path)).collect()
    }

    pub fn of_topic(topic: &str) -> Result<Self> {
        Self::read(&Path::new(DIRECTORY).join(topic).with_extension(EXTENSION))
    }

    fn read(path: &Path) -> Result<Self> {
        let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        let topic = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let mut steps: Vec<Step> = Vec::new();
        let mut next = Step::new(None);
        for (line, number) in text.lines().zip(1..) {
            let place = || format!("{}:{number}", path.display());
            match line.chars().next() {
                Some('>') => {
                    let recorded = &mut steps.last_mut().with_context(place)?.recorded;
                    recorded.0.push(line.get(2..).unwrap_or_default().to_owned());
                }
                Some(' ') => steps.last_mut().with_context(place)?.extend(line).with_context(place)?,
                Some('@' | '#') | None => {
                    next.source.extend([line, "\n"]);
                    line.strip_prefix('@').map(|directive| next.direct(directive)).transpose().with_context(place)?;
                }
                Some(_) => {
                    next.line = number;
                    next.extend(line).with_context(place)?;
                    let following = Step::new(next.statement.now_in_seconds);
                    steps.push(std::mem::replace(&mut next, following));
                }
            }
        }
        Ok(Self { topic, path: path.to_owned(), steps })
    }

    /// The recorded answer to each statement.
    pub fn recordings(&self) -> impl Iterator<Item = &Transcript> {
        self.steps.iter().map(|step| &step.recorded)
    }

    /// Rewrites the script's file with the answers of `server`.
    pub fn record(&mut self, server: SocketAddr) -> Result<()> {
        let mut text = String::new();
        let answers = self.run(server)?;
        for (step, answer) in self.steps.iter_mut().zip(answers) {
            text += &step.source;
            for line in &answer.0 {
                writeln!(text, ">{}{line}", if line.is_empty() { "" } else { " " })?;
            }
            step.recorded = answer;
        }
        Ok(fs::write(&self.path, text)?)
    }

    pub fn replay(&self, server: SocketAddr) -> Result<Vec<Difference>> {
        let answers = self.steps.iter().zip(self.run(server)?);
        let differing = answers.filter(|(step, answer)| !answer.agrees_with(&step.recorded, step.any_words));
        Ok(differing
            .map(|(step, actual)| Difference {
                place: format!("{}.{EXTENSION}:{}", self.topic, step.line),
                cql: step.statement.cql.clone(),
                expected: step.recorded.clone(),
                actual,
            })
            .collect())
    }

    fn run(&self, server: SocketAddr) -> Result<Vec<Transcript>> {
        let mut session = Session::open(server, "golden")?;
        let mut answers = Vec::new();
        for step in &self.steps {
            if let Some(version) = step.reconnect {
                session.reconnect(version)?;
            }
            answers.push(session.run(&step.statement).with_context(|| format!("{}:{}", self.topic, step.line))?);
        }
        session.close()?;
        Ok(answers)
    }
}

impl Step {
    fn new(now_in_seconds: Option<i32>) -> Self {
        Self {
            source: String::new(),
            line: 0,
            reconnect: None,
            any_words: false,
            statement: Statement { now_in_seconds, ..Statement::new("") },
            recorded: Transcript::default(),
        }
    }

    /// Adds a line of the statement.
    fn extend(&mut self, mut line: &str) -> Result<()> {
        self.source.extend([line, "\n"]);
        let cql = &mut self.statement.cql;
        if !cql.is_empty() {
            cql.push('\n');
        }
        while let Some((before, rest)) = line.split_once("${").filter(|(before, _)| !before.ends_with('$')) {
            let (repetition, after) = rest.split_once('}').context("${ is not closed")?;
            let (text, count) = repetition.split_once('*').context("expected ${text*count}")?;
            cql.extend([before, &text.repeat(count.parse()?)]);
            line = after;
        }
        cql.push_str(line);
        Ok(())
    }

    fn direct(&mut self, directive: &str) -> Result<()> {
        let (name, value) = directive.split_once(' ').unwrap_or((directive, ""));
        let statement = &mut self.statement;
        match name {
            "bind" => statement.arguments = Some(serde_json::from_str(value)?),
            "prepare" => statement.prepare_only = true,
            "page" => statement.page_size = Some(value.parse()?).filter(|size| *size > 0),
            "state" => statement.paging_state = Some(hex::decode(value.trim_start_matches("0x"))?),
            "consistency" => {
                statement.consistency =
                    Consistency::all().find(|level| level.to_string() == value).context("unknown level")?;
            }
            "timestamp" => statement.timestamp = Some(value.parse()?),
            "any-words" => self.any_words = true,
            "now" => statement.now_in_seconds = Some(value.parse()?),
            "protocol" => self.reconnect = Some(value.parse::<u8>()?.try_into()?),
            _ => bail!("unknown directive @{name}"),
        }
        Ok(())
    }
}
