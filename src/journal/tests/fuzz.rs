//! Property tests with random records, edits and lines.

use proptest::prelude::*;
use proptest::sample::Index;

use super::*;
use crate::testing::seeded;

/// A regular expression for the body of a line: any kind of line, with plausible tokens in any
/// order.
const ANY_BODY: &str = concat!(
    "(audit |run |drop |undrop |undo |redo |doubt |damage |cleared |mark |shard |x )?",
    "(([0-9]|1[0-5]|[0-9]{19,39}|00000000000[0-2]|[0-3]/[0-3]|host|host=%[0-9a-f]{0,2}|é|) ){1,6}",
);

/// Removes the shard from a `run` line. A run of an earlier release takes its shard from another
/// line, which an edit may have changed.
fn without_shard(line: Line) -> Line {
    match line {
        Line::Run(run) => Line::Run(Box::new(Run { shard: None, ..*run })),
        other => other,
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_record_reads_back_as_written(
        chunk in 0..15u64,
        value: u128,
        micros: u64,
        bit_shifts: [u8; 3],
        is_audit: bool,
    ) {
        let headers = headers(N, Method::Backtrack);
        // The bit shifts give numbers of every length.
        let cpu_micros = micros >> (bit_shifts[0] % 64);
        let wall_micros = micros >> (bit_shifts[1] % 64);
        let value = value >> (bit_shifts[2] % 128);
        let record = Record { wall_micros, is_audit, ..record(chunk, value, cpu_micros) };
        let read_back = |record: Record| {
            let line = checksummed_line(&headers, &Line::Record(record).body().unwrap());
            Line::parse(line.trim_end().as_bytes(), &headers)
        };
        prop_assert_eq!(read_back(record), Some(Line::Record(record)));
        prop_assert_eq!(read_back(Record { chunk: Chunk(15 + chunk), ..record }), None);

        let symmetry = Some(Symmetry::QuarterTurn);
        let symmetric = Record { symmetry, chunk: Chunk((1 << 45) + chunk), ..record };
        let records = records_of([symmetric, record].map(Line::Record));
        prop_assert_eq!(records.iter().collect::<Vec<_>>(), [record, symmetric]);
    }

    #[test]
    fn any_host_name_reads_back_as_written(host in "(?s).{0,20}") {
        let headers = headers(N, Method::Backtrack);
        let run = Run { host: Some(host), ..Run::undescribed(RunId::from_bits(0)) };
        let run = Line::Run(Box::new(run));
        let line = checksummed_line(&headers, &run.body().unwrap());
        prop_assert!(line.is_ascii() && line.lines().count() == 1);
        prop_assert_eq!(Line::parse(line.trim_end().as_bytes(), &headers), Some(run));
    }

    #[test]
    fn edits_never_yield_a_line_that_was_not_written(
        is_format_1: bool,
        edits in prop::collection::vec(
            (any::<Index>(), 0..30usize, "[0-9a-f \nq/=%\r]{0,12}"),
            1..5,
        ),
    ) {
        let (n, sound): (u32, &[u8]) = if is_format_1 {
            (9, include_bytes!("../../../tests/fixtures/backtrack-1.journal"))
        } else {
            (8, include_bytes!("../../../tests/fixtures/format-2.journal"))
        };
        let mut edited = sound.to_vec();
        for (at, removed, inserted) in edits {
            let at = at.index(edited.len());
            edited.splice(at..edited.len().min(at + removed), inserted.bytes());
        }
        let headers = &headers(n, Method::Backtrack);
        let written: Vec<Line> = lines(headers, sound).0.into_iter().map(without_shard).collect();
        for line in lines(headers, &edited).0 {
            prop_assert!(written.contains(&without_shard(line)));
        }
    }

    /// These lines have correct checksums, so they reach all the code that interprets a line.
    #[test]
    fn any_lines_with_correct_checksums_give_an_answer_or_an_error(
        bodies in prop::collection::vec(ANY_BODY, 0..12),
    ) {
        let folder = tempfile::tempdir().unwrap();
        let headers = Headers::of(&PlanId::whole_board(N, PlanVersion::Backtrack1));
        let [path, merged] = ["journal", "merged"].map(|name| folder.path().join(name));
        let lines: String =
            bodies.iter().map(|body| checksummed_line(&headers, body.trim_end())).collect();
        fs::write(&path, format!("{}\n{lines}", headers.own().line)).unwrap();
        match Journals::read([&path], &ReadOptions::new()) {
            Ok(journals) => {
                journals.append_to(&merged).unwrap();
                let again = Journals::read([&merged], &ReadOptions::new()).unwrap();
                prop_assert_eq!(again.evidence().unwrap(), journals.evidence().unwrap());
            }
            Err(Error::Disagreement { .. }) => {}
            Err(Error::Journal { problem: JournalProblem::Overflow, .. }) => {}
            Err(error) => prop_assert!(false, "{error}"),
        }
    }
}
