//! 512-bit registers. The kernels count with bit-sliced adders and transpose with shifts, so they
//! need neither vector popcount nor GFNI: Skylake runs the same code as Zen 5.

use std::arch::x86_64::*;

use super::avx2::Avx2;
use super::backend::{Backend, Vector, bit_operators};

/// Proof that the CPU has the AVX-512 of Skylake: F, BW, DQ and VL.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx512(());

impl Avx512 {
    pub(super) fn detect() -> Option<Self> {
        let present = Avx2::detect().is_some()
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("f16c")
            && is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vl");
        present.then_some(Self(()))
    }
}

impl Backend for Avx512 {
    type Vector = Register;

    #[inline(always)]
    fn enable<R>(self, kernel: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,bmi1,bmi2,popcnt")]
        fn enabled<R>(kernel: impl FnOnce() -> R) -> R {
            kernel()
        }
        // SAFETY: `self` proves these features and those that they imply.
        unsafe { enabled(kernel) }
    }

    #[inline(always)]
    fn splat(self, word: u64) -> Register {
        // SAFETY: `self` proves AVX-512.
        Register(unsafe { _mm512_set1_epi64(word as i64) })
    }
}

/// A 512-bit register.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Register(__m512i);

bit_operators!(Register, _mm512_and_si512, _mm512_or_si512, _mm512_xor_si512);

/// Truth tables for the ternary logic instruction.
const ODD: i32 = 0x96;
const MAJORITY: i32 = 0xe8;

impl Vector for Register {
    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        // SAFETY: `self` proves AVX-512.
        Self(unsafe { _mm512_andnot_si512(other.0, self.0) })
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        // SAFETY: `self` proves AVX-512.
        unsafe { _mm512_test_epi32_mask(self.0, self.0) == 0 }
    }

    #[inline(always)]
    fn shl_words(self, bits: u32) -> Self {
        // SAFETY: `self` proves AVX-512.
        Self(unsafe { _mm512_sll_epi64(self.0, _mm_cvtsi32_si128(bits as i32)) })
    }

    #[inline(always)]
    fn shr_words(self, bits: u32) -> Self {
        // SAFETY: `self` proves AVX-512.
        Self(unsafe { _mm512_srl_epi64(self.0, _mm_cvtsi32_si128(bits as i32)) })
    }

    #[inline(always)]
    fn sub_words(self, other: Self) -> Self {
        // SAFETY: `self` proves AVX-512.
        Self(unsafe { _mm512_sub_epi64(self.0, other.0) })
    }

    #[inline(always)]
    fn zero_words(self) -> u32 {
        // SAFETY: `self` proves AVX-512.
        u32::from(unsafe { _mm512_testn_epi64_mask(self.0, self.0) })
    }

    #[inline(always)]
    fn keep_words(self, selection: u32) -> Self {
        // Merging into the source avoids a false dependency of the zeroing form on Zen 4 and 5.
        // SAFETY: `self` proves AVX-512.
        Self(unsafe { _mm512_mask_compress_epi64(self.0, selection as u8, self.0) })
    }

    #[inline(always)]
    fn shl_lanes(self) -> Self {
        // SAFETY: `self` proves AVX-512.
        Self(unsafe { _mm512_slli_epi32::<1>(self.0) })
    }

    #[inline(always)]
    fn shr_lanes(self) -> Self {
        // SAFETY: `self` proves AVX-512.
        Self(unsafe { _mm512_srli_epi32::<1>(self.0) })
    }

    #[inline(always)]
    fn sub_lanes(self, other: Self) -> Self {
        // SAFETY: `self` proves AVX-512.
        Self(unsafe { _mm512_sub_epi32(self.0, other.0) })
    }

    #[inline(always)]
    fn nonzero_lanes<const N: usize>(vectors: [Self; N]) -> u32 {
        let mut selection = u16::MAX;
        for vector in vectors {
            // SAFETY: `vector` proves AVX-512.
            selection = unsafe { _mm512_mask_test_epi32_mask(selection, vector.0, vector.0) };
        }
        u32::from(selection)
    }

    #[inline(always)]
    fn keep_lanes(self, selection: u32) -> Self {
        // SAFETY: `self` proves AVX-512.
        Self(unsafe { _mm512_mask_compress_epi32(self.0, selection as u16, self.0) })
    }

    #[inline(always)]
    fn full_add(self, b: Self, c: Self) -> (Self, Self) {
        // SAFETY: `self` proves AVX-512.
        unsafe {
            let sum = _mm512_ternarylogic_epi64::<ODD>(self.0, b.0, c.0);
            let carry = _mm512_ternarylogic_epi64::<MAJORITY>(self.0, b.0, c.0);
            (Self(sum), Self(carry))
        }
    }
}
