//! A back end for tests, with AVX-512's shape in plain integers. Few machines and no common
//! emulator have AVX-512, and this runs the kernels at that width on all of them.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, BitXor};

use super::{Backend, Vector};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Wide;

impl Backend for Wide {
    type Vector = Register;

    #[inline(never)]
    fn enable<R>(self, kernel: impl FnOnce() -> R) -> R {
        kernel()
    }

    fn splat(self, word: u64) -> Register {
        Register([word; 8])
    }
}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Register([u64; 8]);

impl Register {
    fn zip(self, other: Self, each: impl Fn(u64, u64) -> u64) -> Self {
        Self(from_fn(|i| each(self.0[i], other.0[i])))
    }

    fn lanes(self) -> [u32; 16] {
        let mut lanes = [0; 16];
        self.store(&mut lanes);
        lanes
    }
}

/// The selected elements, and then junk that no kernel may use.
fn keep<T: Copy, const N: usize>(elements: [T; N], selection: u32, junk: T) -> [T; N] {
    let mut kept = (0..N).filter(|i| selection >> i & 1 == 1);
    from_fn(|_| kept.next().map_or(junk, |i| elements[i]))
}

impl BitAnd for Register {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.zip(other, u64::bitand)
    }
}

impl BitOr for Register {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.zip(other, u64::bitor)
    }
}

impl BitXor for Register {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        self.zip(other, u64::bitxor)
    }
}

impl Vector for Register {
    fn and_not(self, other: Self) -> Self {
        self.zip(other, |a, b| a & !b)
    }

    fn is_zero(self) -> bool {
        self.0 == [0; 8]
    }

    fn shl_words(self, bits: u32) -> Self {
        Self(self.0.map(|word| word << bits))
    }

    fn shr_words(self, bits: u32) -> Self {
        Self(self.0.map(|word| word >> bits))
    }

    fn sub_words(self, other: Self) -> Self {
        self.zip(other, u64::wrapping_sub)
    }

    fn zero_words(self) -> u32 {
        (0..8).map(|i| u32::from(self.0[i] == 0) << i).sum()
    }

    fn keep_words(self, selection: u32) -> Self {
        Self(keep(self.0, selection, 0x5a5a_5a5a_5a5a_5a5a))
    }

    fn shl_lanes(self) -> Self {
        Wide.load(&self.lanes().map(|lane| lane << 1))
    }

    fn shr_lanes(self) -> Self {
        Wide.load(&self.lanes().map(|lane| lane >> 1))
    }

    fn sub_lanes(self, other: Self) -> Self {
        Wide.load(&from_fn::<_, 16, _>(|i| self.lanes()[i].wrapping_sub(other.lanes()[i])))
    }

    fn nonzero_lanes<const N: usize>(vectors: [Self; N]) -> u32 {
        let lanes = vectors.map(Self::lanes);
        (0..16).map(|i| u32::from(lanes.iter().all(|lanes| lanes[i] != 0)) << i).sum()
    }

    fn keep_lanes(self, selection: u32) -> Self {
        Wide.load(&keep(self.lanes(), selection, 0x5a5a_5a5a))
    }
}
