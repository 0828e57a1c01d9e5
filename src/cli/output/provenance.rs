//! Describes which method, hardware and release computed a count, in words and in fields.

use queens::runs::{Common, Provenance, Source};
use queens::{Count, PlanVersion};
use serde::Serialize;
use serde_json::Value;

use super::{escape, units};

/// Returns the JSON or CSV value of a fact about the runs: the value that they share, `mixed` if
/// they differ, or null if no journal records it.
pub fn field(fact: Common<impl Serialize>) -> Value {
    match fact {
        Common::Same(value) => serde_json::to_value(value).unwrap_or_default(),
        Common::Mixed => "mixed".into(),
        Common::Unknown => Value::Null,
    }
}

/// Returns whether the method of `plan` has a newer plan. Messages name a plan only if it is older.
pub fn is_older(plan: PlanVersion) -> bool {
    let newest = PlanVersion::ALL.iter().rfind(|other| other.method() == plan.method());
    newest != Some(&plan)
}

/// Names the method of `plan`, and also the plan if it is an older one.
pub fn method(plan: PlanVersion) -> String {
    let method = plan.method();
    if is_older(plan) { format!("{method} (plan {plan})") } else { method.to_string() }
}

/// Describes the instruction set, the threads and any GPUs, as in `avx2, 8 threads and 1 GPU`.
pub fn processors(provenance: &Provenance) -> String {
    let simd = match provenance.simd() {
        Common::Same(simd) => simd,
        Common::Mixed => "mixed instruction sets",
        Common::Unknown => "instruction set not recorded",
    };
    let threads = match provenance.threads() {
        Common::Same(threads) => units::plural(threads.into(), "thread"),
        Common::Mixed => "mixed numbers of threads".to_owned(),
        Common::Unknown => "threads not recorded".to_owned(),
    };
    match provenance.gpus() {
        0 => format!("{simd}, {threads}"),
        gpus => format!("{simd}, {threads} and {}", units::plural(gpus as u64, "GPU")),
    }
}

/// Names the models of the CPU and of any GPUs.
pub fn hardware(provenance: &Provenance) -> String {
    let cpu = match provenance.cpu() {
        Common::Same(cpu) => cpu,
        Common::Mixed => "mixed CPUs",
        Common::Unknown => "a CPU that is not recorded",
    };
    match provenance.gpu() {
        Common::Same(gpu) => format!("{cpu} with {gpu}"),
        Common::Mixed => format!("{cpu} with mixed GPUs"),
        Common::Unknown => cpu.to_owned(),
    }
}

/// Says which release and hardware did the work, in words that can follow "n = 20 was".
pub fn source(provenance: &Provenance) -> String {
    let release = match provenance.release() {
        Common::Same(release) => format!("queens {release}"),
        Common::Mixed => "mixed releases of queens".to_owned(),
        Common::Unknown => "queens".to_owned(),
    };
    let read = match provenance.source {
        Source::Computed => "",
        Source::Journal => "read from journals, and ",
        Source::Mixed => "partly read from journals, and ",
    };
    format!("{read}computed by {release} on {}", hardware(provenance))
}

/// Returns the end of the line that reports a finished count: the method and the processors, and
/// also the hardware unless this process did all the work.
pub fn summary(count: &Count) -> String {
    let provenance = &count.provenance;
    let mut text = format!("{}, {}", method(count.plan), processors(provenance));
    if provenance.source != Source::Computed {
        text += &format!("; {}", source(provenance));
    }
    escape::line(&text)
}
