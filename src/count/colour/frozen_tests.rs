//! Tests that pin what the frozen plans mean: every chunk's tile, and its effort.
//!
//! Journals and shards depend on these, so a failure here is never fixed by changing a pinned
//! value. A plan that means something else needs a new version.

use std::ops::{Range, RangeInclusive};

use crc32fast::Hasher;

use super::classes::Classes;
use super::tile::{Choice, Shifts, Tile};
use super::{v1, v2, v3};
use crate::count::Chunk;

/// A CRC-32 of a sequence of numbers.
#[derive(Default)]
struct Fingerprint(Hasher);

impl Fingerprint {
    fn add(&mut self, number: impl Into<u64>) {
        self.0.update(&number.into().to_le_bytes());
    }

    fn add_range(&mut self, range: &Range<impl Into<u64> + Copy>) {
        self.add(range.start);
        self.add(range.end);
    }

    /// Adds one of a tile's lists, and the weight of each of its sets together with `partner`.
    fn add_list<Set>(
        &mut self,
        list: &[Choice<Set>],
        partner: &Choice<Set>,
        bits: fn(&Set) -> u32,
    ) {
        self.add(list.len() as u64);
        for choice in list {
            let Choice { set, weight, is_outranked } = choice;
            self.add(bits(set));
            self.add(*weight);
            self.add(*is_outranked);
            self.add(choice.weight_with(partner));
        }
    }

    /// Adds every field of `tile`, and the row shifts that follow from them. The patterns name
    /// every field, so that a new field does not compile until it is pinned too.
    fn add_tile(&mut self, tile: &Tile) {
        let Tile { n, x_parity, x, y, u, v, shifts, divisor } = tile;
        self.add(*n);
        self.add(*x_parity as u32);
        self.add(*divisor);
        self.add_list(x, &y[0], |rows| rows.0);
        self.add_list(y, &x[0], |rows| rows.0);
        self.add_list(u, &v[0], |columns| columns.0);
        self.add_list(v, &u[0], |columns| columns.0);
        self.add_range(&tile.column_shifts());
        self.add(shifts.is_some());
        if let Some(Shifts { arc, columns }) = shifts {
            self.add_range(arc);
            self.add_range(columns);
            for row_shifts in x.iter().flat_map(|x| tile.row_shifts(x.set, y)) {
                self.add(row_shifts.map(|shift| 1u64 << shift).sum::<u64>());
            }
        }
    }
}

/// Returns all of `chunks` if there are at most `most`, and otherwise a fixed sample of that many:
/// the first, the last, and others at multiples of the golden ratio.
fn sample(chunks: Range<u64>, most: u64) -> Vec<u64> {
    let len = chunks.end - chunks.start;
    if len <= most {
        return chunks.collect();
    }
    let scattered = (0..most - 1).map(|index| {
        let fraction = index.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        chunks.start + ((u128::from(fraction) * u128::from(len)) >> 64) as u64
    });
    scattered.chain([chunks.end - 1]).collect()
}

/// Returns a plan's fingerprint for each of `sizes`, in hexadecimal. A fingerprint covers the
/// classes, and the tiles and efforts of at most `chunks_per_class(n)` chunks of each.
fn fingerprints(
    plan: fn(u32) -> Classes,
    sizes: RangeInclusive<u32>,
    chunks_per_class: fn(u32) -> u64,
) -> String {
    let fingerprint_of = |n: u32| {
        let classes = plan(n);
        let mut fingerprint = Fingerprint::default();
        for class in classes.named(n) {
            fingerprint.0.update(class.name.as_bytes());
            fingerprint.add_range(&class.chunks);
            for chunk in sample(class.chunks, chunks_per_class(n)) {
                fingerprint.add_tile(&classes.tile(Chunk(chunk)));
                fingerprint.add(classes.effort(Chunk(chunk)));
            }
        }
        format!("{:08x}", fingerprint.0.finalize())
    };
    sizes.map(fingerprint_of).collect::<Vec<_>>().join(" ")
}

/// Returns how many chunks of a class the default tests pin: all of them on small boards.
fn quick_sample(n: u32) -> u64 {
    if n <= 21 { u64::MAX } else { 16 }
}

/// Returns how many chunks of a class the slow test pins: all of them up to n = 26.
fn thorough_sample(n: u32) -> u64 {
    if n <= 26 { u64::MAX } else { 500 }
}

#[test]
fn colour_1_never_changes() {
    let pinned = "\
        f8671ee1 81dc8d8a 39a152bd 79025a76 63882c30 24b4eabc 7a0fd0ec 5039d35f 8bbb77d2 b02819c0 \
        34fa01f3 4f97514c f797773a 7c1f6627 eb73325b 067cb381 47b130bb 2a3046d6 7bba599c c4c77b89 \
        8ebbd648 3e3f75ef ae8ed23c 6f8d22b4 abd8b304 773e27f7 10c374af 2ffd4efc 0f5d922d 84afc87e \
        708cfe12 c156ba1f a29bf9c9";
    assert_eq!(fingerprints(v1::classes, 0..=32, quick_sample), pinned);
}

#[test]
fn colour_2_never_changes() {
    let pinned = "\
        88b103d5 c5beb9e1 a4747c1e 91aceb8f ecf746e5 5f1bf1f5 0a1d230d bf8c758a bd72b591 279a7700 \
        0a19c9c5 28155c29 750ca0de 502bede0 090bf22d 122bbfad 019be704 57025906 6e621d57 007fba5a \
        56f734e0 2982d632 a11ec6e2 754bf7eb 9e217dbc 6eff6e96 3e32fef0 afb323da 1249f9eb";
    assert_eq!(fingerprints(v2::classes, 4..=32, quick_sample), pinned);
}

#[test]
fn colour_3_never_changes() {
    let pinned = "\
        b03902f6 ecae9158 f973f9bc cad233a0 fcd956c6 6e19b2e0 caa4b6e6 91525d25 6f50ee5d 279a7700 \
        fea3d03c 28155c29 29a31115 502bede0 1d012df6 122bbfad d46c52b7 57025906 67a605b4 72c3a517 \
        16fe603a 1fa17d96 7d15272b c5369b0a e1796b7c 234dd08f bedd7c19 bac83038 ed716da0";
    assert_eq!(fingerprints(v3::classes, 4..=32, quick_sample), pinned);
}

#[test]
#[ignore = "slow"]
fn no_plan_changes_in_a_thorough_sample_of_large_boards() {
    let colour_1 = "\
        2564e78c 7c533d45 96f3fc7f 44c7463a aae708e4 2625b23c \
        825753c0 8a57b70a a183ea49 26b05b63 1892b172";
    let colour_2 = "\
        0cbf0299 00f0c1b5 cfe2484f 5e0b0257 56d74dd6 4673d24c \
        4a052f86 2662c65b 0732689a 198bc2de 8e27d4df";
    let colour_3 = "\
        5d64540f 3be37717 a104350c 347c34e6 5f9ea14c 11537977 \
        27615e6d ea87f616 31b97e47 582443eb 35e7dd43";
    let plans = [v1::classes, v2::classes, v3::classes];
    let found = plans.map(|plan| fingerprints(plan, 22..=32, thorough_sample));
    assert_eq!(found, [colour_1, colour_2, colour_3]);
}
