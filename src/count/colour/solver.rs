//! The tuned value of a tile.
//!
//! ```text
//! drop the sets that fail the moment bound, and choose the heavy colour's join
//! for each panel of even column sets: index both colours
//!     for each slab of odd column sets:
//!         fill the matrix with the light colour's counts, by the dense join
//!         add up the heavy colour's counts against it
//! ```

use std::time::Duration;

use super::dense::{Dense, Fill, Layers, MAX_STREAMED_QUEENS, Pool, Sum};
use super::family::Family;
use super::matrix::{Matrix, STRIP};
use super::plain;
use super::sample::Sample;
use super::sparse::{self, Sparse};
use super::tile::{Half, Tile};
use crate::count::{Prediction, Stop, Stopped, cpu_timed};
use crate::simd::Backend;

/// The most even column sets in a panel. More lanes share a filter, and take more of L2.
const PANEL: usize = 128;
/// The most placements that the dense join indexes, at some 40 bytes each.
const DENSE_PLACEMENTS: f32 = 4e6;
/// The most odd column sets in a slab. More share the cost of a table; fewer keep the dense
/// join's counters in L2. The sparse join builds its tree anew for each slab.
const DENSE_SLAB: usize = 256;
const SPARSE_SLAB: usize = 1024;
/// With 256-bit registers the joins cost the same when a cell of p pairs has p^⅔ / this peaceful
/// ones. The dense join gains more than the sparse one from wider registers.
const BREAK_EVEN: f32 = 130.0;

/// How the heavy colour is counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Join {
    Dense,
    Sparse,
}

/// The buffers for a tile, kept from one to the next.
pub(super) struct Solver {
    family: Family,
    pool: Pool,
    light: Layers,
    heavy: Layers,
    dense: Dense,
    sparse: Sparse,
    matrix: Matrix,
    /// The join to use wherever it can be. Tests set it.
    pub(super) forced: Option<Join>,
    /// Matrix entries from this up are counted by plain code. Tests lower it.
    pub(super) saturation: u16,
}

impl Default for Solver {
    fn default() -> Self {
        Self {
            family: Family::default(),
            pool: Pool::default(),
            light: Layers::default(),
            heavy: Layers::default(),
            dense: Dense::default(),
            sparse: Sparse::default(),
            matrix: Matrix::default(),
            forced: None,
            saturation: u16::MAX,
        }
    }
}

/// How to go about a tile.
struct Approach {
    join: Join,
    /// Of each colour's streamed side.
    light: Sample,
    heavy: Sample,
    /// Placements in an indexed group of the heavy colour.
    heavy_group_size: f32,
    /// Even column sets in a panel, and odd ones in a slab.
    panel: usize,
    slab: usize,
}

/// What a panel gave, and how much of its time did not depend on the streams.
struct Outcome {
    value: u128,
    indexing: Duration,
}

impl Solver {
    /// The sum over the cells of `tile` of weight × black ways × white ways.
    pub(super) fn value<B: Backend>(
        &mut self,
        backend: B,
        tile: Tile,
        stop: &Stop,
    ) -> Result<u128, Stopped> {
        let Some(tile) = tile.trimmed() else { return Ok(0) };
        let approach = self.approach(backend, &tile, stop)?;
        let mut total = 0;
        for columns in tile.even_columns.chunks(approach.panel) {
            let panel = Tile { even_columns: columns.to_vec(), ..tile.clone() };
            total += self.panel(backend, &panel, &panel.halves(), &approach, stop)?.value;
        }
        Ok(total)
    }

    /// Predicts a tile from one panel and one slab of it. Each colour is indexed in full, as in a
    /// real run, but streams only one row set, so the value comes from the unit where those cross.
    pub(super) fn predict<B: Backend>(
        &mut self,
        backend: B,
        tile: Tile,
        seed: u64,
        stop: &Stop,
    ) -> Result<Prediction, Stopped> {
        let Some(tile) = tile.trimmed() else { return Ok(Prediction::default()) };
        let (approach, planning) = cpu_timed(|| self.approach(backend, &tile, stop));
        let approach = approach?;
        let (mut panel, mut slab) = (approach.panel, approach.slab);
        if approach.join == Join::Sparse {
            // A real run would start a new tree or stream here.
            let lanes = sparse::TREE_PLACEMENTS as f32 / approach.heavy_group_size;
            panel = panel.min((lanes / tile.even_rows.len() as f32) as usize).max(1);
            slab = slab
                .min((sparse::STREAM_PLACEMENTS as f32 / approach.heavy.group_size) as usize)
                .max(1);
        }
        let share = tile.thinned(panel, slab, seed);
        let mut halves = share.halves();
        halves.iter_mut().for_each(|half| half.streamed.rows.truncate(1));
        self.matrix.clear(&share);
        let (outcome, time) = cpu_timed(|| self.panel(backend, &share, &halves, &approach, stop));
        let outcome = outcome?;

        let ratio = |whole: usize, part: usize| whole as f64 / part as f64;
        let panels = ratio(tile.even_columns.len(), share.even_columns.len());
        let slabs = ratio(tile.odd_columns.len(), share.odd_columns.len());
        let indexes = match approach.join {
            Join::Dense => 1,
            Join::Sparse => tile.odd_columns.len().div_ceil(approach.slab),
        };
        let row_sets = tile.halves()[1].streamed.rows.len();
        let streaming =
            time.saturating_sub(outcome.indexing).as_secs_f64() * slabs * row_sets as f64;
        Ok(Prediction {
            cpu_seconds: planning.as_secs_f64()
                + panels * (outcome.indexing.as_secs_f64() * indexes as f64 + streaming),
            value: outcome.value as f64
                * panels
                * slabs
                * (tile.even_rows.len() * tile.odd_rows.len()) as f64,
            whole: false,
        })
    }

