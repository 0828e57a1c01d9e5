use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{fs, io};

use proptest::prelude::*;

use super::format::Line;
use super::reader::read_from;
use super::*;
use crate::count::{Chunk, PlanId};
use crate::testing::seeded;
use crate::{Check, Error, JournalProblem, Journals, Method, Options, Shard, count, count_shard};

const N: u32 = 7;
const SOLUTIONS: u128 = 40;

fn options(path: &Path) -> Options {
    Options::new().method(Method::Backtrack).threads(1).checkpoint(path)
}

/// A folder, and in it a finished journal with a line of every kind.
fn finished() -> (tempfile::TempDir, PathBuf, Vec<u8>) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("journal");
    count_shard(N, Shard::new(2, 3).unwrap(), &options(&path)).unwrap();
    count(N, &options(&path)).unwrap();
    let bytes = fs::read(&path).unwrap();
    (folder, path, bytes)
}

/// What reading `bytes` gives, and the damage that it reports.
fn parse(bytes: impl io::Read) -> (Result<Vec<Record>, Error>, Vec<Damage>) {
    let damage = Arc::new(Mutex::new(Vec::new()));
    let seen = Arc::clone(&damage);
    let options = Options::new().on_damage(move |damage| seen.lock().unwrap().push(damage.clone()));
    let mut records = Records::default();
    let read = read_from(bytes, Path::new("journal"), Header::parse, &mut records, &options)
        .and_then(|_| records.settle());
    (read.map(|()| records.iter().copied().collect()), damage.lock().unwrap().clone())
}

fn problem<T: std::fmt::Debug>(result: Result<T, Error>) -> JournalProblem {
    match result {
        Err(Error::Journal { problem, .. }) => problem,
        other => panic!("{other:?}"),
    }
}

/// A whole journal of `n` with made-up values.
fn forge(path: &Path, n: u32, method: Method, value: impl Fn(u64) -> u128) {
    let header = Header::new(PlanId::fastest(n, method, &[]).unwrap());
    let line = |chunk| {
        header.record_line(&Record::new(
            Chunk(chunk),
            value(chunk),
            Duration::from_secs(1),
            Duration::from_secs(1),
        )) + "\n"
    };
    fs::write(path, header.line() + "\n" + &(0..header.chunks).map(line).collect::<String>())
        .unwrap();
}

#[test]
fn a_journal_cut_at_any_byte_resumes_to_the_right_count() {
    let (_folder, path, bytes) = finished();
    for len in 0..=bytes.len() {
        fs::write(&path, &bytes[..len]).unwrap();
        assert_eq!(count(N, &options(&path)).unwrap().solutions, SOLUTIONS, "cut at {len}");
        let (records, damage) = parse(fs::File::open(&path).unwrap());
        assert_eq!((records.unwrap().len(), damage), (15, vec![]), "cut at {len}");
        let whole_lines =
            bytes[..len].iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        assert!(fs::read(&path).unwrap().starts_with(&bytes[..whole_lines]));
    }
}

#[test]
fn any_changed_byte_is_noticed() {
    let (_folder, _, bytes) = finished();
    let sound = parse(&bytes[..]).0.unwrap();
    for at in 0..bytes.len() {
        let flips = (0..8).map(|bit| bytes[at] ^ 1 << bit);
        for changed in flips.chain([0, b'\n', b' ', b'7']).filter(|&changed| changed != bytes[at]) {
            // A blank for the very last line end is only a journal that an editor has saved.
            if at + 1 == bytes.len() && changed == b' ' {
                continue;
            }
            let mut bytes = bytes.clone();
            bytes[at] = changed;
            if let (Ok(records), damage) = parse(&bytes[..]) {
                assert!(!damage.is_empty(), "byte {at} as {changed}");
                assert!(records.iter().all(|record| sound.contains(record)));
            }
        }
    }
}

#[test]
fn a_change_to_any_byte_is_recomputed_or_refused_untouched() {
    let (_folder, path, bytes) = finished();
    let header_len = bytes.iter().position(|&byte| byte == b'\n').unwrap();
    for at in 0..bytes.len() {
        let mut bytes = bytes.clone();
        bytes[at] ^= 1;
        fs::write(&path, &bytes).unwrap();
        match count(N, &options(&path)) {
            Ok(count) => assert!(count.solutions == SOLUTIONS && at > header_len, "byte {at}"),
            Err(_) => assert!(fs::read(&path).unwrap() == bytes && at <= header_len, "byte {at}"),
        }
    }
}

