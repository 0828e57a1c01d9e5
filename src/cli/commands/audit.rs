//! `queens audit`: recomputes recorded chunks with the reference implementation, and compares the
//! values.

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;

use queens::evidence::{Audit, WrongChunk};
use queens::runs::Work;
use queens::{Error, JournalProblem, Journals, Method, PlanVersion, Selection, Shard};
use serde::Serialize;

use crate::cli::args::flags::{self, NoHost, Output, Seed, Threads, TimeLimit};
use crate::cli::failure::{Failure, Outcome, verdict_first};
use crate::cli::input::journals::{self, JournalFiles};
use crate::cli::output::advice::Advice;
use crate::cli::output::table::{AsText, Table};
use crate::cli::output::{shell, units};
use crate::cli::supervisor::Supervisor;
use crate::cli::terminal::Console;

const EXAMPLES: &str = "\
Examples:
  queens audit n24.journal --sample 100 --seed 7
  queens audit q30/ --sample 5000";

/// The heading in `--help` of the flags that save and share an audit.
const LONG_AUDITS: &str = "Long audits";

/// Check a sample of a count's chunks by recomputing them with the reference implementation
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    journals: JournalFiles,

    /// Recompute this many chunks, or `all`
    #[arg(long, value_name = "K", default_value = "10")]
    #[arg(value_parser = sample, allow_negative_numbers = true)]
    sample: u64,

    #[command(flatten)]
    seed: Seed,

    /// Recompute the chunks with these numbers instead of a sample
    #[arg(long, value_name = "NUMBERS", value_delimiter = ',', allow_negative_numbers = true)]
    #[arg(conflicts_with_all = ["sample", "seed"])]
    chunk: Vec<u64>,

    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    output: Output,

    /// Save each recomputed value in this folder or journal, and resume from what is saved. An
    /// audit that is saved uses the seed 0 unless --seed is given [default: the first folder that
    /// is audited]
    #[arg(long, value_name = "DIR/|FILE", help_heading = LONG_AUDITS)]
    #[arg(value_parser = flags::checkpoint())]
    checkpoint: Option<PathBuf>,

    /// Split the sample into K shards, and recompute only shard I. The seed is 0 unless --seed is
    /// given
    #[arg(long, value_name = "I/K", allow_hyphen_values = true, help_heading = LONG_AUDITS)]
    shard: Option<Shard>,

    #[command(flatten, next_help_heading = LONG_AUDITS)]
    limit: TimeLimit,
    #[command(flatten, next_help_heading = LONG_AUDITS)]
    host: NoHost,
}

/// Parses the value of `--sample`. The word `all` gives `u64::MAX`.
fn sample(text: &str) -> Result<u64, &'static str> {
    if text.eq_ignore_ascii_case("all") {
        return Ok(u64::MAX);
    }
    text.parse().ok().filter(|&chunks| chunks > 0).ok_or("give a whole number from 1 up, or `all`")
}

/// The JSON and CSV fields of an audit.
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
    let options = args.threads.options().hide_host(args.host.no_host);
    let supervisor = Supervisor::new(console, options, args.limit.time_limit)?;
    let first_folder = args.journals.paths.iter().find(|path| path.is_dir());
    let mut checkpoint = args.checkpoint.as_ref().or(first_folder);
    // All the runs that resume or share one audit must draw the same sample.
    let is_shared = checkpoint.is_some() || args.shard.is_some();
    let seed = if is_shared { args.seed.get().unwrap_or(0) } else { args.seed.or_new() };
    let is_sample = args.chunk.is_empty();
    let selection = if is_sample {
        Selection::Sample { size: args.sample, seed }
    } else {
        Selection::Chunks(args.chunk.clone())
    };
    let journals = args.journals.read_disputed(console)?;
    let progress = journals.progress();
    let recorded = progress.chunks_done + journals.chunks_in_doubt() + journals.chunks_disputed();
    if is_sample && recorded == 0 {
        let why = "no count has recorded a chunk in these journals, so there is nothing to audit";
        return Err(Failure::Unfinished(why.to_owned()));
    }
    let shard = args.shard.unwrap_or(Shard::WHOLE);
    let audit_into = |checkpoint: Option<&PathBuf>| {
        supervisor.watch("audit", |options| match checkpoint {
            Some(path) => {
                journals.audit_shard(&selection, shard, &options.clone().checkpoint(path))
            }
            None => journals.audit_shard(&selection, shard, options),
        })
    };
    let audit = match audit_into(checkpoint) {
        // A published folder may be read-only, and anyone should still be able to audit it.
        Err(Error::Journal { problem: JournalProblem::Io(why), .. })
            if args.checkpoint.is_none() && checkpoint.is_some() =>
        {
            console.note(format_args!("note: this audit cannot be saved in the folder: {why}"));
            checkpoint = None;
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
        seed: is_sample.then_some(seed),
        given: units::squares(journals.puzzle().given()),
        plan: AsText(journals.plan()),
        chunks_chosen: audit.chosen,
        complete: audit.chosen > 0 && audit.checked == audit.chosen,
        chunks_disputed: audit.disputed.len(),
    };
    let text = summary(&journals, &audit, &row, shard);
    let written = Table::single(io::stdout(), args.output.format).row_or_text(&row, text);

    let verdict = if !audit.wrong.is_empty() || !audit.disputed.is_empty() {
        let command =
            Advice { journals: &journals, no_host: args.host.no_host }.finishing_command();
        Err(Failure::Negative(format!(
            "{}To continue, run this on a machine that you trust:\n  {command}",
            findings(&audit)
        )))
    } else if audit.checked < audit.chosen {
        let advice = if checkpoint.is_none() {
            "Nothing was saved: an audit can resume only if it has a --checkpoint.".to_owned()
        } else if audit.checked == audit.checked_before {
            supervisor.advice_without_progress(progress.longest_chunk * Work::AUDIT_SLOWNESS)
        } else {
            format!("To resume, run:\n  {}", supervisor.resume)
        };
        Err(Failure::Unfinished(format!(
            "unfinished: {}\n{advice}",
            units::share(audit.checked, audit.chosen)
        )))
    } else {
        if checkpoint.is_none() {
            console.note(format_args!(
                "note: this audit was not saved. To keep it for `status` and `report`, give \
                 --checkpoint."
            ));
        }
        Ok(())
    };
    verdict_first(verdict, written)
}

