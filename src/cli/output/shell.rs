//! Commands for the user to paste into a POSIX shell.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// The command that started this process.
pub fn this_command() -> String {
    std::env::args_os().map(quote).collect::<Vec<_>>().join(" ")
}

/// The same with another `value` for a `flag` that it has.
pub fn this_command_with(flag: &str, value: &str) -> String {
    let (mut args, mut words) = (std::env::args_os().map(quote), Vec::new());
    while let Some(word) = args.next() {
        let is_joined = word.trim_start_matches('\'').starts_with(&format!("{flag}="));
        let is_flag = is_joined || (word == flag && args.next().is_some());
        words.push(if is_flag { format!("{flag} {value}") } else { word });
    }
    words.join(" ")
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

/// Several of those.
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
