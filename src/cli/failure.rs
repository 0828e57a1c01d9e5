//! The ways in which a command fails, with their exit statuses and their advice to the user.

use std::io;
use std::path::Path;

use queens::board::MAX_LIST_N;
use queens::limits::MAX_COUNT_N;
use queens::machine::GpuProblem;
use queens::{Error, JournalProblem, Simd};

use super::args::parse;
use super::output::{machine, shell, units};
use super::terminal::warn;

/// The result of a command, or of one of its steps.
pub type Outcome<T = ()> = Result<T, Failure>;

/// A message for stderr, in the variant that determines the exit status.
#[derive(Debug)]
pub enum Failure {
    /// The reader of stdout has closed the pipe. This is not an error, so the command exits 0
    /// without a message.
    ClosedPipe,
    /// The answer is negative, as for a wrong count. The exit status is 1.
    Negative(String),
    /// The arguments are bad or the input cannot be used. The exit status is 2.
    Unusable(String),
    /// The work is unfinished. The exit status is 3.
    Unfinished(String),
}

impl Failure {
    /// Prints the message, if there is one, and returns the exit status.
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

    /// Rewords the message of an unfinished command, and leaves any other failure as it is.
    pub fn if_unfinished(self, reword: impl FnOnce(String) -> String) -> Self {
        match self {
            Failure::Unfinished(message) => Failure::Unfinished(reword(message)),
            other => other,
        }
    }
}

/// Combines a command's `verdict` with the result of writing its output. A failed verdict takes
/// precedence, so a negative answer keeps its exit status and message even if the pipe is closed.
pub fn verdict_first<T>(verdict: Outcome<T>, written: io::Result<()>) -> Outcome<T> {
    let verdict = verdict?;
    written?;
    Ok(verdict)
}

/// Treats an I/O error as a failure to write the command's output.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Failure::ClosedPipe,
            _ => Failure::Unusable(format!("cannot write the output: {error}")),
        }
    }
}

/// Gives a library error its exit status, and adds advice on how to fix it.
impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let text = match remedy(&error) {
            Some(remedy) => format!("{error}; {remedy}"),
            None => error.to_string(),
        };
        match &error {
            Error::Unfinished(progress) if progress.is_complete() => Failure::Unfinished(
                "unfinished: every chunk is done, but the search for symmetric solutions was \
                 stopped. Only --unique needs that search. To be able to resume it, run it \
                 separately with `count --symmetry` and a checkpoint, and then merge the journals"
                    .to_owned(),
            ),
            Error::Unfinished(progress) => {
                Failure::Unfinished(format!("unfinished: {}", units::progress(progress)))
            }
            Error::Journal { problem: JournalProblem::Damaged { .. }, .. } => {
                Failure::Unfinished(text)
            }
            Error::Write { .. }
            | Error::Gpu { problem: GpuProblem::Failed(_) | GpuProblem::Silent(_), .. } => {
                Failure::Unfinished(format!("error: {text}"))
            }
            Error::Gpu { problem: GpuProblem::Wrong(_), .. }
            | Error::Disagreement { .. }
            | Error::Distrusted(_)
            | Error::Fault(_) => Failure::Negative(text),
            _ => Failure::Unusable(text),
        }
    }
}

/// Returns advice on how to fix `error`, worded to follow the error's message and a semicolon.
fn remedy(error: &Error) -> Option<String> {
    const MORE_MEMORY: &str =
        "If more memory is free than the system reports, set QUEENS_MEMORY_MIB to the true amount";
    let self_test = format!("`{} self-test --large`", shell::program());
    Some(match error {
        Error::Journal { problem, path, .. } => journal_remedy(problem, path)?,
        Error::Write { .. } => "the records that were already saved are intact".into(),
        Error::Gpu { problem, .. } => gpu_remedy(problem)?,
        Error::Disagreement { .. } => format!(
            "this host cannot settle the dispute, so run the same command on another host. To \
             test this host, run {self_test}"
        ),
        Error::Distrusted(None) => {
            "leave out --no-host, and remove the names afterwards with `merge --no-host`".into()
        }
        Error::Distrusted(_) => "run this on another machine. To use this one again after a \
                                 repair, give it a new name with QUEENS_HOST"
            .into(),
        Error::Fault(_) => format!("to test the machine, run {self_test}"),
        Error::TooManyRecords(_) => "raise the limit on this process's memory".into(),
        Error::TooLarge { max: max @ (MAX_COUNT_N | MAX_LIST_N), .. } => parse::size_limits(*max),
        Error::TooManyFreeRows { .. } => "`queens solve` can still find one solution".into(),
        Error::SimdUnavailable(_) => format!("--simd can be auto, {}", either(&Simd::available())),
        Error::Memory { threads_that_fit: 0, .. } => {
            format!("not even one thread would fit. {MORE_MEMORY}")
        }
        Error::Memory { threads_that_fit, .. } => {
            format!("--threads {threads_that_fit} would fit. {MORE_MEMORY}")
        }
        Error::ThreadStart { .. } => "try a smaller number with --threads".into(),
        _ => return None,
    })
}

