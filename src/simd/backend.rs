//! The operations that kernels are written against, once, for every instruction set.

use std::ops::{BitAnd, BitOr, BitXor};

use super::{Block, Shuffle, Strip};

/// Bytes in a *piece* of a register. Shuffles of bytes stay within one.
pub(crate) const PIECE: usize = 16;
/// From this place up, [`Vector::shuffle_bytes`] takes a zero.
pub(crate) const NO_BYTE: u8 = 0x80;

/// An instruction set.
///
/// # Safety
/// A value may exist only on a CPU that has the instructions. The sizes must keep their defaults.
pub(crate) unsafe trait Backend: Copy {
    /// One register.
    type Vector: Vector;
    /// The same registers, for kernels that count no bits. They are then compiled only once.
    type Basic: Backend;
    /// 64-bit words in a register.
    const WORDS: usize = size_of::<Self::Vector>() / 8;
    /// 32-bit ints in a register.
    const INTS: usize = 2 * Self::WORDS;
    /// Bytes in a register.
    const BYTES: usize = 8 * Self::WORDS;
    /// Registers in a [`Block`].
    const PARTS: usize = Block::WORDS / Self::WORDS;
    /// Whether [`Vector::shuffle_bytes`] is one quick instruction.
    const SHUFFLES_ARE_CHEAP: bool = false;

    /// Runs `kernel` compiled for this instruction set.
    ///
    /// The closure, and whatever it calls with vectors, must be `#[inline(always)]`: code that
    /// is left out of line is still right, but makes a call for each vector operation.
    fn enable<R>(self, kernel: impl FnOnce() -> R) -> R;

    /// See [`Self::Basic`].
    fn basic(self) -> Self::Basic;

    /// `word` in every word.
    fn splat(self, word: u64) -> Self::Vector;

    /// `int` in every int.
    #[inline(always)]
    fn splat_ints(self, int: u32) -> Self::Vector {
        self.splat(u64::from(int) << 32 | u64::from(int))
    }

    /// Reads a register from any address.
    ///
    /// # Safety
    /// A register's worth of bytes at `from` must be readable and initialised.
    #[inline(always)]
    unsafe fn read<T: Integer>(self, from: *const T) -> Self::Vector {
        // SAFETY: the caller vouches for the bytes, and any bit pattern is a vector.
        unsafe { from.cast::<Self::Vector>().read_unaligned() }
    }

    /// The register at the start of `from`.
    #[inline(always)]
    fn load<T: Integer>(self, from: &[T]) -> Self::Vector {
        assert!(size_of_val(from) >= size_of::<Self::Vector>());
        // SAFETY: the length was just checked.
        unsafe { self.read(from.as_ptr()) }
    }

    /// Reads each piece of a register from an address of its own, `from(piece)`.
    ///
    /// # Safety
    /// Two words at each address must be readable and initialised.
    #[inline(always)]
    unsafe fn read_pieces(self, from: impl Fn(usize) -> *const u64) -> Self::Vector {
        let mut pieces = [[0; 2]; Block::WORDS / 2];
        for (number, piece) in pieces[..Self::WORDS / 2].iter_mut().enumerate() {
            // SAFETY: the caller vouches for the words.
            *piece = unsafe { from(number).cast::<[u64; 2]>().read() };
        }
        self.load(pieces.as_flattened())
    }

    /// The shorts of `strip`, rearranged.
    #[inline(always)]
    fn shuffle(self, strip: &Strip, shuffle: &Shuffle) -> Strip {
        shuffle.apply(strip)
    }

    /// One of the [`Self::PARTS`] registers of a block.
    #[inline(always)]
    fn part(self, block: &Block, part: usize) -> Self::Vector {
        self.load(&block.0[part * Self::WORDS..])
    }
}

/// A register, seen as 64-bit *words*, 32-bit *ints*, 16-bit *shorts* or bytes. Only a [`Backend`]
/// makes one, so holding one proves the same. A *selection* has one bit for each word or int,
/// lowest first.
///
/// # Safety
/// It must be 16, 32 or 64 bytes with no padding, and any bits must be a value. A selection must
/// have no bit past the last word or int, since kernels move pointers by its number of bits.
pub(crate) unsafe trait Vector:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
{
    /// `self & !other`.
    fn and_not(self, other: Self) -> Self;
    /// Whether no bit is set.
    fn is_zero(self) -> bool;

    /// Shifts each word up by `bits`, which is under 64.
    fn shl_words(self, bits: u32) -> Self;
    /// Shifts each word down by `bits`, which is under 64.
    fn shr_words(self, bits: u32) -> Self;
    /// Wrapping difference of each word.
    fn sub_words(self, other: Self) -> Self;
    /// Selects the words that are zero.
    fn zero_words(self) -> u32;
    /// Moves the selected words to the front, in order. The rest is unspecified.
    fn keep_words(self, selection: u32) -> Self;

