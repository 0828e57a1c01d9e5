//! Tests of the host code, against a mock driver that computes nothing. The tests in `opencl.rs`
//! run the kernels.

mod opencl;

use std::ffi::CStr;
use std::sync::{Arc, Mutex};

use super::abi::{self, Buffer, Kernel, Output, Window};
use super::*;
use crate::base::{Gpu, GpuProblem};
use crate::count::Chunk;
use crate::count::colour::{torus, v1, v2, v3};
use crate::gpu::{Found, Grid, Queue, REPORT_WORDS, Variant};

const GIB: u64 = 1 << 30;

/// The behaviour of a mock driver, and the requests that it has received.
#[derive(Default)]
struct Driver {
    /// The number of bytes that other programs have left free.
    free: u64,
    /// Whether a lack of memory shows only at a launch, and not when a buffer is allocated.
    is_lazy: bool,
    broken_variants: Vec<Variant>,
    is_lost: bool,
    /// The window that each report names as having overflowed, or 0.
    overflowed: u32,
    /// The size of each buffer, in words.
    sizes: [usize; 6],
    launches: u64,
}

impl Driver {
    fn bytes(&self) -> u64 {
        4 * self.sizes.iter().sum::<usize>() as u64
    }

    fn check_memory(&self) -> Result<(), GpuProblem> {
        if self.bytes() > self.free {
            Err(GpuProblem::Failed("out of memory".to_owned()))
        } else {
            Ok(())
        }
    }
}

struct Mock(Arc<Mutex<Driver>>);

impl Queue for Mock {
    fn build(&mut self, _: &str, variant: Variant, _: &[&CStr]) -> Result<(), GpuProblem> {
        let is_broken = self.0.lock().unwrap().broken_variants.contains(&variant);
        if is_broken { Err(GpuProblem::Unusable(format!("no {variant}"))) } else { Ok(()) }
    }

    fn allocate(&mut self, buffer: usize, words: usize) -> Result<(), GpuProblem> {
        let driver = &mut *self.0.lock().unwrap();
        driver.sizes[buffer] = words;
        if driver.is_lazy { Ok(()) } else { driver.check_memory() }
    }

    fn write(&mut self, buffer: usize, start: usize, words: &[u32]) -> Result<(), GpuProblem> {
        assert!(start + words.len() <= self.0.lock().unwrap().sizes[buffer]);
        Ok(())
    }

    /// Checks the arguments against the bounds on which the kernels rely.
    #[allow(unsafe_code)]
    unsafe fn launch(
        &mut self,
        kernel: usize,
        structs: &[&[u8]],
        _: &[usize],
        grid: Grid,
    ) -> Result<(), GpuProblem> {
        let driver = &mut *self.0.lock().unwrap();
        driver.launches += 1;
        driver.check_memory()?;
        assert!(!grid.groups.contains(&0) && grid.groups[1] as usize <= abi::MAX_NODES);
        if kernel == Kernel::Grow as usize {
            let window: Window = bytemuck::pod_read_unaligned(structs[0]);
            let output: Output = bytemuck::pod_read_unaligned(structs[1]);
            assert!(
                window.parents <= 16
                    && window.end_list <= output.lists_per_node
                    && output.lists_per_node <= 1 << 16
            );
            assert!(output.extents + grid.groups[1] * output.lists_per_node <= output.pools_start);
            assert!(output.pool_length <= abi::MAX_POOL_LENGTH);
            let end = output.pools_start + (output.pool_mask + 1) * output.pool_length;
            assert!(2 * end as usize <= driver.sizes[Buffer::Arena as usize]);
        }
        if driver.is_lost { Err(GpuProblem::Failed("lost".to_owned())) } else { Ok(()) }
    }

    fn request_report(&mut self, _: usize) -> Result<(), GpuProblem> {
        Ok(())
    }

    fn take_report(&mut self) -> Result<Option<[u32; REPORT_WORDS]>, GpuProblem> {
        Ok(Some([0, 0, 0, 0, self.0.lock().unwrap().overflowed, 0, 0, 0]))
    }
}

/// Returns a mock GPU with `memory` bytes, of which one buffer may take a quarter.
fn card(memory: u64, driver: Driver) -> (Device, Arc<Mutex<Driver>>) {
    let driver = Arc::new(Mutex::new(driver));
    let shared = Arc::clone(&driver);
    let found = Found {
        gpu: Gpu { memory_bytes: memory, ..crate::testing::gpu(0) },
        largest_buffer: memory / 4,
        shares_memory: false,
        is_duplicate: false,
        variants: vec![Variant::Ptx, Variant::Subgroups, Variant::LocalMemory],
        connect: Box::new(move || {
            shared.lock().unwrap().sizes = Default::default();
            Ok(Box::new(Mock(Arc::clone(&shared))))
        }),
    };
    (Device::new(found).unwrap(), driver)
}

/// Returns a mock GPU with `memory` bytes, all of which are free.
fn idle_card(memory: u64) -> (Device, Arc<Mutex<Driver>>) {
    card(memory, Driver { free: memory, ..Driver::default() })
}

