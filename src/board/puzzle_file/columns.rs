//! A list of each row's column, with a mark for a row that is free.

use super::squares::{lists, words};
use super::{Found, Line, Origin, Outcome, PuzzleFile, Written, unreadable};
use crate::base::Square;
use crate::board::Reading;
use crate::board::board::first_attack;
use crate::board::read::number;

/// What stands for a free row, besides a 0 in a list that counts from 1.
const FREE: [&str; 5] = ["_", ".", "-", "?", "-1"];

const CELL_ENDS: [char; 3] = [',', ';', '\t'];
const EMPTY_CELL: &str = "an empty cell may be a free row: write that as _";

/// An error if `lines` are one row of a spreadsheet, with empty cells. Whatever else its
/// numbers could be, such as one pair or a size, they may as well be the columns of some rows.
pub(super) fn refuse_empty_cells(lines: &[Line<'_>]) -> Option<Outcome<Found>> {
    let filled: Vec<&Line<'_>> =
        lines.iter().filter(|(_, text)| words(text).next().is_some()).collect();
    let is_bracketed = lines.first()?.1.trim_start().starts_with(['[', '(']);
    let row = match filled[..] {
        _ if is_bracketed => lines.iter().map(|(_, text)| text.trim()).collect(),
        [(_, text)] => (*text).to_owned(),
        _ => return None,
    };
    let row = row.trim_matches([' ', '[', ']', '(', ')']);
    let cells = row.strip_suffix(CELL_ENDS).unwrap_or(row).split(CELL_ENDS);
    let cells: Vec<&str> = cells.map(|cell| cell.trim_matches([' ', '"', '\''])).collect();
    let are_columns =
        cells.iter().all(|cell| cell.is_empty() || FREE.contains(cell) || number(cell).is_some());
    (are_columns && cells.len() > 2 && cells.contains(&""))
        .then_some(unreadable(filled.first()?.0, EMPTY_CELL))
}

/// `None` unless `lines` are one list of numbers and such marks.
pub(super) fn read(lines: &[Line<'_>], file: &PuzzleFile) -> Option<Outcome<Found>> {
    let lists = lists(lines)?;
    let is_one = lists.len() == 1
        || file.reading == Some(Reading::Wrapped)
        || lists.iter().all(|(_, words)| words.len() == 1);
    let words = lists
        .iter()
        .flat_map(|(_, words)| words)
        .skip(usize::from(file.reading == Some(Reading::Numbered)));
    let columns = words
        .clone()
        .map(|word| if FREE.contains(word) { Some(None) } else { number(word).map(Some) });
    let (columns, line): (Vec<Option<u32>>, _) =
        (columns.collect::<Option<_>>()?, lists.first()?.0);
    // A spreadsheet's empty cell may be a free row, or nothing.
    let has_gap = |(_, text): &Line<'_>| {
        let text = text.replace(' ', "");
        let mut cells = text.trim_end_matches(CELL_ENDS).split(CELL_ENDS);
        !text.starts_with('\t')
            && cells.any(str::is_empty)
            && !text.trim_matches(CELL_ENDS).is_empty()
    };
    if !is_one {
        return columns.iter().any(|column| column.is_some_and(|column| column > 1)).then(|| {
            unreadable(lists[1].0, "a second list is here: give one board, or --notation wrapped if this is the rest of it")
        });
    } else if lines.iter().any(has_gap) {
        return Some(unreadable(line, EMPTY_CELL));
    }
    let has_minus_one = words.clone().any(|word| *word == "-1");
    Some(place(line, &columns, has_minus_one, file.reading.is_some()))
}

/// The queens of a list. Unless it `is_declared` to be one, it must not hold an attack.
fn place(
    line: u64,
    columns: &[Option<u32>],
    has_minus_one: bool,
    is_declared: bool,
) -> Outcome<Found> {
    let (n, zeros) =
        (columns.len() as u32, columns.iter().filter(|&&column| column == Some(0)).count());
    let (has_marks, has_last) = (columns.contains(&None), columns.contains(&Some(n)));
    let first = match zeros {
        0 if has_minus_one && !has_last => {
            return unreadable(
                line,
                "these may count from 0 or from 1: count from 1, with _ for a free row",
            );
        }
        1 if !has_last => 0,
        1.. if has_marks => {
            return unreadable(
                line,
                "a 0 may be a column or a free row: count from 1, with _ for a free row",
            );
        }
        _ => 1,
    };
    let queens = (0..)
        .zip(columns)
        .filter_map(|(row, column)| Some(Square::new(row, column.as_ref()?.checked_sub(first)?)));
    if let Some(queen) = queens.clone().find(|queen| queen.column >= n) {
        return unreadable(
            line,
            format!(
                "the queen of row {} is off the board, which this list makes {n} wide: give every row, with _ for a free one",
                queen.row + 1
            ),
        );
    }
    let is_peaceful = first_attack(n, queens.clone()).is_none();
    if !is_peaceful && first == 0 && !has_marks {
        return unreadable(
            line,
            "a 0 may be a column or a free row: count from 1, with _ for a free row",
        );
    } else if !is_peaceful && !is_declared {
        return unreadable(
            line,
            "as columns, these attack each other, so they may be something else: write pairs as (1, 2), or give --notation columns",
        );
    }
    let given = queens.map(|Square { row, column }| Written { line, row, column }).collect();
    Ok(Found { size: Some((line, n)), given, ..Found::new("a list of columns", Origin::Always(0)) })
}
