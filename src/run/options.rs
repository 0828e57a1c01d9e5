//! How to run a call.

use std::path::PathBuf;
use std::time::Duration;

use super::{CancelToken, Gpus};
use crate::base::{Error, Progress, Simd};
use crate::count::PlanId;
use crate::journal::{Callback, Ledger, Warning};

/// How to run a call. None of it changes a result.
///
/// ```
/// use queens::{Options, Simd};
///
/// let options = Options::new()
///     .simd(Simd::Portable)
///     .threads(2)
///     .on_progress(|progress| eprintln!("{:.0}%", 100.0 * progress.fraction()));
/// assert_eq!(queens::count(8, &options)?.solutions, 92);
/// # Ok::<(), queens::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    pub(crate) simd: Simd,
    pub(crate) threads: Option<usize>,
    pub(crate) gpus: Option<Gpus>,
    pub(crate) time_limit: Option<Duration>,
    pub(crate) cancel: CancelToken,
    pub(crate) checkpoint: Option<Checkpoint>,
    pub(crate) hides_host: bool,
    pub(crate) on_progress: Callback<Progress>,
    pub(crate) on_warning: Callback<Warning>,
    #[cfg(test)]
    pub(crate) test_host: Option<super::tests::Host>,
}

impl Options {
    /// The fastest vector path, on every CPU that this process may use, with nothing saved.
    pub fn new() -> Self {
        Self::default()
    }

    /// The vector path.
    pub fn simd(self, simd: Simd) -> Self {
        Self { simd, ..self }
    }

    /// The number of threads, from 1 to [`MAX_THREADS`](crate::limits::MAX_THREADS). No more than eight are
    /// started for each CPU.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Counts on these GPUs too. Each takes the place of one of the threads, but one thread always remains to
    /// check their work. Audits and small boards stay on the CPU.
    pub fn gpu(self, gpus: Gpus) -> Self {
        Self { gpus: Some(gpus), ..self }
    }

    /// Records each finished chunk, and skips those that are recorded. A path will do for a [`Checkpoint`].
    /// Calls that compute no chunks of a count refuse one.
    pub fn checkpoint(self, checkpoint: impl Into<Checkpoint>) -> Self {
        Self { checkpoint: Some(checkpoint.into()), ..self }
    }

    /// Whether to leave the host's name out of what is written.
    pub fn hide_host(self, hide: bool) -> Self {
        Self { hides_host: hide, ..self }
    }

    /// Ends each call with [`Error::Unfinished`] once it has run for this long.
    pub fn time_limit(self, limit: Duration) -> Self {
        Self { time_limit: Some(limit), ..self }
    }

    /// Ends each call with [`Error::Unfinished`] once `token` is cancelled.
    pub fn cancel_token(self, token: CancelToken) -> Self {
        Self { cancel: token, ..self }
    }

    /// Hears of progress on the calling thread: at the start, about ten times a second, and at the
    /// end. It goes on, with every chunk done, while symmetric solutions are counted.
    pub fn on_progress(self, callback: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        Self { on_progress: Callback::new(callback), ..self }
    }

    /// Hears of what is wrong with the checkpoint or with a GPU, where the work goes on.
    pub fn on_warning(self, callback: impl Fn(&Warning) + Send + Sync + 'static) -> Self {
        Self { on_warning: Callback::new(callback), ..self }
    }

    /// Opens the checkpoint for the count `id`, or else a ledger in memory. It also reads `others`.
    pub(crate) fn open(&self, id: &PlanId, others: &[PathBuf]) -> Result<Ledger, Error> {
        let path = self.checkpoint.as_ref().map(|checkpoint| checkpoint.path.as_path());
        let also_read = self.checkpoint.iter().flat_map(|checkpoint| &checkpoint.others);
        let others: Vec<PathBuf> =
            also_read.chain(others).filter(|&other| Some(&**other) != path).cloned().collect();
        Ledger::open(id, path, &others, self.on_warning.clone())
    }
}

/// Where a call keeps its work: one journal, or a folder.
///
/// If the path is a folder or ends in a slash, every journal of the count in it is read, and the call writes
/// a new one. Any number of calls may share the folder: they take different chunks, and all end when the count is done.
#[derive(Clone, Debug)]
#[must_use]
pub struct Checkpoint {
    pub(crate) path: PathBuf,
    pub(crate) others: Vec<PathBuf>,
    pub(crate) again: bool,
    pub(crate) accepts_damage: bool,
}

impl<Path: Into<PathBuf>> From<Path> for Checkpoint {
    fn from(path: Path) -> Self {
        Self::new(path)
    }
}

impl Checkpoint {
    /// The journal or the folder at `path`.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), others: Vec::new(), again: false, accepts_damage: false }
    }

    /// Journals and folders that are read with it, and never written. Their records and drops count as
    /// its own do.
    pub fn also_read(self, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { others: paths.into_iter().map(Into::into).collect(), ..self }
    }

    /// Whether a count also computes each chunk that only one run has, or that only one other host or GPU has.
    pub fn again(self, again: bool) -> Self {
        Self { again, ..self }
    }

    /// Whether a count takes it on trust that damage has hidden no drop and no record that disagreed. It then
    /// computes only the chunks that are missing, even if [`Damage::may_hide_anything`](crate::evidence::Damage::may_hide_anything).
    pub fn accept_damage(self, accept: bool) -> Self {
        Self { accepts_damage: accept, ..self }
    }
}
