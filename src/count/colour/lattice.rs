//! The column sets that a join goes through, and how they are made from one another.
//!
//! A lattice has `span + gap` columns, and the sets of them that lie within `span` neighbours. Those
//! are the sets that some cut of a stretch gives. Sets of one size are numbered in increasing order.

use std::sync::{Arc, OnceLock};

use super::lines::{members, subsets};
use crate::base::MAX_COUNT_N;
use crate::simd::WIDEST_U64S;

/// The most columns of one parity.
const WIDEST: usize = MAX_COUNT_N as usize / 2;

/// The widest gap. With it, n = 32 has 57,915 sets of one size, which 16 bits can number.
pub(super) const MOST_GAP: usize = 7;

/// The sets of one size.
pub(super) struct SetsOfSize {
    pub(super) sets: Vec<u32>,
    /// For each set in turn, one for each of its columns.
    pub(super) parents: Vec<Parent>,
}

/// A set of one column fewer.
#[derive(Clone, Copy)]
pub(super) struct Parent {
    pub(super) set: u16,
    /// The column that it lacks.
    pub(super) column: u16,
}

/// Two columns that complete a set.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    /// The [line](Lattice::line) of the whole set.
    pub(super) line: u16,
    /// How far apart they are, times the words of a register, which spares the kernel a shift.
    pub(super) distance: u16,
}

/// The sets for one number of queens.
pub(super) struct Lattice {
    span: u32,
    pub(super) columns: u32,
    /// By size, up to that of the cores' sets. With under two queens, that is the whole set.
    pub(super) by_size: Vec<SetsOfSize>,
    /// How many whole sets there are. A matrix has one more line, the *waste line*, which is never read.
    pub(super) lines: usize,
    /// For each of the cores' sets, where its `free` columns and its `pairs` start. One more ends them.
    starts: Vec<[u32; 2]>,
    free: Vec<u8>,
    /// Each free column with each earlier one.
    pairs: Vec<Pair>,
    /// For each set of the first `span` columns, its number.
    numbers: Vec<u16>,
    /// For each size, how many sets end in any one column of the gap.
    per_column: Vec<usize>,
}

impl Lattice {
    fn new(span: u32, gap: u32, queens: u32) -> Self {
        let (mut numbers, mut sizes) = (vec![0; 1 << span], vec![0u16; WIDEST + 3]);
        let mut per_column = vec![0; sizes.len()];
        for (set, number) in numbers.iter_mut().enumerate() {
            let size = set.count_ones() as usize;
            (*number, sizes[size]) = (sizes[size], sizes[size] + 1);
            per_column[size] += usize::from(2 * set >= 1 << span);
        }
        let lines = Self::count_lines(span, gap, queens);
        assert!(gap as usize <= MOST_GAP);
        let (by_size, starts, free, pairs) = Default::default();
        let mut lattice = Self {
            span,
            columns: span + gap,
            by_size,
            lines,
            starts,
            free,
            pairs,
            numbers,
            per_column,
        };
        let depth = queens.checked_sub(2).unwrap_or(queens);
        lattice.by_size = (0..=depth).map(|size| lattice.sets_of_size(size)).collect();
        if depth < queens {
            lattice.list_pairs();
        }
        lattice
    }

    /// How many whole sets such a lattice has, without making it.
    pub(super) fn count_lines(span: u32, gap: u32, queens: u32) -> usize {
        let choose = |all: u32, some: u32| {
            (0..some).fold(1, |ways, taken| {
                ways * all.saturating_sub(taken) as usize / (taken as usize + 1)
            })
        };
        // Each column of the gap adds the sets that end in it.
        let per_column = if span == 0 || queens == 0 { 0 } else { choose(span - 1, queens - 1) };
        choose(span, queens) + gap as usize * per_column
    }

    /// What tells it from other lattices.
    pub(super) fn key(&self) -> [u32; 4] {
        [self.span, self.columns, self.depth() as u32, self.lines as u32]
    }

