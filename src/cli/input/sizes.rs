//! Board sizes on stdin.
//!
//! What has already arrived is looked over before any of it is answered.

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
/// The most words that are looked over at once.
const LOOKAHEAD: usize = 100_000;

/// The sizes on stdin, each at most `MAX`, up to a `0`, a `-1` or the end.
pub fn from_stdin<const MAX: u32>(console: Console) -> Outcome<impl Iterator<Item = Outcome<u32>>> {
    if io::stdin().is_terminal() {
        console.note("Type board sizes, and 0 to end.");
    }
    let mut arrivals = Arrivals::on_stdin()?;
    let (mut words, mut is_first) = (VecDeque::new(), true);
    Ok(std::iter::from_fn(move || {
        if words.is_empty() {
            words = arrived(&mut arrivals, is_first);
            if let Some(failure) = not_sizes(words.make_contiguous()) {
                return Some(Err(failure));
            }
        }
        let (line, text) = match words.pop_front()? {
            Ok(word) => word,
            Err(error) => return Some(Err(Failure::Unusable(error.to_string()))),
        };
        let (size, was_first) = (parse::size::<MAX>(&text), std::mem::take(&mut is_first));
        if size != Ok(0) && text != "-1" {
            return Some(size.map_err(|why| {
                Failure::Unusable(format!("line {line}: {:?}: {why}", format!("{text:.40}")))
            }));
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

/// The next word, and those that come with it. Only the `first` of them are worth a wait.
fn arrived(arrivals: &mut Arrivals, first: bool) -> VecDeque<Word> {
    let (next, pause) = (arrivals.wait_for_word(), if first { PAUSE } else { PAUSE / 50 });
    let more = std::iter::from_fn(|| arrivals.next_within(pause));
    next.into_iter().chain(more).take(LOOKAHEAD).collect()
}

/// The failure if `words` have a line that is plainly a board's, before any that ends the sizes.
fn not_sizes(words: &[Word]) -> Option<Failure> {
    let words: Vec<&(u64, String)> = words.iter().map_while(|word| word.as_ref().ok()).collect();
    for line in words.chunk_by(|a, b| a.0 == b.0) {
        let is_bits = |word: &str| word.bytes().all(|byte| b"01".contains(&byte));
        let end = line.iter().position(|(_, word)| word == "0" || word == "-1");
        let is_row = line.len() > 3
            && line.iter().all(|(_, word)| word == "0" || word == "1")
            && end.is_some_and(|end| end + 1 < line.len());
        let is_foreign = |word: &str| {
            !word.parse().is_ok_and(f64::is_finite)
                || word.len() > 2 && word.starts_with('0') && is_bits(word)
        };
        let foreign = line[..end.unwrap_or(line.len())].iter().find(|(_, word)| is_foreign(word));
        let board =
            || line.iter().map(|(_, word)| format!("{word} ")).collect::<String>().parse::<Board>();
        let is_solution = line.len() > 3
            && board()
                .is_ok_and(|board| board.n() as usize == line.len() && board.conflict().is_none());
        if let Some((number, word)) =
            foreign.copied().or((is_row || is_solution).then_some(line[0]))
        {
            let what = if is_row {
                "a row of 0 and 1".to_owned()
            } else if is_solution {
                "a solution".to_owned()
            } else {
                format!("{:?}", format!("{word:.40}"))
            };
            return Some(Failure::Unusable(format!(
                "line {number}: {what} is not a size, so this is not a list of sizes; a puzzle is read with --given-file -"
            )));
        }
        end.is_none().then_some(())?;
    }
    None
}
