//! Predicting a tile that is too slow to be sampled whole, for `estimate`.

use super::approach::Join;
use super::solver::Solver;
use super::sparse;
use crate::count::colour::lines::Parity;
use crate::count::colour::v1::Tile;
use crate::count::{Prediction, Stop, Stopped, cpu_timed};
use crate::simd::Backend;

impl Solver {
    /// Predicts a tile from one panel and one slab of it. Each colour is indexed in full, as in a
    /// real run, but streams only one row set, so the value comes from the units that both have.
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
        if let Join::Sparse(indexed) = approach.join {
            // A real run would start a new tree or stream here.
            let lanes = sparse::TREE_PLACEMENTS as f32 / approach.heavy_group_size;
            let in_tree = ((lanes / tile.even_rows.len() as f32) as usize).max(1);
            let in_stream =
                ((sparse::STREAM_PLACEMENTS as f32 / approach.heavy.group_size) as usize).max(1);
            (panel, slab) = match indexed {
                Parity::Even => (panel.min(in_tree), slab.min(in_stream)),
                Parity::Odd => (panel.min(in_stream), slab.min(in_tree)),
            };
        }
        let share = tile.thinned(panel, slab, seed);
        let mut halves = approach.halves(&share);
        halves.iter_mut().for_each(|half| half.streamed.rows.truncate(1));
        self.matrix.clear(&share);
        let (solved, time) = cpu_timed(|| self.panel(backend, &share, &halves, &approach, stop));
        let solved = solved?;

        let ratio = |whole: usize, part: usize| whole as f64 / part as f64;
        let panels = ratio(tile.even_columns.len(), share.even_columns.len());
        let slabs = ratio(tile.odd_columns.len(), share.odd_columns.len());
        let row_sets = approach.halves(&tile)[1].streamed.rows.len();
        let units = tile.even_rows.len() * tile.odd_rows.len();
        // How often the indexing is repeated, and how many times more units there are.
        let (indexes, unit_ratio) = match approach.join {
            Join::Dense => (1.0, units),
            Join::Sparse(Parity::Even) => {
                (tile.odd_columns.len().div_ceil(approach.slab) as f64, units)
            }
            // Both colours stream the same row set.
            Join::Sparse(Parity::Odd) => (slabs, row_sets),
        };
        let streaming =
            time.saturating_sub(solved.indexing).as_secs_f64() * slabs * row_sets as f64;
        Ok(Prediction {
            cpu_seconds: planning.as_secs_f64()
                + panels * (solved.indexing.as_secs_f64() * indexes + streaming),
            value: solved.value as f64 * panels * slabs * unit_ratio as f64,
            whole: false,
        })
    }
}
