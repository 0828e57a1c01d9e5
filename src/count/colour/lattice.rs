//! The column sets that a join goes through, and how each is made from smaller ones.
//!
//! A lattice has `span + gap` columns, and holds each set of them that lies within `span` consecutive
//! columns. `span` is the number of the board's columns of one parity. Each of the `gap` further
//! columns lets one join serve one more lifting of those columns round the torus.
//!
//! The sets of one size are numbered in increasing order of their bitmasks. A *complete* set has a
//! column for every streamed queen, and a *core set* has one for every queen of a hub.

use std::sync::{Arc, OnceLock};

use super::lines::{members, subsets};
use crate::base::MAX_COUNT_N;
use crate::simd::WIDEST_U64S;

/// A bound that no span or number of queens reaches. [`Lattices::full`] adds two to its queens.
const SIZES: usize = MAX_COUNT_N as usize / 2 + 3;

/// The widest gap. With it, n = 32 has 57,915 sets of one size, which 16 bits can still number.
pub(super) const MOST_GAP: usize = 7;

/// All the sets of one size in a lattice.
pub(super) struct SetsOfSize {
    pub(super) sets: Vec<u32>,
    /// The parents of each set, one set after another. A set has one parent for each of its columns.
    pub(super) parents: Vec<Parent>,
}

/// The set that remains when one column is removed from another set.
#[derive(Clone, Copy)]
pub(super) struct Parent {
    /// The parent's number among the sets of its size.
    pub(super) set: u16,
    /// The column that was removed.
    pub(super) column: u16,
}

/// Two columns that complete a core set.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    /// The [line](Lattice::line) of the complete set.
    pub(super) line: u16,
    /// The distance between the columns, times [`WIDEST_U64S`]. The kernel uses it as an offset into
    /// a table of vectors, and the factor saves it an instruction.
    pub(super) distance: u16,
}

/// The column sets for one number of queens.
#[derive(Default)]
pub(super) struct Lattice {
    span: u32,
    /// The number of columns, which is `span + gap`.
    pub(super) columns: u32,
    /// The sets of each size, up to the core sets. With fewer than two queens, those are complete.
    pub(super) by_size: Vec<SetsOfSize>,
    /// The number of complete sets. A matrix has one more line, the *waste line*, which takes the
    /// counts of the sets that are too wide and is never read.
    pub(super) lines: usize,
    /// For each core set, its first index in `free` and in `pairs`. A last item has their lengths.
    starts: Vec<[u32; 2]>,
    /// For each core set, the columns that can be added to it.
    free: Vec<u8>,
    /// For each core set, each of its free columns paired with each earlier one.
    pairs: Vec<Pair>,
    /// The number of each set of the first `span` columns, indexed by its bitmask.
    numbers: Vec<u16>,
    /// For each size, the number of sets whose last column is any one column of the gap.
    per_column: Vec<usize>,
}

impl Lattice {
    fn new(span: u32, gap: u32, queens: u32) -> Self {
        assert!(gap as usize <= MOST_GAP);
        let mut numbers = vec![0; 1 << span];
        let mut next_numbers = [0; SIZES];
        let mut per_column = vec![0; SIZES];
        for (set, number) in numbers.iter_mut().enumerate() {
            let size = set.count_ones() as usize;
            *number = next_numbers[size];
            next_numbers[size] += 1;
            let has_last_column = 2 * set >= 1 << span;
            per_column[size] += usize::from(has_last_column);
        }
        let lines = Self::count_lines(span, gap, queens);
        let columns = span + gap;
        let mut lattice = Self { span, columns, lines, numbers, per_column, ..Self::default() };
        let depth = queens.checked_sub(2).unwrap_or(queens);
        lattice.by_size = (0..=depth).map(|size| lattice.sets_of_size(size)).collect();
        if depth < queens {
            lattice.list_pairs();
        }
        lattice
    }

    /// Returns the number of complete sets that a lattice would have, without making it.
    pub(super) fn count_lines(span: u32, gap: u32, queens: u32) -> usize {
        // Each column of the gap adds the sets that end in it.
        let per_column = if span == 0 || queens == 0 { 0 } else { binomial(span - 1, queens - 1) };
        binomial(span, queens) + gap as usize * per_column
    }

    /// Returns a value that distinguishes this lattice from every other.
    pub(super) fn key(&self) -> [u32; 4] {
        [self.span, self.columns, self.depth() as u32, self.lines as u32]
    }