#[test]
fn a_journal_survives_what_editors_do_to_it() {
    let (_folder, path, bytes) = finished();
    let (text, sound) =
        (String::from_utf8(bytes).unwrap(), parse(fs::File::open(&path).unwrap()).0.unwrap());
    let saved = [
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r\r\n"),
        text.replace('\n', "\r"),
        format!("\u{feff}{text}"),
        format!("\n\n{}", text.replace('\n', " \n\n")),
        text.trim_end().to_owned(),
        text.repeat(2),
    ];
    for text in saved {
        let (records, damage) = parse(text.as_bytes());
        assert_eq!((records.unwrap(), damage), (sound.clone(), vec![]), "{text:?}");
    }
}

#[test]
fn a_journal_with_other_line_ends_resumes_and_keeps_its_line_numbers() {
    let (_folder, path, bytes) = finished();
    let text = String::from_utf8(bytes).unwrap();
    for end in ["\r", "\r\n", "\r\r\n"] {
        let start = text.lines().take(6).collect::<Vec<_>>().join(end) + end + "junk" + end;
        fs::write(&path, &start).unwrap();
        assert_eq!(count(N, &options(&path)).unwrap().solutions, SOLUTIONS);
        assert!(fs::read_to_string(&path).unwrap().starts_with(&start));
        let (records, damage) = parse(fs::File::open(&path).unwrap());
        assert_eq!((records.unwrap().len(), damage.len(), damage[0].line), (15, 1, 7));
    }
}

#[test]
fn a_journal_saved_as_utf16_is_refused_for_that() {
    let (_folder, path, bytes) = finished();
    let text = format!("\u{feff}{}", String::from_utf8(bytes).unwrap());
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        let saved: Vec<u8> = text.encode_utf16().flat_map(unit).collect();
        fs::write(&path, &saved).unwrap();
        assert!(matches!(problem(count(N, &options(&path))), JournalProblem::Utf16));
        assert_eq!(fs::read(&path).unwrap(), saved);
    }
}

#[test]
fn long_runs_of_junk_cost_one_line() {
    let (_folder, path, bytes) = finished();
    let middle = bytes.len() / 2;
    let junked = [&bytes[..middle], &[0; 50_000], &bytes[middle..], &[0; 50_000]].concat();
    let (records, damage) = parse(&junked[..]);
    assert!(records.unwrap().len() >= 14);
    assert_eq!(damage.iter().map(|damage| damage.torn).collect::<Vec<_>>(), [false, true]);
    fs::write(&path, junked).unwrap();
    assert_eq!(count(N, &options(&path)).unwrap().solutions, SOLUTIONS);
}

#[test]
fn other_files_are_refused_untouched() {
    let (_folder, path, bytes) = finished();
    let text = String::from_utf8(bytes).unwrap();
    let sealed = |body: &str| format!("{body} {:08x}\n", crc32fast::hash(body.as_bytes()));
    let cases = [
        ("notes".to_owned(), "not a queens journal"),
        ("\n\nqueens\n".to_owned(), "not a queens journal"),
        ("\n".repeat(200) + "notes", "not a queens journal"),
        (text.replace('\n', " "), "header, is damaged"),
        (text.replacen("n=7", "n=8", 1), "header, is damaged"),
        (text.replacen("journal 1", "journal 2", 1), "newer version of queens (format 2)"),
        (
            sealed("queens-journal 1 n=7 plan=backtrack/2 chunks=15"),
            "newer version of queens (plan backtrack/2)",
        ),
        (sealed("queens-journal 1 n=7 plan=backtrack/1 chunks=16"), "header, is damaged"),
        (
            sealed("queens-journal 1 n=8 plan=backtrack/1 chunks=21"),
            "for n = 8 by backtrack, not n = 7",
        ),
        (
            Header::new(PlanId::fastest(N, Method::Colour, &[]).unwrap()).line(),
            "for n = 7 by colour, not n = 7 by backtrack",
        ),
        (
            Header::new(
                PlanId::fastest(N, Method::Auto, &[crate::board::Square::new(0, 2)]).unwrap(),
            )
            .line(),
            "given 1:3, not",
        ),
    ];
    for (content, complaint) in cases {
        fs::write(&path, &content).unwrap();
        let problem = problem(count(N, &options(&path))).to_string();
        assert!(problem.contains(complaint), "{problem}");
        assert_eq!(fs::read_to_string(&path).unwrap(), content);
    }
}

#[test]
fn a_record_is_worth_nothing_under_another_header() {
    let (_folder, _, bytes) = finished();
    let text = String::from_utf8(bytes).unwrap();
    let moved = Header::new(PlanId::fastest(8, Method::Backtrack, &[]).unwrap()).line()
        + &text[text.find('\n').unwrap()..];
    let (records, damage) = parse(moved.as_bytes());
    assert_eq!((records.unwrap().len(), damage.len()), (0, 17));
}

