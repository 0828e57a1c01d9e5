//! A handle to a device, which any number of threads and library calls can share.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use super::job::Job;
use super::limits::Limits;
use super::session::{Outcome, Session};
use crate::base::{Gpu, GpuProblem};
use crate::count::{Halt, Stop};
use crate::gpu::{Caller, DriverThread, Found, SignalHandlers, Variant};

/// The state of the driver thread, which is `None` until the device is open.
type State = Option<(Session, Opened)>;

/// A device, which is opened when it is first needed and then takes one slab at a time.
pub(crate) struct Device {
    found: Arc<Found>,
    /// The limits to try when opening the device, from the most memory to the least.
    choices: Vec<Limits>,
    thread: DriverThread<State>,
    opened: OnceLock<Opened>,
    /// Bit n is set once the device has passed the known-answer tests for boards of size n.
    qualified_sizes: AtomicU64,
    /// The problem that has made the device unfit for any further work.
    failure: Arc<OnceLock<GpuProblem>>,
}

/// The kernels and the limits with which a device was opened.
#[derive(Clone)]
pub(super) struct Opened {
    pub(super) build: Build,
    pub(super) limits: Limits,
}

/// The variant of the kernels that a device runs.
#[derive(Clone)]
pub(crate) struct Build {
    pub(crate) variant: Variant,
    /// The faster variants that the device claims to support but could not run, with the reasons.
    pub(crate) refused: Vec<(Variant, GpuProblem)>,
}

impl Device {
    /// Starts a driver thread for the device `found`, without opening the device.
    pub(crate) fn new(found: Found) -> Result<Self, GpuProblem> {
        Ok(Self {
            choices: Limits::choices(&found),
            found: Arc::new(found),
            thread: DriverThread::spawn()?,
            opened: OnceLock::new(),
            qualified_sizes: AtomicU64::new(0),
            failure: Arc::default(),
        })
    }

    /// Returns a device that uses `limits`, however much memory it has.
    #[cfg(test)]
    pub(super) fn with_limits(found: Found, limits: Limits) -> Self {
        Self { choices: vec![limits], ..Self::new(found).unwrap() }
    }

    /// Returns the description of the device.
    pub(crate) fn gpu(&self) -> &Gpu {
        &self.found.gpu
    }

    /// Opens the device, and returns the variant of the kernels that it runs.
    pub(in crate::count::colour) fn build(&self, stop: &Stop) -> Result<Build, Halt> {
        Ok(self.open(stop)?.build.clone())
    }

    /// Opens the device and runs `test`, the known-answer tests for boards of size `n`, unless the
    /// device has already passed them. Returns the variant of the kernels that it runs.
    pub(in crate::count::colour) fn qualify(
        &self,
        n: u32,
        stop: &Stop,
        test: impl FnOnce() -> Result<(), Halt>,
    ) -> Result<Build, Halt> {
        let build = self.build(stop)?;
        if self.qualified_sizes.load(Ordering::Relaxed) >> n & 1 == 0 {
            test()?;
            self.qualified_sizes.fetch_or(1 << n, Ordering::Relaxed);
        }
        Ok(build)
    }

    /// Opens the device, unless it is already open. That builds the fastest variant of the kernels
    /// that it can run, and allocates its buffers.
    pub(super) fn open(&self, stop: &Stop) -> Result<&Opened, Halt> {
        if let Some(opened) = self.opened.get() {
            return Ok(opened);
        }
        let found = Arc::clone(&self.found);
        let choices = self.choices.clone();
        let open = move |state: &mut State, caller: &Caller| {
            // Another thread may have opened the device first. Its jobs were made for the limits
            // that it was given, so the device must not be opened again.
            let (_, opened) = match state {
                Some(already_open) => already_open,
                None => state.insert(open_fastest(&found, &choices, caller)?),
            };
            Ok(opened.clone())
        };
        // The driver may replace the signal handlers at any time while it builds the kernels.
        let handlers = SignalHandlers::keep();
        let opened = self.call(open, stop, &|| handlers.restore())?;
        Ok(self.opened.get_or_init(|| opened))
    }

    /// Runs `job` after all the earlier jobs. The device must be open.
    pub(super) fn run(&self, job: Job, stop: &Stop) -> Result<Outcome, Halt> {
        let run = move |state: &mut State, caller: &Caller| match state {
            Some((session, _)) => session.run(&job, caller),
            None => Err(GpuProblem::Failed("the device is not open".to_owned())),
        };
        self.call(run, stop, &|| ())
    }

    /// Runs `work` on the driver thread, and calls `on_poll` periodically while waiting for it.
    fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut State, &Caller) -> Result<T, GpuProblem> + Send + 'static,
        stop: &Stop,
        on_poll: &dyn Fn(),
    ) -> Result<T, Halt> {
        stop.check()?;
        if let Some(problem) = self.failure.get() {
            return Err(problem.clone().into());
        }
        let failure = Arc::clone(&self.failure);
        // After a failure the device's buffers may hold anything, so work that was already queued
        // must not run either.
        let guarded = move |state: &mut State, caller: &Caller| {
            if let Some(problem) = failure.get() {
                return Err(problem.clone());
            }
            let result = work(state, caller);
            if let Err(problem) = &result
                && *problem != GpuProblem::NoRoom
            {
                failure.get_or_init(|| problem.clone());
            }
            result
        };
        let must_stop = || {
            on_poll();
            stop.check().is_err()
        };
        let answer = self.thread.call(guarded, &must_stop);
        if let Err(silence @ GpuProblem::Silent(_)) = &answer {
            self.failure.get_or_init(|| silence.clone());
        }
        answer?.ok_or(Halt::Stopped)
    }
}

/// Opens the device `found` with the first of its variants of the kernels that works.
fn open_fastest(
    found: &Found,
    choices: &[Limits],
    caller: &Caller,
) -> Result<(Session, Opened), GpuProblem> {
    let mut refused = Vec::new();
    for &variant in &found.variants {
        match Session::open(found, variant, choices, caller) {
            Ok(session) => {
                let opened = Opened { build: Build { variant, refused }, limits: session.limits };
                return Ok((session, opened));
            }
            Err(problem @ GpuProblem::TooSmall { .. }) => return Err(problem),
            Err(problem) => refused.push((variant, problem)),
        }
    }
    match refused.pop() {
        Some((_, problem)) => Err(problem),
        None => {
            let reason = "the device does not support the chosen variant";
            Err(GpuProblem::Unusable(reason.to_owned()))
        }
    }
}
