//! Computing part of a count with no journal, to time a machine or to test it.

use std::time::Duration;

use super::count::compute;
use super::evidence::digest;
use crate::base::{Error, PlanVersion, Progress, Shard};
use crate::count::Chunk;
use crate::journal::ChunkRecords;
use crate::run::{Code, Executor, Options, Queue, Runner};

/// A shard that was computed and not kept.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Share {
    /// The plan.
    pub plan: PlanVersion,
    /// Its chunks.
    pub chunks: u64,
    /// The [digest](crate::Evidence::digest) of their values.
    pub digest: String,
    /// Time by the clock, without that of choosing the chunks.
    pub elapsed: Duration,
    /// CPU time, likewise.
    pub cpu_time: Duration,
}

/// Computes one shard of a count, which is the same work on every machine. It uses no journal.
///
/// # Errors
/// As for [`count()`](crate::count()).
pub fn count_share(n: u32, shard: Shard, options: &Options) -> Result<Share, Error> {
    let options = &options.without_journal();
    let done = compute(options.plan_id(n)?, shard, &Executor::new(options)?, options)?;
    let Progress { chunks_total: chunks, elapsed, cpu_time, .. } = done.progress;
    let digest = digest(done.records.chunks(done.id.symmetry).map(ChunkRecords::first));
    Ok(Share { plan: done.id.version, chunks, digest, elapsed, cpu_time })
}

/// Computes particular chunks of a count, and gives each with its value as it finishes. One that is
/// named several times is computed as often, so that every thread can be tested. It uses no journal.
///
/// # Errors
/// As for [`count()`](crate::count()), and [`Error::NoSuchChunk`].
pub fn count_chunks(n: u32, chunks: &[u64], options: &Options) -> Result<Vec<(u64, u128)>, Error> {
    let (plan, executor) = (options.plan_id(n)?.plan(), &Executor::new(options)?);
    if let Some(&chunk) = chunks.iter().find(|&&chunk| chunk >= plan.chunks()) {
        return Err(Error::NoSuchChunk { chunk, chunks: plan.chunks() });
    }
    let queue = Queue::listed(chunks.iter().copied().map(Chunk).collect());
    let (start, mut values) =
        (Progress { chunks_total: queue.len(), ..Progress::default() }, Vec::new());
    let progress = Runner { plan: &*plan, code: Code::Tuned, executor, options }.run(
        &queue,
        start,
        |computed| {
            values.extend(computed.map(|computed| (computed.chunk.0, computed.value)));
            Ok(())
        },
    )?;
    if progress.is_complete() { Ok(values) } else { Err(Error::Unfinished(progress)) }
}
