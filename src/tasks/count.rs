//! Counting a board, or one shard of it.

use super::Count;
use super::verdict::{judge, refuse_strays};
use crate::base::{Error, JournalProblem, Progress, Shard, Work};
use crate::count::PlanId;
use crate::journal::{Catalogue, Checkpoint, Contents, Opening, Records, Stray, is_folder};
use crate::run::{Executor, Options, Queue, Runner, ShardMap, machine};

/// Counts the solutions on a board of size `n`, and checks the count. One that fails its check is
/// still returned, as evidence: look at [`Count::check`].
///
/// ```
/// use queens::{Check, Options};
///
/// let count = queens::count(10, &Options::new().unique(true))?;
/// assert_eq!((count.solutions, count.unique, count.check), (724, Some(92), Check::Match));
/// # Ok::<(), queens::Error>(())
/// ```
///
/// # Errors
/// [`Error::Unfinished`] if it is cancelled or runs out of time. Bad options, too little memory
/// and an unusable journal are all found before any work starts.
pub fn count(n: u32, options: &Options) -> Result<Count, Error> {
    let (id, executor) = (options.plan_id(n)?, Executor::new(options)?);
    let Finished { id, records, progress, .. } = compute_all(id, &executor, options)?;
    judge(&id, &records, &progress, &executor, options)
}

/// Computes one shard of a count into the journal that [`Options::checkpoint`] names.
/// [`Journals`](crate::Journals) adds the shards up, and has an example.
///
/// # Errors
/// As for [`count()`], and [`Error::Unsupported`] without a checkpoint.
pub fn count_shard(n: u32, shard: Shard, options: &Options) -> Result<Progress, Error> {
    let (id, executor) = (options.plan_id(n)?, Executor::new(options)?);
    if options.checkpoint.is_none() {
        return Err(Error::Unsupported("a shard needs a checkpoint to keep its results in"));
    }
    Ok(compute(id, shard, &executor, options)?.progress)
}

/// A shard with every chunk done.
pub(super) struct Finished {
    /// The plan that ran, which a journal may have chosen.
    pub(super) id: PlanId,
    pub(super) progress: Progress,
    /// Every record of the journal, and every chunk computed.
    pub(super) records: Records,
    strays: Vec<Stray>,
}

/// Computes what the whole count lacks, and fails unless the records then make a total.
pub(super) fn compute_all(
    id: PlanId,
    executor: &Executor,
    options: &Options,
) -> Result<Finished, Error> {
    let mut finished = compute(id, Shard::WHOLE, executor, options)?;
    let has_worked = finished.progress.chunks_done > finished.progress.chunks_before;
    if let Some(folder) = options.checkpoint.as_ref().filter(|path| has_worked && is_folder(path)) {
        // Others may have added a drop, or a record that disagrees, in the meantime.
        finished.records = Records::default();
        let paths = [std::slice::from_ref(folder), &options.also_read].concat();
        let Contents { records, strays, .. } =
            Catalogue::new(&paths)?.read(&finished.id, &|_| ())?;
        records.check()?;
        finished.progress.chunks_done = records.chunks(finished.id.symmetry).count() as u64;
        (finished.records, finished.strays) = (records, strays);
    }
    refuse_strays(&finished.strays)?;
    if finished.progress.is_complete() {
        Ok(finished)
    } else {
        Err(Error::Unfinished(finished.progress))
    }
}

/// Computes the chunks of `shard` that the journal, if there is one, lacks or is to confirm.
pub(super) fn compute(
    id: PlanId,
    shard: Shard,
    executor: &Executor,
    options: &Options,
) -> Result<Finished, Error> {
    let mut checkpoint = match &options.checkpoint {
        Some(path) => {
            if options.again {
                // A slip in the name would otherwise start a first count, and pass it off as a second.
                path.metadata().map_err(|error| JournalProblem::Io(error).at(path))?;
            }
            options.open(path, Opening::Resume(&id, &|plan| options.allows(plan)))?
        }
        None if options.again => {
            return Err(Error::Unsupported("counting again needs a checkpoint to compare with"));
        }
        None => Checkpoint::in_memory(id),
    };
    if let Some(folder) =
        options.checkpoint.as_ref().filter(|_| options.again && checkpoint.is_new_folder())
    {
        return Err(JournalProblem::NoJournal.at(folder));
    }
    checkpoint.records.check()?;
    let mut progress = fill(&mut checkpoint, shard, options.again, executor, options)?;
    if checkpoint.records.has_objections() {
        // A value that differs from a damaged line's needs a second run.
        let chunks_before = progress.chunks_before;
        progress =
            Progress { chunks_before, ..fill(&mut checkpoint, shard, false, executor, options)? };
    }
    Ok(Finished {
        id: checkpoint.id,
        progress,
        records: checkpoint.records,
        strays: checkpoint.strays,
    })
}

/// Computes, as one run, the chunks of `shard` that are not done, or `again` those that are not confirmed.
fn fill(
    checkpoint: &mut Checkpoint<'_>,
    shard: Shard,
    again: bool,
    executor: &Executor,
    options: &Options,
) -> Result<Progress, Error> {
    let (plan, symmetry) = (checkpoint.id.plan(), checkpoint.id.symmetry);
    let map = ShardMap::new(&*plan, shard);
    let sequence = map.sequence(shard);
    let (mut before, mut done) =
        (Progress { chunks_total: sequence.len(), ..Progress::default() }, Vec::new());
    for records in checkpoint.records.chunks(symmetry) {
        let chunk = records.first().chunk;
        if map.owner(chunk) == shard && (!again || records.is_confirmed()) {
            records.add_to(&mut before);
            done.push(chunk);
        }
    }
    if !before.is_complete() {
        let (host, faulty) = (machine::host_name(), checkpoint.records.faulty_hosts());
        if faulty
            .iter()
            .any(|run| run.host.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(&host)))
        {
            return Err(Error::Distrusted(host));
        }
        checkpoint.set_shard(shard)?;
    }
    let queue = Queue::new(
        &*plan,
        sequence,
        executor.threads_for(before.chunks_total - before.chunks_done),
        done,
    );
    let work = if again { Work::Again } else { Work::Count };
    let runner = Runner { plan: &*plan, work, executor, options };
    let progress =
        runner.record(&queue, (shard, None), before, checkpoint, Records::check_latest)?;
    checkpoint.records.check()?;
    if progress.is_complete() { Ok(progress) } else { Err(Error::Unfinished(progress)) }
}
