//! What a call is to compute next, as its ledger's records show it.
//!
//! Nothing else carries over from one review to the next. So a run does the same about a dispute or a distrusted
//! host whether it found that at its start, read it from another run or caused it itself.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use super::dispatch::Processor;
use super::schedule::{Sequence, gaps_around};
use super::team::Team;
use crate::base::{Progress, Shard, Symmetry, Work};
use crate::count::{Chunk, Plan};
use crate::journal::{ChunkRecords, Loss, Record, Records};

/// If damage may hide anything, a count that takes no longer than this is confirmed whole without being asked.
const QUICK_RECOUNT: Duration = Duration::from_secs(600);

/// What a call has been asked to compute.
pub(crate) struct Assignment {
    pub(crate) work: Work,
    /// That of the count which the chunks are of.
    pub(crate) symmetry: Option<Symmetry>,
    pub(crate) sequence: Sequence,
    /// Whether a lone run goes through those from the first to the last.
    pub(crate) keeps_order: bool,
    /// The shard that they are, of the count or of an audit's chunks.
    pub(crate) shard: Shard,
    /// The size and the seed of an audit's sample.
    pub(crate) sample: Option<(u64, u64)>,
    /// The journal or the folder whose audits an audit believes.
    pub(crate) log: Option<PathBuf>,
    /// Whether damage is to be taken to hide nothing but the records of the chunks that are missing.
    pub(crate) accepts_damage: bool,
}

/// The work that is left.
pub(super) struct Review {
    /// The positions of the sequence to take.
    pub(super) gaps: Vec<Range<u64>>,
    /// Chunks that one processor is to compute before any of those.
    pub(super) urgent: BTreeSet<(Chunk, Processor)>,
    pub(super) progress: Progress,
    /// The other calls that seem to be at work.
    pub(super) live_calls: usize,
}

impl Review {
    /// How many positions are to be taken.
    pub(super) fn wanted(&self) -> u64 {
        self.gaps.iter().map(|gap| gap.end - gap.start).sum()
    }

    pub(super) fn jobs(&self) -> u64 {
        self.wanted() + self.urgent.len() as u64
    }
}

/// How a chunk that has records stands to a call.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    /// It has all that the call is to give it.
    Met,
    Now,
    /// Only this hardware has computed it, so its second run is best left to other hardware while there is a choice.
    Last,
    /// It is unfinished, but one more value from the queue would not change that.
    Blocked,
}

impl Assignment {
    /// A count of `sequence`, by itself.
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

    /// What is left for `team` to do.
    pub(super) fn review(&self, plan: &dyn Plan, records: &Records, team: &Team) -> Review {
        let confirms_all = self.confirms_all(plan, records);
        let damaged: BTreeSet<Chunk> = records
            .open_damage()
            .filter_map(
                |damage| if let Loss::Record(chunk, _) = damage.loss { Some(chunk) } else { None },
            )
            .collect();
        let mut progress = Progress { chunks_total: self.sequence.len(), ..Progress::default() };
        let (mut passed, mut last) = (Vec::new(), Vec::new());
        for chunk in records.recorded(self.symmetry) {
            let number = chunk.first().chunk;
            for position in self.sequence.positions(number) {
                let need = match self.work {
                    Work::Audit if self.is_audited(chunk, records) => Need::Met,
                    Work::Audit => Need::Now,
                    _ => need_of_count(
                        chunk,
                        confirms_all || damaged.contains(&number),
                        plan,
                        records,
                        team,
                    ),
                };
                match need {
                    Need::Now => {}
                    Need::Last => last.push(position),
                    Need::Met | Need::Blocked => passed.push(position),
                }
                if need == Need::Met {
                    chunk.add_to(&mut progress);
                }
            }
        }
        if (passed.len() + last.len()) as u64 != self.sequence.len() {
            passed.append(&mut last);
        }
        passed.sort_unstable();
        let is_barred = self.work != Work::Audit && team.is_barred(Processor::Cpu, records);
        let gaps = gaps_around(0..self.sequence.len(), &passed).filter(|_| !is_barred).collect();
        let mut review = Review {
            gaps,
            urgent: BTreeSet::new(),
            progress,
            live_calls: live_calls(plan, records),
        };
        self.add_urgent(&mut review, plan, records, team);
        review
    }

    /// Whether every chunk is to have a second value.
    pub(crate) fn confirms_all(&self, plan: &dyn Plan, records: &Records) -> bool {
        let may_hide_anything =
            records.open_damage().any(|damage| matches!(damage.loss, Loss::Tail | Loss::Unknown));
        let is_quick = || {
            let times =
                records.recorded(self.symmetry).map(|chunk| chunk.first().time().as_secs_f64());
            let (seconds, chunks) =
                times.fold((0.0, 0.0), |(sum, chunks), time| (sum + time, chunks + 1.0));
            seconds * plan.chunks() as f64 <= QUICK_RECOUNT.as_secs_f64() * chunks
        };
        self.work == Work::Again || (may_hide_anything && !self.accepts_damage && is_quick())
    }

    /// Whether an audit has `chunk` in its own log. It does not believe what other journals claim.
    pub(crate) fn is_audited(&self, chunk: ChunkRecords<'_>, records: &Records) -> bool {
        chunk.with_paths().any(|(record, path)| {
            let is_in_log =
                self.log.as_ref().is_some_and(|log| path == log || path.parent() == Some(log));
            record.is_audit
                && (records.is_own(record.run) || is_in_log && records.is_trusted(&record))
        })
    }

