//! Choosing GPUs, and making them ready for a plan.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::{Executor, Options};
use crate::base::{Error, Gpu, GpuProblem};
use crate::count::{Build, Device, GpuPlan, Halt};
use crate::gpu::{self, DriverThread, Found, SignalHandlers, Variant};
use crate::journal::Warning;

/// This variable forces a variant of the kernels, for a driver that miscompiles a faster one.
const VARIANT_VARIABLE: &str = "QUEENS_GPU_KERNELS";

/// A choice of GPUs, for [`Options::gpu`].
///
/// The first call that is given this choice loads the driver. A device is opened when a count first
/// needs it, and keeps its kernels and most of its memory until this value and all its clones are
/// dropped. A device that has failed is not used again until then.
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
    /// Chooses every GPU that this process may use. A GPU that cannot count is left out with a
    /// warning, provided that another can.
    pub fn all() -> Self {
        Self { numbers: None, devices: Arc::default() }
    }

    /// Chooses the devices with these [numbers](Gpu::number), which need not be GPUs.
    pub fn numbered(numbers: impl IntoIterator<Item = usize>) -> Self {
        let mut numbers: Vec<usize> = numbers.into_iter().collect();
        numbers.sort_unstable();
        numbers.dedup();
        Self { numbers: Some(numbers), devices: Arc::default() }
    }

    /// Pretends that `devices` are all the GPUs.
    #[cfg(test)]
    pub(super) fn of(devices: Vec<Device>) -> Self {
        Self { numbers: None, devices: Arc::new(Arc::<[Device]>::from(devices).into()) }
    }

    /// Lists every device that could be chosen.
    ///
    /// # Errors
    /// [`Error::Gpu`] if there is no driver.
    pub fn list() -> Result<Vec<Gpu>, Error> {
        Ok(find(&|| false)?.into_iter().flatten().map(|found| found.gpu).collect())
    }

    /// Lists the devices that are chosen.
    ///
    /// # Errors
    /// [`Error::Gpu`] if there is no driver, no GPU, or no device with one of the numbers.
    pub fn chosen(&self) -> Result<Vec<Gpu>, Error> {
        Ok(self.devices(&|| false)?.iter().map(|device| device.gpu().clone()).collect())
    }

    /// Finds the chosen devices without opening them. Returns none if the caller `must_stop` first.
    pub(super) fn devices(&self, must_stop: &dyn Fn() -> bool) -> Result<Arc<[Device]>, Error> {
        if let Some(devices) = self.devices.get() {
            return Ok(Arc::clone(devices));
        }
        let forced = forced_variant()?;
        // A call with no time to count needs no driver, as when a cluster's login node checks a job's flags.
        if must_stop() {
            return Ok(Arc::default());
        }
        let Some(found) = find(must_stop)? else { return Ok(Arc::default()) };
        let devices = self.choose(found)?.into_iter().map(|mut found| {
            found.variants.retain(|&variant| forced.is_none_or(|forced| forced == variant));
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

/// Finds every device. Returns `None` if the caller `must_stop` before the driver has answered.
fn find(must_stop: &dyn Fn() -> bool) -> Result<Option<Vec<Found>>, GpuProblem> {
    let _handlers = SignalHandlers::keep();
    DriverThread::<()>::spawn()?.call(|(), _| gpu::find(), must_stop)
}

fn forced_variant() -> Result<Option<Variant>, Error> {
    let Some(name) = std::env::var_os(VARIANT_VARIABLE).filter(|name| !name.is_empty()) else {
        return Ok(None);
    };
    let unknown =
        |_| Error::Unsupported("QUEENS_GPU_KERNELS can be ptx, subgroups or local-memory");
    name.to_string_lossy().trim().parse().map(Some).map_err(unknown)
}

/// A device that has built a plan's kernels, and computed its known answers correctly.
pub(crate) struct ReadyGpu<'a> {
    pub(crate) device: &'a Device,
    pub(crate) plan: &'a dyn GpuPlan,
    pub(crate) variant: Variant,
}

/// Opens and tests the executor's devices for `plan`, in parallel. It leaves out those that are
/// distrusted, and if the call is stopped, those that are not yet ready.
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
    let mut on_result = |device: &'a Device, result: Result<Build, Halt>| match result {
        Ok(Build { variant, refused }) => {
            for (faster, problem) in refused {
                let gpu = device.gpu().clone();
                options.on_warning.call(&Warning::SlowerKernels(gpu, faster.to_string(), problem));
            }
            ready.push(ReadyGpu { device, plan, variant });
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
        |result, _| result.map_or(Ok(()), |(device, result)| on_result(device, result)),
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
