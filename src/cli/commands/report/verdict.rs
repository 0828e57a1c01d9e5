//! The verdict that a report opens with.

use std::collections::BTreeSet;

use queens::evidence::Evidence;
use queens::{Check, Count, Journals};
use serde::Serialize;

use crate::cli::checks::MachineCheck;
use crate::cli::input::journals;
use crate::cli::output::{advice, shell, units};

/// The audit that is suggested, which bounds the wrong chunks at about 1%.
const SUGGESTED_SAMPLE: u64 = 300;

/// Sentences on what the evidence establishes and what it does not, and the command that would add most to it.
#[derive(Default, Serialize)]
pub struct Verdict {
    pub established: Vec<String>,
    pub not_established: Vec<String>,
    pub next_command: Option<String>,
    /// Where to run that, and why.
    pub next_step: Option<&'static str>,
}

impl Verdict {
    /// `count` is the total, if the journals are finished.
    pub fn of(
        journals: &Journals,
        evidence: &Evidence,
        count: Option<&Count>,
        checks: &[MachineCheck],
    ) -> Self {
        let (mut verdict, progress) = (Self::default(), journals.progress());
        let (total, checkpoint) = (progress.chunks_total, advice::checkpoint(journals));
        let [merge, audit] = ["merge", "audit"].map(|name| journals::command(name, journals));
        let log = checkpoint.split(" --with ").next().unwrap_or_default();
        let again = format!("{} --again {checkpoint}", advice::count(journals));

        match count.map(|count| count.check) {
            None => verdict.lacks(
                format!(
                    "There is no total yet, since only {} is done.",
                    units::progress(&progress)
                ),
                "to see what is missing",
                merge,
            ),
            Some(Check::Mismatch) => verdict.lacks(
                "The total is wrong, since it fails its check.".to_owned(),
                "on another machine, to find the wrong chunks",
                again.clone(),
            ),
            Some(Check::Match) => verdict.has("The total equals the published count."),
            Some(_) => verdict.has("Every chunk has a value, and no value is disputed."),
        }
        let (confirmed, elsewhere) =
            (journals.chunks_confirmed(), evidence.chunks_confirmed_by_other_host);
        if confirmed < total {
            let sentence = match confirmed {
                0 => "No chunk has been confirmed by a second run.".to_owned(),
                _ => format!("A second run has confirmed only {confirmed} of the {total} chunks."),
            };
            verdict.lacks(sentence, "on other machines, to confirm every chunk", again);
        } else if elsewhere < total {
            verdict.has("Two runs agree on every chunk.");
            verdict.not_established.push(match elsewhere {
                0 => "No chunk is known to have been confirmed on a second machine.".to_owned(),
                _ => format!("A second machine is known to have confirmed only {elsewhere} of the {total} chunks."),
            });
        } else {
            verdict.has("Two machines agree on every chunk.");
        }
        match evidence.audits.iter().filter_map(|audit| audit.bound).min() {
            _ if journals.chunks_audited() == total => {
                verdict.has("The reference implementation agrees on every chunk.")
            }
            Some(bound) => verdict.has(format!(
                "A random audit shows, with 95% confidence, that fewer than {bound} chunks are wrong."
            )),
            None => {
                let seed = evidence
                    .audits
                    .iter()
                    .filter_map(|audit| audit.sample)
                    .map(|(_, seed)| seed.wrapping_add(1))
                    .max()
                    .unwrap_or(1);
                let command = format!("{audit} --sample {SUGGESTED_SAMPLE} --seed {seed} {log}");
                verdict.lacks(
                    "No random audit has put a bound on the number of wrong chunks.".to_owned(),
                    "to check a sample by the reference implementation",
                    command,
                );
            }
        }
        let used = evidence.runs.iter().filter(|work| work.chunks > 0).map(|work| &work.run);
        let used: BTreeSet<_> = used
            .map(|run| (run.host.as_deref(), run.commit.as_deref(), run.cpu.as_deref()))
            .collect();
        let passed = checks
            .iter()
            .filter(|check| check.command.starts_with("self-test") && check.result == "passed");
        // A run without a host's name can be matched only by its CPU.
        let is_untested = |&&(host, commit, cpu): &&(Option<&str>, Option<&str>, Option<&str>)| {
            !passed.clone().any(|check| {
                (commit, cpu) == (Some(&*check.commit), Some(&*check.cpu))
                    && (host.is_none() || host == check.host.as_deref())
            })
        };
        let untested = used.iter().filter(is_untested).count();
        if checks.iter().any(|check| check.result == "failed") {
            verdict.not_established.push("A check of one of the machines has FAILED.".to_owned());
        } else if untested > 0 {
            let source = &journals.sources()[0];
            let folder = if source.is_dir() { source.clone() } else { source.with_file_name(".") };
            let command = format!(
                "{} self-test --large --checkpoint {}",
                shell::program(),
                shell::path(&folder)
            );
            let sentence = if untested == used.len() {
                "No self-test is recorded for the machines and the builds that did the work."
                    .to_owned()
            } else {
                format!(
                    "No self-test is recorded for {untested} of the {} pairs of machine and build that did the work.",
                    used.len()
                )
            };
            verdict.lacks(sentence, "on each machine, to record its self-test", command);
        } else if !used.is_empty() {
            verdict.has(if used.iter().all(|(host, ..)| host.is_some()) {
                "Each machine has passed a self-test with its build."
            } else {
                "Each CPU model, and each machine that is named, has passed a self-test with its build."
            });
        }
        if count.is_none_or(|count| count.check != Check::Match) {
            verdict.not_established.push(
                "Nothing here checks how the plan divides the work into chunks, which takes a count by another plan or program."
                    .to_owned(),
            );
        }
        verdict
    }

    /// All of its sentences, with what is established first.
    pub fn sentences(&self) -> impl Iterator<Item = &String> {
        self.established.iter().chain(&self.not_established)
    }

    fn has(&mut self, sentence: impl Into<String>) {
        self.established.push(sentence.into());
    }

    /// Adds a `sentence` on what is not established. The first of those gives the next command.
    fn lacks(&mut self, sentence: String, step: &'static str, command: String) {
        self.not_established.push(sentence);
        if self.next_command.is_none() {
            (self.next_step, self.next_command) = (Some(step), Some(command));
        }
    }
}
