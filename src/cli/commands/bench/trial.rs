//! One timed run, held to a time limit, with its answer checked.

use std::time::{Duration, Instant};

use queens::{Error, Gpus, Options, Part, Problem, Shard, published, reference};

use super::measurement::Measurement;
use super::series::{Counter, Series};
use super::textbook;
use super::usage::{Usage, without_suspension};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::output::verdict::verdict;
use crate::cli::supervisor::Supervisor;

/// The digests of some shards, as `plan,n,work,digest`. They are only ever compared against.
const DIGESTS: &str = include_str!("digests.csv");

/// The fewest chunks for each of several threads that `--work` computes, if need be several times over.
/// With fewer, much of the time would be spent waiting for the last one.
const CHUNKS_PER_THREAD: usize = 4;

/// A run that has finished, with the right answer.
pub struct Timed {
    /// What it computed. It has no times yet.
    pub measurement: Measurement,
    pub usage: Usage,
    /// How many times the work that was timed the whole count is.
    pub scale: f64,
}

/// The terms of every run.
pub struct Trial<'a> {
    pub supervisor: &'a Supervisor,
    pub limit: Option<Duration>,
    pub work: Option<Shard>,
    /// Those of the series that have GPUs.
    pub gpus: Option<Gpus>,
}

impl Trial<'_> {
    /// Runs `series` once at size `n`. It gives `None` if the limit stopped it.
    pub fn run(&self, series: &Series, n: u32) -> Outcome<Option<Timed>> {
        self.supervisor.stay_alert();
        match without_suspension(|| self.attempt(series, n))? {
            None if self.supervisor.is_cancelled() => {
                Err(Failure::Unfinished("unfinished: interrupted".to_owned()))
            }
            finished => Ok(finished),
        }
    }

    fn attempt(&self, series: &Series, n: u32) -> Outcome<Option<Timed>> {
        let started = Instant::now();
        let is_cancelled = || self.supervisor.is_cancelled();
        let stop = || is_cancelled() || self.limit.is_some_and(|limit| started.elapsed() > limit);
        let scalar = |count: &dyn Fn() -> Option<u128>| {
            let (solutions, usage) = Usage::of(count);
            solutions.map(|solutions| (solutions, usage))
        };
        let finished = match series.counter {
            Counter::Textbook => scalar(&|| textbook::count(n, &stop)),
            Counter::Bitmask => scalar(&|| reference::count_until(n, &stop).ok().flatten()),
            Counter::Program(ref program) => {
                program.count(n, series.threads, self.limit, &is_cancelled)?
            }
            Counter::Library { method, plan, simd, has_gpus } => {
                let problem = plan.into_iter().fold(Problem::new(n).method(method), Problem::plan);
                let configure = |options: &Options| {
                    let options = options.clone().simd(simd).threads(series.threads);
                    let options = self.limit.into_iter().fold(options, Options::time_limit);
                    self.gpus.clone().filter(|_| has_gpus).into_iter().fold(options, Options::gpu)
                };
                return match self.work {
                    Some(work) => self.shard(series, n, problem, work, &configure),
                    None => self.whole(series, n, problem, &configure),
                };
            }
        };
        finished.map(|(solutions, usage)| checked(series, n, solutions, usage)).transpose()
    }

    fn whole(
        &self,
        series: &Series,
        n: u32,
        problem: Problem,
        configure: &dyn Fn(&Options) -> Options,
    ) -> Outcome<Option<Timed>> {
        let (count, mut usage) = Usage::of(|| {
            self.supervisor.call(|options| queens::count(problem, &configure(options)))
        });
        let Some(count) = unless_stopped(count)? else { return Ok(None) };
        verdict(&count)?;
        if count.provenance.gpus() > 0 {
            // Opening and testing the GPUs is no part of a count's time.
            usage.seconds = count.elapsed.as_secs_f64();
            usage.gpu_seconds = count.gpu_time.as_secs_f64();
        }
        let mut timed = checked(series, n, count.solutions, usage)?;
        timed.measurement.plan = Some(count.plan.to_string());
        Ok(Some(timed))
    }

    fn shard(
        &self,
        series: &Series,
        n: u32,
        problem: Problem,
        work: Shard,
        configure: &dyn Fn(&Options) -> Options,
    ) -> Outcome<Option<Timed>> {
        let (chunks, fraction) = queens::chunks_of(problem.clone(), work)?;
        if chunks.is_empty() {
            return Err(Failure::Unusable(
                "this shard has no chunk: take a larger one, or a larger board".to_owned(),
            ));
        }
        let passes = if series.threads == 1 {
            1
        } else {
            (CHUNKS_PER_THREAD * series.threads).div_ceil(chunks.len())
        };
        let part = Part::Chunks(chunks.iter().flat_map(|&chunk| vec![chunk; passes]).collect());
        let compute = |options: &Options| queens::count_part(problem, &part, &configure(options));
        let (done, usage) =
            Usage::of(|| self.supervisor.watch(&format!("n = {n}: {series}"), compute));
        let Some(done) = unless_stopped(done)? else { return Ok(None) };
        let (digest, key) = (done.digest(), format!("{},{n},{work},", done.plan));
        let kept = DIGESTS.lines().find_map(|line| line.strip_prefix(&key));
        if let Some(kept) = kept.filter(|&kept| kept != digest) {
            return Err(Failure::Negative(format!(
                "n = {n}: MISMATCH: {series} gives the digest {digest}, not {kept}"
            )));
        }
        let measurement = Measurement {
            plan: Some(done.plan.to_string()),
            work: Some(work.to_string()),
            chunks: Some(chunks.len() as u64),
            digest: Some(digest),
            check: Some(check(kept.is_some())),
            ..series.measurement(n)
        };
        let times = [done.progress.elapsed, done.progress.cpu_time, done.progress.gpu_time];
        let [seconds, cpu_seconds, gpu_seconds] =
            times.map(|time| time.as_secs_f64() / passes as f64);
        let usage = Usage { seconds, cpu_seconds, gpu_seconds, ..usage };
        Ok(Some(Timed { measurement, usage, scale: fraction.recip() }))
    }
}

/// A run that has counted so many `solutions`, unless the published count is another.
fn checked(series: &Series, n: u32, solutions: u128, usage: Usage) -> Outcome<Timed> {
    let published = published::get(n);
    if published.is_some_and(|row| row.solutions != solutions) {
        return Err(Failure::Negative(format!("n = {n}: MISMATCH: {series} gives {solutions}")));
    }
    let check = Some(check(published.is_some()));
    let measurement =
        Measurement { solutions: Some(solutions.to_string()), check, ..series.measurement(n) };
    Ok(Timed { measurement, usage, scale: 1.0 })
}

fn check(was_compared: bool) -> String {
    if was_compared { "match" } else { "unpublished" }.to_owned()
}

fn unless_stopped<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(Error::Unfinished(_)) => Ok(None),
        result => result.map(Some),
    }
}
