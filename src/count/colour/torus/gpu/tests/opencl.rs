//! Tests of the kernels against the reference implementation. They run on the OpenCL device whose
//! number is in `QUEENS_TEST_DEVICE`, or else on the first device.

use std::time::Duration;

use super::super::abi::{Buffer, MAX_ROWS_WEIGHT, MAX_U_WEIGHT, MAX_V_WEIGHT, Product, Term};
use super::super::job_words::JobWords;
use super::super::launch::Launch;
use super::super::timing::Stopwatch;
use super::super::*;
use crate::base::GpuProblem;
use crate::count::Chunk;
use crate::count::colour::classes::Classes;
use crate::count::colour::known_answers::{KnownAnswers, past_sixteen_bits};
use crate::count::colour::lines::{ColumnSet, Parity, RowSet, moment, subsets_of};
use crate::count::colour::plan::value;
use crate::count::colour::tile::{Choice, Shifts};
use crate::count::colour::{reference, torus, v1, v2, v3};
use crate::gpu::{self, Found, Variant};
use crate::published;

fn found() -> Found {
    let number = std::env::var("QUEENS_TEST_DEVICE").map_or(0, |number| number.parse().unwrap());
    gpu::find().expect("these tests need an OpenCL device").swap_remove(number)
}

/// Returns the test device, restricted to one variant of the kernels.
fn device(variant: Variant, limits: Limits) -> Device {
    Device::with_limits(Found { variants: vec![variant], ..found() }, limits)
}

/// Returns limits under which nothing overflows on a small board.
fn roomy() -> Limits {
    Limits::new(30 << 20, u64::MAX)
}

/// The totals from computing some tiles on one device.
#[derive(Debug, Default)]
struct Tally {
    /// The sum of the values of all the tiles, including those that the kernels cannot compute.
    total: u128,
    /// The number of tiles that the device computed.
    tiles: u64,
    slabs: u64,
    overflows: u64,
}

/// Asserts that `device` computes the sum that comes with each of `tiles`, if the kernels can
/// compute that tile.
fn assert_sums(device: &Device, tiles: &[(Tile, u128)]) -> Tally {
    let solver = GpuSolver { device, lattices: &Lattices::default() };
    let stop = &Stop::default();
    let mut tally = Tally::default();
    for (tile, expected) in tiles {
        if suits_gpu(tile.n, tile.heavy()) {
            let mut executor = solver.executor(stop).unwrap();
            let sum = torus::sum(tile, solver.lattices, &mut executor, stop);
            assert_eq!(sum, Ok(*expected), "{:?}, {tile:?}", executor.limits);
            tally.tiles += 1;
            tally.slabs += executor.slabs;
            tally.overflows += executor.overflows;
        }
        tally.total += value(tile, *expected).unwrap();
    }
    tally
}

fn with_reference_sums(tiles: impl IntoIterator<Item = Tile>) -> Vec<(Tile, u128)> {
    let with_sum = |tile: Tile| {
        let sum = reference::sum(&tile, &Stop::default()).unwrap();
        (tile, sum)
    };
    tiles.into_iter().map(with_sum).collect()
}

/// Returns the tile of each chunk of `classes`, with its sum by the reference implementation.
fn chunks(classes: &Classes) -> Vec<(Tile, u128)> {
    with_reference_sums((0..classes.chunks()).map(|chunk| classes.tile(Chunk(chunk))))
}

/// Returns the chunks of a small board when it is cut as a large board would be.
fn large_chunks(n: u32) -> Vec<(Tile, u128)> {
    chunks(&v3::classes_with(n, |_| v3::Sizes { x: 32, y: 16, v: 2 }))
}

/// Returns a tile with `sets` sets X of `size` rows each. The members of its sets X, Y and V are
/// far enough apart to make long lists.
fn tile_with_long_lists(n: u32, size: u32, sets: usize, shifts: Option<Shifts>) -> Tile {
    let roomiest = |parity: Parity, size: u32| {
        let mut sets: Vec<u32> = subsets_of(parity.lines(n), size).collect();
        sets.sort_by_key(|&set| moment(n, set));
        sets.split_off(sets.len() * 3 / 5)
    };
    let even = roomiest(Parity::Even, size + n % 2);
    Tile {
        n,
        x_parity: Parity::Odd,
        x: roomiest(Parity::Odd, size)
            .into_iter()
            .take(sets)
            .map(|set| Choice::new(RowSet(set), 1))
            .collect(),
        y: even.iter().take(2).map(|&set| Choice::new(RowSet(set), 1)).collect(),
        u: subsets_of(Parity::Odd.lines(n), size)
            .map(|set| Choice::new(ColumnSet(set), 2))
            .collect(),
        v: vec![Choice::new(ColumnSet(even[2]), 1)],
        shifts,
        divisor: 1,
    }
}

