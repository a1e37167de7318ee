//! A server of canned replies. It asks a real server the first time that it sees a request, and from then on answers
//! from memory. So every client gets a true handshake, true system tables and true rows, at almost no cost.

mod link;
mod replies;

use std::error::Error;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::{io, process, thread};

use cassandra_protocol::frame::{Envelope, Header, Opcode};
use cassandra_protocol::response::Response;
use clap::Parser;

use link::Link;
use replies::Replies;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The command line and the `ready` line are those of `cassandra-node`, so that one launcher starts both.
#[derive(Parser)]
enum Command {
    /// Listens on 127.0.0.1 until standard input closes
    Serve {
        #[arg(long, default_value_t = 0)]
        port: u16,
        /// The host:port of the server that gives the first answers
        #[arg(long)]
        source: String,
        /// Always so
        #[arg(long, hide = true)]
        until_stdin_closes: bool,
    },
}

fn main() -> Result<()> {
    let Command::Serve { port, source, .. } = Command::parse();
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
    let replies = &Replies::new(source);
    println!("ready {}", listener.local_addr()?);
    thread::spawn(|| process::exit(io::copy(&mut io::stdin(), &mut io::sink()).is_err().into()));

    thread::scope(|scope| {
        loop {
            let (socket, _) = listener.accept()?;
            // A blocking thread answers sooner than an event loop does.
            scope.spawn(move || serve(socket, replies).unwrap_or_else(|error| eprintln!("canned-server: {error}")));
        }
    })
}

fn serve(socket: TcpStream, replies: &Replies) -> Result<()> {
    let mut link = Link::new(socket)?;
    while let Some(request) = link.receive()? {
        let Header { version, stream, opcode, .. } = request.header;
        if matches!(opcode, Opcode::Startup | Opcode::Register) {
            Response::Ready.encode(version, stream, &[], &mut link.encoder);
        } else {
            let Envelope { header, body } = replies.reply_to(&request)?;
            link.reply(Header { stream, ..header }, body)?;
        }
        if opcode == Opcode::Startup {
            link.start(version);
        }
    }
    Ok(())
}
