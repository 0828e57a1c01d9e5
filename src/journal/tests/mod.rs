//! Journals that are cut, damaged, edited or not ours.

mod format;
mod fuzz;
mod values;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::header::Headers;
use super::line::Line;
use super::reader::Reader;
use super::*;
use crate::count::{Chunk, PlanId};
use crate::{
    Check, Error, JournalProblem, Journals, Method, Options, Part, PlanVersion, Problem,
    ReadOptions, Run, RunId, Selection, Shard, Suspect, Symmetry, count, count_part,
};

const N: u32 = 7;
const SOLUTIONS: u128 = 40;

fn options(path: &Path) -> Options {
    Options::new().threads(1).checkpoint(path)
}

/// A folder, and in it a finished journal with a line of every kind that bears on a value.
fn finished() -> (tempfile::TempDir, PathBuf, Vec<u8>) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("journal");
    count_part(N, &Part::Shard(Shard::new(2, 3).unwrap()), &options(&path)).unwrap();
    let journals = Journals::read([&path], &ReadOptions::new()).unwrap();
    journals
        .audit_shard(&Selection::Sample { size: 1, seed: 0 }, Shard::WHOLE, &options(&path))
        .unwrap();
    count(N, &options(&path)).unwrap();
    let journals = Journals::read([&path], &ReadOptions::new()).unwrap();
    journals.apply(&journals.dropping(&[Suspect::Chunk(4)]).unwrap()).unwrap();
    count(N, &options(&path)).unwrap();
    let bytes = fs::read(&path).unwrap();
    // The drop's notice would outlast what the tests do to the journal.
    let notices = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
    notices
        .filter(|other| Notice::is_at(other))
        .for_each(|notice| fs::remove_file(notice).unwrap());
    (folder, path, bytes)
}

/// The sound lines of `bytes`, and the damage that reading them reports.
fn lines(bytes: impl io::Read) -> (Result<Vec<Line>, Error>, Vec<Damage>) {
    let (damage, mut lines) = (RefCell::new(Vec::new()), Vec::new());
    let on_damage = |found: &Damage| damage.borrow_mut().push(found.clone());
    let mut reader = Reader::start(bytes, Path::new("journal"), &on_damage).unwrap();
    let keep = |line: Line| {
        lines.extend((!matches!(line, Line::Doubt(_) | Line::Trace(..))).then_some(line));
        Ok(())
    };
    let read = match reader.headers() {
        Ok(Some(headers)) => reader.read_rest(&headers, keep).map(drop),
        other => other.map(drop).map_err(|problem| problem.at("journal")),
    };
    (read.map(|()| lines), damage.into_inner())
}

fn gathered(lines: impl IntoIterator<Item = Line>) -> Records {
    let mut records = Records::default();
    records.start_source(Path::new("journal"));
    lines.into_iter().for_each(|line| records.add(line).unwrap());
    records.settle();
    records
}

/// The record that stands for each chunk of `bytes`, and the damage that reading them reports.
fn parse(bytes: impl io::Read) -> (Result<Vec<Record>, Error>, Vec<Damage>) {
    let (lines, damage) = lines(bytes);
    (lines.map(|lines| gathered(lines).chunks(None).map(ChunkRecords::first).collect()), damage)
}

fn headers(n: u32, method: Method) -> Headers {
    Headers::of(&Problem::new(n).method(method).id().unwrap())
}

fn sealed_line(headers: &Headers, body: &str) -> String {
    let mut line = Vec::new();
    headers.0[0].seal(body, &mut line);
    String::from_utf8(line).unwrap()
}

fn record(chunk: u64, value: u128, micros: u64) -> Record {
    let run = RunId::from_bits(u64::MAX);
    Record {
        symmetry: None,
        chunk: Chunk(chunk),
        value,
        cpu_micros: micros,
        wall_micros: micros,
        run,
        is_audit: false,
    }
}

fn problem<T: std::fmt::Debug>(result: Result<T, Error>) -> JournalProblem {
    match result {
        Err(Error::Journal { problem, .. }) => problem,
        other => panic!("{other:?}"),
    }
}

#[test]
#[ignore = "slow"]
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
    let sound = lines(&bytes[..]).0.unwrap();
    for at in 0..bytes.len() {
        let flips = (0..8).map(|bit| bytes[at] ^ 1 << bit);
        for changed in flips.chain([0, b'\n', b' ', b'7']).filter(|&changed| changed != bytes[at]) {
            // A blank for the very last line end is only a journal that an editor has saved.
            if at + 1 == bytes.len() && changed == b' ' {
                continue;
            }
            let mut bytes = bytes.clone();
            bytes[at] = changed;
            if let (Ok(lines), damage) = lines(&bytes[..]) {
                assert!(!damage.is_empty(), "byte {at} as {changed}");
                assert!(lines.iter().all(|line| sound.contains(line)));
            }
        }
    }
}

#[test]
#[ignore = "slow"]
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
fn a_journal_saved_as_utf16_is_refused_untouched() {
    let (_folder, path, bytes) = finished();
    let text = format!("\u{feff}{}", String::from_utf8(bytes).unwrap());
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        let saved: Vec<u8> = text.encode_utf16().flat_map(unit).collect();
        fs::write(&path, &saved).unwrap();
        assert!(matches!(problem(count(N, &options(&path))), JournalProblem::NotAJournal));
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
        (text.replacen("journal 2", "journal 3", 1), "newer version of queens (format 3)"),
        (
            sealed("queens-journal 2 n=7 plan=backtrack/1 chunks=15 pieces=rooks"),
            "newer version of queens (field pieces=rooks)",
        ),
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
            headers(N, Method::Colour).0[0].line.clone(),
            "for n = 7 by colour, not n = 7 by backtrack",
        ),
        (
            Headers::of(&PlanId {
                given: vec![crate::board::Square::new(0, 2)],
                ..PlanId::plain(N, PlanVersion::Backtrack1)
            })
            .0[0]
                .line
                .clone(),
            "given 1:3, not",
        ),
    ];
    for (content, complaint) in cases {
        fs::write(&path, &content).unwrap();
        let problem =
            problem(count(Problem::new(N).method(Method::Backtrack), &options(&path))).to_string();
        assert!(problem.contains(complaint), "{problem}");
        assert_eq!(fs::read_to_string(&path).unwrap(), content);
    }
}

#[test]
fn a_record_is_worth_nothing_under_another_header() {
    let (_folder, _, bytes) = finished();
    let text = String::from_utf8(bytes).unwrap();
    let moved = headers(8, Method::Backtrack).0[0].line.clone() + &text[text.find('\n').unwrap()..];
    let (records, damage) = parse(moved.as_bytes());
    assert_eq!((records.unwrap().len(), damage.len()), (0, text.lines().count() - 1));
}

#[test]
fn a_second_writer_is_refused_and_a_reader_is_not() {
    let (_folder, path, bytes) = finished();
    let first = Ledger::open(
        &path,
        &[],
        Opening::Exactly(&PlanId::plain(N, PlanVersion::Backtrack1)),
        &|_| (),
        |_| (),
    )
    .unwrap();
    // The journal itself is not locked, since on some systems that would block readers.
    fs::File::open(&path).unwrap().try_lock().unwrap();
    assert!(matches!(problem(count(N, &options(&path))), JournalProblem::Locked));
    assert_eq!(Journals::read([&path], &ReadOptions::new()).unwrap().progress().chunks_done, 15);
    assert_eq!(fs::read(&path).unwrap(), bytes);
    drop(first);
    assert_eq!(count(N, &options(&path)).unwrap().solutions, SOLUTIONS);
}
