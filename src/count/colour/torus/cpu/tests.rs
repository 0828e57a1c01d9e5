use proptest::prelude::*;

use super::*;
use crate::count::Chunk;
use crate::count::colour::classes::Classes;
use crate::count::colour::known_answers::past_sixteen_bits;
use crate::count::colour::lines::{ColumnSet, Parity, RowSet, moment, shifted, subsets_of};
use crate::count::colour::plan::value;
use crate::count::colour::tile::{Choice, Shifts};
use crate::count::colour::torus::schedule::{Columns, CutRange, Rows, Shapes, stars};
use crate::count::colour::{reference, v1, v2, v3};
use crate::published;
use crate::testing::seeded;

/// Checks the sum of each of `tiles` against the reference implementation, on every instruction set
/// and under each of `limits`. Returns the total of the tiles' values. Each solver keeps its buffers
/// from one tile to the next.
fn agreed_total(tiles: impl Iterator<Item = Tile>, limits: &[Limits]) -> u128 {
    let lattices = &Lattices::default();
    let stop = &Stop::default();
    let mut solvers = Vec::new();
    for &limits in limits {
        for instruction_set in InstructionSet::for_tests() {
            solvers.push(Solver::new(instruction_set, limits, lattices));
        }
    }
    let mut total = 0;
    for tile in tiles {
        let expected = reference::sum(&tile, stop).unwrap();
        for solver in &mut solvers {
            assert_eq!(
                solver.sum(&tile, None, stop),
                Ok(expected),
                "{:?}, {:?}, {tile:?}",
                solver.instruction_set,
                solver.limits
            );
        }
        total += value(&tile, expected).unwrap();
    }
    total
}

fn tiles(classes: &Classes) -> impl Iterator<Item = Tile> {
    (0..classes.chunks()).map(|chunk| classes.tile(Chunk(chunk)))
}

/// Returns limits under which a small board takes the branches of a large one. They lower one or two
/// limits at a time, and then all together.
fn lowered() -> Vec<Limits> {
    let usual = Limits::default();
    vec![
        Limits { level_bytes: 2000, ..usual },
        Limits { level_bytes: 30, ..usual },
        Limits { batch_strides: 1, vectors: 2, ..usual },
        Limits { matrix_bytes: 1, slab_bytes: 1, ..usual },
        Limits { count_bytes: 1, ..usual },
        Limits { low_bits: 1, ..usual },
        Limits { saturated: 3, ..usual },
        Limits {
            level_bytes: 100,
            batch_strides: 1,
            vectors: 2,
            matrix_bytes: 1,
            slab_bytes: 1,
            count_bytes: 1,
            low_bits: 2,
            saturated: 9,
        },
    ]
}

#[test]
fn every_chunk_of_each_plan_agrees_with_the_reference() {
    for n in 0..=12 {
        let mut plans = vec![v1::classes(n)];
        plans.extend((n >= 4).then(|| [v2::classes(n), v3::classes(n)]).into_iter().flatten());
        for classes in plans {
            assert_eq!(
                agreed_total(tiles(&classes), &[Limits::default()]),
                published::get(n).unwrap().solutions
            );
        }
    }
}

#[test]
fn no_limit_changes_a_chunk() {
    for n in [9, 10] {
        assert_eq!(
            agreed_total(tiles(&v3::classes(n)), &lowered()),
            published::get(n).unwrap().solutions
        );
    }
}

/// Returns a tile with one Y and one V. Its X are the last `sets` sets of `size` odd rows, and its U
/// are all the sets of `size` odd columns.
fn tile_with_stars(
    n: u32,
    size: u32,
    sets: usize,
    [y, v]: [u32; 2],
    shifts: Option<Shifts>,
) -> Tile {
    let odd: Vec<u32> = subsets_of(Parity::Odd.lines(n), size).collect();
    Tile {
        n,
        x_parity: Parity::Odd,
        x: odd[odd.len() - sets..].iter().map(|&set| Choice::new(RowSet(set), 1)).collect(),
        y: vec![Choice::new(RowSet(y), 1)],
        u: odd.iter().map(|&set| Choice::new(ColumnSet(set), 2)).collect(),
        v: vec![Choice::new(ColumnSet(v), 1)],
        shifts,
        divisor: 1,
    }
}

