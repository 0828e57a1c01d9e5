//! What given queens leave of a board.

use super::Square;

/// For each row of a board of size `n` ≤ 64, a bit for each square that no `given` queen attacks.
/// That leaves a given queen's row just her square, and if any two attack, leaves no row anything.
pub(crate) fn allowed_squares(n: u32, given: &[Square]) -> Vec<u64> {
    let safe = |square: Square| !given.iter().any(|queen| queen.attacks(square));
    let peaceful = given.iter().all(|&queen| safe(queen));
    let row = |row| {
        (0..n)
            .filter(|&column| peaceful && safe(Square::new(row, column)))
            .map(|column| 1 << column)
            .sum()
    };
    (0..n).map(row).collect()
}
