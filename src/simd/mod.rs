//! CPU detection and vector operations.
//!
//! A kernel is generic over a [`Backend`], and [`InstructionSet::dispatch`] picks a back end at run
//! time, so one binary runs at full speed on any CPU of its architecture.
#![allow(unsafe_code)]

mod aligned;
#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod backend;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod intrinsics;
mod known;
#[cfg(target_arch = "aarch64")]
mod neon;
mod scalar;
#[cfg(target_arch = "x86_64")]
mod ssse3;
mod stage;
#[cfg(test)]
mod tests;

pub(crate) use aligned::{Aligned, CacheLine};
pub(crate) use backend::{Backend, LANE128_BYTES, NO_BYTE, Vector, WIDEST, WIDEST_U64S};
pub(crate) use known::{Known, Length, with_known};
pub(crate) use stage::{Features, vectorised};

use crate::base::{Error, Simd};

impl Simd {
    /// Returns the instruction sets that this CPU can run, fastest first. The list always ends with
    /// [`Simd::Portable`].
    pub fn available() -> Vec<Simd> {
        let mut names: Vec<Simd> =
            InstructionSet::available().into_iter().map(InstructionSet::simd).collect();
        names.dedup();
        names
    }
}

/// A computation that is written once, and compiled for every back end.
pub(crate) trait Kernel {
    /// The result of the computation.
    type Output;

    /// Runs the computation on `backend`.
    fn run<B: Backend>(self, backend: B) -> Self::Output;
}

/// An instruction set that this CPU is known to have.
#[derive(Clone, Copy, Debug)]
pub(crate) enum InstructionSet {
    #[cfg(target_arch = "x86_64")]
    Avx512Popcount(avx512::Avx512<true>),
    #[cfg(target_arch = "x86_64")]
    Avx512(avx512::Avx512<false>),
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2),
    #[cfg(target_arch = "aarch64")]
    Neon(neon::Neon),
    #[cfg(target_arch = "x86_64")]
    Ssse3(ssse3::Ssse3),
    Scalar,
    /// A scalar model of `Avx512Popcount`, which runs on any CPU.
    #[cfg(test)]
    Avx512PopcountModel,
    /// A scalar model of `Avx512`, which runs on any CPU.
    #[cfg(test)]
    Avx512Model,
}

impl InstructionSet {
    /// Returns every instruction set of this CPU, fastest first.
    pub(crate) fn available() -> Vec<InstructionSet> {
        let detected = [
            #[cfg(target_arch = "x86_64")]
            avx512::Avx512::detect().map(InstructionSet::Avx512Popcount),
            #[cfg(target_arch = "x86_64")]
            avx512::Avx512::detect().map(InstructionSet::Avx512),
            #[cfg(target_arch = "x86_64")]
            avx2::Avx2::detect().map(InstructionSet::Avx2),
            #[cfg(target_arch = "aarch64")]
            neon::Neon::detect().map(InstructionSet::Neon),
            #[cfg(target_arch = "x86_64")]
            ssse3::Ssse3::detect().map(InstructionSet::Ssse3),
            Some(InstructionSet::Scalar),
        ];
        detected.into_iter().flatten().collect()
    }

    /// Returns every instruction set of this CPU, followed by the scalar models of AVX-512.
    #[cfg(test)]
    pub(crate) fn for_tests() -> Vec<InstructionSet> {
        let mut all = InstructionSet::available();
        all.extend([InstructionSet::Avx512PopcountModel, InstructionSet::Avx512Model]);
        all
    }

    /// Returns the fastest instruction set of this CPU that matches `wanted`.
    pub(crate) fn select(wanted: Simd) -> Result<InstructionSet, Error> {
        InstructionSet::available()
            .into_iter()
            .find(|candidate| wanted == Simd::Auto || candidate.simd() == wanted)
            .ok_or(Error::SimdUnavailable(wanted))
    }

    /// Returns the name by which users know this instruction set.
    pub(crate) fn simd(self) -> Simd {
        match self {
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512Popcount(_) | InstructionSet::Avx512(_) => Simd::Avx512,
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2(_) => Simd::Avx2,
            #[cfg(target_arch = "aarch64")]
            InstructionSet::Neon(_) => Simd::Neon,
            _ => Simd::Portable,
        }
    }

    /// Runs `kernel` on this instruction set.
    pub(crate) fn dispatch<K: Kernel>(self, kernel: K) -> K::Output {
        match self {
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512Popcount(backend) => kernel.run(backend),
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512(backend) => kernel.run(backend),
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2(backend) => kernel.run(backend),
            #[cfg(target_arch = "aarch64")]
            InstructionSet::Neon(backend) => kernel.run(backend),
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Ssse3(backend) => kernel.run(backend),
            InstructionSet::Scalar => kernel.run(scalar::Scalar::<16, 8>),
            #[cfg(test)]
            InstructionSet::Avx512PopcountModel => kernel.run(scalar::Scalar::<64, 8>),
            #[cfg(test)]
            InstructionSet::Avx512Model => kernel.run(scalar::Scalar::<64, 4>),
        }
    }
}

/// Hints that the CPU should load `address` into the cache. The address need not be valid.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: Every x86-64 CPU has this instruction, and no address makes it fault.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: Every 64-bit Arm CPU has this instruction, and no address makes it fault. It is
    // written in assembly because Rust has no stable intrinsic for it.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(readonly, nostack, preserves_flags));
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = address;
}
