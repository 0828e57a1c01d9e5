//! The vector operations that kernels are written against, once for every instruction set.
//!
//! Operations on raw pointers cannot check their bounds, so each caller has a `debug_assert`.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, BitXor};

use super::Features;

/// The number of bytes in a 128-bit lane of a register. A shuffle never crosses 128-bit lanes.
pub(crate) const LANE128_BYTES: usize = 16;
/// The number of bytes in the widest register of any back end.
pub(crate) const WIDEST: usize = 64;
/// The number of `u64` elements in the widest register of any back end.
pub(crate) const WIDEST_U64S: usize = WIDEST / 8;
/// The lowest index for which [`Vector::shuffle_bytes`] gives zero instead of a byte.
pub(crate) const NO_BYTE: u8 = 0x80;

/// The implementation of the vector operations for one instruction set.
///
/// # Safety
/// A value of the type may exist only on a CPU that has [`Self::FEATURES`]. An implementation must
/// not override the constants that have defaults.
pub(crate) unsafe trait Backend: Copy {
    /// The type of one register.
    type Vector: Vector;
    /// The CPU features that [`vectorised!`](super::vectorised) enables for this back end.
    const FEATURES: Features;
    /// How many of the low bits of each byte one instruction can count: 4 or 8.
    const POPCOUNT_BITS: usize;
    /// The number of vector registers.
    const REGISTERS: usize;
    /// Whether kernels may use [`Self::permute_bytes`], which is then one instruction.
    const HAS_BYTE_PERMUTE: bool = Self::POPCOUNT_BITS == 8 && Self::BYTES == WIDEST;
    /// The number of bytes in a register.
    const BYTES: usize = size_of::<Self::Vector>();
    /// The number of `u16` elements in a register.
    const U16S: usize = Self::BYTES / 2;
    /// The number of `u32` elements in a register.
    const U32S: usize = Self::BYTES / 4;
    /// The number of `u64` elements in a register.
    const U64S: usize = Self::BYTES / 8;
    /// The number of 128-bit lanes in a register.
    const LANES128: usize = Self::BYTES / LANE128_BYTES;

    /// Returns a register with `value` in every `u32` element.
    fn splat(self, value: u32) -> Self::Vector;

    /// Returns a register with `value` in every `u64` element.
    fn splat_u64(self, value: u64) -> Self::Vector;

    /// Reads a register from `from`, which need not be aligned.
    ///
    /// # Safety
    /// [`Self::BYTES`] bytes at `from` must be readable and initialised.
    #[inline(always)]
    unsafe fn read<T: Integer>(self, from: *const T) -> Self::Vector {
        // SAFETY: The caller guarantees that the bytes are readable, and any bits are a vector.
        unsafe { from.cast::<Self::Vector>().read_unaligned() }
    }

    /// Reads a register from the start of `from`, and panics if the slice is too short.
    #[inline(always)]
    fn load<T: Integer>(self, from: &[T]) -> Self::Vector {
        assert!(size_of_val(from) >= size_of::<Self::Vector>());
        // SAFETY: The assertion has shown that the slice holds a whole register.
        unsafe { self.read(from.as_ptr()) }
    }

    /// Reads 16 bytes at `from` into every 128-bit lane of a register.
    ///
    /// # Safety
    /// 16 bytes at `from` must be readable and initialised.
    #[inline(always)]
    unsafe fn splat_lane128(self, from: *const u8) -> Self::Vector {
        // SAFETY: Every address is `from`, at which the caller guarantees 16 readable bytes.
        unsafe { self.gather_lanes128(|_| from) }
    }

    /// Reads a register whose 128-bit lane number `i` comes from the address `from(i)`.
    ///
    /// # Safety
    /// For each `i` below [`Self::LANES128`], 16 bytes at `from(i)` must be readable and
    /// initialised.
    #[inline(always)]
    unsafe fn gather_lanes128<T: Integer>(self, from: impl Fn(usize) -> *const T) -> Self::Vector {
        let mut lanes128 = [[0u8; LANE128_BYTES]; WIDEST / LANE128_BYTES];
        for (number, lane128) in lanes128[..Self::LANES128].iter_mut().enumerate() {
            // SAFETY: The caller guarantees 16 readable bytes at each address.
            *lane128 = unsafe { from(number).cast::<[u8; LANE128_BYTES]>().read() };
        }
        self.load(lanes128.as_flattened())
    }

