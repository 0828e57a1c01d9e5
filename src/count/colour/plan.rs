//! The [`Plan`] that runs any version of the colour split, and its [`Worker`].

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
/// The largest board whose chunks are so quick that an estimate computes them whole.
const LARGEST_SAMPLED_WHOLE: u32 = 23;

/// Returns one `version` of the colour split's plan, for a board of size `n`.
pub(in crate::count) fn plan(n: u32, version: PlanVersion) -> Box<dyn Plan> {
    let classes = match version {
        PlanVersion::Colour1 => v1::classes(n),
        // At these sizes the later plans have one chunk, which is the whole count.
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
    /// Returns whether the small-board join is faster than the core join. The older plans' row sets
    /// make thin stars, so there the small-board join stays ahead on larger boards.
    fn uses_small_join(&self) -> bool {
        let largest = match self.version {
            PlanVersion::Colour1 => 25,
            PlanVersion::Colour2 => 23,
            _ => 21,
        };
        self.n <= largest
    }

    /// Returns the checked tile of `chunk`. Every way of computing a chunk gets its tile here.
    fn tile(&self, chunk: Chunk) -> Result<Tile, Halt> {
        let tile = self.classes.tile(chunk);
        tile.check()?;
        Ok(tile)
    }
}

/// Returns the value of `tile`, given its `sum` of weight × ways. Fails if the tile's divisor leaves
/// a remainder.
pub(super) fn value(tile: &Tile, sum: u128) -> Result<u128, Halt> {
    let divisor = u128::from(tile.divisor);
    if !sum.is_multiple_of(divisor) {
        return Err(Halt::Fault("a sum that must be even is odd"));
    }
    Ok(sum / divisor)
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
        let solver = Solver::new(
            hardware.instruction_set,
            Limits::new(self.n, hardware.cache),
            &self.lattices,
        );
        let small = self.uses_small_join().then(|| {
            small_join::Solver::new(hardware.instruction_set, small_join::Limits::default())
        });
        Box::new(ColourWorker { plan: self, solver, small })
    }

    fn recheck(&self, chunk: Chunk, stop: &Stop) -> Result<u128, Halt> {
        let tile = &self.tile(chunk)?;
        value(tile, reference::sum(tile, stop)?)
    }

    /// Offers the plan to GPUs only where it uses the core join, since they have no other.
    fn on_gpu(&self) -> Option<&dyn GpuPlan> {
        if self.uses_small_join() { None } else { Some(self) }
    }
}

impl GpuPlan for ColourPlan {
    fn takes(&self, chunk: Chunk) -> bool {
        suits_gpu(self.n, self.classes.queens(chunk))
    }

    fn qualify(&self, device: &Device, stop: &Stop) -> Result<Build, Halt> {
        device.qualify(self.n, stop, || {
            let n = self.n;
            let tests =
                KnownAnswers::new(n).map_err(|error| GpuProblem::Unusable(error.to_string()))?;
            for (test, &known) in (0..).map(Chunk).zip(tests.values) {
                let (found, _) = tests.value(device, test, stop)?;
                if found != known {
                    let why = format!(
                        "it gives {found} in a known-answer test of n = {n}, where the answer is {known}"
                    );
                    return Err(GpuProblem::Wrong(why).into());
                }
            }
            Ok(())
        })
    }

    fn value(&self, device: &Device, chunk: Chunk, stop: &Stop) -> Result<(u128, Duration), Halt> {
        let tile = &self.tile(chunk)?;
        let (sum, time) = GpuSolver { device, lattices: &self.lattices }.sum(tile, stop)?;
        Ok((value(tile, sum)?, time))
    }
}

struct ColourWorker<'a> {
    plan: &'a ColourPlan,
    /// The solver that uses the core join.
    solver: Solver<'a>,
    /// The solver that uses the small-board join, on a board where that join is faster.
    small: Option<small_join::Solver>,
}