/// Returns the result of an audit in the text format.
fn summary(journals: &Journals, audit: &Audit, row: &AuditRow, shard: Shard) -> String {
    let mut text = format!(
        "{}: recomputed {} of {} recorded chunks",
        journals::board(journals),
        audit.checked,
        audit.recorded
    );
    if let Some(seed) = row.seed {
        text += &format!(" (seed {seed})");
    }
    text += &match (row.chunks_wrong, audit.checked) {
        _ if audit.chosen == 0 => format!(
            ". Shard {shard} has nothing to check, since there are fewer chunks than shards."
        ),
        (_, 0) => ".".to_owned(),
        (0, _) if !audit.disputed.is_empty() => format!(": {} DISPUTED.", audit.disputed.len()),
        (0, _) if row.seed.is_some() && shard == Shard::WHOLE => {
            format!(": all agree.\n{}", confidence(audit))
        }
        (0, _) => ": all agree.".to_owned(),
        (wrong, _) => format!(": {wrong} WRONG."),
    };
    if audit.checked_before > 0 {
        text += &format!(
            "\nEarlier runs of the audit had recomputed {} of those chunks. For a new audit, give \
             another --seed or --checkpoint.",
            audit.checked_before
        );
    }
    if audit.recorded < row.chunks_total {
        text += &format!(
            "\nThe audit says nothing about the {} not yet recorded.",
            units::plural(row.chunks_total - audit.recorded, "chunk")
        );
    }
    text
}

/// Describes each wrong or disputed record.
fn findings(audit: &Audit) -> String {
    let mut text = String::new();
    for WrongChunk { path, chunk, recorded, recomputed, run, witnesses, .. } in &audit.wrong {
        let [first, second] = witnesses.each_ref().map(|run| match run.simd.as_deref() {
            Some("plain") => format!("the reference implementation in {run}"),
            _ => format!("the optimised kernel in {run}"),
        });
        text += &format!(
            "{}: chunk {chunk} is recorded as {recorded} by {run}, but {first} and {second} both \
             give {recomputed}\n",
            path.display()
        );
    }
    if let Some(why) = &audit.unsaved {
        text += &format!("warning: these values could not be saved beside the journals: {why}\n");
    }
    if !audit.wrong.is_empty() {
        text += "A machine that has computed a wrong value is distrusted: its other work will \
                 count only after it has been computed again. ";
    }
    if !audit.disputed.is_empty() {
        text += &format!(
            "These chunks are disputed, and another host must compute them: {}. ",
            shell::list(&audit.disputed)
        );
    }
    text
}

/// Explains what a random sample with no wrong chunk does and does not show.
fn confidence(audit: &Audit) -> String {
    if audit.checked == audit.recorded {
        return "Every recorded value is confirmed.".to_owned();
    }
    let Some(wrong) = audit.bound() else {
        return "The sample is too small to say anything about the other chunks.".to_owned();
    };
    let mut text = format!(
        "With 95% confidence, {} of the recorded chunks are wrong.",
        units::upper_bound(wrong, audit.recorded)
    );
    if audit.checked_at_random < audit.checked {
        text += &format!(
            "\nThat bound rests on the random part of the sample, which is {}.",
            units::plural(audit.checked_at_random, "chunk")
        );
    }
    text += &format!(
        "\nThis does not show that the total is right: a single wrong chunk would be missed {} of \
         the time.",
        units::percent(1.0 - audit.checked as f64 / audit.recorded as f64),
    );
    text
}
