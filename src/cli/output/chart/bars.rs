//! A bar for each figure.

use super::canvas::{Anchor, CHARACTER, Canvas, Pen, RIGHT, shortened};
use crate::cli::output::spread::Spread;

const ROW: f64 = 28.0;
/// The most room for the names, and the room for the figure after the longest bar.
const NAMES: f64 = 400.0;
const FIGURES: f64 = 70.0;

/// One figure, under its name.
pub struct Bar {
    pub name: String,
    pub pen: Pen,
    pub length: Spread,
}

/// The scale is linear from zero, so that lengths compare as the figures do. `label` puts those in words.
pub fn draw(canvas: &mut Canvas, bars: &[Bar], label: fn(f64) -> String) {
    let widest = bars.iter().map(|bar| bar.name.chars().count()).max().unwrap_or(0);
    let left = 32.0 + (CHARACTER * widest as f64).min(NAMES);
    let longest = bars.iter().map(|bar| bar.length.most).fold(0.0, f64::max);
    let x = |figure: f64| left + (RIGHT - FIGURES - left) * figure / longest;
    let top = canvas.height + 18.0;
    for (number, Bar { name, pen, length: figure }) in bars.iter().enumerate() {
        let y = top + ROW * (number as f64 + 0.5);
        let (length, colour) = ((x(figure.median) - left).max(1.0), pen.colour);
        let others = bars.iter().map(|bar| bar.name.as_str());
        canvas.text((left - 8.0, y), Anchor::End, &shortened(name, others, NAMES));
        canvas.add(format!(
            r#"<rect x="{left:.1}" y="{:.1}" width="{length:.1}" height="18" fill="{colour}"/>"#,
            y - 9.0
        ));
        if x(figure.most) - x(figure.least) >= 1.0 {
            let (from, to) = (x(figure.least), x(figure.most));
            canvas.add(format!(r##"<path d="M{from:.1} {y:.1}m0-5v10m0-5H{to:.1}m0-5v10" fill="none" stroke="#111" stroke-width="1.3"/>"##));
        }
        canvas.text((x(figure.most) + 8.0, y), Anchor::Start, &label(figure.median));
    }
    canvas.height = top + ROW * bars.len() as f64;
    canvas.add(format!(r##"<path d="M{left:.1} {top}V{}" stroke="#888"/>"##, canvas.height));
}
