//! Lines that fail their checksum, and what each may have said.
//!
//! A lost record only costs its chunk. A lost drop, or a lost record that disagreed with another, could leave a
//! wrong value standing. So damage holds back the total until a count has made up for all that it may hide.

use std::fmt;
use std::path::PathBuf;

use super::header::number;
use crate::count::Chunk;

/// What a writer ends a torn last line with, so that it is still passed over once other lines follow it.
pub(super) const TORN_MARK: &[u8] = b" #torn";
/// No repair is tried on a longer line, since the work grows with the square of the length.
const LONGEST_REPAIRED: usize = 1024;

/// The bytes of a record.
const DIGITS_AND_SPACE: &[u8; 17] = b"0123456789abcdef ";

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
    /// The line has been repaired, and was a record of this chunk with this value.
    Record(Chunk, u128),
    /// The last records of a call that never ended. A power cut leaves zeros in their place.
    Tail,
    /// Any number of lines of any kind.
    Unknown,
}

impl Loss {
    /// The loss of a line that cannot be repaired. A note that lacks its `#` has no run's id and no checksum.
    pub(super) fn of(text: &[u8]) -> Self {
        let is_id =
            |word: &str| word.len() >= 8 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
        let is_note = as_text(text).is_some_and(|text| text.split(' ').all(|word| !is_id(word)));
        if is_note { Loss::Nothing } else { Loss::Unknown }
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

/// The line or the two lines that `text` was, if it differs from them in one byte: by a flipped bit, a byte too many,
/// or another or none in the place of a digit, a space or a line end. The first must pass `is_sound`, and a second `may_follow`.
///
/// A checksum of 32 bits passes a wrong guess for about one record in a million.
pub(super) fn repaired(
    text: &[u8],
    is_sound: impl Fn(&[u8]) -> bool,
    may_follow: impl Fn(&[u8]) -> bool,
) -> Option<Vec<Vec<u8>>> {
    if text.len() > LONGEST_REPAIRED {
        return None;
    }
    let mut guess = Vec::new();
    let mut passes = |parts: &[&[u8]]| {
        guess.clear();
        parts.iter().for_each(|part| guess.extend_from_slice(part));
        is_sound(&guess).then(|| vec![guess.clone()])
    };
    let of_each_byte = (0..text.len()).find_map(|at| {
        let (before, after) = (&text[..at], &text[at + 1..]);
        if is_sound(before) && may_follow(after) {
            return Some(vec![before.to_vec(), after.to_vec()]);
        }
        let mut others = (0..8).map(|bit| text[at] ^ 1 << bit).chain(*DIGITS_AND_SPACE);
        others
            .find_map(|byte| passes(&[before, &[byte], after]))
            .or_else(|| passes(&[before, after]))
    });
    let mut insertions = (0..=text.len()).flat_map(|at| DIGITS_AND_SPACE.map(|byte| (at, byte)));
    // One flipped bit turns the chunk number 0 into a space, which has been trimmed with the next one.
    of_each_byte
        .or_else(|| insertions.find_map(|(at, byte)| passes(&[&text[..at], &[byte], &text[at..]])))
        .or_else(|| passes(&[b"0 ", text]))
}