    fn approach<B: Backend>(
        &mut self,
        backend: B,
        tile: &Tile,
        stop: &Stop,
    ) -> Result<Approach, Stopped> {
        let [light, heavy] = tile.halves();
        let mut sample = |side| Sample::new(backend, side, &mut self.family, stop);
        let (light_stream, heavy_stream, heavy_index) =
            (sample(&light.streamed)?, sample(&heavy.streamed)?, sample(&heavy.indexed)?);
        let pairs = heavy_stream.group_size * heavy_index.group_size;
        let break_even = pairs.powf(2.0 / 3.0) / BREAK_EVEN * (1 + B::PARTS) as f32 / 3.0;
        let join = match self.forced {
            _ if heavy.streamed.queens() > MAX_STREAMED_QUEENS => Join::Sparse,
            Some(join) => join,
            None if heavy_stream.peaceful_pairs(backend, &heavy_index) < break_even => Join::Sparse,
            None => Join::Dense,
        };

        // The light colour's two sides have about as many queens as each other.
        let (largest_group, slab) = match join {
            Join::Dense => (heavy_index.group_size.max(light_stream.group_size), DENSE_SLAB),
            Join::Sparse => (light_stream.group_size, SPARSE_SLAB),
        };
        let rows = tile.even_rows.len().max(tile.odd_rows.len());
        let panel = (DENSE_PLACEMENTS / (largest_group * rows as f32)) as usize / STRIP * STRIP;
        let evenly = |len: usize, most: usize| len.div_ceil(len.div_ceil(most));
        Ok(Approach {
            join,
            light: light_stream,
            heavy: heavy_stream,
            heavy_group_size: heavy_index.group_size,
            panel: evenly(tile.even_columns.len(), panel.clamp(STRIP, PANEL))
                .next_multiple_of(STRIP),
            slab: evenly(tile.odd_columns.len(), slab),
        })
    }

    fn panel<B: Backend>(
        &mut self,
        backend: B,
        tile: &Tile,
        [light, heavy]: &[Half; 2],
        approach: &Approach,
        stop: &Stop,
    ) -> Result<Outcome, Stopped> {
        let (indexed, mut indexing) = cpu_timed(|| {
            self.pool.cut(
                backend,
                &light.indexed,
                &approach.light,
                &mut self.family,
                &mut self.light,
                stop,
            )?;
            match approach.join {
                Join::Dense => self.pool.cut(
                    backend,
                    &heavy.indexed,
                    &approach.heavy,
                    &mut self.family,
                    &mut self.heavy,
                    stop,
                ),
                Join::Sparse => Ok(()),
            }
        });
        indexed?;

        let (mut weighted, mut saturated) = (0, 0);
        for start in (0..tile.odd_columns.len()).step_by(approach.slab) {
            let slab = start..tile.odd_columns.len().min(start + approach.slab);
            self.matrix.select(tile, slab.clone());
            let mut fill = Fill::new(&mut self.matrix, tile, light);
            self.dense.join(
                backend,
                &self.light,
                &light.streamed,
                slab.clone(),
                &mut fill,
                stop,
            )?;
            if fill.may_have_reached(self.saturation) {
                for cell in self.matrix.take_saturated(tile, self.saturation) {
                    saturated += plain::value(&tile.only(cell), stop)?;
                }
            }
            weighted += match approach.join {
                Join::Dense => {
                    let mut sum = Sum::new(&self.matrix, heavy);
                    self.dense.join(backend, &self.heavy, &heavy.streamed, slab, &mut sum, stop)?;
                    sum.total
                }
                Join::Sparse => {
                    let (sum, time) = cpu_timed(|| {
                        self.sparse.join(backend, heavy, &approach.heavy, &self.matrix, stop)
                    });
                    let sum = sum?;
                    indexing += time.saturating_sub(sum.streaming);
                    sum.total
                }
            };
        }
        Ok(Outcome { value: weighted * u128::from(tile.factor) + saturated, indexing })
    }
}
