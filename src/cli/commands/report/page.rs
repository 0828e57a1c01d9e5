//! A report as a page of Markdown.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use queens::runs::RunId;
use queens::{Check, Count, Journals};

use super::facts::{GpuTotals, Report, RunRow};
use super::verdict::Verdict;
use crate::cli::input::journals;
use crate::cli::output::escape::{self, markdown};
use crate::cli::output::table::AsText;
use crate::cli::output::units;
use crate::cli::output::verdict::{MODULO_8_IS_WEAK, verdict};

/// The most rows of a table, and the most files that are named, so that it stays one page.
const MOST_ROWS: usize = 16;
/// What stands in the place of a table that has no rows.
pub const NONE_RECORDED: &str = "None is recorded.";

/// The page. `count` is the total, if the journals are finished.
pub fn write(report: &Report<'_>, journals: &Journals, count: Option<&Count>) -> String {
    let subject = if count.is_some() { "The count took" } else { "So far the count has taken" };
    let sentences: Vec<&str> = report.verdict.sentences().map(String::as_str).collect();
    let mut parts = vec![
        format!("# Queens: {}", journals::board(journals)),
        result(report, count),
        report.effort.paragraph(subject, report.totals.cpu_seconds, report.gpu_totals.gpu_seconds),
        "## The evidence".to_owned(),
        sentences.join(" ") + &next_step(report.verdict),
        summary(report),
        "## What this shows".to_owned(),
        meaning(rests_on_modulo_8(report, count)),
    ];
    for (heading, rows) in [
        ("Audits", audits(report)),
        ("Past disputes", disputes(report)),
        ("Checks of the machines", checks(report)),
    ] {
        parts.extend([format!("## {heading}"), rows.unwrap_or(NONE_RECORDED.to_owned())]);
    }
    parts.extend(["## Subtotals by class".to_owned(), classes(report)]);
    if !report.symmetric.is_empty() {
        parts.extend(["## Symmetric solutions".to_owned(), symmetric(report, count)]);
    }
    parts.extend([
        "## Machines".to_owned(),
        machines(&report.runs),
        "## Runs".to_owned(),
        runs(&report.runs),
    ]);
    parts.join("\n\n") + "\n"
}

fn result(report: &Report<'_>, count: Option<&Count>) -> String {
    let Some(count) = count else {
        let done = units::share(report.totals.chunks_done, report.totals.chunks_total);
        return format!(
            "**Unfinished:** {done}. There is no total yet, and the subtotals and the digest are partial."
        );
    };
    let checks = match (count.check, verdict(count)) {
        (_, Err(_)) => "**MISMATCH: this total is wrong.** It differs from the published count, or does not fit the symmetric solutions".to_owned(),
        (Check::Match, Ok(words)) if report.symmetric.is_empty() => format!("It {words}"),
        (Check::Match, Ok(words)) => format!("It {words}, and passes the check modulo 8"),
        _ if report.symmetric.is_empty() => "Nothing is published to compare it with".to_owned(),
        _ => "No count is published. It passes the check modulo 8".to_owned(),
    };
    format!("**{} solutions.** {checks}.", count.solutions)
}

/// The command that would add most to the evidence, as a paragraph that follows another.
pub fn next_step(verdict: &Verdict) -> String {
    let next = verdict.next_step.zip(verdict.next_command.as_ref());
    next.map_or(String::new(), |(step, command)| {
        format!("\n\nRun this next, {step}:\n\n    {}", escape::line(command))
    })
}

fn audits(report: &Report<'_>) -> Option<String> {
    let known = |number: Option<u64>| {
        number.map_or("not a recorded sample".to_owned(), |number| number.to_string())
    };
    let rows = report.audits.iter().map(|audit| {
        let bound = audit
            .wrong_chunks_bound
            .map(|wrong| format!("fewer than {}", units::share(wrong, report.totals.chunks_done)));
        [
            known(audit.seed),
            known(audit.size),
            audit.chunks_checked.to_string(),
            bound.unwrap_or("no bound".to_owned()),
        ]
    });
    (!report.audits.is_empty())
        .then(|| table(["Seed", "Size", "Checked", "Wrong chunks, with 95% confidence"], rows))
}

fn disputes(report: &Report<'_>) -> Option<String> {
    let rows = report.disputes.iter().map(|row| {
        [
            row.chunk.to_string(),
            row.dropped_value.0.to_string(),
            markdown(&row.dropped_run),
            row.value.0.to_string(),
            markdown(&row.settled_by),
        ]
    });
    (!report.disputes.is_empty())
        .then(|| table(["Chunk", "Wrong value", "Computed by", "Value in use", "Settled by"], rows))
}

