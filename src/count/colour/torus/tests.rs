use std::ops::Range;

use proptest::prelude::*;

use super::columns::Shapes;
use super::view::View;
use super::*;
use crate::count::colour::lines::{ColumnSet, Parity, RowSet, members, moment, turned};
use crate::count::colour::prefix::{Matrix, PrefixJoin};
use crate::count::colour::side::Colour;
use crate::count::colour::v2::Lengths;
use crate::published;
use crate::testing::seeded;

fn tuned(tile: &Tile, limits: Limits, path: VectorPath) -> u128 {
    let solver = &mut Solver::new(limits);
    path.dispatch(Solve { solver, tile, share: &mut Whole, stop: &Stop::default() }).unwrap()
}

/// Holds the tuned code, on every path and under each of `limits`, to the plain sum of `tile`.
fn assert_agrees(tile: &Tile, limits: &[Limits]) -> u128 {
    let expected = plain::v2_sum(tile, &Stop::default()).unwrap();
    for path in VectorPath::for_tests() {
        for &limits in limits {
            assert_eq!(tuned(tile, limits, path), expected, "{path:?}, {limits:?}, {tile:?}");
        }
    }
    expected
}

fn tiles(chunks: &Chunks) -> impl Iterator<Item = Tile> {
    (0..chunks.chunks()).map(|chunk| chunks.tile(Chunk(chunk)))
}

/// The count from each tile's sum, every one of which must divide exactly.
fn total(chunks: &Chunks, mut sum: impl FnMut(&Tile) -> u128) -> u128 {
    let value = |tile: Tile| {
        let (sum, divisor) = (sum(&tile), u128::from(tile.divisor));
        assert_eq!(sum % divisor, 0);
        sum / divisor
    };
    tiles(chunks).map(value).sum()
}

/// Each limit lowered alone, so that a small board takes the branches of a large one, and then all.
fn lowered() -> Vec<Limits> {
    let usual = Limits::default();
    let all = Limits {
        slab_bytes: 1,
        slab_rows: 2,
        panel: 9,
        batch: 2,
        probes_per_filtered: 0,
        fewest_probes: [1 << 30, 0],
        packed_lead: 0,
        pair_cost: 1,
        run: 1,
        entry: 3,
    };
    vec![
        Limits { slab_bytes: 1, ..usual },
        Limits { slab_rows: 2, ..usual },
        Limits { panel: 9, ..usual },
        Limits { batch: 2, probes_per_filtered: 0, fewest_probes: [0; 2], ..usual },
        Limits { fewest_probes: [1 << 30; 2], ..usual },
        Limits { packed_lead: 0, pair_cost: 0, ..usual },
        Limits { packed_lead: 0, pair_cost: 0, fewest_probes: [1 << 30; 2], ..usual },
        Limits { packed_lead: 99, ..usual },
        Limits { run: 1, ..usual },
        Limits { entry: 1, ..usual },
        Limits { entry: 6, ..usual },
        all,
    ]
}

#[test]
fn every_chunk_of_small_boards_agrees_with_the_plain_search() {
    for n in v2::SMALLEST..=14 {
        let found = total(&v2::chunks(n), |tile| assert_agrees(tile, &[Limits::default()]));
        assert_eq!(found, published::get(n).unwrap().solutions);
    }
}

#[test]
fn no_limit_changes_a_chunk() {
    for n in [9, 10] {
        let found = total(&v2::chunks(n), |tile| assert_agrees(tile, &lowered()));
        assert_eq!(found, published::get(n).unwrap().solutions);
    }
}

