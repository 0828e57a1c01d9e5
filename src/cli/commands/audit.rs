//! `queens audit`.

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;

use queens::evidence::{Audit, WrongChunk};
use queens::parts::PlanVersion;
use queens::runs::Work;
use queens::{Error, JournalProblem, Journals, Method, Options, Selection, Shard};
use serde::Serialize;

use crate::cli::args::flags::{self, NoHost, Output, Seed, Threads, TimeLimit};
use crate::cli::failure::{Failure, Outcome, verdict_first};
use crate::cli::input::journals::{self, JournalFiles};
use crate::cli::output::table::{AsText, Table};
use crate::cli::output::{advice, shell, units};
use crate::cli::supervisor::Supervisor;
use crate::cli::terminal::Console;

/// Recompute a sample of recorded chunks by independent scalar code
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  queens audit n24.journal --sample 100 --seed 7\n  queens audit q30/ --sample 5000"
)]
pub struct Args {
    #[command(flatten)]
    journals: JournalFiles,

    /// How many chunks to recompute, or `all`
    #[arg(long, value_name = "K", default_value = "10", value_parser = sample, allow_negative_numbers = true)]
    sample: u64,

    /// Recompute these chunks, and no sample
    #[arg(long, value_name = "NUMBERS", value_delimiter = ',', conflicts_with_all = ["sample", "seed"], allow_negative_numbers = true)]
    chunk: Vec<u64>,

    /// Keep each recomputed value in this folder or journal, and resume from it. The seed is then 0 unless given [default: the first folder that is audited]
    #[arg(long, value_name = "DIR/|LOG", value_parser = flags::checkpoint())]
    checkpoint: Option<PathBuf>,

    /// Recompute only part I of K of the chunks. The seed is then 0 unless given
    #[arg(long, value_name = "I/K", allow_hyphen_values = true)]
    shard: Option<Shard>,

    #[command(flatten)]
    host: NoHost,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    limit: TimeLimit,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    output: Output,
}

fn sample(text: &str) -> Result<u64, &'static str> {
    let all = text.eq_ignore_ascii_case("all").then_some(u64::MAX);
    all.or(text.parse().ok().filter(|&chunks| chunks > 0))
        .ok_or("give a whole number from 1 up, or `all`")
}

/// An audit, for scripts.
#[derive(Serialize)]
struct AuditRow {
    n: u32,
    method: AsText<Method>,
    chunks_total: u64,
    chunks_recorded: u64,
    chunks_checked: u64,
    chunks_wrong: usize,
    wrong_chunks: String,
    seed: Option<u64>,
    given: Option<String>,
    plan: AsText<PlanVersion>,
    chunks_chosen: u64,
    complete: bool,
    chunks_disputed: usize,
}

pub fn run(args: &Args, console: Console) -> Outcome {
    let supervisor = Supervisor::new(
        console,
        args.threads.options().hide_host(args.host.no_host),
        args.limit.time_limit,
    )?;
    let mut log =
        args.checkpoint.as_ref().or(args.journals.paths.iter().find(|path| path.is_dir()));
    // A resume, and each run that shares the audit, must draw the same sample.
    let is_shared = log.is_some() || args.shard.is_some();
    let seed = if is_shared { args.seed.get().unwrap_or(0) } else { args.seed.or_new() };
    let (selection, seed) = match args.chunk.is_empty() {
        true => (Selection::Sample { size: args.sample, seed }, Some(seed)),
        false => (Selection::Chunks(args.chunk.clone()), None),
    };
    let journals = args.journals.read_disputed(console)?;
    let progress = journals.progress();
    if progress.chunks_done + journals.chunks_in_doubt() + journals.chunks_disputed() == 0
        && args.chunk.is_empty()
    {
        let why = "no chunk is recorded yet, so there is nothing to audit. An audit's own records only check a count's";
        return Err(Failure::Unfinished(why.to_owned()));
    }
    let shard = args.shard.unwrap_or(Shard::WHOLE);
    let audit_into = |log: Option<&PathBuf>| {
        supervisor.watch("audit", |options| {
            journals.audit_shard(
                &selection,
                shard,
                &log.into_iter().fold(options.clone(), Options::checkpoint),
            )
        })
    };
    let audit = match audit_into(log) {
        // Anyone may audit a published folder, which they cannot write to.
        Err(Error::Journal { problem: JournalProblem::Io(why), .. })
            if args.checkpoint.is_none() && log.is_some() =>
        {
            console.note(format_args!("note: the folder cannot keep this audit: {why}"));
            log = None;
            audit_into(None)?
        }
        audit => audit?,
    };

    let wrong: BTreeSet<u64> = audit.wrong.iter().map(|wrong| wrong.chunk).collect();
    let row = AuditRow {
        n: journals.puzzle().n(),
        method: AsText(journals.plan().method()),
        chunks_total: progress.chunks_total,
        chunks_recorded: audit.recorded,
        chunks_checked: audit.checked,
        chunks_wrong: wrong.len(),
        wrong_chunks: wrong.iter().map(u64::to_string).collect::<Vec<_>>().join(" "),
        seed,
        given: units::squares(journals.puzzle().given()),
        plan: AsText(journals.plan()),
        chunks_chosen: audit.chosen,
        complete: audit.chosen > 0 && audit.checked == audit.chosen,
        chunks_disputed: audit.disputed.len(),
    };
    let text = summary(&journals, &audit, &row, shard);
    let written = Table::single(io::stdout(), args.output.format).row_or_text(&row, text);

    let verdict = if !audit.wrong.is_empty() || !audit.disputed.is_empty() {
        Err(Failure::Negative(findings(&journals, &audit)))
    } else if audit.checked < audit.chosen {
        let advice =
            match log {
                None => "Nothing was saved: an audit can resume only if it has a --checkpoint."
                    .to_owned(),
                Some(_) if audit.checked == audit.checked_before => supervisor
                    .advice_without_progress(progress.longest_chunk * Work::AUDIT_SLOWNESS),
                Some(_) => format!("To resume, run:\n  {}", supervisor.resume),
            };
        Err(Failure::Unfinished(format!(
            "unfinished: {}\n{advice}",
            units::share(audit.checked, audit.chosen)
        )))
    } else {
        Ok(())
    };
    verdict_first(verdict, written)
}

