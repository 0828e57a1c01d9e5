//! The kernels of `colour/1`, one at a time, for `benches/kernels.rs`.

use std::hint::black_box;

use super::settings::Join;
use super::solver::Solver;
use super::table::Leaf;
use super::{LeafPlan, plain};
use crate::base::Simd;
use crate::count::colour::family::Family;
use crate::count::colour::lines::Parity;
use crate::count::colour::v1::Tile;
use crate::count::{Chunk, Plan, Stop};
use crate::simd::{Backend, Kernel, VectorPath};

/// What to time.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// Listing one family.
    List,
    /// That, and transposing it into leaves.
    ListAndTranspose,
    /// The whole chunk, with the heavy colour by the dense join.
    Dense,
    /// The same by the sparse join.
    Sparse,
    /// The same by the audit's scalar code.
    Plain,
}

/// The middle chunk of one class.
pub struct Workload {
    tile: Tile,
    solver: Solver,
    family: Family,
}

impl Workload {
    /// Of the plan's class number `class`.
    pub fn new(n: u32, class: usize) -> Self {
        let plan = LeafPlan::new(n);
        let chunks = &plan.classes()[class].chunks;
        Self {
            tile: plan.tile(Chunk(chunks.start.midpoint(chunks.end))),
            solver: Solver::default(),
            family: Family::default(),
        }
    }

    /// Gives the placements listed, or the chunk's value.
    pub fn run(&mut self, step: Step, simd: Simd) -> Option<u128> {
        VectorPath::select(simd).ok()?.dispatch((self, step))
    }
}

impl Kernel for (&mut Workload, Step) {
    type Output = Option<u128>;

    fn run<B: Backend>(self, backend: B) -> Option<u128> {
        let ((Workload { tile, solver, family }, step), backend) = (self, backend.basic());
        let stop = &Stop::default();
        let sparse = Join::Sparse(Parity::Even);
        solver.forced = Some(if matches!(step, Step::Dense) { Join::Dense } else { sparse });
        match step {
            Step::Dense | Step::Sparse => solver.value(backend, tile.clone(), stop).ok(),
            Step::Plain => plain::v1_value(tile, stop).ok(),
            Step::List | Step::ListAndTranspose => {
                let ([_, heavy], mut masks) = (tile.colours(), Vec::new());
                family.select(&heavy.indexed, heavy.indexed.rows[0]);
                for &columns in &heavy.indexed.columns {
                    masks.extend_from_slice(family.group(backend, columns).masks);
                }
                if matches!(step, Step::ListAndTranspose) {
                    masks.chunks(512).for_each(|masks| _ = black_box(Leaf::of(backend, masks)));
                }
                Some(masks.len() as u128)
            }
        }
    }
}
