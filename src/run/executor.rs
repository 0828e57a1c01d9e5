//! Threads that work until they have finished or are told to stop.
//!
//! Results go over a channel to the calling thread, so a slow disk or callback never holds the workers up.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::{CancelToken, Options, machine};
use crate::base::{Error, MAX_THREADS};
use crate::count::{Device, Hardware, Stop};
use crate::simd::InstructionSet;

/// How often the calling thread looks for cancellation.
const POLL: Duration = Duration::from_millis(25);
/// The most threads that are started for each CPU. More would gain nothing, and each would get so
/// little time that a stop could take minutes.
const THREADS_PER_CPU: usize = 8;

/// The threads, the vector path, the GPUs and the reasons to stop of one call.
#[derive(Clone)]
pub(crate) struct Executor {
    pub(crate) threads: usize,
    pub(crate) path: InstructionSet,
    pub(super) devices: Arc<[Device]>,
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
    /// Checks the options, finds any GPUs, and starts the clock of the time limit.
    pub(crate) fn new(options: &Options) -> Result<Self, Error> {
        let threads = options.threads.unwrap_or_else(|| machine::cpus().min(MAX_THREADS));
        if !(1..=MAX_THREADS).contains(&threads) {
            return Err(Error::Threads(threads));
        }
        let executor = Self {
            threads,
            devices: Arc::default(),
            path: InstructionSet::select(options.simd)?,
            cancel: options.cancel.clone(),
            deadline: options.time_limit.and_then(|limit| Instant::now().checked_add(limit)),
        };
        let Some(gpus) = &options.gpus else { return Ok(executor) };
        Ok(Self { devices: gpus.devices(&|| executor.must_stop())?, ..executor })
    }

    /// One for a call that keeps no journal.
    pub(crate) fn without_checkpoint(options: &Options) -> Result<Self, Error> {
        if options.checkpoint.is_some() {
            Err(Error::Unsupported("this call takes no checkpoint"))
        } else {
            Self::new(options)
        }
    }

    /// A copy that has no GPUs.
    pub(crate) fn without_gpus(&self) -> Self {
        Self { devices: Arc::default(), ..self.clone() }
    }

    /// Its threads that are free to count beside so many `gpus`, each of which takes one to feed it.
    pub(crate) fn spare_threads(&self, gpus: usize) -> usize {
        self.threads.saturating_sub(gpus)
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

    /// Does `work` on so many `threads`. Each is given its number, and a function that sends a result.
    ///
    /// `listen` runs on the calling thread. It gets each result, and `None` when a while passes
    /// without one. It may raise the stop itself. Its error stops the workers, as does a worker's.
    pub(crate) fn run<T: Send>(
        &self,
        threads: usize,
        work: impl Fn(usize, &Stop, &dyn Fn(T)) -> Result<(), Error> + Sync,
        mut listen: impl FnMut(Option<T>, &Stop) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if threads == 0 || self.must_stop() {
            return Ok(());
        }
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .thread_name(|number| format!("queens-{number}"))
            .build()
            .map_err(|error| Error::ThreadStart { threads, reason: error.to_string() })?;
        let stop = &Stop::default();
        let serve = &|number: usize, results: mpsc::Sender<Result<T, Error>>| {
            let _guard = StopOnPanic(stop);
            // A send fails only once the listener has raised the stop and gone.
            if let Err(error) = work(number, stop, &|result| drop(results.send(Ok(result)))) {
                drop(results.send(Err(error)));
            }
        };

        pool.in_place_scope(|scope| {
            let _guard = StopOnPanic(stop);
            let (sender, results) = mpsc::channel();
            for (number, sender) in std::iter::repeat_n(sender, threads).enumerate() {
                scope.spawn(move |_| serve(number, sender));
            }
            loop {
                let result = match results.recv_timeout(POLL) {
                    Ok(result) => Some(result),
                    Err(RecvTimeoutError::Timeout) => None,
                    Err(RecvTimeoutError::Disconnected) => return Ok(()),
                };
                result
                    .transpose()
                    .and_then(|result| listen(result, stop))
                    .inspect_err(|_| stop.raise())?;
                if self.must_stop() {
                    stop.raise();
                }
            }
        })
    }
}
