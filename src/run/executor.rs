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

/// The calling thread polls for cancellation this often.
const POLL: Duration = Duration::from_millis(25);
/// The most threads that are started for each CPU. More would gain nothing, and each would get so
/// little time that a stop could take minutes.
const THREADS_PER_CPU: usize = 8;

/// The hardware that one call may use, and the conditions on which it must stop.
#[derive(Clone)]
pub(crate) struct Executor {
    pub(crate) threads: usize,
    pub(crate) instruction_set: InstructionSet,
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
            instruction_set: InstructionSet::select(options.simd)?,
            cancel: options.cancel.clone(),
            deadline: options.time_limit.and_then(|limit| Instant::now().checked_add(limit)),
        };
        let Some(gpus) = &options.gpus else { return Ok(executor) };
        Ok(Self { devices: gpus.devices(&|| executor.must_stop())?, ..executor })
    }

    /// Creates the executor of a call that keeps no journal, and so refuses a checkpoint.
    pub(crate) fn without_checkpoint(options: &Options) -> Result<Self, Error> {
        if options.checkpoint.is_some() {
            Err(Error::Unsupported("this call takes no checkpoint"))
        } else {
            Self::new(options)
        }
    }

    /// Returns a copy that has no GPUs.
    pub(crate) fn without_gpus(&self) -> Self {
        Self { devices: Arc::default(), ..self.clone() }
    }

    /// Counts the threads that are left for counting when each of `gpus` takes one to feed it.
    pub(crate) fn spare_threads(&self, gpus: usize) -> usize {
        self.threads.saturating_sub(gpus)
    }

    /// Returns how many threads to start for this many `jobs`. It is at least one.
    pub(crate) fn threads_for(&self, jobs: u64) -> usize {
        let most = self.threads.min(THREADS_PER_CPU * machine::cpus());
        jobs.clamp(1, most as u64) as usize
    }

    /// Returns the instruction set and the cache that each thread has while `threads` are running.
    pub(crate) fn hardware(&self, threads: usize) -> Hardware {
        Hardware {
            instruction_set: self.instruction_set,
            cache: machine::cache_per_thread(threads),
        }
    }

    /// Returns whether the call has been cancelled, or has reached its time limit.
    pub(crate) fn must_stop(&self) -> bool {
        self.cancel.is_cancelled()
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Runs `work` on each of `threads` threads. It is given the thread's number, the stop flag and
    /// a function that sends a result.
    ///
    /// `listen` runs on the calling thread. It gets each result, or `None` after [`POLL`] without
    /// one, and may raise the stop itself. An error from `listen` or `work` stops all the threads.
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
                if let Err(error) = result.transpose().and_then(|result| listen(result, stop)) {
                    stop.raise();
                    return Err(error);
                }
                if self.must_stop() {
                    stop.raise();
                }
            }
        })
    }
}
