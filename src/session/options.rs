//! A call's options, from an array or from `ExecutionOptions`.

use std::borrow::Cow;
use std::time::Duration;

use bytes::Bytes;
use cassandra_client::Options;
use cassandra_client::policy::{RetryPolicy, Timestamp};
use cassandra_protocol::Consistency;
use cassandra_protocol::request::Extras;

use crate::cluster::{profile_name, retry_policy};
use crate::codec::Form;
use crate::exception::invalid_argument;
use crate::rows::page_token;
use crate::setting;
use crate::zend::{self, Array, ClassBuilder, ClassRef, Key, Kind, Owned, Result, Str, Zval};

/// What a call has asked for. The rest comes from its profile.
#[derive(Default)]
pub(super) struct Given {
    pub(super) arguments: Option<Owned<Array>>,
    /// How long to wait. An explicit null lifts the default.
    pub(super) timeout: Option<Option<Duration>>,
    pub(super) profile: Option<Owned<Str>>,
    pub(super) form: Option<Form>,
    pub(super) row_class: Option<ClassRef>,
    /// The array had an integer key.
    pub(super) has_unnamed: bool,
    consistency: Option<Consistency>,
    serial_consistency: Option<Consistency>,
    page_size: Option<i32>,
    is_unpaged: bool,
    paging_state: Option<Bytes>,
    retry: Option<RetryPolicy>,
    timestamp: Option<i64>,
    idempotent: Option<bool>,
    extras: Option<Box<Extras>>,
}

struct ExecutionOptions {
    given: Given,
    source: Option<Owned<Array>>,
}
zend::class!(ExecutionOptions = "Cassandra\\ExecutionOptions");

impl Given {
    /// The options of an `ExecutionOptions`, or else these, once they have taken those of an array.
    #[inline(always)]
    pub(super) fn or_of<'a>(&'a mut self, options: &'a Zval) -> Result<&'a Self> {
        match options.kind() {
            Kind::Array(array) => self.read(array).map(|()| &*self),
            Kind::Null => Ok(self),
            _ => options.downcast::<ExecutionOptions>().map(|options| &options.given).ok_or_else(|| {
                invalid_argument("options", "an instance of Cassandra\\ExecutionOptions or an array or null", options)
            }),
        }
    }

