//! The retry policies and the timestamp generators, which only name a choice that the client carries out.

use cassandra_client::policy::{RetryPolicy, RetryRules, Timestamp};

use crate::exception::{Exception, invalid_argument};
use crate::zend::{self, Class, ClassBuilder, Result, Zval};

const RETRY_POLICY: &str = "Cassandra\\RetryPolicy";
const TIMESTAMP_GENERATOR: &str = "Cassandra\\TimestampGenerator";

struct DefaultPolicy;
struct DowngradingConsistency;
struct Fallthrough;
struct Logging(RetryRules);
struct Monotonic;
struct ServerSide;

zend::class! {
    DefaultPolicy = "Cassandra\\RetryPolicy\\DefaultPolicy",
    DowngradingConsistency = "Cassandra\\RetryPolicy\\DowngradingConsistency",
    Fallthrough = "Cassandra\\RetryPolicy\\Fallthrough",
    Logging = "Cassandra\\RetryPolicy\\Logging",
    Monotonic = "Cassandra\\TimestampGenerator\\Monotonic",
    ServerSide = "Cassandra\\TimestampGenerator\\ServerSide",
}

pub(crate) fn retry_policy(name: &str, value: &Zval) -> Result<RetryPolicy> {
    let logged = value.downcast::<Logging>().map(|logging| logging.0);
    let rules = logged
        .or(value.downcast::<DefaultPolicy>().map(|_| RetryRules::Default))
        .or(value.downcast::<DowngradingConsistency>().map(|_| RetryRules::Downgrading))
        .or(value.downcast::<Fallthrough>().map(|_| RetryRules::Fallthrough));
    let expected = "an instance of Cassandra\\RetryPolicy that the driver provides";
    Ok(RetryPolicy { rules: rules.ok_or_else(|| invalid_argument(name, expected, value))?, logging: logged.is_some() })
}

pub(super) fn timestamp_generator(value: &Zval) -> Result<Timestamp> {
    let expected = "an instance of Cassandra\\TimestampGenerator that the driver provides";
    (value.downcast::<Monotonic>().map(|_| Timestamp::Monotonic))
        .or(value.downcast::<ServerSide>().map(|_| Timestamp::Server))
        .ok_or_else(|| invalid_argument("generator", expected, value))
}

pub(super) fn register() {
    fn choice<T: Class>(interface: &'static str, create: fn() -> T) {
        ClassBuilder::<T>::new().implements(interface).created_with(create).register();
    }

    ClassBuilder::interface(RETRY_POLICY).register();
    choice(RETRY_POLICY, || DefaultPolicy);
    choice(RETRY_POLICY, || DowngradingConsistency);
    choice(RETRY_POLICY, || Fallthrough);
    ClassBuilder::<Logging>::new()
        .implements(RETRY_POLICY)
        .constructor("policy", |args| match retry_policy("policy", args.get(0))? {
            RetryPolicy { rules, logging: false } => Ok(Logging(rules)),
            _ => Err(Exception::InvalidArgument.error("Cannot add a Cassandra\\Logging as child policy of another")),
        })
        .register();

    ClassBuilder::interface(TIMESTAMP_GENERATOR).register();
    choice(TIMESTAMP_GENERATOR, || Monotonic);
    choice(TIMESTAMP_GENERATOR, || ServerSide);
}
