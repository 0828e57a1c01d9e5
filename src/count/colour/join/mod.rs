//! The core join, which counts one colour's placements for one indexed group, for each row set of
//! some stars, and for every set of streamed columns.
//!
//! A core is a non-attacking placement of the indexed queens and of the queens on a star's hub. Only
//! its diagonals and its set of columns matter to later queens, so all orders of those columns share
//! one list.
//!
//! ```text
//! list[{}] = the indexed group
//! for each row of the hub:
//!     make the list of each set that has one more column       (level.rs, strides.rs, filter.rs)
//! for each list of cores, as soon as it is made:
//!     transpose it, and add the last two queens                (bit_slices.rs, pairs.rs)
//! ```
//!
//! The result is one *matrix* of counts for each [`Block`] of lanes. A matrix has a line for each
//! complete set of streamed columns, and a line is one vector with a `u16` for each lane.
//!
//! Stars whose hubs start with the same rows share the levels of those rows. `docs/methods.md` works
//! through an example.
#![allow(unsafe_code)]

mod bit_slices;
mod branching;
mod filter;
mod lanes;
mod level;
mod pairs;
mod strides;

use std::ops::Range;

use self::bit_slices::{BitSlices, core_alignment};
use self::branching::Branching;
pub(super) use self::lanes::{Block, LANES_PER_128_BITS, PackedPass};
use self::level::{Level, NextRow, queens_of_row};
use self::pairs::{Batch, BlockTables};
use self::strides::stride;
use super::lattice::{Lattice, Lattices};
use super::limits::Limits;
use super::lines::members;
use crate::count::{Halt, Stop};
use crate::simd::{Aligned, Backend};

/// The streamed side of a join: the rows and columns that are combined with the indexed group.
#[derive(Clone, Copy)]
pub(super) struct Stream<'a> {
    pub(super) n: u32,
    /// The sets of streamed columns.
    pub(super) lattice: &'a Lattice,
    /// The position on the board of the lattice's column 0. Its column c is at `first_column + 2c`.
    pub(super) first_column: u32,
    /// The streamed rows, as passes that are sorted by their hubs.
    pub(super) passes: &'a [&'a PackedPass<'a>],
    pub(super) stop: &'a Stop,
}

impl Stream<'_> {
    /// Returns the number of `u16` elements in the matrix of one block, including its waste line.
    fn matrix_len<B: Backend>(&self) -> usize {
        (self.lattice.lines + 1) * B::U16S
    }

    /// Returns the size in bytes of the matrices of all the blocks of `pass`.
    pub(super) fn matrix_bytes<B: Backend>(&self, pass: &PackedPass<'_>) -> usize {
        size_of::<u16>() * pass.blocks.len() * self.matrix_len::<B>()
    }

    /// Returns the number of blocks in all the passes.
    fn block_count(&self) -> usize {
        self.passes.iter().map(|pass| pass.blocks.len()).sum()
    }
}

/// The state of the core join. Its buffers are reused from one join to the next.
#[derive(Default)]
pub(super) struct Join {
    limits: Limits,
    /// The indexed group, followed by a scratch level that is used while the group is made.
    group: [Level; 2],
    /// The number of queens in each placement of the indexed group.
    indexed_queens: u32,
    /// The level for each number of streamed queens. The last level holds only one batch of cores.
    levels: Vec<Level>,
    /// For each level, the numbers of the column sets that are in the current branch.
    branch: Vec<Vec<u16>>,
    /// The current batch of cores, transposed.
    slices: BitSlices,
    /// The lookup tables of each block of the stream.
    tables: Vec<BlockTables>,
    /// The matrix of each block of the stream, one after another.
    matrices: Aligned<u16>,
}

impl Join {
    pub(super) fn new(limits: Limits) -> Self {
        Self { limits, ..Self::default() }
    }

    /// Returns the approximate size of the buffers in bytes.
    pub(super) fn footprint(&self) -> usize {
        let levels = self.levels.iter().map(|level| 2 * size_of_val(&*level.diagonals[0]));
        levels.sum::<usize>() + size_of_val(&*self.matrices)
    }

