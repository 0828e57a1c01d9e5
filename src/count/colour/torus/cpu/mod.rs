//! The executor that carries out a schedule on the CPU's vector kernels.

mod context;
mod counts;
mod fill;
mod multiply;
mod star_cost;
#[cfg(test)]
mod tests;

use self::context::Context;
pub(in crate::count::colour) use self::context::Sample;
use self::counts::Counts;
pub(in crate::count::colour) use self::counts::Strip;
use self::fill::PackedShapes;
use self::multiply::{Product, multiply};
use self::star_cost::star_cost;
use super::Executor;
use super::schedule::{Slab, SlabSize, Step};
use crate::count::colour::join::Join;
use crate::count::colour::lattice::{Lattices, MOST_GAP};
use crate::count::colour::limits::Limits;
use crate::count::colour::tile::Tile;
use crate::count::{Halt, Stop};
use crate::simd::{Backend, InstructionSet, Kernel};

/// Computes the sums of tiles on one thread. Its buffers are reused from one tile to the next.
pub(in crate::count::colour) struct Solver<'a> {
    instruction_set: InstructionSet,
    limits: Limits,
    lattices: &'a Lattices,
    join: Join,
    /// The heavy colour's counts, and then the light colour's.
    counts: [Counts; 2],
    /// While this is set, only a sample of the work is run and timed, so the sums are meaningless.
    pub sample: Option<Sample>,
}

impl<'a> Solver<'a> {
    pub fn new(instruction_set: InstructionSet, limits: Limits, lattices: &'a Lattices) -> Self {
        Self {
            instruction_set,
            limits,
            lattices,
            join: Join::new(limits),
            counts: Default::default(),
            sample: None,
        }
    }

    /// Returns the approximate size in bytes of the buffers and lattices that have been made so far.
    pub fn footprint(&self) -> usize {
        self.join.footprint()
            + self.lattices.footprint()
            + self.counts.iter().map(Counts::footprint).sum::<usize>()
    }

    /// Returns the sum of weight × ways over the cells of `tile` and their shifts. If there is a
    /// `product`, it replaces the dot product of the two colours' counts over U.
    pub fn sum(
        &mut self,
        tile: &Tile,
        product: Option<Product<'_>>,
        stop: &Stop,
    ) -> Result<u128, Halt> {
        self.instruction_set.dispatch(Solve { solver: self, tile, product, stop })
    }
}

/// A call of [`Solver::sum`], as a kernel that can be dispatched to a back end.
struct Solve<'a, 'plan> {
    solver: &'a mut Solver<'plan>,
    tile: &'a Tile,
    product: Option<Product<'a>>,
    stop: &'a Stop,
}

impl Kernel for Solve<'_, '_> {
    type Output = Result<u128, Halt>;

    fn run<B: Backend>(self, backend: B) -> Self::Output {
        let Self { solver, tile, product, stop } = self;
        super::sum(tile, solver.lattices, &mut VectorExecutor { backend, solver, product }, stop)
    }
}

/// A solver, together with the back end that it runs on.
struct VectorExecutor<'a, 'plan, B> {
    backend: B,
    solver: &'a mut Solver<'plan>,
    product: Option<Product<'a>>,
}

impl<B: Backend> Executor for VectorExecutor<'_, '_, B> {
    fn star_cost(&self) -> Option<fn(usize) -> f32> {
        Some(|sets| star_cost(sets, B::LANES128))
    }

    fn slab_size(&self, tile: &Tile) -> SlabSize {
        // About half of the arc's rows are heavy, and each of those starts a new shape.
        let shapes = tile.shifts.as_ref().map_or(1, |shifts| shifts.arc.len().div_ceil(2));
        let bytes_per_set = size_of::<u16>() * shapes * tile.y.len() * tile.u.len();
        SlabSize { usual: self.solver.limits.slab_bytes / bytes_per_set, most: usize::MAX }
    }

    fn widest_gap(&self, tile: &Tile, slots: usize, _queens: u32) -> u32 {
        let strip_bytes = size_of::<u16>() * tile.u.len().next_multiple_of(B::U16S);
        let liftings = self.solver.limits.count_bytes / (strip_bytes * slots.max(1));
        liftings.saturating_sub(1).min(MOST_GAP) as u32
    }

    fn execute(&mut self, slab: &Slab<'_>, stop: &Stop) -> Result<u128, Halt> {
        let &mut Self { backend, product, .. } = self;
        let Solver { limits, lattices, join, counts, sample, .. } = self.solver;
        let context =
            &mut Context { n: slab.tile.n, limits: *limits, lattices, stop, join, sample };
        let shapes = slab.shapes.each_ref().map(PackedShapes::new::<B>);
        let mut total = 0;
        for step in &slab.steps {
            match *step {
                Step::Join(colour, ref range) => {
                    shapes[colour].count(backend, context, range, &mut counts[colour])?;
                }
                Step::Multiply(ref cut) => context.run_if_sampled(|_| {
                    total += multiply(backend, slab, counts, cut, product);
                    Ok(())
                })?,
            }
        }
        Ok(total)
    }
}
