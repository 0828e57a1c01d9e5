//! A thread that makes the calls to a driver, so that a driver that hangs holds up nothing else.
//!
//! Nobody waits for it without a limit. Callers wait only while it shows signs of life and they have not been told to stop.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::base::GpuProblem;

/// How often a caller looks for a reason to stop waiting.
const POLL: Duration = Duration::from_millis(25);
/// How long a driver may give no sign of life. A launch takes a thousandth of this, and a build a few seconds.
const PATIENCE: Duration = Duration::from_secs(60);

/// How long the thread is given to close its device. Some drivers crash if a process ends during a call.
const FAREWELL: Duration = Duration::from_secs(1);

type Job<State> = Box<dyn FnOnce(&mut State) + Send>;

/// The thread, which keeps a `State` from one call to the next. It ends once this is dropped.
pub(crate) struct DriverThread<State> {
    jobs: mpsc::Sender<Job<State>>,
    /// Nothing is sent to this. It is closed when the thread ends.
    ended: Mutex<mpsc::Receiver<()>>,
    /// It rises with each sign of life.
    pulse: Arc<AtomicU64>,
    patience: Duration,
}

/// What a job knows of its caller.
pub(crate) struct Call {
    pulse: Arc<AtomicU64>,
    is_abandoned: AtomicBool,
}

impl Call {
    /// Tells every caller that the driver has just answered.
    pub(crate) fn show_life(&self) {
        self.pulse.fetch_add(1, Ordering::Relaxed);
    }

    /// Whether the caller has stopped waiting.
    pub(crate) fn is_abandoned(&self) -> bool {
        self.is_abandoned.load(Ordering::Relaxed)
    }
}

impl<State: Default + 'static> DriverThread<State> {
    pub(crate) fn spawn() -> Result<Self, GpuProblem> {
        let (jobs, waiting) = mpsc::channel::<Job<State>>();
        let (alive, ended) = mpsc::channel();
        let serve = move || {
            let _alive = alive;
            let mut state = State::default();
            waiting.into_iter().for_each(|job| job(&mut state));
        };
        std::thread::Builder::new()
            .name("queens-driver".to_owned())
            .spawn(serve)
            .map_err(|error| GpuProblem::Unusable(format!("no thread can be started: {error}")))?;
        Ok(Self { jobs, ended: ended.into(), pulse: Arc::default(), patience: PATIENCE })
    }

    /// Has the thread do `work` after that of earlier calls. It gives `None` as soon as the caller `must_stop`.
    pub(crate) fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut State, &Call) -> Result<T, GpuProblem> + Send + 'static,
        must_stop: &dyn Fn() -> bool,
    ) -> Result<Option<T>, GpuProblem> {
        let call = Arc::new(Call { pulse: Arc::clone(&self.pulse), is_abandoned: false.into() });
        let (answer, answered) = mpsc::channel();
        let shared = Arc::clone(&call);
        // A job that cannot be sent is dropped, which shows below as a closed channel.
        let _ = self.jobs.send(Box::new(move |state| {
            if !shared.is_abandoned() {
                let _ = answer.send(work(state, &shared));
                shared.show_life();
            }
        }));

        let mut last_pulse = self.pulse.load(Ordering::Relaxed);
        // Polls are counted, and not the clock's time, so that a suspended process blames no device.
        let mut silence = Duration::ZERO;
        let ending = loop {
            match answered.recv_timeout(POLL) {
                Ok(result) => break result.map(Some),
                Err(RecvTimeoutError::Disconnected) => {
                    break Err(GpuProblem::Failed("its thread has ended".to_owned()));
                }
                Err(RecvTimeoutError::Timeout) if must_stop() => break Ok(None),
                Err(RecvTimeoutError::Timeout) => {}
            }
            let pulse = self.pulse.load(Ordering::Relaxed);
            silence = if pulse == last_pulse { silence + POLL } else { Duration::ZERO };
            last_pulse = pulse;
            if silence >= self.patience {
                break Err(GpuProblem::Silent(self.patience.as_secs()));
            }
        };
        call.is_abandoned.store(true, Ordering::Relaxed);
        ending
    }
}

impl<State> Drop for DriverThread<State> {
    fn drop(&mut self) {
        // Closing its channel ends the thread.
        self.jobs = mpsc::channel().0;
        if let Ok(ended) = self.ended.get_mut() {
            let _ = ended.recv_timeout(FAREWELL);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_caller_leaves_a_driver_that_hangs_and_a_job_that_nobody_waits_for_is_skipped() {
        let mut thread = DriverThread::<u32>::spawn().unwrap();
        let (release, released) = mpsc::channel::<()>();
        thread.patience = 4 * POLL;
        let hang = move |_: &mut u32, _: &Call| Ok(released.recv());
        assert_eq!(thread.call(hang, &|| false), Err(GpuProblem::Silent(0)));

        let add = |count: &mut u32, _: &Call| {
            *count += 1;
            Ok(*count)
        };
        thread.patience = PATIENCE;
        assert_eq!(thread.call(add, &|| true), Ok(None));
        drop(release);
        assert_eq!(thread.call(add, &|| false), Ok(Some(1)));
    }
}
