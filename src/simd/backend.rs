//! The operations that kernels are written against, once, for every instruction set.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, BitXor};

use super::Features;

/// Bytes in a *128-bit lane* of a register. Shuffles stay within one.
pub(crate) const LANE128_BYTES: usize = 16;
/// Bytes in the widest register.
pub(crate) const WIDEST: usize = 64;
/// Words in the widest register.
pub(crate) const WIDEST_U64S: usize = WIDEST / 8;
/// From this place up, [`Vector::shuffle_bytes`] takes a zero.
pub(crate) const NO_BYTE: u8 = 0x80;

/// An instruction set.
///
/// # Safety
/// A value may exist only on a CPU that has [`Self::FEATURES`]. The sizes must keep their defaults.
pub(crate) unsafe trait Backend: Copy {
    /// One register.
    type Vector: Vector;
    /// What [`vectorised!`](super::vectorised) enables.
    const FEATURES: Features;
    /// How many of the low bits of a byte one instruction can count: 4 or 8.
    const POPCOUNT_BITS: usize;
    /// How many registers there are.
    const REGISTERS: usize;
    /// Whether [`Self::permute_bytes`] is one instruction.
    const HAS_BYTE_PERMUTE: bool = Self::POPCOUNT_BITS == 8 && Self::BYTES == WIDEST;
    /// Bytes in a register.
    const BYTES: usize = size_of::<Self::Vector>();
    /// 16-bit shorts in a register.
    const U16S: usize = Self::BYTES / 2;
    /// 32-bit ints in a register.
    const U32S: usize = Self::BYTES / 4;
    /// 64-bit words in a register.
    const U64S: usize = Self::BYTES / 8;
    /// 128-bit lanes in a register.
    const LANES128: usize = Self::BYTES / LANE128_BYTES;

    /// `int` in every int.
    fn splat(self, int: u32) -> Self::Vector;

    /// `word` in every word.
    fn splat_u64(self, word: u64) -> Self::Vector;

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

    /// Reads a 128-bit lane from any address into every 128-bit lane of a register.
    ///
    /// # Safety
    /// The 128-bit lane must be readable and initialised.
    #[inline(always)]
    unsafe fn splat_lane128(self, from: *const u8) -> Self::Vector {
        // SAFETY: the caller vouches for the 128-bit lane.
        unsafe { self.gather_lanes128(|_| from) }
    }

    /// Reads each 128-bit lane of a register from an address of its own, `from(128-bit lane)`.
    ///
    /// # Safety
    /// A 128-bit lane at each address must be readable and initialised.
    #[inline(always)]
    unsafe fn gather_lanes128<T: Integer>(self, from: impl Fn(usize) -> *const T) -> Self::Vector {
        let mut lanes128 = [[0u8; LANE128_BYTES]; WIDEST / LANE128_BYTES];
        for (number, lane128) in lanes128[..Self::LANES128].iter_mut().enumerate() {
            // SAFETY: the caller vouches for the 128-bit lane.
            *lane128 = unsafe { from(number).cast::<[u8; LANE128_BYTES]>().read() };
        }
        self.load(lanes128.as_flattened())
    }

    /// For each byte of `places`, that one of the `LEN` bytes at `from`. `LEN` is 32, 64 or 128.
    ///
    /// # Safety
    /// Those bytes must be readable and initialised.
    #[inline(always)]
    unsafe fn permute_bytes<const LEN: usize>(
        self,
        from: *const u8,
        places: Self::Vector,
    ) -> Self::Vector {
        let mut bytes = [0u8; WIDEST];
        places.store(&mut bytes);
        // SAFETY: the caller vouches for the bytes.
        self.load(&bytes.map(|place| unsafe { from.add(usize::from(place) % LEN).read() }))
    }

    /// Sets every bit of the `len` ints at each of `targets`, which are under two vectors.
    ///
    /// # Safety
    /// Two vectors at each must be initialised and writable.
    #[inline(always)]
    unsafe fn fill_ones(self, targets: [*mut u32; 2], len: usize) {
        const EDGE: [[u32; WIDEST / 2]; 2] = [[u32::MAX; WIDEST / 2], [0; WIDEST / 2]];
        for at in [0, Self::U32S] {
            let ones = self.load(&EDGE.as_flattened()[WIDEST / 2 - len + at..]);
            // SAFETY: the caller vouches for the targets.
            unsafe {
                let [first, second] =
                    [self.read(targets[0].add(at)), self.read(targets[1].add(at))];
                (first | ones).write(targets[0].add(at));
                (second | ones).write(targets[1].add(at));
            }
        }
    }

    /// `pairs` has two vectors of each of two lists. Of the places at which neither list has a bit of its
    /// `wanted`, this adds those bits, writes the ints in order to that list's target, and says how many.
    ///
    /// # Safety
    /// Two vectors at each of `targets` must be writable.
    #[inline(always)]
    unsafe fn add_where_free(
        self,
        pairs: [[Self::Vector; 2]; 2],
        wanted: [Self::Vector; 2],
        targets: [*mut u32; 2],
    ) -> usize {
        // SAFETY: the caller vouches for the targets.
        unsafe { add_by_halves(pairs, wanted, targets) }
    }

