//! Reading a puzzle. Every word of it can change the answer, so each form has a grammar, and what no
//! grammar understands in full is refused. `docs/boards.md` states the forms.

mod asp;
mod columns;
mod essence;
mod grid;
mod json;
mod squares;
#[cfg(test)]
mod tests;
mod tokens;

use std::io::Read;

use super::read::{plain_character, text_of, unreadable};
use super::{Puzzle, ReadError, Reading, Square};
use crate::base::MAX_COMPLETION_N;

/// The longest file, which has room for the spaced grid of the largest board.
const MOST_BYTES: u64 = 256 << 20;
/// The most squares that a file may name.
const MOST_SQUARES: usize = 20_000_000;
const ANY_FORM: &str = r#"a form that works is {"n": 8, "given": [[1, 1]], "blocked": [[2, 5]]}"#;

type Outcome<T> = Result<T, ReadError>;
/// A line that is not blank, with its number from 1.
type Line<'a> = (u64, &'a str);

/// What a symbol in a grid stands for, if it is neither a queen nor the empty square.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Marks {
    /// Given queens.
    Queens,
    /// Blocked squares.
    Blocked,
    /// Empty squares.
    Empty,
}

/// What is known of a puzzle's file before it is read.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct PuzzleFile {
    /// The board's size. Without it, the file must state that.
    pub n: Option<u32>,
    /// Settles a doubt between forms, or on where pairs count from.
    pub reading: Option<Reading>,
    /// Without it, a grid that has marks is refused.
    pub marks: Option<Marks>,
    /// Whether the file has only blocked squares, so that its pairs and marks are those.
    pub is_blocked: bool,
}

/// What a grammar has found.
#[derive(Default)]
struct Found {
    /// The name of the form.
    form: &'static str,
    /// The size, and the line that states it.
    size: Option<(u64, u32)>,
    given: Vec<Written>,
    blocked: Vec<Written>,
    origin: Origin,
}

/// A square as a file writes it.
#[derive(Clone, Copy)]
struct Written {
    line: u64,
    row: u32,
    column: u32,
}

/// The number of the first row and column.
#[derive(Clone, Copy, Default, PartialEq)]
enum Origin {
    /// The form settles it.
    Always(u32),
    /// 1, unless there is a 0.
    UsuallyOne,
    /// 0 if there is a 0, and 1 if there is an n.
    #[default]
    Unknown,
    /// Rows are ranks from the bottom, and both count from 1.
    Chess,
}

impl PuzzleFile {
    /// Reads all of `input`, which is UTF-8, as one puzzle. It also gives the name of its form.
    ///
    /// ```
    /// let text = "board(5). block(1,1..2). queen(2,4).";
    /// let (puzzle, form) = queens::board::PuzzleFile::default().read(text.as_bytes())?;
    /// assert_eq!((puzzle.n(), puzzle.given().len(), puzzle.blocked().len(), form), (5, 1, 2, "ASP facts"));
    /// # Ok::<(), queens::board::ReadError>(())
    /// ```
    ///
    /// # Errors
    /// If any of it is not understood, or it could be read in two ways.
    pub fn read(&self, input: impl Read) -> Result<(Puzzle, &'static str), ReadError> {
        let mut bytes = Vec::new();
        input
            .take(MOST_BYTES + 1)
            .read_to_end(&mut bytes)
            .or_else(|error| unreadable(1, error.to_string()))?;
        let text = text_of(&bytes, 1)?;
        if bytes.len() as u64 > MOST_BYTES {
            return unreadable(
                1,
                format!("a puzzle's file may have at most {} MiB", MOST_BYTES >> 20),
            );
        }
        let text: String = text
            .replace("\r\n", "\n")
            .replace('\u{a0}', " ")
            .chars()
            .filter_map(plain_character)
            .collect();
        let found =
            match json::read(&text).or_else(|| essence::read(&text)).or_else(|| asp::read(&text)) {
                Some(found) => return self.place(found?),
                None => self.read_plain(&text)?,
            };
        let (mut puzzles, errors): (Vec<_>, Vec<_>) =
            found.into_iter().map(|found| self.place(found?)).partition(Result::is_ok);
        puzzles.dedup_by(|a, b| a.as_ref().ok().map(|a| &a.0) == b.as_ref().ok().map(|b| &b.0));
        if let [Ok((_, first)), Ok((_, second)), ..] = puzzles[..] {
            return unreadable(
                1,
                format!("this could be {first} or {second}: --notation settles it"),
            );
        }
        puzzles.into_iter().chain(errors).next().expect("a form has been found")
    }

