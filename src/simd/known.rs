//! Loop lengths that the compiler knows, so that it can unroll a kernel for each length.

/// The length of a loop: either a [`Known`] constant, or a `usize` that is known only at run time.
pub(crate) trait Length: Copy {
    /// Returns the length.
    fn get(self) -> usize;
}

/// A length that is known at compile time.
#[derive(Clone, Copy)]
pub(crate) struct Known<const N: usize>;

impl<const N: usize> Length for Known<N> {
    #[inline(always)]
    fn get(self) -> usize {
        N
    }
}

impl Length for usize {
    #[inline(always)]
    fn get(self) -> usize {
        self
    }
}

/// Evaluates `$body` with the `usize` variable `$name` as a [`Length`]. It panics unless the
/// variable has one of the listed values.
///
/// A release build compiles the body once for each value, which unrolls its loops. A debug build
/// compiles it only once, which is much quicker to build, unless it has the feature `unrolled`. That
/// feature lets the tests run the kernels that ship with debug assertions and overflow checks.
macro_rules! with_known {
    ($name:ident in [$($value:literal)*] => $body:expr) => {
        if cfg!(any(feature = "unrolled", not(debug_assertions))) {
            match $name {
                $($value => {
                    let $name = $crate::simd::Known::<$value>;
                    $body
                })*
                _ => unreachable!("the list has every length"),
            }
        } else {
            assert!([$($value),*].contains(&$name));
            $body
        }
    };
}
pub(crate) use with_known;
