//! What the commands say of a finished count.

use queens::{Check, Count, Method, PlanVersion, Simd, Symmetry, published};
use serde::Serialize;

use super::table::AsText;
use super::units;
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
    #[serde(skip_serializing_if = "Option::is_none")]
    simd: Option<AsText<Simd>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    threads: Option<usize>,
    unique: bool,
    all_solutions: AsText<u128>,
    given: Option<String>,
    plan: AsText<PlanVersion>,
    /// This and the next are left out if there is none, so that the plan is otherwise last.
    #[serde(skip_serializing_if = "Option::is_none")]
    symmetry: Option<AsText<Symmetry>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    blocked: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gpus: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gpu_seconds: Option<f64>,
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
            simd: Some(AsText(count.simd)),
            threads: Some(count.threads),
            unique: count.unique.is_some(),
            all_solutions: AsText(count.solutions),
            given: units::squares(count.puzzle.given()),
            plan: AsText(count.plan),
            symmetry: count.symmetry.map(AsText),
            blocked: units::squares(count.puzzle.blocked()),
            gpus: with_gpus.then_some(count.gpus),
            gpu_seconds: with_gpus.then_some(count.gpu_time.as_secs_f64()),
        }
    }

    /// A count from journals, which may come from any number of machines.
    pub fn merged(count: &Count) -> Self {
        Self {
            simd: None,
            threads: None,
            gpus: None,
            ..Self::new(count, !count.gpu_time.is_zero())
        }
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
