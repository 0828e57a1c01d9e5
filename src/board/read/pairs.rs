//! Boards that name their squares: `(1, 2)`, `queen(1,2)`, `1:2`, `1-2` or `b4`.

use super::columns::Extent;
use super::lexer::{has_digit, number, words};
use super::{Findings, Outcome, Reading, columns, unreadable};
use crate::base::Square;

/// The most squares of one board.
const MOST: usize = 1 << 24;

/// A square as it is written.
#[derive(Clone, Copy)]
pub(super) struct Pair([u32; 2], Form);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// A row and a column, from 0 or from 1.
    Plain,
    /// A row and a column, or else the columns of a board of two: `1 2` or `[1, 2]`.
    Bare,
    /// ASP's `block(1,2)`.
    Block,
    /// A rank from the bottom, and a file, both from 1.
    Chess,
}

impl Pair {
    /// Two numbers that `end` with a bracket or a line, after the word `name`.
    pub(super) fn of(row: u32, column: u32, name: &str, end: char) -> Self {
        let form = match end {
            _ if name.starts_with("block") => Form::Block,
            _ if name.starts_with('q') => Form::Plain,
            ')' | '}' | '-' => Form::Plain,
            _ => Form::Bare,
        };
        Self([row, column], form)
    }

    pub(super) fn parse(word: &str) -> Option<Self> {
        if let Some((row, column)) = word.split_once([':', '-', '/']) {
            return Some(Self::of(number(row)?, number(column)?, "", '-'));
        }
        let Square { row, column } = Square::parse(word, u32::MAX)?;
        Some(Self([u32::MAX - row, column + 1], Form::Chess))
    }

    /// The squares that `text` is. They may also be a map from rows to columns, or named fields.
    pub(super) fn all_in(text: &str, name: &str) -> Option<Vec<Self>> {
        if !has_digit(text) || !text.contains(|c: char| c.is_alphabetic() || ":-/".contains(c)) {
            return None;
        }
        if let Some(fields) =
            regex!(r"(?i)^\W*(row|x)\W+(\d+)\W+(col|column|y)\W+(\d+)\W*$").captures(text)
        {
            return Some(vec![Self::of(number(&fields[2])?, number(&fields[4])?, name, '}')]);
        }
        let pairs: Vec<Self> = words(&regex!(r#"(\d)"?: +"#).replace_all(text, "$1-"))
            .map(Self::parse)
            .collect::<Option<_>>()?;
        // `q1 q2 q3` head a table, since no board of so few queens has that file.
        let is_heading = pairs
            .iter()
            .all(|pair| pair.1 == Form::Chess && pair.0[1] == pairs[0].0[1] && pair.0[1] > 16);
        (!is_heading || pairs.len() == 1).then_some(pairs)
    }
}

/// Adds to the squares of the board that goes on at `line`, if there is room.
pub(super) fn extend(pairs: &mut Vec<Pair>, more: Vec<Pair>, line: u64) -> Outcome<()> {
    pairs.extend(more);
    if pairs.len() > MOST {
        unreadable(line, format!("a board of squares is past the limit of n = {MOST}"))
    } else {
        Ok(())
    }
}

/// Each row's column, if `numbers` are a row and a column in turn for each of at least four rows.
pub(super) fn flat(numbers: &[u32]) -> Option<Vec<u32>> {
    let (n, first) = (numbers.len() / 2, u32::from(!numbers.contains(&0)));
    (n >= 4 && numbers.len() == 2 * n).then_some(())?;
    let mut columns = vec![u32::MAX; n];
    for pair in numbers.chunks(2) {
        *columns.get_mut((pair[0] - first) as usize)? = pair[1];
    }
    (!columns.contains(&u32::MAX)).then_some(columns)
}

fn has_line(pairs: &[Pair], line: usize) -> bool {
    pairs.iter().any(|pair| pair.0.contains(&(line as u32)))
}

/// Whether `pairs` have a queen for each row that they reach.
pub(super) fn are_whole(pairs: &[Pair]) -> bool {
    let past = pairs.len() + usize::from(!has_line(pairs, 0));
    pairs.iter().flat_map(|pair| pair.0).all(|line| (line as usize) < past)
}

/// Whether `pairs` are a whole board, and `more` are several or go back to its first row.
pub(super) fn start_again(pairs: &[Pair], more: &[Pair]) -> bool {
    let is_back = |(a, b): (&Pair, &Pair)| a.0[0] == b.0[0] && b.0[1] as usize <= pairs.len();
    (more.len() > 1 || pairs.first().zip(more.first()).is_some_and(is_back)) && are_whole(pairs)
}

/// Judges the board that starts at `line`.
pub(super) fn finish(line: u64, mut pairs: Vec<Pair>, out: &mut Findings) -> Outcome<()> {
    pairs.retain(|pair| pair.1 != Form::Block);
    let is_list = |pair: &Pair| pair.1 == Form::Bare && pair.0[0].max(pair.0[1]) <= 2;
    let are_lists = out.reading.is_none() && !pairs.is_empty() && pairs.iter().all(is_list);
    let n = match out.size {
        _ if are_lists => {
            let mut lists = (line..).zip(pairs.iter().map(|pair| pair.0.to_vec()));
            return lists
                .try_for_each(|(line, list)| columns::finish(line, list, Extent::Line, out));
        }
        // One pair by itself is likelier a time or a shape than a board.
        _ if pairs.is_empty() || pairs.len() == 1 && !are_whole(&pairs) => {
            return out.pass_over(line);
        }
        Some(n) if !are_whole(&pairs) && n as usize <= MOST => n,
        _ => pairs.len() as u32,
    };
    let first = match out.reading {
        Some(Reading::PairsFrom0) => 0,
        Some(Reading::PairsFrom1) => 1,
        _ => u32::from(!has_line(&pairs, 0)),
    };
    let mut queens = Vec::new();
    for Pair([row, column], form) in pairs {
        let (square, text) = match form {
            Form::Chess => (
                Square::new(n.wrapping_sub(row), column - 1),
                format!("{}{row}", char::from(b'`' + column as u8)),
            ),
            _ => (
                Square::new(row.wrapping_sub(first), column.wrapping_sub(first)),
                format!("({row}, {column})"),
            ),
        };
        if !square.is_within(n) {
            return unreadable(line, format!("{text} is off the {n} x {n} board"));
        }
        queens.push(square);
    }
    out.add_queens(line, n, queens)
}
