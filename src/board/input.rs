//! The calls that read text: boards to be checked, or board sizes.

use std::fmt;
use std::io::BufRead;
use std::str::FromStr;

use super::read::{Assembler, Lexer, unreadable, words};
use super::{Board, Checked};

/// The largest board that [`check`] reads. One of this size takes about 500 MB.
pub const MAX_CHECK_N: u32 = 100_000_000;

/// The most lines, and the most bytes, that may pass with no part of a board.
const MOST_IDLE: (u64, u64) = (1_000_000, 64 << 20);

/// Input that is not a board, or cannot be read at all.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {reason}")]
#[non_exhaustive]
pub struct ReadError {
    /// Where, from 1.
    pub line: u64,
    /// Why, in words.
    pub reason: String,
}

/// One way to read boards, which settles any doubt. Boards in other forms are passed over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Reading {
    /// Each list is a board's columns: 2 4 1 3
    #[cfg_attr(feature = "cli", value(alias = "text", alias = "json"))]
    Columns,
    /// Each list is a label and then the columns: 1 2 4 1 3
    Numbered,
    /// The columns go on over several lines, up to a blank one or to text
    Wrapped,
    /// Rows of symbols, or FEN
    #[cfg_attr(feature = "cli", value(alias = "fen"))]
    Grid,
    /// Squares: b4, 1:2 or (1, 2)
    #[cfg_attr(feature = "cli", value(alias = "algebraic", alias = "pairs"))]
    Squares,
    /// Rows and columns from 0: (0, 1)
    #[cfg_attr(feature = "cli", value(name = "pairs-from-0"))]
    PairsFrom0,
    /// Rows and columns from 1: (1, 2)
    #[cfg_attr(feature = "cli", value(name = "pairs-from-1"))]
    PairsFrom1,
}

/// The verdicts on the boards of some input. It ends after an error.
pub struct Checks<R> {
    input: R,
    lexer: Lexer,
    assembler: Assembler,
    error: Option<ReadError>,
    ended: bool,
    /// How much of any board has been read, and the lines and bytes when that last changed.
    progress: (u64, usize),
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
    Checks {
        input,
        lexer: Lexer::default(),
        assembler: Assembler::default(),
        error: None,
        ended: false,
        progress: (0, 0),
        idle_since: (0, 0),
    }
}

impl<R: BufRead> Checks<R> {
    /// Reads in this one way, if there is one.
    #[must_use]
    pub fn reading(mut self, reading: Option<Reading>) -> Self {
        self.assembler.out.reading = reading;
        self
    }

    /// The lines so far, from 1, that were taken for text around the boards: the first thousand.
    pub fn passed_over(&self) -> Vec<u64> {
        self.assembler.out.passed_over.iter().copied().collect()
    }

    fn step(&mut self) -> Result<(), ReadError> {
        let list = self.lexer.next_list(&mut self.input)?;
        self.ended = list.end == '\0';
        self.assembler.add(&list)?;
        let progress = self.assembler.progress();
        if progress != self.progress {
            (self.progress, self.idle_since) = (progress, (self.lexer.lines, self.lexer.bytes));
        }
        let (lines, bytes) =
            (self.lexer.lines - self.idle_since.0, self.lexer.bytes - self.idle_since.1);
        if lines > MOST_IDLE.0 || bytes > MOST_IDLE.1 {
            let why = format!(
                "there is no board within the limit of {} lines or {} MiB",
                MOST_IDLE.0,
                MOST_IDLE.1 >> 20
            );
            return unreadable(self.lexer.lines, why);
        }
        if self.ended && self.assembler.out.boards == 0 {
            return unreadable(self.lexer.lines.max(1), "there is no board in the input");
        }
        Ok(())
    }
}

impl<R: BufRead> Iterator for Checks<R> {
    type Item = Result<Checked, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.assembler.out.verdicts.is_empty() && !self.ended {
            self.error = self.step().err();
            self.ended |= self.error.is_some();
        }
        self.assembler.out.verdicts.pop_front().map(Ok).or_else(|| self.error.take().map(Err))
    }
}

/// Reads one board in any notation that [`check`] does. Its queens may attack each other.
impl FromStr for Board {
    type Err = ReadError;

    fn from_str(text: &str) -> Result<Self, ReadError> {
        let mut verdicts = check(text.as_bytes());
        let (first, second) = (verdicts.next().transpose()?, verdicts.next().transpose()?);
        let board = first.filter(|_| second.is_none()).and_then(|checked| {
            let has_each_row = checked.queens().map(|queen| queen.row).eq(0..checked.n);
            Board::new(checked.queens().map(|queen| queen.column).collect())
                .filter(|_| has_each_row)
        });
        board.map_or_else(|| unreadable(1, "this is not one board with a queen in each row"), Ok)
    }
}

impl<R> fmt::Debug for Checks<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Checks").finish_non_exhaustive()
    }
}

/// The words of `input`, each with its line, cut as those of boards are. No line is read before a
/// word of it is asked for. It is meant for board sizes, so `1,000` is an error, and is the last item.
pub fn read_words(
    mut input: impl BufRead,
) -> impl Iterator<Item = Result<(u64, String), ReadError>> {
    let (mut lexer, mut ended) = (Lexer::default(), false);
    let mut next_words = move || {
        let list = lexer.next_list(&mut input)?;
        let is_grouped = |word: &&str| {
            let groups: Vec<&str> = word.trim_matches(['"', ',']).split([',', '\u{a0}']).collect();
            groups.len() > 1
                && groups[0].len() <= 3
                && groups[1..].iter().all(|group| group.len() == 3 && !group.contains('"'))
        };
        if let Some(word) = list.text.split([' ', '\t', ';']).find(is_grouped) {
            let advice = "write it without commas, or put blanks between sizes";
            return unreadable(
                list.line,
                format!("{word:?} could be one size or several: {advice}"),
            );
        }
        Ok((
            words(&list.text).map(|word| Ok((list.line, word.to_owned()))).collect(),
            list.end == '\0',
        ))
    };
    let lists = std::iter::from_fn(move || {
        let words: Vec<_>;
        (words, ended) =
            (!ended).then(&mut next_words)?.unwrap_or_else(|error| (vec![Err(error)], true));
        Some(words)
    });
    lists.flatten()
}
