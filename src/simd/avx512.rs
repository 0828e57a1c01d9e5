//! The AVX-512 back end, with 512-bit registers. It has two levels: Skylake's, and that of later
//! CPUs, which have one instruction to count the bits of each byte and one to transpose bits.

use std::arch::x86_64::*;
use std::array::from_fn;
use std::mem::transmute;

use super::Features;
use super::avx2::Avx2;
use super::backend::{Backend, Integer, Vector, add_where_free_by_vectors};
use super::intrinsics::{BITS_IN_NIBBLE, bit_operators, intrinsics};

/// Proof that the CPU has the AVX-512 of Skylake: F, BW, DQ and VL. With `POPCOUNT`, the CPU also
/// has BITALG, VBMI, VBMI2, VNNI and GFNI, as Ice Lake, Zen 4 and later do.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx512<const POPCOUNT: bool>(Avx2);

impl<const POPCOUNT: bool> Avx512<POPCOUNT> {
    pub(super) fn detect() -> Option<Self> {
        let has_skylake_level = is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("f16c")
            && is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vl");
        let has_popcount_level = is_x86_feature_detected!("avx512bitalg")
            && is_x86_feature_detected!("avx512vbmi")
            && is_x86_feature_detected!("avx512vbmi2")
            && is_x86_feature_detected!("avx512vnni")
            && is_x86_feature_detected!("gfni");
        let avx2 = Avx2::detect()?;
        let present = has_skylake_level && (has_popcount_level || !POPCOUNT);
        present.then_some(Self(avx2))
    }
}

// SAFETY: Only `detect` constructs this type, and only on a CPU that has the features.
unsafe impl<const POPCOUNT: bool> Backend for Avx512<POPCOUNT> {
    type Vector = Register<POPCOUNT>;
    const FEATURES: Features = if POPCOUNT { Features::Avx512Popcount } else { Features::Avx512 };
    const POPCOUNT_BITS: usize = if POPCOUNT { 8 } else { 4 };
    const REGISTERS: usize = 32;

    intrinsics! {
        fn splat(self, value: u32) -> Self::Vector = Register(_mm512_set1_epi32(value as i32));
        fn splat_u64(self, value: u64) -> Self::Vector = Register(_mm512_set1_epi64(value as i64));

        fn transpose(self, blocks: [&[u32; 8]; 2]) -> [[u8; 32]; 2] = if POPCOUNT {
            // The affine instruction reads the bytes of each `u64` from the highest down.
            let indices: [u8; 64] = from_fn(|at| (at / 32 * 32 + 4 * (7 - at % 8) + at % 32 / 8) as u8);
            let both = transmute::<[[u32; 8]; 2], __m512i>([*blocks[0], *blocks[1]]);
            let bit_matrices = _mm512_permutexvar_epi8(self.load(&indices).0, both);
            let each_bit = self.splat_u64(0x8040_2010_0804_0201).0;
            transmute::<__m512i, [[u8; 32]; 2]>(_mm512_gf2p8affine_epi64_epi8::<0>(each_bit, bit_matrices))
        } else {
            self.0.transpose(blocks)
        };
    }

    #[inline(always)]
    unsafe fn permute_bytes<const LEN: usize>(
        self,
        from: *const u8,
        indices: Self::Vector,
    ) -> Self::Vector {
        assert!(POPCOUNT, "a kernel must check `HAS_BYTE_PERMUTE`");
        // SAFETY: `self` proves VBMI, since `POPCOUNT` is set. Each arm reads `LEN` bytes at `from`,
        // which the caller guarantees to be readable.
        Register(unsafe {
            match LEN {
                32 => _mm512_permutexvar_epi8(
                    indices.0,
                    _mm512_broadcast_i64x4(_mm256_loadu_si256(from.cast())),
                ),
                64 => _mm512_permutexvar_epi8(indices.0, self.read(from).0),
                _ => _mm512_permutex2var_epi8(
                    self.read(from).0,
                    indices.0,
                    self.read(from.add(64)).0,
                ),
            }
        })
    }

    #[inline(always)]
    unsafe fn fill_ones(self, targets: [*mut u32; 2], len: usize) {
        debug_assert!(len < 2 * Self::U32S);
        let mask = (1u32 << len) - 1;
        for (at, mask) in [(0, mask as u16), (Self::U32S, (mask >> 16) as u16)] {
            for target in targets {
                // SAFETY: `self` proves AVX-512, and the store is within the two vectors that the
                // caller guarantees at `target`.
                unsafe {
                    _mm512_mask_storeu_epi32(target.add(at).cast(), mask, _mm512_set1_epi32(-1))
                };
            }
        }
    }

    /// Compresses both vectors of a list together. Few elements are kept, so they nearly always fit
    /// in one vector, which halves the number of stores.
    #[inline(always)]
    unsafe fn add_where_free(
        self,
        lists: [[Self::Vector; 2]; 2],
        bits: [Self::Vector; 2],
        targets: [*mut u32; 2],
    ) -> usize {
        // SAFETY: `self` proves the instructions. At most two vectors are written at each target,
        // which the caller guarantees to be writable.
        unsafe {
            if !POPCOUNT {
                return add_where_free_by_vectors(lists, bits, targets);
            }
            let [low, high] = [0, 1].map(
                #[inline(always)]
                |half| {
                    let free = _mm512_testn_epi32_mask(lists[0][half].0, bits[0].0);
                    u32::from(_mm512_mask_testn_epi32_mask(free, lists[1][half].0, bits[1].0))
                },
            );
            let free = _mm512_kunpackw(high, low);
            let all = transmute::<[u8; 32], __m256i>(from_fn(|at| at as u8));
            let indices = _mm256_mask_compress_epi8(all, free, all);
            let count = free.count_ones() as usize;
            for (half, indices) in
                transmute::<__m256i, [__m128i; 2]>(indices).into_iter().enumerate()
            {
                let indices = _mm512_cvtepu8_epi32(indices);
                for list in 0..2 {
                    let kept =
                        _mm512_permutex2var_epi32(lists[list][0].0, indices, lists[list][1].0);
                    (Register(kept) | bits[list]).write(targets[list].add(half * Self::U32S));
                }
                if count <= Self::U32S {
                    break;
                }
            }
            count
        }
    }

