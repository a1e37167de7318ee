use std::collections::hash_map::Entry;
use std::net::TcpStream;

use cassandra_protocol::Version;
use cassandra_protocol::frame::{Envelope, Opcode};
use cassandra_protocol::request::Request;
use foldhash::HashMap;
use parking_lot::Mutex;

use crate::Result;
use crate::link::Link;

/// The source's answer to each distinct request. It grows without bound, which a benchmark's few requests allow.
pub(crate) struct Replies {
    source: String,
    /// By protocol version and opcode.
    recordings: Mutex<HashMap<(u8, u8), Recording>>,
}

struct Recording {
    source: Link,
    by_body: HashMap<Vec<u8>, Envelope>,
}

impl Replies {
    pub(crate) fn new(source: String) -> Self {
        Self { source, recordings: Mutex::default() }
    }

    pub(crate) fn reply_to(&self, request: &Envelope) -> Result<Envelope> {
        let (version, key) = (request.header.version, recording_key(request)?);
        let mut recordings = self.recordings.lock();
        let recording = match recordings.entry((version as u8, request.header.opcode as u8)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                entry.insert(Recording { source: self.connect(version)?, by_body: HashMap::default() })
            }
        };
        if let Some(reply) = recording.by_body.get(key) {
            return Ok(reply.clone());
        }
        recording.source.send(request.header, &request.body);
        let reply = recording.source.receive()?.ok_or("the source closed its connection")?;
        recording.by_body.insert(key.to_vec(), reply.clone());
        Ok(reply)
    }

    fn connect(&self, version: Version) -> Result<Link> {
        let mut link = Link::new(TcpStream::connect(&self.source)?)?;
        Request::Startup(vec![("CQL_VERSION", "3.0.0")]).encode(version, 0, &mut link.encoder);
        link.receive()?.filter(|reply| reply.header.opcode == Opcode::Ready).ok_or("the source refused STARTUP")?;
        link.start(version);
        Ok(link)
    }
}

/// Every page of a query that ends in this comment is answered with its first, so the result has no end.
const ENDLESS: &str = "/* endless */";

/// What the repeats of a request have in common: all but the client's timestamp, which ends the body.
fn recording_key(request: &Envelope) -> Result<&[u8]> {
    let timestamp = match Request::decode(request)? {
        Request::Query { cql, .. } if cql.ends_with(ENDLESS) => return Ok(cql.as_bytes()),
        Request::Query { parameters, .. } | Request::Execute { parameters, .. } => parameters.timestamp,
        _ => None,
    };
    Ok(timestamp.and_then(|timestamp| request.body.strip_suffix(&timestamp.to_be_bytes())).unwrap_or(&request.body))
}
