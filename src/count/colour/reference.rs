//! The reference implementation: the sum of a tile by scalar search, for audits and tests.
//!
//! It shares only the tile's cells and their weights with the optimised kernels. It lists
//! placements and numbers diagonals in its own way, uses no moment bound, and counts in 64 bits.
//!
//! ```text
//! for each colour, and each row set that goes with the odd columns:
//!     list the placements on the even columns, for several row sets at once
//!     place queens on the odd columns row by row, dropping the listed placements that they attack
//!     count the listed placements that are left after the last row
//! ```

use std::ops::Range;

use super::lines::{ColumnSet, RowSet, shifted};
use super::tile::{Choice, Tile};
use crate::count::{Halt, Stop};

/// How many placements are listed before they are searched. It bounds the memory that is used.
const BATCH: usize = 1 << 18;
/// How many sets X, and how many sets Y, are counted together. With more, more row pairs share each
/// search, and more memory is needed.
const ROW_SETS: usize = 8;

/// Returns the sum of weight × heavy ways × light ways, over the cells of `tile` and their shifts.
pub(super) fn sum(tile: &Tile, stop: &Stop) -> Result<u128, Halt> {
    tile.check()?;
    let n = tile.n;
    let [even_lines, odd_lines] = lines_by_parity(n);
    let mut total = 0;
    // A column shift is an even shift followed by a shift of 0 or 1. The even shift only permutes
    // the sets U, which are whole necklaces, so it is applied to V alone.
    for last_shift in 0..2 {
        let mut v = Vec::new();
        for shift in tile.column_shifts().filter(|shift| shift % 2 == last_shift) {
            v.extend(
                tile.v.iter().map(|v| Choice {
                    set: ColumnSet(shifted(n, v.set.0, shift - last_shift)),
                    ..*v
                }),
            );
        }
        if v.is_empty() {
            continue;
        }
        let columns = |flip_even: u32, flip_odd: u32| {
            Columns::new(
                v.iter().map(|v| shifted(n, v.set.0 ^ flip_even, last_shift)).collect(),
                tile.u.iter().map(|u| shifted(n, u.set.0 ^ flip_odd, last_shift)).collect(),
            )
        };
        let colours = [columns(0, 0), columns(even_lines, odd_lines)];
        let weights: Vec<u32> =
            tile.u.iter().flat_map(|u| v.iter().map(|v| u.weight_with(v))).collect();
        for x in tile.x.chunks(ROW_SETS) {
            for y in tile.y.chunks(ROW_SETS) {
                total += sum_row_pairs(n, row_pairs(tile, x, y), &colours, &weights, stop)?;
            }
        }
    }
    Ok(total)
}

/// The cells that share one X and one Y.
struct RowPair {
    weight: u32,
    /// The row shifts at which the cells are counted.
    shifts: Range<u32>,
    /// The rows of the heavy colour and of the light colour.
    colours: [ColourRows; 2],
}

/// One colour's rows in a [`RowPair`], and its ways at the shift that was counted last.
struct ColourRows {
    /// The unshifted rows that go with the odd columns.
    with_odd: u32,
    /// The unshifted rows that go with the even columns.
    with_even: u32,
    /// The shape of the rows for which `ways` were counted.
    counted_shape: Option<u32>,
    /// The colour's ways for each U, and within that for each V.
    ways: Vec<u64>,
}

impl ColourRows {
    fn new(with_odd: u32, with_even: u32) -> Self {
        Self { with_odd, with_even, counted_shape: None, ways: Vec::new() }
    }

    /// Returns the rows after a `shift`, translated so that the first is row 0. A translation does
    /// not change the ways, so they stay valid until a shift gives the rows another shape.
    fn shape(&self, n: u32, shift: u32) -> u32 {
        let rows = shifted(n, self.with_odd | self.with_even, shift);
        rows.unbounded_shr(rows.trailing_zeros())
    }
}

/// Returns the row pairs of `tile` that combine one of `x_sets` with one of `y_sets`.
fn row_pairs(tile: &Tile, x_sets: &[Choice<RowSet>], y_sets: &[Choice<RowSet>]) -> Vec<RowPair> {
    let lines = lines_by_parity(tile.n);
    let x_lines = lines[tile.x_parity as usize];
    let y_lines = lines[1 - tile.x_parity as usize];
    let mut pairs = Vec::new();
    for x in x_sets {
        for (y, shifts) in y_sets.iter().zip(tile.row_shifts(x.set, y_sets)) {
            let heavy = ColourRows::new(x.set.0, y.set.0);
            let light = ColourRows::new(y.set.0 ^ y_lines, x.set.0 ^ x_lines);
            pairs.push(RowPair { weight: x.weight_with(y), shifts, colours: [heavy, light] });
        }
    }
    pairs
}

