//! Saved scores, the highest first.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use super::sheet::STEADY;
use crate::cli::commands::bench::summary::{self, optional};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::output::chart::{Chart, Scores};
use crate::cli::output::spread::Spread;
use crate::cli::output::table::{Format, Table};
use crate::cli::output::{escape, units};

/// What a ranking needs of a saved score.
#[derive(Deserialize, Serialize)]
pub struct SavedScore {
    #[serde(skip_deserializing)]
    pub rank: usize,
    #[serde(skip_deserializing)]
    pub file: String,
    #[serde(skip_deserializing)]
    pub cpu: String,
    pub threads: usize,
    pub score: f64,
    pub score_one_thread: Option<f64>,
    /// Its share of the highest score.
    #[serde(skip_deserializing)]
    pub ratio: f64,
    pub spread_percent: f64,
    pub workload: u32,
    /// That of its GPUs, which does not count towards the rank.
    #[serde(default)]
    pub gpu_score: Option<f64>,
    #[serde(default, skip_serializing)]
    pub scaling: Vec<SavedRounds>,
}

/// The rounds on one number of threads.
#[derive(Deserialize)]
pub struct SavedRounds {
    threads: usize,
    rounds: Vec<f64>,
}

impl SavedScore {
    /// Whether its figures could have been measured.
    pub fn is_plausible(&self) -> bool {
        let steps = self.by_threads();
        let rounds = self.scaling.iter().flat_map(|step| &step.rounds);
        rounds
            .chain(&self.score_one_thread)
            .chain(&self.gpu_score)
            .chain([&self.score])
            .all(|score| (1e-3..1e12).contains(score))
            && steps.is_sorted_by(|a, b| a.0 < b.0)
            && steps
                .iter()
                .map(|step| step.0)
                .chain([self.threads])
                .all(|threads| (1..=queens::MAX_THREADS).contains(&threads))
    }

    fn by_threads(&self) -> Vec<(usize, Spread)> {
        let steps = self.scaling.iter().filter(|step| !step.rounds.is_empty());
        let mut all: Vec<_> =
            steps.map(|step| (step.threads, Spread::of(step.rounds.iter().copied()))).collect();
        // CSV has only the two medians.
        if all.last().is_none_or(|(_, score)| (score.median / self.score - 1.0).abs() > 1e-9) {
            let both = self
                .score_one_thread
                .filter(|_| self.threads > 1)
                .map(|score| (1, score))
                .into_iter()
                .chain([(self.threads, self.score)]);
            all = both.map(|(threads, score)| (threads, Spread::of([score].into_iter()))).collect();
        }
        all
    }
}

/// At least one score, all of one workload.
pub struct Ranking(Vec<SavedScore>);

impl Ranking {
    pub fn new(mut scores: Vec<SavedScore>) -> Outcome<Self> {
        if let Some(other) = scores.iter().find(|score| score.workload != scores[0].workload) {
            let [a, b] = [&scores[0], other]
                .map(|score| format!("{} is of workload {}", score.file, score.workload));
            return Err(Failure::Unusable(format!(
                "{a}, but {b}, so their scores cannot be compared; score both with one release"
            )));
        }
        scores.sort_by(|a, b| b.score.total_cmp(&a.score));
        let highest = scores[0].score;
        (1..)
            .zip(&mut scores)
            .for_each(|(rank, score)| (score.rank, score.ratio) = (rank, score.score / highest));
        Ok(Self(scores))
    }

    pub fn write(&self, out: &mut dyn Write, format: Format) -> io::Result<()> {
        if format == Format::Json {
            serde_json::to_writer_pretty(
                &mut *out,
                &serde_json::json!({"workload": self.0[0].workload, "results": self.0}),
            )?;
            return writeln!(out);
        } else if format != Format::Text {
            return Table::array(out, format, &[]).all(&self.0);
        }
        let has_gpus = self.0.iter().any(|each| each.gpu_score.is_some());
        let mut headings = vec!["rank", "file", "CPU", "threads", "score", "1 thread", "ratio"];
        headings.extend(has_gpus.then_some("GPUs"));
        let cells = self.0.iter().map(|each| {
            let figures =
                [Some(each.score), each.score_one_thread, Some(each.ratio), each.gpu_score]
                    .map(optional);
            [
                &[
                    each.rank.to_string(),
                    each.file.clone(),
                    each.cpu.clone(),
                    each.threads.to_string(),
                ],
                &figures[..3 + usize::from(has_gpus)],
            ]
            .concat()
        });
        summary::table(out, &headings, &[1, 2], cells)?;
        let sentence = match &self.0[..] {
            [first, second, ..] => {
                let lead = first.score / second.score;
                let noise =
                    if 100.0 * (lead - 1.0) <= first.spread_percent.max(second.spread_percent) {
                        ", which is within the noise"
                    } else {
                        ""
                    };
                format!(
                    "{} wins: it does {} times the work of {}{noise}.",
                    first.file,
                    units::figure(lead),
                    second.file
                )
            }
            _ => format!("{} has no rival here.", self.0[0].file),
        };
        let unsteady = self.0.iter().filter(|score| score.spread_percent > STEADY).map(|score| {
            format!(
                " Do not quote {}: its rounds differ by {:.0}%.",
                score.file, score.spread_percent
            )
        });
        writeln!(
            out,
            "\n{}",
            units::wrapped(&escape::line(&(sentence + &String::from_iter(unsteady))))
        )
    }

    pub fn chart(&self) -> Chart {
        let captions: Vec<String> =
            self.0.iter().map(|score| format!("{}: {}", score.file, score.cpu)).collect();
        let machines = self
            .0
            .iter()
            .map(|score| Scores { name: score.file.clone(), by_threads: score.by_threads() });
        Chart::of_scores(&captions, &machines.collect::<Vec<_>>())
    }
}
