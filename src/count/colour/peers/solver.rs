//! The tuned value of a chunk of a unit.
//!
//! ```text
//! fill a matrix with the light colour's ways
//! keep those of the cells with the usual weight, and sum the heavy colour against them
//! join each cell that has another weight, or too many light ways for an entry, by itself
//! ```

use super::{Cells, UnitPlan};
use crate::count::colour::limits::Limits;
use crate::count::colour::lines::{ColumnSet, Parity, RowSet};
use crate::count::colour::prefix::{Matrix, PrefixJoin};
use crate::count::colour::share::Whole;
use crate::count::colour::side::{Colour, Side};
use crate::count::{Chunk, Stop, Stopped, Worker};
use crate::simd::{Backend, Kernel, VectorPath};

/// The buffers for a chunk, kept from one to the next.
pub(super) struct Solver<'a> {
    plan: &'a UnitPlan,
    path: VectorPath,
    largest_entry: u16,
    join: PrefixJoin,
    light: Matrix,
    entries: Matrix,
}

impl<'a> Solver<'a> {
    pub(super) fn new(plan: &'a UnitPlan, path: VectorPath, limits: Limits) -> Self {
        let (join, light, entries) =
            (PrefixJoin::new(limits), Matrix::default(), Matrix::default());
        Self { plan, path, largest_entry: limits.entry, join, light, entries }
    }
}

impl Worker for Solver<'_> {
    fn value(&mut self, chunk: Chunk, stop: &Stop) -> Result<u128, Stopped> {
        let cells = &self.plan.cells(chunk);
        if cells.odd_columns.is_empty() {
            Ok(0)
        } else {
            self.path.dispatch(Solve { solver: self, cells, stop })
        }
    }
}

/// The heavy and the light colour of a box of cells, from its black lines. Both stream the odd
/// columns, and each streams the rows of the parity that the other indexes.
fn colours(n: u32, [even_rows, odd_rows, even_columns, odd_columns]: [&[u32]; 4]) -> [Colour; 2] {
    let side = |is_white: bool,
                (row_parity, rows): (Parity, &[u32]),
                (column_parity, columns): (Parity, &[u32])| {
        let flip = |parity: Parity| if is_white { parity.lines(n) } else { 0 };
        let rows = rows.iter().map(|set| RowSet(set ^ flip(row_parity))).collect();
        let columns = columns.iter().map(|set| ColumnSet(set ^ flip(column_parity))).collect();
        Side { n, row_parity, column_parity, rows, columns }
    };
    let rows = [(Parity::Even, even_rows), (Parity::Odd, odd_rows)];
    let [black, white] = [false, true].map(|is_white| Colour {
        indexed: side(is_white, rows[usize::from(is_white)], (Parity::Even, even_columns)),
        streamed: side(is_white, rows[usize::from(!is_white)], (Parity::Odd, odd_columns)),
    });
    if 2 * (even_rows[0] | odd_rows[0]).count_ones() >= n { [black, white] } else { [white, black] }
}

struct Solve<'a, 'plan> {
    solver: &'a mut Solver<'plan>,
    cells: &'a Cells<'plan>,
    stop: &'a Stop,
}

impl Kernel for Solve<'_, '_> {
    type Output = Result<u128, Stopped>;

    fn run<B: Backend>(self, backend: B) -> Self::Output {
        let Self {
            solver: Solver { largest_entry, join, light: light_ways, entries, .. },
            cells,
            stop,
        } = self;
        let &Cells { weights, rows, even_columns, .. } = cells;
        let (odd_columns, images): (Vec<u32>, Vec<u32>) = cells.odd_columns.iter().copied().unzip();
        let (n, usual) = (weights.n, weights.usual_of_columns());
        let [heavy, light] = colours(n, [&rows.even, &rows.odd, even_columns, &odd_columns]);
        join.fill(backend, &light, light_ways, &mut Whole, stop)?;
        entries.reshape(heavy.streamed.groups(), heavy.indexed.groups());
        entries.clear();

        // X has the rows that the heavy colour streams, and Y those that it indexes.
        let (x_sets, y_sets) = match heavy.streamed.row_parity {
            Parity::Even => (&rows.even, &rows.odd),
            Parity::Odd => (&rows.odd, &rows.even),
        };
        let ranks_with = |y: &u32| x_sets.iter().map(|x| rows.rank(weights, x | y)).collect();
        let row_ranks: Vec<Vec<Option<u64>>> = y_sets.iter().map(ranks_with).collect();
        let (mut row, mut total) = (vec![0; light_ways.padded_lanes()], 0);
        for (u, odd) in odd_columns.iter().enumerate() {
            stop.check()?;
            let column_ranks: Vec<u64> =
                even_columns.iter().map(|even| weights.rank(even | odd)).collect();
            for (y, row_ranks) in row_ranks.iter().enumerate() {
                light_ways.read_row(u * y_sets.len() + y, &mut row);
                for (x, (row_rank, ways)) in
                    row_ranks.iter().zip(row.chunks(even_columns.len())).enumerate()
                {
                    let Some(row_rank) = *row_rank else { continue };
                    for (v, (&column_rank, &ways)) in column_ranks.iter().zip(ways).enumerate() {
                        let weight = weights.of_columns(row_rank, column_rank);
                        if weight == usual && ways <= *largest_entry {
                            entries.set(u * x_sets.len() + x, y * even_columns.len() + v, ways);
                        } else if weight > 0 && ways > 0 {
                            let black = [Parity::Even, Parity::Odd]
                                .map(|parity| [(x_sets[x] | y_sets[y]) & parity.lines(n)]);
                            let [heavy, light] =
                                colours(n, [&black[0], &black[1], &[even_columns[v]], &[*odd]]);
                            let ways = u128::from(join.ways(backend, &heavy, stop)?)
                                * u128::from(join.ways(backend, &light, stop)?);
                            total += u128::from(weight * images[u]) * ways;
                        }
                    }
                }
            }
        }
        total +=
            u128::from(usual) * join.sum(backend, &heavy, entries, &images, &mut Whole, stop)?;
        Ok(u128::from(rows.weight) * total)
    }
}
