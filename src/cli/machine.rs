//! What this program is running on.

use queens::Simd;
use serde_json::{Value, json};

/// The CPU, the compiler and the version, by name.
pub fn facts() -> Value {
    let paths: Vec<String> = Simd::available().iter().map(Simd::to_string).collect();
    json!({
        "version": env!("CARGO_PKG_VERSION"),
        "compiler": env!("QUEENS_RUSTC"),
        "cpu": cpu(),
        "cores": num_cpus::get_physical(),
        "threads": num_cpus::get(),
        "simd": paths.join(" "),
    })
}

/// The same in a sentence.
pub fn summary() -> String {
    let facts = facts();
    let [version, compiler, cpu, cores, threads, simd] =
        ["version", "compiler", "cpu", "cores", "threads", "simd"]
            .map(|name| super::report::plain(&facts[name]));
    format!(
        "queens {version}, built by {compiler}\nCPU: {cpu}; cores: {cores}; usable threads: {threads}; vector paths: {simd}"
    )
}

/// The CPU's name where the system gives one, and otherwise its architecture.
fn cpu() -> String {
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
