//! How much cache a thread has to itself.

use std::fs;
use std::path::Path;

use super::{cpus, number_in_variable};

/// A thread is assumed to have at least this much, which is a core's share on a fully loaded
/// server. Many Arm servers list no L3 cache.
const LEAST_BYTES: usize = 3 << 20;
/// This variable overrides the system's figure, in KiB. A virtual machine often reports the whole
/// of a cache that it shares with others.
const OVERRIDE: &str = "QUEENS_CACHE_KIB";

/// Returns the bytes of cache that each of this many `threads` has. The CPUs that this process may
/// not use are assumed to be as busy as those that it may.
pub(crate) fn cache_per_thread(threads: usize) -> usize {
    if let Some(kibibytes) = number_in_variable(OVERRIDE) {
        return (kibibytes as usize) << 10;
    }
    let caches = Path::new("/sys/devices/system/cpu/cpu0/cache");
    share_in(caches, threads.min(cpus()), cpus()).unwrap_or(0).max(LEAST_BYTES)
}

/// Returns a thread's share of the caches that Linux lists in `folder`, when `busy` of the `cpus`
/// are in use.
fn share_in(folder: &Path, busy: usize, cpus: usize) -> Option<usize> {
    let share = |level: usize| {
        let read =
            |name: &str| fs::read_to_string(folder.join(format!("index{level}/{name}"))).ok();
        let kibibytes: usize = read("size")?.trim().strip_suffix('K')?.parse().ok()?;
        let sharers: u32 = read("shared_cpu_map")?
            .chars()
            .filter_map(|digit| digit.to_digit(16))
            .map(u32::count_ones)
            .sum();
        Some((kibibytes << 10) / (sharers as usize * busy).div_ceil(cpus).max(1))
    };
    // Indices 0 and 1 are the L1 data and instruction caches.
    (2..).map_while(share).reduce(usize::saturating_add)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thread_has_the_caches_that_no_other_is_using() {
        let folder = tempfile::tempdir().unwrap();
        assert_eq!(share_in(folder.path(), 1, 192), None);
        for (index, size, map) in
            [(2, "1024K\n", "00000000,00000001\n"), (3, "32768K\n", "0000000f,0000000f\n")]
        {
            let cache = folder.path().join(format!("index{index}"));
            fs::create_dir(&cache).unwrap();
            fs::write(cache.join("size"), size).unwrap();
            fs::write(cache.join("shared_cpu_map"), map).unwrap();
        }
        let mebibytes =
            [1, 24, 96, 192].map(|busy| share_in(folder.path(), busy, 192).unwrap() >> 20);
        assert_eq!(mebibytes, [33, 33, 9, 5]);
    }
}
