//! Plain integers, for any CPU. Two words to a register lets the compiler use whatever 128-bit
//! instructions the target always has.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, BitXor};

use super::backend::{Backend, Vector};

/// The back end that needs nothing of the CPU.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Portable;

impl Backend for Portable {
    type Vector = Register;

    #[inline(never)]
    fn enable<R>(self, kernel: impl FnOnce() -> R) -> R {
        kernel()
    }

    #[inline(always)]
    fn splat(self, word: u64) -> Register {
        Register([word; 2])
    }
}

/// Two words.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Register([u64; 2]);

impl Register {
    #[inline(always)]
    fn zip(self, other: Self, each: impl Fn(u64, u64) -> u64) -> Self {
        Self([each(self.0[0], other.0[0]), each(self.0[1], other.0[1])])
    }

    #[inline(always)]
    fn lanes(self) -> [u32; 4] {
        // SAFETY: both are 16 bytes of plain integers.
        unsafe { std::mem::transmute(self.0) }
    }

    #[inline(always)]
    fn from_lanes(lanes: [u32; 4]) -> Self {
        // SAFETY: both are 16 bytes of plain integers.
        Self(unsafe { std::mem::transmute::<[u32; 4], [u64; 2]>(lanes) })
    }
}

impl BitAnd for Register {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        self.zip(other, u64::bitand)
    }
}

impl BitOr for Register {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        self.zip(other, u64::bitor)
    }
}

impl BitXor for Register {
    type Output = Self;

    #[inline(always)]
    fn bitxor(self, other: Self) -> Self {
        self.zip(other, u64::bitxor)
    }
}

impl Vector for Register {
    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        self.zip(other, |a, b| a & !b)
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        self.0[0] | self.0[1] == 0
    }

    #[inline(always)]
    fn shl_words(self, bits: u32) -> Self {
        Self([self.0[0] << bits, self.0[1] << bits])
    }

    #[inline(always)]
    fn shr_words(self, bits: u32) -> Self {
        Self([self.0[0] >> bits, self.0[1] >> bits])
    }

    #[inline(always)]
    fn sub_words(self, other: Self) -> Self {
        self.zip(other, u64::wrapping_sub)
    }

    #[inline(always)]
    fn zero_words(self) -> u32 {
        u32::from(self.0[0] == 0) | u32::from(self.0[1] == 0) << 1
    }

    #[inline(always)]
    fn keep_words(self, selection: u32) -> Self {
        Self([std::hint::select_unpredictable(selection & 1 == 1, self.0[0], self.0[1]), self.0[1]])
    }

    #[inline(always)]
    fn shl_lanes(self) -> Self {
        Self::from_lanes(from_fn(|i| self.lanes()[i] << 1))
    }

    #[inline(always)]
    fn shr_lanes(self) -> Self {
        Self::from_lanes(from_fn(|i| self.lanes()[i] >> 1))
    }

    #[inline(always)]
    fn sub_lanes(self, other: Self) -> Self {
        Self::from_lanes(from_fn(|i| self.lanes()[i].wrapping_sub(other.lanes()[i])))
    }

    #[inline(always)]
    fn nonzero_lanes<const N: usize>(vectors: [Self; N]) -> u32 {
        let mut selection = 0b1111;
        for vector in vectors {
            let lanes = vector.lanes();
            selection &= (0..4).fold(0, |nonzero, i| nonzero | u32::from(lanes[i] != 0) << i);
        }
        selection
    }

    #[inline(always)]
    fn keep_lanes(self, selection: u32) -> Self {
        static KEEP_LANES: [[u8; 4]; 16] = super::backend::keep_shuffles(1);
        let (lanes, from) = (self.lanes(), KEEP_LANES[selection as usize & 15]);
        Self::from_lanes(from_fn(|i| lanes[usize::from(from[i] & 3)]))
    }
}
