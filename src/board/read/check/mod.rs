//! Checking a stream of boards. [`chatter`] classifies each list of the input, [`assemble`] joins
//! lists into boards, and [`judge`] gives the verdicts.

mod assemble;
mod chatter;
mod judge;
#[cfg(test)]
mod tests;

use std::fmt;
use std::io::BufRead;
use std::str::FromStr;

use self::assemble::Assembler;
pub use self::assemble::MAX_CHECK_N;
use super::lexer::{End, Lexer, List, Outcome, ReadError, tokens};
use super::reading::Reading;
use crate::board::{Board, Checked};

/// The most consecutive lines with no part of a board.
const MAX_IDLE_LINES: u64 = 1_000_000;
/// The most consecutive MiB with no part of a board.
const MAX_IDLE_MIB: u64 = 64;

/// An iterator over the verdicts on the boards of some input. It ends after an error.
pub struct Checks<R> {
    lexer: Lexer<R>,
    assembler: Assembler,
    /// The lexer's counts of lines and bytes when a board last grew or ended.
    idle_since: (u64, u64),
}

/// Checks each board in `input`, in linear time. Input with no board at all is an error.
///
/// ```
/// use queens::board::{Flaw, Square, check};
///
/// let verdicts: Vec<_> = check("[1, 3, 0, 2]\n.Q\nQ.\n".as_bytes()).collect::<Result<_, _>>()?;
/// assert_eq!(verdicts[0].verdict.as_ref().unwrap().to_string(), "2 4 1 3");
/// assert_eq!(verdicts[1].verdict, Err(Flaw::Attack([Square::new(0, 1), Square::new(1, 0)])));
/// # Ok::<(), queens::board::ReadError>(())
/// ```
pub fn check<R: BufRead>(input: R) -> Checks<R> {
    let lexer = Lexer::new(input, Some(chatter::filter_line));
    Checks { lexer, assembler: Assembler::default(), idle_since: (0, 0) }
}

impl<R: BufRead> Checks<R> {
    /// Sets the one way in which boards are read. With `None`, each board's notation is guessed.
    #[must_use]
    pub fn reading(mut self, reading: Option<Reading>) -> Self {
        self.assembler.judge.reading = reading;
        self
    }

    /// Returns the numbers, from 1, of the first thousand lines that were skipped as other text.
    pub fn passed_over(&self) -> Vec<u64> {
        self.assembler.judge.skipped.iter().copied().collect()
    }

    fn add(&mut self, list: List) -> Outcome<()> {
        let progress = self.assembler.progress();
        self.assembler.add(&list)?;
        let Lexer { lines, bytes, .. } = self.lexer;
        if self.assembler.progress() != progress {
            self.idle_since = (lines, bytes);
        }
        let (last_line, last_byte) = self.idle_since;
        if lines - last_line > MAX_IDLE_LINES || bytes - last_byte > MAX_IDLE_MIB << 20 {
            bail!(
                lines,
                "there is no board within the limit of {MAX_IDLE_LINES} lines or {MAX_IDLE_MIB} MiB"
            );
        } else if list.end == End::Input && self.assembler.judge.boards == 0 {
            bail!(lines.max(1), "there is no board in the input");
        }
        Ok(())
    }
}

impl<R: BufRead> Iterator for Checks<R> {
    type Item = Result<Checked, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.assembler.judge.verdicts.is_empty() {
            if let Err(error) = self.lexer.next()?.and_then(|list| self.add(list)) {
                self.assembler.judge.verdicts.push_back(Err(error));
                self.lexer.has_ended = true;
            }
        }
        self.assembler.judge.verdicts.pop_front()
    }
}

impl<R> fmt::Debug for Checks<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Checks").finish_non_exhaustive()
    }
}

/// Reads one board in any notation that [`check`] reads. Its queens may attack each other.
impl FromStr for Board {
    type Err = ReadError;

    fn from_str(text: &str) -> Result<Self, ReadError> {
        if let [checked] = &check(text.as_bytes()).take(2).collect::<Outcome<Vec<_>>>()?[..]
            && checked.queens().map(|queen| queen.row).eq(0..checked.n)
        {
            return Ok(Board { columns: checked.queens().map(|queen| queen.column).collect() });
        }
        bail!(1, "this is not one board with a queen in each row")
    }
}

/// Returns the tokens of `input`, cut as [`check`] cuts them, each with its line. A line is not read
/// until one of its tokens is needed. The tokens are meant to be board sizes, so an ambiguous one such
/// as `1,000` is an error. The iterator ends after an error.
pub fn read_words(input: impl BufRead) -> impl Iterator<Item = Result<(u64, String), ReadError>> {
    let mut lexer = Lexer::new(input, Some(chatter::filter_line));
    let lists = std::iter::from_fn(move || {
        let list = lexer.next()?.and_then(refuse_grouped_digits);
        lexer.has_ended |= list.is_err();
        Some(list)
    });
    lists.flat_map(|list| match list {
        Ok(list) => tokens(&list.text).map(|token| Ok((list.line, token.to_owned()))).collect(),
        Err(error) => vec![Err(error)],
    })
}

/// Fails if `list` may have a number whose digits are grouped in threes.
fn refuse_grouped_digits(list: List) -> Outcome<List> {
    for field in list.text.split([' ', '\t', '\n', ';']) {
        let groups: Vec<&str> = field.trim_matches(['"', ',']).split([',', '\u{a0}']).collect();
        let is_group = |group: &&str| group.len() == 3 && !group.contains('"');
        if groups.len() > 1 && groups[0].len() <= 3 && groups[1..].iter().all(is_group) {
            bail!(
                list.line,
                "{field:?} could be one size or several: write it without commas, or put blanks between sizes"
            );
        }
    }
    Ok(list)
}
