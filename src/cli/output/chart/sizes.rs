//! Time against n, on a log scale.

use super::canvas::{Canvas, LEFT, Pen, RIGHT};
use super::{Point, groups};

const HEIGHT: f64 = 340.0;

pub fn draw(canvas: &mut Canvas, points: &[Point], pen_of: impl Fn(&Point) -> Pen) {
    let sizes = || points.iter().map(|point| point.n);
    let decades = || {
        points
            .iter()
            .flat_map(|point| [point.seconds.least, point.seconds.most])
            .map(|seconds| seconds.log10().floor() as i32)
    };
    let (first, last) = (sizes().min().unwrap_or(0), sizes().max().unwrap_or(0));
    let (lowest, highest) = (decades().min().unwrap_or(0), decades().max().unwrap_or(0) + 1);
    let bottom = canvas.height + 24.0 + HEIGHT;
    let x =
        |n: u32| LEFT + (RIGHT - LEFT) * (f64::from(n - first) + 0.5) / f64::from(last - first + 1);
    let y = |seconds: f64| {
        bottom - HEIGHT * (seconds.log10() - f64::from(lowest)) / f64::from(highest - lowest)
    };

    (lowest..=highest).for_each(|decade| canvas.rule(y(10f64.powi(decade)), &power_of_ten(decade)));
    canvas.x_axis(bottom, (first..=last).map(|n| (x(n), n.to_string())), "board size n");
    let mut legend = Vec::new();
    let lines = groups(points, |point| &point.series);
    for mut line in lines.clone() {
        // A counter's series share its colour, and the one with the most threads is unbroken.
        let more = lines.iter().filter(|other| {
            other[0].counter == line[0].counter && other[0].threads > line[0].threads
        });
        let pen = pen_of(line[0]).dashed(more.count());
        line.sort_by_key(|point| point.n);
        canvas.line(
            &line.iter().map(|point| (x(point.n), y(point.seconds.median))).collect::<Vec<_>>(),
            pen,
        );
        for &&Point { n, seconds, .. } in &line {
            canvas.whisker(x(n), [y(seconds.least), y(seconds.most)], pen);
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

/// 10^`decade` seconds.
fn power_of_ten(decade: i32) -> String {
    let (unit, name) = match decade {
        ..-6 => (-9, "ns"),
        -6..-3 => (-6, "µs"),
        -3..0 => (-3, "ms"),
        0..6 => (0, "s"),
        _ => return format!("1e{decade} s"),
    };
    format!("{} {name}", 10f64.powi(decade - unit))
}
