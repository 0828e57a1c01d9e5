//! The lines after a journal's header. Each ends with a checksum, which is left out here.
//!
//! ```text
//! run RUN release=0.1.0 commit=… host=… cpu=… simd=avx2 start=… work=count shard=2/3 threads=8
//! run RUN … gpu=… device=… simd=ptx start=… beside=RUN work=count shard=2/3
//! CHUNK VALUE CPU-MICROSECONDS WALL-MICROSECONDS RUN
//! audit CHUNK VALUE CPU-MICROSECONDS WALL-MICROSECONDS RUN
//! mark RUN RECORDS WORKED-MICROSECONDS PAUSED-MICROSECONDS [finished|stopped]
//! drop|undrop RUN host|run|CHUNK TURN
//! doubt RUN [CHUNK]
//! damage FINGERPRINT LOSS
//! cleared FINGERPRINT
//! end
//! ```
//!
//! Releases up to 0.2.0 also wrote `shard I/K`, `drop RUN [CHUNK]` and `undo|redo TURN RUN [CHUNK]`.

use std::time::Duration;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::damage::Loss;
use super::header::{Header, Headers, number, unseal};
use crate::base::{Ending, Run, RunId, Shard, Symmetry};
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
    /// The time of the thread that computed it, or of the GPU if its run is a GPU's.
    pub(crate) cpu_micros: u64,
    /// Time by the clock since its call's last record, without pauses. These add up to the call's time at work.
    pub(crate) wall_micros: u64,
    pub(crate) run: RunId,
    /// Whether the plain code computed it.
    pub(crate) is_audit: bool,
}

impl Record {
    pub(crate) fn time(&self) -> Duration {
        Duration::from_micros(self.cpu_micros)
    }

    /// Whether `other` is a copy of it, and so no further evidence.
    pub(crate) fn is_copy_of(&self, other: &Record) -> bool {
        (self.run, self.is_audit, self.value) == (other.run, other.is_audit, other.value)
    }
}

/// How far a run had got at one of its records. Later marks sort later.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Mark {
    pub(crate) records: u64,
    pub(crate) worked_micros: u64,
    /// The rest of the time since its start.
    pub(crate) paused_micros: u64,
    /// How it ended, if this is its last line.
    pub(crate) ending: Option<Ending>,
}

/// Some records, named by a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Scope {
    pub(crate) run: RunId,
    pub(crate) extent: Extent,
}

/// Which records a [`Scope`] has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Extent {
    /// All those of the run's host, whenever they were computed.
    Host,
    /// All those of the run.
    Run,
    /// The run's records of this chunk. It need not say of which count, since a run computes only one.
    Chunk(Chunk),
}

impl Scope {
    /// The narrowest scope that has `record`.
    pub(crate) fn of(record: &Record) -> Scope {
        Scope { run: record.run, extent: Extent::Chunk(record.chunk) }
    }

    /// That scope, and the one of the record's whole run.
    pub(super) fn around(record: &Record) -> [Scope; 2] {
        [Scope::of(record), Scope { run: record.run, extent: Extent::Run }]
    }

    fn parse<'a>(words: &mut impl Iterator<Item = &'a str>) -> Option<Self> {
        let run = words.next()?.parse().ok()?;
        let extent = match words.next() {
            Some("host") => Extent::Host,
            Some("run") | None => Extent::Run,
            Some(chunk) => Extent::Chunk(Chunk(number(chunk)?)),
        };
        Some(Self { run, extent })
    }

    /// Its words, which leave out the extent of a whole run.
    fn words(self) -> String {
        match self.extent {
            Extent::Host => format!("{} host", self.run),
            Extent::Run => self.run.to_string(),
            Extent::Chunk(chunk) => format!("{} {chunk}", self.run),
        }
    }
}

/// Whether a scope is dropped. The greatest state holds, in whatever order the lines are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct DropState {
    /// The scope is dropped at each odd turn, and brought back at each even one.
    pub(super) turn: u32,
    /// Whether the records are only distrusted. The drops of releases up to 0.2.0 hide them.
    keeps_in_sight: bool,
}

impl DropState {
    pub(super) fn hides(&self) -> bool {
        self.turn % 2 == 1 && !self.keeps_in_sight
    }
}

