//! Commands for the user to paste into a POSIX shell.

use std::ffi::OsStr;
use std::fmt;
use std::path::{Path, PathBuf};

use queens::board::{Puzzle, Square};

use super::units;

/// A command, as words that are already quoted.
#[derive(Clone)]
pub struct Command(Vec<String>);

impl Command {
    /// The command that started this process.
    pub fn this() -> Self {
        Self(std::env::args_os().map(quote).collect())
    }

    /// Puts `replacement` in the place of each `flag` and its value.
    pub fn replacing(&self, flag: &str, replacement: Option<&str>) -> Self {
        let (mut old, mut words) = (self.0.iter(), Vec::new());
        while let Some(word) = old.next() {
            let is_joined = word.trim_start_matches(['\'', '"']).starts_with(&format!("{flag}="));
            let is_flag = is_joined || (word == flag && old.next().is_some());
            words.extend(if is_flag { replacement.map(str::to_owned) } else { Some(word.clone()) });
        }
        Self(words)
    }

    /// Adds words that are already quoted.
    pub fn and(mut self, words: impl IntoIterator<Item = String>) -> Self {
        self.0.extend(words);
        self
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join(" "))
    }
}

/// The flags that give the queens and block the squares of a board.
pub fn squares(puzzle: &Puzzle) -> Vec<String> {
    let flags = |flag: &str, squares: &[Square]| -> Vec<String> {
        // The system limits the length of one argument, so a long list goes in several.
        squares
            .chunks(5000)
            .filter_map(units::squares)
            .map(|squares| format!("--{flag} {squares}"))
            .collect()
    };
    [flags("given", puzzle.given()), flags("blocked", puzzle.blocked())].concat()
}

/// Numbers as one value of a flag.
pub fn list(numbers: impl IntoIterator<Item = impl ToString>) -> String {
    numbers.into_iter().map(|number| number.to_string()).collect::<Vec<_>>().join(",")
}

/// How this program was called.
pub fn program() -> String {
    std::env::args_os().next().map_or("queens".to_owned(), quote)
}

/// A path as one word that cannot be taken for a flag.
pub fn path(path: &Path) -> String {
    if path.as_os_str().as_encoded_bytes().starts_with(b"-") {
        quote(Path::new(".").join(path))
    } else {
        quote(path)
    }
}

/// Paths, each as one word that cannot be taken for a flag.
pub fn paths<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> String {
    paths.into_iter().map(|each| path(each)).collect::<Vec<_>>().join(" ")
}

/// Any text as one word.
pub fn quote(word: impl AsRef<OsStr>) -> String {
    // Quoting fails only on a NUL byte, which no argument or path can hold.
    let quoted = |text: &str| shlex::try_quote(text).unwrap_or_default().into_owned();
    if let Some(text) = word.as_ref().to_str() {
        return quoted(text);
    }
    // A name in an older encoding must come back as the same bytes, or a resume would start anew.
    let mut parts = String::new();
    for part in word.as_ref().as_encoded_bytes().utf8_chunks() {
        parts += &quoted(part.valid());
        parts.extend(part.invalid().iter().map(|byte| format!("\"$(printf '\\{byte:o}')\"")));
    }
    parts
}
