//! 256-bit registers: Haswell, Zen and later.

use std::arch::x86_64::*;

use super::backend::{BITS_IN_NIBBLE, Backend, Vector, bit_operators, keep_shuffles};
use super::{Shuffle, Strip};

/// Proof that the CPU has AVX2, with the scalar bit instructions that came with it.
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

    /// # Safety
    /// [`Avx2::detect`] must have found it.
    #[inline(always)]
    pub(super) unsafe fn assumed() -> Self {
        Self(())
    }
}

// SAFETY: only `detect` makes one, or a caller that has detected more.
unsafe impl Backend for Avx2 {
    type Vector = Register;
    type Basic = Self;
    const SHUFFLES_ARE_CHEAP: bool = true;

    fn basic(self) -> Self {
        self
    }

    #[inline(always)]
    fn enable<R>(self, kernel: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn enabled<R>(kernel: impl FnOnce() -> R) -> R {
            kernel()
        }
        // SAFETY: `self` proves these features.
        unsafe { enabled(kernel) }
    }

    #[inline(always)]
    fn splat(self, word: u64) -> Register {
        // SAFETY: `self` proves AVX2.
        Register(unsafe { _mm256_set1_epi64x(word as i64) })
    }

    #[inline(always)]
    unsafe fn read_pieces(self, from: impl Fn(usize) -> *const u64) -> Register {
        // SAFETY: `self` proves AVX2, and the caller vouches for the words.
        Register(unsafe { _mm256_loadu2_m128i(from(1).cast(), from(0).cast()) })
    }

    #[inline(always)]
    fn shuffle(self, strip: &Strip, shuffle: &Shuffle) -> Strip {
        let source = self.load(&strip.0).0;
        // SAFETY: `self` proves AVX2.
        let shuffled = unsafe {
            let low = _mm256_permute2x128_si256::<0x00>(source, source);
            let high = _mm256_permute2x128_si256::<0x11>(source, source);
            _mm256_or_si256(
                _mm256_shuffle_epi8(low, self.load(&shuffle.0[0]).0),
                _mm256_shuffle_epi8(high, self.load(&shuffle.0[1]).0),
            )
        };
        let mut strip = Strip::default();
        Register(shuffled).store(&mut strip.0);
        strip
    }
}

/// A 256-bit register.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Register(__m256i);

bit_operators!(Register, _mm256_and_si256, _mm256_or_si256, _mm256_xor_si256);

static KEEP_WORDS: [__m256i; 16] = widen(keep_shuffles(2));
static KEEP_INTS: [__m256i; 256] = widen(keep_shuffles(1));

const fn widen<const N: usize>(shuffles: [[u8; 8]; N]) -> [__m256i; N] {
    // SAFETY: any 32 bytes are a vector.
    let mut wide = [unsafe { std::mem::transmute::<[u32; 8], __m256i>([0; 8]) }; N];
    let mut selection = 0;
    while selection < N {
        let (mut ints, mut int) = ([0; 8], 0);
        while int < 8 {
            ints[int] = shuffles[selection][int] as u32;
            int += 1;
        }
        // SAFETY: as above.
        wide[selection] = unsafe { std::mem::transmute::<[u32; 8], __m256i>(ints) };
        selection += 1;
    }
    wide
}

