//! Multiplies the two colours' counts, and adds up the products.

use super::counts::{Counts, Strip};
use crate::count::colour::torus::schedule::{Cut, Slab};
use crate::simd::{Backend, Vector, WIDEST_U64S, vectorised};

/// A replacement for the dot product of a heavy and a light strip. It is also given the indices in the
/// tile of their X, Y and V, so that it can weight each cell in its own way.
pub(in crate::count::colour) type Product<'a> = &'a dyn Fn([usize; 3], [Strip<'_>; 2]) -> u128;

/// Returns the sum of weight × ways over the cells of `slab` at one `cut`. If there is a `product`,
/// it replaces the dot product over U.
pub(super) fn multiply<B: Backend>(
    backend: B,
    slab: &Slab<'_>,
    counts: &[Counts; 2],
    cut: &Cut,
    product: Option<Product<'_>>,
) -> u128 {
    let sum = match product {
        Some(product) => sum_at(slab, counts, cut, |x, y, strips| product([x, y, cut.v], strips)),
        None => vectorised!(
            backend,
            sum_at(
                slab,
                counts,
                cut,
                #[inline(always)]
                |_, _, strips| dot(backend, strips)
            )
        ),
    };
    sum * u128::from(slab.tile.v[cut.v].weight)
}

/// Returns the sum, over each X, Y and row shift, of the rows' weight × the `product` of their strips.
#[inline(always)]
fn sum_at(
    slab: &Slab<'_>,
    [heavy, light]: &[Counts; 2],
    cut: &Cut,
    product: impl Fn(usize, usize, [Strip<'_>; 2]) -> u128,
) -> u128 {
    let mut total = 0;
    for y in 0..slab.tile.y.len() {
        for (x, &x_in_tile) in slab.x.iter().enumerate() {
            let mut sum = 0;
            let [heavy_slots, light_slots] = slab.slots_of(x, y);
            for shift in slab.shifts_of(x, y) {
                let strips = [
                    heavy.strip(heavy_slots[shift as usize], cut.liftings[0]),
                    light.strip(light_slots[shift as usize], cut.liftings[1]),
                ];
                sum += product(x_in_tile, y, strips);
            }
            total += sum * u128::from(slab.weight_of(x, y));
        }
    }
    total
}

/// Returns the dot product of two strips.
#[inline(always)]
fn dot<B: Backend>(backend: B, [a, b]: [Strip<'_>; 2]) -> u128 {
    let mut total = u128::from(dot_u16(backend, a.low, b.low));
    if a.high.is_some() || b.high.is_some() {
        for (left, right, high_parts) in
            [(a.high, Some(b.low), 1), (Some(a.low), b.high, 1), (a.high, b.high, 2)]
        {
            if let Some((left, right)) = left.zip(right) {
                total += u128::from(dot_u16(backend, left, right)) << (high_parts * a.low_bits);
            }
        }
    }
    total
}

/// Returns the dot product of two slices of whole vectors, whose elements are below 2^15. A strip has
/// fewer than 2^14 entries, so no sum can overflow.
#[inline(always)]
fn dot_u16<B: Backend>(backend: B, a: &[u16], b: &[u16]) -> u64 {
    let mut sums = backend.splat(0);
    let low_halves = backend.splat(u32::MAX).shr_u64(32);
    for (a, b) in a.chunks_exact(B::U16S).zip(b.chunks_exact(B::U16S)) {
        let products = backend.load(a).dot_u16(backend.load(b));
        sums = sums.add_u64((products & low_halves).add_u64(products.shr_u64(32)));
    }
    let mut elements = [0u64; WIDEST_U64S];
    sums.store(&mut elements);
    elements.into_iter().sum()
}
