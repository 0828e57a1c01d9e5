//! Which cells a [`PeerSum`] has, and how often each counts. `docs/evidence.md` has the definitions.

use crate::base::{Error, MAX_COUNT_N, PeerSum};
use crate::count::colour::lines::{Parity, mirror};

/// The top bits of a row set that number ColorSplit's chunks.
const CHUNK_BITS: u32 = 12;

/// A part that exists on its board. A cell with the black rows R and columns C counts
/// `of_rows(R)` × `of_columns(rank(R), rank(C))` times.
#[derive(Clone, Copy)]
pub(super) struct Weights {
    pub(super) n: u32,
    part: PeerSum,
}

impl Weights {
    pub(super) fn new(n: u32, part: PeerSum) -> Result<Self, Error> {
        Error::check_size(n, MAX_COUNT_N)?;
        let fault = match part {
            PeerSum::RowSet(_) if n < 4 => "row sets need a board of at least n = 4",
            PeerSum::RowSet(rows) if rows.unbounded_shr(n) != 0 => {
                "the row set has a row that is off the board"
            }
            PeerSum::ColorSplitChunk(_) if n < CHUNK_BITS => {
                "ColorSplit's chunks need a board of at least n = 12"
            }
            PeerSum::ColorSplitChunk(chunk) if chunk >> CHUNK_BITS != 0 => {
                "ColorSplit's chunks run from 0 to 4095"
            }
            PeerSum::RowSet(_) | PeerSum::ColorSplitChunk(_) => return Ok(Self { n, part }),
        };
        Err(Error::Unsupported(fault))
    }

    /// The rows that are black in all of the part's cells, and those that may be.
    pub(super) fn fixed_and_free_rows(self) -> (u32, u32) {
        match self.part {
            PeerSum::RowSet(rows) => (rows, 0),
            PeerSum::ColorSplitChunk(chunk) => {
                (chunk << (self.n - CHUNK_BITS), (1 << (self.n - CHUNK_BITS)) - 1)
            }
        }
    }

    /// For ColorSplit, the size of the orbit of `rows` if they are its least set, and otherwise 0.
    pub(super) fn of_rows(self, rows: u32) -> u32 {
        let PeerSum::ColorSplitChunk(_) = self.part else { return 1 };
        let mut orbit = vec![rows, mirror(self.n, rows)];
        if self.n.is_multiple_of(2) {
            orbit.extend([orbit[0], orbit[1]].map(|rows| rows ^ u32::MAX >> (u32::BITS - self.n)));
        }
        orbit.sort_unstable();
        orbit.dedup();
        if orbit[0] == rows { orbit.len() as u32 } else { 0 }
    }

    /// For ColorSplit, a cell also stands for its transpose if its columns rank above its rows.
    pub(super) fn of_columns(self, row_rank: u64, column_rank: u64) -> u32 {
        let PeerSum::ColorSplitChunk(_) = self.part else { return 1 };
        u32::from(column_rank >= row_rank) + u32::from(column_rank > row_rank)
    }

    /// ColorSplit's order on sets of lines, which their symmetries leave alone.
    pub(super) fn rank(self, lines: u32) -> u64 {
        let (n, evens, odds) = (self.n, Parity::Even.lines(self.n), Parity::Odd.lines(self.n));
        let pair = |high: u32, low: u32| u64::from(high) << n | u64::from(low);
        if n % 2 == 1 {
            let key = |lines: u32| pair(lines & odds, lines & evens);
            return key(lines).min(key(mirror(n, lines)));
        }
        let [u, v] = [lines & odds, mirror(n, lines & evens)].map(|half| half.min(half ^ odds));
        pair(u.min(v), u.max(v))
    }
}
