use std::cell::{Cell, OnceCell};
use std::net::SocketAddr;
use std::rc::Rc;
use std::sync::Arc;

use cassandra_client::{Config, Execution, Reply, Returned, Unclaimed};
use cassandra_protocol::response::{Column, Columns, Extras, Rows};

use super::ballast::Ballast;
use super::shape::{Format, Shape};
use crate::zend::{Recent, Result, Zval};

/// A reply to a statement, shared by its future and by every `Rows` that the future gives.
pub(crate) struct Page {
    /// None for a statement without a result.
    rows: Option<Box<Rows>>,
    next: Option<(Arc<Config>, Box<Execution>)>,
    pub(super) extras: Option<Box<Extras>>,
    pub(crate) coordinator: Option<SocketAddr>,
    shape: OnceCell<Rc<Shape>>,
    ballast: OnceCell<Ballast>,
    /// Until then the client counts it.
    unclaimed: Cell<Option<Unclaimed>>,
}

impl Page {
    /// `config` is that of the client which gave the reply.
    #[inline]
    pub(crate) fn new(reply: Reply, config: Option<&Arc<Config>>) -> Rc<Self> {
        let (rows, next) = match reply.returned {
            Returned::Rows { rows, next } => (Some(rows), next.and_then(|next| Some((config?.clone(), next)))),
            Returned::Nothing | Returned::Keyspace(_) | Returned::Prepared(_) => (None, None),
        };
        let Reply { extras, coordinator, unclaimed, .. } = reply;
        Rc::new(Self {
            rows,
            next,
            extras,
            coordinator,
            shape: OnceCell::new(),
            ballast: OnceCell::new(),
            unclaimed: unclaimed.into(),
        })
    }

    #[inline]
    pub(super) fn count_against_memory_limit(&self) {
        if let Some(rows) = &self.rows {
            self.ballast.get_or_init(|| Ballast::new(rows.size())).take_on();
            self.unclaimed.take();
        }
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.rows.as_deref().map_or(0, Rows::len)
    }

    /// Null past the end. All the readers of a page want the same format.
    #[inline(always)]
    pub(super) fn row(&self, index: usize, format: &Format, recent: Option<&Recent>) -> Result<Zval> {
        let Some(cells) = self.rows.as_ref().and_then(|rows| rows.row(index)) else { return Ok(Zval::NULL) };
        match self.shape.get() {
            Some(shape) => shape,
            None => self.find_shape(format)?,
        }
        .row(cells, recent)
    }

    #[inline(never)]
    fn find_shape(&self, format: &Format) -> Result<&Rc<Shape>> {
        let none = Columns::default();
        let shape =
            Shape::of(self.rows.as_ref().and_then(|rows| rows.metadata.columns.as_ref()).unwrap_or(&none), format)?;
        Ok(self.shape.get_or_init(|| shape))
    }

    pub(super) fn columns(&self) -> &[Column] {
        self.rows.as_ref().and_then(|rows| rows.metadata.columns.as_deref()).unwrap_or_default()
    }

    /// The rows as the server sent them.
    pub(crate) fn cells(&self) -> impl Iterator<Item = impl Iterator<Item = Option<&[u8]>>> {
        self.rows.iter().flat_map(|rows| rows.iter())
    }

    /// Only a conditional write can be refused without an error.
    pub(super) fn was_applied(&self) -> bool {
        let is_conditional = self.columns().first().is_some_and(|column| &*column.name == "[applied]");
        !is_conditional || self.cells().next().and_then(|mut row| row.next()?) != Some(&[0])
    }

    pub(super) fn paging_state(&self) -> Option<&[u8]> {
        self.rows.as_ref()?.metadata.paging_state.as_deref()
    }

    pub(super) fn next(&self) -> Option<(&Arc<Config>, &Execution)> {
        self.next.as_ref().map(|(config, execution)| (config, &**execution))
    }
}
