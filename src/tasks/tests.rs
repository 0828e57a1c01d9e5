//! Tests the promises of `docs/evidence.md` on random histories of one count.
//!
//! The files are judged by this test's own reader, which knows only the format and the right
//! values.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use proptest::prelude::*;

use super::*;
use crate::base::{Error, Shard};
use crate::count::{Chunk, PlanId};
use crate::run::tests::Host;
use crate::run::{Checkpoint, Options};
use crate::testing::seeded;

const N: u32 = 7;
const TOTAL: u128 = 40;
/// The checkpoints of a history: two folders, and one journal that has a folder to itself.
const PLACES: [&str; 3] = ["a/", "b/", "c/one.journal"];
/// The hosts of a history. Only the first two compute correctly.
const HOSTS: [&str; 4] = ["good", "other", "bad", "flaky"];

/// A random index into a list whose length is not known in advance.
type Pick = prop::sample::Index;

/// One event of a history.
#[derive(Clone, Debug)]
enum Step {
    /// A count or a recount of one shard, which may be killed midway.
    Count {
        host: usize,
        /// The shard, and the number of shards.
        shard: (Pick, u32),
        again: bool,
        killed_at: Option<Pick>,
    },
    /// An audit of a random sample, which `is_kept` if it saves its records to the checkpoint.
    Audit { host: usize, size: u64, seed: u64, is_kept: bool },
    /// A drop of a host, of a chunk or of both, or the undoing of such a drop.
    Drop { host: Option<usize>, chunk: Option<u64>, undo: bool },
    /// A copy of every file to another folder, in which one file may be truncated.
    Copy { to: usize, broken: Option<(Pick, Pick)> },
    /// A merge of the journals into another place, after which the merged file may be truncated.
    Merge { to: usize, cut: Option<Pick> },
    /// A flipped bit in one file.
    Flip { file: Pick, byte: Pick, bit: u8 },
    /// A block of zeros in one file.
    Zero { file: Pick, byte: Pick, bytes: usize },
}

fn step() -> impl Strategy<Value = Step> {
    use prop::option::weighted;
    let pick = any::<Pick>;
    let host = || 0..HOSTS.len();
    let shard = (pick(), prop_oneof![Just(1), 1..4u32]);
    let count = (host(), shard, prop::bool::weighted(0.3), weighted(0.2, pick()))
        .prop_map(|(host, shard, again, killed_at)| Step::Count { host, shard, again, killed_at });
    let audit = (host(), 1..8u64, 0..3u64, any::<bool>())
        .prop_map(|(host, size, seed, is_kept)| Step::Audit { host, size, seed, is_kept });
    let wrong_chunk = (0..5u64).prop_map(|third| 3 * third);
    let drop = (weighted(0.6, host()), weighted(0.5, wrong_chunk), prop::bool::weighted(0.3))
        .prop_map(|(host, chunk, undo)| Step::Drop { host, chunk, undo });
    let copy = (0..2usize, weighted(0.5, (pick(), pick())))
        .prop_map(|(to, broken)| Step::Copy { to, broken });
    let merge =
        (0..PLACES.len(), weighted(0.4, pick())).prop_map(|(to, cut)| Step::Merge { to, cut });
    let flip =
        (pick(), pick(), 0..8u8).prop_map(|(file, byte, bit)| Step::Flip { file, byte, bit });
    let zero = (pick(), pick(), 1..600usize).prop_map(|(file, byte, bytes)| Step::Zero {
        file,
        byte,
        bytes,
    });
    prop_oneof![6 => count, 2 => audit, 2 => drop, 2 => copy, 2 => merge, 1 => flip, 1 => zero]
}

/// The files and the faulty hosts of one history.
struct World {
    root: tempfile::TempDir,
    /// What the host `bad` adds to every third chunk, in the optimised kernels and in the reference
    /// implementation.
    errors: [u128; 2],
    /// The time that is recorded for each chunk. After damage, a quick count confirms every chunk
    /// without being asked, and a long count does not.
    time: Duration,
    /// The number of steps that have been taken.
    steps: u64,
    /// The number of errors that the host `flaky` has made.
    flaky_errors: Arc<AtomicU64>,
}

impl World {
    fn path(&self, place: usize) -> PathBuf {
        self.root.path().join(PLACES[place])
    }

    fn folder(&self, place: usize) -> PathBuf {
        self.root.path().join(&PLACES[place][..1])
    }

