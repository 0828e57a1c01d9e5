//! `queens report`.

mod effort;
mod facts;
mod overview;
mod page;
mod verdict;

use std::io::{self, Write};

use queens::evidence::Evidence;
use queens::runs::Provenance;
use queens::{Count, Journals, Problem, Symmetry, published};

use self::facts::{Report, SymmetricRow};
use self::verdict::Verdict;
use crate::cli::args::flags::{NoHost, Output, Threads};
use crate::cli::checks::{self, MachineCheck};
use crate::cli::failure::{Outcome, verdict_first};
use crate::cli::input::journals::JournalFiles;
use crate::cli::output::advice;
use crate::cli::output::table::{AsText, Format, Table};
use crate::cli::output::verdict::verdict;
use crate::cli::supervisor::Supervisor;
use crate::cli::terminal::Console;

/// Up to this size, symmetric counts that no journal has take seconds, and are computed on the spot.
const SYMMETRIC_COMPUTED: u32 = 26;

/// Write one page of evidence on a count or on a table's folder, finished or not, to attach to a paper
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  queens report q30/ --no-host > q30.md\n  queens report journals/ > table.md"
)]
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

/// One count, with all that has been worked out about it.
pub struct Subject {
    journals: Journals,
    evidence: Evidence,
    /// The total, if the count is finished.
    count: Option<Count>,
    provenance: Provenance,
    symmetric: Vec<SymmetricRow>,
    verdict: Verdict,
}

pub fn run(args: &Args, console: Console) -> Outcome {
    let supervisor = Supervisor::new(console, args.threads.options(), None)?;
    let counts = args.journals.read_each(console)?;
    let mut checks = checks::read(&args.journals.paths);
    let study = |journals| Subject::of(journals, &checks, args.host.no_host, &supervisor);
    let subjects = counts.into_iter().map(study).collect::<Outcome<Vec<_>>>()?;
    if args.host.no_host {
        checks.iter_mut().for_each(|check| check.host = None);
    }
    let reports: Vec<_> = subjects.iter().map(|subject| Report::new(subject, &checks)).collect();
    let mut table = Table::single(io::stdout(), args.output.format);
    let written = match (args.output.format, &subjects[..]) {
        (Format::Json, _) => reports.iter().try_for_each(|report| table.row(report)),
        (Format::Csv, _) => table.all(reports.iter().flat_map(Report::by_run)),
        (_, [Subject { journals, count, .. }]) => {
            io::stdout().write_all(page::write(&reports[0], journals, count.as_ref()).as_bytes())
        }
        _ => io::stdout().write_all(overview::write(&subjects, &reports).as_bytes()),
    };
    let mut totals = subjects.iter().filter_map(|subject| subject.count.as_ref());
    verdict_first(totals.try_for_each(|count| verdict(count).map(drop)), written)
}

impl Subject {
    fn of(
        mut journals: Journals,
        checks: &[MachineCheck],
        hides_hosts: bool,
        supervisor: &Supervisor,
    ) -> Outcome<Self> {
        let held_back = |error| advice::held_back(&journals, error);
        let mut evidence = journals.evidence().map_err(held_back)?;
        let is_complete = journals.progress().is_complete();
        let count = is_complete.then(|| supervisor.call(|options| journals.count(options)));
        let count = count.transpose().map_err(held_back)?;
        let symmetric = symmetric_counts(&journals, &evidence, supervisor)?;
        // The verdict names no host, but needs the names to match each with its self-test.
        let verdict = Verdict::of(&journals, &evidence, count.as_ref(), checks);
        if hides_hosts {
            journals.hide_hosts();
            evidence = journals.evidence()?;
        }
        Ok(Self {
            provenance: journals.provenance(),
            journals,
            evidence,
            count,
            symmetric,
            verdict,
        })
    }
}

/// The symmetric counts that go with the count of an empty board.
fn symmetric_counts(
    journals: &Journals,
    evidence: &Evidence,
    supervisor: &Supervisor,
) -> Outcome<Vec<SymmetricRow>> {
    let (puzzle, n) = (journals.puzzle(), journals.puzzle().n());
    if !puzzle.given().is_empty() || !puzzle.blocked().is_empty() || journals.symmetry().is_some() {
        return Ok(Vec::new());
    }
    let row = |symmetry: Symmetry| {
        let journalled = evidence.symmetric.iter().find(|(other, _)| *other == symmetry);
        let mut solutions = journalled.map(|&(_, solutions)| solutions);
        if solutions.is_none() && n <= SYMMETRIC_COMPUTED {
            let problem = Problem::new(n).symmetry(symmetry);
            let count = supervisor
                .watch(&symmetry.to_string(), |options| queens::count(problem, options))?;
            verdict(&count)?;
            solutions = Some(count.solutions);
        }
        Ok(SymmetricRow {
            symmetry: AsText(symmetry),
            solutions: solutions.map(AsText),
            published: published::symmetric(n, symmetry).map(AsText),
        })
    };
    Symmetry::ALL.into_iter().map(row).collect()
}
