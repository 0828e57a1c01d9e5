//! The lines after a journal's header. Each ends with a checksum, which is left out here.
//!
//! ```text
//! run RUN release=0.1.0 commit=… host=… cpu=… simd=avx2 start=…
//! shard 2/3
//! CHUNK VALUE CPU-MICROSECONDS WALL-MICROSECONDS RUN
//! audit CHUNK VALUE CPU-MICROSECONDS WALL-MICROSECONDS RUN
//! drop RUN [CHUNK]
//! ```

use std::time::Duration;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::header::{Header, Headers, number, unseal};
use crate::base::{Run, RunId, Shard, Symmetry};
use crate::count::Chunk;

/// What is percent-encoded in a run's facts, besides all that is not ASCII.
const ENCODED: &AsciiSet = &CONTROLS.add(b' ').add(b'%');

/// A finished chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Record {
    /// The symmetric count that the chunk is of, if it is of one.
    pub(crate) symmetry: Option<Symmetry>,
    pub(crate) chunk: Chunk,
    pub(crate) value: u128,
    pub(crate) cpu_micros: u64,
    /// Time by the clock since its run's last record, so that these add up to the run's time.
    pub(crate) wall_micros: u64,
    pub(crate) run: RunId,
    /// Whether the plain code computed it.
    pub(crate) is_audit: bool,
}

impl Record {
    pub(crate) fn cpu_time(&self) -> Duration {
        Duration::from_micros(self.cpu_micros)
    }

    /// Whether `other` is a copy of it, and so no further evidence.
    pub(super) fn is_copy_of(&self, other: &Record) -> bool {
        (self.run, self.is_audit, self.value) == (other.run, other.is_audit, other.value)
    }
}

/// Records that are no longer to be used: those of a run, or its records of one chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Dropped {
    pub(crate) run: RunId,
    pub(crate) chunk: Option<Chunk>,
}

/// A sound line after the first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Line {
    Record(Record),
    Run(Box<Run>),
    /// The records that follow are from a run of this shard.
    Shard(Shard),
    Drop(Dropped),
    /// One of the [`Headers`], by its position there.
    Header(usize),
    /// A kind that a later release has added.
    Unknown,
}

impl Line {
    /// Reads a line, without its line end. `None` if it is damaged.
    pub(super) fn parse(line: &[u8], headers: &Headers) -> Option<Line> {
        let (body, checksum) = unseal(line)?;
        let Some(header) = headers.0.iter().find(|header| header.checksum_of(body) == checksum)
        else {
            return headers.position(line).map(Line::Header);
        };
        let mut words = std::str::from_utf8(body).ok()?.split(' ');
        if body.first()?.is_ascii_digit() {
            return parse_record(words, header, false);
        }
        match (words.next()?, header.format) {
            ("shard", _) => words.next()?.parse().ok().map(Line::Shard),
            (_, 1) => None,
            ("audit", _) => parse_record(words, header, true),
            ("run", _) => parse_run(words),
            ("drop", _) => {
                let run = words.next()?.parse().ok()?;
                let chunk = words
                    .next()
                    .map(|chunk| number(chunk).map(Chunk).ok_or(()))
                    .transpose()
                    .ok()?;
                Some(Line::Drop(Dropped { run, chunk }))
            }
            _ => Some(Line::Unknown),
        }
    }

    /// The line without its checksum. `None` for a header, which is written elsewhere, and for an
    /// unknown line, whose text is not kept.
    pub(super) fn body(&self) -> Option<String> {
        Some(match self {
            Line::Record(Record {
                chunk, value, cpu_micros, wall_micros, run, is_audit, ..
            }) => {
                let kind = if *is_audit { "audit " } else { "" };
                format!("{kind}{chunk} {value} {cpu_micros} {wall_micros} {run}")
            }
            Line::Run(run) => {
                let (mut body, mut run) = (format!("run {}", run.id), run.clone());
                for (name, fact) in run.facts_mut() {
                    body.extend(
                        fact.as_ref()
                            .map(|fact| format!(" {name}={}", utf8_percent_encode(fact, ENCODED))),
                    );
                }
                body
            }
            Line::Shard(shard) => format!("shard {shard}"),
            Line::Drop(Dropped { run, chunk: None }) => format!("drop {run}"),
            Line::Drop(Dropped { run, chunk: Some(chunk) }) => format!("drop {run} {chunk}"),
            Line::Header(_) | Line::Unknown => return None,
        })
    }
}

fn parse_record<'a>(
    mut words: impl Iterator<Item = &'a str>,
    header: &Header,
    is_audit: bool,
) -> Option<Line> {
    let record = Record {
        symmetry: header.id.symmetry,
        chunk: Chunk(number(words.next()?)?),
        value: number(words.next()?)?,
        cpu_micros: number(words.next()?)?,
        wall_micros: number(words.next()?)?,
        run: match header.format {
            1 => words.next().is_none().then_some(RunId::FORMAT_1)?,
            _ => words.next()?.parse().ok()?,
        },
        is_audit,
    };
    (record.chunk.0 < header.chunks).then_some(Line::Record(record))
}

fn parse_run<'a>(mut words: impl Iterator<Item = &'a str> + Clone) -> Option<Line> {
    let mut run = Run::undescribed(words.next()?.parse().ok()?);
    for (name, fact) in run.facts_mut() {
        let encoded = words.clone().find_map(|word| word.strip_prefix(name)?.strip_prefix('='));
        *fact = encoded.map(|text| percent_decode_str(text).decode_utf8_lossy().into_owned());
    }
    Some(Line::Run(Box::new(run)))
}
