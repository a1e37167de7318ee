//! Moves one client's bytes. All requests that have arrived are answered before anything is written, so a pipelining
//! client gets many answers in one write.

use std::io;
use std::time::Duration;

use bytes::BytesMut;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::sync::{broadcast, watch};
use tokio::time::Instant;

use super::conversation::Conversation;
use crate::cluster::{Announcement, Condition};

const READ_SIZE: usize = 16 << 10;

/// How long a client that is being dismissed has to read why.
const LINGER: Duration = Duration::from_secs(2);

pub(super) async fn serve(
    stream: impl AsyncRead + AsyncWrite,
    mut conversation: Conversation<'_>,
    mut condition: watch::Receiver<Condition>,
) -> io::Result<()> {
    let (mut reader, mut writer) = tokio::io::split(stream);
    let mut input = BytesMut::new();
    // TLS keeps what the socket did not take at once.
    let mut unflushed = false;
    loop {
        let now = *condition.borrow_and_update();
        if now.is_silent_to_clients() {
            condition.changed().await.map_err(io::Error::other)?;
            continue;
        }
        conversation.slowness = now.delay;
        conversation.release_due();
        while !conversation.is_over() && conversation.has_room() && conversation.answer_next(&mut input) {}
        if conversation.is_over() {
            break;
        }
        if input.capacity() - input.len() < READ_SIZE / 4 {
            input.reserve(READ_SIZE);
        }
        let (has_room, due) = (conversation.has_room(), conversation.next_due());
        let output = conversation.output.output();
        tokio::select! {
            biased;
            sent = send(&mut writer, output), if unflushed || !output.is_empty() => {
                let sent = sent?;
                conversation.output.advance(sent);
                unflushed = sent > 0;
            }
            event = next_event(&mut conversation.events), if has_room => match event {
                Some(event) => conversation.announce(event),
                None => break,
            },
            () = until(due) => {}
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

async fn until(due: Option<Instant>) {
    match due {
        Some(due) => tokio::time::sleep_until(due).await,
        None => std::future::pending().await,
    }
}

/// `None` when the client has missed some.
async fn next_event(events: &mut Option<broadcast::Receiver<Announcement>>) -> Option<Announcement> {
    match events {
        Some(events) => events.recv().await.ok(),
        None => std::future::pending().await,
    }
}