    /// Lists the files in the folder of `place`, the oldest first.
    fn files(&self, place: usize) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.folder(place)).unwrap();
        let mut files: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
        // The names are random, so only the order of creation makes a history reproducible.
        files.sort_by_key(|path| {
            (path.metadata().unwrap().created().ok(), path.metadata().unwrap().len())
        });
        files
    }

    /// Returns options that make a library call behave as this `host`.
    fn options(&self, host: &str) -> Options {
        let (errors, period) = match host {
            "bad" => (self.errors, 3),
            // This host gets different chunks wrong at each step, and never by the same amount.
            "flaky" => ([80, 80], 40),
            _ => ([0, 0], 1),
        };
        let phase = if host == "flaky" { self.steps * 7 % period } else { 0 };
        let errors_made = (host == "flaky").then(|| Arc::clone(&self.flaky_errors));
        Options {
            test_host: Some(Host {
                name: host.to_owned(),
                errors,
                errors_made,
                period,
                phase,
                time: self.time,
            }),
            ..Options::new().threads(1)
        }
    }

    fn read(&self, place: usize) -> Result<Journals, Error> {
        Journals::read_disputed([self.path(place)], &ReadOptions::new())
    }

    fn total(&self, place: usize) -> Option<u128> {
        self.read(place)
            .and_then(|journals| journals.count(&Options::new()))
            .ok()
            .map(|count| count.solutions)
    }

    /// Takes one step. A library call may fail in many ways here, so only the files are judged.
    fn take_step(&mut self, place: usize, step: &Step) -> Result<(), Error> {
        self.steps += 1;
        let path = self.path(place);
        let before = self.files(place);
        let file = |pick: &Pick| {
            before.get(pick.index(before.len().max(1))).ok_or(Error::Unsupported("no file"))
        };
        match *step {
            Step::Count { host, shard: (index, shards), again, killed_at } => {
                let length = path.metadata().map_or(0, |file| file.len());
                let part =
                    Part::Shard(Shard::new(1 + index.index(shards as usize) as u32, shards)?);
                let options =
                    self.options(HOSTS[host]).checkpoint(Checkpoint::new(&path).again(again));
                let _ = count_part(N, &part, &options);
                // A journal only grows, so a killed run leaves a prefix of what a whole run writes.
                let new = self.files(place).into_iter().find(|file| !before.contains(file));
                match (killed_at, new) {
                    (Some(at), _) if path.is_file() => cut(&path, length, at),
                    (Some(at), Some(own)) => {
                        cut(&own, 0, at);
                        fs::rename(&own, own.with_extension("part.journal")).unwrap();
                    }
                    _ => {}
                }
            }
            Step::Audit { host, size, seed, is_kept } => {
                let mut options = self.options(HOSTS[host]);
                if is_kept {
                    options = options.checkpoint(&path);
                }
                self.read(place)?.audit_shard(
                    &Selection::Sample { size, seed },
                    Shard::WHOLE,
                    &options,
                )?;
            }
            Step::Drop { host, chunk, undo } => {
                let host = host.map(|host| Suspect::Host(HOSTS[host].to_owned()));
                let suspects: Vec<Suspect> =
                    host.into_iter().chain(chunk.map(Suspect::Chunk)).collect();
                let journals = self.read(place)?;
                let change = if undo {
                    journals.undropping(&suspects)?
                } else {
                    journals.dropping(&suspects)?
                };
                journals.apply(&change)?;
            }
            Step::Copy { to, broken } if to != place => {
                let copy_of = |file: &Path| self.path(to).join(file.file_name().unwrap());
                for file in &before {
                    fs::copy(file, copy_of(file)).unwrap();
                }
                if let Some((which, at)) = broken {
                    cut(&copy_of(file(&which)?), 0, at);
                }
            }
            Step::Copy { .. } => {}
            Step::Merge { to, cut: at } => {
                let output =
                    if to == 2 { self.path(to) } else { self.path(to).join("all.journal") };
                self.read(place)?.append_to(&output)?;
                if let Some(at) = at {
                    cut(&output, 0, at);
                }
            }
            Step::Flip { file: which, byte, bit } => {
                corrupt(file(&which)?, byte, 1, |byte| byte ^ 1 << bit)
            }
            Step::Zero { file: which, byte, bytes } => corrupt(file(&which)?, byte, bytes, |_| 0),
        }
        Ok(())
    }
}

