//! Counting with hosts and GPUs that are made to be slow, to lie and to fail.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::*;
use crate::base::{Error, GpuProblem, PlanVersion, Progress, Run};
use crate::count::{Build, Chunk, Device, GpuPlan, Halt, Hardware, Plan, PlanId, Stop, Worker};
use crate::gpu::{Found, Variant};
use crate::journal::{Ledger, Warning};

/// A simulated host, which gets a chunk wrong if its number is `phase` modulo `period`.
#[derive(Clone, Debug)]
pub(crate) struct Host {
    pub(crate) name: String,
    /// What it adds to those chunks in the optimised kernels, and in the reference implementation.
    pub(crate) errors: [u128; 2],
    /// For a host that never makes the same error twice, how many errors it has made.
    pub(crate) errors_made: Option<Arc<AtomicU64>>,
    pub(crate) period: u64,
    pub(crate) phase: u64,
    /// The time that it records for each chunk.
    pub(crate) time: Duration,
}

/// Gives `run` the name of the simulated host in `options`, if there is one.
pub(super) fn on_test_host(options: &Options, mut run: Run) -> Run {
    if let Some(host) = &options.test_host {
        run.host = Some(host.name.clone());
    }
    run
}

/// Gives `computed` the error and the time of the simulated host in `options`, if there is one.
pub(super) fn as_computed_by(
    options: &Options,
    mut computed: workers::Computed,
) -> workers::Computed {
    let Some(host) = &options.test_host else { return computed };
    if computed.job.chunk.0 % host.period == host.phase {
        let is_reference = computed.job.processor == dispatch::Processor::Reference;
        let made = host.errors_made.as_ref().map_or(0, |made| made.fetch_add(1, Ordering::Relaxed));
        computed.value += host.errors[usize::from(is_reference)] * u128::from(made + 1);
    }
    computed.time = host.time;
    computed
}

const GPU_TIME: Duration = Duration::from_millis(7);

type Behaviour = Box<dyn Fn(usize, Chunk, &Stop) -> Result<u128, Halt> + Send + Sync>;

/// A plan in which each chunk's value is its number, unless a processor behaves otherwise.
struct Mock {
    chunks: u64,
    /// GPUs take the chunks from this one on.
    first_for_gpus: u64,
    /// What a GPU computes. The first argument is the GPU's number.
    on_gpu: Behaviour,
    on_cpu: Behaviour,
    /// The numbers of the GPUs that fail to qualify, each with its problem.
    unfit: Vec<(usize, GpuProblem)>,
}

fn mock(chunks: u64) -> Mock {
    let honest = || -> Behaviour { Box::new(|_, chunk, _| Ok(chunk.0.into())) };
    Mock { chunks, first_for_gpus: 0, on_gpu: honest(), on_cpu: honest(), unfit: Vec::new() }
}

/// Waits until `is_over` returns true or `stop` is raised.
fn wait(stop: &Stop, is_over: impl Fn() -> bool) -> Result<(), Halt> {
    while !is_over() {
        stop.check()?;
        std::thread::yield_now();
    }
    Ok(())
}

impl Plan for Mock {
    fn chunks(&self) -> u64 {
        self.chunks
    }

    fn longest_chunk(&self) -> Duration {
        Duration::ZERO
    }

    fn worker(&self, _: Hardware) -> Box<dyn Worker + '_> {
        Box::new(self)
    }

    fn recheck(&self, chunk: Chunk, _: &Stop) -> Result<u128, Halt> {
        Ok(chunk.0.into())
    }

    fn on_gpu(&self) -> Option<&dyn GpuPlan> {
        Some(self)
    }
}

impl Worker for &Mock {
    fn value(&mut self, chunk: Chunk, stop: &Stop) -> Result<u128, Halt> {
        (self.on_cpu)(0, chunk, stop)
    }
}

impl GpuPlan for Mock {
    fn takes(&self, chunk: Chunk) -> bool {
        chunk.0 >= self.first_for_gpus
    }

