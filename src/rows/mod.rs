//! `Rows`: one page of a result. It keeps the server's bytes and builds a row when PHP asks for it.

mod ballast;
mod objects;
mod page;
pub(crate) mod page_token;
mod shape;
mod stream;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use smallvec::SmallVec;

pub(crate) use page::Page;
pub(crate) use shape::Format;
pub(crate) use stream::{RowStream, Settings as StreamSettings};

use crate::exception::{Exception, invalid_argument};
use crate::session::{Future, Session};
use crate::setting;
use crate::types::{DataType, TextName};
use crate::zend::{self, Array, ClassBuilder, Cursor, Dimensions, Iterable, Obj, Owned, Recent, Result, Zval};

pub(crate) struct Rows {
    page: Rc<Page>,
    format: Format,
    cursor: Cursor,
    /// The rows that were reached by offset, so that their objects are the same each time. The others are null.
    kept: RefCell<SmallVec<[Zval; 1]>>,
    session: Owned<Obj<Session>>,
    next: OnceCell<Owned<Obj<Future>>>,
}
zend::class!(Rows = "Cassandra\\Rows");

impl Rows {
    #[inline]
    pub(crate) fn of(page: Rc<Page>, format: Format, session: &Obj<Session>) -> Owned<Obj<Self>> {
        let (cursor, kept, next) = Default::default();
        let rows = Obj::new(Self { page, format, cursor, kept, session: session.share(), next });
        // Only now that PHP owns the page: it is freed with the object if this ends the request.
        rows.page.count_against_memory_limit();
        rows
    }

    #[inline(always)]
    fn row(&self, index: usize, recent: Option<&Recent>) -> Result<Zval> {
        if let Some(kept) = self.kept.borrow().get(index).filter(|row| !row.is_null()) {
            return Ok(kept.clone());
        }
        self.page.row(index, &self.format, recent)
    }

    /// Null past the end.
    fn keep(&self, index: usize) -> Result<Zval> {
        if index >= self.page.len() {
            return Ok(Zval::NULL);
        }
        let row = self.value_at(index)?;
        let mut kept = self.kept.borrow_mut();
        if kept.len() <= index {
            kept.resize(index + 1, Zval::NULL);
        }
        if kept[index].is_null() {
            kept[index] = row.clone();
        }
        Ok(row)
    }

    fn next_page(&self) -> Result<&Owned<Obj<Future>>> {
        if let Some(next) = self.next.get() {
            return Ok(next);
        }
        let future = match self.page.next() {
            Some((config, execution)) => Session::resume(&self.session, config, execution.clone().into())?,
            None => Future::nothing(&self.session),
        };
        let future = future.in_format(self.format).into_background();
        Ok(self.next.get_or_init(|| future))
    }

    fn stream(&self, timeout: Option<Duration>) -> Result<Owned<Obj<RowStream>>> {
        let config = self.page.next().map_or(&self.session.cluster.main.config, |(config, _)| config).clone();
        let settings = StreamSettings { config, format: self.format, concurrency: 1, retries: 0, timeout };
        RowStream::start(&self.session, settings, Some(self.page.clone()), std::iter::empty())
    }
}

impl Iterable for Rows {
    fn cursor(&self) -> &Cursor {
        &self.cursor
    }

    #[inline]
    fn seek(&self, from: usize) -> Option<usize> {
        (from < self.page.len()).then_some(from)
    }

    fn value_at(&self, position: usize) -> Result<Zval> {
        self.row(position, None)
    }

    #[inline(always)]
    fn value_in_loop(&self, position: usize, recent: &Recent) -> Result<Zval> {
        self.row(position, Some(recent))
    }
}

fn offset(value: &Zval) -> Result<usize> {
    let index = value.as_long().and_then(|index| index.try_into().ok());
    index.ok_or_else(|| invalid_argument("offset", "a positive integer", value))
}

impl Dimensions for Rows {
    fn read(this: &Obj<Self>, index: &Zval) -> Result<Zval> {
        this.keep(offset(index)?)
    }

    fn has(this: &Obj<Self>, index: &Zval) -> Result<bool> {
        Ok(offset(index)? < this.page.len())
    }

    fn write(_: &Obj<Self>, _: &Zval, _: &Zval) -> Result<()> {
        Err(Exception::Domain.error("Cannot overwrite a row at a given offset, rows are immutable."))
    }

    fn unset(_: &Obj<Self>, _: &Zval) -> Result<()> {
        Err(Exception::Domain.error("Cannot delete a row at a given offset, rows are immutable."))
    }
}

pub(crate) fn register() {
    ClassBuilder::<Rows>::new()
        .constructor(
            "",
            |_| Err(Exception::Logic.error("Rows come from Session::execute() and FutureRows::get() only")),
        )
        .countable(|this| this.page.len())
        .iterable()
        .array_access()
        .traced(|this, tracer| {
            tracer.owned(&this.session);
            this.next.get().inspect(|next| tracer.owned(next));
            this.kept.borrow().iter().for_each(|row| tracer.value(row));
        })
        .method("first()", |this, _| this.keep(0))
        .method("isLastPage()", |this, _| Ok(this.page.next().is_none()))
        .method("pagingStateToken()", |this, _| Ok(Zval::from(this.page.paging_state())))
        .method("nextPage(timeout = null)", |this, args| {
            let timeout = setting::timeout(args.get(0))?;
            this.next_page()?.get(timeout)
        })
        .method("nextPageAsync()", |this, _| this.next_page().cloned())
        .method("nextPageToken()", |this, _| Ok(this.page.paging_state().map(page_token::encode)))
        .method("stream(timeout = null)", |this, args| this.stream(setting::timeout(args.get(0))?))
        .with(metadata_methods)
        .register();
    stream::register();
}

fn metadata_methods(class: ClassBuilder<Rows>) -> ClassBuilder<Rows> {
    class
        .method("wasApplied()", |this, _| Ok(this.page.was_applied()))
        .method("columns()", |this, _| {
            let columns = this.page.columns().iter();
            Ok(Array::of(columns.map(|column| (&*column.name, DataType::new(&column.ty, TextName::Text).to_php()))))
        })
        .method("coordinator()", |this, _| Ok(this.page.coordinator.map(|node| node.to_string())))
        .method("warnings()", |this, _| {
            Ok(Array::list(this.page.extras.iter().flat_map(|extras| &extras.warnings).map(String::as_str)))
        })
        .method("traceId()", |this, _| {
            let id = this.page.extras.as_ref().and_then(|extras| extras.tracing_id);
            id.map(|id| shape::uuid(&id)).transpose()
        })
        .method("customPayload()", |this, _| {
            let entries = this.page.extras.iter().flat_map(|extras| &extras.custom_payload);
            Ok(Array::of(entries.map(|(name, value)| (name, value.as_deref().into()))))
        })
}
