//! Writing the runs, the records and the marks of one round of a call to its ledger.

use std::time::Duration;

use super::clock::WorkClock;
use super::dispatch::{Processor, Standing};
use super::team::Team;
use super::workers::Computed;
use crate::base::{Ending, Error, Symmetry};
use crate::journal::{Extent, Ledger, Line, Mark, Record, Scope};

/// A call marks how far it has got after this much work, so that its recent pace can be told.
const MARK_INTERVAL: Duration = Duration::from_secs(600);
/// And after this much more of pauses, so that the time of its last record can be.
const MARKED_PAUSE: Duration = Duration::from_secs(1);

/// Writes for a team. The marks of its main run are for all of its runs.
pub(super) struct Recorder<'a> {
    pub(super) ledger: &'a mut Ledger,
    team: &'a Team,
    symmetry: Option<Symmetry>,
    clock: WorkClock,
    now: Mark,
    marked: Mark,
}

impl<'a> Recorder<'a> {
    /// Describes the main run of `team`, and that of each GPU. They compute the count with that `symmetry`.
    pub(super) fn begin(
        ledger: &'a mut Ledger,
        team: &'a Team,
        symmetry: Option<Symmetry>,
    ) -> Result<Self, Error> {
        for run in [team.run(team.main)].into_iter().chain(&team.gpus) {
            ledger.begin(run)?;
        }
        Ok(Self {
            ledger,
            team,
            symmetry,
            clock: WorkClock::start(),
            now: Mark::default(),
            marked: Mark::default(),
        })
    }

    /// Saves what has been `computed`, and says whether any other record of its chunk disagrees.
    pub(super) fn add(&mut self, computed: &Computed) -> Result<bool, Error> {
        let (run, main) = (self.team.run(computed.job.processor), self.team.run(self.team.main).id);
        if !self.ledger.contents.records.is_own(run.id) {
            self.ledger.begin(run)?;
        }
        // Only a chunk's first record has any time by the clock, so that those of the chunks add up to the call's.
        let wall_micros = match computed.standing {
            Standing::First => {
                micros(self.clock.worked()).saturating_sub(self.now.worked_micros).max(1)
            }
            Standing::Agrees | Standing::Differs | Standing::Urgent => 0,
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
        if self.now.worked_micros >= self.marked.worked_micros + micros(MARK_INTERVAL)
            || self.now.paused_micros >= self.marked.paused_micros + micros(MARKED_PAUSE)
        {
            self.marked = self.now;
            self.ledger.append(Line::Mark(main, self.now))?;
        }
        let earlier = self.ledger.contents.records.get(self.symmetry, record.chunk);
        let differs =
            earlier.is_some_and(|chunk| chunk.iter().any(|other| other.value != record.value));
        Ok(differs || computed.standing == Standing::Differs)
    }

    /// Keeps the clock and the disk up to date. It must be called several times a second.
    pub(super) fn tick(&mut self) -> Result<(), Error> {
        self.clock.worked();
        self.ledger.sync_if_due()
    }

    /// Makes the records of the GPU in this `position` count only beside another run's, since it has failed a check.
    pub(super) fn doubt(&mut self, position: usize) -> Result<(), Error> {
        self.ledger
            .append(Line::Doubt(Scope { run: self.team.gpus[position].id, extent: Extent::Run }))
    }

    /// Writes the last mark.
    pub(super) fn end(self, ending: Ending) -> Result<(), Error> {
        let main = self.team.run(self.team.main).id;
        self.ledger.append(Line::Mark(main, Mark { ending: Some(ending), ..self.now }))
    }
}

/// Whole microseconds are what a journal keeps. Rounding up keeps a quick count's above zero.
pub(super) fn micros(time: Duration) -> u64 {
    time.as_nanos().div_ceil(1000) as u64
}
