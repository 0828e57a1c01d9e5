//! A thread that makes all the calls to a driver, so that a driver that hangs blocks nothing else.
//!
//! No caller waits for this thread indefinitely. A caller gives up when it is told to stop, or when
//! the thread's heartbeat has stopped for too long.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::base::GpuProblem;

/// How often a caller polls for a reason to stop waiting.
const POLL_INTERVAL: Duration = Duration::from_millis(25);
/// How long a driver may go without responding. A launch takes under a thousandth of this, and a
/// build takes a few seconds.
const TIMEOUT: Duration = Duration::from_secs(60);

/// How long the thread is given to close its device. Some drivers crash if the process exits during
/// a call.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(1);

/// Work that is queued for the thread.
type Job<State> = Box<dyn FnOnce(&mut State) + Send>;

/// A handle to the thread, which keeps a `State` between calls. Dropping the handle ends the
/// thread.
pub(crate) struct DriverThread<State> {
    jobs: mpsc::Sender<Job<State>>,
    /// A channel on which nothing is sent. It disconnects when the thread ends.
    ended: Mutex<mpsc::Receiver<()>>,
    /// A counter that is incremented whenever the driver responds.
    heartbeats: Arc<AtomicU64>,
    timeout: Duration,
}

/// The link from work on the driver thread to the caller that is waiting for it.
pub(crate) struct Caller {
    heartbeats: Arc<AtomicU64>,
    is_abandoned: AtomicBool,
}

impl Caller {
    /// Tells every waiting caller that the driver has just responded.
    pub(crate) fn heartbeat(&self) {
        self.heartbeats.fetch_add(1, Ordering::Relaxed);
    }

    /// Returns whether the caller has stopped waiting.
    pub(crate) fn is_abandoned(&self) -> bool {
        self.is_abandoned.load(Ordering::Relaxed)
    }
}

impl<State: Default + 'static> DriverThread<State> {
    /// Starts the thread, with the default `State`.
    pub(crate) fn spawn() -> Result<Self, GpuProblem> {
        let (jobs, queued) = mpsc::channel::<Job<State>>();
        let (alive, ended) = mpsc::channel();
        let serve = move || {
            let _alive = alive;
            let mut state = State::default();
            for job in queued {
                job(&mut state);
            }
        };
        std::thread::Builder::new()
            .name("queens-driver".to_owned())
            .spawn(serve)
            .map_err(|error| GpuProblem::Unusable(format!("no thread can be started: {error}")))?;
        Ok(Self { jobs, ended: ended.into(), heartbeats: Arc::default(), timeout: TIMEOUT })
    }

    /// Runs `work` on the thread after all earlier work, and waits for its result. Returns `None`
    /// as soon as `must_stop` returns true.
    pub(crate) fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut State, &Caller) -> Result<T, GpuProblem> + Send + 'static,
        must_stop: &dyn Fn() -> bool,
    ) -> Result<Option<T>, GpuProblem> {
        let caller = Arc::new(Caller {
            heartbeats: Arc::clone(&self.heartbeats),
            is_abandoned: false.into(),
        });
        let (answer, answered) = mpsc::channel();
        let shared = Arc::clone(&caller);
        // A job that cannot be sent is dropped, which shows below as a disconnected channel.
        let _ = self.jobs.send(Box::new(move |state| {
            if !shared.is_abandoned() {
                let _ = answer.send(work(state, &shared));
                shared.heartbeat();
            }
        }));

        let mut last_heartbeats = self.heartbeats.load(Ordering::Relaxed);
        // Silence is measured in polls and not by the clock, so that suspending the process does
        // not make a device time out.
        let mut silence = Duration::ZERO;
        let result = loop {
            match answered.recv_timeout(POLL_INTERVAL) {
                Ok(result) => break result.map(Some),
                Err(RecvTimeoutError::Disconnected) => {
                    break Err(GpuProblem::Failed("the driver's thread has ended".to_owned()));
                }
                Err(RecvTimeoutError::Timeout) if must_stop() => break Ok(None),
                Err(RecvTimeoutError::Timeout) => {}
            }
            let heartbeats = self.heartbeats.load(Ordering::Relaxed);
            silence = if heartbeats == last_heartbeats {
                silence + POLL_INTERVAL
            } else {
                Duration::ZERO
            };
            last_heartbeats = heartbeats;
            if silence >= self.timeout {
                break Err(GpuProblem::Silent(self.timeout.as_secs()));
            }
        };
        caller.is_abandoned.store(true, Ordering::Relaxed);
        result
    }
}

impl<State> Drop for DriverThread<State> {
    fn drop(&mut self) {
        // Dropping the sender of jobs ends the thread.
        self.jobs = mpsc::channel().0;
        if let Ok(ended) = self.ended.get_mut() {
            let _ = ended.recv_timeout(SHUTDOWN_TIMEOUT);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_to_a_hung_driver_times_out_and_an_abandoned_job_is_skipped() {
        let mut thread = DriverThread::<u32>::spawn().unwrap();
        let (release, released) = mpsc::channel::<()>();
        thread.timeout = 4 * POLL_INTERVAL;
        let hang = move |_: &mut u32, _: &Caller| Ok(released.recv());
        assert_eq!(thread.call(hang, &|| false), Err(GpuProblem::Silent(0)));

        let add = |count: &mut u32, _: &Caller| {
            *count += 1;
            Ok(*count)
        };
        thread.timeout = TIMEOUT;
        assert_eq!(thread.call(add, &|| true), Ok(None));
        drop(release);
        assert_eq!(thread.call(add, &|| false), Ok(Some(1)));
    }
}
