//! Random histories of one count, in which hosts are faulty, runs are killed and files are damaged.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use proptest::prelude::*;

use super::N;
use crate::base::{Error, Shard};
use crate::run::tests::Host;
use crate::run::{Checkpoint, Options};
use crate::tasks::{Journals, Part, ReadOptions, Selection, Suspect, count_part};

/// The checkpoints of a history: two folders, and one journal that has a folder to itself.
pub(super) const PLACES: [&str; 3] = ["a/", "b/", "c/one.journal"];
/// The hosts of a history. Only the first two compute correctly.
const HOSTS: [&str; 4] = ["good", "other", "bad", "flaky"];

/// A random index into a list whose length is not known in advance.
pub(super) type Pick = prop::sample::Index;

/// One event of a history.
#[derive(Clone, Debug)]
pub(super) enum Step {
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

pub(super) fn step() -> impl Strategy<Value = Step> {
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
pub(super) struct World {
    root: tempfile::TempDir,
    /// What the host `bad` adds to every third chunk, in the optimised kernels and in the reference
    /// implementation.
    pub(super) errors: [u128; 2],
    /// The time that is recorded for each chunk. After damage, a quick count confirms every chunk
    /// without being asked, and a long count does not.
    time: Duration,
    /// The number of steps that have been taken.
    steps: u64,
    /// The number of errors that the host `flaky` has made.
    flaky_errors: Arc<AtomicU64>,
}

impl World {
    /// Creates an empty folder for each place.
    pub(super) fn new(errors: [u128; 2], time: Duration) -> Self {
        let root = tempfile::tempdir().unwrap();
        let world = Self { root, errors, time, steps: 0, flaky_errors: Arc::default() };
        for place in 0..PLACES.len() {
            fs::create_dir(world.folder(place)).unwrap();
        }
        world
    }

    pub(super) fn path(&self, place: usize) -> PathBuf {
        self.root.path().join(PLACES[place])
    }

    pub(super) fn folder(&self, place: usize) -> PathBuf {
        self.root.path().join(&PLACES[place][..1])
    }

    /// Lists the files in the folder of `place`, the oldest first.
    pub(super) fn files(&self, place: usize) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.folder(place)).unwrap();
        let mut files: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
        // The names are random, so only the order of creation makes a history reproducible.
        files.sort_by_key(|path| {
            (path.metadata().unwrap().created().ok(), path.metadata().unwrap().len())
        });
        files
    }

    /// Returns options that make a library call behave as this `host`.
    pub(super) fn options(&self, host: &str) -> Options {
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

    pub(super) fn read(&self, place: usize) -> Result<Journals, Error> {
        Journals::read_disputed([self.path(place)], &ReadOptions::new())
    }

    pub(super) fn total(&self, place: usize) -> Option<u128> {
        self.read(place)
            .and_then(|journals| journals.count(&Options::new()))
            .ok()
            .map(|count| count.solutions)
    }

    /// Takes one step. A library call may fail in many ways here, so only the files are judged.
    pub(super) fn take_step(&mut self, place: usize, step: &Step) -> Result<(), Error> {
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
