//! Carrying out a schedule on the CPU's vector kernels.

mod context;
mod counts;
mod multiply;
mod star_cost;
mod stretch;
#[cfg(test)]
mod tests;

pub(in crate::count::colour) use self::context::Sample;
use self::context::{Context, Product};
use self::counts::Counts;
pub(in crate::count::colour) use self::counts::Strip;
use self::multiply::multiply;
use self::star_cost::star_cost;
use self::stretch::PackedShapes;
use super::Executor;
use super::schedule::{Slab, SlabSize, Step};
use crate::count::colour::join::Join;
use crate::count::colour::lattice::{Lattices, MOST_GAP};
use crate::count::colour::limits::Limits;
use crate::count::colour::tile::Tile;
use crate::count::{Halt, Stop};
use crate::simd::{Backend, InstructionSet, Kernel};

/// The buffers for a tile, kept from one to the next.
pub(in crate::count::colour) struct Solver<'a> {
    path: InstructionSet,
    limits: Limits,
    lattices: &'a Lattices,
    join: Join,
    /// Of the heavy colour, and of the light one.
    counts: [Counts; 2],
    /// With one, only a share of the work is done, and sums mean nothing.
    pub(in crate::count::colour) sample: Option<Sample>,
}

impl<'a> Solver<'a> {
    pub(in crate::count::colour) fn new(
        path: InstructionSet,
        limits: Limits,
        lattices: &'a Lattices,
    ) -> Self {
        Self {
            path,
            limits,
            lattices,
            join: Join::new(limits),
            counts: Default::default(),
            sample: None,
        }
    }

    /// Roughly the bytes that it has had to find room for so far.
    pub(in crate::count::colour) fn footprint(&self) -> usize {
        self.join.footprint()
            + self.lattices.footprint()
            + self.counts.iter().map(Counts::footprint).sum::<usize>()
    }

    /// The sum over the cells of `tile` and their shifts of weight × ways, or else of weight × `product`.
    pub(in crate::count::colour) fn sum(
        &mut self,
        tile: &Tile,
        product: Option<Product<'_>>,
        stop: &Stop,
    ) -> Result<u128, Halt> {
        self.path.dispatch(Solve { solver: self, tile, product, stop })
    }
}

/// A call of [`Solver::sum`], before its vector path is known to the compiler.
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

/// A solver on one vector path.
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
        let (backend, product) = (self.backend, self.product);
        let Solver { limits, lattices, join, counts, sample, .. } = self.solver;
        let context =
            &mut Context { n: slab.tile.n, limits: *limits, lattices, stop, join, sample };
        let shapes = slab.shapes.each_ref().map(PackedShapes::new::<B>);
        let mut total = 0;
        for step in &slab.steps {
            match *step {
                Step::Join(colour, ref stretch) => {
                    shapes[colour].count(backend, context, stretch, &mut counts[colour])?;
                }
                Step::Multiply(ref cut) => context.unless_passed_over(|_| {
                    total += multiply(backend, slab, counts, cut, product);
                    Ok(())
                })?,
            }
        }
        Ok(total)
    }
}
