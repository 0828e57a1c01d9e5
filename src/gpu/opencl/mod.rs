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
    // A driver whose hardware is absent reports an error, and that must not hide the devices of the others.
    let devices = platforms.into_iter().flat_map(|platform| {
        device::get_device_ids(platform, device::CL_DEVICE_TYPE_ALL).unwrap_or_default()
    });
    let usable = devices.map(Device).filter(|device| {
        [device::CL_DEVICE_AVAILABLE, device::CL_DEVICE_COMPILER_AVAILABLE]
            .into_iter()
            .all(|fact| device.flag(fact))
    });
    let mut found: Vec<Found> =
        usable.enumerate().map(|(number, device)| device.describe(number)).collect();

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
    fn describe(self, number: usize) -> Found {
        let extensions = self.text(device::CL_DEVICE_EXTENSIONS);
        let has = |name: &str| extensions.split(' ').any(|extension| extension == name);
        let mut forms = Vec::new();
        // Other drivers for NVIDIA's cards have no inline PTX, and lack this extension.
        if self.number::<u32>(device::CL_DEVICE_VENDOR_ID) == NVIDIA
            && has("cl_nv_compiler_options")
        {
            forms.push(Form::Ptx);
        }
        if has("cl_khr_subgroup_ballot") && has("cl_khr_subgroup_shuffle") {
            forms.push(Form::Subgroups);
        }
        forms.push(Form::LocalMemory);

        let optional = |extension: &str, fact: cl_device_info| {
            has(extension)
                .then(|| self.bytes(fact))
                .filter(|bytes| bytes.iter().any(|&byte| byte != 0))
        };
        // AMD's own name for a card is that of its architecture.
        let name = optional(AMD_FACTS, device::CL_DEVICE_BOARD_NAME_AMD)
            .map_or_else(|| self.text(device::CL_DEVICE_NAME), |name| text(&name));
        let bus_address = optional("cl_khr_pci_bus_info", device::CL_DEVICE_PCI_BUS_INFO_KHR);
        // Numbers change with what a scheduler lets the process see, so a card is known by one of these.
        let identity = optional("cl_khr_device_uuid", device::CL_DEVICE_UUID_KHR)
            .or_else(|| bus_address.clone())
            .or_else(|| {
                optional(AMD_FACTS, device::CL_DEVICE_TOPOLOGY_AMD)
                    .map(|bytes| amd_bus_address(&bytes))
            });
        let address = self.0.expose_provenance();
        Found {
            gpu: Gpu {
                number,
                id: id_of(identity.as_deref().unwrap_or(name.as_bytes())),
                name,
                driver: self.text(device::CL_DRIVER_VERSION),
                memory_bytes: self.number(device::CL_DEVICE_GLOBAL_MEM_SIZE),
                is_gpu: self.number::<u64>(device::CL_DEVICE_TYPE) & device::CL_DEVICE_TYPE_GPU
                    != 0,
            },
            largest_buffer: self.number(device::CL_DEVICE_MAX_MEM_ALLOC_SIZE),
            shares_memory: self.flag(device::CL_DEVICE_HOST_UNIFIED_MEMORY),
            bus_address: bus_address.unwrap_or_default(),
            forms,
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

/// The bus, the device and the function, which end AMD's `topology`. Most of the rest is unspecified.
fn amd_bus_address(topology: &[u8]) -> Vec<u8> {
    topology[topology.len().saturating_sub(3)..].to_vec()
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