/// Truncates a file to a random length that is no less than `least`.
fn cut(path: &Path, least: u64, at: Pick) {
    let bytes = fs::read(path).unwrap();
    fs::write(path, &bytes[..least as usize + at.index(bytes.len() + 1 - least as usize)]).unwrap();
}

/// Applies `change` to `count` consecutive bytes of a file, from a random position.
fn corrupt(path: &Path, at: Pick, count: usize, change: impl Fn(u8) -> u8) {
    let mut bytes = fs::read(path).unwrap();
    let start = at.index(bytes.len().max(1));
    for byte in bytes.iter_mut().skip(start).take(count) {
        *byte = change(*byte);
    }
    fs::write(path, bytes).unwrap();
}

/// What the files of one place hold, according to this test's own reader.
#[derive(Default)]
struct Seen {
    /// The tokens of each sound line.
    lines: BTreeSet<Vec<String>>,
    /// Each damaged line. A line that is or once was a torn last line is not damaged.
    damaged: BTreeSet<Vec<u8>>,
}

/// A record, as this test's own reader sees it.
struct SeenRecord<'a> {
    chunk: u64,
    is_right: bool,
    run: &'a str,
    /// The name of the run's host, if a sound line gives it.
    host: Option<&'a str>,
    is_audit: bool,
}

impl Seen {
    fn in_files(files: &[PathBuf]) -> Self {
        const HEADER: &str = "queens-journal 2 n=7 plan=backtrack/1 chunks=15";
        let mut seen = Self::default();
        for bytes in files.iter().map(|file| fs::read(file).unwrap()) {
            for line in bytes.split_inclusive(|&byte| byte == b'\n') {
                let text = String::from_utf8_lossy(line);
                let (body, checksum) = text.trim_end().rsplit_once(' ').unwrap_or_default();
                let hashed =
                    if body == HEADER { body.to_owned() } else { format!("{HEADER}\n{body}") };
                let is_torn = !text.ends_with('\n') || text.contains("#torn");
                if checksum == format!("{:08x}", crc32fast::hash(hashed.as_bytes())) {
                    seen.lines.insert(body.split(' ').map(str::to_owned).collect());
                } else if !is_torn && !text.trim().is_empty() {
                    seen.damaged.insert(line.to_vec());
                }
            }
        }
        seen
    }

    fn records(&self) -> Vec<SeenRecord<'_>> {
        let plan = PlanId::whole_board(N, crate::PlanVersion::Backtrack1).plan();
        let records = self.lines.iter().filter_map(|tokens| {
            let is_audit = tokens[0] == "audit";
            let fields = &tokens[usize::from(is_audit)..];
            let chunk = fields.first()?.parse().ok()?;
            let right = plan.recheck(Chunk(chunk), &Default::default()).unwrap();
            let is_right = fields[1] == right.to_string();
            let run = &fields[4];
            Some(SeenRecord { chunk, is_right, run, host: self.host(run), is_audit })
        });
        records.collect()
    }

    /// Returns the name of the host of `run`, if a sound line gives it.
    fn host(&self, run: &str) -> Option<&str> {
        let described = self.lines.iter().find(|tokens| tokens[0] == "run" && tokens[1] == run)?;
        described.iter().find_map(|token| token.strip_prefix("host="))
    }

    /// Returns whether some chunk is wrong in both the optimised kernels and the reference
    /// implementation, and is right on fewer than two hosts. No rule can tell that apart from a
    /// correct host that has outvoted a faulty one.
    fn has_error_in_both_implementations(&self) -> bool {
        let records = self.records();
        (0..15).any(|chunk| {
            let of_chunk = records.iter().filter(|record| record.chunk == chunk);
            let (right, wrong): (Vec<_>, Vec<_>) = of_chunk.partition(|record| record.is_right);
            let wrong_kinds: BTreeSet<bool> = wrong.iter().map(|record| record.is_audit).collect();
            let right_hosts: BTreeSet<&str> =
                right.iter().filter_map(|record| record.host).collect();
            wrong_kinds.len() == 2 && right_hosts.len() < 2
        })
    }

    /// Returns whether a drop that is in force covers `record`.
    fn is_dropped(&self, record: &SeenRecord<'_>) -> bool {
        let mut generations = BTreeMap::new();
        for tokens in self.lines.iter().filter(|tokens| tokens[0].ends_with("drop")) {
            let latest = generations.entry((&*tokens[1], &*tokens[2])).or_insert(0);
            *latest = tokens[3].parse::<u32>().unwrap().max(*latest);
        }
        generations.into_iter().any(|((run, extent), generation)| {
            let covers_record = if extent == "host" {
                run == record.run || (record.host.is_some() && record.host == self.host(run))
            } else {
                run == record.run && extent == record.chunk.to_string()
            };
            generation % 2 == 1 && covers_record
        })
    }

    /// Returns whether there is a wrong record that nothing challenges: its chunk has no right
    /// record, no drop covers it, and no record of its host has been outvoted.
    fn has_unchallenged_error(&self) -> bool {
        let records = self.records();
        let (right, wrong): (Vec<_>, Vec<_>) = records.iter().partition(|record| record.is_right);
        let right_of = |chunk: u64| right.iter().filter(move |record| record.chunk == chunk);
        let are_independent = |a: &SeenRecord<'_>, b: &SeenRecord<'_>| {
            a.is_audit != b.is_audit || a.host.zip(b.host).is_some_and(|(a, b)| a != b)
        };
        let has_winner =
            |chunk: u64| right_of(chunk).any(|a| right_of(chunk).any(|b| are_independent(a, b)));
        let outvoted_hosts: Vec<Option<&str>> = wrong
            .iter()
            .filter(|record| has_winner(record.chunk))
            .map(|record| record.host)
            .collect();
        wrong.iter().any(|record| {
            right_of(record.chunk).next().is_none()
                && !self.is_dropped(record)
                && !outvoted_hosts.contains(&record.host)
        })
    }
}

