//! The verdict of a report: what the evidence establishes, what it does not, and what to run next.

use std::collections::BTreeSet;

use queens::evidence::Evidence;
use queens::runs::Run;
use queens::{Check, Count, Journals};
use serde::Serialize;

use crate::cli::checks::{self, MachineCheck};
use crate::cli::input::journals;
use crate::cli::output::advice::Advice;
use crate::cli::output::{shell, units};

/// The size of the audit that is suggested. It bounds the wrong chunks at about 1%.
const SUGGESTED_SAMPLE: u64 = 300;

/// Sentences on what the evidence does and does not establish, and the command that would add most
/// to it.
#[derive(Default, Serialize)]
pub struct Verdict {
    pub established: Vec<String>,
    pub not_established: Vec<String>,
    pub next_command: Option<String>,
    /// Where to run the next command, and why.
    pub next_step: Option<&'static str>,
}

impl Verdict {
    /// Judges the evidence for the count that `advice` is about. `count` is the total, if the count
    /// is finished.
    pub fn of(
        advice: Advice<'_>,
        evidence: &Evidence,
        count: Option<&Count>,
        checks: &[MachineCheck],
    ) -> Self {
        let journals = advice.journals;
        let recount = advice.count_with(&["--again"]);
        // The steps are in order of importance, since the first gap chooses the next command.
        let mut verdict = Self::default();
        verdict.judge_total(journals, count, &recount);
        verdict.judge_confirmation(journals, evidence, &recount);
        verdict.judge_audits(journals, evidence);
        verdict.judge_machines(journals, evidence, checks);
        if count.is_none_or(|count| count.check != Check::Match) {
            verdict.add_gap(
                "Nothing here checks how the work is divided into chunks. Only a count by another \
                 plan or another program can check that.",
            );
        }
        verdict
    }

    /// Returns all the sentences, with what is established first.
    pub fn sentences(&self) -> impl Iterator<Item = &String> {
        self.established.iter().chain(&self.not_established)
    }

    /// Says whether there is a total, and whether it passes its check.
    fn judge_total(&mut self, journals: &Journals, count: Option<&Count>, recount: &str) {
        match count.map(|count| count.check) {
            None => {
                let done = units::progress(&journals.progress());
                self.add_gap(format!("There is no total yet, since only {done} is done."));
                self.suggest("to see what is missing", journals::command("merge", journals));
            }
            Some(Check::Mismatch) => {
                self.add_gap("The total is wrong, since it fails its check.");
                self.suggest("on another machine, to find the wrong chunks", recount);
            }
            Some(Check::Match) => self.establish("The total equals the published count."),
            Some(_) => self.establish("Every chunk has a value, and no value is disputed."),
        }
    }

    /// Says how many chunks a second run and a second machine have confirmed.
    fn judge_confirmation(&mut self, journals: &Journals, evidence: &Evidence, recount: &str) {
        let total = journals.progress().chunks_total;
        let confirmed = journals.chunks_confirmed();
        let by_other_host = evidence.chunks_confirmed_by_other_host;
        if confirmed < total {
            self.add_gap(match confirmed {
                0 => "No chunk has been confirmed by a second run.".to_owned(),
                _ => format!("A second run has confirmed only {confirmed} of the {total} chunks."),
            });
            self.suggest("on other machines, to confirm every chunk", recount);
        } else if by_other_host < total {
            self.establish("Two runs agree on every chunk.");
            self.add_gap(match by_other_host {
                0 => "No chunk is known to have been confirmed on a second machine.".to_owned(),
                _ => format!(
                    "A second machine is known to have confirmed only {by_other_host} of the \
                     {total} chunks."
                ),
            });
        } else {
            self.establish("Two machines agree on every chunk.");
        }
    }

