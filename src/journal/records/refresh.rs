//! Derives the winners of disputes and the distrusted hardware from the records.
//!
//! Every reader derives these afresh and no journal stores them, so copying or truncating a file
//! cannot separate a conclusion from the records that support it.

use std::collections::BTreeSet;

use super::chunk::ChunkRecords;
use super::collection::Records;
use super::trust::Trust;
use super::votes::winning_pair;
use crate::base::{Run, RunId};
use crate::count::Chunk;
use crate::journal::line::{DropState, Extent, Record, Scope};

impl Records {
    /// Brings the answers of all queries up to date with the lines that have been added.
    pub(crate) fn settle(&mut self) {
        self.store.merge_all();
        if self.drops.values().any(DropState::hides_records) {
            let hides = |scope: &Scope| self.drops.get(scope).is_some_and(DropState::hides_records);
            self.store.hide(|record| Scope::containing(record).iter().any(hides));
        }
        self.trust = self.derive_trust();
    }

    fn derive_trust(&self) -> Trust {
        let mut trust = Trust { owed_checks: self.find_owed_checks(), ..Trust::default() };
        for chunk in self.all_chunks().filter(|chunk| chunk.is_contested()) {
            trust.add_contested(chunk.key(), chunk.witnesses());
        }
        for (scope, state) in &self.drops {
            if scope.extent == Extent::Host && state.is_in_force() {
                let host = Run { gpu: None, device: None, ..self.run(scope.run).clone() };
                trust.fault_of(&host).is_lasting = true;
            }
        }
        // Release 0.2.0 hid the records that it dropped. It distrusted a host if other hosts had
        // outvoted one of its runs and that whole run was dropped.
        for record in self.hidden() {
            if self.is_run_dropped(record.run) && self.is_outvoted_by_other_hardware(&record) {
                trust.fault_of(self.run(record.run)).is_lasting = true;
            }
        }
        trust
    }

    /// Returns whether the records of other hardware outvote the `hidden` record.
    fn is_outvoted_by_other_hardware(&self, hidden: &Record) -> bool {
        let run = self.run(hidden.run);
        let chunk = self.get(hidden.symmetry, hidden.chunk);
        let mut others = chunk.map_or(Vec::new(), ChunkRecords::witnesses);
        others
            .retain(|(record, other)| record.value != hidden.value && other.is_other_witness(run));
        winning_pair(&others).is_some()
    }

    /// Chooses a chunk for a CPU to compute from each unchecked GPU run. A GPU run is checked once
    /// a CPU has computed any one of its chunks.
    fn find_owed_checks(&self) -> BTreeSet<Chunk> {
        let gpu_runs = self.described_runs().filter(|run| run.gpu.is_some());
        let mut unchecked: BTreeSet<RunId> = gpu_runs.map(|run| run.id).collect();
        for chunk in self.recorded(None) {
            if unchecked.is_empty() {
                return BTreeSet::new();
            }
            if chunk.iter().any(|record| !self.is_on_gpu(record.run)) {
                for record in chunk.iter() {
                    unchecked.remove(&record.run);
                }
            }
        }
        let mut without_chunk = unchecked.clone();
        let mut chosen = BTreeSet::new();
        for chunk in self.recorded(None) {
            // If a checked run has also computed a chunk, its value needs no unchecked run.
            if chunk.iter().all(|record| unchecked.contains(&record.run)) {
                for record in chunk.iter() {
                    if without_chunk.remove(&record.run) {
                        chosen.insert(record.chunk);
                    }
                }
            }
        }
        chosen
    }
}
