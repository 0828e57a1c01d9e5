//! Parses and formats the lines that follow a journal's header. Each line ends with a checksum,
//! which this summary leaves out.
//!
//! ```text
//! run RUN release=0.1.0 commit=… host=… cpu=… simd=avx2 start=… work=count shard=2/3 threads=8
//! run RUN … gpu=… device=… simd=ptx start=… beside=RUN work=count shard=2/3
//! CHUNK VALUE CPU-MICROSECONDS WALL-MICROSECONDS RUN
//! audit CHUNK VALUE CPU-MICROSECONDS WALL-MICROSECONDS RUN
//! mark RUN RECORDS WORKED-MICROSECONDS PAUSED-MICROSECONDS [finished|stopped]
//! drop|undrop RUN host|run|CHUNK GENERATION
//! doubt RUN [CHUNK]
//! damage FINGERPRINT LOSS
//! cleared FINGERPRINT
//! end
//! ```
//!
//! Releases up to 0.2.0 also wrote these lines.
//!
//! ```text
//! shard I/K
//! drop RUN [CHUNK]
//! undo|redo GENERATION RUN [CHUNK]
//! ```

use std::time::Duration;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::damage::Loss;
use super::header::{Header, Headers, number, split_checksum};
use crate::base::{Ending, Run, RunId, Shard, Symmetry};
use crate::count::Chunk;

/// The ASCII characters that are percent-encoded in the fields of a `run` line. Characters outside
/// ASCII are always encoded.
const ENCODED: &AsciiSet = &CONTROLS.add(b' ').add(b'%');

/// The value that one run has computed for one chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Record {
    /// The symmetry of the count that the chunk belongs to, if that is a symmetric count.
    pub(crate) symmetry: Option<Symmetry>,
    pub(crate) chunk: Chunk,
    pub(crate) value: u128,
    /// The CPU time of the thread that computed the chunk, or the GPU's time in a GPU run.
    pub(crate) cpu_micros: u64,
    /// The wall time since the previous record of the same process, without pauses. The sum of
    /// these times is the time that the process has worked.
    pub(crate) wall_micros: u64,
    pub(crate) run: RunId,
    /// Whether the reference implementation computed the value.
    pub(crate) is_audit: bool,
}

impl Record {
    /// Returns the time that the CPU or the GPU spent on the chunk.
    pub(crate) fn time(&self) -> Duration {
        Duration::from_micros(self.cpu_micros)
    }

    /// Returns whether `other`, which is a record of the same chunk, is a copy of this record and
    /// so is no further evidence.
    pub(crate) fn is_copy_of(&self, other: &Record) -> bool {
        (self.run, self.is_audit, self.value) == (other.run, other.is_audit, other.value)
    }
}

/// The progress of a run at the time of one of its records. Later marks sort later.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Mark {
    /// The number of records that the run's process has written.
    pub(crate) records: u64,
    /// The wall time since the run's start, without pauses.
    pub(crate) worked_micros: u64,
    /// The time since the run's start for which its process was paused.
    pub(crate) paused_micros: u64,
    /// How the run ended, if this is its last mark.
    pub(crate) ending: Option<Ending>,
}

/// The set of records that a drop or a doubt applies to. A scope is named by a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Scope {
    pub(crate) run: RunId,
    pub(crate) extent: Extent,
}

/// How far a [`Scope`] extends from its run. Wider extents sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Extent {
    /// Every record of the run's host, whenever it was computed.
    Host,
    /// Every record of the run.
    Run,
    /// The run's records of this chunk. No symmetry is needed, since a run computes only one count.
    Chunk(Chunk),
}

impl Scope {
    /// Returns the narrowest scope that contains `record`.
    pub(crate) fn of(record: &Record) -> Scope {
        Scope { run: record.run, extent: Extent::Chunk(record.chunk) }
    }

    /// Returns the scope of the chunk of `record`, and the scope of its whole run.
    pub(super) fn containing(record: &Record) -> [Scope; 2] {
        [Scope::of(record), Scope { run: record.run, extent: Extent::Run }]
    }

    fn parse<'a>(tokens: &mut impl Iterator<Item = &'a str>) -> Option<Self> {
        let run = tokens.next()?.parse().ok()?;
        let extent = match tokens.next() {
            Some("host") => Extent::Host,
            Some("run") | None => Extent::Run,
            Some(chunk) => Extent::Chunk(Chunk(number(chunk)?)),
        };
        Some(Self { run, extent })
    }

    /// Formats the scope as the tokens of a line. The extent of a whole run has no token.
    fn to_tokens(self) -> String {
        match self.extent {
            Extent::Host => format!("{} host", self.run),
            Extent::Run => self.run.to_string(),
            Extent::Chunk(chunk) => format!("{} {chunk}", self.run),
        }
    }
}

