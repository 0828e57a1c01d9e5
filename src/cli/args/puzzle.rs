//! The flags that give queens and block squares.

use std::path::PathBuf;

use clap::ValueEnum;
use queens::Options;
use queens::board::{self, Puzzle, Reading, Square};

use crate::cli::failure::{Failure, Outcome};
use crate::cli::input::text::Source;
use crate::cli::output::shell;
use crate::cli::terminal::Console;

/// The ids of those flags, for commands whose own conflict with them.
pub const IDS: [&str; 3] = ["given", "blocked", "given_file"];

/// What a board already has on it.
#[derive(clap::Args)]
pub struct PuzzleFlags {
    /// Only solutions with these queens, as row:column from 1 (1:3,5:2) or chess squares (b4,d5)
    #[arg(long, value_name = "SQUARES", allow_hyphen_values = true)]
    given: Vec<String>,

    /// Only solutions with no queen on these squares, written likewise
    #[arg(long, value_name = "SQUARES", allow_hyphen_values = true)]
    blocked: Vec<String>,

    /// Given queens and blocked squares from a file, or from stdin with -. N may be left out if the file states it
    #[arg(long, value_name = "FILE")]
    given_file: Option<PathBuf>,

    /// Read that file in this notation, with no guessing
    #[arg(long, value_enum, value_name = "NAME", requires = "given_file", ignore_case = true)]
    notation: Option<ReadingName>,
}

impl PuzzleFlags {
    /// Whether any is given.
    pub fn is_any(&self) -> bool {
        !self.given.is_empty() || !self.blocked.is_empty() || self.given_file.is_some()
    }

    /// `command`, with the `puzzle` spelt out if it came from a pipe, which cannot be read twice. `n` is the
    /// size that the command names.
    pub fn without_pipes(
        &self,
        command: shell::Command,
        puzzle: &Puzzle,
        n: Option<u32>,
    ) -> shell::Command {
        if self
            .given_file
            .iter()
            .all(|path| path.is_file() && !path.starts_with("/dev") && path.as_os_str() != "-")
        {
            return command;
        }
        let flags = ["--given", "--blocked", "--given-file", "--notation"];
        let bare = flags.iter().fold(command, |command, flag| command.replacing(flag, None));
        bare.and(n.is_none().then(|| puzzle.n().to_string()))
            .and(shell::squares([puzzle.given(), puzzle.blocked()]))
    }

    /// The puzzle on a board of size `n`, or of the size that the file states.
    pub fn read(&self, n: Option<u32>, console: Console) -> Outcome<Puzzle> {
        let base = match (&self.given_file, n) {
            (Some(path), _) => {
                let source = Source::new(Some(path));
                let mut reader =
                    board::check(source.open()?).reading(self.notation.map(Reading::from));
                let puzzle = reader.puzzle(n);
                source.note_passed_over(&reader.passed_over(), console);
                puzzle.map_err(|error| source.unusable(error))?
            }
            (None, Some(n)) => Puzzle::new(n, &[], &[])?,
            (None, None) => {
                return Err(Failure::Unusable(
                    "give the board's size <N>, or a --given-file that states it".to_owned(),
                ));
            }
        };
        let given = [base.given(), &squares("--given", &self.given, base.n())?].concat();
        let blocked = [base.blocked(), &squares("--blocked", &self.blocked, base.n())?].concat();
        let puzzle = Puzzle::new(base.n(), &given, &blocked)?;
        if let Some([a, b]) = puzzle.conflict() {
            console.note(format_args!("note: the given queens at {a} and {b} attack each other"));
        }
        if let Some(queen) =
            puzzle.given().iter().find(|queen| puzzle.blocked().binary_search(queen).is_ok())
        {
            console.note(format_args!("note: the given queen at {queen} is on a blocked square"));
        }
        Ok(puzzle)
    }
}

/// `options`, for counting the solutions of `puzzle`.
pub fn constrained(options: Options, puzzle: &Puzzle) -> Options {
    options.given(puzzle.given().iter().copied()).blocked(puzzle.blocked().iter().copied())
}

/// The squares that the `values` of a `flag` name, on a board of size `n`.
fn squares(flag: &str, values: &[String], n: u32) -> Outcome<Vec<Square>> {
    // Blanks may stand around a colon as well as between squares.
    let text = values.join(",").split(':').map(str::trim).collect::<Vec<_>>().join(":");
    let words = text
        .split(|c: char| c.is_whitespace() || ",;\u{feff}".contains(c))
        .filter(|word| !word.is_empty());
    let square = |word: &str| {
        let advice = "write row:column from 1, such as 1:3, or a chess square, such as b4";
        Square::parse(word, n).ok_or_else(|| {
            Failure::Unusable(format!(
                "{flag} {word:?} is not a square of the {n} x {n} board; {advice}"
            ))
        })
    };
    let squares: Vec<Square> = words.map(square).collect::<Outcome<_>>()?;
    if squares.is_empty() && !values.is_empty() {
        return Err(Failure::Unusable(format!("{flag} names no square")));
    }
    Ok(squares)
}

/// The values of `--notation`.
#[derive(Clone, Copy, ValueEnum)]
pub enum ReadingName {
    /// Each list is a board's columns: 2 4 1 3
    #[value(alias = "text", alias = "json")]
    Columns,
    /// The same after a label: 1 2 4 1 3
    Numbered,
    /// The same over several lines, up to a blank one
    Wrapped,
    /// Rows of symbols, or FEN
    #[value(alias = "fen")]
    Grid,
    /// Squares: b4, 1:2 or (1, 2)
    #[value(alias = "algebraic", alias = "pairs")]
    Squares,
    /// Rows and columns from 0: (0, 1)
    #[value(name = "pairs-from-0")]
    PairsFrom0,
    /// Rows and columns from 1: (1, 2)
    #[value(name = "pairs-from-1")]
    PairsFrom1,
}

impl From<ReadingName> for Reading {
    fn from(name: ReadingName) -> Self {
        match name {
            ReadingName::Columns => Reading::Columns,
            ReadingName::Numbered => Reading::Numbered,
            ReadingName::Wrapped => Reading::Wrapped,
            ReadingName::Grid => Reading::Grid,
            ReadingName::Squares => Reading::Squares,
            ReadingName::PairsFrom0 => Reading::PairsFrom0,
            ReadingName::PairsFrom1 => Reading::PairsFrom1,
        }
    }
}
