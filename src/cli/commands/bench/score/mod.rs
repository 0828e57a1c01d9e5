//! `queens bench --score`: one figure for a machine.

mod gpu;
mod ranking;
mod sheet;
mod workload;

use std::io;
use std::time::{Duration, Instant};

use queens::{Gpu, Options, Simd};

pub use self::ranking::{Ranking, SavedScore};
use self::sheet::Sheet;
use self::workload::WORKLOAD;
use super::files::Files;
use crate::cli::failure::{Failure, Outcome, verdict_first};
use crate::cli::output::table::Format;
use crate::cli::output::units;
use crate::cli::supervisor::Supervisor;
use crate::cli::terminal::Console;

/// About how long all of a score takes, unless it has too many numbers of threads for that.
const BUDGET: Duration = Duration::from_secs(60);
/// So many rounds on each number of threads show whether they agree.
const FEWEST_ROUNDS: usize = 3;
/// A burn-in reports its pace at most so many times.
const MOST_SPANS: u32 = 60;

/// What to score.
pub struct Scoring {
    /// The numbers of threads, in order.
    pub threads: Vec<usize>,
    pub simd: Simd,
    /// Each of these gets a score of its own.
    pub gpus: Vec<Gpu>,
    /// How long a burn-in lasts, if this is one.
    pub duration: Option<Duration>,
}

impl Scoring {
    /// Measures, prints and saves the score.
    pub fn run(&self, files: &Files, format: Format, console: Console) -> Outcome {
        let supervisor = &Supervisor::new(console, Options::new(), None)?;
        let mut sheet = Sheet::new(&self.threads, self.simd, &self.gpus);
        let ending =
            sheet.gpus.iter_mut().try_for_each(|gpu| gpu.warm_up(supervisor)).and_then(|()| {
                match self.duration {
                    Some(duration) => self.burn_in(duration, &mut sheet, supervisor),
                    None => self.take_turns(&mut sheet, supervisor),
                }
            });
        // A machine that computes wrongly gets no score.
        if !sheet.has_score() || matches!(ending, Err(Failure::Negative(_) | Failure::Unusable(_)))
        {
            return ending;
        }
        let saved = files.save(|out, format| sheet.write(out, format), &sheet.chart());
        verdict_first(saved.and(ending), sheet.write(&mut io::stdout(), format))
    }

    /// The numbers of threads and the GPUs take turns, so that a slow spell falls on all alike. The most go first, in
    /// case they do not fit.
    fn take_turns(&self, sheet: &mut Sheet, supervisor: &Supervisor) -> Outcome {
        let started = Instant::now();
        for done in 1.. {
            for (threads, scores) in sheet.rounds.iter_mut().rev() {
                scores.push(WORKLOAD.round(*threads, self.simd, supervisor)?);
                let (threads, score) =
                    (units::plural(*threads as u64, "thread"), units::figure(scores[done - 1]));
                supervisor.console.note(format_args!("round {done}, {threads}: {score}"));
            }
            for gpu in &mut sheet.gpus {
                let score = units::figure(gpu.round(supervisor)?);
                supervisor
                    .console
                    .note(format_args!("round {done}, device {}: {score}", gpu.gpu.number));
            }
            if done >= FEWEST_ROUNDS && started.elapsed() / done as u32 * (done as u32 + 1) > BUDGET
            {
                break;
            }
        }
        Ok(())
    }

    fn burn_in(&self, duration: Duration, sheet: &mut Sheet, supervisor: &Supervisor) -> Outcome {
        let (started, (threads, scores)) = (Instant::now(), &mut sheet.rounds[0]);
        let mut reported = (Duration::ZERO, 0);
        loop {
            let round = || WORKLOAD.round(*threads, self.simd, supervisor);
            scores.push(gpu::keep_busy(&mut sheet.gpus, supervisor, round)?);
            let (now, span) = (started.elapsed(), &scores[reported.1..]);
            if now >= reported.0 + duration / MOST_SPANS || now >= duration {
                let score = span.len() as f64 / span.iter().map(|score| score.recip()).sum::<f64>();
                sheet.pace.push((now.as_secs_f64(), score));
                let share = 100.0 * score / sheet.pace[0].1;
                let on_gpus = sheet.gpus.iter().filter_map(|gpu| {
                    Some(format!(
                        "; device {}: {}",
                        gpu.gpu.number,
                        units::figure(*gpu.rounds.last()?)
                    ))
                });
                let on_gpus: String = on_gpus.collect();
                supervisor.console.note(format_args!(
                    "{}: score {}, {share:.0}% of the first{on_gpus}",
                    units::clock(now),
                    units::figure(score)
                ));
                reported = (now, scores.len());
            }
            if now >= duration {
                return Ok(());
            }
        }
    }
}
