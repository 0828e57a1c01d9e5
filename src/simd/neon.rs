//! 128-bit registers on 64-bit Arm.

use std::arch::aarch64::*;

use super::backend::{Backend, Vector, bit_operators, keep_shuffles};
use super::{Shuffle, Strip};

/// Proof that the CPU has NEON.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Neon(());

impl Neon {
    pub(super) fn detect() -> Option<Self> {
        std::arch::is_aarch64_feature_detected!("neon").then_some(Self(()))
    }
}

// SAFETY: only `detect` makes one.
unsafe impl Backend for Neon {
    type Vector = Register;
    type Basic = Self;

    fn basic(self) -> Self {
        self
    }

    #[inline(always)]
    fn enable<R>(self, kernel: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "neon")]
        #[inline(never)]
        fn enabled<R>(kernel: impl FnOnce() -> R) -> R {
            kernel()
        }
        // SAFETY: `self` proves NEON.
        unsafe { enabled(kernel) }
    }

    #[inline(always)]
    fn splat(self, word: u64) -> Register {
        // SAFETY: `self` proves NEON.
        Register(unsafe { vdupq_n_u64(word) })
    }

    #[inline(always)]
    fn shuffle(self, strip: &Strip, shuffle: &Shuffle) -> Strip {
        let (low, high) = (self.load(&strip.0), self.load(&strip.0[8..]));
        let [from_low, from_high] = [shuffle.0[0].as_chunks().0, shuffle.0[1].as_chunks().0];
        let mut strip = Strip::default();
        for half in 0..2 {
            (low.shuffle(&from_low[half]) | high.shuffle(&from_high[half]))
                .store(&mut strip.0[8 * half..]);
        }
        strip
    }
}

/// A 128-bit register.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Register(uint64x2_t);

bit_operators!(Register, vandq_u64, vorrq_u64, veorq_u64);

static KEEP_WORDS: [[u8; 16]; 4] = keep_shuffles(8);
static KEEP_INTS: [[u8; 16]; 16] = keep_shuffles(4);

impl Register {
    #[inline(always)]
    fn ints(self) -> uint32x4_t {
        // SAFETY: `self` proves NEON.
        unsafe { vreinterpretq_u32_u64(self.0) }
    }

    #[inline(always)]
    fn shorts(self) -> uint16x8_t {
        // SAFETY: `self` proves NEON.
        unsafe { vreinterpretq_u16_u64(self.0) }
    }

    #[inline(always)]
    fn bytes(self) -> uint8x16_t {
        // SAFETY: `self` proves NEON.
        unsafe { vreinterpretq_u8_u64(self.0) }
    }

    #[inline(always)]
    fn shuffle(self, bytes: &[u8; 16]) -> Self {
        // SAFETY: `self` proves NEON, and the load covers exactly `bytes`.
        Self(unsafe { vreinterpretq_u64_u8(vqtbl1q_u8(self.bytes(), vld1q_u8(bytes.as_ptr()))) })
    }
}

