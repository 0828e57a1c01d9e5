//! Where the dense join's counts go: into the matrix, or into a sum against it.

use crate::count::colour::leaf::matrix::{Matrix, STRIP, Strip};
use crate::count::colour::side::Colour;
use crate::count::colour::v1::Tile;
use crate::simd::Block;

/// Strips in a block of lanes.
const STRIPS: usize = Block::BITS / STRIP;

/// One streamed group against one block of lanes.
#[derive(Clone, Copy)]
pub(in crate::count::colour::leaf) struct Place {
    /// The group's row set, by its number on the streamed side.
    pub(in crate::count::colour::leaf) row_set: usize,
    /// The group's column set, by its number in the slab.
    pub(in crate::count::colour::leaf) column_set: usize,
    pub(in crate::count::colour::leaf) block: usize,
}

/// Takes the counts of cells in instalments. The first for each place is a whole block.
pub(in crate::count::colour::leaf) trait Sink {
    /// Takes a count below 16 for each lane. `first` marks the first instalment.
    fn add_block(&mut self, place: Place, counts: &[[u8; STRIP]], first: bool);
    /// Takes a count of at most 16 for one lane.
    fn add_lane(&mut self, place: Place, lane: usize, count: u16);
}

/// Where one colour's places are in the matrix.
struct Strips {
    by_lane: Vec<usize>,
    by_row_set: Vec<usize>,
    odd_column_stride: usize,
}

impl Strips {
    fn new(matrix: &Matrix, colour: &Colour) -> Self {
        let row_sets = 0..colour.streamed.rows.len();
        Self {
            by_lane: matrix.lane_strips(&colour.indexed),
            by_row_set: row_sets
                .map(|row_set| matrix.row_start(&colour.streamed, row_set))
                .collect(),
            odd_column_stride: matrix.odd_column_stride,
        }
    }

    /// The streamed side's part of a place's strip numbers, and the indexed side's parts.
    #[inline(always)]
    fn at(&self, place: Place) -> (usize, &[usize]) {
        let start = self.by_row_set[place.row_set] + place.column_set * self.odd_column_stride;
        (start, &self.by_lane[place.block * STRIPS..])
    }
}

/// Fills a matrix with weighted counts.
pub(in crate::count::colour::leaf) struct Fill<'a> {
    matrix: &'a mut [Strip],
    strips: Strips,
    /// The indexed side's share of each lane's weight: with an odd column set that is not below
    /// the band, and with one that is.
    lane_weights: [Vec<Strip>; 2],
    row_weights: Vec<u16>,
    below: Vec<bool>,
    /// No less than any entry.
    ceiling: Strip,
}

impl<'a> Fill<'a> {
    pub(in crate::count::colour::leaf) fn new(
        matrix: &'a mut Matrix,
        tile: &Tile,
        light: &Colour,
    ) -> Self {
        let lane_weights = [false, true].map(|below| {
            let rows = tile.rows(light.indexed.row_parity);
            let mut weights = vec![[0; STRIP]; rows.len() * matrix.odd_column_stride];
            for (run, rows) in weights.chunks_mut(matrix.odd_column_stride).zip(rows) {
                for (weight, columns) in run.as_flattened_mut().iter_mut().zip(&tile.even_columns) {
                    *weight = (rows.weight * columns.weight) << u16::from(below && columns.below);
                }
            }
            weights
        });
        Self {
            strips: Strips::new(matrix, light),
            lane_weights,
            row_weights: tile
                .rows(light.streamed.row_parity)
                .iter()
                .map(|rows| rows.weight)
                .collect(),
            below: tile.odd_columns[matrix.slab.clone()]
                .iter()
                .map(|columns| columns.below)
                .collect(),
            ceiling: [0; STRIP],
            matrix: &mut matrix.strips,
        }
    }

    /// Whether any entry may have reached `limit`.
    pub(in crate::count::colour::leaf) fn may_have_reached(&self, limit: u16) -> bool {
        self.ceiling.iter().any(|&ceiling| ceiling >= limit)
    }
}

impl Sink for Fill<'_> {
    #[inline(always)]
    fn add_block(&mut self, place: Place, counts: &[[u8; STRIP]], first: bool) {
        let (start, offsets) = self.strips.at(place);
        let weights =
            &self.lane_weights[usize::from(self.below[place.column_set])][place.block * STRIPS..];
        let (row_weight, matrix) = (self.row_weights[place.row_set], &mut self.matrix[start..]);
        let mut ceiling = self.ceiling;
        for ((&offset, counts), weights) in offsets.iter().zip(counts).zip(weights) {
            let mut strip = if first { [0; STRIP] } else { matrix[offset] };
            for i in 0..STRIP {
                strip[i] = strip[i].saturating_add(u16::from(counts[i]) * weights[i] * row_weight);
                ceiling[i] = ceiling[i].max(strip[i]);
            }
            matrix[offset] = strip;
        }
        self.ceiling = ceiling;
    }

    #[inline(always)]
    fn add_lane(&mut self, place: Place, lane: usize, count: u16) {
        let (start, offsets) = self.strips.at(place);
        let weights =
            &self.lane_weights[usize::from(self.below[place.column_set])][place.block * STRIPS..];
        let weight = weights[lane / STRIP][lane % STRIP] * self.row_weights[place.row_set];
        let entry = &mut self.matrix[start + offsets[lane / STRIP]][lane % STRIP];
        *entry = entry.saturating_add(count * weight);
        self.ceiling[0] = self.ceiling[0].max(*entry);
    }
}

/// Adds up each count times its cell's entry in a matrix.
pub(in crate::count::colour::leaf) struct Sum<'a> {
    matrix: &'a [Strip],
    strips: Strips,
    pub(in crate::count::colour::leaf) total: u128,
}

impl<'a> Sum<'a> {
    pub(in crate::count::colour::leaf) fn new(matrix: &'a Matrix, heavy: &Colour) -> Self {
        Self { matrix: &matrix.strips, strips: Strips::new(matrix, heavy), total: 0 }
    }
}

impl Sink for Sum<'_> {
    #[inline(always)]
    fn add_block(&mut self, place: Place, counts: &[[u8; STRIP]], _first: bool) {
        let (start, offsets) = self.strips.at(place);
        let matrix = &self.matrix[start..];
        // The block's 512 products are each below 2^20.
        let mut sums = [0u32; STRIP];
        for (&offset, counts) in offsets.iter().zip(counts) {
            for i in 0..STRIP {
                sums[i] += u32::from(matrix[offset][i]) * u32::from(counts[i]);
            }
        }
        self.total += u128::from(sums.iter().sum::<u32>());
    }

    #[inline(always)]
    fn add_lane(&mut self, place: Place, lane: usize, count: u16) {
        let (start, offsets) = self.strips.at(place);
        let entry = self.matrix[start + offsets[lane / STRIP]][lane % STRIP];
        self.total += u128::from(u32::from(entry) * u32::from(count));
    }
}
