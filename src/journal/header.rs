//! A journal's header, which says what is counted and goes into the checksum of every other line.
//!
//! ```text
//! queens-journal 2 n=8 plan=backtrack/1 chunks=21 CHECKSUM
//! ```

use std::io::Write;
use std::str::FromStr;

use crate::base::{JournalProblem, MAX_COMPLETION_N, Square, Symmetry};
use crate::count::PlanId;

/// The text that every journal starts with.
const MAGIC: &str = "queens-journal ";
/// The version of the format that is written. Format 1 is only read.
pub(super) const FORMAT: u32 = 2;
/// The fields that a header may have.
const FIELDS: [&str; 6] = ["n=", "plan=", "chunks=", "given=", "blocked=", "symmetry="];

/// The header of one count in one format.
#[derive(Clone, Debug)]
pub(super) struct Header {
    pub(super) id: PlanId,
    pub(super) chunks: u64,
    pub(super) format: u32,
    /// The whole line, without its line end.
    pub(super) line: String,
    /// The state of the checksum after the header's body and a line feed. Every other line's
    /// checksum starts from this state, which ties that line to this count.
    checksum: crc32fast::Hasher,
}

impl Header {
    fn new(id: PlanId, chunks: u64, format: u32) -> Self {
        let mut body = format!("{MAGIC}{format} n={} plan={} chunks={chunks}", id.n, id.version);
        for (name, squares) in [("given", &id.given), ("blocked", &id.blocked)] {
            if !squares.is_empty() {
                body += &format!(" {name}={}", Square::join(squares));
            }
        }
        if let Some(symmetry) = id.symmetry {
            body += &format!(" symmetry={symmetry}");
        }
        let mut checksum = crc32fast::Hasher::new();
        checksum.update(format!("{body}\n").as_bytes());
        let line = format!("{body} {:08x}", crc32fast::hash(body.as_bytes()));
        Self { id, chunks, format, line, checksum }
    }

    /// Appends a whole line to `out`: `body`, its checksum under this header, and a line feed.
    pub(super) fn write_line(&self, body: &str, out: &mut Vec<u8>) {
        writeln!(out, "{body} {:08x}", self.checksum_of(body.as_bytes()))
            .expect("a Vec takes any write");
    }

    /// Returns the checksum that a line with this `body` has under this header.
    pub(super) fn checksum_of(&self, body: &[u8]) -> u32 {
        let mut checksum = self.checksum.clone();
        checksum.update(body);
        checksum.finalize()
    }
}

/// Every header that the lines of one count's journal may be written under.
#[derive(Clone, Debug)]
pub(super) struct Headers {
    /// The count's own header in the current format, then in format 1, and then the headers of the
    /// same board's symmetric counts, as far as each of these applies.
    pub(super) all: Vec<Header>,
}

impl Headers {
    pub(super) fn of(id: &PlanId) -> Self {
        let header = |id: PlanId| {
            let chunks = id.plan().chunks();
            Header::new(id, chunks, FORMAT)
        };
        let mut all = vec![header(id.clone())];
        if id.symmetry.is_none() {
            all.push(Header::new(id.clone(), all[0].chunks, 1));
        }
        if !id.is_constrained() {
            all.extend(Symmetry::ALL.map(|symmetry| header(PlanId::symmetric(id.n, symmetry))));
        }
        Self { all }
    }

    /// Returns the count's own header in the current format.
    pub(super) fn own(&self) -> &Header {
        &self.all[0]
    }

    /// Returns the identity of the count.
    pub(super) fn id(&self) -> &PlanId {
        &self.own().id
    }

    /// Returns the position of the header that `line` is, if it is one of these headers.
    pub(super) fn position(&self, line: &[u8]) -> Option<usize> {
        self.all.iter().position(|header| header.line.as_bytes() == line)
    }

