//! The one loop that computes a plan's chunks, whatever the method.

use std::time::Instant;

use super::crew::Crew;
use super::journal::{Record, Records, Writer};
use super::order::Queue;
use super::progress::Tracker;
use super::shard::Deal;
use super::{Options, Progress, Shard, memory};
use crate::Error;
use crate::count::{PlanId, cpu_timed};

/// A shard with every chunk done.
pub(super) struct Finished {
    /// The plan that ran, which a journal may have chosen.
    pub(super) id: PlanId,
    pub(super) progress: Progress,
    /// Every record of the journal, and every chunk computed.
    pub(super) records: Records,
}

/// Computes the chunks of `shard` that the journal, if there is one, lacks.
pub(super) fn run(
    id: PlanId,
    shard: Shard,
    crew: &Crew,
    options: &Options,
) -> Result<Finished, Error> {
    let (mut journal, id, mut records) = match &options.checkpoint {
        Some(path) => {
            let (writer, records) = Writer::open(path, &id, options)?;
            let id = writer.id().clone();
            (Some(writer), id, records)
        }
        None => (None, id, Records::default()),
    };
    let plan = id.plan();
    let deal = Deal::new(&*plan, shard.total());
    let sequence = deal.sequence(shard);
    let before = records.progress(sequence.len(), |chunk| deal.owner(chunk) == shard);
    let crew = crew.at_most(before.chunks_total - before.chunks_done);
    if !before.is_complete() {
        memory::check(&*plan, crew.threads)?;
        journal.iter_mut().try_for_each(|journal| journal.announce(shard))?;
    }
    let queue = Queue::new(&*plan, sequence, crew.threads, |chunk| records.contains(chunk));

    let mut tracker = Tracker::start(options, crew.threads, before);
    let (mut computed, mut last_finish) = (Vec::new(), Instant::now());
    crew.run(
        queue.len(),
        || plan.worker(crew.path),
        |worker, job, stop| {
            let chunk = queue.get(job);
            if records.contains(chunk) {
                return Ok(None);
            }
            let (value, cpu_time) = cpu_timed(|| worker.value(chunk, stop));
            Ok(Some((chunk, value?, cpu_time)))
        },
        |result| {
            if let Some((chunk, value, cpu_time)) = result.flatten() {
                let since = std::mem::replace(&mut last_finish, Instant::now());
                let record = Record::new(chunk, value, cpu_time, last_finish - since);
                journal.iter_mut().try_for_each(|journal| journal.append(&[record]))?;
                computed.push(record);
                tracker.add(record.cpu_time());
            }
            tracker.tick();
            journal.iter_mut().try_for_each(Writer::sync_if_due)
        },
    )?;
    journal.iter_mut().try_for_each(Writer::sync)?;

    let progress = tracker.report();
    if !progress.is_complete() {
        return Err(Error::Unfinished(progress));
    }
    records.add_computed(computed);
    Ok(Finished { id, progress, records })
}
