//! One timed run, held to a time limit, with its answer checked.

use std::time::{Duration, Instant};

use queens::{Error, Gpus, Options, Part, PlanVersion, Problem, Shard, published, reference};

use super::launcher::Ended;
use super::program::Program;
use super::series::{Counter, Series};
use super::usage::Usage;
use super::{answer, textbook};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::output::verdict::verdict;
use crate::cli::output::{escape, shell};
use crate::cli::supervisor::Supervisor;

/// The digests of some shards, as `plan,n,work,digest`. They are only ever compared against.
const DIGESTS: &str = include_str!("digests.csv");

/// The fewest chunks for each of several threads that `--work` computes, if need be several times over.
/// With fewer, much of the time would be spent waiting for the last one.
const CHUNKS_PER_THREAD: usize = 4;
/// So many lines of a program that is wrong are shown.
const LINES_SHOWN: usize = 10;

/// What a run computed.
pub enum Answer {
    /// A whole count, and the plan if it was the library's.
    Count(u128, Option<PlanVersion>),
    /// The shard of `--work`, and whether a kept digest confirmed it.
    Shard(Shard, TimedShard, bool),
}

/// The shard of `--work`.
pub struct TimedShard {
    pub plan: PlanVersion,
    pub chunks: u64,
    /// Its part of the whole count's work.
    pub fraction: f64,
    pub digest: String,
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
    pub fn run(&self, series: &Series, n: u32) -> Outcome<Option<(Answer, Usage)>> {
        let started = Instant::now();
        let stop = || {
            self.supervisor.is_cancelled()
                || self.limit.is_some_and(|limit| started.elapsed() > limit)
        };
        let plain = |count: fn(u32, &dyn Fn() -> bool) -> Option<u128>| {
            let (solutions, usage) = Usage::of(|| count(n, &stop));
            solutions.map(|solutions| (Answer::Count(solutions, None), usage))
        };
        self.supervisor.stay_alert();
        let finished = match series.counter {
            Counter::Textbook => plain(textbook::count),
            Counter::Bitmask => plain(|n, stop| reference::count_until(n, stop).ok().flatten()),
            Counter::Tuned { method, plan, simd, has_gpus } => {
                let problem = plan.into_iter().fold(Problem::new(n).method(method), Problem::plan);
                let configure = |options: Options| {
                    let options = self
                        .gpus
                        .clone()
                        .into_iter()
                        .filter(|_| has_gpus)
                        .fold(options, Options::gpu);
                    self.limit
                        .into_iter()
                        .fold(options.simd(simd).threads(series.threads), Options::time_limit)
                };
                self.tuned(n, problem, series, configure)?
            }
            Counter::Program(ref program) => other_program(program, n, series.threads, &stop)?,
        };
        match finished {
            None if self.supervisor.is_cancelled() => {
                Err(Failure::Unfinished("unfinished: interrupted".to_owned()))
            }
            Some((Answer::Count(solutions, _), _))
                if published::get(n).is_some_and(|row| row.solutions != solutions) =>
            {
                Err(Failure::Negative(format!("n = {n}: MISMATCH: {series} gives {solutions}")))
            }
            // The figures divide by the time.
            finished => Ok(finished.map(|(answer, usage)| {
                (answer, Usage { seconds: usage.seconds.max(1e-9), ..usage })
            })),
        }
    }

    fn tuned(
        &self,
        n: u32,
        problem: Problem,
        series: &Series,
        configure: impl Fn(Options) -> Options,
    ) -> Outcome<Option<(Answer, Usage)>> {
        let Some(work) = self.work else {
            let (count, usage) = Usage::of(|| {
                self.supervisor.call(|options| queens::count(problem, &configure(options.clone())))
            });
            let Some(count) = unless_stopped(count)? else { return Ok(None) };
            verdict(&count)?;
            // Opening and testing the GPUs is no part of a count's time.
            let seconds = if count.gpus > 0 { count.elapsed.as_secs_f64() } else { usage.seconds };
            let usage = Usage { seconds, gpu_seconds: count.gpu_time.as_secs_f64(), ..usage };
            return Ok(Some((Answer::Count(count.solutions, Some(count.plan)), usage)));
        };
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
        let compute =
            |options: &Options| queens::count_part(problem, &part, &configure(options.clone()));
        let (done, usage) =
            Usage::of(|| self.supervisor.watch(&format!("n = {n}: {series}"), compute));
        let Some(done) = unless_stopped(done)? else { return Ok(None) };
        let shard = TimedShard {
            plan: done.plan,
            chunks: chunks.len() as u64,
            fraction,
            digest: done.digest(),
        };
        let key = format!("{},{n},{work},", shard.plan);
        let kept = DIGESTS.lines().find_map(|line| line.strip_prefix(&key));
        if let Some(kept) = kept.filter(|&kept| kept != shard.digest) {
            return Err(Failure::Negative(format!(
                "n = {n}: MISMATCH: {series} gives the digest {}, not {kept}",
                shard.digest
            )));
        }
        let usage = Usage {
            seconds: done.progress.elapsed.as_secs_f64() / passes as f64,
            cpu_seconds: done.progress.cpu_time.as_secs_f64() / passes as f64,
            gpu_seconds: done.progress.gpu_time.as_secs_f64() / passes as f64,
            ..usage
        };
        Ok(Some((Answer::Shard(work, shard, kept.is_some()), usage)))
    }
}

fn unless_stopped<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(Error::Unfinished(_)) => Ok(None),
        result => result.map(Some),
    }
}

fn other_program(
    program: &Program,
    n: u32,
    threads: usize,
    stop: &dyn Fn() -> bool,
) -> Outcome<Option<(Answer, Usage)>> {
    let Program { name, command, .. } = program;
    let unpublished = || {
        Failure::Unusable(format!("no count of n = {n} is published, so {name} cannot be checked"))
    };
    let count = published::get(n).ok_or_else(unpublished)?.solutions;
    let not_started =
        |error| Failure::Unusable(format!("cannot start {name} as `{command}`: {error}"));
    let Some(Ended { usage, outputs }) = program.run(n, threads, stop).map_err(not_started)? else {
        return Ok(None);
    };
    let output = outputs.join("\n");
    let lines: Vec<&str> = output.lines().filter(|line| !line.trim().is_empty()).collect();
    let shown: String = lines[lines.len().saturating_sub(LINES_SHOWN)..]
        .iter()
        .map(|line| format!("\n> {:.200}", escape::line(line)))
        .collect();
    let shown = if lines.is_empty() {
        "It printed nothing.".to_owned()
    } else {
        format!("Its output ends:{shown}")
    };
    let usage = usage.map_err(|status| {
        Failure::Negative(format!("n = {n}: {name} failed, with {status}. {shown}"))
    })?;
    match program.count_in(&outputs, n, threads, count) {
        Ok(found) if found == count => Ok(Some((Answer::Count(count, None), usage))),
        Ok(found) => Err(Failure::Negative(format!(
            "n = {n}: MISMATCH: the answer of {name}, read as {found}, is not {count}. {shown}"
        ))),
        Err(doubt) => Err(Failure::Unusable(format!(
            "n = {n}: the output of {name} leaves its answer in doubt: {doubt}. {shown}\n\
             Give a pattern whose group is its own count, such as --answer {}",
            shell::quote(format!("{name}={}", answer::suggestion(&output)))
        ))),
    }
}
