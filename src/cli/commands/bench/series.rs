//! The series that a benchmark times. A series is one counter with one instruction set and one
//! thread count, and is timed at each board size.

use std::fmt;

use clap::ValueEnum;
use queens::{Error, Method, PlanVersion, Simd};

use super::measurement::Measurement;
use super::program::Program;
use crate::cli::output::units;

/// The values of `--method`, slowest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum MethodName {
    /// Backtracking that tests each queen against every earlier queen, on one thread
    Textbook,
    /// Scalar bitmask backtracking with mirror symmetry, on one thread
    Bitmask,
    /// Vectorised bitmask backtracking
    Backtrack,
    /// The colour split
    #[value(alias = "color")]
    Colour,
    /// The method that `queens count` would use at each size
    Queens,
}

/// An implementation that counts solutions.
#[derive(Clone, PartialEq)]
pub enum Counter {
    Textbook,
    Bitmask,
    /// One of the library's methods.
    Library {
        method: Method,
        /// The plan to use, or `None` for the method's fastest plan at each size.
        plan: Option<PlanVersion>,
        simd: Simd,
        /// Whether the GPUs count beside the threads.
        has_gpus: bool,
    },
    Program(Program),
}

/// A counter and the number of threads that it runs on.
#[derive(Clone, PartialEq)]
pub struct Series {
    pub counter: Counter,
    pub threads: usize,
}

/// The lists that the flags give, from which the series are combined.
pub struct Choices<'a> {
    pub methods: &'a [MethodName],
    pub plans: &'a [PlanVersion],
    pub instruction_sets: &'a [Simd],
    pub programs: &'a [Program],
    pub threads: &'a [usize],
    /// Whether `--gpu` was given.
    pub has_gpus: bool,
}

impl Choices<'_> {
    /// Returns every distinct combination of the choices. The methods come first, then the plans,
    /// and then the programs.
    pub fn series(&self) -> Result<Vec<Series>, Error> {
        let instruction_sets: Vec<Simd> =
            self.instruction_sets.iter().copied().map(resolve_simd).collect::<Result<_, _>>()?;
        let library_counters = |method: Method, plan: Option<PlanVersion>| {
            let has_gpus = self.has_gpus && method != Method::Backtrack;
            let counter = move |&simd| Counter::Library { method, plan, simd, has_gpus };
            instruction_sets.iter().map(counter)
        };
        let mut counters = Vec::new();
        for name in self.methods {
            let method = match name {
                MethodName::Textbook => {
                    counters.push(Counter::Textbook);
                    continue;
                }
                MethodName::Bitmask => {
                    counters.push(Counter::Bitmask);
                    continue;
                }
                MethodName::Backtrack => Method::Backtrack,
                MethodName::Colour => Method::Colour,
                MethodName::Queens => Method::Auto,
            };
            // A plan that `--plan` names replaces the fastest plan of its method.
            if self.plans.iter().all(|plan| plan.method() != method) {
                counters.extend(library_counters(method, None));
            }
        }
        for &plan in self.plans {
            counters.extend(library_counters(plan.method(), Some(plan)));
        }
        counters.extend(self.programs.iter().cloned().map(Counter::Program));

        let mut all = Vec::new();
        for counter in counters {
            let thread_counts = if counter.takes_threads() { self.threads } else { &[1] };
            for &threads in thread_counts {
                let series = Series { counter: counter.clone(), threads };
                if !all.contains(&series) {
                    all.push(series);
                }
            }
        }
        Ok(all)
    }
}

/// Returns the instruction set that `simd` means on this CPU, which for `auto` is the best one.
/// Fails if the CPU lacks the instruction set.
pub fn resolve_simd(simd: Simd) -> Result<Simd, Error> {
    let found = Simd::available().into_iter().find(|&each| simd == Simd::Auto || each == simd);
    found.ok_or(Error::SimdUnavailable(simd))
}

impl Series {
    /// Returns the other program that this series runs, if it runs one.
    pub fn program(&self) -> Option<&Program> {
        if let Counter::Program(program) = &self.counter { Some(program) } else { None }
    }

    /// Returns a measurement that describes this series at size `n`, and has no results.
    pub fn measurement(&self, n: u32) -> Measurement {
        let (simd, plan) = match self.counter {
            Counter::Library { simd, plan, .. } => (Some(simd), plan),
            _ => (None, None),
        };
        Measurement {
            method: self.counter.name(),
            simd: simd.map(|simd| simd.to_string()),
            threads: self.threads,
            n,
            plan: plan.map(|plan| plan.to_string()),
            series: self.to_string(),
            command: self.program().map(|program| program.command.clone()),
            ..Measurement::default()
        }
    }
}

impl Counter {
    /// Returns the name of the method or of the program.
    pub fn name(&self) -> String {
        match self {
            Counter::Textbook => "textbook".to_owned(),
            Counter::Bitmask => "bitmask".to_owned(),
            Counter::Library { method: Method::Auto, .. } => "queens".to_owned(),
            Counter::Library { method, .. } => method.to_string(),
            Counter::Program(program) => program.name.clone(),
        }
    }

    /// Returns whether the counter is `textbook` or `bitmask`.
    pub fn is_scalar(&self) -> bool {
        matches!(self, Counter::Textbook | Counter::Bitmask)
    }

    /// Returns whether the counter uses GPUs beside its threads.
    pub fn has_gpus(&self) -> bool {
        matches!(self, Counter::Library { has_gpus: true, .. })
    }

    /// Returns whether the counter can be told how many threads to use.
    fn takes_threads(&self) -> bool {
        match self {
            Counter::Textbook | Counter::Bitmask => false,
            Counter::Library { .. } => true,
            Counter::Program(program) => program.uses("{threads}"),
        }
    }
}

impl fmt::Display for Counter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let gpus = if self.has_gpus() { "+GPU" } else { "" };
        match self {
            Counter::Library { plan: Some(plan), simd, .. } => write!(f, "{plan}, {simd}{gpus}"),
            Counter::Library { simd, .. } => write!(f, "{}, {simd}{gpus}", self.name()),
            Counter::Textbook | Counter::Bitmask | Counter::Program(_) => f.write_str(&self.name()),
        }
    }
}

impl fmt::Display for Series {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.counter)?;
        if self.counter.takes_threads() {
            write!(f, ", {}", units::plural(self.threads as u64, "thread"))?;
        }
        Ok(())
    }
}
