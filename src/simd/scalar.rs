//! Registers of any width in plain integers. One of 16 bytes is the portable path of any CPU. Tests
//! also take 64 bytes, which runs the kernels in AVX-512's shapes on machines that lack it.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, BitXor};

use super::Features;
use super::backend::{Backend, LANE128_BYTES, NO_BYTE, Vector};

/// The back end that needs nothing of the CPU, with registers of so many `BYTES`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scalar<const BYTES: usize, const POPCOUNT_BITS: usize>;

// SAFETY: it needs no instruction that a CPU could lack.
unsafe impl<const BYTES: usize, const POPCOUNT_BITS: usize> Backend
    for Scalar<BYTES, POPCOUNT_BITS>
{
    type Vector = Register<BYTES>;
    const FEATURES: Features = Features::Baseline;
    const POPCOUNT_BITS: usize = POPCOUNT_BITS;
    const REGISTERS: usize = 16;

    #[inline(always)]
    fn splat(self, int: u32) -> Register<BYTES> {
        Register::from_u32(|_| int)
    }

    #[inline(always)]
    fn splat_u64(self, word: u64) -> Register<BYTES> {
        Register::from_u64(|_| word)
    }
}

/// So many bytes.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Register<const BYTES: usize>([u8; BYTES]);

/// Defines how to read one element of a register, and how to make a register of such elements.
macro_rules! elements {
    ($($element:ty: $one:ident $all:ident,)*) => {$(
        #[inline(always)]
        fn $one(&self, at: usize) -> $element {
            <$element>::from_ne_bytes(self.0.as_chunks().0[at])
        }

        #[inline(always)]
        fn $all(element: impl Fn(usize) -> $element) -> Self {
            let mut bytes = [0; BYTES];
            for (at, place) in bytes.as_chunks_mut().0.iter_mut().enumerate() {
                *place = element(at).to_ne_bytes();
            }
            Self(bytes)
        }
    )*};
}

impl<const BYTES: usize> Register<BYTES> {
    elements! {
        u16: short from_u16,
        u32: int from_u32,
        u64: word from_u64,
    }

    /// Moves the selected elements of so many bytes to the front.
    #[inline(always)]
    fn keep<const SIZE: usize>(self, selection: u32) -> Self {
        let (mut kept, mut len) = (self, 0);
        for (at, element) in self.0.as_chunks::<SIZE>().0.iter().enumerate() {
            kept.0.as_chunks_mut().0[len] = *element;
            len += (selection >> at & 1) as usize;
        }
        kept
    }
}

/// Defines functions that are always inlined, each as one expression.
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
    inlined! { fn bitand(self, other: Self) -> Self = Self::from_u64(|at| self.word(at) & other.word(at)); }
}

impl<const BYTES: usize> BitOr for Register<BYTES> {
    type Output = Self;
    inlined! { fn bitor(self, other: Self) -> Self = Self::from_u64(|at| self.word(at) | other.word(at)); }
}

impl<const BYTES: usize> BitXor for Register<BYTES> {
    type Output = Self;
    inlined! { fn bitxor(self, other: Self) -> Self = Self::from_u64(|at| self.word(at) ^ other.word(at)); }
}

// SAFETY: it wraps plain bits of a register's size, and `tests.rs` checks its selections.
unsafe impl<const BYTES: usize> Vector for Register<BYTES> {
    inlined! {
        fn and_not(self, other: Self) -> Self = Self::from_u64(|at| self.word(at) & !other.word(at));

        fn shl_u64(self, bits: u32) -> Self = Self::from_u64(|at| self.word(at) << bits);
        fn shr_u64(self, bits: u32) -> Self = Self::from_u64(|at| self.word(at) >> bits);
        fn add_u64(self, other: Self) -> Self = Self::from_u64(|at| self.word(at).wrapping_add(other.word(at)));
        fn sub_u64(self, other: Self) -> Self = Self::from_u64(|at| self.word(at).wrapping_sub(other.word(at)));
        fn zero_mask_u64(self) -> u32 = (0..BYTES / 8).map(|at| u32::from(self.word(at) == 0) << at).sum();
        fn compress_u64(self, selection: u32) -> Self = self.keep::<8>(selection);

        fn shl_u32(self) -> Self = Self::from_u32(|at| self.int(at) << 1);
        fn shr_u32(self) -> Self = Self::from_u32(|at| self.int(at) >> 1);
        fn add_u32(self, other: Self) -> Self = Self::from_u32(|at| self.int(at).wrapping_add(other.int(at)));
        fn sub_u32(self, other: Self) -> Self = Self::from_u32(|at| self.int(at).wrapping_sub(other.int(at)));
        fn zero_mask_u32(self) -> u32 = (0..BYTES / 4).map(|at| u32::from(self.int(at) == 0) << at).sum();
        fn nonzero_mask_u32[const N: usize](vectors: [Self; N]) -> u32 =
            vectors.iter().fold((1 << (BYTES / 4)) - 1, |all, vector| all & !vector.zero_mask_u32());
        fn compress_u32(self, selection: u32) -> Self = self.keep::<4>(selection);

        fn add_u16(self, other: Self) -> Self =
            Self::from_u16(|at| self.short(at).saturating_add(other.short(at)));
        fn multiply_u16(self, other: Self) -> Self =
            Self::from_u16(|at| self.short(at).wrapping_mul(other.short(at)));
        fn dot_u16(self, other: Self) -> Self = {
            debug_assert!((0..BYTES / 2).all(|at| (self.short(at) | other.short(at)) < 1 << 15));
            let product = |at: usize| u32::from(self.short(at)) * u32::from(other.short(at));
            Self::from_u32(|at| product(2 * at) + product(2 * at + 1))
        };
        fn zip_u16(self, other: Self) -> [Self; 2] = [0, 4].map(|first| {
            Self::from_u16(|at| if at % 2 == 0 { self } else { other }.short(at / 8 * 8 + first + at % 8 / 2))
        });

        fn add_bytes(self, other: Self) -> Self = Self(from_fn(|at| self.0[at] + other.0[at]));
        fn dot_bytes(self, wanted: Self) -> Self = Self::from_u16(|at| {
            let [first, second] = (self.short(at) & (wanted.short(at) * 255)).to_ne_bytes();
            u16::from(first) + u16::from(second)
        });
        fn popcount_bytes(self) -> Self = Self(from_fn(|at| self.0[at].count_ones() as u8));
        fn split_bytes(self) -> [Self; 2] = [0, 1].map(|odd| Self::from_u16(|at| self.0[2 * at + odd].into()));
        fn zip_bytes(self, other: Self) -> [Self; 2] = [0, LANE128_BYTES / 2].map(|first| {
            Self(from_fn(|at| if at % 2 == 0 { self } else { other }.0[at / LANE128_BYTES * LANE128_BYTES + first + at % LANE128_BYTES / 2]))
        });
        fn shuffle_bytes(self, places: Self) -> Self = Self(from_fn(|at| match places.0[at] {
            NO_BYTE.. => 0,
            place => self.0[at / LANE128_BYTES * LANE128_BYTES + usize::from(place) % LANE128_BYTES],
        }));
    }
}
