//! Computes part of a count: as one job of a cluster, to time a machine, or to test a machine.

use std::collections::BTreeSet;

use super::compute::{Computation, Part, compute};
use super::evidence::digest;
use crate::base::{Error, PlanVersion, Progress, Shard};
use crate::count::colour::KnownAnswers;
use crate::count::{Chunk, Plan, Problem};
use crate::journal::Record;
use crate::run::{Executor, Options, ReadyGpu, Runner, Sequence, ShardMap, ready_gpus};

/// The result of [`count_part`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Partial {
    /// The plan, which defines the chunks that the numbers in `values` refer to.
    pub plan: PlanVersion,
    /// The number of chunks in the part, and the time that they took.
    pub progress: Progress,
    /// Each chunk's number with its value. A chunk whose records give different values appears once
    /// for each value.
    pub values: BTreeSet<(u64, u128)>,
}

impl Partial {
    /// Returns the [digest](crate::evidence::Evidence::digest) of the values, by which two results
    /// for the same part can be compared.
    pub fn digest(&self) -> String {
        digest(self.values.iter().map(|&(chunk, value)| (Chunk(chunk), value)))
    }
}

/// Computes one `part` of a count, and saves it to the checkpoint if `options` have one.
///
/// [`Journals`](crate::Journals) adds the parts up, and its documentation has an example.
///
/// # Errors
///
/// [`Error::NoSuchChunk`] if `part` lists a chunk that the count does not have. The other errors
/// are those of [`count()`](crate::count()), except that damage does not make a part fail.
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

/// Returns the numbers of the chunks in one `shard` of a new count, the slowest first, and the
/// fraction of the whole count's work that they are expected to be. It computes no chunk.
///
/// # Errors
///
/// The errors of [`Problem::check`].
pub fn chunks_of(problem: impl Into<Problem>, shard: Shard) -> Result<(Vec<u64>, f64), Error> {
    let plan = &*problem.into().id()?.plan();
    let map = ShardMap::new(plan, shard);
    let chunks = map.sequence(shard).slowest_first(plan);
    Ok((chunks.into_iter().map(|chunk| chunk.0).collect(), map.fraction(shard)))
}

/// Runs the known-answer tests of board size `n`, which must be from 22 to 32.
///
/// Every thread computes some small parts of that count, whose values are known from the reference
/// implementation. If `options` have GPUs, each GPU computes those parts instead. The result has a
/// pair `(computed, known)` for each value that differs, so it is empty if the machine computes
/// correctly.
///
/// # Errors
///
/// [`Error::Unsupported`] for any other size, or if `options` have a checkpoint. The other errors
/// are those of a [`count()`](crate::count()) without a checkpoint.
pub fn check_known_answers(n: u32, options: &Options) -> Result<Vec<(u128, u128)>, Error> {
    let parts = KnownAnswers::new(n)?;
    let executor = &Executor::without_checkpoint(options)?;
    let values = if options.gpus.is_some() {
        values_on_gpus(&parts, executor, options)?
    } else {
        let threads = executor.threads_for(u64::MAX);
        let repeated = (0..parts.chunks()).flat_map(|part| vec![Chunk(part); threads]);
        let sequence = Sequence::listed(repeated.collect());
        Runner { plan: &parts, executor, options }.values(&sequence)?.0
    };
    let pairs = values.into_iter().map(|(part, value)| (value, parts.values[part as usize]));
    Ok(pairs.filter(|(value, known)| value != known).collect())
}

/// Computes all of the `parts` on each GPU, and returns each part's number with its value.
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
            for part in 0..parts.chunks() {
                match plan.value(device, Chunk(part), stop) {
                    Ok((value, _)) => send((part, value)),
                    Err(halt) => return halt.ending(Some(device.gpu())),
                }
            }
            Ok(())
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
