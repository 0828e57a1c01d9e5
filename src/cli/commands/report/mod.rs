//! `queens report`.

mod facts;
mod opening;
mod page;

use std::io::{self, Write};

use queens::{Problem, Symmetry, published};

use self::facts::{Report, SymmetricRow};
use crate::cli::args::flags::{NoHost, Output, Threads};
use crate::cli::checks;
use crate::cli::failure::{Outcome, verdict_first};
use crate::cli::input::journals::JournalFiles;
use crate::cli::output::advice;
use crate::cli::output::table::{AsText, Format, Table};
use crate::cli::output::verdict::verdict;
use crate::cli::supervisor::Supervisor;
use crate::cli::terminal::Console;

/// Up to this size, symmetric counts that no journal has take seconds, and are computed on the spot.
const SYMMETRIC_COMPUTED: u32 = 26;

/// Write one page of evidence on a count, finished or not, to attach to a paper
#[derive(clap::Args)]
#[command(after_help = "Example:\n  queens report q30/ --no-host > q30.md")]
pub struct Args {
    #[command(flatten)]
    journals: JournalFiles,
    #[command(flatten)]
    host: NoHost,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args, console: Console) -> Outcome {
    let supervisor = Supervisor::new(console, args.threads.options(), None)?;
    let mut journals = args.journals.read(console)?;
    let mut evidence = journals.evidence()?;
    let is_complete = journals.progress().is_complete();
    let count = is_complete.then(|| supervisor.call(|options| journals.count(options)));
    let count = count.transpose().map_err(|error| advice::held_back(&journals, error))?;

    let (n, mut symmetric) = (journals.puzzle().n(), Vec::new());
    for symmetry in Symmetry::ALL.into_iter().filter(|_| {
        journals.puzzle().given().is_empty()
            && journals.puzzle().blocked().is_empty()
            && journals.symmetry().is_none()
    }) {
        let mut computed = evidence
            .symmetric
            .iter()
            .find(|(turn, _)| *turn == symmetry)
            .map(|&(_, solutions)| solutions);
        if computed.is_none() && n <= SYMMETRIC_COMPUTED {
            let count = supervisor.watch(&symmetry.to_string(), |options| {
                queens::count(Problem::new(n).symmetry(symmetry), options)
            })?;
            verdict(&count)?;
            computed = Some(count.solutions);
        }
        let published = published::symmetric(n, symmetry).map(AsText);
        symmetric.push(SymmetricRow {
            symmetry: AsText(symmetry),
            solutions: computed.map(AsText),
            published,
        });
    }

    let mut checks = checks::read(journals.sources());
    // The verdict names no host, but needs the names to match each with its self-test.
    let opening = opening::Verdict::of(&journals, &evidence, count.as_ref(), &checks);
    if args.host.no_host {
        journals.hide_hosts();
        evidence = journals.evidence()?;
        checks.iter_mut().for_each(|check| check.host = None);
    }
    let report = Report::new(&journals, &evidence, count.as_ref(), symmetric, checks, opening);
    let written = match args.output.format {
        Format::Text | Format::Markdown => {
            io::stdout().write_all(page::write(&report, &journals, count.as_ref()).as_bytes())
        }
        Format::Json => Table::single(io::stdout(), Format::Json).row(&report),
        Format::Csv => Table::single(io::stdout(), Format::Csv).all(report.by_run()),
    };
    verdict_first(count.as_ref().map(verdict).transpose(), written).map(drop)
}
