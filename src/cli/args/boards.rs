//! The flag and the helpers of the commands that print boards.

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
    /// Returns the chosen notation. Fails if it cannot hold a board of size `n`.
    pub fn notation(&self, n: u32) -> Outcome<Notation> {
        let max = self.format.max_n();
        if n > max {
            let name = format!("{:?}", self.format).to_lowercase();
            return Err(Failure::Unusable(format!(
                "--format {name} holds boards up to n = {max}, not {n}; text and json hold any"
            )));
        }
        Ok(self.format)
    }
}

/// Returns stdout with a buffer, which avoids a system call for each line.
pub fn buffered() -> BufWriter<StdoutLock<'static>> {
    BufWriter::with_capacity(1 << 16, io::stdout().lock())
}

/// Returns the negative answer for a `puzzle` of size `n` that has no solution.
pub fn no_solution(n: u32, puzzle: &Puzzle) -> Failure {
    let with = match (puzzle.given(), puzzle.blocked()) {
        ([], []) => "",
        (_, []) => " with the given queens",
        ([], _) => " with the blocked squares",
        _ => " with the given queens and the blocked squares",
    };
    Failure::Negative(format!("no solution exists for n = {n}{with}"))
}
