//! A device that any number of threads and calls share.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use super::job::Job;
use super::limits::Limits;
use super::session::{Outcome, Session};
use crate::base::{Gpu, GpuProblem};
use crate::count::{Halt, Stop};
use crate::gpu::{Call, DriverThread, Form, Found, SignalHandlers};

/// What the driver's thread keeps, once the device is open.
type State = Option<(Session, Opened)>;

/// A device, which is opened when it is first needed and then takes one slab at a time.
pub(crate) struct Device {
    found: Arc<Found>,
    /// The limits to try, the largest first.
    choices: Vec<Limits>,
    thread: DriverThread<State>,
    opened: OnceLock<Opened>,
    /// A bit for each size of board whose test it has passed.
    qualified_sizes: AtomicU64,
    /// What has made it unfit for any more work.
    failure: Arc<OnceLock<GpuProblem>>,
}

/// How a device was opened.
#[derive(Clone)]
pub(super) struct Opened {
    pub(super) build: Build,
    pub(super) limits: Limits,
}

/// The kernels that a device runs.
#[derive(Clone)]
pub(crate) struct Build {
    pub(crate) form: Form,
    /// The faster forms that it should have run and could not, each with the reason.
    pub(crate) refused: Vec<(Form, GpuProblem)>,
}

impl Device {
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

    /// One with these `limits`, whatever memory it has.
    #[cfg(test)]
    pub(super) fn with_limits(found: Found, limits: Limits) -> Self {
        Self { choices: vec![limits], ..Self::new(found).unwrap() }
    }

    /// What it is.
    pub(crate) fn gpu(&self) -> &Gpu {
        &self.found.gpu
    }

    /// Opens it, and gives the kernels that it runs.
    pub(in crate::count::colour) fn build(&self, stop: &Stop) -> Result<Build, Halt> {
        Ok(self.open(stop)?.build.clone())
    }

    /// Opens it, and makes sure that it has passed `test`, which is that of boards of size `n`.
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

    /// Builds the fastest form of the kernels that it can run and allocates its memory, unless that is done.
    pub(super) fn open(&self, stop: &Stop) -> Result<&Opened, Halt> {
        if let Some(opened) = self.opened.get() {
            return Ok(opened);
        }
        let (found, choices) = (Arc::clone(&self.found), self.choices.clone());
        let open = move |state: &mut State, call: &Call| {
            // Another caller may have got here first, and its jobs need the limits that it was given.
            let (_, opened) = match state {
                Some(both) => both,
                None => state.insert(open_fastest(&found, &choices, call)?),
            };
            Ok(opened.clone())
        };
        let handlers = SignalHandlers::keep();
        let opened = self.call(open, stop, &|| handlers.restore())?;
        Ok(self.opened.get_or_init(|| opened))
    }

    /// Carries out `job` once the earlier ones are done. The device must be open.
    pub(super) fn run(&self, job: Job, stop: &Stop) -> Result<Outcome, Halt> {
        let run = move |state: &mut State, call: &Call| match state {
            Some((session, _)) => session.run(&job, call),
            None => Err(GpuProblem::Failed("the device is not open".to_owned())),
        };
        self.call(run, stop, &|| ())
    }

    /// Has the driver's thread do `work`, and calls `meanwhile` now and then.
    fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut State, &Call) -> Result<T, GpuProblem> + Send + 'static,
        stop: &Stop,
        meanwhile: &dyn Fn(),
    ) -> Result<T, Halt> {
        stop.check()?;
        self.failure.get().cloned().map_or(Ok(()), Err)?;
        let failure = Arc::clone(&self.failure);
        // After a failure the device's buffers may hold anything, so nothing more is launched on them.
        let guarded = move |state: &mut State, call: &Call| {
            failure.get().cloned().map_or(Ok(()), Err)?;
            work(state, call).inspect_err(|problem| {
                if *problem != GpuProblem::NoRoom {
                    failure.get_or_init(|| problem.clone());
                }
            })
        };
        let must_stop = || {
            meanwhile();
            stop.check().is_err()
        };
        let answer = self.thread.call(guarded, &must_stop);
        if let Err(silence @ GpuProblem::Silent(_)) = &answer {
            self.failure.get_or_init(|| silence.clone());
        }
        answer?.ok_or(Halt::Stopped)
    }
}

/// Opens `found` with the first of its forms that works.
fn open_fastest(
    found: &Found,
    choices: &[Limits],
    call: &Call,
) -> Result<(Session, Opened), GpuProblem> {
    let mut refused = Vec::new();
    for &form in &found.forms {
        match Session::open(found, form, choices, call) {
            Ok(session) => {
                let opened = Opened { build: Build { form, refused }, limits: session.limits };
                return Ok((session, opened));
            }
            Err(problem @ GpuProblem::TooSmall { .. }) => return Err(problem),
            Err(problem) => refused.push((form, problem)),
        }
    }
    let last = refused.pop().map(|(_, problem)| problem);
    Err(last
        .unwrap_or_else(|| GpuProblem::Unusable("it lacks the form that was chosen".to_owned())))
}
