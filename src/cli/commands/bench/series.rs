//! The ways to count that can be timed.

use std::fmt;

use clap::ValueEnum;
use queens::parts::PlanVersion;
use queens::{Error, Method, Simd};

use super::measurement::Measurement;
use super::program::Program;
use crate::cli::output::units;

/// The values of `--method`, slowest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum MethodName {
    /// An array of columns, with a test against each earlier queen
    Textbook,
    /// Scalar bitmasks, with mirror symmetry
    Bitmask,
    /// The vector backtracker
    Backtrack,
    /// The colour split
    #[value(alias = "color")]
    Colour,
    /// Whichever of those `queens count` would use at each size
    Queens,
}

/// What does the counting.
#[derive(Clone, PartialEq)]
pub enum Counter {
    Textbook,
    Bitmask,
    /// One of the library's methods. Without a plan, it takes its fastest at each size.
    Library {
        method: Method,
        plan: Option<PlanVersion>,
        simd: Simd,
        /// Whether it has the GPUs too.
        has_gpus: bool,
    },
    Program(Program),
}

/// One way to count, to be timed at each size.
#[derive(Clone, PartialEq)]
pub struct Series {
    pub counter: Counter,
    pub threads: usize,
}

/// What was asked for. Each list multiplies the others, where that makes sense.
pub struct Choices<'a> {
    pub methods: &'a [MethodName],
    pub plans: &'a [PlanVersion],
    pub paths: &'a [Simd],
    pub programs: &'a [Program],
    pub threads: &'a [usize],
    /// Whether `colour` has GPUs.
    pub has_gpus: bool,
}

impl Choices<'_> {
    /// Each series, once.
    pub fn series(&self) -> Result<Vec<Series>, Error> {
        let paths = self.paths.iter().copied().map(vector_path).collect::<Result<Vec<_>, _>>()?;
        let library = |method: Method, plan: Option<PlanVersion>| -> Vec<Counter> {
            let is_replaced =
                plan.is_none() && self.plans.iter().any(|plan| plan.method() == method);
            paths
                .iter()
                .filter(|_| !is_replaced)
                .map(|&simd| Counter::Library {
                    method,
                    plan,
                    simd,
                    has_gpus: self.has_gpus && method != Method::Backtrack,
                })
                .collect()
        };
        let named = self.methods.iter().flat_map(|name| match name {
            MethodName::Textbook => vec![Counter::Textbook],
            MethodName::Bitmask => vec![Counter::Bitmask],
            MethodName::Backtrack => library(Method::Backtrack, None),
            MethodName::Colour => library(Method::Colour, None),
            MethodName::Queens => library(Method::Auto, None),
        });
        let planned = self.plans.iter().flat_map(|&plan| library(plan.method(), Some(plan)));
        let mut all = Vec::new();
        for counter in
            named.chain(planned).chain(self.programs.iter().cloned().map(Counter::Program))
        {
            for &threads in if counter.takes_threads() { self.threads } else { &[1] } {
                let series = Series { counter: counter.clone(), threads };
                if !all.contains(&series) {
                    all.push(series);
                }
            }
        }
        Ok(all)
    }
}

/// The vector path that `simd` stands for on this CPU.
pub fn vector_path(simd: Simd) -> Result<Simd, Error> {
    let found = Simd::available().into_iter().find(|&path| simd == Simd::Auto || path == simd);
    found.ok_or(Error::SimdUnavailable(simd))
}

impl Series {
    /// The other program, if it is one.
    pub fn program(&self) -> Option<&Program> {
        if let Counter::Program(program) = &self.counter { Some(program) } else { None }
    }

    /// A measurement of it at size `n`, with no result yet.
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
    /// The method, or a program's name.
    pub fn name(&self) -> String {
        match self {
            Counter::Textbook => "textbook".to_owned(),
            Counter::Bitmask => "bitmask".to_owned(),
            Counter::Library { method: Method::Auto, .. } => "queens".to_owned(),
            Counter::Library { method, .. } => method.to_string(),
            Counter::Program(program) => program.name.clone(),
        }
    }

    /// Whether it is one of the two scalar baselines.
    pub fn is_scalar(&self) -> bool {
        matches!(self, Counter::Textbook | Counter::Bitmask)
    }

    /// Whether it counts on GPUs too.
    pub fn has_gpus(&self) -> bool {
        matches!(self, Counter::Library { has_gpus: true, .. })
    }

    fn takes_threads(&self) -> bool {
        match self {
            Counter::Textbook | Counter::Bitmask => false,
            Counter::Library { .. } => true,
            Counter::Program(program) => program.takes("{threads}"),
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
