//! The report on one count, as a page of Markdown.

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

/// The most rows in a table, and the most files that are named, so that the report stays short.
const MAX_ROWS: usize = 16;

/// Returns the page. `count` is the total, if the count is finished.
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
        explanation(rests_on_modulo_8(report, count)),
        "## Audits".to_owned(),
        audits(report),
        "## Past disputes".to_owned(),
        disputes(report),
        "## Checks of the machines".to_owned(),
        checks(report),
        "## Subtotals by class".to_owned(),
        classes(report),
    ];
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

/// Returns the opening paragraph, which gives the total and the result of checking it.
fn result(report: &Report<'_>, count: Option<&Count>) -> String {
    let Some(count) = count else {
        let done = units::share(report.totals.chunks_done, report.totals.chunks_total);
        return format!(
            "**Unfinished:** {done}. There is no total yet, and the subtotals and the digest are partial."
        );
    };
    let checks = match (count.check, verdict(count)) {
        (_, Err(_)) => {
            "**MISMATCH: this total is wrong.** It differs from the published count, or \
                        is inconsistent with the counts of symmetric solutions"
                .to_owned()
        }
        (Check::Match, Ok(text)) if report.symmetric.is_empty() => format!("It {text}"),
        (Check::Match, Ok(text)) => format!("It {text}, and passes the check modulo 8"),
        _ if report.symmetric.is_empty() => "No count is published to compare it with".to_owned(),
        _ => "No count is published, but this total passes the check modulo 8".to_owned(),
    };
    format!("**{} solutions.** {checks}.", count.solutions)
}

/// Returns the paragraph on the command that would add most to the evidence, or an empty string.
/// The paragraph starts with a blank line, so that it can be appended to another.
pub fn next_step(verdict: &Verdict) -> String {
    let (Some(step), Some(command)) = (verdict.next_step, &verdict.next_command) else {
        return String::new();
    };
    format!("\n\nRun this next, {step}:\n\n    {}", escape::line(command))
}

/// Returns the table of audits.
fn audits(report: &Report<'_>) -> String {
    let known =
        |number: Option<u64>| number.map_or("not recorded".to_owned(), |number| number.to_string());
    let rows = report.audits.iter().map(|audit| {
        let bound = audit
            .wrong_chunks_bound
            .map(|wrong| units::upper_bound(wrong, report.totals.chunks_done));
        [
            known(audit.seed),
            known(audit.size),
            audit.chunks_checked.to_string(),
            bound.unwrap_or("no bound".to_owned()),
        ]
    });
    table(["Seed", "Size", "Checked", "Wrong chunks, with 95% confidence"], rows, MAX_ROWS)
}

/// Returns the table of the disputes that have been settled.
fn disputes(report: &Report<'_>) -> String {
    let rows = report.disputes.iter().map(|row| {
        [
            row.chunk.to_string(),
            row.dropped_value.0.to_string(),
            markdown(&row.dropped_run),
            row.value.0.to_string(),
            markdown(&row.settled_by),
        ]
    });
    table(["Chunk", "Wrong value", "Computed by", "Value in use", "Settled by"], rows, MAX_ROWS)
}

/// Returns the table of self-tests and crosschecks. Checks that differ only in their host share a
/// row.
pub fn checks(report: &Report<'_>) -> String {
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
    table(["Check", "Result", "CPU", "Commit", "Hosts"], rows, MAX_ROWS)
}

/// Returns the number of distinct `names`, or the name itself if there is only one.
fn hosts<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let names: BTreeSet<&str> = names.collect();
    if names.len() > 1 { names.len().to_string() } else { or_not_recorded(names.first().copied()) }
}

/// Returns the table of the count's main figures.
fn summary(report: &Report<'_>) -> String {
    let Report { totals, files, .. } = report;
    let share = |chunks: u64| units::share(chunks, totals.chunks_total);
    let mut named: Vec<String> = files.iter().take(MAX_ROWS).map(|file| markdown(file)).collect();
    if files.len() > MAX_ROWS {
        named.push(format!("and {} more", files.len() - MAX_ROWS));
    }
    let [once, in_all] = [totals.cpu_seconds, totals.cpu_seconds_in_all].map(units::seconds);
    let GpuTotals { gpu_seconds, gpu_seconds_in_all } = report.gpu_totals;
    let mut facts = vec![
        ("Done", share(totals.chunks_done)),
        ("Confirmed by a second run", share(totals.chunks_confirmed)),
        ("Confirmed on a different host", share(report.chunks_confirmed_by_other_host)),
        (
            "Confirmed on a different CPU model, instruction set or GPU",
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
        ("Plan", format!("`{}`", totals.plan.0)),
        ("SHA-256 of the values", format!("`{}`", totals.digest)),
        ("Journals", named.join(", ")),
    ]);
    table(["", ""], facts.into_iter().map(|(name, value)| [name.to_owned(), value]), MAX_ROWS)
}

