//! The two plain counters that the tuned ones are measured against. Each gives `None` once it is
//! told to `stop`.

/// Rows below which a search no longer asks whether to stop, so that asking costs nothing.
const UNBROKEN_ROWS: u32 = 12;

/// An array of columns, and a test against each earlier queen.
pub fn textbook(n: u32, stop: &dyn Fn() -> bool) -> Option<u128> {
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
            let attacks = |(above, &other): (u32, &u32)| {
                other == column || other.abs_diff(column) == row - above
            };
            if !(0..).zip(columns.iter()).any(attacks) {
                columns.push(column);
                total += completions(n, columns, stop)?;
                columns.pop();
            }
        }
        Some(total)
    }
    completions(n, &mut Vec::new(), stop)
}

/// Scalar bitmasks, with mirror symmetry on the first row.
pub fn bitmask(n: u32, stop: &dyn Fn() -> bool) -> Option<u128> {
    let start = Rows { free: ((1u64 << n) - 1) as u32, left: 0, right: 0 };
    let from_column = |column: u32| {
        let images = if 2 * column + 1 == n { 1 } else { 2 };
        Some(images * start.with(1 << column).completions_until(stop)?)
    };
    if n == 0 { Some(start.completions()) } else { (0..n.div_ceil(2)).map(from_column).sum() }
}

/// The rows that are left: the free columns, and those that each diagonal attacks in the next row.
#[derive(Clone, Copy)]
struct Rows {
    free: u32,
    left: u32,
    right: u32,
}

impl Rows {
    fn with(self, queen: u32) -> Self {
        Self {
            free: self.free ^ queen,
            left: (self.left | queen) << 1,
            right: (self.right | queen) >> 1,
        }
    }

    /// What is left after each queen that the next row can take.
    fn children(self) -> impl Iterator<Item = Self> {
        let mut open = self.free & !(self.left | self.right);
        std::iter::from_fn(move || {
            let queen = open & open.wrapping_neg();
            open ^= queen;
            (queen != 0).then(|| self.with(queen))
        })
    }

    fn completions(self) -> u128 {
        if self.free == 0 { 1 } else { self.children().map(Self::completions).sum() }
    }

    fn completions_until(self, stop: &dyn Fn() -> bool) -> Option<u128> {
        if self.free.count_ones() < UNBROKEN_ROWS + 2 {
            return (!stop()).then(|| self.completions());
        }
        self.children().map(|child| child.completions_until(stop)).sum()
    }
}
