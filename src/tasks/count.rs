//! Counting a board, or one shard of it.

use super::Count;
use super::verdict::judge;
use crate::base::{Error, JournalProblem, Progress, Shard};
use crate::count::PlanId;
use crate::journal::{Checkpoint, Opening, Records};
use crate::run::{Code, Executor, Options, Queue, Runner, ShardMap};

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
    let Finished { id, records, progress } = compute(id, Shard::WHOLE, &executor, options)?;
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
    checkpoint.records.check()?;
    let (plan, symmetry) = (checkpoint.id.plan(), checkpoint.id.symmetry);
    let map = ShardMap::new(&*plan, shard);
    let sequence = map.sequence(shard);
    let (mut before, mut done) =
        (Progress { chunks_total: sequence.len(), ..Progress::default() }, Vec::new());
    for records in checkpoint.records.chunks(symmetry) {
        let chunk = records.first().chunk;
        if map.owner(chunk) == shard && (!options.again || records.is_confirmed()) {
            records.add_to(&mut before);
            done.push(chunk);
        }
    }
    if !before.is_complete() {
        checkpoint.begin(Some(shard))?;
    }
    let queue = Queue::new(
        &*plan,
        sequence,
        executor.threads_for(before.chunks_total - before.chunks_done),
        done,
    );
    let runner = Runner { plan: &*plan, code: Code::Tuned, executor, options };
    let progress = runner.record(&queue, before, &mut checkpoint, Records::check_latest)?;
    checkpoint.records.check()?;
    if !progress.is_complete() {
        return Err(Error::Unfinished(progress));
    }
    Ok(Finished { id: checkpoint.id, progress, records: checkpoint.records })
}
