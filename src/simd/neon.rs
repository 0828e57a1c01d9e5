//! The NEON back end, with 128-bit registers, for 64-bit Arm.

use std::arch::aarch64::*;

use super::Features;
use super::backend::{Backend, Vector};
use super::intrinsics::{bit_operators, compress_shuffles, intrinsics};

/// Proof that the CPU has NEON.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Neon(());

impl Neon {
    pub(super) fn detect() -> Option<Self> {
        std::arch::is_aarch64_feature_detected!("neon").then_some(Self(()))
    }
}

// SAFETY: Only `detect` constructs this type, and only on a CPU that has the features.
unsafe impl Backend for Neon {
    type Vector = Register;
    const FEATURES: Features = Features::Baseline;
    const POPCOUNT_BITS: usize = 8;
    const REGISTERS: usize = 32;

    intrinsics! {
        fn splat(self, value: u32) -> Register = Register::from_u32(vdupq_n_u32(value));
        fn splat_u64(self, value: u64) -> Register = Register::from_u64(vdupq_n_u64(value));
    }
}

/// A 128-bit register.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Register(uint8x16_t);

bit_operators!(Register, vandq_u8, vorrq_u8, veorq_u8);

static COMPRESS_U64: [[u8; 16]; 4] = compress_shuffles(8);
static COMPRESS_U32: [[u8; 16]; 16] = compress_shuffles(4);

impl Register {
    intrinsics! {
        fn u64s(self) -> uint64x2_t = vreinterpretq_u64_u8(self.0);
        fn u32s(self) -> uint32x4_t = vreinterpretq_u32_u8(self.0);
        fn u16s(self) -> uint16x8_t = vreinterpretq_u16_u8(self.0);
        fn from_u64(elements: uint64x2_t) -> Self = Self(vreinterpretq_u8_u64(elements));
        fn from_u32(elements: uint32x4_t) -> Self = Self(vreinterpretq_u8_u32(elements));
        fn from_u16(elements: uint16x8_t) -> Self = Self(vreinterpretq_u8_u16(elements));
    }
}

// SAFETY: The type wraps the bits of one register, and `tests.rs` checks every mask it returns.
unsafe impl Vector for Register {
    intrinsics! {
        fn and_not(self, other: Self) -> Self = Self(vbicq_u8(self.0, other.0));

        fn shl_u64(self, bits: u32) -> Self =
            Self::from_u64(vshlq_u64(self.u64s(), vdupq_n_s64(bits.into())));
        fn shr_u64(self, bits: u32) -> Self =
            Self::from_u64(vshlq_u64(self.u64s(), vdupq_n_s64(-i64::from(bits))));
        fn add_u64(self, other: Self) -> Self =
            Self::from_u64(vaddq_u64(self.u64s(), other.u64s()));
        fn sub_u64(self, other: Self) -> Self =
            Self::from_u64(vsubq_u64(self.u64s(), other.u64s()));
        fn zero_mask_u64(self) -> u32 =
            vaddvq_u64(vandq_u64(vceqzq_u64(self.u64s()), vld1q_u64([1, 2].as_ptr()))) as u32;
        fn compress_u64(self, mask: u32) -> Self =
            self.shuffle_bytes(Self(vld1q_u8(COMPRESS_U64[mask as usize & 3].as_ptr())));

        fn shl_u32(self) -> Self = Self::from_u32(vshlq_n_u32::<1>(self.u32s()));
        fn shr_u32(self) -> Self = Self::from_u32(vshrq_n_u32::<1>(self.u32s()));
        fn add_u32(self, other: Self) -> Self =
            Self::from_u32(vaddq_u32(self.u32s(), other.u32s()));
        fn sub_u32(self, other: Self) -> Self =
            Self::from_u32(vsubq_u32(self.u32s(), other.u32s()));
        fn zero_mask_u32(self) -> u32 =
            vaddvq_u32(vandq_u32(vceqzq_u32(self.u32s()), vld1q_u32([1, 2, 4, 8].as_ptr())));
        fn nonzero_mask_u32[const N: usize](vectors: [Self; N]) -> u32 = {
            let mut least = vectors[0].u32s();
            for vector in &vectors[1..] {
                least = vminq_u32(least, vector.u32s());
            }
            vaddvq_u32(vandq_u32(vtstq_u32(least, least), vld1q_u32([1, 2, 4, 8].as_ptr())))
        };
        fn compress_u32(self, mask: u32) -> Self =
            self.shuffle_bytes(Self(vld1q_u8(COMPRESS_U32[mask as usize & 15].as_ptr())));

        fn add_u16(self, other: Self) -> Self =
            Self::from_u16(vqaddq_u16(self.u16s(), other.u16s()));
        fn multiply_u16(self, other: Self) -> Self =
            Self::from_u16(vmulq_u16(self.u16s(), other.u16s()));
        fn dot_u16(self, other: Self) -> Self = {
            let low = vmull_u16(vget_low_u16(self.u16s()), vget_low_u16(other.u16s()));
            Self::from_u32(vpaddq_u32(low, vmull_high_u16(self.u16s(), other.u16s())))
        };
        fn zip_u16(self, other: Self) -> [Self; 2] = {
            let zipped = vzipq_u16(self.u16s(), other.u16s());
            [Self::from_u16(zipped.0), Self::from_u16(zipped.1)]
        };

        fn add_bytes(self, other: Self) -> Self = Self(vaddq_u8(self.0, other.0));
        fn dot_bytes(self, factors: Self) -> Self =
            Self::from_u16(vpaddlq_u8(vmulq_u8(self.0, factors.0)));
        fn popcount_bytes(self) -> Self = Self(vcntq_u8(self.0));
        fn split_bytes(self) -> [Self; 2] = [
            Self::from_u16(vandq_u16(self.u16s(), vdupq_n_u16(255))),
            Self::from_u16(vshrq_n_u16::<8>(self.u16s())),
        ];
        fn zip_bytes(self, other: Self) -> [Self; 2] =
            [Self(vzip1q_u8(self.0, other.0)), Self(vzip2q_u8(self.0, other.0))];
        fn shuffle_bytes(self, indices: Self) -> Self = Self(vqtbl1q_u8(self.0, indices.0));
    }
}
