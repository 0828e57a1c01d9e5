//! A journal's first line, which says what it counts and seals every other line.
//!
//! ```text
//! queens-journal 2 n=8 plan=backtrack/1 chunks=21 CHECKSUM
//! ```

use std::io::Write;
use std::str::FromStr;

use crate::base::{JournalProblem, MAX_COMPLETION_N, Square, Symmetry};
use crate::count::PlanId;

/// How every journal starts.
const MAGIC: &str = "queens-journal ";
/// The format that is written. Format 1 is only read.
pub(super) const FORMAT: u32 = 2;
/// The fields that a header may have.
const FIELDS: [&str; 6] = ["n=", "plan=", "chunks=", "given=", "blocked=", "symmetry="];

/// One header.
#[derive(Clone, Debug)]
pub(super) struct Header {
    pub(super) id: PlanId,
    pub(super) chunks: u64,
    pub(super) format: u32,
    /// The whole line, without its line end.
    pub(super) line: String,
    /// The checksum's state after the header's body and a line feed. Every other line's checksum
    /// starts from it, which ties the line to this count.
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
        body.extend(id.symmetry.map(|symmetry| format!(" symmetry={symmetry}")));
        let mut checksum = crc32fast::Hasher::new();
        checksum.update(format!("{body}\n").as_bytes());
        let line = format!("{body} {:08x}", crc32fast::hash(body.as_bytes()));
        Self { id, chunks, format, line, checksum }
    }

    /// Appends `body`, its checksum under this header, and a line feed.
    pub(super) fn seal(&self, body: &str, out: &mut Vec<u8>) {
        writeln!(out, "{body} {:08x}", self.checksum_of(body.as_bytes()))
            .expect("a Vec takes any write");
    }

    pub(super) fn checksum_of(&self, body: &[u8]) -> u32 {
        let mut checksum = self.checksum.clone();
        checksum.update(body);
        checksum.finalize()
    }
}

/// Every header that a line of one count's journal may be sealed by: the count's own in each
/// format, and those of the same board's symmetric counts. Its own in the present format is first.
#[derive(Clone, Debug)]
pub(super) struct Headers(pub(super) Vec<Header>);

impl Headers {
    pub(super) fn of(id: &PlanId) -> Self {
        let header = |id: PlanId| {
            let chunks = id.plan().chunks();
            Header::new(id, chunks, FORMAT)
        };
        let mut headers = vec![header(id.clone())];
        if id.symmetry.is_none() {
            headers.push(Header::new(id.clone(), headers[0].chunks, 1));
        }
        if !id.is_constrained() {
            headers.extend(Symmetry::ALL.map(|symmetry| header(PlanId::symmetric(id.n, symmetry))));
        }
        Self(headers)
    }

    /// What the count is.
    pub(super) fn id(&self) -> &PlanId {
        &self.0[0].id
    }

    /// Which of them `line` is.
    pub(super) fn position(&self, line: &[u8]) -> Option<usize> {
        self.0.iter().position(|header| header.line.as_bytes() == line)
    }

    /// Whether `line` ends with the header of the count itself. Those of symmetric counts are left out, since a
    /// journal of any plan of the board may have them.
    pub(super) fn is_own_at_end_of(&self, line: &[u8]) -> bool {
        self.0
            .iter()
            .any(|header| header.id.symmetry.is_none() && line.ends_with(header.line.as_bytes()))
    }
}

/// The count that a header `line` names.
pub(super) fn count_of(line: &[u8]) -> Result<PlanId, JournalProblem> {
    let text = String::from_utf8_lossy(line);
    let Some(fields) = text.strip_prefix(MAGIC) else {
        let is_damaged =
            text.contains("\0\0\0\0") || text.contains(" plan=") && text.contains(" chunks=");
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
    if unseal(line).is_none_or(|(body, checksum)| crc32fast::hash(body) != checksum) {
        return Err(JournalProblem::DamagedHeader);
    }
    fields.next_back();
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
        let (n, given, blocked) = (number(field("n=")?)?, squares("given=")?, squares("blocked=")?);
        PlanId { n, version, given, blocked, symmetry }.checked().ok()
    };
    id().ok_or(JournalProblem::DamagedHeader)
}

/// The sound header of any count that `line` ends with.
pub(super) fn header_in(line: &[u8]) -> Option<&[u8]> {
    let header = &line[memchr::memmem::rfind(line, MAGIC.as_bytes())?..];
    unseal(header).filter(|&(body, checksum)| crc32fast::hash(body) == checksum).map(|_| header)
}

/// Whether `text` could be a header that a crash cut short. Text that is long enough to hold a record
/// as well never counts as one.
pub(super) fn may_be_torn_header(text: &[u8]) -> bool {
    let is_header = MAGIC.as_bytes().starts_with(text) || text.starts_with(MAGIC.as_bytes());
    is_header && text.split(u8::is_ascii_whitespace).count() <= FIELDS.len() + 2
}

/// A line's body, and the checksum that it claims.
pub(super) fn unseal(line: &[u8]) -> Option<(&[u8], u32)> {
    let (body, [b' ', digits @ ..]) = line.split_last_chunk::<9>()? else { return None };
    let digit = |byte: u8| char::from(byte).to_digit(16).filter(|_| !byte.is_ascii_uppercase());
    Some((body, digits.iter().try_fold(0, |checksum, &byte| Some(checksum << 4 | digit(byte)?))?))
}

/// A number in decimal digits alone.
pub(super) fn number<T: FromStr>(digits: &str) -> Option<T> {
    digits.parse().ok().filter(|_| !digits.starts_with('+'))
}
