use proptest::prelude::*;

use super::*;
use crate::board::{Puzzle, Square, construct};
use crate::simd::InstructionSet;
use crate::testing::{seeded, solutions};

/// Returns the reference implementation's count, after checking that the kernel finds the same
/// count on every instruction set.
fn checked_count(allowed: &[u32]) -> u128 {
    let stop = &Stop::default();
    let expected = reference::count(allowed, stop).unwrap();
    for instruction_set in InstructionSet::for_tests() {
        let found = Counter::new(instruction_set).count(allowed, stop);
        assert_eq!(found, Ok(expected), "{instruction_set:?}");
    }
    expected
}

#[test]
fn every_chunk_agrees_with_the_reference() {
    for n in 0..=11 {
        let plan = BacktrackPlan::new(n, &[]);
        for chunk in (0..plan.chunks()).map(Chunk) {
            checked_count(&plan.squares(chunk).0);
        }
    }
}

/// A whole chunk would take the reference implementation minutes, so more digits restrict each
/// chunk to a small part.
#[test]
#[ignore = "slow"]
fn parts_of_chunks_of_big_boards_agree_with_the_reference() {
    for n in [24, 25, 27, 31, 32] {
        let plan = BacktrackPlan::new(n, &[]);
        let extra_rows = &plan.free_rows[2 + plan.digits as usize..n as usize - 12];
        let mut total = 0;
        for number in (1..60u64).map(|i| i.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 4) {
            let (mut allowed, _) = plan.squares(Chunk(number % plan.chunks()));
            apply_digits(&mut allowed, extra_rows, number >> 20);
            total += checked_count(&allowed);
        }
        assert_ne!(total, 0, "n = {n}: agreeing on parts with no solutions shows nothing");
    }
}

#[test]
fn whole_chunks_of_big_boards_with_given_queens_agree_with_the_reference() {
    for n in [24, 29, 32] {
        let queens = (0..).zip(construct(n).unwrap()).map(|(row, column)| Square::new(row, column));
        let given: Vec<Square> = queens.filter(|queen| queen.row * 7 % n >= 15).collect();
        let plan = BacktrackPlan::new(n, &given);
        let mut total = 0;
        for chunk in (0..plan.chunks()).map(Chunk) {
            let (allowed, weight) = plan.squares(chunk);
            total += weight * checked_count(&allowed);
        }
        assert_eq!(total, solutions(n, &given).unwrap().count() as u128, "n = {n}");
    }
}

#[test]
fn the_chunks_together_cover_every_board_once() {
    let plan = BacktrackPlan::new(20, &[]);
    let boards = |allowed: &[u32]| reference::count(&allowed[..5], &Stop::default()).unwrap();
    let in_chunks = (0..plan.chunks())
        .map(|chunk| plan.squares(Chunk(chunk)))
        .map(|(allowed, weight)| weight * boards(&allowed));
    assert_eq!(in_chunks.sum::<u128>(), boards(&plan.allowed));
}

#[test]
fn chunks_never_change_their_squares() {
    let (allowed, weight) = BacktrackPlan::new(25, &[]).squares(Chunk(275 * 32_768 + 0o12345));
    assert_eq!(weight, 2);
    assert_eq!(
        allowed[..8],
        [
            1 << 12,
            1 << 10,
            0x0002_0202,
            0x0004_0404,
            0x0008_0808,
            0x0010_1010,
            0x0020_2020,
            0x01ff_ffff
        ]
    );
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn counting_with_given_queens_agrees_with_filtering_all_solutions(
        n in 1..=10u32,
        squares in prop::collection::vec((0..10u32, 0..10u32), 0..3),
    ) {
        let given: Vec<Square> =
            squares.iter().map(|&(row, column)| Square::new(row % n, column % n)).collect();
        let expected = solutions(n, &[])
            .unwrap()
            .filter(|board| given.iter().all(|&queen| board.queens().any(|other| other == queen)))
            .count();
        let puzzle = Puzzle::new(n, &given, &[]).unwrap();
        let counted = crate::count(puzzle, &crate::Options::new().threads(1)).unwrap();
        prop_assert_eq!(counted.solutions, expected as u128);
        prop_assert_eq!(solutions(n, &given).unwrap().count(), expected);
    }
}
