//! What the kernels' host code needs of a device.
#![allow(unsafe_code)]

use std::ffi::CStr;

use super::Form;
use crate::base::GpuProblem;

/// A report has so many words.
pub(crate) const REPORT_WORDS: usize = 8;
/// So many reports may be awaited at once.
pub(crate) const REPORTS_IN_FLIGHT: usize = 3;

/// The threads of a launch.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "gpu"), allow(dead_code, reason = "only a driver reads it"))]
pub(crate) struct Grid {
    /// The threads of a work-group, which all lie along the first dimension.
    pub(crate) group_size: u32,
    /// The work-groups along each dimension. Neither is 0.
    pub(crate) groups: [u32; 2],
}

/// One device's commands, which it carries out in order. Its kernels and its buffers go by their numbers, and
/// buffers are measured in 32-bit words.
pub(crate) trait Queue {
    /// Compiles `source` with the macro of `form` defined. Its `kernels` take the place of any others.
    fn build(&mut self, source: &str, form: Form, kernels: &[&CStr]) -> Result<(), GpuProblem>;

    /// Gives `buffer` so many `words` of unspecified content, in place of any that it had.
    fn allocate(&mut self, buffer: usize, words: usize) -> Result<(), GpuProblem>;

    /// Waits for the earlier commands, and writes `words` to `buffer` from the word `start` on.
    fn write(&mut self, buffer: usize, start: usize, words: &[u32]) -> Result<(), GpuProblem>;

    /// Queues a kernel, whose arguments are `structs` and then `buffers`.
    ///
    /// # Safety
    /// With those arguments and that grid, the kernel must stay within its buffers. A device may be the CPU,
    /// where they are this process's own memory.
    unsafe fn launch(
        &mut self,
        kernel: usize,
        structs: &[&[u8]],
        buffers: &[usize],
        grid: Grid,
    ) -> Result<(), GpuProblem>;

    /// Starts the commands so far, and asks for a *report* after them: the first words of `buffer`.
    fn request_report(&mut self, buffer: usize) -> Result<(), GpuProblem>;

    /// Takes the earliest report that was asked for, if it has arrived. It never waits, since some drivers keep
    /// a core busy while they do.
    fn take_report(&mut self) -> Result<Option<[u32; REPORT_WORDS]>, GpuProblem>;
}
