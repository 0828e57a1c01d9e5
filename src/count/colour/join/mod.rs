//! The core join: a colour's ways for one indexed group, each row set of some stars, and every set
//! of streamed columns.
//!
//! A *core* is a peaceful placement of the indexed queens and of those on the rows that a star shares.
//! Only its diagonals and its set of columns matter, so all orders of those columns share one list.
//!
//! ```text
//! list[{}] = the group
//! for each shared row: make the list of each set of one more column      (level.rs)
//! for each list of cores, as soon as it is made: add the last two queens (pairs.rs)
//! ```
//!
//! Stars whose first shared rows are the same share those levels. `docs/methods.md` works an example.

mod branching;
mod filter;
mod lanes;
mod level;
mod pairs;
mod strides;
mod words;

use std::ops::Range;

use self::branching::Branching;
pub(super) use self::lanes::{Block, LANES_PER_128_BITS, PackedPass};
use self::level::{Growth, Level, queens_of_row};
use self::pairs::{Batch, Prepared};
use self::strides::stride;
use self::words::{Words, word_grain};
use super::lattice::{Lattice, Lattices};
use super::limits::Limits;
use super::lines::members;
use crate::count::{Halt, Stop};
use crate::simd::{Aligned, Backend};

/// What a join streams past its group.
#[derive(Clone, Copy)]
pub(super) struct Stream<'a> {
    pub(super) n: u32,
    pub(super) lattice: &'a Lattice,
    /// The column of the board that the lattice starts at. It has every second one from there.
    pub(super) first_column: u32,
    /// In order of their hubs.
    pub(super) passes: &'a [&'a PackedPass<'a>],
    pub(super) stop: &'a Stop,
}

impl Stream<'_> {
    /// Shorts in the matrix of one block.
    fn matrix_len<B: Backend>(&self) -> usize {
        (self.lattice.lines + 1) * B::U16S
    }

    /// Bytes that the matrices of `pass` take.
    pub(super) fn matrix_bytes<B: Backend>(&self, pass: &PackedPass<'_>) -> usize {
        2 * pass.blocks.len() * self.matrix_len::<B>()
    }
}

/// The buffers of the join, kept from one to the next.
#[derive(Default)]
pub(super) struct Join {
    limits: Limits,
    /// The indexed group, and room to make it in.
    group: [Level; 2],
    queens: u32,
    /// By their number of streamed queens. The last holds a batch of cores.
    levels: Vec<Level>,
    /// For each level, the sets that the present branch has.
    branch: Vec<Vec<u16>>,
    words: Words,
    /// One for each block of the stream, as are the matrices.
    prepared: Vec<Prepared>,
    matrices: Aligned<u16>,
}

impl Join {
    pub(super) fn new(limits: Limits) -> Self {
        Self { limits, ..Self::default() }
    }

    /// Roughly the bytes that it holds.
    pub(super) fn footprint(&self) -> usize {
        let levels = self.levels.iter().map(|level| 2 * size_of_val(&*level.held[0]));
        levels.sum::<usize>() + size_of_val(&*self.matrices)
    }

    /// Lists the group of placements on `rows` and `columns`, and says how many it has.
    pub(super) fn index<B: Backend>(
        &mut self,
        backend: B,
        lattices: &Lattices,
        rows: u64,
        columns: u64,
    ) -> usize {
        self.queens = rows.count_ones();
        let lattice = lattices.full(self.queens);
        self.select(lattice, 0, 1..lattice.depth() + 1);
        self.group[0].start::<B>();
        for (size, row) in (1..).zip(members(rows)) {
            let ([from, to], queens) = (&mut self.group, &queens_of_row(row, members(columns)));
            let growth = Growth {
                from,
                rank: &lattice.by_size[size],
                queens,
                root: 0,
                grain: stride::<B>(),
                batch: self.limits.batch,
            };
            to.grow(backend, &growth, &self.branch[size]);
            self.group.swap(0, 1);
        }
        self.group[0].spans[0].len as usize
    }

    /// Counts the ways with `part` of the group. It gives a matrix for each block of `stream` in turn,
    /// with a vector of saturated counts for each line of the lattice.
    pub(super) fn fill<B: Backend>(
        &mut self,
        backend: B,
        stream: Stream<'_>,
        part: Range<usize>,
    ) -> Result<impl Iterator<Item = &[u16]> + Clone, Halt> {
        let Stream { n, lattice, passes, .. } = stream;
        let blocks = passes.iter().flat_map(|pass| &pass.blocks);
        let (count, len) = (blocks.clone().count(), stream.matrix_len::<B>());
        self.prepared.resize(self.prepared.len().max(count), Prepared::default());
        for (prepared, block) in self.prepared.iter_mut().zip(blocks) {
            prepared.select(backend, block, stream.first_column, lattice.columns);
        }
        self.matrices.grow_to(count * len);
        self.matrices[..count * len].fill(0);
        self.levels.resize_with(self.levels.len().max(lattice.depth() + 1), Level::default);

        let Branching { depth, parts } =
            Branching::new(n, lattice, part.len(), self.queens, self.limits.level_bytes);
        self.select(lattice, 0, 0..depth + 1);
        for at in 0..parts {
            let [start, end] = [at, at + 1].map(|at| part.start + at * part.len() / parts);
            self.levels[0].copy::<B>(&self.group[0], start..end);
            self.descend(backend, stream, Place { size: 0, root: Root::At(depth), block: 0 })?;
        }
        let matrices = self.matrices[..count * len].chunks(len);
        Ok(matrices.map(move |matrix| &matrix[..len - B::U16S]))
    }

