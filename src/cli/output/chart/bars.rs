//! Draws a horizontal bar chart.

use super::canvas::{Anchor, CHARACTER_WIDTH, Canvas, Pen, RIGHT, shortened};
use crate::cli::output::spread::Spread;

const ROW_HEIGHT: f64 = 28.0;
/// The greatest width of the names to the left of the bars.
const MAX_NAME_WIDTH: f64 = 400.0;
/// The width that is kept free for the label to the right of the longest bar.
const LABEL_WIDTH: f64 = 70.0;

/// One bar. Its length is the median of `value`, and its whisker spans the range of `value`.
pub struct Bar {
    pub name: String,
    pub pen: Pen,
    pub value: Spread,
}

/// Draws `bars` on a linear scale from zero, so that their lengths are proportional to their
/// values. `label` formats a value.
pub fn draw(canvas: &mut Canvas, bars: &[Bar], label: fn(f64) -> String) {
    let longest_name = bars.iter().map(|bar| bar.name.chars().count()).max().unwrap_or(0);
    let left = 32.0 + (CHARACTER_WIDTH * longest_name as f64).min(MAX_NAME_WIDTH);
    let max_value = bars.iter().map(|bar| bar.value.max).fold(0.0, f64::max);
    let x = |value: f64| left + (RIGHT - LABEL_WIDTH - left) * value / max_value;
    let top = canvas.height + 18.0;
    for (index, Bar { name, pen, value }) in bars.iter().enumerate() {
        let y = top + ROW_HEIGHT * (index as f64 + 0.5);
        let others = bars.iter().map(|bar| bar.name.as_str());
        canvas.text((left - 8.0, y), Anchor::End, &shortened(name, others, MAX_NAME_WIDTH));
        let length = (x(value.median) - left).max(1.0);
        canvas.add(format!(
            r#"<rect x="{left:.1}" y="{:.1}" width="{length:.1}" height="18" fill="{}"/>"#,
            y - 9.0,
            pen.colour
        ));
        let [from, to] = [value.min, value.max].map(x);
        if to - from >= 1.0 {
            canvas.stroke(&format!("M{from:.1} {y:.1}m0-5v10m0-5H{to:.1}m0-5v10"), "#111");
        }
        canvas.text((to + 8.0, y), Anchor::Start, &label(value.median));
    }
    canvas.height = top + ROW_HEIGHT * bars.len() as f64;
    canvas.add(format!(r##"<path d="M{left:.1} {top}V{}" stroke="#888"/>"##, canvas.height));
}
