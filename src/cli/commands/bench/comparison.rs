//! Compares each measurement with a baseline, and with other measurements of the same counter.

use std::collections::BTreeSet;

use super::measurement::{Measurement, Ratio, Speedups};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::terminal::Console;

// These are values of the field `note`.
const NO_BASELINE: &str = "different work: the baseline lacks this n";
const DIFFERENT_WORK: &str = "different work: scaled to the whole count";
const DIFFERENT_VALUES: &str = "MISMATCH: the same work gave different values";

/// Fills in the ratios and speed-ups of `rows`. `name` is the value of `--baseline`.
pub fn compare(rows: &mut [Measurement], name: Option<&str>) {
    let candidates = baseline_candidates(rows, name);
    let mut figures = Vec::new();
    for row in rows.iter() {
        let is_saved_time = row.file.is_some() && row.score.is_none();
        let baseline = if name.is_some() || is_saved_time {
            let of_size = candidates.iter().copied().filter(|other| other.n == row.n);
            of_size.min_by_key(|other| dissimilarity(row, other))
        } else {
            rows.iter().find(|other| other.n == row.n)
        };
        let ratio = ratio(row, baseline, name.is_none() && row.file.is_some());
        let speedups = Speedups {
            baseline: baseline.map(|baseline| baseline.series.clone()),
            speedup: ratio.ratio,
            ..scaling(row, rows)
        };
        figures.push((speedups, ratio));
    }
    for (row, (speedups, ratio)) in rows.iter_mut().zip(figures) {
        row.speedups = speedups;
        row.ratio = ratio;
    }
}

/// Returns the rows that `--baseline name` chooses. Without a name, these are the rows of the first
/// machine in the first file.
fn baseline_candidates<'a>(rows: &'a [Measurement], name: Option<&str>) -> Vec<&'a Measurement> {
    let Some(name) = name else {
        return rows.iter().filter(|row| row.origin == rows[0].origin).collect();
    };
    let mut named: Vec<&Measurement> =
        rows.iter().filter(|row| matching_name(row, name).is_some()).collect();
    let has_path = |row: &&Measurement| row.file.as_deref() == Some(name);
    if named.iter().any(has_path) {
        // The path of one file may also be the short name of another file.
        named.retain(has_path);
    } else if let Some(&first) = named.first()
        && first.file.is_none()
    {
        // If a method was timed on several instruction sets, only the first is the baseline.
        named.retain(|row| row.counter() == first.counter());
    }
    named
}

/// If `name` is the method, series, plan, CPU or file of `row`, ignoring case, returns that name as
/// tables show it.
fn matching_name<'a>(row: &'a Measurement, name: &str) -> Option<&'a str> {
    if row.file.as_ref().is_some_and(|path| path.eq_ignore_ascii_case(name)) {
        return row.short_file_name();
    }
    let names = [&row.method, row.counter(), &row.series, &row.cpu];
    let optional_names = [row.plan.as_deref(), row.short_file_name(), row.origin.as_deref()];
    let mut all = names.into_iter().chain(optional_names.into_iter().flatten());
    all.find(|own| own.eq_ignore_ascii_case(name))
}

/// Returns the name under which tables show the rows that `--baseline name` chooses. Fails if it
/// chooses none of `rows`.
pub fn resolve_baseline(rows: &[Measurement], name: Option<&str>) -> Outcome<Option<String>> {
    let Some(name) = name else { return Ok(None) };
    if let Some(row) = baseline_candidates(rows, Some(name)).first() {
        return Ok(matching_name(row, name).map(str::to_owned));
    }
    let mut names = BTreeSet::new();
    for row in rows {
        names.insert(row.method.as_str());
        names.extend(row.short_file_name());
    }
    let names = Vec::from_iter(names);
    Err(Failure::Unusable(format!("--baseline {name:?} is none of these: {names:?}")))
}

