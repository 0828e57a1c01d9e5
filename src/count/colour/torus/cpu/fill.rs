//! Fills in one colour's counts for a cut range, by running the core join on each shape.

use std::iter::once;

use super::context::Context;
use super::counts::Counts;
use crate::count::Halt;
use crate::count::colour::join::{PackedPass, Stream};
use crate::count::colour::torus::schedule::{CutRange, Shape, Shapes};
use crate::simd::{Backend, vectorised};

/// The shapes of one colour, with their passes laid out in vectors.
pub(super) struct PackedShapes<'a> {
    shapes: &'a Shapes,
    /// The packed passes of each shape.
    passes: Vec<Vec<PackedPass<'a>>>,
}

impl<'a> PackedShapes<'a> {
    pub(super) fn new<B: Backend>(shapes: &'a Shapes) -> Self {
        let pack = |shape: &'a Shape| shape.passes.iter().map(PackedPass::new::<B>).collect();
        Self { shapes, passes: shapes.shapes.iter().map(pack).collect() }
    }

    /// Replaces `counts` with the counts of every shape on the columns of `range`.
    pub(super) fn count<B: Backend>(
        &self,
        backend: B,
        context: &mut Context<'_>,
        range: &CutRange,
        counts: &mut Counts,
    ) -> Result<(), Halt> {
        counts.reset::<B>(self.shapes.slots, range, context.limits.low_bits);
        let largest_weight =
            range.entries.iter().map(|entry| entry.weight.into()).fold(1, u32::max);
        let mut filler = Filler { range, largest_weight, counts };
        for (shape, passes) in self.shapes.shapes.iter().zip(&self.passes) {
            context
                .run_if_sampled(|context| filler.count_shape(backend, context, shape, passes))?;
        }
        Ok(())
    }
}

/// The state that the joins of one cut range share.
struct Filler<'a> {
    range: &'a CutRange,
    /// The largest factor by which a count is multiplied.
    largest_weight: u32,
    counts: &'a mut Counts,
}

impl Filler<'_> {
    /// Fills in the counts of `shape`, whose passes are `packed`.
    fn count_shape<B: Backend>(
        &mut self,
        backend: B,
        context: &mut Context<'_>,
        shape: &Shape,
        packed: &[PackedPass<'_>],
    ) -> Result<(), Halt> {
        let &CutRange { ref lattice, first_column, even_columns, least_row_moment, .. } =
            self.range;
        // Only the passes that meet the moment bound can have any placements.
        let mut feasible = Vec::new();
        for (pass, packed) in shape.passes.iter().zip(packed) {
            if pass.central_moment >= least_row_moment {
                feasible.push(packed);
            } else {
                self.counts.clear(&packed.blocks);
            }
        }
        let stream =
            Stream { n: context.n, lattice, first_column, passes: &[], stop: context.stop };
        let Some(largest) = feasible.iter().map(|pass| stream.matrix_bytes::<B>(pass)).max() else {
            return Ok(());
        };
        let placements = context.join.index(backend, context.lattices, shape.rows, even_columns);
        for passes in feasible.chunks((context.limits.matrix_bytes / largest).max(1)) {
            self.count_stream(backend, context, Stream { passes, ..stream }, placements)?;
        }
        Ok(())
    }

    /// Joins the indexed group, which has `placements` placements, with `stream`, and stores the counts.
    ///
    /// Nearly always, the counts are small and are written by vector code. Otherwise they are added
    /// by scalar code, and a part of the group whose counts have saturated is joined again in halves.
    fn count_stream<B: Backend>(
        &mut self,
        backend: B,
        context: &mut Context<'_>,
        stream: Stream<'_>,
        placements: usize,
    ) -> Result<(), Halt> {
        let blocks = || stream.passes.iter().flat_map(|pass| &pass.blocks);
        let copies = blocks().map(|block| block.copies as u32).fold(1, u32::max);
        let mut parts = Vec::from_iter(once(0..placements));
        while let Some(part) = parts.pop() {
            let matrices = context.join.count(backend, stream, part.clone())?;
            let largest =
                matrices.clone().map(|matrix| largest_count(backend, matrix)).fold(0, u16::max);
            let is_saturated = largest >= context.limits.saturated;
            if part.len() == placements {
                let bound = u32::from(largest) * copies * self.largest_weight;
                if !is_saturated && bound >> context.limits.low_bits == 0 {
                    for (block, matrix) in blocks().zip(matrices) {
                        self.counts.write(backend, block, matrix);
                    }
                    return Ok(());
                }
                self.counts.clear(blocks());
            }
            if is_saturated && part.len() > 1 {
                let middle = part.start.midpoint(part.end);
                parts.extend([part.start..middle, middle..part.end]);
            } else if largest == u16::MAX {
                return Err(Halt::Fault("one placement has too many completions"));
            } else {
                for (block, matrix) in blocks().zip(matrices) {
                    self.counts.add::<B>(block, matrix)?;
                }
            }
        }
        Ok(())
    }
}

/// Returns the largest count in `matrix`.
fn largest_count<B: Backend>(backend: B, matrix: &[u16]) -> u16 {
    vectorised!(backend, matrix.iter().copied().fold(0, u16::max))
}
