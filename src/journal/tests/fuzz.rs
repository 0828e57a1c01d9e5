//! Random records, edits and lines.

use proptest::prelude::*;

use super::*;
use crate::testing::seeded;

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_record_reads_back_as_written(chunk in 0..15u64, value: u128, cpu_micros: u64, shifts: [u8; 3], is_audit: bool) {
        let headers = headers(N, Method::Backtrack);
        let [cpu_micros, wall_micros] = [0, 1].map(|at| cpu_micros >> (shifts[at] % 64));
        let record = Record { wall_micros, is_audit, ..record(chunk, value >> (shifts[2] % 128), cpu_micros) };
        let read = |record: Record| Line::parse(sealed_line(&headers, &Line::Record(record).body().unwrap()).trim_end().as_bytes(), &headers);
        prop_assert_eq!(read(record), Some(Line::Record(record)));
        prop_assert_eq!(read(Record { chunk: Chunk(15 + chunk), ..record }), None);
        let symmetric = Record { symmetry: Some(Symmetry::QuarterTurn), chunk: Chunk((1 << 45) + chunk), ..record };
        prop_assert_eq!(gathered([symmetric, record].map(Line::Record)).iter().collect::<Vec<_>>(), [record, symmetric]);
    }

    #[test]
    fn any_host_name_reads_back_as_written(host in "(?s).{0,20}") {
        let headers = headers(N, Method::Backtrack);
        let run = Line::Run(Box::new(Run { host: Some(host), ..Run::undescribed(RunId::from_bits(0)) }));
        let line = sealed_line(&headers, &run.body().unwrap());
        prop_assert!(line.is_ascii() && line.lines().count() == 1);
        prop_assert_eq!(Line::parse(line.trim_end().as_bytes(), &headers), Some(run));
    }

    #[test]
    fn edits_never_make_up_a_line(is_old: bool, edits in prop::collection::vec((any::<prop::sample::Index>(), 0..30usize, "[0-9a-f \nq/=%\r]{0,12}"), 1..5)) {
        let sound: &[u8] = if is_old { include_bytes!("../../../tests/fixtures/backtrack-1.journal") } else { include_bytes!("../../../tests/fixtures/format-2.journal") };
        let mut bytes = sound.to_vec();
        for (at, removed, inserted) in edits {
            let at = at.index(bytes.len());
            bytes.splice(at..bytes.len().min(at + removed), inserted.bytes());
        }
        // A run of an earlier release takes its shard from another line, which an edit may have hit.
        let alone = |line: Line| if let Line::Run(run) = line { Line::Run(Box::new(Run { shard: None, ..*run })) } else { line };
        let headers = &headers(if is_old { 9 } else { 8 }, Method::Backtrack);
        let known: Vec<Line> = lines(headers, sound).0.into_iter().map(alone).collect();
        prop_assert!(lines(headers, &bytes).0.into_iter().all(|line| known.contains(&alone(line))));
    }

    /// Lines with true checksums get past the seal, to everything that reads what they say.
    #[test]
    fn any_sealed_lines_give_an_answer_or_an_error(bodies in prop::collection::vec(
        "(audit |run |drop |undrop |undo |redo |doubt |damage |cleared |mark |shard |x )?(([0-9]|1[0-5]|[0-9]{19,39}|00000000000[0-2]|[0-3]/[0-3]|host|host=%[0-9a-f]{0,2}|é|) ){1,6}", 0..12,
    )) {
        let (folder, headers) = (tempfile::tempdir().unwrap(), Headers::of(&PlanId::whole_board(N, PlanVersion::Backtrack1)));
        let [path, merged] = ["journal", "merged"].map(|name| folder.path().join(name));
        let lines: String = bodies.iter().map(|body| sealed_line(&headers, body.trim_end())).collect();
        fs::write(&path, format!("{}\n{lines}", headers.0[0].line)).unwrap();
        match Journals::read([&path], &ReadOptions::new()) {
            Ok(journals) => {
                journals.append_to(&merged).unwrap();
                let again = Journals::read([&merged], &ReadOptions::new()).unwrap();
                prop_assert_eq!(again.evidence().unwrap(), journals.evidence().unwrap());
            }
            Err(error) => prop_assert!(matches!(error, Error::Disagreement { .. } | Error::Journal { problem: JournalProblem::Overflow, .. }), "{error}"),
        }
    }
}