    /// Looks up each byte of `indices`, modulo `LEN`, in the table of `LEN` bytes at `from`.
    ///
    /// # Safety
    /// `LEN` must be 32, 64 or 128, and `LEN` bytes at `from` must be readable and initialised.
    #[inline(always)]
    unsafe fn permute_bytes<const LEN: usize>(
        self,
        from: *const u8,
        indices: Self::Vector,
    ) -> Self::Vector {
        let mut bytes = [0u8; WIDEST];
        indices.store(&mut bytes);
        // SAFETY: Each offset is below `LEN`, and the caller guarantees `LEN` readable bytes.
        self.load(&bytes.map(|index| unsafe { from.add(usize::from(index) % LEN).read() }))
    }

    /// Sets the first `len` elements at each of `targets` to `u32::MAX`, and leaves the following
    /// elements unchanged. `len` must be less than the number of elements in two vectors.
    ///
    /// # Safety
    /// Two vectors at each target must be initialised, readable and writable.
    #[inline(always)]
    unsafe fn fill_ones(self, targets: [*mut u32; 2], len: usize) {
        const ONES_THEN_ZEROS: [[u32; WIDEST / 2]; 2] = [[u32::MAX; WIDEST / 2], [0; WIDEST / 2]];
        debug_assert!(len < 2 * Self::U32S);
        for at in [0, Self::U32S] {
            let ones = self.load(&ONES_THEN_ZEROS.as_flattened()[WIDEST / 2 - len + at..]);
            // SAFETY: `at` selects one of the two vectors that the caller guarantees at each target.
            unsafe {
                let [first, second] =
                    [self.read(targets[0].add(at)), self.read(targets[1].add(at))];
                (first | ones).write(targets[0].add(at));
                (second | ones).write(targets[1].add(at));
            }
        }
    }

    /// Keeps the positions of two parallel lists at which `bits` are clear, sets the bits there, and
    /// returns how many positions were kept. Each of `lists` is two vectors of `u32` elements.
    ///
    /// ```text
    /// for each position i:
    ///     if lists[0][i] & bits[0] == 0 and lists[1][i] & bits[1] == 0:
    ///         append lists[0][i] | bits[0] to targets[0], and lists[1][i] | bits[1] to targets[1]
    /// ```
    ///
    /// Each of `bits` has one value in every element. The rest of the two vectors at each target may
    /// be overwritten.
    ///
    /// # Safety
    /// Two vectors at each of `targets` must be writable.
    #[inline(always)]
    unsafe fn add_where_free(
        self,
        lists: [[Self::Vector; 2]; 2],
        bits: [Self::Vector; 2],
        targets: [*mut u32; 2],
    ) -> usize {
        // SAFETY: The caller guarantees two writable vectors at each target.
        unsafe { add_where_free_by_vectors(lists, bits, targets) }
    }

    /// Transposes two bit matrices of 8 × 32. In each, bit `d` of `u32` number `i` becomes bit `i` of
    /// byte `d`.
    #[inline(always)]
    fn transpose(self, blocks: [&[u32; 8]; 2]) -> [[u8; 32]; 2] {
        let mut bytes = [[0; 32]; 2];
        for first in (0..2).step_by(Self::LANES128) {
            // Each 128-bit lane takes half of one block.
            // SAFETY: Each address is that of element 0 or 4 of an array of eight `u32`, so 16 bytes
            // follow it.
            let mut halves = unsafe {
                [
                    self.gather_lanes128(|lane128| blocks[(first + lane128) % 2].as_ptr()),
                    self.gather_lanes128(|lane128| blocks[(first + lane128) % 2][4..].as_ptr()),
                ]
            };
            for distance in [4, 2, 1] {
                let [low, high] = self.swap_bits(halves, distance);
                halves = low.zip_bytes(high);
            }
            for (half, vector) in halves.into_iter().enumerate() {
                let mut lanes128 = [[0; LANE128_BYTES]; WIDEST / LANE128_BYTES];
                vector.store(lanes128.as_flattened_mut());
                for (bytes, lane128) in bytes[first..].iter_mut().zip(&lanes128[..Self::LANES128]) {
                    bytes[half * LANE128_BYTES..][..LANE128_BYTES].copy_from_slice(lane128);
                }
            }
        }
        bytes
    }

