use std::collections::HashMap;

use super::*;
use crate::published;
use crate::simd::InstructionSet;

/// A part's sum, after holding each of its chunks to the plain code on every path.
fn checked_sum(n: u32, part: PeerSum) -> u128 {
    let (plan, stop) = (PeerPlan::new(n, part).unwrap(), &Stop::default());
    let value = |chunk: Chunk| {
        let expected = plan.recheck(chunk, stop).unwrap();
        for path in InstructionSet::for_tests() {
            for short_bits in [1, Limits::default().short_bits] {
                let solver =
                    Solver::new(path, Limits { short_bits, ..Limits::default() }, &plan.lattices);
                let found = PeerWorker { plan: &plan, solver }.value(chunk, stop);
                assert_eq!(found, Ok(expected), "n = {n}, {part:?} on {path:?}");
            }
        }
        expected
    };
    (0..plan.chunks()).map(Chunk).map(value).sum()
}

fn tuned_sum(n: u32, part: PeerSum) -> u128 {
    let plan = PeerPlan::new(n, part).unwrap();
    let mut worker = plan.worker(Hardware::on(InstructionSet::available()[0]));
    (0..plan.chunks()).map(|chunk| worker.value(Chunk(chunk), &Stop::default()).unwrap()).sum()
}

#[test]
fn each_row_set_has_the_solutions_that_a_listing_finds() {
    for n in 4..=9 {
        let mut listed = HashMap::<u32, u128>::new();
        for board in crate::testing::solutions(n, &[]).unwrap() {
            let black = board.queens().filter(|queen| (queen.row + queen.column) % 2 == 0);
            *listed.entry(black.map(|queen| 1 << queen.row).sum()).or_default() += 1;
        }
        for rows in 0..1 << n {
            assert_eq!(
                checked_sum(n, PeerSum::RowSet(rows)),
                listed.get(&rows).copied().unwrap_or(0),
                "n = {n}, {rows:x}"
            );
        }
    }
}

#[test]
fn chunks_of_colorsplit_agree_with_the_plain_search() {
    for n in [15, 16] {
        let sums = [204, 877, 1365].map(|chunk| checked_sum(n, PeerSum::ColorSplitChunk(chunk)));
        assert!(sums.iter().filter(|&&sum| sum > 0).count() >= 2, "{sums:?}");
    }
}

#[test]
fn chunks_of_colorsplit_add_up_to_the_count_on_large_boards() {
    for n in 12..=14 {
        let total: u128 =
            (0..4096).map(|chunk| tuned_sum(n, PeerSum::ColorSplitChunk(chunk))).sum();
        assert_eq!(total, published::get(n).unwrap().solutions);
    }
}

#[test]
#[ignore = "slow"]
fn sums_that_colorsplit_published_for_large_boards_are_reproduced() {
    for (n, chunk) in [(25, 4086), (26, 2046), (27, 4087), (28, 2047)] {
        assert_eq!(
            Some(tuned_sum(n, PeerSum::ColorSplitChunk(chunk))),
            published::colorsplit_chunk(n, chunk),
            "n = {n}"
        );
    }
}
