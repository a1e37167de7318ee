//! Rows, and the user types in them, as objects of a program's classes.
//!
//! Columns go to the constructor's parameters, and the rest to properties. Each is decoded in the form that its
//! member's type asks for.

mod members;

use cassandra_protocol::CqlType;
use cassandra_protocol::value::Fields;
use members::{Declared, Member, Place};
use smallvec::SmallVec;

use super::shape::undecodable;
use crate::codec::{Decoder, Form};
use crate::exception::Exception;
use crate::zend::{Array, ArrayBuilder, ClassRef, Error, Key, Kind, Owned, Result, Zval};

/// How one list of columns becomes objects of one class.
pub(super) struct Mapping {
    class: ClassRef,
    /// One for each column, in their order.
    slots: Vec<Slot>,
    /// How many of the constructor's first parameters have a column. Those after a gap are passed by name.
    positional: usize,
}

struct Slot {
    /// As messages name it.
    column: String,
    ty: CqlType,
    member: Member,
    conversion: Conversion,
    takes_null: bool,
}

enum Conversion {
    Value(Decoder),
    /// With the cases by value.
    Enum(Decoder, Owned<Array>),
    Object(Mapping),
}

impl Mapping {
    /// `form` is for the members that take either.
    pub(super) fn new<'a>(
        class: ClassRef,
        columns: impl Iterator<Item = (&'a str, &'a CqlType)>,
        form: Form,
    ) -> Result<Self> {
        Self::within("", class, &mut { columns }, form)
    }

    /// `path` leads from a column to the user type whose fields these are.
    fn within<'a>(
        path: &str,
        class: ClassRef,
        columns: &mut dyn Iterator<Item = (&'a str, &'a CqlType)>,
        form: Form,
    ) -> Result<Self> {
        let mut unused = members::of(class)?;
        let mut slots = Vec::new();
        for (name, ty) in columns {
            let column = format!("{path}{name}");
            let member = take_member(&mut unused, name).ok_or_else(|| {
                let class = class.shown_name();
                Exception::Domain.error(format!("{class} has no property for column \"{column}\""))
            })?;
            let Some(conversion) = Conversion::choose(&column, ty, &member.declared, form)? else {
                let problem = format!("a column of type {ty} is read as {}", Form::Plain.php_type(ty));
                return Err(mismatch(class, &column, &member, &problem));
            };
            let takes_null = member.declared.takes_null();
            slots.push(Slot { column, ty: ty.clone(), member, conversion, takes_null });
        }
        if let Some(lacking) =
            unused.iter().find(|left| matches!(left.place, Place::Parameter { is_required: true, .. }))
        {
            let columns = slots.iter().map(|slot| format!("\"{}\"", slot.column)).collect::<Vec<_>>().join(", ");
            let (class, name) = (class.shown_name(), lacking.name.to_string_lossy());
            return Err(Exception::Domain.error(format!("There is no column for {class}::${name} among {columns}")));
        }
        let is_at = |slot: &Slot, at| matches!(slot.member.place, Place::Parameter { position, .. } if position == at);
        let positional = (0..slots.len()).take_while(|at| slots.iter().any(|slot| is_at(slot, *at))).count();
        Ok(Self { class, slots, positional })
    }

    pub(super) fn object(&self, mut cells: Fields<'_>) -> Result<Zval> {
        let mut positional: SmallVec<[Zval; 16]> = (0..self.positional).map(|_| Zval::NULL).collect();
        let mut named = None;
        let mut properties = SmallVec::<[_; 16]>::new();
        for slot in &self.slots {
            let cell = cells.next_or_null().map_err(|cause| undecodable(&slot.column, &slot.ty, cause))?;
            let (name, value) = (&*slot.member.name, slot.value(self.class, cell)?);
            match slot.member.place {
                Place::Parameter { position, .. } if position < self.positional => positional[position] = value,
                Place::Parameter { .. } => {
                    named.get_or_insert_with(|| ArrayBuilder::with_capacity(8)).set(Key::Name(name), value);
                }
                Place::Property(owner) => properties.push((owner, name, value)),
            }
        }
        let made = self.class.instantiate(&positional, named.map(ArrayBuilder::finish).as_deref())?;
        let object = made.as_object().expect("instantiating gives an object");
        properties.iter().try_for_each(|(owner, name, value)| owner.assign(object, name, value))?;
        Ok(made)
    }
}

