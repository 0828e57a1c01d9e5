//! Setting each measurement against a baseline.

use super::measurement::{Measurement, Ratio, Speedups};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::terminal::Console;

const NO_BASELINE: &str = "different work: the baseline lacks this n";
const DIFFERENT_WORK: &str = "different work: scaled to the whole count";
const DIFFERENT_VALUES: &str = "MISMATCH: the same work gave different values";

/// Fills in the ratios of `all`, against the series, the file or the CPU that is `named`. By default, saved times are
/// set against those of the first machine, and anything else against the first row of its size.
pub fn compare(all: &mut [Measurement], named: Option<&str>) {
    let is_candidate = |row: &Measurement| match named {
        Some(name) if row.file.is_some() => has_name(row, name),
        // A method may have been timed on several vector paths, of which only the first is the baseline.
        Some(name) => {
            let first = all.iter().find(|other| has_name(other, name));
            has_name(row, name) && first.is_some_and(|first| first.counter() == row.counter())
        }
        None => row.origin == all[0].origin,
    };
    let baseline_of = |row: &Measurement| {
        let mut of_size = (0..all.len()).filter(|&at| all[at].n == row.n);
        if named.is_none() && (row.file.is_none() || row.score.is_some()) {
            return of_size.next();
        }
        of_size.filter(|&at| is_candidate(&all[at])).min_by_key(|&at| difference(row, &all[at]))
    };
    let figures = |row: &Measurement| {
        let baseline = baseline_of(row).map(|at| &all[at]);
        let ratio = ratio(row, baseline, named.is_none() && row.file.is_some());
        let time_of = |threads: usize, n: u32| {
            let wanted = (&row.origin, row.counter(), threads, n);
            let is_it = |it: &&Measurement| (&it.origin, it.counter(), it.threads, it.n) == wanted;
            all.iter().find(is_it).map(|other| other.whole_time().median)
        };
        let time = row.whole_time().median;
        // Beside a GPU, more threads add to its speed and do not multiply it.
        let is_parallel = row.threads > 1 && !row.series.contains("+GPU");
        let parallel_speedup = time_of(1, row.n).filter(|_| is_parallel).map(|alone| alone / time);
        let smaller = row.n.checked_sub(1).and_then(|smaller| time_of(row.threads, smaller));
        let speedups = Speedups {
            baseline: baseline.map(|baseline| baseline.series.clone()),
            speedup: ratio.ratio,
            parallel_speedup,
            efficiency: parallel_speedup.map(|speedup| speedup / row.threads as f64),
            growth: smaller.map(|smaller| time / smaller),
        };
        (speedups, ratio)
    };
    let figures: Vec<_> = all.iter().map(figures).collect();
    for (row, figures) in all.iter_mut().zip(figures) {
        (row.speedups, row.ratio) = figures;
    }
}

/// Whether `--baseline name` chooses `row`.
fn has_name(row: &Measurement, name: &str) -> bool {
    let own = [&row.method, row.counter(), &row.series, &row.cpu];
    let mut names = own.into_iter().chain(row.file.as_deref()).chain(row.plan.as_deref());
    names.any(|own| own.eq_ignore_ascii_case(name))
}

/// Fails if `--baseline name` chooses none of `all`.
pub fn check_name(all: &[Measurement], name: Option<&str>) -> Outcome {
    let Some(name) = name.filter(|name| !all.iter().any(|row| has_name(row, name))) else {
        return Ok(());
    };
    let mut names: Vec<_> =
        all.iter().flat_map(|row| row.file.iter().chain([&row.method])).collect();
    names.sort();
    names.dedup();
    Err(Failure::Unusable(format!("--baseline {name:?} is none of these: {names:?}")))
}

/// Whether two rows of one size timed the same thing. Each plan has shards of its own.
fn is_same_work(a: &Measurement, b: &Measurement) -> bool {
    a.work == b.work && (a.work.is_none() || a.plan == b.plan)
}

/// How unlike two rows are, the weightiest difference first. One thread is matched with one and many with many, since
/// two machines seldom have the same number.
fn difference(a: &Measurement, b: &Measurement) -> impl Ord + use<> {
    (
        a.method != b.method,
        !is_same_work(a, b),
        (a.threads == 1) != (b.threads == 1),
        a.plan != b.plan,
        a.simd != b.simd,
        a.threads.abs_diff(b.threads),
        a.origin != b.origin,
    )
}

/// `row` against its `baseline`, which has a note if it `should_be_alike` and is of another method.
fn ratio(row: &Measurement, baseline: Option<&Measurement>, should_be_alike: bool) -> Ratio {
    let Some(baseline) = baseline else {
        return Ratio { note: Some(NO_BASELINE), ..Ratio::default() };
    };
    let speedup = row.whole_time().speedup_over(baseline.whole_time());
    let is_itself = std::ptr::eq(row, baseline);
    let range = Some(speedup).filter(|_| !is_itself && baseline.repeats.min(row.repeats) > 1);
    let note = match range {
        _ if is_itself => None,
        _ if !is_same_work(row, baseline) => Some(DIFFERENT_WORK),
        _ if baseline.digest != row.digest => Some(DIFFERENT_VALUES),
        _ if should_be_alike && baseline.method != row.method => {
            Some("the baseline lacks this method")
        }
        None => Some("one run: no uncertainty"),
        Some(range) => (range.least..=range.most).contains(&1.0).then_some("within the noise"),
    };
    Ratio {
        ratio: Some(speedup.median),
        ratio_low: range.map(|range| range.least),
        ratio_high: range.map(|range| range.most),
        same_work: Some(is_same_work(row, baseline)),
        note,
    }
}

/// Warns of saved runs that are of other work than their baseline, and fails if two of the same work disagree.
pub fn verdict(all: &[Measurement], console: Console) -> Outcome {
    let with = |notes: &'static [&str]| {
        let noted =
            all.iter().filter(move |row| row.ratio.note.is_some_and(|note| notes.contains(&note)));
        noted.filter_map(|row| Some((row.origin.as_ref()?, row.n)))
    };
    let other_work = with(&[NO_BASELINE, DIFFERENT_WORK]).map(|(origin, _)| origin);
    for origin in other_work.collect::<std::collections::BTreeSet<_>>() {
        console.note(format_args!("note: {origin} has runs of different work from the baseline's"));
    }
    with(&[DIFFERENT_VALUES]).next().map_or(Ok(()), |(origin, n)| {
        Err(Failure::Negative(format!(
            "n = {n}: MISMATCH: {origin} and its baseline have different digests for the same work"
        )))
    })
}