#[test]
fn no_limit_changes_a_part_of_a_chunk_with_more_queens() {
    for (n, class) in [(17, 1), (16, 0), (18, 1)] {
        let chunks = v2::chunks(n);
        let tile = part_with_solutions(&chunks, &chunks.ranges()[class], 2);
        assert!(assert_agrees(&tile, &lowered()) > 0, "n = {n}");
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn any_cutting_into_chunks_gives_the_count(n in 4..=14u32, x in 1..6usize, y in 1..9usize, third in 1..=16usize) {
        let chunks = v2::chunks_with(n, |_| Lengths { x, y, third });
        let (path, solver) = (VectorPath::available()[0], &mut Solver::new(Limits::default()));
        let sum = |tile: &Tile| path.dispatch(Solve { solver, tile, share: &mut Whole, stop: &Stop::default() }).unwrap();
        prop_assert_eq!(total(&chunks, sum), published::get(n).unwrap().solutions);
    }
}

#[test]
fn each_arc_agrees_with_the_plain_search() {
    for (n, arc) in [(8, 1), (10, 3), (12, 5)] {
        let chunks = v2::chunks_with(n, |_| Lengths { x: 3, y: 7, third: arc });
        let found = total(&chunks, |tile| assert_agrees(tile, &[Limits::default()]));
        assert_eq!(found, published::get(n).unwrap().solutions);
    }
}

/// Tiles from all over a class.
fn scattered(chunks: &Chunks, class: &Range<u64>) -> impl Iterator<Item = Tile> {
    let (start, len) = (class.start, class.end - class.start);
    (1..41).map(move |step| chunks.tile(Chunk(start + len * (step * 25 % 41) / 41)))
}

/// Part of some chunk of a class: so many sets X and Y, as many sets or necklaces U, and for even n
/// the turns that end at one row.
fn part_with_solutions(chunks: &Chunks, class: &Range<u64>, sets: usize) -> Tile {
    let part = |mut tile: Tile| {
        let (n, turning) = (tile.n, tile.n.is_multiple_of(2));
        tile.x.truncate(sets);
        tile.y.truncate(sets);
        let necklaces: Vec<_> =
            tile.u.chunk_by(|a, b| turning && b.set.0 == turned(n, a.set.0, 2)).collect();
        tile.u = necklaces[necklaces.len() * 2 / 3..]
            .iter()
            .take(sets)
            .copied()
            .flatten()
            .copied()
            .collect();
        if turning {
            let row =
                members(tile.x[0].set.0 | tile.y[0].set.0).find(|row| tile.arc.contains(row))?;
            tile.arc = row..row + 1;
        }
        Some(tile)
    };
    let has_solutions =
        |tile: &Tile| tuned(tile, Limits::default(), VectorPath::available()[0]) > 0;
    scattered(chunks, class).filter_map(part).find(has_solutions).unwrap()
}

#[test]
fn parts_of_chunks_of_large_boards_agree_with_the_plain_search() {
    for n in 26..=32 {
        let chunks = v2::chunks(n);
        let tile = part_with_solutions(&chunks, &chunks.ranges()[0], 1);
        assert_eq!(
            Ok(tuned(&tile, Limits::default(), VectorPath::available()[0])),
            plain::v2_sum(&tile, &Stop::default()),
            "n = {n}"
        );
    }
}

/// The ways of the first cell of a colour: added up, and in a matrix.
struct Ways<'a>(&'a Colour, Limits);

impl Kernel for Ways<'_> {
    type Output = (u64, u16);

    fn run<B: Backend>(self, backend: B) -> (u64, u16) {
        let (mut join, mut matrix, stop) =
            (PrefixJoin::new(self.1), Matrix::default(), &Stop::default());
        let ways = join.ways(backend, self.0, stop).unwrap();
        if self.0.streamed.queens() > 8 {
            // No light colour has so many.
            return (ways, ways.min(u16::MAX.into()) as u16);
        }
        join.fill(backend, self.0, &mut matrix, &mut Whole, stop).unwrap();
        let mut row = vec![0; matrix.padded_lanes()];
        matrix.read_row(0, &mut row);
        (ways, row[0])
    }
}

/// Holds each ending of the join to the plain ways of the one cell of `colour`.
fn assert_ways_agree(colour: &Colour) -> u64 {
    let Colour { indexed, streamed } = colour;
    let plain = plain::Columns::new(vec![indexed.columns[0].0], vec![streamed.columns[0].0]);
    let expected =
        plain.ways(&[indexed.rows[0].0], streamed.rows[0].0, &Stop::default()).unwrap()[0];
    for packed_lead in [0, 99] {
        let found = VectorPath::available()[0]
            .dispatch(Ways(colour, Limits { packed_lead, pair_cost: 0, ..Limits::default() }));
        assert_eq!(found, (expected, expected.min(u16::MAX.into()) as u16), "{colour:?}");
    }
    expected
}

/// In a lopsided class nearly every product is zero, so each colour is compared by itself, in the
/// cell where the heavy one has the most room. The plain code is too slow past 22 heavy queens.
#[test]
fn cells_of_every_class_of_large_boards_agree_with_the_plain_search() {
    for n in 26..=32 {
        let (chunks, mut with_ways) = (v2::chunks(n), 0);
        for class in chunks.ranges() {
            let roomiest =
                |sets: Vec<u32>| (0..sets.len()).max_by_key(|&at| moment(n, sets[at])).unwrap();
            let cell = |tile: Tile| {
                let [x, y] = [&tile.x, &tile.y]
                    .map(|rows| roomiest(rows.iter().map(|rows| rows.set.0).collect()));
                let [u, v] = [&tile.u, &tile.v]
                    .map(|columns| roomiest(columns.iter().map(|columns| columns.set.0).collect()));
                let shapes = &Shapes { u: vec![u], v: vec![v] };
                let view =
                    View { tile: &tile, x: &[x], y: &[y], shapes, row_turn: 0, column_turn: 0 };
                let lines = [tile.x[x].set.0, tile.y[y].set.0, tile.u[u].set.0, tile.v[v].set.0];
                (
                    lines.map(|lines| moment(n, lines)).iter().sum::<u32>(),
                    view.heavy(),
                    view.light(),
                )
            };
            let (_, heavy, light) =
                scattered(&chunks, &class).map(cell).max_by_key(|cell| cell.0).unwrap();
            assert_ways_agree(&light);
            if heavy.indexed.queens() + heavy.streamed.queens() <= 22 {
                with_ways += u32::from(assert_ways_agree(&heavy) > 0);
            }
        }
        assert!(with_ways >= 3, "n = {n}");
    }
}

