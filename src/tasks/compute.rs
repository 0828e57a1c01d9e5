//! Computes the chunks that a checkpoint lacks.

use crate::base::{Error, JournalProblem, Progress, Shard, Symmetry, Work};
use crate::count::{Chunk, Plan, PlanId, Problem};
use crate::journal::{Ledger, Line, Loss, counts_in, folder_of};
use crate::run::{Assignment, Checkpoint, Executor, Options, Runner, Sequence, ShardMap};

/// A subset of a count's chunks, for [`count_part`](crate::count_part) to compute.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// The chunks of this shard.
    Shard(Shard),
    /// The chunks with these numbers, in this order. A chunk that is listed several times is
    /// computed that many times, so that every thread can be timed or tested. A chunk that the
    /// checkpoint already has is not computed.
    Chunks(Vec<u64>),
}

/// The result of computing a [`Part`].
pub(super) struct Computation {
    /// The records of the count, including any that were read from the checkpoint.
    pub(super) ledger: Ledger,
    /// The chunks of the part.
    pub(super) sequence: Sequence,
    pub(super) progress: Progress,
}

/// Computes every missing chunk of the count, and fails unless the records then give a total.
pub(super) fn compute_all(
    problem: &Problem,
    executor: &Executor,
    options: &Options,
) -> Result<Computation, Error> {
    let done = compute(problem, &Part::Shard(Shard::WHOLE), executor, options)?;
    done.ledger.contents.check()?;
    Ok(done)
}

/// Computes the missing chunks of one `part` of the count, and fails unless that part is then done.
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
    let worked = record(&assignment, part, &Runner { plan, executor, options }, &mut ledger);
    // The journal is closed even if the work has failed.
    let ended = ledger.end();
    // The checkpoint has these records too, so the count stands even if the notice cannot be
    // written.
    let _ = ledger.write_dispute_notices(
        options.checkpoint.iter().map(|checkpoint| folder_of(&checkpoint.path)),
        options.hides_host,
    );
    let progress = worked?;
    ended?;
    if progress.is_complete() {
        return Ok(Computation { ledger, sequence: assignment.sequence, progress });
    }
    if !executor.must_stop() {
        // Nothing stopped the work, so a dispute may be the reason why it is unfinished.
        ledger.contents.records.check()?;
    }
    Err(Error::Unfinished(progress))
}

/// Computes the `assignment` for `part` into `ledger`. It first settles any disputes in the
/// symmetric counts, and afterwards clears the damage that the work has dealt with.
fn record(
    assignment: &Assignment,
    part: &Part,
    runner: &Runner<'_>,
    ledger: &mut Ledger,
) -> Result<Progress, Error> {
    settle_symmetric_counts(ledger, runner.executor, runner.options)?;
    let progress = runner.record(assignment, ledger)?;
    if progress.is_complete() && ledger.has_files() {
        clear_damage(assignment, runner.plan, *part == Part::Shard(Shard::WHOLE), ledger)?;
    }
    Ok(progress)
}

/// Returns the identity of the count of `problem`, under the checkpoint's plan if it has one.
fn choose_count(problem: &Problem, options: &Options) -> Result<PlanId, Error> {
    let Some(Checkpoint { path, others, again, .. }) = &options.checkpoint else {
        return problem.id();
    };
    let id = Ledger::choose_plan(problem.id()?, |plan| problem.allows(plan), path, others)?;
    // A recount needs an existing count. Otherwise a mistyped path would start a first count, which
    // would be mistaken for a second.
    if *again {
        path.metadata().map_err(|error| JournalProblem::Io(error).at(path))?;
        let may_have_count = match counts_in(&[std::slice::from_ref(path), others].concat()) {
            Ok(counts) => counts.iter().any(|(other, _)| other.includes(&id)),
            Err(Error::Journal { problem: JournalProblem::NoJournal, .. }) => false,
            Err(_) => true,
        };
        if path.is_dir() && !may_have_count {
            return Err(JournalProblem::NoJournal.at(path));
        }
    }
    Ok(id)
}

/// Returns the assignment that tells a runner to compute `part`.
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
    let again = checkpoint.is_some_and(|checkpoint| checkpoint.again);
    Ok(Assignment {
        work: if again { Work::Again } else { Work::Count },
        accepts_damage: checkpoint.is_some_and(|checkpoint| checkpoint.accepts_damage),
        ..assignment
    })
}

/// Settles any disputes in the symmetric counts that share the journals of a board's full count.
fn settle_symmetric_counts(
    ledger: &mut Ledger,
    executor: &Executor,
    options: &Options,
) -> Result<(), Error> {
    let id = ledger.contents.id().clone();
    if id.symmetry.is_some() {
        return Ok(());
    }
    for symmetry in Symmetry::ALL {
        let records = &ledger.contents.records;
        if records.disputed().any(|chunk| chunk.first().symmetry == Some(symmetry)) {
            // A runner settles disputes even when it is assigned no chunks.
            let plan = &*PlanId::symmetric(id.n, symmetry).plan();
            let assignment = Assignment::new(Some(symmetry), Sequence::listed(Vec::new()));
            Runner { plan, executor, options }.record(&assignment, ledger)?;
        }
    }
    Ok(())
}

/// Writes a `cleared` line for each damaged line whose possible loss the finished `assignment` has
/// recomputed. A loss that is not confined to one chunk is cleared only if the assignment
/// `is_whole`, that is, if it covers the whole count.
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
