//! What the commands that read journals share.

use std::path::PathBuf;

use queens::limits::MAX_COMPLETION_N;
use queens::parts::PlanVersion;
use queens::{Error, JournalProblem, Journals, ReadOptions};

use crate::cli::args::parse;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::output::{shell, units};
use crate::cli::terminal::Console;

/// The journals that a command reads.
#[derive(clap::Args)]
pub struct JournalFiles {
    /// Folders or journals of one count. A journal that is named beside a folder picks the count in it
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,

    /// Of several counts in a folder, the one of this size
    #[arg(short = 'n', long, value_name = "N", value_parser = parse::size::<MAX_COMPLETION_N>, allow_negative_numbers = true)]
    size: Option<u32>,

    /// Of several counts in a folder, the one under this plan
    #[arg(long, value_name = "NAME/VERSION")]
    plan: Option<PlanVersion>,
}

impl JournalFiles {
    /// What the journals of one count hold, with their damaged lines reported. Records may disagree.
    pub fn read_disputed(&self, console: Console) -> Outcome<Journals> {
        self.read_with(None, console)
    }

    /// What they hold together with an `other` journal, which must be of the same count.
    pub fn read_with(&self, other: Option<&PathBuf>, console: Console) -> Outcome<Journals> {
        let options = self.options().on_warning(console.warnings());
        let journals = Journals::read_disputed(&self.paths, &options.also_read(other));
        journals.map_err(|error| match &error {
            Error::Journal { path, .. } if Some(path) == other => error.into(),
            _ => self.advised(error),
        })
    }

    /// Each count, if only folders are named, and otherwise the one. Records may disagree.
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
        self.plan.into_iter().fold(
            self.size.into_iter().fold(ReadOptions::new(), ReadOptions::size),
            ReadOptions::plan,
        )
    }

    /// `error`, with advice if it is that the journals are of several counts.
    fn advised(&self, error: Error) -> Failure {
        let Error::Journal { problem: JournalProblem::OtherCount { plan, .. }, .. } = &error else {
            return error.into();
        };
        let counts = Journals::read_each(&self.paths, &self.options()).unwrap_or_default();
        let advice = if plan.is_some() {
            let mut advice = "the chunks of different plans do not add up, so finish one plan. \
                Each of these prints its total, or the commands that supply it:"
                .to_owned();
            for count in &counts {
                let (plan, done, paths) = (
                    count.plan(),
                    units::progress(&count.progress()),
                    shell::paths(count.sources()),
                );
                advice += &format!("\n  # {plan}: {done}\n  {} merge {paths}", shell::program());
            }
            advice
        } else if self.paths.iter().all(|path| path.is_dir()) {
            let mut sizes: Vec<u64> =
                counts.iter().map(|count| count.puzzle().n().into()).collect();
            sizes.dedup();
            let by_size =
                (sizes.len() > 1).then(|| format!(", or give --size ({})", units::ranges(&sizes)));
            format!(
                "to choose a count, name one of its journals after the folder{}",
                by_size.unwrap_or_default()
            )
        } else {
            "name the journals of one count; `queens status FOLDER` shows several".to_owned()
        };
        Failure::Unusable(format!("{error}; {advice}"))
    }
}

/// What `journals` count, and by which method, in words.
pub fn title(journals: &Journals) -> String {
    format!("{} by {}", board(journals), journals.plan().method())
}

/// The board that `journals` count on, in words.
pub fn board(journals: &Journals) -> String {
    units::board(journals.puzzle(), journals.symmetry())
}

/// A command of this program that reads `journals` again.
pub fn command(name: &str, journals: &Journals) -> String {
    format!("{} {name} {}", shell::program(), shell::paths(journals.sources()))
}
