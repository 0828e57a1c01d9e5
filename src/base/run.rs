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

    /// A new id.
    pub fn random() -> Self {
        // The standard library keys each hasher from the system's random source.
        Self::from_bits(RandomState::new().hash_one(SystemTime::now()))
    }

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

/// The work of the CPU, or of one GPU, in one call that computed chunks, as its journal describes it. A fact is
/// `None` where the journal does not give it.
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
    /// What tells its host from others once the name has been removed, as `SCOPE-NUMBER`. Only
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
    /// The vector path, `plain` for an audit, or the form of a GPU's kernels.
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
    /// Computing chunks by the plain code.
    Audit,
}

impl Work {
    /// Roughly how many times as long as a count an audit takes for a chunk of a large board.
    pub const AUDIT_SLOWNESS: u32 = 70;
}

/// How a run ended, if it lived to say so.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Ending {
    Stopped,
    Finished,
}

impl Run {
    /// A run of which only the id is known.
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

    /// Whether `other` is known to have run on a different host.
    pub fn is_apart_from(&self, other: &Run) -> bool {
        let aliases = [self, other].map(|run| run.alias.as_deref()?.split_once('-'));
        match (self.host.as_ref().zip(other.host.as_ref()), aliases) {
            (Some((a, b)), _) => !a.eq_ignore_ascii_case(b),
            (None, [Some(a), Some(b)]) => a.0 == b.0 && a.1 != b.1,
            _ => false,
        }
    }

    /// Whether `other` is known to have computed on other hardware: another host, or another of this one's CPU
    /// and GPUs.
    pub fn is_other_witness(&self, other: &Run) -> bool {
        let are_described = self.started.is_some() && other.started.is_some();
        self.is_apart_from(other) || (are_described && self.device != other.device)
    }

    /// Whether `other` has the same host. All the runs that name none are taken to share one.
    pub(crate) fn has_host_of(&self, other: &Run) -> bool {
        let [own, other] = [self, other].map(|run| run.host_or_alias().unwrap_or_default());
        own.eq_ignore_ascii_case(other)
    }

    /// Whether `other` has the same host, and in it the same GPU or else the CPU.
    pub(crate) fn has_hardware_of(&self, other: &Run) -> bool {
        self.has_host_of(other) && self.device == other.device
    }

    /// Whether a fault of its hardware may have spoilt `other` too. A host's CPU prepares the work of its GPUs.
    pub(crate) fn casts_doubt_on(&self, other: &Run) -> bool {
        if self.gpu.is_some() { self.has_hardware_of(other) } else { self.has_host_of(other) }
    }

    /// How long it may write nothing and still be taken to be alive, where a count's slowest chunks take
    /// `longest_chunk` and its own longest wait so far was `longest_wait`.
    pub(crate) fn longest_silence(
        &self,
        longest_chunk: Duration,
        longest_wait: Duration,
    ) -> Duration {
        /// So many of the slowest chunks may pass.
        const CHUNKS: u32 = 3;
        /// This much more allows for clocks that differ, and for a file server's delay.
        const SLACK: Duration = Duration::from_secs(10);
        let slowness = if self.work == Some(Work::Audit) { Work::AUDIT_SLOWNESS } else { 1 };
        let chunk = longest_chunk.saturating_mul(slowness).max(longest_wait);
        chunk.saturating_mul(CHUNKS).saturating_add(SLACK)
    }

    /// Whether it computes by the reference implementation, which a journal calls `plain`.
    pub(crate) fn is_audit(&self) -> bool {
        self.simd.as_deref() == Some("plain")
    }

    /// Whether it computes chunks that are not done, and does not only check others.
    pub(crate) fn is_count(&self) -> bool {
        self.work.map_or(!self.is_audit(), |work| work == Work::Count)
    }

    /// Whether this description of a run is to replace the `known` one. A copy for publishing lacks the host,
    /// and a later such copy has newer aliases.
    pub(crate) fn says_more_than(&self, known: &Run) -> bool {
        let facts = |run: &Run| (run.host.is_some(), run.alias.is_some(), run.started.is_some());
        facts(self) > facts(known) || (facts(self) == facts(known) && self.alias != known.alias)
    }

    /// What it has in common with the other runs of its call: the id of the CPU's.
    pub(crate) fn call(&self) -> RunId {
        self.beside.unwrap_or(self.id)
    }

    /// The name of its host, or else the alias.
    pub fn host_or_alias(&self) -> Option<&str> {
        self.host.as_deref().or(self.alias.as_deref())
    }

    /// Each fact that is text, under its name in a journal.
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

/// Its id, its host and its GPU, with any control characters in those escaped.
impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.id == RunId::FORMAT_1 {
            return f.write_str("a run of format 1");
        }
        write!(f, "run {}", self.id)?;
        self.host_or_alias()
            .iter()
            .try_for_each(|host| write!(f, " on {}", host.escape_debug()))?;
        let device = self.device.as_deref().unwrap_or_default().escape_debug();
        self.gpu.iter().try_for_each(|gpu| write!(f, " with GPU {device} ({})", gpu.escape_debug()))
    }
}
