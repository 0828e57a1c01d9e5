use super::*;
use crate::base::{Error, Method, PlanVersion, Symmetry};
use crate::published;
use crate::simd::InstructionSet;

/// Returns the sum of the values of every chunk of a plan.
fn total(n: u32, version: PlanVersion, instruction_set: InstructionSet) -> u128 {
    let plan = PlanId::whole_board(n, version).plan();
    let mut worker = plan.worker(Hardware::on(instruction_set));
    (0..plan.chunks()).map(|chunk| worker.value(Chunk(chunk), &Stop::default()).unwrap()).sum()
}

/// Checks that a plan gives the published count for each of `sizes` on each of `instruction_sets`.
fn assert_published(
    version: PlanVersion,
    sizes: std::ops::RangeInclusive<u32>,
    instruction_sets: Vec<InstructionSet>,
) {
    for instruction_set in instruction_sets {
        for n in sizes.clone() {
            assert_eq!(
                total(n, version, instruction_set),
                published::get(n).unwrap().solutions,
                "n = {n} on {instruction_set:?}"
            );
        }
    }
}

#[test]
fn backtrack_matches_the_table_on_every_instruction_set() {
    assert_published(PlanVersion::Backtrack1, 0..=13, InstructionSet::for_tests());
}

#[test]
#[ignore = "slow"]
fn backtrack_matches_the_table_on_large_boards() {
    assert_published(PlanVersion::Backtrack1, 14..=15, InstructionSet::available());
}

#[test]
#[ignore = "slow"]
fn colour_matches_the_table_on_every_instruction_set() {
    assert_published(PlanVersion::Colour1, 0..=14, InstructionSet::for_tests());
    assert_published(PlanVersion::Colour2, 0..=15, InstructionSet::for_tests());
    assert_published(PlanVersion::Colour3, 0..=16, InstructionSet::for_tests());
}

#[test]
#[ignore = "slow"]
fn colour_matches_the_table_on_large_boards() {
    assert_published(PlanVersion::Colour1, 17..=18, InstructionSet::available()[..1].to_vec());
    assert_published(PlanVersion::Colour3, 17..=18, InstructionSet::available()[..1].to_vec());
}

#[test]
fn the_reference_matches_the_table() {
    for n in 0..=11 {
        assert_eq!(reference::count(n).unwrap(), published::get(n).unwrap().solutions);
    }
    assert!(matches!(reference::count(33), Err(Error::TooLarge { n: 33, max: 32 })));
}

#[test]
fn symmetric_counts_match_the_table_and_the_reference() {
    for (symmetry, largest, largest_rechecked) in
        [(Symmetry::HalfTurn, 19, 15), (Symmetry::QuarterTurn, 29, 21)]
    {
        for n in 0..=largest {
            let plan = PlanId::symmetric(n, symmetry).plan();
            let stop = &Stop::default();
            let mut worker = plan.worker(Hardware::on(InstructionSet::Scalar));
            let mut found = 0;
            for chunk in (0..plan.chunks()).map(Chunk) {
                let value = worker.value(chunk, stop).unwrap();
                if n <= largest_rechecked {
                    assert_eq!(plan.recheck(chunk, stop), Ok(value), "n = {n}, {symmetry}");
                }
                found += value;
            }
            assert_eq!(Some(found), published::symmetric(n, symmetry), "n = {n}, {symmetry}");
        }
    }
    let chunks =
        |symmetry| [1, 2, 25, 26, 32].map(|n| PlanId::symmetric(n, symmetry).plan().chunks());
    assert_eq!(Symmetry::ALL.map(chunks), [[1, 1, 300, 8788, 16384], [1, 1, 12, 13, 16]]);
}

