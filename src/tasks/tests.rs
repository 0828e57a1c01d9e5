//! Random histories of one count, held to what docs/evidence.md promises.
//!
//! The files are judged by a reader of this test's own, which knows only the format and the right values.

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
/// Two folders, and one journal that has a folder to itself.
const PLACES: [&str; 3] = ["a/", "b/", "c/one.journal"];
/// Only the first two are sound.
const HOSTS: [&str; 4] = ["good", "other", "bad", "flaky"];

/// A number that chooses among however many things there are.
type Pick = prop::sample::Index;

#[derive(Clone, Debug)]
enum Step {
    /// A count of one of so many shards, or a recount.
    Count {
        host: usize,
        shard: (Pick, u32),
        again: bool,
        killed_at: Option<Pick>,
    },
    Audit {
        host: usize,
        size: u64,
        seed: u64,
        is_kept: bool,
    },
    /// A drop of a host, of a chunk or of both, or its undoing.
    Drop {
        host: Option<usize>,
        chunk: Option<u64>,
        undo: bool,
    },
    /// Every file is copied to another folder, and perhaps one of them only in part.
    Copy {
        to: usize,
        broken: Option<(Pick, Pick)>,
    },
    /// The journals are gathered in another place, and perhaps the end of that file is then lost.
    Gather {
        to: usize,
        cut: Option<Pick>,
    },
    Flip {
        file: Pick,
        byte: Pick,
        bit: u8,
    },
    Zero {
        file: Pick,
        byte: Pick,
        bytes: usize,
    },
}

fn step() -> impl Strategy<Value = Step> {
    use prop::option::weighted;
    let (pick, host, place) = (any::<Pick>, || 0..HOSTS.len(), || 0..PLACES.len());
    let shards = prop_oneof![Just(1), 1..4u32];
    prop_oneof![
        6 => (host(), (pick(), shards), prop::bool::weighted(0.3), weighted(0.2, pick()))
            .prop_map(|(host, shard, again, killed_at)| Step::Count { host, shard, again, killed_at }),
        2 => (host(), 1..8u64, 0..3u64, any::<bool>())
            .prop_map(|(host, size, seed, is_kept)| Step::Audit { host, size, seed, is_kept }),
        2 => (weighted(0.6, host()), weighted(0.5, (0..5u64).prop_map(|third| 3 * third)), prop::bool::weighted(0.3))
            .prop_map(|(host, chunk, undo)| Step::Drop { host, chunk, undo }),
        2 => (0..2usize, weighted(0.5, (pick(), pick()))).prop_map(|(to, broken)| Step::Copy { to, broken }),
        2 => (place(), weighted(0.4, pick())).prop_map(|(to, cut)| Step::Gather { to, cut }),
        1 => (pick(), pick(), 0..8u8).prop_map(|(file, byte, bit)| Step::Flip { file, byte, bit }),
        1 => (pick(), pick(), 1..600usize).prop_map(|(file, byte, bytes)| Step::Zero { file, byte, bytes }),
    ]
}

struct World {
    root: tempfile::TempDir,
    /// What `bad` adds to every third chunk, in the optimised code and in the reference code.
    errors: [u128; 2],
    /// The time of a chunk. Damage makes a quick count confirm everything unasked, and a long one not.
    time: Duration,
    steps: u64,
    passing_errors: Arc<AtomicU64>,
}

impl World {
    fn path(&self, place: usize) -> PathBuf {
        self.root.path().join(PLACES[place])
    }

    fn files(&self, place: usize) -> Vec<PathBuf> {
        let folder = self.root.path().join(&PLACES[place][..1]);
        let mut files: Vec<PathBuf> =
            fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
        // Names are random, so the order of making keeps a history the same.
        files.sort_by_key(|path| {
            (path.metadata().unwrap().created().ok(), path.metadata().unwrap().len())
        });
        files
    }

