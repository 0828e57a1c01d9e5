//! Loop lengths that the compiler knows, so that it can unroll a kernel once for each.

/// A small number that is either a [`Known`] constant or a plain `usize`.
pub(crate) trait Length: Copy {
    /// The number.
    fn get(self) -> usize;
}

/// A number that is part of the type.
#[derive(Clone, Copy)]
#[cfg_attr(debug_assertions, allow(dead_code, reason = "see `with_known`"))]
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

/// Evaluates `$body` with the `usize` called `$name`, which must be one of the listed values, as a
/// [`Length`]. A release build compiles the body once for each value. A test build compiles it once
/// in all, which takes minutes off the build, so CI also audits the release build.
macro_rules! with_known {
    ($name:ident in [$($value:literal)*] => $body:expr) => {{
        #[cfg(debug_assertions)]
        let result = {
            assert!([$($value),*].contains(&$name));
            $body
        };
        #[cfg(not(debug_assertions))]
        let result = match $name {
            $($value => {
                let $name = $crate::simd::Known::<$value>;
                $body
            })*
            _ => unreachable!("the list has every length"),
        };
        result
    }};
}
pub(crate) use with_known;
