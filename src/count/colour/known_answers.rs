//! Parts of chunks of large boards, with the values that the plain code gives them. No whole count
//! of that size can be a test, so these are what holds a build and a machine to it.

use std::time::Duration;

use super::lattice::Lattices;
use super::limits::Limits;
use super::lines::{ColumnSet, Parity, RowSet, shifted};
use super::tile::{Choice, Shifts, Tile};
use super::torus::{GpuSolver, Solver};
use super::{memory_per_thread, reference, v3};
use crate::base::{Error, random};
use crate::count::{Build, Chunk, Device, GpuPlan, Halt, Hardware, Plan, Stop, Worker};

/// For each size, the sum of each of its parts. An ignored test computes them by the plain code.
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

/// About so many sets U are kept in a part. The tuned code counts all of them anyway.
const COLUMN_SETS: usize = 80;

/// The parts of one board. Each is a chunk.
pub(crate) struct KnownAnswers {
    tiles: Vec<Tile>,
    /// Their values.
    pub(crate) values: &'static [u128],
    lattices: Lattices,
}

impl KnownAnswers {
    /// A part of each of the three largest classes of a board of size `n`.
    pub(crate) fn new(n: u32) -> Result<Self, Error> {
        let known = KNOWN.iter().find(|&&(size, _)| size == n);
        let &(_, values) = known.ok_or(Error::Unsupported("parts are known for n = 22 to 32"))?;
        let classes = v3::classes(n);
        // Late chunks have the most sets, and so the fullest stars.
        let late = classes.named(n).into_iter().take(3).map(|class| class.chunks);
        let late = late.map(|chunks| Chunk(chunks.start + (chunks.end - chunks.start) * 5 / 7));
        let mut tiles: Vec<Tile> = late.map(|chunk| part_of(classes.tile(chunk))).collect();
        tiles.extend((n == 32).then(past_sixteen_bits));
        Ok(Self { tiles, values, lattices: Lattices::default() })
    }
}

/// Some of the cells of `tile`.
fn part_of(mut tile: Tile) -> Tile {
    let (n, step) = (tile.n, (tile.u.len() / COLUMN_SETS).max(1) as u64);
    // One join of n = 32 takes a second, so it gets fewer.
    let fewer = u32::from(n == 32);
    tile.x.drain(..tile.x.len().saturating_sub(20 >> fewer));
    tile.y.truncate(2 >> fewer);
    tile.v.truncate(1);
    let shifts = if tile.shifts.is_some() { n / 2 } else { 1 };
    let necklace = |set: u32| (0..shifts).map(|by| shifted(n, set, 2 * by)).fold(set, u32::min);
    tile.u.retain(|u| random(0, necklace(u.set.0).into()).is_multiple_of(step));
    if let Some(Shifts { arc, columns }) = &mut tile.shifts {
        (*arc, *columns) = (n / 2..n / 2 + 3 - fewer, 1..4 - 2 * fewer);
    }
    tile
}

/// Cells of n = 32 in one of which the light colour has over 2^16 ways. Hill climbing found them.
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
        // A part has few counts to keep.
        memory_per_thread(self.tiles[0].n).min(192 << 20)
    }

    fn worker(&self, hardware: Hardware) -> Box<dyn Worker + '_> {
        let limits = Limits::new(self.tiles[0].n, hardware.cache);
        Box::new((self, Solver::new(hardware.path, limits, &self.lattices)))
    }

    fn recheck(&self, chunk: Chunk, stop: &Stop) -> Result<u128, Halt> {
        reference::sum(&self.tiles[chunk.0 as usize], stop)
    }
}

impl GpuPlan for KnownAnswers {
    /// The largest classes are never too lopsided.
    fn takes(&self, _: Chunk) -> bool {
        true
    }

    /// These parts are the test, so it only opens the device.
    fn qualify(&self, device: &Device, stop: &Stop) -> Result<Build, Halt> {
        device.build(stop)
    }

    fn value(&self, device: &Device, chunk: Chunk, stop: &Stop) -> Result<(u128, Duration), Halt> {
        GpuSolver { device, lattices: &self.lattices }.sum(&self.tiles[chunk.0 as usize], stop)
    }
}

impl Worker for (&KnownAnswers, Solver<'_>) {
    fn value(&mut self, chunk: Chunk, stop: &Stop) -> Result<u128, Halt> {
        self.1.sum(&self.0.tiles[chunk.0 as usize], None, stop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "the plain code takes minutes"]
    fn the_known_values_of_large_boards_come_from_the_plain_code() {
        let plain = |n: u32| {
            let parts = KnownAnswers::new(n).unwrap();
            (0..parts.chunks())
                .map(|part| parts.recheck(Chunk(part), &Stop::default()).unwrap())
                .collect()
        };
        let found: Vec<(u32, Vec<u128>)> = (22..=32).map(|n| (n, plain(n))).collect();
        assert_eq!(format!("{found:?}"), format!("{KNOWN:?}"));
        assert!(found.iter().all(|(_, values)| !values.contains(&0)));
    }
}