    /// Makes the indexed group, which is every non-attacking placement on `rows` and `columns`, and
    /// returns its number of placements.
    pub(super) fn index<B: Backend>(
        &mut self,
        backend: B,
        lattices: &Lattices,
        rows: u64,
        columns: u64,
    ) -> usize {
        self.indexed_queens = rows.count_ones();
        let lattice = lattices.full(self.indexed_queens);
        self.select_branch(lattice, 0, 1..lattice.depth() + 1);
        self.group[0].set_to_empty_board::<B>();
        for (size, row) in (1..).zip(members(rows)) {
            let [from, to] = &mut self.group;
            let next_row = NextRow {
                from,
                sets: &lattice.by_size[size],
                queens: &queens_of_row(row, members(columns)),
                root: 0,
                alignment: stride::<B>(),
                batch_strides: self.limits.batch_strides,
            };
            // SAFETY: The previous iteration made `from` with the list of every set of `size - 1`
            // columns, aligned to strides. Before the first, `from` has the list of the empty set.
            unsafe { to.grow(backend, &next_row, &self.branch[size]) };
            self.group.swap(0, 1);
        }
        self.group[0].spans[0].len as usize
    }

    /// Counts the ways to extend the placements `part` of the indexed group over `stream`.
    ///
    /// Returns the matrix of each block of the stream, in order and without its waste line. The
    /// counts saturate at `u16::MAX`.
    pub(super) fn count<B: Backend>(
        &mut self,
        backend: B,
        stream: Stream<'_>,
        part: Range<usize>,
    ) -> Result<impl Iterator<Item = &[u16]> + Clone, Halt> {
        let Stream { n, lattice, passes, .. } = stream;
        let block_count = stream.block_count();
        self.tables.resize(self.tables.len().max(block_count), BlockTables::default());
        let blocks = passes.iter().flat_map(|pass| &pass.blocks);
        for (tables, block) in self.tables.iter_mut().zip(blocks) {
            tables.prepare(backend, block, stream.first_column, lattice.columns);
        }
        let matrix_len = stream.matrix_len::<B>();
        self.matrices.grow_to(block_count * matrix_len);
        self.matrices[..block_count * matrix_len].fill(0);
        self.levels.resize_with(self.levels.len().max(lattice.depth() + 1), Level::default);

        let Branching { root_size, parts } =
            Branching::new(n, lattice, part.len(), self.indexed_queens, self.limits.level_bytes);
        self.select_branch(lattice, 0, 0..root_size + 1);
        let boundary = |number: usize| part.start + number * part.len() / parts;
        for number in 0..parts {
            let placements = boundary(number)..boundary(number + 1);
            self.levels[0].set_to_part_of::<B>(&self.group[0], placements);
            let start = Position { size: 0, root: Root::ChosenAt(root_size), first_block: 0 };
            // SAFETY: Level 0 has just been given the list of its only set, the empty set, and the
            // branch has every set up to the size of the root.
            unsafe { self.descend(backend, stream, start) }?;
        }
        let matrices = self.matrices[..block_count * matrix_len].chunks(matrix_len);
        Ok(matrices.map(move |matrix| &matrix[..matrix_len - B::U16S]))
    }

    /// At each of `sizes`, makes the branch consist of the sets that contain all columns of `root`.
    fn select_branch(&mut self, lattice: &Lattice, root: u32, sizes: Range<usize>) {
        self.branch.resize(self.branch.len().max(sizes.end), Vec::new());
        for size in sizes {
            let sets = &lattice.by_size[size].sets;
            let chosen = &mut self.branch[size];
            chosen.clear();
            chosen.extend(0..sets.len() as u16);
            if root != 0 {
                chosen.retain(|&number| sets[usize::from(number)] & root == root);
            }
        }
    }

