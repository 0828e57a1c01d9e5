//! The runs under which a call records one round of its work.

use super::dispatch::Processor;
use super::machine;
use crate::base::{Gpu, Run, RunId, Work};
use crate::journal::Records;

/// One run for each processor of a round.
pub(super) struct RoundRuns {
    pub(super) cpu: Run,
    pub(super) reference: Run,
    pub(super) gpus: Vec<Run>,
    /// The processor of the main run: the reference implementation in an audit, and otherwise the
    /// optimised kernels on the CPU.
    pub(super) main: Processor,
    /// The host's name, even if it is left out of the runs.
    host: Option<String>,
}

impl RoundRuns {
    /// Creates the runs that accompany the `main` run, which gives the instruction set and the
    /// host's name. If the call `hides_host`, none of the runs names the host.
    pub(super) fn new(mut main: Run, hides_host: bool) -> Self {
        let host = main.host.clone();
        if hides_host {
            main.host = None;
        }
        let is_audit = main.work == Some(Work::Audit);
        // The secondary run uses the other implementation, to settle disputes.
        let secondary = Run {
            id: RunId::random(),
            beside: Some(main.id),
            work: Some(if is_audit { Work::Again } else { Work::Audit }),
            sample: None,
            ..main.clone()
        };
        let (cpu, mut reference) = if is_audit { (secondary, main) } else { (main, secondary) };
        reference.simd = Some(Run::REFERENCE.to_owned());
        let main = if is_audit { Processor::Reference } else { Processor::Cpu };
        Self { cpu, reference, gpus: Vec::new(), main, host }
    }

    /// Notes how many threads the main run computes on.
    pub(super) fn set_threads(&mut self, threads: usize) {
        let main = if self.main == Processor::Cpu { &mut self.cpu } else { &mut self.reference };
        main.threads = Some(threads as u32);
    }

    /// Adds a run for `gpu`. The `variant` of its kernels is not known until it has been opened.
    pub(super) fn add_gpu(&mut self, gpu: &Gpu, variant: Option<String>) {
        self.gpus.push(machine::gpu_run(&self.cpu, gpu, variant));
    }

    /// Returns the run of `processor`.
    pub(super) fn run(&self, processor: Processor) -> &Run {
        match processor {
            Processor::Cpu => &self.cpu,
            Processor::Reference => &self.reference,
            Processor::Gpu(index) => &self.gpus[index],
        }
    }

    /// Returns the processors that run the optimised kernels, each with its run.
    pub(super) fn optimised(&self) -> impl Iterator<Item = (Processor, &Run)> {
        let gpus = self.gpus.iter().enumerate().map(|(index, run)| (Processor::Gpu(index), run));
        [(Processor::Cpu, &self.cpu)].into_iter().chain(gpus)
    }

    /// Returns whether `run` is one of this round's runs of the optimised kernels.
    pub(super) fn contains(&self, run: RunId) -> bool {
        self.optimised().any(|(_, own)| own.id == run)
    }

    /// Returns whether the records distrust everything that `processor` would compute. Hiding the
    /// host's name does not escape that.
    pub(super) fn is_barred(&self, processor: Processor, records: &Records) -> bool {
        let run = self.run(processor);
        has_lasting_fault(run, records) || has_lasting_fault(&self.with_host(run), records)
    }

    /// Returns the host's name if the records distrust the host under that name. They may instead
    /// distrust all runs that name no host.
    pub(super) fn barred_host(&self, records: &Records) -> Option<String> {
        self.host.clone().filter(|_| has_lasting_fault(&self.with_host(&self.cpu), records))
    }

    fn with_host(&self, run: &Run) -> Run {
        Run { host: self.host.clone(), ..run.clone() }
    }
}

fn has_lasting_fault(run: &Run, records: &Records) -> bool {
    records.faults().iter().any(|fault| fault.is_lasting && fault.run.casts_doubt_on(run))
}
