//! The time and the machines that a count took, stated as a paper would state them.

use std::collections::BTreeSet;
use std::time::Duration;

use queens::runs::Provenance;
use serde::Serialize;

use crate::cli::output::{escape, units};

/// The most models of CPU and GPU that the paragraph names. The table of machines has them all.
const MODELS_NAMED: usize = 3;
const HOUR: Duration = Duration::from_secs(3600);

/// The wall time and the machines of a count, as far as its journals record them.
#[derive(Serialize)]
pub struct Effort {
    /// The time during which at least one run was working.
    pub wall_seconds: Option<f64>,
    first_started: Option<String>,
    last_ended: Option<String>,
    pub hosts: Option<usize>,
    pub most_threads: Option<u64>,
    gpus: usize,
    #[serde(skip)]
    models: BTreeSet<String>,
}

impl Effort {
    /// Returns the effort of the runs in `provenance`, which leaves out recounts and audits.
    pub fn of(provenance: &Provenance) -> Self {
        let span = provenance.span();
        let models = provenance.runs.iter().filter_map(|run| run.gpu.as_ref().or(run.cpu.as_ref()));
        let mut models: BTreeSet<String> = models.map(|model| escape::markdown(model)).collect();
        if !models.is_empty() && provenance.runs.iter().any(|run| run.cpu.is_none()) {
            models.insert("CPUs that are not recorded".to_owned());
        }
        Self {
            wall_seconds: provenance.wall_time().map(|time| time.as_secs_f64()),
            first_started: span.as_ref().and_then(|span| units::utc(span.start)),
            last_ended: span.and_then(|span| units::utc(span.end)),
            hosts: provenance.hosts(),
            most_threads: provenance.most_threads(),
            gpus: provenance.gpus(),
            models,
        }
    }

    /// Describes the effort in a paragraph that starts with `subject`, such as "The count took".
    pub fn paragraph(&self, subject: &str, cpu_seconds: f64, gpu_seconds: f64) -> String {
        let mut spent = hours(cpu_seconds, "core-hours");
        if gpu_seconds > 0.0 {
            spent += &format!(" and {}", hours(gpu_seconds, "GPU-hours"));
        }
        let time = match (self.wall_seconds, &self.first_started, &self.last_ended) {
            (Some(seconds), Some(first), Some(last)) => {
                let [first, last] = [first, last].map(|time| &time[..10]);
                let dates = if first == last {
                    format!("on {first}")
                } else {
                    format!("between {first} and {last}")
                };
                format!("{subject} {} of wall time {dates}, and {spent}.", days(seconds))
            }
            _ => format!(
                "{subject} {spent}. The journals do not record when every run began, so the wall \
                 time is unknown."
            ),
        };
        let mut models: Vec<String> = self.models.iter().take(MODELS_NAMED).cloned().collect();
        if self.models.len() > MODELS_NAMED {
            models.push(format!("{} more", self.models.len() - MODELS_NAMED));
        }
        let models = models.join(" and ");
        let machines = match self.hosts {
            _ if models.is_empty() => return format!("{time} The machines are not recorded."),
            Some(hosts) => format!("{}, with {models}", units::plural(hosts as u64, "machine")),
            None => format!("machines that the journals do not name, with {models}"),
        };
        let threads = self.most_threads.map(|threads| {
            format!(" At most {} ran at once.", units::processors(threads as usize, self.gpus))
        });
        format!("{time} The work ran on {machines}.{}", threads.unwrap_or_default())
    }
}

/// Writes `seconds` as days, with a smaller unit too if that suits better. A time of under an hour
/// has only the smaller unit.
fn days(seconds: f64) -> String {
    match units::seconds(seconds) {
        time if seconds < HOUR.as_secs_f64() || time.ends_with("days") => time,
        time => format!("{} days ({time})", units::figure(seconds / 86_400.0)),
    }
}

/// Writes a processor's `seconds` in hours, where `unit` is `core-hours` or `GPU-hours`.
fn hours(seconds: f64, unit: &str) -> String {
    match seconds / HOUR.as_secs_f64() {
        ..0.01 => format!("under 0.01 {unit} ({})", units::seconds(seconds)),
        hours => format!("{} {unit}", units::figure(hours)),
    }
}
