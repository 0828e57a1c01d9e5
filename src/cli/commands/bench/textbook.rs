//! The slowest baseline: an array of columns, and a test against each earlier queen.

/// Rows below which the search no longer asks whether to stop, so that asking costs nothing.
const UNBROKEN_ROWS: u32 = 12;

/// The count, or `None` once it is told to `stop`.
pub fn count(n: u32, stop: &dyn Fn() -> bool) -> Option<u128> {
    completions(n, &mut Vec::new(), stop)
}

fn completions(n: u32, columns: &mut Vec<u32>, stop: &dyn Fn() -> bool) -> Option<u128> {
    let row = columns.len() as u32;
    if row == n {
        return Some(1);
    }
    if n - row >= UNBROKEN_ROWS && stop() {
        return None;
    }
    let mut total = 0;
    for column in 0..n {
        let attacks =
            |(above, &other): (u32, &u32)| other == column || other.abs_diff(column) == row - above;
        if !(0..).zip(columns.iter()).any(attacks) {
            columns.push(column);
            total += completions(n, columns, stop)?;
            columns.pop();
        }
    }
    Some(total)
}