#[test]
fn a_second_writer_is_refused_and_a_reader_is_not() {
    let (_folder, path, bytes) = finished();
    let first =
        Writer::open(&path, &PlanId::fastest(N, Method::Backtrack, &[]).unwrap(), &Options::new())
            .unwrap();
    assert!(matches!(problem(count(N, &options(&path))), JournalProblem::Locked));
    assert_eq!(Journals::read([&path], &Options::new()).unwrap().progress().chunks_done, 15);
    assert_eq!(fs::read(&path).unwrap(), bytes);
    drop(first);
    assert_eq!(count(N, &options(&path)).unwrap().solutions, SOLUTIONS);
}

#[test]
fn totals_past_64_bits_stay_exact() {
    let (_folder, path, _) = finished();
    forge(&path, N, Method::Backtrack, |chunk| u128::from(u64::MAX) + u128::from(chunk));
    let expected = 15 * u128::from(u64::MAX) + 105;
    let merged = Journals::read([&path], &Options::new()).unwrap().count(&Options::new()).unwrap();
    assert_eq!((merged.solutions, merged.check), (expected, Check::Mismatch));
    assert_eq!(count(N, &options(&path)).unwrap().solutions, expected);

    forge(&path, N, Method::Backtrack, |_| u128::MAX / 3);
    assert!(matches!(problem(count(N, &options(&path))), JournalProblem::Overflow));
}

#[test]
fn an_audit_catches_a_wrong_value_with_a_valid_checksum() {
    let (_folder, path, _) = finished();
    for method in [Method::Backtrack, Method::Colour] {
        let plan = PlanId::fastest(13, method, &[]).unwrap().plan();
        let value = |chunk| plan.recheck(Chunk(chunk), &Default::default()).unwrap();
        // The two errors cancel, so the total is no help.
        forge(&path, 13, method, |chunk| {
            value(chunk) + 8 * u128::from(chunk == 1) - 8 * u128::from(chunk == 2)
        });
        let read = || Journals::read([&path], &Options::new()).unwrap();
        assert_eq!(read().count(&Options::new()).unwrap().check, Check::Match);
        let audit = read().audit(u64::MAX, 1, &Options::new()).unwrap();
        let found: Vec<_> = audit
            .wrong
            .iter()
            .map(|wrong| (wrong.chunk, wrong.recorded, wrong.recomputed))
            .collect();
        assert_eq!(found, [(1, value(1) + 8, value(1)), (2, value(2) - 8, value(2))]);
        assert_eq!(
            read().audit(3, 5, &Options::new()).unwrap(),
            read().audit(3, 5, &Options::new().threads(1)).unwrap()
        );
    }
}

#[test]
fn a_whole_journal_of_25_is_under_two_megabytes() {
    let header = Header::new(PlanId::fastest(25, Method::Colour, &[]).unwrap());
    let slow = Duration::from_secs(99);
    let longest =
        header.record_line(&Record::new(Chunk(header.chunks - 1), 999_999_999_999, slow, slow));
    assert!(header.chunks * (longest.len() as u64 + 1) < 2_000_000);
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_record_reads_back_as_written(chunk in 0..15u64, value: u128, cpu_micros: u64, wall_micros: u64) {
        let header = Header::new(PlanId::fastest(N, Method::Backtrack, &[]).unwrap());
        let record = Record { chunk: Chunk(chunk), value, cpu_micros, wall_micros, source: 0 };
        prop_assert_eq!(header.parse_line(header.record_line(&record).as_bytes()), Some(Line::Record(record)));
        let past_the_plan = header.record_line(&Record { chunk: Chunk(15 + chunk), ..record });
        prop_assert_eq!(header.parse_line(past_the_plan.as_bytes()), None);
    }

    #[test]
    fn edits_never_make_up_a_record(edits in prop::collection::vec((any::<prop::sample::Index>(), 0..30usize, "[0-9 \nq/=\r]{0,12}"), 1..5)) {
        let sound = include_bytes!("../../../tests/fixtures/backtrack-1.journal");
        let mut bytes = sound.to_vec();
        for (at, removed, inserted) in edits {
            let at = at.index(bytes.len());
            bytes.splice(at..bytes.len().min(at + removed), inserted.bytes());
        }
        let known = parse(&sound[..]).0.unwrap();
        prop_assert!(parse(&bytes[..]).0.unwrap_or_default().iter().all(|record| known.contains(record)));
    }
}
