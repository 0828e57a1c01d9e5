//! Computing plan `colour/2`.
//!
//! A colour's ways depend only on the shape of its rows and columns. When the top row of an even
//! board goes round to the bottom, the colour that does not own it only slides up, and keeps its
//! count. So the n² turns of a cell need k² counts of a colour with k queens. [`solver`] goes round
//! the rows, and [`columns`] round the columns.

mod columns;
mod lights;
mod predict;
mod solver;
mod spills;
mod sums;
#[cfg(test)]
mod tests;
mod view;

use std::time::Duration;

use self::solver::Solver;
use super::limits::Limits;
use super::share::{Share, Whole};
use super::v2::{self, Chunks, Tile};
use super::{memory_per_thread, plain};
use crate::count::backtrack::BacktrackPlan;
use crate::count::{Chunk, ChunkClass, Plan, Prediction, Stop, Stopped, Worker};
use crate::simd::{Backend, Kernel, VectorPath};

/// The largest board whose chunks are quick enough to be sampled whole.
const SAMPLED_WHOLE: u32 = 23;

/// Plan `colour/2`.
pub(in crate::count) fn plan(n: u32) -> Box<dyn Plan> {
    if n < v2::SMALLEST {
        // It has one chunk at these sizes, which is the whole count.
        return Box::new(BacktrackPlan::new(n, &[]));
    }
    Box::new(TorusPlan { n, chunks: v2::chunks(n) })
}

struct TorusPlan {
    n: u32,
    chunks: Chunks,
}

impl Plan for TorusPlan {
    fn chunks(&self) -> u64 {
        self.chunks.chunks()
    }

    fn classes(&self) -> Vec<ChunkClass> {
        self.chunks.named(self.n, |class| class.heavy())
    }

    fn longest_chunk(&self) -> Duration {
        Duration::from_secs(match self.n {
            ..=23 => 1,
            24..=25 => 5,
            27 => 15,
            26..=29 => 60,
            30 => 300,
            31 => 3600,
            _ => 10_000,
        })
    }

    fn effort(&self, chunk: Chunk) -> u64 {
        self.chunks.tile(chunk).effort()
    }

    fn memory_per_thread(&self) -> u64 {
        memory_per_thread(self.n)
    }

    fn worker(&self, path: VectorPath) -> Box<dyn Worker + '_> {
        Box::new(TorusWorker { chunks: &self.chunks, path, solver: Solver::new(Limits::default()) })
    }

    fn recheck(&self, chunk: Chunk, stop: &Stop) -> Result<u128, Stopped> {
        let tile = self.chunks.tile(chunk);
        Ok(plain::v2_sum(&tile, stop)? / u128::from(tile.divisor))
    }
}

struct TorusWorker<'a> {
    chunks: &'a Chunks,
    path: VectorPath,
    solver: Solver,
}

/// A tile's sum of weight × ways.
struct Solve<'a> {
    solver: &'a mut Solver,
    tile: &'a Tile,
    share: &'a mut dyn Share,
    stop: &'a Stop,
}

impl Kernel for Solve<'_> {
    type Output = Result<u128, Stopped>;

    fn run<B: Backend>(self, backend: B) -> Self::Output {
        self.solver.sum(backend, self.tile, self.share, self.stop)
    }
}

impl TorusWorker<'_> {
    fn sum(&mut self, tile: &Tile, share: &mut dyn Share, stop: &Stop) -> Result<u128, Stopped> {
        self.path.dispatch(Solve { solver: &mut self.solver, tile, share, stop })
    }
}

impl Worker for TorusWorker<'_> {
    fn value(&mut self, chunk: Chunk, stop: &Stop) -> Result<u128, Stopped> {
        let tile = self.chunks.tile(chunk);
        Ok(self.sum(&tile, &mut Whole, stop)? / u128::from(tile.divisor))
    }

    fn sample(&mut self, chunk: Chunk, seed: u64, stop: &Stop) -> Result<Prediction, Stopped> {
        let tile = self.chunks.tile(chunk);
        if tile.n > SAMPLED_WHOLE {
            return self.predict(&tile, seed, stop);
        }
        self.sample_whole(chunk, stop)
    }
}
