//! What the commands that print boards share.

use std::io::{self, BufWriter, StdoutLock};

use clap::ValueEnum;
use queens::board::{Notation, Square};

use crate::cli::failure::{Failure, Outcome};

/// The `--format` flag of the commands that print boards.
#[derive(clap::Args)]
pub struct BoardOutput {
    /// How to write a board
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: NotationName,
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
enum NotationName {
    /// Each row's column: 2 4 1 3
    #[default]
    Text,
    /// A line of Q and . for each row, up to n = 1000
    Grid,
    /// Chess squares, up to n = 26: b4 d3 a2 c1
    Algebraic,
    /// The board field of FEN, up to n = 1000: 1Q2/3Q/Q3/2Q1
    Fen,
    /// An array of columns
    Json,
    /// A picture, up to n = 1000
    Svg,
}

impl BoardOutput {
    /// The notation, if it can hold a board of size `n`.
    pub fn notation(&self, n: u32) -> Outcome<Notation> {
        let notation = match self.format {
            NotationName::Text => Notation::Text,
            NotationName::Grid => Notation::Grid,
            NotationName::Algebraic => Notation::Algebraic,
            NotationName::Fen => Notation::Fen,
            NotationName::Json => Notation::Json,
            NotationName::Svg => Notation::Svg,
        };
        if n > notation.max_n() {
            let (name, max) = (format!("{:?}", self.format).to_lowercase(), notation.max_n());
            return Err(Failure::Unusable(format!(
                "--format {name} holds boards up to n = {max}, not {n}; text and json hold any"
            )));
        }
        Ok(notation)
    }
}

/// The `--given` flag.
#[derive(clap::Args)]
pub struct Given {
    /// Only solutions with these queens, as row:column from 1 (1:3,5:2) or chess squares (b4,d5)
    #[arg(long, value_name = "SQUARES", requires = "n", allow_hyphen_values = true)]
    given: Vec<String>,
}

impl Given {
    /// The queens, on a board of size `n`.
    pub fn queens(&self, n: u32) -> Outcome<Vec<Square>> {
        // Blanks may stand around a colon as well as between squares.
        let text = self.given.join(",").split(':').map(str::trim).collect::<Vec<_>>().join(":");
        let words = text
            .split(|c: char| c.is_whitespace() || ",;\u{feff}".contains(c))
            .filter(|word| !word.is_empty());
        let square = |word: &str| {
            Square::parse(word, n).ok_or_else(|| {
                let advice = "write row:column from 1, such as 1:3, or a chess square, such as b4";
                Failure::Unusable(format!(
                    "--given {word:?} is not a square of the {n} x {n} board; {advice}"
                ))
            })
        };
        let queens: Vec<Square> = words.map(square).collect::<Outcome<_>>()?;
        if queens.is_empty() && !self.given.is_empty() {
            return Err(Failure::Unusable("--given names no square".to_owned()));
        }
        Ok(queens)
    }
}

/// Stdout, without a write for each line.
pub fn buffered() -> BufWriter<StdoutLock<'static>> {
    BufWriter::with_capacity(1 << 16, io::stdout().lock())
}

/// The answer for a board that has no solution.
pub fn no_solution(n: u32, given: &[Square]) -> Failure {
    Failure::Negative(format!(
        "no solution exists for n = {n}{}",
        if given.is_empty() { "" } else { " with the given queens" }
    ))
}
