//! Who computed a record.

use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::str::FromStr;
use std::time::{Duration, SystemTime};

use strum::{Display, EnumString};

use super::{Error, Shard};

/// The random name of a run, written as twelve hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RunId(u64);

impl RunId {
    /// Stands for every run that wrote journal format 1, which does not tell them apart.
    pub const FORMAT_1: RunId = RunId(0);
    const DIGITS: usize = 12;

    /// Creates a new id.
    pub fn random() -> Self {
        // The standard library keys each hasher from the system's random source.
        Self::from_bits(RandomState::new().hash_one(SystemTime::now()))
    }

    /// Creates an id from random `bits`.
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

/// A journal's description of a run: the work of the CPU, or of one GPU, in one count or audit. A
/// field is `None` where the journal does not give it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Run {
    /// The run's name in the journal.
    pub id: RunId,
    /// The version of `queens`.
    pub release: Option<String>,
    /// The commit that `queens` was built from, with `-dirty` after it if the source had changes.
    pub commit: Option<String>,
    /// The machine's name.
    pub host: Option<String>,
    /// A stand-in for the machine's name in a copy made for publishing, as `SCOPE-NUMBER`. Only
    /// aliases of one scope can be compared.
    pub alias: Option<String>,
    /// The CPU's name.
    pub cpu: Option<String>,
    /// The model and the driver of the GPU that it computed on, if it did. The times of its records are
    /// then that GPU's.
    pub gpu: Option<String>,
    /// That GPU's [id](super::Gpu::id).
    pub device: Option<String>,
    /// The main run of the same call, if this one is a GPU's or only settles disputes.
    pub beside: Option<RunId>,
    /// The instruction set, or `plain` for the reference implementation, or the variant of a GPU's
    /// kernels.
    pub simd: Option<String>,
    /// When it began, in UTC, as `2026-12-26T09:30:00Z`.
    pub started: Option<String>,
    /// What it was started for.
    pub work: Option<Work>,
    /// Its shard, of the count or of an audit's chunks.
    pub shard: Option<Shard>,
    /// The threads that it computed on.
    pub threads: Option<u32>,
    /// The size and the seed of its sample, if it is an audit of one.
    pub sample: Option<(u64, u64)>,
}

/// What a run is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Work {
    /// Computing chunks that have no record.
    Count,
    /// Computing chunks that no second run has confirmed.
    Again,
    /// Recomputing chunks with the reference implementation.
    Audit,
}

impl Work {
    /// Roughly how many times as long as a count an audit takes for a chunk of a large board.
    pub const AUDIT_SLOWNESS: u32 = 70;

    /// Returns roughly how many times as long as a count this work takes for a chunk.
    pub(crate) fn slowness(self) -> u32 {
        if self == Self::Audit { Self::AUDIT_SLOWNESS } else { 1 }
    }
}

/// How a run ended. A run that was killed records no ending.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Ending {
    Stopped,
    Finished,
}

impl Run {
    /// The value of [`Run::simd`] for a run of the reference implementation.
    pub(crate) const REFERENCE: &str = "plain";

    /// Creates a run of which only the id is known.
    pub(crate) const fn undescribed(id: RunId) -> Self {
        Self {
            id,
            release: None,
            commit: None,
            host: None,
            alias: None,
            cpu: None,
            gpu: None,
            device: None,
            beside: None,
            simd: None,
            started: None,
            work: None,
            shard: None,
            threads: None,
            sample: None,
        }
    }

    /// Returns whether `other` is known to have run on a different host.
    pub fn is_apart_from(&self, other: &Run) -> bool {
        let aliases = [self, other].map(|run| run.alias.as_deref()?.split_once('-'));
        match (self.host.as_ref().zip(other.host.as_ref()), aliases) {
            (Some((a, b)), _) => !a.eq_ignore_ascii_case(b),
            (None, [Some(a), Some(b)]) => a.0 == b.0 && a.1 != b.1,
            _ => false,
        }
    }

