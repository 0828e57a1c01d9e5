//! CPU detection and vector operations.
//!
//! A kernel is generic over a [`Backend`], and [`Path::dispatch`] picks one at run time, so one
//! binary runs at full speed on any CPU of its architecture.
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod backend;
mod block;
#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;
mod strip;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod wide;

use std::fmt;

pub(crate) use backend::{Backend, Vector};
pub(crate) use block::{Block, Planes, transpose_eight};
pub(crate) use strip::{Line, Shuffle, Strip};

use crate::Error;

/// A vector path: the instruction set that the kernels run on. It never changes a result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Simd {
    /// The fastest path that this CPU has.
    #[default]
    Auto,
    /// AVX-512 F, BW, DQ and VL: Skylake servers, Zen 4 and later. It also uses vector popcount and
    /// VNNI where the CPU has both.
    Avx512,
    /// AVX2 with BMI2: Haswell, Zen and later.
    Avx2,
    /// NEON, on 64-bit Arm.
    Neon,
    /// Plain integers, on any CPU.
    Portable,
}

impl Simd {
    /// The paths that this CPU can run, fastest first. It always ends with [`Simd::Portable`].
    pub fn available() -> Vec<Simd> {
        let mut paths: Vec<Simd> = Path::available().into_iter().map(Path::simd).collect();
        paths.dedup();
        paths
    }
}

impl fmt::Display for Simd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Simd::Auto => "auto",
            Simd::Avx512 => "avx512",
            Simd::Avx2 => "avx2",
            Simd::Neon => "neon",
            Simd::Portable => "portable",
        })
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
pub(crate) enum Path {
    #[cfg(target_arch = "x86_64")]
    Avx512Popcount(avx512::Avx512<true>),
    #[cfg(target_arch = "x86_64")]
    Avx512(avx512::Avx512<false>),
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2),
    #[cfg(target_arch = "aarch64")]
    Neon(neon::Neon),
    Portable,
    #[cfg(test)]
    Wide,
}

impl Path {
    /// Every path of this CPU, fastest first.
    pub(crate) fn available() -> Vec<Path> {
        let detected = [
            #[cfg(target_arch = "x86_64")]
            avx512::Avx512::detect().map(Path::Avx512Popcount),
            #[cfg(target_arch = "x86_64")]
            avx512::Avx512::detect().map(Path::Avx512),
            #[cfg(target_arch = "x86_64")]
            avx2::Avx2::detect().map(Path::Avx2),
            #[cfg(target_arch = "aarch64")]
            neon::Neon::detect().map(Path::Neon),
            Some(Path::Portable),
        ];
        detected.into_iter().flatten().collect()
    }

    /// Every path of this CPU, and a model of the widest.
    #[cfg(test)]
    pub(crate) fn for_tests() -> Vec<Path> {
        [Path::available(), vec![Path::Wide]].concat()
    }

    /// The path that was asked for, if this CPU has it.
    pub(crate) fn select(wanted: Simd) -> Result<Path, Error> {
        Path::available()
            .into_iter()
            .find(|path| wanted == Simd::Auto || path.simd() == wanted)
            .ok_or(Error::SimdUnavailable(wanted))
    }

    /// The public name of this path.
    pub(crate) fn simd(self) -> Simd {
        match self {
            #[cfg(target_arch = "x86_64")]
            Path::Avx512Popcount(_) | Path::Avx512(_) => Simd::Avx512,
            #[cfg(target_arch = "x86_64")]
            Path::Avx2(_) => Simd::Avx2,
            #[cfg(target_arch = "aarch64")]
            Path::Neon(_) => Simd::Neon,
            Path::Portable => Simd::Portable,
            #[cfg(test)]
            Path::Wide => Simd::Portable,
        }
    }

    /// Runs `kernel` on this path.
    pub(crate) fn dispatch<K: Kernel>(self, kernel: K) -> K::Output {
        match self {
            #[cfg(target_arch = "x86_64")]
            Path::Avx512Popcount(backend) => kernel.run(backend),
            #[cfg(target_arch = "x86_64")]
            Path::Avx512(backend) => kernel.run(backend),
            #[cfg(target_arch = "x86_64")]
            Path::Avx2(backend) => kernel.run(backend),
            #[cfg(target_arch = "aarch64")]
            Path::Neon(backend) => kernel.run(backend),
            Path::Portable => kernel.run(portable::Portable),
            #[cfg(test)]
            Path::Wide => kernel.run(wide::Wide),
        }
    }
}

/// Starts to bring `slice[index]` into the cache. An index out of range does no harm.
#[inline(always)]
pub(crate) fn prefetch<T>(slice: &[T], index: usize) {
    prefetch_at(slice.as_ptr().wrapping_add(index));
}

/// The same for any address.
#[inline(always)]
pub(crate) fn prefetch_at<T>(address: *const T) {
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