fn summary(journals: &Journals, audit: &Audit, row: &AuditRow, shard: Shard) -> String {
    let mut text = format!(
        "{}: recomputed {} of {} recorded chunks",
        journals::board(journals),
        audit.checked,
        audit.recorded
    );
    text.extend(row.seed.map(|seed| format!(" (seed {seed})")));
    text += &match (row.chunks_wrong, audit.checked) {
        _ if audit.chosen == 0 => format!(
            ". Shard {shard} has nothing to check, since there are fewer chunks than shards."
        ),
        (_, 0) => ".".to_owned(),
        (0, _) if !audit.disputed.is_empty() => format!(": {} DISPUTED.", audit.disputed.len()),
        (0, _) if row.seed.is_some() && shard == Shard::WHOLE => {
            format!(": all agree.\n{}", meaning(audit))
        }
        (0, _) => ": all agree.".to_owned(),
        (wrong, _) => format!(": {wrong} WRONG."),
    };
    if audit.checked_before > 0 {
        text += &format!(
            "\nEarlier runs of the audit had done {} of those. Another --seed or --checkpoint computes afresh.",
            audit.checked_before
        );
    }
    if audit.recorded < row.chunks_total {
        text += &format!(
            "\nIt says nothing of the {} not yet recorded.",
            units::plural(row.chunks_total - audit.recorded, "chunk")
        );
    }
    text
}

/// Each wrong or disputed record, and the command that goes on from there.
fn findings(journals: &Journals, audit: &Audit) -> String {
    let mut text = String::new();
    for WrongChunk { path, chunk, recorded, recomputed, run, witnesses, .. } in &audit.wrong {
        let [first, second] = witnesses.each_ref().map(|run| {
            format!(
                "the {} code in {run}",
                if run.simd.as_deref() == Some("plain") { "plain" } else { "tuned" }
            )
        });
        text += &format!(
            "{}: chunk {chunk} is recorded as {recorded} by {run}, but is {recomputed} by {first} and by {second}\n",
            path.display()
        );
    }
    text.extend(audit.unsaved.iter().map(|why| {
        format!("warning: these values could not be saved beside the journals: {why}\n")
    }));
    if !audit.wrong.is_empty() {
        text += "The other work of a machine that was wrong now counts only once it is confirmed. ";
    }
    if !audit.disputed.is_empty() {
        text += &format!(
            "These chunks are disputed, and need another host: {}. ",
            shell::list(&audit.disputed)
        );
    }
    format!("{text}To go on, run this on a machine that you trust:\n  {}", advice::go_on(journals))
}

/// What a sample with no wrong chunk does and does not show.
fn meaning(audit: &Audit) -> String {
    if audit.checked == audit.recorded {
        return "Every recorded value is confirmed.".to_owned();
    }
    let Some(wrong) = audit.bound() else {
        return "That is too few to say anything of the others.".to_owned();
    };
    format!(
        "With 95% confidence, fewer than {wrong} of the recorded chunks ({}%) are wrong.\n\
         It does not show that the total is right: a lone wrong chunk would have been missed {} of the time.",
        units::figure(100.0 * wrong as f64 / audit.recorded as f64),
        units::percent(1.0 - audit.checked as f64 / audit.recorded as f64),
    )
}
