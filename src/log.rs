//! The driver's log. Events come from any of its threads, so nothing here touches PHP or takes a lock.

use std::ffi::OsStr;
use std::fmt::{self, Write as _};
use std::fs::OpenOptions;
use std::io::{self, Write as _};
use std::os::unix::ffi::OsStrExt;
use std::path::{self, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::SystemTime;

use arc_swap::ArcSwapOption;
use chrono::{DateTime, SecondsFormat, Utc};
use nix::syslog::{self, Facility, Priority, Severity};
use tracing::field::Field;
use tracing::subscriber::{DefaultGuard, Interest};
use tracing::{Event, Level, Metadata, Subscriber, span};

use crate::exception::excerpt;
use crate::zend::{self, IniSetting};

pub(crate) const SETTINGS: &[IniSetting] = &[
    IniSetting { name: "cassandra.log", default: "", on_change: set_destination },
    IniSetting { name: "cassandra.log_level", default: "ERROR", on_change: set_level },
];

/// Each name with the most detailed level that it lets through. The driver has nothing above an error to say.
const LEVELS: [(&str, Option<Level>); 6] = [
    ("ERROR", Some(Level::ERROR)),
    ("CRITICAL", None),
    ("WARN", Some(Level::WARN)),
    ("INFO", Some(Level::INFO)),
    ("DEBUG", Some(Level::DEBUG)),
    ("TRACE", Some(Level::TRACE)),
];

thread_local! {
    /// Each PHP thread has its own settings. The threads that the client starts for it take them over.
    static LOG: (Arc<Log>, DefaultGuard) = {
        let log = Arc::new(Log::default());
        (log.clone(), tracing::subscriber::set_default(log))
    };
}

#[derive(Default)]
struct Log {
    /// An index into [`LEVELS`].
    level: AtomicUsize,
    /// None is standard error.
    destination: ArcSwapOption<Destination>,
}

enum Destination {
    Syslog,
    File(PathBuf),
}

fn set_destination(value: &[u8], by_program: bool) -> bool {
    let destination = match value {
        b"syslog" => Some(Destination::Syslog),
        // An empty path has no absolute form.
        path => path::absolute(OsStr::from_bytes(path)).ok().map(Destination::File),
    };
    if matches!(&destination, Some(Destination::File(path)) if by_program && !zend::open_basedir_allows(path)) {
        return false;
    }
    LOG.try_with(|(log, _)| log.destination.store(destination.map(Into::into))).is_ok()
}

fn set_level(value: &[u8], _: bool) -> bool {
    let level = LEVELS.iter().position(|(name, _)| name.as_bytes() == value);
    let is_set = LOG.try_with(|(log, _)| log.level.store(level.unwrap_or(0), Relaxed)).is_ok();
    if level.is_none() {
        let known = "CRITICAL, ERROR, WARN, INFO, DEBUG or TRACE";
        zend::notice(&format!("Unknown cassandra.log_level '{}', using ERROR. It must be {known}", excerpt(value)));
    }
    is_set
}

impl Subscriber for Log {
    fn register_callsite(&self, _: &'static Metadata<'static>) -> Interest {
        Interest::sometimes()
    }

    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.is_event() && LEVELS[self.level.load(Relaxed)].1.is_some_and(|level| *metadata.level() <= level)
    }

    fn event(&self, event: &Event<'_>) {
        let mut message = String::new();
        event.record(&mut |_: &Field, value: &dyn fmt::Debug| _ = write!(message, "{value:?}"));
        // Names and a server's words could otherwise forge a line.
        write(self.destination.load().as_deref(), *event.metadata().level(), &message.replace(char::is_control, " "));
    }

    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}

fn write(destination: Option<&Destination>, level: Level, message: &str) {
    let time = DateTime::<Utc>::from(SystemTime::now()).to_rfc3339_opts(SecondsFormat::Millis, true);
    let line = format!("{time} [{level}] cassandra: {message}\n");
    let is_written = match destination {
        Some(Destination::Syslog) => {
            let severity = match level {
                Level::ERROR => Severity::LOG_ERR,
                Level::WARN => Severity::LOG_WARNING,
                Level::INFO => Severity::LOG_INFO,
                _ => Severity::LOG_DEBUG,
            };
            syslog::syslog(Priority::new(severity, Facility::LOG_USER), &format!("cassandra: {message}")).is_ok()
        }
        // Opened for each line, so that the file can be rotated.
        Some(Destination::File(path)) => {
            let file = OpenOptions::new().append(true).create(true).open(path);
            file.and_then(|mut file| file.write_all(line.as_bytes())).is_ok()
        }
        None => false,
    };
    if !is_written {
        // Past the standard library's lock, which a fork could leave held.
        let _ = nix::unistd::write(io::stderr(), line.as_bytes());
    }
}
