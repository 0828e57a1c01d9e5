//! Estimates of the memory and the work that each depth of a join needs, and the division of the
//! arena among the depths.
//!
//! The unit of work is the test of one placement. The other costs come from counts of instructions.
//! They only serve to keep launches short, so they need only be right within a small factor.

use std::ops::Range;
use std::sync::Arc;

use super::abi::{ARENA_START, MAX_POOL_LENGTH, Node, POOLS};
use super::limits::Limits;
use super::tree::Tree;
use crate::base::GpuProblem;
use crate::count::colour::lattice::Lattice;
use crate::count::colour::survival::survival;

/// The fixed work of making a list, however short it is.
const WORK_PER_LIST: f64 = 500.0;
/// The work of transposing and tabulating a core.
const WORK_PER_CORE: f64 = 6.0;
/// The fixed work of one lane with one pair of columns, in each list.
const WORK_PER_PAIR: f64 = 2.0;
/// The further work of one lane with one pair of columns, for each core.
const WORK_PER_PAIR_AND_CORE: f64 = 0.02;
/// A floor on the estimate of [`survival`], which predicts no placements at all on a crowded board
/// although the cells with the most room have some.
const MIN_SURVIVAL: f64 = 0.02;
/// The least room that a list needs in the arena: its extent, and one sector of four placements.
const MIN_PER_LIST: f64 = 5.0;
/// The fraction of the arena that is divided equally among the levels. This costs the large levels
/// little. It spares a small level an overflow when the estimate is far too low, which would halve
/// every list below that level.
const EVENLY_SHARED: f64 = 0.25;

/// The lists at one depth of the tree, in one join.
pub(super) struct Level {
    /// The lattice whose column sets the lists belong to.
    pub(super) lattice: Arc<Lattice>,
    /// The number of the lattice's columns in which each list has queens.
    pub(super) size: usize,
    /// The offset in the job buffer of the table that maps the lattice's columns to the board's.
    pub(super) columns: u32,
    /// The fraction of the tested placements for which a list is first allocated room.
    pub(super) guess: f64,
    /// The part of the arena that this level's windows use, one at a time. It is empty for the
    /// leaves, whose lists are not stored.
    pub(super) region: Range<u32>,
    /// The estimated number of placements that are tested to make one list.
    tested: f64,
    /// The estimated length of one list.
    kept: f64,
}

impl Level {
    /// Returns the number of lists that each node has.
    pub(super) fn lists(&self) -> u32 {
        self.lattice.by_size[self.size].sets.len() as u32
    }

    /// Estimates the number of placements to allocate for one node, if it is made from the fraction
    /// `share` of its ancestors' placements.
    pub(super) fn room(&self, share: f64, limits: &Limits) -> f64 {
        let tested = share * self.tested;
        let guessed = tested * self.guess + f64::from(limits.list_spare);
        // Rounding a list up to whole sectors adds about two placements.
        f64::from(self.lists()) * tested.min(guessed + 2.0)
    }

    /// Estimates the work of making `node` from the fraction `share` of its ancestors' placements.
    pub(super) fn work(&self, node: &Node, share: f64) -> f64 {
        let mut work = WORK_PER_LIST + share * self.tested;
        if node.lanes > 0 {
            let free = f64::from(self.lattice.columns - self.size as u32);
            let pairs = f64::from(node.lanes) * free * (free - 1.0) / 2.0;
            work += pairs * WORK_PER_PAIR
                + share * self.kept * (WORK_PER_CORE + pairs * WORK_PER_PAIR_AND_CORE);
        }
        f64::from(self.lists()) * work
    }
}

/// Returns the levels of a join on a board of size `n`. `lattices` has the lattice of the indexed
/// queens and then that of the streamed queens, each with its [`Level::columns`].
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
            let survival = survival(n, levels.len() as u32).max(MIN_SURVIVAL);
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
    divide_arena(&mut levels[..stored], tree, limits)?;
    Ok(levels)
}

/// Divides the arena into a region for each of `levels`.
///
/// Each level gets the minimum that it needs, and an equal share of a fraction of the rest. Next,
/// each gets room for one node, as far as the arena allows. The remainder is divided in proportion
/// to the square roots of the levels' total sizes, which minimises the number of windows.
fn divide_arena(levels: &mut [Level], tree: &Tree, limits: &Limits) -> Result<(), GpuProblem> {
    let least: Vec<f64> =
        levels.iter().map(|level| MIN_PER_LIST * f64::from(level.lists()) + 8.0).collect();
    let node: Vec<f64> =
        levels.iter().map(|level| limits.window_margin * level.room(1.0, limits)).collect();
    let roots: Vec<f64> = (0..levels.len())
        .map(|depth| ((least[depth] + node[depth]) * tree.nodes[depth].len() as f64).sqrt())
        .collect();
    let all_least: f64 = least.iter().sum();
    let all_nodes: f64 = node.iter().sum();
    let all_roots: f64 = roots.iter().sum();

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
        // Regions are whole sectors, and rounding must not take the last region past the end.
        let size = (size as u32).min(POOLS * MAX_POOL_LENGTH).min(limits.arena - start) / 4 * 4;
        level.region = start..start + size;
        start += size;
    }
    Ok(())
}
