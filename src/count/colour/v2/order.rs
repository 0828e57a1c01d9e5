//! Putting row sets in an order where neighbours have most of their rows in common.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::count::colour::lines::{moment, packed, subsets_of};

/// The rows of a set that its neighbours need not share.
const OWN_ROWS: u32 = 3;

/// Picks one set from each list of `images`, and orders them so that neighbours share a *stem*: all
/// but three of their rows, and at least one. It takes the stem that the most lists can supply,
/// then the same among the lists that are left, and so on.
///
/// Each image is a subset of `lines`, of one size. Only stems that have `required` are used.
pub(in crate::count::colour) fn by_shared_rows(
    n: u32,
    lines: u32,
    required: u32,
    images: Vec<Vec<u32>>,
) -> Vec<u32> {
    let size = images[0][0].count_ones();
    let stem_size = size.saturating_sub(OWN_ROWS).max(size.min(1)) - required.count_ones();
    let stems_in = |lines: u32| {
        let optional = subsets_of(lines & !required, stem_size).map(|stem| stem | required);
        optional.filter(move |_| lines & required == required)
    };
    let stems_of = |images: &[u32]| -> BTreeSet<u32> {
        images.iter().flat_map(|&image| stems_in(image)).map(packed).collect()
    };
    let mut stems: Vec<u32> = stems_in(lines).collect();
    stems.sort_by_cached_key(|&stem| (moment(n, stem), stem));
    let mut holders = vec![0u32; 1 << lines.count_ones()];
    images.iter().flat_map(|images| stems_of(images)).for_each(|stem| holders[stem as usize] += 1);

    let (mut left, mut ordered) = (images, Vec::new());
    while let Some(&stem) = stems
        .iter()
        .min_by_key(|&&stem| Reverse(holders[packed(stem) as usize]))
        .filter(|_| !left.is_empty())
    {
        let first = ordered.len();
        left.retain(|images| {
            let Some(&image) = images.iter().filter(|&&image| image & stem == stem).min() else {
                return true;
            };
            ordered.push(image);
            stems_of(images).into_iter().for_each(|stem| holders[stem as usize] -= 1);
            false
        });
        ordered[first..].sort_unstable();
    }
    ordered
}

/// Orders `images` so that neighbours share a stem of the light colour's rows, which are the rest of `lines`.
pub(in crate::count::colour) fn by_shared_light_rows(
    n: u32,
    lines: u32,
    mut images: Vec<Vec<u32>>,
) -> Vec<u32> {
    images.iter_mut().flatten().for_each(|image| *image ^= lines);
    by_shared_rows(n, lines, 0, images).into_iter().map(|light| light ^ lines).collect()
}