/// The tile of n = 32 with one unit and two necklaces, at the turns that end at its first heavy row.
fn one_orbit([x, y, u, v]: [u32; 4]) -> Tile {
    fn choice<Set>(set: Set) -> v2::Choice<Set> {
        v2::Choice { set, weight: 1, below: false }
    }
    let necklace =
        |set: u32| (0..16).map(|by| choice(ColumnSet(turned(32, set, 2 * by)))).collect();
    let (arc, [x, y]) =
        (0..(x | y).trailing_zeros() + 1, [x, y].map(|rows| vec![choice(RowSet(rows))]));
    Tile { n: 32, x_parity: Parity::Odd, x, y, u: necklace(u), v: necklace(v), arc, divisor: 1 }
}

/// These cells were found by hill climbing.
#[test]
fn counts_past_sixteen_bits_are_exact_on_large_boards() {
    let colours = |tile: &Tile, row_turn: u32| {
        let view = View {
            tile,
            x: &[0],
            y: &[0],
            shapes: &Shapes { u: vec![0], v: vec![0] },
            row_turn,
            column_turn: 0,
        };
        [view.light(), view.heavy()].map(|colour| assert_ways_agree(&colour))
    };
    let tile = one_orbit([0x02a8_0aa0, 0x0151_5500, 0x0a2a_0a20, 0x0405_5444]);
    assert!(colours(&tile, 0)[0] > u64::from(u16::MAX));

    // Here one heavy count is multiplied by a sum of light ones that passes 16 bits.
    let tile = one_orbit([0x02a8_0aa0, 0x0151_5500, 0x8a2a_0820, 0x0405_5444]);
    let ([first, heavy], [second, _]) = (colours(&tile, 0), colours(&tile, 1));
    assert!(heavy > 0 && first + second > u64::from(u16::MAX));
    assert_eq!(
        Ok(tuned(&tile, Limits::default(), VectorPath::available()[0])),
        plain::v2_sum(&tile, &Stop::default())
    );
}

#[test]
fn the_largest_entries_add_up_exactly_on_large_boards() {
    struct AgainstLargest(Colour);
    impl Kernel for AgainstLargest {
        type Output = [u128; 2];

        fn run<B: Backend>(self, backend: B) -> [u128; 2] {
            let (rows, lanes) = (self.0.streamed.groups(), self.0.indexed.groups());
            [1, Limits::default().entry].map(|entry| {
                let mut matrix = Matrix::default();
                matrix.reshape(rows, lanes);
                (0..rows * lanes).for_each(|cell| matrix.set(cell / lanes, cell % lanes, entry));
                let (mut join, weights) =
                    (PrefixJoin::new(Limits::default()), vec![1; self.0.streamed.columns.len()]);
                join.sum(backend, &self.0, &matrix, &weights, &mut Whole, &Stop::default()).unwrap()
            })
        }
    }
    // Five queens on each sub-lattice of a wide board leave many peaceful pairs to each probe.
    let chunks = v2::chunks(31);
    let tile = &chunks.tile(Chunk(chunks.ranges()[5].end - 1));
    let shapes = &Shapes { u: (0..tile.u.len()).collect(), v: vec![0, 1] };
    let colour =
        View { tile, x: &[0], y: &[0, 1, 2, 3, 4, 5], shapes, row_turn: 0, column_turn: 0 }.light();
    for path in VectorPath::available() {
        let [ways, largest] = path.dispatch(AgainstLargest(colour.clone()));
        assert!(ways > 1 << 20 && largest == ways * u128::from(Limits::default().entry), "{ways}");
    }
}

#[test]
fn a_prediction_is_right_on_average_on_large_boards() {
    for n in [19, 20] {
        let chunks = v2::chunks(n);
        let mut worker = TorusWorker {
            chunks: &chunks,
            path: VectorPath::available()[0],
            solver: Solver::new(Limits::default()),
        };
        let (chunk, stop) = (Chunk(chunks.ranges()[0].end - 1), &Stop::default());
        let (tile, value) = (chunks.tile(chunk), worker.value(chunk, stop).unwrap() as f64);
        let predicted = |seed: u64| {
            worker
                .predict_value(&tile, seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 24, stop)
                .unwrap()
        };
        let mean = (0..600).map(predicted).sum::<f64>() / 600.0;
        assert!((mean / value - 1.0).abs() < 0.2, "n = {n}: {mean} for {value}");
    }
}
