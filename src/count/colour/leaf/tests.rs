use super::dense::{Fill, Place, Sink, Sum};
use super::matrix::{Matrix, STRIP};
use super::settings::Join;
use super::*;
use crate::count::colour::lines::{ColumnSet, Parity, RowSet, least_moment, moment};
use crate::count::colour::side::Colour;
use crate::count::colour::v1::{Choice, Class};

/// Holds the tuned code, on every path and by every join, to the plain value of `tile`.
fn assert_agrees(tile: &Tile, saturation: u16) -> u128 {
    assert_agrees_on(&VectorPath::for_tests(), tile, saturation)
}

/// The same on one path, which changes with `turn`.
fn assert_agrees_in_turn(turn: usize, tile: &Tile) -> u128 {
    let paths = VectorPath::available();
    assert_agrees_on(&[paths[turn % paths.len()]], tile, u16::MAX)
}

fn assert_agrees_on(paths: &[VectorPath], tile: &Tile, saturation: u16) -> u128 {
    let stop = &Stop::default();
    let expected = plain::v1_value(tile, stop).unwrap();
    for &path in paths {
        for join in [Join::Dense, Join::Sparse(Parity::Even), Join::Sparse(Parity::Odd)] {
            let mut solver = Solver::default();
            (solver.forced, solver.saturation) = (Some(join), saturation);
            assert_eq!(
                path.dispatch(Solve { solver: &mut solver, tile: tile.clone(), stop }),
                Ok(expected),
                "n = {} by {join:?} on {path:?}",
                tile.n
            );
        }
    }
    expected
}

fn tiles(n: u32) -> impl Iterator<Item = Tile> {
    let plan = LeafPlan::new(n);
    (0..plan.chunks()).map(move |chunk| plan.tile(Chunk(chunk)))
}

/// A few cells of `tile`.
fn corner(tile: &Tile, rows: usize, even_columns: usize, odd_columns: usize) -> Tile {
    let mut corner = tile.thinned(even_columns, odd_columns, 0x0005_0003_0002_0001);
    corner.even_rows.truncate(rows);
    corner.odd_rows.truncate(rows);
    corner
}

#[test]
fn every_chunk_of_small_boards_agrees_with_the_plain_search() {
    for n in 0..=15 {
        let total: u128 = tiles(n).map(|tile| assert_agrees(&tile, u16::MAX)).sum();
        assert_eq!(total, crate::published::get(n).unwrap().solutions);
    }
}

#[test]
fn whole_chunks_of_large_boards_agree_with_the_plain_search() {
    let plan = LeafPlan::new(24);
    for chunk in [0, 3] {
        assert!(assert_agrees_in_turn(chunk as usize, &plan.tile(Chunk(chunk))) > 0);
    }
    assert_fastest_path_agrees(&Class::all(25)[3].tile(0));
}

/// For tiles that are too slow to try every way.
fn assert_fastest_path_agrees(tile: &Tile) {
    let stop = &Stop::default();
    let solve = Solve { solver: &mut Solver::default(), tile: tile.clone(), stop };
    let tuned = VectorPath::available()[0].dispatch(solve);
    assert_eq!(tuned, plain::v1_value(tile, stop));
    assert!(tuned.unwrap() > 0);
}

#[test]
fn cells_of_every_class_of_large_boards_agree_with_the_plain_search() {
    for n in [24, 25, 27, 30, 32] {
        let mut classes_with_solutions = 0;
        for (turn, class) in (n as usize..).zip(Class::all(n)) {
            // The heavy colour has more room towards one end of its class.
            let ends = [1, 5].map(|sixths| class.tile(class.chunks() * sixths / 6));
            let tile = ends.iter().max_by_key(|tile| effort_per_cell(tile)).unwrap();
            let [_, heavy] = tile.colours();
            let tile = match heavy.streamed.queens() {
                ..=7 => corner(tile, 2, 17, 4),
                8 => corner(tile, 1, 5, 3),
                9 => corner(tile, 1, 2, 1),
                _ => continue,
            };
            classes_with_solutions += u32::from(assert_agrees_in_turn(turn, &tile) > 0);
        }
        assert!(classes_with_solutions >= 2, "n = {n}");
    }
}

/// It grows with the heavy colour's room.
fn effort_per_cell(tile: &Tile) -> u64 {
    let cells = tile.even_rows.len()
        * tile.odd_rows.len()
        * tile.even_columns.len()
        * tile.odd_columns.len();
    tile.effort() * 1000 / cells as u64
}

/// Eleven streamed queens take the most look-ups. Such cells seldom have solutions, so this one
/// is taken from a tile where the heavy colour has room, and is given a light colour of one way.
#[test]
fn the_most_lopsided_cells_of_large_boards_agree_with_the_plain_search() {
    let class = &Class::all(32)[3];
    let (tile, stop) = (corner(&class.tile(class.chunks() - 1), 1, 1, 1), &Stop::default());
    let [_, heavy] = tile.colours();
    assert_eq!(heavy.streamed.queens(), 11);
    let mut matrix = Matrix::default();
    matrix.clear(&tile);
    matrix.strips.fill([1; STRIP]);
    let ways = VectorPath::available()[0].dispatch(HeavyWays(&heavy, &matrix));
    let expected =
        plain::Columns::new(vec![heavy.indexed.columns[0].0], vec![heavy.streamed.columns[0].0]);
    assert_eq!(
        expected.ways(&[heavy.indexed.rows[0].0], heavy.streamed.rows[0].0, stop),
        Ok(vec![ways as u64])
    );
    assert!(ways > 0);
}

struct HeavyWays<'a>(&'a Colour, &'a Matrix);

