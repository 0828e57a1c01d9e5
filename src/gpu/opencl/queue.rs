//! A command queue on an OpenCL device.
#![allow(unsafe_code)]

use std::collections::VecDeque;
use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};

use cl3::types::{CL_BLOCKING, CL_NON_BLOCKING, cl_int};
use cl3::{command_queue, context, device, event, kernel, memory, program};

use super::{Device, failure, text};
use crate::base::GpuProblem;
use crate::gpu::{Grid, Queue, REPORT_WORDS, REPORTS_IN_FLIGHT, Variant};

type Report = [u32; REPORT_WORDS];

/// The driver's function that releases one type of object.
type Release = unsafe fn(*mut c_void) -> Result<(), cl_int>;

/// A reference to one of the driver's objects, which is released on drop. The driver keeps the
/// object for as long as a queued command needs it.
struct Handle {
    object: *mut c_void,
    release: Release,
}

impl Handle {
    /// Takes ownership of the object that the driver's `function` has `created`, or converts its
    /// error. `release` must be the function for that type of object.
    fn new(
        created: Result<*mut c_void, cl_int>,
        function: &'static str,
        release: Release,
    ) -> Result<Self, GpuProblem> {
        Ok(Self { object: created.map_err(failure(function))?, release })
    }

    /// Takes ownership of the event of a command that the driver's `function` has queued.
    fn event(
        created: Result<*mut c_void, cl_int>,
        function: &'static str,
    ) -> Result<Self, GpuProblem> {
        Self::new(created, function, event::release_event)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: the handle holds one reference to the object, and `release` is the function for
        // its type. A lost device may refuse to release it, and nothing can be done about that.
        let _ = unsafe { (self.release)(self.object) };
    }
}

/// A [`Queue`] on an OpenCL device. The fields are in the order in which they must be released.
pub(super) struct OpenClQueue {
    /// For each report in flight, the event of the command that reads it.
    in_flight: VecDeque<Handle>,
    kernels: Vec<Handle>,
    buffers: Vec<Option<Handle>>,
    /// Pinned host memory, which the device can write directly, with room for the reports in
    /// flight.
    inbox: Handle,
    queue: Handle,
    context: Handle,
    device: Device,
    /// The address at which the inbox is mapped.
    reports: *mut Report,
    /// The number of reports that have been taken.
    taken: usize,
}

impl OpenClQueue {
    pub(super) fn new(device: Device) -> Result<Self, GpuProblem> {
        let object = context::create_context(&[device.0], null(), None, null_mut());
        let context = Handle::new(object, "clCreateContext", context::release_context)?;
        #[allow(deprecated, reason = "its successor needs OpenCL 2.0")]
        // SAFETY: the device is the context's own.
        let object = unsafe { command_queue::create_command_queue(context.object, device.0, 0) };
        let queue =
            Handle::new(object, "clCreateCommandQueue", command_queue::release_command_queue)?;
        let bytes = REPORTS_IN_FLIGHT * size_of::<Report>();
        let inbox = create_buffer(&context, memory::CL_MEM_ALLOC_HOST_PTR, bytes)?;
        let mut mapped = null_mut();
        let access = memory::CL_MAP_READ | memory::CL_MAP_WRITE;
        // SAFETY: the inbox is `bytes` long.
        let event = unsafe {
            command_queue::enqueue_map_buffer(
                queue.object,
                inbox.object,
                CL_BLOCKING,
                access,
                0,
                bytes,
                &mut mapped,
                0,
                null(),
            )
        };
        drop(Handle::event(event, "clEnqueueMapBuffer")?);
        Ok(Self {
            in_flight: VecDeque::new(),
            kernels: Vec::new(),
            buffers: Vec::new(),
            inbox,
            queue,
            context,
            device,
            reports: mapped.cast(),
            taken: 0,
        })
    }

    /// Returns the driver's object for `buffer`, or null if the buffer was never allocated. The
    /// driver refuses to read or write a null buffer.
    fn buffer(&self, buffer: usize) -> *mut c_void {
        self.buffers.get(buffer).and_then(Option::as_ref).map_or(null_mut(), |handle| handle.object)
    }

    /// Returns the address in the inbox at which the report with this `number` arrives.
    fn report_address(&self, number: usize) -> *mut Report {
        self.reports.wrapping_add(number % REPORTS_IN_FLIGHT)
    }
}

fn create_buffer(context: &Handle, flags: u64, bytes: usize) -> Result<Handle, GpuProblem> {
    // SAFETY: no host pointer is given.
    let object = unsafe { memory::create_buffer(context.object, flags, bytes, null_mut()) };
    Handle::new(object, "clCreateBuffer", memory::release_mem_object)
}

impl Queue for OpenClQueue {
    fn build(
        &mut self,
        source: &str,
        variant: Variant,
        kernels: &[&CStr],
    ) -> Result<(), GpuProblem> {
        let is_version_2 = self.device.text(device::CL_DEVICE_VERSION).starts_with("OpenCL 2.");
        let options = match variant {
            Variant::Ptx => c"-w -DVARIANT_PTX",
            Variant::Subgroups if is_version_2 => c"-w -DVARIANT_SUBGROUPS -cl-std=CL2.0",
            Variant::Subgroups => c"-w -DVARIANT_SUBGROUPS -cl-std=CL3.0",
            Variant::LocalMemory => c"-w -DVARIANT_LOCAL_MEMORY",
        };
        let object = program::create_program_with_source(self.context.object, &[source]);
        let program = Handle::new(object, "clCreateProgramWithSource", program::release_program)?;
        if let Err(code) =
            program::build_program(program.object, &[self.device.0], options, None, null_mut())
        {
            let log = program::get_program_build_data(
                program.object,
                self.device.0,
                program::CL_PROGRAM_BUILD_LOG,
            );
            let log = text(&log.unwrap_or_default());
            let reason = match log.lines().find(|line| line.to_lowercase().contains("error")) {
                Some(first_error) => first_error.trim().to_owned(),
                None => failure("clBuildProgram")(code).to_string(),
            };
            return Err(GpuProblem::Unusable(reason));
        }
        let create = |name: &&CStr| {
            let object = kernel::create_kernel(program.object, name);
            Handle::new(object, "clCreateKernel", kernel::release_kernel)
        };
        self.kernels = kernels.iter().map(create).collect::<Result<_, GpuProblem>>()?;
        Ok(())
    }

