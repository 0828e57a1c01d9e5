//! Commands for the user to paste into a POSIX shell.

use std::ffi::OsStr;
use std::path::Path;

/// The command that started this process.
pub fn this_command() -> String {
    std::env::args_os().map(quote).collect::<Vec<_>>().join(" ")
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

fn quote(word: impl AsRef<OsStr>) -> String {
    // Quoting fails only on a NUL byte, which no argument or path can hold.
    shlex::try_quote(&word.as_ref().to_string_lossy()).unwrap_or_default().into_owned()
}
