//! The form that has a symbol for each square: `.Q..`, `0 1 0 0`, `,Q,,` or FEN's `1Q2/3Q/Q3/2Q1`.

use super::lexer::{cells, number, tokens};
use crate::base::MAX_COMPLETION_N;

/// The symbols that are queens in any grid.
pub(super) const QUEENS: &str = "Qq♛♕👑";
/// The usual symbols for an empty square, the least ambiguous first.
pub(super) const BLANKS: &str = " .·□_-0";
/// The symbol of an empty cell.
pub(super) const EMPTY_CELL: char = ' ';

/// A row of a grid. It is run-length encoded, so a solution's grid takes memory linear in n.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Row {
    /// Each run's symbol and length.
    pub(super) runs: Vec<(char, u32)>,
}

impl FromIterator<char> for Row {
    fn from_iter<I: IntoIterator<Item = char>>(symbols: I) -> Self {
        let mut row = Self::default();
        for symbol in symbols {
            row.push(symbol, 1);
        }
        row
    }
}

impl Row {
    fn push(&mut self, symbol: char, count: u32) {
        match self.runs.last_mut() {
            Some((last, len)) if *last == symbol => *len += count,
            _ if count > 0 => self.runs.push((symbol, count)),
            _ => {}
        }
    }

    pub(super) fn width(&self) -> usize {
        self.runs.iter().map(|&(_, len)| len as usize).sum()
    }

    /// Returns the symbol of each run.
    pub(super) fn symbols(&self) -> impl Iterator<Item = char> {
        self.runs.iter().map(|&(symbol, _)| symbol)
    }

    pub(super) fn starts_with(&self, symbol: char) -> bool {
        self.symbols().next() == Some(symbol)
    }

    pub(super) fn has_any(&self, symbols: &str) -> bool {
        self.symbols().any(|symbol| symbols.contains(symbol))
    }

    /// Returns the column and the symbol of each square whose symbol `is_wanted`.
    pub(super) fn squares(&self, is_wanted: impl Fn(char) -> bool) -> Vec<(u32, char)> {
        let mut squares = Vec::new();
        let mut start = 0;
        for &(symbol, len) in &self.runs {
            if is_wanted(symbol) {
                squares.extend((start..start + len).map(|column| (column, symbol)));
            }
            start += len;
        }
        squares
    }

    /// Removes the empty cells at both ends, which a spreadsheet adds around a table.
    pub(super) fn trim(&mut self) {
        self.runs.pop_if(|(symbol, _)| *symbol == EMPTY_CELL);
        if self.starts_with(EMPTY_CELL) {
            self.runs.remove(0);
        }
    }
}

/// Parses the rows in one list, which is one row unless it is FEN or has a token for each row.
pub(super) fn parse(text: &str) -> Option<Vec<Row>> {
    if let Some(row) = cells(text).map(symbol).collect() {
        return Some(vec![row]);
    }
    if let Some(row) = tokens(text).map(symbol).collect() {
        return Some(vec![row]);
    }
    let tokens: Vec<&str> = tokens(text).collect();
    // FEN may have its other fields after the board.
    if let [board] | [board, "w" | "b" | "W" | "B", "-", "-", "0", "1"] = tokens[..]
        && let Some(rows) = parse_fen(board)
    {
        return Some(rows);
    }
    let is_square = tokens.iter().all(|token| token.chars().count() == tokens.len());
    let are_rows = (tokens.len() == 1 || is_square) && !text.contains(is_column_digit);
    are_rows.then(|| tokens.iter().map(|token| token.chars().collect()).collect())
}

/// Returns whether `c` is a digit from 2 to 9, which no grid has as a symbol.
pub(super) fn is_column_digit(c: char) -> bool {
    ('2'..='9').contains(&c)
}

