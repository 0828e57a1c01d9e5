//! What is wrong with journals or GPUs, where the work can go on.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use super::contents::{Contents, Stray};
use super::damage::Damage;
use crate::base::{Gpu, GpuProblem, Run};

/// A mishap that does not end a call.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// A line is torn, which is harmless, or is damaged, which holds back the total until a count has made up for it.
    Damage(Damage),
    /// Something in a folder may have lines of the count, and has not been read.
    Stray(Stray),
    /// The checkpoint was deleted, replaced or changed in mid-run. Every record is back at this path.
    Restored(PathBuf),
    /// The value that this run gave for this chunk has been outvoted, so its host or GPU is distrusted.
    Outvoted(Box<Run>, u64),
    /// In this chunk, the two codes of one host have outvoted another host. It may have made the same mistake in both.
    LoneVerdict(u64),
    /// One of all the GPUs cannot be used, and the others count without it.
    GpuLeftOut(Gpu, GpuProblem),
    /// A GPU could not run a faster form of the kernels, which is named, and runs a slower one.
    SlowerKernels(Gpu, String, GpuProblem),
}

impl Warning {
    /// The warnings about `contents`.
    pub(crate) fn all_about(contents: &Contents) -> Vec<Warning> {
        let torn = contents.records.damage.iter().filter(|damage| damage.torn);
        let damage = contents.records.open_damage().chain(torn).cloned().map(Warning::Damage);
        let lone = contents.records.contested().find(|chunk| chunk.rests_on_one_host());
        let lone = lone.map(|chunk| Warning::LoneVerdict(chunk.first().chunk.0));
        damage.chain(contents.strays().cloned().map(Warning::Stray)).chain(lone).collect()
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Warning::Damage(damage) if damage.torn => write!(f, "{damage}, and is passed over"),
            Warning::Damage(damage) => damage.fmt(f),
            Warning::Outvoted(run, chunk) => write!(
                f,
                "{run} computed chunk {chunk} wrongly, so the other work of its {} counts only once it is confirmed",
                if run.gpu.is_some() { "GPU" } else { "host" }
            ),
            Warning::LoneVerdict(chunk) => write!(
                f,
                "in chunk {chunk}, one host by itself has outvoted another; a count on any other host adds a second opinion"
            ),
            Warning::Stray(stray) => {
                write!(f, "{} is passed over: {}", stray.path.display(), stray.reason)
            }
            Warning::GpuLeftOut(gpu, problem) => write!(f, "{gpu} is left out: {problem}"),
            Warning::SlowerKernels(gpu, form, problem) => {
                write!(
                    f,
                    "{gpu} counts with slower kernels, since the form `{form}` does not work: {problem}"
                )
            }
            Warning::Restored(path) => {
                write!(
                    f,
                    "the journal was deleted, replaced or changed in mid-run; every record is back in {}",
                    path.display()
                )
            }
        }
    }
}

/// A caller's function, if it has given one.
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
        self.0.iter().for_each(|function| function(value));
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
