//! Tests the promises of `docs/evidence.md` on random histories of one count.
//!
//! The files are judged by this test's own reader, and not by the library's.

mod history;
mod reader;

use std::time::Duration;

use proptest::prelude::*;

use self::history::{PLACES, Step, World, step};
use self::reader::Seen;
use super::{Journals, ReadOptions, count};
use crate::base::Error;
use crate::run::{Checkpoint, Options};
use crate::testing::seeded;

const N: u32 = 7;
const TOTAL: u128 = 40;

/// Takes one `step` at `place`, and checks that no command loses a line, that new damage blocks
/// the total, and that no place has a wrong total which the evidence there could have prevented.
fn take_checked_step(world: &mut World, place: usize, step: &Step) -> Result<(), TestCaseError> {
    let before = Seen::in_files(&world.files(place));
    let _ = world.take_step(place, step);
    let after = Seen::in_files(&world.files(place));
    match step {
        Step::Flip { .. } | Step::Zero { .. } => {
            if !after.damaged.is_subset(&before.damaged) {
                prop_assert_eq!(world.total(place), None, "damage was ignored");
            }
        }
        Step::Merge { cut: Some(_), .. } => {}
        _ => prop_assert!(after.lines.is_superset(&before.lines), "a command has lost a line"),
    }
    for (place, name) in PLACES.iter().enumerate() {
        if world.total(place).is_some_and(|total| total != TOTAL) {
            let seen = Seen::in_files(&world.files(place));
            let is_excused =
                seen.has_unchallenged_error() || seen.has_error_in_both_implementations();
            prop_assert!(is_excused, "the total in {name} is wrong");
        }
    }
    Ok(())
}

/// Checks that a recount on a new, correct host ends with the right total at `place`.
fn check_recount(world: &World, place: usize) -> Result<(), TestCaseError> {
    // A single journal that has lost its header is continued as a file of its folder.
    let path = if world.read(place).is_ok() { world.path(place) } else { world.folder(place) };
    let recount_on =
        |host: &str| count(N, &world.options(host).checkpoint(Checkpoint::new(&path).again(true)));
    let count = match recount_on("new") {
        // A host that repeats its error in both implementations ties with one correct host.
        Err(Error::Disagreement { .. }) if world.errors == [8, 8] => recount_on("third"),
        count => count,
    };
    let solutions = count.map(|count| count.solutions).map_err(|error| error.to_string());
    prop_assert_eq!(solutions, Ok(TOTAL), "in {:?}", path);
    let journals = Journals::read([&path], &ReadOptions::new()).unwrap();
    prop_assert_eq!(journals.count(&Options::new()).unwrap().solutions, TOTAL);
    Ok(())
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn no_history_gives_a_wrong_total_against_the_evidence_and_a_recount_ends_every_history_right(
        errors in prop::sample::select(vec![[8, 0], [8, 0], [8, 16], [0, 8], [8, 8]]),
        time in prop::sample::select(vec![Duration::from_secs(1), Duration::from_secs(1000)]),
        steps in prop::collection::vec((0..PLACES.len(), step()), 1..24),
    ) {
        let mut world = World::new(errors, time);
        for (place, step) in &steps {
            take_checked_step(&mut world, *place, step)?;
        }
        for place in (0..PLACES.len()).filter(|&place| !world.files(place).is_empty()) {
            check_recount(&world, place)?;
        }
    }
}
