//! CPU detection and vector operations.
//!
//! A kernel is generic over a [`Backend`], and [`VectorPath::dispatch`] picks one at run time, so one
//! binary runs at full speed on any CPU of its architecture.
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
mod plain;
#[cfg(target_arch = "x86_64")]
mod ssse3;
mod stage;
#[cfg(test)]
mod tests;

pub(crate) use aligned::{Aligned, CacheLine};
pub(crate) use backend::{Backend, NO_BYTE, PIECE, Vector, WIDEST, WIDEST_WORDS};
#[cfg(not(debug_assertions))]
pub(crate) use known::Known;
pub(crate) use known::{Length, with_known};
pub(crate) use stage::{Features, vectorised};

use crate::base::{Error, Simd};

impl Simd {
    /// The paths that this CPU can run, fastest first. It always ends with [`Simd::Portable`].
    pub fn available() -> Vec<Simd> {
        let mut paths: Vec<Simd> =
            VectorPath::available().into_iter().map(VectorPath::simd).collect();
        paths.dedup();
        paths
    }
}

/// Work that is written once for every back end.
pub(crate) trait Kernel {
    /// What the work gives.
    type Output;

    /// Does the work.
    fn run<B: Backend>(self, backend: B) -> Self::Output;
}

/// A vector path that this CPU is known to have.
#[derive(Clone, Copy, Debug)]
pub(crate) enum VectorPath {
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
    Plain,
    /// A model of `Avx512Popcount`.
    #[cfg(test)]
    WideBytes,
    /// A model of `Avx512`.
    #[cfg(test)]
    WideNibbles,
}

impl VectorPath {
    /// Every path of this CPU, fastest first.
    pub(crate) fn available() -> Vec<VectorPath> {
        let detected = [
            #[cfg(target_arch = "x86_64")]
            avx512::Avx512::detect().map(VectorPath::Avx512Popcount),
            #[cfg(target_arch = "x86_64")]
            avx512::Avx512::detect().map(VectorPath::Avx512),
            #[cfg(target_arch = "x86_64")]
            avx2::Avx2::detect().map(VectorPath::Avx2),
            #[cfg(target_arch = "aarch64")]
            neon::Neon::detect().map(VectorPath::Neon),
            #[cfg(target_arch = "x86_64")]
            ssse3::Ssse3::detect().map(VectorPath::Ssse3),
            Some(VectorPath::Plain),
        ];
        detected.into_iter().flatten().collect()
    }

    /// Every path of this CPU, and models of the widest.
    #[cfg(test)]
    pub(crate) fn for_tests() -> Vec<VectorPath> {
        [VectorPath::available(), vec![VectorPath::WideBytes, VectorPath::WideNibbles]].concat()
    }

    /// The path that was asked for, if this CPU has it.
    pub(crate) fn select(wanted: Simd) -> Result<VectorPath, Error> {
        VectorPath::available()
            .into_iter()
            .find(|path| wanted == Simd::Auto || path.simd() == wanted)
            .ok_or(Error::SimdUnavailable(wanted))
    }

    /// The public name of this path.
    pub(crate) fn simd(self) -> Simd {
        match self {
            #[cfg(target_arch = "x86_64")]
            VectorPath::Avx512Popcount(_) | VectorPath::Avx512(_) => Simd::Avx512,
            #[cfg(target_arch = "x86_64")]
            VectorPath::Avx2(_) => Simd::Avx2,
            #[cfg(target_arch = "aarch64")]
            VectorPath::Neon(_) => Simd::Neon,
            _ => Simd::Portable,
        }
    }

    /// Runs `kernel` on this path.
    pub(crate) fn dispatch<K: Kernel>(self, kernel: K) -> K::Output {
        match self {
            #[cfg(target_arch = "x86_64")]
            VectorPath::Avx512Popcount(backend) => kernel.run(backend),
            #[cfg(target_arch = "x86_64")]
            VectorPath::Avx512(backend) => kernel.run(backend),
            #[cfg(target_arch = "x86_64")]
            VectorPath::Avx2(backend) => kernel.run(backend),
            #[cfg(target_arch = "aarch64")]
            VectorPath::Neon(backend) => kernel.run(backend),
            #[cfg(target_arch = "x86_64")]
            VectorPath::Ssse3(backend) => kernel.run(backend),
            VectorPath::Plain => kernel.run(plain::Plain::<16, 8>),
            #[cfg(test)]
            VectorPath::WideBytes => kernel.run(plain::Plain::<64, 8>),
            #[cfg(test)]
            VectorPath::WideNibbles => kernel.run(plain::Plain::<64, 4>),
        }
    }
}

/// Starts to bring `address` into the cache. Any address is harmless.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has the instruction, and it cannot fault at any address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: likewise on every 64-bit Arm. Rust has no stable intrinsic for it.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(readonly, nostack, preserves_flags));
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = address;
}
