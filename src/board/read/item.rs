//! What a list of words is.

use super::grid::{self, Row};
use super::lexer::{List, shown};
use super::number::number;
use super::{ReadError, unreadable};
use crate::board::Square;

pub(super) enum Item {
    /// Columns, or a grid's row of 0 and 1.
    Numbers(Vec<u32>),
    /// A number on its own, with its digits: a size, a column, or a board or row without blanks.
    Lone(u32, Vec<u32>),
    /// A 1 among empty cells: a row of a grid, or one of a column of numbers.
    LoneOne(Row),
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
pub(super) fn read(mut list: List, first: bool) -> Result<Item, ReadError> {
    let text = String::from_utf8_lossy(&list.text);
    let all: Vec<&str> = text.split_terminator(' ').collect();
    if list.is_label || is_decoration(&all) {
        return Ok(Item::Nothing);
    }
    if is_comment(&all) {
        return Ok(Item::Comment);
    }
    if let Some(row) = grid::sparse_row(&all, &list.layout) {
        return Ok(if all == ["1"] { Item::LoneOne(row) } else { Item::Rows(vec![row]) });
    }
    if let Some(why) = ambiguity(&all, &list, first) {
        return unreadable(list.line, why);
    }

    let label = label_len(&all);
    let words = &all[label..];
    if words.is_empty() {
        return Ok(Item::Nothing);
    }
    if !list.mixed {
        list.numbers.drain(..label);
        return Ok(numbers(list.numbers, words));
    }
    if let Some(values) = words.iter().map(|word| number(word.as_bytes())).collect() {
        return Ok(numbers(values, words));
    }
    if let Some(rows) = grid::rows(words).or_else(|| grid::fen(words[0])) {
        return Ok(Item::Rows(rows));
    }
    let n = words.len() as u32;
    if let Some(squares) = words.iter().map(|word| Square::parse(word, n)).collect() {
        return Ok(Item::Squares(squares));
    }
    if first && is_title(&all, list.numbers.len()) {
        return Ok(Item::Nothing);
    }
    unreadable(list.line, complaint(words))
}

/// The words of a label, as in `Solution 3: 2 4 1 3` or `3. 2 4 1 3`.
fn label_len(all: &[&str]) -> usize {
    let is_numbered = all.len() > 1
        && all[0].strip_suffix('.').is_some_and(|digits| number(digits.as_bytes()).is_some())
        && !all[1..].iter().any(|word| word.contains('.') && number(word.as_bytes()).is_some());
    let named = all.iter().rposition(|word| word.ends_with([':', '=']));
    named.map_or(usize::from(is_numbered), |label| label + 1)
}

/// What programs print around boards: a heading, a total, a ruled line, the files' letters, a type.
fn is_decoration(all: &[&str]) -> bool {
    let starts = |name: &str| all[0].trim_end_matches(':').eq_ignore_ascii_case(name);
    let is_heading =
        (starts("solution") || starts("board")) && all.len() <= 2 && label_len(all) == 0;
    let is_rule =
        matches!(all, [word] if word.len() > 2 && word.chars().all(|c| "+-=".contains(c)));
    let is_file = |(word, letter): (&&str, u8)| word.as_bytes().eq_ignore_ascii_case(&[letter]);
    let is_files = (2..=26).contains(&all.len()) && all.iter().zip(b'a'..=b'z').all(is_file);
    is_heading || starts("total") || is_rule || is_files || all[0].starts_with("dtype=")
}

/// A board with a slip in it is mostly numbers or squares, and must not pass for a title.
fn is_title(all: &[&str], numbers: usize) -> bool {
    let letters = |word: &str| word.chars().filter(|c| c.is_alphabetic()).count();
    let is_name = |word: &&str| (letters(word) > 1 && !is_square(word)) || word.contains('=');
    // Headings such as q1, q2 and so on, whose letter is past the board's last file.
    let is_heading = |(word, number): (&&str, u32)| {
        word.strip_suffix(&number.to_string()) == all[0].strip_suffix('1') && letters(word) > 0
    };
    let size = all.concat().to_lowercase();
    let is_size =
        size.split_once(['x', '×']).is_some_and(|(a, b)| a == b && number(a.as_bytes()).is_some());
    (all.iter().any(is_name) && 2 * numbers <= all.len())
        || (all[0].ends_with('1') && all.iter().zip(1..).all(is_heading))
        || is_size
}

/// Why a list that could be read would likely be misread.
fn ambiguity(all: &[&str], list: &List, first: bool) -> Option<&'static str> {
    let layout = &list.layout;
    let is_padded = layout.separators == 0 && (layout.indented || layout.spaces > 1);
    let is_key =
        |word: &&&str| word.strip_suffix(':').is_some_and(|key| number(key.as_bytes()).is_some());
    let counts_up = || list.numbers.iter().copied().eq(0..list.numbers.len() as u32);
    if list.mixed && is_padded && matches!(all, [word] if grid::is_queen(word)) {
        Some("spaces around a queen could be empty squares: write those as `.`")
    } else if all.iter().filter(is_key).count() > 1 {
        Some("this maps rows to columns: write only the columns, or row:column from 1")
    } else if first
        && !list.mixed
        && all.len() > 2
        && layout.cells[0] == 1
        && !layout.ruled
        && counts_up()
    {
        Some(
            "this could be a board, or the heading of a table with an index: save it without either",
        )
    } else {
        None
    }
}

fn is_square(word: &str) -> bool {
    Square::parse(word, u32::MAX).is_some()
}

/// Why `words` are no board.
fn complaint(words: &[&str]) -> String {
    let n = words.len() as u32;
    let is_strange = |word: &&&str| {
        number(word.as_bytes()).is_none() && !is_square(word) && grid::row(word).is_none()
    };
    let is_number = |word: &&str| number(word.as_bytes()).is_some();
    // Among numbers, the odd one out is the slip.
    let mostly_numbers = 2 * words.iter().filter(|word| is_number(word)).count() > words.len();
    let slip = words.iter().find(|word| mostly_numbers && !is_number(word));
    let off_board = words.iter().find(|word| Square::parse(word, n).is_none());
    match (words.iter().find(is_strange).or(slip), off_board) {
        (Some(word), _) => {
            format!("{} is not a column, a square or a row of a grid", shown(word.as_bytes()))
        }
        (None, Some(word)) if words.iter().all(|word| is_square(word)) => {
            format!("{word} is off the {n} x {n} board that {n} queens make")
        }
        _ => "this mixes columns, squares or a grid: a grid's rows must have no numbers".to_owned(),
    }
}

/// `#` may also be a queen in a grid, or start a spreadsheet's error, as in `#N/A` and `#REF!`.
fn is_comment(words: &[&str]) -> bool {
    let first = words[0];
    let is_error = first == "#N/A" || first.ends_with(['!', '?']);
    let is_grid =
        grid::rows(words).is_some() && words.iter().any(|word| word.chars().any(|c| c != '#'));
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
            Item::Rows(words.iter().filter_map(|word| grid::row(word)).collect())
        }
        _ => Item::Numbers(values),
    }
}
