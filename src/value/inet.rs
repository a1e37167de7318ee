//! `Inet`, an IP address.

use std::net::IpAddr;

use super::{ValueClass, value_class};
use crate::{
    exception::{Exception, excerpt},
    serialized::Serialized,
    zend::{self, Args, Owned, Result, Str, Zval},
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Inet(pub(crate) IpAddr);

zend::class!(Inet = "Cassandra\\Inet");

impl Inet {
    pub(crate) fn parse(text: &[u8]) -> Option<Self> {
        str::from_utf8(text).ok()?.parse().ok().map(Self)
    }
}

impl ValueClass for Inet {
    const TYPE: &str = "inet";
    const PARAMETERS: &str = "address";

    fn construct(args: Args<'_>) -> Result<Self> {
        let text = args.string(0)?;
        Self::parse(text.bytes()).ok_or_else(|| {
            let text = excerpt(text.bytes());
            Exception::InvalidArgument.error(format!("address must be an IPv4 or IPv6 address, '{text}' given"))
        })
    }

    fn text(&self) -> Owned<Str> {
        Str::new(match self.0 {
            IpAddr::V4(address) => address.to_string(),
            IpAddr::V6(address) => address.segments().map(|segment| format!("{segment:x}")).join(":"),
        })
    }

    fn fields(&self) -> Vec<(&'static str, Zval)> {
        vec![("address", self.text().into())]
    }

    fn restore(data: Serialized<'_>) -> Result<Self> {
        Self::parse(data.text("address")?.as_bytes()).ok_or_else(|| data.invalid("address"))
    }
}

pub(super) fn register() {
    value_class::<Inet>().method("address()", |this, _| Ok(this.text())).register();
}
