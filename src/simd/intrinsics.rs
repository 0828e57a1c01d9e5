//! What the back ends that are made of intrinsics share.

/// For each number below 16, its bits that are set, in every 128-bit lane. A shuffle of it stands in for a
/// vector popcount.
#[cfg(target_arch = "x86_64")]
pub(super) const BITS_IN_NIBBLE: [[u8; 16]; 4] =
    [[0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4]; 4];

/// Defines functions of a back end or of its register, each as an expression of intrinsics.
macro_rules! intrinsics {
    ($(fn $name:ident $([$($generics:tt)*])? ($($parameters:tt)*) -> $output:ty = $body:expr;)*) => {$(
        #[inline(always)]
        #[allow(unused_unsafe)]
        fn $name $(<$($generics)*>)? ($($parameters)*) -> $output {
            // SAFETY: holding a back end or its register proves that the CPU has its instructions.
            // Each load or cast is of plain integers, and covers no more than its source.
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

/// For each selection, the shuffle that moves the selected elements to the front, where one is `size`
/// of the shuffle's `WIDTH` units. It stands in for a compress instruction.
pub(super) const fn keep_shuffles<const SELECTIONS: usize, const WIDTH: usize>(
    size: usize,
) -> [[u8; WIDTH]; SELECTIONS] {
    let mut table = [[0; WIDTH]; SELECTIONS];
    let mut selection = 0;
    while selection < SELECTIONS {
        let (mut from, mut to) = (0, 0);
        while from < WIDTH {
            if selection >> (from / size) & 1 == 1 {
                table[selection][to] = from as u8;
                to += 1;
            }
            from += 1;
        }
        selection += 1;
    }
    table
}
