//! Puzzles in the forms that boards also have: squares, columns or a grid, after an optional size.
//!
//! Every form is tried, and the puzzle is accepted if those that succeed agree.

use std::collections::BTreeSet;

use super::draft::{Draft, EXAMPLE, Marks, Origin, PuzzleFile};
use crate::board::Puzzle;
use crate::board::read::columns::{self, FREE};
use crate::board::read::grid::{self, BLANKS, EMPTY_CELL, QUEENS, Row};
use crate::board::read::lexer::{End, Lexer, List, Outcome, cells, number, tokens};
use crate::board::read::reading::{Form, Reading};
use crate::board::read::squares::{self, Style, WrittenSquare};

/// The tokens that stand for a free row. A 0 does too, in a list that counts from 1.
const FREE_MARKS: &[&str] = &["_", ".", "-", "?", "-1"];
const FREE_ADVICE: &str = "count from 1, with _ for a free row";

/// The result of trying one form. The outer error says where the text stops having that form's
/// shape. The inner error says why text of the right shape is refused.
type Attempt = Outcome<Outcome<Draft>>;

pub(super) fn read(text: &str, file: &PuzzleFile) -> Outcome<(Puzzle, &'static str)> {
    let lists = innermost_lists(text)?;
    let Some((first, rest)) = lists.split_first() else {
        bail!(1, "there is no puzzle in it: {EXAMPLE}");
    };
    let mut attempts = Vec::new();
    if let Some(n) = stated_size(first) {
        let with_size = |mut draft: Draft| draft.state_size(first.line, n).map(|()| draft);
        if !rest.is_empty() {
            let unsized_attempts = try_forms(rest, file).into_iter();
            attempts.extend(unsized_attempts.map(|attempt| Ok(attempt?.and_then(with_size))));
        } else if first.text.contains(['n', 'N']) || n < 1000 && !has_empty_cell(&first.text) {
            let draft = with_size(Draft::new("a size alone", Origin::Unknown))?;
            return Ok((draft.place(file)?, draft.form));
        }
    }
    attempts.extend(try_forms(&lists, file));

    let mut puzzles = Vec::new();
    let mut refusals = Vec::new();
    let mut mismatches = Vec::new();
    for attempt in attempts {
        match attempt.map(|draft| draft.and_then(|draft| Ok((draft.place(file)?, draft.form)))) {
            Ok(Ok(puzzle)) => puzzles.push(puzzle),
            Ok(Err(refusal)) => refusals.push(refusal),
            Err(mismatch) => mismatches.push(mismatch),
        }
    }
    puzzles.dedup_by(|a, b| a.0 == b.0);
    if let [(_, one), (_, other), ..] = puzzles[..] {
        bail!(first.line, "this could be {one} or {other}: --notation settles it");
    }
    // If the text has no form's shape, the form that reads furthest is probably the intended one.
    let furthest = mismatches.into_iter().max_by_key(|mismatch| mismatch.line);
    match (puzzles.pop(), refusals.into_iter().next().or(furthest)) {
        (Some(puzzle), _) => Ok(puzzle),
        (None, Some(error)) => Err(error),
        (None, None) => not_understood(first),
    }
}

