//! 128-bit registers on 64-bit Arm.

use std::arch::aarch64::*;

use super::Features;
use super::backend::{Backend, Vector};
use super::intrinsics::{bit_operators, intrinsics, keep_shuffles};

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
    const FEATURES: Features = Features::Baseline;
    const POPCOUNT_BITS: usize = 8;
    const REGISTERS: usize = 32;

    intrinsics! {
        fn splat(self, int: u32) -> Register = Register::from_u32(vdupq_n_u32(int));
        fn splat_u64(self, word: u64) -> Register = Register::from_u64(vdupq_n_u64(word));
    }
}

/// A 128-bit register.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Register(uint8x16_t);

bit_operators!(Register, vandq_u8, vorrq_u8, veorq_u8);

static COMPRESS_U64: [[u8; 16]; 4] = keep_shuffles(8);
static COMPRESS_U32: [[u8; 16]; 16] = keep_shuffles(4);

impl Register {
    intrinsics! {
        fn words(self) -> uint64x2_t = vreinterpretq_u64_u8(self.0);
        fn ints(self) -> uint32x4_t = vreinterpretq_u32_u8(self.0);
        fn shorts(self) -> uint16x8_t = vreinterpretq_u16_u8(self.0);
        fn from_u64(words: uint64x2_t) -> Self = Self(vreinterpretq_u8_u64(words));
        fn from_u32(ints: uint32x4_t) -> Self = Self(vreinterpretq_u8_u32(ints));
        fn from_u16(shorts: uint16x8_t) -> Self = Self(vreinterpretq_u8_u16(shorts));
    }
}

// SAFETY: it wraps plain bits of a register's size, and `tests.rs` checks its selections.
unsafe impl Vector for Register {
    intrinsics! {
        fn and_not(self, other: Self) -> Self = Self(vbicq_u8(self.0, other.0));

        fn shl_u64(self, bits: u32) -> Self = Self::from_u64(vshlq_u64(self.words(), vdupq_n_s64(bits.into())));
        fn shr_u64(self, bits: u32) -> Self =
            Self::from_u64(vshlq_u64(self.words(), vdupq_n_s64(-i64::from(bits))));
        fn add_u64(self, other: Self) -> Self = Self::from_u64(vaddq_u64(self.words(), other.words()));
        fn sub_u64(self, other: Self) -> Self = Self::from_u64(vsubq_u64(self.words(), other.words()));
        fn zero_mask_u64(self) -> u32 = vaddvq_u64(vandq_u64(vceqzq_u64(self.words()), vld1q_u64([1, 2].as_ptr()))) as u32;
        fn compress_u64(self, selection: u32) -> Self =
            self.shuffle_bytes(Self(vld1q_u8(COMPRESS_U64[selection as usize & 3].as_ptr())));

        fn shl_u32(self) -> Self = Self::from_u32(vshlq_n_u32::<1>(self.ints()));
        fn shr_u32(self) -> Self = Self::from_u32(vshrq_n_u32::<1>(self.ints()));
        fn add_u32(self, other: Self) -> Self = Self::from_u32(vaddq_u32(self.ints(), other.ints()));
        fn sub_u32(self, other: Self) -> Self = Self::from_u32(vsubq_u32(self.ints(), other.ints()));
        fn zero_mask_u32(self) -> u32 = vaddvq_u32(vandq_u32(vceqzq_u32(self.ints()), vld1q_u32([1, 2, 4, 8].as_ptr())));
        fn nonzero_mask_u32[const N: usize](vectors: [Self; N]) -> u32 = {
            let mut least = vectors[0].ints();
            for vector in &vectors[1..] {
                least = vminq_u32(least, vector.ints());
            }
            vaddvq_u32(vandq_u32(vtstq_u32(least, least), vld1q_u32([1, 2, 4, 8].as_ptr())))
        };
        fn compress_u32(self, selection: u32) -> Self =
            self.shuffle_bytes(Self(vld1q_u8(COMPRESS_U32[selection as usize & 15].as_ptr())));

        fn add_u16(self, other: Self) -> Self = Self::from_u16(vqaddq_u16(self.shorts(), other.shorts()));
        fn multiply_u16(self, other: Self) -> Self = Self::from_u16(vmulq_u16(self.shorts(), other.shorts()));
        fn dot_u16(self, other: Self) -> Self = {
            let low = vmull_u16(vget_low_u16(self.shorts()), vget_low_u16(other.shorts()));
            Self::from_u32(vpaddq_u32(low, vmull_high_u16(self.shorts(), other.shorts())))
        };
        fn zip_u16(self, other: Self) -> [Self; 2] = {
            let zipped = vzipq_u16(self.shorts(), other.shorts());
            [Self::from_u16(zipped.0), Self::from_u16(zipped.1)]
        };

        fn add_bytes(self, other: Self) -> Self = Self(vaddq_u8(self.0, other.0));
        fn dot_bytes(self, wanted: Self) -> Self = Self::from_u16(vpaddlq_u8(vmulq_u8(self.0, wanted.0)));
        fn popcount_bytes(self) -> Self = Self(vcntq_u8(self.0));
        fn split_bytes(self) -> [Self; 2] = [
            Self::from_u16(vandq_u16(self.shorts(), vdupq_n_u16(255))),
            Self::from_u16(vshrq_n_u16::<8>(self.shorts())),
        ];
        fn zip_bytes(self, other: Self) -> [Self; 2] = [Self(vzip1q_u8(self.0, other.0)), Self(vzip2q_u8(self.0, other.0))];
        fn shuffle_bytes(self, places: Self) -> Self = Self(vqtbl1q_u8(self.0, places.0));
    }
}
