use std::fmt;

use crate::wire::{Reader, Result, coded_enum};

coded_enum! {
    /// How many replicas must answer.
    Consistency: u16, "consistency level" {
        Any = 0, One = 1, Two = 2, Three = 3, Quorum = 4, All = 5, LocalQuorum = 6, EachQuorum = 7, Serial = 8,
        LocalSerial = 9, LocalOne = 10,
    }
}

impl Consistency {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..).map_while(|code| Self::try_from(code).ok())
    }

    pub fn is_serial(self) -> bool {
        matches!(self, Self::Serial | Self::LocalSerial)
    }

    /// Whether only replicas in the coordinator's datacenter count.
    pub fn is_local(self) -> bool {
        matches!(self, Self::LocalOne | Self::LocalQuorum | Self::LocalSerial)
    }

    pub(crate) fn decode(reader: &mut Reader<'_>) -> Result<Self> {
        reader.u16()?.try_into()
    }
}

impl fmt::Display for Consistency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Any => "ANY",
            Self::One => "ONE",
            Self::Two => "TWO",
            Self::Three => "THREE",
            Self::Quorum => "QUORUM",
            Self::All => "ALL",
            Self::LocalQuorum => "LOCAL_QUORUM",
            Self::EachQuorum => "EACH_QUORUM",
            Self::Serial => "SERIAL",
            Self::LocalSerial => "LOCAL_SERIAL",
            Self::LocalOne => "LOCAL_ONE",
        })
    }
}
