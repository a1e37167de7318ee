#![forbid(unsafe_code)]

use std::io::{self, Write};
use std::net::{IpAddr, Ipv4Addr};
use std::path::PathBuf;
use std::process::{self, ExitCode};
use std::thread;

use cassandra_node::server::{Options, Server, TlsFiles, User};
use clap::{Args, Parser};

/// A Cassandra-compatible node for tests and development.
#[derive(Parser)]
#[command(name = "cassandra-node", version)]
enum Command {
    /// Run a node in the foreground, with its data in memory.
    ///
    /// Once it accepts connections it prints one line: `ready`, then its address and port.
    Serve(Serve),
}

#[derive(Args)]
struct Serve {
    /// The port to listen on; 0 picks a free one.
    #[arg(long, default_value_t = 9042)]
    port: u16,

    /// The IP address to listen on.
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    listen: IpAddr,

    /// Run the CQL statements in this file first. May be repeated.
    #[arg(long, value_name = "FILE.cql")]
    init: Vec<PathBuf>,

    /// Require a login, and accept this one. May be repeated.
    #[arg(long, value_name = "NAME:PASSWORD", value_parser = user)]
    user: Vec<User>,

    /// Require TLS, and show this certificate chain.
    #[arg(long, value_name = "FILE.pem", requires = "tls_key")]
    tls_cert: Option<PathBuf>,

    /// The private key of --tls-cert.
    #[arg(long, value_name = "FILE.pem", requires = "tls_cert")]
    tls_key: Option<PathBuf>,

    /// Require a client certificate signed by one of these authorities.
    #[arg(long, value_name = "FILE.pem", requires = "tls_cert")]
    tls_client_ca: Option<PathBuf>,

    /// Exit when standard input closes, so that the node never outlives the process that started it.
    #[arg(long)]
    until_stdin_closes: bool,
}

fn user(text: &str) -> Result<User, &'static str> {
    match text.split_once(':') {
        Some((name, password)) if !name.is_empty() && !password.is_empty() => {
            Ok(User { name: name.to_owned(), password: password.to_owned() })
        }
        _ => Err("expected a name, a colon and a password"),
    }
}

fn main() -> ExitCode {
    let Command::Serve(serve) = Command::parse();
    if serve.until_stdin_closes {
        thread::spawn(|| {
            _ = io::copy(&mut io::stdin(), &mut io::sink());
            process::exit(0);
        });
    }
    let tls = serve.tls_cert.zip(serve.tls_key);
    let options = Options {
        address: (serve.listen, serve.port).into(),
        scripts: serve.init,
        users: serve.user,
        tls: tls.map(|(certificate, key)| TlsFiles { certificate, key, client_authorities: serve.tls_client_ca }),
    };
    match Server::start(options) {
        Ok(server) => {
            // A reader that has gone away is no reason to stop serving.
            _ = writeln!(io::stdout(), "ready {}", server.address());
            loop {
                thread::park();
            }
        }
        Err(error) => {
            eprintln!("cassandra-node: {error}");
            ExitCode::FAILURE
        }
    }
}
