//! Makes one timed run, enforces the time limit, and checks the answer.

use std::time::{Duration, Instant};

use queens::{Error, Gpus, Options, Part, Problem, Shard, published, reference};

use super::measurement::Measurement;
use super::series::{Counter, Series};
use super::textbook;
use super::usage::{Usage, repeat_if_suspended};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::output::verdict::verdict;
use crate::cli::supervisor::Supervisor;

/// The known digests of some shards, as lines of `plan,n,work,digest`. They are only compared with
/// computed digests, and never reported as results.
const KNOWN_DIGESTS: &str = include_str!("digests.csv");

/// With several threads, `--work` repeats a shard until each thread has at least this many chunks.
/// With fewer chunks, much of the time would be spent waiting for the last one.
const MIN_CHUNKS_PER_THREAD: usize = 4;

/// A run that has finished, and whose answer has passed its check.
pub struct TimedRun {
    /// A description of what the run computed. Its times are not set.
    pub measurement: Measurement,
    pub usage: Usage,
    /// The work of the whole count, divided by the work that was timed.
    pub scale: f64,
}

/// The settings that all runs of a benchmark share.
pub struct Runner<'a> {
    pub supervisor: &'a Supervisor,
    pub time_limit: Option<Duration>,
    /// The shard to time in place of the whole count.
    pub work: Option<Shard>,
    /// The GPUs for the series that use GPUs.
    pub gpus: Option<Gpus>,
}

