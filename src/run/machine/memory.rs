//! Refusing, at the start, a run that would exhaust memory later.

use std::fs;
use std::path::Path;

use super::number_in_variable;
use crate::base::Error;

/// The address space that glibc's allocator reserves for each thread, however little it uses.
const ARENA_BYTES: u64 = 64 << 20;
/// The address space of a thread's stack, with room to spare.
const STACK_BYTES: u64 = 8 << 20;

/// This variable overrides the system's figure for the free memory, in MiB.
const OVERRIDE: &str = "QUEENS_MEMORY_MIB";

/// The memory that this process could still use. It is known only on Linux.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Memory {
    bytes: Option<u64>,
    /// What `ulimit -v` and `ulimit -d` leave, which also counts pages that are never touched.
    address_space: Option<u64>,
}

impl Memory {
    pub(crate) fn available() -> Self {
        let mut memory = Self::from_files(&|path| fs::read_to_string(path).ok());
        if let Some(mebibytes) = number_in_variable(OVERRIDE) {
            memory.bytes = Some(u64::from(mebibytes) << 20);
        }
        memory
    }

    /// Fails if this many `threads` cannot each have `bytes_each`.
    pub(crate) fn check(&self, threads: usize, bytes_each: u64) -> Result<(), Error> {
        match self.tightest(bytes_each) {
            Some((available, each)) if available < each * threads as u64 => Err(Error::Memory {
                needed: each * threads as u64,
                available,
                threads_that_fit: (available / each) as usize,
            }),
            _ => Ok(()),
        }
    }

    /// Returns how many threads could each have `bytes_each`.
    pub(crate) fn threads_that_fit(&self, bytes_each: u64) -> u64 {
        self.tightest(bytes_each).map_or(u64::MAX, |(available, each)| available / each)
    }

    /// Returns the limit that allows the fewest threads, and how much of it each thread takes.
    fn tightest(&self, bytes_each: u64) -> Option<(u64, u64)> {
        let reserved_each = bytes_each.max(ARENA_BYTES) + STACK_BYTES;
        let limits =
            [self.bytes.zip(Some(bytes_each)), self.address_space.zip(Some(reserved_each))];
        limits.into_iter().flatten().min_by_key(|(available, each)| available / each)
    }

    fn from_files(read: ReadFile<'_>) -> Self {
        let kibibytes = |path: &str, label: &str| {
            number_after(read, Path::new(path), label).map(|number| number << 10)
        };
        let left_of = |limit: &str, used: &str| {
            let limit = number_after(read, Path::new("/proc/self/limits"), limit)?;
            Some(limit.saturating_sub(kibibytes("/proc/self/status", used).unwrap_or(0)))
        };
        let address_limits =
            [left_of("Max address space", "VmSize:"), left_of("Max data size", "VmData:")];
        let in_system = kibibytes("/proc/meminfo", "MemAvailable:")
            .map(|bytes| bytes + reclaimable_from_zfs(read).unwrap_or(0));
        Self {
            bytes: left_in_control_groups(read).into_iter().chain(in_system).min(),
            address_space: address_limits.into_iter().flatten().min(),
        }
    }
}

/// Reads a system file. Tests substitute their own files.
type ReadFile<'a> = &'a dyn Fn(&Path) -> Option<String>;

/// Returns the number that follows `label` at the start of a line of the file at `path`.
fn number_after(read: ReadFile<'_>, path: &Path, label: &str) -> Option<u64> {
    let text = read(path)?;
    let rest = text.lines().find_map(|line| line.strip_prefix(label))?;
    rest.split_whitespace().next()?.parse().ok()
}

/// Returns how much of its cache ZFS would give up. Linux does not count that as available.
fn reclaimable_from_zfs(read: ReadFile<'_>) -> Option<u64> {
    let table = read(Path::new("/proc/spl/kstat/zfs/arcstats"))?;
    let value = |name: &str| -> Option<u64> {
        let row = table.lines().find(|line| line.split(' ').next() == Some(name))?;
        row.split_whitespace().next_back()?.parse().ok()
    };
    Some(value("size")?.saturating_sub(value("c_min")?))
}

/// Where one version of Linux's control groups keeps its figures for memory.
struct CgroupFiles {
    root: &'static str,
    limits: &'static [&'static str],
    usage: &'static str,
    /// The labels, in `memory.stat`, of the cached files. They count as used, but are reclaimable.
    cached: [&'static str; 2],
}

