//! Refusing, at the start, a run that would exhaust memory later.

use std::fs;
use std::path::Path;

use crate::Error;
use crate::count::Plan;

/// Fails if `threads` workers of `plan` cannot fit.
pub(super) fn check(plan: &dyn Plan, threads: usize) -> Result<(), Error> {
    let needed = plan.memory_per_thread() * threads as u64;
    match available() {
        Some(available) if available < needed => {
            let threads_that_fit = (available / plan.memory_per_thread()) as usize;
            Err(Error::Memory { needed, available, threads_that_fit })
        }
        _ => Ok(()),
    }
}

/// The bytes that this process could still use. Only Linux says.
pub(super) fn available() -> Option<u64> {
    available_in(|path| fs::read_to_string(path).ok())
}

fn available_in(read: impl Fn(&Path) -> Option<String>) -> Option<u64> {
    let number_after = |path: &Path, label: &str| -> Option<u64> {
        read(path)?
            .lines()
            .find_map(|line| line.strip_prefix(label))?
            .split_whitespace()
            .next()?
            .parse()
            .ok()
    };
    let mut limits = vec![
        number_after(Path::new("/proc/meminfo"), "MemAvailable:").map(|kibibytes| kibibytes << 10),
        number_after(Path::new("/proc/self/limits"), "Max address space"),
        number_after(Path::new("/proc/self/limits"), "Max data size"),
    ];
    // Containers and Slurm set a limit on this process's control group or on one above it.
    for line in read(Path::new("/proc/self/cgroup")).unwrap_or_default().lines() {
        let (root, file, group) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
            [_, "", group] => ("/sys/fs/cgroup", "memory.max", group),
            [_, "memory", group] => ("/sys/fs/cgroup/memory", "memory.limit_in_bytes", group),
            _ => continue,
        };
        let groups = Path::new(group.trim_start_matches('/')).ancestors();
        limits
            .extend(groups.map(|group| number_after(&Path::new(root).join(group).join(file), "")));
    }
    limits.into_iter().flatten().min()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn available_with(files: &[(&str, &str)]) -> Option<u64> {
        available_in(|path| {
            files.iter().find(|(name, _)| Path::new(name) == path).map(|(_, text)| text.to_string())
        })
    }

    #[test]
    fn the_tightest_limit_wins() {
        let system = ("/proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    8000 kB\n");
        let unlimited = ("/proc/self/limits", "Max address space  unlimited  unlimited  bytes\n");
        assert_eq!(available_with(&[]), None);
        assert_eq!(available_with(&[system, unlimited]), Some(8_192_000));
        assert_eq!(
            available_with(&[system, ("/proc/self/limits", "Max address space  70  90  bytes\n")]),
            Some(70)
        );
        let version_2 = [
            system,
            ("/proc/self/cgroup", "0::/job/step\n"),
            ("/sys/fs/cgroup/job/step/memory.max", "max\n"),
            ("/sys/fs/cgroup/job/memory.max", "500\n"),
        ];
        assert_eq!(available_with(&version_2), Some(500));
        let version_1 = [
            system,
            ("/proc/self/cgroup", "3:cpu:/\n4:memory:/box\n"),
            ("/sys/fs/cgroup/memory/memory.limit_in_bytes", "600\n"),
        ];
        assert_eq!(available_with(&version_1), Some(600));
    }
}
