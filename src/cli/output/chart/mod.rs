//! Draws charts as SVG. A chart has one or more plots, one below the other, and a counter or a
//! machine has the same colour in all of them.

mod bars;
mod burn_in;
mod canvas;
mod scaling;
mod sizes;

use std::path::PathBuf;

use self::bars::Bar;
use self::canvas::{Canvas, Pen};
use self::scaling::Curve;
use super::spread::Spread;
use super::units;

/// A finished chart.
pub struct Chart(String);

/// The time of one series at one board size.
pub struct Point {
    /// The name of the series.
    pub series: String,
    /// The name of the series without its thread count.
    pub counter: String,
    pub threads: usize,
    pub n: u32,
    /// The time of the whole count.
    pub seconds: Spread,
    /// Whether the time was scaled up from that of a shard.
    pub is_estimate: bool,
}

/// The scores of one machine.
pub struct Scores {
    pub name: String,
    /// Each thread count with its scores, in increasing order of threads.
    pub by_threads: Vec<(usize, Spread)>,
}

impl Chart {
    /// Plots time against n, or draws bars if there is only one size. If the thread counts vary, a
    /// second plot shows their speed-up. `captions` say where the times were measured.
    pub fn of_times(captions: &[String], points: &[Point]) -> Self {
        let is_estimate = points.iter().any(|point| point.is_estimate);
        let time = if is_estimate { "Estimated time" } else { "Time" };
        let only_size = match points {
            [first, others @ ..] if others.iter().all(|point| point.n == first.n) => Some(first.n),
            _ => None,
        };
        let title = match only_size {
            Some(n) => format!("{time} to count every solution for n = {n}"),
            None => format!("{time} to count every solution"),
        };
        let mut canvas = Canvas::new(&title, captions);
        if points.is_empty() {
            canvas.caption("No run finished.");
            return Self(canvas.finish());
        }
        canvas.caption(if points.iter().any(|point| point.seconds.min < point.seconds.max) {
            "Medians, with whiskers from the fastest run to the slowest. Less is better."
        } else {
            "One run of each. Less is better."
        });

        let counters = group_by_name(points, |point| &point.counter);
        let pen_of = |point: &Point| {
            let index = counters.iter().position(|group| group[0].counter == point.counter);
            Pen::numbered(index.unwrap_or_default())
        };
        if only_size.is_some() {
            let bar = |point: &Point| Bar {
                name: point.series.clone(),
                pen: pen_of(point),
                value: point.seconds,
            };
            bars::draw(&mut canvas, &points.iter().map(bar).collect::<Vec<_>>(), units::seconds);
        } else {
            sizes::draw(&mut canvas, points, pen_of);
        }

        let curves: Vec<Curve> =
            counters.iter().filter_map(|group| Curve::of_times(group, pen_of(group[0]))).collect();
        if !curves.is_empty() {
            canvas.heading("Speed-up against threads");
            canvas.caption(
                "Each line is for one n, and its lowest thread count is taken to be ideal. \
                 More is better.",
            );
            scaling::draw(&mut canvas, &curves, |speedup| format!("{speedup}×"));
        }
        Self(canvas.finish())
    }

    /// Draws bars for the scores of `machines` on all threads and on one thread. Then plots score
    /// against threads for the machines that were scored on several thread counts.
    pub fn of_scores(captions: &[String], machines: &[Scores]) -> Self {
        let mut on_all_threads = Vec::new();
        let mut on_one_thread = Vec::new();
        let mut curves = Vec::new();
        for (index, Scores { name, by_threads }) in machines.iter().enumerate() {
            let pen = Pen::numbered(index);
            let bar = |&(threads, value): &(usize, Spread)| {
                let threads = units::plural(threads as u64, "thread");
                Bar { name: format!("{name}, {threads}"), pen, value }
            };
            on_all_threads.extend(by_threads.last().map(bar));
            if let Some(first @ (1, _)) = by_threads.first() {
                on_one_thread.push(bar(first));
            }
            if by_threads.len() > 1 {
                curves.push(Curve { name: name.clone(), pen, speeds: by_threads.clone() });
            }
        }

        let mut canvas = Canvas::new("Score on all threads", captions);
        canvas.caption(
            "Medians, with whiskers from the slowest round to the fastest. More is better.",
        );
        bars::draw(&mut canvas, &on_all_threads, units::figure);
        if !on_one_thread.is_empty() {
            canvas.heading("Score on one thread");
            bars::draw(&mut canvas, &on_one_thread, units::figure);
        }
        if !curves.is_empty() {
            canvas.heading("Score against threads");
            canvas.caption(
                "A line that bends away from the ideal is limited by memory, shared cores or heat.",
            );
            scaling::draw(&mut canvas, &curves, |score| score.to_string());
        }
        Self(canvas.finish())
    }

    /// Plots the score of a burn-in against time. Each of the `intervals` is the time at which it
    /// ended, in seconds from the start, and its score.
    pub fn of_burn_in(captions: &[String], intervals: &[(f64, f64)]) -> Self {
        let mut canvas = Canvas::new("Score over time", captions);
        burn_in::draw(&mut canvas, intervals);
        Self(canvas.finish())
    }

    /// Returns the SVG document.
    pub fn svg(&self) -> &str {
        &self.0
    }
}

/// Validates a value of `--chart`, and refuses the extension of another image format.
pub fn svg_path(path: PathBuf) -> Result<PathBuf, &'static str> {
    let extension = path.extension().unwrap_or_default();
    let other_formats = ["png", "jpg", "jpeg", "gif", "pdf"];
    if other_formats.iter().any(|other| extension.eq_ignore_ascii_case(other)) {
        return Err("the chart is SVG, so end its name with .svg");
    }
    Ok(path)
}

/// Groups the points that have the same `name`. The groups are in order of first appearance.
fn group_by_name<'a>(
    points: &'a [Point],
    name: impl Fn(&'a Point) -> &'a str,
) -> Vec<Vec<&'a Point>> {
    let mut groups: Vec<Vec<&Point>> = Vec::new();
    for point in points {
        match groups.iter_mut().find(|group| name(group[0]) == name(point)) {
            Some(group) => group.push(point),
            None => groups.push(vec![point]),
        }
    }
    groups
}
