//! The shapes that one colour's rows take as they shift round the torus, and the passes that count
//! them.
//!
//! To shift a set of lines, the circle of lines is *cut* at some place, and the lines before the cut
//! are *lifted* by n onto an endless board. A colour's count changes only when the cut passes one of
//! its lines, so the cuts are grouped at three levels:
//!
//! ```text
//! for each run of cuts that lifts the same indexed rows:              one shape
//!     for each star, and each run within that for its hub:            one pass
//!         for each set, and each run within that for its two rows:    one lane, with its own slot
//! ```

use std::ops::Range;

use super::stars::Star;
use crate::count::colour::central_moment::Moments;
use crate::count::colour::lines::{lifted, members, shifted};
use crate::count::colour::pass::{Lane, Pass};

/// Stands for the slot of a shift that no lane counts. It is out of bounds for every table of slots,
/// so an executor that uses it panics.
const NO_SLOT: u32 = u32::MAX;

/// One indexed row set at one run of cuts, and the passes that are joined with it.
pub(in crate::count::colour::torus) struct Shape {
    /// The indexed rows, lifted.
    pub rows: u64,
    /// The passes, sorted by their hubs.
    pub passes: Vec<Pass>,
}

/// Every shape of one colour of a slab. Each lane of each pass has a *slot*, which stores its counts.
pub(in crate::count::colour::torus) struct Shapes {
    pub shapes: Vec<Shape>,
    /// The number of slots.
    pub slots: usize,
    /// The slot for each indexed set, each streamed set and each shift, or [`NO_SLOT`].
    slot_of: Vec<u32>,
    streamed_sets: usize,
    shifts: usize,
}

/// The row sets of one colour of a slab.
pub(in crate::count::colour::torus) struct Rows<'a> {
    pub n: u32,
    pub indexed: Vec<u32>,
    pub streamed: Vec<u32>,
    /// A cover of the streamed sets.
    pub stars: &'a [Star],
    /// The number of shifts that the rows have: n on the torus, and otherwise 1.
    pub shifts: u32,
    /// Maps the indices of an indexed and a streamed set to the shifts at which they are counted.
    pub counted: &'a dyn Fn(usize, usize) -> Range<u32>,
}

impl Shapes {
    /// Lists the shapes of `rows`. It panics if some shift that is counted has been left without a
    /// slot, as happens if the stars miss a streamed set.
    pub fn new(rows: &Rows<'_>) -> Self {
        let shifts = rows.shifts as usize;
        let mut all = Self {
            shapes: Vec::new(),
            slots: 0,
            slot_of: vec![NO_SLOT; rows.indexed.len() * rows.streamed.len() * shifts],
            streamed_sets: rows.streamed.len(),
            shifts,
        };
        for indexed in 0..rows.indexed.len() {
            all.add_shapes(rows, indexed);
            for streamed in 0..rows.streamed.len() {
                let slots = all.slots_of(indexed, streamed);
                assert!(
                    (rows.counted)(indexed, streamed).all(|shift| slots[shift as usize] != NO_SLOT),
                    "the schedule has no slot for indexed set {indexed} with streamed set {streamed}"
                );
            }
        }
        all
    }

    /// Adds the shapes of the indexed set with the index `indexed`, and gives their lanes slots.
    fn add_shapes(&mut self, rows: &Rows<'_>, indexed: usize) {
        let &Rows { n, stars, shifts, .. } = rows;
        // Cuts are numbered from just after an indexed row, so that no shape's run wraps round.
        let origin = (rows.indexed[indexed].trailing_zeros() + 1) % shifts;
        let indexed_rows = shifted(n, rows.indexed[indexed], origin);
        for shape_cuts in runs(indexed_rows, 0..shifts) {
            let mut shape =
                Shape { rows: lifted(n, indexed_rows, shape_cuts.start), passes: Vec::new() };
            for star in stars {
                let hub = shifted(n, star.hub, origin);
                for pass_cuts in runs(hub, shape_cuts.clone()) {
                    let mut lanes = Vec::new();
                    for &streamed in &star.sets {
                        let own_rows = shifted(n, rows.streamed[streamed] ^ star.hub, origin);
                        let counted = (rows.counted)(indexed, streamed);
                        for cuts in runs(own_rows, pass_cuts.clone()) {
                            let lane_shifts = cuts.clone().map(|cut| (cut + origin) % shifts);
                            if lane_shifts.clone().any(|shift| counted.contains(&shift)) {
                                let slot = self.add_slot(indexed, streamed, lane_shifts);
                                lanes.push((lifted(n, own_rows, cuts.start), slot));
                            }
                        }
                    }
                    shape.add_pass(lifted(n, hub, pass_cuts.start), &lanes);
                }
            }
            if !shape.passes.is_empty() {
                shape.order_hubs();
                self.shapes.push(shape);
            }
        }
    }

