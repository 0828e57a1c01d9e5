use super::sub_lattice::SubLattice;
use super::*;
use crate::count::Chunk;
use crate::count::colour::classes::Classes;
use crate::count::colour::lines::{ColumnSet, Parity, RowSet};
use crate::count::colour::tile::Tile;
use crate::count::colour::{reference, v1, v2, v3};
use crate::published;
use crate::simd::{InstructionSet, Kernel};

/// Returns the reference implementation's sum of `tile`, after checking that the join finds the
/// same sum on every instruction set and under each of `limits`.
fn checked_sum(tile: &Tile, limits: &[Limits]) -> u128 {
    let stop = &Stop::default();
    let expected = reference::sum(tile, stop).unwrap();
    for instruction_set in InstructionSet::for_tests() {
        for &limits in limits {
            assert_eq!(
                Solver::new(instruction_set, limits).sum(tile, stop),
                Ok(Some(expected)),
                "{instruction_set:?}, {limits:?}, {tile:?}"
            );
        }
    }
    expected
}

/// Returns the total of [`checked_sum`] over every chunk of a plan.
fn checked_total(classes: &Classes, limits: &[Limits]) -> u128 {
    (0..classes.chunks()).map(|chunk| checked_sum(&classes.tile(Chunk(chunk)), limits)).sum()
}

/// Returns variations of the limits that make a small board take the branches of a larger one.
fn altered_limits() -> Vec<Limits> {
    let usual = Limits::default();
    vec![
        Limits { slab_lanes: 1, tails_per_sum: 1, ..usual },
        Limits { batch_tails: 2, fewest_tails: 0, ..usual },
        Limits { fewest_tails: 1 << 30, ..usual },
        Limits { sparse_lead: 0, pair_cost: 0, ..usual },
        Limits { sparse_lead: 0, pair_cost: 1, fewest_tails: 1 << 30, ..usual },
        Limits { sparse_lead: 99, layouts: 3, fewest_tails: 1 << 30, ..usual },
        Limits { layouts: 1, ..usual },
    ]
}

#[test]
fn every_chunk_without_shifts_agrees_with_the_reference() {
    let plans = (7..=12).map(|n| (n, v1::classes(n))).chain([13, 14].map(|n| (n, v3::classes(n))));
    for (n, classes) in plans {
        assert_eq!(
            checked_total(&classes, &[Limits::default()]),
            published::get(n).unwrap().solutions
        );
    }
}

#[test]
fn no_limit_changes_a_chunk() {
    assert_eq!(checked_total(&v2::classes(9), &altered_limits()), 352);
}

#[test]
fn no_limit_changes_a_part_of_a_chunk_with_more_queens() {
    for (n, class) in [(17, 1), (20, 0), (21, 1)] {
        let classes = v3::classes(n);
        let mut tile = classes.tile(Chunk(classes.named(n)[class].chunks.end - 1));
        tile.x.truncate(2);
        tile.y.truncate(2);
        tile.u.drain(..tile.u.len() - 4);
        let sum = checked_sum(&tile, &altered_limits());
        assert_ne!(sum, 0, "n = {n}: agreeing on a part with no solutions shows nothing");
    }
}

#[test]
fn a_tile_with_shifts_or_a_large_light_count_is_left_to_the_core_join() {
    let sum = |n: u32, largest_entry: u16| {
        let mut solver = Solver::new(
            InstructionSet::available()[0],
            Limits { largest_entry, ..Limits::default() },
        );
        solver.sum(&v2::classes(n).tile(Chunk(0)), &Stop::default())
    };
    assert_eq!([sum(12, 1000), sum(15, 1)], [Ok(None), Ok(None)]);
}

#[test]
#[should_panic = "the matrix has a row for every tail"]
fn a_matrix_with_too_few_rows_is_refused_before_it_is_accessed() {
    struct JoinIntoOneRow;

    impl Kernel for JoinIntoOneRow {
        type Output = Result<(), Halt>;

        fn run<B: Backend>(self, backend: B) -> Self::Output {
            let sub_lattice = |column_parity, rows: &[u32], columns: u32| SubLattice {
                n: 10,
                column_parity,
                rows: rows.iter().copied().map(RowSet).collect(),
                columns: vec![ColumnSet(columns)],
            };
            let colour = Colour {
                indexed: sub_lattice(Parity::Even, &[0b01_0001_0001], 0b01_0000_0101),
                streamed: sub_lattice(
                    Parity::Odd,
                    &[0b10_0010_0010, 0b10_0010_1000],
                    0b10_1000_0010,
                ),
            };
            let mut matrix = Matrix::default();
            matrix.reshape(1, 1);
            let mut join = SmallJoin::new(Limits::default());
            join.join(backend, &colour, &[1], &mut AddToMatrix(&mut matrix), &Stop::default())
        }
    }

    InstructionSet::Scalar.dispatch(JoinIntoOneRow).unwrap();
}
