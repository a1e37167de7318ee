//! Moves one client's bytes. All requests that have arrived are answered before anything is written, so a pipelining
//! client gets many answers in one write.

use std::io;
use std::time::Duration;

use bytes::BytesMut;
use cassandra_protocol::response::Event;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::sync::broadcast;

use super::Shared;
use super::conversation::Conversation;

const READ_SIZE: usize = 16 << 10;

/// A client may send requests without reading their answers until this much waits for it.
const MOST_UNSENT: usize = 64 << 20;

/// How long a client that is being dismissed has to read why.
const LINGER: Duration = Duration::from_secs(2);

pub(super) async fn serve(stream: impl AsyncRead + AsyncWrite, shared: &Shared) -> io::Result<()> {
    let (mut reader, mut writer) = tokio::io::split(stream);
    let mut conversation = Conversation::new(shared);
    let mut input = BytesMut::new();
    // TLS keeps what the socket did not take at once.
    let mut unflushed = false;
    loop {
        while conversation.output.len() < MOST_UNSENT && conversation.answer_next(&mut input) {}
        if conversation.is_over() {
            break;
        }
        if input.capacity() - input.len() < READ_SIZE / 4 {
            input.reserve(READ_SIZE);
        }
        let has_room = conversation.output.len() < MOST_UNSENT;
        let output = conversation.output.output();
        tokio::select! {
            biased;
            sent = send(&mut writer, output), if unflushed || !output.is_empty() => {
                let sent = sent?;
                conversation.output.advance(sent);
                unflushed = sent > 0;
            }
            event = next_event(&mut conversation.schema_events), if has_room => match event {
                Some(event) => conversation.announce(event),
                None => break,
            },
            received = reader.read_buf(&mut input), if has_room => {
                if received? == 0 {
                    break;
                }
            }
        }
    }

    // Closing with input unread would reset the connection, and could take the last answer with it.
    tokio::time::timeout(LINGER, async {
        writer.write_all(conversation.output.output()).await?;
        writer.shutdown().await?;
        tokio::io::copy(&mut reader, &mut tokio::io::sink()).await.map(drop)
    })
    .await?
}

/// Writes some of `output`, or flushes if there is none.
async fn send(writer: &mut (impl AsyncWrite + Unpin), output: &[u8]) -> io::Result<usize> {
    if output.is_empty() { writer.flush().await.map(|()| 0) } else { writer.write(output).await }
}

/// `None` when the client has missed some.
async fn next_event(events: &mut Option<broadcast::Receiver<Event>>) -> Option<Event> {
    match events {
        Some(events) => events.recv().await.ok(),
        None => std::future::pending().await,
    }
}