impl Runner<'_> {
    /// Runs `series` once at size `n`. Returns `None` if the time limit stopped the run.
    pub fn run(&self, series: &Series, n: u32) -> Outcome<Option<TimedRun>> {
        self.supervisor.stay_alert();
        match repeat_if_suspended(|| self.attempt(series, n))? {
            None if self.supervisor.is_cancelled() => {
                Err(Failure::Unfinished("unfinished: interrupted".to_owned()))
            }
            finished => Ok(finished),
        }
    }

    /// Runs `series` once at size `n`. Returns `None` if the time limit or a signal stopped the run.
    fn attempt(&self, series: &Series, n: u32) -> Outcome<Option<TimedRun>> {
        let started = Instant::now();
        let is_cancelled = || self.supervisor.is_cancelled();
        let should_stop =
            || is_cancelled() || self.time_limit.is_some_and(|limit| started.elapsed() > limit);
        let time_scalar = |count: &dyn Fn() -> Option<u128>| {
            let (Some(solutions), usage) = Usage::of(count) else { return Ok(None) };
            check_count(series, n, solutions, usage, "").map(Some)
        };
        match series.counter {
            Counter::Textbook => time_scalar(&|| textbook::count(n, &should_stop)),
            Counter::Bitmask => {
                time_scalar(&|| reference::count_until(n, &should_stop).ok().flatten())
            }
            Counter::Program(ref program) => {
                let answer = program.run(n, series.threads, self.time_limit, &is_cancelled)?;
                let Some(answer) = answer else { return Ok(None) };
                check_count(series, n, answer.solutions, answer.usage, &answer.excerpt).map(Some)
            }
            Counter::Library { method, plan, simd, has_gpus } => {
                let mut problem = Problem::new(n).method(method);
                if let Some(plan) = plan {
                    problem = problem.plan(plan);
                }
                let configure = |options: &Options| {
                    let mut options = options.clone().simd(simd).threads(series.threads);
                    if let Some(limit) = self.time_limit {
                        options = options.time_limit(limit);
                    }
                    if has_gpus && let Some(gpus) = &self.gpus {
                        options = options.gpu(gpus.clone());
                    }
                    options
                };
                match self.work {
                    Some(work) => self.time_shard(series, n, problem, work, &configure),
                    None => self.time_whole_count(series, n, problem, &configure),
                }
            }
        }
    }

    /// Times the library's count of `problem`. `configure` adds the options of the series.
    fn time_whole_count(
        &self,
        series: &Series,
        n: u32,
        problem: Problem,
        configure: &dyn Fn(&Options) -> Options,
    ) -> Outcome<Option<TimedRun>> {
        let (count, mut usage) = Usage::of(|| {
            self.supervisor.call(|options| queens::count(problem, &configure(options)))
        });
        let Some(count) = none_if_stopped(count)? else { return Ok(None) };
        // The library's own check also covers the sizes that have no published count.
        verdict(&count)?;
        if count.provenance.gpus() > 0 {
            // The library's time leaves out opening and testing the GPUs.
            usage.seconds = count.elapsed.as_secs_f64();
            usage.gpu_seconds = count.gpu_time.as_secs_f64();
        }
        let mut run = check_count(series, n, count.solutions, usage, "")?;
        run.measurement.plan = Some(count.plan.to_string());
        Ok(Some(run))
    }

    /// Times the shard `work` of `problem`, and compares its digest with the known digest if there
    /// is one. `configure` adds the options of the series.
    fn time_shard(
        &self,
        series: &Series,
        n: u32,
        problem: Problem,
        work: Shard,
        configure: &dyn Fn(&Options) -> Options,
    ) -> Outcome<Option<TimedRun>> {
        let (chunks, fraction) = queens::chunks_of(problem.clone(), work)?;
        if chunks.is_empty() {
            return Err(Failure::Unusable(
                "this shard has no chunks; choose a larger shard or a larger board".to_owned(),
            ));
        }
        let copies = match series.threads {
            1 => 1,
            threads => (MIN_CHUNKS_PER_THREAD * threads).div_ceil(chunks.len()),
        };
        let part = Part::Chunks(chunks.iter().flat_map(|&chunk| vec![chunk; copies]).collect());
        let compute = |options: &Options| queens::count_part(problem, &part, &configure(options));
        let (done, usage) =
            Usage::of(|| self.supervisor.watch(&format!("n = {n}: {series}"), compute));
        let Some(done) = none_if_stopped(done)? else { return Ok(None) };

        let digest = done.digest();
        let key = format!("{},{n},{work},", done.plan);
        let known = KNOWN_DIGESTS.lines().find_map(|line| line.strip_prefix(&key));
        if let Some(known) = known
            && known != digest
        {
            return Err(Failure::Negative(format!(
                "n = {n}: MISMATCH: {series} gives the digest {digest}, not {known}"
            )));
        }
        let measurement = Measurement {
            plan: Some(done.plan.to_string()),
            work: Some(work.to_string()),
            chunks: Some(chunks.len() as u64),
            digest: Some(digest),
            check: Some(check_field(known.is_some())),
            ..series.measurement(n)
        };
        let per_copy = |time: Duration| time.as_secs_f64() / copies as f64;
        let usage = Usage {
            seconds: per_copy(done.progress.elapsed),
            cpu_seconds: per_copy(done.progress.cpu_time),
            gpu_seconds: per_copy(done.progress.gpu_time),
            ..usage
        };
        Ok(Some(TimedRun { measurement, usage, scale: fraction.recip() }))
    }
}

/// Compares `solutions` with the published count, if there is one, and returns the finished run.
/// If the counts differ, the message ends with `excerpt`, which quotes another program's output.
fn check_count(
    series: &Series,
    n: u32,
    solutions: u128,
    usage: Usage,
    excerpt: &str,
) -> Outcome<TimedRun> {
    let published = published::get(n).map(|row| row.solutions);
    if let Some(published) = published
        && published != solutions
    {
        let message = format!(
            "n = {n}: MISMATCH: {series} gives {solutions}, but the published count is \
             {published}. {excerpt}"
        );
        return Err(Failure::Negative(message.trim_end().to_owned()));
    }
    let measurement = Measurement {
        solutions: Some(solutions.to_string()),
        check: Some(check_field(published.is_some())),
        ..series.measurement(n)
    };
    Ok(TimedRun { measurement, usage, scale: 1.0 })
}

/// Returns the value of the field `check` for a run that was not found to be wrong.
fn check_field(was_compared: bool) -> String {
    if was_compared { "match" } else { "unpublished" }.to_owned()
}

/// Maps the error of a stopped library call to `None`.
fn none_if_stopped<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(Error::Unfinished(_)) => Ok(None),
        result => result.map(Some),
    }
}
