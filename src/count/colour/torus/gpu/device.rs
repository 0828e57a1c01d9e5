//! A device that any number of threads and calls share.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use super::job::Job;
use super::limits::Limits;
use super::session::{Outcome, Session};
use crate::base::{Gpu, GpuProblem};
use crate::count::{Halt, Stop};
use crate::gpu::{Call, DriverThread, Form, Found};

/// What the driver's thread keeps, once the device is open.
type State = Option<(Session, Opened)>;

/// A device, which is opened when it is first needed and then takes one slab at a time.
pub(crate) struct Device {
    found: Arc<Found>,
    /// The limits to open it with, where it is not to size itself.
    limits: Option<Limits>,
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
            found: Arc::new(found),
            limits: None,
            thread: DriverThread::spawn()?,
            opened: OnceLock::new(),
            qualified_sizes: AtomicU64::new(0),
            failure: Arc::default(),
        })
    }

    /// One with these `limits`, whatever memory it has.
    #[cfg(test)]
    pub(super) fn with_limits(found: Found, limits: Limits) -> Self {
        Self { limits: Some(limits), ..Self::new(found).unwrap() }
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
        let (found, limits) = (Arc::clone(&self.found), self.limits);
        let open = move |state: &mut State, call: &Call| {
            // Another caller may have got here first, and its jobs need the limits that it was given.
            let (_, opened) = match state {
                Some(both) => both,
                None => state.insert(open_fastest(&found, limits, call)?),
            };
            Ok(opened.clone())
        };
        let opened = self.call(open, stop)?;
        Ok(self.opened.get_or_init(|| opened))
    }

    /// Carries out `job` once the earlier ones are done. The device must be open.
    pub(super) fn run(&self, job: Job, stop: &Stop) -> Result<Outcome, Halt> {
        let run = move |state: &mut State, call: &Call| match state {
            Some((session, _)) => session.run(&job, call),
            None => Err(GpuProblem::Failed("the device is not open".to_owned())),
        };
        self.call(run, stop)
    }

    fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut State, &Call) -> Result<T, GpuProblem> + Send + 'static,
        stop: &Stop,
    ) -> Result<T, Halt> {
        stop.check()?;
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
        self.thread.call(guarded, &|| stop.check().is_err())?.ok_or(Halt::Stopped)
    }
}

/// Opens `found` with the first of its forms that works.
fn open_fastest(
    found: &Found,
    limits: Option<Limits>,
    call: &Call,
) -> Result<(Session, Opened), GpuProblem> {
    let mut refused = Vec::new();
    for &form in &found.forms {
        match Session::open(found, form, limits) {
            Ok(session) => {
                let opened = Opened { build: Build { form, refused }, limits: session.limits };
                return Ok((session, opened));
            }
            Err(problem @ GpuProblem::TooSmall { .. }) => return Err(problem),
            Err(problem) => refused.push((form, problem)),
        }
        call.show_life();
    }
    let last = refused.pop().map(|(_, problem)| problem);
    Err(last
        .unwrap_or_else(|| GpuProblem::Unusable("it lacks the form that was chosen".to_owned())))
}
