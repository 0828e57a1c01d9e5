use std::collections::HashMap;

use super::*;
use crate::count::colour::lines::{Parity, mirror, subsets_of, turned};

fn choose(n: u32, k: u32) -> u128 {
    (0..u128::from(k)).fold(1, |ways, i| ways * (u128::from(n) - i) / (i + 1))
}

/// The weights of a tile's cells, over all of their turns.
fn weight(tile: &Tile) -> u128 {
    let columns = |choices: &[Choice<_>]| {
        choices.iter().map(|choice| u128::from(choice.weight)).sum::<u128>()
    };
    let (any_u, any_v) = (&tile.u[0], &tile.v[0]);
    let mut rows = 0;
    // Where the arc is every row, only its weight and its key tell one Y from another.
    let mut y_sets = tile.y.clone();
    y_sets.sort_by_key(|y| (y.weight, y.below));
    let is_whole = tile.arc == (0..tile.n);
    for alike in y_sets.chunk_by(|a, b| is_whole && (a.weight, a.below) == (b.weight, b.below)) {
        for x in &tile.x {
            let weight = Tile::weight([x, &alike[0]], [any_u, any_v]) / any_u.weight / any_v.weight;
            rows += weight as usize
                * alike.len()
                * tile.row_turns(x.set, &alike[..1]).flatten().count();
        }
    }
    (rows * tile.column_turns().len()) as u128 * columns(&tile.u) * columns(&tile.v)
}

/// The cutting changes no weight, so boards with millions of chunks are cut into few.
#[test]
fn the_weights_of_each_class_of_small_and_large_boards_add_up_to_its_cells() {
    for n in SMALLEST..=32 {
        let few = Lengths { x: usize::MAX, y: usize::MAX, third: 1024 };
        let chunks = if n <= 22 { super::chunks(n) } else { super::chunks_with(n, |_| few) };
        for class in chunks.ranges() {
            let first = chunks.tile(Chunk(class.start));
            let (u, v) = (first.u[0].set.0.count_ones(), first.v[0].set.0.count_ones());
            // An even board's heavy colour may be black or white.
            let colours = if n % 2 == 0 && 4 * u > n { 2 } else { 1 };
            let cells = colours * (choose(n / 2, u) * choose(n.div_ceil(2), v)).pow(2);
            let found: u128 = class.map(|chunk| weight(&chunks.tile(Chunk(chunk)))).sum();
            assert_eq!(found, cells * u128::from(first.divisor), "n = {n}, {u} + {v} heavy queens");
        }
    }
}

/// Any function of a cell that the symmetries leave alone, and not only its ways, must add up.
#[test]
fn each_orbit_of_cells_gets_its_size_for_a_weight() {
    for n in [8, 9, 10, 11, 12] {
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
        // For even n, a cell also stands for its turns. A turn by one line swaps the colours.
        let least_black_turns = |(rows, columns, colour): (u32, u32, u32)| {
            let least = |set: u32, parity: u32| {
                (parity..if n.is_multiple_of(2) { n } else { 1 })
                    .step_by(2)
                    .map(|by| turned(n, set, by))
                    .min()
            };
            [0, 1].map(|parity| least(rows, parity).zip(least(columns, parity ^ colour)))
        };
        let key = |rows, columns, colour| {
            orbit(rows, columns, colour)
                .into_iter()
                .flat_map(least_black_turns)
                .flatten()
                .min()
                .unwrap()
        };
        let (chunks, mut weights) = (super::chunks(n), HashMap::<_, i64>::new());
        for tile in (0..chunks.chunks()).map(|chunk| chunks.tile(Chunk(chunk))) {
            for x in &tile.x {
                for (y, turns) in tile.y.iter().zip(tile.row_turns(x.set, &tile.y)) {
                    for (u, v) in tile.u.iter().flat_map(|u| tile.v.iter().map(move |v| (u, v))) {
                        let weight = Tile::weight([x, y], [u, v]) * 2 / tile.divisor;
                        let key =
                            key(x.set.0 | y.set.0, u.set.0 | v.set.0, 1 - tile.x_parity as u32);
                        *weights.entry(key).or_default() +=
                            i64::from(weight) * (turns.len() * tile.column_turns().len()) as i64;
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

#[test]
fn chunks_never_change_their_cells_on_small_or_large_boards() {
    let fingerprint = |n: u32| {
        let (chunks, mut hash) = (super::chunks(n), crc32fast::Hasher::new());
        for tile in (0..50).map(|i| chunks.tile(Chunk(i * chunks.chunks() / 50))) {
            let rows = tile
                .x
                .iter()
                .chain(&tile.y)
                .map(|choice| [choice.set.0, choice.weight, choice.below.into()]);
            let columns =
                tile.u.iter().chain(&tile.v).map(|choice| [choice.set.0, choice.weight, 0]);
            let rest = [[tile.arc.start, tile.arc.end, tile.divisor], [tile.effort() as u32, 0, 0]];
            rows.chain(columns)
                .chain(rest)
                .flatten()
                .for_each(|number| hash.update(&number.to_le_bytes()));
        }
        hash.finalize()
    };
    assert_eq!(
        [20, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32].map(fingerprint),
        [
            1613937878, 1566363359, 3392757493, 509188501, 1633124887, 2322294252, 1204041913,
            2714326759, 991579869, 3251362434, 1331363345, 2002596410
        ]
    );
}
