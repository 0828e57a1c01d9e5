//! Plots speed against threads, beside the ideal speed. Both axes are logarithmic, so the ideal is
//! a straight line.

use super::Point;
use super::canvas::{Canvas, LEFT, Pen, RIGHT};
use crate::cli::output::spread::Spread;

const HEIGHT: f64 = 260.0;

/// The speed of one counter or machine on at least two thread counts.
pub struct Curve {
    pub name: String,
    pub pen: Pen,
    /// Each thread count with its speed, in increasing order of threads.
    pub speeds: Vec<(usize, Spread)>,
}

impl Curve {
    /// Returns the speed-ups of one counter, whose times are `points`, or `None` if it has only one
    /// thread count. Of the board sizes that have the most points, the largest is used.
    pub fn of_times(points: &[&Point], pen: Pen) -> Option<Self> {
        let of_size = |n: u32| points.iter().copied().filter(move |point| point.n == n);
        let n = points.iter().map(|point| point.n).max_by_key(|&n| (of_size(n).count(), n))?;
        let mut points: Vec<&Point> = of_size(n).collect();
        points.sort_by_key(|point| point.threads);
        points.dedup_by_key(|point| point.threads);
        let [first, _, ..] = points[..] else { return None };

        // The lowest thread count is assumed to have the ideal speed-up.
        let first_speedup = first.threads as f64;
        let mut speeds = vec![(first.threads, Spread::of([first_speedup]))];
        for point in &points[1..] {
            let speedup = point.seconds.speedup_over(first.seconds).scaled(first_speedup);
            speeds.push((point.threads, speedup));
        }
        Some(Self { name: format!("{}, n = {n}", first.counter), pen, speeds })
    }
}

/// Draws `curves`, and an ideal line through the first point of the first curve. `label` formats a
/// speed on the y axis.
pub fn draw(canvas: &mut Canvas, curves: &[Curve], label: fn(f64) -> String) {
    let all = || curves.iter().flat_map(|curve| &curve.speeds);
    let max_threads = all().map(|&(threads, _)| threads).max().unwrap_or(2);
    let (first_threads, first_speed) = curves[0].speeds[0];
    let ideal = |threads: usize| first_speed.median / first_threads as f64 * threads as f64;

    // The y axis runs from one power of two to another, and these are their exponents.
    let min_speed = all().map(|(_, speed)| speed.min).fold(ideal(1), f64::min);
    let max_speed = all().map(|(_, speed)| speed.max).fold(ideal(max_threads), f64::max);
    let lowest = min_speed.log2().floor();
    let highest = max_speed.log2().ceil();
    let bottom = canvas.height + 24.0 + HEIGHT;
    let x = |threads: usize| {
        LEFT + 20.0 + (RIGHT - LEFT - 40.0) * (threads as f64).log2() / (max_threads as f64).log2()
    };
    let y = |speed: f64| bottom - HEIGHT * (speed.log2() - lowest) / (highest - lowest);

    for exponent in lowest as i32..=highest as i32 {
        let speed = 2f64.powi(exponent);
        canvas.gridline(y(speed), &label(speed));
    }
    let powers_of_two = (0..).map(|exponent| 1 << exponent);
    let ticks = powers_of_two.take_while(|&threads| threads < max_threads).chain([max_threads]);
    canvas.x_axis(bottom, ticks.map(|threads| (x(threads), threads.to_string())), "threads");
    canvas.line(&[1, max_threads].map(|threads| (x(threads), y(ideal(threads)))), Pen::GUIDE);

    let mut legend = vec![("ideal".to_owned(), Pen::GUIDE)];
    for &Curve { ref name, pen, ref speeds } in curves {
        let medians: Vec<_> =
            speeds.iter().map(|&(threads, speed)| (x(threads), y(speed.median))).collect();
        canvas.line(&medians, pen);
        for &(threads, speed) in &speeds[1..] {
            canvas.whisker(x(threads), [y(speed.min), y(speed.max)], pen);
            let square = format!("M{:.1} {:.1}m-3-3h6v6h-6z", x(threads), y(speed.median));
            canvas.add(format!(r#"<path d="{square}" fill="{}"/>"#, pen.colour));
        }
        legend.push((name.clone(), pen));
    }
    canvas.legend(&legend);
}