/// These tiles have enough queens for roots of several columns, and for lists of several vectors.
#[test]
fn no_limit_changes_a_tile_with_more_queens() {
    let shifts = Shifts { arc: 3..7, columns: 2..7 };
    let tiles = [
        tile_with_stars(19, 6, 12, [0x5_4115, 0x5_1055 | 0x100], None),
        tile_with_stars(18, 5, 3, [0x1_4111, 0x1_1405 | 0x10], Some(shifts)),
    ];
    for mut tile in tiles {
        let size = tile.x[0].set.0.count_ones() + tile.n % 2;
        for set in [&mut tile.y[0].set.0, &mut tile.v[0].set.0] {
            *set = subsets_of(Parity::Even.lines(tile.n), size).find(|found| found >= set).unwrap();
        }
        assert_ne!(agreed_total([tile].into_iter(), &lowered()), 0, "the comparison is vacuous");
    }
}

/// The star fills the widest vector, and its lines are so far apart that its lists take all the
/// registers.
#[test]
fn a_full_star_with_long_lists_agrees_with_the_reference() {
    let mut tile = tile_with_stars(24, 6, 28, [0x54_0015, 0x54_0015], None);
    // This takes the hub to both edges.
    tile.x.iter_mut().for_each(|x| x.set.0 = shifted(24, x.set.0, 20));
    tile.u = tile.u.into_iter().step_by(50).collect();
    let total = agreed_total([tile].into_iter(), &[Limits::default()]);
    assert_ne!(total, 0, "the comparison is vacuous");
}

/// The stars have up to two of the widest vectors of lanes, and rows that are more than 16 apart.
#[test]
fn wide_stars_agree_with_the_reference_on_large_boards() {
    let n = 32;
    let stop = &Stop::default();
    let lattices = &Lattices::default();
    for sets in [1, 7, 9, 17, 25, 40, 70] {
        // Only the heavy colour's counts are compared, so it can have few queens.
        let mut tile = tile_with_stars(
            n,
            3,
            sets,
            [0x0040_1001, 0x0100_0101],
            Some(Shifts { arc: 0..n, columns: 0..1 }),
        );
        tile.u.truncate(40);
        let rows = Rows {
            n,
            indexed: vec![tile.y[0].set.0],
            streamed: tile.x.iter().map(|x| x.set.0).collect(),
            stars: &[],
            shifts: n,
            counted: &|_, _| 0..n,
        };
        let odd: Vec<u32> = tile.u.iter().map(|u| u.set.0).collect();
        let columns = reference::Columns::new(vec![tile.v[0].set.0], odd.clone());
        let ways = |x: &u32, shift: u32| {
            columns
                .ways(&[shifted(n, rows.indexed[0], shift)], shifted(n, *x, shift), stop)
                .unwrap()
        };
        let expected: Vec<Vec<u64>> =
            rows.streamed.iter().flat_map(|x| (0..n).map(|shift| ways(x, shift))).collect();
        for instruction_set in InstructionSet::for_tests() {
            let columns =
                Columns { even: tile.v[0].set.0, odd: odd.iter().map(|&set| (set, 1)).collect() };
            assert!(
                instruction_set.dispatch(OneColour(&rows, columns, lattices)) == expected,
                "{sets} sets on {instruction_set:?}"
            );
        }
    }
}

/// Counts one colour with unshifted columns. The result has the counts over U for the only indexed
/// set, with each streamed set at each row shift. The kernel chooses its own stars.
struct OneColour<'a>(&'a Rows<'a>, Columns, &'a Lattices);

impl Kernel for OneColour<'_> {
    type Output = Vec<Vec<u64>>;

    fn run<B: Backend>(self, backend: B) -> Self::Output {
        let Self(rows, columns, lattices) = self;
        let limits = Limits::default();
        let parity = Parity::Even.moved(rows.streamed[0].trailing_zeros());
        let stars =
            &stars(rows.n, parity, &rows.streamed, Some(|sets| star_cost(sets, B::LANES128)));
        let shapes = Shapes::new(&Rows {
            indexed: rows.indexed.clone(),
            streamed: rows.streamed.clone(),
            stars,
            ..*rows
        });
        let join = &mut Join::new(limits);
        let stop = &Stop::default();
        let mut all = Counts::default();
        let context = &mut Context { n: rows.n, limits, lattices, stop, join, sample: &mut None };
        let range = CutRange::new(rows.n, &columns, 0..1, 0, lattices);
        PackedShapes::new::<B>(&shapes).count(backend, context, &range, &mut all).unwrap();
        let counts =
            |&slot: &u32| (0..columns.odd.len()).map(|u| all.strip(slot, 0).get(u)).collect();
        (0..rows.streamed.len()).flat_map(|set| shapes.slots_of(0, set)).map(counts).collect()
    }
}

