//! What plan `colour/1` means: which cells each chunk has, and their weights.
//!
//! `docs/journal.md` specifies all of this file, and journals depend on it: a change needs a new
//! version. How a chunk is computed is free.
//!
//! A cell is four sets: the even rows A, odd rows B, even columns C and odd columns D that hold
//! the black queens. A chunk is a box of cells.

use std::ops::Range;

use super::classes::{Class, Classes};
use super::lines::{ColumnSet, Parity, RowSet, least_moment, mirror, moment, subsets_of};
use super::tile::{Choice, Tile};

/// Row sets on each row side of a chunk.
const BAND: usize = 16;
/// Even column sets are cut at multiples of this.
const COLUMN_GRAIN: usize = 32;

/// The most even and odd column sets in a chunk. Larger chunks keep journals small; smaller
/// ones lose less in a crash and share out more evenly.
fn column_limits(n: u32) -> (usize, usize) {
    match n {
        ..=22 => (128, 256),
        23..=24 => (128, 512),
        25 => (128, 1024),
        26..=27 => (128, 512),
        _ => (512, 2048),
    }
}

/// The cells with given numbers of black queens on even and on odd rows.
struct BoxClass {
    n: u32,
    /// How many cells each cell stands for before any set's own weight is counted.
    factor: u32,
    /// Candidates for A and C, in plan order.
    even_sets: Vec<u32>,
    /// Candidates for B and D, in plan order.
    odd_sets: Vec<u32>,
    /// Whether the class is its own mirror image, with sets listed in complementary pairs.
    balanced: bool,
    bands: Vec<Band>,
}

/// A range of candidates for A, and how the sets that go with them are cut into chunks.
struct Band {
    first_chunk: u64,
    even_rows: Range<usize>,
    odd_rows: Cuts,
    even_columns: Cuts,
    odd_columns: Cuts,
}

impl Band {
    fn chunks(&self) -> u64 {
        (self.odd_rows.parts * self.even_columns.parts * self.odd_columns.parts) as u64
    }
}

/// `0..len` in nearly equal parts, which end at multiples of `grain` or at `len`.
struct Cuts {
    len: usize,
    parts: usize,
    grain: usize,
}

impl Cuts {
    fn new(len: usize, limit: usize, grain: usize) -> Self {
        Self { len, parts: len.div_ceil(limit), grain }
    }

    fn part(&self, part: usize) -> Range<usize> {
        let grains = self.len.div_ceil(self.grain);
        let edge = |part: usize| (part * grains / self.parts * self.grain).min(self.len);
        edge(part)..edge(part + 1)
    }
}

/// The classes that can hold solutions, one for each mirror pair, by number of black queens.
pub(super) fn classes(n: u32) -> Classes {
    let whole_board = 2 * moment(n, Parity::Even.lines(n) | Parity::Odd.lines(n));
    (0..=n / 2)
        .filter(|&odd_queens| n % 2 == 1 || 4 * odd_queens >= n)
        .filter(|&odd_queens| {
            let black = 2 * odd_queens + n % 2;
            // No class of n = 2 passes, and a plan needs a chunk.
            n == 2 || least_moment(black) + least_moment(n - black) <= whole_board
        })
        .map(|odd_queens| Box::new(BoxClass::new(n, odd_queens)) as Box<dyn Class>)
        .collect()
}

impl Class for BoxClass {
    /// Those on black squares.
    fn queens(&self) -> u32 {
        self.even_sets[0].count_ones() + self.odd_sets[0].count_ones()
    }

    fn chunks(&self) -> u64 {
        self.bands.iter().map(Band::chunks).sum()
    }

    fn tile(&self, chunk: u64) -> Tile {
        let band = &self.bands[self.bands.partition_point(|band| band.first_chunk <= chunk) - 1];
        self.tile_in(band, (chunk - band.first_chunk) as usize)
    }

    /// The tile's cells, times how spread out the heavy colour is against the average, to the power
    /// of that colour's lead in queens. The power is a fit to n = 22.
    fn effort(&self, tile: &Tile) -> u64 {
        let (n, heavy) = (self.n, tile.heavy());
        let rows = [&tile.x, &tile.y].map(|rows| rows.iter().map(|rows| rows.set.0).collect());
        let columns = [&tile.u, &tile.v].map(|sets| sets.iter().map(|sets| sets.set.0).collect());
        let edges: Vec<Vec<u32>> = rows.into_iter().chain(columns).collect();
        let mean = |edge: &Vec<u32>| {
            edge.iter().map(|&set| moment(n, set)).sum::<u32>() / edge.len() as u32
        };
        let spread: u32 = edges.iter().map(mean).sum();
        let average = (2 * heavy * (n * n).saturating_sub(1) / 3).max(1);
        let cells: u64 = edges.iter().map(|edge| edge.len() as u64).product();
        (n..2 * heavy).fold(cells, |effort, _| effort * u64::from(spread) / u64::from(average))
    }
}