impl Worker for ColourWorker<'_> {
    fn value(&mut self, chunk: Chunk, stop: &Stop) -> Result<u128, Halt> {
        let tile = &self.plan.tile(chunk)?;
        if let Some(small) = &mut self.small
            && let Some(sum) = small.sum(tile, stop)?
        {
            return value(tile, sum);
        }
        value(tile, self.solver.sum(tile, None, stop)?)
    }

    /// Predicts the time from one in every few of the chunk's joins, and the value from a few of its
    /// cells.
    fn sample(&mut self, chunk: Chunk, seed: u64, stop: &Stop) -> Result<Prediction, Halt> {
        // The steps are primes, so that the sample does not fall into a period of the row shapes.
        let step = match self.plan.n {
            n if n <= LARGEST_SAMPLED_WHOLE || self.small.is_some() => {
                return self.sample_whole(chunk, stop);
            }
            ..=25 => 17,
            26..=27 => 53,
            28..=29 => 211,
            _ => 503,
        };
        let tile = &self.plan.tile(chunk)?;
        let (cells, scale) = sample_cells(tile, seed);
        let value = self.solver.sum(&cells, None, stop)? as f64 * scale;
        loop {
            let footprint = self.solver.footprint();
            self.solver.sample = Some(Sample { step, seen: seed % step, time: Duration::ZERO });
            let (outcome, time) = cpu_timed(|| self.solver.sum(tile, None, stop));
            let sampled = self.solver.sample.take().map_or(Duration::ZERO, |sample| sample.time);
            outcome?;
            // Fresh memory is slow, but a count pays for it only once. A timing in which the solver
            // grew would scale that cost up, so it is repeated.
            if self.solver.footprint() == footprint {
                let skipped = sampled * (step as u32 - 1);
                let seconds = (time + skipped).as_secs_f64();
                return Ok(Prediction { seconds, value, whole: false });
            }
        }
    }
}

/// Returns a random part of `tile`, and the factor that makes the part's sum an unbiased estimate of
/// the tile's value.
///
/// The part has one X, one Y, one V and every U. It has one column shift, and the row shifts that
/// one row of the arc selects.
pub(super) fn sample_cells(tile: &Tile, seed: u64) -> (Tile, f64) {
    let mut scale = 1.0 / f64::from(tile.divisor);
    let mut draws = 0;
    let mut pick = |choices: usize| {
        scale *= choices as f64;
        draws += 1;
        random(seed, draws) as usize % choices.max(1)
    };
    let x = tile.x[pick(tile.x.len())];
    let y = tile.y[pick(tile.y.len())];
    let v = tile.v[pick(tile.v.len())];
    let mut part = Tile { x: vec![x], y: vec![y], v: vec![v], ..tile.clone() };
    if let Some(shifts) = &mut part.shifts {
        let column_shift = shifts.columns.start + pick(shifts.columns.len()) as u32;
        shifts.columns = column_shift..column_shift + 1;
        // Only a heavy row or the board's last row selects any row shifts.
        let selecting_rows = members(x.set.0 | y.set.0 | 1 << (tile.n - 1));
        let rows: Vec<u32> = selecting_rows.filter(|row| shifts.arc.contains(row)).collect();
        let row = rows.get(pick(rows.len())).copied().unwrap_or(0);
        shifts.arc = row..row + 1;
    }
    (part, scale)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::count::colour::classes::Class;
    use crate::simd::InstructionSet;

    /// A class whose only chunk is a given tile.
    struct OneTile(Tile);

    impl Class for OneTile {
        fn queens(&self) -> u32 {
            self.0.heavy()
        }

        fn chunks(&self) -> u64 {
            1
        }

        fn tile(&self, _chunk: u64) -> Tile {
            self.0.clone()
        }

        fn effort(&self, _tile: &Tile) -> u64 {
            1
        }
    }

    #[test]
    fn a_tile_with_a_repeated_set_or_an_empty_list_is_refused() {
        let repeated = Halt::Fault("a chunk lists a set of rows or columns twice");
        let empty = Halt::Fault("a chunk has an empty list of row or column sets");
        let stop = &Stop::default();
        // The small-board join computes n = 15, and the core join computes n = 24.
        for n in [15, 24] {
            let broken = |change: fn(&mut Tile)| {
                let mut tile = v3::classes(n).tile(Chunk(0));
                change(&mut tile);
                tile
            };
            for (tile, error) in [
                (broken(|tile| tile.x.push(tile.x[0])), &repeated),
                (broken(|tile| tile.y.push(tile.y[0])), &repeated),
                (broken(|tile| tile.u.push(tile.u[0])), &repeated),
                (broken(|tile| tile.v.push(tile.v[0])), &repeated),
                (broken(|tile| tile.u.clear()), &empty),
            ] {
                let expected = Err(error.clone());
                assert_eq!(reference::sum(&tile, stop), expected, "n = {n}");
                let class: Box<dyn Class> = Box::new(OneTile(tile));
                let plan = ColourPlan {
                    n,
                    version: PlanVersion::Colour3,
                    classes: Classes::new([class].into_iter()),
                    lattices: Lattices::default(),
                };
                let mut worker = plan.worker(Hardware::on(InstructionSet::available()[0]));
                assert_eq!(worker.value(Chunk(0), stop), expected, "n = {n}");
                assert_eq!(worker.sample(Chunk(0), 0, stop).err().as_ref(), Some(error), "n = {n}");
                assert_eq!(plan.recheck(Chunk(0), stop), expected, "n = {n}");
            }
        }
    }
}