    fn sets_of_size(&self, size: u32) -> SetsOfSize {
        let mut sets: Vec<u32> = subsets(self.span, size).collect();
        let last = sets.len() - self.per_column[size as usize]..sets.len();
        for shift in 1..=self.columns - self.span {
            last.clone().for_each(|at| sets.push(sets[at] << shift));
        }
        let parents_of = |&set: &u32| {
            members(set).map(move |column| Parent {
                set: self.number(set ^ 1 << column),
                column: column as u16,
            })
        };
        SetsOfSize { parents: sets.iter().flat_map(parents_of).collect(), sets }
    }

    fn list_pairs(&mut self) {
        let (mut starts, mut free, mut pairs) = (vec![[0, 0]], Vec::new(), Vec::new());
        for &set in &self.by_size[self.depth()].sets {
            let first = free.len();
            for column in members(!set & ((1 << self.columns) - 1))
                .filter(|column| self.holds(set | 1 << column))
            {
                pairs.extend(free[first..].iter().map(|&earlier: &u8| Pair {
                    line: self.line(set | 1 << column | 1 << earlier),
                    distance: (column as u16 - u16::from(earlier)) * WIDEST_U64S as u16,
                }));
                free.push(column as u8);
            }
            starts.push([free.len() as u32, pairs.len() as u32]);
        }
        (self.starts, self.free, self.pairs) = (starts, free, pairs);
    }

    /// The number of a set among those of its size.
    pub(super) fn number(&self, set: u32) -> u16 {
        let shift = (u32::BITS - set.leading_zeros()).saturating_sub(self.span);
        let before = shift as usize * self.per_column[set.count_ones() as usize];
        self.numbers[(set >> shift) as usize] + before as u16
    }

    /// The line of a matrix for a whole `set`. One that is too wide for any cut gets the waste line.
    pub(super) fn line(&self, set: u32) -> u16 {
        if self.holds(set) { self.number(set) } else { self.lines as u16 }
    }

    /// Whether the columns of `set` lie within `span` neighbours.
    fn holds(&self, set: u32) -> bool {
        (set >> set.trailing_zeros()) >> self.span == 0
    }

    /// How many columns the cores' sets have.
    pub(super) fn depth(&self) -> usize {
        self.by_size.len() - 1
    }

    /// Whether two more queens follow the cores.
    pub(super) fn has_pairs(&self) -> bool {
        !self.starts.is_empty()
    }

    /// The columns that can be added to one of the cores' sets, and their pairs.
    #[inline(always)]
    pub(super) fn ending(&self, set: u16) -> (&[u8], &[Pair]) {
        let [[free, pairs], [free_end, pairs_end]] =
            [0, 1].map(|end| self.starts[usize::from(set) + end]);
        (
            &self.free[free as usize..free_end as usize],
            &self.pairs[pairs as usize..pairs_end as usize],
        )
    }
}

/// Each lattice that has been asked for. The threads of a count share them.
pub(super) struct Lattices(Vec<OnceLock<Arc<Lattice>>>);

/// No span or number of queens reaches this.
const SIDE: usize = WIDEST + 3;

impl Default for Lattices {
    fn default() -> Self {
        Self((0..SIDE * (MOST_GAP + 1) * SIDE).map(|_| OnceLock::new()).collect())
    }
}

impl Lattices {
    /// The lattice that places so many `queens` within `span` neighbours out of `span + gap` columns.
    pub(super) fn get(&self, span: u32, gap: u32, queens: u32) -> &Arc<Lattice> {
        let at = (span as usize * (MOST_GAP + 1) + gap as usize) * SIDE + queens as usize;
        self.0[at].get_or_init(|| Arc::new(Lattice::new(span, gap, queens)))
    }

    /// Roughly the bytes that they hold.
    pub(super) fn footprint(&self) -> usize {
        self.0.iter().filter_map(OnceLock::get).map(|lattice| size_of_val(&*lattice.pairs)).sum()
    }

    /// The lattice whose last rank is the one set of so many `columns`.
    pub(super) fn full(&self, columns: u32) -> &Arc<Lattice> {
        self.get(columns, 0, columns + 2)
    }
}
