//! Cutting a job into launches, by walking each join's tree depth first, a window at a time.
//!
//! ```text
//! while some nodes are pending:
//!     take a window of the deepest pending nodes, as many as should fit in their region
//!     if they are leaves: launch `finish`
//!     otherwise: launch `grow`, and make their children pending
//! ```
//!
//! The size of a window is unknown until it is made, and waiting for each answer would leave the
//! device idle. So the walk runs ahead on estimates, and saves a restore point at each window.
//! After an overflow the device skips every launch, and the walk goes back to that window and takes
//! half as many nodes. A single node that overflows is made from one half of each parent list and
//! then from the other half, and the counts of the two halves add up.

use std::collections::VecDeque;
use std::ops::Range;

use super::abi::{
    Clearing, MAX_NODES, MAX_POOL_LENGTH, Matrices, Output, POOLS, Product, ROOT_EXTENT,
    SETS_PER_THREAD, WHOLE_PART, WORK_GROUP, Window,
};
use super::job::{Job, Join, Task};
use super::launch::Launch;
use super::levels::Level;
use super::limits::Limits;
use super::tables::Tables;
use crate::base::GpuProblem;

/// The work of clearing one count. The unit of work is the test of one placement.
const WORK_PER_COUNT: f64 = 0.5;
/// The work of multiplying two counts.
const WORK_PER_PRODUCT: f64 = 2.0;
/// Enough warps to fill any GPU. Warps take several lists each only if that leaves this many.
const ENOUGH_WARPS: u32 = 40_000;
/// The maximum number of lists per warp. More lists share a warp's fixed cost, but leave more of
/// the device idle at the end of a launch.
const MAX_LISTS_PER_WARP: u32 = 4;
/// A window with fewer lists than this has a single pool, since it would fill several too unevenly.
const MIN_LISTS_FOR_POOLS: u32 = 2048;
/// An overflow of several nodes makes the later windows of that depth smaller by this factor.
const MARGIN_GROWTH: f64 = 1.25;
/// A node that overflows with only this fraction of its ancestors' placements will never fit.
const MIN_SHARE: f64 = 1.0 / 65_536.0;

/// Nodes of one depth that have yet to be made, and whose parents' lists are in the arena.
#[derive(Clone)]
struct Pending {
    depth: usize,
    nodes: Range<usize>,
    /// The first node of the parents' window.
    first_parent: usize,
    /// The part of each parent list from which the nodes are made, out of [`WHOLE_PART`].
    part: Range<u32>,
    /// The fraction of the ancestors' placements that reaches these nodes: the product of `part`
    /// and the parts at all the earlier depths.
    share: f64,
}

/// The progress of a walk through its job.
#[derive(Clone, Default)]
struct Position {
    /// The number of tasks that have been started.
    tasks: usize,
    /// A stack of the nodes that remain of the current task, if it is a join.
    pending: Vec<Pending>,
}

/// The state that is needed to repeat a window, which is kept until a report shows that the window
/// did not overflow.
struct RestorePoint {
    window: u32,
    /// The position just after the window was removed from the pending nodes.
    position: Position,
    /// The nodes of the window.
    taken: Pending,
}

/// A generator of the launches of one job.
pub(super) struct Walk<'a> {
    job: &'a Job,
    tables: &'a Tables,
    limits: &'a Limits,
    position: Position,
    /// The launches that have been prepared but not yet returned, each with its estimated work.
    ready: VecDeque<(Launch, f64)>,
    restore_points: VecDeque<RestorePoint>,
    /// The number of the latest window for `grow`. Windows are numbered from 1.
    window: u32,
    /// The index of the word of `Status.overflowed` that the next launch reads.
    overflow_index: u32,
    /// For each colour and depth, the current [`Limits::window_margin`].
    margins: [Vec<f64>; 2],
}

impl<'a> Walk<'a> {
    /// Starts the walk of `job`, whose lattices must be in `tables`.
    pub(super) fn new(job: &'a Job, tables: &'a Tables, limits: &'a Limits) -> Self {
        Self {
            job,
            tables,
            limits,
            position: Position::default(),
            ready: VecDeque::new(),
            restore_points: VecDeque::new(),
            window: 0,
            overflow_index: 0,
            margins: job.trees.each_ref().map(|tree| vec![limits.window_margin; tree.nodes.len()]),
        }
    }

    /// Returns the next launch and its estimated work, which is at most about `max_work`.
    pub(super) fn next(&mut self, max_work: f64) -> Option<(Launch, f64)> {
        while self.ready.is_empty() {
            if let Some(pending) = self.position.pending.pop() {
                self.take_window(pending, max_work);
                continue;
            }
            match self.job.tasks.get(self.position.tasks)? {
                Task::Join(join) => self.begin_join(join, max_work),
                Task::Multiply(product) => self.multiply(product, max_work),
            }
            self.position.tasks += 1;
        }
        self.ready.pop_front()
    }