/// Takes one `step` at `place`, and checks that no command loses a line, that new damage blocks
/// the total, and that no place has a wrong total which the evidence there could have prevented.
fn take_checked_step(world: &mut World, place: usize, step: &Step) -> Result<(), TestCaseError> {
    let before = Seen::in_files(&world.files(place));
    let _ = world.take_step(place, step);
    let after = Seen::in_files(&world.files(place));
    match step {
        Step::Flip { .. } | Step::Zero { .. } => {
            if !after.damaged.is_subset(&before.damaged) {
                prop_assert_eq!(world.total(place), None, "damage was ignored");
            }
        }
        Step::Merge { cut: Some(_), .. } => {}
        _ => prop_assert!(after.lines.is_superset(&before.lines), "a command has lost a line"),
    }
    for (place, name) in PLACES.iter().enumerate() {
        if world.total(place).is_some_and(|total| total != TOTAL) {
            let seen = Seen::in_files(&world.files(place));
            let is_excused =
                seen.has_unchallenged_error() || seen.has_error_in_both_implementations();
            prop_assert!(is_excused, "the total in {name} is wrong");
        }
    }
    Ok(())
}

/// Checks that a recount on a new, correct host ends with the right total at `place`.
fn check_recount(world: &World, place: usize) -> Result<(), TestCaseError> {
    // A single journal that has lost its header is continued as a file of its folder.
    let path = if world.read(place).is_ok() { world.path(place) } else { world.folder(place) };
    let recount_on =
        |host: &str| count(N, &world.options(host).checkpoint(Checkpoint::new(&path).again(true)));
    let count = match recount_on("new") {
        // A host that repeats its error in both implementations ties with one correct host.
        Err(Error::Disagreement { .. }) if world.errors == [8, 8] => recount_on("third"),
        count => count,
    };
    let solutions = count.map(|count| count.solutions).map_err(|error| error.to_string());
    prop_assert_eq!(solutions, Ok(TOTAL), "in {:?}", path);
    let journals = Journals::read([&path], &ReadOptions::new()).unwrap();
    prop_assert_eq!(journals.count(&Options::new()).unwrap().solutions, TOTAL);
    Ok(())
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn no_history_gives_a_wrong_total_against_the_evidence_and_a_recount_ends_every_history_right(
        errors in prop::sample::select(vec![[8, 0], [8, 0], [8, 16], [0, 8], [8, 8]]),
        time in prop::sample::select(vec![Duration::from_secs(1), Duration::from_secs(1000)]),
        steps in prop::collection::vec((0..PLACES.len(), step()), 1..24),
    ) {
        let root = tempfile::tempdir().unwrap();
        let mut world = World { root, errors, time, steps: 0, flaky_errors: Arc::default() };
        for place in 0..PLACES.len() {
            fs::create_dir(world.folder(place)).unwrap();
        }
        for (place, step) in &steps {
            take_checked_step(&mut world, *place, step)?;
        }
        for place in (0..PLACES.len()).filter(|&place| !world.files(place).is_empty()) {
            check_recount(&world, place)?;
        }
    }
}
