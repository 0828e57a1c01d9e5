//! Compiling one stage of a kernel for an instruction set.

/// The CPU features that a back end's kernels are compiled with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Features {
    /// Only the features that every CPU of the architecture has.
    Baseline,
    #[cfg(target_arch = "x86_64")]
    Ssse3,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(target_arch = "x86_64")]
    Avx512Popcount,
}

/// Evaluates `$body` in a function that is compiled for the instruction set of `$backend`. That
/// function is named after the caller, so each stage of a kernel has its own line in a profile.
///
/// Every function that the body calls with vectors must be `#[inline(always)]`. A function that is
/// not inlined is still correct, but makes a call for each vector operation.
///
/// With `move`, the body captures its variables by value, which lets them stay in registers.
macro_rules! vectorised {
    ($backend:expr, move $body:expr) => {
        $crate::simd::vectorised!(@ $backend, #[inline(always)] move || $body)
    };
    ($backend:expr, $body:expr) => {
        $crate::simd::vectorised!(@ $backend, #[inline(always)] || $body)
    };
    (@ $backend:expr, $body:expr) => {
        $crate::simd::vectorised!(@ $backend, $body,
            Ssse3 ssse3 "ssse3,sse4.1,popcnt",
            Avx2 avx2 "avx2,bmi1,bmi2,popcnt",
            Avx512 avx512 "avx512f,avx512bw,avx512dq,avx512vl,bmi1,bmi2,popcnt",
            Avx512Popcount avx512_popcount
                "avx512f,avx512bw,avx512dq,avx512vl,bmi1,bmi2,popcnt,avx512bitalg,avx512vbmi,avx512vbmi2,avx512vnni,gfni")
    };
    (@ $backend:expr, $body:expr, $($variant:ident $name:ident $features:literal),*) => {{
        #[inline(always)]
        #[allow(unsafe_code)]
        fn stage<B: $crate::simd::Backend, R>(_proof: B, body: impl FnOnce() -> R) -> R {
            #[inline(never)]
            fn baseline<R>(body: impl FnOnce() -> R) -> R {
                body()
            }
            $(
                #[cfg(target_arch = "x86_64")]
                if const { matches!(B::FEATURES, $crate::simd::Features::$variant) } {
                    #[target_feature(enable = $features)]
                    fn $name<R>(body: impl FnOnce() -> R) -> R {
                        body()
                    }
                    // SAFETY: A back end's value exists only on a CPU that has its features.
                    return unsafe { $name(body) };
                }
            )*
            if const { matches!(B::FEATURES, $crate::simd::Features::Baseline) } {
                return baseline(body);
            }
            unreachable!("each set of features has its function")
        }
        stage($backend, $body)
    }};
}
pub(crate) use vectorised;