/// The table of self-tests and crosschecks, if there are any.
pub fn checks(report: &Report<'_>) -> Option<String> {
    let mut kinds = BTreeMap::<_, Vec<Option<&str>>>::new();
    for check in report.checks {
        kinds
            .entry([&check.result, &check.command, &check.cpu, &check.commit])
            .or_default()
            .push(check.host.as_deref());
    }
    let rows = kinds.into_iter().map(|(kind, all)| {
        let [result, command, cpu, commit] = kind.map(|text| markdown(text));
        [command, result, cpu, commit, hosts(all.into_iter().flatten())]
    });
    (!report.checks.is_empty()).then(|| table(["Check", "Result", "CPU", "Commit", "Hosts"], rows))
}

/// The one host's name, or else how many they are.
fn hosts<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let names: BTreeSet<&str> = names.collect();
    if names.len() > 1 { names.len().to_string() } else { fact(names.first().copied()) }
}

fn summary(report: &Report<'_>) -> String {
    let Report { totals, files, .. } = report;
    let share = |chunks: u64| units::share(chunks, totals.chunks_total);
    let mut named: Vec<String> = files.iter().take(MOST_ROWS).map(|file| markdown(file)).collect();
    named
        .extend((files.len() > MOST_ROWS).then(|| format!("and {} more", files.len() - MOST_ROWS)));
    let (once, in_all) =
        (units::seconds(totals.cpu_seconds), units::seconds(totals.cpu_seconds_in_all));
    let GpuTotals { gpu_seconds, gpu_seconds_in_all } = report.gpu_totals;
    let mut facts = vec![
        ("Plan", format!("`{}`", totals.plan.0)),
        ("Done", share(totals.chunks_done)),
        ("Confirmed by a second run", share(totals.chunks_confirmed)),
        ("Confirmed on a different host", share(report.chunks_confirmed_by_other_host)),
        (
            "Confirmed on a different CPU model, vector path or GPU",
            share(report.chunks_confirmed_by_other_hardware),
        ),
        ("Audited by the reference implementation", share(totals.chunks_audited)),
        ("CPU time", format!("{once}, or {in_all} with recounts and audits")),
    ];
    if gpu_seconds_in_all > 0.0 {
        let [once, in_all] = [gpu_seconds, gpu_seconds_in_all].map(units::seconds);
        facts.push(("GPU time", format!("{once}, or {in_all} with recounts")));
    }
    let dropped = spent(report.cpu_seconds_dropped, report.gpu_seconds_dropped);
    facts.extend([
        ("Dropped", format!("{}, {dropped}", units::plural(report.records_dropped, "record"))),
        ("SHA-256 of the values", format!("`{}`", totals.digest)),
        ("Journals", named.join(", ")),
    ]);
    table(["", ""], facts.into_iter().map(|(name, value)| [name.to_owned(), value]))
}