/// Returns the size that `list` states, if it is a line such as `8` or `n = 8`.
fn stated_size(list: &List) -> Option<u32> {
    let size = regex!(r#"(?i)^[\s"]*(n\s*[=:]\s*)?(0|[1-9]\d*)[\s",;]*$"#).captures(&list.text)?;
    number(&size[2]).filter(|_| list.depth == 0)
}

/// Returns the lines of `text` that are not blank, and the lists in its innermost brackets. Fails if
/// a token is in neither, or if there are several lists of lists, whose meanings may differ.
fn innermost_lists(text: &str) -> Outcome<Vec<List>> {
    let mut lexer = Lexer::new(text.as_bytes(), None);
    let mut lists: Vec<List> = Vec::new();
    let mut previous_end = End::Line;
    while let Some(mut list) = lexer.next().transpose()? {
        while list.end == End::Fragment
            && let Some(rest) = lexer.next().transpose()?
        {
            list.text += &rest.text;
            list.end = rest.end;
        }
        let follows_nested = lists.last().is_some_and(|last| last.depth == 2);
        match (std::mem::replace(&mut previous_end, list.end), list.end) {
            (End::Line, End::Line | End::Input) if list.text.trim_matches(' ').is_empty() => {}
            (End::Line, End::Line | End::Input) | (End::Open, End::Close(_)) => lists.push(list),
            (_, End::Open) if list.depth == 2 || list.depth == 0 && follows_nested => {
                return not_understood(&list);
            }
            _ if tokens(&list.text).next().is_some() => {
                // A title or a comment on the first line hides the form of what follows it.
                let title = lists.first().filter(|it| it.depth == 0 && stated_size(it).is_none());
                return not_understood(title.unwrap_or(&list));
            }
            _ => {}
        }
    }
    Ok(lists)
}

/// Fails at `list`, and names its first token that has no meaning, if it has one.
fn not_understood<T>(list: &List) -> Outcome<T> {
    let is_known = |token: &str| {
        let is_symbol =
            token.parse::<char>().is_ok_and(|c| QUEENS.contains(c) || BLANKS.contains(c));
        is_symbol || number(token).is_some() || token_squares(list.line, token).is_some()
    };
    if let Some(token) = tokens(&list.text).find(|token| !is_known(token)) {
        let (line, token) = list.locate(token);
        bail!(line, "{token} is not understood, and could change the puzzle: {EXAMPLE}");
    }
    bail!(list.line, "this is not one list of pairs, list of columns or square grid: {EXAMPLE}")
}

/// Tries each form that `file` allows on `lists`, of which there is at least one.
fn try_forms(lists: &[List], file: &PuzzleFile) -> Vec<Attempt> {
    let filled: Vec<&List> = lists.iter().filter(|it| tokens(&it.text).next().is_some()).collect();
    let mut attempts = Vec::new();
    // One row of a spreadsheet with empty cells may be columns, whatever else its numbers could be.
    if let [list] = filled[..]
        && has_empty_cell(&list.text)
    {
        attempts.push(Ok(refuse_empty_cell(list)));
    } else {
        if Form::Squares.suits(file.reading) {
            attempts.push(as_squares(&filled, file));
        }
        // `[]` is the board of size 0.
        let has_list = !filled.is_empty() || lists.len() == 1 && lists[0].depth > 0;
        if Form::Columns.suits(file.reading) && !file.is_blocked && has_list {
            attempts.push(as_columns(&filled, file));
        }
    }
    if Form::Grid.suits(file.reading) {
        attempts.push(as_grid(lists, file));
    }
    attempts
}

/// Returns whether `text` is cells of numbers and free marks, with an empty cell before the last.
fn has_empty_cell(text: &str) -> bool {
    let is_entry = |cell| columns::parse(cell, FREE_MARKS).is_some_and(|it| it.len() < 2);
    cells(text).skip_while(|cell| !cell.is_empty()).nth(1).is_some() && cells(text).all(is_entry)
}

fn refuse_empty_cell(list: &List) -> Outcome<Draft> {
    bail!(list.line, "an empty cell may be a free row: write that as _")
}

/// Fails unless `lists` are all inside the same number of brackets.
fn check_depth(lists: &[&List]) -> Outcome<()> {
    match lists.iter().position(|list| list.depth != lists[0].depth) {
        None => Ok(()),
        // A single line before brackets is a title, and is what is out of place.
        Some(1) if lists[0].depth == 0 => not_understood(lists[0]),
        Some(index) => not_understood(lists[index]),
    }
}

/// Parses squares that are a token each. `1-3` is not accepted, since it may be a range.
fn token_squares(line: u64, text: &str) -> Option<Vec<WrittenSquare>> {
    squares::parse(line, text).filter(|all| all.iter().all(|it| it.style != Style::Prolog))
}

/// Reads squares of one style, after an optional heading.
fn as_squares(lists: &[&List], file: &PuzzleFile) -> Attempt {
    let heading = regex!(r#"(?i)^[\s"'|]*row[\s"'|,;]+col(umn)?[\s"'|,;]*$"#);
    let has_heading = lists.first().is_some_and(|list| heading.is_match(&list.text));
    let lists = &lists[usize::from(has_heading)..];
    check_depth(lists)?;
    let mut squares: Vec<WrittenSquare> = Vec::new();
    for list in lists {
        let more = match columns::parse(&list.text, &[]).as_deref() {
            Some(&[row, column]) => Some(vec![WrittenSquare::pair(list.line, row, column)]),
            _ => token_squares(list.line, &list.text),
        };
        let Some(more) = more else { return not_understood(list) };
        squares.extend(&more);
        if more.iter().any(|square| square.style != squares[0].style) {
            return not_understood(list);
        }
    }
    let mut draft = match squares.first().map(|square| square.style) {
        Some(Style::Chess) => Draft::new("chess squares", Origin::UsuallyOne),
        Some(Style::Colon) => Draft::new("pairs", Origin::UsuallyOne),
        _ => Draft::new("pairs", Origin::Unknown),
    };
    let is_bare = draft.origin == Origin::Unknown && lists.iter().all(|list| list.depth == 0);
    let checked = if is_bare && !has_heading { refuse_framing(&squares, file) } else { Ok(()) };
    let added = squares.into_iter().try_for_each(|square| draft.add(file.is_blocked, square));
    Ok(checked.and(added).map(|()| draft))
}

/// Fails if the first or the last of some bare pairs could be an online judge's header or end mark.
fn refuse_framing(squares: &[WrittenSquare], file: &PuzzleFile) -> Outcome<()> {
    let (Some(first), Some(last)) = (squares.first(), squares.last()) else { return Ok(()) };
    let is_guess = squares.len() > 1 && file.reading.is_none();
    let starts_with_size = file.n == Some(first.row);
    let squares_with_zero = squares.iter().filter(|square| square.has(0)).count();
    let (square, meaning) = if starts_with_size && first.column as usize == squares.len() - 1 {
        (first, "the size and the number of squares")
    } else if is_guess && starts_with_size && first.column == first.row {
        (first, "the board's height and width")
    } else if is_guess && last.row == 0 && last.column == 0 && squares_with_zero == 1 {
        (last, "the end of the list")
    } else {
        return Ok(());
    };
    let WrittenSquare { line, row, column, .. } = *square;
    bail!(
        line,
        "this may be a square, or {meaning}: write it as ({row}, {column}) with the others, or remove it"
    )
}

/// Reads one list of columns, or a column on each line.
fn as_columns(lists: &[&List], file: &PuzzleFile) -> Attempt {
    check_depth(lists)?;
    let mut entries = Vec::new();
    // The line of each entry.
    let mut lines = Vec::new();
    for (index, list) in lists.iter().enumerate() {
        let Some(more) = columns::parse(&list.text, FREE_MARKS) else {
            return not_understood(list);
        };
        let is_one_per_line = entries.len() == index && more.len() == 1;
        if index > 0 && !is_one_per_line && file.reading != Some(Reading::Wrapped) {
            // Before a pair, it is the first list that is out of place.
            if more.len() == 2 && entries.len() > index {
                return not_understood(lists[0]);
            }
            bail!(
                list.line,
                "a second list is here: give one board, or --notation wrapped if this is the rest of it"
            );
        } else if cells(list.text.trim().trim_end_matches([',', ';'])).any(str::is_empty) {
            return Ok(refuse_empty_cell(list));
        }
        entries.extend(more);
        lines.resize(entries.len(), list.line);
    }
    let start = usize::from(file.reading == Some(Reading::Numbered) && !entries.is_empty());
    let has_minus_one = lists.iter().any(|list| tokens(&list.text).any(|token| token == "-1"));
    Ok(columns_draft(&entries[start..], &lines[start..], has_minus_one, file))
}

/// Decides where the `entries` of a list of columns count from, and makes its queens the given ones.
fn columns_draft(
    entries: &[u32],
    lines: &[u64],
    has_minus_one: bool,
    file: &PuzzleFile,
) -> Outcome<Draft> {
    let line = lines.first().copied().unwrap_or(1);
    let n = entries.len() as u32;
    let zeros = entries.iter().filter(|&&entry| entry == 0).count();
    let has_marks = entries.contains(&FREE);
    let has_n = entries.contains(&n);
    let origin = u32::from(zeros != 1 || has_n);
    if zeros == 0 && has_minus_one && !has_n {
        bail!(line, "these may count from 0 or from 1: {FREE_ADVICE}");
    } else if let Some(queen) = columns::first_off_board(entries, origin) {
        let message = columns::off_board_message(queen, n, origin);
        bail!(lines[queen.row as usize], "{message}; give every row, with _ for a free one");
    }
    let has_attack = !columns::are_compatible(entries, origin);
    let zero_is_in_doubt =
        if has_marks { zeros > 0 && origin == 1 } else { has_attack && origin == 0 };
    if zero_is_in_doubt {
        bail!(line, "a 0 may be a column or a free row: {FREE_ADVICE}");
    } else if has_attack && file.reading.is_none() {
        bail!(
            line,
            "as columns, these attack each other, so they may be something else: write pairs as (1, 2), or give --notation columns"
        );
    }
    let mut draft = Draft::new("a list of columns", Origin::Fixed(0));
    draft.state_size(line, n)?;
    for queen in columns::queens(entries, origin) {
        draft.add(false, WrittenSquare::pair(line, queen.row, queen.column))?;
    }
    Ok(draft)
}

/// Reads a square grid, which may have borders, and labels that number its rows or columns in order.
fn as_grid(all: &[List], file: &PuzzleFile) -> Attempt {
    let border = regex!(r"^ *(\+[-+| ]*--[-+| ]*\+|[─-╿][─-╿ ]*) *$");
    let mut lists: Vec<&List> = all.iter().filter(|list| !border.is_match(&list.text)).collect();
    for index in [lists.len().saturating_sub(1), 0] {
        let labels: Vec<&str> =
            lists.get(index).map_or(Vec::new(), |it| tokens(&it.text).collect());
        let are_letters = labels.concat().to_lowercase().chars().eq(('a'..='z').take(labels.len()));
        if (3..=lists.len()).contains(&labels.len()) && (are_letters || are_labels(&labels)) {
            lists.remove(index);
        }
    }
    check_depth(&lists)?;
    let mut texts: Vec<&str> = lists.iter().map(|list| list.text.as_str()).collect();
    for split in [grid::split_left_label, grid::split_right_label] {
        let (labels, rest): (Vec<&str>, _) = texts.iter().map(|text| split(text)).unzip();
        if labels.len() > 2 && are_labels(&labels) {
            texts = rest;
        }
    }
    let mut rows: Vec<(&List, Row)> = Vec::new();
    // A word parses as a row, but is the likeliest reason why the rows do not make a grid.
    let is_word = |row: &Row| row.symbols().any(|c| c.is_alphanumeric() && !"QqXx01".contains(c));
    for (list, text) in lists.into_iter().zip(texts) {
        let Some(more) = grid::parse(text) else {
            return not_understood(
                rows.iter().find(|(_, row)| is_word(row)).map_or(list, |it| it.0),
            );
        };
        rows.extend(more.into_iter().map(|row| (list, row)));
    }
    remove_padding(&mut rows);

    let n = rows.len();
    if let Some((list, row)) = rows.iter().find(|(_, row)| row.width() != n) {
        if let Some((list, _)) = rows.iter().find(|(_, row)| is_word(row)) {
            return not_understood(list);
        }
        bail!(list.line, "this row has {} squares, but the grid has {n} rows", row.width());
    } else if n == 0 || n == 1 && !rows[0].1.has_any(QUEENS) && !rows[0].1.has_any(".") {
        return not_understood(&all[0]);
    }
    Ok(grid_draft(&rows, file))
}

/// Returns whether `labels` count up from 0 or 1, or down to 0 or 1.
fn are_labels(labels: &[&str]) -> bool {
    let count = labels.len();
    [0..count, 1..count + 1].into_iter().any(|range| {
        let numbers = range.map(|number| number.to_string());
        numbers.clone().eq(labels.iter().copied()) || numbers.rev().eq(labels.iter().copied())
    })
}

/// Removes the empty cells that a spreadsheet leaves around a grid, if they cannot be its squares.
fn remove_padding(rows: &mut Vec<(&List, Row)>) {
    if rows.iter().all(|(_, row)| row.width() == rows.len()) {
        return;
    }
    let mut trimmed = rows.clone();
    trimmed.iter_mut().for_each(|(_, row)| row.trim());
    trimmed.retain(|(_, row)| row.width() > 0);
    let is_full =
        |row: &Row| row.width() == trimmed.len() && row.symbols().all(|c| c != EMPTY_CELL);
    if trimmed.iter().all(|(_, row)| is_full(row))
        && trimmed.iter().any(|(_, row)| row.has_any(BLANKS))
    {
        *rows = trimmed;
    }
}

/// Interprets a grid's symbols: queens, one symbol for an empty square, and at most one other mark.
fn grid_draft(rows: &[(&List, Row)], file: &PuzzleFile) -> Outcome<Draft> {
    let blank =
        BLANKS.chars().find(|&c| rows.iter().any(|(_, row)| row.symbols().any(|it| it == c)));
    let meaning = file.marks.or(file.is_blocked.then_some(Marks::Blocked));
    let mut marks = BTreeSet::new();
    let mut draft = Draft::new("a grid", Origin::Fixed(0));
    draft.state_size(rows[0].0.line, rows.len() as u32)?;
    for (index, (list, row)) in (0..).zip(rows) {
        for (column, symbol) in row.squares(|symbol| Some(symbol) != blank) {
            let square = WrittenSquare::pair(list.line, index, column);
            if QUEENS.contains(symbol) {
                draft.add(false, square)?;
                continue;
            }
            marks.insert(symbol.to_ascii_lowercase());
            match meaning {
                _ if marks.len() > 1 => bail!(
                    list.line,
                    "the grid has the marks {marks:?}: it may have Q, . for an empty square, and one other"
                ),
                None => bail!(
                    list.line,
                    "{symbol:?} may be a queen or a blocked square: --marks queens, blocked or empty settles it"
                ),
                Some(Marks::Empty) => {}
                Some(meaning) => draft.add(meaning == Marks::Blocked, square)?,
            }
        }
    }
    Ok(draft)
}
