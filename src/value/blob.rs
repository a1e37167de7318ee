//! `Blob`: bytes that are not text.

use super::{ValueClass, value_class};
use crate::{
    serialized::Serialized,
    zend::{self, Args, Owned, PhpAllocator, Result, Str, Zval},
};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Blob(pub(crate) Owned<Str>);

zend::class!(Blob = "Cassandra\\Blob");

impl ValueClass for Blob {
    const TYPE: &str = "blob";
    const PARAMETERS: &str = "bytes";

    fn construct(args: Args<'_>) -> Result<Self> {
        args.string(0).map(Self)
    }

    fn text(&self) -> Owned<Str> {
        let length = 2 + 2 * self.0.bytes().len();
        let mut text = PhpAllocator::vec(length);
        text.extend_from_slice(b"0x");
        text.resize(length, 0);
        hex::encode_to_slice(self.0.bytes(), &mut text[2..]).expect("there is room for two digits a byte");
        Str::new(text)
    }

    fn fields(&self) -> Vec<(&'static str, Zval)> {
        vec![("bytes", self.text().into())]
    }

    fn restore(data: Serialized<'_>) -> Result<Self> {
        let bytes = data.get("bytes")?.as_str().and_then(|text| hex::decode(text.strip_prefix("0x")?).ok());
        Ok(Self(Str::new(bytes.ok_or_else(|| data.invalid("bytes"))?)))
    }
}

pub(super) fn register() {
    value_class::<Blob>()
        .method("bytes()", |this, _| Ok(this.text()))
        .method("toBinaryString()", |this, _| Ok(this.0.clone()))
        .register();
}
