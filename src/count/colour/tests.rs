use std::collections::HashMap;

use super::classes::Classes;
use super::lattice::Lattices;
use super::limits::Limits;
use super::lines::{Parity, mirror, shifted, subsets_of};
use super::plan::{sample_cells, value};
use super::tile::{Choice, Tile};
use super::torus::Solver;
use super::{plan, v2, v3};
use crate::base::PlanVersion;
use crate::count::{Chunk, ChunkClass, Halt, Hardware, Stop};
use crate::simd::InstructionSet;

/// The limits of `colour/3` on a large even board.
const LARGE_CHUNKS: v3::Sizes = v3::Sizes { x: 32, y: 16, v: 2 };

fn binomial(n: u32, k: u32) -> u128 {
    (0..u128::from(k)).fold(1, |ways, i| ways * (u128::from(n) - i) / (i + 1))
}

/// Returns the sum of the weights of a tile's cells, over all of their shifts.
fn total_weight(tile: &Tile) -> u128 {
    // If the arc is every row, a set Y does not affect the shifts. Sets of equal weight are then
    // counted together, which keeps large boards quick.
    let arc_is_whole = tile.shifts.as_ref().is_none_or(|shifts| shifts.arc == (0..tile.n));
    let weight_key = |y: &Choice<_>| (y.weight, y.is_outranked);
    let mut y_sets = tile.y.clone();
    y_sets.sort_by_key(weight_key);
    let mut rows = 0;
    for alike in y_sets.chunk_by(|a, b| arc_is_whole && weight_key(a) == weight_key(b)) {
        for x in &tile.x {
            let shifts = tile.row_shifts(x.set, &alike[..1]).flatten().count();
            rows += x.weight_with(&alike[0]) as usize * alike.len() * shifts;
        }
    }
    let columns = |list: &[Choice<_>]| list.iter().map(|set| u128::from(set.weight)).sum::<u128>();
    (rows * tile.column_shifts().len()) as u128 * columns(&tile.u) * columns(&tile.v)
}

/// Asserts that the weights in each class add up to the number of cells that the class stands for.
fn assert_weights_add_up(n: u32, classes: &Classes) {
    for class in classes.named(n) {
        let first = classes.tile(Chunk(class.chunks.start));
        let u = first.u[0].set.0.count_ones();
        let v = first.v[0].set.0.count_ones();
        // An even board's heavy colour may be black or white.
        let colours = if n.is_multiple_of(2) && 4 * u > n { 2 } else { 1 };
        let cells = colours * (binomial(n / 2, u) * binomial(n.div_ceil(2), v)).pow(2);
        let found: u128 = class.chunks.map(|chunk| total_weight(&classes.tile(Chunk(chunk)))).sum();
        assert_eq!(found, cells * u128::from(first.divisor), "n = {n}, {u} + {v} heavy queens");
    }
}

/// The size of the chunks does not change the total weight, so large boards are cut into few chunks.
#[test]
#[ignore = "slow"]
fn the_weights_of_each_class_of_small_and_large_boards_add_up_to_its_cells() {
    for n in 4..=32 {
        let lengths = v2::Lengths { x: usize::MAX, y: usize::MAX, v_or_arc: 1024 };
        let colour_2 = if n <= 22 { v2::classes(n) } else { v2::classes_with(n, |_| lengths) };
        assert_weights_add_up(n, &colour_2);

        let sizes = v3::Sizes { x: 1 << 20, y: 1 << 20, v: if n % 2 == 1 { 1024 } else { 2 } };
        let colour_3 = if n <= 24 { v3::classes(n) } else { v3::classes_with(n, |_| sizes) };
        assert_weights_add_up(n, &colour_3);
    }
}

/// Returns the name of each class, and the sum of `value` over its chunks.
fn subtotals(
    classes: Vec<ChunkClass>,
    mut value: impl FnMut(Chunk) -> u128,
) -> Vec<(String, u128)> {
    let subtotal = |class: ChunkClass| (class.name, class.chunks.map(Chunk).map(&mut value).sum());
    classes.into_iter().map(subtotal).collect()
}

#[test]
#[ignore = "slow"]
fn each_class_has_the_same_subtotal_in_both_plans_on_large_boards() {
    let hardware = Hardware::on(InstructionSet::available()[0]);
    let stop = &Stop::default();
    for n in 4..=17 {
        let colour_2 = plan(n, PlanVersion::Colour2);
        let mut worker = colour_2.worker(hardware);
        let expected = subtotals(colour_2.classes(), |chunk| worker.value(chunk, stop).unwrap());
        // The rules of large boards are also tried at the sizes where the plan has other rules.
        let lattices = &Lattices::default();
        for classes in [v3::classes(n), v3::classes_with(n, |_| LARGE_CHUNKS)] {
            let mut solver = Solver::new(hardware.instruction_set, Limits::default(), lattices);
            let sum = |chunk| solver.sum(&classes.tile(chunk), None, stop).unwrap();
            assert_eq!(subtotals(classes.named(n), sum), expected, "n = {n}");
        }
    }
}

#[test]
fn a_sum_that_the_divisor_does_not_divide_is_an_error() {
    let tile = v2::classes(8).tile(Chunk(0));
    assert_eq!(value(&tile, 6), Ok(3));
    assert_eq!(value(&tile, 7), Err(Halt::Fault("a sum that must be even is odd")));
}

