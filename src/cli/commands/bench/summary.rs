//! Timings as text, in 80 columns, with who won.

use std::io::{self, Write};

use crate::cli::output::chart::Point;
use crate::cli::output::{escape, units};

const WIDTH: usize = 80;

/// Writes `rows` under `headings`. The columns of `names` are set to the left, and cut if the rest need the room.
pub fn table(
    out: &mut dyn Write,
    headings: &[&str],
    names: &[usize],
    rows: impl Iterator<Item = Vec<String>>,
) -> io::Result<()> {
    let rows: Vec<Vec<String>> = [headings.iter().map(|&heading| heading.to_owned()).collect()]
        .into_iter()
        .chain(rows)
        .collect();
    let mut widths: Vec<usize> = (0..headings.len())
        .map(|at| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or(0))
        .collect();
    while widths.iter().map(|width| width + 2).sum::<usize>() > WIDTH + 2
        && let Some(&widest) =
            names.iter().filter(|&&at| widths[at] > 8).max_by_key(|&&at| widths[at])
    {
        widths[widest] -= 1;
    }
    for row in &rows {
        let cell = |(at, (cell, &width)): (usize, (&String, &usize))| match names.contains(&at) {
            true => format!("{:width$}", units::cut(&escape::line(cell), width)),
            false => format!("{cell:>width$}"),
        };
        writeln!(
            out,
            "{}",
            row.iter().zip(&widths).enumerate().map(cell).collect::<Vec<_>>().join("  ").trim_end()
        )?;
    }
    Ok(())
}

/// A figure that may be missing.
pub fn optional(figure: Option<f64>) -> String {
    figure.map_or("-".to_owned(), units::figure)
}

/// Who was fastest at the largest size that two counters have, and by how much.
pub fn winner(points: &[Point]) -> String {
    let mut points: Vec<&Point> = points.iter().collect();
    points.sort_by(|a, b| b.n.cmp(&a.n).then(a.seconds.median.total_cmp(&b.seconds.median)));
    let race = |by_counter: bool| {
        let mut sizes = points.chunk_by(|a, b| a.n == b.n);
        sizes.find_map(|all| {
            Some((
                all[0],
                *all[1..].iter().find(|other| !by_counter || other.counter != all[0].counter)?,
            ))
        })
    };
    let sentence = match (race(true).or_else(|| race(false)), points.first()) {
        (Some((first, second)), _) => {
            let lead = first.seconds.speedup_over(second.seconds);
            let noise = if lead.least <= 1.0 { ", which is within the noise" } else { "" };
            format!(
                "At n = {}, the fastest is {}: {} times as fast as {}{noise}.",
                first.n,
                first.series,
                units::figure(lead.median),
                second.series
            )
        }
        (None, Some(only)) => format!(
            "{} has no rival here, and takes {} for n = {}.",
            only.series,
            units::seconds(only.seconds.median),
            only.n
        ),
        (None, None) => "No run finished.".to_owned(),
    };
    units::wrapped(&escape::line(&sentence))
}