/// Returns whether two rows of one size timed the same work. The same shard of two different plans
/// has different chunks.
fn is_same_work(a: &Measurement, b: &Measurement) -> bool {
    a.work == b.work && (a.work.is_none() || a.plan == b.plan)
}

/// Returns a key that is smaller for more similar rows, with the most important difference first.
/// One thread is matched with one thread, and many threads with many, because two machines seldom
/// have the same number of CPUs.
fn dissimilarity(a: &Measurement, b: &Measurement) -> impl Ord + use<> {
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

/// Compares `row` with `baseline`. If `expects_same_method` is set, a baseline of another method is
/// mentioned in the note.
fn ratio(row: &Measurement, baseline: Option<&Measurement>, expects_same_method: bool) -> Ratio {
    let Some(baseline) = baseline else {
        return Ratio { note: Some(NO_BASELINE), ..Ratio::default() };
    };
    let speedup = row.whole_time().speedup_over(baseline.whole_time());
    let is_baseline = std::ptr::eq(row, baseline);
    let has_range = !is_baseline && row.repeats > 1 && baseline.repeats > 1;
    let note = if is_baseline {
        None
    } else if !is_same_work(row, baseline) {
        Some(DIFFERENT_WORK)
    } else if baseline.digest != row.digest {
        Some(DIFFERENT_VALUES)
    } else if expects_same_method && baseline.method != row.method {
        Some("the baseline lacks this method")
    } else if !has_range {
        Some("one run: no uncertainty")
    } else {
        (speedup.min..=speedup.max).contains(&1.0).then_some("within the noise")
    };
    Ratio {
        ratio: Some(speedup.median),
        ratio_low: has_range.then_some(speedup.min),
        ratio_high: has_range.then_some(speedup.max),
        same_work: Some(is_same_work(row, baseline)),
        note,
    }
}

/// Compares `row` with the rows of the same counter and machine on one thread, and at the previous
/// size. The fields that concern the baseline are left empty.
fn scaling(row: &Measurement, rows: &[Measurement]) -> Speedups {
    let time_of = |threads: usize, n: u32| {
        let other = rows.iter().find(|other| {
            other.origin == row.origin
                && other.counter() == row.counter()
                && other.threads == threads
                && other.n == n
        })?;
        Some(other.whole_time().median)
    };
    let time = row.whole_time().median;
    // Threads add to the speed of a GPU and do not multiply it, so an efficiency would mislead.
    let is_parallel = row.threads > 1 && !row.series.contains("+GPU");
    let one_thread_time = if is_parallel { time_of(1, row.n) } else { None };
    let parallel_speedup = one_thread_time.map(|one_thread_time| one_thread_time / time);
    let previous_time = row.n.checked_sub(1).and_then(|previous| time_of(row.threads, previous));
    Speedups {
        parallel_speedup,
        efficiency: parallel_speedup.map(|speedup| speedup / row.threads as f64),
        growth: previous_time.map(|previous_time| time / previous_time),
        ..Speedups::default()
    }
}

/// Warns about saved rows that timed different work from their baseline. Fails if a row and its
/// baseline computed different values for the same work.
pub fn check_work(rows: &[Measurement], console: Console) -> Outcome {
    let origins: BTreeSet<&String> = rows
        .iter()
        .filter(|row| matches!(row.ratio.note, Some(NO_BASELINE | DIFFERENT_WORK)))
        .filter_map(|row| row.origin.as_ref())
        .collect();
    for origin in origins {
        console.note(format_args!("note: {origin} has runs of different work from the baseline's"));
    }
    match rows.iter().find(|row| row.ratio.note == Some(DIFFERENT_VALUES)) {
        Some(Measurement { n, origin: Some(origin), .. }) => Err(Failure::Negative(format!(
            "n = {n}: MISMATCH: {origin} and its baseline have different digests for the same work"
        ))),
        _ => Ok(()),
    }
}
