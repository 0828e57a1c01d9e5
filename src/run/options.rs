//! How to run a count.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::CancelToken;
use crate::base::{Error, Method, PlanVersion, Progress, Simd, Square, Symmetry};
use crate::count::PlanId;
use crate::journal::{Checkpoint, Damage, Opening, Stray};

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
    pub(crate) size: Option<u32>,
    pub(crate) simd: Simd,
    pub(crate) threads: Option<usize>,
    pub(crate) unique: bool,
    given: Vec<Square>,
    blocked: Vec<Square>,
    symmetry: Option<Symmetry>,
    pub(crate) again: bool,
    pub(crate) hides_host: bool,
    pub(crate) checkpoint: Option<PathBuf>,
    pub(crate) also_read: Vec<PathBuf>,
    pub(crate) time_limit: Option<Duration>,
    pub(crate) cancel: CancelToken,
    on_progress: Option<Callback<Progress>>,
    on_damage: Option<Callback<Damage>>,
    on_stray: Option<Callback<Stray>>,
    on_restore: Option<Callback<Path>>,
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

    /// Among the counts in a folder, has [`Journals`](crate::Journals) read only those of size `n`.
    pub fn size(self, n: u32) -> Self {
        Self { size: Some(n), ..self }
    }

    /// The vector path.
    pub fn simd(self, simd: Simd) -> Self {
        Self { simd, ..self }
    }

    /// The number of threads, from 1 to [`MAX_THREADS`](crate::MAX_THREADS). No more than eight are
    /// started for each CPU.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Whether to find [`Count::unique`](crate::Count::unique) too. It follows from the full count,
    /// so one journal serves both.
    pub fn unique(self, unique: bool) -> Self {
        Self { unique, ..self }
    }

    /// Counts only the solutions that have queens on these squares. The board may then be as large as
    /// [`MAX_COMPLETION_N`](crate::MAX_COMPLETION_N), if at most 32 of its rows are free.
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

    /// Counts only the solutions that have no queen on these squares, of which there may be a million.
    pub fn blocked(self, squares: impl IntoIterator<Item = Square>) -> Self {
        Self { blocked: squares.into_iter().collect(), ..self }
    }

    /// Counts only the solutions that this rotation leaves unchanged.
    pub fn symmetry(self, symmetry: Symmetry) -> Self {
        Self { symmetry: Some(symmetry), ..self }
    }

    /// Whether to compute, as a new run, every chunk that the checkpoint has not yet *confirmed*:
    /// that no two runs agree on. A different value ends the call with [`Error::Disagreement`].
    pub fn again(self, again: bool) -> Self {
        Self { again, ..self }
    }

    /// Whether to leave host names out of what is written to journals, as for publishing them.
    pub fn hide_host(self, hide: bool) -> Self {
        Self { hides_host: hide, ..self }
    }

    /// Records each finished chunk in the journal at `path`, and skips those that it already has.
    ///
    /// If `path` is a folder or ends in a slash, every journal of the count in it is read, and the call
    /// writes a new one. That needs no lock, so any number of calls may share the folder.
    pub fn checkpoint(self, path: impl Into<PathBuf>) -> Self {
        Self { checkpoint: Some(path.into()), ..self }
    }

    /// Journals and folders that are read with the checkpoint, and never written. Their records and drops
    /// count as its own do.
    pub fn also_read(self, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { also_read: paths.into_iter().map(Into::into).collect(), ..self }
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

    /// Hears of each file in a folder that is named like a journal, and cannot be read as one.
    pub fn on_stray(self, callback: impl Fn(&Stray) + Send + Sync + 'static) -> Self {
        Self { on_stray: Some(Arc::new(callback)), ..self }
    }

    /// Hears when the checkpoint has been deleted, replaced or changed in mid-run, with the path at
    /// which every record has been put back.
    pub fn on_restore(self, callback: impl Fn(&Path) + Send + Sync + 'static) -> Self {
        Self { on_restore: Some(Arc::new(callback)), ..self }
    }

    /// What these options count on a board of size `n`.
    pub(crate) fn plan_id(&self, n: u32) -> Result<PlanId, Error> {
        let (given, blocked) = (self.given.clone(), self.blocked.clone());
        let mut id =
            PlanId { n, version: PlanVersion::Backtrack1, given, blocked, symmetry: self.symmetry };
        self.check_unique(&id)?;
        id.version = self.plan.unwrap_or(PlanVersion::fastest(n, self.method, id.is_constrained()));
        if !self.allows(id.version) {
            return Err(Error::Unsupported("the plan is of another method than the one asked for"));
        }
        id.checked()
    }

    /// Whether `id` has just the given queens, the blocked squares and the symmetry of these options.
    pub(crate) fn has_board(&self, id: &PlanId) -> bool {
        self.plan_id(id.n).is_ok_and(|own| own.has_board_of(id))
    }

    /// Whether the method and the plan that were asked for, if any were, allow `plan`.
    pub(crate) fn allows(&self, plan: PlanVersion) -> bool {
        [Method::Auto, plan.method()].contains(&self.method)
            && self.plan.is_none_or(|asked| asked == plan)
    }

    pub(crate) fn check_unique(&self, id: &PlanId) -> Result<(), Error> {
        if self.unique && id.is_constrained() {
            return Err(Error::Unsupported(
                "solutions with given queens, blocked squares or a symmetry have no count up to symmetry",
            ));
        }
        Ok(())
    }

    pub(crate) fn report_progress(&self, progress: &Progress) {
        self.on_progress.iter().for_each(|callback| callback(progress));
    }

    pub(crate) fn report_damage(&self, damage: &Damage) {
        self.on_damage.iter().for_each(|callback| callback(damage));
    }

    pub(crate) fn report_strays(&self, strays: &[Stray]) {
        self.on_stray.iter().for_each(|callback| strays.iter().for_each(&**callback));
    }

    /// Opens the journal or the folder at `path`, with these options' callbacks.
    pub(crate) fn open(&self, path: &Path, opening: Opening<'_>) -> Result<Checkpoint<'_>, Error> {
        let on_restore = |path: &Path| self.on_restore.iter().for_each(|callback| callback(path));
        let opened = Checkpoint::open(
            path,
            &self.also_read,
            opening,
            &|damage| self.report_damage(damage),
            on_restore,
        );
        opened.inspect(|checkpoint| self.report_strays(&checkpoint.strays))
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
            .field("blocked", &self.blocked)
            .field("symmetry", &self.symmetry)
            .field("again", &self.again)
            .field("hide_host", &self.hides_host)
            .field("checkpoint", &self.checkpoint)
            .field("time_limit", &self.time_limit)
            .finish_non_exhaustive()
    }
}