    fn qualify(&self, device: &Device, _: &Stop) -> Result<Build, Halt> {
        match self.unfit.iter().find(|(number, _)| *number == device.gpu().number) {
            Some((_, problem)) => Err(problem.clone().into()),
            None => Ok(Build { variant: Variant::Ptx, refused: Vec::new() }),
        }
    }

    fn value(&self, device: &Device, chunk: Chunk, stop: &Stop) -> Result<(u128, Duration), Halt> {
        assert!(self.takes(chunk));
        Ok(((self.on_gpu)(device.gpu().number, chunk, stop)?, GPU_TIME))
    }
}

/// What a call left behind.
struct Outcome {
    result: Result<Progress, Error>,
    ledger: Ledger,
    warnings: Vec<Warning>,
}

impl Outcome {
    /// Returns whether exactly this many `chunks` are done, each with its number as its value.
    fn has_right_values(&self, chunks: u128) -> bool {
        self.ledger.contents.records.chunks(None).map(|chunk| chunk.first().value).eq(0..chunks)
    }

    /// Counts the records of the GPU with this number, or with `None` those of the CPU.
    fn records_of(&self, gpu: Option<usize>) -> usize {
        let device = gpu.map(|number| crate::testing::gpu(number).id);
        let records = &self.ledger.contents.records;
        records.iter().filter(|record| records.run(record.run).device == device).count()
    }
}

fn in_memory() -> Ledger {
    Options::new().open(&PlanId::whole_board(25, PlanVersion::Colour3), &[]).unwrap()
}

fn count(plan: &Mock, threads: usize, gpus: usize) -> Outcome {
    resume(plan, Options::new().threads(threads), gpus, in_memory())
}

/// Computes the chunks that `ledger` does not have as done.
fn resume(plan: &Mock, options: Options, gpus: usize, mut ledger: Ledger) -> Outcome {
    let device = |number: usize| {
        let found = Found {
            gpu: crate::testing::gpu(number),
            largest_buffer: 0,
            shares_memory: false,
            is_duplicate: false,
            variants: Vec::new(),
            connect: Box::new(|| Err(GpuProblem::NoDriver)),
        };
        Device::new(found).unwrap()
    };
    let warnings = Arc::new(Mutex::new(Vec::new()));
    let heard = Arc::clone(&warnings);
    let options = &options
        .gpu(Gpus::of((0..gpus).map(device).collect()))
        .on_warning(move |warning| heard.lock().unwrap().push(warning.clone()));
    let runner = Runner { plan, executor: &Executor::new(options).unwrap(), options };
    let sequence = Sequence::listed((0..plan.chunks).map(Chunk).collect());
    let result = runner
        .record(&Assignment { keeps_order: true, ..Assignment::new(None, sequence) }, &mut ledger);
    ledger.poll(true).unwrap();
    let warnings = warnings.lock().unwrap().clone();
    Outcome { result, ledger, warnings }
}

/// Runs a call that is stopped when its GPU has computed all of `plan` and its CPU has checked nothing.
fn stopped_before_the_check(plan: Mock) -> Outcome {
    let token = CancelToken::new();
    let options =
        Options::new().threads(1).cancel_token(token.clone()).on_progress(move |progress| {
            if progress.is_complete() {
                token.cancel();
            }
        });
    let on_cpu = Box::new(|_, _, stop: &Stop| wait(stop, || false).map(|()| 0));
    resume(&Mock { on_cpu, ..plan }, options, 1, in_memory())
}