#[test]
fn the_published_table_is_complete_and_passes_the_check_modulo_8() {
    assert!(published::all().map(|row| row.n).eq(0..=29));
    for row in published::all().skip(2) {
        let [half, quarter] =
            Symmetry::ALL.map(|symmetry| published::symmetric(row.n, symmetry).unwrap());
        let eightfold = row.solutions + half + 2 * quarter;
        assert_eq!(eightfold % 8, 0, "n = {}", row.n);
        if let Some(unique) = row.unique {
            assert_eq!(unique, eightfold / 8, "n = {}", row.n);
        }
        assert_eq!(row.source.contains("self-published"), row.n > 27);
    }
}

#[test]
fn a_worker_that_is_stopped_midway_on_a_large_board_gives_no_value_and_can_be_reused() {
    for &version in PlanVersion::ALL {
        let n = if version.method() == Method::Colour { 19 } else { 16 };
        let plan = PlanId::whole_board(n, version).plan();
        let chunk = (0..plan.chunks()).map(Chunk).max_by_key(|&chunk| plan.effort(chunk)).unwrap();
        let mut worker = plan.worker(Hardware::on(InstructionSet::available()[0]));
        let expected = worker.value(chunk, &Stop::default()).unwrap();
        // The first computation may also have built tables, so the polls are counted on a second
        // one.
        let counting = Stop::default();
        assert_eq!(worker.value(chunk, &counting), Ok(expected), "{version}");
        let polls = counting.polls();
        assert!(polls > 3, "{version} polls for a stop only {polls} times");
        for poll in [0, polls / 3, polls / 2, polls - 1] {
            assert_eq!(worker.value(chunk, &Stop::at_poll(poll)), Err(Halt::Stopped), "{version}");
            assert_eq!(worker.value(chunk, &Stop::default()), Ok(expected), "{version}");
        }
        for poll in [0, 1] {
            assert_eq!(plan.recheck(chunk, &Stop::at_poll(poll)), Err(Halt::Stopped), "{version}");
        }
    }
}

#[test]
fn plans_never_change_their_number_of_chunks() {
    let chunks = |version| {
        (0..=32)
            .map(|n| PlanId::whole_board(n, version).plan().chunks().to_string())
            .collect::<Vec<_>>()
    };
    let colour = "1 1 1 1 1 2 1 2 2 3 1 3 2 5 7 18 21 56 61 204 333 1023 3201 5561 20280 35713 235988 853506 262223 879279 \
        3009963 11684490 38261752";
    let backtrack = "1 1 1 1 3 6 10 15 21 28 36 45 55 66 78 91 105 120 1088 1224 10944 12160 13440 118272 1036288 9043968 \
        78643200 681574400 5888802816 50734301184 435939180544 3736621547520 31954556682240";
    assert_eq!(
        [chunks(PlanVersion::Colour1).join(" "), chunks(PlanVersion::Backtrack1).join(" ")],
        [colour, backtrack]
    );
    let colour_2 = "1 1 1 1 2 2 2 5 12 16 12 61 100 6 7 15 16 59 21 226 55 1428 2159 9346 4263 33157 \
        16654 230490 1126557 1991942 7721725 49082862 78514132";
    assert_eq!(chunks(PlanVersion::Colour2).join(" "), colour_2);
    let colour_3 = "1 1 1 1 2 2 2 3 8 9 6 22 36 6 5 15 23 59 112 226 606 1428 715 1860 3820 16782 \
        9769 211911 140513 688163 841712 3843414 22261192";
    assert_eq!(chunks(PlanVersion::Colour3).join(" "), colour_3);
}

#[test]
fn a_new_count_gets_the_fastest_plan() {
    let plan = |n: u32, method: Method| PlanVersion::fastest(n, method, false).to_string();
    assert_eq!(
        [13, 14, 32].map(|n| plan(n, Method::Auto)),
        ["backtrack/1", "colour/3", "colour/3"]
    );
    assert_eq!([plan(4, Method::Colour), plan(30, Method::Backtrack)], ["colour/3", "backtrack/1"]);
    assert_eq!("COLOR/2".parse::<PlanVersion>().unwrap(), PlanVersion::Colour2);
    assert!(
        ["colour", "colour/4", "auto/1", ""]
            .iter()
            .all(|name| name.parse::<PlanVersion>().is_err())
    );
}
