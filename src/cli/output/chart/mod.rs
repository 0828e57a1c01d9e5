//! Charts, as SVG. Each is a page of panels, in which a counter keeps one colour.

mod bars;
mod canvas;
mod pace;
mod scaling;
mod sizes;

use std::path::PathBuf;

use self::bars::Bar;
use self::canvas::{Canvas, Pen};
use super::spread::Spread;
use super::units;

/// A finished page.
pub struct Chart(String);

/// One series at one size.
pub struct Point {
    pub series: String,
    /// The name of the series without its threads.
    pub counter: String,
    pub threads: usize,
    pub n: u32,
    /// For the whole count.
    pub seconds: Spread,
    /// Whether that was scaled up from a share.
    pub is_scaled: bool,
}

/// One machine's scores, by the number of threads, the fewest first.
pub struct Scores {
    pub name: String,
    pub by_threads: Vec<(usize, Spread)>,
}

impl Chart {
    /// Time against n, or bars for one size, and then speed-up if the threads vary. `captions` say where
    /// they were measured.
    pub fn of_times(captions: &[String], points: &[Point]) -> Self {
        let what =
            if points.iter().any(|point| point.is_scaled) { "Estimated time" } else { "Time" };
        let one_size = points
            .first()
            .map(|first| first.n)
            .filter(|&n| points.iter().all(|point| point.n == n));
        let title = format!(
            "{what} to count every solution{}",
            one_size.map_or(String::new(), |n| format!(" for n = {n}"))
        );
        let mut canvas = Canvas::new(&title, captions);
        let is_repeated = points.iter().any(|point| point.seconds.least < point.seconds.most);
        canvas.caption(match points {
            [] => "No run finished.",
            _ if is_repeated => {
                "Medians, with whiskers from the fastest run to the slowest. Less is better."
            }
            _ => "One run of each. Less is better.",
        });
        let counters = groups(points, |point| &point.counter);
        let pen = |point: &Point| {
            Pen::numbered(
                counters.iter().take_while(|group| group[0].counter != point.counter).count(),
            )
        };
        match one_size {
            Some(_) => {
                let bar = |point: &Point| Bar {
                    name: point.series.clone(),
                    pen: pen(point),
                    length: point.seconds,
                };
                bars::draw(
                    &mut canvas,
                    &points.iter().map(bar).collect::<Vec<_>>(),
                    units::seconds,
                );
            }
            None if points.is_empty() => {}
            None => sizes::draw(&mut canvas, points, pen),
        }
        let curves: Vec<_> = counters
            .iter()
            .filter_map(|group| scaling::Curve::of_times(group, pen(group[0])))
            .collect();
        if !curves.is_empty() {
            canvas.heading("Speed-up against threads");
            canvas.caption("At the largest n that each has. Its fewest threads are taken to be ideal. More is better.");
            scaling::draw(&mut canvas, &curves, |speedup| format!("{speedup}×"));
        }
        Self(canvas.finish())
    }

    /// Bars for the scores of `machines`, and then score against threads for those that have it.
    pub fn of_scores(captions: &[String], machines: &[Scores]) -> Self {
        let mut canvas = Canvas::new("Score on all threads", captions);
        canvas.caption(
            "Medians, with whiskers from the slowest round to the fastest. More is better.",
        );
        let machines = || {
            machines.iter().enumerate().map(|(number, machine)| (machine, Pen::numbered(number)))
        };
        let bar = |(machine, pen): (&Scores, Pen), &(threads, length): &(usize, Spread)| Bar {
            name: format!("{}, {}", machine.name, units::plural(threads as u64, "thread")),
            pen,
            length,
        };
        let all: Vec<Bar> =
            machines().filter_map(|each| Some(bar(each, each.0.by_threads.last()?))).collect();
        bars::draw(&mut canvas, &all, units::figure);
        let alone = machines().filter_map(|each| {
            Some(bar(each, each.0.by_threads.first().filter(|(threads, _)| *threads == 1)?))
        });
        let alone: Vec<Bar> = alone.collect();
        if !alone.is_empty() {
            canvas.heading("Score on one thread");
            bars::draw(&mut canvas, &alone, units::figure);
        }
        let curves = machines().filter(|(machine, _)| machine.by_threads.len() > 1);
        let curves = curves.map(|(machine, pen)| scaling::Curve {
            name: machine.name.clone(),
            pen,
            heights: machine.by_threads.clone(),
        });
        let curves: Vec<_> = curves.collect();
        if !curves.is_empty() {
            canvas.heading("Score against threads");
            canvas.caption("A line that bends away from the ideal is held back by memory, shared cores or heat.");
            scaling::draw(&mut canvas, &curves, |score| format!("{score}"));
        }
        Self(canvas.finish())
    }

    /// The score at each of some moments, in seconds from the start.
    pub fn of_pace(captions: &[String], pace: &[(f64, f64)]) -> Self {
        let mut canvas = Canvas::new("Score over time", captions);
        pace::draw(&mut canvas, pace);
        Self(canvas.finish())
    }

    /// The document.
    pub fn svg(&self) -> &str {
        &self.0
    }
}

/// `path`, unless its name promises another kind of picture.
pub fn svg_path(path: PathBuf) -> Result<PathBuf, &'static str> {
    let ending = path.extension().unwrap_or_default();
    if ["png", "jpg", "jpeg", "gif", "pdf"].iter().any(|other| ending.eq_ignore_ascii_case(other)) {
        return Err("the chart is SVG, so end its name with .svg");
    }
    Ok(path)
}

/// The points that share each `name`, in order of first appearance.
fn groups<'a>(points: &'a [Point], name: impl Fn(&'a Point) -> &'a str) -> Vec<Vec<&'a Point>> {
    let mut groups: Vec<Vec<&Point>> = Vec::new();
    for point in points {
        match groups.iter_mut().find(|group| name(group[0]) == name(point)) {
            Some(group) => group.push(point),
            None => groups.push(vec![point]),
        }
    }
    groups
}
