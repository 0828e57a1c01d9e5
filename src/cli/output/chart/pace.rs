//! A score against time, on a scale from zero.

use super::canvas::{Canvas, LEFT, Pen, RIGHT};
use crate::cli::output::units;

const HEIGHT: f64 = 260.0;
const STEPS: u32 = 5;

/// Each of `pace` is the score of a span that ends so many seconds from the start.
pub fn draw(canvas: &mut Canvas, pace: &[(f64, f64)]) {
    let (end, highest) = pace
        .iter()
        .fold((0.0, 0.0), |(_, highest), &(seconds, score)| (seconds, score.max(highest)));
    let unit = 10f64.powf((highest / f64::from(STEPS)).log10().floor());
    let step = (highest / f64::from(STEPS) / unit).ceil() * unit;
    let bottom = canvas.height + 24.0 + HEIGHT;
    let x = |seconds: f64| LEFT + (RIGHT - LEFT - 20.0) * seconds / end;
    let y = |score: f64| bottom - HEIGHT * score / (step * f64::from(STEPS));
    let steps = || (0..=STEPS).map(f64::from);
    steps().for_each(|number| canvas.rule(y(number * step), &units::figure(number * step)));
    let moments = steps().map(|number| end * number / f64::from(STEPS));
    canvas.x_axis(
        bottom,
        moments
            .map(|seconds| (x(seconds), units::clock(std::time::Duration::from_secs_f64(seconds)))),
        "time",
    );
    let starts = [0.0].into_iter().chain(pace.iter().map(|&(seconds, _)| seconds));
    let marks = starts
        .zip(pace)
        .flat_map(|(start, &(seconds, score))| [(x(start), y(score)), (x(seconds), y(score))]);
    canvas.line(&marks.collect::<Vec<_>>(), Pen::numbered(0));
}
