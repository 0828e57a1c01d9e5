//! What each depth of a join is expected to need, and its share of the arena.
//!
//! *Work* is measured in placements tested. Its other weights come from counts of instructions, and need only
//! be right within a few times, since they only keep launches short.

use std::ops::Range;
use std::sync::Arc;

use super::abi::{ARENA_START, LONGEST_STRIPE, Node, STRIPES};
use super::limits::Limits;
use super::tree::Tree;
use crate::base::GpuProblem;
use crate::count::colour::lattice::Lattice;
use crate::count::colour::survival::survival;

/// The work that any list takes, however short.
const WORK_PER_LIST: f64 = 500.0;
/// The work of transposing and tabulating a core.
const WORK_PER_CORE: f64 = 6.0;
/// The work of one lane with one pair of columns, for each list and for each core.
const WORK_PER_PAIR: [f64; 2] = [2.0, 0.02];
/// The fit gives crowded boards no placement at all, though their roomiest cells have some.
const LEAST_SURVIVAL: f64 = 0.02;
/// The least room for a list: its span, and one sector of placements.
const LEAST_PER_LIST: f64 = 5.0;
/// The part of the arena that all levels share alike. It costs the large ones little, and spares the small ones
/// an overflow where the fit is far out, which would halve every list below them.
const EVENLY_SHARED: f64 = 0.25;

/// The nodes of one depth, in one join.
pub(super) struct Level {
    pub(super) lattice: Arc<Lattice>,
    /// How many of that lattice's columns a list has queens on.
    pub(super) size: usize,
    /// Where the plan has the board's column for each of the lattice's.
    pub(super) columns: u32,
    /// The share of the tested placements that a list first gets room for.
    pub(super) guess: f64,
    /// Where its windows go in the arena, each in its turn. The leaves need no room.
    pub(super) region: Range<u32>,
    /// Roughly the placements that are tested for one list, and those that are kept.
    tested: f64,
    kept: f64,
}

impl Level {
    /// The lists of one node.
    pub(super) fn lists(&self) -> u32 {
        self.lattice.by_size[self.size].sets.len() as u32
    }

    /// Roughly the placements that one node takes, if a `share` of all the placements above reach it.
    pub(super) fn room(&self, share: f64, limits: &Limits) -> f64 {
        let tested = share * self.tested;
        f64::from(self.lists())
            * tested.min(tested * self.guess + f64::from(limits.list_spare) + 2.0)
    }

    /// Roughly the work of making `node`, likewise.
    pub(super) fn work(&self, node: &Node, share: f64) -> f64 {
        let mut work = WORK_PER_LIST + share * self.tested;
        if node.lanes > 0 {
            let free = f64::from(self.lattice.columns - self.size as u32);
            let pairs = f64::from(node.lanes) * free * (free - 1.0) / 2.0;
            work += pairs * WORK_PER_PAIR[0]
                + share * self.kept * (WORK_PER_CORE + pairs * WORK_PER_PAIR[1]);
        }
        f64::from(self.lists()) * work
    }
}

/// The levels of a join on a board of size `n`. It goes through two `lattices`, for the indexed queens and the
/// streamed ones, and each has the position of its columns in the plan.
pub(super) fn levels(
    n: u32,
    lattices: [(&Arc<Lattice>, u32); 2],
    tree: &Tree,
    limits: &Limits,
) -> Result<Vec<Level>, GpuProblem> {
    let mut levels = Vec::new();
    let mut length = 1.0;
    for (lattice, columns) in lattices {
        for size in 1..=lattice.depth() {
            let survival = survival(n, levels.len() as u32).max(LEAST_SURVIVAL);
            let tested = length * size as f64;
            length = tested * survival;
            levels.push(Level {
                lattice: Arc::clone(lattice),
                size,
                columns,
                guess: (limits.list_margin * survival).min(1.0),
                region: 0..0,
                tested,
                kept: length,
            });
        }
    }
    let stored = levels.len() - 1;
    share_arena(&mut levels[..stored], tree, limits)?;
    Ok(levels)
}

/// Gives each of `levels` its region. Each gets the least that it needs, and an even share of a part of the
/// rest. Then each gets room for one node, as far as that goes. What remains is shared by the square roots of
/// their whole sizes, which makes the fewest windows.
fn share_arena(levels: &mut [Level], tree: &Tree, limits: &Limits) -> Result<(), GpuProblem> {
    let least: Vec<f64> =
        levels.iter().map(|level| LEAST_PER_LIST * f64::from(level.lists()) + 8.0).collect();
    let node: Vec<f64> =
        levels.iter().map(|level| limits.window_margin * level.room(1.0, limits)).collect();
    let roots: Vec<f64> = (0..levels.len())
        .map(|depth| ((least[depth] + node[depth]) * tree.nodes[depth].len() as f64).sqrt())
        .collect();
    let [all_least, all_nodes, all_roots] =
        [&least, &node, &roots].map(|sizes| sizes.iter().sum::<f64>());

    let mut start = ARENA_START.len() as u32;
    let free = f64::from(limits.arena) - f64::from(start) - all_least;
    if free < 0.0 {
        return Err(GpuProblem::NoRoom);
    }
    let even_share = EVENLY_SHARED * free / levels.len() as f64;
    let for_nodes = ((1.0 - EVENLY_SHARED) * free).min(all_nodes);
    let for_windows = (1.0 - EVENLY_SHARED) * free - for_nodes;
    for (depth, level) in levels.iter_mut().enumerate() {
        let size = least[depth]
            + even_share
            + for_nodes * node[depth] / all_nodes
            + for_windows * roots[depth] / all_roots;
        // Regions are whole sectors, and rounding must not take the last one past the end.
        let size = (size as u32).min(STRIPES * LONGEST_STRIPE).min(limits.arena - start) / 4 * 4;
        level.region = start..start + size;
        start += size;
    }
    Ok(())
}
