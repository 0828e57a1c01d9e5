//! What a list of words is.

use super::lexer::{List, shown};
use super::number::number;
use super::{ReadError, unreadable};
use crate::board::Square;

const QUEENS: &str = "QqXx*#1♛♕";
const BLANKS: &str = ".-_0Oo·□";

/// A row of a grid.
#[derive(Clone, Default)]
pub(super) struct Row {
    pub(super) width: u32,
    /// Its first two queens, which are enough to show that a board is invalid.
    pub(super) queens: Vec<u32>,
}

impl Row {
    pub(super) fn of(cells: impl Iterator<Item = bool>) -> Self {
        let mut row = Row::default();
        cells.for_each(|queen| row.push(queen));
        row
    }

    fn push(&mut self, queen: bool) {
        if queen && self.queens.len() < 2 {
            self.queens.push(self.width);
        }
        self.width = self.width.saturating_add(1);
    }
}

pub(super) enum Item {
    /// Columns, or a grid's row of 0 and 1.
    Numbers(Vec<u32>),
    /// A number on its own, with its digits: a size, a column, or a board or row without blanks.
    Lone(u32, Vec<u32>),
    /// One or more rows of a grid.
    Rows(Vec<Row>),
    /// A whole board, with a queen for each of its rows.
    Squares(Vec<Square>),
    /// A title, a label or a ruled line.
    Nothing,
    /// The start of a comment, which runs to the end of its line.
    Comment,
}

/// Reads a list. The `first` of the input may be a title.
pub(super) fn read(list: List, first: bool) -> Result<Item, ReadError> {
    let text = String::from_utf8_lossy(&list.text);
    let all: Vec<&str> = text.split_terminator(' ').collect();
    if list.is_label {
        return Ok(Item::Nothing);
    }
    if is_comment(&all) {
        return Ok(Item::Comment);
    }
    if !list.mixed {
        return Ok(numbers(list.numbers, &all));
    }
    // As in `Solution 3: 2 4 1 3`.
    let after_label =
        all.iter().rposition(|word| word.ends_with([':', '='])).map_or(0, |label| label + 1);
    let words = &all[after_label..];
    let is_heading =
        ["solution", "board"].contains(&all[0].to_lowercase().as_str()) && all.len() <= 2;
    let is_rule =
        matches!(all[..], [word] if word.len() > 2 && word.chars().all(|c| "+-=".contains(c)));
    if words.is_empty() || is_heading || is_rule {
        return Ok(Item::Nothing);
    }
    if let Some(values) = words.iter().map(|word| number(word.as_bytes())).collect() {
        return Ok(numbers(values, words));
    }
    if let Some(rows) = grid(words).or_else(|| fen(words[0])) {
        return Ok(Item::Rows(rows));
    }
    let n = words.len() as u32;
    if words.iter().all(|word| Square::parse(word, u32::MAX).is_some()) {
        let square = |word: &&str| match Square::parse(word, n)
            .filter(|square| square.row.max(square.column) < n)
        {
            Some(square) => Ok(square),
            None => unreadable(
                list.line,
                format!("{word} is off the {n} x {n} board that {n} queens make"),
            ),
        };
        return words.iter().map(square).collect::<Result<_, _>>().map(Item::Squares);
    }

    // A board with a slip in it is mostly numbers, and must not pass for a title.
    let has_name = all
        .iter()
        .any(|word| word.chars().filter(|c| c.is_alphabetic()).count() > 1 || word.contains('='));
    if first && has_name && 2 * list.numbers.len() <= all.len() {
        return Ok(Item::Nothing);
    }
    let is_strange = |word: &&&str| {
        number(word.as_bytes()).is_none()
            && Square::parse(word, n).is_none()
            && cells(word).is_none()
    };
    let strange = words
        .iter()
        .find(is_strange)
        .or(words.iter().find(|word| number(word.as_bytes()).is_none()));
    unreadable(
        list.line,
        format!(
            "{} is not a column, a square or a row of a grid",
            shown(strange.unwrap_or(&words[0]).as_bytes())
        ),
    )
}

/// `#` may also be a queen in a grid, or start a spreadsheet's error, as in `#N/A` and `#REF!`.
fn is_comment(words: &[&str]) -> bool {
    let first = words[0];
    let is_error = first == "#N/A" || first.ends_with(['!', '?']);
    let is_grid = grid(words).is_some() && words.iter().any(|word| word.chars().any(|c| c != '#'));
    first.starts_with("//") || (first.starts_with('#') && !is_error && !is_grid)
}

fn numbers(values: Vec<u32>, words: &[&str]) -> Item {
    let is_bits = |word: &&str| {
        word.len() == values.len() && word.bytes().all(|byte| matches!(byte, b'0' | b'1'))
    };
    match values[..] {
        [value] => {
            // With an exponent, the first digits are not all of them.
            let digits = words[0].chars().map_while(|digit| digit.to_digit(10));
            Item::Lone(
                value,
                if words[0].contains(['e', 'E']) { Vec::new() } else { digits.collect() },
            )
        }
        _ if words.iter().all(is_bits) => {
            Item::Rows(words.iter().filter_map(|word| cells(word)).collect())
        }
        _ => Item::Numbers(values),
    }
}

/// A word with a character for each square.
fn cells(word: &str) -> Option<Row> {
    word.chars()
        .all(|c| QUEENS.contains(c) || BLANKS.contains(c))
        .then(|| Row::of(word.chars().map(|c| QUEENS.contains(c))))
}

/// One row with blanks between its squares, or rows that are each a word.
fn grid(words: &[&str]) -> Option<Vec<Row>> {
    if words.iter().all(|word| word.chars().count() == 1) {
        return cells(&words.concat()).map(|row| vec![row]);
    }
    words.iter().map(|word| cells(word)).collect()
}

/// The board field of FEN. The other fields, in later words, say nothing about queens.
fn fen(word: &str) -> Option<Vec<Row>> {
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
