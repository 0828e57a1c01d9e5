//! Board sizes on stdin.

use std::io::{self, IsTerminal};

use queens::board;

use super::text::Source;
use crate::cli::args::parse;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::terminal::Console;

/// The sizes on stdin, each at most `MAX`, up to a `0`, a `-1` or the end. No line is read before
/// it is needed.
pub fn from_stdin<const MAX: u32>(console: Console) -> Outcome<impl Iterator<Item = Outcome<u32>>> {
    if io::stdin().is_terminal() {
        console.note("Type board sizes, and 0 to end.");
    }
    let words = board::read_words(Source::new(None).open()?).enumerate();
    Ok(words.map_while(move |(position, word)| match word {
        Err(error) => Some(Err(Failure::Unusable(error.to_string()))),
        Ok((line, text)) => match parse::size::<MAX>(&text) {
            Ok(0) if position == 0 => {
                console.note("note: a 0 ends the input; n = 0 must be given as an argument");
                None
            }
            Ok(0) => None,
            Err(_) if text == "-1" => None,
            size => Some(size.map_err(|why| {
                Failure::Unusable(format!("line {line}: {:?}: {why}", format!("{text:.40}")))
            })),
        },
    }))
}
