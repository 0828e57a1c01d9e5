//! How a command ends when it does not succeed.

use std::io;
use std::path::Path;

use queens::board::MAX_LIST_N;
use queens::limits::MAX_COUNT_N;
use queens::machine::GpuProblem;
use queens::{Error, JournalProblem, Simd};

use super::args::parse;
use super::output::{machine, shell, units};
use super::terminal::warn;

/// What a command returns.
pub type Outcome<T = ()> = Result<T, Failure>;

/// A message for stderr, under the exit status that goes with it.
#[derive(Debug)]
pub enum Failure {
    /// Whoever was reading has gone, which is no fault: 0, in silence.
    ClosedPipe,
    /// A negative answer: 1.
    Negative(String),
    /// Bad arguments or unusable input: 2.
    Unusable(String),
    /// There is more to do: 3.
    Unfinished(String),
}

impl Failure {
    /// Prints the message, if there is one, and gives the exit status.
    pub fn report(self) -> u8 {
        let (status, label, message) = match self {
            Failure::ClosedPipe => return 0,
            Failure::Negative(message) => (1, "", message),
            Failure::Unusable(message) => (2, "error: ", message),
            Failure::Unfinished(message) => (3, "", message),
        };
        if !message.is_empty() {
            warn(format_args!("{label}{message}"));
        }
        status
    }

    /// Rewords the message if the work is unfinished.
    pub fn if_unfinished(self, reword: impl FnOnce(String) -> String) -> Self {
        match self {
            Failure::Unfinished(message) => Failure::Unfinished(reword(message)),
            other => other,
        }
    }
}

/// The `verdict`, and only then any trouble with what was `written`. So a negative answer keeps its
/// exit status and its message when the reader has gone.
pub fn verdict_first<T>(verdict: Outcome<T>, written: io::Result<()>) -> Outcome<T> {
    let verdict = verdict?;
    written?;
    Ok(verdict)
}

/// An error in writing the results.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Failure::ClosedPipe,
            _ => Failure::Unusable(format!("cannot write the output: {error}")),
        }
    }
}

/// The library's error, with the flag or the step that would mend it.
impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let text = remedy(&error).map_or(error.to_string(), |remedy| format!("{error}{remedy}"));
        match &error {
            Error::Unfinished(progress) if progress.is_complete() => Failure::Unfinished(
                "unfinished: every chunk is done, but the search for symmetric solutions was stopped. \
                 Only --unique needs it, and `count --symmetry` can journal it for `merge`"
                    .to_owned(),
            ),
            Error::Unfinished(progress) => Failure::Unfinished(format!("unfinished: {}", units::progress(progress))),
            Error::Journal { problem: JournalProblem::Damaged { .. }, .. } => Failure::Unfinished(text),
            Error::Write { .. } => Failure::Unfinished(format!("error: {text}")),
            Error::Gpu { problem: GpuProblem::Failed(_) | GpuProblem::Silent(_), .. } => Failure::Unfinished(format!("error: {text}")),
            Error::Gpu { problem: GpuProblem::Wrong(_), .. } => Failure::Negative(text),
            Error::Disagreement { .. } | Error::Distrusted(_) | Error::Fault(_) => Failure::Negative(text),
            _ => Failure::Unusable(text),
        }
    }
}

/// What to do about `error`, as words that follow it.
fn remedy(error: &Error) -> Option<String> {
    const MORE_MEMORY: &str =
        "If the system can free more than it says, set QUEENS_MEMORY_MIB to that";
    let program = shell::program();
    let remedy = match error {
        Error::Journal { problem, path, .. } => journal_remedy(problem, path)?,
        Error::Write { .. } => "what it already held is intact".into(),
        Error::Gpu { problem, .. } => return gpu_remedy(problem),
        Error::Disagreement { .. } => {
            format!(
                "this host cannot settle that, so run the same command on another. `{program} self-test --large` tests this one"
            )
        }
        Error::Distrusted(None) => {
            "leave out --no-host, and remove the names afterwards with `merge --no-host`".into()
        }
        Error::Distrusted(_) => {
            "run this on another machine. Once it is repaired, give it a new name with QUEENS_HOST"
                .into()
        }
        Error::Fault(_) => format!("`{program} self-test --large` tests the machine"),
        Error::TooManyRecords(_) => "raise the limit on memory".into(),
        Error::TooLarge { max: max @ (MAX_COUNT_N | MAX_LIST_N), .. } => parse::size_limits(*max),
        Error::TooManyFreeRows { .. } => "`queens solve` finds one solution".into(),
        Error::SimdUnavailable(_) => format!("--simd can be auto, {}", either(&Simd::available())),
        Error::Memory { threads_that_fit: 0, .. } => {
            format!("not even one thread would fit. {MORE_MEMORY}")
        }
        Error::Memory { threads_that_fit, .. } => {
            format!("--threads {threads_that_fit} would fit. {MORE_MEMORY}")
        }
        Error::ThreadStart { .. } => "try fewer with --threads".into(),
        _ => return None,
    };
    Some(format!("; {remedy}"))
}