/// A sound line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Line {
    Record(Record),
    Run(Box<Run>),
    /// The records that follow are from a run of this shard.
    Shard(Shard),
    Mark(RunId, Mark),
    Drop(Scope, DropState),
    /// Records that count only beside another run's, since their line was damaged or their GPU has failed a check.
    Doubt(Scope),
    /// Stands in for a damaged line of a journal that has been gathered into this one, by its fingerprint.
    Damage(u32, Loss),
    /// A count has made up for the damage with this fingerprint.
    Cleared(u32),
    /// The last line of a notice, which shows that none of it has been cut off.
    End,
    /// One of the [`Headers`], by its position there.
    Header(usize),
    /// A kind that a later release has added.
    Unknown,
}

impl Line {
    /// The line that takes the drops of `scope` to that `turn`.
    pub(crate) fn drop(scope: Scope, turn: u32) -> Line {
        Line::Drop(scope, DropState { turn, keeps_in_sight: true })
    }

    /// The run that wrote it, if it says.
    pub(super) fn run(&self) -> Option<RunId> {
        match self {
            Line::Record(record) => Some(record.run),
            Line::Run(run) => Some(run.id),
            Line::Mark(run, _) => Some(*run),
            _ => None,
        }
    }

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
            ("mark", _) => {
                let (run, mut next) = (words.next()?.parse().ok()?, || number(words.next()?));
                let (records, worked_micros, paused_micros) = (next()?, next()?, next()?);
                let ending = words.next().and_then(|word| word.parse().ok());
                Some(Line::Mark(run, Mark { records, worked_micros, paused_micros, ending }))
            }
            ("drop" | "undrop", _) => {
                let scope = Scope::parse(&mut words)?;
                Some(match words.next() {
                    Some(turn) => Line::drop(scope, number(turn)?),
                    None => Line::Drop(scope, DropState { turn: 1, keeps_in_sight: false }),
                })
            }
            ("undo" | "redo", _) => {
                let state = DropState { turn: number(words.next()?)?, keeps_in_sight: false };
                Some(Line::Drop(Scope::parse(&mut words)?, state))
            }
            ("doubt", _) => Scope::parse(&mut words).map(Line::Doubt),
            ("damage", _) => Some(Line::Damage(number(words.next()?)?, Loss::parse(words)?)),
            ("cleared", _) => number(words.next()?).map(Line::Cleared),
            ("end", _) => Some(Line::End),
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
                body.extend(run.beside.map(|beside| format!(" beside={beside}")));
                body.extend(run.work.map(|work| format!(" work={work}")));
                body.extend(run.shard.map(|shard| format!(" shard={shard}")));
                body.extend(run.threads.map(|threads| format!(" threads={threads}")));
                body.extend(run.sample.map(|(size, seed)| format!(" sample={size} seed={seed}")));
                body
            }
            Line::Mark(run, Mark { records, worked_micros, paused_micros, ending }) => {
                let name = ending.map_or(String::new(), |ending| format!(" {ending}"));
                format!("mark {run} {records} {worked_micros} {paused_micros}{name}")
            }
            Line::Shard(shard) => format!("shard {shard}"),
            Line::Drop(scope, DropState { turn, keeps_in_sight }) => {
                let extent = if scope.extent == Extent::Run { " run" } else { "" };
                match (turn, keeps_in_sight) {
                    (_, true) if turn % 2 == 0 => {
                        format!("undrop {}{extent} {turn}", scope.words())
                    }
                    (_, true) => format!("drop {}{extent} {turn}", scope.words()),
                    (1, false) => format!("drop {}", scope.words()),
                    (_, false) if turn % 2 == 0 => format!("undo {turn} {}", scope.words()),
                    (_, false) => format!("redo {turn} {}", scope.words()),
                }
            }
            Line::Doubt(scope) => format!("doubt {}", scope.words()),
            Line::Damage(fingerprint, loss) => format!("damage {fingerprint} {loss}"),
            Line::Cleared(fingerprint) => format!("cleared {fingerprint}"),
            Line::End => "end".to_owned(),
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
    let named =
        |name: &str| words.clone().find_map(|word| word.strip_prefix(name)?.strip_prefix('='));
    for (name, fact) in run.facts_mut() {
        *fact = named(name).map(|text| percent_decode_str(text).decode_utf8_lossy().into_owned());
    }
    run.beside = named("beside").and_then(|beside| beside.parse().ok());
    run.work = named("work").and_then(|work| work.parse().ok());
    (run.shard, run.threads) =
        (named("shard").and_then(|shard| shard.parse().ok()), named("threads").and_then(number));
    run.sample = named("sample").and_then(number).zip(named("seed").and_then(number));
    Some(Line::Run(Box::new(run)))
}
