//! Writes compared measurements in each output format, and as a chart.

use std::collections::BTreeSet;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Value, json};

use super::measurement::Measurement;
use super::schedule::ProgramVerdict;
use super::score::MAX_STEADY_SPREAD_PERCENT;
use crate::cli::output::chart::{Chart, Point, Scores};
use crate::cli::output::exports::{ExportFormat, Results};
use crate::cli::output::grid::{Grid, Kind};
use crate::cli::output::machine::{Hardware, Machine};
use crate::cli::output::table::{Format, Table};
use crate::cli::output::{escape, names, units};

/// A table of measurements, with the facts that are printed before and after it.
pub struct Summary {
    /// The measurements, which are all times or all scores. Writing a summary needs at least one.
    pub rows: Vec<Measurement>,
    /// Lines of text that say where the rows were measured.
    pub sources: Vec<String>,
    /// The name of the baseline, if `--baseline` chose one.
    pub baseline: Option<String>,
    /// This machine if the rows have just been timed on it, or `None` if they include saved rows.
    pub machine: Option<Machine>,
    pub verdicts: Vec<ProgramVerdict>,
}

/// A row of CSV. Each row describes its machine in full, so that exports can be concatenated.
#[derive(Serialize)]
struct CsvRow<'a> {
    #[serde(flatten)]
    row: &'a Measurement,
    #[serde(flatten)]
    hardware: Option<&'a Hardware>,
}

impl Summary {
    /// Returns whether the rows are scores rather than times.
    fn is_ranking(&self) -> bool {
        self.rows[0].score.is_some()
    }