    fn options(&self, host: &str) -> Options {
        let (errors, period) = match host {
            "bad" => (self.errors, 3),
            // It gets other chunks wrong each time, and never by the same amount.
            "flaky" => ([80, 80], 40),
            _ => ([0, 0], 1),
        };
        let phase = if host == "flaky" { self.steps * 7 % period } else { 0 };
        let errors_made = (host == "flaky").then(|| Arc::clone(&self.passing_errors));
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

    /// Takes a step. A call may fail in many ways, and it is the files that are judged.
    fn take(&mut self, place: usize, step: &Step) -> Result<(), Error> {
        self.steps += 1;
        let (path, before) = (self.path(place), self.files(place));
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
                // A journal only grows, so a kill leaves a start of what the whole run writes.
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
                let options = is_kept
                    .then_some(&path)
                    .into_iter()
                    .fold(self.options(HOSTS[host]), Options::checkpoint);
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
                journals.apply(&if undo {
                    journals.undropping(&suspects)
                } else {
                    journals.dropping(&suspects)
                }?)?;
            }
            Step::Copy { to, broken } if to != place => {
                let copy_of = |file: &Path| self.path(to).join(file.file_name().unwrap());
                before.iter().for_each(|file| _ = fs::copy(file, copy_of(file)).unwrap());
                if let Some((which, at)) = broken {
                    cut(&copy_of(file(&which)?), 0, at);
                }
            }
            Step::Copy { .. } => {}
            Step::Gather { to, cut: at } => {
                let output =
                    if to == 2 { self.path(to) } else { self.path(to).join("all.journal") };
                self.read(place)?.append_to(&output)?;
                at.into_iter().for_each(|at| cut(&output, 0, at));
            }
            Step::Flip { file: which, byte, bit } => {
                spoil(file(&which)?, byte, 1, |byte| byte ^ 1 << bit)
            }
            Step::Zero { file: which, byte, bytes } => spoil(file(&which)?, byte, bytes, |_| 0),
        }
        Ok(())
    }
}

/// Shortens a file to at least the length `least`.
fn cut(path: &Path, least: u64, at: Pick) {
    let bytes = fs::read(path).unwrap();
    fs::write(path, &bytes[..least as usize + at.index(bytes.len() + 1 - least as usize)]).unwrap();
}

fn spoil(path: &Path, at: Pick, many: usize, change: impl Fn(u8) -> u8) {
    let mut bytes = fs::read(path).unwrap();
    let start = at.index(bytes.len().max(1));
    bytes.iter_mut().skip(start).take(many).for_each(|byte| *byte = change(*byte));
    fs::write(path, bytes).unwrap();
}

/// What the files of one place show.
#[derive(Default)]
struct Seen {
    /// The words of each sound line.
    lines: BTreeSet<Vec<String>>,
    /// Each line that is not sound, and is not and never was a torn last one.
    damaged: BTreeSet<Vec<u8>>,
}

/// A record: its chunk, whether it is right, its run, and whether it is an audit's.
type Said<'a> = (u64, bool, &'a str, bool);

impl Seen {
    fn in_files(files: &[PathBuf]) -> Self {
        let (mut seen, header) =
            (Self::default(), "queens-journal 2 n=7 plan=backtrack/1 chunks=15");
        for bytes in files.iter().map(|file| fs::read(file).unwrap()) {
            for line in bytes.split_inclusive(|&byte| byte == b'\n') {
                let text = String::from_utf8_lossy(line);
                let (body, checksum) = text.trim_end().rsplit_once(' ').unwrap_or_default();
                let sealed =
                    if body == header { body.to_owned() } else { format!("{header}\n{body}") };
                if checksum == format!("{:08x}", crc32fast::hash(sealed.as_bytes())) {
                    seen.lines.insert(body.split(' ').map(str::to_owned).collect());
                } else if text.ends_with('\n') && !text.contains("#torn") && !text.trim().is_empty()
                {
                    seen.damaged.insert(line.to_vec());
                }
            }
        }
        seen
    }

