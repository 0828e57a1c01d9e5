//! Turning a job into launches, by walking each join's tree a window at a time.
//!
//! ```text
//! take the first window of the deepest nodes that are waiting, as many as should fit their region
//! leaves: finish them
//! others: grow them, and their children are waiting
//! ```
//!
//! Nobody knows a window's size before it is made, and asking each time would leave the device idle. So the
//! walk runs ahead on guesses, and leaves a *bookmark* at each window. After an overflow the device does nothing
//! more, and the walk goes back there and takes half as many nodes. A single node that overflows is made from
//! half of each parent's list, and then from the other half: the counts of the two add up.

use std::collections::VecDeque;
use std::ops::Range;

use super::abi::{
    Clearing, GROUP, LONGEST_STRIPE, MOST_NODES, Matrices, Product, ROOT_SPAN, Room,
    SETS_PER_THREAD, STRIPES, WHOLE_PART, Window,
};
use super::job::{Job, Join, Task};
use super::launch::Launch;
use super::levels::Level;
use super::limits::Limits;
use super::tables::Tables;
use crate::base::GpuProblem;

/// The work of clearing a count, and of one product, in placements tested.
const WORK_PER_COUNT: f64 = 0.5;
const WORK_PER_PRODUCT: f64 = 2.0;
/// A warp takes one more list for every so many of its launch, which still leaves enough warps for any GPU,
const LISTS_FOR_ONE_MORE: u32 = 40_000;
/// up to so many. More share a warp's fixed cost, and make the end of a launch more ragged.
const MOST_LISTS_PER_WARP: u32 = 4;
/// A window has stripes if it has so many lists. Fewer would fill them too unevenly.
const LISTS_FOR_STRIPES: u32 = 2048;
/// Each overflow makes the later windows of its depth smaller by this factor.
const CAUTION: f64 = 1.25;
/// A node that overflows with this share of the placements above it will never fit.
const LEAST_SHARE: f64 = 1.0 / 65_536.0;

/// Nodes of one depth whose parents' lists are in the arena.
#[derive(Clone)]
struct Waiting {
    depth: usize,
    nodes: Range<usize>,
    /// The first node of the parents' window.
    first_parent: usize,
    /// The part of each parent's list that they are to be made from, out of [`WHOLE_PART`].
    part: Range<u32>,
    /// The share of the placements that reach them, through this part and those above.
    share: f64,
}

/// How far a walk has got.
#[derive(Clone, Default)]
struct Position {
    /// How many tasks have been begun.
    tasks: usize,
    /// What is left of the latest, if it is a join. The last comes first.
    waiting: Vec<Waiting>,
}

/// A window that the device has not yet been seen to make.
struct Bookmark {
    window: u32,
    /// Just after the window was taken from the waiting nodes.
    position: Position,
    taken: Waiting,
}

/// The launches of one job.
pub(super) struct Walk<'a> {
    job: &'a Job,
    tables: &'a Tables,
    limits: &'a Limits,
    position: Position,
    /// Launches that have been worked out and not yet given, each with its work.
    ready: VecDeque<(Launch, f64)>,
    bookmarks: VecDeque<Bookmark>,
    /// The number of the latest window that was grown. They count from 1.
    window: u32,
    /// Which of the two words that tell of an overflow the next launch reads.
    parity: u32,
    /// For each colour and depth, how many times over a window is chosen to fit.
    margins: [Vec<f64>; 2],
}

impl<'a> Walk<'a> {
    /// The walk of `job`, whose lattices `tables` have.
    pub(super) fn new(job: &'a Job, tables: &'a Tables, limits: &'a Limits) -> Self {
        Self {
            job,
            tables,
            limits,
            position: Position::default(),
            ready: VecDeque::new(),
            bookmarks: VecDeque::new(),
            window: 0,
            parity: 0,
            margins: job.trees.each_ref().map(|tree| vec![limits.window_margin; tree.nodes.len()]),
        }
    }

    /// The next launch and its work, which is about `most_work` at most.
    pub(super) fn next(&mut self, most_work: f64) -> Option<(Launch, f64)> {
        while self.ready.is_empty() {
            if let Some(waiting) = self.position.waiting.pop() {
                self.take_window(waiting, most_work);
                continue;
            }
            match self.job.tasks.get(self.position.tasks)? {
                Task::Join(join) => self.begin_join(join, most_work),
                Task::Multiply(product) => self.multiply(product, most_work),
            }
            self.position.tasks += 1;
        }
        self.ready.pop_front()
    }

