//! A chart of time against n, on a log scale.

use std::io::{self, Write};

use super::measurement::Measurement;
use crate::cli::output::escape::xml as escape;
use crate::cli::output::machine::Machine;

const WIDTH: f64 = 880.0;
const HEIGHT: f64 = 470.0;
/// The edges of the plot.
const LEFT: f64 = 74.0;
const RIGHT: f64 = 620.0;
const TOP: f64 = 64.0;
const BOTTOM: f64 = 416.0;

/// One for each method, from Okabe and Ito's palette for colour-blind readers.
const COLOURS: [&str; 4] = ["#777777", "#e69f00", "#009e73", "#0072b2"];
/// The series of one method differ in their dashes.
const DASHES: [&str; 6] = ["none", "8 4", "2 4", "10 3 2 3", "14 6", "4 8"];

/// Writes the chart of `measurements`, which are in order of series and then size.
pub fn write(out: &mut impl Write, measurements: &[Measurement]) -> io::Result<()> {
    let sizes = || measurements.iter().map(|measurement| measurement.n);
    let decades =
        || measurements.iter().map(|measurement| measurement.median().log10().floor() as i32);
    let (first, last) = (sizes().min().unwrap_or(0), sizes().max().unwrap_or(0));
    let (lowest, highest) = (decades().min().unwrap_or(0), decades().max().unwrap_or(0) + 1);
    let x =
        |n: u32| LEFT + (RIGHT - LEFT) * (f64::from(n - first) + 0.5) / f64::from(last - first + 1);
    let y = |log: f64| {
        BOTTOM - (BOTTOM - TOP) * (log - f64::from(lowest)) / f64::from(highest - lowest)
    };

    let machine = Machine::this();
    let caption = escape(&format!("queens {} on {}", machine.version, machine.cpu));
    writeln!(
        out,
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="13" fill="#222">
<title>Time to count, against n</title>
<rect width="{WIDTH}" height="{HEIGHT}" fill="#fff"/>
<text x="{LEFT}" y="28" font-size="17" font-weight="bold">Median time to count every solution</text>
<text x="{LEFT}" y="47" fill="#666">{caption}</text>
<text x="{}" y="{}" text-anchor="middle">board size n</text>"##,
        (LEFT + RIGHT) / 2.0,
        BOTTOM + 42.0
    )?;
    for decade in lowest..=highest {
        let at = y(decade.into());
        writeln!(out, r##"<path d="M{LEFT} {at:.1}H{RIGHT}" stroke="#ddd"/>"##)?;
        writeln!(
            out,
            r#"<text x="{}" y="{:.1}" text-anchor="end">{}</text>"#,
            LEFT - 8.0,
            at + 4.0,
            power_of_ten(decade)
        )?;
    }
    for n in first..=last {
        writeln!(
            out,
            r#"<text x="{:.1}" y="{}" text-anchor="middle">{n}</text>"#,
            x(n),
            BOTTOM + 20.0
        )?;
    }

    let lines: Vec<&[Measurement]> = measurements.chunk_by(|a, b| a.series == b.series).collect();
    let spacing = ((BOTTOM - TOP) / lines.len() as f64).min(24.0);
    for (number, line) in lines.iter().enumerate() {
        let series = line[0].series;
        let earlier =
            lines[..number].iter().filter(|other| other[0].series.method == series.method).count();
        let (colour, dashes) = (COLOURS[series.method as usize], DASHES[earlier % DASHES.len()]);
        let points: Vec<(f64, f64)> =
            line.iter().map(|point| (x(point.n), y(point.median().log10()))).collect();
        let path: Vec<String> = points.iter().map(|(x, y)| format!("{x:.1} {y:.1}")).collect();
        let key = TOP + spacing * (number as f64 + 0.5);
        writeln!(
            out,
            r#"<path d="M{}M{} {key:.1}h36" fill="none" stroke="{colour}" stroke-width="2.2" stroke-dasharray="{dashes}"/>"#,
            path.join("L"),
            RIGHT + 16.0
        )?;
        for (x, y) in points {
            writeln!(out, r#"<circle cx="{x:.1}" cy="{y:.1}" r="3" fill="{colour}"/>"#)?;
        }
        writeln!(out, r#"<text x="{}" y="{:.1}">{series}</text>"#, RIGHT + 60.0, key + 4.0)?;
    }
    writeln!(out, "</svg>")
}

/// 10^`decade` seconds.
fn power_of_ten(decade: i32) -> String {
    let (unit, name) = match decade {
        ..-6 => (-9, "ns"),
        -6..-3 => (-6, "µs"),
        -3..0 => (-3, "ms"),
        _ => (0, "s"),
    };
    format!("{} {name}", 10f64.powi(decade - unit))
}
