//! A device that can count, and what can go wrong with one.

use std::fmt;

/// A device that an OpenCL driver offers. Most are GPUs, but a driver may offer the CPU too.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gpu {
    /// Its place among all the devices that this process may use, from 0.
    pub number: usize,
    /// Its model.
    pub name: String,
    /// The version of its driver.
    pub driver: String,
    /// Eight hexadecimal digits that tell it from the other devices of its machine.
    pub id: String,
    /// Its memory.
    pub memory_bytes: u64,
    /// Whether it is really a GPU. Any other device is used only if it is chosen by its number.
    pub is_gpu: bool,
}

impl Gpu {
    /// Its model and its driver, as a journal records them.
    pub fn model(&self) -> String {
        format!("{}, driver {}", self.name, self.driver)
    }
}

/// Its number and its name.
impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "device {} ({})", self.number, self.name)
    }
}

/// Why a device cannot count, or none can.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GpuProblem {
    /// The crate was built without its feature `gpu`.
    #[error("this build of queens has no support for GPUs")]
    NotBuilt,

    /// The OpenCL library cannot be loaded, or it finds no driver.
    #[error("no OpenCL driver is installed")]
    NoDriver,

    /// The drivers offer no GPU. These are the devices that they do offer.
    #[error("OpenCL finds no GPU")]
    NoGpu(Vec<Gpu>),

    /// No device has this number. These are the devices that there are.
    #[error("there is no device {0}")]
    NoSuchDevice(usize, Vec<Gpu>),

    /// The device cannot spare the memory that any count needs.
    #[error("it cannot spare {} MiB of its {} MiB of memory", needed >> 20, total >> 20)]
    #[non_exhaustive]
    TooSmall {
        /// The fewest bytes that would do.
        needed: u64,
        /// The bytes that it has, of which other programs may hold some.
        total: u64,
    },

    /// Even the smallest piece of a chunk is too large for the device's memory.
    #[error("a chunk of this size does not fit in its memory")]
    NoRoom,

    /// The driver cannot build or start the kernels, for this reason.
    #[error("its driver cannot run the kernels: {0}")]
    Unusable(String),

    /// A call to the driver failed, as when a device is lost or reset.
    #[error("the driver failed: {0}")]
    Failed(String),

    /// The driver or the device has given no sign of life for so many seconds.
    #[error("it has not answered for {0} seconds")]
    Silent(u64),

    /// The device failed a check on what it computes, which this describes.
    #[error("it computes wrongly: {0}")]
    Wrong(String),

    /// The journals show that the device has computed a chunk wrongly, so its records would not be believed.
    #[error("it has computed a chunk of this count wrongly, so its work no longer counts")]
    Distrusted,
}