// SAFETY: it wraps plain bits of a register's size, and `tests.rs` checks its selections.
unsafe impl Vector for Register {
    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        // SAFETY: `self` proves NEON.
        Self(unsafe { vbicq_u64(self.0, other.0) })
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        // SAFETY: `self` proves NEON.
        unsafe {
            vgetq_lane_u64::<0>(vreinterpretq_u64_u32(vpmaxq_u32(self.ints(), self.ints()))) == 0
        }
    }

    #[inline(always)]
    fn shl_words(self, bits: u32) -> Self {
        // SAFETY: `self` proves NEON.
        Self(unsafe { vshlq_u64(self.0, vdupq_n_s64(i64::from(bits))) })
    }

    #[inline(always)]
    fn shr_words(self, bits: u32) -> Self {
        // SAFETY: `self` proves NEON.
        Self(unsafe { vshlq_u64(self.0, vdupq_n_s64(-i64::from(bits))) })
    }

    #[inline(always)]
    fn sub_words(self, other: Self) -> Self {
        // SAFETY: `self` proves NEON.
        Self(unsafe { vsubq_u64(self.0, other.0) })
    }

    #[inline(always)]
    fn zero_words(self) -> u32 {
        // SAFETY: `self` proves NEON, and the load covers exactly the array.
        unsafe { vaddvq_u64(vandq_u64(vceqzq_u64(self.0), vld1q_u64([1, 2].as_ptr()))) as u32 }
    }

    #[inline(always)]
    fn keep_words(self, selection: u32) -> Self {
        self.shuffle(&KEEP_WORDS[selection as usize & 3])
    }

    #[inline(always)]
    fn shl_ints(self) -> Self {
        // SAFETY: `self` proves NEON.
        Self(unsafe { vreinterpretq_u64_u32(vshlq_n_u32::<1>(self.ints())) })
    }

    #[inline(always)]
    fn shr_ints(self) -> Self {
        // SAFETY: `self` proves NEON.
        Self(unsafe { vreinterpretq_u64_u32(vshrq_n_u32::<1>(self.ints())) })
    }

    #[inline(always)]
    fn sub_ints(self, other: Self) -> Self {
        // SAFETY: `self` proves NEON.
        Self(unsafe { vreinterpretq_u64_u32(vsubq_u32(self.ints(), other.ints())) })
    }

    #[inline(always)]
    fn nonzero_ints<const N: usize>(vectors: [Self; N]) -> u32 {
        let mut least = vectors[0].ints();
        // SAFETY: `vectors[0]` proves NEON, and the load covers exactly the array.
        unsafe {
            for vector in &vectors[1..] {
                least = vminq_u32(least, vector.ints());
            }
            vaddvq_u32(vandq_u32(vtstq_u32(least, least), vld1q_u32([1, 2, 4, 8].as_ptr())))
        }
    }

    #[inline(always)]
    fn keep_ints(self, selection: u32) -> Self {
        self.shuffle(&KEEP_INTS[selection as usize & 15])
    }

    #[inline(always)]
    fn full_add(self, b: Self, c: Self) -> (Self, Self) {
        let odd = b ^ c;
        // SAFETY: `self` proves NEON.
        (self ^ odd, Self(unsafe { vbslq_u64(odd.0, self.0, b.0) }))
    }

    #[inline(always)]
    fn add_shorts(self, other: Self) -> Self {
        // SAFETY: `self` proves NEON.
        Self(unsafe { vreinterpretq_u64_u16(vqaddq_u16(self.shorts(), other.shorts())) })
    }

    #[inline(always)]
    fn add_products(self, a: Self, b: Self) -> Self {
        // SAFETY: `self` proves NEON.
        Self(unsafe {
            let low = vmull_u16(vget_low_u16(a.shorts()), vget_low_u16(b.shorts()));
            let pairs = vpaddq_u32(low, vmull_high_u16(a.shorts(), b.shorts()));
            vreinterpretq_u64_u32(vaddq_u32(self.ints(), pairs))
        })
    }

    #[inline(always)]
    fn add_bytes(self, other: Self) -> Self {
        // SAFETY: `self` proves NEON.
        Self(unsafe { vreinterpretq_u64_u8(vaddq_u8(self.bytes(), other.bytes())) })
    }

    #[inline(always)]
    fn count_bits(self) -> Self {
        // SAFETY: `self` proves NEON.
        Self(unsafe { vreinterpretq_u64_u8(vcntq_u8(self.bytes())) })
    }

    #[inline(always)]
    fn split_bytes(self) -> [Self; 2] {
        // SAFETY: `self` proves NEON.
        unsafe {
            let even = vandq_u16(self.shorts(), vdupq_n_u16(255));
            let odd = vshrq_n_u16::<8>(self.shorts());
            [Self(vreinterpretq_u64_u16(even)), Self(vreinterpretq_u64_u16(odd))]
        }
    }

    #[inline(always)]
    fn zip_bytes(self, other: Self) -> [Self; 2] {
        // SAFETY: `self` proves NEON.
        unsafe {
            let zipped = vzipq_u8(self.bytes(), other.bytes());
            [Self(vreinterpretq_u64_u8(zipped.0)), Self(vreinterpretq_u64_u8(zipped.1))]
        }
    }
}
