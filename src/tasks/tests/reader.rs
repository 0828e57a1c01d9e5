//! A reader of journals for the tests alone, which knows only the format and the right values.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use super::N;
use crate::count::{Chunk, PlanId};

/// What the files of one place hold, according to this test's own reader.
#[derive(Default)]
pub(super) struct Seen {
    /// The tokens of each sound line.
    pub(super) lines: BTreeSet<Vec<String>>,
    /// Each damaged line. A line that is or once was a torn last line is not damaged.
    pub(super) damaged: BTreeSet<Vec<u8>>,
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
    pub(super) fn in_files(files: &[PathBuf]) -> Self {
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
    pub(super) fn has_error_in_both_implementations(&self) -> bool {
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
    pub(super) fn has_unchallenged_error(&self) -> bool {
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