    /// Returns a new slot, which serves an indexed and a streamed set at each of `shifts`.
    fn add_slot(
        &mut self,
        indexed: usize,
        streamed: usize,
        shifts: impl Iterator<Item = u32>,
    ) -> u32 {
        let slot = self.slots as u32;
        self.slots += 1;
        let start = self.start_of(indexed, streamed);
        for shift in shifts {
            self.slot_of[start + shift as usize] = slot;
        }
        slot
    }

    /// Returns the index in `slot_of` of an indexed and a streamed set at shift 0.
    fn start_of(&self, indexed: usize, streamed: usize) -> usize {
        (indexed * self.streamed_sets + streamed) * self.shifts
    }

    /// Returns the slot of an indexed and a streamed set at each shift. A shift that is not counted
    /// may have [`NO_SLOT`].
    #[inline(always)]
    pub fn slots_of(&self, indexed: usize, streamed: usize) -> &[u32] {
        &self.slot_of[self.start_of(indexed, streamed)..][..self.shifts]
    }
}

/// Splits `cuts` into the longest runs within which every cut lifts the same members of `lines`.
fn runs(lines: u32, mut cuts: Range<u32>) -> impl Iterator<Item = Range<u32>> {
    std::iter::from_fn(move || {
        let start = cuts.next()?;
        cuts.start = cuts.end.min(start + (lines >> start).trailing_zeros() + 1);
        Some(start..cuts.start)
    })
}

impl Shape {
    /// Adds the pass with the rows `hub`, unless it has no `lanes`. Each lane is given as its rows
    /// outside the hub, and its slot.
    fn add_pass(&mut self, hub: u64, lanes: &[(u64, u32)]) {
        let shared = Moments::of(self.rows | hub);
        let central_moments = lanes.iter().map(|&(own, _)| (shared + Moments::of(own)).central());
        let Some(central_moment) = central_moments.max() else { return };
        let lane = |&(own, slot): &(u64, u32)| {
            let rows = if own == 0 { [0, 0] } else { [own.trailing_zeros(), own.ilog2()] };
            Lane { rows: rows.map(|row| row as u8), slot }
        };
        let mut lanes: Vec<Lane> = lanes.iter().map(lane).collect();
        lanes.sort_unstable_by_key(|lane| lane.rows);
        let hub = members(hub).map(|row| row as u8).collect();
        self.passes.push(Pass { hub, lanes, central_moment });
    }

    /// Puts each hub's central rows first, because their queens attack the most squares. It then
    /// sorts the passes, so that those whose hubs start with the same rows can share levels.
    fn order_hubs(&mut self) {
        let twice_centre = 2 * members(self.rows).sum::<u32>() / self.rows.count_ones().max(1);
        for pass in &mut self.passes {
            pass.hub.sort_by_key(|&row| twice_centre.abs_diff(2 * u32::from(row)));
        }
        self.passes.sort_by(|a, b| a.hub.cmp(&b.hub));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Schedules the rows {0, 4} with {1, 3, 5} and with {1, 3, 7} at shift 0 only. The only star has
    /// the hub {1}, and the streamed sets with the indices `covered`.
    fn shapes_covering(covered: &[usize]) -> Shapes {
        Shapes::new(&Rows {
            n: 8,
            indexed: vec![0b0001_0001],
            streamed: vec![0b0010_1010, 0b1000_1010],
            stars: &[Star { hub: 0b10, sets: covered.to_vec() }],
            shifts: 8,
            counted: &|_, _| 0..1,
        })
    }

    #[test]
    fn a_shift_that_no_lane_counts_has_no_valid_slot() {
        let shapes = shapes_covering(&[0, 1]);
        assert_eq!(shapes.slots, 2);
        // The first set has no row after row 5, so shifts 6 and 7 give it the shape of shift 0.
        const X: u32 = NO_SLOT;
        assert_eq!(shapes.slots_of(0, 0), [0, X, X, X, X, X, 0, 0]);
        assert_eq!(shapes.slots_of(0, 1), [1, X, X, X, X, X, X, X]);
    }

    #[test]
    #[should_panic(expected = "no slot for indexed set 0 with streamed set 1")]
    fn a_counted_shift_without_a_slot_is_refused() {
        shapes_covering(&[0]);
    }
}
