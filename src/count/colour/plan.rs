//! Any plan of the method, as the runner sees it.

use std::time::Duration;

use super::classes::Classes;
use super::lattice::Lattices;
use super::limits::Limits;
use super::lines::members;
use super::tile::Tile;
use super::torus::{GpuSolver, Sample, Solver, suits_gpu};
use super::{KnownAnswers, memory_per_thread, reference, small_join, v1, v2, v3};
use crate::base::{GpuProblem, PlanVersion, random};
use crate::count::backtrack::BacktrackPlan;
use crate::count::{
    Build, Chunk, ChunkClass, Device, GpuPlan, Halt, Hardware, Plan, Prediction, Stop, Worker,
    cpu_timed,
};

/// The smallest board that has classes in `colour/2` and `colour/3`.
const SMALLEST: u32 = 4;
/// The largest board whose chunks are quick enough to be sampled whole.
const SAMPLED_WHOLE: u32 = 23;

/// A plan of the method, for a board of size `n`.
pub(in crate::count) fn plan(n: u32, version: PlanVersion) -> Box<dyn Plan> {
    let classes = match version {
        PlanVersion::Colour1 => v1::classes(n),
        // They have one chunk at these sizes, which is the whole count.
        _ if n < SMALLEST => return Box::new(BacktrackPlan::new(n, &[])),
        PlanVersion::Colour2 => v2::classes(n),
        _ => v3::classes(n),
    };
    Box::new(ColourPlan { n, version, classes, lattices: Lattices::default() })
}

struct ColourPlan {
    n: u32,
    version: PlanVersion,
    classes: Classes,
    lattices: Lattices,
}

impl ColourPlan {
    /// Whether the small-board join is the faster. The older plans' row sets make thin stars, so it is for longer there.
    fn is_small(&self) -> bool {
        let largest = match self.version {
            PlanVersion::Colour1 => 25,
            PlanVersion::Colour2 => 23,
            _ => 21,
        };
        self.n <= largest
    }
}

/// The value of `tile`, given its `sum` of weight × ways.
pub(super) fn value(tile: &Tile, sum: u128) -> Result<u128, Halt> {
    let divisor = u128::from(tile.divisor);
    sum.is_multiple_of(divisor)
        .then_some(sum / divisor)
        .ok_or(Halt::Fault("a sum that must be even is odd"))
}

impl Plan for ColourPlan {
    fn chunks(&self) -> u64 {
        self.classes.chunks()
    }

    fn classes(&self) -> Vec<ChunkClass> {
        self.classes.named(self.n)
    }

    fn longest_chunk(&self) -> Duration {
        Duration::from_secs(match (self.version, self.n) {
            (PlanVersion::Colour1, 26..=27) => 100,
            (PlanVersion::Colour1, 28..) => 10_000,
            (_, ..=22) => 1,
            (_, 23..=25) => 5,
            (_, 26..=27) => 15,
            (_, 28) => 60,
            (_, 29..=30) => 300,
            _ => 3600,
        })
    }

    fn effort(&self, chunk: Chunk) -> u64 {
        self.classes.effort(chunk)
    }

    fn memory_per_thread(&self) -> u64 {
        memory_per_thread(self.n)
    }

    fn worker(&self, hardware: Hardware) -> Box<dyn Worker + '_> {
        let solver =
            Solver::new(hardware.path, Limits::new(self.n, hardware.cache), &self.lattices);
        let small = self
            .is_small()
            .then(|| small_join::Solver::new(hardware.path, small_join::Limits::default()));
        Box::new(ColourWorker { plan: self, solver, small })
    }

    fn recheck(&self, chunk: Chunk, stop: &Stop) -> Result<u128, Halt> {
        let tile = &self.classes.tile(chunk);
        value(tile, reference::sum(tile, stop)?)
    }

    /// GPUs have only the core join.
    fn on_gpu(&self) -> Option<&dyn GpuPlan> {
        if self.is_small() { None } else { Some(self) }
    }
}

impl GpuPlan for ColourPlan {
    fn takes(&self, chunk: Chunk) -> bool {
        suits_gpu(self.n, self.classes.queens(chunk))
    }

