//! Deciding from the records what a call must compute next.
//!
//! The agenda depends on the records alone, and is worked out afresh whenever they change. So a run
//! treats a dispute or a distrusted host in the same way whether it found the problem at its start,
//! read it from another run, or caused it itself.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::dispatch::Processor;
use super::round_runs::RoundRuns;
use super::schedule::{Sequence, gaps_around};
use crate::base::{Progress, Run, Shard, Symmetry, Work};
use crate::count::{Chunk, Plan};
use crate::journal::{ChunkRecords, Loss, Record, Records};

/// If a journal's damage could hide a dispute, a count that takes no more CPU time than this
/// confirms every chunk without being asked to.
const QUICK_RECOUNT: Duration = Duration::from_secs(600);

/// What a call has been asked to compute.
pub(crate) struct Assignment {
    pub(crate) work: Work,
    /// The symmetry of the count that the chunks belong to.
    pub(crate) symmetry: Option<Symmetry>,
    /// The chunks to compute.
    pub(crate) sequence: Sequence,
    /// Whether a run that is alone must take the chunks strictly from first to last.
    pub(crate) keeps_order: bool,
    /// The shard that the chunks form, of the count or of an audit's chunks.
    pub(crate) shard: Shard,
    /// The size and the seed of an audit's sample.
    pub(crate) sample: Option<(u64, u64)>,
    /// The journal or folder whose earlier audits an audit accepts as done.
    pub(crate) log: Option<PathBuf>,
    /// Whether to assume that damage has destroyed only the records of the missing chunks.
    pub(crate) accepts_damage: bool,
}

/// The work that is left of an assignment.
pub(super) struct Agenda {
    /// The positions in the sequence that are still to be computed, in order.
    pub(super) gaps: Vec<Range<u64>>,
    /// Chunks that a particular processor must compute before it takes any from the gaps.
    pub(super) urgent: BTreeSet<(Chunk, Processor)>,
    pub(super) progress: Progress,
    /// How many other calls seem to be at work on the same count.
    pub(super) live_calls: usize,
}

impl Agenda {
    /// Counts the positions in the gaps.
    pub(super) fn chunks_in_gaps(&self) -> u64 {
        self.gaps.iter().map(|gap| gap.end - gap.start).sum()
    }

    /// Counts all the jobs that are left, including the urgent ones.
    pub(super) fn jobs(&self) -> u64 {
        self.chunks_in_gaps() + self.urgent.len() as u64
    }
}

/// What a call must do about a chunk that already has records.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    /// The chunk is finished, as far as this call is concerned.
    Met,
    /// The call must compute the chunk.
    Now,
    /// The chunk needs a second run, but only this hardware has computed it so far. Other hardware
    /// would be a better check, so the call computes it only when nothing else is left.
    Last,
    /// The chunk is unfinished, but another ordinary record from this call would not finish it.
    Blocked,
}

impl Assignment {
    /// Creates the assignment of an ordinary count of the chunks in `sequence`.
    pub(crate) fn new(symmetry: Option<Symmetry>, sequence: Sequence) -> Self {
        Self {
            work: Work::Count,
            symmetry,
            sequence,
            keeps_order: false,
            shard: Shard::WHOLE,
            sample: None,
            log: None,
            accepts_damage: false,
        }
    }

    /// Works out what is left for `runs` to do.
    pub(super) fn agenda(&self, plan: &dyn Plan, records: &Records, runs: &RoundRuns) -> Agenda {
        let confirms_all = self.confirms_all(plan, records);
        let damaged = chunks_with_damaged_records(records);
        let mut progress = Progress { chunks_total: self.sequence.len(), ..Progress::default() };
        let mut skipped = Vec::new();
        let mut postponed = Vec::new();
        for chunk in records.recorded(self.symmetry) {
            let number = chunk.first().chunk;
            let must_confirm = confirms_all || damaged.contains(&number);
            for position in self.sequence.positions(number) {
                let need = match self.work {
                    Work::Audit if self.is_audited(chunk, records) => Need::Met,
                    Work::Audit => Need::Now,
                    _ => need_of_count(chunk, must_confirm, plan, records, runs),
                };
                match need {
                    Need::Now => {}
                    Need::Last => postponed.push(position),
                    Need::Blocked => skipped.push(position),
                    Need::Met => {
                        skipped.push(position);
                        chunk.add_to(&mut progress);
                    }
                }
            }
        }
        let has_other_work = (skipped.len() + postponed.len()) as u64 != self.sequence.len();
        if has_other_work {
            skipped.append(&mut postponed);
        }
        skipped.sort_unstable();

        let mut agenda = Agenda {
            gaps: Vec::new(),
            urgent: BTreeSet::new(),
            progress,
            live_calls: live_calls(plan, records),
        };
        if self.work == Work::Audit || !runs.is_barred(Processor::Cpu, records) {
            agenda.gaps = gaps_around(0..self.sequence.len(), &skipped).collect();
        }
        self.add_urgent(&mut agenda, plan, records, runs);
        agenda
    }

