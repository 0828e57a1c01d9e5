//! What one list is, taken by itself.

use super::columns::{self, Extent};
use super::lexer::{List, has_digit, number, numbers, words};
use super::pairs::Pair;
use super::row::Row;
use super::{Outcome, unreadable};

pub(super) enum Item {
    /// No part of a board.
    Text,
    /// A statement of the board's size.
    Size(u32),
    Numbers(Vec<u32>, Extent),
    /// Rows of a grid, and the numbers that they are if they are none.
    Rows(Vec<Row>, Vec<u32>),
    Pairs(Vec<Pair>),
}

/// Reads a list.
pub(super) fn read(list: &List) -> Outcome<Item> {
    // The patterns that take any list are slow, and a large grid has only rows like these.
    Row::plain(&list.text)
        .map_or_else(|| read_any(list), |(row, numbers)| Ok(Item::Rows(vec![row], numbers)))
}

fn read_any(list: &List) -> Outcome<Item> {
    let (all, name) = (list.text.as_str(), list.name.as_deref().unwrap_or_default());
    let numbers: Option<Vec<u32>> = numbers(all);
    let extent = if list.name.is_some() { Extent::Marked } else { Extent::Line };
    // Only columns have a digit past 1, unless it is in a label or follows a leading zero.
    let is_plain = |numbers: &[u32]| match numbers {
        [_] => {
            all.contains(|c| ('2'..='9').contains(&c))
                && !all.contains('.')
                && words(all).all(|word| !word.starts_with('0'))
        }
        _ => {
            numbers[1..].iter().any(|&at| (2..100).contains(&at) && at != 10) && !all.contains(". ")
        }
    };
    match numbers.as_deref() {
        Some([]) => return Ok(Item::Text),
        Some(&[n]) if ["board", "size", "n"].contains(&name) => return Ok(Item::Size(n)),
        Some([_]) if !name.is_empty() => return Ok(Item::Text),
        Some(&[row, column]) if list.name.is_some() => {
            return Ok(Item::Pairs(vec![Pair::of(row, column, name, list.end)]));
        }
        // Most input is plain columns, which need none of the slower patterns below.
        Some(plain @ [_, ..]) if list.end == ' ' || is_plain(plain) || all.len() < 3 => {
            return Ok(Item::Numbers(numbers.unwrap_or_default(), extent));
        }
        _ if regex!(r"^( +[Qq♛♕] *|[Qq♛♕]  +)$").is_match(all) && list.name.is_none() => {
            let why = "spaces around a queen could be empty squares: write those as `.`";
            return unreadable(list.line, why);
        }
        // The top edge of a grid, which has no `|` before it.
        _ if regex!(r"^ [ _]+$").is_match(all) => return Ok(Item::Text),
        _ => {}
    }
    // The patterns are slow, and a wide grid has long rows, so each is tried only where it can match.
    let size = regex!(r"^\W*(letting )?[nN]\W*([=:]|be)\s*(\d+)\W*$");
    if let Some(size) = all.contains(['n', 'N']).then(|| size.captures(all)).flatten() {
        return Ok(number(&size[3]).map_or(Item::Text, Item::Size));
    }
    // A label ends with a colon or an equals sign, or is a number with a full stop.
    let label = regex!(r#"^(.*(=|:\s|:$|["a-z]:))|^(\s*\d+\.)\s+(\d+[ ,]|[^\d])"#);
    let may_have_label = all.contains([':', '=']) || all.contains('.') && has_digit(all);
    let label = may_have_label.then(|| label.captures(all)).flatten();
    let label = label.and_then(|found| found.get(1).or(found.get(3)));
    let (label, text) = all.split_at(label.map_or(0, |label| label.end()));
    if let Some(pairs) = [all, text].into_iter().find_map(|text| Pair::all_in(text, name)) {
        return Ok(Item::Pairs(pairs));
    }
    let (words, numbers): (Vec<&str>, Vec<u32>) =
        (words(text).collect(), words(text).filter_map(number).collect());
    let slips: Vec<_> =
        words.iter().filter(|word| number(word).is_none() && Pair::parse(word).is_none()).collect();
    // Most numbers after a label are totals and times.
    let is_figure = words.len() == 1
        && numbers.len() == 1
        && !regex!(r"(?i)^$|^(solution|board)\b").is_match(label);
    let is_board = |one| columns::digits(one).is_some_and(|digits| columns::is_solution(&digits));
    Ok(match Row::all_in(text) {
        _ if is_figure && !is_board(numbers[0]) => Item::Text,
        Some(rows) => {
            Item::Rows(rows, if words.len() == numbers.len() { numbers } else { Vec::new() })
        }
        None if regex!(r"^\W*0\d{2,9}\W*$").is_match(text) => {
            Item::Numbers(columns::digits_of(text), extent)
        }
        None if !words.is_empty() && words.len() == numbers.len() => Item::Numbers(numbers, extent),
        None if regex!(r"^([a-zA-Z]{2,}\W+)*(\d+[ ,]+){3,}\d+(\W+[a-zA-Z]{2,})*\W*$")
            .is_match(text) =>
        {
            Item::Numbers(numbers, Extent::Guessed)
        }
        // A board with a slip in it is mostly numbers or squares, and must not pass for text.
        None if !slips.is_empty() && 4 * slips.len() <= words.len() => {
            let why = format!("{:.42} is not a column or a square", format!("{:?}", slips[0]));
            return unreadable(list.line, why);
        }
        None => Item::Text,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_rows_are_read_as_the_patterns_read_them() {
        let mut plain = 0;
        for (symbols, gap) in [[".", "Q"], ["_", "Q"], ["-", "Q"], ["0", "1"]]
            .into_iter()
            .flat_map(|symbols| ["", " ", ",", ", "].map(|gap| (symbols, gap)))
        {
            for (n, at, name) in (1..20).flat_map(|n| {
                (0..n).flat_map(move |at| [(n, at, None), (n, at, Some(String::new()))])
            }) {
                let text = (0..n)
                    .map(|column| symbols[usize::from(column == at)])
                    .collect::<Vec<_>>()
                    .join(gap);
                let list = List { line: 1, text, name, end: '\n' };
                let Some((row, numbers)) = Row::plain(&list.text) else { continue };
                let Ok(Item::Rows(rows, all)) = read_any(&list) else { panic!("{}", list.text) };
                assert!(rows.len() == 1 && rows[0].0 == row.0 && all == numbers, "{}", list.text);
                plain += 1;
            }
        }
        assert!(plain > 4000);
    }
}
