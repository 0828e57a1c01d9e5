//! Tests of journals that are truncated, damaged or edited, and of files that are not journals of
//! the count. The helpers here also serve the submodules.

mod format;
mod fuzz;
mod values;

use std::fs;
use std::path::{Path, PathBuf};

use super::header::Headers;
use super::line::Line;
use super::names::is_notice;
use super::reader::{Reader, Section};
use super::*;
use crate::PlanVersion;
use crate::count::{Chunk, PlanId};
use crate::evidence::Suspect;
use crate::runs::{Run, RunId};
use crate::{
    Check, Error, JournalProblem, Journals, Method, Options, Part, Problem, ReadOptions, Selection,
    Shard, Symmetry, count, count_part,
};

const N: u32 = 7;
const SOLUTIONS: u128 = 40;

fn options(path: &Path) -> Options {
    Options::new().threads(1).checkpoint(path)
}

/// Returns a temporary folder, the path of a finished journal in it, and that journal's bytes. The
/// journal has records of several runs, an audit and a drop.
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
    // The drop's notice is removed, since it would survive whatever a test does to the journal.
    let others = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
    for notice in others.filter(|other| is_notice(other)) {
        fs::remove_file(notice).unwrap();
    }
    (folder, path, bytes)
}

/// Reads `bytes` as a journal with these `headers`, and returns its lines and its damage. It leaves
/// out the `doubt` lines that repairs add.
fn lines(headers: &Headers, bytes: &[u8]) -> (Vec<Line>, Vec<Damage>) {
    let mut reader = Reader::new(Path::new("journal"), Section::Ours);
    let mut lines = Vec::new();
    let mut keep = |line: Line| {
        if !matches!(line, Line::Doubt(_)) {
            lines.push(line);
        }
        Ok(())
    };
    reader.read_lines(bytes, headers, &mut keep).unwrap();
    (lines, reader.damage)
}

/// Collects `lines` into records.
fn records_of(lines: impl IntoIterator<Item = Line>) -> Records {
    let mut records = Records::default();
    let source = records.add_source(Path::new("journal"));
    for line in lines {
        records.add(line, source).unwrap();
    }
    records.settle();
    records
}

/// Reads the journal at `path`, and returns a record of each finished chunk and the damage.
fn parse(path: &Path) -> (Vec<Record>, Vec<Damage>) {
    let paths = [path.to_owned()];
    let records = Contents::read(&counts_in(&paths).unwrap()[0].0, &paths).unwrap().records;
    (records.chunks(None).map(ChunkRecords::first).collect(), records.damage)
}

fn headers(n: u32, method: Method) -> Headers {
    Headers::of(&Problem::new(n).method(method).id().unwrap())
}

/// Returns the line with this `body`, including its checksum and its line feed.
fn checksummed_line(headers: &Headers, body: &str) -> String {
    let mut line = Vec::new();
    headers.own().write_line(body, &mut line);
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

/// Returns the journal's problem that `result` must have failed with.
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
        let (records, damage) = parse(&path);
        // A journal that lacks no chunk is not written to, so its torn line stays the last.
        assert!(records.len() == 15 && damage.iter().all(|damage| damage.torn), "cut at {len}");
        assert!(fs::read(&path).unwrap().starts_with(&bytes[..len]));
    }
}

#[test]
fn any_changed_byte_is_noticed_and_a_flipped_bit_loses_no_line() {
    let (_folder, _, bytes) = finished();
    let headers = &headers(N, Method::Backtrack);
    let sound = lines(headers, &bytes).0;
    // Changing only every seventh byte keeps the test quick, but line ends matter most.
    let is_tested =
        |at: usize| at.is_multiple_of(7) || bytes[at] == b'\n' || bytes[at - 1] == b'\n';
    for at in (0..bytes.len()).filter(|&at| is_tested(at)) {
        let flips = (0..8).map(|bit| (bytes[at] ^ 1 << bit, true));
        let replacements = [0, b'\n', b'7'].map(|byte| (byte, false));
        for (changed, is_flip) in flips.chain(replacements).filter(|&(byte, _)| byte != bytes[at]) {
            let mut bytes = bytes.clone();
            bytes[at] = changed;
            let (found, damage) = lines(headers, &bytes);
            assert!(damage.iter().any(|damage| !damage.torn), "byte {at} as {changed}");
            assert!(found.iter().all(|line| sound.contains(line)));
            if is_flip && !b"\r\n".contains(&changed) {
                assert_eq!(found, sound, "byte {at} as {changed}");
            }
        }
    }
}