/// Returns the symbol of a cell. Decimal numbers and Booleans are taken by their value.
fn symbol(cell: &str) -> Option<char> {
    match cell.parse() {
        Ok(symbol) => (!is_column_digit(symbol)).then_some(symbol),
        _ if cell.is_empty() => Some(EMPTY_CELL),
        _ if cell.eq_ignore_ascii_case("false") => Some('0'),
        _ if cell.eq_ignore_ascii_case("true") => Some('1'),
        // A run of digits such as `0001` is a whole row.
        _ if cell.contains(['.', 'e', 'E']) => char::from_digit(number(cell)?, 2),
        _ => None,
    }
}

/// Parses the board field of FEN, in which a number is a run of empty squares.
pub(super) fn parse_fen(board: &str) -> Option<Vec<Row>> {
    let parse_rank = |rank: &str| {
        let mut row = Row::default();
        for (index, gap) in rank.split(['Q', 'q']).enumerate() {
            let gap = if gap.is_empty() { 0 } else { gap.parse().ok()? };
            row.push('Q', u32::from(index > 0));
            row.push('.', Some(gap).filter(|&gap| gap <= MAX_COMPLETION_N)?);
        }
        (row.width() > 0).then_some(row)
    };
    let rows: Vec<Row> = board.split('/').map(parse_rank).collect::<Option<_>>()?;
    // Dates and fractions also consist of numbers and slashes.
    let is_board = board.contains(['Q', 'q']) || rows.iter().all(|row| row.width() == rows.len());
    (rows.len() > 1 && is_board).then_some(rows)
}

/// A fast path of [`parse`] for the rows that programs print: at least four evenly spaced squares,
/// of which one is a `Q` or a `1`. Returns `None` for any other text.
pub(super) fn parse_regular(text: &str) -> Option<Row> {
    let bytes = text.trim_matches(' ').as_bytes();
    let step = 1 + bytes.iter().skip(1).take_while(|byte| b" ,".contains(byte)).count();
    let at = memchr::memchr2(b'Q', b'1', bytes)?;
    let blank = *bytes.get(if at == 0 { step } else { 0 })?;
    let width = bytes.len().div_ceil(step);
    let is_usual = matches!((blank, bytes[at]), (b'.' | b'_' | b'-', b'Q') | (b'0', b'1'));
    let is_aligned = at.is_multiple_of(step) && (bytes.len() - 1).is_multiple_of(step);
    if !is_usual || !is_aligned || step > 3 || width < 4 {
        return None;
    }
    // With a blank in place of the queen, the text must repeat itself at each step.
    let mut blanks = bytes.to_vec();
    blanks[at] = blank;
    let mut row = Row::default();
    row.push(blank.into(), (at / step) as u32);
    row.push(bytes[at].into(), 1);
    row.push(blank.into(), (width - 1 - at / step) as u32);
    (blanks[step..] == blanks[..blanks.len() - step]).then_some(row)
}

/// Splits `text` into the digits at its left, which may be a row's label, and the rest.
pub(super) fn split_left_label(text: &str) -> (&str, &str) {
    let text = text.trim_matches(' ');
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let label = &text[..text.len() - rest.len()];
    (label, rest.strip_prefix([',', ';', '\t', ':']).filter(|_| !label.is_empty()).unwrap_or(rest))
}

/// Splits `text` into the digits at its right, which may be a row's label, and the rest.
pub(super) fn split_right_label(text: &str) -> (&str, &str) {
    let text = text.trim_matches(' ');
    let rest = text.trim_end_matches(|c: char| c.is_ascii_digit());
    let label = &text[rest.len()..];
    (label, rest.strip_suffix([',', ';', '\t']).filter(|_| !label.is_empty()).unwrap_or(rest))
}

#[test]
fn the_fast_path_agrees_with_the_general_parser() {
    for [blank, queen] in [[".", "Q"], ["_", "Q"], ["-", "Q"], ["0", "1"]] {
        for (n, at) in (4..20).flat_map(|n| (0..n).map(move |at| (n, at))) {
            let mut symbols = vec![blank; n];
            symbols[at] = queen;
            for text in ["", " ", ",", ", "].map(|gap| symbols.join(gap)) {
                assert_eq!(Some(vec![parse_regular(&text).unwrap()]), parse(&text), "{text}");
            }
        }
    }
}
