//! Every journal that an earlier release wrote must still open without a warning, and mean the same.

use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use queens::{Check, Journals, Options, ReadOptions, Selection, Shard};

/// The board sizes for which a finished journal of `colour/3` is kept.
const COLOUR_3: RangeInclusive<u32> = 14..=26;

/// Returns the journals in a `folder` of the repository, sorted by name.
fn journals_in(folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let mut paths: Vec<PathBuf> = entries
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|ending| ending == "journal"))
        .collect();
    paths.sort();
    paths
}

/// Returns options for computing, under which any warning fails the test.
fn strict() -> Options {
    Options::new().on_warning(|warning| panic!("{warning}"))
}

/// Returns options for reading, under which any warning fails the test.
fn strict_reading() -> ReadOptions {
    ReadOptions::new().on_warning(|warning| panic!("{warning}"))
}

/// Audits the selected chunks, asserts that all are right, and returns how many were checked.
fn audit(journals: &Journals, selection: Selection) -> u64 {
    let audit = journals.audit_shard(&selection, Shard::WHOLE, &strict()).unwrap();
    assert!(audit.wrong.is_empty() && audit.disputed.is_empty(), "{audit:?}");
    audit.checked
}

#[test]
fn the_fixture_of_each_plan_opens_and_every_chunk_is_as_recorded() {
    let fixtures = journals_in("tests/fixtures");
    assert!(fixtures.iter().any(|path| path.ends_with("backtrack-1.journal")));
    for path in fixtures {
        let journals = Journals::read([&path], &strict_reading()).unwrap();
        let every_chunk = Selection::Sample { size: u64::MAX, seed: 0 };
        assert_eq!(audit(&journals, every_chunk), journals.progress().chunks_total, "{path:?}");
        let puzzle = journals.puzzle();
        let is_whole_board = puzzle.given().is_empty() && puzzle.blocked().is_empty();
        let expected = if is_whole_board { Check::Match } else { Check::Unpublished };
        assert_eq!(journals.count(&strict()).unwrap().check, expected, "{path:?}");
    }
}

/// Release 0.2.0 wrote each folder. The table has the total that its `merge` gave, if it gave one.
#[test]
fn folders_with_drops_and_disputes_from_release_0_2_0_keep_their_totals() {
    for (name, total) in [
        ("recomputed", Some(40)),
        ("undone", Some(40)),
        ("settled", Some(40)),
        ("damaged", Some(40)),
        ("dropped", None),
        ("faulty", None),
    ] {
        let folder = format!("{}/tests/fixtures/folders-0.2.0/{name}", env!("CARGO_MANIFEST_DIR"));
        let scratch = tempfile::tempdir().unwrap();
        let merged = scratch.path().join("all.journal");
        Journals::read([&folder], &ReadOptions::new()).unwrap().append_to(&merged).unwrap();
        for path in [Path::new(&folder), &merged] {
            let count = Journals::read([path], &ReadOptions::new()).unwrap().count(&Options::new());
            assert_eq!(count.ok().map(|count| count.solutions), total, "{path:?}");
        }
    }
}

/// Returns the line and the chunk of the record with the least CPU time. A record whose value is 0
/// is taken only if there is no other.
fn quickest_record(journal: &str) -> (&str, u64) {
    let field = |line: &str, index| line.split(' ').nth(index).unwrap().parse::<u64>().unwrap();
    let records = journal.lines().filter(|line| line.starts_with(|c: char| c.is_ascii_digit()));
    let line = records.min_by_key(|line| (field(line, 1) == 0, field(line, 2))).unwrap();
    (line, field(line, 0))
}

/// Each folder must have a finished journal for each of the listed sizes, and no other journal.
#[test]
#[ignore = "slow"]
fn every_kept_result_adds_up_and_a_chunk_of_it_is_computed_the_same_today() {
    let scratch = tempfile::tempdir().unwrap();
    for (folder, sizes) in [
        ("results/journals/colour-1", 14..=25),
        ("results/journals/backtrack-1", 1..=21),
        ("results/journals/colour-2", 14..=26),
        ("results/journals/colour-3", COLOUR_3),
    ] {
        let kept = journals_in(folder);
        assert_eq!(kept.len(), sizes.clone().count(), "{folder}");
        for (n, path) in sizes.zip(kept) {
            let journals = Journals::read([&path], &strict_reading()).unwrap();
            assert_eq!(journals.puzzle().n(), n);
            let text = fs::read_to_string(&path).unwrap();
            let (line, chunk) = quickest_record(&text);
            // For n = 26 in `colour/3`, the reference implementation needs over a minute for the
            // quickest chunk, but only seconds for the first.
            let audited = if path.ends_with("colour-3/n26.journal") { 0 } else { chunk };
            assert_eq!(audit(&journals, Selection::Chunks(vec![audited])), 1, "{path:?}");
            assert_eq!(journals.count(&strict()).unwrap().check, Check::Match, "{path:?}");

            // Resuming a copy that lacks the chunk makes the optimised kernels compute it.
            let copy = scratch.path().join("copy");
            fs::write(&copy, text.replace(&format!("\n{line}\n"), "\n")).unwrap();
            assert!(!Journals::read([&copy], &strict_reading()).unwrap().progress().is_complete());
            let resumed = queens::count(n, &strict().checkpoint(&copy)).unwrap();
            assert_eq!(resumed.check, Check::Match, "{path:?}");
        }
    }
}

#[test]
fn the_kept_counts_of_two_plans_agree_class_by_class() {
    let subtotals = |plan: &str, n: u32| -> Vec<(String, u128)> {
        let path = format!("{}/results/journals/{plan}/n{n}.journal", env!("CARGO_MANIFEST_DIR"));
        let classes =
            Journals::read([path], &strict_reading()).unwrap().evidence().unwrap().classes;
        classes.into_iter().map(|class| (class.name, class.subtotal)).collect()
    };
    for n in COLOUR_3 {
        assert_eq!(subtotals("colour-3", n), subtotals("colour-2", n), "n = {n}");
    }
}

#[test]
fn each_kept_audit_agrees_with_its_journal() {
    for (plan, chunks) in [("colour-2", 20), ("colour-3", 10)] {
        let folder = format!("{}/results/journals/{plan}", env!("CARGO_MANIFEST_DIR"));
        for n in 22..=26 {
            let paths = ["", "audits/"].map(|part| format!("{folder}/{part}n{n}.journal"));
            let journals = Journals::read(paths, &strict_reading()).unwrap();
            let classes = journals.evidence().unwrap().classes;
            let audited: u64 = classes.iter().map(|class| class.chunks_audited).sum();
            assert_eq!(audited, chunks, "{plan}, n = {n}");
            assert_eq!(journals.count(&strict()).unwrap().check, Check::Match, "{plan}, n = {n}");
        }
    }
}

#[test]
fn each_kept_chunk_of_the_gpu_kernels_agrees_with_its_journal() {
    let folder = format!("{}/results/journals/colour-3", env!("CARGO_MANIFEST_DIR"));
    for (n, chunks) in (22..=26).zip([5, 4, 5, 4, 2]) {
        let paths = ["", "opencl/"].map(|part| format!("{folder}/{part}n{n}.journal"));
        let journals = Journals::read(paths, &strict_reading()).unwrap();
        let runs = journals.evidence().unwrap().runs;
        let on_gpus: u64 =
            runs.iter().filter(|work| work.run.gpu.is_some()).map(|work| work.chunks).sum();
        assert_eq!((on_gpus, journals.chunks_confirmed()), (chunks, chunks), "n = {n}");
    }
}