    /// What each of the plain forms that `text` has the shape of makes of it. There is at least one.
    fn read_plain(&self, text: &str) -> Outcome<Vec<Outcome<Found>>> {
        let lines: Vec<Line<'_>> = (1..)
            .zip(text.lines())
            .filter(|(_, line)| !line.trim_matches(' ').is_empty())
            .collect();
        let Some((&(line, first), rest)) = lines.split_first() else {
            return unreadable(1, format!("there is no puzzle in it: {ANY_FORM}"));
        };
        let forms = |lines: &[Line<'_>]| {
            let is_wanted =
                |forms: &[Reading]| self.reading.is_none_or(|reading| forms.contains(&reading));
            let mut found = Vec::from_iter(columns::refuse_empty_cells(lines));
            let is_list = found.is_empty();
            if is_list && is_wanted(&[Reading::Squares, Reading::PairsFrom0, Reading::PairsFrom1]) {
                found.extend(squares::read(lines, self));
            }
            if is_wanted(&[Reading::Grid]) {
                found.extend(grid::read(lines, self));
            }
            if is_list
                && is_wanted(&[Reading::Columns, Reading::Wrapped, Reading::Numbered])
                && !self.is_blocked
            {
                found.extend(columns::read(lines, self));
            }
            found
        };
        let mut found = Vec::new();
        match stated_size(first) {
            Some((n, is_named))
                if rest.is_empty()
                    && (is_named || n < 1000 && columns::refuse_empty_cells(&lines).is_none()) =>
            {
                return Ok(vec![Ok(Found {
                    form: "a size alone",
                    size: Some((line, n)),
                    ..Found::default()
                })]);
            }
            Some((n, _)) if !rest.is_empty() => {
                found.extend(forms(rest).into_iter().map(|found| {
                    found.and_then(|mut found| found.state_size(line, n).map(|()| found))
                }));
            }
            _ => {}
        }
        found.extend(forms(&lines));
        if !found.is_empty() {
            return Ok(found);
        }
        let lines = if stated_size(first).is_some() && !rest.is_empty() { rest } else { &lines };
        let is_known = |word: &str| {
            word.chars().count() == 1 && !"#%$".contains(word) || squares::is_square_or_number(word)
        };
        let mut words = lines
            .iter()
            .flat_map(|&(line, text)| squares::words(text).map(move |word| (line, word)));
        match words.find(|(_, word)| !is_known(word)) {
            Some((line, word)) => unreadable(
                line,
                format!(
                    "{:.42} is not understood, and could change the puzzle: {ANY_FORM}",
                    format!("{word:?}")
                ),
            ),
            None => unreadable(
                lines[0].0,
                format!(
                    "this is not one list of pairs, list of columns or square grid: {ANY_FORM}"
                ),
            ),
        }
    }

