//! Finding OpenCL devices and talking to their drivers. Nothing here knows what the kernels compute.

mod driver_thread;
#[cfg(feature = "gpu")]
mod opencl;
mod queue;
mod signals;

use strum::{Display, EnumString};

pub(crate) use self::driver_thread::{Call, DriverThread};
pub(crate) use self::queue::{Grid, Queue, REPORT_WORDS, REPORTS_IN_FLIGHT};
pub(crate) use self::signals::SignalHandlers;
use crate::base::{Gpu, GpuProblem};

/// How the threads of a kernel pass words to one another. It never changes a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub(crate) enum Form {
    /// By NVIDIA's own instructions.
    Ptx,
    /// By the extensions `cl_khr_subgroup_ballot` and `cl_khr_subgroup_shuffle`.
    Subgroups,
    /// Through local memory, which every device can.
    LocalMemory,
}

/// Makes a queue on one device.
pub(crate) type Connect = Box<dyn Fn() -> Result<Box<dyn Queue>, GpuProblem> + Send + Sync>;

/// A device as its driver describes it.
pub(crate) struct Found {
    pub(crate) gpu: Gpu,
    /// The bytes of the largest buffer that it allows.
    pub(crate) largest_buffer: u64,
    /// Whether its memory is the host's.
    pub(crate) shares_memory: bool,
    /// Whether it is a card that an earlier driver offers too.
    pub(crate) is_duplicate: bool,
    /// The forms that it should be able to run, the fastest first.
    pub(crate) forms: Vec<Form>,
    pub(crate) connect: Connect,
}

/// Loads the drivers, and lists their devices. Like any call to a driver, it may never return.
pub(crate) fn find() -> Result<Vec<Found>, GpuProblem> {
    #[cfg(feature = "gpu")]
    return opencl::find();
    #[cfg(not(feature = "gpu"))]
    Err(GpuProblem::NotBuilt)
}