/// Returns the sum of weight × heavy ways × light ways over `pairs` and their row shifts.
///
/// `colours` has the columns of the heavy and the light colour. `column_weights` has a weight for
/// each U, and within that for each V.
fn sum_row_pairs(
    n: u32,
    mut pairs: Vec<RowPair>,
    colours: &[Columns; 2],
    column_weights: &[u32],
    stop: &Stop,
) -> Result<u128, Halt> {
    let mut total = 0;
    for shift in 0..n.max(1) {
        let mut counted: Vec<&mut RowPair> =
            pairs.iter_mut().filter(|pair| pair.shifts.contains(&shift)).collect();
        for (colour, columns) in colours.iter().enumerate() {
            let rows = counted.iter_mut().map(|pair| &mut pair.colours[colour]);
            let stale = rows.filter(|rows| rows.counted_shape != Some(rows.shape(n, shift)));
            recount(n, shift, stale.collect(), columns, stop)?;
        }
        for RowPair { weight, colours: [heavy, light], .. } in counted {
            let ways = heavy.ways.iter().zip(&light.ways);
            for (&column_weight, (&heavy, &light)) in column_weights.iter().zip(ways) {
                let cell_ways = u128::from(heavy) * u128::from(light);
                total += u128::from(*weight * column_weight) * cell_ways;
            }
        }
    }
    Ok(total)
}

/// Counts the ways of each of `stale` at a row `shift`. Entries that have the same rows on the odd
/// columns share one search.
fn recount(
    n: u32,
    shift: u32,
    mut stale: Vec<&mut ColourRows>,
    columns: &Columns,
    stop: &Stop,
) -> Result<(), Halt> {
    stale.sort_by_key(|rows| rows.with_odd);
    for sharing in stale.chunk_by_mut(|a, b| a.with_odd == b.with_odd) {
        let with_odd = shifted(n, sharing[0].with_odd, shift);
        let with_even: Vec<u32> =
            sharing.iter().map(|rows| shifted(n, rows.with_even, shift)).collect();
        let ways = columns.ways(&with_even, with_odd, stop)?;
        for (index, rows) in sharing.iter_mut().enumerate() {
            let for_each_u = ways.chunks(columns.even.len()).skip(index).step_by(with_even.len());
            rows.ways = for_each_u.flatten().copied().collect();
            rows.counted_shape = Some(rows.shape(n, shift));
        }
    }
    Ok(())
}

/// Returns the even lines and the odd lines of a board.
fn lines_by_parity(n: u32) -> [u32; 2] {
    [0x5555_5555, 0xaaaa_aaaa].map(|lines| lines & ((1u64 << n) - 1) as u32)
}

/// The column sets of one colour.
///
/// After a shift by one, the "even" sets have odd lines and the "odd" sets have even lines. That
/// makes no difference to the search.
pub(super) struct Columns {
    even: Vec<u32>,
    /// The number of odd sets.
    odd_sets: usize,
    /// A table that is indexed by [`slot`]. For an odd set, it has the set's position in the list.
    /// For a proper subset of an odd set, it has the columns that extend it towards some odd set.
    table: Vec<u32>,
}

/// Returns a number below 2^17 that is different for each set of lines of one parity.
fn slot(lines: u32) -> usize {
    (lines ^ lines >> 15) as usize % (1 << 17)
}

/// A placement on the even columns.
#[derive(Clone, Copy)]
struct Placement {
    diagonals: u64,
    /// The index of the placement's combination of a row set and a column set.
    group: usize,
}

/// Returns a bit for each of the two diagonals through a square, among those of its colour.
fn diagonals(row: u32, column: u32) -> u64 {
    1 << ((column + 31 - row) / 2) | 1 << (63 - (row + column) / 2)
}

