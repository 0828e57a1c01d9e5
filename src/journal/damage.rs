//! Lines that fail their checksum, and what each may have said.
//!
//! A lost record only costs its chunk. A lost drop, or a lost record that disagreed with another, could leave a
//! wrong value standing. So damage holds back the total until a count has made up for all that it may hide.

use std::fmt;
use std::path::PathBuf;

use super::header::{number, unseal};
use crate::base::RunId;
use crate::count::Chunk;

/// What a writer ends a torn last line with, so that it is still passed over once other lines follow it.
pub(super) const TORN_MARK: &[u8] = b" #torn";
/// No repair is tried on a longer line, since the work grows with the square of the length.
const LONGEST_REPAIRED: usize = 1024;

/// A journal line that is not as it was written.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Damage {
    /// The journal.
    pub path: PathBuf,
    /// The line's number, from 1.
    pub line: u64,
    /// Whether it is an unfinished last line, as a crash or a run in mid-write leaves. That is passed over.
    pub torn: bool,
    pub(crate) loss: Loss,
    /// Names it in every copy of its journal: a checksum of the line and of what comes before it.
    pub(crate) fingerprint: u32,
}

impl Damage {
    /// Whether nothing shows what the line said, so that only a second value for every chunk makes up for it.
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
    /// Nothing: the line has been repaired, or is plainly no part of a journal.
    Nothing,
    /// One record of this chunk, which seems to have had this value.
    Record(Chunk, u128),
    /// The last lines of a file, which are not text. A power cut leaves zeros there, but so may any fault.
    Tail,
    /// Any number of lines of any kind.
    Unknown,
}

impl Loss {
    /// The loss of a line that cannot be repaired, in a count with so many `chunks`.
    pub(super) fn of(text: &[u8], chunks: u64) -> Self {
        let Some(text) = as_text(text) else { return Loss::Unknown };
        let words: Vec<&str> = text.strip_prefix("audit ").unwrap_or(text).split(' ').collect();
        // A record of format 1 has five words, and one of format 2 has six.
        if let [chunk, value, _, _, _] | [chunk, value, _, _, _, _] = words[..]
            && let Some(chunk) = number(chunk).filter(|&chunk| chunk < chunks)
        {
            return Loss::Record(Chunk(chunk), number(value).unwrap_or(u128::MAX));
        }
        let has_run = words.iter().any(|word| word.parse::<RunId>().is_ok());
        let has_checksum = unseal(format!(" {text}").as_bytes()).is_some();
        if has_run || has_checksum { Loss::Unknown } else { Loss::Nothing }
    }

    /// Reads what [`Loss`] displays as.
    pub(super) fn parse<'a>(mut words: impl Iterator<Item = &'a str>) -> Option<Self> {
        Some(match words.next()? {
            "nothing" => Loss::Nothing,
            "record" => Loss::Record(Chunk(number(words.next()?)?), number(words.next()?)?),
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

/// `bytes` as text, unless they have something that no editor would write.
pub(super) fn as_text(bytes: &[u8]) -> Option<&str> {
    let is_plain = |text: &&str| text.chars().all(|c| c == '\t' || !c.is_control());
    str::from_utf8(bytes).ok().filter(is_plain)
}

/// The line or the two lines that `text` was, if one of its bytes has had a bit flipped or has taken the place
/// of a digit or a line end. The first must pass `is_sound`, and a second `may_follow`.
///
/// A checksum of 32 bits passes a wrong guess for about one line in four million.
pub(super) fn repaired(
    text: &[u8],
    is_sound: impl Fn(&[u8]) -> bool,
    may_follow: impl Fn(&[u8]) -> bool,
) -> Option<Vec<Vec<u8>>> {
    if text.len() > LONGEST_REPAIRED {
        return None;
    }
    // One flipped bit turns a 0 into a space, which has been trimmed if it was at either end.
    let with_zero = [[b"0", text].concat(), [b"0 ", text].concat(), [text, b"0"].concat()];
    if let Some(line) = with_zero.into_iter().find(|line| is_sound(line)) {
        return Some(vec![line]);
    }
    let mut guess = text.to_vec();
    for (at, &byte) in text.iter().enumerate() {
        let (before, after) = (&text[..at], &text[at + 1..]);
        if is_sound(before) && may_follow(after) {
            return Some(vec![before.to_vec(), after.to_vec()]);
        }
        for replacement in (0..8).map(|bit| byte ^ 1 << bit).chain(b'0'..=b'9') {
            guess[at] = replacement;
            if is_sound(&guess) {
                return Some(vec![guess]);
            }
        }
        guess[at] = byte;
    }
    None
}
