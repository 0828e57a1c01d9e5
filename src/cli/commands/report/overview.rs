//! The reports of several counts, such as the sizes of a table, as one page of Markdown.

use queens::Check;
use queens::runs::Provenance;

use super::Subject;
use super::effort::Effort;
use super::facts::{Report, RunRow};
use super::page::{self, whole_table};
use crate::cli::input::journals;
use crate::cli::output::escape::markdown;
use crate::cli::output::units;

/// The page. Each of `reports` is of the subject in the same position.
pub fn write(subjects: &[Subject], reports: &[Report<'_>]) -> String {
    let all = || subjects.iter().zip(reports);
    let provenance: Provenance = subjects.iter().map(|subject| subject.provenance.clone()).sum();
    let effort = Effort::of(&provenance).paragraph(
        "Together the counts took",
        reports.iter().map(|report| report.totals.cpu_seconds).sum(),
        reports.iter().map(|report| report.gpu_totals.gpu_seconds).sum(),
    );
    let known = |figure: Option<String>| figure.unwrap_or("-".to_owned());
    let counts = all().map(|(subject, report)| {
        let Report { totals, effort, .. } = report;
        let share = |chunks: u64| units::percent(chunks as f64 / totals.chunks_total.max(1) as f64);
        let (solutions, check) = match &subject.count {
            Some(count) => (count.solutions.to_string(), count.check.to_string()),
            None => ("-".to_owned(), format!("{} done", share(totals.chunks_done))),
        };
        [
            name(subject, subjects),
            solutions,
            known(page::unique(report, subject.count.as_ref()).map(|unique| unique.to_string())),
            check,
            known(effort.wall_seconds.map(units::seconds)),
            page::spent(totals.cpu_seconds, report.gpu_totals.gpu_seconds),
            known(effort.hosts.map(|hosts| hosts.to_string())),
            known(effort.most_threads.map(|threads| threads.to_string())),
            share(totals.chunks_confirmed),
            share(totals.chunks_audited),
        ]
    });
    let headings = [
        "n",
        "Solutions",
        "Unique",
        "Check",
        "By the clock",
        "Computing time",
        "Machines",
        "Threads",
        "Confirmed",
        "Audited",
    ];
    let digests = all().map(|(subject, Report { totals, disputes, .. })| {
        let [plan, digest] =
            [&totals.plan.0.to_string(), totals.digest].map(|text| format!("`{text}`"));
        [
            name(subject, subjects),
            plan,
            totals.chunks_total.to_string(),
            disputes.len().to_string(),
            digest,
        ]
    });
    let runs: Vec<RunRow<'_>> = reports.iter().flat_map(|report| report.runs.clone()).collect();
    let largest = &reports[reports.len() - 1];
    let parts = [
        format!("# Queens: n = {}", names(subjects.iter(), subjects)),
        result(subjects),
        effort,
        whole_table(headings, counts),
        "## The evidence".to_owned(),
        evidence(subjects, reports) + &page::next_step(largest.verdict),
        "`queens report --size N` gives one count's own page, with its audits, subtotals and runs."
            .to_owned(),
        "## What this shows".to_owned(),
        page::meaning(
            all().any(|(subject, report)| page::rests_on_modulo_8(report, subject.count.as_ref())),
        ),
        "## Digests".to_owned(),
        whole_table(["n", "Plan", "Chunks", "Past disputes", "SHA-256 of the values"], digests),
        "## Checks of the machines".to_owned(),
        page::checks(largest).unwrap_or(page::NONE_RECORDED.to_owned()),
        "## Machines".to_owned(),
        page::machines(&runs),
    ];
    parts.join("\n\n") + "\n"
}

/// What to call `subject` after "n =". It has its plan if another of `all` is of the same board.
fn name(subject: &Subject, all: &[Subject]) -> String {
    let board = journals::board(&subject.journals);
    let has_twin = all.iter().filter(|other| journals::board(&other.journals) == board).count() > 1;
    let name = markdown(board.trim_start_matches("n = "));
    if has_twin { format!("{name} by {}", subject.journals.plan()) } else { name }
}

/// The names of `some` of `all`, with runs of sizes shortened.
fn names<'a>(some: impl Iterator<Item = &'a Subject>, all: &[Subject]) -> String {
    let names: Vec<String> = some.map(|subject| name(subject, all)).collect();
    match names.iter().map(|name| name.parse()).collect::<Result<Vec<u64>, _>>() {
        Ok(sizes) => units::ranges(&sizes).replace('-', " to ").replace(',', ", "),
        Err(_) => names.join("; "),
    }
}

fn result(subjects: &[Subject]) -> String {
    let outcomes = [
        (Some(Check::Mismatch), "MISMATCH: the total is wrong"),
        (Some(Check::Match), "The total matches the published count"),
        (Some(Check::Unpublished), "There is a total, but no published count to compare it with,"),
        (None, "The count is unfinished"),
    ];
    let sentence = |(check, words): (Option<Check>, &str)| {
        let alike = subjects
            .iter()
            .filter(|subject| subject.count.as_ref().map(|count| count.check) == check);
        alike.clone().next().map(|_| format!("**{words} for n = {}.**", names(alike, subjects)))
    };
    outcomes.into_iter().filter_map(sentence).collect::<Vec<_>>().join(" ")
}

/// Each sentence of the verdicts once, with the counts that it holds for.
fn evidence(subjects: &[Subject], reports: &[Report<'_>]) -> String {
    let mut sentences: Vec<&String> = Vec::new();
    for sentence in reports.iter().flat_map(|report| report.verdict.sentences()) {
        sentences.extend((!sentences.contains(&sentence)).then_some(sentence));
    }
    let line = |sentence: &String| {
        let holds = subjects
            .iter()
            .zip(reports)
            .filter(|(_, report)| report.verdict.sentences().any(|own| own == sentence));
        format!("- For n = {}: {sentence}", names(holds.map(|(subject, _)| subject), subjects))
    };
    sentences.into_iter().map(line).collect::<Vec<_>>().join("\n")
}
