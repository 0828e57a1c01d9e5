//! Known-answer tests: parts of chunks of large boards, with the sums that the reference
//! implementation gives them.
//!
//! A whole count of such a board takes too long to be a test, so these parts are what checks a
//! build and a machine at those sizes.

use std::time::Duration;

use super::lattice::Lattices;
use super::limits::Limits;
use super::lines::{ColumnSet, Parity, RowSet, shifted};
use super::tile::{Choice, Shifts, Tile};
use super::torus::{GpuSolver, Solver};
use super::{memory_per_thread, reference, v3};
use crate::base::{Error, random};
use crate::count::{Build, Chunk, ChunkClass, Device, GpuPlan, Halt, Hardware, Plan, Stop, Worker};

/// For each board size, the sum of each of its tests. An ignored test recomputes them all.
const KNOWN: &[(u32, &[u128])] = &[
    (22, &[2_709_320, 1_996_672, 7124]),
    (23, &[2_124_304, 73_520, 345_740]),
    (24, &[15_510_144, 57_804_360, 668_024]),
    (25, &[2_741_768, 22_283_364, 44_016]),
    (26, &[204_946_224, 4_767_700, 2_055_976]),
    (27, &[131_673_888, 174_296, 18_304_068]),
    (28, &[1_207_065_196, 944_837_592, 217_615_376]),
    (29, &[19_494_080, 587_152_484, 5_339_088]),
    (30, &[11_655_486_640, 7_689_678_400, 244_813_080]),
    (31, &[831_664_453, 68_766_384, 612_849_776]),
    (32, &[10_747_653_992, 13_103_621_192, 1_157_920_264, 21_904_862]),
];

/// Roughly how many sets U a test keeps. Fewer only speed up the reference implementation, since the
/// optimised kernels count every U anyway.
const COLUMN_SETS: usize = 80;

/// The known-answer tests of one board size, as a plan in which each test is a chunk.
pub(crate) struct KnownAnswers {
    tiles: Vec<Tile>,
    /// The right answer for each test.
    pub(crate) values: &'static [u128],
    lattices: Lattices,
}

impl KnownAnswers {
    /// Returns the tests for a board of size `n`: a part of one chunk from each of its first three
    /// classes, which are the largest. Fails unless `n` is from 22 to 32.
    pub(crate) fn new(n: u32) -> Result<Self, Error> {
        let Some(&(_, values)) = KNOWN.iter().find(|&&(size, _)| size == n) else {
            return Err(Error::Unsupported("there are known-answer tests only for n = 22 to 32"));
        };
        let classes = v3::classes(n);
        let mut tiles = Vec::new();
        for ChunkClass { chunks, .. } in classes.named(n).into_iter().take(3) {
            // A late chunk has the most sets, and therefore the fullest stars.
            let late_chunk = Chunk(chunks.start + (chunks.end - chunks.start) * 5 / 7);
            tiles.push(part_of(classes.tile(late_chunk)));
        }
        if n == 32 {
            tiles.push(past_sixteen_bits());
        }
        Ok(Self { tiles, values, lattices: Lattices::default() })
    }

    /// Returns the checked tile of one test.
    fn tile(&self, chunk: Chunk) -> Result<&Tile, Halt> {
        let tile = &self.tiles[chunk.0 as usize];
        tile.check()?;
        Ok(tile)
    }
}

/// Returns a part of `tile` that is small enough for the reference implementation.
fn part_of(mut tile: Tile) -> Tile {
    let n = tile.n;
    // One join of n = 32 takes a second, so that size gets a smaller part.
    let is_largest = n == 32;
    let x_sets = if is_largest { 10 } else { 20 };
    tile.x.drain(..tile.x.len().saturating_sub(x_sets));
    tile.y.truncate(if is_largest { 1 } else { 2 });
    tile.v.truncate(1);

    // A tile with shifts must keep or drop whole necklaces, so the choice goes by their least sets.
    let shifts = if tile.shifts.is_some() { n / 2 } else { 1 };
    let least_shift = |set: u32| (0..shifts).map(|by| shifted(n, set, 2 * by)).fold(set, u32::min);
    let one_in = (tile.u.len() / COLUMN_SETS).max(1) as u64;
    tile.u.retain(|u| random(0, least_shift(u.set.0).into()).is_multiple_of(one_in));

    if let Some(shifts) = &mut tile.shifts {
        shifts.arc = n / 2..n / 2 + if is_largest { 2 } else { 3 };
        shifts.columns = if is_largest { 1..2 } else { 1..4 };
    }
    tile
}

