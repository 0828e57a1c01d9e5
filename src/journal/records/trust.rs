//! Which value wins a dispute, and whose records count.
//!
//! Every reader works this out afresh from the records, so no copy or cut can part a verdict from its grounds.

use std::collections::{BTreeMap, BTreeSet};

use super::{ChunkRecords, Records};
use crate::base::{Run, RunId, Symmetry};
use crate::count::Chunk;
use crate::journal::line::{Extent, Record};

/// A record, with the run that computed it.
pub(crate) type Witness<'a> = (Record, &'a Run);

/// A host or a GPU that has been outvoted, or a host that has been dropped.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    /// One of its runs.
    pub(crate) run: Run,
    /// Whether only other hardware can confirm its records. Otherwise the fault may have passed: its own host has
    /// outvoted each wrong value, and it has got no chunk wrong twice.
    pub(crate) is_lasting: bool,
    /// The chunks that it has got wrong.
    pub(crate) chunks: BTreeSet<(Option<Symmetry>, Chunk)>,
    /// The runs that have got one of those right, and so do not have the fault.
    retested: BTreeSet<RunId>,
}

/// What a record is worth, the most first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Weight {
    /// It counts by itself.
    Whole,
    /// It counts beside any other run's.
    Half,
    /// It counts for nothing until another has confirmed it.
    Nothing,
}

/// What follows from the records that disagree, and from the drops.
#[derive(Debug, Default)]
pub(super) struct Trust {
    /// For each chunk whose records disagree, by its key, the value that has won if any has.
    pub(super) rulings: BTreeMap<u64, Option<u128>>,
    pub(super) faults: Vec<Fault>,
    /// For each run of a GPU that no CPU has checked, one of its chunks. That is not done until a CPU computes it,
    /// so no total rests on such a run, however its call ended.
    pub(super) owed_checks: BTreeSet<Chunk>,
}

impl Trust {
    pub(super) fn of(records: &Records) -> Self {
        let mut trust = Self { owed_checks: owed_checks(records), ..Self::default() };
        for chunk in records.all_chunks().filter(|chunk| chunk.is_contested()) {
            let witnesses = chunk.witnesses();
            let winner = ruling(&witnesses).map(|[(record, _), _]| record.value);
            trust.rulings.insert(chunk.key(), winner);
            let Some(winner) = winner else { continue };
            let (right, wrong): (Vec<_>, Vec<_>) =
                witnesses.into_iter().partition(|(record, _)| record.value == winner);
            for (record, run) in wrong {
                let own: Vec<Witness<'_>> =
                    right.iter().copied().filter(|(_, other)| run.has_host_of(other)).collect();
                let fault = trust.fault_of(run);
                let is_repeated = !fault.chunks.insert((record.symmetry, record.chunk));
                fault.is_lasting |= is_repeated || ruling(&own).is_none();
                fault.retested.extend(own.iter().map(|(_, run)| run.id));
            }
        }
        for scope in records.drops_in_force().filter(|scope| scope.extent == Extent::Host) {
            let host = Run { gpu: None, device: None, ..records.run(scope.run).clone() };
            trust.fault_of(&host).is_lasting = true;
        }
        // Release 0.2.0 hid what it dropped, and called a host faulty if others had outvoted a run that was dropped whole.
        for wrong in records.hidden().filter(|record| records.is_dropped_whole(record.run)) {
            let run = records.run(wrong.run);
            let mut others = records
                .get(wrong.symmetry, wrong.chunk)
                .map_or(Vec::new(), ChunkRecords::witnesses);
            others.retain(|(record, other)| {
                record.value != wrong.value && other.is_other_witness(run)
            });
            if ruling(&others).is_some() {
                trust.fault_of(run).is_lasting = true;
            }
        }
        trust
    }

    /// The fault of the hardware of `run`, which is added if it is new.
    fn fault_of(&mut self, run: &Run) -> &mut Fault {
        let known = self.faults.iter().position(|fault| fault.run.has_hardware_of(run));
        let at = known.unwrap_or(self.faults.len());
        if known.is_none() {
            let (chunks, retested) = (BTreeSet::new(), BTreeSet::new());
            self.faults.push(Fault { run: run.clone(), is_lasting: false, chunks, retested });
        }
        &mut self.faults[at]
    }

    /// What a `record` of this `run` is worth, as far as the faults go.
    pub(super) fn weight(&self, record: &Record, run: &Run) -> Weight {
        let weight = |fault: &Fault| {
            let needs_retest = fault.run.has_hardware_of(run)
                && fault.chunks.iter().any(|&(symmetry, _)| symmetry == record.symmetry);
            match fault.is_lasting || needs_retest && !fault.retested.contains(&run.id) {
                true => Weight::Nothing,
                false => Weight::Half,
            }
        };
        let faults = self.faults.iter().filter(|fault| fault.run.casts_doubt_on(run));
        faults.map(weight).max().unwrap_or(Weight::Whole)
    }
}