#[test]
fn buffers_are_sized_to_the_free_memory_or_the_card_is_refused() {
    let mebibytes = |memory: u64, driver: Driver| {
        let (device, driver) = card(memory, driver);
        device.open(&Stop::default())?;
        Ok(driver.lock().unwrap().bytes() >> 20)
    };
    let taken = |memory: u64, free: u64| mebibytes(memory, Driver { free, ..Driver::default() });
    assert_eq!(taken(4 * GIB, 4 * GIB), Ok(2867));
    assert_eq!(taken(80 * GIB, 80 * GIB), Ok(18_944));
    assert_eq!(taken(8 * GIB, 3 * GIB), Ok(2548));
    assert_eq!(
        mebibytes(8 * GIB, Driver { free: 3 * GIB, is_lazy: true, ..Driver::default() }),
        Ok(2548)
    );
    for (memory, free) in [(8 * GIB, GIB / 2), (GIB, GIB)] {
        let problem = GpuProblem::TooSmall { needed: GIB, total: memory };
        assert_eq!(taken(memory, free), Err(Halt::from(problem)));
    }
}

#[test]
fn the_next_variant_is_used_if_one_does_not_build() {
    let build = |broken_variants: &[Variant]| {
        let driver = Driver {
            free: 4 * GIB,
            broken_variants: broken_variants.to_vec(),
            ..Driver::default()
        };
        let build = card(4 * GIB, driver).0.build(&Stop::default())?;
        Ok((build.variant, build.refused))
    };
    let refusal = |variant: Variant| (variant, GpuProblem::Unusable(format!("no {variant}")));
    assert_eq!(build(&[]), Ok((Variant::Ptx, vec![])));
    assert_eq!(build(&[Variant::Ptx]), Ok((Variant::Subgroups, vec![refusal(Variant::Ptx)])));
    assert_eq!(
        build(&[Variant::Ptx, Variant::Subgroups]),
        Ok((Variant::LocalMemory, vec![refusal(Variant::Ptx), refusal(Variant::Subgroups)]))
    );
    assert_eq!(
        build(&[Variant::Ptx, Variant::Subgroups, Variant::LocalMemory]),
        Err(Halt::from(GpuProblem::Unusable("no local-memory".to_owned())))
    );
}

#[test]
fn nothing_is_launched_on_a_device_that_has_failed() {
    let (device, driver) = idle_card(4 * GIB);
    let solver = GpuSolver { device: &device, lattices: &Lattices::default() };
    let sum = || solver.sum(&v3::classes(12).tile(Chunk(0)), &Stop::default()).map(|(sum, _)| sum);
    let lost = Err(Halt::from(GpuProblem::Failed("lost".to_owned())));
    assert_eq!(sum(), Ok(0));
    driver.lock().unwrap().is_lost = true;
    assert_eq!(sum(), lost);
    let launches = driver.lock().unwrap().launches;
    driver.lock().unwrap().is_lost = false;
    assert_eq!(sum(), lost);
    assert_eq!(driver.lock().unwrap().launches, launches);
}

#[test]
fn a_report_of_an_unknown_window_is_an_error() {
    let (device, driver) = idle_card(4 * GIB);
    driver.lock().unwrap().overflowed = 1 << 20;
    let solver = GpuSolver { device: &device, lattices: &Lattices::default() };
    let found = solver.sum(&v3::classes(12).tile(Chunk(0)), &Stop::default());
    let reason = "it reported an overflow in work that it was not doing";
    assert_eq!(found, Err(Halt::from(GpuProblem::Wrong(reason.to_owned()))));
}

#[test]
fn the_kernels_divide_exactly() {
    let is_exact = |dividends: u32, divisor: u32| {
        (0..dividends)
            .all(|dividend| (dividend * abi::reciprocal(divisor)) >> 20 == dividend / divisor)
    };
    assert!((1..=abi::MAX_LANES as u32).all(|lanes| is_exact(lanes * MAX_FREE_COLUMNS, lanes)));
    assert!((2..=abi::WARP).all(|rows| is_exact(abi::MAX_SQUARES + abi::WARP, rows)));
}

/// Each class is tested on its last chunk, which has the most sets. The smallest card has 3700 MiB,
/// because drivers report somewhat less than a card's nominal memory.
#[test]
#[ignore = "slow"]
fn every_class_of_large_boards_keeps_the_kernels_bounds_on_the_smallest_and_the_largest_card() {
    for memory in [3700 << 20, 140 * GIB] {
        let (device, driver) = idle_card(memory);
        for n in 22..=32 {
            let solver = GpuSolver { device: &device, lattices: &Lattices::default() };
            let mut plans = vec![v3::classes(n)];
            if [26, 31, 32].contains(&n) {
                plans.extend([v1::classes(n), v2::classes(n)]);
            }
            for classes in plans {
                for class in classes.named(n) {
                    let mut tile = classes.tile(Chunk(class.chunks.end - 1));
                    // Further sets V only repeat the launches.
                    tile.v.truncate(1);
                    if suits_gpu(n, tile.heavy()) {
                        let executor = &mut solver.executor(&Stop::default()).unwrap();
                        let sum = torus::sum(&tile, solver.lattices, executor, &Stop::default());
                        assert_eq!(sum, Ok(0), "n = {n}, {}", class.name);
                    }
                }
            }
        }
        assert!(driver.lock().unwrap().launches > 10_000);
    }
}
