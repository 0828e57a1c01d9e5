//! The definition of plan `colour/1`: which cells each chunk has, and their weights.
//!
//! `docs/plans.md` specifies all of this file, and journals depend on it, so a change needs a new
//! plan version. How a chunk is computed may change freely.
//!
//! This plan describes a cell by the lines that hold the black queens: the even rows A, the odd
//! rows B, the even columns C and the odd columns D.

use std::ops::Range;

use super::classes::{Class, Classes, passes_moment_bound};
use super::lines::{ColumnSet, Parity, RowSet, mirror, moment, subsets_of};
use super::segments::Segments;
use super::tile::{Choice, Tile};

/// The usual number of sets A in a chunk, and the most sets B.
const ROW_SETS: usize = 16;
/// Each segment of the sets C starts at a multiple of this.
const C_ALIGNMENT: usize = 32;

/// Returns the most sets C and the most sets D in a chunk. Larger chunks keep journals small.
/// Smaller chunks lose less work in a crash, and balance the load better.
fn column_limits(n: u32) -> (usize, usize) {
    match n {
        ..=22 => (128, 256),
        23..=24 => (128, 512),
        25 => (128, 1024),
        26..=27 => (128, 512),
        _ => (512, 2048),
    }
}

/// Returns the classes that can have solutions, in order of their number of black queens. Of two
/// classes that are mirror images, only the one with more black queens is included.
pub(super) fn classes(n: u32) -> Classes {
    let is_included = |&odd_queens: &u32| {
        let black = 2 * odd_queens + n % 2;
        // No class of n = 2 passes the moment bound, but a plan needs a chunk.
        (n % 2 == 1 || 2 * black >= n) && (n == 2 || passes_moment_bound(n, black))
    };
    let class = |odd_queens| -> Box<dyn Class> { Box::new(BlackClass::new(n, odd_queens)) };
    Classes::new((0..=n / 2).filter(is_included).map(class))
}

/// The cells with a given number of black queens.
struct BlackClass {
    n: u32,
    /// The list that A and C come from.
    even_sets: Vec<u32>,
    /// The list that B and D come from.
    odd_sets: Vec<u32>,
    /// Whether both colours have n/2 queens. Each set is then listed next to its complement.
    is_balanced: bool,
    a_segments: Vec<ASegment>,
}

/// A segment of the sets A, and the segments of the other three lists that go with it.
struct ASegment {
    first_chunk: u64,
    a: Range<usize>,
    b: Segments,
    c: Segments,
    d: Segments,
}

impl ASegment {
    fn chunks(&self) -> u64 {
        (self.b.count() * self.c.count() * self.d.count()) as u64
    }
}

impl BlackClass {
    /// Makes the class that has `odd_queens` black queens on odd rows.
    fn new(n: u32, odd_queens: u32) -> Self {
        let is_balanced = n > 0 && 4 * odd_queens == n;
        let mut even_sets = sets_by_moment(n, Parity::Even, odd_queens + n % 2);
        if n % 2 == 1 {
            even_sets.retain(|&set| set <= mirror(n, set));
        } else if is_balanced {
            let complement = |set: u32| set ^ Parity::Even.lines(n);
            even_sets.retain(|&set| moment_order(n, set) < moment_order(n, complement(set)));
            even_sets = even_sets.iter().flat_map(|&set| [set, complement(set)]).collect();
        }
        let odd_sets = if n % 2 == 1 {
            sets_by_moment(n, Parity::Odd, odd_queens)
        } else {
            even_sets.iter().map(|&set| mirror(n, set)).collect()
        };
        let mut class = Self { n, even_sets, odd_sets, is_balanced, a_segments: Vec::new() };
        class.a_segments = class.split_a();
        class
    }

    /// Splits the sets A into segments of [`ROW_SETS`], except that the first takes the remainder.
    /// Its sets have the fewest cells, so an uneven size wastes least there.
    fn split_a(&self) -> Vec<ASegment> {
        let sets = self.even_sets.len();
        let count = ((sets + ROW_SETS / 2) / ROW_SETS).max(1);
        let (c_limit, d_limit) = column_limits(self.n);
        let mut segments = Vec::new();
        let mut first_chunk = 0;
        for index in 0..count {
            let end = sets - (count - 1 - index) * ROW_SETS;
            let start = if index == 0 { 0 } else { end - ROW_SETS };
            let odd_sets = if self.n % 2 == 1 { self.odd_sets.len() } else { end };
            let segment = ASegment {
                first_chunk,
                a: start..end,
                b: Segments::new(odd_sets / self.b_step(), ROW_SETS),
                c: Segments::aligned(end, c_limit, C_ALIGNMENT),
                d: Segments::new(odd_sets, d_limit),
            };
            first_chunk += segment.chunks();
            segments.push(segment);
        }
        segments
    }

