//! Plots the score of a burn-in against time, on a linear scale from zero.

use std::time::Duration;

use super::canvas::{Canvas, LEFT, Pen, RIGHT};
use crate::cli::output::units;

const HEIGHT: f64 = 260.0;
/// The number of equal parts into which each axis is divided.
const DIVISIONS: u32 = 5;

/// Draws a step for each of the `intervals`, which is the time at which the interval ended, in
/// seconds from the start, and its score.
pub fn draw(canvas: &mut Canvas, intervals: &[(f64, f64)]) {
    let total_seconds = intervals.last().map_or(0.0, |&(seconds, _)| seconds);
    let max_score = intervals.iter().map(|&(_, score)| score).fold(0.0, f64::max);
    let divisions = f64::from(DIVISIONS);
    // The distance between gridlines is rounded up to one significant digit.
    let unit = 10f64.powf((max_score / divisions).log10().floor());
    let spacing = (max_score / divisions / unit).ceil() * unit;
    let bottom = canvas.height + 24.0 + HEIGHT;
    let x = |seconds: f64| LEFT + (RIGHT - LEFT - 20.0) * seconds / total_seconds;
    let y = |score: f64| bottom - HEIGHT * score / (spacing * divisions);

    let mut ticks = Vec::new();
    for index in (0..=DIVISIONS).map(f64::from) {
        let score = index * spacing;
        canvas.gridline(y(score), &units::figure(score));
        let seconds = total_seconds * index / divisions;
        ticks.push((x(seconds), units::clock(Duration::from_secs_f64(seconds))));
    }
    canvas.x_axis(bottom, ticks.into_iter(), "time");

    let mut corners = Vec::new();
    let mut start = 0.0;
    for &(end, score) in intervals {
        corners.extend([(x(start), y(score)), (x(end), y(score))]);
        start = end;
    }
    canvas.line(&corners, Pen::numbered(0));
}