    #[inline(always)]
    unsafe fn splat_lane128(self, from: *const u8) -> Self::Vector {
        // SAFETY: `self` proves AVX-512, and the caller guarantees 16 readable bytes at `from`.
        Register(unsafe { _mm512_broadcast_i32x4(_mm_loadu_si128(from.cast())) })
    }

    #[inline(always)]
    unsafe fn gather_lanes128<T: Integer>(self, from: impl Fn(usize) -> *const T) -> Self::Vector {
        // SAFETY: `self` proves AVX-512, and the caller guarantees 16 bytes at each address.
        Register(unsafe {
            let two = _mm512_castsi256_si512(_mm256_loadu2_m128i(from(1).cast(), from(0).cast()));
            let three = _mm512_inserti32x4::<2>(two, _mm_loadu_si128(from(2).cast()));
            _mm512_inserti32x4::<3>(three, _mm_loadu_si128(from(3).cast()))
        })
    }
}

/// A 512-bit register.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Register<const POPCOUNT: bool>(__m512i);

bit_operators!(Register<POPCOUNT>, _mm512_and_si512, _mm512_or_si512, _mm512_xor_si512);

// SAFETY: The type wraps the bits of one register, and `tests.rs` checks every mask it returns.
unsafe impl<const POPCOUNT: bool> Vector for Register<POPCOUNT> {
    intrinsics! {
        fn and_not(self, other: Self) -> Self = Self(_mm512_andnot_si512(other.0, self.0));

        fn shl_u64(self, bits: u32) -> Self =
            Self(_mm512_sll_epi64(self.0, _mm_cvtsi32_si128(bits as i32)));
        fn shr_u64(self, bits: u32) -> Self =
            Self(_mm512_srl_epi64(self.0, _mm_cvtsi32_si128(bits as i32)));
        fn add_u64(self, other: Self) -> Self = Self(_mm512_add_epi64(self.0, other.0));
        fn sub_u64(self, other: Self) -> Self = Self(_mm512_sub_epi64(self.0, other.0));
        fn zero_mask_u64(self) -> u32 = _mm512_testn_epi64_mask(self.0, self.0).into();
        fn compress_u64(self, mask: u32) -> Self =
            Self(_mm512_mask_compress_epi64(self.0, mask as u8, self.0));

        fn shl_u32(self) -> Self = Self(_mm512_slli_epi32::<1>(self.0));
        fn shr_u32(self) -> Self = Self(_mm512_srli_epi32::<1>(self.0));
        fn add_u32(self, other: Self) -> Self = Self(_mm512_add_epi32(self.0, other.0));
        fn sub_u32(self, other: Self) -> Self = Self(_mm512_sub_epi32(self.0, other.0));
        fn zero_mask_u32(self) -> u32 = _mm512_testn_epi32_mask(self.0, self.0).into();
        fn nonzero_mask_u32[const N: usize](vectors: [Self; N]) -> u32 = {
            let mut mask = u16::MAX;
            for vector in vectors {
                mask = _mm512_mask_test_epi32_mask(mask, vector.0, vector.0);
            }
            u32::from(mask)
        };
        // Merging into the source avoids a false dependency of the zeroing form on Zen 4 and 5.
        fn compress_u32(self, mask: u32) -> Self =
            Self(_mm512_mask_compress_epi32(self.0, mask as u16, self.0));

        fn add_u16(self, other: Self) -> Self = Self(_mm512_adds_epu16(self.0, other.0));
        fn multiply_u16(self, other: Self) -> Self = Self(_mm512_mullo_epi16(self.0, other.0));
        fn dot_u16(self, other: Self) -> Self = Self(_mm512_madd_epi16(self.0, other.0));
        fn zip_u16(self, other: Self) -> [Self; 2] =
            [Self(_mm512_unpacklo_epi16(self.0, other.0)), Self(_mm512_unpackhi_epi16(self.0, other.0))];

        fn add_bytes(self, other: Self) -> Self = Self(_mm512_add_epi8(self.0, other.0));
        fn dot_bytes(self, factors: Self) -> Self = Self(_mm512_maddubs_epi16(self.0, factors.0));
        fn popcount_bytes(self) -> Self = if POPCOUNT {
            self.popcount_nibbles()
        } else {
            let (low, high) = (Self(_mm512_set1_epi8(15)), Self(_mm512_srli_epi16::<4>(self.0)));
            (self & low).popcount_nibbles().add_bytes((high & low).popcount_nibbles())
        };
        fn popcount_nibbles(self) -> Self = if POPCOUNT {
            Self(_mm512_popcnt_epi8(self.0))
        } else {
            Self(_mm512_loadu_si512(BITS_IN_NIBBLE.as_ptr().cast())).shuffle_bytes(self)
        };
        fn split_bytes(self) -> [Self; 2] =
            [self & Self(_mm512_set1_epi16(255)), Self(_mm512_srli_epi16::<8>(self.0))];
        fn zip_bytes(self, other: Self) -> [Self; 2] =
            [Self(_mm512_unpacklo_epi8(self.0, other.0)), Self(_mm512_unpackhi_epi8(self.0, other.0))];
        fn shuffle_bytes(self, indices: Self) -> Self =
            Self(_mm512_shuffle_epi8(self.0, indices.0));
    }
}
