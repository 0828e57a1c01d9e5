//! Going round the columns: from the light colour's counts to what each heavy count is multiplied by.
//!
//! A colour's count changes only when one of its own columns goes round. So the light one is counted
//! where the last column is light, and the heavy one where the first is heavy. A heavy count is
//! multiplied by the sum of the light counts since the heavy column before.
//!
//! The turns of V lie along a strip. Shuffles hold each in its place while the board turns.
//!
//! ```text
//! for each necklace of U, and each turn by one column:
//!     where the last column is light: take the new light count
//!     add the light count to the sum
//!     where the first column is heavy: give the sum, and start it again
//! ```

use super::lights::Lights;
use super::sums::Sums;
use crate::count::colour::lines::turned;
use crate::count::colour::v2::Tile;
use crate::simd::{Backend, Shuffle, Strip};

/// The column sets for which one colour is counted at one turn, by their numbers in the tile.
pub(super) struct Shapes {
    pub(super) u: Vec<usize>,
    pub(super) v: Vec<usize>,
}

/// How the columns of a tile go round.
pub(super) struct Columns {
    /// For each turn of the columns.
    pub(super) light: Vec<Shapes>,
    pub(super) heavy: Vec<Shapes>,
    /// For each necklace of U, its sets in the order of turning. Empty for odd n.
    necklaces: Vec<Vec<Step>>,
    /// By the number of steps taken.
    frames: Vec<Frame>,
}

/// Where one set U is found, at each of the two turns of the columns.
#[derive(Clone, Copy)]
struct Step {
    /// Its line of [`Lights`] at each turn. It has none at the first if its last column is heavy.
    light: (Option<usize>, usize),
    /// Its position among each turn's heavy shapes. It has none at the second if its first column
    /// is light.
    heavy: (usize, Option<usize>),
}

/// How to find each turn of V in a strip after some steps of the walk.
#[derive(Clone, Copy)]
struct Frame {
    /// For each turn of the columns, the shuffle that takes light counts into the walk's order, and
    /// the one that gives sums back in the order of the heavy shapes.
    take: [Shuffle; 2],
    give: [Shuffle; 2],
    /// The places whose V has the first column, and the others.
    heavy: Strip,
    light: Strip,
}

/// What the walk has for one unit: a row set X with a row set Y.
#[derive(Clone, Copy)]
struct Walker {
    count: Strip,
    sum: Strip,
}

/// Writes the strip of the set Y in position `y`. What lies past its lanes is overwritten by the
/// next, or has no weight.
#[inline(always)]
fn put((row, lanes): &mut (&mut [u16], usize), y: usize, sums: Strip) {
    row[y * *lanes..][..Strip::SHORTS].copy_from_slice(&sums.0);
}

impl Columns {
    pub(super) fn new(tile: &Tile) -> Self {
        let u = |wanted: &dyn Fn(u32) -> bool| {
            (0..tile.u.len()).filter(|&u| wanted(tile.u[u].set.0)).collect()
        };
        let v = |wanted: &dyn Fn(u32) -> bool| {
            (0..tile.v.len()).filter(|&v| wanted(tile.v[v].set.0)).collect()
        };
        let n = tile.n;
        if n % 2 == 1 {
            let all = || vec![Shapes { u: u(&|_| true), v: v(&|_| true) }];
            return Self { light: all(), heavy: all(), necklaces: Vec::new(), frames: Vec::new() };
        }
        let mut columns = Self {
            light: vec![
                Shapes { u: u(&|u| u >> (n - 1) == 0), v: v(&|_| true) },
                Shapes { u: u(&|_| true), v: v(&|v| v & 1 == 0) },
            ],
            heavy: vec![
                Shapes { u: u(&|_| true), v: v(&|v| v & 1 != 0) },
                Shapes { u: u(&|u| u & 2 != 0), v: v(&|_| true) },
            ],
            necklaces: Vec::new(),
            frames: Vec::new(),
        };
        columns.frames = (0..=n as usize / 2).map(|steps| columns.frame(steps)).collect();
        let mut first = 0;
        for necklace in tile.u.chunk_by(|a, b| b.set.0 == turned(n, a.set.0, 2)) {
            columns.necklaces.push(columns.steps(first..first + necklace.len()));
            first += necklace.len();
        }
        columns
    }

    /// How many light counts a unit has: those of each turn, one after the other.
    pub(super) fn light_counts(&self) -> usize {
        self.first_light_count(self.light.len())
    }

    /// Where the light counts of `turn` start among those.
    pub(super) fn first_light_count(&self, turn: usize) -> usize {
        self.light[..turn].iter().map(|shapes| shapes.u.len()).sum()
    }