    fn add_urgent(&self, review: &mut Review, plan: &dyn Plan, records: &Records, team: &Team) {
        // The reference code is slow, so a crowd leaves a dispute to the call that caused it until nothing else is left.
        let takes_any = review.live_calls == 0 || review.gaps.is_empty();
        for chunk in records.contested().filter(|chunk| chunk.first().symmetry == self.symmetry) {
            if takes_any || chunk.iter().any(|record| records.is_own(record.run)) {
                let processor = next_opinion(chunk, records, team);
                review.urgent.extend(processor.map(|processor| (chunk.first().chunk, processor)));
            }
        }
        if self.work == Work::Audit {
            return;
        }
        if takes_any && self.symmetry.is_none() && !team.is_barred(Processor::Cpu, records) {
            let is_asked = |&&chunk: &&Chunk| {
                let is_teams = records
                    .get(None, chunk)
                    .is_some_and(|all| all.iter().any(|record| team.has(record.run)));
                !is_teams && self.sequence.positions(chunk).next().is_some()
            };
            review.urgent.extend(
                records.owed_checks().iter().filter(is_asked).map(|&chunk| (chunk, Processor::Cpu)),
            );
        }
        // Hardware whose fault may have passed shows that it has, by computing what it got wrong.
        for fault in
            records.faults().iter().filter(|fault| !fault.is_lasting && !review.gaps.is_empty())
        {
            for (processor, run) in
                team.counters().filter(|(_, run)| fault.run.has_hardware_of(run))
            {
                let wrong = fault.chunks.iter().filter(|&&(symmetry, _)| symmetry == self.symmetry);
                let untested = wrong.map(|&(_, chunk)| chunk).filter(|&chunk| {
                    let can_take = processor == Processor::Cpu
                        || plan.on_gpu().is_some_and(|gpu| gpu.takes(chunk));
                    let own = records.get(self.symmetry, chunk);
                    can_take && own.is_none_or(|all| all.iter().all(|record| record.run != run.id))
                });
                review.urgent.extend(untested.map(|chunk| (chunk, processor)));
            }
        }
    }
}

/// What a count needs of `chunk`, which it may be asked to `confirm`.
fn need_of_count(
    chunk: ChunkRecords<'_>,
    confirm: bool,
    plan: &dyn Plan,
    records: &Records,
    team: &Team,
) -> Need {
    if !chunk.is_done() {
        let needs_cpu =
            records.owed_checks().contains(&chunk.first().chunk) && !chunk.is_in_doubt();
        let is_blocked =
            chunk.is_disputed() || needs_cpu || chunk.iter().any(|record| team.has(record.run));
        return if is_blocked { Need::Blocked } else { Need::Now };
    }
    if !confirm
        || chunk.iter().any(|record| records.is_own(record.run) && !record.is_audit)
        || chunk.has_pair(|(_, a), (_, b)| a.is_other_witness(b))
    {
        return Need::Met;
    }
    // GPUs are so much the faster that they alone are new hardware for the chunks that they take.
    let is_for_gpus =
        !team.gpus.is_empty() && plan.on_gpu().is_some_and(|gpu| gpu.takes(chunk.first().chunk));
    let mut hardware =
        team.counters().filter(|&(processor, _)| (processor != Processor::Cpu) == is_for_gpus);
    let has_computed = hardware
        .any(|(_, own)| chunk.iter().any(|record| records.run(record.run).has_hardware_of(own)));
    match (has_computed, chunk.is_confirmed()) {
        (false, _) => Need::Now,
        (true, false) => Need::Last,
        (true, true) => Need::Met,
    }
}

/// The code by which this host is to compute a `chunk` whose records disagree, if it has anything to add.
fn next_opinion(chunk: ChunkRecords<'_>, records: &Records, team: &Team) -> Option<Processor> {
    let mut here: Vec<Record> =
        chunk.iter().filter(|record| records.run(record.run).has_host_of(&team.cpu)).collect();
    let is_barred = team.is_barred(Processor::Cpu, records);
    let has_used = |records: &[Record], is_audit: bool| {
        records.iter().any(|record| record.is_audit == is_audit)
    };
    let unused =
        |records: &[Record]| match [true, false].map(|is_audit| has_used(records, is_audit)) {
            [false, _] => Some(Processor::Reference),
            [_, false] => Some(Processor::Cpu),
            _ => None,
        };
    if chunk.is_disputed() {
        let is_made_up = here
            .iter()
            .any(|a| here.iter().any(|b| a.value == b.value && a.is_audit != b.is_audit));
        here.retain(|record| records.is_own(record.run) && !records.is_on_gpu(record.run));
        return unused(&here).filter(|_| !is_made_up && !is_barred);
    }
    // One host may make the same mistake in both codes, so its verdict gets a second opinion from the next host
    // that comes along. The host that it has outvoted may make it a tie.
    if chunk.hosts() > 1 || here.iter().any(|record| record.value == chunk.first().value) {
        None
    } else if here.is_empty() {
        (!is_barred).then_some(Processor::Cpu)
    } else {
        unused(&here)
    }
}

/// How many other calls have not ended, and have written lately.
fn live_calls(plan: &dyn Plan, records: &Records) -> usize {
    let calls =
        records.described_runs().filter(|run| run.beside.is_none() && !records.is_own(run.id));
    let live = calls.filter(|run| {
        let patience = run.longest_silence(plan.longest_chunk(), Duration::ZERO);
        let has_ended = records.marks(run.id).next_back().is_some_and(|mark| mark.ending.is_some());
        let is_recent = |time: std::time::SystemTime| time.elapsed().unwrap_or_default() < patience;
        run.work.is_some() && !has_ended && records.time_of_change(run.id).is_some_and(is_recent)
    });
    live.count()
}
