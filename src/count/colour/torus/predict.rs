//! Predicting a tile that is too slow to be sampled whole, for `estimate`.

use std::time::Duration;

use super::TorusWorker;
use crate::count::colour::lines::members;
use crate::count::colour::share::{Share, Whole};
use crate::count::colour::v2::Tile;
use crate::count::{Prediction, Stop, Stopped, cpu_timed};

/// One turn of the rows in this many is sampled. It is odd, so that both parities are.
const TURN_STEP: u32 = 3;

/// A share of the work: turns of the rows at even steps, and within those, batches at even steps.
struct Sampled {
    turn_step: u32,
    first_turn: u32,
    batch_step: u64,
    batches: u64,
    /// The CPU time of the batches that were done.
    batch_time: Duration,
}

impl Share for Sampled {
    fn has_turn(&self, turn: u32) -> bool {
        turn % self.turn_step == self.first_turn
    }

    fn batch(&mut self, work: &mut dyn FnMut() -> Result<(), Stopped>) -> Result<(), Stopped> {
        self.batches += 1;
        if !self.batches.is_multiple_of(self.batch_step) {
            return Ok(());
        }
        let (done, time) = cpu_timed(work);
        self.batch_time += time;
        done
    }
}

impl TorusWorker<'_> {
    /// The time comes from a share of the real work, whose counts mean nothing. The value comes from
    /// a few of the cells.
    pub(super) fn predict(
        &mut self,
        tile: &Tile,
        seed: u64,
        stop: &Stop,
    ) -> Result<Prediction, Stopped> {
        // A sample of the turns would often miss all the work of a shorter arc.
        let has_many_turns = tile.n.is_multiple_of(2) && tile.arc.len() >= TURN_STEP as usize;
        let turn_step = if has_many_turns { TURN_STEP } else { 1 };
        // Primes, so that the sample does not keep step with the joins.
        let batch_step = match tile.n {
            ..=25 => 5,
            26..=27 => 11,
            28..=29 => 29,
            _ => 59,
        };
        let mut share = Sampled {
            turn_step,
            first_turn: seed as u32 % turn_step,
            batch_step,
            batches: seed >> 8 & 0xffff,
            batch_time: Duration::ZERO,
        };
        let (done, time) = cpu_timed(|| self.sum(tile, &mut share, stop));
        done?;
        let skipped = share.batch_time * (batch_step as u32 - 1);
        Ok(Prediction {
            cpu_seconds: ((time + skipped) * turn_step).as_secs_f64(),
            value: self.predict_value(tile, seed >> 24, stop)?,
            whole: false,
        })
    }

    /// Predicts a tile's value from one of its units. For even n it takes only the turns that end
    /// at one heavy row.
    pub(super) fn predict_value(
        &mut self,
        tile: &Tile,
        seed: u64,
        stop: &Stop,
    ) -> Result<f64, Stopped> {
        let pick = |len: usize, shift: u32| (seed >> shift & 0xfff) as usize % len;
        let (x, y) = (tile.x[pick(tile.x.len(), 0)], tile.y[pick(tile.y.len(), 12)]);
        let (mut part, mut scale) =
            (Tile { x: vec![x], y: vec![y], ..tile.clone() }, tile.x.len() * tile.y.len());
        let rows: Vec<u32> =
            members(x.set.0 | y.set.0).filter(|row| tile.arc.contains(row)).collect();
        if tile.n.is_multiple_of(2) && !rows.is_empty() {
            let row = rows[pick(rows.len(), 24)];
            (part.arc, scale) = (row..row + 1, scale * rows.len());
        }
        Ok(self.sum(&part, &mut Whole, stop)? as f64 * scale as f64 / f64::from(tile.divisor))
    }
}
