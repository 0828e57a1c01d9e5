//! Going round the columns, and multiplying the two colours' counts.

use std::ops::Range;

use super::context::{Context, Product};
use super::counts::Strip;
use super::shapes::Shapes;
use super::stretch::{Columns, Stretch};
use crate::count::Halt;
use crate::count::colour::lines::Parity;
use crate::count::colour::tile::Tile;
use crate::simd::{Backend, Vector, WIDEST_WORDS, vectorised};

/// The units of one slab of a tile: each of its sets X with each Y.
pub(super) struct Units<'a> {
    pub(super) tile: &'a Tile,
    /// The numbers of those sets X in the tile.
    pub(super) x: &'a [usize],
    /// For each of them and each Y, the turns of the rows that count.
    pub(super) turns: &'a [Vec<Range<u32>>],
    /// Of the heavy colour, and of the light one.
    pub(super) shapes: &'a [Shapes; 2],
}

impl Units<'_> {
    /// The sum over their cells and turns of weight × ways, or else of weight × `product`.
    pub(super) fn sum<B: Backend>(
        &self,
        backend: B,
        context: &mut Context<'_>,
        stretches: &mut [Stretch; 2],
        product: Option<Product<'_>>,
    ) -> Result<u128, Halt> {
        let (tile, cuts, mut total) = (self.tile, self.tile.column_turns(), 0);
        let [even, odd] = Parity::BOTH.map(|parity| parity.lines(tile.n));
        for (number, v) in tile.v.iter().enumerate() {
            // The weights of U go with the heavy counts, which are the smaller.
            let weighted = tile
                .u
                .iter()
                .map(|u| (u.set.0, u.weight << u32::from(u.is_outranked && v.is_outranked)));
            let columns = [
                Columns { even: v.set.0, odd: weighted.collect() },
                Columns {
                    even: v.set.0 ^ even,
                    odd: tile.u.iter().map(|u| (u.set.0 ^ odd, 1)).collect(),
                },
            ];
            for cut in cuts.clone() {
                for ((stretch, shapes), columns) in
                    stretches.iter_mut().zip(self.shapes).zip(&columns)
                {
                    if cut == cuts.start || cut == stretch.cuts.end {
                        stretch.count(backend, context, shapes, columns, cut..cuts.end)?;
                    }
                }
                context.unless_passed_over(|_| {
                    let sum = match product {
                        Some(product) => self
                            .sum_at(stretches, cut, |x, y, strips| product([x, y, number], strips)),
                        None => vectorised!(
                            backend,
                            self.sum_at(
                                stretches,
                                cut,
                                #[inline(always)]
                                |_, _, strips| dot(backend, strips)
                            )
                        ),
                    };
                    total += sum * u128::from(v.weight);
                    Ok(())
                })?;
            }
        }
        Ok(total)
    }

    /// At one `cut` of the columns, the sum over the units and their turns of the rows' weight × the
    /// `product` of their strips.
    #[inline(always)]
    fn sum_at(
        &self,
        [heavy, light]: &[Stretch; 2],
        cut: u32,
        product: impl Fn(usize, usize, [Strip<'_>; 2]) -> u128,
    ) -> u128 {
        let (Self { tile, shapes, .. }, mut total) = (self, 0);
        for (y, y_choice) in tile.y.iter().enumerate() {
            for (x, &number) in self.x.iter().enumerate() {
                let (slots, mut sum) = ([shapes[0].slots_of(y, x), shapes[1].slots_of(x, y)], 0);
                for turn in self.turns[x][y].clone().map(|turn| turn as usize) {
                    sum += product(
                        number,
                        y,
                        [heavy.strip(slots[0][turn], cut), light.strip(slots[1][turn], cut)],
                    );
                }
                total += sum * u128::from(tile.x[number].weight_with(y_choice));
            }
        }
        total
    }
}

/// The sum of the products of the entries of two strips.
#[inline(always)]
fn dot<B: Backend>(backend: B, [a, b]: [Strip<'_>; 2]) -> u128 {
    let mut total = u128::from(dot_shorts(backend, a.shorts, b.shorts));
    if a.spills.is_some() || b.spills.is_some() {
        for (left, right, spills) in
            [(a.spills, Some(b.shorts), 1), (Some(a.shorts), b.spills, 1), (a.spills, b.spills, 2)]
        {
            if let Some((left, right)) = left.zip(right) {
                total += u128::from(dot_shorts(backend, left, right)) << (spills * a.short_bits);
            }
        }
    }
    total
}

/// The sum of the products of shorts below 2^15. There are under 2^14 of them, so no word can wrap.
#[inline(always)]
fn dot_shorts<B: Backend>(backend: B, a: &[u16], b: &[u16]) -> u64 {
    let (mut sums, low_ints) = (backend.splat(0), backend.splat(u32::MAX).shr_words(32));
    for (a, b) in a.chunks_exact(B::SHORTS).zip(b.chunks_exact(B::SHORTS)) {
        let products = backend.load(a).dot_shorts(backend.load(b));
        sums = sums.add_words((products & low_ints).add_words(products.shr_words(32)));
    }
    let mut words = [0u64; WIDEST_WORDS];
    sums.store(&mut words);
    words.into_iter().sum()
}
