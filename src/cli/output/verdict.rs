//! The fields and the verdict that the commands print for a finished count.

use queens::runs::Source;
use queens::{Check, Count, Method, PlanVersion, Symmetry, published};
use serde::Serialize;
use serde_json::Value;

use super::table::AsText;
use super::{provenance, units};
use crate::cli::failure::{Failure, Outcome};

/// The caveat for a count whose only check is the check modulo 8.
pub const MODULO_8_IS_WEAK: &str = "That check misses any error that is a multiple of 8, and \
    nearly every error in a chunk is such a multiple. For stronger evidence, run `count --again` \
    on other machines, and then `audit` and `report`";

/// The fields of a finished count, as `count`, `table` and `merge` write them.
#[derive(Serialize)]
pub struct CountRow {
    n: u32,
    solutions: AsText<u128>,
    published: Option<AsText<u128>>,
    check: AsText<Check>,
    seconds: f64,
    cpu_seconds: f64,
    method: AsText<Method>,
    simd: Value,
    threads: Value,
    unique: bool,
    all_solutions: AsText<u128>,
    given: Option<String>,
    plan: AsText<PlanVersion>,
    #[serde(skip_serializing_if = "Option::is_none")]
    symmetry: Option<AsText<Symmetry>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    blocked: Option<String>,
    source: AsText<Source>,
    cpu: Value,
    #[serde(flatten)]
    both_checks: Option<BothChecks>,
    #[serde(flatten)]
    gpus: Option<GpuFields>,
}

/// The fields that `--unique` adds, which give all solutions and the unique solutions a check each.
#[derive(Serialize)]
struct BothChecks {
    all_published: Option<AsText<u128>>,
    all_check: Option<AsText<Check>>,
    unique_check: Option<AsText<Check>>,
}

/// The fields that are added when GPUs take part.
#[derive(Serialize)]
struct GpuFields {
    gpus: usize,
    gpu_seconds: f64,
    gpu: Value,
}

impl CountRow {
    /// Returns the row for `count`. It has the GPU fields only if `with_gpus` is true, which must
    /// be the same for every row of a table.
    pub fn new(count: &Count, with_gpus: bool) -> Self {
        Self {
            n: count.puzzle.n(),
            solutions: AsText(answer(count)),
            published: expected(count).map(AsText),
            check: AsText(count.check),
            seconds: count.elapsed.as_secs_f64(),
            cpu_seconds: count.cpu_time.as_secs_f64(),
            method: AsText(count.plan.method()),
            simd: provenance::field(count.provenance.simd()),
            threads: provenance::field(count.provenance.threads()),
            unique: count.unique.is_some(),
            all_solutions: AsText(count.solutions),
            given: units::squares(count.puzzle.given()),
            plan: AsText(count.plan),
            symmetry: count.symmetry.map(AsText),
            blocked: units::squares(count.puzzle.blocked()),
            source: AsText(count.provenance.source),
            cpu: provenance::field(count.provenance.cpu()),
            both_checks: count.unique.map(|_| BothChecks {
                all_published: published::get(count.puzzle.n()).map(|row| AsText(row.solutions)),
                all_check: check_of_all(count).map(AsText),
                unique_check: check_of_unique(count).map(AsText),
            }),
            gpus: with_gpus.then(|| GpuFields {
                gpus: count.provenance.gpus(),
                gpu_seconds: count.gpu_time.as_secs_f64(),
                gpu: provenance::field(count.provenance.gpu()),
            }),
        }
    }
}

/// Compares the number of all solutions on an empty board with the published number.
pub fn check_of_all(count: &Count) -> Option<Check> {
    let published = published::get(count.puzzle.n()).map(|row| row.solutions);
    Some(check_of(count, count.solutions, published))
}

/// Compares the number of unique solutions with the published number. Returns `None` if they were
/// not counted.
pub fn check_of_unique(count: &Count) -> Option<Check> {
    let published = published::get(count.puzzle.n()).and_then(|row| row.unique);
    Some(check_of(count, count.unique?, published))
}

/// Compares one `figure` of `count` with its `published` value. A figure with no published value is
/// a mismatch if the count as a whole has failed a check.
fn check_of(count: &Count, figure: u128, published: Option<u128>) -> Check {
    match published {
        Some(published) if published == figure => Check::Match,
        None if count.check != Check::Mismatch => Check::Unpublished,
        _ => Check::Mismatch,
    }
}

/// Returns the number that the user requested: the unique solutions with `--unique`, and otherwise
/// all solutions.
pub fn answer(count: &Count) -> u128 {
    count.unique.unwrap_or(count.solutions)
}

/// Returns the published count that the answer was compared with, if there is one.
pub fn expected(count: &Count) -> Option<u128> {
    if let Some(symmetry) = count.symmetry {
        return published::symmetric(count.puzzle.n(), symmetry);
    }
    let row = published::get(count.puzzle.n()).filter(|_| count.check != Check::Unpublished)?;
    if count.unique.is_some() { row.unique } else { Some(row.solutions) }
}

/// Describes the result of checking `count`, or returns a failure if the count is wrong.
pub fn verdict(count: &Count) -> Outcome<String> {
    let published = match count.symmetry {
        Some(symmetry) => {
            let source =
                if symmetry == Symmetry::HalfTurn { "OEIS A032522" } else { "OEIS A033148" };
            expected(count).zip(Some(source))
        }
        None => published::get(count.puzzle.n()).map(|row| {
            let is_unique = count.unique.is_some() && row.unique.is_some();
            (row.solutions, if is_unique { "OEIS A002562" } else { row.source })
        }),
    };
    match (count.check, published) {
        (Check::Match, Some((_, source))) => Ok(format!("matches the published count ({source})")),
        (Check::Unpublished, _) if !count.puzzle.given().is_empty() => {
            Ok("no count is published for boards with given queens".to_owned())
        }
        (Check::Unpublished, _) if !count.puzzle.blocked().is_empty() => {
            Ok("no count is published for boards with blocked squares".to_owned())
        }
        (Check::Unpublished, _) => Ok(format!(
            "no count is published, but this one passes the check modulo 8. {MODULO_8_IS_WEAK}"
        )),
        (_, Some((solutions, _))) if solutions != count.solutions => {
            Err(Failure::Negative(format!(
                "n = {}: MISMATCH: computed {}, but the published count is {solutions}",
                count.puzzle.n(),
                count.solutions
            )))
        }
        _ => Err(Failure::Negative(format!(
            "n = {}: MISMATCH: {} is inconsistent with the counts of symmetric solutions",
            count.puzzle.n(),
            count.solutions
        ))),
    }
}
