//! The matrices that the heavy colour is summed against, one for each turn of the columns.
//!
//! An entry is a sum of light counts. Most of a cell's weight is left to its set U, which keeps the
//! entries small. One that is still too large is *spilled*: it is set to zero and noted.

use super::view::View;
use crate::count::colour::prefix::Matrix;
use crate::count::colour::v2::Tile;
use crate::simd::Strip;

/// An entry of a matrix, by the positions of its sets in the view.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) x: u8,
    pub(super) y: u8,
    pub(super) u: u16,
    pub(super) v: u8,
}

/// One turn's matrix, and the row that is being put together for it.
#[derive(Default)]
pub(super) struct Sums {
    pub(super) matrix: Matrix,
    /// For each set U, the part of its cells' weight that is left out of their entries.
    pub(super) weights: Vec<u32>,
    /// The entries that were too large, each with its sum, which has no weight and may have saturated.
    pub(super) spills: Vec<(Entry, u16)>,
    row: Vec<u16>,
    /// For each set X and each lane, the weight that goes into the entry; and the most of those.
    entry_weights: Vec<u16>,
    heaviest: u16,
    largest_entry: u16,
    /// The sets X and V of the view.
    x_sets: usize,
    v_sets: usize,
}

impl Sums {
    /// Starts on the heavy colour of `view`, with entries of at most `largest_entry`.
    pub(super) fn start(&mut self, view: &View<'_>, largest_entry: u16) {
        let View { tile, x, y, shapes, .. } = *view;
        self.matrix.reshape(x.len() * shapes.u.len(), y.len() * shapes.v.len());
        (self.x_sets, self.v_sets, self.largest_entry) = (x.len(), shapes.v.len(), largest_entry);
        let lanes = self.matrix.padded_lanes();
        self.row.clear();
        self.row.resize(lanes + Strip::SHORTS, 0);
        self.spills.clear();

        let any_u = &tile.u[0];
        let weight = |x: usize, y: usize, v: usize| {
            (Tile::weight([&tile.x[x], &tile.y[y]], [any_u, &tile.v[v]]) / any_u.weight) as u16
        };
        self.entry_weights.clear();
        for &x in x {
            self.entry_weights
                .extend(y.iter().flat_map(|&y| shapes.v.iter().map(move |&v| weight(x, y, v))));
            self.entry_weights.resize(self.entry_weights.len().next_multiple_of(lanes), 0);
        }
        // Weights are powers of two, so the least is the lowest bit of any.
        let all = self.entry_weights.iter().fold(0, |all, weight| all | weight);
        let least = all.trailing_zeros();
        self.entry_weights.iter_mut().for_each(|weight| *weight >>= least);
        self.heaviest = 1 << (all.ilog2() - least);
        self.weights.clear();
        self.weights.extend(shapes.u.iter().map(|&u| tile.u[u].weight << least));
    }

    /// The weight that goes into an entry.
    pub(super) fn entry_weight(&self, entry: Entry) -> u16 {
        let lane = usize::from(entry.y) * self.v_sets + usize::from(entry.v);
        self.entry_weights[usize::from(entry.x) * self.matrix.padded_lanes() + lane]
    }

    #[cold]
    fn spill(&mut self, x: usize, u: usize) {
        let weights =
            self.entry_weights.chunks(self.matrix.padded_lanes()).nth(x).unwrap_or_default();
        for (lane, (sum, &weight)) in self.row.iter_mut().zip(weights).enumerate() {
            if u32::from(*sum) * u32::from(weight) > u32::from(self.largest_entry) {
                let (y, v) = ((lane / self.v_sets) as u8, (lane % self.v_sets) as u8);
                self.spills.push((Entry { x: x as u8, y, u: u as u16, v }, std::mem::take(sum)));
            }
        }
    }

    /// Where the next row goes, and the lanes that each set Y has there. It has room for a strip more.
    #[inline(always)]
    pub(super) fn row(&mut self) -> (&mut [u16], usize) {
        (&mut self.row, self.v_sets)
    }

    /// Takes that row, for the sets X and U in these positions.
    #[inline(always)]
    pub(super) fn finish(&mut self, x: usize, u: usize) {
        let lanes = self.matrix.padded_lanes();
        let weights = &self.entry_weights[x * lanes..][..lanes];
        let largest = self.matrix.write_products(u * self.x_sets + x, &self.row, weights);
        if u32::from(largest) * u32::from(self.heaviest) > u32::from(self.largest_entry) {
            self.spill(x, u);
            self.matrix.write_products(
                u * self.x_sets + x,
                &self.row,
                &self.entry_weights[x * lanes..][..lanes],
            );
        }
    }
}
