//! The flags that give queens and block squares.

use std::io;
use std::path::{Path, PathBuf};

use clap::ArgGroup;
use queens::Error;
use queens::board::{Marks, Puzzle, PuzzleFile, Reading, Square};

use crate::cli::failure::{Failure, Outcome};
use crate::cli::input::text::{self, Source};
use crate::cli::output::{shell, units};
use crate::cli::terminal::Console;

/// The ids of those flags, for commands whose own conflict with them.
pub const IDS: [&str; 4] = ["given", "blocked", "given_file", "blocked_file"];

/// What a board already has on it.
#[derive(clap::Args)]
#[command(group = ArgGroup::new("file").multiple(true))]
pub struct PuzzleFlags {
    /// Only solutions with these queens, as row:column from 1 (1:3,5:2) or chess squares (b4,d5)
    #[arg(long, value_name = "SQUARES", allow_hyphen_values = true)]
    given: Vec<String>,

    /// Only solutions with no queen on these squares, written likewise
    #[arg(long, value_name = "SQUARES", allow_hyphen_values = true)]
    blocked: Vec<String>,

    /// A puzzle from a file, or from stdin with -: JSON, CSPLib, ASP, pairs, columns or a grid. N may be left out if it states that
    #[arg(long, value_name = "FILE", group = "file")]
    given_file: Option<PathBuf>,

    /// Blocked squares from a file, or from stdin with -: pairs, or the marks of a grid
    #[arg(long, value_name = "FILE", group = "file")]
    blocked_file: Option<PathBuf>,

    /// Read those files in this notation
    #[arg(long, value_enum, value_name = "NAME", requires = "file", ignore_case = true)]
    notation: Option<Reading>,

    /// What a symbol other than Q and the empty square stands for, in the grid of --given-file
    #[arg(long, value_enum, value_name = "WHAT", requires = "given_file", ignore_case = true)]
    marks: Option<Marks>,
}

impl PuzzleFlags {
    /// Whether any is given.
    pub fn is_any(&self) -> bool {
        !self.given.is_empty() || !self.blocked.is_empty() || self.files().next().is_some()
    }

    /// Each file, and whether it has only blocked squares.
    fn files(&self) -> impl Iterator<Item = (&Path, bool)> {
        let files = [(&self.given_file, false), (&self.blocked_file, true)];
        files.into_iter().filter_map(|(path, is_blocked)| Some((path.as_deref()?, is_blocked)))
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
            .files()
            .all(|(path, _)| path.is_file() && !path.starts_with("/dev") && path.as_os_str() != "-")
        {
            return command;
        }
        let flags =
            ["--given", "--blocked", "--given-file", "--blocked-file", "--notation", "--marks"];
        let bare = flags.iter().fold(command, |command, flag| command.replacing(flag, None));
        bare.and(n.is_none().then(|| puzzle.n().to_string())).and(shell::squares(puzzle))
    }

    /// The puzzle on a board of size `n`, or of the size that the file states. If it passes `check`, stderr
    /// says how it was read.
    pub fn read(
        &self,
        n: Option<u32>,
        console: Console,
        check: impl Fn(&Puzzle) -> Result<(), Error>,
    ) -> Outcome<Puzzle> {
        if self.files().filter(|(path, _)| Source::new(Some(path)).path().is_none()).count() > 1 {
            return Err(Failure::Unusable("only one file can come from stdin".to_owned()));
        }
        let (mut n, mut given, mut blocked, mut forms) = (n, Vec::new(), Vec::new(), String::new());
        for (path, is_blocked) in self.files() {
            let (source, mut file) = (Source::new(Some(path)), PuzzleFile::default());
            (file.n, file.reading, file.is_blocked) = (n, self.notation, is_blocked);
            file.marks = self.marks.filter(|_| !is_blocked);
            let (part, form) = file.read(source.open()?).map_err(|error| source.unusable(error))?;
            n = Some(part.n());
            given.extend(part.given());
            blocked.extend(part.blocked());
            forms += &format!("; {} was read as {form}", source.name());
        }
        let n = n.ok_or_else(|| {
            Failure::Unusable(
                "give the board's size <N>, or a --given-file that states it".to_owned(),
            )
        })?;
        given.extend(squares("--given", &self.given, n)?);
        blocked.extend(squares("--blocked", &self.blocked, n)?);
        let puzzle = Puzzle::new(n, &given, &blocked)?;
        check(&puzzle)?;
        if self.is_any() {
            let (given, blocked) = (puzzle.given().len() as u64, puzzle.blocked().len() as u64);
            let (given, blocked) =
                (units::plural(given, "given queen"), units::plural(blocked, "blocked square"));
            console.note(format_args!("the puzzle has n = {n}, {given} and {blocked}{forms}"));
        }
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

/// The squares that the `values` of a `flag` name, on a board of size `n`.
fn squares(flag: &str, values: &[String], n: u32) -> Outcome<Vec<Square>> {
    // Blanks may stand around a colon as well as between squares.
    let text = io::read_to_string(text::decoded(values.join(",").as_bytes()))?;
    let text = text.split(':').map(str::trim).collect::<Vec<_>>().join(":");
    let words =
        text.split(|c: char| c.is_whitespace() || ",;".contains(c)).filter(|word| !word.is_empty());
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
