//! The fixed workload that a score measures.

use std::time::{Duration, Instant};

use queens::{Error, Gpus, Options, Part, PlanVersion, Problem, Progress, Simd};

use crate::cli::commands::bench::usage::repeat_if_suspended;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::supervisor::Supervisor;

/// A few chunks of one count, with their known answers.
pub struct Workload {
    /// The version of the workload. Scores of different versions cannot be compared.
    pub version: u32,
    pub n: u32,
    plan: PlanVersion,
    /// The number of each chunk, and its value by the reference implementation, which is used only
    /// as a check. The slowest chunks come first, so that the threads finish together.
    chunks: &'static [(u64, u128)],
    /// The CPU time of Q(27), divided by the CPU time of these chunks. `results/README.md` has the
    /// measurement.
    pub q27_ratio: f64,
}

/// The chunks come from three classes that make up about four fifths of the work of n = 25, and
/// that use memory in the way that larger boards do.
pub const WORKLOAD: Workload = Workload {
    version: 1,
    n: 25,
    plan: PlanVersion::Colour3,
    chunks: &[
        (2368, 287_540_957_120),
        (8479, 119_484_822_204),
        (5662, 60_856_843_680),
        (13_475, 540_233_540),
    ],
    q27_ratio: 175_000.0,
};

/// The target length of a GPU's round, which is long enough to make its start and end negligible.
const GPU_ROUND_TIME: Duration = Duration::from_secs(3);
/// The most copies of the workload in a GPU's round.
const MAX_GPU_COPIES: f64 = 1000.0;

impl Workload {
    /// Runs one round on the CPU, and returns its score in copies of the workload per hour.
    pub fn round(&self, threads: usize, simd: Simd, supervisor: &Supervisor) -> Outcome<f64> {
        repeat_if_suspended(|| {
            let started = Instant::now();
            self.compute(threads, |options| options.simd(simd).threads(threads), supervisor)?;
            Ok(3600.0 * threads as f64 / started.elapsed().as_secs_f64())
        })
    }

    /// Runs one round on `gpu` alone, and returns its score. The GPU's `last_score` determines how
    /// many copies of the workload the round has.
    pub fn gpu_round(&self, gpu: &Gpus, last_score: f64, supervisor: &Supervisor) -> Outcome<f64> {
        let copies = (last_score / 3600.0 * GPU_ROUND_TIME.as_secs_f64()).clamp(1.0, MAX_GPU_COPIES)
            as usize;
        // With a single CPU thread, the GPU computes every chunk and the thread only checks it.
        let progress =
            self.compute(copies, |options| options.threads(1).gpu(gpu.clone()), supervisor)?;
        Ok(3600.0 * copies as f64 / progress.elapsed.as_secs_f64())
    }

    /// Computes `copies` copies of the workload with the options that `configure` sets, and checks
    /// every value.
    fn compute(
        &self,
        copies: usize,
        configure: impl Fn(Options) -> Options,
        supervisor: &Supervisor,
    ) -> Outcome<Progress> {
        let chunks: Vec<u64> =
            self.chunks.iter().flat_map(|&(chunk, _)| vec![chunk; copies]).collect();
        let problem = Problem::new(self.n).plan(self.plan);
        let part = Part::Chunks(chunks);
        let compute =
            |options: &Options| queens::count_part(problem, &part, &configure(options.clone()));
        let done = supervisor.call(compute).map_err(|error| match error {
            Error::Unfinished(_) => Failure::Unfinished("unfinished: interrupted".to_owned()),
            other => other.into(),
        })?;
        match done.values.iter().find(|value| !self.chunks.contains(value)) {
            Some((chunk, value)) => Err(Failure::Negative(format!(
                "MISMATCH: this machine gives {value} for chunk {chunk} of n = {}, which is wrong",
                self.n
            ))),
            None => Ok(done.progress),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::terminal::Console;

    #[test]
    fn a_round_fails_at_a_wrong_value() {
        let supervisor = Supervisor::new(Console::new(true), Options::new(), None).unwrap();
        let round = |chunks| {
            let workload = Workload { n: 8, plan: PlanVersion::Backtrack1, chunks, ..WORKLOAD };
            workload.round(2, Simd::Auto, &supervisor)
        };
        let started = Instant::now();
        let score = round(&[(8, 4), (3, 2)]).unwrap();
        // The round computed two copies of the workload, within the time that the call took.
        assert!(score.is_finite() && score >= 3600.0 * 2.0 / started.elapsed().as_secs_f64());

        let wrong = round(&[(8, 4), (3, 10)]);
        assert!(
            matches!(wrong, Err(Failure::Negative(why)) if why.contains("gives 2 for chunk 3"))
        );
    }
}