    /// Returns whether every chunk must be computed by a second run.
    pub(crate) fn confirms_all(&self, plan: &dyn Plan, records: &Records) -> bool {
        let may_hide_anything =
            records.open_damage().any(|damage| matches!(damage.loss, Loss::Tail | Loss::Unknown));
        self.work == Work::Again
            || (may_hide_anything && !self.accepts_damage && self.is_quick(plan, records))
    }

    /// Returns whether the recorded chunks suggest that the whole count is within [`QUICK_RECOUNT`].
    fn is_quick(&self, plan: &dyn Plan, records: &Records) -> bool {
        let mut seconds = 0.0;
        let mut chunks = 0.0;
        for chunk in records.recorded(self.symmetry) {
            seconds += chunk.first().time().as_secs_f64();
            chunks += 1.0;
        }
        seconds * plan.chunks() as f64 <= QUICK_RECOUNT.as_secs_f64() * chunks
    }

    /// Returns whether this call or its log has audited `chunk`. An audit does not rely on the
    /// audits that other journals claim.
    pub(crate) fn is_audited(&self, chunk: ChunkRecords<'_>, records: &Records) -> bool {
        chunk.with_paths().any(|(record, path)| {
            let is_in_log =
                self.log.as_ref().is_some_and(|log| path == log || path.parent() == Some(log));
            record.is_audit
                && (records.is_own(record.run) || (is_in_log && records.is_trusted(&record)))
        })
    }

    /// Adds the jobs that settle disputes, check GPUs and retest faulty hardware.
    fn add_urgent(
        &self,
        agenda: &mut Agenda,
        plan: &dyn Plan,
        records: &Records,
        runs: &RoundRuns,
    ) {
        // The reference implementation is slow. So while several calls have other work, a dispute
        // is left to the call that caused it.
        let helps_others = agenda.live_calls == 0 || agenda.gaps.is_empty();
        for chunk in records.contested().filter(|chunk| chunk.first().symmetry == self.symmetry) {
            let is_own = chunk.iter().any(|record| records.is_own(record.run));
            if (helps_others || is_own)
                && let Some(processor) = next_opinion(chunk, records, runs)
            {
                agenda.urgent.insert((chunk.first().chunk, processor));
            }
        }
        if self.work == Work::Audit {
            return;
        }
        if helps_others && self.symmetry.is_none() && !runs.is_barred(Processor::Cpu, records) {
            self.add_owed_checks(agenda, records, runs);
        }
        if !agenda.gaps.is_empty() {
            self.add_retests(agenda, plan, records, runs);
        }
    }

    /// Has the CPU check the GPU runs that no CPU has checked. The dispatcher checks this round's own.
    fn add_owed_checks(&self, agenda: &mut Agenda, records: &Records, runs: &RoundRuns) {
        for &chunk in records.owed_checks() {
            let is_from_this_round = records
                .get(None, chunk)
                .is_some_and(|all| all.iter().any(|record| runs.contains(record.run)));
            if !is_from_this_round && self.sequence.positions(chunk).next().is_some() {
                agenda.urgent.insert((chunk, Processor::Cpu));
            }
        }
    }

    /// Has hardware whose fault may have been transient recompute the chunks that it got wrong, to
    /// show that the fault has gone.
    fn add_retests(
        &self,
        agenda: &mut Agenda,
        plan: &dyn Plan,
        records: &Records,
        runs: &RoundRuns,
    ) {
        for fault in records.faults().iter().filter(|fault| !fault.is_lasting) {
            let affected = runs.optimised().filter(|(_, run)| fault.run.has_hardware_of(run));
            for (processor, run) in affected {
                for &(symmetry, chunk) in &fault.chunks {
                    if symmetry != self.symmetry {
                        continue;
                    }
                    let can_compute = processor == Processor::Cpu || gpus_take(plan, chunk);
                    let is_retested = records
                        .get(symmetry, chunk)
                        .is_some_and(|all| all.iter().any(|record| record.run == run.id));
                    if can_compute && !is_retested {
                        agenda.urgent.insert((chunk, processor));
                    }
                }
            }
        }
    }
}

