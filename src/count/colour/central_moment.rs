//! The moment bound, about a cell's own centre.
//!
//! The *spread* of k numbers is k times the sum of their squared distances from their mean. That of
//! a colour's rows plus that of its columns is twice the spread of its diagonal numbers, both ways
//! together. So a cell fixes what its diagonals must come to, and different diagonals cannot be
//! bunched up without limit.

use std::ops::Add;

use super::lines::members;

/// So many numbers, their sum and the sum of their squares.
#[derive(Clone, Copy)]
pub(super) struct Moments(u32, u32, u32);

impl Moments {
    /// Those of a set of lines.
    pub(super) fn of(lines: u64) -> Self {
        members(lines).fold(Self(0, 0, 0), |sum, line| sum + Self(1, line, line * line))
    }

    pub(super) fn central(self) -> u32 {
        self.0 * self.2 - self.1.pow(2)
    }
}

impl Add for Moments {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1, self.2 + other.2)
    }
}

/// The least spread of the rows and columns of so many queens: their diagonals are consecutive both ways.
pub(super) fn least_central_moment(queens: u32) -> u32 {
    queens.pow(2) * queens.pow(2).saturating_sub(1) / 3
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_solution_has_room_about_its_own_centre() {
        for n in [5, 8, 11] {
            for board in crate::testing::solutions(n, &[]).unwrap() {
                for colour in 0..2 {
                    let own =
                        || board.queens().filter(|queen| (queen.row + queen.column) % 2 == colour);
                    let rows = Moments::of(own().map(|queen| 1 << queen.row).sum());
                    let columns = Moments::of(own().map(|queen| 1 << queen.column).sum());
                    assert!(rows.central() + columns.central() >= least_central_moment(rows.0));
                }
            }
        }
    }
}
