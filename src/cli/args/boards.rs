//! What the commands that print boards share.

use std::io::{self, BufWriter, StdoutLock};

use queens::board::{Notation, Puzzle};

use crate::cli::failure::{Failure, Outcome};

/// The `--format` flag of the commands that print boards.
#[derive(clap::Args)]
pub struct BoardOutput {
    /// How to write a board
    #[arg(long, value_enum, default_value = "text", ignore_case = true)]
    format: Notation,
}

impl BoardOutput {
    /// The notation, if it can hold a board of size `n`.
    pub fn notation(&self, n: u32) -> Outcome<Notation> {
        let notation = self.format;
        if n > notation.max_n() {
            let (name, max) = (format!("{:?}", self.format).to_lowercase(), notation.max_n());
            return Err(Failure::Unusable(format!(
                "--format {name} holds boards up to n = {max}, not {n}; text and json hold any"
            )));
        }
        Ok(notation)
    }
}

/// Stdout, without a write for each line.
pub fn buffered() -> BufWriter<StdoutLock<'static>> {
    BufWriter::with_capacity(1 << 16, io::stdout().lock())
}

/// The answer for a board that has no solution.
pub fn no_solution(n: u32, puzzle: &Puzzle) -> Failure {
    let with = match (puzzle.given(), puzzle.blocked()) {
        ([], []) => "",
        (_, []) => " with the given queens",
        ([], _) => " with the blocked squares",
        _ => " with the given queens and the blocked squares",
    };
    Failure::Negative(format!("no solution exists for n = {n}{with}"))
}
