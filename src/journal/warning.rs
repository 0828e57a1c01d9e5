//! What is wrong with journals or GPUs, where the work can go on.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Damage, Stray};
use crate::base::{Gpu, GpuProblem};

/// A mishap that does not end a call.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// A line is ignored.
    Damage(Damage),
    /// Something in a folder may have lines of the count, and has not been read.
    Stray(Stray),
    /// The checkpoint was deleted, replaced or changed in mid-run. Every record is back at this path.
    Restored(PathBuf),
    /// One of all the GPUs cannot be used, and the others count without it.
    GpuLeftOut(Gpu, GpuProblem),
    /// A GPU could not run a faster form of the kernels, which is named, and runs a slower one.
    SlowerKernels(Gpu, String, GpuProblem),
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Warning::Damage(damage) if damage.torn => write!(f, "{damage}, and is dropped"),
            Warning::Damage(damage) => write!(
                f,
                "{damage}; what it may have been about must be computed again, unless it has been"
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
                    "{} was deleted, replaced or changed in mid-run; every record is back in it",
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
