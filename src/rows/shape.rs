//! What the rows of one list of columns have in common, worked out once in a PHP request.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use cassandra_protocol::response::{Column, Columns};
use cassandra_protocol::value::Fields;
use cassandra_protocol::{CqlType, DecodeError};

use crate::codec::Decoder;
use crate::exception::{Exception, code};
use crate::zend::{self, Error, Result, Template, Zval};

pub(super) struct Shape {
    columns: Columns,
    template: Template,
    decoders: Box<[Decoder]>,
}

/// The most recently used first.
#[derive(Default)]
struct Shapes(RefCell<Vec<Rc<Shape>>>);

const MAX_SHAPES: usize = 64;

impl Shape {
    pub(super) fn of(columns: &Columns) -> Rc<Self> {
        let shapes = zend::request_local::<Shapes>();
        let mut known = shapes.0.take();
        // The same statement on the same connection gives the same allocation.
        let same = known.iter().position(|shape| Arc::ptr_eq(&shape.columns, columns));
        match same.or_else(|| known.iter().position(|shape| shape.columns == *columns)) {
            Some(index) => known[..=index].rotate_right(1),
            None => {
                known.truncate(MAX_SHAPES - 1);
                known.insert(0, Rc::new(Self::new(columns)));
            }
        }
        let shape = known[0].clone();
        shapes.0.replace(known);
        shape
    }

    fn new(columns: &Columns) -> Self {
        Self {
            columns: columns.clone(),
            template: Template::new(columns.iter().map(|column| &*column.name)),
            decoders: columns.iter().map(|column| Decoder::new(&column.ty)).collect(),
        }
    }

    #[inline]
    pub(super) fn row(&self, mut cells: Fields<'_>) -> Result<Zval> {
        let values = self.decoders.iter().enumerate().map(|(index, decoder)| {
            let value = cells.next_or_null().and_then(|cell| decoder.decode(cell));
            value.map_err(|cause| undecodable(&self.columns[index], cause))
        });
        self.template.fill(values).map(Zval::from)
    }
}

pub(super) fn uuid(bytes: &[u8; 16]) -> Result<Zval> {
    Decoder::new(&CqlType::Uuid).decode(Some(bytes)).map_err(|cause| Exception::Runtime.error(cause.to_string()))
}

#[cold]
fn undecodable(column: &Column, cause: DecodeError) -> Error {
    let message = format!("Cannot read column \"{}\" as {}: {cause}", column.name, column.ty);
    Exception::Runtime.error(message).with_code(code::INVALID_DATA)
}
