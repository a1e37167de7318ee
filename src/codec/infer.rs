//! The type to encode a value for when the column's is not known.

use cassandra_protocol::CqlType;

use super::{
    BindError, BindErrorKind,
    error::Result,
    input::{Bytes, Input},
};

impl<B: Bytes> Input<B> {
    /// The type that the value itself suggests. An int is an `int` if it fits one; an array is a list or a map.
    pub(crate) fn infer(&self) -> Result<CqlType> {
        common_type(&mut [self].into_iter())
    }
}

/// The first value that is not null decides the kind of type; all of them decide its width.
fn common_type<'a, B: Bytes + 'a>(values: &mut dyn Iterator<Item = &'a Input<B>>) -> Result<CqlType> {
    let values: Vec<_> = values.filter(|value| !matches!(value, Input::Null)).collect();
    let any = |test: fn(&Input<B>) -> bool| values.iter().any(|value| test(value));
    let nested = |first: usize, step: usize| {
        common_type(&mut values.iter().flat_map(|value| match value {
            Input::List(elements) if step == 1 => elements.iter().step_by(1),
            Input::Array(entries) if step == 2 => entries[first..].iter().step_by(2),
            _ => [].iter().step_by(1),
        }))
    };
    Ok(match values.first() {
        // Any type will do for a null.
        None | Some(Input::Null | Input::Unset | Input::Blob(_)) => CqlType::Blob,
        Some(Input::Bool(_)) => CqlType::Boolean,
        Some(Input::Double(_)) => CqlType::Double,
        Some(Input::Int(_)) if any(|value| matches!(value, Input::Double(_))) => CqlType::Double,
        Some(Input::Int(_) | Input::Index(_) | Input::String(_)) => {
            if any(|value| matches!(value, Input::String(text) if str::from_utf8(text.as_ref()).is_err())) {
                CqlType::Blob
            } else if any(|value| matches!(value, Input::String(_))) {
                CqlType::Text
            } else if any(|value| matches!(value, Input::Int(n) | Input::Index(n) if i32::try_from(*n).is_err())) {
                CqlType::Bigint
            } else {
                CqlType::Int
            }
        }
        Some(Input::Scalar(scalar)) => scalar.cql(),
        Some(Input::DateTime(_)) => CqlType::Timestamp,
        Some(Input::Interval(_)) => CqlType::Duration,
        Some(Input::Container(container)) => container.0.clone(),
        Some(Input::List(_) | Input::Array(_)) if any(|value| matches!(value, Input::Array(_))) => {
            CqlType::map(nested(0, 2)?, nested(1, 2)?)
        }
        Some(Input::List(_) | Input::Array(_)) => CqlType::list(nested(0, 1)?),
        Some(Input::OverLimit(limit)) => return Err((*limit).into()),
        Some(Input::Unusable(what)) => {
            return Err(BindError::new(
                BindErrorKind::Type,
                format_args!("expected a value of a CQL type, got {what}"),
            ));
        }
    })
}
