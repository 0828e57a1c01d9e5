//! The moment bound, taken about a cell's own centre.
//!
//! The *central moment* of k numbers is k·Σx² − (Σx)², which is k times the sum of their squared
//! distances from their mean. Number one colour's diagonals consecutively in each direction. For any
//! placement of its queens,
//!
//! ```text
//! central(rows) + central(columns) = 2 × (central(rising diagonals) + central(falling diagonals))
//! ```
//!
//! A cell fixes the left side. The queens' diagonals are distinct, which bounds the right side from
//! below, so a cell whose left side is smaller has no placement.

use std::ops::Add;

use super::lines::members;

/// The raw moments of some numbers. Adding two gives the moments of all their numbers together.
#[derive(Clone, Copy, Default)]
pub(super) struct Moments {
    count: u32,
    sum: u32,
    sum_of_squares: u32,
}

impl Moments {
    /// Returns the moments of the positions of the set bits of `lines`.
    pub(super) fn of(lines: u64) -> Self {
        members(lines)
            .map(|line| Self { count: 1, sum: line, sum_of_squares: line * line })
            .fold(Self::default(), Self::add)
    }

    /// Returns the central moment.
    pub(super) fn central(self) -> u32 {
        self.count * self.sum_of_squares - self.sum.pow(2)
    }
}

impl Add for Moments {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            count: self.count + other.count,
            sum: self.sum + other.sum,
            sum_of_squares: self.sum_of_squares + other.sum_of_squares,
        }
    }
}

/// Returns the least possible sum of the central moments of the rows and of the columns of `queens`
/// queens of one colour. It is reached if their diagonals are consecutive in both directions.
pub(super) fn least_central_moment(queens: u32) -> u32 {
    queens.pow(2) * queens.pow(2).saturating_sub(1) / 3
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_colours_of_every_solution_meet_the_bound() {
        for n in [5, 8, 11] {
            for board in crate::testing::solutions(n, &[]).unwrap() {
                for colour in 0..2 {
                    let own =
                        || board.queens().filter(|queen| (queen.row + queen.column) % 2 == colour);
                    let rows = Moments::of(own().map(|queen| 1 << queen.row).sum());
                    let columns = Moments::of(own().map(|queen| 1 << queen.column).sum());
                    assert!(rows.central() + columns.central() >= least_central_moment(rows.count));
                }
            }
        }
    }
}
