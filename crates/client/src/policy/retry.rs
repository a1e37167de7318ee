use std::time::Duration;

use cassandra_protocol::Consistency;
use cassandra_protocol::response::{ErrorKind, WriteType};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RetryPolicy {
    pub rules: RetryRules,
    /// Logs each retry at INFO.
    pub logging: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RetryRules {
    #[default]
    Default,
    /// Also retries at the consistency level that the replicas which answered can meet.
    Downgrading,
    /// Resends nothing that a server may have acted on.
    Fallthrough,
}

/// Sends an idempotent request to a further node each time that `delay` passes without an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Speculation {
    pub delay: Duration,
    /// How many further nodes at most.
    pub limit: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Decision {
    Fail,
    /// The node itself is the trouble, so every other one is worth a try.
    NextNode,
    /// The replicas are the trouble, so this is done only once.
    NextNodeOnce,
    /// At this consistency level; only once.
    SameNodeOnce(Consistency),
}

impl RetryPolicy {
    /// `retried` says whether the request has had its one retry for trouble with replicas.
    pub(crate) fn on_error(self, error: &ErrorKind, level: Consistency, idempotent: bool, retried: bool) -> Decision {
        use ErrorKind as E;
        let downgrade = |answered| {
            lower_level(level, answered).filter(|_| self.rules == RetryRules::Downgrading).map(Decision::SameNodeOnce)
        };
        let decision = match error {
            // The node has not looked at the request.
            E::IsBootstrapping => return Decision::NextNode,
            _ if self.rules == RetryRules::Fallthrough => None,
            E::Server | E::Overloaded | E::Truncate => return self.on_lost_connection(idempotent),
            _ if retried => None,
            // Nothing was written, and another coordinator may see more replicas.
            E::Unavailable { consistency, alive, .. } => {
                downgrade(*alive).filter(|_| !consistency.is_serial()).or(Some(Decision::NextNodeOnce))
            }
            E::ReadTimeout { replicas, .. } if replicas.consistency.is_serial() => None,
            E::ReadTimeout { replicas, .. } if replicas.received < replicas.required => downgrade(replicas.received),
            // The replica that was asked for the data is slow; next time another one is.
            E::ReadTimeout { data_present, .. } => (!data_present).then_some(Decision::SameNodeOnce(level)),
            E::WriteTimeout { write_type: WriteType::BatchLog, .. } => {
                idempotent.then_some(Decision::SameNodeOnce(level))
            }
            E::WriteTimeout { write_type: WriteType::UnloggedBatch, replicas, .. } => {
                downgrade(replicas.received).filter(|_| idempotent)
            }
            E::WriteTimeout { .. }
            | E::Protocol
            | E::BadCredentials
            | E::ReadFailure { .. }
            | E::FunctionFailure { .. }
            | E::WriteFailure { .. }
            | E::CdcWriteFailure
            | E::CasWriteUnknown { .. }
            | E::Syntax
            | E::Unauthorized
            | E::Invalid
            | E::Config
            | E::AlreadyExists { .. }
            | E::Unprepared { .. }
            | E::Other(_) => None,
        };
        decision.unwrap_or(Decision::Fail)
    }

    /// For a request that was sent and may have been applied.
    pub(crate) fn on_lost_connection(self, idempotent: bool) -> Decision {
        if idempotent && self.rules != RetryRules::Fallthrough { Decision::NextNode } else { Decision::Fail }
    }
}

fn lower_level(level: Consistency, replicas: i32) -> Option<Consistency> {
    match replicas {
        3.. => Some(Consistency::Three),
        2 => Some(Consistency::Two),
        1 => Some(Consistency::One),
        // The count is that of the one datacenter which fell short.
        _ => (level == Consistency::EachQuorum).then_some(Consistency::One),
    }
}

/// Whether a write that got this error may still have taken effect.
pub(crate) fn may_have_applied(error: &ErrorKind) -> bool {
    use ErrorKind as E;
    matches!(
        error,
        E::Server
            | E::Overloaded
            | E::Truncate
            | E::WriteTimeout { .. }
            | E::WriteFailure { .. }
            | E::CasWriteUnknown { .. }
    )
}

#[cfg(test)]
mod tests {
    use cassandra_protocol::Consistency::{One, Quorum, Serial, Two};
    use cassandra_protocol::response::Acknowledgements;

    use super::Decision::{Fail, NextNode, NextNodeOnce, SameNodeOnce};
    use super::*;

    fn decide(rules: RetryRules, error: &ErrorKind, idempotent: bool) -> Decision {
        RetryPolicy { rules, logging: false }.on_error(error, Quorum, idempotent, false)
    }

    fn read_timeout(consistency: Consistency, received: i32, data_present: bool) -> ErrorKind {
        ErrorKind::ReadTimeout { replicas: Acknowledgements { consistency, received, required: 3 }, data_present }
    }

    fn write_timeout(write_type: WriteType) -> ErrorKind {
        let replicas = Acknowledgements { consistency: Quorum, received: 1, required: 2 };
        ErrorKind::WriteTimeout { replicas, write_type, contentions: 0 }
    }

    #[test]
    fn a_write_that_may_have_applied_is_never_resent() {
        let timeouts = [WriteType::Simple, WriteType::Counter, WriteType::BatchLog, WriteType::UnloggedBatch];
        for error in [ErrorKind::Server, ErrorKind::Overloaded].into_iter().chain(timeouts.map(write_timeout)) {
            assert!(may_have_applied(&error));
            for rules in [RetryRules::Default, RetryRules::Downgrading, RetryRules::Fallthrough] {
                assert_eq!(decide(rules, &error, false), Fail, "{rules:?} {error:?}");
            }
        }
    }

    #[test]
    fn each_policy_decides_by_its_rules() {
        let unavailable = |consistency, alive| ErrorKind::Unavailable { consistency, required: 3, alive };
        for (error, default, downgrading, fallthrough) in [
            (ErrorKind::IsBootstrapping, NextNode, NextNode, NextNode),
            (ErrorKind::Overloaded, NextNode, NextNode, Fail),
            (ErrorKind::Invalid, Fail, Fail, Fail),
            (unavailable(Quorum, 2), NextNodeOnce, SameNodeOnce(Two), Fail),
            (unavailable(Serial, 2), NextNodeOnce, NextNodeOnce, Fail),
            (read_timeout(Quorum, 3, false), SameNodeOnce(Quorum), SameNodeOnce(Quorum), Fail),
            (read_timeout(Quorum, 3, true), Fail, Fail, Fail),
            (read_timeout(Quorum, 1, true), Fail, SameNodeOnce(One), Fail),
            (read_timeout(Serial, 1, true), Fail, Fail, Fail),
            (write_timeout(WriteType::BatchLog), SameNodeOnce(Quorum), SameNodeOnce(Quorum), Fail),
            (write_timeout(WriteType::Simple), Fail, Fail, Fail),
        ] {
            assert_eq!(decide(RetryRules::Default, &error, true), default, "{error:?}");
            assert_eq!(decide(RetryRules::Downgrading, &error, true), downgrading, "{error:?}");
            assert_eq!(decide(RetryRules::Fallthrough, &error, true), fallthrough, "{error:?}");
        }
    }

    #[test]
    fn trouble_with_replicas_is_retried_once() {
        assert_eq!(RetryPolicy::default().on_error(&read_timeout(Quorum, 3, false), Quorum, true, true), Fail);
    }
}
