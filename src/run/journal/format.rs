//! The lines of a journal, format version 1.
//!
//! ```text
//! queens-journal 1 n=8 plan=backtrack/1 chunks=21 CHECKSUM
//! shard 2/3 CHECKSUM
//! CHUNK VALUE CPU-MICROSECONDS WALL-MICROSECONDS CHECKSUM
//! ```

use std::str::FromStr;

use super::Record;
use crate::board::Square;
use crate::count::{Chunk, PlanId};
use crate::{JournalProblem, MAX_COUNT_N, Shard};

/// How every journal starts.
const MAGIC: &str = "queens-journal ";
const VERSION: u32 = 1;
/// The most fields in a header, with its checksum.
const HEADER_FIELDS: usize = 7;
/// No line is longer. The longest is a header with a given queen on each of 1,024 squares.
pub(super) const LONGEST_LINE: usize = 8192;

/// A journal's first line, which says what it counts.
#[derive(Clone, Debug)]
pub(in crate::run) struct Header {
    pub(in crate::run) id: PlanId,
    pub(in crate::run) chunks: u64,
    /// The line without its checksum.
    body: String,
    /// The state after that and a line feed, from which every other line's checksum goes on.
    checksum: crc32fast::Hasher,
}

/// A sound line after the first.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Line {
    Record(Record),
    /// The records that follow are from a run of this shard.
    Shard(Shard),
    /// The header again, as when journals are concatenated.
    Header,
}

impl Header {
    pub(super) fn new(id: PlanId) -> Self {
        let chunks = id.plan().chunks();
        let mut body = format!("{MAGIC}{VERSION} n={} plan={} chunks={chunks}", id.n, id.version);
        if !id.given.is_empty() {
            body += &format!(" given={}", Square::join(&id.given));
        }
        let mut checksum = crc32fast::Hasher::new();
        checksum.update(format!("{body}\n").as_bytes());
        Self { id, chunks, body, checksum }
    }

    /// Reads a first line, without its line end.
    pub(super) fn parse(line: &[u8]) -> Result<Self, JournalProblem> {
        if is_utf16_header(line) {
            return Err(JournalProblem::Utf16);
        }
        let line = String::from_utf8_lossy(line);
        let Some(fields) = line.strip_prefix(MAGIC) else {
            let damaged = line.contains(" plan=") && line.contains(" chunks=");
            return Err(if damaged {
                JournalProblem::DamagedHeader
            } else {
                JournalProblem::NotAJournal
            });
        };
        let mut fields = fields.split(' ');
        if let Some(version) =
            fields.next().and_then(number::<u32>).filter(|&version| version > VERSION)
        {
            return Err(JournalProblem::Newer(format!("format {version}")));
        }
        let field = |name: &str| fields.clone().find_map(|field| field.strip_prefix(name));
        if line
            .rsplit_once(' ')
            .is_none_or(|(body, _)| line != seal(crc32fast::Hasher::new(), body))
        {
            return Err(JournalProblem::DamagedHeader);
        }
        let plan = field("plan=").unwrap_or_default();
        let version = plan
            .parse()
            .map_err(|_| JournalProblem::Newer(format!("plan {}", plan.escape_debug())))?;
        let given: Option<Vec<Square>> = field("given=")
            .into_iter()
            .flat_map(|given| given.split(','))
            .map(|text| Square::parse(text, MAX_COUNT_N))
            .collect();
        let id = field("n=")
            .and_then(number)
            .zip(given)
            .and_then(|(n, given)| PlanId::new(n, version, &given).ok());
        id.map(Header::new)
            .filter(|header| header.line() == line)
            .ok_or(JournalProblem::DamagedHeader)
    }

    /// Whether `text` could be what a crash left of a header. Nothing that has room for a record as
    /// well may be taken for that, since it would be overwritten.
    pub(super) fn may_start_with(text: &[u8]) -> bool {
        let is_header = MAGIC.as_bytes().starts_with(text) || text.starts_with(MAGIC.as_bytes());
        is_header && text.split(u8::is_ascii_whitespace).count() <= HEADER_FIELDS
    }

    /// The first line, without its line end. The same holds for the two below.
    pub(super) fn line(&self) -> String {
        seal(crc32fast::Hasher::new(), &self.body)
    }

    pub(super) fn record_line(&self, record: &Record) -> String {
        let Record { chunk, value, cpu_micros, wall_micros, .. } = record;
        seal(self.checksum.clone(), &format!("{chunk} {value} {cpu_micros} {wall_micros}"))
    }

    pub(super) fn shard_line(&self, shard: Shard) -> String {
        seal(self.checksum.clone(), &format!("shard {shard}"))
    }

    /// Reads a later line, without its line end. `None` if it is damaged.
    pub(super) fn parse_line(&self, line: &[u8]) -> Option<Line> {
        let line = std::str::from_utf8(line).ok()?;
        let (body, _) = line.rsplit_once(' ')?;
        if line != seal(self.checksum.clone(), body) {
            return (line == self.line()).then_some(Line::Header);
        }
        if let Some(shard) = body.strip_prefix("shard ") {
            let (index, count) = shard.split_once('/')?;
            return Shard::new(number(index)?, number(count)?).ok().map(Line::Shard);
        }
        let mut fields = body.split(' ');
        let record = Record {
            chunk: Chunk(number(fields.next()?)?),
            value: number(fields.next()?)?,
            cpu_micros: number(fields.next()?)?,
            wall_micros: number(fields.next()?)?,
            source: 0,
        };
        (fields.next().is_none() && record.chunk.0 < self.chunks).then_some(Line::Record(record))
    }

    /// The error for finding this header where `expected` was wanted.
    pub(super) fn is_not(&self, expected: &PlanId) -> JournalProblem {
        let plan = self.id.has_board_of(expected).then_some(self.id.version);
        let only_version = plan.is_some_and(|plan| plan.method() == expected.version.method());
        let words = |id: &PlanId| if only_version { format!("{id:#}") } else { id.to_string() };
        JournalProblem::OtherCount { found: words(&self.id), expected: words(expected), plan }
    }
}

/// Whether `line` is a header as Windows PowerShell's `>` or Notepad's "Unicode" saves it.
fn is_utf16_header(line: &[u8]) -> bool {
    let ([0xff, 0xfe, units @ ..] | [0xfe, 0xff, units @ ..]) = line else { return false };
    units.iter().copied().filter(|&byte| byte != 0).take(MAGIC.len()).eq(MAGIC.bytes())
}

/// `body` and its checksum.
fn seal(mut checksum: crc32fast::Hasher, body: &str) -> String {
    checksum.update(body.as_bytes());
    format!("{body} {:08x}", checksum.finalize())
}

fn number<T: FromStr>(digits: &str) -> Option<T> {
    digits.bytes().all(|byte| byte.is_ascii_digit()).then(|| digits.parse().ok())?
}