#[test]
#[ignore = "slow"]
fn a_flipped_bit_in_any_byte_blocks_the_total_until_the_count_is_resumed() {
    let (_folder, path, bytes) = finished();
    let total = || Journals::read([&path], &ReadOptions::new()).unwrap().count(&Options::new());
    for at in 0..bytes.len() {
        let mut bytes = bytes.clone();
        bytes[at] ^= 1;
        fs::write(&path, &bytes).unwrap();
        assert!(total().is_err(), "byte {at}");
        assert_eq!(count(N, &options(&path)).unwrap().solutions, SOLUTIONS, "byte {at}");
        assert!(total().is_ok() && fs::read(&path).unwrap().starts_with(&bytes), "byte {at}");
    }
}

#[test]
fn a_journal_survives_what_editors_do_to_it() {
    let (_folder, path, bytes) = finished();
    let text = String::from_utf8(bytes).unwrap();
    let sound = parse(&path).0;
    let saved = [
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r\r\n"),
        text.replace('\n', "\r"),
        format!("\u{feff}{text}"),
        format!("\n\n{}", text.replace('\n', " \n\n")),
        format!("# Zoë's count\n{}# checked", text.replace("\nmark", "\n  # a mark:\n#mark")),
        text.trim_end().to_owned(),
        format!("{}# checked\n", text.trim_end()),
        format!("{}# checked\n", &text[..text.len() - 2]),
        text.repeat(2),
    ];
    for text in saved {
        fs::write(&path, &text).unwrap();
        assert_eq!(parse(&path), (sound.clone(), vec![]), "{text:?}");
        count(N, &Options::new().checkpoint(crate::Checkpoint::new(&path).again(true))).unwrap();
        assert_eq!(parse(&path).1, [], "{text:?}");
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
        let (records, damage) = parse(&path);
        assert_eq!((records.len(), damage.len(), damage[0].line), (15, 1, 7));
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
fn long_runs_of_zeros_are_one_line_each() {
    let (_folder, path, bytes) = finished();
    let middle = bytes.len() / 2;
    fs::write(&path, [&bytes[..middle], &[0; 50_000], &bytes[middle..], &[0; 50_000]].concat())
        .unwrap();
    let (records, damage) = parse(&path);
    assert!(records.len() >= 14);
    assert_eq!(damage.iter().map(|damage| damage.loss).collect::<Vec<_>>(), [Loss::Unknown; 2]);
    assert_eq!(count(N, &options(&path)).unwrap().solutions, SOLUTIONS);
    assert!(Journals::read([&path], &ReadOptions::new()).unwrap().has_total());
}

#[test]
fn other_files_are_refused_untouched() {
    let (_folder, path, bytes) = finished();
    let text = String::from_utf8(bytes).unwrap();
    let header_line = |body: &str| format!("{body} {:08x}\n", crc32fast::hash(body.as_bytes()));
    let with_given_queen = PlanId {
        given: vec![crate::board::Square::new(0, 2)],
        ..PlanId::whole_board(N, PlanVersion::Backtrack1)
    };
    let cases = [
        ("notes".to_owned(), "not a queens journal"),
        ("\n\nqueens\n".to_owned(), "not a queens journal"),
        ("\n".repeat(200) + "notes", "not a queens journal"),
        (text.replace('\n', " "), "header, is damaged"),
        (text.replacen("n=7", "n=10", 1), "header, is damaged"),
        (header_line("queens-journal 3 n=7"), "newer version of queens (format 3)"),
        (
            header_line("queens-journal 2 n=7 plan=backtrack/1 chunks=15 pieces=rooks"),
            "newer version of queens (field pieces=rooks)",
        ),
        (
            header_line("queens-journal 1 n=7 plan=backtrack/2 chunks=15"),
            "newer version of queens (plan backtrack/2)",
        ),
        (
            header_line("queens-journal 1 n=8 plan=backtrack/1 chunks=21"),
            "for n = 8 by backtrack, not n = 7",
        ),
        (
            headers(N, Method::Colour).own().line.clone(),
            "for n = 7 by colour, not n = 7 by backtrack",
        ),
        (Headers::of(&with_given_queen).own().line.clone(), "given 1:3, not"),
    ];
    for (content, message) in cases {
        fs::write(&path, &content).unwrap();
        let problem =
            problem(count(Problem::new(N).method(Method::Backtrack), &options(&path))).to_string();
        assert!(problem.contains(message), "{problem}");
        assert_eq!(fs::read_to_string(&path).unwrap(), content);
    }
}

#[test]
fn a_record_is_damage_under_another_header() {
    let (_folder, _, bytes) = finished();
    let text = String::from_utf8(bytes).unwrap();
    let (found, damage) =
        lines(&headers(8, Method::Backtrack), text.split_once('\n').unwrap().1.as_bytes());
    assert_eq!((found.len(), damage.len()), (0, text.lines().count() - 1));
}
