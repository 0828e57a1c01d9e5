//! The rows of a board that is drawn, or written in FEN.

use super::lexer::Layout;
use super::number::number;

const QUEENS: &str = "Qq♛♕";
/// Queens in a row that has none of the above, and otherwise dark or attacked squares.
const MARKS: &str = "Xx*#1";
const BLANKS: &str = ".-_0Oo·□";

/// A row of a grid.
#[derive(Clone, Default)]
pub(super) struct Row {
    pub(super) width: u32,
    /// Its first two queens, which are enough to show that a board is invalid.
    pub(super) queens: Vec<u32>,
}

impl Row {
    pub(super) fn of(squares: impl Iterator<Item = bool>) -> Self {
        let mut row = Row::default();
        squares.for_each(|queen| row.push(queen));
        row
    }

    fn push(&mut self, queen: bool) {
        if queen && self.queens.len() < 2 {
            self.queens.push(self.width);
        }
        self.width = self.width.saturating_add(1);
    }
}

/// Whether a word is one queen and nothing else.
pub(super) fn is_queen(word: &str) -> bool {
    row(word).is_some_and(|row| (row.width, row.queens.len()) == (1, 1))
}

/// A word with a character for each square.
pub(super) fn row(word: &str) -> Option<Row> {
    let queens = if word.contains(|c| QUEENS.contains(c)) { QUEENS } else { MARKS };
    let is_square = |c: char| [QUEENS, MARKS, BLANKS].iter().any(|kind| kind.contains(c));
    // A 1 beside a Q is the row's number.
    (word.chars().all(is_square) && (queens == MARKS || !word.contains('1')))
        .then(|| Row::of(word.chars().map(|c| queens.contains(c))))
}

/// One row with blanks between its squares, or rows that are each a word.
pub(super) fn rows(words: &[&str]) -> Option<Vec<Row>> {
    if words.iter().all(|word| word.chars().count() == 1) {
        return row(&words.concat()).map(|row| vec![row]);
    }
    let truth = |word: &&str| word.to_ascii_lowercase().parse::<bool>().ok();
    match words.iter().map(truth).collect::<Option<Vec<bool>>>() {
        Some(squares) => Some(vec![Row::of(squares.into_iter())]),
        None => words.iter().map(|word| row(word)).collect(),
    }
}

/// A row of a table that has only its queens, with the other cells empty.
pub(super) fn sparse_row(words: &[&str], layout: &Layout) -> Option<Row> {
    let border = u32::from(layout.ruled);
    let width = layout.separators.saturating_add(1).checked_sub(2 * border)?;
    let queens: Vec<u32> =
        layout.cells.iter().take(words.len()).map(|cell| cell - border).collect();
    // Among numbers, one separator may be a stray comma, and three are likelier a wrong board.
    let is_numbers = words[0] == "1" && (width < 3 || words.len() > 2);
    let is_row = words.len() < width as usize && !is_numbers;
    (is_row
        && words.iter().all(|word| is_queen(word))
        && queens.is_sorted_by(|a, b| a < b)
        && queens.iter().all(|&column| column < width))
    .then_some(Row { width, queens })
}

/// The board field of FEN. The other fields, in later words, say nothing about queens.
pub(super) fn fen(word: &str) -> Option<Vec<Row>> {
    let rank = |rank: &str| {
        let mut row = Row::default();
        for (queens_before, gap) in rank.split(['Q', 'q']).enumerate() {
            if queens_before > 0 {
                row.push(true);
            }
            row.width =
                row.width.saturating_add(if gap.is_empty() { 0 } else { number(gap.as_bytes())? });
        }
        (row.width > 0).then_some(row)
    };
    (word.contains('/') && word.contains(['Q', 'q']))
        .then(|| word.split('/').map(rank).collect())?
}
