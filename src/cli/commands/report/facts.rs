//! The JSON and CSV fields of a report. The Markdown page is written from them too.

use std::time::Duration;

use queens::evidence::{ClassTotal, PastAudit, PastDispute, RunWork};
use queens::runs::RunId;
use queens::{Check, PlanVersion, Symmetry};
use serde::Serialize;

use super::Subject;
use super::effort::Effort;
use super::verdict::Verdict;
use crate::cli::checks::MachineCheck;
use crate::cli::output::table::AsText;
use crate::cli::output::{units, verdict};

/// The whole report on one count, as JSON has it.
#[derive(Serialize)]
pub struct Report<'a> {
    #[serde(flatten)]
    pub totals: Totals<'a>,
    pub chunks_confirmed_by_other_host: u64,
    pub chunks_confirmed_by_other_hardware: u64,
    pub records_dropped: u64,
    pub cpu_seconds_dropped: f64,
    pub gpu_seconds_dropped: f64,
    #[serde(flatten)]
    pub gpu_totals: GpuTotals,
    #[serde(flatten)]
    pub effort: Effort,
    pub runs: Vec<RunRow<'a>>,
    pub classes: Vec<ClassRow<'a>>,
    pub symmetric: &'a [SymmetricRow],
    pub files: Vec<String>,
    pub verdict: &'a Verdict,
    pub audits: Vec<AuditRow>,
    pub disputes: Vec<DisputeRow>,
    pub checks: &'a [MachineCheck],
}

/// The fields of one audit.
#[derive(Serialize)]
pub struct AuditRow {
    pub seed: Option<u64>,
    /// The number of chunks in the audit's sample.
    pub size: Option<u64>,
    pub chunks_checked: u64,
    /// With 95% confidence, fewer than this many chunks are wrong.
    pub wrong_chunks_bound: Option<u64>,
}

/// The fields of one value that has lost a dispute.
#[derive(Serialize)]
pub struct DisputeRow {
    pub chunk: u64,
    pub dropped_value: AsText<u128>,
    pub dropped_run: String,
    pub value: AsText<u128>,
    pub settled_by: String,
}

/// The figures of the whole count.
#[derive(Serialize)]
pub struct Totals<'a> {
    pub n: u32,
    pub plan: AsText<PlanVersion>,
    given: Option<String>,
    blocked: Option<String>,
    symmetry: Option<AsText<Symmetry>>,
    solutions: Option<AsText<u128>>,
    published: Option<AsText<u128>>,
    check: Option<AsText<Check>>,
    pub digest: &'a str,
    pub chunks_total: u64,
    pub chunks_done: u64,
    pub chunks_confirmed: u64,
    pub chunks_audited: u64,
    /// The CPU time of the count, with each chunk counted once.
    pub cpu_seconds: f64,
    /// The CPU time including recounts and audits.
    pub cpu_seconds_in_all: f64,
}

/// The GPU time of the whole count. It is separate from [`Totals`] because its CSV columns come
/// after those of the run.
#[derive(Serialize)]
pub struct GpuTotals {
    /// The GPU time of the count, with each chunk counted once.
    pub gpu_seconds: f64,
    /// The GPU time including recounts.
    pub gpu_seconds_in_all: f64,
}

/// The fields of one run.
#[derive(Clone, Serialize)]
pub struct RunRow<'a> {
    pub id: AsText<RunId>,
    pub release: Option<&'a str>,
    pub commit: Option<&'a str>,
    pub host: Option<&'a str>,
    pub cpu: Option<&'a str>,
    pub simd: Option<&'a str>,
    pub started: Option<&'a str>,
    pub chunks: u64,
    pub cpu_seconds: f64,
    pub dropped: bool,
    pub host_alias: Option<&'a str>,
    pub chunks_dropped: u64,
    pub gpu: Option<&'a str>,
    pub device: Option<&'a str>,
    pub gpu_seconds: f64,
}

/// The fields of one class of chunks.
#[derive(Serialize)]
pub struct ClassRow<'a> {
    pub class: &'a str,
    pub subtotal: AsText<u128>,
    pub chunks_total: u64,
    pub chunks_done: u64,
    pub chunks_confirmed: u64,
    pub chunks_audited: u64,
    pub cpu_seconds: f64,
    pub gpu_seconds: f64,
}

/// The fields of the count of the solutions that one rotation leaves unchanged.
#[derive(Serialize)]
pub struct SymmetricRow {
    pub symmetry: AsText<Symmetry>,
    /// The number of those solutions, or `None` if it has not been computed.
    pub solutions: Option<AsText<u128>>,
    pub published: Option<AsText<u128>>,
}

/// One line of CSV, which has the totals of a count and the fields of one of its runs.
#[derive(Serialize)]
pub struct CsvRow<'a> {
    #[serde(flatten)]
    totals: &'a Totals<'a>,
    run: Option<AsText<RunId>>,
    release: Option<&'a str>,
    commit: Option<&'a str>,
    host: Option<&'a str>,
    cpu: Option<&'a str>,
    simd: Option<&'a str>,
    started: Option<&'a str>,
    run_chunks: Option<u64>,
    run_cpu_seconds: Option<f64>,
    dropped: Option<bool>,
    #[serde(flatten)]
    gpu_totals: &'a GpuTotals,
    gpu: Option<&'a str>,
    run_gpu_seconds: Option<f64>,
    #[serde(flatten)]
    effort: &'a Effort,
}

