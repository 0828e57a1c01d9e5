//! What a journal records of the run that writes it.

use std::sync::LazyLock;
use std::time::SystemTime;

use crate::base::{Gpu, Run, RunId};

/// The name is cached, because Linux takes a while to list many CPUs.
static CPU_NAME: LazyLock<String> = LazyLock::new(cpu_name);

/// Describes a run that starts now, on the instruction set `simd`.
pub(crate) fn new_run(simd: String) -> Run {
    let now = SystemTime::now().max(SystemTime::UNIX_EPOCH);
    Run {
        release: Some(env!("CARGO_PKG_VERSION").to_owned()),
        commit: Some(env!("QUEENS_COMMIT").to_owned()),
        host: Some(host_name()),
        cpu: Some(CPU_NAME.clone()),
        simd: Some(simd),
        started: Some(humantime::format_rfc3339_seconds(now).to_string()),
        ..Run::undescribed(RunId::random())
    }
}

/// Describes the run of a `gpu` with this `variant` of the kernels. It works `beside` a CPU's run.
pub(crate) fn gpu_run(beside: &Run, gpu: &Gpu, variant: Option<String>) -> Run {
    Run {
        id: RunId::random(),
        gpu: Some(gpu.model()),
        device: Some(gpu.id.clone()),
        beside: Some(beside.id),
        simd: variant,
        threads: None,
        ..beside.clone()
    }
}

/// Returns this machine's name as journals record it: `QUEENS_HOST`, or else the system's name.
pub fn host_name() -> String {
    let chosen = std::env::var_os("QUEENS_HOST").filter(|name| !name.is_empty());
    chosen.unwrap_or_else(gethostname::gethostname).to_string_lossy().into_owned()
}

/// The Arm cores of servers, by the numbers of their maker and their part.
const ARM_CORES: [(&str, &str, &str); 9] = [
    ("0x41", "0xd08", "Arm Cortex-A72"),
    ("0x41", "0xd0b", "Arm Cortex-A76"),
    ("0x41", "0xd0c", "Arm Neoverse N1"),
    ("0x41", "0xd40", "Arm Neoverse V1"),
    ("0x41", "0xd49", "Arm Neoverse N2"),
    ("0x41", "0xd4f", "Arm Neoverse V2"),
    ("0x46", "0x001", "Fujitsu A64FX"),
    ("0x48", "0xd01", "HiSilicon Kunpeng 920"),
    ("0xc0", "0xac3", "AmpereOne"),
];

/// Returns the CPU's name, as journals record it. Where the system gives none, it is the architecture.
pub fn cpu_name() -> String {
    #[cfg(target_os = "macos")]
    if let Ok(output) = std::process::Command::new("/usr/sbin/sysctl")
        .args(["-n", "machdep.cpu.brand_string"])
        .output()
    {
        return String::from_utf8_lossy(&output.stdout).trim().to_owned();
    }
    name_in(&std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default())
}

/// Finds the name of the first CPU in the text of `/proc/cpuinfo`.
fn name_in(info: &str) -> String {
    let field = |name: &str| {
        let fields = info.lines().filter_map(|line| line.split_once(':'));
        fields.filter(|(key, _)| key.trim() == name).map(|(_, value)| value.trim()).next()
    };
    if let Some((maker, part)) = field("CPU implementer").zip(field("CPU part")) {
        let known = ARM_CORES.iter().find(|core| (core.0, core.1) == (maker, part));
        return format!(
            "{} (implementer {maker}, part {part})",
            known.map_or("Arm", |core| core.2)
        );
    }
    // Virtual machines often leave the generation out of the name.
    match (field("model name"), field("cpu family").zip(field("model"))) {
        (Some(name), Some((family, model))) => format!("{name} (family {family}, model {model})"),
        (name, _) => name.unwrap_or(std::env::consts::ARCH).to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arm_cpus_are_told_apart() {
        let name = |part: &str| {
            name_in(&format!("processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: {part}\n"))
        };
        assert_eq!(name("0xd40"), "Arm Neoverse V1 (implementer 0x41, part 0xd40)");
        assert_eq!(name("0xfff"), "Arm (implementer 0x41, part 0xfff)");
        assert_eq!(
            name_in("model name : Xeon\ncpu family : 6\nmodel : 106\n"),
            "Xeon (family 6, model 106)"
        );
    }
}
