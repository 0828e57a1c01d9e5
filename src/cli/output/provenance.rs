//! Where the figures of a count came from, in words and in fields.

use queens::runs::{Common, Provenance, Source};
use serde::Serialize;
use serde_json::Value;

use super::units;

/// The value of a field of JSON or CSV: the fact itself, `mixed`, or null if no journal records it.
pub fn field(fact: Common<impl Serialize>) -> Value {
    match fact {
        Common::Same(value) => serde_json::to_value(value).unwrap_or_default(),
        Common::Mixed => "mixed".into(),
        Common::Unknown => Value::Null,
    }
}

/// The vector path, the threads and any GPUs, as `avx2, 8 threads and 1 GPU`.
pub fn processors(provenance: &Provenance) -> String {
    let simd = match provenance.simd() {
        Common::Same(simd) => simd,
        Common::Mixed => "mixed vector paths",
        Common::Unknown => "vector path not recorded",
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

/// The models of the CPU and of any GPUs.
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

/// Who did the work, as words that can follow "n = 20 was".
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

/// What a line about a count ends with. It names the machine unless this process did all the work.
pub fn summary(provenance: &Provenance) -> String {
    let words = match provenance.source {
        Source::Computed => processors(provenance),
        _ => format!("{}; {}", processors(provenance), source(provenance)),
    };
    super::escape::line(&words)
}
