//! A square grid, or FEN. It has queens, one symbol for an empty square, and at most one other, the *mark*.

use std::collections::BTreeSet;

use super::squares::lists;
use super::{
    Found, Line, MAX_COMPLETION_N, Marks, Origin, Outcome, PuzzleFile, Written, unreadable,
};
use crate::board::read::number;

const QUEENS: &str = "Qq♛♕";
/// The first of these that a grid has is its empty square. A space stands for an empty cell.
const BLANKS: &str = " .·□_-0";

/// A line, with one character for each square.
type Row = (u64, String);

/// `None` unless `lines` have the shape of a grid.
pub(super) fn read(lines: &[Line<'_>], file: &PuzzleFile) -> Option<Outcome<Found>> {
    let rows = unpadded(fen(lines).or_else(|| bracketed(lines)).or_else(|| drawn(lines))?);
    let n = rows.len();
    if rows.iter().any(|(_, row)| row.contains(|c| ('2'..='9').contains(&c)))
        || n == 1 && !QUEENS.contains(&rows[0].1) && rows[0].1 != "."
    {
        return None;
    }
    if let Some((line, row)) = rows.iter().find(|(_, row)| row.chars().count() != n) {
        let is_drawn =
            |(_, row): &Row| row.chars().all(|c| !c.is_alphanumeric() || "QqXx01".contains(c));
        let why =
            format!("this row has {} squares, but the grid has {n} rows", row.chars().count());
        return rows.iter().all(is_drawn).then(|| unreadable(*line, why));
    }
    Some(place(&rows, file))
}

/// Without the empty cells that a spreadsheet leaves around a grid, if they cannot be squares of it.
fn unpadded(rows: Vec<Row>) -> Vec<Row> {
    let is_square = |rows: &[Row]| rows.iter().all(|(_, row)| row.chars().count() == rows.len());
    let trimmed = rows.iter().map(|(line, row)| (*line, row.trim_end().to_owned()));
    let trimmed: Vec<Row> = trimmed.filter(|(_, row)| !row.is_empty()).collect();
    let has = |symbols: &[char]| trimmed.iter().any(|(_, row)| row.contains(symbols));
    let is_padded = !is_square(&rows) && is_square(&trimmed) && has(&['.', '0']) && !has(&[' ']);
    if is_padded { trimmed } else { rows }
}

fn place(rows: &[Row], file: &PuzzleFile) -> Outcome<Found> {
    let blank = BLANKS.chars().find(|&blank| rows.iter().any(|(_, row)| row.contains(blank)));
    let mut found = Found {
        size: Some((rows[0].0, rows.len() as u32)),
        ..Found::new("a grid", Origin::Always(0))
    };
    let (meaning, mut marks) =
        (file.marks.or(file.is_blocked.then_some(Marks::Blocked)), BTreeSet::new());
    for (row, &(line, ref squares)) in (0..).zip(rows) {
        for (column, symbol) in
            (0..).zip(squares.chars()).filter(|&(_, symbol)| Some(symbol) != blank)
        {
            let is_queen = QUEENS.contains(symbol);
            marks.extend((!is_queen).then(|| symbol.to_ascii_lowercase()));
            let is_blocked = match meaning {
                _ if is_queen => false,
                _ if marks.len() > 1 => {
                    return unreadable(
                        line,
                        format!(
                            "the grid has the marks {marks:?}: it may have Q, . for an empty square, and one other"
                        ),
                    );
                }
                Some(Marks::Empty) => continue,
                Some(meaning) => meaning == Marks::Blocked,
                None => {
                    let why = format!(
                        "{symbol:?} may be a queen or a blocked square: --marks queens, blocked or empty settles it"
                    );
                    return unreadable(line, why);
                }
            };
            found.add(is_blocked, Written { line, row, column })?;
        }
    }
    Ok(found)
}

/// The rows of `1Q2/3Q/Q3/2Q1`, after which FEN may have its other fields.
fn fen(lines: &[Line<'_>]) -> Option<Vec<Row>> {
    let [(line, text)] = lines else { return None };
    let (board, fields) = text.trim().split_once(' ').unwrap_or((text.trim(), ""));
    let is_fen =
        board.contains('/') && board.chars().all(|c| c.is_ascii_digit() || "Qq/".contains(c));
    (is_fen && ["", "w - - 0 1", "b - - 0 1"].contains(&fields.to_lowercase().as_str()))
        .then_some(())?;
    let rows = board.split('/').count();
    let row = |rank: &str| {
        let gap = |gap: &str| {
            if gap.is_empty() {
                Some(0)
            } else {
                gap.parse::<usize>().ok().filter(|&gap| gap <= rows)
            }
        };
        let gaps: Vec<usize> = rank.split(['Q', 'q']).map(gap).collect::<Option<_>>()?;
        (gaps.iter().sum::<usize>() <= 2 * rows)
            .then(|| (*line, gaps.iter().map(|&gap| ".".repeat(gap)).collect::<Vec<_>>().join("Q")))
    };
    board.split('/').map(row).collect::<Option<_>>().filter(|_| rows <= MAX_COMPLETION_N as usize)
}

/// The rows of `[".Q", ".."]` or `[[0, 1], [0, 0]]`.
fn bracketed(lines: &[Line<'_>]) -> Option<Vec<Row>> {
    match &lists(lines).filter(|_| lines[0].1.trim_start().starts_with('['))?[..] {
        [(line, words)] if !words.is_empty() => {
            Some(words.iter().map(|&word| (*line, word.to_owned())).collect())
        }
        [] | [_] => None,
        lists => lists.iter().map(|(line, words)| Some((*line, symbols(words)?))).collect(),
    }
}

/// The rows of a drawing, which may have rules, a heading and numbers at the sides.
fn drawn(lines: &[Line<'_>]) -> Option<Vec<Row>> {
    let is_rule = |text: &str| {
        text.contains('+')
            && text.contains("--")
            && text.chars().all(|c| "+-| ".contains(c))
            && text.trim().starts_with('+')
            && text.trim().ends_with('+')
            || text.chars().all(|c| ('─'..='╿').contains(&c) || c == ' ')
    };
    let mut rows: Vec<Line<'_>> =
        lines.iter().copied().filter(|(_, text)| !is_rule(text)).collect();
    for at in [rows.len().checked_sub(1)?, 0] {
        let labels: Vec<&str> = rows
            .get(at)?
            .1
            .split([' ', '|', ',', ';', '\t'])
            .filter(|word| !word.is_empty())
            .collect();
        let is_letters = labels
            .iter()
            .zip('a'..='z')
            .all(|(label, letter)| label.eq_ignore_ascii_case(&letter.to_string()));
        if labels.len() > 2
            && labels.len() <= rows.len()
            && (is_letters && labels.len() <= 26 || are_labels(labels.iter().copied()))
        {
            rows.remove(at);
        }
    }
    let n = rows.len();
    let [left, right] = [true, false].map(|is_left| {
        n > 2 && are_labels(rows.iter().map(|(_, text)| split_label(text, is_left).0))
    });
    let row = |&(line, mut text): &Line<'_>| {
        for is_left in [(left, true), (right, false)]
            .into_iter()
            .filter_map(|(has, is_left)| has.then_some(is_left))
        {
            text = split_label(text, is_left).1;
        }
        let text = text.trim_matches(' ');
        let cells: Vec<&str> = match text.chars().find(|c| "|,;\t".contains(*c)) {
            Some('|') => text
                .strip_prefix('|')
                .and_then(|text| text.strip_suffix('|'))
                .unwrap_or(text)
                .split('|')
                .collect(),
            Some(separator) => text.split(separator).collect(),
            None if !text.contains(' ') => return Some((line, text.trim_matches('"').to_owned())),
            None => text.split(' ').filter(|word| !word.is_empty()).collect(),
        };
        Some((line, symbols(&cells)?))
    };
    rows.iter().map(row).collect::<Option<Vec<Row>>>().filter(|rows| !rows.is_empty())
}

/// The digits at one end of `text`, and the rest of it without the separator between them.
fn split_label(text: &str, is_left: bool) -> (&str, &str) {
    let (text, is_digit) = (text.trim_matches(' '), |c: char| c.is_ascii_digit());
    if is_left {
        let (label, rest) = text.split_at(text.len() - text.trim_start_matches(is_digit).len());
        (label, rest.strip_prefix([',', ';', '\t', ':']).unwrap_or(rest))
    } else {
        let (rest, label) = text.split_at(text.trim_end_matches(is_digit).len());
        (label, rest.strip_suffix([',', ';', '\t']).unwrap_or(rest))
    }
}

/// Whether `words` number lines: up from 0 or 1, or down to those.
fn are_labels<'a>(words: impl Iterator<Item = &'a str>) -> bool {
    let Some(mut numbers) = words
        .map(|word| word.parse().ok().filter(|_| word.len() == 1 || !word.starts_with('0')))
        .collect::<Option<Vec<u32>>>()
    else {
        return false;
    };
    if numbers[0] > 1 {
        numbers.reverse();
    }
    numbers[0] <= 1 && numbers.iter().zip(numbers[0]..).all(|(&a, b)| a == b)
}

/// One character for each cell. Numbers are taken by their value.
fn symbols(cells: &[&str]) -> Option<String> {
    let symbol = |cell: &&str| match cell.trim_matches([' ', '"']) {
        "" => Some(' '),
        cell => cell.parse().ok().or_else(|| char::from_digit(number(cell)?, 10)),
    };
    cells.iter().map(symbol).collect()
}
