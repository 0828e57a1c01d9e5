//! Covering row sets with *stars*: sets that share all but two of their lines.
//!
//! Plan `colour/3` is defined by this cover, so what it gives can never change. Sets here are
//! packed, with a bit for each line of one parity.

use super::lines::{members, moment};

/// Some sets of one size, and the lines that they share.
pub(super) struct Star {
    /// All but two lines of each set. A set of under two lines is a star by itself, and this is that set.
    pub(super) hub: u32,
    pub(super) sets: Vec<u32>,
}

/// Each way to take two of `lines`, in increasing order.
fn pairs(lines: u32) -> impl Iterator<Item = u32> {
    members(lines).flat_map(move |high| {
        members(lines & ((1 << high) - 1)).map(move |low| 1 << high | 1 << low)
    })
}

/// Stars of at most `limit` sets that together have one set of each of `items`. An item is some sets,
/// all of one size and out of `width` lines.
///
/// Each star has the hub that is in the most items still left. Of several it takes the most central,
/// whose queens attack the most.
pub(super) fn cover(width: u32, items: &[Vec<u32>], limit: usize) -> Vec<Star> {
    if items[0][0].count_ones() < 2 {
        return items.iter().map(|sets| Star { hub: sets[0], sets: vec![sets[0]] }).collect();
    }
    let hubs_of = |sets: &[u32]| {
        let mut hubs: Vec<u32> =
            sets.iter().flat_map(|&set| pairs(set).map(move |own| set ^ own)).collect();
        if sets.len() > 1 {
            hubs.sort_unstable();
            hubs.dedup();
        }
        hubs
    };
    // Both are indexed by set: the item of a set that is still left, and how many items have a hub.
    let (mut item_of, mut holders) = (vec![None; 1 << width], vec![0u16; 1 << width]);
    for sets in items {
        sets.iter().for_each(|&set| item_of[set as usize] = Some(sets));
        hubs_of(sets).into_iter().for_each(|hub| holders[hub as usize] += 1);
    }
    let mut hubs: Vec<u32> = (0..1 << width).filter(|&hub| holders[hub as usize] > 0).collect();
    hubs.sort_by_cached_key(|&hub| (moment(width, hub), hub));

    let mut stars = Vec::new();
    // No hub gains holders, so one pass for each number of them finds the stars in order.
    let most = hubs.iter().map(|&hub| holders[hub as usize]).max().unwrap_or(0);
    for (wanted, &hub) in
        (1..=most).rev().flat_map(|wanted| hubs.iter().map(move |hub| (wanted, hub)))
    {
        if holders[hub as usize] < wanted {
            continue;
        }
        let mut star = Star { hub, sets: Vec::new() };
        for set in pairs(!hub & ((1 << width) - 1)).map(|own| hub | own) {
            let Some(sets) = item_of[set as usize].filter(|_| star.sets.len() < limit) else {
                continue;
            };
            star.sets.push(set);
            sets.iter().for_each(|&set| item_of[set as usize] = None);
            hubs_of(sets).into_iter().for_each(|hub| holders[hub as usize] -= 1);
        }
        stars.push(star);
    }
    stars
}
