//! The counting methods. Each method turns a problem into a [`Plan`], which divides the count into
//! chunks and computes them.

pub(crate) mod backtrack;
pub(crate) mod colour;
mod plan;
mod plan_id;
mod problem;
pub mod reference;
mod symmetric;
#[cfg(test)]
mod tests;

pub(crate) use colour::{Build, Device};
pub(crate) use plan::{
    Chunk, ChunkClass, GpuPlan, Halt, Hardware, Plan, Prediction, Stop, Worker, cpu_timed,
};
pub(crate) use plan_id::PlanId;
pub use problem::Problem;