impl<'a> Report<'a> {
    /// Collects the fields of `subject`, and of the `checks` of machines that are saved in its
    /// folder.
    pub fn new(subject: &'a Subject, checks: &'a [MachineCheck]) -> Self {
        let Subject { journals, evidence, count, provenance, symmetric, verdict } = subject;
        let count = count.as_ref();
        let progress = journals.progress();
        let classes = &evidence.classes;
        let seconds = |time: fn(&RunWork) -> Duration| {
            evidence.runs.iter().fold(0.0, |sum, work| sum + time(work).as_secs_f64())
        };
        let totals = Totals {
            n: journals.puzzle().n(),
            plan: AsText(journals.plan()),
            given: units::squares(journals.puzzle().given()),
            blocked: units::squares(journals.puzzle().blocked()),
            symmetry: journals.symmetry().map(AsText),
            solutions: count.map(|count| AsText(count.solutions)),
            published: count.and_then(verdict::expected).map(AsText),
            check: count.map(|count| AsText(count.check)),
            digest: &evidence.digest,
            chunks_total: progress.chunks_total,
            chunks_done: progress.chunks_done,
            chunks_confirmed: classes.iter().map(|class| class.chunks_confirmed).sum(),
            chunks_audited: classes.iter().map(|class| class.chunks_audited).sum(),
            cpu_seconds: progress.cpu_time.as_secs_f64(),
            cpu_seconds_in_all: seconds(|work| work.cpu_time),
        };
        Self {
            totals,
            effort: Effort::of(provenance),
            runs: evidence.runs.iter().map(RunRow::new).collect(),
            classes: classes.iter().map(ClassRow::new).collect(),
            symmetric,
            files: journals.files().map(|path| path.display().to_string()).collect(),
            chunks_confirmed_by_other_host: evidence.chunks_confirmed_by_other_host,
            chunks_confirmed_by_other_hardware: evidence.chunks_confirmed_by_other_hardware,
            records_dropped: evidence.runs.iter().map(|work| work.chunks_dropped).sum(),
            cpu_seconds_dropped: seconds(|work| work.cpu_time_dropped),
            gpu_seconds_dropped: seconds(|work| work.gpu_time_dropped),
            gpu_totals: GpuTotals {
                gpu_seconds: progress.gpu_time.as_secs_f64(),
                gpu_seconds_in_all: seconds(|work| work.gpu_time),
            },
            verdict,
            audits: evidence
                .audits
                .iter()
                .map(|audit| AuditRow::new(audit, progress.chunks_done))
                .collect(),
            disputes: evidence.disputes.iter().map(DisputeRow::new).collect(),
            checks,
        }
    }

    /// Returns a line of CSV for each run, or one line with only the totals if there is no run.
    pub fn csv_rows(&self) -> impl Iterator<Item = CsvRow<'_>> {
        let mut runs: Vec<Option<&RunRow<'_>>> = self.runs.iter().map(Some).collect();
        if runs.is_empty() {
            runs.push(None);
        }
        runs.into_iter().map(|run| CsvRow {
            totals: &self.totals,
            run: run.map(|run| run.id),
            release: run.and_then(|run| run.release),
            commit: run.and_then(|run| run.commit),
            host: run.and_then(|run| run.host),
            cpu: run.and_then(|run| run.cpu),
            simd: run.and_then(|run| run.simd),
            started: run.and_then(|run| run.started),
            run_chunks: run.map(|run| run.chunks),
            run_cpu_seconds: run.map(|run| run.cpu_seconds),
            dropped: run.map(|run| run.dropped),
            gpu_totals: &self.gpu_totals,
            gpu: run.and_then(|run| run.gpu),
            run_gpu_seconds: run.map(|run| run.gpu_seconds),
            effort: &self.effort,
        })
    }
}

impl<'a> RunRow<'a> {
    fn new(
        RunWork { run, chunks, cpu_time, gpu_time, dropped, chunks_dropped, .. }: &'a RunWork,
    ) -> Self {
        Self {
            id: AsText(run.id),
            release: run.release.as_deref(),
            commit: run.commit.as_deref(),
            host: run.host.as_deref(),
            cpu: run.cpu.as_deref(),
            simd: run.simd.as_deref(),
            started: run.started.as_deref(),
            chunks: *chunks,
            cpu_seconds: cpu_time.as_secs_f64(),
            dropped: *dropped,
            host_alias: run.alias.as_deref(),
            chunks_dropped: *chunks_dropped,
            gpu: run.gpu.as_deref(),
            device: run.device.as_deref(),
            gpu_seconds: gpu_time.as_secs_f64(),
        }
    }
}

impl AuditRow {
    fn new(audit: &PastAudit, chunks_done: u64) -> Self {
        Self {
            seed: audit.sample.map(|(_, seed)| seed),
            size: audit.sample.map(|(size, _)| size.min(chunks_done)),
            chunks_checked: audit.chunks_checked,
            wrong_chunks_bound: audit.bound,
        }
    }
}

impl DisputeRow {
    fn new(dispute: &PastDispute) -> Self {
        let settled_by = match &dispute.witnesses {
            Some([a, b]) => [a, b]
                .map(|run| format!("{run} ({})", run.simd.as_deref().unwrap_or("not recorded")))
                .join(" and "),
            None => "a drop, without two independent values that agree".to_owned(),
        };
        Self {
            chunk: dispute.chunk,
            dropped_value: AsText(dispute.dropped_value),
            dropped_run: dispute.dropped_run.to_string(),
            value: AsText(dispute.value),
            settled_by,
        }
    }
}

impl<'a> ClassRow<'a> {
    fn new(class: &'a ClassTotal) -> Self {
        Self {
            class: &class.name,
            subtotal: AsText(class.subtotal),
            chunks_total: class.chunks_total,
            chunks_done: class.chunks_done,
            chunks_confirmed: class.chunks_confirmed,
            chunks_audited: class.chunks_audited,
            cpu_seconds: class.cpu_time.as_secs_f64(),
            gpu_seconds: class.gpu_time.as_secs_f64(),
        }
    }
}