    /// Returns the step between the positions of the sets B. A balanced class takes only the first
    /// set of each complementary pair.
    fn b_step(&self) -> usize {
        if self.is_balanced { 2 } else { 1 }
    }
}

impl Class for BlackClass {
    fn queens(&self) -> u32 {
        self.even_sets[0].count_ones() + self.odd_sets[0].count_ones()
    }

    fn chunks(&self) -> u64 {
        self.a_segments.iter().map(ASegment::chunks).sum()
    }

    fn tile(&self, chunk: u64) -> Tile {
        let n = self.n;
        let index = self.a_segments.partition_point(|segment| segment.first_chunk <= chunk) - 1;
        let ASegment { first_chunk, a, b, c, d } = &self.a_segments[index];
        let offset = (chunk - first_chunk) as usize;
        let b_positions = b.get(offset % b.count()).map(|position| position * self.b_step());
        let d_positions = d.get(offset / b.count() % d.count());
        let c_positions = c.get(offset / b.count() / d.count());

        // A tile lists the heavy colour's lines. If white is heavy, those are the complements.
        let white_is_heavy = 2 * self.queens() < n;
        let flip = |parity: Parity| if white_is_heavy { parity.lines(n) } else { 0 };
        let even_lines = |position: usize| self.even_sets[position] ^ flip(Parity::Even);
        let odd_lines = |position: usize| self.odd_sets[position] ^ flip(Parity::Odd);

        let is_odd_board = n % 2 == 1;
        let precedes_a = |position: usize| position < a.start;
        // On an even board, a mirror swaps the colours, so every cell stands for two.
        let class_weight = if n > 0 && !is_odd_board { 2 } else { 1 };
        // On an odd board, a set of even lines also stands for its mirror image.
        let images = |position: usize| {
            let set = self.even_sets[position];
            1 + u32::from(is_odd_board && set != mirror(n, set))
        };
        let a_choice =
            |position| Choice::new(RowSet(even_lines(position)), class_weight * images(position));
        let b_choice = |position| {
            let weight = 1 + u32::from(!is_odd_board && precedes_a(position));
            Choice::new(RowSet(odd_lines(position)), weight)
        };
        let c_choice = |position| Choice {
            set: ColumnSet(even_lines(position)),
            weight: images(position),
            is_outranked: precedes_a(position),
        };
        let d_choice = |position| Choice {
            set: ColumnSet(odd_lines(position)),
            weight: 1,
            is_outranked: is_odd_board || precedes_a(position),
        };

        let even_rows = a.clone().map(a_choice).collect();
        let odd_rows = b_positions.map(b_choice).collect();
        let (x_parity, x, y) = if white_is_heavy {
            (Parity::Even, even_rows, odd_rows)
        } else {
            (Parity::Odd, odd_rows, even_rows)
        };
        let u = d_positions.map(d_choice).collect();
        let v = c_positions.map(c_choice).collect();
        Tile { n, x_parity, x, y, u, v, shifts: None, divisor: 1 }
    }

    /// Estimates the cost as cells × (heavy colour's mean moment / average moment)^lead, where the
    /// lead is how many more queens the heavy colour has. The exponent was fitted at n = 22.
    fn effort(&self, tile: &Tile) -> u64 {
        let n = self.n;
        let rows = [&tile.x, &tile.y].map(|list| list.iter().map(|rows| rows.set.0).collect());
        let columns =
            [&tile.u, &tile.v].map(|list| list.iter().map(|columns| columns.set.0).collect());
        let lists: Vec<Vec<u32>> = rows.into_iter().chain(columns).collect();
        let mean_moment = |sets: &Vec<u32>| {
            sets.iter().map(|&set| moment(n, set)).sum::<u32>() / sets.len() as u32
        };
        let heavy_moment: u32 = lists.iter().map(mean_moment).sum();
        let average_moment = (2 * tile.heavy() * (n * n).saturating_sub(1) / 3).max(1);
        let mut effort: u64 = lists.iter().map(|sets| sets.len() as u64).product();
        for _ in n..2 * tile.heavy() {
            effort = effort * u64::from(heavy_moment) / u64::from(average_moment);
        }
        effort
    }
}

/// Returns the key that sorts sets by moment, and then by their bits.
fn moment_order(n: u32, set: u32) -> (u32, u32) {
    (moment(n, set), set)
}

/// Returns every set of `size` lines of one parity, in [`moment_order`].
fn sets_by_moment(n: u32, parity: Parity, size: u32) -> Vec<u32> {
    let mut sets: Vec<u32> = subsets_of(parity.lines(n), size).collect();
    sets.sort_by_cached_key(|&set| moment_order(n, set));
    sets
}
