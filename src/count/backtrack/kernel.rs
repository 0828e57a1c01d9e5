//! The optimised backtracking kernel. It advances a vector of boards at a time, with no branch for
//! any one board.
//!
//! Each row has a stack of the boards whose next queen goes in that row.
//!
//! ```text
//! while any stack has boards:
//!     take a batch from the deepest stack that has a whole one, or else from the first with any
//!     for each vector of boards in the batch:
//!         put a queen on the lowest untried square of each board
//!         push each child that has a free square in each of its next few rows onto the next stack
//!         put back the boards that still have untried squares
//! ```
#![allow(unsafe_code)]

use crate::base::MAX_COUNT_N;
use crate::count::{Halt, Stop};
use crate::simd::{Backend, InstructionSet, Kernel, Vector, vectorised};

/// The number of boards in a batch. More boards share the cost of choosing a stack, and fewer keep
/// the stacks in the L1 cache.
const BATCH: usize = 128;
/// The capacity of a stack. A step adds at most a batch to a stack that holds less than a batch,
/// and it writes whole vectors of up to 16 boards.
const CAPACITY: usize = 2 * BATCH + 16;
/// The number of rows in which a child must have a free square to be kept. Each further row costs
/// time for every board, and prunes fewer boards than the row before it.
const LOOKAHEAD: usize = 3;

/// The index of the free columns in [`Stack::fields`].
const FREE: usize = 0;
/// The index of the untried squares in [`Stack::fields`].
const UNTRIED: usize = 3;

/// The boards whose next queen goes in one row. A board is four masks with a bit for each column.
#[derive(Clone)]
#[repr(C, align(64))]
struct Stack {
    /// An array for each mask: the free columns, the squares of the row that are attacked along
    /// each of the two diagonals, and the squares of the row that have not been tried.
    fields: [[u32; CAPACITY]; 4],
    len: usize,
}

/// Runs the kernel on one instruction set, and keeps its stacks from one count to the next.
pub(super) struct Counter {
    instruction_set: InstructionSet,
    stacks: Vec<Stack>,
}

impl Counter {
    pub(super) fn new(instruction_set: InstructionSet) -> Self {
        let empty = Stack { fields: [[0; CAPACITY]; 4], len: 0 };
        Self { instruction_set, stacks: vec![empty; MAX_COUNT_N as usize] }
    }

    /// Counts the ways to put non-attacking queens on the `allowed` squares, one in each row.
    /// `allowed` has a mask of columns for each row of the board.
    pub(super) fn count(&mut self, allowed: &[u32], stop: &Stop) -> Result<u128, Halt> {
        self.instruction_set.dispatch(Search { stacks: &mut self.stacks, allowed, stop })
    }
}

/// The arguments of [`Counter::count`], as a kernel that is compiled for each instruction set.
struct Search<'a> {
    stacks: &'a mut Vec<Stack>,
    allowed: &'a [u32],
    stop: &'a Stop,
}

impl Kernel for Search<'_> {
    type Output = Result<u128, Halt>;

    fn run<B: Backend>(self, backend: B) -> Self::Output {
        let Self { stacks, allowed, stop } = self;
        let n = allowed.len();
        if n < 2 {
            return Ok(allowed.first().map_or(1, |row| row.count_ones().into()));
        }
        for stack in stacks.iter_mut() {
            stack.len = 0;
        }
        let empty_board = [u32::MAX >> (32 - n), 0, 0, allowed[0]];
        for (field, value) in stacks[0].fields.iter_mut().zip(empty_board) {
            field[0] = value;
        }
        stacks[0].len = usize::from(allowed[0] != 0);

        vectorised!(backend, {
            // The stacks before `first` are empty and stay empty, so the stack at `first` gets no
            // more boards and must be taken even if it has less than a batch.
            let mut first = 0;
            let mut row = 0;
            let mut total = 0;
            while first < n - 1 {
                stop.check()?;
                let Some([parents, children]) = stacks[row..].first_chunk_mut() else { break };
                match n - 1 - row {
                    1 => step::<B, 1>(backend, parents, children, &allowed[row + 1..]),
                    2 => step::<B, 2>(backend, parents, children, &allowed[row + 1..]),
                    _ => step::<B, LOOKAHEAD>(backend, parents, children, &allowed[row + 1..]),
                }
                if row == n - 2 {
                    // A board with a free square in the last row has exactly one solution.
                    total += std::mem::take(&mut children.len) as u128;
                }
                row += 1;
                while row > first && stacks[row].len < BATCH {
                    row -= 1;
                }
                while row == first && first < n - 1 && stacks[first].len == 0 {
                    first += 1;
                    row = first;
                }
            }
            Ok(total)
        })
    }
}

