//! How a command ends when it does not succeed.

use std::io;
use std::path::Path;
use std::process::ExitCode;

use queens::board::MAX_LIST_N;
use queens::{Error, JournalProblem, MAX_COUNT_N, Simd};

use super::args::parse;
use super::output::{shell, units};
use super::terminal::warn;

/// The most chunks that one printed command names.
const MOST_CHUNKS: usize = 1000;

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
    pub fn report(self) -> ExitCode {
        let (status, label, message) = match self {
            Failure::ClosedPipe => return ExitCode::SUCCESS,
            Failure::Negative(message) => (1, "", message),
            Failure::Unusable(message) => (2, "error: ", message),
            Failure::Unfinished(message) => (3, "", message),
        };
        if !message.is_empty() {
            warn(format_args!("{label}{message}"));
        }
        ExitCode::from(status)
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
        let remedy = match &error {
            Error::Unfinished(progress) if progress.is_complete() => {
                let why = "every chunk is done, but the search for symmetric solutions was stopped";
                let advice =
                    "Only --unique needs it, and `count --symmetry` can journal it for `merge`";
                return Failure::Unfinished(format!("unfinished: {why}. {advice}"));
            }
            Error::Unfinished(progress) => {
                return Failure::Unfinished(format!("unfinished: {}", units::progress(progress)));
            }
            Error::Write { .. } => {
                return Failure::Unfinished(format!(
                    "error: {error}; what it already held is intact"
                ));
            }
            Error::Displaced { saved_in, .. } => {
                return Failure::Unfinished(format!(
                    "error: {error}; resume with --checkpoint {}",
                    shell::path(saved_in)
                ));
            }
            Error::Disagreement { chunks, sources, .. } => {
                let mut sources = sources.to_vec();
                sources.dedup();
                let more = if chunks.len() > 1 {
                    format!(", one of {} disputed chunks", chunks.len())
                } else {
                    String::new()
                };
                let (program, files, chunks) = (
                    shell::program(),
                    shell::paths(&sources),
                    shell::list(chunks.iter().take(MOST_CHUNKS)),
                );
                return Failure::Negative(format!(
                    "{error}{more}; `{program} audit {files} --chunk {chunks}` shows which is wrong, on a machine that you trust"
                ));
            }
            Error::Distrusted(_) => {
                return Failure::Negative(format!(
                    "{error}; run this on another machine. Once it is repaired, give it a new name with QUEENS_HOST"
                ));
            }
            Error::TooManyRecords(_) => "raise the limit on memory".to_owned(),
            Error::Journal { problem: JournalProblem::Joined(line), path, .. } => {
                let (path, rest) = (
                    shell::path(path),
                    shell::path(&path.with_extension(format!("from-{line}.journal"))),
                );
                return Failure::Unusable(format!(
                    "{error}; this gives each count a file of its own:\n  tail -n +{line} {path} > {rest} && sed -i.joined '{line},$d' {path}"
                ));
            }
            Error::Journal { problem: JournalProblem::MayMatter(_), path, .. } => {
                let aside = shell::path(&path.with_added_extension("aside"));
                format!(
                    "mend or restore it. If it is not of this count, move it aside:\n  mv {} {aside}",
                    shell::path(path)
                )
            }
            Error::Journal { problem: JournalProblem::SeveralPlans(plans), .. } => {
                format!(
                    "choose one with --plan {}",
                    plans.iter().map(ToString::to_string).collect::<Vec<_>>().join(" or ")
                )
            }
            Error::Fault(_) => {
                let program = shell::program();
                return Failure::Negative(format!(
                    "{error}; `{program} self-test --large` tests the machine"
                ));
            }
            Error::Journal { problem: JournalProblem::Locked, path, .. } => {
                let name = path.file_name().unwrap_or_default().display();
                format!(
                    "wait for it, or name another file. If its machine has died, delete .{name}.lock beside it"
                )
            }
            Error::TooLarge { max: max @ (MAX_COUNT_N | MAX_LIST_N), .. } => {
                parse::size_limits(*max)
            }
            Error::TooManyFreeRows { .. } => "`queens solve` finds one solution".to_owned(),
            Error::SimdUnavailable(_) => {
                let paths: Vec<String> = Simd::available().iter().map(Simd::to_string).collect();
                format!("--simd can be auto, {}", paths.join(" or "))
            }
            Error::Memory { threads_that_fit: 0, .. } => "not even one thread would fit".to_owned(),
            Error::Memory { threads_that_fit, .. } => {
                format!("--threads {threads_that_fit} would fit")
            }
            Error::ThreadStart { .. } => "try fewer with --threads".to_owned(),
            Error::Journal {
                problem: JournalProblem::OtherCount { plan: Some(plan), .. }, ..
            } => {
                format!("resume it with --plan {plan}, or name another file")
            }
            Error::Journal { problem, path, .. } => match problem {
                JournalProblem::NotAJournal if is_compressed(path) => "decompress it first",
                JournalProblem::NotAJournal => {
                    "name another file, or if it has been saved as UTF-16, convert it to UTF-8"
                }
                JournalProblem::OtherCount { .. } => "name another file",
                JournalProblem::DamagedHeader => {
                    "copy line 1 from any other journal of the same count"
                }
                JournalProblem::Unlockable(_) => {
                    "give --checkpoint a folder, which needs no lock, and put this journal in it"
                }
                JournalProblem::Newer(_) => "upgrade queens to read it",
                _ => return Failure::Unusable(error.to_string()),
            }
            .to_owned(),
            _ => return Failure::Unusable(error.to_string()),
        };
        Failure::Unusable(format!("{error}; {remedy}"))
    }
}

fn is_compressed(path: &Path) -> bool {
    ["gz", "bz2", "xz", "zst", "zip"]
        .iter()
        .any(|&ending| path.extension() == Some(ending.as_ref()))
}