/// Whether a scope is dropped. The greatest state of a scope holds, so the order in which lines are
/// read does not matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct DropState {
    /// The scope is dropped in each odd generation, and restored in each even generation.
    pub(super) generation: u32,
    /// Whether dropped records stay visible, and are only distrusted. The drops of releases up to
    /// 0.2.0 hide their records instead.
    keeps_visible: bool,
}

impl DropState {
    /// Returns whether the scope is dropped.
    pub(super) fn is_in_force(&self) -> bool {
        self.generation % 2 == 1
    }

    /// Returns whether the scope is dropped in a way that hides its records.
    pub(super) fn hides_records(&self) -> bool {
        self.is_in_force() && !self.keeps_visible
    }
}

/// The meaning of a sound line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Line {
    Record(Record),
    Run(Box<Run>),
    /// The shard of the run whose records follow.
    Shard(Shard),
    Mark(RunId, Mark),
    Drop(Scope, DropState),
    /// Records that are distrusted because their line was damaged, or because their GPU has failed
    /// a check.
    Doubt(Scope),
    /// The fingerprint and the loss of a damaged line, in a journal that has been merged into this
    /// journal.
    Damage(u32, Loss),
    /// The fingerprint of a damaged line whose possible loss a count has recomputed.
    Cleared(u32),
    /// The last line of a notice, which shows that the notice has not been truncated.
    End,
    /// A header, given by its position among the [`Headers`].
    Header(usize),
    /// A kind of line that a later release has added.
    Unknown,
}

impl Line {
    /// Returns the line that moves `scope` to this `generation`, and so drops or restores it.
    pub(crate) fn drop(scope: Scope, generation: u32) -> Line {
        Line::Drop(scope, DropState { generation, keeps_visible: true })
    }

    /// Returns the run that the line describes, or whose record or mark it is.
    pub(super) fn run(&self) -> Option<RunId> {
        match self {
            Line::Record(record) => Some(record.run),
            Line::Run(run) => Some(run.id),
            Line::Mark(run, _) => Some(*run),
            _ => None,
        }
    }

    /// Parses a line that has no line end. Returns `None` if the line is damaged.
    pub(super) fn parse(line: &[u8], headers: &Headers) -> Option<Line> {
        let (body, checksum) = split_checksum(line)?;
        let Some(header) = headers.all.iter().find(|header| header.checksum_of(body) == checksum)
        else {
            return headers.position(line).map(Line::Header);
        };
        let mut tokens = std::str::from_utf8(body).ok()?.split(' ');
        if body.first()?.is_ascii_digit() {
            return parse_record(tokens, header, false);
        }
        match (tokens.next()?, header.format) {
            ("shard", _) => tokens.next()?.parse().ok().map(Line::Shard),
            (_, 1) => None,
            ("audit", _) => parse_record(tokens, header, true),
            ("run", _) => parse_run(tokens),
            ("mark", _) => {
                let run = tokens.next()?.parse().ok()?;
                let records = number(tokens.next()?)?;
                let worked_micros = number(tokens.next()?)?;
                let paused_micros = number(tokens.next()?)?;
                let ending = tokens.next().and_then(|token| token.parse().ok());
                Some(Line::Mark(run, Mark { records, worked_micros, paused_micros, ending }))
            }
            ("drop" | "undrop", _) => {
                let scope = Scope::parse(&mut tokens)?;
                Some(match tokens.next() {
                    Some(generation) => Line::drop(scope, number(generation)?),
                    None => Line::Drop(scope, DropState { generation: 1, keeps_visible: false }),
                })
            }
            ("undo" | "redo", _) => {
                let state = DropState { generation: number(tokens.next()?)?, keeps_visible: false };
                Some(Line::Drop(Scope::parse(&mut tokens)?, state))
            }
            ("doubt", _) => Scope::parse(&mut tokens).map(Line::Doubt),
            ("damage", _) => Some(Line::Damage(number(tokens.next()?)?, Loss::parse(tokens)?)),
            ("cleared", _) => number(tokens.next()?).map(Line::Cleared),
            ("end", _) => Some(Line::End),
            _ => Some(Line::Unknown),
        }
    }

