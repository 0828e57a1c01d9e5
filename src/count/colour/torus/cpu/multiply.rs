//! Multiplying the two colours' counts.

use super::context::Product;
use super::counts::{Counts, Strip};
use crate::count::colour::torus::schedule::{Cut, Slab};
use crate::simd::{Backend, Vector, WIDEST_U64S, vectorised};

/// The sum over the cells of `slab` at one `cut` of weight × ways, or else of weight × `product`.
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

/// The sum over the units and their shifts of the rows' weight × the `product` of their strips.
#[inline(always)]
fn sum_at(
    slab: &Slab<'_>,
    [heavy, light]: &[Counts; 2],
    cut: &Cut,
    product: impl Fn(usize, usize, [Strip<'_>; 2]) -> u128,
) -> u128 {
    let mut total = 0;
    for y in 0..slab.tile.y.len() {
        for (x, &number) in slab.x.iter().enumerate() {
            let mut sum = 0;
            let [heavy_slots, light_slots] = slab.slots_of(x, y);
            for turn in slab.shifts_of(x, y) {
                let strips = [
                    heavy.strip(heavy_slots[turn as usize], cut.liftings[0]),
                    light.strip(light_slots[turn as usize], cut.liftings[1]),
                ];
                sum += product(number, y, strips);
            }
            total += sum * u128::from(slab.weight_of(x, y));
        }
    }
    total
}

/// The sum of the products of the entries of two strips.
#[inline(always)]
fn dot<B: Backend>(backend: B, [a, b]: [Strip<'_>; 2]) -> u128 {
    let mut total = u128::from(dot_u16(backend, a.shorts, b.shorts));
    if a.spills.is_some() || b.spills.is_some() {
        for (left, right, spills) in
            [(a.spills, Some(b.shorts), 1), (Some(a.shorts), b.spills, 1), (a.spills, b.spills, 2)]
        {
            if let Some((left, right)) = left.zip(right) {
                total += u128::from(dot_u16(backend, left, right)) << (spills * a.short_bits);
            }
        }
    }
    total
}

/// The sum of the products of shorts below 2^15. There are under 2^14 of them, so no word can wrap.
#[inline(always)]
fn dot_u16<B: Backend>(backend: B, a: &[u16], b: &[u16]) -> u64 {
    let (mut sums, low_ints) = (backend.splat(0), backend.splat(u32::MAX).shr_u64(32));
    for (a, b) in a.chunks_exact(B::U16S).zip(b.chunks_exact(B::U16S)) {
        let products = backend.load(a).dot_u16(backend.load(b));
        sums = sums.add_u64((products & low_ints).add_u64(products.shr_u64(32)));
    }
    let mut words = [0u64; WIDEST_U64S];
    sums.store(&mut words);
    words.into_iter().sum()
}
