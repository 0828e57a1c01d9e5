//! Writing the runs, the records and the marks of one round of a call to its ledger.

use std::time::Duration;

use super::clock::WorkClock;
use super::dispatch::{Agreement, Processor};
use super::round_runs::RoundRuns;
use super::workers::Computed;
use crate::base::{Ending, Error, Symmetry};
use crate::journal::{Extent, Ledger, Line, Mark, Record, Scope};

/// A call writes a mark after this much work, so that readers can tell its recent speed.
const MARK_INTERVAL: Duration = Duration::from_secs(600);
/// It also writes a mark after pausing for this long, so that readers can date its last record.
const MARKED_PAUSE: Duration = Duration::from_secs(1);

/// Writes one round's lines to the ledger. The marks of the main run cover all the round's runs.
pub(super) struct Recorder<'a> {
    pub(super) ledger: &'a mut Ledger,
    runs: &'a RoundRuns,
    symmetry: Option<Symmetry>,
    clock: WorkClock,
    /// The round's totals so far.
    now: Mark,
    last_written: Mark,
}

impl<'a> Recorder<'a> {
    /// Writes the descriptions of the main run and of each GPU's run. The secondary run is
    /// described only if it comes to compute something.
    pub(super) fn begin(
        ledger: &'a mut Ledger,
        runs: &'a RoundRuns,
        symmetry: Option<Symmetry>,
    ) -> Result<Self, Error> {
        for run in [runs.run(runs.main)].into_iter().chain(&runs.gpus) {
            ledger.begin(run)?;
        }
        Ok(Self {
            ledger,
            runs,
            symmetry,
            clock: WorkClock::start(),
            now: Mark::default(),
            last_written: Mark::default(),
        })
    }

    /// Saves a `computed` chunk, and returns whether any other record of that chunk disagrees.
    pub(super) fn add(&mut self, computed: &Computed) -> Result<bool, Error> {
        let run = self.runs.run(computed.job.processor);
        if !self.ledger.contents.records.is_own(run.id) {
            self.ledger.begin(run)?;
        }
        // Only a chunk's first record gets wall-clock time, so the chunks' times add up to the call's.
        let wall_micros = match computed.agreement {
            Agreement::First => {
                micros(self.clock.worked()).saturating_sub(self.now.worked_micros).max(1)
            }
            Agreement::Agrees | Agreement::Differs | Agreement::Urgent => 0,
        };
        let record = Record {
            symmetry: self.symmetry,
            chunk: computed.job.chunk,
            value: computed.value,
            cpu_micros: micros(computed.time),
            wall_micros,
            run: run.id,
            is_audit: computed.job.processor == Processor::Reference,
        };
        self.ledger.append(Line::Record(record))?;
        self.now.records += 1;
        self.now.worked_micros += wall_micros;
        self.now.paused_micros = micros(self.clock.paused());
        if self.now.worked_micros >= self.last_written.worked_micros + micros(MARK_INTERVAL)
            || self.now.paused_micros >= self.last_written.paused_micros + micros(MARKED_PAUSE)
        {
            self.write_mark(self.now)?;
        }
        let earlier = self.ledger.contents.records.get(self.symmetry, record.chunk);
        let differs =
            earlier.is_some_and(|chunk| chunk.iter().any(|other| other.value != record.value));
        Ok(differs || computed.agreement == Agreement::Differs)
    }

    /// Keeps the clock and the disk up to date. It must be called several times a second.
    pub(super) fn tick(&mut self) -> Result<(), Error> {
        self.clock.worked();
        self.ledger.sync_if_due()
    }

    /// Notes that the GPU with this `index` has failed a check, so its records need confirmation.
    pub(super) fn doubt_gpu(&mut self, index: usize) -> Result<(), Error> {
        let run = self.runs.gpus[index].id;
        self.ledger.append(Line::Doubt(Scope { run, extent: Extent::Run }))
    }

    /// Writes the last mark.
    pub(super) fn end(mut self, ending: Ending) -> Result<(), Error> {
        self.write_mark(Mark { ending: Some(ending), ..self.now })
    }

    fn write_mark(&mut self, mark: Mark) -> Result<(), Error> {
        self.last_written = mark;
        self.ledger.append(Line::Mark(self.runs.run(self.runs.main).id, mark))
    }
}

/// Converts `time` to a journal's unit. It rounds up, so that no chunk's time is zero.
pub(super) fn micros(time: Duration) -> u64 {
    time.as_nanos().div_ceil(1000) as u64
}
