//! Speed-up against threads, beside the ideal.

use std::collections::BTreeSet;

use super::super::measurement::Spread;
use super::canvas::{Canvas, LEFT, Pen, RIGHT};
use super::{Point, groups};

const HEIGHT: f64 = 260.0;

/// One counter's speed-up at each number of threads.
struct Curve {
    name: String,
    pen: Pen,
    speedups: Vec<(usize, Spread)>,
}

/// Draws nothing unless some counter was timed on several numbers of threads.
pub fn draw(canvas: &mut Canvas, points: &[Point]) {
    let counters = groups(points, |point| &point.counter).into_iter().enumerate();
    let curves: Vec<Curve> =
        counters.filter_map(|(number, group)| Curve::of(&group, Pen::numbered(number))).collect();
    let all = || curves.iter().flat_map(|curve| &curve.speedups);
    let threads: BTreeSet<usize> = all().map(|&(threads, _)| threads).collect();
    let Some(&most) = threads.last() else { return };
    canvas.heading("Speed-up against threads");
    canvas.caption(
        "At the largest n that each has. Its fewest threads are taken to be ideal. More is better.",
    );

    let highest = all().map(|(_, speedup)| speedup.most).fold(most as f64, f64::max);
    let step = (highest / 8.0).log2().ceil().exp2().max(0.5);
    let (steps, bottom) = ((highest / step).ceil(), canvas.height + 24.0 + HEIGHT);
    let x = |threads: usize| {
        LEFT + 20.0 + (RIGHT - LEFT - 40.0) * (threads - 1) as f64 / (most - 1) as f64
    };
    let y = |speedup: f64| bottom - HEIGHT * speedup / (steps * step);
    for speedup in (0..=steps as u32).map(|number| f64::from(number) * step) {
        canvas.rule(y(speedup), &format!("{speedup}×"));
    }
    canvas.x_axis(
        bottom,
        threads.iter().map(|&threads| (x(threads), threads.to_string())),
        "threads",
    );
    canvas.line(&[(x(1), y(1.0)), (x(most), y(most as f64))], Pen::GUIDE);

    let mut legend = vec![("ideal".to_owned(), Pen::GUIDE)];
    for &Curve { ref name, pen, ref speedups } in &curves {
        let marks: Vec<_> =
            speedups.iter().map(|&(threads, speedup)| (x(threads), y(speedup.median))).collect();
        canvas.line(&marks, pen);
        for (&(x, middle), (_, speedup)) in marks.iter().zip(speedups).skip(1) {
            canvas.whisker(x, [y(speedup.least), y(speedup.most)], pen);
            canvas.add(format!(
                r#"<path d="M{x:.1} {middle:.1}m-3-3h6v6h-6z" fill="{}"/>"#,
                pen.colour
            ));
        }
        legend.push((name.clone(), pen));
    }
    canvas.legend(&legend);
}

impl Curve {
    /// From the points of one counter, at the largest size among those with the most thread counts.
    fn of(points: &[&Point], pen: Pen) -> Option<Self> {
        let at = |n: u32| points.iter().filter(move |point| point.n == n);
        let n = points.iter().map(|point| point.n).max_by_key(|&n| (at(n).count(), n))?;
        let mut points: Vec<_> = at(n).collect();
        points.sort_by_key(|point| point.threads);
        points.dedup_by_key(|point| point.threads);
        let fewest = points.first().filter(|_| points.len() > 1)?;
        let speedup = |point: &&&Point| {
            (point.threads, point.seconds.speedup_over(fewest.seconds).times(fewest.threads as f64))
        };
        Some(Self {
            name: format!("{}, n = {n}", fewest.counter),
            pen,
            speedups: points.iter().map(speedup).collect(),
        })
    }
}
