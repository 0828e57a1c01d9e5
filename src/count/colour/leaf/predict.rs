//! Predicting a tile that is too slow to be sampled whole, for `estimate`.

use std::time::Duration;

use super::phase::Phase;
use super::settings::Join;
use super::solver::Solver;
use super::sparse;
use crate::count::colour::lines::Parity;
use crate::count::colour::v1::Tile;
use crate::count::{Prediction, Stop, Stopped, cpu_timed, thread_cpu_time};
use crate::simd::Backend;

/// Adds up the CPU time of each phase.
struct PhaseClock {
    seconds: [f64; 2],
    phase: Phase,
    since: Duration,
}

impl PhaseClock {
    fn start() -> Self {
        Self { seconds: [0.0; 2], phase: Phase::Indexing, since: thread_cpu_time() }
    }

    fn enter(&mut self, phase: Phase) {
        let now = thread_cpu_time();
        self.seconds[self.phase as usize] += now.saturating_sub(self.since).as_secs_f64();
        (self.phase, self.since) = (phase, now);
    }

    /// The seconds of indexing, and of streaming.
    fn finish(mut self) -> [f64; 2] {
        self.enter(self.phase);
        self.seconds
    }
}

impl Solver {
    /// Predicts a tile by running one panel and one slab of it, and scaling up. Each colour is
    /// indexed in full, as in a real run, but streams only its first row set. So the time of
    /// streaming is scaled by the row sets, and the value by the share of units that both colours
    /// then reach.
    pub(super) fn predict<B: Backend>(
        &mut self,
        backend: B,
        tile: Tile,
        seed: u64,
        stop: &Stop,
    ) -> Result<Prediction, Stopped> {
        let Some(tile) = tile.trimmed() else { return Ok(Prediction::default()) };
        let (settings, planning) = cpu_timed(|| self.settings(backend, &tile, stop));
        let settings = settings?;
        let (mut panel, mut slab) = (settings.panel, settings.slab);
        if let Join::Sparse(indexed) = settings.join {
            // Keep the sample to one tree and one stream, which is all that a real run holds at
            // once.
            let lanes = sparse::TREE_PLACEMENTS as f32 / settings.heavy_group_size;
            let in_tree = ((lanes / tile.even_rows.len() as f32) as usize).max(1);
            let in_stream =
                ((sparse::STREAM_PLACEMENTS as f32 / settings.heavy.group_size) as usize).max(1);
            (panel, slab) = match indexed {
                Parity::Even => (panel.min(in_tree), slab.min(in_stream)),
                Parity::Odd => (panel.min(in_stream), slab.min(in_tree)),
            };
        }
        let share = tile.thinned(panel, slab, seed);
        let mut colours = settings.colours(&share);
        colours.iter_mut().for_each(|colour| colour.streamed.rows.truncate(1));
        self.matrix.clear(&share);
        let mut clock = PhaseClock::start();
        let value = self.panel(
            backend,
            &share,
            &colours,
            &settings,
            &mut |phase| clock.enter(phase),
            stop,
        )?;
        let [indexing, streaming] = clock.finish();

        let ratio = |whole: usize, part: usize| whole as f64 / part as f64;
        let panels = ratio(tile.even_columns.len(), share.even_columns.len());
        let slabs = ratio(tile.odd_columns.len(), share.odd_columns.len());
        let row_sets = settings.colours(&tile)[1].streamed.rows.len();
        let units = tile.even_rows.len() * tile.odd_rows.len();
        // A real run builds the index `indexes` times for each panel, and has `unit_ratio` times as
        // many units as were counted here.
        let (indexes, unit_ratio) = match settings.join {
            Join::Dense => (1.0, units),
            Join::Sparse(Parity::Even) => {
                (tile.odd_columns.len().div_ceil(settings.slab) as f64, units)
            }
            // Both colours stream the same row set.
            Join::Sparse(Parity::Odd) => (slabs, row_sets),
        };
        let streaming = streaming * slabs * row_sets as f64;
        Ok(Prediction {
            cpu_seconds: planning.as_secs_f64() + panels * (indexing * indexes + streaming),
            value: value as f64 * panels * slabs * unit_ratio as f64,
            whole: false,
        })
    }
}
