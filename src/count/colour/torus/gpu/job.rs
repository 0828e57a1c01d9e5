//! A slab, encoded for a device.
//!
//! A job owns all of its data, so the driver thread can keep it after the caller has stopped
//! waiting.

use super::abi::{
    MAX_FREE_COLUMNS, MAX_ROWS_WEIGHT, MAX_SQUARES, MAX_U_WEIGHT, MAX_V_WEIGHT, Product, Term,
};
use super::job_words::JobWords;
use super::levels::{Level, levels};
use super::limits::Limits;
use super::tree::{LeafSize, SlotLocation, Tree};
use crate::base::GpuProblem;
use crate::count::colour::lattice::{Lattice, Lattices};
use crate::count::colour::lines::members;
use crate::count::colour::torus::schedule::{CutRange, Slab, Step};

/// Terms are listed in blocks of this many sets X by this many sets Y. Eight counts fill one
/// 32-byte sector of memory.
const TERM_BLOCK: usize = 8;

/// Everything that a device needs in order to compute one slab.
pub(super) struct Job {
    /// The size of the board and the number of heavy queens. A device runs jobs of one class at
    /// about the same speed.
    pub(super) class: [u32; 2],
    /// The contents of the job buffer.
    pub(super) words: JobWords,
    /// The tree of rows of each colour.
    pub(super) trees: [Tree; 2],
    pub(super) tasks: Vec<Task>,
}

/// One step of a slab.
pub(super) enum Task {
    Join(Join),
    /// The products of one column cut, over all the sets U. The walk splits them into launches, and
    /// fills in `overflow_index`.
    Multiply(Product),
}

/// The join that counts one colour for one range of column cuts.
pub(super) struct Join {
    pub(super) colour: usize,
    /// One level for each depth of the colour's tree.
    pub(super) levels: Vec<Level>,
    /// A node with a smaller central moment has no room for the queens, and is skipped.
    pub(super) least_central_moment: u32,
    /// The number of lines in a matrix: one for each column set, and an extra one that is never
    /// read.
    pub(super) lines: u32,
    /// The number of counts in all the leaves' matrices together.
    pub(super) counts: u32,
    /// No count can exceed its limit if the leaves' parent lists are at most this long.
    pub(super) max_list_length: u32,
}

/// Where `multiply` finds the counts of a colour's latest join.
#[derive(Clone, Copy, Default)]
struct JoinedCounts {
    /// The offset in the job buffer of the join's entries: one for each lifting and each set U.
    entries: u32,
    /// The number of lines in a matrix.
    lines: u32,
}

impl Job {
    /// Encodes `slab`, in which each colour has at least three streamed queens. Returns an error if
    /// the slab exceeds one of the kernels' limits.
    pub(super) fn new(
        slab: &Slab<'_>,
        lattices: &Lattices,
        limits: &Limits,
    ) -> Result<Self, GpuProblem> {
        let tile = slab.tile;
        let mut words = JobWords::default();
        let mut tree = |colour: usize| {
            let leaf_size = LeafSize {
                rows: limits.leaf_rows.min(MAX_SQUARES / max_free_columns(slab, colour)),
                lanes: limits.leaf_lanes,
            };
            Tree::new(&slab.shapes[colour], leaf_size, &mut words)
        };
        let (heavy_tree, heavy_locations) = tree(0);
        let (light_tree, light_locations) = tree(1);
        let terms = terms(slab, [&heavy_locations, &light_locations]);
        let product = Product {
            terms: words.add_structs(&terms),
            term_count: terms.len() as u32,
            end_set: tile.u.len() as u32,
            ..Product::default()
        };
        let mut job = Self {
            class: [tile.n, tile.heavy()],
            words,
            trees: [heavy_tree, light_tree],
            tasks: Vec::new(),
        };
        if terms.is_empty() {
            return Ok(job);
        }

        let mut latest = [JoinedCounts::default(); 2];
        let mut weight_too_large = terms.iter().any(|term| term.weight > MAX_ROWS_WEIGHT);
        for step in &slab.steps {
            let task = match *step {
                Step::Join(colour, ref cut_range) => {
                    let join = job.join(slab, colour, cut_range, lattices, limits)?;
                    let entries = cut_range.entries.iter().map(|entry| match colour {
                        0 => u32::from(entry.line) | u32::from(entry.weight) << 16,
                        _ => entry.line.into(),
                    });
                    latest[colour] =
                        JoinedCounts { entries: job.words.add(entries), lines: join.lines };
                    weight_too_large |= cut_range
                        .entries
                        .iter()
                        .any(|entry| u32::from(entry.weight) > MAX_U_WEIGHT);
                    Task::Join(join)
                }
                Step::Multiply(ref cut) => {
                    let [heavy, light] = latest;
                    let weight = tile.v[cut.v].weight;
                    weight_too_large |= weight > MAX_V_WEIGHT;
                    Task::Multiply(Product {
                        heavy_entries: heavy.entries + cut.liftings[0] as u32 * product.end_set,
                        light_entries: light.entries + cut.liftings[1] as u32 * product.end_set,
                        heavy_lines: heavy.lines,
                        light_lines: light.lines,
                        weight,
                        ..product
                    })
                }
            };
            job.tasks.push(task);
        }
        if weight_too_large {
            return Err(GpuProblem::Unusable("the weight of a cell is too large".to_owned()));
        }
        u32::try_from(job.words.0.len()).map_err(|_| GpuProblem::NoRoom)?;
        Ok(job)
    }