    /// Does one round of a bit transposition. Within each field of 2 × `distance` bits, it swaps the
    /// upper half of the field in `low` with the lower half of the field in `high`.
    #[inline(always)]
    fn swap_bits(self, [low, high]: [Self::Vector; 2], distance: u32) -> [Self::Vector; 2] {
        let low_halves = self.splat_u64(u64::MAX / ((1 << distance) + 1));
        let differing = (low.shr_u64(distance) ^ high) & low_halves;
        [low ^ differing.shl_u64(distance), high ^ differing]
    }

    /// Replaces each byte with its low nibble in the even 128-bit lanes, and with its high nibble in
    /// the odd ones.
    #[inline(always)]
    fn alternate_nibbles(self, bytes: Self::Vector) -> Self::Vector {
        let kept = |parity: usize| {
            from_fn::<u8, WIDEST, _>(|at| if at / LANE128_BYTES % 2 == parity { 15 } else { 0 })
        };
        bytes & self.load(&kept(0)) | bytes.shr_u64(4) & self.load(&kept(1))
    }
}

/// Implements [`Backend::add_where_free`] by compressing one vector of each list at a time.
///
/// # Safety
/// Two vectors at each of `targets` must be writable.
#[inline(always)]
pub(super) unsafe fn add_where_free_by_vectors<V: Vector>(
    [first, second]: [[V; 2]; 2],
    bits: [V; 2],
    targets: [*mut u32; 2],
) -> usize {
    let mut end = 0;
    for (first, second) in first.into_iter().zip(second) {
        let free = (first & bits[0] | second & bits[1]).zero_mask_u32();
        debug_assert!(end * size_of::<u32>() <= size_of::<V>());
        // SAFETY: The first iteration keeps at most one vector of elements, so both iterations write
        // within the two vectors that the caller guarantees.
        unsafe {
            (first.compress_u32(free) | bits[0]).write(targets[0].add(end));
            (second.compress_u32(free) | bits[1]).write(targets[1].add(end));
        }
        end += free.count_ones() as usize;
    }
    end
}

/// A register, which each operation treats as `u64`, `u32`, `u16` or byte elements.
///
/// Only a [`Backend`] creates a register, so holding one proves that the CPU has the back end's
/// features. A mask has one bit for each element, with the first element in the lowest bit.
///
/// # Safety
/// The type must have 16, 32 or 64 bytes with no padding, and any bits must be a valid value. A mask
/// that it returns must have no bit beyond the last element, since kernels advance pointers by the
/// number of bits in a mask.
pub(crate) unsafe trait Vector:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
{
    /// Returns `self & !other`.
    fn and_not(self, other: Self) -> Self;

    /// Shifts each `u64` left by `bits`, which is below 64.
    fn shl_u64(self, bits: u32) -> Self;
    /// Shifts each `u64` right by `bits`, which is below 64.
    fn shr_u64(self, bits: u32) -> Self;
    /// Adds the `u64` elements, with wrapping.
    fn add_u64(self, other: Self) -> Self;
    /// Subtracts the `u64` elements, with wrapping.
    fn sub_u64(self, other: Self) -> Self;
    /// Returns the mask of the `u64` elements that are zero.
    fn zero_mask_u64(self) -> u32;
    /// Moves the `u64` elements of `mask` to the front, in order. The others are unspecified.
    fn compress_u64(self, mask: u32) -> Self;

