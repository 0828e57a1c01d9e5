//! Finding OpenCL devices and calling their drivers. This module is independent of what the kernels
//! compute.

mod driver_thread;
#[cfg(feature = "gpu")]
mod opencl;
mod queue;
mod signals;

use strum::{Display, EnumString};

pub(crate) use self::driver_thread::{Caller, DriverThread};
pub(crate) use self::queue::{Grid, Queue, REPORT_WORDS, REPORTS_IN_FLIGHT};
pub(crate) use self::signals::SignalHandlers;
use crate::base::{Gpu, GpuProblem};

/// A variant of the kernels. The variants differ in how the threads of a warp exchange data, and
/// all give the same results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub(crate) enum Variant {
    /// Uses NVIDIA's own instructions, as inline PTX.
    Ptx,
    /// Uses the extensions `cl_khr_subgroup_ballot` and `cl_khr_subgroup_shuffle`.
    Subgroups,
    /// Uses local memory, which every device has.
    LocalMemory,
}

/// A function that creates a command queue on one device.
pub(crate) type Connect = Box<dyn Fn() -> Result<Box<dyn Queue>, GpuProblem> + Send + Sync>;

/// A device as its driver describes it.
pub(crate) struct Found {
    pub(crate) gpu: Gpu,
    /// The size in bytes of the largest buffer that the device allows.
    pub(crate) largest_buffer: u64,
    /// Whether the device shares the host's memory.
    pub(crate) shares_memory: bool,
    /// Whether an earlier driver offers the same card.
    pub(crate) is_duplicate: bool,
    /// The variants of the kernels that the device claims to support, the fastest first.
    pub(crate) variants: Vec<Variant>,
    pub(crate) connect: Connect,
}

/// Loads the drivers and lists their devices. Like any call to a driver, this may never return.
pub(crate) fn find() -> Result<Vec<Found>, GpuProblem> {
    #[cfg(feature = "gpu")]
    return opencl::find();
    #[cfg(not(feature = "gpu"))]
    Err(GpuProblem::NotBuilt)
}