    /// Transposes two runs of eight ints. In each, bit i of byte d is bit d of int i.
    #[inline(always)]
    fn transpose(self, ints: [&[u32; 8]; 2]) -> [[u8; 32]; 2] {
        let mut bytes = [[0; 32]; 2];
        for first in (0..2).step_by(Self::LANES128) {
            // A 128-bit lane has half of one run.
            // SAFETY: four ints follow each of these.
            let mut halves = unsafe {
                [
                    self.gather_lanes128(|lane128| ints[(first + lane128) % 2].as_ptr()),
                    self.gather_lanes128(|lane128| ints[(first + lane128) % 2][4..].as_ptr()),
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

    /// One round of a transposition. Of each 2 × `distance` bits, it swaps the high half of those in
    /// `low` with the low half of those in `high`.
    #[inline(always)]
    fn swap_bits(self, [low, high]: [Self::Vector; 2], distance: u32) -> [Self::Vector; 2] {
        let low_halves = self.splat_u64(u64::MAX / ((1 << distance) + 1));
        let differing = (low.shr_u64(distance) ^ high) & low_halves;
        [low ^ differing.shl_u64(distance), high ^ differing]
    }

    /// Keeps the low four bits of each byte in the even 128-bit lanes, and the high four in the odd ones,
    /// where they move down.
    #[inline(always)]
    fn alternate_nibbles(self, bytes: Self::Vector) -> Self::Vector {
        let kept = |lane128: usize| {
            from_fn::<u8, WIDEST, _>(|at| if at / LANE128_BYTES % 2 == lane128 { 15 } else { 0 })
        };
        bytes & self.load(&kept(0)) | bytes.shr_u64(4) & self.load(&kept(1))
    }
}

/// [`Backend::add_where_free`], one vector at a time.
///
/// # Safety
/// As for that.
#[inline(always)]
pub(super) unsafe fn add_by_halves<V: Vector>(
    [first, second]: [[V; 2]; 2],
    wanted: [V; 2],
    targets: [*mut u32; 2],
) -> usize {
    let mut end = 0;
    for (first, second) in first.into_iter().zip(second) {
        let free = (first & wanted[0] | second & wanted[1]).zero_mask_u32();
        // SAFETY: the caller vouches for the targets, and the first half keeps at most one vector.
        unsafe {
            (first.compress_u32(free) | wanted[0]).write(targets[0].add(end));
            (second.compress_u32(free) | wanted[1]).write(targets[1].add(end));
        }
        end += free.count_ones() as usize;
    }
    end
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

    /// Shifts each word up by `bits`, which is under 64.
    fn shl_u64(self, bits: u32) -> Self;
    /// Shifts each word down by `bits`, which is under 64.
    fn shr_u64(self, bits: u32) -> Self;
    /// Wrapping sum of each word.
    fn add_u64(self, other: Self) -> Self;
    /// Wrapping difference of each word.
    fn sub_u64(self, other: Self) -> Self;
    /// Selects the words that are zero.
    fn zero_mask_u64(self) -> u32;
    /// Moves the selected words to the front, in order. The rest is unspecified.
    fn compress_u64(self, selection: u32) -> Self;

    /// Shifts each int up by one bit.
    fn shl_u32(self) -> Self;
    /// Shifts each int down by one bit.
    fn shr_u32(self) -> Self;
    /// Wrapping sum of each int.
    fn add_u32(self, other: Self) -> Self;
    /// Wrapping difference of each int.
    fn sub_u32(self, other: Self) -> Self;
    /// Selects the ints that are zero.
    fn zero_mask_u32(self) -> u32;
    /// Selects the ints that are non-zero in every one of `vectors`.
    fn nonzero_mask_u32<const N: usize>(vectors: [Self; N]) -> u32;
    /// Moves the selected ints to the front, in order. The rest is unspecified.
    fn compress_u32(self, selection: u32) -> Self;

    /// Saturating sum of each short.
    fn add_u16(self, other: Self) -> Self;
    /// Wrapping product of each short.
    fn multiply_u16(self, other: Self) -> Self;
    /// In each int, the sum of the products of its two shorts with those of `other`. No short may
    /// reach 2^15.
    fn dot_u16(self, other: Self) -> Self;
    /// Takes shorts from `self` and `other` by turns: from the low half of each 128-bit lane, and from
    /// the high half.
    fn zip_u16(self, other: Self) -> [Self; 2];

    /// Sum of each byte. None may pass 255.
    fn add_bytes(self, other: Self) -> Self;
    /// In each short, the sum of those of its two bytes for which `wanted` has 1 and not 0.
    fn dot_bytes(self, wanted: Self) -> Self;
    /// The number of bits set in each byte.
    fn popcount_bytes(self) -> Self;
    /// The number of bits set in each byte, none of which is above 15.
    #[inline(always)]
    fn popcount_nibbles(self) -> Self {
        self.popcount_bytes()
    }
    /// The even bytes and the odd ones, as shorts.
    fn split_bytes(self) -> [Self; 2];
    /// Takes bytes from `self` and `other` by turns: from the low half of each 128-bit lane, and from the
    /// high half.
    fn zip_bytes(self, other: Self) -> [Self; 2];
    /// Each byte of `places` names a byte in its own 128-bit lane of `self`, or is at least [`NO_BYTE`].
    fn shuffle_bytes(self, places: Self) -> Self;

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
