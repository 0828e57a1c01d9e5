//! Refusing, at the start, a run that would exhaust memory later.

use std::fs;
use std::path::Path;

use crate::base::Error;

/// The address space that glibc's allocator reserves for each thread, however little it uses.
const ARENA_BYTES: u64 = 64 << 20;
/// And that of a thread's stack, with room to spare.
const STACK_BYTES: u64 = 8 << 20;

/// The variable that overrides the system's word on the free memory, in MiB.
const OVERRIDE: &str = "QUEENS_MEMORY_MIB";

/// What this process could still use. Only Linux says.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Memory {
    bytes: Option<u64>,
    /// What `ulimit -v` and `ulimit -d` leave, which also counts pages that are never touched.
    address_space: Option<u64>,
}

impl Memory {
    pub(crate) fn available() -> Self {
        let found = Self::from_files(|path| fs::read_to_string(path).ok());
        let asked =
            std::env::var(OVERRIDE).ok().and_then(|mebibytes| mebibytes.trim().parse::<u32>().ok());
        Self { bytes: asked.map(|mebibytes| u64::from(mebibytes) << 20).or(found.bytes), ..found }
    }

    /// Fails if so many `threads` cannot each have `bytes_each`.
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

    /// How many threads could.
    pub(crate) fn threads_that_fit(&self, bytes_each: u64) -> u64 {
        self.tightest(bytes_each).map_or(u64::MAX, |(available, each)| available / each)
    }

    /// The limit that allows the fewest threads, and what each takes of it.
    fn tightest(&self, bytes_each: u64) -> Option<(u64, u64)> {
        let reserved_each = bytes_each.max(ARENA_BYTES) + STACK_BYTES;
        let limits =
            [self.bytes.zip(Some(bytes_each)), self.address_space.zip(Some(reserved_each))];
        limits.into_iter().flatten().min_by_key(|(available, each)| available / each)
    }

    fn from_files(read: impl Fn(&Path) -> Option<String>) -> Self {
        let number_after = |path: &Path, label: &str| -> Option<u64> {
            read(path)?
                .lines()
                .find_map(|line| line.strip_prefix(label))?
                .split_whitespace()
                .next()?
                .parse()
                .ok()
        };
        let kibibytes = |path: &str, label: &str| {
            number_after(Path::new(path), label).map(|number| number << 10)
        };
        let left_of = |limit: &str, used: &str| {
            let used = kibibytes("/proc/self/status", used).unwrap_or(0);
            number_after(Path::new("/proc/self/limits"), limit)
                .map(|limit| limit.saturating_sub(used))
        };
        let address_limits =
            [left_of("Max address space", "VmSize:"), left_of("Max data size", "VmData:")];

        // ZFS gives back its cache down to a minimum, but Linux does not count that as available.
        let zfs = |name: &str| -> Option<u64> {
            let table = read(Path::new("/proc/spl/kstat/zfs/arcstats"))?;
            let row = table.lines().find(|line| line.split(' ').next() == Some(name))?;
            row.split_whitespace().next_back()?.parse().ok()
        };
        let in_zfs =
            zfs("size").zip(zfs("c_min")).map_or(0, |(size, least)| size.saturating_sub(least));
        let mut limits =
            vec![kibibytes("/proc/meminfo", "MemAvailable:").map(|bytes| bytes + in_zfs)];
        // Containers and Slurm set a limit on this process's control group or on one above it.
        // Past `memory.high` a process is not killed, but is slowed almost to a halt.
        for line in read(Path::new("/proc/self/cgroup")).unwrap_or_default().lines() {
            let (root, files, usage, cached, group): (_, &[&str], _, _, _) = match line
                .splitn(3, ':')
                .collect::<Vec<_>>()[..]
            {
                [_, "", group] => {
                    ("/sys/fs/cgroup", &["memory.max", "memory.high"], "memory.current", "", group)
                }
                [_, "memory", group] => (
                    "/sys/fs/cgroup/memory",
                    &["memory.limit_in_bytes"],
                    "memory.usage_in_bytes",
                    "total_",
                    group,
                ),
                _ => continue,
            };
            for group in Path::new(group.trim_start_matches('/')).ancestors() {
                let number = |file: &str, label: &str| {
                    number_after(&Path::new(root).join(group).join(file), label)
                };
                // Cached files count as used, but are given up when room is needed.
                let cache = ["active", "inactive"]
                    .map(|list| number("memory.stat", &format!("{cached}{list}_file ")));
                let used = number(usage, "")
                    .unwrap_or(0)
                    .saturating_sub(cache.into_iter().flatten().sum());
                limits
                    .extend(files.iter().map(|file| Some(number(file, "")?.saturating_sub(used))));
            }
        }
        Self {
            bytes: limits.into_iter().flatten().min(),
            address_space: address_limits.into_iter().flatten().min(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(files: &[(&str, &str)]) -> Memory {
        Memory::from_files(|path| {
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