#[test]
fn sampled_cells_predict_a_tile_on_average() {
    const SAMPLES: u64 = 2000;
    let lattices = &Lattices::default();
    let mut solver = Solver::new(InstructionSet::available()[0], Limits::default(), lattices);
    let mut sum = |tile: &Tile| solver.sum(tile, None, &Stop::default()).unwrap() as f64;
    for n in [15, 16] {
        let classes = v3::classes_with(n, |_| LARGE_CHUNKS);
        let tile = classes.tile(Chunk(classes.named(n)[0].chunks.end - 1));
        let mut predictions = 0.0;
        for seed in 0..SAMPLES {
            let (cells, scale) = sample_cells(&tile, seed);
            predictions += sum(&cells) * scale;
        }
        let ratio = predictions / SAMPLES as f64 / sum(&tile);
        assert!((ratio - 1.0).abs() < 0.1, "n = {n}: {ratio}");
    }
}

/// A cell, given by the rows and columns that hold the queens of one colour.
#[derive(Clone, Copy)]
struct Cell {
    rows: u32,
    columns: u32,
    /// 0 for black, and 1 for white.
    colour: u32,
}

impl Cell {
    /// Returns the cell's images under the board's symmetries, each described by both colours.
    fn images(self, n: u32) -> Vec<Cell> {
        let all = (1 << n) - 1;
        let by_other_colour = |Cell { rows, columns, colour }| Cell {
            rows: rows ^ all,
            columns: columns ^ all,
            colour: 1 - colour,
        };
        let transpose = |cell: Cell| Cell { rows: cell.columns, columns: cell.rows, ..cell };
        // On an even board, a mirror swaps the colours.
        let mirrored = |colour: u32| (colour + n + 1) % 2;
        let mirror_rows =
            |cell: Cell| Cell { rows: mirror(n, cell.rows), colour: mirrored(cell.colour), ..cell };
        let mirror_columns = |cell: Cell| transpose(mirror_rows(transpose(cell)));

        let mut images = vec![self, by_other_colour(self)];
        images.extend(images.clone().into_iter().map(transpose));
        images.extend(images.clone().into_iter().map(mirror_rows));
        images.extend(images.clone().into_iter().map(mirror_columns));
        images
    }

    /// Returns the least black rows and columns in the cell's orbit. For even n, the orbit includes
    /// the shifts, and a shift by one line swaps the colours.
    fn canonical(self, n: u32) -> (u32, u32) {
        let shifts = if n.is_multiple_of(2) { n } else { 1 };
        let least_shift =
            |set: u32, parity: u32| (parity..shifts).step_by(2).map(|by| shifted(n, set, by)).min();
        let mut black_forms = Vec::new();
        for Cell { rows, columns, colour } in self.images(n) {
            for parity in 0..2 {
                let least_rows = least_shift(rows, parity);
                black_forms.extend(least_rows.zip(least_shift(columns, parity ^ colour)));
            }
        }
        black_forms.into_iter().min().unwrap()
    }
}

/// Returns twice the total weight that a plan gives to each orbit of cells, by canonical form. The
/// doubling makes room for a tile's divisor.
fn doubled_orbit_weights(n: u32, classes: &Classes) -> HashMap<(u32, u32), usize> {
    let mut weights = HashMap::new();
    for tile in (0..classes.chunks()).map(|chunk| classes.tile(Chunk(chunk))) {
        let colour = 1 - tile.x_parity as u32;
        for x in &tile.x {
            for (y, row_shifts) in tile.y.iter().zip(tile.row_shifts(x.set, &tile.y)) {
                let shifts = row_shifts.len() * tile.column_shifts().len();
                for (u, v) in tile.u.iter().flat_map(|u| tile.v.iter().map(move |v| (u, v))) {
                    let cell = Cell { rows: x.set.0 | y.set.0, columns: u.set.0 | v.set.0, colour };
                    let weight = 2 * x.weight_with(y) * u.weight_with(v) / tile.divisor;
                    *weights.entry(cell.canonical(n)).or_default() += weight as usize * shifts;
                }
            }
        }
    }
    weights
}

/// Returns the number of cells in each orbit, by canonical form.
fn orbit_sizes(n: u32) -> HashMap<(u32, u32), usize> {
    let mut sizes = HashMap::new();
    for odd_queens in 0..=n / 2 {
        let mut line_sets = Vec::new();
        for odd in subsets_of(Parity::Odd.lines(n), odd_queens) {
            let even_sets = subsets_of(Parity::Even.lines(n), odd_queens + n % 2);
            line_sets.extend(even_sets.map(|even| odd | even));
        }
        for &rows in &line_sets {
            for &columns in &line_sets {
                *sizes.entry(Cell { rows, columns, colour: 0 }.canonical(n)).or_default() += 1;
            }
        }
    }
    sizes
}

/// This is stronger than a right total: any function of a cell that the symmetries preserve then
/// adds up correctly, and not only its ways.
#[test]
fn the_weight_of_each_orbit_of_cells_is_its_size() {
    for n in 8..=12 {
        let sizes = orbit_sizes(n);
        for classes in [v2::classes(n), v3::classes(n)] {
            let weights = doubled_orbit_weights(n, &classes);
            assert!(weights.len() > 10, "n = {n}");
            for (orbit, weight) in weights {
                assert_eq!(weight, 2 * sizes[&orbit], "n = {n}, orbit {orbit:x?}");
            }
        }
    }
}
