//! Backtracking on a vector of boards at a time, with no branch for any one board.
//!
//! Each row has a stack of the boards that wait for a queen there.
//!
//! ```text
//! take a batch from the deepest stack that has one, and for each vector of it:
//!     put a queen on the lowest untried square of each board
//!     push the children whose next few rows all have a free square on the next row's stack
//!     put back the boards that have squares left to try
//! ```
#![allow(unsafe_code)]

use crate::base::MAX_COUNT_N;
use crate::count::{Halt, Stop};
use crate::simd::{Backend, Kernel, Vector, vectorised};

/// Boards in a batch. More share the cost of choosing a stack; fewer keep the stacks in L1.
const BATCH: usize = 128;
/// A stack is pushed to only while it has less than a batch, and a push writes a whole vector.
const CAPACITY: usize = 2 * BATCH + 16;
/// Rows of a child that must have a free square. Each more costs every board, and drops fewer.
const LOOKAHEAD: usize = 3;

/// The boards that wait for a queen in one row, a bit for each column.
#[derive(Clone)]
#[repr(C, align(64))]
struct Stack {
    /// Free columns, the squares attacked along each diagonal, and the untried squares.
    fields: [[u32; CAPACITY]; 4],
    len: usize,
}

/// A stack for each row.
pub(super) struct Stacks(Vec<Stack>);

impl Default for Stacks {
    fn default() -> Self {
        Self(vec![Stack { fields: [[0; CAPACITY]; 4], len: 0 }; MAX_COUNT_N as usize])
    }
}

/// Counts the ways to put a peaceful queen on one of the `allowed` squares of each row.
pub(super) struct Search<'a> {
    pub(super) stacks: &'a mut Stacks,
    pub(super) allowed: &'a [u32],
    pub(super) stop: &'a Stop,
}

impl Kernel for Search<'_> {
    type Output = Result<u128, Halt>;

    fn run<B: Backend>(self, backend: B) -> Self::Output {
        let Self { stacks: Stacks(stacks), allowed, stop } = self;
        let n = allowed.len();
        if n < 2 {
            return Ok(allowed.first().map_or(1, |row| row.count_ones().into()));
        }
        stacks.iter_mut().for_each(|stack| stack.len = 0);
        for (field, value) in
            stacks[0].fields.iter_mut().zip([u32::MAX >> (32 - n), 0, 0, allowed[0]])
        {
            field[0] = value;
        }
        stacks[0].len = usize::from(allowed[0] != 0);

        vectorised!(backend, {
            // The stacks above `first` are empty for good, so it cannot wait for a full batch.
            let (mut first, mut row, mut total) = (0, 0, 0);
            while first < n - 1 {
                stop.check()?;
                let Some([parents, children]) = stacks[row..].first_chunk_mut() else { break };
                match n - 1 - row {
                    1 => step::<B, 1>(backend, parents, children, &allowed[row + 1..]),
                    2 => step::<B, 2>(backend, parents, children, &allowed[row + 1..]),
                    _ => step::<B, LOOKAHEAD>(backend, parents, children, &allowed[row + 1..]),
                }
                if row == n - 2 {
                    // A board with a free square in the last row is one solution.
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

/// Tries one square on each of the top batch of `parents`. `allowed` starts at the children's row.
#[inline(always)]
fn step<B: Backend, const ROWS: usize>(
    backend: B,
    parents: &mut Stack,
    children: &mut Stack,
    allowed: &[u32],
) {
    let (start, end) = (parents.len.saturating_sub(BATCH), parents.len);
    assert!(end < 2 * BATCH && children.len < BATCH);
    // The ints of a last, partial vector have no free column and nothing to try.
    for field in [0, 3] {
        backend.splat(0).store(&mut parents.fields[field][end..]);
    }
    let mut masks = [backend.splat(0); ROWS];
    for (mask, &row) in masks.iter_mut().zip(allowed) {
        *mask = backend.splat(row);
    }
    let one = backend.splat(1);
    let (from, to) =
        (parents.fields.as_mut_ptr().cast::<u32>(), children.fields.as_mut_ptr().cast::<u32>());
    let (mut kept, mut pushed) = (start, children.len);

    for at in (start..end).step_by(B::U32S) {
        debug_assert!(at.max(pushed).max(kept) + B::U32S <= CAPACITY);
        // SAFETY: `at` is below `end`, which leaves a vector's room in each field.
        let [free, left, right, untried] = unsafe { read(backend, from.add(at)) };
        let rest = untried & untried.sub_u32(one);
        let queen = untried ^ rest;
        let child = [free ^ queen, (left | queen).shl_u32(), (right | queen).shr_u32()];

        let (mut open, [_, mut far_left, mut far_right]) = (masks, child);
        for open in &mut open {
            *open = (*open & child[0]).and_not(far_left | far_right);
            (far_left, far_right) = (far_left.shl_u32(), far_right.shr_u32());
        }
        let alive = Vector::nonzero_mask_u32(open);
        // SAFETY: `pushed` is below two batches, and `kept` is at most `at`.
        unsafe {
            pushed += write(to.add(pushed), [child[0], child[1], child[2], open[0]], alive);
            kept +=
                write(from.add(kept), [free, left, right, rest], Vector::nonzero_mask_u32([rest]));
        }
    }
    (parents.len, children.len) = (kept, pushed);
}

/// A vector of each field.
///
/// # Safety
/// `first` must point into the first field of a [`Stack`], with room for a vector.
#[inline(always)]
unsafe fn read<B: Backend>(backend: B, first: *const u32) -> [B::Vector; 4] {
    let mut fields = [backend.splat(0); 4];
    for (number, field) in fields.iter_mut().enumerate() {
        // SAFETY: the fields are `CAPACITY` apart, so each has the same room.
        *field = unsafe { backend.read(first.add(number * CAPACITY)) };
    }
    fields
}

/// Writes the selected boards, and says how many they are.
///
/// # Safety
/// As for [`read`].
#[inline(always)]
unsafe fn write<V: Vector>(first: *mut u32, fields: [V; 4], selection: u32) -> usize {
    for (number, field) in fields.into_iter().enumerate() {
        // SAFETY: the fields are `CAPACITY` apart, so each has the same room.
        unsafe { field.compress_u32(selection).write(first.add(number * CAPACITY)) };
    }
    selection.count_ones() as usize
}