#[test]
fn a_gpu_is_a_run_with_its_own_time_and_the_cpu_takes_what_it_cannot() {
    let outcome = count(&Mock { first_for_gpus: 10, ..mock(300) }, 1, 1);
    let progress = *outcome.result.as_ref().unwrap();
    assert_eq!(
        (progress.chunks_done, progress.chunks_on_gpus, progress.gpu_time),
        (300, 290, 290 * GPU_TIME)
    );
    assert_eq!((progress.threads, progress.gpus, outcome.records_of(Some(0))), (1, 1, 290));
    let confirmed = outcome
        .ledger
        .contents
        .records
        .chunks(None)
        .filter(|records| records.is_confirmed())
        .count();
    assert!(confirmed > 0 && outcome.records_of(None) == 10 + confirmed);

    let mut runs: Vec<&Run> = outcome.ledger.contents.records.described_runs().collect();
    runs.sort_by_key(|run| run.gpu.is_some());
    assert_eq!(
        (runs.len(), runs[1].gpu.as_deref(), runs[1].simd.as_deref(), runs[1].beside),
        (2, Some("Card, driver 1.0"), Some("ptx"), Some(runs[0].id))
    );
    // A later reader comes to the same figures.
    let mut read = Progress::default();
    outcome.ledger.contents.records.chunks(None).for_each(|records| records.add_to(&mut read));
    assert_eq!(
        (read.chunks_on_gpus, read.gpu_time, read.cpu_time),
        (290, progress.gpu_time, progress.cpu_time)
    );
}

#[test]
fn the_cpu_checks_the_first_chunk_of_each_gpu_and_a_hundredth_of_the_rest() {
    let (plan, sequence) = (&mock(50_000), &Sequence::listed((0..50_000).map(Chunk).collect()));
    let sharing = dispatch::Sharing {
        gpus: 2,
        gpus_take: &|_| true,
        cpu_counts: false,
        seed: 1,
        ..dispatch::Sharing::CPU_ALONE
    };
    let dispatcher = dispatch::Dispatcher::new(schedule::Queue::new(plan, sequence, 0), sharing);
    let mut checked = Vec::new();
    for number in 0..50_000 {
        dispatcher.finish(dispatcher.try_next(dispatch::Processor::Gpu(number % 2)).unwrap(), 0);
        if let Some(job) = dispatcher.try_next(dispatch::Processor::Cpu) {
            assert_eq!(dispatcher.finish(job, 0), dispatch::Agreement::Agrees);
            checked.push(job.chunk.0);
        }
    }
    assert!(
        checked.starts_with(&[0, 1]) && (450..550).contains(&checked.len()),
        "{}",
        checked.len()
    );
    assert!(dispatcher.is_finished());
}

#[test]
fn a_gpu_that_lies_is_outvoted_and_left_out_even_if_it_finishes_before_the_check() {
    let done = Arc::new(AtomicU64::new(0));
    let seen = Arc::clone(&done);
    let plan = Mock {
        on_gpu: Box::new(move |_, chunk, _| {
            done.fetch_add(1, Ordering::Relaxed);
            Ok(u128::from(chunk.0) + 8)
        }),
        on_cpu: Box::new(move |_, chunk, stop| {
            wait(stop, || seen.load(Ordering::Relaxed) >= 20).map(|()| chunk.0.into())
        }),
        ..mock(20)
    };
    let outcome = count(&plan, 1, 1);
    assert!(outcome.result.as_ref().unwrap().is_complete() && outcome.has_right_values(20));
    let [Warning::Outvoted(run, _), Warning::GpuLeftOut(_, GpuProblem::Distrusted)] =
        &outcome.warnings[..]
    else {
        panic!("{:?}", outcome.warnings)
    };
    assert!(run.gpu.is_some() && outcome.ledger.contents.records.faults().len() == 1);
}

#[test]
fn a_gpu_whose_fault_has_passed_confirms_its_own_work() {
    let unchecked = stopped_before_the_check(Mock { on_gpu: Box::new(|_, _, _| Ok(8)), ..mock(1) });
    let outcome = resume(&mock(300), Options::new().threads(1), 1, unchecked.ledger);
    assert!(outcome.has_right_values(300) && outcome.records_of(None) < 100);
    assert!(matches!(outcome.ledger.contents.records.faults(), [fault] if !fault.is_lasting));
}

#[test]
fn a_check_that_a_call_still_owes_is_left_to_the_cpu_of_the_next() {
    for lie in [0, 8] {
        let plan = || Mock {
            on_gpu: Box::new(move |_, chunk, _| Ok(u128::from(chunk.0) + lie)),
            ..mock(20)
        };
        let stopped = stopped_before_the_check(plan());
        assert_eq!(
            (stopped.records_of(Some(0)), stopped.ledger.contents.records.chunks(None).count()),
            (20, 19)
        );
        assert_eq!(stopped.result.unwrap().chunks_done, 19);

        let resumed = resume(&plan(), Options::new().threads(1), 1, stopped.ledger);
        assert!(resumed.result.as_ref().unwrap().is_complete() && resumed.has_right_values(20));
        assert_eq!((resumed.records_of(Some(0)), resumed.records_of(None)) == (20, 1), lie == 0);
    }
}

