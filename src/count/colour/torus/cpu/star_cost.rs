//! A model of what stars of different sizes cost the vector kernels. The unit is the cost of adding
//! the last two queens for one full vector of lanes.

use crate::count::colour::join::LANES_PER_128_BITS;

/// The cost of making a star's cores.
const CORES: f32 = 1.0;
/// The part of a vector's cost that remains however few lanes it has.
const FIXED: f32 = 0.25;
/// The weight of a discount for empty lanes in a star's last 128 bits. The true cost is flat there,
/// so without the discount annealing would have no slope along which to empty those 128 bits.
const DISCOUNT: f32 = 0.12;

/// Estimates the cost of a star of `sets` sets, with vectors of `lanes128` times 128 bits.
pub(super) fn star_cost(sets: usize, lanes128: usize) -> f32 {
    let Some(last) = sets.checked_sub(1) else { return 0.0 };
    let full_vectors = last / LANES_PER_128_BITS / lanes128;
    // A last vector that is at most half full holds copies of its lanes, and needs fewer iterations.
    let used_lanes128 = (last / LANES_PER_128_BITS % lanes128 + 1).next_power_of_two();
    let last_vector = FIXED + (1.0 - FIXED) * used_lanes128 as f32 / lanes128 as f32;
    let sets_in_last_128 = last % LANES_PER_128_BITS + 1;
    let emptiness = (LANES_PER_128_BITS as f32).sqrt() - (sets_in_last_128 as f32).sqrt();
    CORES + full_vectors as f32 + last_vector - DISCOUNT * emptiness
}