#[test]
#[ignore = "needs OpenCL"]
fn a_driver_that_is_starting_shows_its_devices_to_every_thread() {
    let listings: Vec<_> = (0..8).map(|_| std::thread::spawn(|| found().gpu.id)).collect();
    for listing in listings {
        assert_eq!(listing.join().unwrap(), found().gpu.id);
    }
}

#[test]
#[ignore = "needs OpenCL"]
fn every_chunk_of_each_plan_agrees_with_the_reference_in_every_variant() {
    let mut boards: Vec<(u32, Vec<(Tile, u128)>)> =
        (12..=16).map(|n| (n, large_chunks(n))).collect();
    for n in 12..=14 {
        boards.extend(
            [v1::classes(n), v2::classes(n), v3::classes(n)].map(|classes| (n, chunks(&classes))),
        );
    }
    for variant in found().variants {
        let device = device(variant, roomy());
        for (n, tiles) in &boards {
            let tally = assert_sums(&device, tiles);
            assert_ne!(tally.tiles, 0, "{variant}, n = {n}: no tile reached the device");
            assert_eq!(tally.total, published::get(*n).unwrap().solutions, "{variant}, n = {n}");
        }
    }
}

#[test]
#[ignore = "needs OpenCL"]
fn no_limit_changes_a_chunk() {
    let mut tiles = [large_chunks(13), large_chunks(14)].concat();
    let shifts = Shifts { arc: 3..7, columns: 2..7 };
    tiles.extend(with_reference_sums([
        tile_with_long_lists(19, 5, 12, None),
        tile_with_long_lists(20, 6, 3, Some(shifts)),
    ]));
    let usual = roomy();
    let short_lists = Limits { list_margin: 0.0, list_spare: 1, ..usual };
    let small_arena = Limits { arena: 8000, window_margin: 0.01, ..usual };
    let small_slabs = Limits { counts: 7000, ..usual };
    let small_leaves = Limits { leaf_rows: 3, leaf_lanes: 2, ..usual };
    let short_launches = Limits { launch_time: Duration::from_micros(200), batch: 2, ..usual };
    let all = Limits {
        list_margin: 0.0,
        list_spare: 1,
        counts: small_slabs.counts,
        leaf_rows: 3,
        leaf_lanes: 2,
        batch: 2,
        table_words: 80_000,
        ..small_arena
    };
    let variants = found().variants;
    let run = |limits: Limits| assert_sums(&device(variants[0], limits), &tiles);
    let baseline = run(usual);
    assert_eq!((baseline.slabs, baseline.overflows), (baseline.tiles, 0));
    for limits in [short_lists, small_leaves, short_launches] {
        assert_eq!(run(limits).tiles, baseline.tiles);
    }
    assert!(run(small_arena).overflows > 10);
    assert!(run(small_slabs).slabs > baseline.slabs + 10);
    for variant in variants {
        let tally = assert_sums(&device(variant, all), &tiles);
        assert!(tally.overflows > 10 && tally.slabs > baseline.slabs + 10, "{variant}: {tally:?}");
    }
}

/// With one node at each depth, any overflow is that of a single node, which is then made in parts.
/// The lists of cores are also longer than 256, so they exercise every width of `add_pairs`.
#[test]
#[ignore = "needs OpenCL"]
fn a_node_that_does_not_fit_is_made_in_parts() {
    let mut tile = tile_with_long_lists(26, 7, 1, None);
    tile.y.truncate(1);
    tile.u = tile.u.into_iter().step_by(40).collect();
    let tiles = with_reference_sums([tile]);
    assert_eq!(tiles[0].1, 151_330);
    for variant in found().variants {
        assert_eq!(assert_sums(&device(variant, roomy()), &tiles).overflows, 0);
        assert!(
            assert_sums(&device(variant, Limits { arena: 40_000, ..roomy() }), &tiles).overflows
                > 3
        );
    }
}

