//! The small-board join, for small boards, where the core join's lists are too short. It finds the peaceful
//! pairs between every streamed group and every indexed one.
//!
//! Each streamed placement is cut in two. Its *prefix* is all but a few of its queens, and attacks
//! nearly every indexed placement. The few that it leaves are tried against all of its *suffixes*,
//! a vector at a time. An indexed group has a *lane*, one byte of that vector's counts.
//!
//! ```text
//! for each sheaf of streamed row sets that share a prefix's rows:
//!     for each batch of prefixes, with the suffixes that each leaves:
//!         for each block of lanes, and each prefix:
//!             keep the block's placements that the prefix does not attack
//!             lay them out in layers, and note for each square which of them it leaves
//!             for each suffix: AND its squares' notes, and count the bits of each lane
//! ```
//!
//! Where few pairs are peaceful, the last two steps give way to the [`packed`] ending.

mod batch;
mod family;
mod index;
mod layers;
mod layout;
mod limits;
mod matrix;
mod packed;
mod probe;
mod room;
mod sheaves;
mod side;
mod solver;
mod suffixes;
mod sweep;
#[cfg(test)]
mod tests;
mod transpose;

use self::batch::{Batch, Lister, Prefix};
use self::index::{Panel, Sieve};
use self::layers::Layers;
pub(super) use self::limits::Limits;
use self::matrix::Matrix;
use self::packed::{Job, Packed};
use self::room::Room;
use self::sheaves::Sheaf;
use self::side::Colour;
pub(super) use self::solver::Solver;
use self::sweep::{Ending, Fill, Sum};
use crate::count::{Halt, Stop};
use crate::simd::Backend;

/// The buffers of the small-board join.
struct SmallJoin {
    limits: Limits,
    panel: Panel,
    lister: Lister,
    layers: Layers,
    packed: Packed,
}

impl SmallJoin {
    fn new(limits: Limits) -> Self {
        Self {
            limits,
            panel: Panel::default(),
            lister: Lister::default(),
            layers: Layers::new(limits.layouts),
            packed: Packed::default(),
        }
    }

    /// Makes `matrix` the ways of each cell of `colour`, or `u16::MAX` where they reach that.
    fn fill<B: Backend>(
        &mut self,
        backend: B,
        colour: &Colour,
        matrix: &mut Matrix,
        stop: &Stop,
    ) -> Result<(), Halt> {
        matrix.reshape(colour.streamed.groups(), colour.indexed.groups());
        matrix.clear();
        let weights = vec![1; colour.streamed.columns.len()];
        self.join(backend, colour, &weights, &mut Fill(matrix), stop)
    }

    /// The sum over the cells of `colour` of ways × entry of `matrix` × weight of the streamed column
    /// set. Every entry is below 2^15, and every weight zero or a power of two.
    fn sum<B: Backend>(
        &mut self,
        backend: B,
        colour: &Colour,
        matrix: &Matrix,
        weights: &[u32],
        stop: &Stop,
    ) -> Result<u128, Halt> {
        assert_eq!(matrix.shape(), (colour.streamed.groups(), colour.indexed.groups()));
        let mut sum = Sum::new(matrix, self.limits.summed);
        self.join(backend, colour, weights, &mut sum, stop)?;
        Ok(sum.total)
    }

    fn join<B: Backend>(
        &mut self,
        backend: B,
        colour: &Colour,
        weights: &[u32],
        ending: &mut impl Ending,
        stop: &Stop,
    ) -> Result<(), Halt> {
        let (Self { limits, panel, lister, layers, packed }, Colour { indexed, streamed }) =
            (self, colour);
        assert!(streamed.groups() <= probe::ROWS);
        let room = Room::new(colour);
        let fitting =
            |(number, &weight): (usize, &u32)| if room.fits_columns(number) { weight } else { 0 };
        let weights: Vec<u32> = weights.iter().enumerate().map(fitting).collect();
        let column_sets = weights.iter().filter(|&&weight| weight > 0).count();
        let sheaves = Sheaf::cover(streamed, &room, column_sets, limits);
        lister.select(streamed, &weights);
        let is_lopsided =
            2 * (indexed.queens() + streamed.queens()) >= streamed.n + limits.packed_lead;
        if sheaves.is_empty() {
            return Ok(());
        }
        panel.list(backend, indexed, &room, stop)?;
        let mut sieves: Vec<Sieve> = panel.blocks().map(Sieve::new).collect();
        for sheaf in &sheaves {
            layers.select(streamed, sheaf);
            let mut take = |batch: &Batch| {
                let mut done = 0;
                if let Some((matrix, total)) = ending.as_sum().filter(|_| is_lopsided) {
                    let job = Job { batch, matrix, pair_cost: limits.pair_cost, stop };
                    done = packed.add_while_it_pays(backend, &job, &mut sieves, layers, total)?;
                }
                for sieve in &mut sieves {
                    sweep_block(backend, batch.prefixes().skip(done), sieve, layers, ending, stop)?;
                }
                Ok(())
            };
            lister.for_each_batch(backend, streamed, sheaf, limits.batch, &mut take)?;
        }
        Ok(())
    }
}

/// Gives `ending` the counts of one block of lanes with each of `prefixes`.
fn sweep_block<'a, B: Backend>(
    backend: B,
    prefixes: impl Iterator<Item = Prefix<'a>>,
    sieve: &mut Sieve<'_>,
    layers: &mut Layers,
    ending: &mut impl Ending,
    stop: &Stop,
) -> Result<(), Halt> {
    let first_lane = sieve.first_lane();
    for prefix in prefixes {
        stop.check()?;
        if let Some(left) = sieve.sift(backend, prefix.queens) {
            layers.sweep(backend, left, &prefix, first_lane, ending);
        }
    }
    Ok(())
}