    /// Returns whether `line` ends with the count's own header, in either format. The headers of
    /// symmetric counts do not qualify, since a journal of any plan of the board may have them.
    pub(super) fn is_own_at_end_of(&self, line: &[u8]) -> bool {
        self.all
            .iter()
            .any(|header| header.id.symmetry.is_none() && line.ends_with(header.line.as_bytes()))
    }
}

/// Parses a header `line`, and returns the count that it names.
pub(super) fn parse_header(line: &[u8]) -> Result<PlanId, JournalProblem> {
    let text = String::from_utf8_lossy(line);
    let Some(fields) = text.strip_prefix(MAGIC) else {
        let is_damaged =
            text.contains("\0\0\0\0") || (text.contains(" plan=") && text.contains(" chunks="));
        return Err(if is_damaged {
            JournalProblem::DamagedHeader
        } else {
            JournalProblem::NotAJournal
        });
    };
    let mut fields = fields.split(' ');
    if let Some(format) = fields.next().and_then(number::<u32>).filter(|&format| format > FORMAT) {
        return Err(JournalProblem::Newer(format!("format {format}")));
    }
    if !has_header_checksum(line) {
        return Err(JournalProblem::DamagedHeader);
    }
    let _checksum = fields.next_back();
    let newer = |what: &str, text: &str| {
        JournalProblem::Newer(format!("{what} {:.40}", text.escape_debug().to_string()))
    };
    // A field that is not understood may change what the values mean.
    if let Some(unknown) =
        fields.clone().find(|field| !FIELDS.iter().any(|name| field.starts_with(name)))
    {
        return Err(newer("field", unknown));
    }
    let field = |name: &str| fields.clone().find_map(|field| field.strip_prefix(name));
    let plan = field("plan=").unwrap_or_default();
    let version = plan.parse().map_err(|_| newer("plan", plan))?;
    let symmetry = field("symmetry=")
        .map(|name| name.parse().map_err(|_| newer("symmetry", name)))
        .transpose()?;
    let squares = |name: &str| -> Option<Vec<Square>> {
        let squares = field(name).into_iter().flat_map(|squares| squares.split(','));
        squares.map(|square| Square::parse(square, MAX_COMPLETION_N)).collect()
    };
    let id = || {
        let n = number(field("n=")?)?;
        let given = squares("given=")?;
        let blocked = squares("blocked=")?;
        PlanId { n, version, given, blocked, symmetry }.checked().ok()
    };
    id().ok_or(JournalProblem::DamagedHeader)
}

/// Returns whether `line` ends with the checksum of its own body alone, as a header does.
fn has_header_checksum(line: &[u8]) -> bool {
    split_checksum(line).is_some_and(|(body, checksum)| crc32fast::hash(body) == checksum)
}

/// Returns the sound header, of any count, that `line` ends with.
pub(super) fn header_at_end_of(line: &[u8]) -> Option<&[u8]> {
    let header = &line[memchr::memmem::rfind(line, MAGIC.as_bytes())?..];
    has_header_checksum(header).then_some(header)
}

/// Returns whether `text` could be a header that a crash cut short. Text with more tokens than a
/// header can have does not qualify, since it may hold a record as well.
pub(super) fn may_be_torn_header(text: &[u8]) -> bool {
    let is_header = MAGIC.as_bytes().starts_with(text) || text.starts_with(MAGIC.as_bytes());
    is_header && text.split(u8::is_ascii_whitespace).count() <= FIELDS.len() + 2
}

/// Splits a line into its body and the checksum that it claims to have.
pub(super) fn split_checksum(line: &[u8]) -> Option<(&[u8], u32)> {
    let (body, [b' ', digits @ ..]) = line.split_last_chunk::<9>()? else { return None };
    let mut checksum = 0;
    for &digit in digits {
        if digit.is_ascii_uppercase() {
            return None;
        }
        checksum = checksum << 4 | char::from(digit).to_digit(16)?;
    }
    Some((body, checksum))
}

/// Parses a number that is written in decimal digits, with no sign.
pub(super) fn number<T: FromStr>(digits: &str) -> Option<T> {
    digits.parse().ok().filter(|_| !digits.starts_with('+'))
}
