//! Counting one colour for a *stretch*: the column cuts between two of its even columns. They share
//! their indexed groups, so one join serves all of them.

use std::iter::once;
use std::ops::Range;

use super::context::Context;
use super::counts::{Counts, Source, Strip};
use super::shapes::{Shape, Shapes};
use crate::count::Halt;
use crate::count::colour::join::{Join, MOST_GAP, Pass, Stream};
use crate::count::colour::lines::{lifted, packed, turned};
use crate::count::colour::spread::{Moments, least_spread};
use crate::simd::{Backend, vectorised};

/// The columns of one colour of a tile, for one set V.
pub(super) struct Columns {
    pub(super) even: u32,
    /// Each set of odd columns, and what its counts are multiplied by.
    pub(super) odd: Vec<(u32, u32)>,
}

/// One colour's counts, for the stretch that was last counted.
#[derive(Default)]
pub(super) struct Stretch {
    pub(super) cuts: Range<u32>,
    counts: Counts,
}

impl Stretch {
    /// The bytes that it holds.
    pub(super) fn footprint(&self) -> usize {
        self.counts.footprint()
    }

    /// The counts of `slot` at `cut`.
    #[inline(always)]
    pub(super) fn strip(&self, slot: u32, cut: u32) -> Strip<'_> {
        self.counts.strip(slot, (cut / 2 - self.cuts.start / 2) as usize)
    }

    /// Counts every shape at the first of `cuts`, and at as many more as share its groups and fit.
    pub(super) fn count<B: Backend>(
        &mut self,
        backend: B,
        context: &mut Context<'_>,
        shapes: &Shapes,
        columns: &Columns,
        cuts: Range<u32>,
    ) -> Result<(), Halt> {
        let Context { n, limits, lattices, stop, .. } = *context;
        let (span, width) = (n / 2, columns.odd.len().next_multiple_of(B::SHORTS));
        let most_liftings =
            (limits.count_bytes / (2 * width * shapes.slots.max(1))).clamp(1, MOST_GAP + 1) as u32;
        let start = cuts.start % n.max(1);
        let even = lifted(n, columns.even, start);
        let to_even = (even >> start).trailing_zeros() + 1;
        let len = (cuts.len() as u32).min(to_even).min(2 * most_liftings - start % 2);
        self.cuts = cuts.start..cuts.start + len;

        let (first, last) = (start / 2, (start + len - 1) / 2);
        let queens = columns.odd[0].0.count_ones();
        let lattice = lattices.get(span, last - first, queens);
        let (mut sources, mut column_spread) = (Vec::new(), 0);
        for lifting in first..=last {
            let even_moments = Moments::of(even >> (2 * first));
            for &(odd, weight) in &columns.odd {
                let set = turned(span, packed(odd), lifting % span.max(1)) << (lifting - first);
                sources.push(Source {
                    line: lattice.number(set).into(),
                    weights: weight << 16 | weight,
                });
                let odd =
                    u64::from(turned(n, odd, 2 * lifting % n.max(1))) << (2 * (lifting - first));
                column_spread = column_spread.max((even_moments + Moments::of(odd)).spread());
            }
            sources.resize(sources.len().next_multiple_of(width), Source { line: 0, weights: 0 });
        }
        self.counts.reset(shapes.slots, sources, width, limits.short_bits);

        let filling = Filling {
            stream: Stream { n, lattice, first_column: 2 * first + 1, passes: &[], stop },
            even,
            row_spread: least_spread(queens + even.count_ones()).saturating_sub(column_spread),
            weight: columns.odd.iter().map(|&(_, weight)| weight).fold(1, u32::max),
        };
        for shape in &shapes.shapes {
            context.unless_passed_over(|context| {
                self.count_shape(backend, context, &filling, shape)
            })?;
        }
        Ok(())
    }

    fn count_shape<B: Backend>(
        &mut self,
        backend: B,
        context: &mut Context<'_>,
        filling: &Filling<'_>,
        shape: &Shape,
    ) -> Result<(), Halt> {
        let (roomy, cramped): (Vec<&Pass>, Vec<&Pass>) =
            shape.passes.iter().partition(|pass| pass.spread >= filling.row_spread);
        cramped.iter().flat_map(|pass| &pass.blocks).for_each(|block| self.counts.clear(block));
        let Some(largest) = roomy.iter().map(|pass| filling.stream.matrix_bytes::<B>(pass)).max()
        else {
            return Ok(());
        };
        let placements = context.join.index(backend, context.lattices, shape.rows, filling.even);
        for passes in roomy.chunks((context.limits.matrix_bytes / largest).max(1)) {
            let blocks = || passes.iter().flat_map(|pass| &pass.blocks);
            let stream = Stream { passes, ..filling.stream };
            let mut parts = Vec::from_iter(once(0..placements));
            while let Some(part) = parts.pop() {
                let matrices = Join::fill(context.join, backend, stream, part.clone())?;
                let most =
                    matrices.clone().map(|matrix| greatest(backend, matrix)).fold(0, u16::max);
                let copies = blocks().map(|block| block.copies as u32).fold(1, u32::max);
                let may_spill =
                    (u32::from(most) * copies * filling.weight) >> context.limits.short_bits != 0;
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

/// What the joins of one stretch share.
struct Filling<'a> {
    /// It has no passes yet.
    stream: Stream<'a>,
    /// The indexed columns, lifted.
    even: u64,
    /// Rows with less spread than this leave no room for the queens, with any of the columns.
    row_spread: u32,
    /// The greatest weight of a count.
    weight: u32,
}

fn greatest<B: Backend>(backend: B, matrix: &[u16]) -> u16 {
    vectorised!(backend, matrix.iter().copied().fold(0, u16::max))
}