    fn records(&self) -> Vec<Said<'_>> {
        let plan = PlanId::whole_board(N, crate::parts::PlanVersion::Backtrack1).plan();
        let said = self.lines.iter().filter_map(|words| {
            let at = usize::from(words[0] == "audit");
            let chunk = words.get(at)?.parse().ok()?;
            let right = plan.recheck(Chunk(chunk), &Default::default()).unwrap();
            Some((chunk, words[at + 1] == right.to_string(), &*words[at + 4], at == 1))
        });
        said.collect()
    }

    fn host(&self, run: &str) -> Option<&str> {
        let described = self.lines.iter().find(|words| words[0] == "run" && words[1] == run)?;
        described.iter().find_map(|word| word.strip_prefix("host="))
    }

    /// Whether the two codes agree on a wrong value that no two hosts have outvoted. The records of a sound host
    /// that has outvoted a faulty one look just the same.
    fn has_error_in_both_codes(&self) -> bool {
        let records = self.records();
        (0..15).any(|chunk| {
            let of_chunk = |is_right: bool| {
                records.iter().filter(move |record| (record.0, record.1) == (chunk, is_right))
            };
            let codes: BTreeSet<bool> = of_chunk(false).map(|record| record.3).collect();
            let hosts: BTreeSet<&str> =
                of_chunk(true).filter_map(|record| self.host(record.2)).collect();
            codes.len() == 2 && hosts.len() < 2
        })
    }

    /// Whether some chunk has a wrong value against which nothing speaks: no other value, no drop, and no
    /// other record of its host that two independent values have outvoted.
    fn has_unchallenged_error(&self) -> bool {
        let records = self.records();
        let mut turns = BTreeMap::new();
        for words in self.lines.iter().filter(|words| words[0].ends_with("drop")) {
            let turn = turns.entry((&*words[1], &*words[2])).or_insert(0);
            *turn = words[3].parse::<u32>().unwrap().max(*turn);
        }
        let is_dropped = |(chunk, _, run, _): Said<'_>| {
            turns.iter().any(|(&(named, what), turn)| {
                let is_same_host = self.host(run).is_some() && self.host(run) == self.host(named);
                turn % 2 == 1
                    && (what == "host" && is_same_host
                        || named == run && (what == "host" || what == chunk.to_string()))
            })
        };
        let right = |chunk: u64| records.iter().filter(move |record| record.0 == chunk && record.1);
        let are_apart = |a: &Said<'_>, b: &Said<'_>| {
            self.host(a.2).zip(self.host(b.2)).is_some_and(|(a, b)| a != b)
        };
        let is_outvoted = |&&(chunk, is_right, ..): &&Said<'_>| {
            !is_right && right(chunk).any(|a| right(chunk).any(|b| a.3 != b.3 || are_apart(a, b)))
        };
        let outvoted: Vec<_> =
            records.iter().filter(is_outvoted).map(|record| self.host(record.2)).collect();
        records.iter().any(|&record| {
            !record.1
                && right(record.0).next().is_none()
                && !is_dropped(record)
                && !outvoted.contains(&self.host(record.2))
        })
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn no_history_gives_a_wrong_total_against_the_evidence_and_one_command_ends_every_history_right(
        errors in prop::sample::select(vec![[8, 0], [8, 0], [8, 16], [0, 8], [8, 8]]),
        time in prop::sample::select(vec![Duration::from_secs(1), Duration::from_secs(1000)]),
        steps in prop::collection::vec((0..PLACES.len(), step()), 1..24),
    ) {
        let mut world = World { root: tempfile::tempdir().unwrap(), errors, time, steps: 0, passing_errors: Arc::default() };
        ["a", "b", "c"].iter().for_each(|folder| fs::create_dir(world.root.path().join(folder)).unwrap());
        for (place, step) in &steps {
            let before = Seen::in_files(&world.files(*place));
            let _ = world.take(*place, step);
            let after = Seen::in_files(&world.files(*place));
            match step {
                Step::Flip { .. } | Step::Zero { .. } if after.damaged.is_subset(&before.damaged) => {}
                Step::Flip { .. } | Step::Zero { .. } => prop_assert_eq!(world.total(*place), None, "damage is passed over"),
                Step::Gather { cut: Some(_), .. } => {}
                _ => prop_assert!(after.lines.is_superset(&before.lines), "a command has lost a line"),
            }
            for place in (0..PLACES.len()).filter(|&place| world.total(place).is_some_and(|total| total != TOTAL)) {
                let seen = Seen::in_files(&world.files(place));
                prop_assert!(seen.has_unchallenged_error() || seen.has_error_in_both_codes(), "the total in {} is wrong", PLACES[place]);
            }
        }
        for place in (0..PLACES.len()).filter(|&place| !world.files(place).is_empty()) {
            // A lone journal that has lost its header goes on as a file of its folder.
            let path = Some(world.path(place)).filter(|_| world.read(place).is_ok());
            let path = path.unwrap_or(world.root.path().join(&PLACES[place][..1]));
            let on = |host: &str| count(N, &world.options(host).checkpoint(Checkpoint::new(&path).again(true)));
            let count = match on("new") {
                Err(Error::Disagreement { .. }) if errors == [8, 8] => on("third"),
                count => count,
            };
            prop_assert_eq!(count.map(|count| count.solutions).map_err(|error| error.to_string()), Ok(TOTAL), "in {:?}", path);
            let read = Journals::read([&path], &ReadOptions::new()).and_then(|journals| journals.count(&Options::new()));
            prop_assert_eq!(read.unwrap().solutions, TOTAL);
        }
    }
}
