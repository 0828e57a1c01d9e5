//! The host's side, against a driver that computes nothing. `opencl.rs` runs the kernels.

mod opencl;

use std::ffi::CStr;
use std::sync::{Arc, Mutex};

use super::abi::{self, Buffer, Kernel, Room, Window};
use super::*;
use crate::base::{Gpu, GpuProblem};
use crate::count::Chunk;
use crate::count::colour::{torus, v1, v2, v3};
use crate::gpu::{Form, Found, Grid, Queue, REPORT_WORDS};

const GIB: u64 = 1 << 30;

/// How a mock driver behaves, and what it has been asked.
#[derive(Default)]
struct Driver {
    /// The bytes that other programs have left.
    free: u64,
    /// Whether it looks for the memory only at a launch.
    is_lazy: bool,
    broken_forms: Vec<Form>,
    is_lost: bool,
    /// What each report says, after the sum.
    overflowed: u32,
    /// The words of each buffer.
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
    fn build(&mut self, _: &str, form: Form, _: &[&CStr]) -> Result<(), GpuProblem> {
        let is_broken = self.0.lock().unwrap().broken_forms.contains(&form);
        if is_broken { Err(GpuProblem::Unusable(format!("no {form}"))) } else { Ok(()) }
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

    /// Holds the arguments to the bounds that the kernels rely on.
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
        assert!(!grid.groups.contains(&0) && grid.groups[1] as usize <= abi::MOST_NODES);
        if kernel == Kernel::Grow as usize {
            let window: Window = bytemuck::pod_read_unaligned(structs[0]);
            let room: Room = bytemuck::pod_read_unaligned(structs[1]);
            assert!(window.parents <= 16 && window.end_list <= room.lists && room.lists <= 1 << 16);
            assert!(room.spans + grid.groups[1] * room.lists <= room.stripes);
            assert!(room.stripe_length <= abi::LONGEST_STRIPE);
            let end = room.stripes + (room.stripe_mask + 1) * room.stripe_length;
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

/// A card with so much `memory`, which allows a quarter of that in a buffer.
fn card(memory: u64, driver: Driver) -> (Device, Arc<Mutex<Driver>>) {
    let driver = Arc::new(Mutex::new(driver));
    let shared = Arc::clone(&driver);
    let found = Found {
        gpu: Gpu { memory_bytes: memory, ..crate::testing::gpu(0) },
        largest_buffer: memory / 4,
        shares_memory: false,
        is_duplicate: false,
        forms: vec![Form::Ptx, Form::Subgroups, Form::LocalMemory],
        connect: Box::new(move || {
            shared.lock().unwrap().sizes = Default::default();
            Ok(Box::new(Mock(Arc::clone(&shared))))
        }),
    };
    (Device::new(found).unwrap(), driver)
}

fn idle_card(memory: u64) -> (Device, Arc<Mutex<Driver>>) {
    card(memory, Driver { free: memory, ..Driver::default() })
}

#[test]
fn a_card_is_sized_to_what_other_programs_leave_or_is_refused() {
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
fn a_form_that_does_not_build_gives_way_to_the_next() {
    let build = |broken_forms: &[Form]| {
        let driver =
            Driver { free: 4 * GIB, broken_forms: broken_forms.to_vec(), ..Driver::default() };
        let build = card(4 * GIB, driver).0.build(&Stop::default())?;
        Ok((build.form, build.refused.len()))
    };
    assert_eq!(build(&[]), Ok((Form::Ptx, 0)));
    assert_eq!(build(&[Form::Ptx]), Ok((Form::Subgroups, 1)));
    assert_eq!(build(&[Form::Ptx, Form::Subgroups]), Ok((Form::LocalMemory, 2)));
    assert_eq!(
        build(&[Form::Ptx, Form::Subgroups, Form::LocalMemory]),
        Err(Halt::from(GpuProblem::Unusable("no local-memory".to_owned())))
    );
}

#[test]
fn a_device_that_has_failed_is_given_nothing_more() {
    let (device, driver) = idle_card(4 * GIB);
    let solver = GpuSolver { device: &device, lattices: &Lattices::default() };
    let sum = || solver.sum(&v3::classes(12).tile(Chunk(0)), &Stop::default()).map(|(sum, _)| sum);
    let lost = Err(Halt::from(GpuProblem::Failed("lost".to_owned())));
    assert_eq!(sum(), Ok(0));
    driver.lock().unwrap().is_lost = true;
    assert_eq!(sum(), lost);
    let launches = driver.lock().unwrap().launches;
    driver.lock().unwrap().is_lost = false;
    assert_eq!((sum(), driver.lock().unwrap().launches), (lost, launches));
}

#[test]
fn a_report_that_makes_no_sense_is_an_error() {
    let (device, driver) = idle_card(4 * GIB);
    driver.lock().unwrap().overflowed = 1 << 20;
    let solver = GpuSolver { device: &device, lattices: &Lattices::default() };
    let found = solver.sum(&v3::classes(12).tile(Chunk(0)), &Stop::default());
    assert!(matches!(found, Err(Halt::Gpu(problem)) if matches!(*problem, GpuProblem::Wrong(_))));
}

#[test]
fn the_kernels_divide_exactly() {
    let is_exact = |dividends: u32, divisor: u32| {
        (0..dividends).all(|dividend| (dividend * abi::over(divisor)) >> 20 == dividend / divisor)
    };
    assert!((1..=abi::MOST_LANES as u32).all(|lanes| is_exact(lanes * MOST_FREE_COLUMNS, lanes)));
    assert!((2..=abi::WARP).all(|rows| is_exact(abi::SQUARES + abi::WARP, rows)));
}

/// The last chunks of a class have the most sets. Drivers report somewhat less than a card's nominal memory.
#[test]
#[ignore = "slow"]
fn every_class_of_large_boards_keeps_the_kernels_bounds_on_the_smallest_and_the_largest_card() {
    for memory in [3700 << 20, 140 * GIB] {
        let (device, driver) = idle_card(memory);
        for n in 22..=32 {
            let solver = GpuSolver { device: &device, lattices: &Lattices::default() };
            let mut plans = vec![v3::classes(n)];
            plans.extend(
                [26, 31, 32]
                    .contains(&n)
                    .then(|| [v1::classes(n), v2::classes(n)])
                    .into_iter()
                    .flatten(),
            );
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
