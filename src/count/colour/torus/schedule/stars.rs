//! Chooses the stars in which a tile's row sets are joined. No count depends on the choice.

use std::collections::HashMap;

use crate::base::random;
use crate::count::colour::lines::{Parity, packed};
use crate::count::colour::stars::cover;

/// The moves that annealing tries for each set. More leave fewer lanes empty, but take longer.
const MOVES_PER_SET: usize = 50;
/// The most that the first move may add to the cost. The allowance falls linearly to zero.
const INITIAL_TEMPERATURE: f32 = 0.15;

/// Row sets that share all but two of their rows.
pub(in crate::count::colour::torus) struct Star {
    /// The shared rows.
    pub hub: u32,
    /// The indices of the sets in the list that was covered.
    pub sets: Vec<usize>,
}

/// Covers the distinct row sets `sets` with stars. The cover is greedy, and is then annealed if
/// there is a `cost` for each size of star.
pub(in crate::count::colour::torus) fn stars(
    n: u32,
    parity: Parity,
    sets: &[u32],
    cost: Option<fn(usize) -> f32>,
) -> Vec<Star> {
    let orbits: Vec<Vec<u32>> = sets.iter().map(|&set| vec![packed(set)]).collect();
    let index_of: HashMap<u32, usize> = orbits.iter().map(|orbit| orbit[0]).zip(0..).collect();
    let mut star_of = vec![0; sets.len()];
    let mut stars = Vec::new();
    for greedy in cover(parity.width(n), &orbits, usize::MAX) {
        for set in &greedy.sets {
            star_of[index_of[set]] = stars.len();
        }
        stars.push(Star { hub: parity.unpack(greedy.hub), sets: Vec::new() });
    }
    if let Some(cost) = cost {
        anneal(sets, &stars, &mut star_of, cost);
    }
    for (set, &star) in star_of.iter().enumerate() {
        stars[star].sets.push(set);
    }
    stars.retain(|star| !star.sets.is_empty());
    stars
}

/// Reassigns `sets` among the hubs of `stars` so as to lower the total `cost`. `star_of` has the
/// index of each set's star.
///
/// A greedy cover ends in many small stars. But most sets contain several of its hubs, so simulated
/// annealing can empty the smallest stars, and bring the others to the sizes that cost least.
fn anneal(sets: &[u32], stars: &[Star], star_of: &mut [usize], cost: fn(usize) -> f32) {
    let mut sizes = vec![0; stars.len()];
    for &star in star_of.iter() {
        sizes[star] += 1;
    }
    let mut movable = Vec::new();
    for (index, &set) in sets.iter().enumerate() {
        let choices: Vec<usize> =
            (0..stars.len()).filter(|&star| stars[star].hub & !set == 0).collect();
        if choices.len() > 1 {
            movable.push((index, choices));
        }
    }

    // A star has at most one set for each pair out of 16 rows, which makes fewer than 128.
    let costs: Vec<f32> = (0..=sets.len().min(128) + 1).map(cost).collect();
    let moves = MOVES_PER_SET * movable.len();
    for done in 0..moves {
        // Each of these is a random fraction of 2^16.
        let [which_set, which_star, chance] =
            [0, 16, 32].map(|bits| (random(0, done as u64) >> bits) as u16 as usize);
        let (set, choices) = &movable[(which_set * movable.len()) >> 16];
        let from = star_of[*set];
        let to = choices[(which_star * choices.len()) >> 16];
        let rise =
            costs[sizes[from] - 1] - costs[sizes[from]] + costs[sizes[to] + 1] - costs[sizes[to]];
        let cooling = 1.0 - done as f32 / moves as f32;
        if rise < INITIAL_TEMPERATURE * (chance as f32 / 65536.0) * cooling {
            star_of[*set] = to;
            sizes[from] -= 1;
            sizes[to] += 1;
        }
    }
}