/// The member of this very name, or else the one that differs only in case and underscores.
fn take_member(members: &mut Vec<Member>, column: &str) -> Option<Member> {
    fn letters(name: &[u8]) -> impl Iterator<Item = u8> {
        name.iter().filter(|byte| !b"_[]".contains(byte)).map(u8::to_ascii_lowercase)
    }
    let exact = members.iter().position(|member| member.name.bytes() == column.as_bytes());
    let alike = || members.iter().position(|member| letters(member.name.bytes()).eq(letters(column.as_bytes())));
    exact.or_else(alike).map(|at| members.remove(at))
}

impl Conversion {
    fn choose(column: &str, ty: &CqlType, declared: &Declared, preferred: Form) -> Result<Option<Self>> {
        for form in [preferred, Form::Plain, Form::Objects] {
            if declared.takes(form.php_type(ty))? {
                return Ok(Some(Self::Value(Decoder::new(ty).in_form(form))));
            }
        }
        let plain = Decoder::new(ty).in_form(Form::Plain);
        // PHP itself widens these, and they lose nothing by it.
        if matches!(ty, CqlType::Tinyint | CqlType::Smallint | CqlType::Int) && declared.takes("float")? {
            return Ok(Some(Self::Value(plain)));
        }
        let Some(&class) = declared.classes.first() else { return Ok(None) };
        Ok(match ty {
            CqlType::User(user) if class.is_concrete_user_class() => {
                let mut fields = user.fields.iter().map(|(name, ty)| (name.as_str(), ty));
                Some(Self::Object(Mapping::within(&format!("{column}."), class, &mut fields, preferred)?))
            }
            _ if class.is_backed_enum() && crate::codec::is_array_key(ty) => Some(Self::Enum(plain, cases(class)?)),
            _ => None,
        })
    }
}

fn cases(class: ClassRef) -> Result<Owned<Array>> {
    let cases = Zval::from(Array::list([class.name().into(), Zval::from("cases")])).invoke(&[])?;
    let mut by_value = ArrayBuilder::with_capacity(8);
    for case in cases.as_array().into_iter().flat_map(Array::values) {
        let value = Zval::from(case.as_object().map(|case| case.property("BackedEnum", "value")));
        by_value.insert(value.to_php_string()?, case);
    }
    Ok(by_value.finish())
}

impl Slot {
    fn value(&self, class: ClassRef, cell: Option<&[u8]>) -> Result<Zval> {
        let decode =
            |decoder: &Decoder, cell| decoder.decode(cell).map_err(|cause| undecodable(&self.column, &self.ty, cause));
        let refusal = |problem| mismatch(class, &self.column, &self.member, problem);
        let is_collection = || matches!(self.ty, CqlType::List(_) | CqlType::Set(_) | CqlType::Map(..));
        let value = match &self.conversion {
            // Cassandra stores an empty collection as null.
            Conversion::Value(decoder) if cell.is_none() && !self.takes_null && is_collection() => {
                decode(decoder, Some(&0_i32.to_be_bytes()))?
            }
            Conversion::Value(decoder) => decode(decoder, cell)?,
            Conversion::Enum(decoder, cases) => {
                let case = match decode(decoder, cell)?.kind() {
                    Kind::Long(number) => cases.at(number).map(Zval::from),
                    Kind::String(text) => cases.get(text.bytes()).map(Zval::from),
                    _ => Some(Zval::NULL),
                };
                case.ok_or_else(|| refusal("no case of the enum has this row's value"))?
            }
            Conversion::Object(mapping) => cell.map(|bytes| mapping.object(Fields::new(bytes))).transpose()?.into(),
        };
        if value.is_null() && !self.takes_null { Err(refusal("it is null in this row")) } else { Ok(value) }
    }
}

#[cold]
fn mismatch(class: ClassRef, column: &str, member: &Member, problem: &str) -> Error {
    let (class, name, declared) = (class.shown_name(), member.name.to_string_lossy(), &member.declared.text);
    Exception::Domain
        .error(format!("Cannot put column \"{column}\" into {class}::${name} of type {declared}: {problem}"))
}
