//! Computing part of a count with no journal, to time a machine or to test it.

use std::collections::BTreeSet;
use std::time::Duration;

use super::evidence::digest;
use crate::base::{Error, PlanVersion, Progress, Shard, Work};
use crate::count::colour::KnownParts;
use crate::count::{Chunk, Plan};
use crate::run::{Executor, Options, Queue, Runner, ShardMap};

/// The fewest chunks for each of several threads that [`count_share`] computes. With fewer, much of
/// the time would be spent waiting for the last one.
const CHUNKS_PER_THREAD: u64 = 4;

/// A shard that was computed and not kept.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Share {
    /// The plan.
    pub plan: PlanVersion,
    /// Its chunks.
    pub chunks: u64,
    /// Its part of the whole count's work, as far as the plan can tell beforehand.
    pub fraction: f64,
    /// The [digest](crate::Evidence::digest) of the chunks' values.
    pub digest: String,
    /// Time by the clock for one pass over the chunks, without that of choosing them.
    pub elapsed: Duration,
    /// CPU time, likewise.
    pub cpu_time: Duration,
}

/// Computes one shard of a count, which is the same work on every machine. It uses no journal. A
/// shard that is too small to keep every thread busy is computed several times over.
///
/// # Errors
/// As for [`count()`](crate::count()), and [`Error::Unsupported`] if the shard has no chunk.
pub fn count_share(n: u32, shard: Shard, options: &Options) -> Result<Share, Error> {
    let (id, executor) = (options.plan_id(n)?, &Executor::new(options)?);
    let plan = &*id.plan();
    let map = ShardMap::new(plan, shard);
    let sequence = map.sequence(shard);
    let (chunks, threads) = (sequence.len(), executor.threads_for(u64::MAX));
    if chunks == 0 {
        return Err(Error::Unsupported(
            "this share has no chunk: take a larger one, or a larger board",
        ));
    }
    let passes =
        if threads == 1 { 1 } else { (CHUNKS_PER_THREAD * threads as u64).div_ceil(chunks) };
    let queue = Queue::new(plan, sequence.repeated(passes), threads, Vec::new());
    let (values, progress) = compute(plan, &queue, executor, options)?;
    // Passes that disagree leave both values here, and so change the digest.
    let values: BTreeSet<(u64, u128)> = values.into_iter().collect();
    Ok(Share {
        plan: id.version,
        chunks,
        fraction: map.fraction(shard),
        digest: digest(values.into_iter().map(|(chunk, value)| (Chunk(chunk), value))),
        elapsed: progress.elapsed / passes as u32,
        cpu_time: progress.cpu_time / passes as u32,
    })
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
    Ok(compute(&*plan, &queue, executor, options)?.0)
}

/// Has every thread compute some parts of a board from n = 23 to 32, and compares them with what the
/// plain code of an audit gave. It returns each value that differs, with the known one.
///
/// # Errors
/// As for [`count()`](crate::count()), and [`Error::Unsupported`] for any other size.
pub fn check_known_parts(n: u32, options: &Options) -> Result<Vec<(u128, u128)>, Error> {
    let (parts, executor) = (KnownParts::new(n)?, &Executor::new(options)?);
    let threads = executor.threads_for(u64::MAX);
    let queue =
        Queue::listed((0..parts.chunks()).flat_map(|part| vec![Chunk(part); threads]).collect());
    let values = compute(&parts, &queue, executor, options)?.0.into_iter();
    let beside_known = values.map(|(part, value)| (value, parts.values[part as usize]));
    Ok(beside_known.filter(|(value, known)| value != known).collect())
}

/// Each chunk of `queue` with its value, and what they took.
fn compute(
    plan: &dyn Plan,
    queue: &Queue,
    executor: &Executor,
    options: &Options,
) -> Result<(Vec<(u64, u128)>, Progress), Error> {
    let (start, mut values) =
        (Progress { chunks_total: queue.len(), ..Progress::default() }, Vec::new());
    let progress =
        Runner { plan, work: Work::Count, executor, options }.run(queue, start, |computed| {
            values.extend(computed.map(|computed| (computed.chunk.0, computed.value)));
            Ok(())
        })?;
    if progress.is_complete() { Ok((values, progress)) } else { Err(Error::Unfinished(progress)) }
}
