use super::*;
use crate::count::Chunk;
use crate::count::colour::classes::Classes;
use crate::count::colour::tile::Tile;
use crate::count::colour::{reference, v1, v2, v3};
use crate::published;
use crate::simd::InstructionSet;

/// Holds the join, on every path and under each of `limits`, to the plain sum of `tile`.
fn agreed_sum(tile: &Tile, limits: &[Limits]) -> u128 {
    let stop = &Stop::default();
    let expected = reference::sum(tile, stop).unwrap();
    for path in InstructionSet::for_tests() {
        for &limits in limits {
            assert_eq!(
                Solver::new(path, limits).sum(tile, stop),
                Ok(Some(expected)),
                "{path:?}, {limits:?}, {tile:?}"
            );
        }
    }
    expected
}

fn agreed_total(classes: &Classes, limits: &[Limits]) -> u128 {
    (0..classes.chunks()).map(|chunk| agreed_sum(&classes.tile(Chunk(chunk)), limits)).sum()
}

/// Each limit lowered alone, so that a small board takes the branches of a larger one.
fn lowered() -> Vec<Limits> {
    let usual = Limits::default();
    vec![
        Limits { slab_lanes: 1, summed: 1, ..usual },
        Limits { batch: 2, fewest_probes: 0, ..usual },
        Limits { fewest_probes: 1 << 30, ..usual },
        Limits { packed_lead: 0, pair_cost: 0, ..usual },
        Limits { packed_lead: 0, pair_cost: 1, fewest_probes: 1 << 30, ..usual },
        Limits { packed_lead: 99, layouts: 3, fewest_probes: 1 << 30, ..usual },
        Limits { layouts: 1, ..usual },
    ]
}

#[test]
fn every_chunk_that_does_not_turn_agrees_with_the_plain_search() {
    let plans = (7..=12).map(|n| (n, v1::classes(n))).chain([13, 14].map(|n| (n, v3::classes(n))));
    for (n, classes) in plans {
        assert_eq!(
            agreed_total(&classes, &[Limits::default()]),
            published::get(n).unwrap().solutions
        );
    }
}

#[test]
fn no_limit_changes_a_chunk() {
    assert_eq!(agreed_total(&v2::classes(9), &lowered()), 352);
}

#[test]
fn no_limit_changes_a_part_of_a_chunk_with_more_queens() {
    for (n, class) in [(17, 1), (20, 0), (21, 1)] {
        let classes = v3::classes(n);
        let mut tile = classes.tile(Chunk(classes.named(n)[class].chunks.end - 1));
        [&mut tile.x, &mut tile.y].into_iter().for_each(|rows| rows.truncate(2));
        tile.u.drain(..tile.u.len() - 4);
        assert!(agreed_sum(&tile, &lowered()) > 0, "n = {n}");
    }
}

#[test]
fn a_tile_that_turns_or_has_a_large_light_count_is_left_to_the_core_join() {
    let sum = |n: u32, entry: u16| {
        let mut solver =
            Solver::new(InstructionSet::available()[0], Limits { entry, ..Limits::default() });
        solver.sum(&v2::classes(n).tile(Chunk(0)), &Stop::default())
    };
    assert_eq!([sum(12, 1000), sum(15, 1)], [Ok(None), Ok(None)]);
}
