//! All that the journals and an audit's log say of one chunk.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::WrongChunk;
use crate::base::RunId;
use crate::count::Chunk;
use crate::journal::{Line, Record, Records, Witness, others_against, ruling};
use crate::tasks::Journals;

/// The records of one chunk that nobody has dropped, each once.
pub(super) struct Hearing {
    pub(super) chunk: Chunk,
    witnesses: Vec<Witness>,
    /// For each of those, a journal that has it.
    paths: Vec<PathBuf>,
    /// Those that this audit has computed.
    fresh: Vec<usize>,
    /// Whether the log has a value by the plain code. The journals under audit are not believed on that.
    is_logged: bool,
}

impl Hearing {
    /// `earlier` has the runs that the `log` had before this audit.
    pub(super) fn of(
        journals: &Journals,
        log: &Records,
        earlier: &BTreeSet<RunId>,
        chunk: Chunk,
    ) -> Self {
        let mut hearing = Self {
            chunk,
            witnesses: Vec::new(),
            paths: Vec::new(),
            fresh: Vec::new(),
            is_logged: false,
        };
        let is_used =
            |record: &Record| !journals.records.is_dropped(record) && !log.is_dropped(record);
        for (records, is_log) in [(&journals.records, false), (log, true)] {
            let found = records
                .get(journals.id.symmetry, chunk)
                .into_iter()
                .flat_map(|records| records.with_paths());
            for (record, path) in found.filter(|(record, _)| is_used(record)) {
                hearing.is_logged |= is_log && record.is_audit;
                if hearing.witnesses.iter().all(|(known, _)| !known.is_copy_of(&record)) {
                    let is_fresh = is_log
                        && !earlier.contains(&record.run)
                        && log.described(record.run).is_some();
                    hearing.fresh.extend(is_fresh.then_some(hearing.witnesses.len()));
                    hearing.witnesses.push((record, records.run(record.run)));
                    hearing.paths.push(path.to_owned());
                }
            }
        }
        hearing
    }

    pub(super) fn is_disputed(&self) -> bool {
        self.witnesses.iter().any(|(record, _)| record.value != self.witnesses[0].0.value)
    }

    /// Whether the plain code has had its say.
    pub(super) fn is_checked(&self) -> bool {
        if self.is_disputed() { !self.fresh.is_empty() } else { self.is_logged }
    }

    /// Whether the plain code's fresh value has left a dispute open.
    pub(super) fn needs_tuned_code(&self) -> bool {
        self.is_disputed() && self.is_checked() && self.wrong().is_none()
    }

    /// The records that two independent others overrule. `None` while no side has that.
    pub(super) fn wrong(&self) -> Option<Vec<WrongChunk>> {
        let pair = ruling(&self.witnesses)?;
        let right = self.witnesses[pair[0]].0.value;
        // What one host has said twice is no verdict on a value that the plain code has just found.
        let [first, second] = pair.map(|at| &self.witnesses[at].1);
        let is_backed = self.fresh.iter().any(|&at| self.witnesses[at].0.value == right);
        if !is_backed && !first.is_apart_from(second) {
            return None;
        }
        let wrong =
            self.witnesses.iter().zip(&self.paths).filter(|((record, _), _)| record.value != right);
        let wrong = wrong.map(|((record, run), path)| WrongChunk {
            chunk: self.chunk.0,
            recorded: record.value,
            recomputed: right,
            path: path.clone(),
            run: run.clone(),
            witnesses: others_against(&self.witnesses, right, run)
                .unwrap_or([first.clone(), second.clone()]),
        });
        Some(wrong.collect())
    }

    /// Adds to `lines` the records that this audit has computed, and their runs if those are not there.
    pub(super) fn add_fresh_lines(&self, lines: &mut Vec<Line>) {
        for (record, run) in self.fresh.iter().map(|&at| &self.witnesses[at]) {
            let run = Line::Run(Box::new(run.clone()));
            if !lines.iter().take(2).any(|line| *line == run) {
                lines.insert(0, run);
            }
            lines.push(Line::Record(*record));
        }
    }
}