    /// Shifts each `u32` left by one bit.
    fn shl_u32(self) -> Self;
    /// Shifts each `u32` right by one bit.
    fn shr_u32(self) -> Self;
    /// Adds the `u32` elements, with wrapping.
    fn add_u32(self, other: Self) -> Self;
    /// Subtracts the `u32` elements, with wrapping.
    fn sub_u32(self, other: Self) -> Self;
    /// Returns the mask of the `u32` elements that are zero.
    fn zero_mask_u32(self) -> u32;
    /// Returns the mask of the `u32` elements that are non-zero in every one of `vectors`.
    fn nonzero_mask_u32<const N: usize>(vectors: [Self; N]) -> u32;
    /// Moves the `u32` elements of `mask` to the front, in order. The others are unspecified.
    fn compress_u32(self, mask: u32) -> Self;

    /// Adds the `u16` elements, with saturation.
    fn add_u16(self, other: Self) -> Self;
    /// Multiplies the `u16` elements, with wrapping.
    fn multiply_u16(self, other: Self) -> Self;
    /// Multiplies the `u16` elements, and adds each two adjacent products into a `u32`. Every element
    /// must be below 2^15.
    fn dot_u16(self, other: Self) -> Self;
    /// Interleaves the `u16` elements of `self` and `other`. The first result takes them from the low
    /// half of each 128-bit lane, and the second from the high half.
    fn zip_u16(self, other: Self) -> [Self; 2];

    /// Adds the bytes. No sum may exceed 255.
    fn add_bytes(self, other: Self) -> Self;
    /// Multiplies the bytes, and adds each two adjacent products into a `u16`. Every byte of
    /// `factors` must be 0 or 1.
    fn dot_bytes(self, factors: Self) -> Self;
    /// Counts the set bits of each byte.
    fn popcount_bytes(self) -> Self;
    /// Counts the set bits of each byte, where every byte is below 16.
    #[inline(always)]
    fn popcount_nibbles(self) -> Self {
        self.popcount_bytes()
    }
    /// Returns the even bytes and the odd bytes, each widened to `u16`.
    fn split_bytes(self) -> [Self; 2];
    /// Interleaves the bytes of `self` and `other`. The first result takes them from the low half of
    /// each 128-bit lane, and the second from the high half.
    fn zip_bytes(self, other: Self) -> [Self; 2];
    /// Looks up each byte of `indices` in the corresponding 128-bit lane of `self`. An index must be
    /// below 16, or else at least [`NO_BYTE`], which gives zero.
    fn shuffle_bytes(self, indices: Self) -> Self;

    /// Writes the register to `to`, which need not be aligned.
    ///
    /// # Safety
    /// `size_of::<Self>()` bytes at `to` must be writable.
    #[inline(always)]
    unsafe fn write<T: Integer>(self, to: *mut T) {
        // SAFETY: The caller guarantees that the bytes are writable, and any bits are an integer.
        unsafe { to.cast::<Self>().write_unaligned(self) }
    }

    /// Writes the register to the start of `to`, and panics if the slice is too short.
    #[inline(always)]
    fn store<T: Integer>(self, to: &mut [T]) {
        assert!(size_of_val(to) >= size_of::<Self>());
        // SAFETY: The assertion has shown that the slice holds a whole register.
        unsafe { self.write(to.as_mut_ptr()) }
    }
}

/// An element type that registers may be read from and written over.
///
/// # Safety
/// The type must have no padding, and any bits must be a valid value.
pub(crate) unsafe trait Integer: Copy {}
// SAFETY: `u8` has no padding and no invalid value.
unsafe impl Integer for u8 {}
// SAFETY: `u16` has no padding and no invalid value.
unsafe impl Integer for u16 {}
// SAFETY: `u32` has no padding and no invalid value.
unsafe impl Integer for u32 {}
// SAFETY: `u64` has no padding and no invalid value.
unsafe impl Integer for u64 {}
