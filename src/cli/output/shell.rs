//! Builds commands that the user can paste into a POSIX shell.

use std::ffi::OsStr;
use std::fmt;
use std::path::{Path, PathBuf};

use queens::board::{Puzzle, Square};

use super::units;

/// A command line, whose arguments are already quoted.
#[derive(Clone)]
pub struct Command(Vec<String>);

impl Command {
    /// Returns the command that started this process.
    pub fn this() -> Self {
        Self(std::env::args_os().map(quote).collect())
    }

    /// Returns a copy in which each use of `flag`, with its value, is replaced by `replacement`,
    /// or is removed if `replacement` is `None`.
    pub fn replacing(&self, flag: &str, replacement: Option<&str>) -> Self {
        let mut old = self.0.iter();
        let mut new = Vec::new();
        while let Some(argument) = old.next() {
            let unquoted = argument.trim_start_matches(['\'', '"']);
            // The value is either joined to the flag, or is the next argument and is skipped here.
            if unquoted.starts_with(&format!("{flag}="))
                || (argument == flag && old.next().is_some())
            {
                new.extend(replacement.map(str::to_owned));
            } else {
                new.push(argument.clone());
            }
        }
        Self(new)
    }

    /// Appends `arguments`, which must already be quoted.
    pub fn and(mut self, arguments: impl IntoIterator<Item = String>) -> Self {
        self.0.extend(arguments);
        self
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join(" "))
    }
}

/// Returns the `--given` and `--blocked` flags that describe `puzzle`.
pub fn squares(puzzle: &Puzzle) -> Vec<String> {
    let flags = |flag: &str, squares: &[Square]| -> Vec<String> {
        // The system limits the length of one argument, so a long list repeats the flag.
        squares
            .chunks(5000)
            .filter_map(units::squares)
            .map(|squares| format!("--{flag} {squares}"))
            .collect()
    };
    [flags("given", puzzle.given()), flags("blocked", puzzle.blocked())].concat()
}

/// Joins `numbers` with commas, as the value of a flag.
pub fn list(numbers: impl IntoIterator<Item = impl ToString>) -> String {
    numbers.into_iter().map(|number| number.to_string()).collect::<Vec<_>>().join(",")
}

/// Returns the name under which this program was started, quoted.
pub fn program() -> String {
    std::env::args_os().next().map_or("queens".to_owned(), quote)
}

/// Quotes `path` as one argument that cannot be mistaken for a flag.
pub fn path(path: &Path) -> String {
    if path.as_os_str().as_encoded_bytes().starts_with(b"-") {
        quote(Path::new(".").join(path))
    } else {
        quote(path)
    }
}

/// Quotes each of `paths` as [`path`] does, and joins them with spaces.
pub fn paths<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> String {
    paths.into_iter().map(|each| path(each)).collect::<Vec<_>>().join(" ")
}

/// Quotes `argument` so that a shell passes it on unchanged, as one argument.
pub fn quote(argument: impl AsRef<OsStr>) -> String {
    // Quoting fails only on a NUL byte, which no argument or path can hold.
    let quoted = |text: &str| shlex::try_quote(text).unwrap_or_default().into_owned();
    if let Some(text) = argument.as_ref().to_str() {
        return quoted(text);
    }
    // A name that is not UTF-8 must keep its exact bytes. Otherwise a command that should resume
    // a count would name another checkpoint, and start again.
    let mut parts = String::new();
    for part in argument.as_ref().as_encoded_bytes().utf8_chunks() {
        parts += &quoted(part.valid());
        parts.extend(part.invalid().iter().map(|byte| format!("\"$(printf '\\{byte:o}')\"")));
    }
    parts
}
