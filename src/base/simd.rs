//! The names of the vector paths.

use std::fmt;
use std::str::FromStr;

use super::Error;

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

/// Takes any letter case. The path need not be one that this CPU has.
impl FromStr for Simd {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let known = [Self::Auto, Self::Avx512, Self::Avx2, Self::Neon, Self::Portable];
        let simd =
            known.into_iter().find(|simd| simd.to_string().eq_ignore_ascii_case(text.trim()));
        simd.ok_or(Error::Unsupported("the vector paths are auto, avx512, avx2, neon and portable"))
    }
}
