//! Tests of the format's size, and of its older and later versions.

use super::*;

#[test]
fn a_whole_journal_of_25_is_under_two_megabytes() {
    let headers = headers(25, Method::Colour);
    let chunks = headers.own().chunks;
    let longest = Line::Record(record(chunks - 1, 999_999_999_999, 99_000_000));
    let line_bytes = checksummed_line(&headers, &longest.body().unwrap()).len() as u64;
    assert!(chunks * line_bytes < 2_000_000);
}

#[test]
fn lines_and_fields_that_a_later_release_adds_are_skipped() {
    let (_folder, path, bytes) = finished();
    let added = [
        "signature ed25519 00ff",
        "run 00000000beef memory=12 host=a%20b",
        "3 4 1 1 00000000beef joules=7",
    ];
    let added = added.map(|body| checksummed_line(&headers(N, Method::Backtrack), body)).concat();
    let (lines, damage) =
        lines(&headers(N, Method::Backtrack), &[&bytes, added.as_bytes()].concat());
    let [.., Line::Unknown, Line::Run(run), Line::Record(record)] = &lines[..] else {
        panic!("{path:?}")
    };
    assert_eq!(
        (run.host.as_deref(), record.value, record.run, damage),
        (Some("a b"), 4, run.id, vec![])
    );
}

#[test]
fn a_journal_of_format_1_cut_at_any_line_resumes_in_format_2_with_nothing_rewritten() {
    let (_folder, path, _) = finished();
    let old = include_str!("../../../tests/fixtures/backtrack-1.journal");
    for end in old.match_indices('\n').map(|(at, _)| at + 1) {
        fs::write(&path, &old[..end]).unwrap();
        let kept = parse(&path).0;
        assert_eq!(count(9, &options(&path)).unwrap().solutions, 352);
        let resumed = fs::read_to_string(&path).unwrap();
        let (records, damage) = parse(&path);
        assert!(resumed.starts_with(&old[..end]) && damage.is_empty());
        assert_eq!(
            records.into_iter().filter(|record| record.run == RunId::FORMAT_1).collect::<Vec<_>>(),
            kept
        );
        assert_eq!(resumed.contains("\nqueens-journal 2 "), kept.len() < 28);
    }
}
