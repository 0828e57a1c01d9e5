//! Board sizes on stdin.
//!
//! The words that have already arrived are inspected before any is answered, so that a board that
//! was piped in by mistake is refused.

use std::collections::VecDeque;
use std::io::{self, IsTerminal};
use std::time::Duration;

use queens::board::Board;

use super::arrivals::{Arrivals, Word};
use crate::cli::args::parse;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::terminal::Console;

/// Input that has paused for this long is taken to wait for an answer.
const PAUSE: Duration = Duration::from_millis(50);
/// The most words that are inspected at once.
const LOOKAHEAD: usize = 100_000;

/// Reads the sizes on stdin, each at most `MAX`, up to a `0`, a `-1` or the end.
pub fn from_stdin<const MAX: u32>(console: Console) -> Outcome<impl Iterator<Item = Outcome<u32>>> {
    if io::stdin().is_terminal() {
        console.note("Type board sizes, and 0 to end.");
    }
    let mut arrivals = Arrivals::on_stdin()?;
    let mut words = VecDeque::new();
    let mut is_first = true;
    Ok(std::iter::from_fn(move || {
        if words.is_empty() {
            words = arrived(&mut arrivals, is_first);
            if let Err(failure) = refuse_boards(words.make_contiguous()) {
                return Some(Err(failure));
            }
        }
        let (line, text) = match words.pop_front()? {
            Ok(word) => word,
            Err(error) => return Some(Err(Failure::Unusable(error.to_string()))),
        };
        let size = parse::size::<MAX>(&text);
        let was_first = std::mem::take(&mut is_first);
        if size != Ok(0) && text != "-1" {
            let unusable =
                |why| Failure::Unusable(format!("line {line}: {}: {why}", quoted(&text)));
            return Some(size.map_err(unusable));
        }
        if was_first && size == Ok(0) {
            console.note("note: a 0 ends the input; n = 0 must be given as an argument");
        }
        if !words.is_empty() || arrivals.next_within(PAUSE).is_some() {
            console.note(format_args!(
                "note: the {text} on line {line} ends the input, and what follows it is ignored"
            ));
        }
        None
    }))
}

/// Waits for the next word, and returns it with those that follow it at once. Later words get a
/// shorter pause than the first, so that a judge's many questions are answered quickly.
fn arrived(arrivals: &mut Arrivals, is_first: bool) -> VecDeque<Word> {
    let next = arrivals.wait_for_word();
    let pause = if is_first { PAUSE } else { PAUSE / 50 };
    let more = std::iter::from_fn(|| arrivals.next_within(pause));
    next.into_iter().chain(more).take(LOOKAHEAD).collect()
}

/// Fails if a line of `words`, up to the one that ends the sizes, is plainly part of a board.
fn refuse_boards(words: &[Word]) -> Outcome {
    let words: Vec<&(u64, String)> = words.iter().map_while(|word| word.as_ref().ok()).collect();
    for line in words.chunk_by(|a, b| a.0 == b.0) {
        let texts: Vec<&str> = line.iter().map(|(_, text)| text.as_str()).collect();
        let end = texts.iter().position(|text| ["0", "-1"].contains(text));
        if let Some(what) = describe_non_size(&texts, end.unwrap_or(texts.len())) {
            return Err(Failure::Unusable(format!(
                "line {}: {what} is not a size, so this is not a list of sizes; a puzzle is read with --given-file -",
                line[0].0
            )));
        } else if end.is_some() {
            break;
        }
    }
    Ok(())
}

/// Describes what in `line` cannot be a size, if anything. The sizes stop at index `end`.
fn describe_non_size(line: &[&str], end: usize) -> Option<String> {
    if line.len() > 3 {
        if end + 1 < line.len() && line.iter().all(|word| ["0", "1"].contains(word)) {
            return Some("a row of 0 and 1".to_owned());
        }
        let is_solution = |it: Board| it.n() as usize == line.len() && it.conflict().is_none();
        if line.join(" ").parse().is_ok_and(is_solution) {
            return Some("a solution".to_owned());
        }
    }
    let is_grid_row = |word: &str| {
        word.len() > 2 && word.starts_with('0') && word.bytes().all(|byte| b"01".contains(&byte))
    };
    let is_number = |word: &str| word.parse().is_ok_and(f64::is_finite);
    line[..end].iter().find(|word| !is_number(word) || is_grid_row(word)).map(|word| quoted(word))
}

/// Quotes the start of `word`, for a message.
fn quoted(word: &str) -> String {
    format!("{:?}", format!("{word:.40}"))
}