    /// Makes all the levels after level `position.size`, which every pass of `stream` shares, and
    /// adds the resulting counts to the matrices of those passes.
    ///
    /// # Safety
    /// Level `position.size` must have been made on this back end, aligned to strides, with the list
    /// of every set that the branch has at that size. The branch must have every set up to the size
    /// of the root and, once the root is chosen, exactly the larger sets that contain the root.
    unsafe fn descend<B: Backend>(
        &mut self,
        backend: B,
        stream: Stream<'_>,
        position: Position,
    ) -> Result<(), Halt> {
        let lattice = stream.lattice;
        let size = position.size;
        let root = match position.root {
            Root::ChosenAt(root_size) if root_size == size => {
                for &root in &lattice.by_size[size].sets {
                    self.select_branch(lattice, root, size + 1..lattice.depth() + 1);
                    let position = Position { root: Root::Columns(root), ..position };
                    // SAFETY: The level is unchanged, and the branch has been selected for `root`.
                    unsafe { self.descend(backend, stream, position) }?;
                }
                return Ok(());
            }
            Root::ChosenAt(_) => 0,
            Root::Columns(root) => root,
        };
        if lattice.depth() == 0 {
            // SAFETY: Level 0 is the last, and has the list of its only set. It is aligned to
            // strides, which are multiples of the alignment of cores.
            unsafe { self.count_cores(backend, stream, 0..1, position.first_block) };
            return Ok(());
        }

        let mut next = Position { size: size + 1, ..position };
        let is_last = next.size == lattice.depth();
        let alignment = if is_last { core_alignment::<B>() } else { stride::<B>() };
        for passes in stream.passes.chunk_by(|a, b| a.hub[size] == b.hub[size]) {
            let stream = Stream { passes, ..stream };
            let columns = (0..lattice.columns).map(|at| stream.first_column + 2 * at);
            let queens = &queens_of_row(passes[0].hub[size].into(), columns);
            // An inner level is made whole, in one iteration. The last level is made and counted a
            // batch at a time, so that its cores are still in the cache when they are counted.
            let mut done = 0;
            while done < self.branch[next.size].len() {
                stream.stop.check()?;
                let (earlier, later) = self.levels.split_at_mut(next.size);
                let next_row = NextRow {
                    from: &earlier[size],
                    sets: &lattice.by_size[next.size],
                    queens,
                    root,
                    alignment,
                    batch_strides: self.limits.batch_strides,
                };
                let numbers = &self.branch[next.size][done..];
                if !is_last {
                    // SAFETY: Removing a column outside the root from a set of the branch gives
                    // another set of the branch, whose list the caller guarantees in `from`.
                    unsafe { later[0].grow(backend, &next_row, numbers) };
                    // SAFETY: The next level now has every set of the branch, aligned to strides.
                    unsafe { self.descend(backend, stream, next) }?;
                    break;
                }
                later[0].clear();
                // SAFETY: Removing a column outside the root from a set of the branch gives another
                // set of the branch, whose list the caller guarantees in `from`.
                let made = unsafe { later[0].add_batch(backend, &next_row, numbers) };
                // SAFETY: The last level now has the lists of these sets, aligned for cores.
                unsafe { self.count_cores(backend, stream, done..done + made, next.first_block) };
                done += made;
            }
            next.first_block += stream.block_count();
        }
        Ok(())
    }

    /// Completes the cores of the last level, and adds their counts to the matrices of the blocks of
    /// `stream`, which are numbered from `first_block`. `sets` is a range of the branch's last sets.
    ///
    /// # Safety
    /// The last level must have been made on this back end with the list of each of `sets`, aligned
    /// to a multiple of [`core_alignment`].
    unsafe fn count_cores<B: Backend>(
        &mut self,
        backend: B,
        stream: Stream<'_>,
        sets: Range<usize>,
        first_block: usize,
    ) {
        let lattice = stream.lattice;
        let cores = &self.levels[lattice.depth()];
        let sets = &self.branch[lattice.depth()][sets];
        self.slices.transpose(backend, cores);
        let batch =
            Batch { lattice, sets, cores, slices: &self.slices, vectors: self.limits.vectors };
        let matrix_len = stream.matrix_len::<B>();
        for block in first_block..first_block + stream.block_count() {
            let matrix = &mut self.matrices[block * matrix_len..][..matrix_len];
            if lattice.has_pairs() {
                // SAFETY: The caller guarantees the lists, and they have just been transposed.
                unsafe { batch.add_pairs(backend, &self.tables[block], matrix) };
                continue;
            }
            // With fewer than two streamed queens, a core is already a complete placement, and the
            // block has only one lane.
            for set in sets.iter().copied().map(usize::from) {
                let ways = u16::try_from(cores.spans[set].len).unwrap_or(u16::MAX);
                matrix[set * B::U16S] = matrix[set * B::U16S].saturating_add(ways);
            }
        }
    }
}

/// A position in the recursion of [`Join::descend`].
#[derive(Clone, Copy)]
struct Position {
    /// The number of streamed queens in the latest level.
    size: usize,
    root: Root,
    /// The number, within the whole join, of the first block of the current passes.
    first_block: usize,
}

/// The root of the current branch, as [`branching`] defines it.
#[derive(Clone, Copy)]
enum Root {
    /// The root has yet to be chosen, among the sets of this size.
    ChosenAt(usize),
    /// The root is this set of columns.
    Columns(u32),
}