    /// Returns the number of the latest window whose launches have all been returned by `next`.
    pub(super) fn latest_issued_window(&self) -> u32 {
        match self.ready.front() {
            Some((Launch::Grow { .. }, _)) => self.window - 1,
            _ => self.window,
        }
    }

    /// Discards the restore points up to and including that of `window`.
    pub(super) fn confirm(&mut self, window: u32) {
        let made = self.restore_points.partition_point(|point| point.window <= window);
        self.restore_points.drain(..made);
    }

    /// Goes back to `window`, which has overflowed, and makes its two halves pending.
    pub(super) fn go_back(&mut self, window: u32) -> Result<(), GpuProblem> {
        let Some(RestorePoint { position, taken, .. }) =
            self.restore_points.drain(..).find(|point| point.window == window)
        else {
            let reason = "it reported an overflow in work that it was not doing";
            return Err(GpuProblem::Wrong(reason.to_owned()));
        };
        self.position = position;
        self.ready.clear();
        let Pending { depth, ref nodes, ref part, share, .. } = taken;
        // The pending nodes are a stack, so the second half goes on first.
        let halves = if nodes.len() > 1 {
            let colour = self.join().colour;
            self.margins[colour][depth] *= MARGIN_GROWTH;
            let middle = nodes.start.midpoint(nodes.end);
            [middle..nodes.end, nodes.start..middle].map(|nodes| Pending { nodes, ..taken.clone() })
        } else if share > MIN_SHARE {
            let middle = part.start.midpoint(part.end);
            [middle..part.end, part.start..middle].map(|part| Pending {
                part,
                share: share / 2.0,
                ..taken.clone()
            })
        } else {
            return Err(GpuProblem::NoRoom);
        };
        self.position.pending.extend(halves);
        Ok(())
    }

