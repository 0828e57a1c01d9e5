//! Journals that are cut, damaged, edited or not ours.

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
use crate::count::{Chunk, PlanId};
use crate::evidence::Suspect;
use crate::parts::PlanVersion;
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
    notices.filter(|other| is_notice(other)).for_each(|notice| fs::remove_file(notice).unwrap());
    (folder, path, bytes)
}

/// The lines of `bytes`, as a journal of the count with that header, and the damage that reading them finds.
fn lines(headers: &Headers, bytes: &[u8]) -> (Vec<Line>, Vec<Damage>) {
    let (mut reader, mut lines) = (Reader::new(Path::new("journal"), Section::Ours), Vec::new());
    let mut keep = |line: Line| {
        lines.extend((!matches!(line, Line::Doubt(_))).then_some(line));
        Ok(())
    };
    reader.read_lines(bytes, headers, &mut keep).unwrap();
    (lines, reader.damage)
}

fn gathered(lines: impl IntoIterator<Item = Line>) -> Records {
    let mut records = Records::default();
    let source = records.add_source(Path::new("journal"));
    lines.into_iter().for_each(|line| records.add(line, source).unwrap());
    records.settle();
    records
}

/// The record that stands for each chunk that is done in the journal at `path`, and the damage in it.
fn parse(path: &Path) -> (Vec<Record>, Vec<Damage>) {
    let paths = [path.to_owned()];
    let records = Contents::read(&counts_in(&paths).unwrap()[0].0, &paths).unwrap().records;
    (records.chunks(None).map(ChunkRecords::first).collect(), records.damage)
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
        let (records, damage) = parse(&path);
        // A journal that lacks no chunk is not written to, and so keeps its torn line.
        assert!(records.len() == 15 && damage.iter().all(|damage| damage.torn), "cut at {len}");
        assert!(fs::read(&path).unwrap().starts_with(&bytes[..len]));
    }
}

#[test]
fn any_changed_byte_is_noticed_and_a_flipped_bit_loses_no_line() {
    let (bytes, headers) = (finished().2, &headers(N, Method::Backtrack));
    let sound = lines(headers, &bytes).0;
    // Every seventh byte keeps it quick, and line ends matter most.
    for at in
        (0..bytes.len()).filter(|&at| at % 7 == 0 || bytes[at] == b'\n' || bytes[at - 1] == b'\n')
    {
        let flips = (0..8).map(|bit| bytes[at] ^ 1 << bit);
        for (way, changed) in
            flips.chain([0, b'\n', b'7']).enumerate().filter(|&(_, changed)| changed != bytes[at])
        {
            let mut bytes = bytes.clone();
            bytes[at] = changed;
            let (found, damage) = lines(headers, &bytes);
            assert!(damage.iter().any(|damage| !damage.torn), "byte {at} as {changed}");
            assert!(found.iter().all(|line| sound.contains(line)));
            assert!(
                way >= 8 || b"\r\n".contains(&changed) || found == sound,
                "byte {at} as {changed}"
            );
        }
    }
}

#[test]
#[ignore = "slow"]
fn a_flipped_bit_in_any_byte_holds_back_the_total_until_a_count_has_made_up_for_it() {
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
    let (text, sound) = (String::from_utf8(bytes).unwrap(), parse(&path).0);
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
    let sealed = |body: &str| format!("{body} {:08x}\n", crc32fast::hash(body.as_bytes()));
    let cases = [
        ("notes".to_owned(), "not a queens journal"),
        ("\n\nqueens\n".to_owned(), "not a queens journal"),
        ("\n".repeat(200) + "notes", "not a queens journal"),
        (text.replace('\n', " "), "header, is damaged"),
        (text.replacen("n=7", "n=10", 1), "header, is damaged"),
        (sealed("queens-journal 3 n=7"), "newer version of queens (format 3)"),
        (
            sealed("queens-journal 2 n=7 plan=backtrack/1 chunks=15 pieces=rooks"),
            "newer version of queens (field pieces=rooks)",
        ),
        (
            sealed("queens-journal 1 n=7 plan=backtrack/2 chunks=15"),
            "newer version of queens (plan backtrack/2)",
        ),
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
                ..PlanId::whole_board(N, PlanVersion::Backtrack1)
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
    let (found, damage) =
        lines(&headers(8, Method::Backtrack), text.split_once('\n').unwrap().1.as_bytes());
    assert_eq!((found.len(), damage.len()), (0, text.lines().count() - 1));
}
