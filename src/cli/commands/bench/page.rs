//! Measurements that have been compared, in each format.

use std::collections::BTreeSet;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Value, json};

use super::measurement::Measurement;
use super::score::STEADY_PERCENT;
use super::stopwatch::Verdict;
use crate::cli::output::chart::{Chart, Point, Scores};
use crate::cli::output::exports::{ExportFormat, Results};
use crate::cli::output::grid::{Grid, Kind};
use crate::cli::output::machine::{Hardware, Machine};
use crate::cli::output::table::{Format, Table};
use crate::cli::output::{escape, units};

/// At least one measurement, with what is said round them.
pub struct Page {
    pub rows: Vec<Measurement>,
    /// Lines that say where they were measured.
    pub sources: Vec<String>,
    /// The value of `--baseline`.
    pub baseline: Option<String>,
    /// This machine, if they have just been measured on it.
    pub machine: Option<Machine>,
    pub verdicts: Vec<Verdict>,
}

#[derive(Serialize)]
struct CsvRow<'a> {
    #[serde(flatten)]
    row: &'a Measurement,
    #[serde(flatten)]
    hardware: Option<&'a Hardware>,
}

impl Page {
    fn is_ranking(&self) -> bool {
        self.rows[0].score.is_some()
    }

    /// The notes of the rows, in the order of their numbers in the table.
    fn notes(&self) -> Vec<&'static str> {
        let saved_times = self.rows.iter().filter(|row| row.file.is_some() && row.score.is_none());
        saved_times.filter_map(|row| row.ratio.note).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The figures that people look for first.
    pub fn grid(&self) -> Grid {
        let mut grid = Grid::default();
        let mut add = |heading: &str, kind: Kind, cell: &dyn Fn(&Measurement) -> Option<String>| {
            grid.column(heading, kind, self.rows.iter().map(cell));
        };
        let figure = |figure: Option<f64>| figure.map(units::figure);
        let spread =
            |row: &Measurement| (row.repeats > 1).then(|| format!("{:.1}%", row.spread_percent));
        if self.is_ranking() {
            add("rank", Kind::Figure, &|row| Some(row.score.as_ref()?.rank.to_string()));
            add("machine", Kind::Name, &|row| row.origin.clone());
            add("CPU", Kind::Name, &|row| Some(row.cpu.clone()));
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
            let whole = |row: &Measurement| row.work.as_ref().and(row.whole_seconds);
            add("spread", Kind::Figure, &spread);
            add("efficiency", Kind::Figure, &|row| figure(row.speedups.efficiency));
            add("speedup", Kind::Figure, &|row| figure(row.speedups.speedup));
            add("growth", Kind::Figure, &|row| {
                figure(row.speedups.growth.filter(|_| row.work.is_none()))
            });
            add("whole", Kind::Figure, &|row| whole(row).map(units::seconds));
            add("check", Kind::Figure, &|row| row.work.as_ref().and(row.check.clone()));
        } else {
            let notes = self.notes();
            let number =
                |note| notes.iter().position(|&other| other == note).map(|at| (at + 1).to_string());
            add("ratio", Kind::Figure, &|row| figure(row.ratio.ratio));
            add("low", Kind::Figure, &|row| figure(row.ratio.ratio_low));
            add("high", Kind::Figure, &|row| figure(row.ratio.ratio_high));
            add("note", Kind::Figure, &|row| number(row.ratio.note?));
        }
        grid
    }