/// Tries one square on each board in the top batch of `parents`, and pushes the children that have
/// a free square in each of their next `ROWS` rows. `allowed` starts at the children's row.
#[inline(always)]
fn step<B: Backend, const ROWS: usize>(
    backend: B,
    parents: &mut Stack,
    children: &mut Stack,
    allowed: &[u32],
) {
    let start = parents.len.saturating_sub(BATCH);
    let end = parents.len;
    assert!(end < 2 * BATCH && children.len < BATCH);
    // The last vector may reach past `end`. Its excess elements get no free column and no untried
    // square, so they are neither pushed nor kept.
    for field in [FREE, UNTRIED] {
        backend.splat(0).store(&mut parents.fields[field][end..]);
    }
    let mut masks = [backend.splat(0); ROWS];
    for (mask, &row) in masks.iter_mut().zip(allowed) {
        *mask = backend.splat(row);
    }
    let one = backend.splat(1);
    let from = parents.fields.as_mut_ptr().cast::<u32>();
    let to = children.fields.as_mut_ptr().cast::<u32>();
    let mut kept = start;
    let mut pushed = children.len;

    for at in (start..end).step_by(B::U32S) {
        debug_assert!(at + B::U32S <= CAPACITY);
        // SAFETY: `at` is below `end`, which the assertion above showed to be below two batches.
        // Each field has space for a vector beyond that.
        let [free, left, right, untried] = unsafe { read_boards(backend, from.add(at)) };
        let rest = untried & untried.sub_u32(one);
        let queen = untried ^ rest;
        let child = [free ^ queen, (left | queen).shl_u32(), (right | queen).shr_u32()];

        let (mut open, [_, mut far_left, mut far_right]) = (masks, child);
        for open in &mut open {
            *open = (*open & child[0]).and_not(far_left | far_right);
            (far_left, far_right) = (far_left.shl_u32(), far_right.shr_u32());
        }
        let alive = Vector::nonzero_mask_u32(open);
        debug_assert!(pushed + B::U32S <= CAPACITY && kept + B::U32S <= CAPACITY);
        // SAFETY: `pushed` starts below a batch and grows by at most a batch in this loop, and
        // `kept` is at most `at`. So both are below two batches.
        unsafe {
            pushed += write_boards(to.add(pushed), [child[0], child[1], child[2], open[0]], alive);
            kept += write_boards(
                from.add(kept),
                [free, left, right, rest],
                Vector::nonzero_mask_u32([rest]),
            );
        }
    }
    parents.len = kept;
    children.len = pushed;
}

/// Reads a vector from each field of a stack.
///
/// # Safety
/// `first` must be derived from a pointer to all the fields of a [`Stack`]. It must point into the
/// first field, at least a vector before that field's end.
#[inline(always)]
unsafe fn read_boards<B: Backend>(backend: B, first: *const u32) -> [B::Vector; 4] {
    let mut fields = [backend.splat(0); 4];
    for (number, field) in fields.iter_mut().enumerate() {
        // SAFETY: The fields are `CAPACITY` apart, so the space that the caller guarantees in the
        // first field exists in every field.
        *field = unsafe { backend.read(first.add(number * CAPACITY)) };
    }
    fields
}

/// Writes the boards that `mask` selects to each field of a stack. Returns their number.
///
/// # Safety
/// `first` must be derived from a mutable pointer to all the fields of a [`Stack`]. It must point
/// into the first field, at least a vector before that field's end.
#[inline(always)]
unsafe fn write_boards<V: Vector>(first: *mut u32, fields: [V; 4], mask: u32) -> usize {
    for (number, field) in fields.into_iter().enumerate() {
        // SAFETY: The fields are `CAPACITY` apart, so the space that the caller guarantees in the
        // first field exists in every field.
        unsafe { field.compress_u32(mask).write(first.add(number * CAPACITY)) };
    }
    mask.count_ones() as usize
}
