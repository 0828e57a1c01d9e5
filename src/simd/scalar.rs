//! The scalar back end, whose registers are arrays of bytes.
//!
//! With 16-byte registers it is the fallback for any CPU. Tests also use 64-byte registers, which
//! run the kernels as AVX-512 does, on machines that lack AVX-512.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, BitXor};

use super::Features;
use super::backend::{Backend, LANE128_BYTES, NO_BYTE, Vector};

/// The back end that needs no CPU feature. Its registers have `BYTES` bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scalar<const BYTES: usize, const POPCOUNT_BITS: usize>;

// SAFETY: This back end uses no instruction that a CPU could lack.
unsafe impl<const BYTES: usize, const POPCOUNT_BITS: usize> Backend
    for Scalar<BYTES, POPCOUNT_BITS>
{
    type Vector = Register<BYTES>;
    const FEATURES: Features = {
        assert!(matches!(BYTES, 16 | 32 | 64), "`Vector` allows no other size");
        Features::Baseline
    };
    const POPCOUNT_BITS: usize = POPCOUNT_BITS;
    const REGISTERS: usize = 16;

    #[inline(always)]
    fn splat(self, value: u32) -> Register<BYTES> {
        Register::from_u32(|_| value)
    }

    #[inline(always)]
    fn splat_u64(self, value: u64) -> Register<BYTES> {
        Register::from_u64(|_| value)
    }
}

/// A register of `BYTES` bytes.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Register<const BYTES: usize>([u8; BYTES]);

/// For each element type, defines a method that reads one element of a register, and a function
/// that builds a register from its elements.
macro_rules! elements {
    ($($element:ty: $get:ident $build:ident,)*) => {$(
        #[inline(always)]
        fn $get(&self, at: usize) -> $element {
            <$element>::from_ne_bytes(self.0.as_chunks().0[at])
        }

        #[inline(always)]
        fn $build(element: impl Fn(usize) -> $element) -> Self {
            let mut bytes = [0; BYTES];
            for (at, target) in bytes.as_chunks_mut().0.iter_mut().enumerate() {
                *target = element(at).to_ne_bytes();
            }
            Self(bytes)
        }
    )*};
}

impl<const BYTES: usize> Register<BYTES> {
    elements! {
        u16: u16_at from_u16,
        u32: u32_at from_u32,
        u64: u64_at from_u64,
    }

    /// Moves the elements that `mask` selects to the front. An element has `SIZE` bytes.
    #[inline(always)]
    fn compress<const SIZE: usize>(self, mask: u32) -> Self {
        let mut kept = self;
        let mut len = 0;
        for (at, element) in self.0.as_chunks::<SIZE>().0.iter().enumerate() {
            kept.0.as_chunks_mut().0[len] = *element;
            len += (mask >> at & 1) as usize;
        }
        kept
    }
}

/// Defines functions that are each one expression. A release build always inlines them. A debug
/// build need not, which makes it quicker to compile.
macro_rules! inlined {
    ($(fn $name:ident $([$($generics:tt)*])? ($($parameters:tt)*) -> $output:ty = $body:expr;)*) => {$(
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn $name $(<$($generics)*>)? ($($parameters)*) -> $output {
            $body
        }
    )*};
}

impl<const BYTES: usize> BitAnd for Register<BYTES> {
    type Output = Self;
    inlined! {
        fn bitand(self, other: Self) -> Self =
            Self::from_u64(|at| self.u64_at(at) & other.u64_at(at));
    }
}

impl<const BYTES: usize> BitOr for Register<BYTES> {
    type Output = Self;
    inlined! {
        fn bitor(self, other: Self) -> Self =
            Self::from_u64(|at| self.u64_at(at) | other.u64_at(at));
    }
}

impl<const BYTES: usize> BitXor for Register<BYTES> {
    type Output = Self;
    inlined! {
        fn bitxor(self, other: Self) -> Self =
            Self::from_u64(|at| self.u64_at(at) ^ other.u64_at(at));
    }
}

