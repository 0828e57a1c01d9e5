//! Going round the rows: which shapes one colour's rows take, and the passes that count them.
//!
//! The board is endless here. To turn a set, the circle of lines is cut at some place, and the lines
//! before the cut are *lifted* by n. A colour's ways change only when the cut passes one of its lines.

use std::ops::Range;

use super::stars::Star;
use crate::count::colour::central_moment::Moments;
use crate::count::colour::lines::{lifted, members, shifted};
use crate::count::colour::pass::{Lane, Pass};

/// One indexed row set, lifted one way, and the passes that go with it.
pub(in crate::count::colour::torus) struct Shape {
    pub(in crate::count::colour::torus) rows: u64,
    /// In order of their hubs.
    pub(in crate::count::colour::torus) passes: Vec<Pass>,
}

/// Every shape of one colour of a tile. Each lane of a pass has a *slot* for its counts.
pub(in crate::count::colour::torus) struct Shapes {
    pub(in crate::count::colour::torus) shapes: Vec<Shape>,
    pub(in crate::count::colour::torus) slots: usize,
    /// The slot of each indexed set, each streamed set and each turn at which they count.
    slot_of: Vec<u32>,
    streamed_sets: usize,
    shifts: usize,
}

/// The row sets of one colour of a tile.
pub(in crate::count::colour::torus) struct Rows<'a> {
    pub(in crate::count::colour::torus) n: u32,
    pub(in crate::count::colour::torus) indexed: Vec<u32>,
    pub(in crate::count::colour::torus) streamed: Vec<u32>,
    /// A cover of the streamed sets.
    pub(in crate::count::colour::torus) stars: &'a [Star],
    /// How many shifts the rows have: n on the torus, and otherwise 1.
    pub(in crate::count::colour::torus) shifts: u32,
    /// For the numbers of an indexed and a streamed set, the shifts at which they count.
    pub(in crate::count::colour::torus) counted: &'a dyn Fn(usize, usize) -> Range<u32>,
}

impl Shapes {
    pub(in crate::count::colour::torus) fn new(rows: &Rows<'_>) -> Self {
        let &Rows { n, stars, shifts, .. } = rows;
        let mut all = Self {
            shapes: Vec::new(),
            slots: 0,
            slot_of: vec![0; rows.indexed.len() * rows.streamed.len() * shifts as usize],
            streamed_sets: rows.streamed.len(),
            shifts: shifts as usize,
        };
        for (at, &indexed) in rows.indexed.iter().enumerate() {
            // Starting just after an indexed row keeps any shape from being split in two.
            let first = (indexed.trailing_zeros() + 1) % shifts;
            let indexed = shifted(n, indexed, first);
            for cuts in between(indexed, 0..shifts) {
                let mut shape = Shape { rows: lifted(n, indexed, cuts.start), passes: Vec::new() };
                for Star { hub, sets } in stars {
                    for cuts in between(shifted(n, *hub, first), cuts.clone()) {
                        let hub_rows = lifted(n, shifted(n, *hub, first), cuts.start);
                        let mut lanes = Vec::new();
                        for &set in sets {
                            let own = shifted(n, rows.streamed[set] ^ hub, first);
                            let (counted, slots) =
                                ((rows.counted)(at, set), all.first_shift(at, set));
                            for cuts in between(own, cuts.clone()) {
                                let (own, slot) = (lifted(n, own, cuts.start), all.slots as u32);
                                let shifts = cuts.map(|cut| (cut + first) % shifts);
                                if shifts.clone().any(|turn| counted.contains(&turn)) {
                                    shifts
                                        .for_each(|turn| all.slot_of[slots + turn as usize] = slot);
                                    lanes.push((own, slot));
                                    all.slots += 1;
                                }
                            }
                        }
                        shape.add_pass(hub_rows, &lanes);
                    }
                }
                shape.order_hubs();
                all.shapes.extend((!shape.passes.is_empty()).then_some(shape));
            }
        }
        all
    }

    fn first_shift(&self, indexed: usize, streamed: usize) -> usize {
        (indexed * self.streamed_sets + streamed) * self.shifts
    }

    /// The slot of these two sets at each turn. Only those of the shifts that count mean anything.
    #[inline(always)]
    pub(in crate::count::colour::torus) fn slots_of(
        &self,
        indexed: usize,
        streamed: usize,
    ) -> &[u32] {
        &self.slot_of[self.first_shift(indexed, streamed)..][..self.shifts]
    }
}

/// Splits `cuts` wherever one of `lines` comes between two of them.
fn between(lines: u32, mut cuts: Range<u32>) -> impl Iterator<Item = Range<u32>> {
    std::iter::from_fn(move || {
        let start = cuts.next()?;
        cuts.start = cuts.end.min(start + (lines >> start).trailing_zeros() + 1);
        Some(start..cuts.start)
    })
}

impl Shape {
    /// Adds the pass with the rows `hub`, unless it has no `lanes`. Each is its own rows and its slot.
    fn add_pass(&mut self, hub: u64, lanes: &[(u64, u32)]) {
        let shared = Moments::of(self.rows | hub);
        let central_moments = lanes.iter().map(|&(own, _)| (shared + Moments::of(own)).central());
        let Some(central_moment) = central_moments.max() else { return };
        let lane = |&(own, slot): &(u64, u32)| {
            let rows = [own.trailing_zeros() % 64, own.checked_ilog2().unwrap_or(0)];
            Lane { rows: rows.map(|row| row as u8), slot }
        };
        let mut lanes: Vec<Lane> = lanes.iter().map(lane).collect();
        lanes.sort_unstable_by_key(|lane| lane.rows);
        self.passes.push(Pass {
            hub: members(hub).map(|row| row as u8).collect(),
            lanes,
            central_moment,
        });
    }

    /// Central rows come first, since their queens attack the most. Passes that then begin alike are
    /// made neighbours, to share those levels.
    fn order_hubs(&mut self) {
        let twice_centre = 2 * members(self.rows).sum::<u32>() / self.rows.count_ones().max(1);
        for pass in &mut self.passes {
            pass.hub.sort_by_key(|&row| twice_centre.abs_diff(2 * u32::from(row)));
        }
        self.passes.sort_by(|a, b| a.hub.cmp(&b.hub));
    }
}
