//! What the commands say of a finished count.

use queens::{Check, Count, published};
use serde_json::{Value, json};

use super::failure::{Failure, Outcome};
use super::units;

/// The count that was asked for.
pub fn answer(count: &Count) -> u128 {
    count.unique.unwrap_or(count.solutions)
}

/// The published count that the answer was compared with.
fn expected(count: &Count) -> Option<u128> {
    let row = published::get(count.n).filter(|_| count.check != Check::Unpublished)?;
    if count.unique.is_some() { row.unique } else { Some(row.solutions) }
}

/// A count's row in a report.
pub fn fields(count: &Count) -> Value {
    json!({
        "n": count.n,
        "solutions": answer(count).to_string(),
        "published": expected(count).map(|solutions| solutions.to_string()),
        "check": count.check.to_string(),
        "seconds": count.elapsed.as_secs_f64(),
        "cpu_seconds": count.cpu_time.as_secs_f64(),
        "method": count.method.to_string(),
        "simd": count.simd.to_string(),
        "threads": count.threads,
        "unique": count.unique.is_some(),
        "all_solutions": count.solutions.to_string(),
        "given": units::given(&count.given),
        "plan": count.plan.to_string(),
    })
}

/// What the check showed, or the failure for a wrong count.
pub fn verdict(count: &Count) -> Outcome<String> {
    let published = published::get(count.n);
    match (count.check, published) {
        (Check::Match, Some(row)) => Ok(format!("matches the published count ({})", row.source)),
        (Check::Unpublished, _) if !count.given.is_empty() => {
            Ok("nothing is published for given queens".to_owned())
        }
        (Check::Unpublished, _) => {
            Ok("no count is published; it passes the check modulo 8".to_owned())
        }
        (_, Some(row)) if row.solutions != count.solutions => Err(Failure::Negative(format!(
            "n = {}: MISMATCH: computed {}, but the published count is {}",
            count.n, count.solutions, row.solutions
        ))),
        _ => Err(Failure::Negative(format!(
            "n = {}: MISMATCH: {} does not fit the symmetric solutions",
            count.n, count.solutions
        ))),
    }
}