const CGROUP_V1: CgroupFiles = CgroupFiles {
    root: "/sys/fs/cgroup/memory",
    limits: &["memory.limit_in_bytes"],
    usage: "memory.usage_in_bytes",
    cached: ["total_active_file ", "total_inactive_file "],
};

const CGROUP_V2: CgroupFiles = CgroupFiles {
    root: "/sys/fs/cgroup",
    // Past `memory.high` a process is not killed, but is slowed almost to a halt.
    limits: &["memory.max", "memory.high"],
    usage: "memory.current",
    cached: ["active_file ", "inactive_file "],
};

/// Returns what is left under each limit that a container or Slurm has set, on this process's
/// control group or on one above it.
fn left_in_control_groups(read: ReadFile<'_>) -> Vec<u64> {
    let mut left = Vec::new();
    for line in read(Path::new("/proc/self/cgroup")).unwrap_or_default().lines() {
        let (files, own_group) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
            [_, "", group] => (CGROUP_V2, group),
            [_, "memory", group] => (CGROUP_V1, group),
            _ => continue,
        };
        for group in Path::new(own_group.trim_start_matches('/')).ancestors() {
            let folder = Path::new(files.root).join(group);
            let number = |file: &str, label: &str| number_after(read, &folder.join(file), label);
            let cached = files.cached.iter().filter_map(|label| number("memory.stat", label));
            let used = number(files.usage, "").unwrap_or(0).saturating_sub(cached.sum());
            let limits = files.limits.iter().filter_map(|file| number(file, ""));
            left.extend(limits.map(|limit| limit.saturating_sub(used)));
        }
    }
    left
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(files: &[(&str, &str)]) -> Memory {
        Memory::from_files(&|path| {
            files.iter().find(|(name, _)| Path::new(name) == path).map(|(_, text)| text.to_string())
        })
    }

    #[test]
    fn the_tightest_limit_wins() {
        let system = ("/proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    8000 kB\n");
        let unlimited = ("/proc/self/limits", "Max address space  unlimited  unlimited  bytes\n");
        assert_eq!(with(&[]), Memory { bytes: None, address_space: None });
        assert_eq!(
            with(&[system, unlimited]),
            Memory { bytes: Some(8_192_000), address_space: None }
        );
        let in_step = ("/proc/self/cgroup", "0::/job/step\n");
        let no_maximum = ("/sys/fs/cgroup/job/step/memory.max", "max\n");
        for file in ["/sys/fs/cgroup/job/memory.max", "/sys/fs/cgroup/job/memory.high"] {
            assert_eq!(with(&[system, in_step, no_maximum, (file, "500\n")]).bytes, Some(500));
        }
        let version_1 = [
            system,
            ("/proc/self/cgroup", "3:cpu:/\n4:memory:/box\n"),
            ("/sys/fs/cgroup/memory/memory.limit_in_bytes", "600\n"),
        ];
        assert_eq!(with(&version_1).bytes, Some(600));
    }

    #[test]
    fn the_cache_of_zfs_is_available_down_to_its_minimum() {
        let zfs =
            "name  type data\nc_min      4    1000\nsize       4    9000\nsize_other 4    7\n";
        let files =
            [("/proc/meminfo", "MemAvailable: 1 kB\n"), ("/proc/spl/kstat/zfs/arcstats", zfs)];
        assert_eq!(with(&files).bytes, Some(1024 + 8000));
    }

    #[test]
    fn what_a_control_group_already_uses_is_not_available() {
        let files = [
            ("/proc/self/cgroup", "0::/job\n"),
            ("/sys/fs/cgroup/job/memory.max", "1000\n"),
            ("/sys/fs/cgroup/job/memory.current", "900\n"),
            ("/sys/fs/cgroup/job/memory.stat", "anon 600\ninactive_file 200\nactive_file 100\n"),
        ];
        assert_eq!(with(&files).bytes, Some(400));
    }

    #[test]
    fn a_limit_on_address_space_allows_for_what_threads_reserve() {
        let limit = ("/proc/self/limits", "Max address space  314572800  unlimited  bytes\n");
        let memory = with(&[limit, ("/proc/self/status", "VmSize:\t   20480 kB\n")]);
        assert_eq!(memory.threads_that_fit(1 << 20), 3);
        assert!(memory.check(3, 1 << 20).is_ok() && memory.check(4, 1 << 20).is_err());
    }
}
