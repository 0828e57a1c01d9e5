//! Choosing GPUs, and making them ready for a plan.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::{Executor, Options};
use crate::base::{Error, Gpu, GpuProblem};
use crate::count::{Build, Device, GpuPlan, Halt};
use crate::gpu::{self, DriverThread, Found, SignalHandlers, Variant};
use crate::journal::Warning;

/// The variable that chooses the form of the kernels, for a driver that gets a faster one wrong.
const FORM_VARIABLE: &str = "QUEENS_GPU_KERNELS";

/// A choice of GPUs, for [`Options::gpu`].
///
/// The driver is loaded by the first call that has it. A device is opened when a count first needs it, and keeps
/// its kernels and most of its memory until this and all its clones are dropped. One that has failed stays failed.
///
/// ```no_run
/// use queens::{Gpus, Options};
///
/// let count = queens::count(24, &Options::new().gpu(Gpus::all()))?;
/// println!("{} in {:?} of GPU time", count.solutions, count.gpu_time);
/// # Ok::<(), queens::Error>(())
/// ```
#[derive(Clone)]
pub struct Gpus {
    /// `None` stands for every GPU.
    numbers: Option<Vec<usize>>,
    devices: Arc<OnceLock<Arc<[Device]>>>,
}

impl fmt::Debug for Gpus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gpus").field("numbers", &self.numbers).finish_non_exhaustive()
    }
}

impl Gpus {
    /// Every GPU that this process may use. One that cannot count is left out with a warning, if another can.
    pub fn all() -> Self {
        Self { numbers: None, devices: Arc::default() }
    }

    /// The devices with these [numbers](Gpu::number), which need not be GPUs.
    pub fn numbered(numbers: impl IntoIterator<Item = usize>) -> Self {
        let mut numbers: Vec<usize> = numbers.into_iter().collect();
        numbers.sort_unstable();
        numbers.dedup();
        Self { numbers: Some(numbers), devices: Arc::default() }
    }

    /// These `devices`, as if they were all the GPUs.
    #[cfg(test)]
    pub(super) fn of(devices: Vec<Device>) -> Self {
        Self { numbers: None, devices: Arc::new(Arc::<[Device]>::from(devices).into()) }
    }

    /// Every device that could be chosen.
    ///
    /// # Errors
    /// [`Error::Gpu`] if there is no driver.
    pub fn list() -> Result<Vec<Gpu>, Error> {
        Ok(find(&|| false)?.into_iter().flatten().map(|found| found.gpu).collect())
    }

    /// The devices that this chooses.
    ///
    /// # Errors
    /// [`Error::Gpu`] if there is no driver, no GPU, or no device with one of the numbers.
    pub fn chosen(&self) -> Result<Vec<Gpu>, Error> {
        Ok(self.devices(&|| false)?.iter().map(|device| device.gpu().clone()).collect())
    }

    /// The devices, which are not opened by this. There are none if the caller `must_stop` before they are found.
    pub(super) fn devices(&self, must_stop: &dyn Fn() -> bool) -> Result<Arc<[Device]>, Error> {
        if let Some(devices) = self.devices.get() {
            return Ok(Arc::clone(devices));
        }
        let form = chosen_form()?;
        // A call with no time to count needs no driver, as when a cluster's login node checks a job's flags.
        if must_stop() {
            return Ok(Arc::default());
        }
        let Some(found) = find(must_stop)? else { return Ok(Arc::default()) };
        let devices = self.choose(found)?.into_iter().map(|mut found| {
            found.variants.retain(|&own| form.is_none_or(|form| form == own));
            Device::new(found)
        });
        let devices = devices.collect::<Result<_, _>>()?;
        Ok(Arc::clone(self.devices.get_or_init(|| devices)))
    }

    fn choose(&self, mut found: Vec<Found>) -> Result<Vec<Found>, GpuProblem> {
        let all: Vec<Gpu> = found.iter().map(|found| found.gpu.clone()).collect();
        if let Some(numbers) = &self.numbers {
            if let Some(&number) = numbers.iter().find(|&&number| number >= all.len()) {
                return Err(GpuProblem::NoSuchDevice(number, all));
            }
            found.retain(|found| numbers.contains(&found.gpu.number));
        } else {
            found.retain(|found| found.gpu.is_gpu && !found.is_duplicate);
        }
        if found.is_empty() { Err(GpuProblem::NoGpu(all)) } else { Ok(found) }
    }
}

/// Every device, unless the caller `must_stop` first.
fn find(must_stop: &dyn Fn() -> bool) -> Result<Option<Vec<Found>>, GpuProblem> {
    let _handlers = SignalHandlers::keep();
    DriverThread::<()>::spawn()?.call(|(), _| gpu::find(), must_stop)
}

fn chosen_form() -> Result<Option<Variant>, Error> {
    let Some(name) = std::env::var_os(FORM_VARIABLE).filter(|name| !name.is_empty()) else {
        return Ok(None);
    };
    let unknown =
        |_| Error::Unsupported("QUEENS_GPU_KERNELS can be ptx, subgroups or local-memory");
    name.to_string_lossy().trim().parse().map(Some).map_err(unknown)
}

/// A device that has qualified for a plan.
pub(crate) struct ReadyGpu<'a> {
    pub(crate) device: &'a Device,
    pub(crate) plan: &'a dyn GpuPlan,
    pub(crate) form: Variant,
}

/// Has the executor's devices qualify for `plan`, all at once, but for those that are `distrusted`. If it is
/// stopped first, some are missing.
pub(crate) fn ready_gpus<'a>(
    plan: Option<&'a dyn GpuPlan>,
    executor: &'a Executor,
    options: &Options,
    is_distrusted: impl Fn(&Gpu) -> bool,
) -> Result<Vec<ReadyGpu<'a>>, Error> {
    let Some(plan) = plan else { return Ok(Vec::new()) };
    let (distrusted, devices): (Vec<&Device>, Vec<&Device>) =
        executor.devices.iter().partition(|device| is_distrusted(device.gpu()));
    for device in distrusted {
        options.on_warning.call(&Warning::GpuLeftOut(device.gpu().clone(), GpuProblem::Distrusted));
    }
    let mut unfit: Vec<(&Gpu, GpuProblem)> = Vec::new();
    let mut ready = Vec::new();
    let mut hear = |device: &'a Device, result: Result<Build, Halt>| match result {
        Ok(Build { variant: form, refused }) => {
            for (faster, problem) in refused {
                options.on_warning.call(&Warning::SlowerKernels(
                    device.gpu().clone(),
                    faster.to_string(),
                    problem,
                ));
            }
            ready.push(ReadyGpu { device, plan, form });
            Ok(())
        }
        Err(Halt::Gpu(problem)) if !matches!(*problem, GpuProblem::Wrong(_)) => {
            unfit.push((device.gpu(), *problem));
            Ok(())
        }
        Err(halt) => halt.ending(Some(device.gpu())),
    };
    executor.run(
        devices.len(),
        |number, stop, send| {
            send((devices[number], plan.qualify(devices[number], stop)));
            Ok(())
        },
        |result, _| result.map_or(Ok(()), |(device, result)| hear(device, result)),
    )?;

    let were_named = options.gpus.as_ref().is_some_and(|gpus| gpus.numbers.is_some());
    for (gpu, problem) in unfit {
        if were_named || (ready.is_empty() && !executor.must_stop()) {
            return Err(problem.on(gpu));
        }
        options.on_warning.call(&Warning::GpuLeftOut(gpu.clone(), problem));
    }
    ready.sort_by_key(|gpu| gpu.device.gpu().number);
    Ok(ready)
}
