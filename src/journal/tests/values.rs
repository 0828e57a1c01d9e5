//! Tests of how the values of sound records are added up and checked.

use super::*;

/// Writes a finished journal of size `n` in which each chunk has the given `value`.
fn forge(path: &Path, n: u32, method: Method, value: impl Fn(u64) -> u128) {
    let headers = headers(n, method);
    let line = |chunk| {
        checksummed_line(
            &headers,
            &Line::Record(record(chunk, value(chunk), 1_000_000)).body().unwrap(),
        )
    };
    let lines: String = (0..headers.own().chunks).map(line).collect();
    fs::write(path, format!("{}\n{lines}", headers.own().line)).unwrap();
}

#[test]
fn totals_past_64_bits_stay_exact() {
    let (_folder, path, _) = finished();
    forge(&path, N, Method::Backtrack, |chunk| u128::from(u64::MAX) + u128::from(chunk));
    let expected = 15 * u128::from(u64::MAX) + 105;
    let merged =
        Journals::read([&path], &ReadOptions::new()).unwrap().count(&Options::new()).unwrap();
    assert_eq!((merged.solutions, merged.check), (expected, Check::Mismatch));
    assert_eq!(count(N, &options(&path)).unwrap().solutions, expected);

    forge(&path, N, Method::Backtrack, |_| u128::MAX / 3);
    assert!(matches!(problem(count(N, &options(&path))), JournalProblem::Overflow));
}

#[test]
fn an_audit_catches_a_wrong_value_with_a_valid_checksum() {
    let (folder, path, _) = finished();
    for method in [Method::Backtrack, Method::Colour] {
        let plan = headers(13, method).id().plan();
        let value = |chunk| plan.recheck(Chunk(chunk), &Default::default()).unwrap();
        // The two errors cancel, so the total does not reveal them.
        forge(&path, 13, method, |chunk| {
            value(chunk) + 8 * u128::from(chunk == 1) - 8 * u128::from(chunk == 2)
        });
        let read = || Journals::read([&path], &ReadOptions::new()).unwrap();
        assert_eq!(read().count(&Options::new()).unwrap().check, Check::Match);
        let all = Selection::Sample { size: u64::MAX, seed: 1 };
        let audit = read().audit_shard(&all, Shard::WHOLE, &Options::new()).unwrap();
        let found: Vec<_> = audit
            .wrong
            .iter()
            .map(|wrong| (wrong.chunk, wrong.recorded, wrong.recomputed))
            .collect();
        assert_eq!(found, [(1, value(1) + 8, value(1)), (2, value(2) - 8, value(2))]);
        assert!(matches!(read().count(&Options::new()), Err(Error::Unfinished(_))));
        fs::remove_dir_all(&folder).and_then(|()| fs::create_dir(&folder)).unwrap();
    }
}

#[test]
fn many_copies_leave_one_record_of_each_run_for_each_chunk() {
    let runs = [1, 2, 3].map(|bits: u64| RunId::from_bits(bits << 60));
    let copies = (0..300_000u64)
        .map(|at| Record { run: runs[at as usize % 3], ..record(at * 7919 % 40_000, 8, at) });
    let records = records_of(copies.map(Line::Record));
    assert!(records.chunks(None).map(|records| records.first().chunk.0).eq(0..40_000));
    assert!(records.chunks(None).all(|records| records.iter().map(|record| record.run).eq(runs)));
}
