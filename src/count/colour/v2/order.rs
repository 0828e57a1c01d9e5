//! Putting row sets in an order where neighbours have most of their rows in common.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::count::colour::lines::{moment, packed, subsets_of};

/// The rows of a set that its neighbours need not share.
const OWN_ROWS: u32 = 3;

/// Picks one set from each list of `images`, and orders them so that neighbours share a *core*: all
/// but three of their rows, and at least one. It takes the core that the most lists can supply,
/// then the same among the lists that are left, and so on.
///
/// Each image is a subset of `lines`, of one size. Only cores that have `required` are used.
pub(in crate::count::colour) fn by_shared_rows(
    n: u32,
    lines: u32,
    required: u32,
    images: Vec<Vec<u32>>,
) -> Vec<u32> {
    let size = images[0][0].count_ones();
    let core_size = size.saturating_sub(OWN_ROWS).max(size.min(1)) - required.count_ones();
    let cores_in = |lines: u32| {
        let optional = subsets_of(lines & !required, core_size).map(|core| core | required);
        optional.filter(move |_| lines & required == required)
    };
    let cores_of = |images: &[u32]| -> BTreeSet<u32> {
        images.iter().flat_map(|&image| cores_in(image)).map(packed).collect()
    };
    let mut cores: Vec<u32> = cores_in(lines).collect();
    cores.sort_by_cached_key(|&core| (moment(n, core), core));
    let mut holders = vec![0u32; 1 << lines.count_ones()];
    images.iter().flat_map(|images| cores_of(images)).for_each(|core| holders[core as usize] += 1);

    let (mut left, mut ordered) = (images, Vec::new());
    while let Some(&core) = cores
        .iter()
        .min_by_key(|&&core| Reverse(holders[packed(core) as usize]))
        .filter(|_| !left.is_empty())
    {
        let first = ordered.len();
        left.retain(|images| {
            let Some(&image) = images.iter().filter(|&&image| image & core == core).min() else {
                return true;
            };
            ordered.push(image);
            cores_of(images).into_iter().for_each(|core| holders[core as usize] -= 1);
            false
        });
        ordered[first..].sort_unstable();
    }
    ordered
}

/// Orders `images` so that neighbours share a core of the light colour's rows, which are the rest of `lines`.
pub(in crate::count::colour) fn by_shared_light_rows(
    n: u32,
    lines: u32,
    mut images: Vec<Vec<u32>>,
) -> Vec<u32> {
    images.iter_mut().flatten().for_each(|image| *image ^= lines);
    by_shared_rows(n, lines, 0, images).into_iter().map(|light| light ^ lines).collect()
}
