//! Computing the chunks that a checkpoint lacks.

use crate::base::{Error, JournalProblem, Progress, Shard, Work};
use crate::count::Problem;
use crate::journal::{Catalogue, Contents, Ledger, Opening, Records, is_folder, refuse_strays};
use crate::run::{Checkpoint, Executor, Options, Queue, Runner, ShardMap, machine};

/// Opens the checkpoint for `problem`, which may choose the plan. Its records must agree.
pub(super) fn open<'a>(problem: &Problem, options: &'a Options) -> Result<Ledger<'a>, Error> {
    let (id, again) =
        (problem.id()?, options.checkpoint.as_ref().filter(|checkpoint| checkpoint.again));
    // A slip in the name would otherwise start a first count, and pass it off as a second.
    again
        .map(|Checkpoint { path, .. }| {
            path.metadata().map_err(|error| JournalProblem::Io(error).at(path))
        })
        .transpose()?;
    let ledger = options.open(Opening::Resume(&id, &|plan| problem.allows(plan)))?;
    if let Some(checkpoint) = again.filter(|_| ledger.is_new_folder()) {
        return Err(JournalProblem::NoJournal.at(&checkpoint.path));
    }
    ledger.records.check().map(|()| ledger)
}

/// Computes what the whole count lacks, and fails unless the records then make a total.
pub(super) fn compute_all<'a>(
    problem: &Problem,
    executor: &Executor,
    options: &'a Options,
) -> Result<(Ledger<'a>, Progress), Error> {
    let mut ledger = open(problem, options)?;
    let map = ShardMap::new(&*ledger.id.plan(), Shard::WHOLE);
    let mut progress = compute(&mut ledger, (Shard::WHOLE, &map), executor, options)?;
    let has_worked = progress.chunks_done > progress.chunks_before;
    if let Some(Checkpoint { path, others, .. }) =
        options.checkpoint.as_ref().filter(|it| has_worked && is_folder(&it.path))
    {
        // Others may have added a drop, or a record that disagrees, in the meantime.
        ledger.records = Records::default();
        let paths = [std::slice::from_ref(path), others].concat();
        let Contents { records, strays, .. } = Catalogue::new(&paths)?.read(&ledger.id, &|_| ())?;
        records.check()?;
        progress.chunks_done = records.chunks(ledger.id.symmetry).count() as u64;
        (ledger.records, ledger.strays) = (records, strays);
    }
    refuse_strays(&ledger.strays)?;
    if progress.is_complete() { Ok((ledger, progress)) } else { Err(Error::Unfinished(progress)) }
}

/// Computes the chunks of `shard` that `ledger` lacks or is to confirm.
pub(super) fn compute(
    ledger: &mut Ledger<'_>,
    (shard, map): (Shard, &ShardMap),
    executor: &Executor,
    options: &Options,
) -> Result<Progress, Error> {
    let again = options.checkpoint.as_ref().is_some_and(|checkpoint| checkpoint.again);
    let progress = fill(ledger, (shard, map), again, executor, options)?;
    if !ledger.records.has_objections() {
        return Ok(progress);
    }
    // A value that differs from a damaged line's needs a second run.
    let Progress { chunks_before, threads, .. } = progress;
    Ok(Progress { chunks_before, threads, ..fill(ledger, (shard, map), false, executor, options)? })
}

/// Computes, as one run, the chunks of `shard` that are not done, or `again` those that are not confirmed.
fn fill(
    ledger: &mut Ledger<'_>,
    (shard, map): (Shard, &ShardMap),
    again: bool,
    executor: &Executor,
    options: &Options,
) -> Result<Progress, Error> {
    let (plan, symmetry) = (ledger.id.plan(), ledger.id.symmetry);
    let sequence = map.sequence(shard);
    let (mut before, mut done) =
        (Progress { chunks_total: sequence.len(), ..Progress::default() }, Vec::new());
    for records in ledger.records.chunks(symmetry) {
        let chunk = records.first().chunk;
        if map.owner(chunk) == shard && (!again || records.is_confirmed()) {
            records.add_to(&mut before);
            done.push(chunk);
        }
    }
    if !before.is_complete() {
        let (host, faulty) = (machine::host_name(), ledger.records.faulty_hosts());
        if faulty
            .iter()
            .any(|run| run.host.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(&host)))
        {
            return Err(Error::Distrusted(host));
        }
        ledger.set_shard(shard)?;
    }
    let queue = Queue::new(
        &*plan,
        sequence,
        executor.threads_for(before.chunks_total - before.chunks_done),
        done,
    );
    let work = if again { Work::Again } else { Work::Count };
    let runner = Runner { plan: &*plan, work, executor, options };
    let progress = runner.record(&queue, (shard, None), before, ledger, Records::check_latest)?;
    ledger.records.check()?;
    if progress.is_complete() { Ok(progress) } else { Err(Error::Unfinished(progress)) }
}
