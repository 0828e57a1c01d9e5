//! The names of the instruction sets.

use strum::{Display, EnumString, VariantNames};

use super::Error;

/// The instruction set that the kernels run on. The choice never changes a result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive, parse_err_ty = Error, parse_err_fn = no_such_set)]
#[non_exhaustive]
pub enum Simd {
    /// The fastest instruction set that this CPU has.
    #[default]
    Auto,
    /// AVX-512 F, BW, DQ and VL: Skylake servers, Zen 4 and later. It also uses vector popcount and
    /// VNNI where the CPU has both.
    Avx512,
    /// AVX2 with BMI2: Haswell, Zen and later.
    Avx2,
    /// NEON, on 64-bit Arm.
    Neon,
    /// The instructions that any CPU of the architecture can run.
    Portable,
}

fn no_such_set(_: &str) -> Error {
    Error::Unsupported("the instruction sets are auto, avx512, avx2, neon and portable")
}
