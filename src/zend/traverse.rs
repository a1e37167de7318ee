//! `foreach` over a program's arrays, generators and iterators.

use super::{Error, Kind, Object, Owned, Result, Zval, fatal, sys};

impl Zval {
    pub(crate) fn is_iterable(&self) -> bool {
        // SAFETY: it only reads a valid zval.
        unsafe { sys::zend_is_iterable(self.as_ptr()) }
    }

    /// Gives `visit` each key and value of an iterable, for as long as it returns true.
    #[inline]
    pub(crate) fn for_each(&self, mut visit: impl FnMut(Self, &Self) -> Result<bool>) -> Result<()> {
        if let Kind::Array(array) = self.kind() {
            for (key, value) in array.iter() {
                if !visit(key.into(), &value)? {
                    break;
                }
            }
        } else {
            let mut traversal = fatal::unwinding(|| Traversal::start(self))?;
            while let Some((key, value)) = fatal::unwinding(|| traversal.next())?
                && visit(key, &value)?
            {}
        }
        Ok(())
    }
}

/// One of the engine's iterators, which is counted as an object is.
struct Traversal {
    iterator: Owned<Object>,
    steps: usize,
}

impl Traversal {
    fn start(subject: &Zval) -> Result<Self> {
        // SAFETY: a live object has a live class.
        let class = subject.as_object().map(|object| unsafe { (object.class(), (*object.class()).get_iterator) });
        let Some((class, Some(get_iterator))) = class else {
            return Err(Error::new("TypeError", format!("{} is not iterable", subject.type_name())));
        };
        // SAFETY: it returns a new iterator, whose one reference is ours, or null after throwing.
        let iterator = unsafe {
            let iterator = get_iterator(class, subject.as_ptr(), 0);
            iterator.as_mut().ok_or_else(Error::pending)?.index = 0;
            Owned::from_raw(iterator.cast())
        };
        Error::unless_thrown(Self { iterator, steps: 0 })
    }

    fn next(&mut self) -> Result<Option<(Zval, Zval)>> {
        let iterator = self.iterator.as_ptr().cast::<sys::zend_object_iterator>();
        // SAFETY: the iterator is live, and is called in the order of `foreach`. Its value is copied at once.
        unsafe {
            let functions = &*(*iterator).funcs;
            (*iterator).index = self.steps as _;
            if let Some(advance) = if self.steps == 0 { functions.rewind } else { functions.move_forward } {
                advance(iterator);
            }
            Error::unless_thrown(())?;
            if !Error::unless_thrown(functions.valid.is_some_and(|valid| valid(iterator) == sys::SUCCESS))? {
                return Ok(None);
            }
            let value = Error::unless_thrown(functions.get_current_data.map(|current| current(iterator)))?;
            let Some(value) = value.filter(|value| !value.is_null()) else { return Ok(None) };
            let value = Zval::follow(value).into_owned();
            let mut key = Zval::from(self.steps);
            functions.get_current_key.inspect(|current| current(iterator, key.as_mut_ptr()));
            self.steps += 1;
            Error::unless_thrown(Some((Zval::follow(key.as_ptr()).into_owned(), value)))
        }
    }
}