    /// The steps round one necklace. They start at a set with a light column just before a heavy
    /// one, where both the count and the sum begin anew, so nothing earlier is needed.
    fn steps(&self, sets: std::ops::Range<usize>) -> Vec<Step> {
        let step = |u: usize| Step {
            light: (self.light[0].u.binary_search(&u).ok(), self.first_light_count(1) + u),
            heavy: (u, self.heavy[1].u.binary_search(&u).ok()),
        };
        let mut steps: Vec<Step> = sets.map(step).collect();
        let start = steps.iter().position(|step| step.light.0.is_some() && step.heavy.1.is_some());
        steps.rotate_left(start.expect("every U has heavy and light columns"));
        steps
    }

    fn frame(&self, steps: usize) -> Frame {
        let turns = self.light[0].v.len();
        let set_at = |place: usize| (place < turns).then_some((place + steps) % turns);
        let place_of = |v: usize| (v + turns - steps % turns) % turns;
        let among = |shapes: &Shapes, place: usize| shapes.v.binary_search(&set_at(place)?).ok();
        Frame {
            take: [0, 1].map(|turn| Shuffle::new(|place| among(&self.light[turn], place))),
            give: [0, 1]
                .map(|turn| Shuffle::new(|at| self.heavy[turn].v.get(at).map(|&v| place_of(v)))),
            heavy: Strip::mask(|place| among(&self.heavy[0], place).is_some()),
            light: Strip::mask(|place| among(&self.light[1], place).is_some()),
        }
    }

    /// Gives each turn's matrix the saturating sum for each heavy shape. `debts` has, for each set X, where each
    /// unit's light counts are in `lights`.
    #[inline(always)]
    pub(super) fn walk<B: Backend>(
        &self,
        backend: B,
        lights: &Lights,
        debts: &[Vec<usize>],
        [first, second]: &mut [Sums; 2],
    ) {
        if self.necklaces.is_empty() {
            for u in 0..self.heavy[0].u.len() {
                for (x, debts) in debts.iter().enumerate() {
                    let (line, mut row) = (lights.line(u), first.row());
                    debts
                        .iter()
                        .enumerate()
                        .for_each(|(y, &debt)| put(&mut row, y, *Lights::read(line, debt)));
                    first.finish(x, u);
                }
            }
        }
        let start = Walker { count: Strip::default(), sum: Strip::default() };
        let mut walkers = vec![vec![start; debts[0].len()]; debts.len()];
        for steps in &self.necklaces {
            // The first step only sets the walkers up, and is taken again at the end.
            for (taken, (step, frame)) in
                steps.iter().chain(&steps[..1]).zip(&self.frames).enumerate()
            {
                let (lines, frame) = (
                    (step.light.0.map(|line| lights.line(line)), lights.line(step.light.1)),
                    *frame,
                );
                for (x, (walkers, debts)) in walkers.iter_mut().zip(debts).enumerate() {
                    let mut rows = (first.row(), step.heavy.1.map(|_| second.row()));
                    for (y, (walker, &debt)) in walkers.iter_mut().zip(debts).enumerate() {
                        let mut count = match lines.0 {
                            Some(line) => backend.shuffle(Lights::read(line, debt), &frame.take[0]),
                            None => walker.count,
                        };
                        let mut sum = walker.sum.plus(count);
                        put(&mut rows.0, y, backend.shuffle(&sum, &frame.give[0]));
                        count = (count & frame.heavy)
                            .plus(backend.shuffle(Lights::read(lines.1, debt), &frame.take[1]));
                        sum = (sum & frame.light).plus(count);
                        if let Some(row) = &mut rows.1 {
                            put(row, y, backend.shuffle(&std::mem::take(&mut sum), &frame.give[1]));
                        }
                        *walker = Walker { count, sum };
                    }
                    if taken > 0 {
                        first.finish(x, step.heavy.0);
                        if let Some(u) = step.heavy.1 {
                            second.finish(x, u);
                        }
                    }
                }
            }
        }
    }

    /// Walks backwards from one heavy shape, and gives the line and the place of each light count
    /// that its sum is made of.
    pub(super) fn light_places(
        &self,
        tile: &Tile,
        mut u: usize,
        mut v: usize,
        turn: u32,
    ) -> Vec<(usize, usize)> {
        let (mut turn, mut places, mut past_heavy) = (turn as usize, Vec::new(), tile.n % 2 == 1);
        loop {
            // A turn has a light count of its own if its last column is light. Going back, the sum
            // ends at the first turn that has none, which uses the nearest count before it.
            let shapes = &self.light[turn];
            if let (Ok(line), Ok(place)) = (shapes.u.binary_search(&u), shapes.v.binary_search(&v))
            {
                places.push((self.first_light_count(turn) + line, place));
                if past_heavy {
                    return places;
                }
            } else {
                past_heavy = true;
            }
            if turn == 0 {
                let before = turned(tile.n, tile.u[u].set.0, tile.n - 2);
                u = (u.saturating_sub(1)..tile.u.len())
                    .find(|&at| tile.u[at].set.0 == before)
                    .expect("U lists whole necklaces");
                v = (v + tile.v.len() - 1) % tile.v.len();
            }
            turn = 1 - turn;
        }
    }
}