impl BoxClass {
    fn new(n: u32, odd_queens: u32) -> Self {
        let balanced = n > 0 && 4 * odd_queens == n;
        let mut even_sets = sets_by_moment(n, Parity::Even, odd_queens + n % 2);
        let odd_sets = if n % 2 == 1 {
            even_sets.retain(|&set| set <= mirror(n, set));
            sets_by_moment(n, Parity::Odd, odd_queens)
        } else {
            if balanced {
                let rest = |set: u32| set ^ Parity::Even.lines(n);
                even_sets.retain(|&set| (moment(n, set), set) < (moment(n, rest(set)), rest(set)));
                even_sets = even_sets.iter().flat_map(|&set| [set, rest(set)]).collect();
            }
            even_sets.iter().map(|&set| mirror(n, set)).collect()
        };
        let factor = if n > 0 && n.is_multiple_of(2) { 2 } else { 1 };
        let mut class = Self { n, factor, even_sets, odd_sets, balanced, bands: Vec::new() };
        class.bands = class.cut_bands();
        class
    }

    /// Every band has the full number of sets but the first, which takes the remainder. Its sets have
    /// the fewest cells, so an uneven size wastes least there.
    fn cut_bands(&self) -> Vec<Band> {
        let sets = self.even_sets.len();
        let count = ((sets + BAND / 2) / BAND).max(1);
        let (even_limit, odd_limit) = column_limits(self.n);
        let mut chunks = 0;
        (0..count)
            .map(|band| {
                let end = sets - (count - 1 - band) * BAND;
                let odd_sets = if self.n % 2 == 1 { self.odd_sets.len() } else { end };
                let band = Band {
                    first_chunk: chunks,
                    even_rows: if band == 0 { 0..end } else { end - BAND..end },
                    odd_rows: Cuts::new(odd_sets / self.odd_row_step(), BAND, 1),
                    even_columns: Cuts::new(end, even_limit, COLUMN_GRAIN),
                    odd_columns: Cuts::new(odd_sets, odd_limit, 1),
                };
                chunks += band.chunks();
                band
            })
            .collect()
    }

    /// A balanced class takes B from the first of each complementary pair only.
    fn odd_row_step(&self) -> usize {
        1 + usize::from(self.balanced)
    }

    fn tile_in(&self, band: &Band, chunk: usize) -> Tile {
        let odd_n = self.n % 2 == 1;
        let below = |index: usize| index < band.even_rows.start;
        // For odd n an even set also stands for its mirror image.
        let images = |set: u32| 1 + u32::from(odd_n && set != mirror(self.n, set));
        let (columns, odd_rows) = (chunk / band.odd_rows.parts, chunk % band.odd_rows.parts);
        let (even_columns, odd_columns) =
            (columns / band.odd_columns.parts, columns % band.odd_columns.parts);

        // A tile has the heavy colour's lines, which may be those that black leaves.
        let is_white = 2 * self.queens() < self.n;
        let [evens, odds] =
            Parity::BOTH.map(|parity| if is_white { parity.lines(self.n) } else { 0 });
        let even_rows = self.even_sets[band.even_rows.clone()].iter();
        let even_rows =
            even_rows.map(|&set| Choice::new(RowSet(set ^ evens), self.factor * images(set)));
        let odd_rows = band.odd_rows.part(odd_rows).map(|i| i * self.odd_row_step());
        let odd_rows = odd_rows.map(|i| {
            Choice::new(RowSet(self.odd_sets[i] ^ odds), 1 + u32::from(!odd_n && below(i)))
        });
        let even_columns = band.even_columns.part(even_columns).map(|i| {
            let set = self.even_sets[i];
            Choice { set: ColumnSet(set ^ evens), weight: images(set), is_outranked: below(i) }
        });
        let odd_columns = band.odd_columns.part(odd_columns).map(|i| Choice {
            set: ColumnSet(self.odd_sets[i] ^ odds),
            weight: 1,
            is_outranked: odd_n || below(i),
        });
        let (even_rows, odd_rows) = (even_rows.collect(), odd_rows.collect());
        let (x_parity, x, y) = if is_white {
            (Parity::Even, even_rows, odd_rows)
        } else {
            (Parity::Odd, odd_rows, even_rows)
        };
        let (u, v) = (odd_columns.collect(), even_columns.collect());
        Tile { n: self.n, x_parity, x, y, u, v, shifts: None, divisor: 1 }
    }
}

/// Every set of `size` lines of one parity. They are sorted by moment.
fn sets_by_moment(n: u32, parity: Parity, size: u32) -> Vec<u32> {
    let mut sets: Vec<u32> = subsets_of(parity.lines(n), size).collect();
    sets.sort_by_cached_key(|&set| (moment(n, set), set));
    sets
}
