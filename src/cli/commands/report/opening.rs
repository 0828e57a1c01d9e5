//! The verdict that a report opens with.

use std::collections::BTreeSet;

use queens::{Check, Count, Evidence, Journals};
use serde::Serialize;

use crate::cli::checks::MachineCheck;
use crate::cli::input::journals;
use crate::cli::output::{advice, shell, units};

/// The audit that is suggested, which bounds the wrong chunks at about 1%.
const SUGGESTED_SAMPLE: u64 = 300;

/// What the evidence establishes, what it does not, and what would add most to it.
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
        let lacking = |chunks: u64| units::share(total - chunks, total);

        match count.map(|count| count.check) {
            None => verdict.lacks(
                format!("the total, with {} still to do", lacking(progress.chunks_done)),
                "to see what is missing",
                merge,
            ),
            Some(Check::Mismatch) => verdict.lacks(
                "the total, which fails its check".to_owned(),
                "on another machine, to find the wrong chunks",
                again.clone(),
            ),
            Some(Check::Match) => {
                verdict.established.push("the total equals the published count".to_owned())
            }
            Some(_) => {
                verdict.established.push("every chunk has a value, and none is disputed".to_owned())
            }
        }
        let (confirmed, elsewhere) =
            (journals.chunks_confirmed(), evidence.chunks_confirmed_by_other_host);
        if confirmed < total {
            verdict.lacks(
                format!("a second run of {}", lacking(confirmed)),
                "on other machines, to confirm every chunk",
                again,
            );
        } else if elsewhere < total {
            verdict.established.push("two runs agree on every chunk".to_owned());
            verdict.not_established.push(format!("a second host for {}", lacking(elsewhere)));
        } else {
            verdict.established.push("two hosts agree on every chunk".to_owned());
        }
        match evidence.audits.iter().filter_map(|audit| audit.bound).min() {
            _ if journals.chunks_audited() == total => {
                verdict.established.push("the plain code agrees on every chunk".to_owned())
            }
            Some(bound) => verdict.established.push(format!(
                "by an audit, with 95% confidence, fewer than {bound} chunks are wrong"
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
                    "a bound on the wrong chunks, from a random audit".to_owned(),
                    "to check a sample by the plain code",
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
        let kind = if used.iter().all(|(host, ..)| host.is_some()) {
            "host"
        } else {
            "CPU model or named host"
        };
        if checks.iter().any(|check| check.result == "failed") {
            verdict
                .not_established
                .push("that the machines are sound: a check of one has FAILED".to_owned());
        } else if untested > 0 {
            let source = &journals.sources()[0];
            let folder = if source.is_dir() { source.clone() } else { source.with_file_name(".") };
            let command = format!(
                "{} self-test --large --checkpoint {}",
                shell::program(),
                shell::path(&folder)
            );
            let what = format!(
                "a self-test of {untested} of the {} pairs of {kind} and build",
                used.len()
            );
            verdict.lacks(what, "on each host, to record its self-test", command);
        } else if !used.is_empty() {
            verdict.established.push(format!("each {kind} has passed a self-test with its build"));
        }
        if count.is_none_or(|count| count.check != Check::Match) {
            verdict.not_established.push(
                "the plan's own cells and weights, which only another plan or program checks"
                    .to_owned(),
            );
        }
        verdict
    }

    /// Notes that `what` is not established. The first such thing gives the next command.
    fn lacks(&mut self, what: String, step: &'static str, command: String) {
        self.not_established.push(what);
        if self.next_command.is_none() {
            (self.next_step, self.next_command) = (Some(step), Some(command));
        }
    }
}
