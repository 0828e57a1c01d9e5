//! Plain integers, for any CPU. Two words to a register lets the compiler use whatever 128-bit
//! instructions the target always has.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, BitXor};

use super::backend::{Backend, Vector};

/// The back end that needs nothing of the CPU.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Portable;

// SAFETY: it needs no instruction that a CPU could lack.
unsafe impl Backend for Portable {
    type Vector = Register;
    type Basic = Self;

    fn basic(self) -> Self {
        self
    }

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
    fn bytes_of(byte: u8) -> Self {
        Self([u64::from_ne_bytes([byte; 8]); 2])
    }

    /// The number of bits set in each half of a byte.
    #[inline(always)]
    fn count_in_nibbles(self) -> Self {
        let pairs = narrow::sub_bytes(self, narrow::shr_shorts::<1>(self) & Self::bytes_of(0x55));
        (pairs & Self::bytes_of(0x33))
            .add_bytes(narrow::shr_shorts::<2>(pairs) & Self::bytes_of(0x33))
    }

    #[inline(always)]
    fn ints(self) -> [u32; 4] {
        // SAFETY: both are 16 bytes of plain integers.
        unsafe { std::mem::transmute(self.0) }
    }

    #[inline(always)]
    fn from_ints(ints: [u32; 4]) -> Self {
        // SAFETY: both are 16 bytes of plain integers.
        Self(unsafe { std::mem::transmute::<[u32; 4], [u64; 2]>(ints) })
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

// SAFETY: it wraps plain bits of a register's size, and `tests.rs` checks its selections.
unsafe impl Vector for Register {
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
    fn shl_ints(self) -> Self {
        Self::from_ints(from_fn(|i| self.ints()[i] << 1))
    }

    #[inline(always)]
    fn shr_ints(self) -> Self {
        Self::from_ints(from_fn(|i| self.ints()[i] >> 1))
    }

    #[inline(always)]
    fn sub_ints(self, other: Self) -> Self {
        Self::from_ints(from_fn(|i| self.ints()[i].wrapping_sub(other.ints()[i])))
    }

    #[inline(always)]
    fn nonzero_ints<const N: usize>(vectors: [Self; N]) -> u32 {
        let mut selection = 0b1111;
        for vector in vectors {
            let ints = vector.ints();
            selection &= (0..4).fold(0, |nonzero, i| nonzero | u32::from(ints[i] != 0) << i);
        }
        selection
    }

    #[inline(always)]
    fn keep_ints(self, selection: u32) -> Self {
        static KEEP_INTS: [[u8; 4]; 16] = super::backend::keep_shuffles(1);
        let (ints, from) = (self.ints(), KEEP_INTS[selection as usize & 15]);
        Self::from_ints(from_fn(|i| ints[usize::from(from[i] & 3)]))
    }

    #[inline(always)]
    fn add_shorts(self, other: Self) -> Self {
        narrow::add_shorts(self, other)
    }

    #[inline(always)]
    fn add_products(self, a: Self, b: Self) -> Self {
        narrow::add_products(self, a, b)
    }

    #[inline(always)]
    fn add_bytes(self, other: Self) -> Self {
        narrow::add_bytes(self, other)
    }

    #[inline(always)]
    fn count_bits(self) -> Self {
        let nibbles = self.count_in_nibbles();
        nibbles.add_bytes(narrow::shr_shorts::<4>(nibbles)) & Self::bytes_of(0x0f)
    }

    #[inline(always)]
    fn count_low_bits(self) -> Self {
        self.count_in_nibbles()
    }

    #[inline(always)]
    fn split_bytes(self) -> [Self; 2] {
        [self & Self([0x00ff_00ff_00ff_00ff; 2]), narrow::shr_shorts::<8>(self)]
    }

    #[inline(always)]
    fn zip_bytes(self, other: Self) -> [Self; 2] {
        narrow::zip_bytes(self, other)
    }
}

/// Operations on shorts and bytes. The compiler takes plain code for these apart into single bytes,
/// so x86-64 names the SSE2 instructions, which all of its CPUs have.
#[cfg(target_arch = "x86_64")]
mod narrow {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use super::Register;

    macro_rules! sse2 {
        (|$($register:ident),*| $operation:expr) => {
            // SAFETY: SSE2 is part of x86-64, and both types are 16 bytes of plain integers.
            unsafe {
                $(let $register = transmute::<Register, __m128i>($register);)*
                transmute::<__m128i, Register>($operation)
            }
        };
    }

    #[inline(always)]
    pub(super) fn add_shorts(a: Register, b: Register) -> Register {
        sse2!(|a, b| _mm_adds_epu16(a, b))
    }

    #[inline(always)]
    pub(super) fn shr_shorts<const BITS: i32>(a: Register) -> Register {
        sse2!(|a| _mm_srli_epi16::<BITS>(a))
    }

    #[inline(always)]
    pub(super) fn add_products(sums: Register, a: Register, b: Register) -> Register {
        sse2!(|sums, a, b| _mm_add_epi32(sums, _mm_madd_epi16(a, b)))
    }

    #[inline(always)]
    pub(super) fn add_bytes(a: Register, b: Register) -> Register {
        sse2!(|a, b| _mm_add_epi8(a, b))
    }

    #[inline(always)]
    pub(super) fn sub_bytes(a: Register, b: Register) -> Register {
        sse2!(|a, b| _mm_sub_epi8(a, b))
    }

    #[inline(always)]
    pub(super) fn zip_bytes(a: Register, b: Register) -> [Register; 2] {
        [sse2!(|a, b| _mm_unpacklo_epi8(a, b)), sse2!(|a, b| _mm_unpackhi_epi8(a, b))]
    }
}

/// The same in plain code.
#[cfg(not(target_arch = "x86_64"))]
mod narrow {
    use std::array::from_fn;

    use super::{Backend, Portable, Register, Vector};

    #[inline(always)]
    fn shorts(register: Register) -> [u16; 8] {
        let mut shorts = [0; 8];
        register.store(&mut shorts);
        shorts
    }

    #[inline(always)]
    pub(super) fn add_shorts(a: Register, b: Register) -> Register {
        let (a, b) = (shorts(a), shorts(b));
        Portable.load(&from_fn::<_, 8, _>(|i| a[i].saturating_add(b[i])))
    }

    #[inline(always)]
    pub(super) fn shr_shorts<const BITS: i32>(a: Register) -> Register {
        Register(a.0.map(|word| word >> BITS & (0xffff >> BITS) * 0x0001_0001_0001_0001))
    }

    #[inline(always)]
    pub(super) fn add_products(sums: Register, a: Register, b: Register) -> Register {
        let (sums, a, b) = (sums.ints(), shorts(a), shorts(b));
        let product = |i: usize| u32::from(a[i]) * u32::from(b[i]);
        Register::from_ints(from_fn(|i| sums[i].wrapping_add(product(2 * i) + product(2 * i + 1))))
    }

    /// No byte carries or borrows, here or in the next.
    #[inline(always)]
    pub(super) fn add_bytes(a: Register, b: Register) -> Register {
        a.zip(b, u64::wrapping_add)
    }

    #[inline(always)]
    pub(super) fn sub_bytes(a: Register, b: Register) -> Register {
        a.sub_words(b)
    }

    #[inline(always)]
    pub(super) fn zip_bytes(a: Register, b: Register) -> [Register; 2] {
        let mut both = [[0u8; 16]; 2];
        a.store(&mut both[0]);
        b.store(&mut both[1]);
        [0, 8].map(|first| Portable.load(&from_fn::<_, 16, _>(|i| both[i % 2][first + i / 2])))
    }
}
