use std::collections::HashMap;

use super::classes::Classes;
use super::lattice::Lattices;
use super::limits::Limits;
use super::lines::{ColumnSet, Parity, mirror, shifted, subsets_of};
use super::plan::{few_cells, value};
use super::tile::{Choice, Tile};
use super::torus::Solver;
use super::{plan, v2, v3};
use crate::base::PlanVersion;
use crate::count::{Chunk, Halt, Hardware, Stop};
use crate::simd::InstructionSet;

fn choose(n: u32, k: u32) -> u128 {
    (0..u128::from(k)).fold(1, |ways, i| ways * (u128::from(n) - i) / (i + 1))
}

/// The weights of a tile's cells, over all of their shifts.
fn weight(tile: &Tile) -> u128 {
    let columns = |choices: &[Choice<_>]| {
        choices.iter().map(|choice| u128::from(choice.weight)).sum::<u128>()
    };
    let mut rows = 0;
    // Where the arc is every row, only its weight and its key tell one Y from another.
    let mut y_sets = tile.y.clone();
    y_sets.sort_by_key(|y| (y.weight, y.is_outranked));
    let is_whole = tile.shifts.as_ref().is_none_or(|shifts| shifts.arc == (0..tile.n));
    for alike in
        y_sets.chunk_by(|a, b| is_whole && (a.weight, a.is_outranked) == (b.weight, b.is_outranked))
    {
        for x in &tile.x {
            let shifts = tile.row_shifts(x.set, &alike[..1]).flatten().count();
            rows += x.weight_with(&alike[0]) as usize * alike.len() * shifts;
        }
    }
    (rows * tile.column_shifts().len()) as u128 * columns(&tile.u) * columns(&tile.v)
}

fn assert_weights_add_up(n: u32, classes: &Classes) {
    for class in classes.named(n) {
        let first = classes.tile(Chunk(class.chunks.start));
        let (u, v) = (first.u[0].set.0.count_ones(), first.v[0].set.0.count_ones());
        // An even board's heavy colour may be black or white.
        let colours = if n.is_multiple_of(2) && 4 * u > n { 2 } else { 1 };
        let cells = colours * (choose(n / 2, u) * choose(n.div_ceil(2), v)).pow(2);
        let found: u128 = class.chunks.map(|chunk| weight(&classes.tile(Chunk(chunk)))).sum();
        assert_eq!(found, cells * u128::from(first.divisor), "n = {n}, {u} + {v} heavy queens");
    }
}

/// The cutting changes no weight, so boards with many chunks are cut into few.
#[test]
#[ignore = "slow"]
fn the_weights_of_each_class_of_small_and_large_boards_add_up_to_its_cells() {
    for n in 4..=32 {
        if n <= 22 {
            assert_weights_add_up(n, &v2::classes(n));
        } else {
            assert_weights_add_up(
                n,
                &v2::classes_with(n, |_| v2::Lengths {
                    x: usize::MAX,
                    y: usize::MAX,
                    v_or_arc: 1024,
                }),
            );
        }
        if n <= 24 {
            assert_weights_add_up(n, &v3::classes(n));
        } else {
            let v = if n % 2 == 1 { 1024 } else { 2 };
            assert_weights_add_up(
                n,
                &v3::classes_with(n, |_| v3::Sizes { x: 1 << 20, y: 1 << 20, v }),
            );
        }
    }
}

#[test]
#[ignore = "slow"]
fn each_class_has_the_same_subtotal_in_both_plans_on_large_boards() {
    let hardware = Hardware::on(InstructionSet::available()[0]);
    for n in 4..=17 {
        let by_v2 = plan(n, PlanVersion::Colour2);
        let mut worker = by_v2.worker(hardware);
        let mut value = |chunk: u64| worker.value(Chunk(chunk), &Stop::default()).unwrap();
        let expected: Vec<(String, u128)> = by_v2
            .classes()
            .into_iter()
            .map(|class| (class.name, class.chunks.map(&mut value).sum()))
            .collect();
        // The rules of large boards are also tried where the plan has those of small ones.
        let lattices = &Lattices::default();
        for classes in [v3::classes(n), v3::classes_with(n, |_| v3::Sizes { x: 32, y: 16, v: 2 })] {
            let mut solver = Solver::new(hardware.path, Limits::default(), lattices);
            let mut value = |chunk: u64| {
                solver.sum(&classes.tile(Chunk(chunk)), None, &Stop::default()).unwrap()
            };
            let found = classes
                .named(n)
                .into_iter()
                .map(|class| (class.name, class.chunks.map(&mut value).sum()));
            assert_eq!(found.collect::<Vec<(String, u128)>>(), expected, "n = {n}");
        }
    }
}

#[test]
fn a_remainder_is_a_fault() {
    let tile = v2::classes(8).tile(Chunk(0));
    assert_eq!(
        [value(&tile, 6), value(&tile, 7)],
        [Ok(3), Err(Halt::Fault("a sum that must be even is odd"))]
    );
}

#[test]
fn a_few_cells_predict_a_tile_on_average() {
    let lattices = &Lattices::default();
    let mut solver = Solver::new(InstructionSet::available()[0], Limits::default(), lattices);
    for n in [15, 16] {
        let classes = v3::classes_with(n, |_| v3::Sizes { x: 32, y: 16, v: 2 });
        let tile = classes.tile(Chunk(classes.named(n)[0].chunks.end - 1));
        let mut sum = |tile: &Tile| solver.sum(tile, None, &Stop::default()).unwrap() as f64;
        let predicted =
            (0..2000).map(|seed| few_cells(&tile, seed)).map(|(few, scale)| sum(&few) * scale);
        let ratio = predicted.sum::<f64>() / 2000.0 / sum(&tile);
        assert!((ratio - 1.0).abs() < 0.1, "n = {n}: {ratio}");
    }
}