    /// Returns the join whose nodes are pending.
    fn join(&self) -> &'a Join {
        match &self.job.tasks[self.position.tasks - 1] {
            Task::Join(join) => join,
            Task::Multiply(_) => unreachable!("only a join has nodes"),
        }
    }

    /// Prepares the launches that clear the counts of `join`, and makes its first nodes pending.
    fn begin_join(&mut self, join: &Join, max_work: f64) {
        let work = WORK_PER_COUNT * f64::from(join.counts);
        for (counts, work) in split_work(join.counts, WORK_GROUP, work, max_work) {
            let clearing = Clearing {
                first_count: counts.start,
                end_count: counts.end,
                overflow_index: self.overflow_index,
            };
            self.ready.push_back((Launch::Clear { colour: join.colour, clearing }, work));
        }
        let nodes = self.job.trees[join.colour].children(0, 0..1);
        self.position.pending.push(Pending {
            depth: 0,
            nodes,
            first_parent: 0,
            part: 0..WHOLE_PART,
            share: 1.0,
        });
    }

    /// Prepares the launches that compute `product`.
    fn multiply(&mut self, product: &Product, max_work: f64) {
        let work = WORK_PER_PRODUCT * f64::from(product.term_count) * f64::from(product.end_set);
        for (sets, work) in split_work(product.end_set, SETS_PER_THREAD, work, max_work) {
            let part = Product {
                first_set: sets.start,
                end_set: sets.end,
                overflow_index: self.overflow_index,
                ..*product
            };
            self.ready.push_back((Launch::Multiply(part), work));
        }
    }

    /// Prepares the launches for the first window of `pending`, and leaves the other nodes pending.
    fn take_window(&mut self, pending: Pending, max_work: f64) {
        let join = self.join();
        let tree = &self.job.trees[join.colour];
        let depth = pending.depth;
        let (nodes, work) = self.choose_window(&pending, max_work);
        if nodes.is_empty() {
            return;
        }
        let rest = Pending { nodes: nodes.end..pending.nodes.end, ..pending.clone() };
        self.position.pending.push(rest);
        let taken = Pending { nodes: nodes.clone(), ..pending };

        let level = &join.levels[depth];
        let above = depth.checked_sub(1).map(|above| &join.levels[above]);
        let offsets = self.tables.get(&level.lattice);
        let node_count = nodes.len() as u32;
        let window = Window {
            nodes: tree.offset(depth, nodes.start),
            least_central_moment: join.least_central_moment,
            first_parent: taken.first_parent as u32,
            parent_extents: above.map_or(ROOT_EXTENT, |above| above.region.start),
            parent_lists: above.map_or(1, Level::lists),
            parents: level.size as u32,
            parent_table: offsets.parents[level.size],
            columns: level.columns,
            ..Window::default()
        };
        let window_for = |lists: Range<u32>, overflow_index: u32| {
            let all_lists = (lists.end - lists.start).saturating_mul(node_count);
            Window {
                lists_per_warp: (all_lists / ENOUGH_WARPS).clamp(1, MAX_LISTS_PER_WARP),
                first_list: lists.start,
                end_list: lists.end,
                overflow_index,
                ..window
            }
        };
        let launches = split_work(level.lists(), 1, work, max_work);

        if depth + 1 == join.levels.len() {
            let matrices = Matrices { pair_tables: offsets.pair_tables, lines: join.lines };
            for (lists, work) in launches {
                let window = window_for(lists, self.overflow_index);
                let launch =
                    Launch::Finish { colour: join.colour, nodes: node_count, window, matrices };
                self.ready.push_back((launch, work));
            }
            return;
        }
        self.window += 1;
        let output = self.output(&taken);
        for (lists, work) in launches {
            let window = window_for(lists, self.overflow_index);
            self.ready.push_back((Launch::Grow { nodes: node_count, window, output }, work));
            self.overflow_index ^= 1;
        }
        let children = Pending {
            depth: depth + 1,
            nodes: tree.children(depth + 1, nodes.clone()),
            first_parent: nodes.start,
            part: 0..WHOLE_PART,
            share: taken.share,
        };
        self.restore_points.push_back(RestorePoint {
            window: self.window,
            position: self.position.clone(),
            taken,
        });
        self.position.pending.push(children);
    }

    /// Chooses the next window of `pending`, and returns it with its estimated work.
    ///
    /// The window starts at the first node whose central moment leaves room for its queens. It
    /// includes as many further nodes as should fit in their region and in `max_work`.
    fn choose_window(&self, pending: &Pending, max_work: f64) -> (Range<usize>, f64) {
        let join = self.join();
        let level = &join.levels[pending.depth];
        let nodes = &self.job.trees[join.colour].nodes[pending.depth];
        let is_leaf = pending.depth + 1 == join.levels.len();
        let is_needed = |number: &usize| nodes[*number].central_moment >= join.least_central_moment;
        let room_per_node =
            self.margins[join.colour][pending.depth] * level.room(pending.share, self.limits);

        let start = pending.nodes.clone().find(is_needed).unwrap_or(pending.nodes.end);
        let mut window = start..start;
        let mut work = 0.0;
        let mut placements = 0.0;
        for number in (start..pending.nodes.end.min(start + MAX_NODES)).filter(is_needed) {
            let more_work = work + level.work(&nodes[number], pending.share);
            placements += room_per_node;
            // The extents of skipped nodes take room too.
            let extents = (number + 1 - start) as f64 * f64::from(level.lists());
            let fits = is_leaf || extents + placements + 4.0 <= level.region.len() as f64;
            if !window.is_empty() && (!fits || more_work > max_work) {
                break;
            }
            window.end = number + 1;
            work = more_work;
        }
        (window, work)
    }

    /// Returns where `grow` is to store the lists of the latest window, whose nodes are `taken`.
    /// `choose_window` has made sure that their extents fit in the region.
    fn output(&self, taken: &Pending) -> Output {
        let join = self.join();
        let level = &join.levels[taken.depth];
        let lists = taken.nodes.len() as u32 * level.lists();
        let pools_start = level.region.start + lists.next_multiple_of(4);
        assert!(pools_start <= level.region.end);
        let pool_count = if lists >= MIN_LISTS_FOR_POOLS { POOLS } else { 1 };
        let pool_length = ((level.region.end - pools_start) / pool_count).min(MAX_POOL_LENGTH);
        let feeds_leaves = taken.depth + 2 == join.levels.len();
        Output {
            window_number: self.window,
            extents: level.region.start,
            lists_per_node: level.lists(),
            pools_start,
            // Pools are whole sectors.
            pool_length: pool_length / 4 * 4,
            pool_mask: pool_count - 1,
            counter_set: self.window % 2,
            guess: (level.guess * f64::from(u32::MAX)) as u32,
            spare: self.limits.list_spare,
            part_start: taken.part.start,
            part_end: taken.part.end,
            // A leaf may be made from several parts, whose shares add up to 1, so each part gets
            // its share of the bound.
            max_list_length: if feeds_leaves {
                (f64::from(join.max_list_length) * taken.share) as u32
            } else {
                u32::MAX
            },
        }
    }
}

/// Splits `0..items`, which amounts to `work`, at multiples of `grain` into ranges of at most about
/// `max_work`. Returns each range with its work.
fn split_work(
    items: u32,
    grain: u32,
    work: f64,
    max_work: f64,
) -> impl Iterator<Item = (Range<u32>, f64)> {
    let count = ((work / max_work).ceil() as u32).clamp(1, items);
    let step = items.div_ceil(count).next_multiple_of(grain);
    (0..items).step_by(step as usize).map(move |start| {
        let range = start..items.min(start + step);
        let share = f64::from(range.end - range.start) / f64::from(items);
        (range, share * work)
    })
}
