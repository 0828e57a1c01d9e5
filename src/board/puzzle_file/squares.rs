//! Plain squares: pairs in brackets or on a line each, `row:column`, or chess squares.

use super::{Found, Line, Origin, Outcome, PuzzleFile, Written, unreadable};
use crate::base::Square;
use crate::board::read::number;

const SEPARATORS: [char; 6] = [' ', ',', ';', '\t', '"', '\''];
const OPENING: [char; 3] = ['[', '(', '{'];
const CLOSING: [char; 3] = [']', ')', '}'];

/// The words of `text`, without separators and brackets.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| SEPARATORS.contains(&c) || OPENING.contains(&c) || CLOSING.contains(&c))
        .filter(|word| !word.is_empty())
}

/// The lists of `lines`, each with its line: those in innermost brackets, or else the lines themselves.
/// `None` if brackets do not match, or if some words are in no such list.
pub(super) fn lists<'a>(lines: &[Line<'a>]) -> Option<Vec<(u64, Vec<&'a str>)>> {
    if !lines.iter().any(|(_, text)| text.contains(OPENING) || text.contains(CLOSING)) {
        return Some(
            lines
                .iter()
                .map(|&(line, text)| (line, words(text).collect()))
                .filter(|(_, words): &(_, Vec<_>)| !words.is_empty())
                .collect(),
        );
    }
    let (mut lists, mut open, mut list) = (Vec::new(), Vec::new(), None::<(u64, Vec<&str>)>);
    let mut outermost = 0;
    for &(line, text) in lines {
        for piece in text.split_inclusive(|c| OPENING.contains(&c) || CLOSING.contains(&c)) {
            for word in words(piece) {
                list.as_mut()?.1.push(word);
            }
            if let Some(kind) = OPENING.iter().position(|&bracket| piece.ends_with(bracket)) {
                // Several lists of lists may well have different meanings.
                outermost += usize::from(open.len() == 1 && list.is_some());
                list.replace((line, Vec::new()))
                    .is_none_or(|(_, words)| words.is_empty())
                    .then_some(())?;
                open.push(kind);
            } else if let Some(kind) = CLOSING.iter().position(|&bracket| piece.ends_with(bracket))
            {
                open.pop().filter(|&opened| opened == kind)?;
                lists.extend(list.take());
            }
            (open.len() <= 2 && outermost <= 1).then_some(())?;
        }
    }
    open.is_empty().then_some(lists)
}

/// A square that is one word, and where its form counts from.
fn square(line: u64, word: &str) -> Option<(Written, Origin)> {
    if let Some((row, column)) = word.split_once(':') {
        return Some((
            Written { line, row: row.parse().ok()?, column: column.parse().ok()? },
            Origin::UsuallyOne,
        ));
    }
    let Square { row, column } = Square::parse(word, u32::MAX)?;
    Some((Written { line, row: u32::MAX - row, column: column + 1 }, Origin::Chess))
}

pub(super) fn is_square_or_number(word: &str) -> bool {
    number(word).is_some() || square(0, word).is_some()
}

/// `None` unless `lines` are squares of one kind, and nothing else.
pub(super) fn read(lines: &[Line<'_>], file: &PuzzleFile) -> Option<Outcome<Found>> {
    let heading: Vec<String> = words(lines[0].1).take(3).map(str::to_lowercase).collect();
    let lists =
        lists(&lines[usize::from(heading == ["row", "column"] || heading == ["row", "col"])..])?;
    let mut squares = Vec::new();
    for (line, words) in &lists {
        match words[..] {
            [row, column] if number(row).is_some() => {
                squares.push((
                    Written { line: *line, row: number(row)?, column: number(column)? },
                    Origin::Unknown,
                ));
            }
            _ => squares
                .extend(words.iter().map(|word| square(*line, word)).collect::<Option<Vec<_>>>()?),
        }
    }
    let origin = squares.first().map_or(Origin::Unknown, |&(_, origin)| origin);
    squares.iter().all(|square| square.1 == origin).then_some(())?;
    let is_bare = origin == Origin::Unknown
        && !lines[0].1.contains(OPENING)
        && heading.first().is_some_and(|word| word != "row");
    if let Some((Written { line, row, column }, what)) = frame(&squares, file).filter(|_| is_bare) {
        let why = format!(
            "this may be a square, or {what}: write it as ({row}, {column}) with the others, or remove it"
        );
        return Some(unreadable(line, why));
    }
    let mut found =
        Found::new(if origin == Origin::Chess { "chess squares" } else { "pairs" }, origin);
    Some(
        squares
            .into_iter()
            .try_for_each(|(square, _)| found.add(file.is_blocked, square))
            .map(|()| found),
    )
}

/// A pair that may be the first or the last line of a judge's input, and what it would then be.
fn frame(squares: &[(Written, Origin)], file: &PuzzleFile) -> Option<(Written, &'static str)> {
    let (first, last, others) = (squares.first()?.0, squares.last()?.0, squares.len() - 1);
    let has_zero = |(square, _): &&(Written, Origin)| square.row == 0 || square.column == 0;
    let is_guessed = others > 0 && file.reading.is_none();
    if (Some(first.row), first.column as usize) == (file.n, others) {
        Some((first, "the size and the number of squares"))
    } else if is_guessed && [Some(first.row), Some(first.column)] == [file.n; 2] {
        Some((first, "the board's height and width"))
    } else {
        let is_end =
            (last.row, last.column) == (0, 0) && squares.iter().filter(has_zero).count() == 1;
        (is_guessed && is_end).then_some((last, "the end of the list"))
    }
}
