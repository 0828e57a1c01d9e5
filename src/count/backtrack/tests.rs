use proptest::prelude::*;

use super::*;
use crate::board::{Square, construct};
use crate::testing::seeded;

fn assert_kernel_agrees(allowed: &[u32]) -> u128 {
    let stop = &Stop::default();
    let expected = reference::count(allowed, stop).unwrap();
    for path in InstructionSet::for_tests() {
        assert_eq!(
            path.dispatch(Search { stacks: &mut Stacks::default(), allowed, stop }),
            Ok(expected),
            "{path:?}"
        );
    }
    expected
}

#[test]
fn every_chunk_agrees_with_the_plain_search() {
    for n in 0..=11 {
        let plan = BacktrackPlan::new(n, &[]);
        for chunk in (0..plan.chunks()).map(Chunk) {
            assert_kernel_agrees(&plan.squares(chunk).0);
        }
    }
}

/// A whole chunk would take the plain search minutes, so each is cut further in its next rows.
#[test]
#[ignore = "slow"]
fn parts_of_chunks_of_big_boards_agree_with_the_plain_search() {
    for n in [24, 25, 27, 31, 32] {
        let plan = BacktrackPlan::new(n, &[]);
        let mut solutions = 0;
        for number in (1..60u64).map(|i| i.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 4) {
            let (mut allowed, _) = plan.squares(Chunk(number % plan.chunks()));
            let further = &plan.open_rows[2 + plan.cuts as usize..n as usize - 12];
            cut(&mut allowed, further, number >> 20);
            solutions += assert_kernel_agrees(&allowed);
        }
        assert!(solutions > 0, "n = {n}");
    }
}

#[test]
fn whole_chunks_of_big_boards_with_given_queens_agree_with_the_plain_search() {
    for n in [24, 29, 32] {
        let queens = (0..).zip(construct(n).unwrap()).map(|(row, column)| Square::new(row, column));
        let given: Vec<Square> = queens.filter(|queen| queen.row * 7 % n >= 15).collect();
        let plan = BacktrackPlan::new(n, &given);
        assert!(
            (0..plan.chunks())
                .map(|chunk| assert_kernel_agrees(&plan.squares(Chunk(chunk)).0))
                .sum::<u128>()
                > 0
        );
    }
}

#[test]
fn the_cuts_of_a_subtree_share_out_its_boards() {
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
    fn given_queens_give_what_the_unsplit_search_does(n in 1..=10u32, squares in prop::collection::vec((0..10u32, 0..10u32), 0..3)) {
        let given: Vec<Square> = squares.iter().map(|&(row, column)| Square::new(row % n, column % n)).collect();
        let all = crate::testing::solutions(n, &[]).unwrap();
        let expected = all.filter(|board| given.iter().all(|&queen| board.queens().any(|other| other == queen))).count();
        let counted = crate::count(crate::board::Puzzle::new(n, &given, &[]).unwrap(), &crate::Options::new().threads(1)).unwrap();
        prop_assert_eq!(counted.solutions, expected as u128);
        prop_assert_eq!(crate::testing::solutions(n, &given).unwrap().count(), expected);
    }
}
