//! The arguments and helpers that are shared by the commands that read journals.

use std::path::PathBuf;

use queens::limits::MAX_COMPLETION_N;
use queens::{Error, JournalProblem, Journals, PlanVersion, ReadOptions};

use crate::cli::args::parse;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::output::{shell, units};
use crate::cli::terminal::Console;

/// The heading in `--help` of the flags that choose a count.
const CHOOSING: &str = "If a folder has several counts";

/// The arguments that name the journals to read.
#[derive(clap::Args)]
pub struct JournalFiles {
    /// The folders or journals of one count. If a folder has several counts, you can choose one by
    /// naming one of its journals as well
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,

    /// Choose the count with this board size
    #[arg(short = 'n', long, value_name = "N", help_heading = CHOOSING)]
    #[arg(value_parser = parse::size::<MAX_COMPLETION_N>, allow_negative_numbers = true)]
    size: Option<u32>,

    /// Choose the count with this plan, such as colour/2
    #[arg(long, value_name = "NAME/VERSION", help_heading = CHOOSING)]
    plan: Option<PlanVersion>,
}

impl JournalFiles {
    /// Reads the journals of one count, and warns of their damaged lines. A dispute is not an
    /// error.
    pub fn read_disputed(&self, console: Console) -> Outcome<Journals> {
        self.read_with(None, console)
    }

    /// Reads the journals of one count together with an `other` journal, which must be of the same
    /// count. A dispute is not an error.
    pub fn read_with(&self, other: Option<&PathBuf>, console: Console) -> Outcome<Journals> {
        let options = self.options().on_warning(console.warnings());
        let journals = Journals::read_disputed(&self.paths, &options.also_read(other));
        journals.map_err(|error| match &error {
            Error::Journal { path, .. } if Some(path) == other => error.into(),
            _ => self.with_advice(error),
        })
    }

    /// Reads every count if only folders are named, and otherwise the count of the named journals.
    /// A dispute is not an error.
    pub fn read_each(&self, console: Console) -> Outcome<Vec<Journals>> {
        if self.paths.iter().all(|path| path.is_dir()) {
            return Ok(Journals::read_each(
                &self.paths,
                &self.options().on_warning(console.warnings()),
            )?);
        }
        Ok(vec![self.read_disputed(console)?])
    }

    fn options(&self) -> ReadOptions {
        let mut options = ReadOptions::new();
        if let Some(size) = self.size {
            options = options.size(size);
        }
        if let Some(plan) = self.plan {
            options = options.plan(plan);
        }
        options
    }

    /// Converts `error` to a failure. If the journals are of several counts, the message says how
    /// to choose one.
    fn with_advice(&self, error: Error) -> Failure {
        let Error::Journal { problem: JournalProblem::OtherCount { plan, .. }, .. } = &error else {
            return error.into();
        };
        let counts = Journals::read_each(&self.paths, &self.options()).unwrap_or_default();
        let mut message;
        if plan.is_some() {
            message = format!(
                "{error}; these journals cut the count into chunks by different plans, and such \
                 chunks cannot be added up, so finish one plan. Each command below prints the \
                 total of its plan, or says how to compute the missing chunks:"
            );
            for count in &counts {
                let done = units::progress(&count.progress());
                let merge = command("merge", count);
                message += &format!("\n  # {}: {done}\n  {merge}", count.plan());
            }
        } else if self.paths.iter().all(|path| path.is_dir()) {
            // No journal is at fault here, so the message names none.
            message = format!(
                "there are several counts in {}. To choose one, name one of its journals as well \
                 as the folder",
                shell::paths(&self.paths)
            );
            let mut sizes: Vec<u64> =
                counts.iter().map(|count| count.puzzle().n().into()).collect();
            sizes.dedup();
            if sizes.len() > 1 {
                message += &format!(", or give --size ({})", units::ranges(&sizes));
            }
        } else {
            message = format!(
                "{error}; name only the journals of one count. `queens status FOLDER` lists the \
                 counts in a folder"
            );
        }
        Failure::Unusable(message)
    }
}

/// Describes the board and the method of `journals`, as in `n = 26 by colour`.
pub fn title(journals: &Journals) -> String {
    format!("{} by {}", board(journals), journals.plan().method())
}

/// Describes the board of `journals`, as in `n = 12 given 1:1`.
pub fn board(journals: &Journals) -> String {
    units::board(journals.puzzle(), journals.symmetry())
}

/// Returns the command line that runs the subcommand `name` on `journals`.
pub fn command(name: &str, journals: &Journals) -> String {
    format!("{} {name} {}", shell::program(), shell::paths(journals.sources()))
}