fn chunks_with_damaged_records(records: &Records) -> BTreeSet<Chunk> {
    let chunks = records.open_damage().filter_map(|damage| match damage.loss {
        Loss::Record(chunk, _) => Some(chunk),
        _ => None,
    });
    chunks.collect()
}

fn gpus_take(plan: &dyn Plan, chunk: Chunk) -> bool {
    plan.on_gpu().is_some_and(|gpu_plan| gpu_plan.takes(chunk))
}

/// Decides what a count, as opposed to an audit, must do about `chunk`.
fn need_of_count(
    chunk: ChunkRecords<'_>,
    must_confirm: bool,
    plan: &dyn Plan,
    records: &Records,
    runs: &RoundRuns,
) -> Need {
    let number = chunk.first().chunk;
    if !chunk.is_done() {
        let awaits_cpu_check = records.owed_checks().contains(&number) && !chunk.is_in_doubt();
        let is_from_this_round = || chunk.iter().any(|record| runs.contains(record.run));
        let is_blocked = chunk.is_disputed() || awaits_cpu_check || is_from_this_round();
        return if is_blocked { Need::Blocked } else { Need::Now };
    }
    if !must_confirm
        || chunk.iter().any(|record| records.is_own(record.run) && !record.is_audit)
        || chunk.has_pair(|(_, a), (_, b)| a.is_other_witness(b))
    {
        return Need::Met;
    }
    // GPUs are so much faster than the CPU that they will get nearly every chunk that they can
    // compute. For such a chunk, only they count as this call's hardware.
    let is_for_gpus = !runs.gpus.is_empty() && gpus_take(plan, number);
    let mut hardware = runs.optimised().filter(|(processor, _)| processor.is_gpu() == is_for_gpus);
    let has_computed_it = hardware
        .any(|(_, own)| chunk.iter().any(|record| records.run(record.run).has_hardware_of(own)));
    if !has_computed_it {
        Need::Now
    } else if chunk.is_confirmed() {
        Need::Met
    } else {
        Need::Last
    }
}

/// Chooses the implementation with which this host should compute a `chunk` whose records disagree.
/// Returns `None` if another record from this host would add nothing.
fn next_opinion(chunk: ChunkRecords<'_>, records: &Records, runs: &RoundRuns) -> Option<Processor> {
    let mut from_host: Vec<Record> =
        chunk.iter().filter(|record| records.run(record.run).has_host_of(&runs.cpu)).collect();
    let is_barred = runs.is_barred(Processor::Cpu, records);
    if chunk.is_disputed() {
        let agrees_with_itself = from_host
            .iter()
            .any(|a| from_host.iter().any(|b| a.value == b.value && a.is_audit != b.is_audit));
        if agrees_with_itself || is_barred {
            return None;
        }
        from_host.retain(|record| records.is_own(record.run) && !records.is_on_gpu(record.run));
        return unused_implementation(&from_host);
    }
    // A host could make the same mistake in both implementations. So if it alone has decided a
    // dispute, the next host to come gives a second opinion, and the outvoted host may force a tie.
    if chunk.hosts() > 1 || from_host.iter().any(|record| record.value == chunk.first().value) {
        None
    } else if from_host.is_empty() {
        (!is_barred).then_some(Processor::Cpu)
    } else {
        unused_implementation(&from_host)
    }
}

/// Returns an implementation that produced none of `records`, preferring the reference.
fn unused_implementation(records: &[Record]) -> Option<Processor> {
    if !records.iter().any(|record| record.is_audit) {
        Some(Processor::Reference)
    } else if records.iter().all(|record| record.is_audit) {
        Some(Processor::Cpu)
    } else {
        None
    }
}

/// Counts the other calls that have not ended and have written recently.
fn live_calls(plan: &dyn Plan, records: &Records) -> usize {
    let is_other_call = |run: &&Run| run.beside.is_none() && !records.is_own(run.id);
    let is_live = |run: &&Run| {
        let has_ended = records.marks(run.id).next_back().is_some_and(|mark| mark.ending.is_some());
        let longest_silence = run.longest_silence(plan.longest_chunk(), Duration::ZERO);
        let is_recent = |time: SystemTime| time.elapsed().unwrap_or_default() < longest_silence;
        run.work.is_some() && !has_ended && records.time_of_change(run.id).is_some_and(is_recent)
    };
    records.described_runs().filter(is_other_call).filter(is_live).count()
}