#[test]
fn the_records_of_a_gpu_that_fails_a_check_need_a_second_run() {
    let on_gpu = |_, chunk: Chunk, _: &Stop| {
        if chunk.0 < 50 { Ok(chunk.0.into()) } else { Err(Halt::Fault("odd")) }
    };
    let outcome = count(&Mock { on_gpu: Box::new(on_gpu), ..mock(300) }, 1, 1);
    assert!(matches!(outcome.result, Err(Error::Gpu { problem: GpuProblem::Wrong(_), .. })));
    assert!(outcome.records_of(Some(0)) >= 49);
    assert_eq!(outcome.ledger.contents.records.chunks(None).count(), outcome.records_of(None));
}

#[test]
fn a_lost_gpu_ends_the_call_and_what_it_had_finished_is_kept() {
    let done = AtomicU64::new(0);
    let lost = GpuProblem::Failed("lost".to_owned());
    let problem = lost.clone();
    let on_gpu = move |_, chunk: Chunk, _: &Stop| {
        if done.fetch_add(1, Ordering::Relaxed) < 50 {
            Ok(chunk.0.into())
        } else {
            Err(problem.clone().into())
        }
    };
    let outcome = count(&Mock { on_gpu: Box::new(on_gpu), ..mock(300) }, 1, 1);
    assert!(
        matches!(&outcome.result, Err(Error::Gpu { gpu: Some(_), problem }) if *problem == lost)
    );
    // The other feeder's last value may still have been on its way.
    assert!((49..=50).contains(&outcome.records_of(Some(0))));
}

#[test]
fn no_slow_processor_holds_up_the_end() {
    let never = || -> Behaviour { Box::new(|_, _, stop| wait(stop, || false).map(|()| 0)) };
    let outcome = count(&Mock { on_gpu: never(), ..mock(100) }, 3, 1);
    assert_eq!((outcome.records_of(None), outcome.result.unwrap().threads), (100, 2));

    let slow = never();
    let on_gpu = move |gpu, chunk: Chunk, stop: &Stop| {
        if gpu == 0 { slow(gpu, chunk, stop) } else { Ok(chunk.0.into()) }
    };
    let outcome = count(&Mock { on_gpu: Box::new(on_gpu), ..mock(100) }, 1, 2);
    assert_eq!((outcome.records_of(Some(1)), outcome.result.unwrap().chunks_done), (100, 100));
}

#[test]
fn a_gpu_that_cannot_count_is_left_out_if_another_can_but_a_wrong_one_ends_the_call() {
    let small = GpuProblem::TooSmall { needed: 2, total: 1 };
    let plan = Mock { unfit: vec![(0, small.clone())], ..mock(10) };
    let busy = Mock { unfit: vec![(0, GpuProblem::Failed("in use".to_owned()))], ..mock(10) };
    assert_eq!(count(&busy, 1, 2).result.unwrap().gpus, 1);
    let outcome = count(&plan, 1, 2);
    assert_eq!(outcome.warnings, [Warning::GpuLeftOut(crate::testing::gpu(0), small.clone())]);
    assert_eq!((outcome.records_of(Some(1)), outcome.result.unwrap().gpus), (10, 1));
    assert!(
        matches!(count(&plan, 1, 1).result, Err(Error::Gpu { problem, .. }) if problem == small)
    );

    let outcome =
        count(&Mock { unfit: vec![(1, GpuProblem::Wrong(String::new()))], ..mock(10) }, 1, 2);
    assert!(matches!(outcome.result, Err(Error::Gpu { problem: GpuProblem::Wrong(_), .. })));
    assert_eq!(outcome.ledger.contents.records.described_runs().count(), 0);
}
