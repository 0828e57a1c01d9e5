//! The SSSE3 back end, with 128-bit registers. It is what [`Simd::Portable`](crate::Simd::Portable)
//! selects on x86-64 CPUs from Nehalem on.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::Features;
use super::backend::{Backend, Vector};
use super::intrinsics::{BITS_IN_NIBBLE, bit_operators, compress_shuffles, intrinsics};

/// Proof that the CPU has SSSE3, SSE4.1 and POPCNT.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ssse3(());

impl Ssse3 {
    pub(super) fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("ssse3")
            && is_x86_feature_detected!("sse4.1")
            && is_x86_feature_detected!("popcnt");
        present.then_some(Self(()))
    }
}

// SAFETY: Only `detect` constructs this type, and only on a CPU that has the features.
unsafe impl Backend for Ssse3 {
    type Vector = Register;
    const FEATURES: Features = Features::Ssse3;
    const POPCOUNT_BITS: usize = 4;
    const REGISTERS: usize = 16;

    intrinsics! {
        fn splat(self, value: u32) -> Register = Register(_mm_set1_epi32(value as i32));
        fn splat_u64(self, value: u64) -> Register = Register(_mm_set1_epi64x(value as i64));
    }
}

/// A 128-bit register.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Register(__m128i);

bit_operators!(Register, _mm_and_si128, _mm_or_si128, _mm_xor_si128);

static COMPRESS_U64: [[u8; 16]; 4] = compress_shuffles(8);
static COMPRESS_U32: [[u8; 16]; 16] = compress_shuffles(4);

// SAFETY: The type wraps the bits of one register, and `tests.rs` checks every mask it returns.
unsafe impl Vector for Register {
    intrinsics! {
        fn and_not(self, other: Self) -> Self = Self(_mm_andnot_si128(other.0, self.0));

        fn shl_u64(self, bits: u32) -> Self =
            Self(_mm_sll_epi64(self.0, _mm_cvtsi32_si128(bits as i32)));
        fn shr_u64(self, bits: u32) -> Self =
            Self(_mm_srl_epi64(self.0, _mm_cvtsi32_si128(bits as i32)));
        fn add_u64(self, other: Self) -> Self = Self(_mm_add_epi64(self.0, other.0));
        fn sub_u64(self, other: Self) -> Self = Self(_mm_sub_epi64(self.0, other.0));
        fn zero_mask_u64(self) -> u32 =
            _mm_movemask_pd(_mm_castsi128_pd(_mm_cmpeq_epi64(self.0, _mm_setzero_si128()))) as u32;
        fn compress_u64(self, mask: u32) -> Self =
            self.shuffle_bytes(transmute::<[u8; 16], Self>(COMPRESS_U64[mask as usize & 3]));

        fn shl_u32(self) -> Self = Self(_mm_slli_epi32::<1>(self.0));
        fn shr_u32(self) -> Self = Self(_mm_srli_epi32::<1>(self.0));
        fn add_u32(self, other: Self) -> Self = Self(_mm_add_epi32(self.0, other.0));
        fn sub_u32(self, other: Self) -> Self = Self(_mm_sub_epi32(self.0, other.0));
        fn zero_mask_u32(self) -> u32 =
            _mm_movemask_ps(_mm_castsi128_ps(_mm_cmpeq_epi32(self.0, _mm_setzero_si128()))) as u32;
        fn nonzero_mask_u32[const N: usize](vectors: [Self; N]) -> u32 = {
            let mut least = vectors[0].0;
            for vector in &vectors[1..] {
                least = _mm_min_epu32(least, vector.0);
            }
            Self(least).zero_mask_u32() ^ 0xf
        };
        fn compress_u32(self, mask: u32) -> Self =
            self.shuffle_bytes(transmute::<[u8; 16], Self>(COMPRESS_U32[mask as usize & 15]));

        fn add_u16(self, other: Self) -> Self = Self(_mm_adds_epu16(self.0, other.0));
        fn multiply_u16(self, other: Self) -> Self = Self(_mm_mullo_epi16(self.0, other.0));
        fn dot_u16(self, other: Self) -> Self = Self(_mm_madd_epi16(self.0, other.0));
        fn zip_u16(self, other: Self) -> [Self; 2] =
            [Self(_mm_unpacklo_epi16(self.0, other.0)), Self(_mm_unpackhi_epi16(self.0, other.0))];

        fn add_bytes(self, other: Self) -> Self = Self(_mm_add_epi8(self.0, other.0));
        fn dot_bytes(self, factors: Self) -> Self = Self(_mm_maddubs_epi16(self.0, factors.0));
        fn popcount_bytes(self) -> Self = {
            let (low, high) = (Self(_mm_set1_epi8(15)), Self(_mm_srli_epi16::<4>(self.0)));
            (self & low).popcount_nibbles().add_bytes((high & low).popcount_nibbles())
        };
        fn popcount_nibbles(self) -> Self =
            transmute::<[u8; 16], Self>(BITS_IN_NIBBLE[0]).shuffle_bytes(self);
        fn split_bytes(self) -> [Self; 2] =
            [self & Self(_mm_set1_epi16(255)), Self(_mm_srli_epi16::<8>(self.0))];
        fn zip_bytes(self, other: Self) -> [Self; 2] =
            [Self(_mm_unpacklo_epi8(self.0, other.0)), Self(_mm_unpackhi_epi8(self.0, other.0))];
        fn shuffle_bytes(self, indices: Self) -> Self = Self(_mm_shuffle_epi8(self.0, indices.0));
    }
}