    fn allocate(&mut self, buffer: usize, words: usize) -> Result<(), GpuProblem> {
        self.buffers.resize_with(self.buffers.len().max(buffer + 1), || None);
        // The old buffer is released first, so that both are never held at once.
        self.buffers[buffer] = None;
        let bytes = words * size_of::<u32>();
        self.buffers[buffer] =
            Some(create_buffer(&self.context, memory::CL_MEM_READ_WRITE, bytes)?);
        // Many drivers allocate the memory only when it is first used.
        self.write(buffer, words - 1, &[0])
    }

    fn write(&mut self, buffer: usize, start: usize, words: &[u32]) -> Result<(), GpuProblem> {
        // SAFETY: the call blocks until it has read `words`, and the driver checks that the range
        // lies within the buffer.
        let event = unsafe {
            command_queue::enqueue_write_buffer(
                self.queue.object,
                self.buffer(buffer),
                CL_BLOCKING,
                start * size_of::<u32>(),
                size_of_val(words),
                words.as_ptr().cast(),
                0,
                null(),
            )
        };
        Handle::event(event, "clEnqueueWriteBuffer").map(drop)
    }

    unsafe fn launch(
        &mut self,
        kernel: usize,
        structs: &[&[u8]],
        buffers: &[usize],
        grid: Grid,
    ) -> Result<(), GpuProblem> {
        let kernel = self.kernels[kernel].object;
        let set = |index: usize, bytes: usize, value: *const c_void| {
            // SAFETY: `value` points to `bytes` bytes, which the driver copies immediately.
            unsafe { kernel::set_kernel_arg(kernel, index as u32, bytes, value) }
                .map_err(failure("clSetKernelArg"))
        };
        for (index, bytes) in structs.iter().enumerate() {
            set(index, bytes.len(), bytes.as_ptr().cast())?;
        }
        for (index, &buffer) in (structs.len()..).zip(buffers) {
            let object = self.buffer(buffer);
            set(index, size_of_val(&object), (&raw const object).cast())?;
        }
        let group = [grid.group_size as usize, 1];
        let threads = [group[0] * grid.groups[0] as usize, grid.groups[1] as usize];
        // SAFETY: both sizes have two dimensions, and the caller guarantees that the kernel stays
        // within its buffers.
        let event = unsafe {
            command_queue::enqueue_nd_range_kernel(
                self.queue.object,
                kernel,
                2,
                null(),
                threads.as_ptr(),
                group.as_ptr(),
                0,
                null(),
            )
        };
        Handle::event(event, "clEnqueueNDRangeKernel").map(drop)
    }

    fn request_report(&mut self, buffer: usize) -> Result<(), GpuProblem> {
        assert!(self.in_flight.len() < REPORTS_IN_FLIGHT);
        let address = self.report_address(self.taken + self.in_flight.len());
        // SAFETY: the address is in the inbox, and no other report in flight uses it. The inbox is
        // unmapped only by a later command of this queue.
        let event = unsafe {
            command_queue::enqueue_read_buffer(
                self.queue.object,
                self.buffer(buffer),
                CL_NON_BLOCKING,
                0,
                size_of::<Report>(),
                address.cast(),
                0,
                null(),
            )
        };
        self.in_flight.push_back(Handle::event(event, "clEnqueueReadBuffer")?);
        command_queue::flush(self.queue.object).map_err(failure("clFlush"))
    }

    fn take_report(&mut self) -> Result<Option<Report>, GpuProblem> {
        let Some(earliest) = self.in_flight.front() else { return Ok(None) };
        let state =
            event::get_event_info(earliest.object, event::CL_EVENT_COMMAND_EXECUTION_STATUS);
        match state.map_err(failure("clGetEventInfo"))?.to_int() {
            event::CL_COMPLETE => {}
            code @ ..0 => return Err(failure("a launch")(code)),
            _ => return Ok(None),
        }
        // Only this call makes the report visible to the host. The event is complete, so the call
        // returns immediately.
        event::wait_for_events(&[earliest.object]).map_err(failure("clWaitForEvents"))?;
        // SAFETY: the address is in the inbox, and the device has finished writing there.
        let report = unsafe { self.report_address(self.taken).read_volatile() };
        self.in_flight.pop_front();
        self.taken += 1;
        Ok(Some(report))
    }
}

impl Drop for OpenClQueue {
    fn drop(&mut self) {
        // SAFETY: the inbox was mapped at `reports`, and nothing reads it after this.
        let event = unsafe {
            command_queue::enqueue_unmap_mem_object(
                self.queue.object,
                self.inbox.object,
                self.reports.cast(),
                0,
                null(),
            )
        };
        drop(Handle::event(event, "clEnqueueUnmapMemObject"));
    }
}
