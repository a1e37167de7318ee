#![forbid(unsafe_code)]

use std::io::{self, Write};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::process::{self, ExitCode};
use std::time::Duration;
use std::{fs, thread};

use cassandra_node::server::tools::{self, Tool};
use cassandra_node::server::{Options, Server, TlsFiles, User};
use cassandra_node::{Config, NodeSpec, parse_location, parse_topology};
use cassandra_protocol::Token;
use cassandra_protocol::ring::Location;
use clap::{Args, Parser, Subcommand};
use itertools::Itertools;

/// A Cassandra-compatible node, or a cluster of them, for tests and development.
#[derive(Parser)]
#[command(name = "cassandra-node", version)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,

    /// The port that the node serves clients on. For `serve`, 0 picks a free one.
    #[arg(long, short, global = true, default_value_t = 9042)]
    port: u16,

    /// The node's IP address. For `serve`, further nodes take the addresses that follow it.
    #[arg(long, visible_alias = "listen", global = true, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    host: IpAddr,
}

#[derive(Subcommand)]
enum Command {
    /// Run nodes in the foreground.
    ///
    /// Once all accept connections it prints one line: `ready`, then the address and port of each.
    Serve(Box<Serve>),

    #[command(flatten)]
    Tool(Tool),
}

#[derive(Args)]
struct Serve {
    /// How many nodes to run, in one datacenter and rack.
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=MOST_NODES))]
    nodes: u8,

    /// Run a node in this datacenter and rack. Repeat it for each node.
    #[arg(long, value_name = "DC:RACK", value_parser = parse_location, conflicts_with = "nodes")]
    node: Vec<Location>,

    /// Run the nodes that this file lists, in lines of ADDRESS=DC:RACK.
    #[arg(long, value_name = "FILE.properties", conflicts_with_all = ["nodes", "node", "shared_address"])]
    topology: Option<PathBuf>,

    /// Put all nodes on one address, with ports that count up, for systems that have only 127.0.0.1.
    #[arg(long)]
    shared_address: bool,

    /// The tokens of a node, with commas between them. Repeat it for each node. [default: 16 for each node]
    #[arg(long, value_name = "TOKENS", value_parser = tokens, allow_hyphen_values = true)]
    initial_token: Vec<Tokens>,

    /// How long a coordinator waits for replicas. [default: as Cassandra, 2 for a write and 5 for a read]
    #[arg(long, value_name = "SECONDS", value_parser = timeout)]
    timeout: Option<Duration>,

    /// For how long hints are made for a node that is down; 0 turns hints off.
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "10800")]
    hint_window: Duration,

    /// Keep the data in this directory, which is made if it is missing. [default: in memory]
    #[arg(long, value_name = "DIR")]
    data_dir: Option<PathBuf>,

    /// Create this keyspace if it is missing, and start each --init file in it.
    #[arg(long, value_name = "NAME")]
    keyspace: Option<String>,

    /// Run the CQL statements in this file first; with --data-dir, only until they have once succeeded. May be repeated.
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

    /// Take the test kit's commands on standard input until it closes, and record requests for the kit.
    #[arg(long, conflicts_with = "until_stdin_closes")]
    test_kit: bool,
}

const MOST_NODES: i64 = 100;

const LONGEST_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Clone)]
struct Tokens(Vec<Token>);

fn tokens(text: &str) -> Result<Tokens, std::num::ParseIntError> {
    text.split(',').map(|token| token.trim().parse().map(Token)).try_collect().map(Tokens)
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    text.parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a number of seconds")
}

fn timeout(text: &str) -> Result<Duration, &'static str> {
    Some(seconds(text)?)
        .filter(|time| !time.is_zero() && *time <= LONGEST_TIMEOUT)
        .ok_or("expected more than 0, and at most a day")
}

fn user(text: &str) -> Result<User, &'static str> {
    match text.split_once(':') {
        Some((name, password)) if !name.is_empty() && !password.is_empty() => {
            Ok(User { name: name.to_owned(), password: password.to_owned() })
        }
        _ => Err("expected a name, a colon and a password"),
    }
}

impl Serve {
    fn layout(&self, first: SocketAddr) -> Result<Vec<NodeSpec>, String> {
        let mut nodes = match &self.topology {
            Some(path) => (fs::read_to_string(path).map_err(|cause| cause.to_string()))
                .and_then(|text| parse_topology(&text, first.port()))
                .map_err(|cause| format!("cannot use {}: {cause}", path.display()))?,
            None => {
                let count = self.node.len().max(self.nodes.into());
                (0..count).map(|index| self.address(first, index).map(NodeSpec::at)).try_collect()?
            }
        };
        nodes.iter_mut().zip(&self.node).for_each(|(node, location)| node.location = location.clone());
        if nodes.len() as i64 > MOST_NODES {
            return Err(format!("a cluster has at most {MOST_NODES} nodes"));
        }
        if ![0, nodes.len()].contains(&self.initial_token.len()) {
            return Err(format!("--initial-token must be given once for each of the {} nodes", nodes.len()));
        }
        if let Some(token) = self.initial_token.iter().flat_map(|tokens| &tokens.0).duplicates().next() {
            return Err(format!("the token {} is given twice", token.0));
        }
        nodes.iter_mut().zip(&self.initial_token).for_each(|(node, tokens)| node.tokens = tokens.0.clone());
        Ok(nodes)
    }

    fn address(&self, first: SocketAddr, index: usize) -> Result<SocketAddr, String> {
        let address = match first.ip() {
            _ if index == 0 || (self.shared_address && first.port() == 0) => Some(first),
            ip if self.shared_address => first.port().checked_add(index as u16).map(|port| (ip, port).into()),
            IpAddr::V4(ip) if ip.is_loopback() => {
                Some((Ipv4Addr::from(ip.to_bits() + index as u32), first.port()).into())
            }
            _ => None,
        };
        address
            .ok_or_else(|| format!("no address follows {first}: use --topology, or --shared-address with a lower port"))
    }

    fn run(self, first: SocketAddr) -> Result<(), String> {
        if self.until_stdin_closes {
            thread::spawn(|| {
                _ = io::copy(&mut io::stdin(), &mut io::sink());
                process::exit(0);
            });
        }
        let nodes = self.layout(first)?;
        let tls = self.tls_cert.zip(self.tls_key);
        let options = Options {
            cluster: Config { nodes, timeout: self.timeout, hint_window: self.hint_window, ..Config::default() },
            keyspace: self.keyspace,
            scripts: self.init,
            data_directory: self.data_dir,
            users: self.user,
            tls: tls.map(|(certificate, key)| TlsFiles { certificate, key, client_authorities: self.tls_client_ca }),
            serves_tools: true,
            observes_requests: self.test_kit,
        };
        let server = Server::start(options).map_err(|error| error.to_string())?;
        // A reader that has gone away is no reason to stop serving.
        _ = writeln!(io::stdout(), "ready {}", server.node().all().iter().map(|node| node.address()).join(" "));
        if self.test_kit {
            let obey = |line: io::Result<String>| writeln!(io::stdout(), "{}", server.command(line?)?);
            process::exit(io::stdin().lines().try_for_each(obey).is_err().into());
        }
        loop {
            thread::park();
        }
    }
}

fn main() -> ExitCode {
    let CommandLine { command, host, port } = CommandLine::parse();
    let outcome = match command {
        Command::Serve(serve) => serve.run((host, port).into()),
        Command::Tool(tool) => tools::ask((host, port).into(), &tool).map(|text| _ = write!(io::stdout(), "{text}")),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("cassandra-node: {error}");
            ExitCode::FAILURE
        }
    }
}
