//! The description of an OpenCL device, and the problems that a device can have.

use std::fmt;

/// A device that an OpenCL driver offers. Most are GPUs, but a driver may offer the CPU too.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gpu {
    /// The device's position among all the devices that this process may use, counted from 0.
    pub number: usize,
    /// The name of the device's model.
    pub name: String,
    /// The version of the device's driver.
    pub driver: String,
    /// Eight hexadecimal digits that distinguish the device from the others on its host.
    pub id: String,
    /// The size of the device's memory.
    pub memory_bytes: u64,
    /// Whether the device is a GPU. Any other device is used only if it is chosen by its number.
    pub is_gpu: bool,
}

impl Gpu {
    /// Returns the device's name and the version of its driver, as a journal records them.
    pub fn model(&self) -> String {
        format!("{}, driver {}", self.name, self.driver)
    }
}

/// Writes the device's number and name.
impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "device {} ({})", self.number, self.name)
    }
}

/// The reason why one device cannot count, or why there is no device to count on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GpuProblem {
    /// The crate was built without the feature `gpu`.
    #[error("this build of queens has no support for GPUs")]
    NotBuilt,

    /// The OpenCL library cannot be loaded, or it finds no driver.
    #[error("no OpenCL driver is installed")]
    NoDriver,

    /// The drivers offer no GPU. The field lists the other devices that they offer.
    #[error("OpenCL finds no GPU")]
    NoGpu(Vec<Gpu>),

    /// No device has the requested number. The fields are that number and all the devices.
    #[error("there is no device {0}")]
    NoSuchDevice(usize, Vec<Gpu>),

    /// The device has less free memory than any count needs.
    #[error("the device cannot spare {} MiB of its {} MiB of memory", needed >> 20, total >> 20)]
    #[non_exhaustive]
    TooSmall {
        /// The minimum number of bytes that a count needs.
        needed: u64,
        /// The size of the device's memory in bytes, some of which other programs may be using.
        total: u64,
    },

    /// Even the smallest part of a chunk is too large for the device's memory.
    #[error("a chunk of this size does not fit in the device's memory")]
    NoRoom,

    /// The driver cannot build or start the kernels. The field gives the reason.
    #[error("the driver cannot run the kernels: {0}")]
    Unusable(String),

    /// A call to the driver failed, as when a device is lost or reset.
    #[error("the driver failed: {0}")]
    Failed(String),

    /// The driver or the device has not responded for this number of seconds.
    #[error("the device has not answered for {0} seconds")]
    Silent(u64),

    /// The device failed a check on its results. The field describes the failure.
    #[error("the device computes wrongly: {0}")]
    Wrong(String),

    /// The journals show that the device has computed a chunk wrongly, so its records are
    /// distrusted.
    #[error(
        "the device has computed a chunk of this count wrongly, so its records no longer count"
    )]
    Distrusted,
}
