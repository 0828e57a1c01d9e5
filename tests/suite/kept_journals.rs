//! Journals that earlier releases wrote must open, whole, for ever.

use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use queens::{Check, Journals, Options, ReadOptions, Selection, Shard};

/// The sizes that `colour/3` has finished.
const COLOUR_3: RangeInclusive<u32> = 14..=26;

fn journals_in(folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let mut paths: Vec<PathBuf> = entries
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|ending| ending == "journal"))
        .collect();
    paths.sort();
    paths
}

fn strict() -> Options {
    Options::new().on_warning(|warning| panic!("{warning}"))
}

fn strictly() -> ReadOptions {
    ReadOptions::new().on_warning(|warning| panic!("{warning}"))
}

/// How many chunks an audit checks. It must find none wrong.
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
        let journals = Journals::read([&path], &strictly()).unwrap();
        assert_eq!(
            audit(&journals, Selection::Sample { size: u64::MAX, seed: 0 }),
            journals.progress().chunks_total
        );
        let given =
            !journals.puzzle().given().is_empty() || !journals.puzzle().blocked().is_empty();
        assert_eq!(
            journals.count(&strict()).unwrap().check,
            if given { Check::Unpublished } else { Check::Match }
        );
    }
}

/// Each folder was written by release 0.2.0, whose `merge` gave the total beside it here, or none.
#[test]
fn folders_with_the_drops_undos_and_notices_of_0_2_0_give_the_totals_that_they_gave() {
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
        let gathered = scratch.path().join("all.journal");
        Journals::read([&folder], &ReadOptions::new()).unwrap().append_to(&gathered).unwrap();
        for path in [Path::new(&folder), &gathered] {
            let count = Journals::read([path], &ReadOptions::new()).unwrap().count(&Options::new());
            assert_eq!(count.ok().map(|count| count.solutions), total, "{path:?}");
        }
    }
}

/// The line of the quickest record that has solutions, if any has, and its chunk.
fn quickest(journal: &str) -> (&str, u64) {
    let field = |line: &str, at: usize| line.split(' ').nth(at).unwrap().parse::<u64>().unwrap();
    let records = journal.lines().filter(|line| line.starts_with(|c: char| c.is_ascii_digit()));
    let line = records.min_by_key(|line| (field(line, 1) == 0, field(line, 2))).unwrap();
    (line, field(line, 0))
}

/// Each folder has a finished journal for each of the sizes that are named, and no other.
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
            let journals = Journals::read([&path], &strictly()).unwrap();
            assert_eq!(journals.puzzle().n(), n);
            let text = fs::read_to_string(&path).unwrap();
            let (line, chunk) = quickest(&text);
            // The plain code needs over a minute for that journal's quickest chunk, and seconds for its first.
            let audited = if path.ends_with("colour-3/n26.journal") { 0 } else { chunk };
            assert_eq!(audit(&journals, Selection::Chunks(vec![audited])), 1, "{path:?}");
            assert_eq!(journals.count(&strict()).unwrap().check, Check::Match, "{path:?}");

            // A resume of a copy that lacks the chunk computes it by the tuned code.
            let copy = scratch.path().join("copy");
            fs::write(&copy, text.replace(&format!("\n{line}\n"), "\n")).unwrap();
            assert!(!Journals::read([&copy], &strictly()).unwrap().progress().is_complete());
            let resumed = queens::count(n, &strict().checkpoint(&copy)).unwrap();
            assert_eq!(resumed.check, Check::Match, "{path:?}");
        }
    }
}

#[test]
fn the_kept_counts_of_two_plans_agree_class_by_class() {
    let subtotals = |plan: &str, n: u32| -> Vec<(String, u128)> {
        let path = format!("{}/results/journals/{plan}/n{n}.journal", env!("CARGO_MANIFEST_DIR"));
        let classes = Journals::read([path], &strictly()).unwrap().evidence().unwrap().classes;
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
            let journals = Journals::read(paths, &strictly()).unwrap();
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
        let journals = Journals::read(paths, &strictly()).unwrap();
        let runs = journals.evidence().unwrap().runs;
        let on_gpus: u64 =
            runs.iter().filter(|work| work.run.gpu.is_some()).map(|work| work.chunks).sum();
        assert_eq!((on_gpus, journals.chunks_confirmed()), (chunks, chunks), "n = {n}");
    }
}
