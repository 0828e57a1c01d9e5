//! What the damaged lines of one journal may have said against its sound ones.
//!
//! A lost record only costs its chunk. A lost drop, or a lost record that disagreed with another, could
//! leave a wrong value standing, so whatever it may have been about is put in doubt.

use std::collections::{BTreeMap, BTreeSet};

use super::header::number;
use super::line::{Line, Scope};
use crate::base::RunId;
use crate::count::Chunk;

/// A record has at least this many words, and a drop fewer.
const RECORD_WORDS: usize = 5;

/// Follows a journal line by line.
#[derive(Default)]
pub(super) struct Doubts {
    /// The runs so far. A drop always comes after its run's description or records.
    runs: BTreeSet<RunId>,
    /// The call of each run that is a GPU's.
    calls: BTreeMap<RunId, RunId>,
    /// The call that wrote the last sound line, if that is a record or a mark.
    at_work: Option<RunId>,
    /// The runs that the damaged lines since then may have dropped.
    pending: BTreeSet<RunId>,
    found: Vec<Line>,
}

impl Doubts {
    /// Takes a sound line.
    pub(super) fn pass(&mut self, line: &Line) {
        let writer = match line {
            Line::Record(record) => Some(record.run),
            Line::Mark(run, _) => Some(*run),
            _ => None,
        };
        let at_work = writer.map(|run| self.calls.get(&run).copied().unwrap_or(run));
        if at_work.is_some() && at_work == self.at_work {
            // Nothing else writes to a journal between two lines of one call.
            self.pending.clear();
            return;
        }
        self.close();
        self.at_work = at_work;
        self.runs.extend(writer);
        if let Line::Run(run) = line {
            self.runs.insert(run.id);
            self.calls.extend(run.beside.map(|call| (run.id, call)));
        }
    }

    /// Takes a damaged line, which is `torn` if the file ends within it.
    pub(super) fn damage(&mut self, text: &[u8], torn: bool) {
        let text = String::from_utf8_lossy(text);
        let words: Vec<&str> = text.split(' ').collect();
        let record = words.strip_prefix(&["audit"]).unwrap_or(&words);
        let names_drop = ["drop", "redo", "doubt"].iter().any(|word| text.contains(word));
        if torn && !names_drop {
            return;
        }
        if record.len() >= RECORD_WORDS {
            self.found.extend(
                number(record[0]).map(|chunk| Line::Trace(Chunk(chunk), number(record[1]))),
            );
        }
        if names_drop || (words.len() < RECORD_WORDS && words[0] != "shard") {
            let named = words
                .iter()
                .filter_map(|word| word.parse().ok())
                .find(|run| self.runs.contains(run));
            match named {
                Some(run) => drop(self.pending.insert(run)),
                None => self.pending.clone_from(&self.runs),
            }
        }
    }

    fn close(&mut self) {
        let doubts = std::mem::take(&mut self.pending).into_iter();
        self.found.extend(doubts.map(|run| Line::Doubt(Scope { run, chunk: None })));
    }

    /// The lines that stand in for the damaged ones.
    pub(super) fn into_lines(mut self) -> Vec<Line> {
        self.close();
        self.found
    }
}
