//! The AVX2 back end, with 256-bit registers, for Haswell, Zen and later CPUs.

use std::arch::x86_64::*;

use super::Features;
use super::backend::{Backend, Integer, Vector};
use super::intrinsics::{BITS_IN_NIBBLE, bit_operators, compress_shuffles, intrinsics};

/// Proof that the CPU has AVX2, BMI1, BMI2 and POPCNT.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx2(());

impl Avx2 {
    pub(super) fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt");
        present.then_some(Self(()))
    }
}

// SAFETY: Only `detect` constructs this type, and only on a CPU that has the features.
unsafe impl Backend for Avx2 {
    type Vector = Register;
    const FEATURES: Features = Features::Avx2;
    const POPCOUNT_BITS: usize = 4;
    const REGISTERS: usize = 16;

    intrinsics! {
        fn splat(self, value: u32) -> Register = Register(_mm256_set1_epi32(value as i32));
        fn splat_u64(self, value: u64) -> Register = Register(_mm256_set1_epi64x(value as i64));
        fn alternate_nibbles(self, bytes: Register) -> Register =
            Register(_mm256_srlv_epi64(bytes.0, _mm256_setr_epi64x(0, 0, 4, 4))) & self.splat(0x0f0f_0f0f);
    }

    #[inline(always)]
    unsafe fn splat_lane128(self, from: *const u8) -> Register {
        // SAFETY: `self` proves AVX2, and the caller guarantees 16 readable bytes at `from`.
        Register(unsafe { _mm256_broadcastsi128_si256(_mm_loadu_si128(from.cast())) })
    }

    #[inline(always)]
    unsafe fn gather_lanes128<T: Integer>(self, from: impl Fn(usize) -> *const T) -> Register {
        // SAFETY: `self` proves AVX2, and the caller guarantees 16 readable bytes at each address.
        Register(unsafe { _mm256_loadu2_m128i(from(1).cast(), from(0).cast()) })
    }
}

/// A 256-bit register.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Register(__m256i);

bit_operators!(Register, _mm256_and_si256, _mm256_or_si256, _mm256_xor_si256);

static COMPRESS_U64: [__m256i; 16] = widen(compress_shuffles(2));
static COMPRESS_U32: [__m256i; 256] = widen(compress_shuffles(1));

/// Widens the indices of each shuffle to `u32` at compile time, so that a kernel need not.
const fn widen<const N: usize>(shuffles: [[u8; 8]; N]) -> [__m256i; N] {
    let mut wide = [[0u32; 8]; N];
    let mut at = 0;
    while at < N * 8 {
        wide[at / 8][at % 8] = shuffles[at / 8][at % 8] as u32;
        at += 1;
    }
    // SAFETY: Both arrays have `N` items of 32 bytes, and any 32 bytes are a valid register.
    unsafe { std::mem::transmute_copy(&wide) }
}

// SAFETY: The type wraps the bits of one register, and `tests.rs` checks every mask it returns.
unsafe impl Vector for Register {
    intrinsics! {
        fn and_not(self, other: Self) -> Self = Self(_mm256_andnot_si256(other.0, self.0));

        fn shl_u64(self, bits: u32) -> Self =
            Self(_mm256_sll_epi64(self.0, _mm_cvtsi32_si128(bits as i32)));
        fn shr_u64(self, bits: u32) -> Self =
            Self(_mm256_srl_epi64(self.0, _mm_cvtsi32_si128(bits as i32)));
        fn add_u64(self, other: Self) -> Self = Self(_mm256_add_epi64(self.0, other.0));
        fn sub_u64(self, other: Self) -> Self = Self(_mm256_sub_epi64(self.0, other.0));
        fn zero_mask_u64(self) -> u32 =
            _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpeq_epi64(self.0, _mm256_setzero_si256()))) as u32;
        fn compress_u64(self, mask: u32) -> Self =
            Self(_mm256_permutevar8x32_epi32(self.0, COMPRESS_U64[mask as usize & 15]));

        fn shl_u32(self) -> Self = Self(_mm256_slli_epi32::<1>(self.0));
        fn shr_u32(self) -> Self = Self(_mm256_srli_epi32::<1>(self.0));
        fn add_u32(self, other: Self) -> Self = Self(_mm256_add_epi32(self.0, other.0));
        fn sub_u32(self, other: Self) -> Self = Self(_mm256_sub_epi32(self.0, other.0));
        fn zero_mask_u32(self) -> u32 =
            _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(self.0, _mm256_setzero_si256()))) as u32;
        fn nonzero_mask_u32[const N: usize](vectors: [Self; N]) -> u32 = {
            let mut least = vectors[0].0;
            for vector in &vectors[1..] {
                least = _mm256_min_epu32(least, vector.0);
            }
            Self(least).zero_mask_u32() ^ 0xff
        };
        fn compress_u32(self, mask: u32) -> Self =
            Self(_mm256_permutevar8x32_epi32(self.0, COMPRESS_U32[mask as usize & 255]));

        fn add_u16(self, other: Self) -> Self = Self(_mm256_adds_epu16(self.0, other.0));
        fn multiply_u16(self, other: Self) -> Self = Self(_mm256_mullo_epi16(self.0, other.0));
        fn dot_u16(self, other: Self) -> Self = Self(_mm256_madd_epi16(self.0, other.0));
        fn zip_u16(self, other: Self) -> [Self; 2] =
            [Self(_mm256_unpacklo_epi16(self.0, other.0)), Self(_mm256_unpackhi_epi16(self.0, other.0))];

        fn add_bytes(self, other: Self) -> Self = Self(_mm256_add_epi8(self.0, other.0));
        fn dot_bytes(self, factors: Self) -> Self = Self(_mm256_maddubs_epi16(self.0, factors.0));
        fn popcount_bytes(self) -> Self = {
            let (low, high) = (Self(_mm256_set1_epi8(15)), Self(_mm256_srli_epi16::<4>(self.0)));
            (self & low).popcount_nibbles().add_bytes((high & low).popcount_nibbles())
        };
        fn popcount_nibbles(self) -> Self =
            Self(_mm256_loadu_si256(BITS_IN_NIBBLE.as_ptr().cast())).shuffle_bytes(self);
        fn split_bytes(self) -> [Self; 2] =
            [self & Self(_mm256_set1_epi16(255)), Self(_mm256_srli_epi16::<8>(self.0))];
        fn zip_bytes(self, other: Self) -> [Self; 2] =
            [Self(_mm256_unpacklo_epi8(self.0, other.0)), Self(_mm256_unpackhi_epi8(self.0, other.0))];
        fn shuffle_bytes(self, indices: Self) -> Self =
            Self(_mm256_shuffle_epi8(self.0, indices.0));
    }
}