// SAFETY: The type wraps the bits of one register, and `tests.rs` checks every mask it returns.
unsafe impl<const BYTES: usize> Vector for Register<BYTES> {
    inlined! {
        fn and_not(self, other: Self) -> Self =
            Self::from_u64(|at| self.u64_at(at) & !other.u64_at(at));

        fn shl_u64(self, bits: u32) -> Self = Self::from_u64(|at| self.u64_at(at) << bits);
        fn shr_u64(self, bits: u32) -> Self = Self::from_u64(|at| self.u64_at(at) >> bits);
        fn add_u64(self, other: Self) -> Self =
            Self::from_u64(|at| self.u64_at(at).wrapping_add(other.u64_at(at)));
        fn sub_u64(self, other: Self) -> Self =
            Self::from_u64(|at| self.u64_at(at).wrapping_sub(other.u64_at(at)));
        fn zero_mask_u64(self) -> u32 =
            (0..BYTES / 8).map(|at| u32::from(self.u64_at(at) == 0) << at).sum();
        fn compress_u64(self, mask: u32) -> Self = self.compress::<8>(mask);

        fn shl_u32(self) -> Self = Self::from_u32(|at| self.u32_at(at) << 1);
        fn shr_u32(self) -> Self = Self::from_u32(|at| self.u32_at(at) >> 1);
        fn add_u32(self, other: Self) -> Self =
            Self::from_u32(|at| self.u32_at(at).wrapping_add(other.u32_at(at)));
        fn sub_u32(self, other: Self) -> Self =
            Self::from_u32(|at| self.u32_at(at).wrapping_sub(other.u32_at(at)));
        fn zero_mask_u32(self) -> u32 =
            (0..BYTES / 4).map(|at| u32::from(self.u32_at(at) == 0) << at).sum();
        fn nonzero_mask_u32[const N: usize](vectors: [Self; N]) -> u32 =
            vectors.iter().fold((1 << (BYTES / 4)) - 1, |all, vector| all & !vector.zero_mask_u32());
        fn compress_u32(self, mask: u32) -> Self = self.compress::<4>(mask);

        fn add_u16(self, other: Self) -> Self =
            Self::from_u16(|at| self.u16_at(at).saturating_add(other.u16_at(at)));
        fn multiply_u16(self, other: Self) -> Self =
            Self::from_u16(|at| self.u16_at(at).wrapping_mul(other.u16_at(at)));
        fn dot_u16(self, other: Self) -> Self = {
            debug_assert!((0..BYTES / 2).all(|at| (self.u16_at(at) | other.u16_at(at)) < 1 << 15));
            let product = |at: usize| u32::from(self.u16_at(at)) * u32::from(other.u16_at(at));
            Self::from_u32(|at| product(2 * at) + product(2 * at + 1))
        };
        fn zip_u16(self, other: Self) -> [Self; 2] = [0, 4].map(|first| {
            Self::from_u16(|at| {
                let source = if at % 2 == 0 { self } else { other };
                source.u16_at(at / 8 * 8 + first + at % 8 / 2)
            })
        });

        fn add_bytes(self, other: Self) -> Self = Self(from_fn(|at| self.0[at] + other.0[at]));
        fn dot_bytes(self, factors: Self) -> Self = Self::from_u16(|at| {
            let [first, second] = (self.u16_at(at) & (factors.u16_at(at) * 255)).to_ne_bytes();
            u16::from(first) + u16::from(second)
        });
        fn popcount_bytes(self) -> Self = Self(from_fn(|at| self.0[at].count_ones() as u8));
        fn split_bytes(self) -> [Self; 2] =
            [0, 1].map(|odd| Self::from_u16(|at| self.0[2 * at + odd].into()));
        fn zip_bytes(self, other: Self) -> [Self; 2] = [0, LANE128_BYTES / 2].map(|first| {
            Self(from_fn(|at| {
                let source = if at % 2 == 0 { self } else { other };
                source.0[at / LANE128_BYTES * LANE128_BYTES + first + at % LANE128_BYTES / 2]
            }))
        });
        fn shuffle_bytes(self, indices: Self) -> Self = Self(from_fn(|at| match indices.0[at] {
            NO_BYTE.. => 0,
            index => self.0[at / LANE128_BYTES * LANE128_BYTES + usize::from(index) % LANE128_BYTES],
        }));
    }
}
