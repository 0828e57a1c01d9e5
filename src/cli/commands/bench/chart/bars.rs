//! A bar for each series at one size.

use super::canvas::{Anchor, CHARACTER, Canvas, Pen, RIGHT, shortened};
use super::{Point, groups};
use crate::cli::output::units;

const ROW: f64 = 28.0;
/// The most room for the names, and the room for the time after the longest bar.
const NAMES: f64 = 400.0;
const TIMES: f64 = 70.0;

/// The scale is linear from zero, so that lengths compare as the times do.
pub fn draw(canvas: &mut Canvas, points: &[Point]) {
    let widest = points.iter().map(|point| point.series.chars().count()).max().unwrap_or(0);
    let left = 32.0 + (CHARACTER * widest as f64).min(NAMES);
    let longest = points.iter().map(|point| point.seconds.most).fold(0.0, f64::max);
    let x = |seconds: f64| left + (RIGHT - TIMES - left) * seconds / longest;
    let top = canvas.height + 18.0;
    let counters = groups(points, |point| &point.counter);
    for (number, Point { series, counter, seconds, .. }) in points.iter().enumerate() {
        let y = top + ROW * (number as f64 + 0.5);
        let pen =
            Pen::numbered(counters.iter().take_while(|group| group[0].counter != *counter).count());
        let (length, colour) = ((x(seconds.median) - left).max(1.0), pen.colour);
        canvas.text((left - 8.0, y), Anchor::End, &shortened(series, NAMES));
        canvas.add(format!(
            r#"<rect x="{left:.1}" y="{:.1}" width="{length:.1}" height="18" fill="{colour}"/>"#,
            y - 9.0
        ));
        if x(seconds.most) - x(seconds.least) >= 1.0 {
            let (from, to) = (x(seconds.least), x(seconds.most));
            canvas.add(format!(r##"<path d="M{from:.1} {y:.1}m0-5v10m0-5H{to:.1}m0-5v10" fill="none" stroke="#111" stroke-width="1.3"/>"##));
        }
        canvas.text((x(seconds.most) + 8.0, y), Anchor::Start, &units::seconds(seconds.median));
    }
    canvas.height = top + ROW * points.len() as f64;
    canvas.add(format!(r##"<path d="M{left:.1} {top}V{}" stroke="#888"/>"##, canvas.height));
}