    /// Prepares the join of `colour`, and appends its columns to the job buffer.
    fn join(
        &mut self,
        slab: &Slab<'_>,
        colour: usize,
        cut_range: &CutRange,
        lattices: &Lattices,
        limits: &Limits,
    ) -> Result<Join, GpuProblem> {
        let lattice = &cut_range.lattice;
        let lines = lattice.lines + 1;
        let counts = lines * slab.shapes[colour].slots;
        if counts > limits.counts as usize || free_columns(lattice) > MAX_FREE_COLUMNS {
            return Err(GpuProblem::NoRoom);
        }
        let indexed = lattices.full(cut_range.even_columns.count_ones());
        let indexed_columns = self.words.add(members(cut_range.even_columns));
        let streamed_columns =
            self.words.add((0..lattice.columns).map(|at| cut_range.first_column + 2 * at));
        let both = [(indexed, indexed_columns), (lattice, streamed_columns)];
        let queens = slab.tile.streamed_queens()[colour];
        Ok(Join {
            colour,
            levels: levels(slab.tile.n, both, &self.trees[colour], limits)?,
            least_central_moment: cut_range.least_row_moment,
            lines: lines as u32,
            counts: counts as u32,
            max_list_length: limits.max_count / (queens * (queens - 1) * (queens - 2)),
        })
    }

    /// Returns the lattices that the job's joins use, with repeats.
    pub(super) fn lattices(&self) -> impl Iterator<Item = &Lattice> + Clone {
        let levels = self.tasks.iter().flat_map(|task| match task {
            Task::Join(join) => &join.levels[..],
            Task::Multiply(_) => &[],
        });
        // Each lattice of a join has exactly one level of size 1.
        levels.filter(|level| level.size == 1).map(|level| &*level.lattice)
    }
}

/// Returns the maximum number of columns of `lattice` that a list of cores leaves free.
fn free_columns(lattice: &Lattice) -> u32 {
    lattice.columns - lattice.depth() as u32
}

/// Returns the largest [`free_columns`] of any join of `colour` in `slab`.
fn max_free_columns(slab: &Slab<'_>, colour: usize) -> u32 {
    let free = slab.steps.iter().map(|step| match step {
        Step::Join(joined, cut_range) if *joined == colour => free_columns(&cut_range.lattice),
        _ => 0,
    });
    free.fold(2, u32::max)
}

/// Returns a term for each X, Y and shift of the rows. `locations` has the location of each slot of
/// each colour. As far as possible, adjacent terms have adjacent lanes in both colours, so that the
/// loads of adjacent threads coalesce.
fn terms(slab: &Slab<'_>, locations: [&[SlotLocation]; 2]) -> Vec<Term> {
    let blocks = |sets: usize| {
        (0..sets).step_by(TERM_BLOCK).map(move |first| first..sets.min(first + TERM_BLOCK))
    };
    let shifts = if slab.tile.shifts.is_some() { slab.tile.n } else { 1 };
    let mut terms = Vec::new();
    let mut row_pairs = Vec::new();
    for x_block in blocks(slab.x.len()) {
        for y_block in blocks(slab.tile.y.len()) {
            row_pairs.clear();
            for y in y_block {
                for x in x_block.clone() {
                    row_pairs.push((
                        slab.shifts_of(x, y),
                        slab.slots_of(x, y),
                        slab.weight_of(x, y),
                    ));
                }
            }
            for shift in 0..shifts {
                for (counted_shifts, slots, weight) in &row_pairs {
                    if !counted_shifts.contains(&shift) {
                        continue;
                    }
                    let heavy = locations[0][slots[0][shift as usize] as usize];
                    let light = locations[1][slots[1][shift as usize] as usize];
                    let lanes = [heavy.lanes, heavy.lane, light.lanes, light.lane];
                    terms.push(Term {
                        heavy_slot: heavy.first_slot,
                        light_slot: light.first_slot,
                        lanes: u32::from_le_bytes(lanes),
                        weight: *weight,
                    });
                }
            }
        }
    }
    terms
}