    /// Returns the distinct notes on saved times. The table refers to each by its position here.
    fn notes(&self) -> Vec<&'static str> {
        let saved_times = self.rows.iter().filter(|row| row.file.is_some() && row.score.is_none());
        let notes: BTreeSet<_> = saved_times.filter_map(|row| row.ratio.note).collect();
        Vec::from_iter(notes)
    }

    /// Returns the table for text, Markdown and LaTeX, which shows only the main fields.
    pub fn grid(&self) -> Grid {
        let mut grid = Grid::default();
        let mut add = |heading: &str, kind: Kind, cell: &dyn Fn(&Measurement) -> Option<String>| {
            grid.column(heading, kind, self.rows.iter().map(cell));
        };
        let figure = |figure: Option<f64>| figure.map(units::figure);
        if self.is_ranking() {
            add("rank", Kind::Figure, &|row| Some(row.score.as_ref()?.rank.to_string()));
            add("machine", Kind::Name, &|row| row.origin.clone());
            add("CPU", Kind::Name, &|row| Some(names::short_model(&row.cpu)));
            add("threads", Kind::Figure, &|row| Some(row.threads.to_string()));
            add("score", Kind::Figure, &|row| figure(Some(row.score.as_ref()?.score)));
            add("1 thread", Kind::Figure, &|row| figure(row.score.as_ref()?.score_one_thread));
            add("ratio", Kind::Figure, &|row| figure(row.ratio.ratio));
            add("GPUs", Kind::Figure, &|row| figure(row.score.as_ref()?.gpu_score));
            return grid;
        }
        add("file", Kind::Name, &|row| row.origin.clone());
        add("series", Kind::Name, &|row| Some(row.series.clone()));
        add("n", Kind::Figure, &|row| Some(row.n.to_string()));
        add("time", Kind::Figure, &|row| Some(units::seconds(row.seconds)));
        if self.machine.is_some() {
            add("spread", Kind::Figure, &|row| {
                (row.repeats > 1).then(|| format!("{:.1}%", row.spread_percent))
            });
            add("efficiency", Kind::Figure, &|row| figure(row.speedups.efficiency));
            add("speedup", Kind::Figure, &|row| figure(row.speedups.speedup));
            // With `--work`, every row is a shard.
            if self.rows[0].work.is_some() {
                add("whole", Kind::Figure, &|row| row.whole_seconds.map(units::seconds));
                add("check", Kind::Figure, &|row| row.check.clone());
            } else {
                add("growth", Kind::Figure, &|row| figure(row.speedups.growth));
            }
        } else {
            let notes = self.notes();
            add("ratio", Kind::Figure, &|row| figure(row.ratio.ratio));
            add("low", Kind::Figure, &|row| figure(row.ratio.ratio_low));
            add("high", Kind::Figure, &|row| figure(row.ratio.ratio_high));
            add("note", Kind::Figure, &|row| {
                let index = notes.iter().position(|&note| row.ratio.note == Some(note))?;
                Some((index + 1).to_string())
            });
        }
        grid
    }

    /// Returns the sentences that follow the table, which explain it and name the fastest row.
    fn remarks(&self) -> Vec<String> {
        let column = if self.machine.is_some() { "speedup" } else { "ratio" };
        let baseline = match &self.baseline {
            Some(name) => &format!("the most similar row of {name}"),
            None if self.is_ranking() => "the first",
            None if self.machine.is_some() => "the first series that reached its n",
            None => "the most similar row of the first file",
        };
        let mut remarks = vec![if self.rows.iter().any(|row| row.ratio.ratio.is_some()) {
            format!("The {column} is how many times as fast a row is as {baseline}.")
        } else {
            format!("There is no {column}, since the baseline has no time.")
        }];
        for (number, note) in (1..).zip(self.notes()) {
            remarks.push(format!("Note {number}: {note}."));
        }
        if self.machine.is_some() && self.rows[0].work.is_some() {
            remarks.push(
                "The whole time is an estimate, scaled from the shard that was timed.".to_owned(),
            );
            let mut digests = BTreeSet::new();
            for Measurement { n, plan, work, digest, .. } in &self.rows {
                if let (Some(plan), Some(work), Some(digest)) = (plan, work, digest) {
                    digests.insert((n, plan, work, digest));
                }
            }
            for (n, plan, work, digest) in digests {
                remarks
                    .push(format!("The digest of shard {work} of n = {n} by {plan} is {digest}."));
            }
        }
        remarks.push(self.conclusion());
        for row in &self.rows {
            if row.score.is_some() && row.spread_percent > MAX_STEADY_SPREAD_PERCENT {
                let name = self.label(row, "");
                let spread = row.spread_percent;
                remarks.push(format!("Do not quote {name}: its rounds differ by {spread:.0}%."));
            }
        }
        remarks
    }

    /// Returns the name of `row` in sentences and charts. A score is named after its origin. A time
    /// is named `series`, preceded by its origin if there are several.
    fn label(&self, row: &Measurement, series: &str) -> String {
        match &row.origin {
            Some(origin) if self.is_ranking() => origin.clone(),
            Some(origin) if self.sources.len() > 1 => format!("{origin}: {series}"),
            _ => series.to_owned(),
        }
    }

    /// Returns a sentence that names the fastest row, and says how far ahead of the next it is.
    fn conclusion(&self) -> String {
        let mut rows: Vec<&Measurement> = self.rows.iter().collect();
        rows.sort_by(|a, b| {
            b.n.cmp(&a.n).then(a.whole_time().median.total_cmp(&b.whole_time().median))
        });
        // This finds the largest size at which the fastest row can be paired with another row.
        let find_pair = |can_pair: fn(&Measurement, &Measurement) -> bool| {
            rows.chunk_by(|a, b| a.n == b.n).find_map(|of_size| {
                let (&fastest, others) = of_size.split_first()?;
                let &next = others.iter().find(|other| can_pair(fastest, other))?;
                Some((fastest, next))
            })
        };
        // Two thread counts of one counter are compared only if there is nothing else to compare.
        let pair = find_pair(|a, b| a.origin != b.origin || a.counter() != b.counter())
            .or_else(|| find_pair(|_, _| true));
        let Some((first, second)) = pair else {
            let name = self.label(rows[0], &rows[0].series);
            return format!("There is nothing to compare {name} with.");
        };
        let speedup = first.whole_time().speedup_over(second.whole_time());
        let caveat = if speedup.min <= 1.0 {
            ", which is within the noise"
        } else if !self.is_ranking() && first.repeats.min(second.repeats) == 1 {
            ", but one run cannot show the noise"
        } else {
            ""
        };
        let [faster, slower] = [first, second].map(|row| self.label(row, &row.series));
        let times = units::figure(speedup.median);
        if self.is_ranking() {
            format!("{faster} wins: it does {times} times the work of {slower}{caveat}.")
        } else {
            let n = first.n;
            format!(
                "At n = {n}, the fastest is {faster}: {times} times as fast as {slower}{caveat}."
            )
        }
    }

    fn json(&self) -> Value {
        let mut document = match &self.machine {
            Some(machine) => json!({"machine": machine, "date": self.rows[0].date}),
            None => {
                let files: BTreeSet<_> =
                    self.rows.iter().map(|row| (&row.file, row.machine())).collect();
                let entry = |(file, machine)| json!({"file": file, "machine": machine});
                json!({"files": files.into_iter().map(entry).collect::<Vec<_>>()})
            }
        };
        if let Some(score) = &self.rows[0].score {
            document["workload"] = json!(score.workload);
        }
        document["results"] = json!(self.rows);
        if !self.verdicts.is_empty() {
            document["verdicts"] = json!(self.verdicts);
        }
        document
    }
}

