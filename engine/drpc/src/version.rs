//! Protocol versions, and how one is negotiated.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A revision of the protocol. It prints, parses and serializes as `1.9`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Version {
    /// The high byte on the wire.
    pub major: u8,
    /// The low byte.
    pub minor: u8,
}

impl Version {
    /// No action sources or bulletins, and at most 512 objects.
    pub const V1_7: Self = Self { major: 1, minor: 7 };
    /// No bulletins.
    pub const V1_8: Self = Self { major: 1, minor: 8 };
    /// A line of chat names its sender, and says no more of it.
    pub const V1_9: Self = Self { major: 1, minor: 9 };
    /// The whole [`model`](crate::model).
    pub const V1_10: Self = Self { major: 1, minor: 10 };
    /// Every version that this crate supports.
    pub const SUPPORTED: RangeInclusive<Self> = Self::V1_7..=Self::NEWEST;
    /// Another name for [`Version::SUPPORTED`].
    pub const SPOKEN: RangeInclusive<Self> = Self::SUPPORTED;
    pub(crate) const NEWEST: Self = Self::V1_10;

    /// The highest version that is in both ranges, and that is supported.
    pub(crate) fn negotiate(
        one: &RangeInclusive<Self>,
        other: &RangeInclusive<Self>,
    ) -> Option<Self> {
        let highest = *one.end().min(other.end()).min(&Self::NEWEST);
        [one, other, &Self::SUPPORTED]
            .iter()
            .all(|range| range.contains(&highest))
            .then_some(highest)
    }

    /// Whether this is version 1.`minor` or later.
    pub(crate) fn has(self, minor: u8) -> bool {
        self >= Self { major: 1, minor }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{}", self.major, self.minor)
    }
}

impl FromStr for Version {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read = |(major, minor): (&str, &str)| {
            Some(Self { major: major.parse().ok()?, minor: minor.parse().ok()? })
        };
        text.split_once('.').and_then(read).ok_or("a version looks like 1.9")
    }
}

impl From<Version> for String {
    fn from(version: Version) -> Self {
        version.to_string()
    }
}

impl TryFrom<String> for Version {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}