    fn qualify(&self, device: &Device, stop: &Stop) -> Result<Build, Halt> {
        device.qualify(self.n, stop, || {
            let parts = KnownAnswers::new(self.n)
                .map_err(|error| GpuProblem::Unusable(error.to_string()))?;
            for (part, &known) in (0..).map(Chunk).zip(parts.values) {
                let (found, _) = parts.value(device, part, stop)?;
                if found != known {
                    let why =
                        format!("it gives {found} for a part of n = {} that is {known}", self.n);
                    return Err(GpuProblem::Wrong(why).into());
                }
            }
            Ok(())
        })
    }

    fn value(&self, device: &Device, chunk: Chunk, stop: &Stop) -> Result<(u128, Duration), Halt> {
        let tile = &self.classes.tile(chunk);
        let (sum, time) = GpuSolver { device, lattices: &self.lattices }.sum(tile, stop)?;
        Ok((value(tile, sum)?, time))
    }
}

struct ColourWorker<'a> {
    plan: &'a ColourPlan,
    solver: Solver<'a>,
    /// The small-board join, on a board where that is faster.
    small: Option<small_join::Solver>,
}

impl Worker for ColourWorker<'_> {
    fn value(&mut self, chunk: Chunk, stop: &Stop) -> Result<u128, Halt> {
        let tile = &self.plan.classes.tile(chunk);
        let sum = self.small.as_mut().map_or(Ok(None), |small| small.sum(tile, stop))?;
        value(tile, sum.map_or_else(|| self.solver.sum(tile, None, stop), Ok)?)
    }

    /// The time comes from a share of the real joins, and the value from a few of the cells.
    fn sample(&mut self, chunk: Chunk, seed: u64, stop: &Stop) -> Result<Prediction, Halt> {
        // Primes, so that the sample does not keep step with the shapes.
        let step = match self.plan.n {
            n if n <= SAMPLED_WHOLE || self.small.is_some() => {
                return self.sample_whole(chunk, stop);
            }
            ..=25 => 17,
            26..=27 => 53,
            28..=29 => 211,
            _ => 503,
        };
        let tile = &self.plan.classes.tile(chunk);
        let (few, scale) = few_cells(tile, seed);
        let value = self.solver.sum(&few, None, stop)? as f64 * scale;
        loop {
            let before = self.solver.footprint();
            self.solver.sample = Some(Sample { step, seen: seed % step, time: Duration::ZERO });
            let (done, time) = cpu_timed(|| self.solver.sum(tile, None, stop));
            let skipped = self
                .solver
                .sample
                .take()
                .map_or(Duration::ZERO, |sample| sample.time * (step as u32 - 1));
            done?;
            // Fresh memory is slow, and a count pays for it only once. It must not be scaled up.
            if self.solver.footprint() == before {
                return Ok(Prediction {
                    seconds: (time + skipped).as_secs_f64(),
                    value,
                    whole: false,
                });
            }
        }
    }
}

/// The cells of `tile` with one Y, one V, one turn of the columns and the shifts that end at one heavy
/// row, and what their sum must be multiplied by to predict its value.
pub(super) fn few_cells(tile: &Tile, seed: u64) -> (Tile, f64) {
    let (mut scale, mut draws) = (1.0 / f64::from(tile.divisor), 0);
    let mut pick = |len: usize| {
        (scale, draws) = (scale * len as f64, draws + 1);
        random(seed, draws) as usize % len.max(1)
    };
    let (x, y, v) =
        (tile.x[pick(tile.x.len())], tile.y[pick(tile.y.len())], tile.v[pick(tile.v.len())]);
    let mut few = Tile { x: vec![x], y: vec![y], v: vec![v], ..tile.clone() };
    if let Some(shifts) = &mut few.shifts {
        let column_shift = shifts.columns.start + pick(shifts.columns.len()) as u32;
        shifts.columns = column_shift..column_shift + 1;
        let ends = members(x.set.0 | y.set.0 | 1 << (tile.n - 1));
        let rows: Vec<u32> = ends.filter(|row| shifts.arc.contains(row)).collect();
        let row = rows.get(pick(rows.len())).copied().unwrap_or(0);
        shifts.arc = row..row + 1;
    }
    (few, scale)
}
