//! The test kit's end in the node. Tests break the cluster through [`control`], with [`rules`] for single requests, and
//! read what came from the [`observer`].

mod control;
mod observer;
mod rules;

pub(super) use self::control::Control;
pub(super) use self::observer::Observer;
pub(super) use self::rules::{Ending, Reaction};