#[test]
#[ignore = "needs OpenCL"]
fn what_cannot_fit_or_could_wrap_is_an_error() {
    let sum = |limits: Limits| {
        let solver = GpuSolver {
            device: &device(found().variants[0], limits),
            lattices: &Lattices::default(),
        };
        solver.sum(&tile_with_long_lists(18, 5, 3, None), &Stop::default()).map(|(sum, _)| sum)
    };
    let usual = roomy();
    for limits in [
        Limits { arena: 100, ..usual },
        Limits { counts: 100, ..usual },
        Limits { table_words: 100, ..usual },
    ] {
        assert_eq!(sum(limits), Err(GpuProblem::NoRoom.into()), "{limits:?}");
    }
    let fault = Halt::Fault("a list is so long that a count could wrap");
    assert_eq!(sum(Limits { max_count: 200, ..usual }), Err(fault));
}

#[test]
#[ignore = "needs OpenCL"]
fn counts_past_sixteen_bits_are_exact() {
    let known = *KnownAnswers::new(32).unwrap().values.last().unwrap();
    let device = device(found().variants[0], Limits::new(1 << 30, u64::MAX));
    assert_eq!(assert_sums(&device, &[(past_sixteen_bits(), known)]).tiles, 1);
}

/// No board comes near the bounds, so this test uses artificial counts.
#[test]
#[ignore = "needs OpenCL"]
#[allow(unsafe_code)]
fn products_are_exact_up_to_their_bounds_and_an_error_past_them() {
    let terms = 700;
    let sets = 100;
    let mut job = JobWords::default();
    let term = Term {
        lanes: u32::from_le_bytes([1, 0, 1, 0]),
        weight: MAX_ROWS_WEIGHT,
        ..Term::default()
    };
    let product = Product {
        terms: job.add_structs(&vec![term; terms as usize]),
        term_count: terms,
        end_set: sets,
        heavy_entries: job.add((0..sets).map(|_| MAX_U_WEIGHT << 16)),
        light_entries: job.add((0..sets).map(|_| 0)),
        weight: MAX_V_WEIGHT,
        ..Product::default()
    };
    let mut queue = (found().connect)().unwrap();
    queue.build(abi::SOURCE, found().variants[0], &abi::KERNEL_NAMES).unwrap();
    let mut multiply = |count: u32| {
        let contents: [(Buffer, &[u32]); 4] = [
            (Buffer::Status, &[0; abi::STATUS_WORDS]),
            (Buffer::Job, &job.0),
            (Buffer::HeavyCounts, &[count]),
            (Buffer::LightCounts, &[count]),
        ];
        for (buffer, words) in contents {
            queue.allocate(buffer as usize, words.len()).unwrap();
            queue.write(buffer as usize, 0, words).unwrap();
        }
        // SAFETY: every term and every set refers to the single count that each colour has.
        unsafe { Launch::Multiply(product).send(&mut *queue) }.unwrap();
        queue.request_report(Buffer::Status as usize).unwrap();
        session::wait(&mut *queue, &mut Stopwatch::start()).unwrap()
    };
    let largest = (1 << 24) - 1;
    let factors = [largest, largest, MAX_U_WEIGHT, MAX_ROWS_WEIGHT, MAX_V_WEIGHT, terms, sets];
    let report = multiply(largest);
    assert_eq!((report.sum(), report.errors), (factors.into_iter().map(u128::from).product(), 0));
    assert_eq!(multiply(largest + 1).errors, abi::ERROR_LARGE_COUNT);
}

/// This chunk is small enough for Oclgrind, and makes a list, a window and a slab overflow.
#[test]
#[ignore = "needs OpenCL"]
fn one_chunk_under_low_limits() {
    let classes = v3::classes(12);
    let tiles = with_reference_sums([classes.tile(Chunk(9))]);
    let limits = Limits {
        arena: 400,
        counts: 1000,
        table_words: 4000,
        list_margin: 0.0,
        list_spare: 1,
        window_margin: 0.01,
        ..roomy()
    };
    let tally = assert_sums(&device(Variant::LocalMemory, limits), &tiles);
    assert_eq!(tally.total, 1481);
    assert!(tally.overflows > 0 && tally.slabs > 1, "{tally:?}");
}
