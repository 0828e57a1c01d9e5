//! Warnings about journals and GPUs, and the type of callback that delivers them.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use super::contents::{Contents, Stray};
use super::damage::Damage;
use crate::base::{Gpu, GpuProblem, Run};

/// A problem that does not stop a library call.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// A line of a journal is torn or damaged. A torn last line is harmless. A damaged line blocks
    /// the total until a count has recomputed the chunks that it could affect.
    Damage(Damage),
    /// A file or a subfolder that may belong to the count has not been read.
    Stray(Stray),
    /// The checkpoint was deleted, replaced or changed during the run. Every record has been
    /// written again to this path.
    Restored(PathBuf),
    /// The run's value for the chunk with this number has lost a dispute, so the run's host or GPU
    /// is distrusted.
    Outvoted(Box<Run>, u64),
    /// One host has won a dispute with another over the chunk with this number, because its
    /// optimised kernel and its reference implementation agree. No second host has checked the
    /// value, and the winner may have made the same mistake twice.
    LoneVerdict(u64),
    /// All GPUs were requested, but this one cannot be used. The others count without it.
    GpuLeftOut(Gpu, GpuProblem),
    /// The GPU cannot run the named variant of the kernels, and runs a slower variant instead.
    SlowerKernels(Gpu, String, GpuProblem),
}

impl Warning {
    /// Returns the warnings about the journals in `contents`: damaged and torn lines, unread files,
    /// and the first dispute that only one host has settled.
    pub(crate) fn all_about(contents: &Contents) -> Vec<Warning> {
        let records = &contents.records;
        let torn = records.damage.iter().filter(|damage| damage.torn);
        let mut warnings: Vec<Warning> =
            records.open_damage().chain(torn).cloned().map(Warning::Damage).collect();
        warnings.extend(contents.strays().cloned().map(Warning::Stray));
        if let Some(chunk) = records.contested().find(|chunk| chunk.rests_on_one_host()) {
            warnings.push(Warning::LoneVerdict(chunk.first().chunk.0));
        }
        warnings
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Warning::Damage(damage) if damage.torn => write!(f, "{damage}, so it is skipped"),
            Warning::Damage(damage) => damage.fmt(f),
            Warning::Stray(stray) => {
                write!(f, "{} is skipped: {}", stray.path.display(), stray.reason)
            }
            Warning::Restored(path) => write!(
                f,
                "the journal was deleted, replaced or changed during the run, so every record has \
                 been written again to {}",
                path.display()
            ),
            Warning::Outvoted(run, chunk) => write!(
                f,
                "{run} computed chunk {chunk} wrongly, so the other work of its {} will count \
                 only after it has been computed again",
                if run.gpu.is_some() { "GPU" } else { "host" }
            ),
            Warning::LoneVerdict(chunk) => write!(
                f,
                "two hosts disagreed on chunk {chunk}, and only one host has computed the value \
                 that is in use; run the count on a third host to check that value"
            ),
            Warning::GpuLeftOut(gpu, problem) => write!(f, "{gpu} is left out: {problem}"),
            Warning::SlowerKernels(gpu, variant, problem) => write!(
                f,
                "{gpu} counts with slower kernels, since the `{variant}` variant does not work: \
                 {problem}"
            ),
        }
    }
}

/// An optional function that the library's caller supplies, to be told of events of type `T`.
pub(crate) struct Callback<T>(Option<Function<T>>);

type Function<T> = Arc<dyn Fn(&T) + Send + Sync>;

impl<T> Callback<T> {
    pub(crate) fn new(function: impl Fn(&T) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(function)))
    }

    pub(crate) fn is_given(&self) -> bool {
        self.0.is_some()
    }

    pub(crate) fn call(&self, value: &T) {
        if let Some(function) = &self.0 {
            function(value);
        }
    }
}

impl<T> Clone for Callback<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Default for Callback<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> fmt::Debug for Callback<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0.is_some() { "a function" } else { "none" })
    }
}
