use std::future::poll_fn;
use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Instant;

use tokio::runtime::{Builder, Handle, Runtime};
use tokio::task::yield_now;
use tokio::time::{Sleep, sleep_until};

use super::Shared;

pub(super) struct Driver {
    alarm: Alarm,
    runtime: Runtime,
}

/// The one timer behind all deadlines. It is only ever moved earlier, so most waits do not touch it.
struct Alarm(Pin<Box<Sleep>>);

impl Driver {
    pub(super) fn new() -> io::Result<Self> {
        let runtime = Builder::new_current_thread().enable_io().enable_time().max_io_events_per_tick(128).build()?;
        let alarm = {
            let _context = runtime.enter();
            Alarm(Box::pin(sleep_until(Instant::now().into())))
        };
        Ok(Self { alarm, runtime })
    }

    pub(super) fn handle(&self) -> Handle {
        self.runtime.handle().clone()
    }

    pub(super) fn turn(&mut self, shared: &Shared) {
        let mut now = Instant::now();
        shared.engine.lock().note_absence(shared.polled_at(), now);
        self.runtime.block_on(async {
            // The first yield polls the sockets, and the second runs the tasks that this has woken.
            yield_now().await;
            yield_now().await;
            poll_fn(|cx| {
                now = Instant::now();
                let mut engine = shared.engine.lock();
                engine.poll(cx.waker(), now);
                if engine.next_timer() <= now {
                    engine.run_timers();
                    engine.poll(cx.waker(), now);
                }
                Poll::Ready(())
            })
            .await;
        });
        shared.set_polled_at(now);
    }

    pub(super) fn run_until(&mut self, shared: &Shared, limit: Instant, mut is_done: impl FnMut() -> bool) -> bool {
        let mut absent_since = Some(shared.polled_at());
        let mut polled_at = None;
        let is_done = self.runtime.block_on(poll_fn(|cx| {
            let now = Instant::now();
            let mut engine = shared.engine.lock();
            // Only from the second poll on has the runtime looked at the sockets.
            match absent_since.take() {
                Some(left) => engine.note_absence(left, now),
                None => polled_at = Some(now),
            }
            engine.poll(cx.waker(), now);
            if polled_at.is_some() && engine.next_timer() <= now {
                engine.run_timers();
                engine.poll(cx.waker(), now);
            }
            let next_timer = engine.next_timer();
            drop(engine);
            if is_done() {
                Poll::Ready(true)
            } else if polled_at.is_some() && now >= limit {
                Poll::Ready(false)
            } else {
                self.alarm.ring_by(limit.min(next_timer), cx);
                Poll::Pending
            }
        }));
        polled_at.inspect(|time| shared.set_polled_at(*time));
        is_done
    }
}

impl Alarm {
    fn ring_by(&mut self, time: Instant, cx: &mut Context<'_>) {
        if self.0.is_elapsed() || time < self.0.deadline().into_std() {
            self.0.as_mut().reset(time.into());
        }
        if self.0.as_mut().poll(cx).is_ready() {
            // A yield, unlike a wake, has the sockets polled before the next round.
            let _ = std::pin::pin!(yield_now()).poll(cx);
        }
    }
}
