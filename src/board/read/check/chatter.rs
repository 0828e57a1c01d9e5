//! Telling the parts of boards from the chatter around them: prose, comments, labels and borders.

use std::collections::BTreeSet;

use crate::board::read::columns::{self, is_solution};
use crate::board::read::grid::{self, BLANKS, QUEENS, Row};
use crate::board::read::lexer::{End, LARGEST_NUMBER, List, Outcome, number, tokens};
use crate::board::read::squares::{self, Style, WrittenSquare};

/// The usual symbols for a queen, apart from [`QUEENS`].
pub(super) const MARKS: &str = "Xx*#1";
/// The symbol that replaces a number above 1 before a row of 0s and 1s. Such a number shows that
/// the grid's first column holds labels, also in the rows whose label is 0 or 1.
pub(super) const LABEL: char = '\0';

/// What one list is, judged without the lists around it.
pub(super) enum Item {
    Chatter,
    /// A statement of the board's size.
    Size(u32),
    Numbers(Vec<u32>, Extent),
    /// Rows of a grid. If their tokens are all numbers, the numbers may be columns instead.
    Rows(Vec<Row>, Vec<u32>),
    Squares(Vec<WrittenSquare>),
}

/// What shows where a list of columns starts and ends.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    Brackets,
    /// The list fills a line, whose first number could be a label.
    Line,
    /// Nothing does, so only a solution confirms the guess.
    Guessed,
}

