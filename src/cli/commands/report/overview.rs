//! The report on several counts, such as the sizes of a table, as one page of Markdown.

use std::iter::zip;

use queens::Check;
use queens::runs::Provenance;

use super::Subject;
use super::effort::Effort;
use super::facts::{Report, RunRow};
use super::page;
use crate::cli::input::journals;
use crate::cli::output::escape::markdown;
use crate::cli::output::units;

/// Returns the page. `subjects` and `reports` describe the same counts in the same order.
pub fn write(subjects: &[Subject], reports: &[Report<'_>]) -> String {
    let provenance: Provenance = subjects.iter().map(|subject| subject.provenance.clone()).sum();
    let effort = Effort::of(&provenance).paragraph(
        "Together the counts took",
        reports.iter().map(|report| report.totals.cpu_seconds).sum(),
        reports.iter().map(|report| report.gpu_totals.gpu_seconds).sum(),
    );
    let rests_on_modulo_8 = zip(subjects, reports)
        .any(|(subject, report)| page::rests_on_modulo_8(report, subject.count.as_ref()));
    let runs: Vec<RunRow<'_>> = reports.iter().flat_map(|report| report.runs.clone()).collect();
    let largest = &reports[reports.len() - 1];
    let parts = [
        format!("# Queens: n = {}", names(subjects.iter(), subjects)),
        result(subjects),
        effort,
        counts(subjects, reports),
        "## The evidence".to_owned(),
        evidence(subjects) + &page::next_step(largest.verdict),
        "`queens report --size N` writes the page of one count, with its audits, subtotals and runs."
            .to_owned(),
        "## What this shows".to_owned(),
        page::explanation(rests_on_modulo_8),
        "## Digests".to_owned(),
        digests(subjects, reports),
        "## Checks of the machines".to_owned(),
        page::checks(largest),
        "## Machines".to_owned(),
        page::machines(&runs),
    ];
    parts.join("\n\n") + "\n"
}

/// Returns the table of each count's result, cost and evidence.
fn counts(subjects: &[Subject], reports: &[Report<'_>]) -> String {
    let or_dash = |figure: Option<String>| figure.unwrap_or("-".to_owned());
    let rows = zip(subjects, reports).map(|(subject, report)| {
        let Report { totals, effort, .. } = report;
        let share = |chunks: u64| units::percent(chunks as f64 / totals.chunks_total.max(1) as f64);
        let (solutions, check) = match &subject.count {
            Some(count) => (count.solutions.to_string(), count.check.to_string()),
            None => ("-".to_owned(), format!("{} done", share(totals.chunks_done))),
        };
        [
            name(subject, subjects),
            solutions,
            or_dash(page::unique(report, subject.count.as_ref()).map(|unique| unique.to_string())),
            check,
            or_dash(effort.wall_seconds.map(units::seconds)),
            page::spent(totals.cpu_seconds, report.gpu_totals.gpu_seconds),
            or_dash(effort.hosts.map(|hosts| hosts.to_string())),
            or_dash(effort.most_threads.map(|threads| threads.to_string())),
            share(totals.chunks_confirmed),
            share(totals.chunks_audited),
        ]
    });
    let headings = [
        "n",
        "Solutions",
        "Unique",
        "Check",
        "Wall time",
        "Computing time",
        "Machines",
        "Threads",
        "Confirmed",
        "Audited",
    ];
    page::table(headings, rows, subjects.len())
}

/// Returns the table of each count's digest, with the plan that reproduces it.
fn digests(subjects: &[Subject], reports: &[Report<'_>]) -> String {
    let rows = zip(subjects, reports).map(|(subject, Report { totals, disputes, .. })| {
        [
            name(subject, subjects),
            format!("`{}`", totals.plan.0),
            totals.chunks_total.to_string(),
            disputes.len().to_string(),
            format!("`{}`", totals.digest),
        ]
    });
    let headings = ["n", "Plan", "Chunks", "Past disputes", "SHA-256 of the values"];
    page::table(headings, rows, subjects.len())
}

/// Returns the name of `subject` that follows "n =". The name includes the plan if another count in
/// `all` is of the same board.
fn name(subject: &Subject, all: &[Subject]) -> String {
    let board = journals::board(&subject.journals);
    let has_twin = all.iter().filter(|other| journals::board(&other.journals) == board).count() > 1;
    let name = markdown(board.trim_start_matches("n = "));
    if has_twin { format!("{name} by {}", subject.journals.plan()) } else { name }
}

/// Lists the names of `some` of the counts in `all`. Consecutive sizes are written as a range.
fn names<'a>(some: impl Iterator<Item = &'a Subject>, all: &[Subject]) -> String {
    let names: Vec<String> = some.map(|subject| name(subject, all)).collect();
    match names.iter().map(|name| name.parse()).collect::<Result<Vec<u64>, _>>() {
        Ok(sizes) => units::ranges(&sizes).replace('-', " to ").replace(',', ", "),
        Err(_) => names.join("; "),
    }
}

/// Returns a sentence for each outcome, with the counts that had that outcome.
fn result(subjects: &[Subject]) -> String {
    let outcomes = [
        (Some(Check::Mismatch), "MISMATCH: the total is wrong"),
        (Some(Check::Match), "The total matches the published count"),
        (Some(Check::Unpublished), "There is a total, but no published count to compare it with,"),
        (None, "The count is unfinished"),
    ];
    let mut sentences = Vec::new();
    for (check, text) in outcomes {
        let matching: Vec<&Subject> = subjects
            .iter()
            .filter(|subject| subject.count.as_ref().map(|count| count.check) == check)
            .collect();
        if !matching.is_empty() {
            sentences
                .push(format!("**{text} for n = {}.**", names(matching.into_iter(), subjects)));
        }
    }
    sentences.join(" ")
}

/// Lists each distinct sentence of the verdicts, with the counts that it applies to.
fn evidence(subjects: &[Subject]) -> String {
    let mut seen = Vec::new();
    let mut lines = Vec::new();
    for sentence in subjects.iter().flat_map(|subject| subject.verdict.sentences()) {
        if seen.contains(&sentence) {
            continue;
        }
        seen.push(sentence);
        let matching = subjects
            .iter()
            .filter(|subject| subject.verdict.sentences().any(|own| own == sentence));
        lines.push(format!("- For n = {}: {sentence}", names(matching, subjects)));
    }
    lines.join("\n")
}
