//! What stars of different sizes cost the vector kernels.

use crate::count::colour::join::LANES_PER_128_BITS;

/// What making a star's cores costs, against the last two queens of one full vector.
const CORES: f32 = 1.0;
/// The part of a vector's cost that does not shrink with its lanes.
const FIXED: f32 = 0.25;
/// A pull on each set towards a fuller 128-bit lane of a vector, without which no 128-bit lane would ever empty.
const PULL: f32 = 0.12;

/// Roughly what a star of so many sets costs, in vectors of so many `128-bit lanes`.
pub(super) fn star_cost(size: usize, lanes128: usize) -> f32 {
    let Some(last) = size.checked_sub(1) else { return 0.0 };
    let (whole, rest) =
        (last / LANES_PER_128_BITS / lanes128, last / LANES_PER_128_BITS % lanes128 + 1);
    let last_vector = FIXED + (1.0 - FIXED) * rest.next_power_of_two() as f32 / lanes128 as f32;
    let empty =
        (LANES_PER_128_BITS as f32).sqrt() - ((last % LANES_PER_128_BITS + 1) as f32).sqrt();
    CORES + whole as f32 + last_vector - PULL * empty
}