/// Describes a CPU time and a GPU time, given in seconds.
pub fn spent(cpu_seconds: f64, gpu_seconds: f64) -> String {
    let [cpu, gpu] = [cpu_seconds, gpu_seconds]
        .map(|seconds| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
    units::spent(cpu, gpu)
}

/// Returns whether the check modulo 8 is the only check of the total, or the count is unfinished
/// and that check may be the only one.
pub fn rests_on_modulo_8(report: &Report<'_>, count: Option<&Count>) -> bool {
    !report.symmetric.is_empty() && count.is_none_or(|count| count.check == Check::Unpublished)
}

/// Explains the report's terms, and what its evidence cannot rule out.
pub fn explanation(rests_on_modulo_8: bool) -> String {
    let mut points = vec![
        "The work is divided into independent *chunks*, whose values add up to the total. A chunk \
         is *confirmed* if two different runs gave it the same value. That rules out a transient \
         hardware fault. It does not rule out a bug in the program, or a permanent fault in a \
         machine that did both runs. A chunk that is not confirmed could hide an error of any size."
            .to_owned(),
        "A chunk is *audited* if the reference implementation gave it the same value. That \
         implementation shares no search code with the optimised kernel that does the count. An \
         audit of a sample finds an error that affects many chunks, but may miss a rare one. Both \
         implementations rely on the *plan*, which is the rule that divides the work into chunks. \
         Only a count by another plan or another program can check that rule."
            .to_owned(),
        "The digest is the SHA-256 of a line `CHUNK VALUE` for each chunk in order, so any correct \
         count by the same plan reproduces it. The journals are not signed: they guard against \
         accidents, but not against forgery."
            .to_owned(),
    ];
    if rests_on_modulo_8 {
        points.push(format!(
            "A total that nobody has published is checked only modulo 8, against the counts of \
             symmetric solutions. {MODULO_8_IS_WEAK}."
        ));
    }
    points.iter().map(|point| format!("- {point}")).collect::<Vec<_>>().join("\n")
}

/// Returns the table of each class's subtotal.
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
        MAX_ROWS,
    )
}

/// Returns the table of symmetric counts, and the number of unique solutions if it is known.
fn symmetric(report: &Report<'_>, count: Option<&Count>) -> String {
    let cell = |solutions: Option<AsText<u128>>| {
        solutions.map_or("not computed".to_owned(), |solutions| solutions.0.to_string())
    };
    let rows = report
        .symmetric
        .iter()
        .map(|row| [row.symmetry.0.to_string(), cell(row.solutions), cell(row.published)]);
    let mut text =
        table(["Unchanged by a", "Computed", "Published (OEIS A032522, A033148)"], rows, MAX_ROWS);
    if let Some(unique) = unique(report, count) {
        text += &format!("\n\nSo there are {unique} solutions up to rotation and reflection.");
    }
    text
}

/// Returns the number of solutions up to rotation and reflection, by Burnside's lemma. It is `None`
/// unless the total is right and both symmetric counts are known. The library's `count_unique` is
/// not used, since it would search for a missing symmetric count, which can take hours.
pub fn unique(report: &Report<'_>, count: Option<&Count>) -> Option<u128> {
    let count = count.filter(|count| count.check != Check::Mismatch)?;
    let [half, quarter] = report.symmetric else { return None };
    // The rotations by 90 and 270 degrees leave the same solutions unchanged. The four reflections
    // leave no solution unchanged, except the only solution of a board below n = 2.
    let reflected = if count.puzzle.n() < 2 { 4 } else { 0 };
    Some((count.solutions + half.solutions?.0 + 2 * quarter.solutions?.0 + reflected) / 8)
}

/// Returns a table with a row for each combination of processor, kernels and build among `runs`.
pub fn machines(runs: &[RunRow<'_>]) -> String {
    let mut kinds = BTreeMap::<_, Vec<&RunRow<'_>>>::new();
    for run in runs.iter().filter(|run| !run.dropped) {
        kinds
            .entry([run.gpu.or(run.cpu), run.simd, run.release, run.commit])
            .or_default()
            .push(run);
    }
    let rows = kinds.into_iter().map(|(kind, runs)| {
        let [cpu, simd, release, commit] = kind.map(or_not_recorded);
        let hosts = hosts(runs.iter().filter_map(|run| run.host.or(run.host_alias)));
        let records: u64 = runs.iter().map(|run| run.chunks).sum();
        let time = spent(
            runs.iter().map(|run| run.cpu_seconds).sum(),
            runs.iter().map(|run| run.gpu_seconds).sum(),
        );
        [cpu, simd, release, commit, hosts, runs.len().to_string(), records.to_string(), time]
    });
    table(
        ["CPU or GPU", "Kernels", "Release", "Commit", "Hosts", "Runs", "Records", "Time"],
        rows,
        MAX_ROWS,
    )
}

/// Returns the table of runs.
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
            or_not_recorded(run.started),
            or_not_recorded(run.host.or(run.host_alias)),
            or_not_recorded(run.simd),
            records,
            spent(run.cpu_seconds, run.gpu_seconds),
        ]
    });
    table(["Run", "Started", "Host", "Kernels", "Records", "Time"], rows, MAX_ROWS)
}

/// Escapes a fact from a journal for Markdown, or says that it is not recorded.
fn or_not_recorded(fact: Option<&str>) -> String {
    fact.map_or("not recorded".to_owned(), markdown)
}

/// Returns a Markdown table of the first `max_rows` of `rows`, whose cells must already be escaped.
pub fn table<const N: usize>(
    headings: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
    max_rows: usize,
) -> String {
    let rows: Vec<[String; N]> = rows.collect();
    if rows.is_empty() {
        return "None is recorded.".to_owned();
    }
    let mut text = format!("| {} |\n|{}", headings.join(" | "), "---|".repeat(N));
    for row in rows.iter().take(max_rows) {
        text += &format!("\n| {} |", row.join(" | "));
    }
    if rows.len() > max_rows {
        let more = rows.len() - max_rows;
        text += &format!("\n\nThere are {more} more, which `--format json` lists.");
    }
    text
}