    /// The sentences that explain the table, and say who won.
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
        remarks.extend(
            (1..).zip(self.notes()).map(|(number, note)| format!("Note {number}: {note}.")),
        );
        let shards = self.rows.iter().filter(|_| self.machine.is_some());
        let digests: BTreeSet<_> = shards
            .filter_map(|row| {
                Some((row.n, row.plan.as_ref()?, row.work.as_ref()?, row.digest.as_ref()?))
            })
            .collect();
        if !digests.is_empty() {
            remarks.push(
                "The whole time is an estimate, scaled from the shard that was timed.".to_owned(),
            );
        }
        for (n, plan, work, digest) in digests {
            remarks.push(format!("The digest of shard {work} of n = {n} by {plan} is {digest}."));
        }
        remarks.push(self.winner());
        for row in self
            .rows
            .iter()
            .filter(|row| row.score.is_some() && row.spread_percent > STEADY_PERCENT)
        {
            let name = self.name(row, "");
            remarks.push(format!(
                "Do not quote {name}: its rounds differ by {:.0}%.",
                row.spread_percent
            ));
        }
        remarks
    }

    /// What to call the `series` of `row`, with its machine if there are several.
    fn name(&self, row: &Measurement, series: &str) -> String {
        match &row.origin {
            Some(origin) if self.is_ranking() => origin.clone(),
            Some(origin) if self.sources.len() > 1 => format!("{origin}: {series}"),
            _ => series.to_owned(),
        }
    }

    /// Who was fastest at the largest size that two counters have, and by how much.
    fn winner(&self) -> String {
        let mut rows: Vec<&Measurement> = self.rows.iter().collect();
        rows.sort_by(|a, b| {
            b.n.cmp(&a.n).then(a.whole_time().median.total_cmp(&b.whole_time().median))
        });
        let is_rival =
            |a: &Measurement, b: &Measurement| (&a.origin, a.counter()) != (&b.origin, b.counter());
        let sizes = rows.chunk_by(|a, b| a.n == b.n);
        let rivals = sizes
            .clone()
            .find_map(|all| Some((all[0], *all.iter().find(|row| is_rival(all[0], row))?)));
        let Some((first, second)) =
            rivals.or_else(|| sizes.clone().find_map(|all| Some((all[0], *all.get(1)?))))
        else {
            return format!("{} has no rival here.", self.name(rows[0], &rows[0].series));
        };
        let lead = first.whole_time().speedup_over(second.whole_time());
        let noise = if lead.least <= 1.0 {
            ", which is within the noise"
        } else if !self.is_ranking() && first.repeats.min(second.repeats) == 1 {
            ", but one run cannot show the noise"
        } else {
            ""
        };
        let [winner, loser] = [first, second].map(|row| self.name(row, &row.series));
        let times = units::figure(lead.median);
        if self.is_ranking() {
            return format!("{winner} wins: it does {times} times the work of {loser}{noise}.");
        }
        format!(
            "At n = {}, the fastest is {winner}: {times} times as fast as {loser}{noise}.",
            first.n
        )
    }

    fn json(&self) -> Value {
        let mut document = match &self.machine {
            Some(machine) => json!({"machine": machine, "date": self.rows[0].date}),
            None => {
                let files: BTreeSet<_> =
                    self.rows.iter().map(|row| (&row.file, row.machine())).collect();
                let files = files
                    .into_iter()
                    .map(|(file, machine)| json!({"file": file, "machine": machine}));
                json!({"files": files.collect::<Vec<_>>()})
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

impl Results for Page {
    fn write(&self, out: &mut dyn Write, format: ExportFormat) -> io::Result<()> {
        match format {
            ExportFormat::Json => writeln!(out, "{:#}", self.json()),
            ExportFormat::Csv => {
                // Each row has all of its machine, so that files can be put together.
                let hardware = self.machine.as_ref().map(|machine| &machine.hardware);
                Table::array(out, Format::Csv, &[])
                    .all(self.rows.iter().map(|row| CsvRow { row, hardware }))
            }
            _ => write_for_people(out, format, &self.sources, &self.grid(), &self.remarks()),
        }
    }

    fn chart(&self) -> Chart {
        let scores = |row: &Measurement| {
            Some(Scores {
                name: self.name(row, ""),
                by_threads: row.score.as_ref()?.by_threads.clone(),
            })
        };
        let point = |row: &Measurement| Point {
            series: self.name(row, &row.series),
            counter: self.name(row, row.counter()),
            threads: row.threads,
            n: row.n,
            seconds: row.whole_time(),
            is_scaled: row.work.is_some(),
        };
        match self.rows.iter().map(scores).collect::<Option<Vec<_>>>() {
            Some(scores) => Chart::of_scores(&self.sources, &scores),
            None => {
                Chart::of_times(&self.sources, &self.rows.iter().map(point).collect::<Vec<_>>())
            }
        }
    }
}

/// Writes `grid` as text, Markdown or LaTeX, with some lines `before` it and some `after` it.
pub fn write_for_people(
    out: &mut dyn Write,
    format: ExportFormat,
    before: &[String],
    grid: &Grid,
    after: &[String],
) -> io::Result<()> {
    let sentence = |line: &String| format!("{}.", line.trim_end_matches('.'));
    if format == ExportFormat::Latex {
        return grid
            .latex(out, &before.iter().chain(after).map(sentence).collect::<Vec<_>>().join(" "));
    }
    let is_text = format == ExportFormat::Text;
    let [before, after] = [before, after].map(|lines| {
        let lines = lines.iter().map(|line| {
            if is_text {
                units::wrapped(&escape::line(line))
            } else {
                escape::markdown(&sentence(line))
            }
        });
        lines.collect::<Vec<_>>().join("\n")
    });
    writeln!(out, "{before}\n")?;
    if is_text { grid.text(out) } else { grid.markdown(out) }?;
    writeln!(out, "\n{after}")
}
