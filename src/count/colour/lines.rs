//! Sets of lines, as bitmasks. A *line* is a row or a column, and lines are numbered from 0.

/// Whether a set holds even or odd lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Parity {
    Even,
    Odd,
}

impl Parity {
    pub(super) const BOTH: [Self; 2] = [Self::Even, Self::Odd];

    /// Returns the set of all lines of this parity on a board of size `n`.
    pub(super) fn lines(self, n: u32) -> u32 {
        (0x5555_5555 << self as u32) & ((1u64 << n) - 1) as u32
    }

    /// Returns the number of lines of this parity on a board of size `n`.
    pub(super) fn width(self, n: u32) -> u32 {
        self.lines(n).count_ones()
    }

    /// Returns the lines of this parity that a [`packed`] set stands for.
    pub(super) fn unpack(self, mut set: u32) -> u32 {
        for (shift, keep) in
            [(8, 0x00ff_00ff), (4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)]
        {
            set = (set | set << shift) & keep;
        }
        set << self as u32
    }

    /// Returns the parity of the line that is `lines` lines after a line of this parity.
    pub(super) fn moved(self, lines: u32) -> Self {
        if (self as u32 + lines).is_multiple_of(2) { Parity::Even } else { Parity::Odd }
    }
}

/// A set of rows of one parity. Bit `r` is row `r`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct RowSet(pub(super) u32);

/// A set of columns of one parity. Bit `c` is column `c`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ColumnSet(pub(super) u32);

/// Returns the positions of the set bits, lowest first.
#[inline(always)]
pub(super) fn members(bits: impl Into<u64>) -> impl Iterator<Item = u32> {
    let mut bits = bits.into();
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros())?;
        bits &= bits - 1;
        Some(lowest)
    })
}

/// Returns the mirror image of `lines`, in which line i becomes line n − 1 − i.
pub(super) fn mirror(n: u32, lines: u32) -> u32 {
    lines.reverse_bits().checked_shr(32 - n).unwrap_or(0)
}

/// Shifts `lines` cyclically, so that line i becomes line (i − `by`) mod n. `by` is at most `n`.
pub(super) fn shifted(n: u32, lines: u32, by: u32) -> u32 {
    let twice = u64::from(lines) << n | u64::from(lines);
    (twice >> by & ((1 << n) - 1)) as u32
}

/// Adds `n` to each of `lines` that is before `cut`, which is at most `n`. The result has the shape of
/// [`shifted`], but the other lines keep their positions.
pub(super) fn lifted(n: u32, lines: u32, cut: u32) -> u64 {
    u64::from(shifted(n, lines, cut)) << cut
}

/// Packs `lines` of one parity into consecutive bits, so that line i becomes bit ⌊i/2⌋.
pub(super) fn packed(lines: u32) -> u32 {
    let mut bits = (lines | lines >> 1) & Parity::Even.lines(32);
    for (shift, keep) in [(1, 0x3333_3333), (2, 0x0f0f_0f0f), (4, 0x00ff_00ff), (8, 0x0000_ffff)] {
        bits = (bits | bits >> shift) & keep;
    }
    bits
}

/// Returns every set of `size` bits out of the lowest `width`, in increasing order (Gosper's hack).
pub(super) fn subsets(width: u32, size: u32) -> impl Iterator<Item = u32> {
    let next = |&set: &u32| {
        let carried = set + (set & set.wrapping_neg());
        (set != 0).then(|| carried | (set ^ carried) >> (set.trailing_zeros() + 2))
    };
    std::iter::successors(Some((1 << size) - 1), next).take_while(move |&set| set < 1 << width)
}

/// Returns every subset of `lines` that has `size` members, in increasing order.
pub(super) fn subsets_of(lines: u32, size: u32) -> impl Iterator<Item = u32> {
    let lines: Vec<u32> = members(lines).collect();
    subsets(lines.len() as u32, size)
        .map(move |chosen| members(chosen).map(|at| 1 << lines[at as usize]).sum())
}

/// Returns the sum of the squared distances of `lines` from the board's centre. Distances are measured
/// in half squares, so that they are whole numbers.
pub(super) fn moment(n: u32, lines: u32) -> u32 {
    members(lines).map(|line| (2 * line + 1).abs_diff(n).pow(2)).sum()
}

/// Returns the least possible sum of the [`moment`]s of the rows and of the columns of `queens` queens
/// of one colour.
///
/// That sum is half the sum of their squared diagonal numbers, and k distinct diagonals of one
/// colour and direction have squares that add up to at least (k³ − k)/3 whole squares.
pub(super) fn least_moment(queens: u32) -> u32 {
    4 * (queens.pow(3) - queens) / 3
}
