//! Threads that take numbered jobs until none is left or they are told to stop.
//!
//! Workers share one counter, which they touch once a job. Results go over a channel to the calling
//! thread, so a slow disk or callback never holds them up.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::{CancelToken, Options, machine};
use crate::base::{Error, MAX_THREADS};
use crate::count::{Halt, Hardware, Stop};
use crate::simd::VectorPath;

/// How often the calling thread looks for cancellation.
const POLL: Duration = Duration::from_millis(25);
/// The most threads that are started for each CPU. More would gain nothing, and each would get so
/// little time that a stop could take minutes.
const THREADS_PER_CPU: usize = 8;

/// The threads, the vector path and the reasons to stop of one call.
#[derive(Clone)]
pub(crate) struct Executor {
    pub(crate) threads: usize,
    pub(crate) path: VectorPath,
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

impl Executor {
    /// Checks the options, and starts the clock of the time limit.
    pub(crate) fn new(options: &Options) -> Result<Self, Error> {
        let threads = options.threads.unwrap_or_else(|| machine::cpus().min(MAX_THREADS));
        if !(1..=MAX_THREADS).contains(&threads) {
            return Err(Error::Threads(threads));
        }
        Ok(Self {
            threads,
            path: VectorPath::select(options.simd)?,
            cancel: options.cancel.clone(),
            deadline: options.time_limit.and_then(|limit| Instant::now().checked_add(limit)),
        })
    }

    /// One for a call that keeps no journal.
    pub(crate) fn without_checkpoint(options: &Options) -> Result<Self, Error> {
        if options.checkpoint.is_some() {
            Err(Error::Unsupported("this call takes no checkpoint"))
        } else {
            Self::new(options)
        }
    }

    /// A copy that has at most `threads` threads, and at least one.
    pub(crate) fn at_most(&self, threads: u64) -> Self {
        Self { threads: threads.clamp(1, self.threads as u64) as usize, ..self.clone() }
    }

    /// How many threads it starts for so many jobs.
    pub(crate) fn threads_for(&self, jobs: u64) -> usize {
        self.at_most(jobs).threads.min(THREADS_PER_CPU * machine::cpus())
    }

    /// What each thread has while so many `threads` run.
    pub(crate) fn hardware(&self, threads: usize) -> Hardware {
        Hardware { path: self.path, cache: machine::cache_per_thread(threads) }
    }

    pub(crate) fn must_stop(&self) -> bool {
        self.cancel.is_cancelled()
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Runs jobs `0..jobs`. Each thread keeps a state of its own from job to job, and ends when one
    /// of its jobs is stopped.
    ///
    /// `listen` runs on the calling thread. It gets each result, and `None` when a while passes
    /// without one. Its error stops the workers, as does a job's fault.
    pub(crate) fn run<State, T: Send>(
        &self,
        jobs: u64,
        new_state: impl Fn() -> State + Sync,
        job: impl Fn(&mut State, u64, &Stop) -> Result<T, Halt> + Sync,
        mut listen: impl FnMut(Option<T>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if jobs == 0 || self.must_stop() {
            return Ok(());
        }
        let threads = self.threads_for(jobs);
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .thread_name(|number| format!("queens-{number}"))
            .build()
            .map_err(|error| Error::ThreadStart { threads, reason: error.to_string() })?;
        let (next, stop) = (AtomicU64::new(0), Stop::default());
        let work = |results: mpsc::Sender<Result<T, Error>>| {
            let _guard = StopOnPanic(&stop);
            let mut state = new_state();
            loop {
                let number = next.fetch_add(1, Ordering::Relaxed);
                if number >= jobs || stop.check().is_err() {
                    return;
                }
                let result = match job(&mut state, number, &stop) {
                    Ok(result) => Ok(result),
                    Err(Halt::Fault(fault)) => Err(Error::Fault(fault)),
                    Err(Halt::Stopped) => return,
                };
                if results.send(result).is_err() {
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
                result.transpose().and_then(&mut listen).inspect_err(|_| stop.raise())?;
                if self.must_stop() {
                    stop.raise();
                }
            }
        })
    }
}