/// Returns advice on how to fix a `problem` with GPUs.
fn gpu_remedy(problem: &GpuProblem) -> Option<String> {
    const INSTALL: &str = "install your card's OpenCL driver. NVIDIA's comes with its graphics \
        driver (on Debian, nvidia-opencl-icd), AMD's is rocm-opencl-runtime or mesa-opencl-icd, \
        and Intel's is intel-opencl-icd. On Linux each driver also needs the loader, \
        ocl-icd-libopencl1";
    const LEAVE_OUT: &str =
        "To count without this GPU, choose the others, as in --gpu=0,2, or leave out --gpu";
    Some(match problem {
        GpuProblem::NotBuilt => "build it with the feature `gpu`".into(),
        GpuProblem::NoDriver => INSTALL.into(),
        GpuProblem::NoGpu(others) if others.is_empty() => INSTALL.into(),
        GpuProblem::NoGpu(others) => format!(
            "{INSTALL}. These other devices can be chosen by number, as in --gpu=0:\n{}",
            machine::devices(others)
        ),
        GpuProblem::NoSuchDevice(_, all) if all.is_empty() => {
            format!("there are no devices at all, so {INSTALL}")
        }
        GpuProblem::NoSuchDevice(_, all) => format!("the devices are:\n{}", machine::devices(all)),
        GpuProblem::TooSmall { .. } | GpuProblem::NoRoom => {
            "a card needs 4 GB of memory, and other programs must leave most of it free".into()
        }
        GpuProblem::Unusable(_) => format!("try updating the driver. {LEAVE_OUT}"),
        GpuProblem::Wrong(_) => format!(
            "if the cause is a bug in the driver, setting QUEENS_GPU_KERNELS=local-memory may \
             avoid it. {LEAVE_OUT}"
        ),
        _ => return None,
    })
}

/// Returns advice on how to fix a `problem` with the file or folder at `path`.
fn journal_remedy(problem: &JournalProblem, path: &Path) -> Option<String> {
    Some(match problem {
        JournalProblem::Compressed => "decompress it first".into(),
        // A file with another extension is taken for a journal only if it is a compressed one.
        JournalProblem::MayMatter(_) if path.extension() != Some("journal".as_ref()) => {
            "decompress it first".into()
        }
        JournalProblem::MayMatter(_) => format!(
            "repair the file or restore it from a copy. If it is not part of this count, move it \
             aside:\n  mv {} {}",
            shell::path(path),
            shell::path(&path.with_added_extension("aside"))
        ),
        JournalProblem::NotAFolder => {
            "leave out the slash to use the file as a journal, or name a folder".into()
        }
        JournalProblem::NoJournal => "subfolders are read only if you name them".into(),
        JournalProblem::SeveralPlans(plans) => format!("choose one with --plan {}", either(plans)),
        JournalProblem::OtherCount { plan: Some(plan), .. } => {
            format!("resume it with --plan {plan}, or name another file or folder")
        }
        JournalProblem::OtherCount { .. } => "name another file".into(),
        JournalProblem::NotAJournal => {
            "name another file or, if this is a journal saved as UTF-16, convert it to UTF-8".into()
        }
        JournalProblem::DamagedHeader => "to recover, put the file in a folder under a name that \
                                          ends in .journal, and run the count with --again and \
                                          that folder as its --checkpoint"
            .into(),
        JournalProblem::Newer(_) => "upgrade queens to read it".into(),
        _ => return None,
    })
}

/// Joins `choices` with the word "or".
fn either(choices: &[impl ToString]) -> String {
    choices.iter().map(ToString::to_string).collect::<Vec<_>>().join(" or ")
}
