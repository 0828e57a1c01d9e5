//! One launch of a kernel.
#![allow(unsafe_code)]

use bytemuck::bytes_of;

use super::abi::{
    Buffer, Clearing, Kernel, Matrices, Output, Product, SETS_PER_THREAD, WARP, WORK_GROUP, Window,
};
use crate::base::GpuProblem;
use crate::gpu::{Grid, Queue};

/// The number of counts that a thread of `clear` zeroes, unless that needs too many work-groups.
const COUNTS_PER_THREAD: u32 = 8;
/// The maximum number of work-groups in a launch of `clear`.
const MAX_CLEARING_GROUPS: u32 = 8192;

/// A kernel with its arguments. `nodes` is the number of nodes in the window.
#[derive(Clone, Copy)]
pub(super) enum Launch {
    Clear { colour: usize, clearing: Clearing },
    Grow { nodes: u32, window: Window, output: Output },
    Finish { colour: usize, nodes: u32, window: Window, matrices: Matrices },
    Multiply(Product),
}

impl Launch {
    /// Queues the launch.
    ///
    /// # Safety
    /// Every offset in the arguments must refer to the job, the tables and the limits that the
    /// device currently has.
    pub(super) unsafe fn send(&self, queue: &mut dyn Queue) -> Result<(), GpuProblem> {
        let [status, job, tables, arena] =
            [Buffer::Status, Buffer::Job, Buffer::Tables, Buffer::Arena]
                .map(|buffer| buffer as usize);
        let counts = Buffer::COUNTS.map(|buffer| buffer as usize);
        let warps = |window: &Window, nodes: u32| {
            let lists = window.end_list - window.first_list;
            Grid { group_size: WARP, groups: [lists.div_ceil(window.lists_per_warp).max(1), nodes] }
        };
        let mut send = |kernel: Kernel, structs: &[&[u8]], buffers: &[usize], grid: Grid| {
            // SAFETY: the caller guarantees that the arguments are valid, and each grid covers only
            // the nodes, lists and terms that they describe.
            unsafe { queue.launch(kernel as usize, structs, buffers, grid) }
        };
        match self {
            Launch::Clear { colour, clearing } => {
                let groups = (clearing.end_count - clearing.first_count)
                    .div_ceil(COUNTS_PER_THREAD * WORK_GROUP)
                    .clamp(1, MAX_CLEARING_GROUPS);
                let grid = Grid { group_size: WORK_GROUP, groups: [groups, 1] };
                send(Kernel::Clear, &[bytes_of(clearing)], &[status, counts[*colour]], grid)
            }
            Launch::Grow { nodes, window, output } => {
                let structs = [bytes_of(window), bytes_of(output)];
                let buffers = [status, job, tables, arena, arena];
                send(Kernel::Grow, &structs, &buffers, warps(window, *nodes))
            }
            Launch::Finish { colour, nodes, window, matrices } => {
                let structs = [bytes_of(window), bytes_of(matrices)];
                let buffers = [status, job, tables, arena, counts[*colour]];
                send(Kernel::Finish, &structs, &buffers, warps(window, *nodes))
            }
            Launch::Multiply(product) => {
                let sets = product.end_set - product.first_set;
                let groups =
                    [product.term_count.div_ceil(WORK_GROUP), sets.div_ceil(SETS_PER_THREAD)];
                let grid =
                    Grid { group_size: WORK_GROUP, groups: groups.map(|groups| groups.max(1)) };
                let buffers = [status, job, counts[0], counts[1]];
                send(Kernel::Multiply, &[bytes_of(product)], &buffers, grid)
            }
        }
    }
}
