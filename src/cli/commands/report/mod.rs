//! `queens report`: writes the evidence for a count, as Markdown, JSON or CSV.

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
use crate::cli::output::advice::Advice;
use crate::cli::output::table::{AsText, Format, Table};
use crate::cli::output::verdict::verdict;
use crate::cli::supervisor::Supervisor;
use crate::cli::terminal::Console;

/// Up to this size, the report computes any symmetric count that the journals lack, which takes
/// only seconds.
const MAX_SYMMETRIC_SEARCH: u32 = 26;

const EXAMPLES: &str = "\
Examples:
  queens report q30/ --no-host > q30.md
  queens report journals/ > table.md";

/// Write a page of evidence to attach to a paper, for one count or for all the counts in a folder,
/// finished or not
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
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

/// One count to report on, with its evidence and its verdict.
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
    let mut subjects = Vec::new();
    for journals in counts {
        subjects.push(Subject::of(journals, &checks, args.host.no_host, &supervisor)?);
    }
    if args.host.no_host {
        for check in &mut checks {
            check.host = None;
        }
    }
    let reports: Vec<_> = subjects.iter().map(|subject| Report::new(subject, &checks)).collect();
    let mut table = Table::single(io::stdout(), args.output.format);
    let written = match (args.output.format, &subjects[..]) {
        (Format::Json, _) => reports.iter().try_for_each(|report| table.row(report)),
        (Format::Csv, _) => table.all(reports.iter().flat_map(Report::csv_rows)),
        (_, [Subject { journals, count, .. }]) => {
            io::stdout().write_all(page::write(&reports[0], journals, count.as_ref()).as_bytes())
        }
        _ => io::stdout().write_all(overview::write(&subjects, &reports).as_bytes()),
    };
    let mut totals = subjects.iter().filter_map(|subject| subject.count.as_ref());
    verdict_first(totals.try_for_each(|count| verdict(count).map(drop)), written)
}

impl Subject {
    /// Gathers the evidence in `journals`. It fails if a dispute or a damaged line blocks their
    /// total.
    fn of(
        mut journals: Journals,
        checks: &[MachineCheck],
        no_host: bool,
        supervisor: &Supervisor,
    ) -> Outcome<Self> {
        let advice = Advice { journals: &journals, no_host };
        let with_advice = |error| advice.failure(error);
        let mut evidence = journals.evidence().map_err(with_advice)?;
        let count = if journals.progress().is_complete() {
            Some(supervisor.call(|options| journals.count(options)).map_err(with_advice)?)
        } else {
            None
        };
        let symmetric = symmetric_counts(&journals, &evidence, supervisor)?;
        // The verdict prints no host name, but needs the names to find each host's self-test.
        let verdict = Verdict::of(advice, &evidence, count.as_ref(), checks);
        if no_host {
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

/// Returns the count of the solutions that each rotation leaves unchanged. The list is empty unless
/// `journals` count all the solutions of an empty board.
fn symmetric_counts(
    journals: &Journals,
    evidence: &Evidence,
    supervisor: &Supervisor,
) -> Outcome<Vec<SymmetricRow>> {
    let puzzle = journals.puzzle();
    let n = puzzle.n();
    if !puzzle.given().is_empty() || !puzzle.blocked().is_empty() || journals.symmetry().is_some() {
        return Ok(Vec::new());
    }
    let row = |symmetry: Symmetry| {
        let journalled = evidence.symmetric.iter().find(|(other, _)| *other == symmetry);
        let mut solutions = journalled.map(|&(_, solutions)| solutions);
        if solutions.is_none() && n <= MAX_SYMMETRIC_SEARCH {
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
