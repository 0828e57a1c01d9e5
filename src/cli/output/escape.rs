//! Escapes text that comes from users or files, so that no output format treats it as markup or
//! as a command.

/// Prefixes an apostrophe to a CSV field that a spreadsheet would run as a formula. Quoting is
/// left to the CSV writer.
pub fn csv(text: &str) -> String {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) {
        format!("'{text}")
    } else {
        text.to_owned()
    }
}

/// Replaces control characters with spaces, so that `text` is one line without escape codes.
pub fn line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Escapes `text` for a cell of a Markdown table, or for the middle of a line.
pub fn markdown(text: &str) -> String {
    let chars: Vec<char> = line(text).chars().collect();
    // An underscore between two letters or digits does not start emphasis.
    let is_in_word = |index: usize| {
        index > 0
            && chars[index - 1].is_alphanumeric()
            && chars.get(index + 1).is_some_and(|c| c.is_alphanumeric())
    };
    let mut escaped = String::new();
    for (index, &c) in chars.iter().enumerate() {
        match c {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            '_' if is_in_word(index) => escaped.push(c),
            '\\' | '|' | '`' | '*' | '_' | '[' | ']' | '~' | '$' => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// Escapes `text` for a cell or a caption in LaTeX. The result needs no package and no particular
/// font encoding.
pub fn latex(text: &str) -> String {
    let mut escaped = String::new();
    for c in line(text).chars() {
        match c {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => escaped.extend(['\\', c]),
            '\\' => escaped += r"\textbackslash{}",
            '~' => escaped += r"\textasciitilde{}",
            '^' => escaped += r"\textasciicircum{}",
            '<' => escaped += r"\textless{}",
            '>' => escaped += r"\textgreater{}",
            '|' => escaped += r"\textbar{}",
            // At the start of a row, these would be read as part of the preceding `\\`.
            '[' | '*' => escaped.extend(['{', c, '}']),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// Escapes `text` as the content of an SVG element.
pub fn xml(text: &str) -> String {
    line(text)
        .replace(['\u{fffe}', '\u{ffff}'], " ")
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}
