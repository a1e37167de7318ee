//! What the rows of one list of columns have in common, worked out once in a PHP request.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use cassandra_protocol::response::Columns;
use cassandra_protocol::value::Fields;
use cassandra_protocol::{CqlType, DecodeError};

use super::objects::Mapping;
use crate::codec::{Decoder, Form};
use crate::exception::{Exception, code};
use crate::zend::{self, ClassRef, Error, Recent, Result, Template, Zval};

pub(super) struct Shape {
    columns: Columns,
    format: Format,
    /// With each column's decoder and position.
    template: Template<(Decoder, usize)>,
    /// Takes the place of the template.
    mapping: Option<Mapping>,
}

/// How a call wants its rows.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Format {
    pub(crate) form: Form,
    pub(crate) class: Option<ClassRef>,
}

/// The most recently used first.
#[derive(Default)]
struct Shapes(RefCell<Vec<Rc<Shape>>>);

const MAX_SHAPES: usize = 64;

impl Shape {
    pub(super) fn of(columns: &Columns, format: &Format) -> Result<Rc<Self>> {
        let shapes = zend::request_local::<Shapes>();
        let mut known = shapes.0.take();
        // The same statement on the same connection gives the same allocation.
        let same = known.iter().position(|shape| Arc::ptr_eq(&shape.columns, columns) && shape.format == *format);
        match same.or_else(|| known.iter().position(|shape| shape.format == *format && shape.columns == *columns)) {
            Some(index) => known[..=index].rotate_right(1),
            None => {
                known.truncate(MAX_SHAPES - 1);
                known.insert(0, Rc::new(Self::new(columns, *format)?));
            }
        }
        let shape = known[0].clone();
        shapes.0.replace(known);
        Ok(shape)
    }

    fn new(columns: &Columns, format: Format) -> Result<Self> {
        let named_types = || columns.iter().map(|column| (&*column.name, &column.ty));
        Ok(Self {
            format,
            mapping: format.class.map(|class| Mapping::new(class, named_types(), format.form)).transpose()?,
            columns: columns.clone(),
            template: Template::new(
                named_types()
                    .enumerate()
                    .map(|(index, (name, ty))| (name, (Decoder::new(ty).in_form(format.form), index))),
            ),
        })
    }

    pub(super) fn row(&self, mut cells: Fields<'_>, recent: Option<&Recent>) -> Result<Zval> {
        if let Some(mapping) = &self.mapping {
            return mapping.object(cells);
        }
        self.template.fill(recent, |(decoder, index), slot| {
            let decoded = match cells.next_or_null() {
                Ok(cell) => decoder.decode_into(cell, slot),
                Err(cause) => Err(cause),
            };
            decoded.map_err(|cause| undecodable(&self.columns[*index].name, &self.columns[*index].ty, cause))
        })
    }
}

pub(super) fn uuid(bytes: &[u8; 16]) -> Result<Zval> {
    Decoder::new(&CqlType::Uuid).decode(Some(bytes)).map_err(|cause| Exception::Runtime.error(cause.to_string()))
}

#[cold]
pub(super) fn undecodable(column: &str, ty: &CqlType, cause: DecodeError) -> Error {
    let message = format!("Cannot read column \"{column}\" as {ty}: {cause}");
    Exception::Runtime.error(message).with_code(code::INVALID_DATA)
}
