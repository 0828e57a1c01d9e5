//! The score of a GPU, which is of the same work as a CPU's and is given apart from it.

use std::sync::atomic::{AtomicBool, Ordering};

use queens::{Gpu, Gpus};

use super::workload::WORKLOAD;
use crate::cli::failure::Outcome;
use crate::cli::output::spread::Spread;
use crate::cli::supervisor::Supervisor;

/// The rounds of one GPU.
pub struct GpuScore {
    pub gpu: Gpu,
    /// The score of each.
    pub rounds: Vec<f64>,
    /// Chooses it alone, and keeps it open from round to round.
    choice: Gpus,
    /// That of the latest round, even if that was not kept.
    last_score: Option<f64>,
}

impl GpuScore {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            rounds: Vec::new(),
            choice: Gpus::numbered([gpu.number]),
            last_score: None,
        }
    }

    /// Does a round that is not kept. It shows how many passes make a round, and lets the launches grow to their size.
    pub fn warm_up(&mut self, supervisor: &Supervisor) -> Outcome {
        self.round(supervisor).map(|_| self.rounds.clear())
    }

    /// Does one more round, and gives its score.
    pub fn round(&mut self, supervisor: &Supervisor) -> Outcome<f64> {
        let score = WORKLOAD.gpu_round(&self.choice, self.last_score, supervisor)?;
        self.last_score = Some(score);
        self.rounds.push(score);
        Ok(score)
    }

    /// The scores of its rounds, of which there must be one.
    pub fn score(&self) -> Spread {
        Spread::of(self.rounds.iter().copied())
    }
}

/// Does `work`, and has all of `gpus` do rounds for as long as that takes.
pub fn keep_busy<T>(
    gpus: &mut [GpuScore],
    supervisor: &Supervisor,
    work: impl FnOnce() -> Outcome<T>,
) -> Outcome<T> {
    let is_done = &AtomicBool::new(false);
    let repeat = |gpu: &mut GpuScore| -> Outcome {
        gpu.round(supervisor)?;
        while !is_done.load(Ordering::Relaxed) {
            gpu.round(supervisor)?;
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = gpus.iter_mut().map(|gpu| scope.spawn(|| repeat(gpu))).collect();
        let outcome = work();
        is_done.store(true, Ordering::Relaxed);
        for thread in threads {
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        }
        outcome
    })
}
