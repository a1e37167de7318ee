//! Matches a call's arguments to a statement's markers, and has each encoded for its marker's type.

use std::borrow::Cow;
use std::convert::Infallible;
use std::sync::Arc;

use cassandra_client::{Binder, Error as Failure, Prepared, spare};
use cassandra_protocol::CqlType;
use cassandra_protocol::request::ValueList;
use cassandra_protocol::wire::Value;
use smallvec::{SmallVec, smallvec};

use crate::codec::{Argument, BindError, BindErrorKind, Mode, Snapshot};
use crate::exception::{code, excerpt};
use crate::failure::INVALID_QUERY;
use crate::zend::{self, Array, Key, Result, Zval};

/// Arguments that do not fit their statement. It holds no PHP value, as it can arise on the background thread.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub(crate) struct BindFailure {
    pub(crate) code: i64,
    message: String,
}

impl From<BindFailure> for Failure {
    fn from(failure: BindFailure) -> Self {
        Self::Binding(Arc::new(failure))
    }
}

impl From<BindFailure> for zend::Error {
    fn from(failure: BindFailure) -> Self {
        (&Failure::from(failure)).into()
    }
}

impl BindFailure {
    /// Under the DataStax driver the server checks a CQL string's values, so programs catch its error for them.
    #[cold]
    fn new(mode: Mode, code: i64, message: String) -> Self {
        Self { code: if mode == Mode::Query { INVALID_QUERY } else { code }, message }
    }

    #[cold]
    fn of_value(mode: Mode, marker: impl std::fmt::Display, error: &BindError) -> Self {
        let code = match error.kind() {
            BindErrorKind::Type | BindErrorKind::Range => code::INVALID_VALUE_TYPE,
            BindErrorKind::Count => code::INVALID_ITEM_COUNT,
            BindErrorKind::Name => code::UNKNOWN_NAME,
            BindErrorKind::Limit => code::BAD_PARAMETERS,
        };
        Self::new(mode, code, format!("Cannot bind {marker}: {error}"))
    }
}

/// The outer error is an exception of PHP code that ran during the encoding.
pub(super) type Bound<E = zend::Error> = Result<Result<ValueList, BindFailure>, E>;

/// What an argument's key says of its marker.
#[derive(Clone, Copy)]
enum Target<'a> {
    Position(i64),
    Name(&'a [u8]),
}

impl<'a> From<Key<'a>> for Target<'a> {
    #[inline]
    fn from(key: Key<'a>) -> Self {
        match key {
            Key::Index(position) => Self::Position(position),
            Key::Name(name) => Self::Name(name.bytes()),
        }
    }
}

/// An argument, as PHP has it or as a copy.
trait Source: Clone {
    /// What PHP code that runs during the encoding can throw.
    type Thrown;

    fn encode(&self, ty: &CqlType, mode: Mode, out: &mut Vec<u8>) -> Result<Result<(), BindError>, Self::Thrown>;
}

impl Source for Cow<'_, Zval> {
    type Thrown = zend::Error;

    #[inline(always)]
    fn encode(&self, ty: &CqlType, mode: Mode, out: &mut Vec<u8>) -> Result<Result<(), BindError>> {
        Argument::with(
            self,
            #[inline(always)]
            |argument| argument.encode(ty, mode, out),
        )
    }
}

impl Source for &Snapshot {
    type Thrown = Infallible;

    fn encode(&self, ty: &CqlType, mode: Mode, out: &mut Vec<u8>) -> Result<Result<(), BindError>, Infallible> {
        Ok(Snapshot::encode(self, ty, mode, out))
    }
}

/// Encodes the arguments now.
#[inline(always)]
pub(super) fn bind(prepared: &Prepared, arguments: Option<&Array>, mode: Mode) -> Bound {
    if let Some(list) = arguments.filter(|list| list.len() == prepared.markers().len() && list.is_list()) {
        return encode_assigned(prepared, list.values().map(Some), &[], mode);
    }
    encode_all(prepared, arguments.into_iter().flat_map(Array::iter).map(|(key, value)| (key.into(), value)), mode)
}

/// Copies the arguments, for whichever thread learns the markers' types to encode, and says how large they are.
pub(super) fn defer(arguments: Option<&Array>, mode: Mode) -> Result<(Binder, usize)> {
    let copy = |(key, value): (Key<'_>, Cow<'_, Zval>)| {
        let target = match Target::from(key) {
            Target::Position(position) => Ok(position),
            Target::Name(name) => Err(name.to_vec()),
        };
        Ok((target, Snapshot::of(&value)?))
    };
    let copies = arguments.into_iter().flat_map(Array::iter).map(copy).collect::<Result<Vec<_>>>()?;
    let size = copies.iter().map(|(_, value)| value.size()).sum();
    let binder: Binder = Arc::new(move |prepared| {
        let entries = copies.iter().map(|(target, value)| {
            (target.as_ref().map_or_else(|name| Target::Name(name), |position| Target::Position(*position)), value)
        });
        let Ok(bound) = encode_all(prepared, entries, mode);
        bound.map_err(|failure| Arc::new(failure) as _)
    });
    Ok((binder, size))
}

/// A CQL string's names match as on the server, where a marker with capitals takes only its own spelling.
fn fits_in_a_string(marker: &str, name: &[u8]) -> bool {
    name == marker.as_bytes() || name.starts_with(b"\"") || !marker.bytes().any(|byte| byte.is_ascii_uppercase())
}

