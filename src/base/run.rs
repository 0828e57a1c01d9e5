//! Who computed a record.

use std::fmt;
use std::str::FromStr;

use super::Error;

/// The random name of a run, written as twelve hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RunId(u64);

impl RunId {
    /// Stands for every run that wrote journal format 1, which does not tell them apart.
    pub const FORMAT_1: RunId = RunId(0);
    const DIGITS: usize = 12;

    /// An id from some random bits.
    pub(crate) fn from_bits(bits: u64) -> Self {
        Self((bits >> (64 - 4 * Self::DIGITS)).max(1))
    }
}

impl fmt::Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:01$x}", self.0, Self::DIGITS)
    }
}

impl FromStr for RunId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match u64::from_str_radix(text, 16) {
            Ok(bits) if text.len() == Self::DIGITS && !text.starts_with('+') => Ok(Self(bits)),
            _ => Err(Error::Unsupported("a run's id is twelve hexadecimal digits")),
        }
    }
}

/// One call that computed chunks, as its journal describes it. A fact is `None` where the journal
/// does not give it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Run {
    /// Its name in the journal.
    pub id: RunId,
    /// The version of `queens`.
    pub release: Option<String>,
    /// The commit that `queens` was built from, with `-dirty` after it if the source had changes.
    pub commit: Option<String>,
    /// The machine's name.
    pub host: Option<String>,
    /// The CPU's name.
    pub cpu: Option<String>,
    /// The vector path, or `plain` for an audit.
    pub simd: Option<String>,
    /// When it began, in UTC, as `2026-12-26T09:30:00Z`.
    pub started: Option<String>,
}

impl Run {
    /// A run of which only the id is known.
    pub(crate) fn undescribed(id: RunId) -> Self {
        Self { id, release: None, commit: None, host: None, cpu: None, simd: None, started: None }
    }

    /// Each fact, under its name in a journal.
    pub(crate) fn facts_mut(&mut self) -> [(&'static str, &mut Option<String>); 6] {
        [
            ("release", &mut self.release),
            ("commit", &mut self.commit),
            ("host", &mut self.host),
            ("cpu", &mut self.cpu),
            ("simd", &mut self.simd),
            ("start", &mut self.started),
        ]
    }
}

/// Its id and its host, with any control characters in that escaped.
impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.id == RunId::FORMAT_1 {
            return f.write_str("a run of format 1");
        }
        write!(f, "run {}", self.id)?;
        self.host.iter().try_for_each(|host| write!(f, " on {}", host.escape_debug()))
    }
}
