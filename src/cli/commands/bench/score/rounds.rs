//! Runs the rounds of a score or of a burn-in.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use queens::machine::Gpu;
use queens::{Gpus, Simd};

use super::figures::{DeviceScore, Interval, Score, ThreadScore};
use super::workload::WORKLOAD;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::output::units;
use crate::cli::supervisor::Supervisor;

/// A score starts no round that would end later than this, once it has done [`MIN_ROUNDS`].
const TIME_BUDGET: Duration = Duration::from_secs(60);
/// The fewest rounds on each thread count. It takes several to show whether the score is steady.
const MIN_ROUNDS: u32 = 3;
/// The most intervals for which a burn-in reports a score.
const MAX_INTERVALS: u32 = 60;

/// The settings of a score.
pub struct Scoring<'a> {
    pub supervisor: &'a Supervisor,
    /// The thread counts to score, in increasing order. A burn-in has only one.
    pub threads: Vec<usize>,
    pub simd: Simd,
    /// The GPUs, each of which gets a score of its own.
    pub gpus: Vec<Gpu>,
    /// The length of the burn-in, or `None` for an ordinary score.
    pub duration: Option<Duration>,
}

impl Scoring<'_> {
    /// Runs the rounds, and returns the score and their outcome. There is no score if the machine
    /// computed a wrong value or failed, or if it was interrupted before the first round ended.
    pub fn run(&self) -> (Option<Score>, Outcome) {
        let mut score = Score::default();
        score.simd = self.simd.to_string();
        score.date = units::utc(SystemTime::now());
        for &threads in &self.threads {
            score.scaling.push(ThreadScore { threads, ..ThreadScore::default() });
        }
        for gpu in &self.gpus {
            let number = gpu.number;
            score.gpus.push(DeviceScore { number, gpu: gpu.model(), ..DeviceScore::default() });
        }
        match self.run_rounds(&mut score) {
            outcome @ (Ok(()) | Err(Failure::Unfinished(_))) => (score.summarised(), outcome),
            failure => (None, failure),
        }
    }

    fn run_rounds(&self, score: &mut Score) -> Outcome {
        // A `Gpus` value keeps its device open from one round to the next.
        let devices: Vec<Gpus> = self.gpus.iter().map(|gpu| Gpus::numbered([gpu.number])).collect();
        // A GPU's first round is a warm-up. It shows how much work a round should have, and lets
        // the kernel launches grow to their full size.
        for (gpu, device) in score.gpus.iter_mut().zip(&devices) {
            self.gpu_round(gpu, device)?;
            gpu.rounds.clear();
        }
        match self.duration {
            Some(duration) => self.burn_in(duration, score, &devices),
            None => self.interleave_rounds(score, &devices),
        }
    }

    /// Runs one round on `device`, and adds its score to `gpu`.
    fn gpu_round(&self, gpu: &mut DeviceScore, device: &Gpus) -> Outcome {
        gpu.score = WORKLOAD.gpu_round(device, gpu.score, self.supervisor)?;
        gpu.rounds.push(gpu.score);
        Ok(())
    }

    /// Runs the rounds of an ordinary score. The thread counts and the GPUs are interleaved, so
    /// that a period in which the machine is slow affects all alike. The largest thread count runs
    /// first, so that a lack of memory is noticed at once.
    fn interleave_rounds(&self, score: &mut Score, devices: &[Gpus]) -> Outcome {
        let started = Instant::now();
        for round in 1.. {
            let note = |what: String, score: f64| {
                self.supervisor
                    .console
                    .note(format_args!("round {round}, {what}: {}", units::figure(score)));
            };
            for step in score.scaling.iter_mut().rev() {
                step.score = WORKLOAD.round(step.threads, self.simd, self.supervisor)?;
                step.rounds.push(step.score);
                note(units::plural(step.threads as u64, "thread"), step.score);
            }
            for (gpu, device) in score.gpus.iter_mut().zip(devices) {
                self.gpu_round(gpu, device)?;
                note(format!("device {}", gpu.number), gpu.score);
            }
            let end_of_next_round = started.elapsed() / round * (round + 1);
            if round >= MIN_ROUNDS && end_of_next_round > TIME_BUDGET {
                break;
            }
        }
        Ok(())
    }

    /// Runs rounds for at least `duration`, and reports the score of each interval as it ends.
    fn burn_in(&self, duration: Duration, score: &mut Score, devices: &[Gpus]) -> Outcome {
        let started = Instant::now();
        let rounds = &mut score.scaling[0].rounds;
        let mut interval_start = Duration::ZERO;
        let mut rounds_reported = 0;
        while rounds.is_empty() || interval_start < duration {
            rounds.push(self.round_beside_gpus(&mut score.gpus, devices)?);
            let now = started.elapsed();
            if now < duration.min(interval_start + duration / MAX_INTERVALS) {
                continue;
            }
            // A score is a rate, so the rounds of an interval are combined by their harmonic mean.
            let new_rounds = &rounds[rounds_reported..];
            let mean =
                new_rounds.len() as f64 / new_rounds.iter().map(|score| score.recip()).sum::<f64>();
            score.pace.push(Interval { seconds: now.as_secs_f64(), score: mean });
            let percent = 100.0 * mean / score.pace[0].score;
            let mut note = format!(
                "{}: score {}, {percent:.0}% of the first",
                units::clock(now),
                units::figure(mean)
            );
            for gpu in &score.gpus {
                note += &format!("; device {}: {}", gpu.number, units::figure(gpu.score));
            }
            self.supervisor.console.note(note);
            interval_start = now;
            rounds_reported = rounds.len();
        }
        Ok(())
    }

    /// Runs one round on the CPU and returns its score. Each GPU runs rounds until the CPU's ends.
    fn round_beside_gpus(&self, gpus: &mut [DeviceScore], devices: &[Gpus]) -> Outcome<f64> {
        let is_done = &AtomicBool::new(false);
        let keep_busy = |gpu: &mut DeviceScore, device: &Gpus| -> Outcome {
            self.gpu_round(gpu, device)?;
            while !is_done.load(Ordering::Relaxed) {
                self.gpu_round(gpu, device)?;
            }
            Ok(())
        };
        thread::scope(|scope| {
            let spawn = |(gpu, device)| scope.spawn(move || keep_busy(gpu, device));
            let threads: Vec<_> = gpus.iter_mut().zip(devices).map(spawn).collect();
            let score = WORKLOAD.round(self.threads[0], self.simd, self.supervisor);
            is_done.store(true, Ordering::Relaxed);
            for thread in threads {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            }
            score
        })
    }
}
