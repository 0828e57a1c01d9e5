//! Journals that earlier releases wrote must open, whole, for ever.

use std::fs;
use std::path::{Path, PathBuf};

use queens::{Check, Journals, Options};

fn journals_in(folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    entries
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|ending| ending == "journal"))
        .collect()
}

fn strict() -> Options {
    Options::new().on_damage(|damage| panic!("{damage}"))
}

#[test]
fn the_fixture_of_each_plan_opens_and_every_chunk_is_as_recorded() {
    let fixtures = journals_in("tests/fixtures");
    assert_eq!(fixtures.len(), 3);
    for path in fixtures {
        let journals = Journals::read([&path], &strict()).unwrap();
        assert_eq!(journals.audit(u64::MAX, 0, &strict()).unwrap().wrong, []);
        let given = !journals.given().is_empty();
        assert_eq!(
            journals.count(&strict()).unwrap().check,
            if given { Check::Unpublished } else { Check::Match }
        );
    }
}

/// The journal is copied without its cheapest chunk that has solutions, and resumed.
#[test]
fn every_kept_result_adds_up_and_a_chunk_of_it_is_computed_the_same_today() {
    let kept =
        [journals_in("results/journals"), journals_in("results/journals/backtrack")].concat();
    assert!(kept.len() >= 22 + 19);
    let folder = tempfile::tempdir().unwrap();
    for path in kept {
        let journals = Journals::read([&path], &strict()).unwrap();
        let (n, progress) = (journals.n(), journals.progress());
        if progress.chunks_done < progress.chunks_total {
            assert!(n > 22, "only a large count may still be under way");
            continue;
        }
        assert_eq!(journals.count(&strict()).unwrap().check, Check::Match, "{}", path.display());

        let text = fs::read_to_string(&path).unwrap();
        let cost = |line: &&str| {
            let fields: Vec<&str> = line.split(' ').collect();
            (fields[1] == "0", fields[2].parse::<u64>().unwrap())
        };
        let cheapest = text
            .lines()
            .filter(|line| line.starts_with(|c: char| c.is_ascii_digit()))
            .min_by_key(cost)
            .unwrap();
        let copy = folder.path().join("copy");
        fs::write(&copy, text.replace(&format!("\n{cheapest}\n"), "\n")).unwrap();
        assert_eq!(
            Journals::read([&copy], &strict()).unwrap().progress().chunks_done,
            progress.chunks_total - 1
        );
        assert_eq!(
            queens::count(n, &strict().checkpoint(&copy)).unwrap().check,
            Check::Match,
            "{}",
            path.display()
        );
    }
}
