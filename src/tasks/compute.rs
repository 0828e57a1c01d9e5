//! Computing the chunks that a checkpoint lacks.

use std::collections::HashMap;

use crate::base::{Error, JournalProblem, Progress, Shard, Work};
use crate::count::{Chunk, Plan, Problem};
use crate::journal::{Catalogue, Contents, Ledger, Opening, Records, is_folder, refuse_strays};
use crate::run::{Checkpoint, Executor, Options, Queue, Runner, Sequence, ShardMap, machine};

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
    let plan = ledger.id.plan();
    let mut progress =
        Job::new(&*plan, &Part::Shard(Shard::WHOLE))?.compute(&mut ledger, executor, options)?;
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

/// A part of one plan.
pub(super) struct Job<'a> {
    plan: &'a dyn Plan,
    shard: Shard,
    map: ShardMap,
    /// If chunks were named: those in order, and how often each was.
    named: Option<(Vec<Chunk>, HashMap<Chunk, usize>)>,
}

impl<'a> Job<'a> {
    pub(super) fn new(plan: &'a dyn Plan, part: &Part) -> Result<Self, Error> {
        let (shard, named) = match part {
            Part::Shard(shard) => (*shard, None),
            Part::Chunks(chunks) => {
                if let Some(&chunk) = chunks.iter().find(|&&chunk| chunk >= plan.chunks()) {
                    return Err(Error::NoSuchChunk { chunk, chunks: plan.chunks() });
                }
                let (chunks, mut times) =
                    (Vec::from_iter(chunks.iter().copied().map(Chunk)), HashMap::new());
                chunks.iter().for_each(|&chunk| *times.entry(chunk).or_default() += 1);
                (Shard::WHOLE, Some((chunks, times)))
            }
        };
        Ok(Self { plan, shard, map: ShardMap::new(plan, shard), named })
    }

    /// How many times it has `chunk`.
    pub(super) fn times(&self, chunk: Chunk) -> usize {
        match &self.named {
            Some((_, times)) => times.get(&chunk).copied().unwrap_or(0),
            None => usize::from(self.map.owner(chunk) == self.shard),
        }
    }

    /// Computes the chunks that `ledger` lacks or is to confirm.
    pub(super) fn compute(
        &self,
        ledger: &mut Ledger<'_>,
        executor: &Executor,
        options: &Options,
    ) -> Result<Progress, Error> {
        let again = options.checkpoint.as_ref().is_some_and(|checkpoint| checkpoint.again);
        let progress = self.fill(ledger, again, executor, options)?;
        if !ledger.records.has_objections() {
            return Ok(progress);
        }
        // A value that differs from a damaged line's needs a second run.
        let Progress { chunks_before, threads, gpus, .. } = progress;
        Ok(Progress {
            chunks_before,
            threads,
            gpus,
            ..self.fill(ledger, false, executor, options)?
        })
    }

    /// Computes, as one run, the chunks that are not done, or `again` those that are not confirmed.
    fn fill(
        &self,
        ledger: &mut Ledger<'_>,
        again: bool,
        executor: &Executor,
        options: &Options,
    ) -> Result<Progress, Error> {
        let &Self { plan, shard, ref map, ref named } = self;
        let sequence = named
            .as_ref()
            .map_or_else(|| map.sequence(shard), |(chunks, _)| Sequence::Listed(chunks.clone()));
        let (mut before, mut done) =
            (Progress { chunks_total: sequence.len(), ..Progress::default() }, Vec::new());
        for records in ledger
            .records
            .chunks(ledger.id.symmetry)
            .filter(|records| !again || records.is_confirmed())
        {
            let chunk = records.first().chunk;
            for _ in 0..self.times(chunk) {
                records.add_to(&mut before);
                done.push(chunk);
            }
        }
        if !before.is_complete() {
            let (host, faulty) = (machine::host_name(), ledger.records.faulty_hardware());
            let mut hosts = faulty.iter().filter(|run| run.gpu.is_none()).flat_map(|run| &run.host);
            if hosts.any(|name| name.eq_ignore_ascii_case(&host)) {
                return Err(Error::Distrusted(host));
            }
            ledger.set_shard(shard)?;
        }
        // Named chunks keep their order.
        let threads = if named.is_some() {
            0
        } else {
            executor.threads_for(before.chunks_total - before.chunks_done)
        };
        let (queue, work) = (
            Queue::new(plan, sequence, threads, done),
            if again { Work::Again } else { Work::Count },
        );
        let runner = Runner { plan, work, executor, options };
        let progress =
            runner.record(&queue, (shard, None), before, ledger, Records::check_latest)?;
        ledger.records.check()?;
        if progress.is_complete() { Ok(progress) } else { Err(Error::Unfinished(progress)) }
    }
}