    /// Formats the line without its checksum. Returns `None` for a header, which has a checksum of
    /// its own kind, and for an unknown line, whose text is not kept.
    pub(super) fn body(&self) -> Option<String> {
        Some(match self {
            Line::Record(Record {
                chunk, value, cpu_micros, wall_micros, run, is_audit, ..
            }) => {
                let kind = if *is_audit { "audit " } else { "" };
                format!("{kind}{chunk} {value} {cpu_micros} {wall_micros} {run}")
            }
            Line::Run(run) => format_run(run),
            Line::Mark(run, Mark { records, worked_micros, paused_micros, ending }) => {
                let name = ending.map_or(String::new(), |ending| format!(" {ending}"));
                format!("mark {run} {records} {worked_micros} {paused_micros}{name}")
            }
            Line::Shard(shard) => format!("shard {shard}"),
            Line::Drop(scope, state) => format_drop(*scope, *state),
            Line::Doubt(scope) => format!("doubt {}", scope.to_tokens()),
            Line::Damage(fingerprint, loss) => format!("damage {fingerprint} {loss}"),
            Line::Cleared(fingerprint) => format!("cleared {fingerprint}"),
            Line::End => "end".to_owned(),
            Line::Header(_) | Line::Unknown => return None,
        })
    }
}

/// Formats the body of a `run` line, which has a `NAME=VALUE` token for each field that is known.
fn format_run(run: &Run) -> String {
    let mut tokens = vec![format!("run {}", run.id)];
    for (name, value) in run.clone().facts_mut() {
        if let Some(value) = value {
            tokens.push(format!("{name}={}", utf8_percent_encode(value, ENCODED)));
        }
    }
    let others = [
        run.beside.map(|beside| format!("beside={beside}")),
        run.work.map(|work| format!("work={work}")),
        run.shard.map(|shard| format!("shard={shard}")),
        run.threads.map(|threads| format!("threads={threads}")),
        run.sample.map(|(size, seed)| format!("sample={size} seed={seed}")),
    ];
    tokens.extend(others.into_iter().flatten());
    tokens.join(" ")
}

/// Formats the body of a line that drops or restores `scope`. A drop of a release up to 0.2.0 keeps
/// its old form, which has a different meaning.
fn format_drop(scope: Scope, state: DropState) -> String {
    let DropState { generation, keeps_visible } = state;
    let tokens = scope.to_tokens();
    if keeps_visible {
        let kind = if state.is_in_force() { "drop" } else { "undrop" };
        let extent = if scope.extent == Extent::Run { " run" } else { "" };
        format!("{kind} {tokens}{extent} {generation}")
    } else if generation == 1 {
        format!("drop {tokens}")
    } else {
        let kind = if state.is_in_force() { "redo" } else { "undo" };
        format!("{kind} {generation} {tokens}")
    }
}

/// Parses the `tokens` of a record whose checksum is right under `header`.
fn parse_record<'a>(
    mut tokens: impl Iterator<Item = &'a str>,
    header: &Header,
    is_audit: bool,
) -> Option<Line> {
    let record = Record {
        symmetry: header.id.symmetry,
        chunk: Chunk(number(tokens.next()?)?),
        value: number(tokens.next()?)?,
        cpu_micros: number(tokens.next()?)?,
        wall_micros: number(tokens.next()?)?,
        run: match header.format {
            1 => tokens.next().is_none().then_some(RunId::FORMAT_1)?,
            _ => tokens.next()?.parse().ok()?,
        },
        is_audit,
    };
    (record.chunk.0 < header.chunks).then_some(Line::Record(record))
}

/// Parses the `tokens` that follow `run`. Unknown fields are skipped, so later releases can add
/// some.
fn parse_run<'a>(mut tokens: impl Iterator<Item = &'a str> + Clone) -> Option<Line> {
    let mut run = Run::undescribed(tokens.next()?.parse().ok()?);
    let named =
        |name: &str| tokens.clone().find_map(|token| token.strip_prefix(name)?.strip_prefix('='));
    for (name, value) in run.facts_mut() {
        *value = named(name).map(|text| percent_decode_str(text).decode_utf8_lossy().into_owned());
    }
    run.beside = named("beside").and_then(|beside| beside.parse().ok());
    run.work = named("work").and_then(|work| work.parse().ok());
    run.shard = named("shard").and_then(|shard| shard.parse().ok());
    run.threads = named("threads").and_then(number);
    run.sample = named("sample").and_then(number).zip(named("seed").and_then(number));
    Some(Line::Run(Box::new(run)))
}
