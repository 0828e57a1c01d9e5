//! Computing the chunks that a checkpoint lacks.

use crate::base::{Error, JournalProblem, Progress, Shard, Symmetry, Work};
use crate::count::{Chunk, Plan, PlanId, Problem};
use crate::journal::{Ledger, Line, Loss, counts_in, folder_of};
use crate::run::{Assignment, Checkpoint, Executor, Options, Runner, Sequence, ShardMap};

/// Some of a count's chunks.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// Those of this shard.
    Shard(Shard),
    /// Those with these numbers, in this order. One that is named several times is computed as often,
    /// so that every thread can be timed or tested, unless the checkpoint has it.
    Chunks(Vec<u64>),
}

/// A part that has been computed.
pub(super) struct Computation {
    pub(super) ledger: Ledger,
    pub(super) sequence: Sequence,
    pub(super) progress: Progress,
}

/// Computes what the whole count lacks, and fails unless the records then make a total.
pub(super) fn compute_all(
    problem: &Problem,
    executor: &Executor,
    options: &Options,
) -> Result<Computation, Error> {
    let done = compute(problem, &Part::Shard(Shard::WHOLE), executor, options)?;
    done.ledger.contents.check().map(|()| done)
}

/// Computes what the checkpoint lacks of a `part` of the count, and fails unless that is then done.
pub(super) fn compute(
    problem: &Problem,
    part: &Part,
    executor: &Executor,
    options: &Options,
) -> Result<Computation, Error> {
    let id = choose_count(problem, options)?;
    let plan = &*id.plan();
    let assignment = assignment(&id, plan, part, options.checkpoint.as_ref())?;
    let mut ledger = options.open(&id, &[])?;
    let worked = settle_symmetric_counts(&mut ledger, executor, options).and_then(|()| {
        let progress = Runner { plan, executor, options }.record(&assignment, &mut ledger)?;
        if progress.is_complete() && ledger.has_files() {
            clear_damage(&assignment, plan, *part == Part::Shard(Shard::WHOLE), &mut ledger)?;
        }
        Ok(progress)
    });
    let ended = ledger.end();
    // The checkpoint has these records too, so the count stands even if the notice cannot be written.
    let _ = ledger.leave_findings(
        options.checkpoint.iter().map(|checkpoint| folder_of(&checkpoint.path)),
        options.hides_host,
    );
    let progress = worked.and_then(|progress| ended.map(|()| progress))?;
    if progress.is_complete() {
        return Ok(Computation { ledger, sequence: assignment.sequence, progress });
    } else if !executor.must_stop() {
        ledger.contents.records.check()?;
    }
    Err(Error::Unfinished(progress))
}

/// The count of `problem`, under the plan of the checkpoint if that has one.
fn choose_count(problem: &Problem, options: &Options) -> Result<PlanId, Error> {
    let Some(Checkpoint { path, others, again, .. }) = &options.checkpoint else {
        return problem.id();
    };
    let id = Ledger::choose_plan(problem.id()?, |plan| problem.allows(plan), path, others)?;
    // A slip in the name would otherwise start a first count, and pass it off as a second.
    if *again {
        path.metadata().map_err(|error| JournalProblem::Io(error).at(path))?;
        let has_count = match counts_in(&[std::slice::from_ref(path), others].concat()) {
            Ok(counts) => counts.iter().any(|(other, _)| other.includes(&id)),
            Err(error) => {
                !matches!(error, Error::Journal { problem: JournalProblem::NoJournal, .. })
            }
        };
        if path.is_dir() && !has_count {
            return Err(JournalProblem::NoJournal.at(path));
        }
    }
    Ok(id)
}

fn assignment(
    id: &PlanId,
    plan: &dyn Plan,
    part: &Part,
    checkpoint: Option<&Checkpoint>,
) -> Result<Assignment, Error> {
    let assignment = match part {
        &Part::Shard(shard) => Assignment {
            shard,
            ..Assignment::new(id.symmetry, ShardMap::new(plan, shard).sequence(shard))
        },
        Part::Chunks(chunks) => {
            if let Some(&chunk) = chunks.iter().find(|&&chunk| chunk >= plan.chunks()) {
                return Err(Error::NoSuchChunk { chunk, chunks: plan.chunks() });
            }
            let sequence = Sequence::listed(chunks.iter().copied().map(Chunk).collect());
            Assignment { keeps_order: true, ..Assignment::new(id.symmetry, sequence) }
        }
    };
    Ok(Assignment {
        work: if checkpoint.is_some_and(|checkpoint| checkpoint.again) {
            Work::Again
        } else {
            Work::Count
        },
        accepts_damage: checkpoint.is_some_and(|checkpoint| checkpoint.accepts_damage),
        ..assignment
    })
}

/// Settles any disputes in the symmetric counts that are journalled with a board's own count.
fn settle_symmetric_counts(
    ledger: &mut Ledger,
    executor: &Executor,
    options: &Options,
) -> Result<(), Error> {
    let id = ledger.contents.id().clone();
    for symmetry in Symmetry::ALL.into_iter().filter(|_| id.symmetry.is_none()) {
        if ledger.contents.records.disputed().any(|chunk| chunk.first().symmetry == Some(symmetry))
        {
            let plan = &*PlanId::symmetric(id.n, symmetry).plan();
            let assignment = Assignment::new(Some(symmetry), Sequence::listed(Vec::new()));
            Runner { plan, executor, options }.record(&assignment, ledger)?;
        }
    }
    Ok(())
}

/// Writes down the damage that a finished `assignment` has made up for. Some needs it to be the whole count.
fn clear_damage(
    assignment: &Assignment,
    plan: &dyn Plan,
    is_whole: bool,
    ledger: &mut Ledger,
) -> Result<(), Error> {
    let records = &ledger.contents.records;
    let may_clear_all = assignment.accepts_damage || assignment.confirms_all(plan, records);
    let cleared = records.open_damage().filter(|damage| match damage.loss {
        Loss::Nothing => true,
        Loss::Record(chunk, _) => assignment.sequence.positions(chunk).next().is_some(),
        Loss::Tail => is_whole,
        Loss::Unknown => is_whole && may_clear_all,
    });
    let lines: Vec<Line> = cleared.map(|damage| Line::Cleared(damage.fingerprint)).collect();
    lines.into_iter().try_for_each(|line| ledger.append(line))
}
