//! Taking the rounds of a score.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use queens::machine::Gpu;
use queens::{Gpus, Simd};

use super::figures::{DeviceScore, Score, Span, ThreadScore};
use super::workload::WORKLOAD;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::output::units;
use crate::cli::supervisor::Supervisor;

/// About how long all of a score takes, unless it has too many numbers of threads for that.
const BUDGET: Duration = Duration::from_secs(60);
/// So many rounds on each number of threads show whether they agree.
const FEWEST_ROUNDS: u32 = 3;
/// A burn-in reports its pace at most so many times.
const MOST_SPANS: u32 = 60;

/// What to score.
pub struct Scoring<'a> {
    pub supervisor: &'a Supervisor,
    /// The numbers of threads, in order.
    pub threads: Vec<usize>,
    pub simd: Simd,
    /// Each of these gets a score of its own.
    pub gpus: Vec<Gpu>,
    /// How long a burn-in lasts, if this is one.
    pub duration: Option<Duration>,
}

impl Scoring<'_> {
    /// The score, unless the machine has computed wrongly or was stopped too soon, and how the rounds ended.
    pub fn run(&self) -> (Option<Score>, Outcome) {
        let mut score = Score::default();
        score.simd = self.simd.to_string();
        score.date = units::utc(SystemTime::now());
        score.scaling = self
            .threads
            .iter()
            .map(|&threads| ThreadScore { threads, ..ThreadScore::default() })
            .collect();
        score.gpus = self
            .gpus
            .iter()
            .map(|gpu| DeviceScore {
                number: gpu.number,
                gpu: gpu.model(),
                ..DeviceScore::default()
            })
            .collect();
        // Each of these keeps its device open from round to round.
        let devices: Vec<Gpus> = self.gpus.iter().map(|gpu| Gpus::numbered([gpu.number])).collect();
        // A GPU's first round shows how many passes make a round and lets the launches grow, so it is not kept.
        let warmed =
            score.gpus.iter_mut().zip(&devices).try_for_each(|(gpu, device)| {
                self.gpu_round(gpu, device).map(|()| gpu.rounds.clear())
            });
        let ending = warmed.and_then(|()| match self.duration {
            Some(duration) => self.burn_in(duration, &mut score, &devices),
            None => self.take_turns(&mut score, &devices),
        });
        let is_sound = matches!(ending, Ok(()) | Err(Failure::Unfinished(_)));
        (score.summarised().filter(|_| is_sound), ending)
    }

    fn gpu_round(&self, gpu: &mut DeviceScore, device: &Gpus) -> Outcome {
        gpu.score = WORKLOAD.gpu_round(device, gpu.score, self.supervisor)?;
        gpu.rounds.push(gpu.score);
        Ok(())
    }

    /// The numbers of threads and the GPUs take turns, so that a slow spell falls on all alike. The most go first, in
    /// case they do not fit.
    fn take_turns(&self, score: &mut Score, devices: &[Gpus]) -> Outcome {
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
            if round >= FEWEST_ROUNDS && started.elapsed() / round * (round + 1) > BUDGET {
                break;
            }
        }
        Ok(())
    }

    fn burn_in(&self, duration: Duration, score: &mut Score, devices: &[Gpus]) -> Outcome {
        let (started, rounds) = (Instant::now(), &mut score.scaling[0].rounds);
        let (mut reported_at, mut rounds_reported) = (Duration::ZERO, 0);
        while rounds.is_empty() || reported_at < duration {
            rounds.push(self.round_beside_gpus(&mut score.gpus, devices)?);
            let (now, unreported) = (started.elapsed(), &rounds[rounds_reported..]);
            if now >= duration.min(reported_at + duration / MOST_SPANS) {
                let mean = unreported.len() as f64
                    / unreported.iter().map(|score| score.recip()).sum::<f64>();
                score.pace.push(Span { seconds: now.as_secs_f64(), score: mean });
                let share = 100.0 * mean / score.pace[0].score;
                let mut note = format!(
                    "{}: score {}, {share:.0}% of the first",
                    units::clock(now),
                    units::figure(mean)
                );
                note.extend(
                    score.gpus.iter().map(|gpu| {
                        format!("; device {}: {}", gpu.number, units::figure(gpu.score))
                    }),
                );
                self.supervisor.console.note(note);
                (reported_at, rounds_reported) = (now, rounds.len());
            }
        }
        Ok(())
    }

    /// Does one round on the CPU, and has all of `gpus` do rounds for as long as that takes.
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