/// Any function of a cell that the symmetries leave alone, and not only its ways, must add up.
#[test]
fn each_orbit_of_cells_gets_its_size_for_a_weight() {
    let sizes = [8, 9, 10, 11, 12].into_iter();
    for (n, chunks) in sizes.flat_map(|n| [(n, v2::classes(n)), (n, v3::classes(n))]) {
        let all = (1 << n) - 1;
        let orbit = |rows: u32, columns: u32, colour: u32| {
            let mut images = vec![(rows, columns, colour), (rows ^ all, columns ^ all, 1 - colour)];
            images.extend(
                images.clone().into_iter().map(|(rows, columns, colour)| (columns, rows, colour)),
            );
            images.extend(
                images.clone().into_iter().map(|(rows, columns, colour)| {
                    (mirror(n, rows), columns, (colour + n + 1) % 2)
                }),
            );
            images.extend(
                images.clone().into_iter().map(|(rows, columns, colour)| {
                    (rows, mirror(n, columns), (colour + n + 1) % 2)
                }),
            );
            images
        };
        // For even n, a cell also stands for its shifts. A turn by one line swaps the colours.
        let least_black_shifts = |(rows, columns, colour): (u32, u32, u32)| {
            let least = |set: u32, parity: u32| {
                (parity..if n.is_multiple_of(2) { n } else { 1 })
                    .step_by(2)
                    .map(|by| shifted(n, set, by))
                    .min()
            };
            [0, 1].map(|parity| least(rows, parity).zip(least(columns, parity ^ colour)))
        };
        let key = |rows, columns, colour| {
            orbit(rows, columns, colour)
                .into_iter()
                .flat_map(least_black_shifts)
                .flatten()
                .min()
                .unwrap()
        };
        let mut weights = HashMap::<_, i64>::new();
        for tile in (0..chunks.chunks()).map(|chunk| chunks.tile(Chunk(chunk))) {
            for x in &tile.x {
                for (y, shifts) in tile.y.iter().zip(tile.row_shifts(x.set, &tile.y)) {
                    for (u, v) in tile.u.iter().flat_map(|u| tile.v.iter().map(move |v| (u, v))) {
                        let weight = x.weight_with(y) * u.weight_with(v) * 2 / tile.divisor;
                        let key =
                            key(x.set.0 | y.set.0, u.set.0 | v.set.0, 1 - tile.x_parity as u32);
                        *weights.entry(key).or_default() +=
                            i64::from(weight) * (shifts.len() * tile.column_shifts().len()) as i64;
                    }
                }
            }
        }
        let sets = |odd: u32| -> Vec<u32> {
            let evens: Vec<u32> = subsets_of(Parity::Even.lines(n), odd + n % 2).collect();
            subsets_of(Parity::Odd.lines(n), odd)
                .flat_map(|odd| evens.iter().map(move |even| odd | even))
                .collect()
        };
        for sets in (0..=n / 2).map(sets) {
            for (&rows, &columns) in
                sets.iter().flat_map(|rows| sets.iter().map(move |columns| (rows, columns)))
            {
                weights.entry(key(rows, columns, 0)).and_modify(|weight| *weight -= 2);
            }
        }
        assert!(weights.len() > 10 && weights.values().all(|&weight| weight == 0), "n = {n}");
    }
}

/// The kept journals pin every value up to n = 26. This pins the cells beyond, and what deals the shards.
#[test]
#[ignore = "slow"]
fn chunks_never_change_their_cells_on_small_or_large_boards() {
    let fingerprint = |classes: Classes| {
        let mut hash = crc32fast::Hasher::new();
        for chunk in (0..50).map(|i| Chunk(i * classes.chunks() / 50)) {
            let mut tile = classes.tile(chunk);
            // `colour/2` is specified by V's whole necklace, and by every row as the arc of an odd board.
            let shifts = (0..tile.column_shifts().len().div_ceil(2) as u32).map(|by| 2 * by);
            let shifted_by = |by| {
                tile.v
                    .iter()
                    .map(move |v| Choice::new(ColumnSet(shifted(tile.n, v.set.0, by)), v.weight))
            };
            tile.v = shifts.flat_map(shifted_by).collect();
            let arc = tile.shifts.as_ref().map_or(0..tile.n, |shifts| shifts.arc.clone());
            let rows = tile
                .x
                .iter()
                .chain(&tile.y)
                .map(|choice| [choice.set.0, choice.weight, choice.is_outranked.into()]);
            let columns =
                tile.u.iter().chain(&tile.v).map(|choice| [choice.set.0, choice.weight, 0]);
            let rest = [[arc.start, arc.end, tile.divisor], [classes.effort(chunk) as u32, 0, 0]];
            rows.chain(columns)
                .chain(rest)
                .flatten()
                .for_each(|number| hash.update(&number.to_le_bytes()));
        }
        hash.finalize()
    };
    let sizes = [20, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32];
    assert_eq!(
        sizes.map(|n| fingerprint(v2::classes(n))),
        [
            1613937878, 1566363359, 3392757493, 509188501, 1633124887, 2322294252, 1204041913,
            2714326759, 991579869, 3251362434, 1331363345, 2002596410
        ]
    );
    assert_eq!(
        sizes.map(|n| fingerprint(v3::classes(n))),
        [
            972433230, 3559495728, 1598571038, 1846145689, 2744816937, 1807344764, 2138617170,
            1019714633, 139227331, 3731099949, 3062769758, 3161428921
        ]
    );
}
