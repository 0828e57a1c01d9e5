//! A slab, as a device needs it. It owns all that it has, so the driver's thread can keep it after its caller
//! has gone.

use super::abi::{MOST_FREE_COLUMNS, MOST_WEIGHTS, Product, SQUARES, Term};
use super::levels::{Level, levels};
use super::limits::Limits;
use super::plan_words::PlanWords;
use super::tree::{LeafSize, Place, Tree};
use crate::base::GpuProblem;
use crate::count::colour::lattice::{Lattice, Lattices};
use crate::count::colour::lines::members;
use crate::count::colour::torus::schedule::{Slab, Step, Stretch};

/// Terms are listed in squares of so many sets X and Y. Eight counts are one sector of memory.
const TERM_SQUARE: usize = 8;

/// One slab.
pub(super) struct Job {
    /// The board's size and the heavy colour's queens. Jobs that agree on those go at about the same pace.
    pub(super) class: [u32; 2],
    pub(super) plan: PlanWords,
    /// Of each colour.
    pub(super) trees: [Tree; 2],
    pub(super) tasks: Vec<Task>,
}

/// One step of a slab.
pub(super) enum Task {
    Join(Join),
    /// It has all the sets U, and no parity yet.
    Multiply(Product),
}

/// The counting of one colour for one stretch.
pub(super) struct Join {
    pub(super) colour: usize,
    /// One for each depth of that colour's tree.
    pub(super) levels: Vec<Level>,
    /// A node with less central_moment is passed over.
    pub(super) least_central_moment: u32,
    /// The lines of a matrix, with the waste line.
    pub(super) lines: u32,
    /// The counts of all the matrices.
    pub(super) counts: u32,
    /// No count can pass its limit if the lists that the leaves are made from are no longer than this.
    pub(super) longest_list: u32,
}

impl Job {
    /// The job of `slab`, in which each colour has at least three streamed queens. It checks each limit
    /// of the kernels that the slab could pass.
    pub(super) fn new(
        slab: &Slab<'_>,
        lattices: &Lattices,
        limits: &Limits,
    ) -> Result<Self, GpuProblem> {
        let tile = slab.tile;
        let mut plan = PlanWords::default();
        let mut tree = |colour: usize| {
            let most = LeafSize {
                rows: limits.leaf_rows.min(SQUARES / most_free_columns(slab, colour)),
                lanes: limits.leaf_lanes,
            };
            Tree::new(&slab.shapes[colour], most, &mut plan)
        };
        let (heavy_tree, heavy_places) = tree(0);
        let (light_tree, light_places) = tree(1);
        let terms = terms(slab, [&heavy_places, &light_places]);
        let product = Product {
            terms: plan.add_structs(&terms),
            term_count: terms.len() as u32,
            end_set: tile.u.len() as u32,
            ..Product::default()
        };
        let mut job = Self {
            class: [tile.n, tile.heavy()],
            plan,
            trees: [heavy_tree, light_tree],
            tasks: Vec::new(),
        };
        if terms.is_empty() {
            return Ok(job);
        }

        // For each colour's latest join, where its entries are in the plan, and its matrices' lines.
        let mut latest = [(0, 0); 2];
        let mut weights = [1, terms.iter().map(|term| term.weight).fold(1, u32::max), 1];
        for step in &slab.steps {
            let task = match *step {
                Step::Join(colour, ref stretch) => {
                    let join = job.join(slab, colour, stretch, lattices, limits)?;
                    let entries = stretch.entries.iter().map(|entry| match colour {
                        0 => u32::from(entry.line) | u32::from(entry.weight) << 16,
                        _ => entry.line.into(),
                    });
                    latest[colour] = (job.plan.add(entries), join.lines);
                    weights[0] = stretch
                        .entries
                        .iter()
                        .map(|entry| entry.weight.into())
                        .fold(weights[0], u32::max);
                    Task::Join(join)
                }
                Step::Multiply(ref cut) => {
                    let [heavy_entries, light_entries] = [0, 1].map(|colour| {
                        latest[colour].0 + cut.liftings[colour] as u32 * product.end_set
                    });
                    let [(_, heavy_lines), (_, light_lines)] = latest;
                    let weight = tile.v[cut.v].weight;
                    weights[2] = weights[2].max(weight);
                    Task::Multiply(Product {
                        heavy_entries,
                        light_entries,
                        heavy_lines,
                        light_lines,
                        weight,
                        ..product
                    })
                }
            };
            job.tasks.push(task);
        }
        if weights.into_iter().zip(MOST_WEIGHTS).any(|(weight, most)| weight > most) {
            return Err(GpuProblem::Unusable("a cell has too much weight".to_owned()));
        }
        u32::try_from(job.plan.0.len()).map_err(|_| GpuProblem::NoRoom)?;
        Ok(job)
    }