    /// Unknown keys are ignored, as programs keep settings of their own in the same array.
    #[inline(always)]
    fn read(&mut self, array: &Array) -> Result<()> {
        for (key, value) in array.iter() {
            match key {
                Key::Name(name) if name.bytes() == b"arguments" => {
                    let arguments =
                        value.as_array().ok_or_else(|| invalid_argument("arguments", "an array", &value))?;
                    self.arguments = Some(arguments.share());
                }
                Key::Name(name) => self.set(name.bytes(), &value)?,
                Key::Index(_) => self.has_unnamed = true,
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn set(&mut self, name: &[u8], value: &Zval) -> Result<()> {
        let refusal = |expected| invalid_argument(String::from_utf8_lossy(name), expected, value);
        let flag = || if let Kind::Bool(flag) = value.kind() { Ok(flag) } else { Err(refusal("a bool")) };
        match name {
            b"consistency" | b"paging_state_token" | b"execution_profile" | b"idempotent" if value.is_null() => {}
            b"page_token" | b"plain_values" | b"row_class" if value.is_null() => {}
            b"consistency" => self.consistency = Some(setting::consistency(value)?),
            b"serial_consistency" => self.serial_consistency = Some(setting::serial_consistency(value)?),
            b"page_size" => {
                let size = value.as_long().and_then(setting::page_size);
                self.page_size = Some(size.ok_or_else(|| refusal("an integer greater than zero"))?);
            }
            b"paging_state_token" => {
                let token = value.as_string().ok_or_else(|| refusal("a string or null"))?.bytes();
                self.paging_state = (!token.is_empty()).then(|| Bytes::copy_from_slice(token));
            }
            b"page_token" if value.as_str() == Some("") => {}
            b"page_token" => {
                let state = value.as_string().and_then(|token| page_token::decode(token.bytes()));
                self.paging_state = Some(state.ok_or_else(|| refusal("a whole token from Rows::nextPageToken()"))?);
            }
            b"paging" => self.is_unpaged = !flag()?,
            b"plain_values" => self.form = Some(Form::plain_if(flag()?)),
            b"row_class" => {
                let class = value.as_string().map(ClassRef::find).transpose()?.flatten();
                let class = class.filter(|class| class.is_concrete_user_class());
                self.row_class = Some(class.ok_or_else(|| refusal("the name of a concrete class written in PHP"))?);
            }
            b"timeout" => self.timeout = Some(setting::timeout(value)?),
            b"retry_policy" => self.retry = Some(retry_policy("retry_policy", value)?),
            b"timestamp" => {
                let micros = value.as_long().or_else(|| value.as_str()?.parse().ok());
                self.timestamp = Some(micros.ok_or_else(|| refusal("an integer or integer string"))?);
            }
            b"idempotent" => self.idempotent = Some(flag()?),
            b"execution_profile" => self.profile = Some(profile_name(value)?),
            b"tracing" => self.extras.get_or_insert_default().tracing = flag()?,
            b"custom_payload" => {
                let payload = value.as_array().and_then(custom_payload);
                // A payload can hold a credential, so the message does not show it.
                let expected = "an array of at most 65535 strings or nulls under short names";
                self.extras.get_or_insert_default().custom_payload = payload
                    .ok_or_else(|| invalid_argument("custom_payload", expected, &(&*value.type_name()).into()))?;
            }
            _ => {}
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn over(&self, defaults: &Options, timeout: Option<Duration>) -> Options {
        Options {
            consistency: self.consistency.unwrap_or(defaults.consistency),
            serial_consistency: self.serial_consistency.or(defaults.serial_consistency),
            page_size: self.page_size.or(defaults.page_size).filter(|_| !self.is_unpaged),
            paging_state: self.paging_state.clone(),
            timestamp: self.timestamp.map_or(defaults.timestamp, Timestamp::Given),
            // A longer wait extends the deadline. A shorter one leaves the request to carry on.
            timeout: timeout.map_or(defaults.timeout, |timeout| timeout.max(defaults.timeout)),
            retry: self.retry.unwrap_or(defaults.retry),
            idempotent: self.idempotent,
            speculation: defaults.speculation,
            partition: None,
            extras: self.extras.clone(),
            observer: None,
        }
    }
}

fn custom_payload(entries: &Array) -> Option<Vec<(String, Option<Vec<u8>>)>> {
    let fits = |length: usize| length <= u16::MAX.into();
    let entry = |(key, value): (Key<'_>, Cow<'_, Zval>)| {
        let name = match key {
            Key::Name(name) => name.to_str().filter(|name| fits(name.len()))?.to_owned(),
            Key::Index(index) => index.to_string(),
        };
        Some((name, if value.is_null() { None } else { Some(value.as_string()?.bytes().to_vec()) }))
    };
    fits(entries.len()).then(|| entries.iter().map(entry).collect())?
}

impl ExecutionOptions {
    fn property(&self, name: &[u8]) -> Zval {
        let key = match name {
            b"timestamp" => return self.given.timestamp.map(|micros| micros.to_string()).into(),
            b"arguments" | b"consistency" | b"timeout" | b"idempotent" | b"tracing" | b"paging" => name,
            b"pageToken" => b"page_token",
            b"plainValues" => b"plain_values",
            b"rowClass" => b"row_class",
            b"serialConsistency" => b"serial_consistency",
            b"pageSize" => b"page_size",
            b"pagingStateToken" => b"paging_state_token",
            b"retryPolicy" => b"retry_policy",
            b"executionProfile" => b"execution_profile",
            b"customPayload" => b"custom_payload",
            _ => return Zval::NULL,
        };
        self.source.as_ref().and_then(|source| source.get(key)).into()
    }
}

pub(super) fn register() {
    ClassBuilder::<ExecutionOptions>::new()
        .constructor("options = null", |args| {
            let array = |value| Zval::as_array(value).ok_or_else(|| invalid_argument("options", "an array", value));
            let source = args.optional(0).map(array).transpose()?;
            let mut given = Given::default();
            source.map(|source| given.read(source)).transpose()?;
            Ok(ExecutionOptions { given, source: source.map(Array::share) })
        })
        .traced(|this, tracer| this.source.iter().chain(&this.given.arguments).for_each(|array| tracer.owned(array)))
        .method("__get(name)", |this, args| Ok(this.property(args.string(0)?.bytes())))
        .register();
}
