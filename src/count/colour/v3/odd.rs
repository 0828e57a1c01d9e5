//! A class of an odd board, up to the eight symmetries.
//!
//! The two mirrors let the even rows and the even columns each be one of a set and its image. The
//! transposition swaps those two, so the rows come no later in their common list than the columns.
//! That list follows the stars, so the full ones go with many sets V and the thin ones with few.
//!
//! A chunk has every X, so that its stars can share their lower levels.

use std::ops::Range;

use super::effort::effort;
use super::{Sizes, light_stars};
use crate::count::colour::classes::Class;
use crate::count::colour::lines::{ColumnSet, Parity, RowSet, mirror, subsets, subsets_of};
use crate::count::colour::stars::cover;
use crate::count::colour::tile::{Choice, Tile};
use crate::count::colour::v2::Segments;

pub(super) struct OddClass {
    n: u32,
    heavy: u32,
    /// Of the rows X. An odd number of heavy queens are black, so those on odd columns are on odd rows.
    x_parity: Parity,
    /// The even sets, one of each mirror pair, and the odd ones.
    lists: [Vec<u32>; 2],
    /// Whole stars of the list that Y is from.
    bundles: Vec<Range<usize>>,
    /// Each segment of the even sets that V is from, and where its chunks end.
    segments: Vec<(Range<usize>, u64)>,
}

impl OddClass {
    pub(super) fn new(n: u32, heavy: u32, sizes: Sizes) -> Self {
        let (x_parity, mut bundles) = (Parity::Even.moved(heavy), Vec::<Range<usize>>::new());
        let lists = Parity::BOTH.map(|parity| -> Vec<u32> {
            let width = parity.width(n);
            let items: Vec<Vec<u32>> = match parity {
                Parity::Even => subsets(width, heavy.div_ceil(2))
                    .filter(|&set| set <= mirror(width, set))
                    .map(|set| vec![set, mirror(width, set)])
                    .collect(),
                Parity::Odd => subsets(width, heavy / 2).map(|set| vec![set]).collect(),
            };
            let stars = match parity {
                Parity::Odd if parity == x_parity => items,
                _ if parity == x_parity => {
                    cover(width, &items, usize::MAX).into_iter().map(|star| star.sets).collect()
                }
                _ => light_stars(width, items, sizes.y),
            };
            for star in stars.iter().filter(|_| parity != x_parity) {
                let end = bundles.last().map_or(0, |last| last.end);
                match bundles.last_mut().filter(|last| last.len() + star.len() <= sizes.y) {
                    Some(last) => last.end += star.len(),
                    None => bundles.push(end..end + star.len()),
                }
            }
            stars.into_iter().flatten().map(|set| parity.unpack(set)).collect()
        });
        let mut chunks = 0;
        let numbered = |segment: Range<usize>| {
            let has_rows =
                |bundle: &Range<usize>| x_parity == Parity::Even || bundle.start < segment.end;
            chunks += bundles.partition_point(has_rows) as u64;
            (segment, chunks)
        };
        let segments = Segments::new(lists[0].len(), sizes.v).all().map(numbered).collect();
        Self { n, heavy, x_parity, lists, bundles, segments }
    }
}

impl Class for OddClass {
    fn queens(&self) -> u32 {
        self.heavy
    }

    fn chunks(&self) -> u64 {
        self.segments.last().map_or(0, |&(_, end)| end)
    }

    fn tile(&self, chunk: u64) -> Tile {
        let (&Self { n, x_parity, .. }, [even, odd]) = (self, &self.lists);
        let number = self.segments.partition_point(|&(_, end)| end <= chunk);
        let (v, first) =
            (&self.segments[number].0, self.segments[..number].last().map_or(0, |&(_, end)| end));
        let images = |set: u32| 1 + u32::from(set != mirror(n, set));
        let rows = |parity: Parity, places: Range<usize>| match parity {
            Parity::Even => (places.start..places.end.min(v.end))
                .map(|at| {
                    Choice::new(RowSet(even[at]), images(even[at]) << u32::from(at < v.start))
                })
                .collect(),
            Parity::Odd => odd[places].iter().map(|&set| Choice::new(RowSet(set), 1)).collect(),
        };
        let u = subsets_of(Parity::Odd.lines(n), self.heavy / 2);
        Tile {
            n,
            x_parity,
            x: rows(x_parity, 0..self.lists[x_parity as usize].len()),
            y: rows(x_parity.moved(1), self.bundles[(chunk - first) as usize].clone()),
            u: u.map(|set| Choice::new(ColumnSet(set), 1)).collect(),
            v: even[v.clone()]
                .iter()
                .map(|&set| Choice::new(ColumnSet(set), images(set)))
                .collect(),
            shifts: None,
            divisor: 1,
        }
    }

    fn effort(&self, tile: &Tile) -> u64 {
        effort(tile)
    }
}
