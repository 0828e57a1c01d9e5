use std::collections::HashMap;

use super::*;
use crate::published;
use crate::simd::InstructionSet;

/// Returns a partial sum, after checking each of its chunks against the reference implementation on
/// every instruction set.
fn checked_sum(n: u32, sum: PeerSum) -> u128 {
    let plan = PeerPlan::new(n, sum).unwrap();
    let stop = &Stop::default();
    let mut total = 0;
    for chunk in (0..plan.chunks()).map(Chunk) {
        let expected = plan.recheck(chunk, stop).unwrap();
        for simd in InstructionSet::for_tests() {
            for low_bits in [1, Limits::default().low_bits] {
                let limits = Limits { low_bits, ..Limits::default() };
                let solver = Solver::new(simd, limits, &plan.lattices);
                let found = PeerWorker { plan: &plan, solver }.value(chunk, stop);
                assert_eq!(found, Ok(expected), "n = {n}, {sum:?} on {simd:?}");
            }
        }
        total += expected;
    }
    total
}

/// Returns a partial sum, as the optimised kernels compute it.
fn optimised_sum(n: u32, sum: PeerSum) -> u128 {
    let plan = PeerPlan::new(n, sum).unwrap();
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
fn chunks_of_colorsplit_agree_with_the_reference() {
    let sums = |n| [204, 877, 1365].map(|chunk| checked_sum(n, PeerSum::ColorSplitChunk(chunk)));
    assert_eq!([sums(15), sums(16)], [[976, 424, 0], [11984, 15500, 0]]);
}

#[test]
fn chunks_of_colorsplit_add_up_to_the_count_on_large_boards() {
    for n in 12..=14 {
        let total: u128 =
            (0..4096).map(|chunk| optimised_sum(n, PeerSum::ColorSplitChunk(chunk))).sum();
        assert_eq!(total, published::get(n).unwrap().solutions);
    }
}

#[test]
#[ignore = "slow"]
fn sums_that_colorsplit_published_for_large_boards_are_reproduced() {
    for (n, chunk) in [(25, 4086), (26, 2046), (27, 4087), (28, 2047)] {
        assert_eq!(
            Some(optimised_sum(n, PeerSum::ColorSplitChunk(chunk))),
            published::colorsplit_chunk(n, chunk),
            "n = {n}"
        );
    }
}
