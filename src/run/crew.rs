//! Threads that take numbered jobs until none is left or they are told to stop.
//!
//! Workers share one counter, which they touch once a job. Results go over a channel to the calling
//! thread, so a slow disk or callback never holds them up.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::{CancelToken, MAX_THREADS, Options};
use crate::Error;
use crate::count::{Stop, Stopped};
use crate::simd::Path;

/// How often the calling thread looks for cancellation.
const POLL: Duration = Duration::from_millis(25);

/// The threads, the vector path and the reasons to stop of one call.
#[derive(Clone)]
pub(super) struct Crew {
    pub(super) threads: usize,
    pub(super) path: Path,
    cancel: CancelToken,
    deadline: Option<Instant>,
}

/// Stops the workers if its thread panics, so that the panic is not held up for the whole count.
struct StopOnPanic<'a>(&'a Stop);

impl Drop for StopOnPanic<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.raise();
        }
    }
}

impl Crew {
    /// Checks the options, and starts the clock of the time limit.
    pub(super) fn new(options: &Options) -> Result<Self, Error> {
        let threads = options.threads.unwrap_or_else(|| num_cpus::get().min(MAX_THREADS));
        if !(1..=MAX_THREADS).contains(&threads) {
            return Err(Error::Threads(threads));
        }
        Ok(Self {
            threads,
            path: Path::select(options.simd)?,
            cancel: options.cancel.clone(),
            deadline: options.time_limit.and_then(|limit| Instant::now().checked_add(limit)),
        })
    }

    /// The same crew on at most `threads` threads, and at least one.
    pub(super) fn at_most(&self, threads: u64) -> Self {
        Self { threads: threads.clamp(1, self.threads as u64) as usize, ..self.clone() }
    }

    pub(super) fn must_stop(&self) -> bool {
        self.cancel.is_cancelled()
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Runs jobs `0..jobs`, each thread with a state of its own until a job of its is stopped.
    ///
    /// `listen` runs on the calling thread. It gets each result, and `None` when a while passes
    /// without one. Its error stops the workers.
    pub(super) fn run<State, T: Send>(
        &self,
        jobs: u64,
        new_state: impl Fn() -> State + Sync,
        job: impl Fn(&mut State, u64, &Stop) -> Result<T, Stopped> + Sync,
        mut listen: impl FnMut(Option<T>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if jobs == 0 || self.must_stop() {
            return Ok(());
        }
        let threads = self.at_most(jobs).threads;
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .thread_name(|number| format!("queens-{number}"))
            .build()
            .map_err(|error| Error::ThreadStart { threads, reason: error.to_string() })?;
        let (next, stop) = (AtomicU64::new(0), Stop::default());
        let work = |results: mpsc::Sender<T>| {
            let _guard = StopOnPanic(&stop);
            let mut state = new_state();
            loop {
                let number = next.fetch_add(1, Ordering::Relaxed);
                if number >= jobs || stop.check().is_err() {
                    return;
                }
                if !job(&mut state, number, &stop).is_ok_and(|result| results.send(result).is_ok())
                {
                    return;
                }
            }
        };

        pool.in_place_scope(|scope| {
            let _guard = StopOnPanic(&stop);
            let (sender, results) = mpsc::channel();
            for sender in std::iter::repeat_n(sender, threads) {
                scope.spawn(|_| work(sender));
            }
            loop {
                let result = match results.recv_timeout(POLL) {
                    Ok(result) => Some(result),
                    Err(RecvTimeoutError::Timeout) => None,
                    Err(RecvTimeoutError::Disconnected) => return Ok(()),
                };
                listen(result).inspect_err(|_| stop.raise())?;
                if self.must_stop() {
                    stop.raise();
                }
            }
        })
    }
}
