//! Method `colour`: count the two colours apart, and multiply.
//!
//! Queens on black squares and queens on white squares never share a diagonal. Once a *cell* fixes
//! which rows and columns hold the black queens, the colours are independent, and the count is the
//! sum over cells of black ways × white ways. The split is due to Peter Allen Webb and to Sergii
//! Cherepanov (2026).
//!
//! Each colour is in turn two *sub-lattices*, which share no row or column, so its ways are the
//! pairs of *placements*, one on each, with no diagonal in common. The two *joins*, [`dense`] and
//! [`sparse`], count those pairs 512 at a time. `docs/methods.md` tells it at more length.

mod approach;
#[cfg(feature = "internals")]
pub(crate) mod bench;
mod class;
mod dense;
mod family;
mod lines;
mod matrix;
mod plain;
mod predict;
mod sample;
mod solver;
mod sparse;
mod table;
#[cfg(test)]
mod tests;
mod tile;

use std::ops::Range;

use self::class::Class;
use self::solver::Solver;
use self::tile::Tile;
use super::{Chunk, Plan, Prediction, Stop, Stopped, Worker, cpu_timed};
use crate::simd::{Backend, Kernel, Path};

/// The largest board whose chunks are quick enough to be sampled whole.
const SAMPLED_WHOLE: u32 = 22;

/// The size of part that splits `len` things evenly into the fewest parts of at most `most`.
fn evenly(len: usize, most: usize) -> usize {
    len.div_ceil(len.div_ceil(most))
}

/// The plan of method `colour`: the chunks of each class in turn.
pub(super) struct ColourPlan {
    n: u32,
    classes: Vec<(Class, Range<u64>)>,
}

impl ColourPlan {
    pub(super) fn new(n: u32) -> Self {
        let mut end = 0;
        let numbered = |class: Class| {
            let start = end;
            end += class.chunks();
            (class, start..end)
        };
        Self { n, classes: Class::all(n).into_iter().map(numbered).collect() }
    }

    fn tile(&self, chunk: Chunk) -> Tile {
        let (class, chunks) =
            &self.classes[self.classes.partition_point(|(_, chunks)| chunks.end <= chunk.0)];
        class.tile(chunk.0 - chunks.start)
    }
}

impl Plan for ColourPlan {
    fn chunks(&self) -> u64 {
        self.classes.last().map_or(0, |(_, chunks)| chunks.end)
    }

    fn strata(&self) -> Vec<Range<u64>> {
        self.classes.iter().map(|(_, chunks)| chunks.clone()).collect()
    }

    fn effort(&self, chunk: Chunk) -> u64 {
        self.tile(chunk).effort()
    }

    /// The limits on panels, slabs, trees and streams keep a worker within these.
    fn memory_per_thread(&self) -> u64 {
        let mebibytes = match self.n {
            ..=16 => 16,
            17..=20 => 96,
            21..=22 => 192,
            23..=25 => 512,
            _ => 1024,
        };
        mebibytes << 20
    }

    fn worker(&self, path: Path) -> Box<dyn Worker + '_> {
        Box::new(ColourWorker { plan: self, path, solver: Solver::default() })
    }

    fn recheck(&self, chunk: Chunk, stop: &Stop) -> Result<u128, Stopped> {
        plain::value(&self.tile(chunk), stop)
    }
}

struct ColourWorker<'a> {
    plan: &'a ColourPlan,
    path: Path,
    solver: Solver,
}

/// The exact value of a tile.
struct Solve<'a> {
    solver: &'a mut Solver,
    tile: Tile,
    stop: &'a Stop,
}

impl Kernel for Solve<'_> {
    type Output = Result<u128, Stopped>;

    fn run<B: Backend>(self, backend: B) -> Self::Output {
        self.solver.value(backend, self.tile, self.stop)
    }
}

/// A prediction for a tile, from a share of it chosen by a seed.
struct Predict<'a> {
    whole: Solve<'a>,
    seed: u64,
}

impl Kernel for Predict<'_> {
    type Output = Result<Prediction, Stopped>;

    fn run<B: Backend>(self, backend: B) -> Self::Output {
        let Solve { solver, tile, stop } = self.whole;
        solver.predict(backend, tile, self.seed, stop)
    }
}

impl Worker for ColourWorker<'_> {
    fn value(&mut self, chunk: Chunk, stop: &Stop) -> Result<u128, Stopped> {
        self.path.dispatch(Solve { solver: &mut self.solver, tile: self.plan.tile(chunk), stop })
    }

    fn sample(&mut self, chunk: Chunk, seed: u64, stop: &Stop) -> Result<Prediction, Stopped> {
        if self.plan.n > SAMPLED_WHOLE {
            let whole = Solve { solver: &mut self.solver, tile: self.plan.tile(chunk), stop };
            return self.path.dispatch(Predict { whole, seed });
        }
        let (value, time) = cpu_timed(|| self.value(chunk, stop));
        Ok(Prediction { cpu_seconds: time.as_secs_f64(), value: value? as f64, whole: true })
    }
}
