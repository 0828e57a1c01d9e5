//! What the commands say of a finished count.

use queens::parts::PlanVersion;
use queens::runs::Source;
use queens::{Check, Count, Method, Symmetry, published};
use serde::Serialize;
use serde_json::Value;

use super::table::AsText;
use super::{provenance, units};
use crate::cli::failure::{Failure, Outcome};

/// What to know of a count that only the check modulo 8 vouches for.
pub const MODULO_8_IS_WEAK: &str = "That check misses any error that is a multiple of 8, as nearly every error in a chunk is. \
    To defend the count, run `count --again` on other machines, then `audit` and `report`";

/// A count, as `count`, `table` and `merge` write it.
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

/// What `--unique` adds, so that all solutions and the unique ones can each be shown with their own check.
#[derive(Serialize)]
struct BothChecks {
    all_published: Option<AsText<u128>>,
    all_check: Option<AsText<Check>>,
    unique_check: Option<AsText<Check>>,
}

#[derive(Serialize)]
struct GpuFields {
    gpus: usize,
    gpu_seconds: f64,
    gpu: Value,
}

impl CountRow {
    /// The row has the fields of GPUs only `with_gpus`, which must be the same for all the rows of a table.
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

/// How the count of all solutions on an empty board compares with the published one.
pub fn check_of_all(count: &Count) -> Option<Check> {
    Some(check_of(
        count,
        count.solutions,
        published::get(count.puzzle.n()).map(|row| row.solutions),
    ))
}

/// How the unique count, if there is one, compares with the published one.
pub fn check_of_unique(count: &Count) -> Option<Check> {
    Some(check_of(
        count,
        count.unique?,
        published::get(count.puzzle.n()).and_then(|row| row.unique),
    ))
}

/// A figure that nobody has published is wrong if the `count` that it belongs to has failed any check.
fn check_of(count: &Count, figure: u128, published: Option<u128>) -> Check {
    match published {
        Some(published) if published == figure => Check::Match,
        None if count.check != Check::Mismatch => Check::Unpublished,
        _ => Check::Mismatch,
    }
}

/// The count that was asked for.
pub fn answer(count: &Count) -> u128 {
    count.unique.unwrap_or(count.solutions)
}

/// The published count that the answer was compared with.
pub fn expected(count: &Count) -> Option<u128> {
    if let Some(symmetry) = count.symmetry {
        return published::symmetric(count.puzzle.n(), symmetry);
    }
    let row = published::get(count.puzzle.n()).filter(|_| count.check != Check::Unpublished)?;
    if count.unique.is_some() { row.unique } else { Some(row.solutions) }
}

/// What the check showed, or the failure for a wrong count.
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
            Ok("nothing is published for given queens".to_owned())
        }
        (Check::Unpublished, _) if !count.puzzle.blocked().is_empty() => {
            Ok("nothing is published for blocked squares".to_owned())
        }
        (Check::Unpublished, _) => {
            Ok(format!("no count is published; it passes the check modulo 8. {MODULO_8_IS_WEAK}"))
        }
        (_, Some((solutions, _))) if solutions != count.solutions => {
            Err(Failure::Negative(format!(
                "n = {}: MISMATCH: computed {}, but the published count is {solutions}",
                count.puzzle.n(),
                count.solutions
            )))
        }
        _ => Err(Failure::Negative(format!(
            "n = {}: MISMATCH: {} does not fit the symmetric solutions",
            count.puzzle.n(),
            count.solutions
        ))),
    }
}