// SAFETY: it wraps plain bits of a register's size, and `tests.rs` checks its selections.
unsafe impl Vector for Register {
    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        // SAFETY: `self` proves AVX2.
        Self(unsafe { _mm256_andnot_si256(other.0, self.0) })
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        // SAFETY: `self` proves AVX2.
        unsafe { _mm256_testz_si256(self.0, self.0) != 0 }
    }

    #[inline(always)]
    fn shl_words(self, bits: u32) -> Self {
        // SAFETY: `self` proves AVX2.
        Self(unsafe { _mm256_sll_epi64(self.0, _mm_cvtsi32_si128(bits as i32)) })
    }

    #[inline(always)]
    fn shr_words(self, bits: u32) -> Self {
        // SAFETY: `self` proves AVX2.
        Self(unsafe { _mm256_srl_epi64(self.0, _mm_cvtsi32_si128(bits as i32)) })
    }

    #[inline(always)]
    fn sub_words(self, other: Self) -> Self {
        // SAFETY: `self` proves AVX2.
        Self(unsafe { _mm256_sub_epi64(self.0, other.0) })
    }

    #[inline(always)]
    fn zero_words(self) -> u32 {
        // SAFETY: `self` proves AVX2.
        unsafe {
            let zero = _mm256_cmpeq_epi64(self.0, _mm256_setzero_si256());
            _mm256_movemask_pd(_mm256_castsi256_pd(zero)) as u32
        }
    }

    #[inline(always)]
    fn keep_words(self, selection: u32) -> Self {
        // SAFETY: `self` proves AVX2.
        Self(unsafe { _mm256_permutevar8x32_epi32(self.0, KEEP_WORDS[selection as usize & 15]) })
    }

    #[inline(always)]
    fn shl_ints(self) -> Self {
        // SAFETY: `self` proves AVX2.
        Self(unsafe { _mm256_slli_epi32::<1>(self.0) })
    }

    #[inline(always)]
    fn shr_ints(self) -> Self {
        // SAFETY: `self` proves AVX2.
        Self(unsafe { _mm256_srli_epi32::<1>(self.0) })
    }

    #[inline(always)]
    fn sub_ints(self, other: Self) -> Self {
        // SAFETY: `self` proves AVX2.
        Self(unsafe { _mm256_sub_epi32(self.0, other.0) })
    }

    #[inline(always)]
    fn nonzero_ints<const N: usize>(vectors: [Self; N]) -> u32 {
        let mut least = vectors[0].0;
        // SAFETY: `vectors[0]` proves AVX2.
        unsafe {
            for vector in &vectors[1..] {
                least = _mm256_min_epu32(least, vector.0);
            }
            let zero = _mm256_cmpeq_epi32(least, _mm256_setzero_si256());
            _mm256_movemask_ps(_mm256_castsi256_ps(zero)) as u32 ^ 0xff
        }
    }

    #[inline(always)]
    fn keep_ints(self, selection: u32) -> Self {
        // SAFETY: `self` proves AVX2.
        Self(unsafe { _mm256_permutevar8x32_epi32(self.0, KEEP_INTS[selection as usize & 255]) })
    }

    #[inline(always)]
    fn add_shorts(self, other: Self) -> Self {
        // SAFETY: `self` proves AVX2.
        Self(unsafe { _mm256_adds_epu16(self.0, other.0) })
    }

    #[inline(always)]
    fn add_products(self, a: Self, b: Self) -> Self {
        // SAFETY: `self` proves AVX2.
        Self(unsafe { _mm256_add_epi32(self.0, _mm256_madd_epi16(a.0, b.0)) })
    }

    #[inline(always)]
    fn add_bytes(self, other: Self) -> Self {
        // SAFETY: `self` proves AVX2.
        Self(unsafe { _mm256_add_epi8(self.0, other.0) })
    }

    #[inline(always)]
    fn count_bits(self) -> Self {
        // SAFETY: `self` proves AVX2.
        let (nibble, high) =
            unsafe { (Self(_mm256_set1_epi8(15)), Self(_mm256_srli_epi16::<4>(self.0))) };
        (self & nibble).count_low_bits().add_bytes((high & nibble).count_low_bits())
    }

    #[inline(always)]
    fn count_low_bits(self) -> Self {
        // SAFETY: `self` proves AVX2, and the load covers exactly the table.
        Self(unsafe {
            let table = _mm_loadu_si128(BITS_IN_NIBBLE.as_ptr().cast());
            _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(table), self.0)
        })
    }

    #[inline(always)]
    fn split_bytes(self) -> [Self; 2] {
        // SAFETY: `self` proves AVX2.
        unsafe { [self & Self(_mm256_set1_epi16(255)), Self(_mm256_srli_epi16::<8>(self.0))] }
    }

    #[inline(always)]
    fn shuffle_bytes(self, places: Self) -> Self {
        // SAFETY: `self` proves AVX2.
        Self(unsafe { _mm256_shuffle_epi8(self.0, places.0) })
    }

    #[inline(always)]
    fn zip_bytes(self, other: Self) -> [Self; 2] {
        // SAFETY: `self` proves AVX2.
        unsafe {
            [
                Self(_mm256_unpacklo_epi8(self.0, other.0)),
                Self(_mm256_unpackhi_epi8(self.0, other.0)),
            ]
        }
    }
}