    /// The number of the latest window of which every launch has been given.
    pub(super) fn latest_whole_window(&self) -> u32 {
        self.window - u32::from(matches!(self.ready.front(), Some((Launch::Grow { .. }, _))))
    }

    /// Forgets how to go back to any window up to this one.
    pub(super) fn confirm(&mut self, window: u32) {
        let made = self.bookmarks.partition_point(|bookmark| bookmark.window <= window);
        self.bookmarks.drain(..made);
    }

    /// Goes back to a `window` that has overflowed, to take it in two halves.
    pub(super) fn go_back(&mut self, window: u32) -> Result<(), GpuProblem> {
        let Some(Bookmark { position, taken, .. }) =
            self.bookmarks.drain(..).find(|bookmark| bookmark.window == window)
        else {
            return Err(GpuProblem::Wrong("it names a window that it was not making".to_owned()));
        };
        self.position = position;
        self.ready.clear();
        let Waiting { depth, ref nodes, ref part, share, .. } = taken;
        let halves = if nodes.len() > 1 {
            let colour = self.join().colour;
            self.margins[colour][depth] *= CAUTION;
            let middle = nodes.start.midpoint(nodes.end);
            [middle..nodes.end, nodes.start..middle].map(|nodes| Waiting { nodes, ..taken.clone() })
        } else if share > LEAST_SHARE {
            let middle = part.start.midpoint(part.end);
            [middle..part.end, part.start..middle].map(|part| Waiting {
                part,
                share: share / 2.0,
                ..taken.clone()
            })
        } else {
            return Err(GpuProblem::NoRoom);
        };
        self.position.waiting.extend(halves);
        Ok(())
    }

