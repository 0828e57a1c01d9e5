//! Computing part of a count: for a cluster, to time a machine, or to test it.

use std::collections::BTreeSet;

use super::compute::{Computation, Part, compute};
use super::evidence::digest;
use crate::base::{Error, PlanVersion, Progress, Shard};
use crate::count::colour::KnownAnswers;
use crate::count::{Chunk, Plan, Problem};
use crate::journal::Record;
use crate::run::{Executor, Options, ReadyGpu, Runner, Sequence, ShardMap, ready_gpus};

/// A part that has been computed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Partial {
    /// The plan.
    pub plan: PlanVersion,
    /// How many chunks it has, and what they took.
    pub progress: Progress,
    /// Each chunk with its value. A chunk that gave different values is here with each.
    pub values: BTreeSet<(u64, u128)>,
}

impl Partial {
    /// The [digest](crate::evidence::Evidence::digest) of the values.
    pub fn digest(&self) -> String {
        digest(self.values.iter().map(|&(chunk, value)| (Chunk(chunk), value)))
    }
}

/// Computes a `part` of a count, into the checkpoint if `options` have one. [`Journals`](crate::Journals)
/// adds the parts up, and has an example.
///
/// # Errors
/// As for [`count()`](crate::count()), and [`Error::NoSuchChunk`].
pub fn count_part(
    problem: impl Into<Problem>,
    part: &Part,
    options: &Options,
) -> Result<Partial, Error> {
    let Computation { ledger, sequence, progress } =
        compute(&problem.into(), part, &Executor::new(options)?, options)?;
    let id = ledger.contents.id();
    let is_in_part = |record: &Record| {
        record.symmetry == id.symmetry && sequence.positions(record.chunk).next().is_some()
    };
    let records = ledger.contents.records.iter().filter(is_in_part);
    Ok(Partial {
        plan: id.version,
        progress,
        values: records.map(|record| (record.chunk.0, record.value)).collect(),
    })
}

/// The chunks of one `shard` of a new count, the slowest first, and their part of the whole count's work as
/// far as the plan can tell beforehand.
///
/// # Errors
/// Those that [`count()`](crate::count()) has for such a problem.
pub fn chunks_of(problem: impl Into<Problem>, shard: Shard) -> Result<(Vec<u64>, f64), Error> {
    let plan = &*problem.into().id()?.plan();
    let map = ShardMap::new(plan, shard);
    let chunks = map.sequence(shard).slowest_first(plan);
    Ok((chunks.into_iter().map(|chunk| chunk.0).collect(), map.fraction(shard)))
}

/// Has every thread compute some parts of a board from n = 22 to 32, and compares them with what the
/// plain code of an audit gave. It returns each value that differs, with the known one. If `options` have
/// GPUs, each of those computes the parts in place of the threads.
///
/// # Errors
/// As for [`count()`](crate::count()), and [`Error::Unsupported`] for any other size.
pub fn check_known_answers(n: u32, options: &Options) -> Result<Vec<(u128, u128)>, Error> {
    let (parts, executor) = (KnownAnswers::new(n)?, &Executor::without_checkpoint(options)?);
    let values = if options.gpus.is_some() {
        values_on_gpus(&parts, executor, options)?
    } else {
        let threads = executor.threads_for(u64::MAX);
        let sequence = Sequence::listed(
            (0..parts.chunks()).flat_map(|part| vec![Chunk(part); threads]).collect(),
        );
        Runner { plan: &parts, executor, options }.values(&sequence)?.0
    };
    let beside_known = values.into_iter().map(|(part, value)| (value, parts.values[part as usize]));
    Ok(beside_known.filter(|(value, known)| value != known).collect())
}

/// Each of the `parts` with the value that each GPU gives it.
fn values_on_gpus(
    parts: &KnownAnswers,
    executor: &Executor,
    options: &Options,
) -> Result<Vec<(u64, u128)>, Error> {
    let gpus = ready_gpus(Some(parts), executor, options, |_| false)?;
    let mut values = Vec::new();
    executor.run(
        gpus.len(),
        |number, stop, send| {
            let ReadyGpu { device, plan, .. } = gpus[number];
            (0..parts.chunks())
                .try_for_each(|part| {
                    plan.value(device, Chunk(part), stop).map(|(value, _)| send((part, value)))
                })
                .or_else(|halt| halt.ending(Some(device.gpu())))
        },
        |value, _| {
            values.extend(value);
            Ok(())
        },
    )?;
    if executor.must_stop() {
        return Err(Error::Unfinished(Progress {
            chunks_total: parts.chunks(),
            ..Progress::default()
        }));
    }
    Ok(values)
}
