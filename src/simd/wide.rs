//! A back end for tests, with AVX-512's shape in plain integers. Few machines and no common
//! emulator have AVX-512, and this runs the kernels at that width on all of them.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, BitXor};

use super::{Backend, Vector};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Wide;

// SAFETY: it needs no instruction that a CPU could lack.
unsafe impl Backend for Wide {
    type Vector = Register;
    type Basic = Self;
    const SHUFFLES_ARE_CHEAP: bool = true;

    fn basic(self) -> Self {
        self
    }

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

    fn ints(self) -> [u32; 16] {
        let mut ints = [0; 16];
        self.store(&mut ints);
        ints
    }

    fn shorts(self) -> [u16; 32] {
        let mut shorts = [0; 32];
        self.store(&mut shorts);
        shorts
    }

    fn bytes(self) -> [u8; 64] {
        let mut bytes = [0; 64];
        self.store(&mut bytes);
        bytes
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

// SAFETY: it wraps plain bits of a register's size, and `tests.rs` checks its selections.
unsafe impl Vector for Register {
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

    fn shl_ints(self) -> Self {
        Wide.load(&self.ints().map(|int| int << 1))
    }

    fn shr_ints(self) -> Self {
        Wide.load(&self.ints().map(|int| int >> 1))
    }

    fn sub_ints(self, other: Self) -> Self {
        Wide.load(&from_fn::<_, 16, _>(|i| self.ints()[i].wrapping_sub(other.ints()[i])))
    }

    fn nonzero_ints<const N: usize>(vectors: [Self; N]) -> u32 {
        let ints = vectors.map(Self::ints);
        (0..16).map(|i| u32::from(ints.iter().all(|ints| ints[i] != 0)) << i).sum()
    }

    fn keep_ints(self, selection: u32) -> Self {
        Wide.load(&keep(self.ints(), selection, 0x5a5a_5a5a))
    }

    fn add_shorts(self, other: Self) -> Self {
        let (a, b) = (self.shorts(), other.shorts());
        Wide.load(&from_fn::<_, 32, _>(|i| a[i].saturating_add(b[i])))
    }

    fn add_products(self, a: Self, b: Self) -> Self {
        let (sums, a, b) = (self.ints(), a.shorts(), b.shorts());
        assert!(a.iter().chain(&b).all(|&short| short < 1 << 15));
        let product = |i: usize| u32::from(a[i]) * u32::from(b[i]);
        Wide.load(&from_fn::<_, 16, _>(|i| {
            sums[i].wrapping_add(product(2 * i) + product(2 * i + 1))
        }))
    }

    fn add_bytes(self, other: Self) -> Self {
        let (a, b) = (self.bytes(), other.bytes());
        Wide.load(&from_fn::<_, 64, _>(|i| a[i] + b[i]))
    }

    fn count_bits(self) -> Self {
        Wide.load(&self.bytes().map(|byte| byte.count_ones() as u8))
    }

    fn count_low_bits(self) -> Self {
        assert!(self.bytes().iter().all(|&byte| byte < 16));
        self.count_bits()
    }

    fn split_bytes(self) -> [Self; 2] {
        let bytes = self.bytes();
        [0, 1].map(|odd| Wide.load(&from_fn::<_, 32, _>(|i| u16::from(bytes[2 * i + odd]))))
    }

    fn zip_bytes(self, other: Self) -> [Self; 2] {
        let both = [self.bytes(), other.bytes()];
        let from = |first| from_fn::<_, 64, _>(|i| both[i % 2][i / 16 * 16 + first + i % 16 / 2]);
        [0, 8].map(|first| Wide.load(&from(first)))
    }
}
