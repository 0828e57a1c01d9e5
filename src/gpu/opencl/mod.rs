//! Listing the devices of the installed OpenCL drivers.

mod queue;

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};

use cl3::device::{self, get_device_data};
use cl3::error_codes::error_text;
use cl3::types::{cl_device_id, cl_device_info, cl_int};

use self::queue::OpenClQueue;
use super::{Found, Variant};
use crate::base::{Gpu, GpuProblem};

/// NVIDIA's PCI vendor ID.
const NVIDIA: u32 = 0x10de;
/// The extension through which AMD's driver reports further properties of a device.
const AMD_ATTRIBUTES: &str = "cl_amd_device_attribute_query";

/// Returns every available device that can compile kernels, in the order of the drivers.
pub(super) fn find() -> Result<Vec<Found>, GpuProblem> {
    // A driver starts when it is first asked for its devices. While PoCL is starting for one
    // thread, it tells any other thread that it has no devices.
    static LISTING: Mutex<()> = Mutex::new(());
    let _one_at_a_time = LISTING.lock().unwrap_or_else(PoisonError::into_inner);

    let platforms = cl3::platform::get_platform_ids().unwrap_or_default();
    if platforms.is_empty() {
        return Err(GpuProblem::NoDriver);
    }
    let mut found = Vec::new();
    // These are the addresses of earlier drivers' devices only. One driver may offer several
    // partitions of a card, which are not duplicates.
    let mut bus_addresses = HashSet::new();
    for platform in platforms {
        // A driver whose hardware is absent reports an error, which must not hide the other
        // drivers' devices.
        let devices =
            device::get_device_ids(platform, device::CL_DEVICE_TYPE_ALL).unwrap_or_default();
        let usable: Vec<Device> =
            devices.into_iter().map(Device).filter(|device| device.is_usable()).collect();
        for device in &usable {
            let is_duplicate =
                device.bus_address().is_some_and(|address| bus_addresses.contains(&address));
            found.push(device.describe(found.len(), is_duplicate));
        }
        bus_addresses.extend(usable.iter().filter_map(|device| device.bus_address()));
    }

    // Two identical devices can confirm each other's chunks, so they need different ids even if
    // their driver does not distinguish them.
    let mut ids = HashSet::new();
    for Found { gpu, .. } in &mut found {
        if !ids.insert(gpu.id.clone()) {
            gpu.id = id_of(format!("{} {}", gpu.id, gpu.number).as_bytes());
        }
    }
    Ok(found)
}

/// The driver's handle to a device.
#[derive(Clone, Copy)]
struct Device(cl_device_id);

impl Device {
    fn is_usable(self) -> bool {
        self.flag(device::CL_DEVICE_AVAILABLE) && self.flag(device::CL_DEVICE_COMPILER_AVAILABLE)
    }

    fn has_extension(self, extension: &str) -> bool {
        self.text(device::CL_DEVICE_EXTENSIONS).split(' ').any(|name| name == extension)
    }

    /// Returns a `property` that `extension` defines, if the device has the extension and the
    /// driver reports a value other than zeros.
    fn extension_property(self, extension: &str, property: cl_device_info) -> Option<Vec<u8>> {
        if !self.has_extension(extension) {
            return None;
        }
        let bytes = self.bytes(property);
        bytes.iter().any(|&byte| byte != 0).then_some(bytes)
    }

    /// Returns the device's PCI bus, device and function numbers, on which all drivers agree.
    fn bus_address(self) -> Option<[u8; 3]> {
        if let Some(bytes) =
            self.extension_property("cl_khr_pci_bus_info", device::CL_DEVICE_PCI_BUS_INFO_KHR)
        {
            let [_domain, address @ ..]: [u32; 4] =
                bytemuck::try_pod_read_unaligned(&bytes).ok()?;
            return Some(address.map(|number| number as u8));
        }
        self.extension_property(AMD_ATTRIBUTES, device::CL_DEVICE_TOPOLOGY_AMD)?
            .last_chunk()
            .copied()
    }

    /// Returns the variants of the kernels that the device claims to support, the fastest first.
    fn variants(self) -> Vec<Variant> {
        let mut variants = Vec::new();
        // Other drivers for NVIDIA's cards have no inline PTX, and lack this extension.
        if self.number::<u32>(device::CL_DEVICE_VENDOR_ID) == NVIDIA
            && self.has_extension("cl_nv_compiler_options")
        {
            variants.push(Variant::Ptx);
        }
        if self.has_extension("cl_khr_subgroup_ballot")
            && self.has_extension("cl_khr_subgroup_shuffle")
        {
            variants.push(Variant::Subgroups);
        }
        variants.push(Variant::LocalMemory);
        variants
    }

    fn describe(self, number: usize, is_duplicate: bool) -> Found {
        // AMD's driver gives a card's architecture as the device name, so the board name is better.
        let name = self
            .extension_property(AMD_ATTRIBUTES, device::CL_DEVICE_BOARD_NAME_AMD)
            .map_or_else(|| self.text(device::CL_DEVICE_NAME), |name| text(&name));
        // A device's number depends on which devices a scheduler lets the process see, so the id
        // comes from its UUID, or else from its name and bus address.
        let identity = self
            .extension_property("cl_khr_device_uuid", device::CL_DEVICE_UUID_KHR)
            .unwrap_or_else(|| [name.as_bytes(), &self.bus_address().unwrap_or_default()].concat());
        let address = self.0.expose_provenance();
        Found {
            gpu: Gpu {
                number,
                id: id_of(&identity),
                name,
                driver: self.text(device::CL_DRIVER_VERSION),
                memory_bytes: self.number(device::CL_DEVICE_GLOBAL_MEM_SIZE),
                is_gpu: self.number::<u64>(device::CL_DEVICE_TYPE) & device::CL_DEVICE_TYPE_GPU
                    != 0,
            },
            largest_buffer: self.number(device::CL_DEVICE_MAX_MEM_ALLOC_SIZE),
            shares_memory: self.flag(device::CL_DEVICE_HOST_UNIFIED_MEMORY),
            is_duplicate,
            variants: self.variants(),
            // A handle is valid on every thread, but its type is a raw pointer, which is not
            // `Send`. So the closure holds the address.
            connect: Box::new(move || {
                let device = Device(std::ptr::with_exposed_provenance_mut(address));
                Ok(Box::new(OpenClQueue::new(device)?))
            }),
        }
    }

    /// Returns the raw value of `property`, which is empty if the driver does not know it.
    fn bytes(self, property: cl_device_info) -> Vec<u8> {
        get_device_data(self.0, property).unwrap_or_default()
    }

    fn text(self, property: cl_device_info) -> String {
        text(&self.bytes(property))
    }

    fn number<T: bytemuck::Pod + Default>(self, property: cl_device_info) -> T {
        bytemuck::try_pod_read_unaligned(&self.bytes(property)).unwrap_or_default()
    }

    fn flag(self, property: cl_device_info) -> bool {
        self.number::<u32>(property) != 0
    }
}

/// Hashes `identity` into a [`Gpu::id`].
fn id_of(identity: &[u8]) -> String {
    format!("{:08x}", crc32fast::hash(identity))
}

/// Decodes a driver's string, without its terminating NUL and surrounding whitespace.
fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_matches(|c: char| c.is_whitespace() || c == '\0').to_owned()
}

/// Returns a closure that turns an error code from the driver's `function` into a problem.
fn failure(function: &'static str) -> impl Fn(cl_int) -> GpuProblem {
    move |code| GpuProblem::Failed(format!("{function} returned {} ({code})", error_text(code)))
}
