//! Computing plan `colour/1`, by two joins that try one streamed placement against a *leaf* of 512
//! indexed ones: [`dense`] and [`sparse`]. They need no more of a tile than that it is a box.

#[cfg(feature = "internals")]
pub(crate) mod bench;
mod dense;
mod matrix;
mod parts;
mod phase;
mod predict;
mod sample;
mod settings;
mod solver;
mod sparse;
mod table;
#[cfg(test)]
mod tests;

use std::time::Duration;

use self::solver::Solver;
use super::v1::{self, Chunks, Tile};
use super::{memory_per_thread, plain};
use crate::count::{Chunk, ChunkClass, Plan, Prediction, Stop, Stopped, Worker};
use crate::simd::{Backend, Kernel, VectorPath};

/// The largest board whose chunks are quick enough to be sampled whole.
const SAMPLED_WHOLE: u32 = 22;

/// Plan `colour/1`.
pub(in crate::count) struct LeafPlan {
    n: u32,
    chunks: Chunks,
}

impl LeafPlan {
    pub(in crate::count) fn new(n: u32) -> Self {
        Self { n, chunks: v1::chunks(n) }
    }

    fn tile(&self, chunk: Chunk) -> Tile {
        self.chunks.tile(chunk)
    }
}

impl Plan for LeafPlan {
    fn chunks(&self) -> u64 {
        self.chunks.chunks()
    }

    fn classes(&self) -> Vec<ChunkClass> {
        self.chunks.named(self.n, v1::Class::black_queens)
    }

    fn longest_chunk(&self) -> Duration {
        Duration::from_secs(match self.n {
            ..=23 => 1,
            24..=27 => 15,
            28..=29 => 1000,
            _ => 6000,
        })
    }

    fn effort(&self, chunk: Chunk) -> u64 {
        self.tile(chunk).effort()
    }

    fn memory_per_thread(&self) -> u64 {
        memory_per_thread(self.n)
    }

    fn worker(&self, path: VectorPath) -> Box<dyn Worker + '_> {
        Box::new(LeafWorker { plan: self, path, solver: Solver::default() })
    }

    fn recheck(&self, chunk: Chunk, stop: &Stop) -> Result<u128, Stopped> {
        plain::v1_value(&self.tile(chunk), stop)
    }
}

struct LeafWorker<'a> {
    plan: &'a LeafPlan,
    path: VectorPath,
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
        self.solver.value(backend.basic(), self.tile, self.stop)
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
        solver.predict(backend.basic(), tile, self.seed, stop)
    }
}

impl Worker for LeafWorker<'_> {
    fn value(&mut self, chunk: Chunk, stop: &Stop) -> Result<u128, Stopped> {
        self.path.dispatch(Solve { solver: &mut self.solver, tile: self.plan.tile(chunk), stop })
    }

    fn sample(&mut self, chunk: Chunk, seed: u64, stop: &Stop) -> Result<Prediction, Stopped> {
        if self.plan.n > SAMPLED_WHOLE {
            let whole = Solve { solver: &mut self.solver, tile: self.plan.tile(chunk), stop };
            return self.path.dispatch(Predict { whole, seed });
        }
        self.sample_whole(chunk, stop)
    }
}
