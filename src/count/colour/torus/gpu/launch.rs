//! One launch of a kernel.
#![allow(unsafe_code)]

use bytemuck::bytes_of;

use super::abi::{
    Buffer, Clearing, GROUP, Kernel, Matrices, Product, Room, SETS_PER_THREAD, WARP, Window,
};
use crate::base::GpuProblem;
use crate::gpu::{Grid, Queue};

/// A thread of `clear` takes about so many counts,
const COUNTS_PER_THREAD: u32 = 8;
/// in at most so many work-groups.
const MOST_CLEARING_GROUPS: u32 = 8192;

/// A kernel with its arguments.
#[derive(Clone, Copy)]
pub(super) enum Launch {
    Clear { colour: usize, clearing: Clearing },
    Grow { nodes: u32, window: Window, room: Room },
    Finish { colour: usize, nodes: u32, window: Window, matrices: Matrices },
    Multiply(Product),
}

impl Launch {
    /// Queues it.
    ///
    /// # Safety
    /// Every position in its arguments must be of the job, the tables and the limits that the device has now.
    pub(super) unsafe fn send(&self, queue: &mut dyn Queue) -> Result<(), GpuProblem> {
        let [status, plan, tables, arena] =
            [Buffer::Status, Buffer::Plan, Buffer::Tables, Buffer::Arena]
                .map(|buffer| buffer as usize);
        let counts = Buffer::COUNTS.map(|buffer| buffer as usize);
        let warps = |window: &Window, nodes: u32| {
            let lists = window.end_list - window.first_list;
            Grid { group_size: WARP, groups: [lists.div_ceil(window.lists_per_warp).max(1), nodes] }
        };
        let mut send = |kernel: Kernel, structs: &[&[u8]], buffers: &[usize], grid: Grid| {
            // SAFETY: the caller vouches for the arguments, and each grid covers no more than they name.
            unsafe { queue.launch(kernel as usize, structs, buffers, grid) }
        };
        match self {
            Launch::Clear { colour, clearing } => {
                let groups = (clearing.end_count - clearing.first_count)
                    .div_ceil(COUNTS_PER_THREAD * GROUP)
                    .clamp(1, MOST_CLEARING_GROUPS);
                let grid = Grid { group_size: GROUP, groups: [groups, 1] };
                send(Kernel::Clear, &[bytes_of(clearing)], &[status, counts[*colour]], grid)
            }
            Launch::Grow { nodes, window, room } => {
                let buffers = [status, plan, tables, arena, arena];
                send(
                    Kernel::Grow,
                    &[bytes_of(window), bytes_of(room)],
                    &buffers,
                    warps(window, *nodes),
                )
            }
            Launch::Finish { colour, nodes, window, matrices } => {
                let buffers = [status, plan, tables, arena, counts[*colour]];
                send(
                    Kernel::Finish,
                    &[bytes_of(window), bytes_of(matrices)],
                    &buffers,
                    warps(window, *nodes),
                )
            }
            Launch::Multiply(product) => {
                let sets = product.end_set - product.first_set;
                let groups = [product.term_count.div_ceil(GROUP), sets.div_ceil(SETS_PER_THREAD)];
                let grid = Grid { group_size: GROUP, groups: groups.map(|groups| groups.max(1)) };
                send(
                    Kernel::Multiply,
                    &[bytes_of(product)],
                    &[status, plan, counts[0], counts[1]],
                    grid,
                )
            }
        }
    }
}
