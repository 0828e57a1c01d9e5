//! Which cells a [`PeerSum`] has, and how often each is counted. `docs/evidence.md` defines both.

use crate::base::{Error, MAX_COUNT_N, PeerSum};
use crate::count::colour::lines::{Parity, mirror};

/// How many of the top bits of a row set give the number of its chunk in ColorSplit.
const CHUNK_BITS: u32 = 12;

/// The weights of the cells in a partial sum that is valid for its board.
///
/// A cell with the black rows R and the black columns C has the weight
/// `of_rows(R) * of_columns(rank(R), rank(C))`.
#[derive(Clone, Copy)]
pub(super) struct Weights {
    pub(super) n: u32,
    sum: PeerSum,
}

impl Weights {
    /// Returns the weights of `sum`. Fails if a board of size `n` has no such sum.
    pub(super) fn new(n: u32, sum: PeerSum) -> Result<Self, Error> {
        Error::check_size(n, MAX_COUNT_N)?;
        let problem = match sum {
            PeerSum::RowSet(_) if n < 4 => "row sets need a board of at least n = 4",
            PeerSum::RowSet(rows) if rows.unbounded_shr(n) != 0 => {
                "the row set has a row that is off the board"
            }
            PeerSum::ColorSplitChunk(_) if n < CHUNK_BITS => {
                "ColorSplit's chunks need a board of at least n = 12"
            }
            PeerSum::ColorSplitChunk(chunk) if chunk >> CHUNK_BITS != 0 => {
                "ColorSplit's chunks are numbered from 0 to 4095"
            }
            PeerSum::RowSet(_) | PeerSum::ColorSplitChunk(_) => return Ok(Self { n, sum }),
        };
        Err(Error::Unsupported(problem))
    }

    /// Returns the rows that hold a black queen in every cell of the sum.
    pub(super) fn fixed_rows(self) -> u32 {
        match self.sum {
            PeerSum::RowSet(rows) => rows,
            PeerSum::ColorSplitChunk(chunk) => chunk << (self.n - CHUNK_BITS),
        }
    }

    /// Returns the rows whose queen may have either colour in the cells of the sum.
    pub(super) fn free_rows(self) -> u32 {
        match self.sum {
            PeerSum::RowSet(_) => 0,
            PeerSum::ColorSplitChunk(_) => (1 << (self.n - CHUNK_BITS)) - 1,
        }
    }

    /// Returns the weight of a set of black rows. For ColorSplit, it is the size of the set's orbit
    /// if the set is the least in that orbit, and otherwise 0. For a row set's sum it is 1.
    pub(super) fn of_rows(self, rows: u32) -> u32 {
        let PeerSum::ColorSplitChunk(_) = self.sum else { return 1 };
        let mirrored = mirror(self.n, rows);
        let mut orbit = vec![rows, mirrored];
        if self.n.is_multiple_of(2) {
            let all_rows = u32::MAX >> (u32::BITS - self.n);
            orbit.extend([rows ^ all_rows, mirrored ^ all_rows]);
        }
        orbit.sort_unstable();
        orbit.dedup();
        if orbit[0] == rows { orbit.len() as u32 } else { 0 }
    }

    /// Returns the weight of a cell's black columns. For ColorSplit, it is 2 if they rank above the
    /// rows, since the cell then stands for its transpose too, 1 if they tie, and otherwise 0. For
    /// a row set's sum it is 1.
    pub(super) fn of_columns(self, row_rank: u64, column_rank: u64) -> u32 {
        let PeerSum::ColorSplitChunk(_) = self.sum else { return 1 };
        u32::from(column_rank >= row_rank) + u32::from(column_rank > row_rank)
    }

    /// Returns ColorSplit's rank of a set of lines, which is the same for every set in an orbit.
    pub(super) fn rank(self, lines: u32) -> u64 {
        let n = self.n;
        let [even_lines, odd_lines] = Parity::BOTH.map(|parity| parity.lines(n));
        let pair = |high: u32, low: u32| u64::from(high) << n | u64::from(low);
        if n % 2 == 1 {
            let by_parity = |lines: u32| pair(lines & odd_lines, lines & even_lines);
            return by_parity(lines).min(by_parity(mirror(n, lines)));
        }
        let halves = [lines & odd_lines, mirror(n, lines & even_lines)];
        let [a, b] = halves.map(|half| half.min(half ^ odd_lines));
        pair(a.min(b), a.max(b))
    }
}
