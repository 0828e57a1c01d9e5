//! The hardware that is distrusted, and how far each record is trusted as a result.

use std::collections::{BTreeMap, BTreeSet};

use super::votes::{Witness, winning_pair};
use crate::base::{Run, RunId, Symmetry};
use crate::count::Chunk;
use crate::journal::line::Record;

/// Faulty hardware: a host or a GPU that has been outvoted, or a host that has been dropped.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    /// A run on the faulty hardware, which identifies that hardware.
    pub(crate) run: Run,
    /// Whether only other hardware can confirm this hardware's records. Otherwise the fault may
    /// have been transient: the same host has outvoted each wrong value, and no chunk has been
    /// wrong twice.
    pub(crate) is_lasting: bool,
    /// The chunks that the hardware has computed wrongly.
    pub(crate) chunks: BTreeSet<(Option<Symmetry>, Chunk)>,
    /// The runs on the same host that have computed one of `chunks` correctly, and so have shown
    /// that they do not have the fault.
    retested: BTreeSet<RunId>,
}

/// How far a record is trusted. More trusted levels sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum TrustLevel {
    /// The record establishes its chunk's value by itself.
    Trusted,
    /// The record establishes its chunk's value once any other run agrees with it.
    NeedsConfirmation,
    /// The record cannot establish its chunk's value, but it can confirm a more trusted record.
    Distrusted,
}

/// The conclusions that follow from the records that disagree, and from the drops.
#[derive(Debug, Default)]
pub(super) struct Trust {
    /// For the key of each chunk whose records disagree, the value that has won, if any has.
    pub(super) winners: BTreeMap<u64, Option<u128>>,
    pub(super) faults: Vec<Fault>,
    /// One chunk of each GPU run that no CPU has checked. Such a chunk is not done until a CPU has
    /// computed it, so no total depends on an unchecked run, however its process ended.
    pub(super) owed_checks: BTreeSet<Chunk>,
}

impl Trust {
    /// Decides the chunk with this `key`, whose `witnesses` disagree. If a value wins, the hardware
    /// that gave any other value is faulty.
    pub(super) fn add_contested(&mut self, key: u64, witnesses: Vec<Witness<'_>>) {
        let winner = winning_pair(&witnesses).map(|[(record, _), _]| record.value);
        self.winners.insert(key, winner);
        let Some(winner) = winner else { return };
        let (right, wrong): (Vec<_>, Vec<_>) =
            witnesses.into_iter().partition(|(record, _)| record.value == winner);
        for (record, run) in wrong {
            let right_on_same_host: Vec<Witness<'_>> =
                right.iter().copied().filter(|(_, other)| run.has_host_of(other)).collect();
            let fault = self.fault_of(run);
            let is_repeated = !fault.chunks.insert((record.symmetry, record.chunk));
            fault.is_lasting |= is_repeated || winning_pair(&right_on_same_host).is_none();
            fault.retested.extend(right_on_same_host.iter().map(|(_, run)| run.id));
        }
    }

    /// Returns the fault of the hardware that `run` used, and first adds one if there is none.
    pub(super) fn fault_of(&mut self, run: &Run) -> &mut Fault {
        if let Some(at) = self.faults.iter().position(|fault| fault.run.has_hardware_of(run)) {
            return &mut self.faults[at];
        }
        self.faults.push(Fault {
            run: run.clone(),
            is_lasting: false,
            chunks: BTreeSet::new(),
            retested: BTreeSet::new(),
        });
        self.faults.last_mut().expect("a fault has just been added")
    }

    /// Returns how far the faults allow a `record` of this `run` to be trusted.
    pub(super) fn level(&self, record: &Record, run: &Run) -> TrustLevel {
        let level = |fault: &Fault| {
            let needs_retest = fault.run.has_hardware_of(run)
                && fault.chunks.iter().any(|&(symmetry, _)| symmetry == record.symmetry)
                && !fault.retested.contains(&run.id);
            if fault.is_lasting || needs_retest {
                TrustLevel::Distrusted
            } else {
                TrustLevel::NeedsConfirmation
            }
        };
        let faults = self.faults.iter().filter(|fault| fault.run.casts_doubt_on(run));
        faults.map(level).max().unwrap_or(TrustLevel::Trusted)
    }
}