impl Results for Summary {
    fn write(&self, out: &mut dyn Write, format: ExportFormat) -> io::Result<()> {
        match format {
            ExportFormat::Json => writeln!(out, "{:#}", self.json()),
            ExportFormat::Csv => {
                let hardware = self.machine.as_ref().map(|machine| &machine.hardware);
                let rows = self.rows.iter().map(|row| CsvRow { row, hardware });
                Table::array(out, Format::Csv, &[]).all(rows)
            }
            _ => write_document(out, format, &self.sources, &self.grid(), &self.remarks()),
        }
    }

    fn chart(&self) -> Chart {
        if self.is_ranking() {
            let scores = |row: &Measurement| {
                let by_threads = row.score.as_ref()?.by_threads.clone();
                Some(Scores { name: self.label(row, ""), by_threads })
            };
            let machines: Vec<Scores> = self.rows.iter().filter_map(scores).collect();
            return Chart::of_scores(&self.sources, &machines);
        }
        let point = |row: &Measurement| Point {
            series: self.label(row, &row.series),
            counter: self.label(row, row.counter()),
            threads: row.threads,
            n: row.n,
            seconds: row.whole_time(),
            is_estimate: row.work.is_some(),
        };
        Chart::of_times(&self.sources, &self.rows.iter().map(point).collect::<Vec<_>>())
    }
}

/// Writes the lines `before`, then `grid`, and then the lines `after`, as text or Markdown. In
/// LaTeX all of the lines become the table's caption.
pub fn write_document(
    out: &mut dyn Write,
    format: ExportFormat,
    before: &[String],
    grid: &Grid,
    after: &[String],
) -> io::Result<()> {
    let sentence = |line: &String| format!("{}.", line.trim_end_matches('.'));
    if format == ExportFormat::Latex {
        let caption: Vec<String> = before.iter().chain(after).map(sentence).collect();
        return grid.latex(out, &caption.join(" "));
    }
    let is_text = format == ExportFormat::Text;
    let format_line = |line: &String| {
        if is_text {
            units::wrapped(&escape::line(line))
        } else {
            escape::markdown(&sentence(line))
        }
    };
    let paragraph = |lines: &[String]| lines.iter().map(format_line).collect::<Vec<_>>().join("\n");
    writeln!(out, "{}\n", paragraph(before))?;
    if is_text { grid.text(out) } else { grid.markdown(out) }?;
    writeln!(out, "\n{}", paragraph(after))
}
