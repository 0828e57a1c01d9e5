//! Speed against threads, beside the ideal. Both axes double at each step, so the ideal is straight.

use super::Point;
use super::canvas::{Canvas, LEFT, Pen, RIGHT};
use crate::cli::output::spread::Spread;

const HEIGHT: f64 = 260.0;

/// One counter's or machine's speed at each of at least two numbers of threads, the fewest first.
pub struct Curve {
    pub name: String,
    pub pen: Pen,
    pub heights: Vec<(usize, Spread)>,
}

/// The ideal starts where the first of `curves` does. `label` names a height on the axis.
pub fn draw(canvas: &mut Canvas, curves: &[Curve], label: fn(f64) -> String) {
    let all = || curves.iter().flat_map(|curve| &curve.heights);
    let most = all().map(|&(threads, _)| threads).max().unwrap_or(2);
    let each = curves[0].heights[0].1.median / curves[0].heights[0].0 as f64;
    let heights = || {
        all()
            .flat_map(|(_, height)| [height.least, height.most])
            .chain([each, each * most as f64])
            .map(f64::log2)
    };
    let (lowest, highest) =
        (heights().fold(f64::MAX, f64::min).floor(), heights().fold(f64::MIN, f64::max).ceil());
    let bottom = canvas.height + 24.0 + HEIGHT;
    let x = |threads: usize| {
        LEFT + 20.0 + (RIGHT - LEFT - 40.0) * (threads as f64).log2() / (most as f64).log2()
    };
    let y = |height: f64| bottom - HEIGHT * (height.log2() - lowest) / (highest - lowest);
    for height in (lowest as i32..=highest as i32).map(|power| 2f64.powi(power)) {
        canvas.rule(y(height), &label(height));
    }
    let ticks = (0..most.ilog2() + u32::from(!most.is_power_of_two()))
        .map(|power| 1 << power)
        .chain([most]);
    canvas.x_axis(bottom, ticks.map(|threads| (x(threads), threads.to_string())), "threads");
    canvas.line(&[(x(1), y(each)), (x(most), y(each * most as f64))], Pen::GUIDE);

    let mut legend = vec![("ideal".to_owned(), Pen::GUIDE)];
    for &Curve { ref name, pen, ref heights } in curves {
        let marks: Vec<_> =
            heights.iter().map(|&(threads, height)| (x(threads), y(height.median))).collect();
        canvas.line(&marks, pen);
        for (&(x, middle), (_, height)) in marks.iter().zip(heights).skip(1) {
            canvas.whisker(x, [y(height.least), y(height.most)], pen);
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
    pub fn of_times(points: &[&Point], pen: Pen) -> Option<Self> {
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
            heights: [(fewest.threads, Spread::of([fewest.threads as f64]))]
                .into_iter()
                .chain(points[1..].iter().map(speedup))
                .collect(),
        })
    }
}