    /// Gives the best bound that an audit has put on the number of wrong chunks.
    fn judge_audits(&mut self, journals: &Journals, evidence: &Evidence) {
        if journals.chunks_audited() == journals.progress().chunks_total {
            self.establish("The reference implementation agrees on every chunk.");
        } else if let Some(bound) = evidence.audits.iter().filter_map(|audit| audit.bound).min() {
            self.establish(format!(
                "A random audit shows, with 95% confidence, that fewer than {bound} chunks are \
                 wrong."
            ));
        } else {
            self.add_gap("No random audit has put a bound on the number of wrong chunks.");
            let samples = evidence.audits.iter().filter_map(|audit| audit.sample);
            let new_seed = samples.map(|(_, seed)| seed.wrapping_add(1)).max().unwrap_or(1);
            let audit = format!(
                "{} --sample {SUGGESTED_SAMPLE} --seed {new_seed} --checkpoint {}",
                journals::command("audit", journals),
                shell::path(journals.checkpoint())
            );
            self.suggest("to check a sample with the reference implementation", audit);
        }
    }

    /// Says whether each machine has passed a self-test with the build that it counted with.
    fn judge_machines(
        &mut self,
        journals: &Journals,
        evidence: &Evidence,
        checks: &[MachineCheck],
    ) {
        let working = evidence.runs.iter().filter(|work| work.chunks > 0);
        let setups: BTreeSet<Setup<'_>> = working.map(|work| Setup::of(&work.run)).collect();
        let untested = setups.iter().filter(|setup| !setup.has_passed_self_test(checks)).count();
        if checks.iter().any(|check| check.result == "failed") {
            self.add_gap("A check of one of the machines has FAILED.");
        } else if untested > 0 {
            self.add_gap(if untested == setups.len() {
                "No self-test is recorded for the machines and the builds that did the work."
                    .to_owned()
            } else {
                format!(
                    "No self-test is recorded for {untested} of the {} combinations of machine and \
                     build that did the work.",
                    setups.len()
                )
            });
            let folder = shell::path(&checks::folder_of(&journals.sources()[0]));
            let self_test = format!("{} self-test --large --checkpoint {folder}", shell::program());
            self.suggest("on each machine, to record its self-test", self_test);
        } else if setups.iter().any(|setup| setup.host.is_none()) {
            self.establish(
                "Each CPU model, and each machine that is named, has passed a self-test with the \
                 build that it used.",
            );
        } else if !setups.is_empty() {
            self.establish("Each machine has passed a self-test with the build that it used.");
        }
    }

    /// Adds a sentence on something that the evidence establishes.
    fn establish(&mut self, sentence: impl Into<String>) {
        self.established.push(sentence.into());
    }

    /// Adds a sentence on something that the evidence does not establish.
    fn add_gap(&mut self, sentence: impl Into<String>) {
        self.not_established.push(sentence.into());
    }

    /// Suggests `command` as the next one to run, unless a command has already been suggested.
    fn suggest(&mut self, step: &'static str, command: impl Into<String>) {
        if self.next_command.is_none() {
            self.next_step = Some(step);
            self.next_command = Some(command.into());
        }
    }
}

/// A machine together with the build that it ran, as far as a journal records them.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Setup<'a> {
    host: Option<&'a str>,
    cpu: Option<&'a str>,
    commit: Option<&'a str>,
}

impl<'a> Setup<'a> {
    fn of(run: &'a Run) -> Self {
        Self { host: run.host.as_deref(), cpu: run.cpu.as_deref(), commit: run.commit.as_deref() }
    }

    /// Returns whether `checks` include a self-test that this build passed on this machine. A
    /// machine with no host name is matched by its CPU model alone.
    fn has_passed_self_test(&self, checks: &[MachineCheck]) -> bool {
        checks.iter().any(|check| {
            check.command.starts_with("self-test")
                && check.result == "passed"
                && self.commit == Some(&check.commit)
                && self.cpu == Some(&check.cpu)
                && (self.host.is_none() || self.host == check.host.as_deref())
        })
    }
}