    /// Makes the branch have the sets with the columns `root`, at each of `sizes`.
    fn select(&mut self, lattice: &Lattice, root: u32, sizes: Range<usize>) {
        self.branch.resize(self.branch.len().max(sizes.end), Vec::new());
        for size in sizes {
            let (sets, chosen) = (&lattice.by_size[size].sets, &mut self.branch[size]);
            chosen.clear();
            chosen.extend(0..sets.len() as u16);
            if root != 0 {
                chosen.retain(|&number| sets[usize::from(number)] & root == root);
            }
        }
    }

    /// Goes on from the level at `place`, which all the passes of `stream` share.
    fn descend<B: Backend>(
        &mut self,
        backend: B,
        stream: Stream<'_>,
        mut place: Place,
    ) -> Result<(), Halt> {
        let (lattice, size) = (stream.lattice, place.size);
        let root = match place.root {
            Root::At(depth) if depth == size => {
                for &root in &lattice.by_size[size].sets {
                    self.select(lattice, root, size + 1..lattice.depth() + 1);
                    self.descend(backend, stream, Place { root: Root::Columns(root), ..place })?;
                }
                return Ok(());
            }
            Root::At(_) => 0,
            Root::Columns(root) => root,
        };
        if lattice.depth() == 0 {
            self.finish(backend, stream, 0..1, place.block);
            return Ok(());
        }
        place.size += 1;
        for passes in stream.passes.chunk_by(|a, b| a.hub[size] == b.hub[size]) {
            let (stream, is_last) = (Stream { passes, ..stream }, place.size == lattice.depth());
            let columns = (0..lattice.columns).map(|at| stream.first_column + 2 * at);
            let queens = &queens_of_row(passes[0].hub[size].into(), columns);
            let grain = if is_last { word_grain::<B>() } else { stride::<B>() };
            let mut made = 0;
            // The cores are used a batch at a time, while they are in the cache.
            while made < self.branch[place.size].len() {
                stream.stop.check()?;
                let (earlier, later) = self.levels.split_at_mut(place.size);
                let (from, rank) = (&earlier[size], &lattice.by_size[place.size]);
                let growth = Growth { from, rank, queens, root, grain, batch: self.limits.batch };
                let (first, sets) = (made, &self.branch[place.size][made..]);
                if !is_last {
                    later[0].grow(backend, &growth, sets);
                    self.descend(backend, stream, place)?;
                    break;
                }
                later[0].clear();
                made += later[0].add_batch(backend, &growth, sets);
                self.finish(backend, stream, first..made, place.block);
            }
            place.block += passes.iter().map(|pass| pass.blocks.len()).sum::<usize>();
        }
        Ok(())
    }

    /// Adds the last level, which has these `sets` of the branch, to the matrices from `first_block` on.
    fn finish<B: Backend>(
        &mut self,
        backend: B,
        stream: Stream<'_>,
        sets: Range<usize>,
        first_block: usize,
    ) {
        let (lattice, len) = (stream.lattice, stream.matrix_len::<B>());
        let (cores, sets) = (&self.levels[lattice.depth()], &self.branch[lattice.depth()][sets]);
        let blocks = first_block
            ..first_block + stream.passes.iter().map(|pass| pass.blocks.len()).sum::<usize>();
        self.words.transpose(backend, cores);
        let batch =
            Batch { lattice, sets, cores, words: &self.words, vectors: self.limits.vectors };
        for block in blocks {
            let matrix = &mut self.matrices[block * len..][..len];
            if lattice.has_pairs() {
                batch.add_pairs(backend, &self.prepared[block], matrix);
                continue;
            }
            // With under two queens the cores are whole, and the block has one lane.
            for set in sets.iter().copied().map(usize::from) {
                let ways = u16::try_from(cores.spans[set].len).unwrap_or(u16::MAX);
                matrix[set * B::U16S] = matrix[set * B::U16S].saturating_add(ways);
            }
        }
    }
}

/// How far a join has got.
#[derive(Clone, Copy)]
struct Place {
    /// The streamed queens of the last level made.
    size: usize,
    root: Root,
    /// The number of the first block of the passes at hand.
    block: usize,
}

/// The root of the present branch.
#[derive(Clone, Copy)]
enum Root {
    /// It is still to be chosen, at the level of this size.
    At(usize),
    Columns(u32),
}
