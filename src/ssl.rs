//! `SSLOptions` and its builder.

use std::cell::RefCell;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use cassandra_client::tls::{PemFile, Settings, SetupError, Tls, Verification};

use crate::exception::{Exception, code, invalid_argument};
use crate::zend::{self, Args, ClassBuilder, Error, Obj, Owned, Result, Zval};

/// Many times the size of a bundle of all public roots.
const MAX_FILE_SIZE: u64 = 16 << 20;

pub(crate) struct Options(pub(crate) Tls);
zend::class!(Options = "Cassandra\\SSLOptions");

#[derive(Clone, Default)]
pub(crate) struct Builder(RefCell<Draft>);
zend::class!(Builder = "Cassandra\\SSLOptions\\Builder");

#[derive(Clone, Default)]
struct Draft {
    verification: Verification,
    trusted: Vec<Source>,
    client_certificate: Option<Source>,
    private_key: Option<Source>,
    passphrase: Vec<u8>,
}

/// A path that PHP has found readable, so one that `open_basedir` allows.
#[derive(Clone)]
enum Source {
    /// It is opened past PHP's cache of real paths, which goes on following a link to where a secret used to be.
    File(PathBuf),
    /// Such as `phar://`.
    Stream(Zval),
}

fn call(function: &str, arguments: &[Zval]) -> Result<Zval> {
    Zval::from(function).invoke(arguments)
}

impl Source {
    fn new(argument: &Zval) -> Result<Self> {
        let bytes = argument.as_string().map(|path| path.bytes());
        let bytes = bytes.ok_or_else(|| invalid_argument("path", "the path of a PEM file", argument))?;
        // It may be a key, which no message must show.
        if bytes.contains(&b'\n') || bytes.starts_with(b"data:") || bytes.windows(5).any(|part| part == b"-----") {
            return Err(Exception::InvalidArgument.error("path must be the path of a PEM file, not its contents"));
        }
        let path = Path::new(OsStr::from_bytes(bytes));
        if !call("is_readable", std::slice::from_ref(argument))?.to_bool() {
            let message = format!("The path '{}' doesn't exist or is not readable", path.display());
            return Err(Exception::InvalidArgument.error(message));
        }
        if path.is_absolute() {
            Ok(Self::File(path.to_owned()))
        } else if bytes.windows(3).any(|part| part == b"://") {
            Ok(Self::Stream(argument.clone()))
        } else {
            // In a thread-safe PHP, the script's directory is not the process's.
            let directory = call("getcwd", &[])?.to_php_string()?;
            Ok(Self::File(Path::new(OsStr::from_bytes(directory.bytes())).join(path)))
        }
    }

    fn read(&self, code: i64) -> Result<PemFile> {
        let (name, contents) = match self {
            Self::File(path) => (path.display().to_string(), read_file(path)),
            Self::Stream(url) => {
                let arguments = [url.clone(), false.into(), Zval::NULL, 0.into(), (MAX_FILE_SIZE as i64).into()];
                let contents = call("file_get_contents", &arguments)?.as_string().map(|text| text.bytes().to_vec());
                let name = url.to_php_string()?.to_string_lossy().into_owned();
                (name, contents.ok_or_else(|| io::Error::other("the stream cannot be opened")))
            }
        };
        match contents {
            Ok(contents) => Ok(PemFile { name, contents }),
            Err(cause) => {
                Err(Exception::InvalidArgument.error(format!("Cannot read '{name}': {cause}")).with_code(code))
            }
        }
    }
}

fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a pipe could wait for ever.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() || metadata.len() > MAX_FILE_SIZE {
        return Err(io::Error::other(format!("it is not a regular file of at most {} MiB", MAX_FILE_SIZE >> 20)));
    }
    let mut contents = Vec::with_capacity(metadata.len() as usize + 1);
    File::open(path)?.take(MAX_FILE_SIZE).read_to_end(&mut contents)?;
    Ok(contents)
}

impl Builder {
    fn build(&self) -> Result<Options> {
        // A stream wrapper is PHP code, which may use this builder.
        let draft = self.0.borrow().clone();
        let certificates = |source: &Source| source.read(code::TLS_INVALID_CERTIFICATE);
        let settings = Settings {
            verification: draft.verification,
            trusted: draft.trusted.iter().map(certificates).collect::<Result<_>>()?,
            client_certificate: draft.client_certificate.as_ref().map(certificates).transpose()?,
            private_key: draft.private_key.map(|source| source.read(code::TLS_INVALID_KEY)).transpose()?,
            passphrase: draft.passphrase,
        };
        Tls::new(settings).map(Options).map_err(refusal)
    }
}

fn refusal(error: SetupError) -> Error {
    let code = match error {
        SetupError::Certificate { .. } | SetupError::NoSystemRoots => code::TLS_INVALID_CERTIFICATE,
        SetupError::Key { .. } => code::TLS_INVALID_KEY,
    };
    Exception::InvalidArgument.error(error.to_string()).with_code(code)
}

fn verification(args: Args<'_>) -> Result<Verification> {
    // Null is a setting that was never made, and must not turn into 0.
    match args.optional(0).map(|_| args.long(0)).transpose()? {
        Some(0) => Ok(Verification::Nothing),
        Some(1) => Ok(Verification::Chain),
        // 4 is the C++ driver's flag for checking a host name, which PHP programs pass as a number.
        Some(2..=7) | None => Ok(Verification::ChainAndName),
        Some(_) => Err(invalid_argument("flags", "a combination of the Cassandra::VERIFY_* constants", args.get(0))),
    }
}

/// Stores a value, which has been read already because that can run PHP code, and returns `$this`.
fn set<V>(this: &Obj<Builder>, value: V, store: impl FnOnce(&mut Draft, V)) -> Result<Owned<Obj<Builder>>> {
    store(&mut this.0.borrow_mut(), value);
    Ok(this.share())
}

pub(crate) fn register() {
    ClassBuilder::<Options>::new().register();
    // The paths that can lead to a key stay out of traces too, since the key itself gets passed by mistake.
    ClassBuilder::<Builder>::new()
        .created_with(Builder::default)
        .cloneable()
        .method("withTrustedCerts(path, ...more)", |this, args| {
            let sources = args.all().iter().map(Source::new).collect::<Result<_>>()?;
            set(this, sources, |draft, sources| draft.trusted = sources)
        })
        .method("withVerifyFlags(flags)", |this, args| {
            set(this, verification(args)?, |draft, verification| draft.verification = verification)
        })
        .method("withClientCert(#path)", |this, args| {
            set(this, Source::new(args.get(0))?, |draft, source| draft.client_certificate = Some(source))
        })
        .method("withPrivateKey(#path, #passphrase = null)", |this, args| {
            let passphrase = args.optional(1).map(|_| args.string(1)).transpose()?;
            let passphrase = passphrase.map(|passphrase| passphrase.bytes().to_vec()).unwrap_or_default();
            set(this, Source::new(args.get(0))?, |draft, source| {
                (draft.private_key, draft.passphrase) = (Some(source), passphrase);
            })
        })
        .method("build()", |this, _| this.build())
        .register();
}