    fn join(
        &mut self,
        slab: &Slab<'_>,
        colour: usize,
        stretch: &Stretch,
        lattices: &Lattices,
        limits: &Limits,
    ) -> Result<Join, GpuProblem> {
        let lattice = &stretch.lattice;
        let lines = lattice.lines + 1;
        let counts = lines * slab.shapes[colour].slots;
        if counts > limits.counts as usize || free_columns(lattice) > MOST_FREE_COLUMNS {
            return Err(GpuProblem::NoRoom);
        }
        let indexed = lattices.full(stretch.even_columns.count_ones());
        let indexed_columns = self.plan.add(members(stretch.even_columns));
        let streamed_columns =
            self.plan.add((0..lattice.columns).map(|at| stretch.first_column + 2 * at));
        let both = [(indexed, indexed_columns), (lattice, streamed_columns)];
        let queens = slab.tile.streamed_queens()[colour];
        Ok(Join {
            colour,
            levels: levels(slab.tile.n, both, &self.trees[colour], limits)?,
            least_central_moment: stretch.least_row_moment,
            lines: lines as u32,
            counts: counts as u32,
            longest_list: limits.largest_count / (queens * (queens - 1) * (queens - 2)),
        })
    }

    /// The lattices that it goes through, with repeats.
    pub(super) fn lattices(&self) -> impl Iterator<Item = &Lattice> + Clone {
        let levels = self.tasks.iter().flat_map(|task| match task {
            Task::Join(join) => &join.levels[..],
            Task::Multiply(_) => &[],
        });
        levels.filter(|level| level.size == 1).map(|level| &*level.lattice)
    }
}

/// The most columns that a set of cores of `lattice` leaves free.
fn free_columns(lattice: &Lattice) -> u32 {
    lattice.columns - lattice.depth() as u32
}

/// The most of those in any join of one `colour`.
fn most_free_columns(slab: &Slab<'_>, colour: usize) -> u32 {
    let free = slab.steps.iter().map(|step| match step {
        Step::Join(own, stretch) if *own == colour => free_columns(&stretch.lattice),
        _ => 0,
    });
    free.fold(2, u32::max)
}

/// A term for each X, Y and turn of the rows, where each colour's slots have these `places`. Neighbouring terms
/// have neighbouring lanes in both colours, as far as can be.
fn terms(slab: &Slab<'_>, places: [&[Place]; 2]) -> Vec<Term> {
    let sides = |sets: usize| {
        (0..sets).step_by(TERM_SQUARE).map(move |first| first..sets.min(first + TERM_SQUARE))
    };
    let shifts = if slab.tile.shifts.is_some() { slab.tile.n } else { 1 };
    let mut terms = Vec::new();
    let mut units = Vec::new();
    for x_side in sides(slab.x.len()) {
        for y_side in sides(slab.tile.y.len()) {
            units.clear();
            for y in y_side {
                units.extend(
                    x_side
                        .clone()
                        .map(|x| (slab.shifts_of(x, y), slab.slots_of(x, y), slab.weight_of(x, y))),
                );
            }
            for turn in 0..shifts {
                for (_, slots, weight) in
                    units.iter().filter(|(counted, ..)| counted.contains(&turn))
                {
                    let [heavy, light] =
                        [0, 1].map(|colour| places[colour][slots[colour][turn as usize] as usize]);
                    terms.push(Term {
                        heavy_slot: heavy.first_slot,
                        light_slot: light.first_slot,
                        lanes: u32::from_le_bytes([
                            heavy.lanes,
                            heavy.lane,
                            light.lanes,
                            light.lane,
                        ]),
                        weight: *weight,
                    });
                }
            }
        }
    }
    terms
}
