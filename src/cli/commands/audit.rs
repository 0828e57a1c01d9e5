//! `queens audit`.

use std::io;

use queens::Audit;
use serde_json::json;

use crate::cli::console::Console;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::flags::{Output, Seed, Threads, TimeLimit};
use crate::cli::journals::{self, JournalFiles};
use crate::cli::report::Report;
use crate::cli::supervisor::Supervisor;
use crate::cli::units;

/// Recompute a sample of recorded chunks by independent scalar code
#[derive(clap::Args)]
#[command(after_help = "Example:\n  queens audit n24.journal --sample 100 --seed 7")]
pub struct Args {
    #[command(flatten)]
    journals: JournalFiles,

    /// How many chunks to recompute, or `all`
    #[arg(long, value_name = "K", default_value = "10", value_parser = sample, allow_negative_numbers = true)]
    sample: u64,

    /// Recompute these chunks, and no sample
    #[arg(long, value_name = "NUMBERS", value_delimiter = ',', conflicts_with_all = ["sample", "seed"], allow_negative_numbers = true)]
    chunk: Vec<u64>,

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

pub fn run(args: &Args, console: Console) -> Outcome {
    let supervisor = Supervisor::new(console, args.threads.options(), args.limit.time_limit)?;
    let seed = args.chunk.is_empty().then(|| args.seed.or_new());
    let journals = journals::read(&args.journals.paths()?, console)?;
    let progress = journals.progress();
    if progress.chunks_done == 0 {
        return Err(Failure::Unfinished(
            "no chunk is recorded yet, so there is nothing to audit".to_owned(),
        ));
    }
    let audit = supervisor.call(|options| {
        console.watch("audit", false, options, |options| match seed {
            Some(seed) => journals.audit(args.sample, seed, options),
            None => journals.audit_chunks(&args.chunk, options),
        })
    })?;

    let wrong: Vec<String> = audit.wrong.iter().map(|wrong| wrong.chunk.to_string()).collect();
    let row = json!({
        "n": journals.n(),
        "method": journals.method().to_string(),
        "chunks_total": progress.chunks_total,
        "chunks_recorded": audit.recorded,
        "chunks_checked": audit.checked,
        "chunks_wrong": wrong.len(),
        "wrong_chunks": wrong.join(" "),
        "seed": seed,
        "given": units::given(journals.given()),
    });
    let mut text = format!(
        "{}: recomputed {} of {} recorded chunks{}: ",
        units::board(journals.n(), journals.given()),
        audit.checked,
        audit.recorded,
        seed.map_or(String::new(), |seed| format!(" (seed {seed})"))
    );
    text += &match (wrong.len(), seed) {
        (0, Some(_)) => format!("all agree.\n{}", meaning(&audit)),
        (0, None) => "all agree.".to_owned(),
        (wrong, _) => format!("{wrong} WRONG."),
    };
    if audit.recorded < progress.chunks_total {
        text += &format!(
            "\nIt says nothing of the {} not yet recorded.",
            units::plural(progress.chunks_total - audit.recorded, "chunk")
        );
    }
    Report::single(io::stdout(), args.output.format).row_or_text(&row, text)?;

    let findings = audit.wrong.iter().map(|wrong| {
        format!(
            "{}: chunk {} is recorded as {}, but is {}\n",
            wrong.path.display(),
            wrong.chunk,
            wrong.recorded,
            wrong.recomputed
        )
    });
    match findings.collect::<String>() {
        findings if findings.is_empty() => Ok(()),
        findings => Err(Failure::Negative(
            findings
                + "Delete a wrong record's line, and a resume computes it again. Distrust the other work of the machine that wrote it.",
        )),
    }
}

/// What a sample with no wrong chunk does and does not show.
fn meaning(audit: &Audit) -> String {
    if audit.checked == audit.recorded {
        return "Every recorded value is confirmed.".to_owned();
    }
    // The fewest wrong chunks that a sample like this would miss at most one time in twenty.
    let (mut wrong, mut missed) = (0, 1.0);
    while missed > 0.05 {
        missed *= 1.0 - audit.checked as f64 / (audit.recorded - wrong) as f64;
        wrong += 1;
    }
    format!(
        "With 95% confidence, fewer than {wrong} of the recorded chunks ({}%) are wrong.\n\
         It does not show that the total is right: a lone wrong chunk would have been missed {} of the time.",
        units::figure(100.0 * wrong as f64 / audit.recorded as f64),
        units::percent(1.0 - audit.checked as f64 / audit.recorded as f64),
    )
}