/// Returns a tile of n = 32 with a cell in which the light colour has more than 2^16 ways. The cell
/// was found by hill climbing.
pub(super) fn past_sixteen_bits() -> Tile {
    let rows = |set: u32| vec![Choice::new(RowSet(set), 1)];
    let u = [0x0a2a_0a20, 0x8a2a_0820].map(|set| (0..16).map(move |by| shifted(32, set, 2 * by)));
    Tile {
        n: 32,
        x_parity: Parity::Odd,
        x: rows(0x02a8_0aa0),
        y: rows(0x0151_5500),
        u: u.into_iter().flatten().map(|set| Choice::new(ColumnSet(set), 2)).collect(),
        v: vec![Choice::new(ColumnSet(0x0405_5444), 1)],
        shifts: Some(Shifts { arc: 0..6, columns: 0..2 }),
        divisor: 1,
    }
}

impl Plan for KnownAnswers {
    fn chunks(&self) -> u64 {
        self.tiles.len() as u64
    }

    fn longest_chunk(&self) -> Duration {
        Duration::from_secs(5)
    }

    fn memory_per_thread(&self) -> u64 {
        // A test has far fewer counts to keep than a whole chunk.
        memory_per_thread(self.tiles[0].n).min(192 << 20)
    }

    fn worker(&self, hardware: Hardware) -> Box<dyn Worker + '_> {
        let limits = Limits::new(self.tiles[0].n, hardware.cache);
        let solver = Solver::new(hardware.instruction_set, limits, &self.lattices);
        Box::new(KnownAnswerWorker { tests: self, solver })
    }

    fn recheck(&self, chunk: Chunk, stop: &Stop) -> Result<u128, Halt> {
        reference::sum(self.tile(chunk)?, stop)
    }
}

impl GpuPlan for KnownAnswers {
    /// Accepts every test, since the largest classes are never too lopsided for a GPU.
    fn takes(&self, _: Chunk) -> bool {
        true
    }

    /// Only opens the device, since this plan is itself the test that qualifies a device.
    fn qualify(&self, device: &Device, stop: &Stop) -> Result<Build, Halt> {
        device.build(stop)
    }

    fn value(&self, device: &Device, chunk: Chunk, stop: &Stop) -> Result<(u128, Duration), Halt> {
        GpuSolver { device, lattices: &self.lattices }.sum(self.tile(chunk)?, stop)
    }
}

struct KnownAnswerWorker<'a> {
    tests: &'a KnownAnswers,
    solver: Solver<'a>,
}

impl Worker for KnownAnswerWorker<'_> {
    fn value(&mut self, chunk: Chunk, stop: &Stop) -> Result<u128, Halt> {
        self.solver.sum(self.tests.tile(chunk)?, None, stop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "the reference implementation takes minutes"]
    fn the_known_values_of_large_boards_come_from_the_reference() {
        let by_reference = |n: u32| {
            let tests = KnownAnswers::new(n).unwrap();
            let sum = |test| tests.recheck(Chunk(test), &Stop::default()).unwrap();
            (0..tests.chunks()).map(sum).collect()
        };
        let found: Vec<(u32, Vec<u128>)> = (22..=32).map(|n| (n, by_reference(n))).collect();
        assert_eq!(format!("{found:?}"), format!("{KNOWN:?}"));
        assert!(found.iter().all(|(_, values)| !values.contains(&0)));
    }
}