/// Returns one colour's ways in one cell, after checking them against the reference implementation.
fn agreed_ways(n: u32, [indexed, streamed, even, odd]: [u32; 4], lattices: &Lattices) -> u64 {
    let expected = reference::Columns::new(vec![even], vec![odd])
        .ways(&[indexed], streamed, &Stop::default())
        .unwrap();
    let rows = Rows {
        n,
        indexed: vec![indexed],
        streamed: vec![streamed],
        stars: &[],
        shifts: 1,
        counted: &|_, _| 0..1,
    };
    let columns = Columns { even, odd: vec![(odd, 1)] };
    let found = InstructionSet::available()[0].dispatch(OneColour(&rows, columns, lattices));
    assert_eq!(found[0], expected, "n = {n}: {indexed:x} {streamed:x} {even:x} {odd:x}");
    expected[0]
}

/// In a lopsided class nearly every product is zero, so each colour is compared by itself, on
/// lines that are far from the centre and so have many placements.
#[test]
fn a_colour_of_any_size_agrees_with_the_reference_on_large_boards() {
    let lattices = &Lattices::default();
    for (n, most) in [(26, 10), (29, 10), (32, 8)] {
        let mut with_ways = 0;
        for size in 2..=most {
            let roomy = |parity: Parity, rank: usize| {
                let mut sets: Vec<u32> = subsets_of(parity.lines(n), size).collect();
                sets.sort_by_key(|&set| moment(n, set));
                sets[sets.len() * rank / 20]
            };
            let lines =
                [(Parity::Even, 19), (Parity::Odd, 18), (Parity::Even, 17), (Parity::Odd, 16)];
            with_ways += u32::from(
                agreed_ways(n, lines.map(|(parity, rank)| roomy(parity, rank)), lattices) > 0,
            );
        }
        assert!(with_ways >= 6, "n = {n}");
    }
}

#[test]
#[ignore = "slow"]
fn counts_past_sixteen_bits_are_exact_on_large_boards() {
    let tile = past_sixteen_bits();
    let [even, odd] = Parity::BOTH.map(|parity| parity.lines(32));
    let light = [
        tile.x[0].set.0 ^ odd,
        tile.y[0].set.0 ^ even,
        tile.v[0].set.0 ^ even,
        tile.u[0].set.0 ^ odd,
    ];
    assert!(agreed_ways(32, light, &Lattices::default()) > u16::MAX.into());
}

#[test]
#[ignore = "slow"]
fn a_count_that_overflows_its_high_part_is_a_fault_on_large_boards() {
    let mut tile = past_sixteen_bits();
    tile.shifts = None;
    let limits = Limits { low_bits: 1, ..Limits::default() };
    let lattices = &Lattices::default();
    let mut solver = Solver::new(InstructionSet::available()[0], limits, lattices);
    let found = solver.sum(&tile, None, &Stop::default());
    assert_eq!(found, Err(Halt::Fault("a colour has too many ways in one cell")));
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn any_division_into_chunks_gives_the_count(n in 4..=14u32, x in 1..9usize, y in 1..9usize, v_or_arc in 1..=9usize) {
        let plans = [
            v2::classes_with(n, |_| v2::Lengths { x, y, v_or_arc }),
            v3::classes_with(n, |_| v3::Sizes { x, y, v: v_or_arc }),
        ];
        let lattices = &Lattices::default();
        let mut solver = Solver::new(InstructionSet::available()[0], Limits::default(), lattices);
        for classes in plans {
            let value = |tile: Tile| value(&tile, solver.sum(&tile, None, &Stop::default())?);
            prop_assert_eq!(tiles(&classes).map(value).sum::<Result<u128, Halt>>(), Ok(published::get(n).unwrap().solutions));
        }
    }
}
