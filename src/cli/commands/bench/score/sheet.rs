//! One machine's score, in each format.

use std::io::{self, Write};
use std::time::SystemTime;

use queens::{Gpu, Simd};
use serde::Serialize;

use super::gpu::GpuScore;
use super::workload::WORKLOAD;
use crate::cli::output::chart::{Chart, Scores};
use crate::cli::output::machine::{self, Machine};
use crate::cli::output::spread::Spread;
use crate::cli::output::table::{AsText, Format, Table};
use crate::cli::output::{escape, units};

/// Rounds that are further apart than this, in percent, are not those of a quiet machine.
pub(super) const STEADY: f64 = 3.0;

/// What has been measured.
pub struct Sheet {
    /// Each number of threads, the fewest first, with the score of each round.
    pub rounds: Vec<(usize, Vec<f64>)>,
    /// For a burn-in, the seconds from its start and the score since the entry before.
    pub pace: Vec<(f64, f64)>,
    pub gpus: Vec<GpuScore>,
    simd: Simd,
    machine: Machine,
}

/// `docs/benchmarks.md` says what each field means.
#[derive(Serialize)]
struct Figures {
    workload: u32,
    score: f64,
    score_one_thread: Option<f64>,
    threads: usize,
    spread_percent: f64,
    steady: Option<bool>,
    q27_seconds_estimate: f64,
    simd: AsText<Simd>,
    date: Option<String>,
}

#[derive(Serialize)]
struct Document<'a> {
    #[serde(flatten)]
    figures: Figures,
    machine: &'a Machine,
    scaling: Vec<ThreadScore<'a>>,
    pace: Vec<Span>,
    #[serde(flatten)]
    gpu_figures: Option<GpuFigures>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    gpus: Vec<DeviceScore<'a>>,
}

/// All the GPUs that were scored, and the sum of their scores.
#[derive(Serialize)]
struct GpuFigures {
    gpu: String,
    gpu_score: f64,
}

#[derive(Serialize)]
struct DeviceScore<'a> {
    number: usize,
    gpu: String,
    score: f64,
    spread_percent: f64,
    rounds: &'a [f64],
}

#[derive(Serialize)]
struct ThreadScore<'a> {
    threads: usize,
    score: f64,
    efficiency: f64,
    rounds: &'a [f64],
}

#[derive(Serialize)]
struct Span {
    seconds: f64,
    score: f64,
}

impl Sheet {
    pub fn new(threads: &[usize], simd: Simd, gpus: &[Gpu]) -> Self {
        let simd = if simd == Simd::Auto { Simd::available()[0] } else { simd };
        Self {
            rounds: threads.iter().map(|&threads| (threads, Vec::new())).collect(),
            pace: Vec::new(),
            gpus: gpus.iter().map(GpuScore::new).collect(),
            simd,
            machine: Machine::this(),
        }
    }

    /// Whether each number of threads and each GPU has had a round, which the rest need.
    pub fn has_score(&self) -> bool {
        self.rounds.iter().all(|(_, scores)| !scores.is_empty())
            && self.gpus.iter().all(|gpu| !gpu.rounds.is_empty())
    }

    fn by_threads(&self) -> Vec<(usize, Spread)> {
        self.rounds
            .iter()
            .map(|(threads, scores)| (*threads, Spread::of(scores.iter().copied())))
            .collect()
    }

    fn figures(&self) -> Figures {
        let all = self.by_threads();
        let (threads, score) = all[all.len() - 1];
        let scores =
            all.iter().map(|&(_, score)| score).chain(self.gpus.iter().map(GpuScore::score));
        let spread_percent = scores.map(|score| score.percent()).fold(0.0, f64::max);
        Figures {
            workload: WORKLOAD.version,
            score: score.median,
            score_one_thread: Some(all[0])
                .filter(|&(threads, _)| threads == 1)
                .map(|(_, score)| score.median),
            threads,
            spread_percent,
            steady: (self.rounds[0].1.len() > 1).then_some(spread_percent <= STEADY),
            q27_seconds_estimate: 3600.0 * WORKLOAD.passes_for_27 / score.median,
            simd: AsText(self.simd),
            date: units::utc(SystemTime::now()),
        }
    }

    fn gpu_figures(&self) -> Option<GpuFigures> {
        (!self.gpus.is_empty()).then(|| GpuFigures {
            gpu: machine::models(self.gpus.iter().map(|each| &each.gpu)),
            gpu_score: self.gpus.iter().map(|each| each.score().median).sum(),
        })
    }