    /// The join whose nodes are waiting.
    fn join(&self) -> &'a Join {
        match &self.job.tasks[self.position.tasks - 1] {
            Task::Join(join) => join,
            Task::Multiply(_) => unreachable!("only a join has nodes"),
        }
    }

    fn begin_join(&mut self, join: &Join, most_work: f64) {
        let work = WORK_PER_COUNT * f64::from(join.counts);
        for (counts, work) in slices(join.counts, GROUP, work, most_work) {
            let clearing =
                Clearing { first_count: counts.start, end_count: counts.end, parity: self.parity };
            self.ready.push_back((Launch::Clear { colour: join.colour, clearing }, work));
        }
        let nodes = self.job.trees[join.colour].children(0, 0..1);
        self.position.waiting.push(Waiting {
            depth: 0,
            nodes,
            first_parent: 0,
            part: 0..WHOLE_PART,
            share: 1.0,
        });
    }

    fn multiply(&mut self, product: &Product, most_work: f64) {
        let work = WORK_PER_PRODUCT * f64::from(product.term_count) * f64::from(product.end_set);
        for (sets, work) in slices(product.end_set, SETS_PER_THREAD, work, most_work) {
            let slice = Product {
                first_set: sets.start,
                end_set: sets.end,
                parity: self.parity,
                ..*product
            };
            self.ready.push_back((Launch::Multiply(slice), work));
        }
    }

    /// Launches the first window of `waiting`, and leaves the rest waiting.
    fn take_window(&mut self, waiting: Waiting, most_work: f64) {
        let join = self.join();
        let (tree, depth) = (&self.job.trees[join.colour], waiting.depth);
        let (nodes, work) = self.choose_window(&waiting, most_work);
        if nodes.is_empty() {
            return;
        }
        self.position
            .waiting
            .push(Waiting { nodes: nodes.end..waiting.nodes.end, ..waiting.clone() });
        let taken = Waiting { nodes: nodes.clone(), ..waiting };

        let level = &join.levels[depth];
        let above = depth.checked_sub(1).map(|above| &join.levels[above]);
        let placed = self.tables.get(&level.lattice);
        let count = nodes.len() as u32;
        let window = Window {
            nodes: tree.position(depth, nodes.start),
            least_central_moment: join.least_central_moment,
            first_parent: taken.first_parent as u32,
            parent_spans: above.map_or(ROOT_SPAN, |above| above.region.start),
            parent_lists: above.map_or(1, Level::lists),
            parents: level.size as u32,
            parent_table: placed.parents[level.size],
            columns: level.columns,
            ..Window::default()
        };
        let slice = |lists: Range<u32>, parity: u32| Window {
            lists_per_warp: ((lists.end - lists.start).saturating_mul(count) / LISTS_FOR_ONE_MORE)
                .clamp(1, MOST_LISTS_PER_WARP),
            first_list: lists.start,
            end_list: lists.end,
            parity,
            ..window
        };
        let slices = slices(level.lists(), 1, work, most_work);

        if depth + 1 == join.levels.len() {
            let matrices = Matrices { endings: placed.endings, lines: join.lines };
            for (lists, work) in slices {
                let window = slice(lists, self.parity);
                self.ready.push_back((
                    Launch::Finish { colour: join.colour, nodes: count, window, matrices },
                    work,
                ));
            }
            return;
        }
        self.window += 1;
        let room = self.room(&taken);
        for (lists, work) in slices {
            self.ready.push_back((
                Launch::Grow { nodes: count, window: slice(lists, self.parity), room },
                work,
            ));
            self.parity ^= 1;
        }
        let children = Waiting {
            depth: depth + 1,
            nodes: tree.children(depth + 1, nodes.clone()),
            first_parent: nodes.start,
            part: 0..WHOLE_PART,
            share: taken.share,
        };
        self.bookmarks.push_back(Bookmark {
            window: self.window,
            position: self.position.clone(),
            taken,
        });
        self.position.waiting.push(children);
    }

    /// The first of the `waiting` nodes that has room for its queens, and as many after it as should fit in their
    /// region and in `most_work`. It gives their work too.
    fn choose_window(&self, waiting: &Waiting, most_work: f64) -> (Range<usize>, f64) {
        let join = self.join();
        let level = &join.levels[waiting.depth];
        let nodes = &self.job.trees[join.colour].nodes[waiting.depth];
        let is_leaf = waiting.depth + 1 == join.levels.len();
        let is_roomy = |number: &usize| nodes[*number].central_moment >= join.least_central_moment;
        let room_per_node =
            self.margins[join.colour][waiting.depth] * level.room(waiting.share, self.limits);

        let start = waiting.nodes.clone().find(is_roomy).unwrap_or(waiting.nodes.end);
        let mut window = start..start;
        let (mut work, mut placements) = (0.0, 0.0);
        for number in (start..waiting.nodes.end.min(start + MOST_NODES)).filter(is_roomy) {
            let more_work = work + level.work(&nodes[number], waiting.share);
            placements += room_per_node;
            // The spans of the nodes that are passed over take room too.
            let spans = (number + 1 - start) as f64 * f64::from(level.lists());
            let fits = is_leaf || spans + placements + 4.0 <= level.region.len() as f64;
            if !window.is_empty() && (!fits || more_work > most_work) {
                break;
            }
            window.end = number + 1;
            work = more_work;
        }
        (window, work)
    }

    /// Where the lists of the latest window go. Its spans fit its region, as it was chosen so.
    fn room(&self, taken: &Waiting) -> Room {
        let join = self.join();
        let level = &join.levels[taken.depth];
        let lists = taken.nodes.len() as u32 * level.lists();
        let stripes = level.region.start + lists.next_multiple_of(4);
        assert!(stripes <= level.region.end);
        let stripe_count = if lists >= LISTS_FOR_STRIPES { STRIPES } else { 1 };
        let feeds_leaves = taken.depth + 2 == join.levels.len();
        Room {
            number: self.window,
            spans: level.region.start,
            lists: level.lists(),
            stripes,
            stripe_length: ((level.region.end - stripes) / stripe_count).min(LONGEST_STRIPE) / 4
                * 4,
            stripe_mask: stripe_count - 1,
            counters: self.window % 2,
            guess: (level.guess * f64::from(u32::MAX)) as u32,
            spare: self.limits.list_spare,
            part_start: taken.part.start,
            part_end: taken.part.end,
            // The shares of all the parts that a leaf is made from add up to 1.
            longest_list: if feeds_leaves {
                (f64::from(join.longest_list) * taken.share) as u32
            } else {
                u32::MAX
            },
        }
    }
}

/// Cuts `0..items`, which is so much `work`, at multiples of `grain` into slices of about `most_work` at most.
/// It gives each with its work.
fn slices(
    items: u32,
    grain: u32,
    work: f64,
    most_work: f64,
) -> impl Iterator<Item = (Range<u32>, f64)> {
    let count = ((work / most_work).ceil() as u32).clamp(1, items);
    let step = items.div_ceil(count).next_multiple_of(grain);
    (0..items).step_by(step as usize).map(move |start| {
        let slice = start..items.min(start + step);
        let share = f64::from(slice.end - slice.start) / f64::from(items);
        (slice, share * work)
    })
}