    fn sets_of_size(&self, size: u32) -> SetsOfSize {
        let mut sets: Vec<u32> = subsets(self.span, size).collect();
        // The sets that end in the gap are translations of those that end in the span's last column.
        let in_last_column = sets.len() - self.per_column[size as usize]..sets.len();
        for offset in 1..=self.columns - self.span {
            for at in in_last_column.clone() {
                sets.push(sets[at] << offset);
            }
        }
        let parents_of = |&set: &u32| {
            members(set).map(move |column| Parent {
                set: self.number(set ^ 1 << column),
                column: column as u16,
            })
        };
        SetsOfSize { parents: sets.iter().flat_map(parents_of).collect(), sets }
    }

    /// Fills in `starts`, `free` and `pairs`.
    fn list_pairs(&mut self) {
        self.starts.push([0, 0]);
        for &set in &self.by_size[self.depth()].sets {
            let first = self.free.len();
            for column in members(!set & ((1 << self.columns) - 1)) {
                if !self.holds(set | 1 << column) {
                    continue;
                }
                for &earlier in &self.free[first..] {
                    let line = self.line(set | 1 << column | 1 << earlier);
                    let distance = (column as u16 - u16::from(earlier)) * WIDEST_U64S as u16;
                    self.pairs.push(Pair { line, distance });
                }
                self.free.push(column as u8);
            }
            self.starts.push([self.free.len() as u32, self.pairs.len() as u32]);
        }
    }

    /// Returns the number of `set` among the sets of its size. The lattice must hold it.
    pub(super) fn number(&self, set: u32) -> u16 {
        let offset = (u32::BITS - set.leading_zeros()).saturating_sub(self.span);
        let before = offset as usize * self.per_column[set.count_ones() as usize];
        self.numbers[(set >> offset) as usize] + before as u16
    }

    /// Returns the line of a matrix for a complete `set`, or the waste line if the set is too wide.
    pub(super) fn line(&self, set: u32) -> u16 {
        if self.holds(set) { self.number(set) } else { self.lines as u16 }
    }

    /// Returns whether the non-empty `set` lies within `span` consecutive columns.
    fn holds(&self, set: u32) -> bool {
        (set >> set.trailing_zeros()) >> self.span == 0
    }

    /// Returns the number of columns in a core set.
    pub(super) fn depth(&self) -> usize {
        self.by_size.len() - 1
    }

    /// Returns whether two more queens are to be added to the cores.
    pub(super) fn has_pairs(&self) -> bool {
        !self.starts.is_empty()
    }

    /// Returns the columns that can be added to core set number `set`, and each of those paired with
    /// each earlier one.
    #[inline(always)]
    pub(super) fn completions(&self, set: u16) -> (&[u8], &[Pair]) {
        let [free, pairs] = self.starts[usize::from(set)];
        let [free_end, pairs_end] = self.starts[usize::from(set) + 1];
        (
            &self.free[free as usize..free_end as usize],
            &self.pairs[pairs as usize..pairs_end as usize],
        )
    }
}

/// Returns the number of ways to choose `k` out of `n`.
fn binomial(n: u32, k: u32) -> usize {
    (0..k).fold(1, |ways, taken| ways * n.saturating_sub(taken) as usize / (taken as usize + 1))
}

/// A cache of lattices, which the threads of a count share.
pub(super) struct Lattices(Vec<OnceLock<Arc<Lattice>>>);

impl Default for Lattices {
    fn default() -> Self {
        Self((0..SIZES * (MOST_GAP + 1) * SIZES).map(|_| OnceLock::new()).collect())
    }
}

impl Lattices {
    /// Returns the lattice for `queens` queens within `span` consecutive columns out of `span + gap`.
    pub(super) fn get(&self, span: u32, gap: u32, queens: u32) -> &Arc<Lattice> {
        let at = (span as usize * (MOST_GAP + 1) + gap as usize) * SIZES + queens as usize;
        self.0[at].get_or_init(|| Arc::new(Lattice::new(span, gap, queens)))
    }

    /// Returns the approximate size in bytes of the lattices that have been made.
    pub(super) fn footprint(&self) -> usize {
        self.0.iter().filter_map(OnceLock::get).map(|lattice| size_of_val(&*lattice.pairs)).sum()
    }

    /// Returns the lattice of all subsets of `columns` columns, whose only core set has them all.
    /// An indexed group is made on it.
    pub(super) fn full(&self, columns: u32) -> &Arc<Lattice> {
        self.get(columns, 0, columns + 2)
    }
}
