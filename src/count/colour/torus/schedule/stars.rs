//! The stars that a tile's row sets are joined in. No count depends on them.

use std::collections::HashMap;

use crate::base::random;
use crate::count::colour::lines::{Parity, packed};
use crate::count::colour::stars::cover;

/// Moves that are tried for each set. More leave fewer lanes empty, and take longer.
const MOVES: usize = 50;
/// The most that a move may add to the cost at first. It falls to nothing by the last.
const HEAT: f32 = 0.15;

/// Row sets that share all but two rows.
pub(in crate::count::colour::torus) struct Star {
    /// Those rows.
    pub(in crate::count::colour::torus) hub: u32,
    /// The positions of the sets in their list.
    pub(in crate::count::colour::torus) sets: Vec<usize>,
}

/// Covers `sets` of rows with stars: greedily, and then so as to lower their `cost`, if they have one.
pub(in crate::count::colour::torus) fn stars(
    n: u32,
    parity: Parity,
    sets: &[u32],
    cost: Option<fn(usize) -> f32>,
) -> Vec<Star> {
    let items: Vec<Vec<u32>> = sets.iter().map(|&set| vec![packed(set)]).collect();
    let greedy = cover(parity.width(n), &items, usize::MAX);
    let numbers: HashMap<u32, usize> = items.iter().map(|item| item[0]).zip(0..).collect();
    let mut homes = vec![0; sets.len()];
    for (home, star) in greedy.iter().enumerate() {
        star.sets.iter().for_each(|set| homes[numbers[set]] = home);
    }
    let mut stars: Vec<Star> =
        greedy.iter().map(|star| Star { hub: parity.unpack(star.hub), sets: Vec::new() }).collect();
    if let Some(cost) = cost {
        anneal(sets, &stars, &mut homes, cost);
    }
    homes.iter().enumerate().for_each(|(set, &home)| stars[home].sets.push(set));
    stars.retain(|star| !star.sets.is_empty());
    stars
}

/// Changes the `homes` of `sets`, which are numbers of `stars`, where a star of so many sets has the given `cost`.
///
/// A greedy cover ends in many thin stars. But most sets fit several of its hubs, so annealing can
/// move them about until the thinnest stars are gone and the others have the sizes that cost least.
fn anneal(sets: &[u32], stars: &[Star], homes: &mut [usize], cost: fn(usize) -> f32) {
    let mut sizes = vec![0; stars.len()];
    homes.iter().for_each(|&home| sizes[home] += 1);
    let hubs_in = |set: u32| (0..stars.len()).filter(|&at| stars[at].hub & !set == 0).collect();
    let choices = sets.iter().map(|&set| hubs_in(set)).enumerate();
    let movable: Vec<(usize, Vec<usize>)> =
        choices.filter(|(_, homes): &(_, Vec<_>)| homes.len() > 1).collect();

    let costs: Vec<f32> = (0..=sets.len().min(128) + 1).map(cost).collect();
    let moves = MOVES * movable.len();
    for done in 0..moves {
        let [first, second, chance, _] =
            [0, 16, 32, 48].map(|shift| (random(0, done as u64) >> shift) as u16 as usize);
        let (set, choices) = &movable[(first * movable.len()) >> 16];
        let (from, to) = (homes[*set], choices[(second * choices.len()) >> 16]);
        let rise =
            costs[sizes[from] - 1] - costs[sizes[from]] + costs[sizes[to] + 1] - costs[sizes[to]];
        if rise < HEAT * (chance as f32 / 65536.0) * (1.0 - done as f32 / moves as f32) {
            (homes[*set], sizes[from]) = (to, sizes[from] - 1);
            sizes[to] += 1;
        }
    }
}
