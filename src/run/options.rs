//! How to run a count.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::{CancelToken, Damage, Progress};
use crate::board::Square;
use crate::count::PlanId;
use crate::{Error, Method, PlanVersion, Simd};

/// The most threads that a count takes.
pub const MAX_THREADS: usize = 4096;

type Callback<T> = Arc<dyn Fn(&T) + Send + Sync>;

/// What to count and how. Each setting is checked by the call that uses it.
///
/// ```
/// use queens::{Method, Options, Simd};
///
/// let options = Options::new()
///     .method(Method::Backtrack)
///     .simd(Simd::Portable)
///     .threads(2)
///     .unique(true)
///     .on_progress(|progress| eprintln!("{:.0}%", 100.0 * progress.fraction()));
/// assert_eq!(queens::count(8, &options)?.unique, Some(12));
/// # Ok::<(), queens::Error>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Options {
    method: Method,
    plan: Option<PlanVersion>,
    pub(super) simd: Simd,
    pub(super) threads: Option<usize>,
    pub(super) unique: bool,
    pub(super) given: Vec<Square>,
    pub(super) checkpoint: Option<PathBuf>,
    pub(super) time_limit: Option<Duration>,
    pub(super) cancel: CancelToken,
    on_progress: Option<Callback<Progress>>,
    on_damage: Option<Callback<Damage>>,
}

impl Options {
    /// Every solution, by the fastest method and vector path, on every CPU that this process may
    /// use.
    pub fn new() -> Self {
        Self::default()
    }

    /// The counting method.
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// The plan, which also settles the method. Without it, a journal that is resumed keeps its own,
    /// and a new count gets the fastest.
    pub fn plan(self, plan: PlanVersion) -> Self {
        Self { plan: Some(plan), ..self }
    }

    /// The vector path.
    pub fn simd(self, simd: Simd) -> Self {
        Self { simd, ..self }
    }

    /// The number of threads, from 1 to [`MAX_THREADS`].
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Whether to find [`Count::unique`](crate::Count::unique) too. It follows from the full count,
    /// so one journal serves both.
    pub fn unique(self, unique: bool) -> Self {
        Self { unique, ..self }
    }

    /// Counts only the solutions that have queens on these squares.
    ///
    /// ```
    /// use queens::{Options, board::Square};
    ///
    /// let corner = Options::new().given([Square::new(0, 0)]);
    /// assert_eq!(queens::count(8, &corner)?.solutions, 4);
    /// # Ok::<(), queens::Error>(())
    /// ```
    pub fn given(self, queens: impl IntoIterator<Item = Square>) -> Self {
        Self { given: queens.into_iter().collect(), ..self }
    }

    /// Records each finished chunk in the journal at `path`, and skips those that it already has.
    pub fn checkpoint(self, path: impl Into<PathBuf>) -> Self {
        Self { checkpoint: Some(path.into()), ..self }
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
        Self { on_progress: Some(Arc::new(callback)), ..self }
    }

    /// Hears of each journal line that is ignored because it is damaged.
    pub fn on_damage(self, callback: impl Fn(&Damage) + Send + Sync + 'static) -> Self {
        Self { on_damage: Some(Arc::new(callback)), ..self }
    }

    pub(super) fn plan_id(&self, n: u32) -> Result<PlanId, Error> {
        self.check_unique(&self.given)?;
        match self.plan {
            None => PlanId::fastest(n, self.method, &self.given),
            Some(plan) if self.allows(plan) => PlanId::new(n, plan, &self.given),
            Some(_) => {
                Err(Error::Unsupported("the plan is of another method than the one asked for"))
            }
        }
    }

    /// Whether the method and the plan that were asked for, if any were, allow `plan`.
    pub(super) fn allows(&self, plan: PlanVersion) -> bool {
        [Method::Auto, plan.method()].contains(&self.method)
            && self.plan.is_none_or(|asked| asked == plan)
    }

    pub(super) fn check_unique(&self, given: &[Square]) -> Result<(), Error> {
        if self.unique && !given.is_empty() {
            return Err(Error::Unsupported(
                "solutions with given queens have no count up to symmetry",
            ));
        }
        Ok(())
    }

    pub(super) fn report_progress(&self, progress: &Progress) {
        self.on_progress.iter().for_each(|callback| callback(progress));
    }

    pub(super) fn report_damage(&self, damage: &Damage) {
        self.on_damage.iter().for_each(|callback| callback(damage));
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options")
            .field("method", &self.method)
            .field("plan", &self.plan)
            .field("simd", &self.simd)
            .field("threads", &self.threads)
            .field("unique", &self.unique)
            .field("given", &self.given)
            .field("checkpoint", &self.checkpoint)
            .field("time_limit", &self.time_limit)
            .finish_non_exhaustive()
    }
}
