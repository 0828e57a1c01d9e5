//! A greedy set cover that orders row sets so that neighbours have most of their rows in common.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::count::colour::lines::{moment, packed, subsets_of};

/// How many rows of a set its neighbours need not share.
const UNSHARED_ROWS: u32 = 3;

/// Chooses one set from each of `orbits`, and orders the chosen sets so that neighbours share all
/// but three of their rows, and at least one.
///
/// An orbit lists sets that are equivalent under some symmetry, so that any of them will do. All
/// sets are subsets of `lines`, of one size. The shared rows always include the rows `required`.
///
/// ```text
/// while some orbit is not covered:
///     take the subset that is in the most uncovered orbits, and among those the most central one
///     append the least superset of it from each such orbit, in increasing order
/// ```
pub(in crate::count::colour) fn cover_order(
    n: u32,
    lines: u32,
    required: u32,
    orbits: Vec<Vec<u32>>,
) -> Vec<u32> {
    let size = orbits[0][0].count_ones();
    let shared_size = size.saturating_sub(UNSHARED_ROWS).max(size.min(1));
    let subsets_in = |set: u32| {
        let others = subsets_of(set & !required, shared_size - required.count_ones());
        others.map(|others| others | required)
    };
    let packed_subsets_in = |orbit: &[u32]| -> BTreeSet<u32> {
        let eligible = orbit.iter().filter(|&&set| set & required == required);
        eligible.flat_map(|&set| subsets_in(set)).map(packed).collect()
    };
    let mut candidates: Vec<u32> = subsets_in(lines).collect();
    candidates.sort_by_cached_key(|&subset| (moment(n, subset), subset));
    // For each packed subset, the number of uncovered orbits that it is in.
    let mut coverage = vec![0u32; 1 << lines.count_ones()];
    for subset in orbits.iter().flat_map(|orbit| packed_subsets_in(orbit)) {
        coverage[subset as usize] += 1;
    }

    let mut uncovered = orbits;
    let mut ordered = Vec::new();
    while !uncovered.is_empty() {
        // Of several equal candidates, `min_by_key` takes the first, and `max_by_key` the last.
        let best = candidates.iter().min_by_key(|&&set| Reverse(coverage[packed(set) as usize]));
        let shared = *best.expect("every orbit has a candidate");
        let least_superset =
            |orbit: &[u32]| orbit.iter().copied().filter(|set| set & shared == shared).min();
        let first = ordered.len();
        for orbit in uncovered.extract_if(.., |orbit| least_superset(orbit).is_some()) {
            ordered.extend(least_superset(&orbit));
            for subset in packed_subsets_in(&orbit) {
                coverage[subset as usize] -= 1;
            }
        }
        ordered[first..].sort_unstable();
    }
    ordered
}

/// Chooses one set from each of `orbits`, so that their complements in `lines` are in
/// [`cover_order`]. Those complements are the light colour's rows.
pub(in crate::count::colour) fn light_cover_order(
    n: u32,
    lines: u32,
    mut orbits: Vec<Vec<u32>>,
) -> Vec<u32> {
    for set in orbits.iter_mut().flatten() {
        *set ^= lines;
    }
    cover_order(n, lines, 0, orbits).into_iter().map(|light| light ^ lines).collect()
}
