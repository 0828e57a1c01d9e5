//! The fixed work that a score is of.

use std::time::{Duration, Instant};

use queens::parts::PlanVersion;
use queens::{Error, Gpus, Options, Part, Problem, Progress, Simd};

use crate::cli::commands::bench::usage::without_suspension;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::supervisor::Supervisor;

/// Some chunks of one count, each of which every thread computes once in a *round*.
pub struct Workload {
    /// Scores of different versions cannot be compared.
    pub version: u32,
    pub n: u32,
    plan: PlanVersion,
    /// Each chunk with the value that the plain code gave it, which is only ever compared against. The
    /// slowest come first, so that the threads end together.
    chunks: &'static [(u64, u128)],
    /// The CPU time of Q(27) over that of these chunks. `results/README.md` has the measurement.
    pub passes_for_27: f64,
}

/// Chunks of the three classes that are about four fifths of n = 25, and that need memory as larger boards do.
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
    passes_for_27: 175_000.0,
};

/// A GPU's round takes about this long, so that its start and its end weigh little.
const GPU_ROUND: Duration = Duration::from_secs(3);
/// And it has at most so many passes.
const MOST_PASSES: f64 = 1000.0;

impl Workload {
    /// Does one round on so many `threads`, and gives its score: the passes over the chunks in an hour.
    pub fn round(&self, threads: usize, simd: Simd, supervisor: &Supervisor) -> Outcome<f64> {
        without_suspension(|| {
            let started = Instant::now();
            self.compute(threads, |options| options.simd(simd).threads(threads), supervisor)?;
            Ok(3600.0 * threads as f64 / started.elapsed().as_secs_f64())
        })
    }

    /// Does one round on one `gpu` alone, whose `last_score` says how many passes make a round, and gives its score.
    pub fn gpu_round(&self, gpu: &Gpus, last_score: f64, supervisor: &Supervisor) -> Outcome<f64> {
        let passes =
            (last_score / 3600.0 * GPU_ROUND.as_secs_f64()).clamp(1.0, MOST_PASSES) as usize;
        // The one thread only checks.
        let progress =
            self.compute(passes, |options| options.threads(1).gpu(gpu.clone()), supervisor)?;
        Ok(3600.0 * passes as f64 / progress.elapsed.as_secs_f64())
    }

    /// Computes each chunk for so many `passes`, under the options that `configure` makes, and checks every value.
    fn compute(
        &self,
        passes: usize,
        configure: impl Fn(Options) -> Options,
        supervisor: &Supervisor,
    ) -> Outcome<Progress> {
        let chunks: Vec<u64> =
            self.chunks.iter().flat_map(|&(chunk, _)| vec![chunk; passes]).collect();
        let (problem, part) = (Problem::new(self.n).plan(self.plan), Part::Chunks(chunks));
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
            Workload { n: 8, plan: PlanVersion::Backtrack1, chunks, ..WORKLOAD }.round(
                2,
                Simd::Auto,
                &supervisor,
            )
        };
        assert!(round(&[(8, 4), (3, 2)]).unwrap() > 0.0);
        assert!(
            matches!(round(&[(8, 4), (3, 10)]), Err(Failure::Negative(why)) if why.contains("gives 2 for chunk 3"))
        );
    }
}
