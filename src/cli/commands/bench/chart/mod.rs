//! The chart: time against n, or bars for one size, and then speed-up if the threads vary.

mod bars;
mod canvas;
mod scaling;
mod sizes;

use self::canvas::Canvas;
use super::measurement::Spread;

/// Timings to draw.
pub struct Chart {
    /// Lines that say where they were measured.
    pub captions: Vec<String>,
    pub points: Vec<Point>,
}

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

impl Chart {
    pub fn svg(&self) -> String {
        let (mut canvas, points) = (Canvas::default(), &self.points[..]);
        let what = if points.iter().any(|point| point.is_scaled) {
            "Estimated time to count every solution"
        } else {
            "Time to count every solution"
        };
        let one_size = points
            .first()
            .map(|first| first.n)
            .filter(|&n| points.iter().all(|point| point.n == n));
        let title = one_size.map_or(what.to_owned(), |n| format!("{what} for n = {n}"));
        canvas.heading(&title);
        self.captions.iter().for_each(|caption| canvas.caption(caption));
        if points.is_empty() {
            canvas.caption("No run finished.");
            return canvas.finish(&title);
        }
        canvas
            .caption("Medians, with whiskers from the fastest run to the slowest. Less is better.");
        if one_size.is_some() {
            bars::draw(&mut canvas, points)
        } else {
            sizes::draw(&mut canvas, points)
        }
        scaling::draw(&mut canvas, points);
        canvas.finish(&title)
    }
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
