//! `queens bench --score`, which measures a machine's speed on a fixed workload and ranks the
//! machine among some reference machines.
//!
//! In one round, every thread computes one copy of the workload. The score of a round is the number
//! of copies that the machine would compute in an hour, and the machine's score is the median.

mod figures;
mod rounds;
mod workload;

use std::io::{self, Write};

use serde_json::json;

pub use self::figures::{MAX_STEADY_SPREAD_PERCENT, Score};
pub use self::rounds::Scoring;
use super::measurement::Measurement;
use super::summary::{Summary, write_document};
use super::{comparison, saved};
use crate::cli::output::chart::Chart;
use crate::cli::output::exports::{ExportFormat, Results};
use crate::cli::output::machine::Machine;
use crate::cli::output::table::{Format, Table};

/// The name of each reference machine, and the export that `bench --score` wrote on it.
const REFERENCES: [(&str, &str); 3] = [
    ("Emerald Rapids", include_str!("references/xeon-16.json")),
    ("Zen 5", include_str!("references/zen5-2.json")),
    ("Zen 3", include_str!("references/zen3-2.json")),
];
/// The name under which the ranking lists the score that has just been measured.
const THIS_MACHINE: &str = "this machine";

/// Sorts `scores` from the highest to the lowest, and sets their ranks.
pub fn rank(scores: &mut [Measurement]) {
    scores.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    for (rank, fields) in (1..).zip(scores.iter_mut().filter_map(|row| row.score.as_mut())) {
        fields.rank = rank;
    }
}

/// This machine's score, and its place among the reference machines.
pub struct Scorecard {
    score: Score,
    machine: Machine,
    ranking: Summary,
}

impl Scorecard {
    pub fn new(score: Score) -> Self {
        let machine = Machine::this();
        let parse = |(name, export)| {
            saved::parse(export, name, name).expect("a test checks that the references parse")
        };
        let mut rows: Vec<Measurement> = REFERENCES.into_iter().flat_map(parse).collect();
        let describe = |row: &Measurement| {
            format!(
                "{}: a virtual machine, scored by this project on {:.10} with queens {} and {}; \
                 its rounds differed by {:.0}%.",
                row.file.as_deref().unwrap_or_default(),
                row.date.as_deref().unwrap_or_default(),
                row.version,
                row.simd.as_deref().unwrap_or_default(),
                row.spread_percent
            )
        };
        let sources = rows.iter().map(describe).collect();
        let name = Some(THIS_MACHINE.to_owned());
        let mut own_row = Measurement { file: name.clone(), origin: name, ..score.measurement() };
        own_row.set_machine(&machine);
        rows.push(own_row);
        rank(&mut rows);
        comparison::compare(&mut rows, Some(THIS_MACHINE));
        let ranking =
            Summary { rows, sources, baseline: None, machine: None, verdicts: Vec::new() };
        Self { score, machine, ranking }
    }
}

impl Results for Scorecard {
    fn write(&self, out: &mut dyn Write, format: ExportFormat) -> io::Result<()> {
        let mut fields = json!(self.score);
        let machine = json!(self.machine);
        match format {
            ExportFormat::Json => {
                fields["machine"] = machine;
                fields["ranking"] = json!(self.ranking.rows);
                writeln!(out, "{fields:#}")
            }
            ExportFormat::Csv => {
                let mut row = serde_json::Map::new();
                // Both objects have `threads` and `simd`. The score comes first so that its values,
                // which say what was used rather than what is available, are kept.
                let objects = [fields.as_object(), machine.as_object()].into_iter().flatten();
                for (name, value) in objects.flatten() {
                    if !value.is_array() {
                        row.entry(name).or_insert(value.clone());
                    }
                }
                Table::single(out, Format::Csv).row(&row)
            }
            _ => {
                let mut before: Vec<String> =
                    self.machine.to_string().lines().map(str::to_owned).collect();
                before.extend(self.score.lines());
                write_document(out, format, &before, &self.ranking.grid(), &self.ranking.sources)
            }
        }
    }

    fn chart(&self) -> Chart {
        if self.score.pace.is_empty() {
            return self.ranking.chart();
        }
        let intervals: Vec<_> =
            self.score.pace.iter().map(|interval| (interval.seconds, interval.score)).collect();
        let caption = format!("queens {} on {}", self.machine.version, self.machine.cpu);
        Chart::of_burn_in(&[caption], &intervals)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_score_is_ranked_among_the_reference_machines() {
        let export = REFERENCES[0].1.replace("15854.366173737493", "8000");
        let card = Scorecard::new(serde_json::from_str(&export).unwrap());
        let names: Vec<_> =
            card.ranking.rows.iter().filter_map(|row| row.file.as_deref()).collect();
        assert_eq!(names, ["Emerald Rapids", THIS_MACHINE, "Zen 5", "Zen 3"]);
        assert_eq!(card.ranking.rows[1].ratio.ratio, Some(1.0));
        assert_eq!(card.ranking.sources.len(), REFERENCES.len());
    }
}
