//! 512-bit registers, at two levels: Skylake's, and that of CPUs which count the bits of each byte
//! and add up products in one instruction each.

use std::arch::x86_64::*;

use super::avx2::Avx2;
use super::backend::{BITS_IN_NIBBLE, Backend, Vector, bit_operators};
use super::{Shuffle, Strip};

/// Proof that the CPU has the AVX-512 of Skylake: F, BW, DQ and VL. With `POPCOUNT` it also has
/// BITALG and VNNI, as Ice Lake, Zen 4 and later do.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx512<const POPCOUNT: bool>(());

impl<const POPCOUNT: bool> Avx512<POPCOUNT> {
    pub(super) fn detect() -> Option<Self> {
        let present = Avx2::detect().is_some()
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("f16c")
            && is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vl");
        let counts =
            is_x86_feature_detected!("avx512bitalg") && is_x86_feature_detected!("avx512vnni");
        (present && (counts || !POPCOUNT)).then_some(Self(()))
    }
}

// SAFETY: only `detect` makes one.
unsafe impl<const POPCOUNT: bool> Backend for Avx512<POPCOUNT> {
    type Vector = Register<POPCOUNT>;
    type Basic = Avx512<false>;
    const SHUFFLES_ARE_CHEAP: bool = true;

    fn basic(self) -> Avx512<false> {
        Avx512(())
    }

    #[inline(always)]
    fn enable<R>(self, kernel: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,bmi1,bmi2,popcnt")]
        fn enabled<R>(kernel: impl FnOnce() -> R) -> R {
            kernel()
        }
        #[target_feature(
            enable = "avx512f,avx512bw,avx512dq,avx512vl,bmi1,bmi2,popcnt,avx512bitalg,avx512vnni"
        )]
        fn with_popcount<R>(kernel: impl FnOnce() -> R) -> R {
            kernel()
        }
        // SAFETY: `self` proves these features and those that they imply.
        unsafe { if POPCOUNT { with_popcount(kernel) } else { enabled(kernel) } }
    }

    #[inline(always)]
    fn splat(self, word: u64) -> Self::Vector {
        // SAFETY: `self` proves AVX-512.
        Register(unsafe { _mm512_set1_epi64(word as i64) })
    }

    #[inline(always)]
    unsafe fn read_pieces(self, from: impl Fn(usize) -> *const u64) -> Self::Vector {
        // SAFETY: `self` proves AVX-512, and the caller vouches for the words.
        Register(unsafe {
            let low = _mm256_loadu2_m128i(from(1).cast(), from(0).cast());
            let three = _mm512_inserti32x4::<2>(
                _mm512_castsi256_si512(low),
                _mm_loadu_si128(from(2).cast()),
            );
            _mm512_inserti32x4::<3>(three, _mm_loadu_si128(from(3).cast()))
        })
    }

    #[inline(always)]
    fn shuffle(self, strip: &Strip, shuffle: &Shuffle) -> Strip {
        // SAFETY: `detect` found AVX2 too.
        unsafe { Avx2::assumed() }.shuffle(strip, shuffle)
    }
}

/// A 512-bit register.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Register<const POPCOUNT: bool>(__m512i);

bit_operators!(Register<POPCOUNT>, _mm512_and_si512, _mm512_or_si512, _mm512_xor_si512);

/// Truth tables for the ternary logic instruction.
const ODD: i32 = 0x96;
const MAJORITY: i32 = 0xe8;

// SAFETY: it wraps plain bits of a register's size, and `tests.rs` checks its selections.
unsafe impl<const POPCOUNT: bool> Vector for Register<POPCOUNT> {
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
    fn shl_ints(self) -> Self {
        // SAFETY: `self` proves AVX-512.
        Self(unsafe { _mm512_slli_epi32::<1>(self.0) })
    }

    #[inline(always)]
    fn shr_ints(self) -> Self {
        // SAFETY: `self` proves AVX-512.
        Self(unsafe { _mm512_srli_epi32::<1>(self.0) })
    }

    #[inline(always)]
    fn sub_ints(self, other: Self) -> Self {
        // SAFETY: `self` proves AVX-512.
        Self(unsafe { _mm512_sub_epi32(self.0, other.0) })
    }

    #[inline(always)]
    fn nonzero_ints<const N: usize>(vectors: [Self; N]) -> u32 {
        let mut selection = u16::MAX;
        for vector in vectors {
            // SAFETY: `vector` proves AVX-512.
            selection = unsafe { _mm512_mask_test_epi32_mask(selection, vector.0, vector.0) };
        }
        u32::from(selection)
    }

    #[inline(always)]
    fn keep_ints(self, selection: u32) -> Self {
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

    #[inline(always)]
    fn add_shorts(self, other: Self) -> Self {
        // SAFETY: `self` proves AVX-512.
        Self(unsafe { _mm512_adds_epu16(self.0, other.0) })
    }

    #[inline(always)]
    fn add_products(self, a: Self, b: Self) -> Self {
        if POPCOUNT {
            // SAFETY: `self` proves VNNI.
            return Self(unsafe { _mm512_dpwssd_epi32(self.0, a.0, b.0) });
        }
        // SAFETY: `self` proves AVX-512.
        Self(unsafe { _mm512_add_epi32(self.0, _mm512_madd_epi16(a.0, b.0)) })
    }

    #[inline(always)]
    fn add_bytes(self, other: Self) -> Self {
        // SAFETY: `self` proves AVX-512.
        Self(unsafe { _mm512_add_epi8(self.0, other.0) })
    }

    #[inline(always)]
    fn count_bits(self) -> Self {
        if POPCOUNT {
            // SAFETY: `self` proves BITALG.
            return Self(unsafe { _mm512_popcnt_epi8(self.0) });
        }
        // SAFETY: `self` proves AVX-512.
        let (nibble, high) =
            unsafe { (Self(_mm512_set1_epi8(15)), Self(_mm512_srli_epi16::<4>(self.0))) };
        (self & nibble).count_low_bits().add_bytes((high & nibble).count_low_bits())
    }

    #[inline(always)]
    fn count_low_bits(self) -> Self {
        // SAFETY: `self` proves AVX-512, and the load covers exactly the table.
        Self(unsafe {
            let table = _mm_loadu_si128(BITS_IN_NIBBLE.as_ptr().cast());
            _mm512_shuffle_epi8(_mm512_broadcast_i32x4(table), self.0)
        })
    }

    #[inline(always)]
    fn split_bytes(self) -> [Self; 2] {
        // SAFETY: `self` proves AVX-512.
        unsafe { [self & Self(_mm512_set1_epi16(255)), Self(_mm512_srli_epi16::<8>(self.0))] }
    }

    #[inline(always)]
    fn shuffle_bytes(self, places: Self) -> Self {
        // SAFETY: `self` proves AVX-512.
        Self(unsafe { _mm512_shuffle_epi8(self.0, places.0) })
    }

    #[inline(always)]
    fn zip_bytes(self, other: Self) -> [Self; 2] {
        // SAFETY: `self` proves AVX-512.
        unsafe {
            [
                Self(_mm512_unpacklo_epi8(self.0, other.0)),
                Self(_mm512_unpackhi_epi8(self.0, other.0)),
            ]
        }
    }
}