/// Returns the members of `lines` in increasing order.
fn lowest_first(lines: u32) -> impl Iterator<Item = u32> {
    let rests = std::iter::successors(Some(lines), |&rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(u32::trailing_zeros)
}

impl Columns {
    /// Prepares to search these column sets. The `odd` sets must be distinct and of one size.
    pub(super) fn new(even: Vec<u32>, odd: Vec<u32>) -> Self {
        let odd_sets = odd.len();
        let mut table = vec![0; 1 << 17];
        for (position, &set) in (0..).zip(&odd) {
            table[slot(set)] = position;
        }
        let mut pending = odd;
        while let Some(set) = pending.pop() {
            for column in lowest_first(set) {
                let subset = set ^ 1 << column;
                if table[slot(subset)] == 0 {
                    pending.push(subset);
                }
                table[slot(subset)] |= 1 << column;
            }
        }
        Self { even, odd_sets, table }
    }

    /// Counts the ways of a colour that has the rows `with_odd` on the odd columns, and one of the
    /// row sets `with_even` on the even columns.
    ///
    /// The result is ordered by odd column set, then by row set, and then by even column set.
    pub(super) fn ways(
        &self,
        with_even: &[u32],
        with_odd: u32,
        stop: &Stop,
    ) -> Result<Vec<u64>, Halt> {
        // The middle rows come first, since a queen there attacks the most.
        let mut search_rows: Vec<u32> = lowest_first(with_odd).collect();
        let middle = search_rows.iter().sum::<u32>() / search_rows.len().max(1) as u32;
        search_rows.sort_by_key(|row| row.abs_diff(middle));

        let groups = with_even.len() * self.even.len();
        let ways = vec![0; self.odd_sets * groups];
        let mut search = Search { table: &self.table, groups, ways, stop };
        let mut listed = Vec::new();
        for group in 0..groups {
            stop.check()?;
            let rows = with_even[group / self.even.len()];
            let columns = self.even[group % self.even.len()];
            list_placements(rows, columns, Placement { diagonals: 0, group }, &mut listed);
            if listed.len() >= BATCH || group + 1 == groups {
                let mut buffers = vec![Vec::new(); search_rows.len()];
                search.place(&search_rows, 0, 0, &listed, &mut buffers)?;
                listed.clear();
            }
        }
        Ok(search.ways)
    }
}

/// The state of a search that places queens on the odd columns.
struct Search<'a> {
    /// The [`Columns::table`].
    table: &'a [u32],
    groups: usize,
    /// The ways found so far for each odd column set, and within that for each group.
    ways: Vec<u64>,
    stop: &'a Stop,
}

impl Search<'_> {
    /// Places a queen in each of `rows` in every way, and counts the placements that survive.
    ///
    /// The queens so far hold `taken_columns` and `taken_diagonals`, and `listed` has the placements
    /// that they do not attack. `buffers` has a buffer for each row.
    fn place(
        &mut self,
        rows: &[u32],
        taken_columns: u32,
        taken_diagonals: u64,
        listed: &[Placement],
        buffers: &mut [Vec<Placement>],
    ) -> Result<(), Halt> {
        let Some((&row, later_rows)) = rows.split_first() else {
            let odd_set = self.table[slot(taken_columns)] as usize;
            let ways = &mut self.ways[odd_set * self.groups..];
            for placement in listed {
                ways[placement.group] += 1;
            }
            return Ok(());
        };
        self.stop.check()?;
        let (buffer, later_buffers) = buffers.split_first_mut().expect("each row has a buffer");
        if buffer.len() < listed.len() {
            *buffer = listed.to_vec();
        }
        for column in lowest_first(self.table[slot(taken_columns)]) {
            let queen = diagonals(row, column);
            if queen & taken_diagonals != 0 {
                continue;
            }
            // Every placement is written, and only a survivor is kept, so the loop has no branch.
            let survivors = &mut buffer[..listed.len()];
            let mut len = 0;
            for &placement in listed {
                survivors[len] = placement;
                len += usize::from(placement.diagonals & queen == 0);
            }
            if len > 0 {
                let columns = taken_columns | 1 << column;
                let diagonals = taken_diagonals | queen;
                self.place(later_rows, columns, diagonals, &survivors[..len], later_buffers)?;
            }
        }
        Ok(())
    }
}

/// Appends to `listed` every way to extend `partial` by a queen in each of `rows` and `columns`.
fn list_placements(rows: u32, columns: u32, partial: Placement, listed: &mut Vec<Placement>) {
    if rows == 0 {
        listed.push(partial);
        return;
    }
    for column in lowest_first(columns) {
        let queen = diagonals(rows.trailing_zeros(), column);
        if queen & partial.diagonals == 0 {
            let longer = Placement { diagonals: partial.diagonals | queen, ..partial };
            list_placements(rows & (rows - 1), columns ^ 1 << column, longer, listed);
        }
    }
}
