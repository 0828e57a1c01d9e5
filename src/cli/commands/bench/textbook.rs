//! The slowest baseline: an array of columns, and a test against each earlier queen.

/// The solutions on a board of size `n`.
pub fn count(n: u32) -> u128 {
    completions(n, &mut Vec::new())
}

fn completions(n: u32, columns: &mut Vec<u32>) -> u128 {
    let row = columns.len() as u32;
    if row == n {
        return 1;
    }
    let mut total = 0;
    for column in 0..n {
        let attacks =
            |(above, &other): (u32, &u32)| other == column || other.abs_diff(column) == row - above;
        if !(0..).zip(columns.iter()).any(attacks) {
            columns.push(column);
            total += completions(n, columns);
            columns.pop();
        }
    }
    total
}
