//! The whole public API, as a program uses it. A change that stops this compiling breaks a promise.
#![expect(clippy::type_complexity, reason = "the signatures are the subject")]

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use queens::board::*;
use queens::published::Published;
use queens::*;

type Outcome<T> = Result<T, Error>;
type Reader = Checks<&'static [u8]>;

const _: fn(u32, &Options) -> Outcome<Count> = count;
const _: fn(u32, Shard, &Options) -> Outcome<Progress> = count_shard;
const _: fn(u32, &Options) -> Outcome<(Count, Vec<Subtree>)> = count_by_prefix;
const _: fn(u32, Duration, u64, &Options) -> Outcome<Estimate> = estimate;
const _: fn(u32) -> Outcome<u128> = reference::count;
const _: fn(u32) -> Option<Published> = published::get;
const _: fn() -> Vec<Simd> = Simd::available;
const _: fn(u32) -> Option<Construction> = construct;
const _: fn(u32, &[Square]) -> Outcome<Solutions> = solutions;
const _: fn(u32) -> Outcome<Solutions> = unique_solutions;
const _: fn(u32) -> Outcome<Trace> = trace;
const _: fn(&'static [u8]) -> Checks<&'static [u8]> = check;
const _: fn(&mut Vec<u8>, &[Board]) -> io::Result<()> = write_svg_sheet;
const _: ([u32; 3], usize) = ([MAX_COUNT_N, MAX_LIST_N, MAX_CHECK_N], MAX_THREADS);
const _: [Simd; 5] = [Simd::Auto, Simd::Avx512, Simd::Avx2, Simd::Neon, Simd::Portable];
const _: [Method; 3] = [Method::Auto, Method::Backtrack, Method::Colour];
const _: [PlanVersion; 3] = [PlanVersion::Backtrack1, PlanVersion::Colour1, PlanVersion::Colour2];
const _: (&[PlanVersion], fn(PlanVersion) -> Method) = (PlanVersion::ALL, PlanVersion::method);
const _: fn(&str) -> Outcome<PlanVersion> = str::parse;
const _: fn(Options, PlanVersion) -> Options = Options::plan;
const _: fn(&Journals) -> PlanVersion = Journals::plan;
const _: [Check; 3] = [Check::Match, Check::Mismatch, Check::Unpublished];
const _: [Symmetry; 2] = Symmetry::ALL;
const _: [Symmetry; 2] = [Symmetry::HalfTurn, Symmetry::QuarterTurn];
const _: (Shard, RunId) = (Shard::WHOLE, RunId::FORMAT_1);
const _: [fn(u32) -> Unit; 2] = [Unit::RowSet, Unit::ColorSplitChunk];
const _: fn(u32, Unit, &Options) -> Outcome<Crosscheck> = crosscheck;
const _: fn(u32, Shard, &Options) -> Outcome<Share> = count_share;
const _: fn(u32, &[u64], &Options) -> Outcome<Vec<(u64, u128)>> = count_chunks;
const _: fn(PathBuf, &[Suspect], &Options) -> Outcome<u64> = drop_records;
const _: fn(RunId, String) -> [Suspect; 3] =
    |run, host| [Suspect::Run(run), Suspect::Host(host), Suspect::Chunk(0)];
const _: [Selection; 2] = [Selection::Sample { size: 1, seed: 1 }, Selection::Chunks(Vec::new())];
const _: fn(Vec<PathBuf>, &Options) -> Outcome<Journals> = Journals::read_disputed;
const _: fn(&Journals) -> Outcome<()> = Journals::check_agreement;
const _: fn(&Journals) -> Outcome<Evidence> = Journals::evidence;
const _: fn(&Journals) -> Option<Symmetry> = Journals::symmetry;
const _: [fn(&Journals) -> u64; 2] = [Journals::chunks_confirmed, Journals::chunks_audited];
const _: fn(&Journals, &Selection, Shard, &Options) -> Outcome<Audit> = Journals::audit_shard;
const _: [fn(Options, bool) -> Options; 2] = [Options::again, Options::hide_host];
const _: fn(Options, Symmetry) -> Options = Options::symmetry;
const _: fn(Options, fn(&std::path::Path)) -> Options = Options::on_restore;
const _: fn(&Estimate) -> bool = Estimate::is_too_wide;
const _: fn(&Estimate, Duration) -> Option<u32> = Estimate::shards_for;
const _: fn(u32, Symmetry) -> Option<u128> = published::symmetric;
const _: fn(u32, u32) -> Option<u128> = published::colorsplit_chunk;
const _: fn(&Journals) -> u64 = Journals::memory_per_thread;
const _: fn() -> String = cpu_name;
const _: u32 = MAX_COMPLETION_N;
const _: fn(&Puzzle, u64, &Options) -> Outcome<Option<Board>> = solve;
const _: fn(u32, &[Square], &[Square]) -> Outcome<Puzzle> = Puzzle::new;
const _: (fn(&Puzzle) -> u32, fn(&Puzzle) -> Option<[Square; 2]>) = (Puzzle::n, Puzzle::conflict);
const _: [fn(&Puzzle) -> &[Square]; 2] = [Puzzle::given, Puzzle::blocked];
const _: fn(&Puzzle) -> Outcome<Solutions> = Puzzle::solutions;
const _: fn(Options, Vec<Square>) -> Options = Options::blocked;
const _: fn(&Journals) -> &[Square] = Journals::blocked;
const _: fn(&Puzzle, &[Board]) -> Picture = Picture::of_solutions;
const _: fn(&[Checked]) -> Picture = Picture::of_checked;
const _: fn(&Picture, &mut Vec<u8>) -> io::Result<()> = Picture::write;
const _: fn(&Checked) -> Vec<Square> = |checked| checked.queens().collect();
const _: fn(Reader, Option<Reading>) -> Reader = Checks::reading;
const _: fn(&Reader) -> Vec<u64> = Checks::passed_over;
const _: fn(&mut Reader, Option<u32>) -> Result<Puzzle, ReadError> = Checks::puzzle;
const _: fn(&[u8]) -> Result<Vec<(u64, String)>, ReadError> = |text| read_words(text).collect();
const _: [Reading; 4] = [Reading::Columns, Reading::Numbered, Reading::Wrapped, Reading::Grid];
const _: [Reading; 3] = [Reading::Squares, Reading::PairsFrom0, Reading::PairsFrom1];
const _: fn(&str) -> Result<Board, ReadError> = str::parse;
const _: (fn(&str) -> Outcome<Method>, fn(&str) -> Outcome<Simd>) = (str::parse, str::parse);
const _: fn(&str) -> Outcome<Shard> = str::parse;

/// Gives each field of a struct its type.
macro_rules! fields {
    ($($name:ident { $($field:ident: $type:ty),* })*) => {
        $(const _: fn($name) = |value| { $(let _: $type = value.$field;)* };)*
    };
}

fields! {
    Count { n: u32, given: Vec<Square>, solutions: u128, unique: Option<u128>, check: Check }
    Count { method: Method, simd: Simd, threads: usize, elapsed: Duration, cpu_time: Duration }
    Progress { chunks_done: u64, chunks_total: u64, elapsed: Duration, cpu_time: Duration }
    Progress { remaining: Option<Duration> }
    Subtree { columns: [u32; 2], weight: u32, solutions: u128 }
    Estimate { n: u32, method: Method, simd: Simd, threads: usize, memory_bytes: u64, chunks: u64 }
    Estimate { cpu_seconds: Interval, wall_seconds: Interval, solutions: Interval, samples: u64 }
    Estimate { plan: PlanVersion, longest_chunk_seconds: f64 }
    Count { plan: PlanVersion, symmetry: Option<Symmetry>, blocked: Vec<Square> }
    Progress { chunks_before: u64, longest_chunk: Duration }
    Audit { chosen: u64, checked_before: u64, checked_at_random: u64 }
    WrongChunk { run: Run }
    Run { id: RunId, release: Option<String>, commit: Option<String>, host: Option<String> }
    Run { cpu: Option<String>, simd: Option<String>, started: Option<String> }
    Evidence { digest: String, runs: Vec<RunWork>, classes: Vec<ClassTotal>, symmetric: Vec<(Symmetry, u128)> }
    RunWork { run: Run, chunks: u64, cpu_time: Duration, dropped: bool }
    ClassTotal { name: String, chunks_total: u64, chunks_done: u64, chunks_confirmed: u64 }
    ClassTotal { chunks_audited: u64, subtotal: u128, cpu_time: Duration }
    Crosscheck { sum: u128, published: Option<u128>, check: Check, simd: Simd, elapsed: Duration, cpu_time: Duration }
    Share { plan: PlanVersion, chunks: u64, fraction: f64, digest: String, elapsed: Duration, cpu_time: Duration }
    Interval { estimate: f64, low: f64, high: f64 }
    Audit { recorded: u64, checked: u64, wrong: Vec<WrongChunk> }
    WrongChunk { chunk: u64, recorded: u128, recomputed: u128, path: PathBuf }
    Gap { shard: Shard, journal: Option<PathBuf>, chunks_missing: u64 }
    Damage { path: PathBuf, line: u64, torn: bool }
    Published { n: u32, solutions: u128, unique: Option<u128>, source: &'static str }
    Square { row: u32, column: u32 }
    Step { event: Event, queens: Vec<Square> }
    Checked { line: u64, n: u32, verdict: Result<Board, Flaw> }
    ReadError { line: u64, reason: String }
}

fn can_be_shared<T: Send + Sync + 'static>(value: T) -> T {
    value
}

#[test]
fn a_count_can_be_sharded_merged_and_audited() -> Outcome<()> {
    let folder = tempfile::tempdir().unwrap();
    let [part, all] = ["part", "all"].map(|name| folder.path().join(name));
    let token = can_be_shared(CancelToken::from(Arc::new(AtomicBool::new(false))));
    let options = can_be_shared(Options::new())
        .method(Method::Backtrack)
        .simd(Simd::Portable)
        .threads(1)
        .unique(false)
        .given([Square::new(0, 0)])
        .time_limit(Duration::MAX)
        .cancel_token(token.clone())
        .on_progress(|progress: &Progress| assert!(progress.fraction() <= 1.0))
        .on_damage(|damage: &Damage| panic!("{damage}"));

    assert!(count_shard(8, Shard::new(1, 2)?, &options.clone().checkpoint(&part))?.is_complete());
    let journals = can_be_shared(Journals::read([&part], &options)?);
    assert_eq!(
        (journals.n(), journals.method(), journals.given().len()),
        (8, Method::Backtrack, 1)
    );
    let missing = journals.gaps()[0].shard;
    assert_eq!((missing.index(), missing.total()), (2, 2));
    assert!(
        matches!(journals.count(&options), Err(Error::Unfinished(left)) if left == journals.progress())
    );

    journals.append_to(&all)?;
    assert_eq!(count(8, &options.clone().checkpoint(&all))?.solutions, 4);
    let journals = Journals::read([&all], &options)?;
    assert_eq!(journals.audit(3, 1, &options)?.checked, 3);
    assert_eq!(journals.audit_chunks(&[2, 0, 2], &options)?.checked, 2);
    assert!(matches!(
        can_be_shared(journals.audit_chunks(&[99], &options)),
        Err(Error::NotRecorded(99))
    ));
    token.cancel();
    assert!(token.is_cancelled() && !CancelToken::new().is_cancelled());
    Ok(())
}

#[test]
fn a_board_can_be_built_looked_at_and_written() {
    let board = Board::new(construct(4).unwrap().collect()).unwrap();
    assert_eq!((board.n(), board.columns(), board.conflict()), (4, &[1, 3, 0, 2][..], None));
    assert_eq!(board.queens().next(), Square::parse("b4", 4));
    assert!(Square { row: 0, column: 0 }.attacks(Square::new(2, 2)));
    let mut text = Vec::new();
    Notation::Fen.write(&mut text, board.columns().iter().copied()).unwrap();
    assert!(text == b"1Q2/3Q/Q3/2Q1" && Notation::Fen.max_n() >= 1000);
    assert_eq!(published::all().nth(4).map(|row| row.solutions), Some(2));
}