/// Removes a line's colours and comment, and rewrites the brackets that do not enclose a list.
pub(super) fn filter_line(mut line: String) -> String {
    // Regular expressions are slow, so each runs only after a quick test here and in `classify`.
    if line.contains('\u{1b}') {
        line = regex!(r"\x1b\[[\d;]*m").replace_all(&line, "").into_owned();
    }
    // `#`, `%` and `$` may be squares too. A comment has a word or numbers after its sign.
    if line.contains(['#', '%', '$', '/']) {
        let comment =
            regex!(r"(^\s*[#%$]+|\s[#%$]\s)(.*[a-pr-wyz][a-z(]|\s*\d+\W+\d).*|(^|\s)//.*");
        line = comment.replace(&line.replace("#const", ""), "").into_owned();
    }
    // Some grids draw their squares as `[Q]` and `[ ]`.
    if line.as_bytes().windows(3).any(|cell| cell[0] == b'[' && cell[2] == b']') {
        let cell = regex!(r"\[([^\[\]])\]");
        line = cell.replace_all(&line.replace("[ ]", "[.]"), " $1 ").into_owned();
    }
    // R labels a matrix's columns with `[,1]`, and its rows with `[1,]` or, in CSV, `"1",`.
    // Python's `print(i, row)` gives `0 [0, 1]`.
    let start = line.trim_start();
    let rest =
        start.trim_start_matches(['[', '"']).trim_start_matches(|c: char| c.is_ascii_digit());
    let precedes_bracket = rest.trim_start().starts_with(['[', '(']);
    if start.starts_with("[,1]") {
        line.retain(|c| c == '\n');
    } else if rest.starts_with("\",") {
        line = regex!(r#"^\s*"(\d+)","#).replace(&line, "$1,").into_owned();
    } else if rest.starts_with(",]") || precedes_bracket && !start.starts_with(['[', '(']) {
        let label = regex!(r"^\s*(?:\[(\d+),\]|(\d+)\s*([\[(]))");
        line = label.replace(&line, "$1$2: $3").into_owned();
    }
    line
}

/// Returns the style of the pairs in the bracket after `text`, if `text` names them as a puzzle's.
pub(super) fn puzzle_style(text: &str) -> Option<Style> {
    let mut words = text.rsplit(|c: char| !c.is_ascii_alphanumeric());
    let name = words.find(|word| !word.is_empty() && !word.eq_ignore_ascii_case("be"))?;
    match name.to_ascii_lowercase().as_str() {
        "given" | "init" => Some(Style::Given),
        "block" | "blocks" | "blocked" => Some(Style::Blocked),
        _ => None,
    }
}

/// Decides what `list` is. Fails if it is nearly a part of a board, which must not pass as chatter.
pub(super) fn classify(list: &List) -> Outcome<Item> {
    let text = list.text.as_str();
    let numbers = columns::parse(text, &[]);
    if let Some(row) = grid::parse_regular(text) {
        return Ok(Item::Rows(vec![row], numbers.unwrap_or_default()));
    }
    let extent = if list.depth > 0 { Extent::Brackets } else { Extent::Line };
    if let Some(numbers) = numbers {
        match numbers[..] {
            [] => return Ok(Item::Chatter),
            [n] if ["board", "size", "n"].contains(&list.name.as_str()) => {
                return Ok(Item::Size(n));
            }
            [_] if !list.name.is_empty() => return Ok(Item::Chatter),
            [row, column] if list.depth > 0 => return Ok(pair(list, row, column)),
            _ if list.end == End::Fragment || are_plainly_columns(text, &numbers) => {
                return Ok(Item::Numbers(numbers, extent));
            }
            _ => {}
        }
    }
    if list.depth == 0 && regex!(r"^( +[Qq♛♕] *|[Qq♛♕]  +)$").is_match(text) {
        bail!(list.line, "spaces around a queen could be empty squares: write those as `.`");
    }
    // The size may be the first key of a JSON object, which another key follows.
    let size = regex!(r#"^\W*(letting )?[nN]\W*([=:]|be)\s*(\d+)\W*(,\s*"\w+"\W*)?$"#);
    if text.contains(['n', 'N'])
        && let Some(size) = size.captures(text)
    {
        return Ok(number(&size[3]).map_or(Item::Chatter, Item::Size));
    }
    classify_labelled(list, extent)
}

/// Classifies a `list` that may have a label or other words. This is the slow path of [`classify`].
fn classify_labelled(list: &List, extent: Extent) -> Outcome<Item> {
    let text = list.text.as_str();
    let (label, rest) = text.split_at(label_len(text));
    if let Some(squares) = [text, rest].iter().find_map(|text| labelled_squares(list.line, text)) {
        return Ok(Item::Squares(squares));
    }
    let numbers: Vec<u32> = tokens(rest).filter_map(number).collect();
    let token_count = tokens(rest).count();
    let are_numbers = token_count > 0 && numbers.len() == token_count;
    // A single number after a label is usually a total or a time.
    if are_numbers
        && token_count == 1
        && !regex!(r"(?i)^$|^(solution|board)\b").is_match(label)
        && !digit_columns(numbers[0]).is_some_and(|digits| is_solution(&digits))
    {
        return Ok(Item::Chatter);
    }
    if let Some(rows) = rows(rest, token_count, are_numbers) {
        return Ok(Item::Rows(rows, if are_numbers { numbers } else { Vec::new() }));
    } else if regex!(r"^\W*0\d{2,9}\W*$").is_match(rest) {
        // A leading zero shows that each digit is a column.
        return Ok(Item::Numbers(digits(rest), extent));
    } else if are_numbers {
        return Ok(Item::Numbers(numbers, extent));
    } else if regex!(r"^([a-zA-Z]{2,}\W+)*(\d+[ ,\n]+){3,}\d+(\W+[a-zA-Z]{2,})*\W*$").is_match(rest)
    {
        // Words stand before or after at least four numbers.
        return Ok(Item::Numbers(numbers, Extent::Guessed));
    }
    if regex!(r"^\W*(\d*[Qq]\d*/){2}").is_match(rest) {
        bail!(list.line, "this starts as FEN does, but has a symbol that is not Q or a number");
    }
    // A list that is mostly numbers or squares is a board with a typing error.
    let is_typo =
        |token: &&str| number(token).is_none() && WrittenSquare::parse(0, token).is_none();
    let typos: Vec<&str> = tokens(rest).filter(is_typo).collect();
    if !typos.is_empty() && 4 * typos.len() <= token_count {
        let (line, typo) = list.locate(typos[0]);
        bail!(line, "{typo} is not a column or a square");
    }
    Ok(Item::Chatter)
}

/// Returns whether `text`, whose tokens are `numbers`, can have neither a label nor a grid's row.
fn are_plainly_columns(text: &str, numbers: &[u32]) -> bool {
    if let [_] = numbers {
        let has_leading_zero = || tokens(text).any(|token| token.starts_with('0'));
        return text.len() < 3
            || text.contains(grid::is_column_digit) && !text.contains('.') && !has_leading_zero();
    }
    let is_column = |&number: &u32| (2..100).contains(&number) && number != 10;
    numbers[1..].iter().any(is_column) && !text.contains(". ")
}

/// Returns the length of the label that starts `text`, or 0. A label ends with a colon or an equals
/// sign, or is a number with a full stop.
fn label_len(text: &str) -> usize {
    let label = regex!(r#"(?s)^(.*(=|:\s|:$|["a-z]:))|^(\s*\d+\.)\s+(\d+[ ,]|[^\d])"#);
    let may_have_label = text.contains([':', '=']) || text.contains('.') && has_digit(text);
    let found = may_have_label.then(|| label.captures(text)).flatten();
    found.and_then(|found| found.get(1).or(found.get(3))).map_or(0, |label| label.end())
}

/// Returns the item for a `list` of two numbers.
pub(super) fn pair(list: &List, row: u32, column: u32) -> Item {
    let is_tuple = matches!(list.end, End::Close(b')' | b'}')) || list.name.starts_with('q');
    let style = if is_tuple || list.depth > 1 { Style::Pair } else { Style::Bare };
    Item::Squares(vec![WrittenSquare { line: list.line, row, column, style }])
}

/// Returns the squares that `text` consists of. They may have labels, as in `row: 1, col: 2`, or be
/// the entries of a map, as in `1: 2, 2: 4`.
fn labelled_squares(line: u64, text: &str) -> Option<Vec<WrittenSquare>> {
    if !has_digit(text) || !text.contains(|c: char| c.is_alphabetic() || ":-/".contains(c)) {
        return None;
    }
    let fields = regex!(r"(?i)^\W*(row|x)\W+(\d+)\W+(col|column|y)\W+(\d+)\W*$");
    if let Some(fields) = fields.captures(text) {
        return Some(vec![WrittenSquare::pair(line, number(&fields[2])?, number(&fields[4])?)]);
    }
    let is_map = text.contains(": ") || text.contains(":\n");
    let text = if is_map { regex!(r#"(\d)"?:\s+"#).replace_all(text, "$1:") } else { text.into() };
    let squares = squares::parse(line, &text)?;
    // `q1 q2 q3` is the heading of a table, since a board with so few queens has no file q.
    let is_heading = squares.len() > 1
        && squares[0].column > 16
        && squares.iter().all(|it| it.style == Style::Chess && it.column == squares[0].column);
    (!is_heading).then_some(squares)
}

/// Returns the rows of a grid in `text`, without their labels, unless it is more likely chatter.
fn rows(text: &str, token_count: usize, are_numbers: bool) -> Option<Vec<Row>> {
    let first = tokens(text).find(|token| token.contains(char::is_alphanumeric)).unwrap_or("");
    if let Some(rows) = grid::parse_fen(first.trim_matches(|c: char| !c.is_alphanumeric())) {
        return Some(rows);
    }
    let (label, after_label) = grid::split_left_label(text);
    let (_, middle) = grid::split_right_label(after_label);
    // Numbers around other symbols are labels, unless a 1 there is the only mark of its row.
    let has_labels = has_digit(text)
        && !has_digit(middle)
        && tokens(middle).next().is_some()
        && !regex!(r"^[\s|._-]*1[\s|._-]*$").is_match(text);
    let labels_bits =
        are_numbers && token_count > 4 && number(label).is_some_and(|label| label > 1);
    let text = if has_labels {
        middle
    } else if labels_bits {
        after_label
    } else {
        text
    };
    if token_count == 0 || is_border(text) {
        return None;
    }
    let mut rows = grid::parse(text)?;
    if let [row] = &mut rows[..] {
        // Empty cells are squares only in a row that has little else.
        if tokens(text).nth(2).is_some() {
            row.trim();
        }
        if labels_bits {
            row.runs.insert(0, (LABEL, 1));
        }
        rows = unflatten(row).unwrap_or(rows);
    }
    let is_wide = rows[0].width() > if are_numbers { 2 } else { 1 };
    let is_grid = is_wide || rows[0].has_any(QUEENS) || rows[0].has_any("X*");
    (is_grid && rows.iter().all(has_few_symbols)).then_some(rows)
}

/// Returns whether `text` is a line drawn across a grid. One `+` among dashes may be a queen.
fn is_border(text: &str) -> bool {
    let is_line = |token: &str| token.chars().all(|c| matches!(c, '-' | '+' | '─'..='╿'));
    let is_top_edge = text.starts_with(' ') && text.chars().all(|c| c == ' ' || c == '_');
    is_top_edge
        || tokens(text).all(is_line)
            && tokens(text).any(|token| token.chars().count() > 1)
            && text.matches('+').count() != 1
}

/// Cuts `row` into n rows if it is a whole grid on one line: n² squares, n of them with one symbol.
fn unflatten(row: &Row) -> Option<Vec<Row>> {
    let n = row.width().isqrt();
    if n < 4 || n * n != row.width() {
        return None;
    }
    let symbols: Vec<char> = row.squares(|_| true).into_iter().map(|(_, symbol)| symbol).collect();
    let like_first = symbols.iter().filter(|&&symbol| symbol == symbols[0]).count();
    let rows = symbols.chunks(n).map(|row| row.iter().copied().collect());
    [n, n * n - n].contains(&like_first).then(|| rows.collect())
}

/// Returns whether `row` has only the symbols that grids usually have.
pub(super) fn has_usual_symbols(row: &Row) -> bool {
    let usual = [QUEENS, MARKS, BLANKS, "Oo"];
    row.symbols().all(|c| c == LABEL || usual.iter().any(|symbols| symbols.contains(c)))
}

/// Returns whether `row` has usual symbols, or too few different ones to be a word.
fn has_few_symbols(row: &Row) -> bool {
    let others: BTreeSet<char> = row.symbols().filter(|&c| !QUEENS.contains(c)).collect();
    let may_be_word = row.has_any(QUEENS) && others.iter().any(|c| c.is_alphanumeric());
    has_usual_symbols(row) || row.width() > 2 && others.len() <= if may_be_word { 1 } else { 2 }
}

fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

fn digits(text: &str) -> Vec<u32> {
    text.chars().filter_map(|digit| digit.to_digit(10)).collect()
}

/// Returns the digits of `number`, if they could be the columns of a board, as in `2413`.
pub(super) fn digit_columns(number: u32) -> Option<Vec<u32>> {
    let digits = (100..LARGEST_NUMBER).contains(&number).then(|| digits(&number.to_string()));
    digits.filter(|digits| columns::fit_board(digits))
}

/// Returns whether `numbers` are a solution only without the first, which may then be a label.
pub(super) fn may_be_numbered(numbers: &[u32]) -> bool {
    numbers.len() > 4 && is_solution(&numbers[1..]) && !is_solution(numbers)
}
