//! Finds the disputes and the damage that block a total.

use super::collection::Records;
use crate::base::{Error, JournalProblem, RunId};
use crate::journal::damage::{Damage, Loss};

impl Records {
    /// Fails if a chunk is disputed, or if the values are too large to be added up.
    pub(crate) fn check(&self) -> Result<(), Error> {
        if let Some(chunk) = self.disputed().next() {
            let mut records = chunk.with_paths();
            let (first, first_path) = records.next().expect("a chunk has a record");
            let (second, second_path) = records
                .find(|(other, _)| other.value != first.value)
                .expect("a disputed chunk has two values");
            return Err(Error::Disagreement {
                chunk: first.chunk.0,
                values: [first.value, second.value],
                paths: Box::new([first_path.to_owned(), second_path.to_owned()]),
                runs: Box::new([self.run_or_id(first.run), self.run_or_id(second.run)]),
                chunks: self.disputed().map(|chunk| chunk.first().chunk.0).collect(),
            });
        }
        // Half of the range of a `u128` is left for the chunks that are still to be computed.
        let mut room = u128::MAX / 2;
        for chunk in self.all_chunks() {
            let Some(rest) = room.checked_sub(chunk.first().value) else {
                let (_, path) = chunk.with_paths().next().expect("a chunk has a record");
                return Err(JournalProblem::Overflow.at(path));
            };
            room = rest;
        }
        Ok(())
    }

    /// Returns the damaged lines that block the total, because no count has yet recomputed what
    /// they may have held.
    pub(crate) fn open_damage(&self) -> impl Iterator<Item = &Damage> {
        self.damage.iter().filter(|damage| {
            !damage.torn
                && !self.cleared.contains(&damage.fingerprint)
                && !self.is_recomputed_by_old_release(damage.loss)
        })
    }

    /// Returns whether `loss` is a record whose value a trusted record of a release up to 0.2.0
    /// also gives. Those releases wrote no `cleared` lines, so such a record stands for one.
    fn is_recomputed_by_old_release(&self, loss: Loss) -> bool {
        let Loss::Record(chunk, value) = loss else { return false };
        let Some(records) = self.get(None, chunk) else { return false };
        let is_old = |run: RunId| {
            let release = self.run(run).release.as_deref().unwrap_or_default();
            run == RunId::FORMAT_1 || release.starts_with("0.1.") || release.starts_with("0.2.")
        };
        records
            .agreeing()
            .any(|record| record.value == value && is_old(record.run) && self.is_trusted(&record))
    }
}
