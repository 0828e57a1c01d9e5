//! A greedy cover of row sets by stars. The sets of a star share all but two of their lines.
//!
//! Plan `colour/3` is defined by this cover, so its result can never change. Sets in this file are
//! packed: they have one bit for each line of one parity.

use super::lines::{members, moment};

/// Sets of one size that share all but two of their lines.
pub(super) struct Star {
    /// The shared lines. A set of fewer than two lines is a star by itself, and is its own hub.
    pub(super) hub: u32,
    pub(super) sets: Vec<u32>,
}

/// Returns each subset of two of `lines`, in increasing order.
fn pairs(lines: u32) -> impl Iterator<Item = u32> {
    members(lines).flat_map(move |high| {
        members(lines & ((1 << high) - 1)).map(move |low| 1 << high | 1 << low)
    })
}

/// Returns each hub that some set of `orbit` contains, once.
fn hubs_in(orbit: &[u32]) -> Vec<u32> {
    let mut hubs: Vec<u32> =
        orbit.iter().flat_map(|&set| pairs(set).map(move |pair| set ^ pair)).collect();
    if orbit.len() > 1 {
        hubs.sort_unstable();
        hubs.dedup();
    }
    hubs
}

/// Chooses one set from each of `orbits`, and groups the chosen sets into stars of at most `limit`.
///
/// An orbit lists sets that are equivalent under some symmetry, so that any of them will do. All
/// sets have the same size, and are subsets of `width` lines.
///
/// ```text
/// while some orbit is not covered:
///     take the hub that is in the most uncovered orbits, and among those the most central hub
///     make a star of the least set with that hub from each such orbit, up to the limit
/// ```
///
/// Central hubs win ties because their queens attack the most squares.
pub(super) fn cover(width: u32, orbits: &[Vec<u32>], limit: usize) -> Vec<Star> {
    if orbits[0][0].count_ones() < 2 {
        return orbits.iter().map(|orbit| Star { hub: orbit[0], sets: vec![orbit[0]] }).collect();
    }
    // For each set, its orbit, until that is covered.
    let mut uncovered_orbit = vec![None; 1 << width];
    // For each hub, the number of uncovered orbits that it is in.
    let mut coverage = vec![0u16; 1 << width];
    for orbit in orbits {
        for &set in orbit {
            uncovered_orbit[set as usize] = Some(orbit);
        }
        for hub in hubs_in(orbit) {
            coverage[hub as usize] += 1;
        }
    }
    let mut hubs: Vec<u32> = (0..1 << width).filter(|&hub| coverage[hub as usize] > 0).collect();
    hubs.sort_by_cached_key(|&hub| (moment(width, hub), hub));

    // A hub's coverage only falls, so one sweep for each value finds the stars in greedy order.
    let mut stars = Vec::new();
    let greatest = hubs.iter().map(|&hub| coverage[hub as usize]).max().unwrap_or(0);
    for wanted in (1..=greatest).rev() {
        for &hub in &hubs {
            if coverage[hub as usize] < wanted {
                continue;
            }
            let mut sets = Vec::new();
            for pair in pairs(!hub & ((1 << width) - 1)) {
                if sets.len() == limit {
                    break;
                }
                let Some(orbit) = uncovered_orbit[(hub | pair) as usize] else { continue };
                sets.push(hub | pair);
                for &set in orbit {
                    uncovered_orbit[set as usize] = None;
                }
                for other_hub in hubs_in(orbit) {
                    coverage[other_hub as usize] -= 1;
                }
            }
            stars.push(Star { hub, sets });
        }
    }
    stars
}
