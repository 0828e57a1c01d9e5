//! The runs under which a call records one round of its work.

use super::dispatch::Processor;
use super::machine;
use crate::base::{Gpu, Run, RunId, Work};
use crate::journal::Records;

/// A run for each processor. The main one is the reference code's in an audit, and otherwise the CPU's.
pub(super) struct Team {
    pub(super) cpu: Run,
    pub(super) reference: Run,
    pub(super) gpus: Vec<Run>,
    pub(super) main: Processor,
    /// The host's name, which the journal may not get.
    host: Option<String>,
}

impl Team {
    /// The runs that go with the `main` one, which has the vector path and the host's name. They leave that name out
    /// if the call `hides_host`.
    pub(super) fn new(main: Run, hides_host: bool) -> Self {
        let host = main.host.clone();
        let main = Run { host: main.host.filter(|_| !hides_host), ..main };
        let helper = |work: Work| Run {
            id: RunId::random(),
            beside: Some(main.id),
            work: Some(work),
            sample: None,
            ..main.clone()
        };
        let (cpu, reference, main) = match main.work {
            Some(Work::Audit) => (helper(Work::Again), main, Processor::Reference),
            _ => (main.clone(), helper(Work::Audit), Processor::Cpu),
        };
        let reference = Run { simd: Some("plain".to_owned()), ..reference };
        Self { cpu, reference, gpus: Vec::new(), main, host }
    }

    /// Notes the threads that the main run computes on.
    pub(super) fn set_threads(&mut self, threads: usize) {
        let main = if self.main == Processor::Cpu { &mut self.cpu } else { &mut self.reference };
        main.threads = Some(threads as u32);
    }

    /// Adds a run for `gpu`, whose kernels have that `form`.
    pub(super) fn add_gpu(&mut self, gpu: &Gpu, form: String) {
        self.gpus.push(machine::gpu_run(&self.cpu, gpu, form));
    }

    pub(super) fn run(&self, processor: Processor) -> &Run {
        match processor {
            Processor::Cpu => &self.cpu,
            Processor::Reference => &self.reference,
            Processor::Gpu(position) => &self.gpus[position],
        }
    }

    /// The processors that run the optimised code, each with its run.
    pub(super) fn counters(&self) -> impl Iterator<Item = (Processor, &Run)> {
        let gpus =
            self.gpus.iter().enumerate().map(|(position, run)| (Processor::Gpu(position), run));
        [(Processor::Cpu, &self.cpu)].into_iter().chain(gpus)
    }

    /// Whether `run` is one of those processors'.
    pub(super) fn has(&self, run: RunId) -> bool {
        self.counters().any(|(_, own)| own.id == run)
    }

    /// Whether nothing that `processor` computes would count, under the host's name or without it.
    pub(super) fn is_barred(&self, processor: Processor, records: &Records) -> bool {
        let run = self.run(processor);
        has_lasting_fault(run, records)
            || has_lasting_fault(&Run { host: self.host.clone(), ..run.clone() }, records)
    }

    /// The name of the host, if it is that which bars the CPU, and not the lack of one.
    pub(super) fn barred_host(&self, records: &Records) -> Option<String> {
        let named = Run { host: self.host.clone(), ..self.cpu.clone() };
        named.host.clone().filter(|_| has_lasting_fault(&named, records))
    }
}

fn has_lasting_fault(run: &Run, records: &Records) -> bool {
    records.faults().iter().any(|fault| fault.is_lasting && fault.run.casts_doubt_on(run))
}