    /// Shifts each int up by one bit.
    fn shl_ints(self) -> Self;
    /// Shifts each int down by one bit.
    fn shr_ints(self) -> Self;
    /// Wrapping difference of each int.
    fn sub_ints(self, other: Self) -> Self;
    /// Selects the ints that are non-zero in every one of `vectors`.
    fn nonzero_ints<const N: usize>(vectors: [Self; N]) -> u32;
    /// Moves the selected ints to the front, in order. The rest is unspecified.
    fn keep_ints(self, selection: u32) -> Self;

    /// Saturating sum of each short.
    fn add_shorts(self, other: Self) -> Self;
    /// Adds to each int, wrapping, the products of its two shorts of `a` with those of `b`. No
    /// short may reach 2^15.
    fn add_products(self, a: Self, b: Self) -> Self;

    /// Sum of each byte. None may pass 255.
    fn add_bytes(self, other: Self) -> Self;
    /// The number of bits set in each byte.
    fn count_bits(self) -> Self;
    /// The same, for bytes below 16.
    #[inline(always)]
    fn count_low_bits(self) -> Self {
        self.count_bits()
    }
    /// The even bytes and the odd ones, as shorts.
    fn split_bytes(self) -> [Self; 2];
    /// Takes bytes from `self` and `other` by turns: from the low half of each 16-byte piece, and
    /// from the high half.
    fn zip_bytes(self, other: Self) -> [Self; 2];
    /// Each byte of `places` names a byte in its own piece of `self`, or is at least [`NO_BYTE`].
    #[inline(always)]
    fn shuffle_bytes(self, places: Self) -> Self {
        let [mut bytes, mut from] = [[0u8; size_of::<Block>()]; 2];
        self.store(&mut bytes);
        places.store(&mut from);
        let shuffled: [u8; size_of::<Block>()] = std::array::from_fn(|at| match from[at] {
            NO_BYTE.. => 0,
            place => bytes[at / PIECE * PIECE + usize::from(place)],
        });
        // SAFETY: a register is no larger than a block, and any bits are one.
        unsafe { shuffled.as_ptr().cast::<Self>().read_unaligned() }
    }

    /// Adds three bits at each position, giving the sum and the carry.
    #[inline(always)]
    fn full_add(self, b: Self, c: Self) -> (Self, Self) {
        let odd = b ^ c;
        (self ^ odd, (b & c) | (self & odd))
    }

    /// Writes the register to any address.
    ///
    /// # Safety
    /// A register's worth of bytes at `to` must be writable.
    #[inline(always)]
    unsafe fn write<T: Integer>(self, to: *mut T) {
        // SAFETY: the caller vouches for the bytes, and any bit pattern is an integer.
        unsafe { to.cast::<Self>().write_unaligned(self) }
    }

    /// Overwrites the start of `to`.
    #[inline(always)]
    fn store<T: Integer>(self, to: &mut [T]) {
        assert!(size_of_val(to) >= size_of::<Self>());
        // SAFETY: the length was just checked.
        unsafe { self.write(to.as_mut_ptr()) }
    }

    /// Overwrites one register's share of a block.
    #[inline(always)]
    fn store_part(self, block: &mut Block, part: usize) {
        self.store(&mut block.0[part * size_of::<Self>() / 8..]);
    }
}

/// Element types that registers may be copied over.
///
/// # Safety
/// They must have no padding, and any bits must be a value.
pub(crate) unsafe trait Integer: Copy {}
// SAFETY: it is a plain integer.
unsafe impl Integer for u8 {}
// SAFETY: it is a plain integer.
unsafe impl Integer for u16 {}
// SAFETY: it is a plain integer.
unsafe impl Integer for u32 {}
// SAFETY: it is a plain integer.
unsafe impl Integer for u64 {}

/// For each number below 16, its bits that are set. It stands in for a vector popcount.
#[cfg(target_arch = "x86_64")]
pub(super) const BITS_IN_NIBBLE: [u8; 16] = [0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4];

/// Implements `&`, `|` and `^` for a register newtype from three intrinsics.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! bit_operators {
    ($vector:ident $(<$flag:ident>)?, $and:ident, $or:ident, $xor:ident) => {
        bit_operators!(@one $vector $(<$flag>)?, BitAnd, bitand, $and);
        bit_operators!(@one $vector $(<$flag>)?, BitOr, bitor, $or);
        bit_operators!(@one $vector $(<$flag>)?, BitXor, bitxor, $xor);
    };
    (@one $vector:ident $(<$flag:ident>)?, $operator:ident, $method:ident, $intrinsic:ident) => {
        impl $(<const $flag: bool>)? std::ops::$operator for $vector $(<$flag>)? {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                // SAFETY: holding a register proves that the CPU has its instructions.
                Self(unsafe { $intrinsic(self.0, other.0) })
            }
        }
    };
}
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub(super) use bit_operators;

/// For each selection, the shuffle that moves the selected elements to the front, where an element
/// is `size` of the shuffle's `WIDTH` units. It stands in for a compress instruction.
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