    /// Puts what was `found` on a board.
    fn place(&self, mut found: Found) -> Outcome<(Puzzle, &'static str)> {
        let written = || found.given.iter().chain(&found.blocked);
        let first_line = written().next().map_or(1, |square| square.line);
        let n = match (found.size, self.n) {
            (Some((line, n)), _) if n > MAX_COMPLETION_N => {
                return unreadable(
                    line,
                    format!("n = {n} is too large: the limit is {MAX_COMPLETION_N}"),
                );
            }
            (Some((line, n)), Some(asked)) if n != asked => {
                return unreadable(line, format!("this board's size is {n}, not {asked}"));
            }
            (Some((_, n)), _) | (None, Some(n)) => n,
            // Only a whole solution shows its own size.
            (None, None) => {
                let whole = Self { n: Some(found.given.len() as u32), ..*self }.place(found).ok();
                let whole = whole.filter(|(puzzle, _)| {
                    puzzle.n() > 0 && puzzle.free_rows() == 0 && puzzle.conflict().is_none()
                });
                return whole.map_or_else(
                    || unreadable(first_line, "the board's size is not stated: give N"),
                    Ok,
                );
            }
        };
        let has =
            |number: u32| written().any(|square| square.row == number || square.column == number);
        let asked = [Reading::PairsFrom0, Reading::PairsFrom1]
            .iter()
            .position(|&reading| self.reading == Some(reading))
            .map(|at| at as u32);
        let first = match (found.origin, asked) {
            (Origin::Always(first), Some(asked)) if first != asked => {
                return unreadable(
                    first_line,
                    format!("{} counts from {first}: leave out --notation", found.form),
                );
            }
            (Origin::Chess, _) => 1,
            (Origin::Always(first), _) | (_, Some(first)) => first,
            _ if has(0) => 0,
            (origin, None)
                if origin == Origin::UsuallyOne || has(n) || written().next().is_none() =>
            {
                1
            }
            _ => {
                return unreadable(
                    first_line,
                    "these may count from 0 or from 1: --notation pairs-from-0 or pairs-from-1 settles it",
                );
            }
        };
        if self.is_blocked && !found.given.is_empty() {
            return unreadable(
                found.given[0].line,
                "this is a queen, in a file of blocked squares: read it with --given-file",
            );
        }
        let place = |Written { line, row, column }: Written| {
            let top_down = if found.origin == Origin::Chess {
                n.wrapping_sub(row)
            } else {
                row.wrapping_sub(first)
            };
            let square = Some(Square::new(top_down, column.wrapping_sub(first)))
                .filter(|square| square.is_within(n));
            square.map_or_else(
                || {
                    unreadable(
                        line,
                        format!(
                            "({row}, {column}) is off the {n} x {n} board, counting from {first}"
                        ),
                    )
                },
                Ok,
            )
        };
        let [given, blocked] = [&mut found.given, &mut found.blocked]
            .map(|all| all.drain(..).map(place).collect::<Outcome<Vec<_>>>());
        Puzzle::new(n, &given?, &blocked?)
            .map(|puzzle| (puzzle, found.form))
            .or_else(|error| unreadable(first_line, error.to_string()))
    }
}

/// The size that `line` is, as `8` or `n = 8`, and whether it has that name.
fn stated_size(line: &str) -> Option<(u32, bool)> {
    let line = line.trim().trim_end_matches([',', ';', '\t']).trim_matches('"');
    let named =
        line.strip_prefix(['n', 'N']).and_then(|rest| rest.trim_start().strip_prefix(['=', ':']));
    let digits = named.unwrap_or(line).trim();
    let is_plain = digits.bytes().all(|byte| byte.is_ascii_digit())
        && (digits.len() == 1 || !digits.starts_with('0'));
    Some((digits.parse().ok().filter(|_| is_plain)?, named.is_some()))
}

impl Found {
    fn new(form: &'static str, origin: Origin) -> Self {
        Self { form, origin, ..Self::default() }
    }

    fn state_size(&mut self, line: u64, n: u32) -> Outcome<()> {
        match self.size.replace((line, n)) {
            Some((_, size)) if size != n => {
                unreadable(line, format!("the board's size is both {size} and {n}"))
            }
            _ => Ok(()),
        }
    }

    fn add(&mut self, is_blocked: bool, square: Written) -> Outcome<()> {
        if self.given.len() + self.blocked.len() == MOST_SQUARES {
            return unreadable(
                square.line,
                format!("a puzzle may name at most {MOST_SQUARES} squares"),
            );
        }
        if is_blocked { &mut self.blocked } else { &mut self.given }.push(square);
        Ok(())
    }
}
