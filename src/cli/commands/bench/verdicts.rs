//! What became of each other program at each size.

use serde::Serialize;

use crate::cli::failure::{Failure, Outcome};
use crate::cli::output::escape;
use crate::cli::terminal::Console;

/// One program at one size.
#[derive(Serialize)]
pub struct Verdict {
    pub program: String,
    pub n: u32,
    pub verdict: Judgement,
}

/// Whether a program's answer was right.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
pub enum Judgement {
    #[strum(to_string = "not finished in time")]
    Skipped,
    #[strum(to_string = "right")]
    Right,
    #[strum(to_string = "UNCLEAR: it needs --answer, or could not be started")]
    Unclear,
    #[strum(to_string = "WRONG")]
    Wrong,
}

/// Lists the `verdicts`, and fails if any program was wrong or unclear.
pub fn conclude(verdicts: &[Verdict], console: Console) -> Outcome {
    let lines = verdicts.iter().map(|Verdict { program, n, verdict }| {
        format!("{}, n = {n}: {verdict}", escape::line(program))
    });
    let text = lines.collect::<Vec<_>>().join("\n");
    match verdicts.iter().map(|each| each.verdict).max() {
        Some(Judgement::Wrong) => Err(Failure::Negative(text)),
        Some(Judgement::Unclear) => {
            Err(Failure::Unusable(format!("not every answer could be checked\n{text}")))
        }
        Some(_) => {
            console.note(text);
            Ok(())
        }
        None => Ok(()),
    }
}
