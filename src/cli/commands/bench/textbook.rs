//! The slowest counter that `bench` times: textbook backtracking, which keeps an array of columns
//! and tests each new queen against every earlier queen.

/// The search polls for a stop only while at least this many rows are empty, so that the polling
/// takes no measurable time.
const MIN_ROWS_TO_POLL: u32 = 12;

/// Counts the solutions for size `n`. Returns `None` if `should_stop` returns true first.
pub fn count(n: u32, should_stop: &dyn Fn() -> bool) -> Option<u128> {
    completions(n, &mut Vec::new(), should_stop)
}

/// Counts the solutions whose first rows have their queens in `columns`.
fn completions(n: u32, columns: &mut Vec<u32>, should_stop: &dyn Fn() -> bool) -> Option<u128> {
    let row = columns.len() as u32;
    if row == n {
        return Some(1);
    }
    if n - row >= MIN_ROWS_TO_POLL && should_stop() {
        return None;
    }
    let mut total = 0;
    for column in 0..n {
        let attacks =
            |(above, &other): (u32, &u32)| other == column || other.abs_diff(column) == row - above;
        if !(0..).zip(columns.iter()).any(attacks) {
            columns.push(column);
            total += completions(n, columns, should_stop)?;
            columns.pop();
        }
    }
    Some(total)
}