fn owed_checks(records: &Records) -> BTreeSet<Chunk> {
    let gpu_runs = records.described_runs().filter(|run| run.gpu.is_some());
    let mut unchecked: BTreeSet<RunId> = gpu_runs.map(|run| run.id).collect();
    for chunk in records.recorded(None) {
        if unchecked.is_empty() {
            break;
        }
        if chunk.iter().any(|record| !records.is_on_gpu(record.run)) {
            chunk.iter().for_each(|record| _ = unchecked.remove(&record.run));
        }
    }
    let (mut uncovered, mut owed) = (unchecked.clone(), BTreeSet::new());
    for chunk in records.recorded(None).take_while(|_| !unchecked.is_empty()) {
        // A chunk that a checked run has too does not rest on the others.
        if chunk.iter().all(|record| unchecked.contains(&record.run)) {
            for record in chunk.iter() {
                owed.extend(uncovered.remove(&record.run).then_some(record.chunk));
            }
        }
    }
    owed
}

/// Two independent `witnesses` of one chunk whose value outvotes every other, if any does. Where several values
/// have two, the one with the most hosts wins.
pub(crate) fn ruling<'a>(witnesses: &[Witness<'a>]) -> Option<[Witness<'a>; 2]> {
    let mut sides: Vec<(usize, [Witness<'a>; 2])> = Vec::new();
    for (at, &second) in witnesses.iter().enumerate() {
        let is_new = sides.iter().all(|(_, [(known, _), _])| known.value != second.0.value);
        if is_new
            && let Some(&first) =
                witnesses[..at].iter().find(|&&first| are_independent(first, second))
        {
            sides.push((hosts_for(witnesses, second.0.value), [first, second]));
        }
    }
    sides.sort_by_key(|&(hosts, _)| hosts);
    let (hosts, pair) = sides.pop()?;
    sides.last().is_none_or(|&(next, _)| next < hosts).then_some(pair)
}

/// How many hosts that are known to differ give `value`. A host's GPUs add none, since its CPU prepares their work.
pub(super) fn hosts_for(witnesses: &[Witness<'_>], value: u128) -> usize {
    let mut runs: Vec<&Run> =
        witnesses.iter().filter(|(record, _)| record.value == value).map(|&(_, run)| run).collect();
    runs.sort_by_key(|run| run.host_or_alias().is_none());
    let mut hosts: Vec<&Run> = Vec::new();
    for run in runs {
        if hosts.iter().all(|host| host.is_apart_from(run)) {
            hosts.push(run);
        }
    }
    hosts.len()
}

/// Whether two records agree, and are by the reference code and the optimised code, by two hosts, or by a CPU and
/// a GPU. Two GPUs are not independent, since one compiler may have built the kernels of both.
fn are_independent((a, run_a): Witness<'_>, (b, run_b): Witness<'_>) -> bool {
    let has_cpu = run_a.gpu.is_none() || run_b.gpu.is_none();
    a.value == b.value
        && a.run != b.run
        && has_cpu
        && (a.is_audit != b.is_audit || run_a.is_other_witness(run_b))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each word is a record of its own run: the value, `r` or `o` for the reference or the optimised code or
    /// else a GPU's digit, and the host.
    fn winner(words: &str) -> Option<u128> {
        let witness = |(at, word): (usize, &str)| {
            let run = RunId::from_bits((at as u64 + 1) << 32);
            let (value, is_audit) = (word[..1].parse().unwrap(), &word[1..2] == "r");
            let device = word[1..2].parse::<u8>().ok().map(|number| number.to_string());
            let record = Record {
                symmetry: None,
                chunk: Chunk(0),
                value,
                cpu_micros: 0,
                wall_micros: 0,
                run,
                is_audit,
            };
            let host = (word.len() > 2).then(|| word[2..].to_owned());
            (
                record,
                Run {
                    host,
                    gpu: device.clone(),
                    device,
                    started: Some(String::new()),
                    ..Run::undescribed(run)
                },
            )
        };
        let owned: Vec<(Record, Run)> = words.split(' ').enumerate().map(witness).collect();
        let witnesses: Vec<Witness<'_>> =
            owned.iter().map(|(record, run)| (*record, run)).collect();
        ruling(&witnesses).map(|[(record, _), _]| record.value)
    }

    #[test]
    fn only_independent_records_outvote() {
        let open = "1oa 2rb, 1oa 2ob 2oB 2ob, 1oa 2rb 2rb, 1oa 2o 2o, 1oa 1ra 2ob 2rb 2ob 2rb, 1oa 1ob 2oc 2od, \
                    1oa 20a, 1oa 10a 11a 2ob 2rb, 1oa 20a 21a 20b, 1oa 1ra 2oa 2ra 2ra";
        for words in open.split(", ") {
            assert_eq!(winner(words), None, "{words}");
        }
        let settled = "1oa 2ob 2rb, 1ra 2ob 2oc, 1oa 1ra 1oa 2ob 2oc, 1o 2o 2r, 10a 2oa 2ra, 10a 11a 10b 2oa 2ra, \
                       1oa 20a 2ra, 10a 21a 2oa, 10 2o 2r";
        for words in settled.split(", ") {
            assert_eq!(winner(words), Some(2), "{words}");
        }
    }
}
