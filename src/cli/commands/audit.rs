//! `queens audit`.

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;

use queens::{Audit, Journals, Method, Options, PlanVersion, RunId, Selection, Shard};
use serde::Serialize;

use crate::cli::args::flags::{NoHost, Output, Seed, Threads, TimeLimit};
use crate::cli::failure::{Failure, Outcome, verdict_first};
use crate::cli::input::journals::{self, JournalFiles};
use crate::cli::output::table::{AsText, Table};
use crate::cli::output::{shell, units};
use crate::cli::supervisor::Supervisor;
use crate::cli::terminal::Console;

/// Roughly how many times as long as the tuned code the plain code takes.
const PLAIN_SLOWNESS: u32 = 15;

/// Recompute a sample of recorded chunks by independent scalar code
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  queens audit n24.journal --sample 100 --seed 7\n  queens audit run/ --sample 5000 --seed 7 --shard 3/64 --checkpoint audit-3.journal"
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

    /// Keep each recomputed value in this journal, and resume from it. The seed is then 0 unless given
    #[arg(long, value_name = "LOG")]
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
}

pub fn run(args: &Args, console: Console) -> Outcome {
    let options = args.checkpoint.iter().fold(args.threads.options(), Options::checkpoint);
    let supervisor =
        Supervisor::new(console, options.hide_host(args.host.no_host), args.limit.time_limit)?;
    // A resume, and each shard, must draw the same sample.
    let is_shared = args.checkpoint.is_some() || args.shard.is_some();
    let seed = if is_shared { args.seed.get().unwrap_or(0) } else { args.seed.or_new() };
    let (selection, seed) = match args.chunk.is_empty() {
        true => (Selection::Sample { size: args.sample, seed }, Some(seed)),
        false => (Selection::Chunks(args.chunk.clone()), None),
    };
    let paths = args.journals.paths()?;
    let journals = journals::advised(
        &paths,
        Journals::read_disputed(&paths, &console.reporting_damage(Options::new())),
    )?;
    let progress = journals.progress();
    if progress.chunks_done == 0 {
        return Err(Failure::Unfinished(
            "no chunk is recorded yet, so there is nothing to audit".to_owned(),
        ));
    }
    let shard = args.shard.unwrap_or(Shard::WHOLE);
    let audit =
        supervisor.watch("audit", |options| journals.audit_shard(&selection, shard, options))?;

    let wrong: BTreeSet<u64> = audit.wrong.iter().map(|wrong| wrong.chunk).collect();
    let row = AuditRow {
        n: journals.n(),
        method: AsText(journals.method()),
        chunks_total: progress.chunks_total,
        chunks_recorded: audit.recorded,
        chunks_checked: audit.checked,
        chunks_wrong: wrong.len(),
        wrong_chunks: wrong.iter().map(u64::to_string).collect::<Vec<_>>().join(" "),
        seed,
        given: units::squares(journals.given()),
        plan: AsText(journals.plan()),
        chunks_chosen: audit.chosen,
        complete: audit.checked == audit.chosen,
    };
    let text = summary(&journals, &audit, &row, shard);
    let written = Table::single(io::stdout(), args.output.format).row_or_text(&row, text);

    let verdict = if !audit.wrong.is_empty() {
        Err(Failure::Negative(findings(&audit, args.journals.named())))
    } else if !row.complete {
        let advice = match args.checkpoint {
            None => {
                "Nothing was saved: an audit can resume only if it has a --checkpoint.".to_owned()
            }
            Some(_) if audit.checked == audit.checked_before => {
                supervisor.advice_without_progress(progress.longest_chunk * PLAIN_SLOWNESS)
            }
            Some(_) => format!("To resume, run:\n  {}", shell::this_command()),
        };
        Err(Failure::Unfinished(format!(
            "unfinished: {}\n{advice}",
            units::share(audit.checked, audit.chosen)
        )))
    } else {
        // Records outside the sample may disagree with one another.
        journals.check_agreement().map_err(Failure::from)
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
        (_, 0) => ".".to_owned(),
        (0, _) if row.seed.is_some() && shard == Shard::WHOLE => {
            format!(": all agree.\n{}", meaning(audit))
        }
        (0, _) => ": all agree.".to_owned(),
        (wrong, _) => format!(": {wrong} WRONG."),
    };
    if audit.recorded < row.chunks_total {
        text += &format!(
            "\nIt says nothing of the {} not yet recorded.",
            units::plural(row.chunks_total - audit.recorded, "chunk")
        );
    }
    text
}

/// Each wrong record, and the command that drops the work of their runs from `files`.
fn findings(audit: &Audit, files: &[PathBuf]) -> String {
    let (mut text, mut flags) = (String::new(), BTreeSet::new());
    for wrong in &audit.wrong {
        let (path, chunk, run) = (wrong.path.display(), wrong.chunk, &wrong.run);
        text += &format!(
            "{path}: chunk {chunk} is recorded as {} by {run}, but is {}\n",
            wrong.recorded, wrong.recomputed
        );
        flags.insert(if run.id == RunId::FORMAT_1 {
            format!(" --chunk {chunk}")
        } else {
            format!(" --run {}", run.id)
        });
    }
    format!(
        "{text}Distrust the other work of a machine that is wrong: `drop --host` drops all of it. \
         After this command, a resume computes again just what was dropped:\n  {} drop {}{}",
        shell::program(),
        shell::paths(files),
        String::from_iter(flags),
    )
}

/// What a sample with no wrong chunk does and does not show.
fn meaning(audit: &Audit) -> String {
    if audit.checked == audit.recorded {
        return "Every recorded value is confirmed.".to_owned();
    }
    if audit.checked_at_random == 0 {
        return "That is too few to say anything of the others.".to_owned();
    }
    // The fewest wrong chunks that a sample like this would miss at most one time in twenty.
    let (mut wrong, mut missed) = (0, 1.0);
    while missed > 0.05 {
        missed *= 1.0 - audit.checked_at_random as f64 / (audit.recorded - wrong) as f64;
        wrong += 1;
    }
    format!(
        "With 95% confidence, fewer than {wrong} of the recorded chunks ({}%) are wrong.\n\
         It does not show that the total is right: a lone wrong chunk would have been missed {} of the time.",
        units::figure(100.0 * wrong as f64 / audit.recorded as f64),
        units::percent(1.0 - audit.checked as f64 / audit.recorded as f64),
    )
}
