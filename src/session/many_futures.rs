//! `Futures`: waiting for many futures at once.

use std::time::{Duration, Instant};

use super::future::Future;
use crate::exception::{Exception, invalid_argument};
use crate::zend::{Args, Array, ArrayBuilder, ClassBuilder, Error, Obj, Owned, Plain, Result, Zval};
use crate::{failure, reactor, setting};

pub(super) type FutureObject = Owned<Obj<Future>>;
type Futures = [FutureObject];

impl Future {
    /// The position of the first of them that has ended, with success or not.
    pub(crate) fn wait_for_first(futures: &Futures, timeout: Option<Duration>) -> Result<usize> {
        let first = || futures.iter().position(|future| future.has_ended());
        if first().is_none() {
            reactor::wait(&reactor::current()?, timeout.map(|timeout| Instant::now() + timeout), || first().is_some())?;
        }
        let first = first().ok_or_else(|| wait_ended(futures, timeout))?;
        futures[first].wait(None).map(|()| first)
    }

    fn wait_for_all(futures: &Futures, timeout: Option<Duration>) -> Result<()> {
        let mut left = futures;
        let mut have_ended = || {
            left = &left[left.iter().take_while(|future| future.has_ended()).count()..];
            left.is_empty()
        };
        if !have_ended() {
            reactor::wait(&reactor::current()?, timeout.map(|timeout| Instant::now() + timeout), &mut have_ended)?;
        }
        if have_ended() { Ok(()) } else { Err(wait_ended(futures, timeout)) }
    }
}

fn wait_ended(futures: &Futures, timeout: Option<Duration>) -> Error {
    failure::wait_ended(timeout.unwrap_or_default(), futures.iter().any(|future| future.may_still_write()))
}

/// A program's own implementation of the interface cannot be waited for together with others.
pub(super) fn our_future(value: &Zval) -> Result<FutureObject> {
    value.downcast().map(Obj::share).ok_or_else(|| invalid_argument("A future", "one of the driver's", value))
}

fn arguments(args: Args<'_>) -> Result<(&Array, Vec<FutureObject>, Option<Duration>)> {
    let given = args.array(0)?;
    Ok((given, given.values().map(|value| our_future(&value)).collect::<Result<_>>()?, setting::timeout(args.get(1))?))
}

pub(super) fn register() {
    ClassBuilder::<Plain>::final_class("Cassandra\\Futures")
        .private_constructor()
        .static_method("all(futures, timeout = null)", |args| {
            let (given, futures, timeout) = arguments(args)?;
            Future::wait_for_all(&futures, timeout)?;
            let mut values = ArrayBuilder::with_capacity(futures.len());
            for ((key, _), future) in given.iter().zip(&futures) {
                values.set(key, future.get(None)?);
            }
            Ok(values)
        })
        .static_method("first(futures, timeout = null)", |args| {
            let (given, futures, timeout) = arguments(args)?;
            if futures.is_empty() {
                return Err(Exception::InvalidArgument.error("futures must hold at least one future"));
            }
            let first = Future::wait_for_first(&futures, timeout)?;
            Ok(given.iter().nth(first).map(|(key, _)| Zval::from(key)))
        })
        .register();
}
