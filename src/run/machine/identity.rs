//! What a journal records of the run that writes it.

use std::hash::{BuildHasher, RandomState};
use std::time::SystemTime;

use crate::base::{Run, RunId};

/// A run that starts now and computes on `simd`, with the host's name if it `names_host`.
pub(crate) fn new_run(simd: String, names_host: bool) -> Run {
    let now = SystemTime::now().max(SystemTime::UNIX_EPOCH);
    Run {
        // The standard library keys each hasher from the system's random source.
        id: RunId::from_bits(RandomState::new().hash_one(now)),
        release: Some(env!("CARGO_PKG_VERSION").to_owned()),
        commit: Some(env!("QUEENS_COMMIT").to_owned()),
        host: names_host.then(|| gethostname::gethostname().to_string_lossy().into_owned()),
        cpu: Some(cpu_name()),
        simd: Some(simd),
        started: Some(humantime::format_rfc3339_seconds(now).to_string()),
    }
}

/// The CPU's name, as journals record it. Where the system gives none, it is the architecture.
pub fn cpu_name() -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let field = |name: &str| {
        let fields = info.lines().filter_map(|line| line.split_once(':'));
        fields.filter(|(key, _)| key.trim() == name).map(|(_, value)| value.trim()).next()
    };
    // Virtual machines often leave the generation out of the name.
    match (field("model name"), field("cpu family").zip(field("model"))) {
        (Some(name), Some((family, model))) => format!("{name} (family {family}, model {model})"),
        (name, _) => name.unwrap_or(std::env::consts::ARCH).to_owned(),
    }
}