/// Some seconds of CPUs and of GPUs, each named.
pub fn spent(cpu_seconds: f64, gpu_seconds: f64) -> String {
    let [cpu, gpu] = [cpu_seconds, gpu_seconds]
        .map(|seconds| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
    units::spent(cpu, gpu)
}

/// Whether the total of `report` has, or will have, no check but that modulo 8.
pub fn rests_on_modulo_8(report: &Report<'_>, count: Option<&Count>) -> bool {
    !report.symmetric.is_empty() && count.is_none_or(|count| count.check == Check::Unpublished)
}

/// What the terms of a report mean, and what the evidence cannot rule out.
pub fn meaning(rests_on_modulo_8: bool) -> String {
    let mut points = vec![
        "The work is divided into *chunks*. A *confirmed* chunk has the same value from two different runs. That rules out \
         a passing fault of a machine, but not a fault of the program, nor a lasting one of a machine that did both. \
         A chunk that is not confirmed could hide an error of any size."
            .to_owned(),
        "An *audited* chunk has the same value from the reference implementation, which shares no search with the \
         optimised kernel. A sample finds a fault that is common, not a rare one. Both take the definition of a chunk from \
         the *plan*, which only a count by another plan or program can check."
            .to_owned(),
        "The digest is of a line `CHUNK VALUE` for each chunk in order, so any correct run of the same plan reproduces it. \
         The journals are not signed: they guard against accidents, not forgery."
            .to_owned(),
    ];
    if rests_on_modulo_8 {
        points.push(format!(
            "A total that nobody has published is checked only modulo 8. {MODULO_8_IS_WEAK}."
        ));
    }
    points.iter().map(|point| format!("- {point}")).collect::<Vec<_>>().join("\n")
}

fn classes(report: &Report<'_>) -> String {
    let rows = report.classes.iter().map(|class| {
        let [total, done, confirmed, audited] =
            [class.chunks_total, class.chunks_done, class.chunks_confirmed, class.chunks_audited]
                .map(|chunks| chunks.to_string());
        [
            class.class.to_owned(),
            class.subtotal.0.to_string(),
            total,
            done,
            confirmed,
            audited,
            spent(class.cpu_seconds, class.gpu_seconds),
        ]
    });
    table(
        ["Queens on each colour", "Subtotal", "Chunks", "Done", "Confirmed", "Audited", "Time"],
        rows,
    )
}

fn symmetric(report: &Report<'_>, count: Option<&Count>) -> String {
    let words = |solutions: Option<AsText<u128>>| {
        solutions.map_or("not computed".to_owned(), |solutions| solutions.0.to_string())
    };
    let rows = report
        .symmetric
        .iter()
        .map(|row| [row.symmetry.0.to_string(), words(row.solutions), words(row.published)]);
    let mut text = table(["Unchanged by a", "Computed", "Published (OEIS A032522, A033148)"], rows);
    if let Some(unique) = unique(report, count) {
        text += &format!("\n\nSo there are {unique} solutions up to rotation and reflection.");
    }
    text
}

/// The solutions up to rotation and reflection, by Burnside's lemma, if the report has all that this needs.
pub fn unique(report: &Report<'_>, count: Option<&Count>) -> Option<u128> {
    let count = count.filter(|count| count.check != Check::Mismatch)?;
    let [half, quarter] = report.symmetric else { return None };
    // Below n = 2, each of the four reflections leaves the one solution unchanged too.
    let reflected = if count.puzzle.n() < 2 { 4 } else { 0 };
    Some((count.solutions + half.solutions?.0 + 2 * quarter.solutions?.0 + reflected) / 8)
}

/// The table of the kinds of machine and build that `runs` had.
pub fn machines(runs: &[RunRow<'_>]) -> String {
    let mut kinds = BTreeMap::<_, Vec<&RunRow<'_>>>::new();
    for run in runs.iter().filter(|run| !run.dropped) {
        kinds
            .entry([run.gpu.or(run.cpu), run.simd, run.release, run.commit])
            .or_default()
            .push(run);
    }
    let rows = kinds.into_iter().map(|(kind, runs)| {
        let [cpu, simd, release, commit] = kind.map(fact);
        let hosts = hosts(runs.iter().filter_map(|run| run.host.or(run.host_alias)));
        let records: u64 = runs.iter().map(|run| run.chunks).sum();
        let time = spent(
            runs.iter().map(|run| run.cpu_seconds).sum(),
            runs.iter().map(|run| run.gpu_seconds).sum(),
        );
        [cpu, simd, release, commit, hosts, runs.len().to_string(), records.to_string(), time]
    });
    table(["CPU or GPU", "Kernels", "Release", "Commit", "Hosts", "Runs", "Records", "Time"], rows)
}

fn runs(runs: &[RunRow<'_>]) -> String {
    let rows = runs.iter().map(|run| {
        let id = if run.id.0 == RunId::FORMAT_1 {
            "all of journal format 1".to_owned()
        } else {
            run.id.0.to_string()
        };
        let records = if run.dropped { "dropped".to_owned() } else { run.chunks.to_string() };
        [
            id,
            fact(run.started),
            fact(run.host.or(run.host_alias)),
            fact(run.simd),
            records,
            spent(run.cpu_seconds, run.gpu_seconds),
        ]
    });
    table(["Run", "Started", "Host", "Kernels", "Records", "Time"], rows)
}

/// A fact from a journal, as text.
fn fact(fact: Option<&str>) -> String {
    fact.map_or("not recorded".to_owned(), markdown)
}

/// A table of cells that are already Markdown, cut short if it is long.
fn table<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let mut rows = rows.into_iter();
    let text = whole_table(headings, rows.by_ref().take(MOST_ROWS));
    match rows.count() {
        0 => text,
        more => format!("{text}\n\nThere are {more} more, which `--format json` lists."),
    }
}

/// A table of cells that are already Markdown.
pub fn whole_table<const N: usize>(
    headings: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> String {
    let mut text = format!("| {} |\n|{}", headings.join(" | "), "---|".repeat(N));
    text.extend(rows.map(|row| format!("\n| {} |", row.join(" | "))));
    text
}