#[inline(never)]
fn encode_all<'a, V: Source>(
    prepared: &Prepared,
    arguments: impl Iterator<Item = (Target<'a>, V)>,
    mode: Mode,
) -> Bound<V::Thrown> {
    let markers = prepared.markers();
    let mut assigned: SmallVec<[Option<V>; 8]> = smallvec![None; markers.len()];
    let mut surplus = Vec::new();
    for (target, value) in arguments {
        match target {
            Target::Position(position) => match usize::try_from(position).ok().and_then(|at| assigned.get_mut(at)) {
                Some(slot) => *slot = Some(value),
                None => return Ok(Err(no_such_position(mode, position, markers.len()))),
            },
            Target::Name(name) => {
                let fits = |at: &usize| mode == Mode::Prepared || fits_in_a_string(&markers[*at].name, name);
                if prepared.markers_named(name).filter(fits).map(|at| assigned[at] = Some(value.clone())).count() == 0 {
                    surplus.push(name);
                }
            }
        }
    }
    if let (Mode::Prepared, [name, ..]) = (mode, surplus.as_slice()) {
        return Ok(Err(no_such_name(prepared, name)));
    }
    encode_assigned(prepared, assigned.into_iter(), &surplus, mode)
}

/// `assigned` has each marker's argument, if there is one.
#[inline(always)]
fn encode_assigned<V: Source>(
    prepared: &Prepared,
    assigned: impl Iterator<Item = Option<V>>,
    surplus: &[&[u8]],
    mode: Mode,
) -> Bound<V::Thrown> {
    let markers = prepared.markers();
    let mut values = spare::values(24 * markers.len());
    for (marker, value) in markers.iter().zip(assigned) {
        match &value {
            Some(value) => {
                if let Err(error) = values.push_encoded(
                    #[inline(always)]
                    |out| value.encode(&marker.ty, mode, out),
                )? {
                    return Ok(Err(BindFailure::of_value(mode, format_args!("\"{}\"", marker.name), &error)));
                }
            }
            None if mode == Mode::Prepared => values.push(Value::Unset),
            None => return Ok(Err(unbound(&marker.name, surplus))),
        }
    }
    Ok(Ok(values.finish()))
}

#[cold]
fn no_such_position(mode: Mode, position: i64, markers: usize) -> BindFailure {
    let message = format!(
        "Invalid amount of bind variables: there is an argument at index {position}, and the statement has {markers} markers"
    );
    BindFailure::new(mode, code::INDEX_OUT_OF_BOUNDS, message)
}

#[cold]
fn no_such_name(prepared: &Prepared, name: &[u8]) -> BindFailure {
    let known = prepared.markers().iter().map(|marker| &*marker.name).collect::<Vec<_>>().join(", ");
    let message = format!("No marker is named \"{}\"; the statement has: {}", excerpt(name), excerpt(known.as_bytes()));
    BindFailure::new(Mode::Prepared, code::UNKNOWN_NAME, message)
}

#[cold]
fn unbound(marker: &str, surplus: &[&[u8]]) -> BindFailure {
    let hint = surplus.first().map(|name| format!(", and no marker for \"{}\"", excerpt(name))).unwrap_or_default();
    let message = format!("Invalid amount of bind variables: there is no argument for \"{marker}\"{hint}");
    BindFailure::new(Mode::Query, INVALID_QUERY, message)
}

/// For values that stand in place of the options, as PDO would take them.
#[cold]
pub(super) fn misplaced() -> BindFailure {
    let message =
        "Invalid amount of bind variables: values belong in the option 'arguments', as in ['arguments' => [1, 2]]";
    BindFailure::new(Mode::Query, INVALID_QUERY, message.to_owned())
}

/// Refuses what is wrong with the keys of a CQL string's arguments whatever its markers are, and says if they are names.
pub(super) fn check_keys(arguments: &Array) -> Result<bool, BindFailure> {
    let refusal = |code, message| Err(BindFailure { code, message });
    let count = arguments.len();
    if count > ValueList::MAX {
        return refusal(
            code::INVALID_ITEM_COUNT,
            format!("A statement takes at most {} arguments, {count} given", ValueList::MAX),
        );
    }
    let mut names = 0;
    for (key, _) in arguments.iter() {
        match key {
            Key::Name(_) => names += 1,
            Key::Index(index) if (0..count as i64).contains(&index) => {}
            Key::Index(index) => {
                let message =
                    format!("The keys of {count} positional arguments must be 0 to {}, {index} given", count - 1);
                return refusal(code::INDEX_OUT_OF_BOUNDS, message);
            }
        }
    }
    if names != 0 && names != count {
        return refusal(
            code::BAD_PARAMETERS,
            "The arguments of a CQL string must be all positional or all named".into(),
        );
    }
    Ok(names > 0)
}

/// Encodes arguments that [`check_keys`] has passed as the types that their PHP values suggest, for the server to check.
pub(super) fn infer(arguments: &Array, is_named: bool) -> Result<ValueList> {
    let mut entries: Vec<_> = arguments.iter().map(|(key, value)| (Target::from(key), value)).collect();
    entries.sort_by_key(|(target, _)| if let Target::Position(position) = target { *position } else { 0 });
    let mut values = ValueList::default();
    for (target, value) in entries {
        let marker = match target {
            Target::Name(name) => String::from_utf8_lossy(
                name.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\"")).unwrap_or(name),
            ),
            Target::Position(position) => position.to_string().into(),
        };
        if is_named {
            values.name_next(&marker);
        }
        let argument = Argument::of(&value)?;
        let encoded = argument.infer().and_then(|ty| values.push_encoded(|out| argument.encode(&ty, Mode::Query, out)));
        encoded.map_err(|error| BindFailure::of_value(Mode::Prepared, format_args!("argument {marker}"), &error))?;
    }
    Ok(values.finish())
}