impl Kernel for HeavyWays<'_> {
    type Output = u128;

    fn run<B: Backend>(self, backend: B) -> u128 {
        let stop = &Stop::default();
        let sample =
            sample::Sample::new(backend, &self.0.streamed, &mut Default::default(), stop).unwrap();
        sparse::Sparse::default().join(backend, self.0, &sample, self.1, &mut |_| {}, stop).unwrap()
    }
}

#[test]
fn cells_that_saturate_the_matrix_are_counted_exactly() {
    for (saturation, sizes) in [(1, 8..=9), (9, 9..=10), (40, 11..=12)] {
        for n in sizes {
            let total: u128 = tiles(n).map(|tile| assert_agrees(&tile, saturation)).sum();
            assert_eq!(total, crate::published::get(n).unwrap().solutions);
        }
    }
}

#[test]
fn matrix_entries_stop_at_their_limit_and_sums_stay_exact_there() {
    let tile = tiles(20).last().unwrap();
    let [light, heavy] = tile.colours();
    let mut matrix = Matrix::default();
    matrix.clear(&tile);
    let place = Place { row_set: 0, column_set: 0, block: 0 };
    let mut fill = Fill::new(&mut matrix, &tile, &light);
    for instalment in 0..5000 {
        fill.add_block(place, &[[15; STRIP]; 32], instalment == 0);
        fill.add_lane(place, 3, 16);
    }
    assert!(fill.may_have_reached(u16::MAX));
    assert!(matrix.strips.as_flattened().iter().all(|&entry| entry == 0 || entry == u16::MAX));

    matrix.strips.fill([u16::MAX; STRIP]);
    let mut sum = Sum::new(&matrix, &heavy);
    for _ in 0..5000 {
        sum.add_block(place, &[[15; STRIP]; 32], false);
        sum.add_lane(place, 3, 16);
    }
    assert_eq!(sum.total, 5000 * (15 * 512 + 16) * u128::from(u16::MAX));
}

#[test]
fn the_weights_of_a_class_add_up_to_its_cells() {
    let choose =
        |n: u32, k: u32| (0..u128::from(k)).fold(1, |ways, i| ways * (u128::from(n) - i) / (i + 1));
    for n in 1..=25 {
        for class in Class::all(n) {
            let weight = |tile: Tile| {
                let rows = |choices: &[Choice<RowSet>]| {
                    choices.iter().map(|choice| u128::from(choice.weight)).sum::<u128>()
                };
                let columns = |choices: &[Choice<ColumnSet>], only_below: bool| {
                    choices
                        .iter()
                        .filter(|choice| choice.below || !only_below)
                        .map(|choice| u128::from(choice.weight))
                        .sum::<u128>()
                };
                let both = |only_below| {
                    columns(&tile.even_columns, only_below) * columns(&tile.odd_columns, only_below)
                };
                u128::from(tile.factor)
                    * rows(&tile.even_rows)
                    * rows(&tile.odd_rows)
                    * (both(false) + both(true))
            };
            let first = class.tile(0);
            let (a, b) =
                (first.even_rows[0].set.0.count_ones(), first.odd_rows[0].set.0.count_ones());
            let mirror_classes = if n % 2 == 0 && 4 * a != n { 2 } else { 1 };
            let cells = (choose(n.div_ceil(2), a) * choose(n / 2, b)).pow(2) * mirror_classes;
            assert_eq!(
                (0..class.chunks()).map(|chunk| weight(class.tile(chunk))).sum::<u128>(),
                cells,
                "n = {n}, class {a},{b}"
            );
        }
    }
}

#[test]
fn every_solution_meets_the_moment_bound() {
    for n in [1, 5, 8, 11] {
        for board in crate::board::solutions(n, &[]).unwrap() {
            for colour in 0..2 {
                let queens: Vec<_> = board
                    .queens()
                    .filter(|queen| (queen.row + queen.column) % 2 == colour)
                    .collect();
                let total: u32 = queens
                    .iter()
                    .map(|queen| moment(n, 1 << queen.row) + moment(n, 1 << queen.column))
                    .sum();
                assert!(total >= least_moment(queens.len() as u32));
            }
        }
    }
}

#[test]
fn no_class_streams_more_queens_than_a_code_holds() {
    for n in 0..=32 {
        for class in Class::all(n) {
            let [light, heavy] = class.tile(0).colours();
            assert!(light.streamed.queens() <= dense::MAX_STREAMED_QUEENS);
            assert!(heavy.streamed.queens() as usize <= 2 * table::MAX_LOOKUPS);
        }
    }
}

#[test]
fn chunks_never_change_their_cells() {
    let fingerprint = |n: u32| {
        let plan = LeafPlan::new(n);
        let mut hash = crc32fast::Hasher::new();
        for tile in (0..50).map(|i| plan.tile(Chunk(i * plan.chunks() / 50))) {
            let rows = tile
                .even_rows
                .iter()
                .chain(&tile.odd_rows)
                .map(|choice| [choice.set.0, choice.weight.into(), tile.factor]);
            let columns = tile
                .even_columns
                .iter()
                .chain(&tile.odd_columns)
                .map(|choice| [choice.set.0, choice.weight.into(), choice.below.into()]);
            rows.chain(columns).flatten().for_each(|number| hash.update(&number.to_le_bytes()));
        }
        hash.finalize()
    };
    assert_eq!(
        [20, 22, 23, 24, 25, 26, 27, 28, 31, 32].map(fingerprint),
        [
            2837658388, 799384913, 3018442376, 3762969204, 3260569675, 1840681734, 3456010098,
            840167225, 2217439799, 2894063201
        ]
    );
}
