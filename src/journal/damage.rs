//! Damaged lines: what each may have held, and how a line with one wrong byte is repaired.
//!
//! A lost record costs only the work of its chunk. But a lost drop, or a lost record that disagreed
//! with another, could leave a wrong value unchallenged. So damage blocks the total until a count
//! has recomputed everything that the damage may affect.

use std::fmt;
use std::path::PathBuf;

use super::header::number;
use crate::count::Chunk;

/// The text that a writer appends to a torn last line, so that readers still skip that line once
/// other lines follow it.
pub(super) const TORN_MARK: &[u8] = b" #torn";
/// The length of the longest line that a repair is tried on. The work of a repair grows with the
/// square of the length.
const LONGEST_REPAIRED: usize = 1024;

/// The bytes that a record consists of.
const DIGITS_AND_SPACE: &[u8; 17] = b"0123456789abcdef ";

/// A line of a journal that is not as it was written.
///
/// Unless the line is only [torn](Damage::torn), there is no total until a count has recomputed
/// whatever the line may have held.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Damage {
    /// The path of the journal.
    pub path: PathBuf,
    /// The line's number, counting from 1.
    pub line: u64,
    /// Whether the line is an unfinished last line, such as a crash or a write in progress leaves.
    /// A torn line is harmless, and is skipped.
    pub torn: bool,
    pub(crate) loss: Loss,
    /// A number that identifies the damaged line in every copy of its journal. It is a checksum of
    /// the line and of what comes before it.
    pub(crate) fingerprint: u32,
}

impl Damage {
    /// Returns whether nothing shows what the line held. It may then have been a drop or a record
    /// that disagreed with another, so every chunk must be confirmed before there is a total,
    /// unless the count is told to [accept the damage](crate::Checkpoint::accept_damage).
    pub fn may_hide_anything(&self) -> bool {
        self.loss == Loss::Unknown
    }
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = if self.torn { "is cut short" } else { "is damaged" };
        write!(f, "{}: line {} {what}", self.path.display(), self.line)
    }
}

/// What may have been lost with a damaged line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Loss {
    /// Nothing was lost: the line has been repaired and was no record of the count, or it is
    /// plainly not a journal's line.
    Nothing,
    /// The line has been repaired, and was a record of this chunk with this value.
    Record(Chunk, u128),
    /// The last records of a process that never ended were lost. A power cut leaves zeros in their
    /// place.
    Tail,
    /// Any number of lines of any kind may have been lost.
    Unknown,
}

impl Loss {
    /// Returns the loss of a line that cannot be repaired. Plain text with nothing that resembles a
    /// run's id or a checksum is taken to be a comment that lacks its `#`.
    pub(super) fn of(text: &[u8]) -> Self {
        let is_id =
            |token: &str| token.len() >= 8 && token.bytes().all(|byte| byte.is_ascii_hexdigit());
        let is_comment =
            as_text(text).is_some_and(|text| text.split(' ').all(|token| !is_id(token)));
        if is_comment { Loss::Nothing } else { Loss::Unknown }
    }

    /// Parses the tokens that [`Loss`] is displayed as.
    pub(super) fn parse<'a>(mut tokens: impl Iterator<Item = &'a str>) -> Option<Self> {
        Some(match tokens.next()? {
            "nothing" => Loss::Nothing,
            "record" => Loss::Record(Chunk(number(tokens.next()?)?), number(tokens.next()?)?),
            "tail" => Loss::Tail,
            _ => Loss::Unknown,
        })
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Loss::Nothing => f.write_str("nothing"),
            Loss::Record(chunk, value) => write!(f, "record {chunk} {value}"),
            Loss::Tail => f.write_str("tail"),
            Loss::Unknown => f.write_str("unknown"),
        }
    }
}

/// Returns `bytes` as text, if they are UTF-8 with no control characters other than tabs.
pub(super) fn as_text(bytes: &[u8]) -> Option<&str> {
    let is_plain = |text: &&str| text.chars().all(|c| c == '\t' || !c.is_control());
    str::from_utf8(bytes).ok().filter(is_plain)
}

/// Repairs `text` if one byte of it is wrong, and returns the one or two lines that it was.
///
/// It tries each of these errors at each position:
///
/// - a line end has become some other byte, and so has joined two lines;
/// - a bit has flipped, or a digit or a space has become some other byte;
/// - a byte has been inserted;
/// - a digit or a space has been deleted.
///
/// The first line must pass `is_sound`, and a second line must pass `may_follow`. A checksum of 32
/// bits lets a wrong guess through for about one record in a million.
pub(super) fn repair_one_byte(
    text: &[u8],
    is_sound: impl Fn(&[u8]) -> bool,
    may_follow: impl Fn(&[u8]) -> bool,
) -> Option<Vec<Vec<u8>>> {
    if text.len() > LONGEST_REPAIRED {
        return None;
    }
    let mut guess = Vec::new();
    let mut try_line = |fragments: &[&[u8]]| {
        guess.clear();
        for fragment in fragments {
            guess.extend_from_slice(fragment);
        }
        is_sound(&guess).then(|| vec![guess.clone()])
    };
    for at in 0..text.len() {
        let (before, after) = (&text[..at], &text[at + 1..]);
        if is_sound(before) && may_follow(after) {
            return Some(vec![before.to_vec(), after.to_vec()]);
        }
        let flips = (0..8).map(|bit| text[at] ^ 1 << bit);
        for byte in flips.chain(*DIGITS_AND_SPACE) {
            if let Some(lines) = try_line(&[before, &[byte], after]) {
                return Some(lines);
            }
        }
        if let Some(lines) = try_line(&[before, after]) {
            return Some(lines);
        }
    }
    for at in 0..=text.len() {
        for &byte in DIGITS_AND_SPACE {
            if let Some(lines) = try_line(&[&text[..at], &[byte], &text[at..]]) {
                return Some(lines);
            }
        }
    }
    // One flipped bit turns the chunk number 0 into a space, which the reader has then trimmed off
    // together with the space after it.
    try_line(&[b"0 ", text])
}
