//! Predicting a tile that is too slow to be sampled whole, for `estimate`.

use super::approach::Join;
use super::solver::Solver;
use super::sparse;
use super::tile::Tile;
use crate::count::{Prediction, Stop, Stopped, cpu_timed};
use crate::simd::Backend;

impl Solver {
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
        let (solved, time) = cpu_timed(|| self.panel(backend, &share, &halves, &approach, stop));
        let solved = solved?;

        let ratio = |whole: usize, part: usize| whole as f64 / part as f64;
        let panels = ratio(tile.even_columns.len(), share.even_columns.len());
        let slabs = ratio(tile.odd_columns.len(), share.odd_columns.len());
        let indexes = match approach.join {
            Join::Dense => 1,
            Join::Sparse => tile.odd_columns.len().div_ceil(approach.slab),
        };
        let row_sets = tile.halves()[1].streamed.rows.len();
        let streaming =
            time.saturating_sub(solved.indexing).as_secs_f64() * slabs * row_sets as f64;
        Ok(Prediction {
            cpu_seconds: planning.as_secs_f64()
                + panels * (solved.indexing.as_secs_f64() * indexes as f64 + streaming),
            value: solved.value as f64
                * panels
                * slabs
                * (tile.even_rows.len() * tile.odd_rows.len()) as f64,
            whole: false,
        })
    }
}
