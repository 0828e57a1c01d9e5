//! The fixed work that a score is of.

use std::time::Instant;

use queens::{Options, Part, PlanVersion, Problem, Simd};

use crate::cli::failure::{Failure, Outcome};
use crate::cli::supervisor::Supervisor;

/// Some chunks of one count, each of which every thread computes once in a *round*.
pub struct Workload {
    /// Scores of different versions cannot be compared.
    pub version: u32,
    n: u32,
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

impl Workload {
    /// Does one round on so many `threads`, and gives its score: the passes over the chunks in an hour.
    pub fn round(&self, threads: usize, simd: Simd, supervisor: &Supervisor) -> Outcome<f64> {
        let chunks: Vec<u64> =
            self.chunks.iter().flat_map(|&(chunk, _)| vec![chunk; threads]).collect();
        let (problem, part) = (Problem::new(self.n).plan(self.plan), Part::Chunks(chunks));
        let compute = |options: &Options| {
            queens::count_part(problem, &part, &options.clone().simd(simd).threads(threads))
                .map(|done| done.values)
        };
        let started = Instant::now();
        let values = supervisor.call(compute).map_err(|error| {
            Failure::from(error).if_unfinished(|_| "unfinished: interrupted".to_owned())
        })?;
        let seconds = started.elapsed().as_secs_f64();
        match values.iter().find(|value| !self.chunks.contains(value)) {
            Some((chunk, value)) => Err(Failure::Negative(format!(
                "MISMATCH: this machine gives {value} for chunk {chunk} of n = {}, which is wrong",
                self.n
            ))),
            None => Ok(3600.0 * threads as f64 / seconds),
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
