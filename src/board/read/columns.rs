//! Boards that are a list of columns, from 0 if one of them is 0 and otherwise from 1.

use super::{Findings, MAX_CHECK_N, Outcome, Reading, pairs, unreadable};
use crate::base::Square;
use crate::board::{Board, Checked, board::first_attack};

const LABEL_DOUBT: &str = "the first number may be a label, since the rest are a solution: \
                           --notation numbered or columns settles it";
const END_DOUBT: &str = "a queen is off the board or under attack, unless the list starts or ends \
                         elsewhere: --notation columns or wrapped settles it";
const PAIRS_DOUBT: &str = "as columns these are no solution, but as rows and columns in turn they are: \
                           --notation columns or squares settles it";
const BOARDS_DOUBT: &str = "as one board these are no solution, but as several, with or without their sizes, they are: \
                            put each on a line of its own, or give --notation columns";

/// What shows where a list starts and ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extent {
    Marked,
    /// Its line, which may have a label first.
    Line,
    /// Nothing, so only a solution shows that the guess was right.
    Guessed,
}

/// The number of the first column.
fn first(columns: &[u32]) -> u32 {
    u32::from(!columns.contains(&0))
}

/// The first row whose queen is off the board.
pub(super) fn off_board(columns: &[u32]) -> Option<usize> {
    let past = columns.len() + first(columns) as usize;
    columns.iter().position(|&column| column as usize >= past)
}

pub(super) fn is_solution(columns: &[u32]) -> bool {
    let first = first(columns);
    let queens = (0..).zip(columns).map(|(row, column)| Square::new(row, column - first));
    off_board(columns).is_none() && first_attack(columns.len() as u32, queens).is_none()
}

/// Whether they are a solution only without the first, which may be a label.
pub(super) fn may_be_numbered(columns: &[u32]) -> bool {
    columns.len() > 4 && is_solution(&columns[1..]) && !is_solution(columns)
}

/// Adds to the numbers of the board that starts at `line`, if there is room.
pub(super) fn extend(numbers: &mut Vec<u32>, more: &[u32], line: u64) -> Outcome<()> {
    let len = numbers.len() + more.len();
    // The second reservation is for the search for attacks, which needs six bits a row.
    let has_room = numbers.try_reserve(more.len()).is_ok()
        && (more.len() < 99 || Vec::<u8>::new().try_reserve(len).is_ok());
    if len > MAX_CHECK_N as usize || !has_room {
        let why = format!("the board is past the limit of n = {MAX_CHECK_N}, or of the memory");
        return unreadable(line, why);
    }
    numbers.extend_from_slice(more);
    Ok(())
}

/// Judges the board that starts at `line`.
pub(super) fn finish(
    line: u64,
    mut columns: Vec<u32>,
    extent: Extent,
    out: &mut Findings,
) -> Outcome<()> {
    columns.drain(..usize::from(out.reading == Some(Reading::Numbered)));
    let (n, first, is_free) = (columns.len() as u32, first(&columns), out.reading.is_none());
    let (off, may_have_label) = (off_board(&columns), is_free && extent != Extent::Marked);
    if off.is_none() && (!is_free || is_solution(&columns)) {
        return out.add(judged(line, Board { columns }, first, is_free));
    }
    let fault = match off {
        _ if may_have_label && may_be_numbered(&columns) => LABEL_DOUBT.into(),
        _ if is_free && pairs::flat(&columns).is_some_and(|board| is_solution(&board)) => {
            PAIRS_DOUBT.into()
        }
        _ if is_free && are_several(&columns) => BOARDS_DOUBT.into(),
        Some(_) if n < 3 && is_free => return out.pass_over(line),
        Some(row) => {
            let range = format!("with {n} rows, columns run from {first} to {}", n - 1 + first);
            format!("the queen of row {} is off the board: {range}", row + 1)
        }
        None if extent == Extent::Guessed => END_DOUBT.into(),
        None => return out.add(judged(line, Board { columns }, first, false)),
    };
    unreadable(line, fault)
}

/// The verdict on a `board` whose columns count from `first`, which may be known to be a solution.
fn judged(line: u64, mut board: Board, first: u32, is_solution: bool) -> Checked {
    board.columns.iter_mut().for_each(|column| *column -= first);
    if is_solution { Checked::valid(line, board) } else { Checked::of_board(line, board) }
}

/// Whether `numbers` are solutions one after another: each after its size, or all of one size.
fn are_several(numbers: &[u32]) -> bool {
    let mut rest = numbers;
    while let [size, after @ ..] = rest
        && let Some((board, after)) = after.split_at_checked(*size as usize)
        && is_solution(board)
    {
        rest = after;
    }
    let largest = numbers.iter().max().map_or(0, |&largest| largest as usize);
    let size = largest + 1 - first(numbers) as usize;
    let are_alike =
        size >= 4 && numbers.len().is_multiple_of(size) && numbers.chunks(size).all(is_solution);
    largest >= 4 && rest.is_empty() || are_alike
}

pub(super) fn digits_of(text: &str) -> Vec<u32> {
    text.chars().filter_map(|digit| digit.to_digit(10)).collect()
}

/// The digits of `number`, if they could be the columns of a board.
pub(super) fn digits(number: u32) -> Option<Vec<u32>> {
    Some(digits_of(&number.to_string())).filter(|all| all.len() > 2 && off_board(all).is_none())
}

/// Judges numbers with a line each: one board, or boards with a digit for each row, or a size.
pub(super) fn finish_lone(line: u64, lone: Vec<u32>, out: &mut Findings) -> Outcome<()> {
    let width = |at: usize| lone.get(at).and_then(|&next| digits(next)).map(|all| all.len());
    let board = |at: usize| if lone[at] == 1 { Some(vec![1]) } else { digits(lone[at]) };
    let boards = (0..lone.len()).filter(|&at| width(at + 1) != Some(lone[at] as usize));
    match boards.map(|at| Some((line + at as u64, board(at)?))).collect::<Option<Vec<_>>>() {
        Some(all) => all.into_iter().try_for_each(|(at, one)| finish(at, one, Extent::Line, out)),
        None => finish(line, lone, Extent::Line, out),
    }
}
