//! The OpenCL drivers of this machine.

mod queue;

use std::collections::HashSet;

use cl3::device::{self, get_device_data};
use cl3::error_codes::error_text;
use cl3::types::{cl_device_id, cl_device_info, cl_int};

use self::queue::OpenClQueue;
use super::{Form, Found};
use crate::base::{Gpu, GpuProblem};

/// The PCI vendor number of NVIDIA.
const NVIDIA: u32 = 0x10de;
/// The extension with which AMD's driver gives further facts.
const AMD_FACTS: &str = "cl_amd_device_attribute_query";

/// Every device that can compile kernels, in the order of its driver.
pub(super) fn find() -> Result<Vec<Found>, GpuProblem> {
    let platforms = cl3::platform::get_platform_ids().unwrap_or_default();
    if platforms.is_empty() {
        return Err(GpuProblem::NoDriver);
    }
    let mut found = Vec::new();
    // Those of the drivers so far. One driver may offer several parts of a card, and those are all used.
    let mut bus_addresses = HashSet::new();
    for platform in platforms {
        // A driver whose hardware is absent reports an error, and that must not hide the devices of the others.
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

    // Two identical devices are two witnesses, even if their driver gives them the same identity.
    let mut ids = HashSet::new();
    for Found { gpu, .. } in &mut found {
        if !ids.insert(gpu.id.clone()) {
            gpu.id = id_of(format!("{} {}", gpu.id, gpu.number).as_bytes());
        }
    }
    Ok(found)
}

/// A device's handle.
#[derive(Clone, Copy)]
struct Device(cl_device_id);

impl Device {
    fn is_usable(self) -> bool {
        self.flag(device::CL_DEVICE_AVAILABLE) && self.flag(device::CL_DEVICE_COMPILER_AVAILABLE)
    }

    fn has(self, extension: &str) -> bool {
        self.text(device::CL_DEVICE_EXTENSIONS).split(' ').any(|own| own == extension)
    }

    /// A fact that comes with an `extension`, if the device has that and the driver knows the fact.
    fn optional(self, extension: &str, fact: cl_device_info) -> Option<Vec<u8>> {
        self.has(extension)
            .then(|| self.bytes(fact))
            .filter(|bytes| bytes.iter().any(|&byte| byte != 0))
    }

    /// Its bus, device and function on the PCI bus, which are the same for every driver.
    fn bus_address(self) -> Option<[u8; 3]> {
        if let Some(bytes) =
            self.optional("cl_khr_pci_bus_info", device::CL_DEVICE_PCI_BUS_INFO_KHR)
        {
            let [_domain, address @ ..]: [u32; 4] =
                bytemuck::try_pod_read_unaligned(&bytes).ok()?;
            return Some(address.map(|number| number as u8));
        }
        self.optional(AMD_FACTS, device::CL_DEVICE_TOPOLOGY_AMD)?.last_chunk().copied()
    }

    fn forms(self) -> Vec<Form> {
        let mut forms = Vec::new();
        // Other drivers for NVIDIA's cards have no inline PTX, and lack this extension.
        if self.number::<u32>(device::CL_DEVICE_VENDOR_ID) == NVIDIA
            && self.has("cl_nv_compiler_options")
        {
            forms.push(Form::Ptx);
        }
        if self.has("cl_khr_subgroup_ballot") && self.has("cl_khr_subgroup_shuffle") {
            forms.push(Form::Subgroups);
        }
        forms.push(Form::LocalMemory);
        forms
    }

    fn describe(self, number: usize, is_duplicate: bool) -> Found {
        // AMD's own name for a card is that of its architecture.
        let name = self
            .optional(AMD_FACTS, device::CL_DEVICE_BOARD_NAME_AMD)
            .map_or_else(|| self.text(device::CL_DEVICE_NAME), |name| text(&name));
        // Numbers change with what a scheduler lets the process see, so a card is known by these.
        let identity = self
            .optional("cl_khr_device_uuid", device::CL_DEVICE_UUID_KHR)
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
            forms: self.forms(),
            // A handle is valid on every thread, though Rust takes it for a pointer that is not.
            connect: Box::new(move || {
                let device = Device(std::ptr::with_exposed_provenance_mut(address));
                Ok(Box::new(OpenClQueue::new(device)?))
            }),
        }
    }

    /// A fact about it, which is empty if the driver does not know it.
    fn bytes(self, fact: cl_device_info) -> Vec<u8> {
        get_device_data(self.0, fact).unwrap_or_default()
    }

    fn text(self, fact: cl_device_info) -> String {
        text(&self.bytes(fact))
    }

    fn number<T: bytemuck::Pod + Default>(self, fact: cl_device_info) -> T {
        bytemuck::try_pod_read_unaligned(&self.bytes(fact)).unwrap_or_default()
    }

    fn flag(self, fact: cl_device_info) -> bool {
        self.number::<u32>(fact) != 0
    }
}

fn id_of(identity: &[u8]) -> String {
    format!("{:08x}", crc32fast::hash(identity))
}

/// A driver's text, without the blanks and the NUL around it.
fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_matches(|c: char| c.is_whitespace() || c == '\0').to_owned()
}

/// Words the error of the driver's function `call`.
fn failure(call: &'static str) -> impl Fn(cl_int) -> GpuProblem {
    move |code| GpuProblem::Failed(format!("{call} gave {} ({code})", error_text(code)))
}
