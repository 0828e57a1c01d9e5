//! `queens bench --score`: one figure for a machine, among those of some others.

mod figures;
mod rounds;
mod workload;

use std::io::{self, Write};

use serde_json::json;

pub use self::figures::{STEADY_PERCENT, Score};
pub use self::rounds::Scoring;
use super::measurement::Measurement;
use super::page::{Page, write_for_people};
use super::{comparison, saved};
use crate::cli::output::chart::Chart;
use crate::cli::output::exports::{ExportFormat, Results};
use crate::cli::output::machine::Machine;
use crate::cli::output::table::{Format, Table};

/// The scores that ship for comparison: the name of each, and its export as `bench --score` wrote it.
const REFERENCES: [(&str, &str); 3] = [
    ("Emerald Rapids", include_str!("references/xeon-16.json")),
    ("Zen 5", include_str!("references/zen5-2.json")),
    ("Zen 3", include_str!("references/zen3-2.json")),
];
/// What a ranking calls the score that has just been measured.
const THIS_MACHINE: &str = "this machine";

/// Puts some scores in order, the highest first, and numbers them.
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
    ranking: Page,
}

impl Scorecard {
    pub fn new(score: Score) -> Self {
        let machine = Machine::this();
        let read = |(name, export)| saved::parse(export, name, name).expect("a test reads these");
        let mut rows: Vec<Measurement> = REFERENCES.into_iter().flat_map(read).collect();
        let source = |row: &Measurement| {
            format!(
                "{}: a virtual machine, scored by this project on {:.10} with queens {} and {}; its rounds differed by {:.0}%.",
                row.file.as_deref().unwrap_or_default(),
                row.date.as_deref().unwrap_or_default(),
                row.version,
                row.simd.as_deref().unwrap_or_default(),
                row.spread_percent
            )
        };
        let sources = rows.iter().map(source).collect();
        let name = Some(THIS_MACHINE.to_owned());
        rows.push(
            Measurement { file: name.clone(), origin: name, ..score.measurement() }.on(&machine),
        );
        rank(&mut rows);
        comparison::compare(&mut rows, Some(THIS_MACHINE));
        let ranking = Page { rows, sources, baseline: None, machine: None, verdicts: Vec::new() };
        Self { score, machine, ranking }
    }
}

impl Results for Scorecard {
    fn write(&self, out: &mut dyn Write, format: ExportFormat) -> io::Result<()> {
        let (mut fields, machine) = (json!(self.score), json!(self.machine));
        match format {
            ExportFormat::Json => {
                fields["machine"] = machine;
                fields["ranking"] = json!(self.ranking.rows);
                writeln!(out, "{fields:#}")
            }
            ExportFormat::Csv => {
                let mut row = serde_json::Map::new();
                // The score's threads and vector path take the place of all that the machine has.
                for (name, value) in
                    [fields, machine].iter().filter_map(|part| part.as_object()).flatten()
                {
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
                write_for_people(out, format, &before, &self.ranking.grid(), &self.ranking.sources)
            }
        }
    }

    fn chart(&self) -> Chart {
        if self.score.pace.is_empty() {
            return self.ranking.chart();
        }
        let pace: Vec<_> = self.score.pace.iter().map(|span| (span.seconds, span.score)).collect();
        Chart::of_pace(&[format!("queens {} on {}", self.machine.version, self.machine.cpu)], &pace)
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
