//! Writing a call's runs, records and marks to its ledger.

use std::time::Duration;

use super::clock::WorkClock;
use super::dispatch::{Processor, Standing};
use super::runner::Computed;
use crate::base::{Ending, Error, Run, RunId};
use crate::journal::{Ledger, Line, Mark, Record, Scope};

/// A call marks how far it has got after this much work, so that its recent pace can be told.
const MARK_INTERVAL: Duration = Duration::from_secs(600);
/// And after this much more of pauses, so that the time of its last record can be.
const MARKED_PAUSE: Duration = Duration::from_secs(1);

/// The runs of one call. The marks of the CPU's are for all of them.
pub(super) struct Recorder<'a, 'ledger> {
    pub(super) ledger: &'a mut Ledger<'ledger>,
    cpu_run: RunId,
    gpu_runs: Vec<RunId>,
    is_audit: bool,
    now: Mark,
    marked: Mark,
}

impl<'a, 'ledger> Recorder<'a, 'ledger> {
    /// Describes the run of the `cpu`, and that of each of the `gpus`.
    pub(super) fn begin(
        ledger: &'a mut Ledger<'ledger>,
        cpu: &Run,
        gpus: Vec<Run>,
        is_audit: bool,
    ) -> Result<Self, Error> {
        ledger.begin(cpu)?;
        let gpu_runs = gpus.iter().map(|run| run.id).collect();
        gpus.into_iter().try_for_each(|run| ledger.append(Line::Run(Box::new(run))))?;
        Ok(Self {
            ledger,
            cpu_run: cpu.id,
            gpu_runs,
            is_audit,
            now: Mark::default(),
            marked: Mark::default(),
        })
    }

    /// Saves what has been `computed`, and gives its record.
    pub(super) fn add(
        &mut self,
        computed: &Computed,
        clock: &mut WorkClock,
    ) -> Result<Record, Error> {
        // Only a chunk's first record has any time by the clock, so that those of the chunks add up to the call's.
        let wall_micros = match computed.standing {
            Standing::First => {
                (micros(clock.worked()).saturating_sub(self.now.worked_micros)).max(1)
            }
            Standing::Agrees | Standing::Differs => 0,
        };
        let record = Record {
            symmetry: self.ledger.id.symmetry,
            chunk: computed.chunk,
            value: computed.value,
            cpu_micros: micros(computed.time),
            wall_micros,
            run: match computed.processor {
                Processor::Cpu => self.cpu_run,
                Processor::Gpu(gpu) => self.gpu_runs[gpu],
            },
            is_audit: self.is_audit,
        };
        self.ledger.append(Line::Record(record))?;
        self.now.records += 1;
        self.now.worked_micros += wall_micros;
        self.now.paused_micros = micros(clock.paused());
        if self.now.worked_micros >= self.marked.worked_micros + micros(MARK_INTERVAL)
            || self.now.paused_micros >= self.marked.paused_micros + micros(MARKED_PAUSE)
        {
            self.marked = self.now;
            self.ledger.append(Line::Mark(self.cpu_run, self.now))?;
        }
        Ok(record)
    }

    /// Makes the records of the GPU in this `position` count only beside another run's, since it has failed a check.
    pub(super) fn doubt(&mut self, position: usize) -> Result<(), Error> {
        self.ledger.append(Line::Doubt(Scope { run: self.gpu_runs[position], chunk: None }))
    }

    /// Syncs the ledger, after a last mark if there is an `ending` to write.
    pub(super) fn end(self, ending: Option<Ending>) -> Result<(), Error> {
        let marked = match ending {
            Some(_) => self.ledger.append(Line::Mark(self.cpu_run, Mark { ending, ..self.now })),
            None => Ok(()),
        };
        marked.and(self.ledger.end())
    }
}

/// Whole microseconds are what a journal keeps. Rounding up keeps a quick count's above zero.
pub(super) fn micros(time: Duration) -> u64 {
    time.as_nanos().div_ceil(1000) as u64
}
