//! Filling one colour's counts for a stretch, by the core join.

use std::iter::once;

use super::context::Context;
use super::counts::{Counts, Source};
use crate::count::Halt;
use crate::count::colour::join::{Join, PackedPass, Stream};
use crate::count::colour::torus::schedule::{Shape, Shapes, Stretch};
use crate::simd::{Backend, vectorised};

/// The shapes of one colour, with their passes laid out in vectors.
pub(super) struct PackedShapes<'a> {
    shapes: &'a Shapes,
    /// Those of each shape.
    passes: Vec<Vec<PackedPass<'a>>>,
}

impl<'a> PackedShapes<'a> {
    pub(super) fn new<B: Backend>(shapes: &'a Shapes) -> Self {
        let pack = |shape: &'a Shape| shape.passes.iter().map(PackedPass::new::<B>).collect();
        Self { shapes, passes: shapes.shapes.iter().map(pack).collect() }
    }

    /// Makes `counts` those of every shape, with the columns of `stretch`.
    pub(super) fn count<B: Backend>(
        &self,
        backend: B,
        context: &mut Context<'_>,
        stretch: &Stretch,
        counts: &mut Counts,
    ) -> Result<(), Halt> {
        let width = stretch.column_sets.next_multiple_of(B::U16S);
        let mut sources = Vec::new();
        for entries in stretch.entries.chunks(stretch.column_sets) {
            sources.extend(entries.iter().map(|entry| Source {
                line: entry.line.into(),
                weights: u32::from(entry.weight) << 16 | u32::from(entry.weight),
            }));
            sources.resize(sources.len().next_multiple_of(width), Source { line: 0, weights: 0 });
        }
        counts.reset(self.shapes.slots, sources, width, context.limits.short_bits);

        let weight = stretch.entries.iter().map(|entry| entry.weight.into()).fold(1, u32::max);
        let mut filling = Filling { stretch, weight, counts };
        for (shape, passes) in self.shapes.shapes.iter().zip(&self.passes) {
            context.unless_passed_over(|context| filling.add(backend, context, shape, passes))?;
        }
        Ok(())
    }
}

/// What the joins of one stretch share.
struct Filling<'a> {
    stretch: &'a Stretch,
    /// The greatest weight of a count.
    weight: u32,
    counts: &'a mut Counts,
}

impl Filling<'_> {
    /// Counts one `shape`, whose passes are `packed`.
    fn add<B: Backend>(
        &mut self,
        backend: B,
        context: &mut Context<'_>,
        shape: &Shape,
        packed: &[PackedPass<'_>],
    ) -> Result<(), Halt> {
        let &Stretch { ref lattice, first_column, even_columns, least_row_moment, .. } =
            self.stretch;
        let mut roomy = Vec::new();
        for (pass, packed) in shape.passes.iter().zip(packed) {
            if pass.central_moment >= least_row_moment {
                roomy.push(packed);
            } else {
                packed.blocks.iter().for_each(|block| self.counts.clear(block));
            }
        }
        let stream =
            Stream { n: context.n, lattice, first_column, passes: &[], stop: context.stop };
        let Some(largest) = roomy.iter().map(|pass| stream.matrix_bytes::<B>(pass)).max() else {
            return Ok(());
        };
        let placements = context.join.index(backend, context.lattices, shape.rows, even_columns);
        for passes in roomy.chunks((context.limits.matrix_bytes / largest).max(1)) {
            let blocks = || passes.iter().flat_map(|pass| &pass.blocks);
            let stream = Stream { passes, ..stream };
            let mut parts = Vec::from_iter(once(0..placements));
            while let Some(part) = parts.pop() {
                let matrices = Join::fill(context.join, backend, stream, part.clone())?;
                let most =
                    matrices.clone().map(|matrix| greatest(backend, matrix)).fold(0, u16::max);
                let copies = blocks().map(|block| block.copies as u32).fold(1, u32::max);
                let may_spill =
                    (u32::from(most) * copies * self.weight) >> context.limits.short_bits != 0;
                let is_saturated = most >= context.limits.saturated;
                if part.len() == placements {
                    if !may_spill && !is_saturated {
                        blocks()
                            .zip(matrices)
                            .for_each(|(block, matrix)| self.counts.write(backend, block, matrix));
                        continue;
                    }
                    blocks().for_each(|block| self.counts.clear(block));
                }
                if is_saturated && part.len() > 1 {
                    let middle = part.start.midpoint(part.end);
                    parts.extend([part.start..middle, middle..part.end]);
                } else if most == u16::MAX {
                    return Err(Halt::Fault("one placement has too many completions"));
                } else {
                    blocks()
                        .zip(matrices)
                        .try_for_each(|(block, matrix)| self.counts.add::<B>(block, matrix))?;
                }
            }
        }
        Ok(())
    }
}

fn greatest<B: Backend>(backend: B, matrix: &[u16]) -> u16 {
    vectorised!(backend, matrix.iter().copied().fold(0, u16::max))
}