/// What to do about the `problem` of a GPU, as words that follow it.
fn gpu_remedy(problem: &GpuProblem) -> Option<String> {
    const INSTALL: &str = "install your card's OpenCL driver. NVIDIA's comes with its graphics driver (on Debian, \
        nvidia-opencl-icd), AMD's is rocm-opencl-runtime or mesa-opencl-icd, and Intel's is intel-opencl-icd. On Linux \
        each also needs the loader, ocl-icd-libopencl1";
    const LEAVE_OUT: &str =
        "to count without it, name the others, as in --gpu=0,2, or leave out --gpu";
    let remedy = match problem {
        GpuProblem::NotBuilt => "build it with the feature `gpu`".to_owned(),
        GpuProblem::NoDriver => INSTALL.to_owned(),
        GpuProblem::NoGpu(others) if others.is_empty() => INSTALL.to_owned(),
        GpuProblem::NoGpu(others) => {
            format!(
                "{INSTALL}. These devices can be chosen by number, as in --gpu=0:\n{}",
                machine::devices(others)
            )
        }
        GpuProblem::NoSuchDevice(_, all) if all.is_empty() => format!("there are none: {INSTALL}"),
        GpuProblem::NoSuchDevice(_, all) => format!("these are all:\n{}", machine::devices(all)),
        GpuProblem::TooSmall { .. } | GpuProblem::NoRoom => {
            "a card needs 4 GB, most of which other programs must leave free".to_owned()
        }
        GpuProblem::Unusable(_) => format!("update the driver or, {LEAVE_OUT}"),
        GpuProblem::Wrong(_) => {
            format!(
                "if its driver is at fault, QUEENS_GPU_KERNELS=local-memory may get round that. Otherwise, {LEAVE_OUT}"
            )
        }
        _ => return None,
    };
    Some(format!("; {remedy}"))
}

/// What to do about the `problem` of the file at `path`.
fn journal_remedy(problem: &JournalProblem, path: &Path) -> Option<String> {
    let file = shell::path(path);
    Some(match problem {
        JournalProblem::Compressed => "decompress it first".into(),
        // The only other files that are taken for journals are compressed ones.
        JournalProblem::MayMatter(_) if path.extension() != Some("journal".as_ref()) => "decompress it first".into(),
        JournalProblem::NotAFolder => "leave out the slash to use it as one journal, or name another folder".into(),
        JournalProblem::NoJournal => "its subfolders are read only if they are named".into(),
        JournalProblem::MayMatter(_) => {
            let aside = shell::path(&path.with_added_extension("aside"));
            format!(
                "mend or restore it. If it is not of this count, move it aside:\n  mv {file} {aside}"
            )
        }
        JournalProblem::SeveralPlans(plans) => format!("choose one with --plan {}", either(plans)),
        JournalProblem::OtherCount { plan: Some(plan), .. } => {
            format!("resume it with --plan {plan}, or name another file")
        }
        JournalProblem::OtherCount { .. } => "name another file".into(),
        JournalProblem::NotAJournal => {
            "name another file, or if it has been saved as UTF-16, convert it to UTF-8".into()
        }
        JournalProblem::DamagedHeader => {
            "to go on, run its count with --again and a folder as --checkpoint, in which this file is NAME.journal".into()
        }
        JournalProblem::Newer(_) => "upgrade queens to read it".into(),
        _ => return None,
    })
}

fn either(choices: &[impl ToString]) -> String {
    choices.iter().map(ToString::to_string).collect::<Vec<_>>().join(" or ")
}
