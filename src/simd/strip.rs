//! Shorts in memory, whatever the register width, and their rearrangement.

use std::array::from_fn;
use std::ops::BitAnd;

/// One cache line of counts.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Line(pub(crate) [u16; Line::SHORTS]);

impl Line {
    /// Shorts in a line.
    pub(crate) const SHORTS: usize = 32;

    /// The shorts of `lines`, one after the other.
    pub(crate) fn flatten(lines: &[Line]) -> &[u16] {
        // SAFETY: a line is its shorts, with no padding.
        unsafe { std::slice::from_raw_parts(lines.as_ptr().cast(), lines.len() * Self::SHORTS) }
    }
}

/// Sixteen counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C, align(32))]
pub(crate) struct Strip(pub(crate) [u16; Strip::SHORTS]);

impl Strip {
    /// Shorts in a strip.
    pub(crate) const SHORTS: usize = 16;

    /// All ones in the positions that are `wanted`.
    pub(crate) fn mask(wanted: impl Fn(usize) -> bool) -> Self {
        Self(from_fn(|at| if wanted(at) { u16::MAX } else { 0 }))
    }

    /// Saturating sum of each short.
    #[inline(always)]
    pub(crate) fn plus(mut self, other: Self) -> Self {
        for at in 0..Self::SHORTS {
            self.0[at] = self.0[at].saturating_add(other.0[at]);
        }
        self
    }
}

impl BitAnd for Strip {
    type Output = Self;

    #[inline(always)]
    fn bitand(mut self, other: Self) -> Self {
        for at in 0..Self::SHORTS {
            self.0[at] &= other.0[at];
        }
        self
    }
}

/// For each position of a strip, the position that it is taken from, or none for a zero.
///
/// It is held as two byte shuffles, one for each half of the source, as x86 and Arm take them.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
pub(crate) struct Shuffle(pub(super) [[u8; size_of::<Strip>()]; 2]);

impl Shuffle {
    /// The byte of a shuffle that takes nothing.
    const ZERO: u8 = 0x80;

    /// Takes each position from `source(position)`, which is below 16.
    pub(crate) fn new(source: impl Fn(usize) -> Option<usize>) -> Self {
        Self(from_fn(|half| {
            from_fn(|byte| match source(byte / 2) {
                Some(from) if from / 8 == half => (from % 8 * 2 + byte % 2) as u8,
                _ => Self::ZERO,
            })
        }))
    }

    /// The shuffle in scalar code.
    #[inline(always)]
    pub(super) fn apply(&self, strip: &Strip) -> Strip {
        let short = |half: usize, at: usize| match self.0[half][2 * at] {
            Self::ZERO => 0,
            byte => strip.0[8 * half + usize::from(byte / 2 % 8)],
        };
        Strip(from_fn(|at| short(0, at) | short(1, at)))
    }
}
