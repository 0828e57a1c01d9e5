//! How to run a call.

use std::path::PathBuf;
use std::time::Duration;

use super::{CancelToken, Gpus};
use crate::base::{Error, Progress, Simd};
use crate::count::PlanId;
use crate::journal::{Callback, Ledger, Warning};

/// How to run a call. No option changes a result.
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
    /// Returns the defaults: the fastest instruction set, every CPU that this process may use, no
    /// GPU and no checkpoint.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses the instruction set.
    pub fn simd(self, simd: Simd) -> Self {
        Self { simd, ..self }
    }

    /// Sets the number of threads, from 1 to [`MAX_THREADS`](crate::limits::MAX_THREADS). No more than eight are
    /// started for each CPU.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Counts on these GPUs too. Each takes the place of one of the threads, but one thread always remains to
    /// check their work. Audits and small boards stay on the CPU.
    pub fn gpu(self, gpus: Gpus) -> Self {
        Self { gpus: Some(gpus), ..self }
    }

    /// Records each finished chunk, and skips those that are recorded. A path converts
    /// into a [`Checkpoint`]. Calls that compute no chunks of a count, such as
    /// [`estimate`](crate::estimate()), refuse a checkpoint.
    pub fn checkpoint(self, checkpoint: impl Into<Checkpoint>) -> Self {
        Self { checkpoint: Some(checkpoint.into()), ..self }
    }

    /// Sets whether to leave the host's name out of the journals that are written.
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

    /// Reports progress to `callback` on the calling thread: at the start, about ten times a
    /// second, and at the end. While symmetric solutions are being counted, the reports continue
    /// and show every chunk as done.
    pub fn on_progress(self, callback: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        Self { on_progress: Callback::new(callback), ..self }
    }

    /// Reports to `callback` each problem with the checkpoint or a GPU that does not stop the work.
    pub fn on_warning(self, callback: impl Fn(&Warning) + Send + Sync + 'static) -> Self {
        Self { on_warning: Callback::new(callback), ..self }
    }

    /// Opens the checkpoint for the count `id`, or a ledger in memory if there is no checkpoint.
    /// The journals in `others` are read too.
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
    /// Uses the journal or the folder at `path`.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), others: Vec::new(), again: false, accepts_damage: false }
    }

    /// Also reads these journals and folders, but never writes to them. Their records and drops
    /// count as the checkpoint's own do.
    pub fn also_read(self, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { others: paths.into_iter().map(Into::into).collect(), ..self }
    }

    /// Sets whether to recount. A recount also computes each chunk that only one run has computed,
    /// or that only one other host or GPU has computed.
    pub fn again(self, again: bool) -> Self {
        Self { again, ..self }
    }

    /// Sets whether to assume that damage to a journal has destroyed no drop, and no record that
    /// disagreed. A count then computes only the missing chunks, even if
    /// [`Damage::may_hide_anything`](crate::evidence::Damage::may_hide_anything).
    pub fn accept_damage(self, accept: bool) -> Self {
        Self { accepts_damage: accept, ..self }
    }
}
