//! Macros and tables that are shared by the back ends that use intrinsics.

/// The popcount of each number below 16, repeated for each 128-bit lane. A byte shuffle of this
/// table replaces a vector popcount on CPUs that have none.
#[cfg(target_arch = "x86_64")]
pub(super) const BITS_IN_NIBBLE: [[u8; 16]; 4] =
    [[0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4]; 4];

/// Defines safe methods of a back end or of its register type, each as an expression of intrinsics.
macro_rules! intrinsics {
    ($(fn $name:ident $([$($generics:tt)*])? ($($parameters:tt)*) -> $output:ty = $body:expr;)*) => {$(
        #[inline(always)]
        #[allow(unused_unsafe)]
        fn $name $(<$($generics)*>)? ($($parameters)*) -> $output {
            // SAFETY: A back end or a register exists only on a CPU that has its instructions. Each
            // load or cast is from a fixed-size array of integers that is at least as large.
            unsafe { $body }
        }
    )*};
}
pub(super) use intrinsics;

/// Implements `&`, `|` and `^` for a register newtype from three intrinsics.
macro_rules! bit_operators {
    ($vector:ident $(<$flag:ident>)?, $and:ident, $or:ident, $xor:ident) => {
        bit_operators!(@one $vector $(<$flag>)?, BitAnd, bitand, $and);
        bit_operators!(@one $vector $(<$flag>)?, BitOr, bitor, $or);
        bit_operators!(@one $vector $(<$flag>)?, BitXor, bitxor, $xor);
    };
    (@one $vector:ident $(<$flag:ident>)?, $operator:ident, $method:ident, $intrinsic:ident) => {
        impl $(<const $flag: bool>)? std::ops::$operator for $vector $(<$flag>)? {
            type Output = Self;

            intrinsics! { fn $method(self, other: Self) -> Self = Self($intrinsic(self.0, other.0)); }
        }
    };
}
pub(super) use bit_operators;

/// Returns, for each mask, the shuffle that moves the mask's elements to the front of a register.
/// These shuffles replace a compress instruction on CPUs that have none.
///
/// A shuffle has `WIDTH` indices, and an element takes `element_size` of them.
pub(super) const fn compress_shuffles<const MASKS: usize, const WIDTH: usize>(
    element_size: usize,
) -> [[u8; WIDTH]; MASKS] {
    let mut table = [[0; WIDTH]; MASKS];
    let mut mask = 0;
    while mask < MASKS {
        let (mut from, mut to) = (0, 0);
        while from < WIDTH {
            if mask >> (from / element_size) & 1 == 1 {
                table[mask][to] = from as u8;
                to += 1;
            }
            from += 1;
        }
        mask += 1;
    }
    table
}
