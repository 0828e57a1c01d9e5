//! Plots time against the board size, with a logarithmic time axis.

use super::canvas::{Canvas, LEFT, Pen, RIGHT};
use super::{Point, group_by_name};

const HEIGHT: f64 = 340.0;

/// Draws a line for each series in `points`. `pen_of` returns the pen of a point's counter.
pub fn draw(canvas: &mut Canvas, points: &[Point], pen_of: impl Fn(&Point) -> Pen) {
    let first = points.iter().map(|point| point.n).min().unwrap_or(0);
    let last = points.iter().map(|point| point.n).max().unwrap_or(0);
    // The y axis runs from one power of ten to another, and these are their exponents.
    let exponent_of = |seconds: f64| seconds.log10().floor() as i32;
    let lowest = points.iter().map(|point| exponent_of(point.seconds.min)).min().unwrap_or(0);
    let highest = points.iter().map(|point| exponent_of(point.seconds.max)).max().unwrap_or(0) + 1;
    let bottom = canvas.height + 24.0 + HEIGHT;
    let x =
        |n: u32| LEFT + (RIGHT - LEFT) * (f64::from(n - first) + 0.5) / f64::from(last - first + 1);
    let y = |seconds: f64| {
        bottom - HEIGHT * (seconds.log10() - f64::from(lowest)) / f64::from(highest - lowest)
    };

    for exponent in lowest..=highest {
        canvas.gridline(y(10f64.powi(exponent)), &power_of_ten(exponent));
    }
    canvas.x_axis(bottom, (first..=last).map(|n| (x(n), n.to_string())), "board size n");

    let mut legend = Vec::new();
    let lines = group_by_name(points, |point| &point.series);
    for mut line in lines.clone() {
        // The series of one counter share a colour, and the series with the most threads is solid.
        let with_more_threads = lines.iter().filter(|other| {
            other[0].counter == line[0].counter && other[0].threads > line[0].threads
        });
        let pen = pen_of(line[0]).dashed(with_more_threads.count());
        line.sort_by_key(|point| point.n);
        let medians: Vec<_> =
            line.iter().map(|point| (x(point.n), y(point.seconds.median))).collect();
        canvas.line(&medians, pen);
        for &&Point { n, seconds, .. } in &line {
            canvas.whisker(x(n), [y(seconds.min), y(seconds.max)], pen);
            canvas.add(format!(
                r#"<circle cx="{:.1}" cy="{:.1}" r="3" fill="{}"/>"#,
                x(n),
                y(seconds.median),
                pen.colour
            ));
        }
        legend.push((line[0].series.clone(), pen));
    }
    canvas.legend(&legend);
}

/// Formats 10^`exponent` seconds in a suitable unit.
fn power_of_ten(exponent: i32) -> String {
    let (unit_exponent, name) = match exponent {
        ..-6 => (-9, "ns"),
        -6..-3 => (-6, "µs"),
        -3..0 => (-3, "ms"),
        0..6 => (0, "s"),
        _ => return format!("1e{exponent} s"),
    };
    format!("{} {name}", 10f64.powi(exponent - unit_exponent))
}
