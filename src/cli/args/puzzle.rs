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

/// The clap ids of the flags that describe a puzzle, for other flags to conflict with.
pub const IDS: [&str; 4] = ["given", "blocked", "given_file", "blocked_file"];

/// The flags that describe a puzzle.
#[derive(clap::Args)]
#[command(group = ArgGroup::new("file").multiple(true))]
pub struct PuzzleFlags {
    /// Require a queen on each of these squares. Write them as row:column, counting from 1
    /// (1:3,5:2), or as in chess (b4,d5)
    #[arg(long, value_name = "SQUARES", allow_hyphen_values = true)]
    given: Vec<String>,

    /// Allow no queen on these squares, which are written as for --given
    #[arg(long, value_name = "SQUARES", allow_hyphen_values = true)]
    blocked: Vec<String>,

    /// Read a puzzle from this file, or from stdin if it is -. The puzzle may be JSON, CSPLib, ASP,
    /// pairs, columns or a grid. N may be left out if the file states the size
    #[arg(long, value_name = "FILE", group = "file")]
    given_file: Option<PathBuf>,

    /// Read blocked squares from this file, or from stdin if it is -. They may be pairs, or the
    /// marks of a grid
    #[arg(long, value_name = "FILE", group = "file")]
    blocked_file: Option<PathBuf>,

    /// Read --given-file and --blocked-file in this notation
    #[arg(long, value_enum, value_name = "NAME", requires = "file", ignore_case = true)]
    notation: Option<Reading>,

    /// Read any symbol other than Q and the empty square, in the grid of --given-file, as this
    #[arg(long, value_enum, value_name = "WHAT", requires = "given_file", ignore_case = true)]
    marks: Option<Marks>,
}

impl PuzzleFlags {
    /// Returns whether any queen, blocked square or file is given.
    pub fn is_any(&self) -> bool {
        !self.given.is_empty() || !self.blocked.is_empty() || self.files().next().is_some()
    }

    /// Returns each file, and whether it has only blocked squares.
    fn files(&self) -> impl Iterator<Item = (&Path, bool)> {
        let files = [(&self.given_file, false), (&self.blocked_file, true)];
        files.into_iter().filter_map(|(path, is_blocked)| Some((path.as_deref()?, is_blocked)))
    }

    /// Rewrites `command` to spell out `puzzle` if that came from a pipe, which cannot be read twice.
    /// `n` is the size that the command names, if any.
    pub fn without_pipes(
        &self,
        command: shell::Command,
        puzzle: &Puzzle,
        n: Option<u32>,
    ) -> shell::Command {
        let is_file =
            |path: &Path| path.is_file() && !path.starts_with("/dev") && path.as_os_str() != "-";
        if self.files().all(|(path, _)| is_file(path)) {
            return command;
        }
        let flags =
            ["--given", "--blocked", "--given-file", "--blocked-file", "--notation", "--marks"];
        let bare = flags.iter().fold(command, |command, flag| command.replacing(flag, None));
        bare.and(n.is_none().then(|| puzzle.n().to_string())).and(shell::squares(puzzle))
    }

    /// Reads the puzzle of size `n`, or of the size that a file states. If the puzzle passes `check`,
    /// stderr says how it was read.
    pub fn read(
        &self,
        mut n: Option<u32>,
        console: Console,
        check: impl Fn(&Puzzle) -> Result<(), Error>,
    ) -> Outcome<Puzzle> {
        if self.files().filter(|(path, _)| Source::new(Some(path)).path().is_none()).count() > 1 {
            return Err(Failure::Unusable("only one file can come from stdin".to_owned()));
        }
        let mut given = Vec::new();
        let mut blocked = Vec::new();
        let mut forms = String::new();
        for (path, is_blocked) in self.files() {
            let source = Source::new(Some(path));
            let mut file = PuzzleFile::default();
            file.n = n;
            file.reading = self.notation;
            file.is_blocked = is_blocked;
            file.marks = self.marks.filter(|_| !is_blocked);
            let (part, form) = file.read(source.open()?).map_err(|error| source.unusable(error))?;
            n = Some(part.n());
            given.extend(part.given());
            blocked.extend(part.blocked());
            forms += &format!("; {} was read as {form}", source.name());
        }
        let advice = "give the board's size <N>, or a --given-file that states it";
        let n = n.ok_or_else(|| Failure::Unusable(advice.to_owned()))?;
        given.extend(squares("--given", &self.given, n)?);
        blocked.extend(squares("--blocked", &self.blocked, n)?);
        let puzzle = Puzzle::new(n, &given, &blocked)?;
        check(&puzzle)?;
        if self.is_any() {
            let given = units::plural(puzzle.given().len() as u64, "given queen");
            let blocked = units::plural(puzzle.blocked().len() as u64, "blocked square");
            console.note(format_args!("the puzzle has n = {n}, {given} and {blocked}{forms}"));
        }
        if let Some([a, b]) = puzzle.conflict() {
            console.note(format_args!("note: the given queens at {a} and {b} attack each other"));
        }
        let is_blocked = |queen: &&Square| puzzle.blocked().binary_search(queen).is_ok();
        if let Some(queen) = puzzle.given().iter().find(is_blocked) {
            console.note(format_args!("note: the given queen at {queen} is on a blocked square"));
        }
        Ok(puzzle)
    }
}

/// Parses the squares that the `values` of a `flag` name, on a board of size `n`.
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