    /// Returns whether `other` is known to have computed on different hardware: another host, or a
    /// different CPU or GPU of this host.
    pub fn is_other_witness(&self, other: &Run) -> bool {
        let are_described = self.started.is_some() && other.started.is_some();
        self.is_apart_from(other) || (are_described && self.device != other.device)
    }

    /// Returns whether `other` has the same host. All the runs that name none are taken to share one.
    pub(crate) fn has_host_of(&self, other: &Run) -> bool {
        let [own, other] = [self, other].map(|run| run.host_or_alias().unwrap_or_default());
        own.eq_ignore_ascii_case(other)
    }

    /// Returns whether `other` has the same host, and either the same GPU or, like this run, none.
    pub(crate) fn has_hardware_of(&self, other: &Run) -> bool {
        self.has_host_of(other) && self.device == other.device
    }

    /// Returns whether a fault in this run's hardware may have spoilt `other` too. A faulty CPU
    /// affects the GPUs of its host, because it prepares their work.
    pub(crate) fn casts_doubt_on(&self, other: &Run) -> bool {
        if self.gpu.is_some() { self.has_hardware_of(other) } else { self.has_host_of(other) }
    }

    /// Returns how long the run may write nothing and still be considered alive. The count's
    /// slowest chunks take `longest_chunk`, and the run's longest silence so far was `longest_wait`.
    pub(crate) fn longest_silence(
        &self,
        longest_chunk: Duration,
        longest_wait: Duration,
    ) -> Duration {
        /// A silence may last for this many of the slowest chunks.
        const CHUNKS: u32 = 3;
        /// This much more allows for clocks that differ, and for a file server's delay.
        const SLACK: Duration = Duration::from_secs(10);
        let slowness = self.work.map_or(1, Work::slowness);
        let chunk = longest_chunk.saturating_mul(slowness).max(longest_wait);
        chunk.saturating_mul(CHUNKS).saturating_add(SLACK)
    }

    /// Returns whether the run uses the reference implementation.
    pub(crate) fn is_audit(&self) -> bool {
        self.simd.as_deref() == Some(Self::REFERENCE)
    }

    /// Returns whether the run computes new chunks, as opposed to a recount or an audit.
    pub(crate) fn is_count(&self) -> bool {
        self.work.map_or(!self.is_audit(), |work| work == Work::Count)
    }

    /// Returns whether this description of a run should replace the `known` one. They can differ
    /// because a copy for publishing lacks the host, and each such copy has new aliases.
    pub(crate) fn says_more_than(&self, known: &Run) -> bool {
        let facts = |run: &Run| (run.host.is_some(), run.alias.is_some(), run.started.is_some());
        facts(self) > facts(known) || (facts(self) == facts(known) && self.alias != known.alias)
    }

    /// Returns the id of the call's main run, which identifies the call.
    pub(crate) fn call(&self) -> RunId {
        self.beside.unwrap_or(self.id)
    }

    /// Returns the name of the run's host, or else its alias.
    pub fn host_or_alias(&self) -> Option<&str> {
        self.host.as_deref().or(self.alias.as_deref())
    }

    /// Returns each field that is text, with its name in a journal.
    pub(crate) fn facts_mut(&mut self) -> [(&'static str, &mut Option<String>); 9] {
        [
            ("release", &mut self.release),
            ("commit", &mut self.commit),
            ("host", &mut self.host),
            ("alias", &mut self.alias),
            ("cpu", &mut self.cpu),
            ("gpu", &mut self.gpu),
            ("device", &mut self.device),
            ("simd", &mut self.simd),
            ("start", &mut self.started),
        ]
    }
}

/// Shows the run's id, host and GPU, with any control characters escaped.
impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.id == RunId::FORMAT_1 {
            return f.write_str("a run of format 1");
        }
        write!(f, "run {}", self.id)?;
        if let Some(host) = self.host_or_alias() {
            write!(f, " on {}", host.escape_debug())?;
        }
        if let Some(gpu) = &self.gpu {
            let device = self.device.as_deref().unwrap_or_default();
            write!(f, " with GPU {} ({})", device.escape_debug(), gpu.escape_debug())?;
        }
        Ok(())
    }
}
