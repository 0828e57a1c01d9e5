//! The interface through which the host code uses a device. Tests implement it with a mock.
#![allow(unsafe_code)]

use std::ffi::CStr;

use super::Variant;
use crate::base::GpuProblem;

/// The size of a [report](Queue::request_report), in words.
pub(crate) const REPORT_WORDS: usize = 8;
/// The maximum number of reports that have been requested but not yet taken.
pub(crate) const REPORTS_IN_FLIGHT: usize = 3;

/// The arrangement of the threads of a launch.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "gpu"), allow(dead_code, reason = "only a driver reads it"))]
pub(crate) struct Grid {
    /// The number of threads in a work-group, all of which lie along the first dimension.
    pub(crate) group_size: u32,
    /// The number of work-groups along each dimension. Neither number may be 0.
    pub(crate) groups: [u32; 2],
}

/// A queue of commands, which one device executes in order. Kernels and buffers are identified by
/// index, and buffers are measured in 32-bit words.
pub(crate) trait Queue {
    /// Compiles `source` with the macro of one variant defined. The named `kernels` replace any
    /// earlier ones.
    fn build(
        &mut self,
        source: &str,
        variant: Variant,
        kernels: &[&CStr],
    ) -> Result<(), GpuProblem>;

    /// Replaces `buffer` with a new one of `words` words, whose contents are unspecified.
    fn allocate(&mut self, buffer: usize, words: usize) -> Result<(), GpuProblem>;

    /// Waits for the earlier commands, and writes `words` to `buffer` at the offset `start`.
    fn write(&mut self, buffer: usize, start: usize, words: &[u32]) -> Result<(), GpuProblem>;

    /// Queues a kernel, whose arguments are `structs` followed by `buffers`.
    ///
    /// # Safety
    /// With these arguments and this grid, the kernel must stay within its buffers. The device may
    /// be the CPU, in which case the buffers are this process's own memory.
    unsafe fn launch(
        &mut self,
        kernel: usize,
        structs: &[&[u8]],
        buffers: &[usize],
        grid: Grid,
    ) -> Result<(), GpuProblem>;

    /// Starts the queued commands, and requests a *report*: a copy of the first words of `buffer`,
    /// made once those commands have finished.
    fn request_report(&mut self, buffer: usize) -> Result<(), GpuProblem>;

    /// Returns the earliest requested report, if it has arrived. This never blocks, because some
    /// drivers keep a CPU core busy while they wait.
    fn take_report(&mut self) -> Result<Option<[u32; REPORT_WORDS]>, GpuProblem>;
}