    fn devices(&self) -> Vec<DeviceScore<'_>> {
        let scores = self.gpus.iter().map(|each| DeviceScore {
            number: each.gpu.number,
            gpu: each.gpu.model(),
            score: each.score().median,
            spread_percent: each.score().percent(),
            rounds: &each.rounds,
        });
        scores.collect()
    }

    fn steps(&self) -> Vec<ThreadScore<'_>> {
        let all = self.by_threads();
        let each = |(threads, score): (usize, Spread)| score.median / threads as f64;
        let steps = all.iter().zip(&self.rounds);
        steps
            .map(|(&step, (_, rounds))| ThreadScore {
                threads: step.0,
                score: step.1.median,
                efficiency: each(step) / each(all[0]),
                rounds,
            })
            .collect()
    }

    pub fn write(&self, out: &mut dyn Write, format: Format) -> io::Result<()> {
        let (figures, machine) = (self.figures(), &self.machine);
        match format {
            Format::Json => {
                let pace =
                    self.pace.iter().map(|&(seconds, score)| Span { seconds, score }).collect();
                serde_json::to_writer_pretty(
                    &mut *out,
                    &Document {
                        figures,
                        machine,
                        scaling: self.steps(),
                        pace,
                        gpu_figures: self.gpu_figures(),
                        gpus: self.devices(),
                    },
                )?;
                writeln!(out)
            }
            Format::Csv => {
                let fields = [
                    serde_json::to_value(figures)?,
                    serde_json::to_value(machine)?,
                    serde_json::to_value(self.gpu_figures())?,
                ];
                let mut row = serde_json::Map::new();
                // The score's threads and path take the place of all that the machine has.
                for (field, value) in fields.iter().filter_map(|part| part.as_object()).flatten() {
                    row.entry(field).or_insert(value.clone());
                }
                Table::single(out, format).row(&row)
            }
            Format::Text => writeln!(out, "{}", self.text(&figures)),
            Format::Markdown => writeln!(out, "```\n{}\n```", self.text(&figures)),
        }
    }

    fn text(&self, figures: &Figures) -> String {
        let mut text = format!(
            "{}\n\nScore, on workload {} and {}. Higher is better.\n",
            self.machine, figures.workload, self.simd
        );
        for (at, ThreadScore { threads, score, efficiency, .. }) in
            self.steps().into_iter().enumerate()
        {
            let share = if at == 0 {
                String::new()
            } else {
                format!("  {:3.0}% of ideal", 100.0 * efficiency)
            };
            text += &format!(
                "{:>13}  {:>7}{share}\n",
                units::plural(threads as u64, "thread"),
                units::figure(score)
            );
        }
        for DeviceScore { number, gpu, score, .. } in self.devices() {
            let device = format!("device {number}");
            text += &format!("{device:>13}  {:>7}  {}\n", units::figure(score), escape::line(&gpu));
        }
        if let [(_, first), .., (seconds, last)] = self.pace[..] {
            let lowest = self.pace.iter().map(|&(_, score)| score).fold(f64::MAX, f64::min);
            let [first, lowest, last] = [first, lowest, last].map(units::figure);
            text += &format!(
                "\nOver {}, the score began at {first} and ended at {last}. Its lowest was {lowest}.",
                units::seconds(seconds)
            );
        }
        text += &format!(
            "\nQ(27) would take an estimated {} {}.\n",
            units::seconds(figures.q27_seconds_estimate),
            if self.gpus.is_empty() { "here" } else { "on the CPU alone" }
        );
        text += &match figures.steady {
            Some(true) => format!(
                "Every value was right, and the rounds agree within {:.1}%.",
                figures.spread_percent
            ),
            Some(false) => format!(
                "Every value was right, but the rounds differ by {:.1}%, which is more than {STEADY}%. The machine is busy or is being throttled, so do not quote this score.",
                figures.spread_percent
            ),
            None => "Every value was right. One round cannot show whether the score is steady."
                .to_owned(),
        };
        units::wrapped(&text)
    }

    pub fn chart(&self) -> Chart {
        let captions = [format!(
            "queens {}, workload {}, on {}",
            self.machine.version, WORKLOAD.version, self.machine.cpu
        )];
        if self.pace.is_empty() {
            Chart::of_scores(
                &captions,
                &[Scores { name: self.simd.to_string(), by_threads: self.by_threads() }],
            )
        } else {
            Chart::of_pace(&captions, &self.pace)
        }
    }
}
