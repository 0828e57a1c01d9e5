//! A command queue on an OpenCL device.
#![allow(unsafe_code)]

use std::collections::VecDeque;
use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};

use cl3::types::{CL_BLOCKING, CL_NON_BLOCKING, cl_int};
use cl3::{command_queue, context, device, event, kernel, memory, program};

use super::{Device, failure, text};
use crate::base::GpuProblem;
use crate::gpu::{Form, Grid, Queue, REPORT_WORDS, REPORTS_IN_FLIGHT};

type Report = [u32; REPORT_WORDS];

/// An object of the driver, which is released when this is dropped. The driver keeps it for as long as a
/// command needs it.
struct Handle {
    object: *mut c_void,
    release: unsafe fn(*mut c_void) -> Result<(), cl_int>,
}

impl Handle {
    fn event(object: *mut c_void) -> Self {
        Self { object, release: event::release_event }
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: the handle holds one reference to the object, and `release` is the function for its type.
        // A device that has been lost may refuse even this, and nothing can be done about that.
        let _ = unsafe { (self.release)(self.object) };
    }
}

/// The fields are dropped in this order.
pub(super) struct OpenClQueue {
    /// For each report that is awaited, the event of its reading.
    awaited: VecDeque<Handle>,
    kernels: Vec<Handle>,
    buffers: Vec<Option<Handle>>,
    /// Host memory that the device can write without the driver's help, with room for the reports in flight.
    inbox: Handle,
    queue: Handle,
    context: Handle,
    device: Device,
    /// Where the inbox is mapped.
    reports: *mut Report,
    /// How many reports have been taken.
    taken: usize,
}

impl OpenClQueue {
    pub(super) fn new(device: Device) -> Result<Self, GpuProblem> {
        let object = context::create_context(&[device.0], null(), None, null_mut());
        let context = Handle {
            object: object.map_err(failure("clCreateContext"))?,
            release: context::release_context,
        };
        #[allow(deprecated, reason = "its successor needs OpenCL 2.0")]
        // SAFETY: the device is the context's own.
        let object = unsafe { command_queue::create_command_queue(context.object, device.0, 0) };
        let queue = Handle {
            object: object.map_err(failure("clCreateCommandQueue"))?,
            release: command_queue::release_command_queue,
        };
        let bytes = REPORTS_IN_FLIGHT * size_of::<Report>();
        let inbox = create_buffer(&context, memory::CL_MEM_ALLOC_HOST_PTR, bytes)?;
        let mut mapped = null_mut();
        let access = memory::CL_MAP_READ | memory::CL_MAP_WRITE;
        // SAFETY: the inbox has that many bytes.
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
        drop(Handle::event(event.map_err(failure("clEnqueueMapBuffer"))?));
        Ok(Self {
            awaited: VecDeque::new(),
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

    /// The object of a buffer. The driver refuses the null that stands for one that was never allocated.
    fn buffer(&self, buffer: usize) -> *mut c_void {
        self.buffers.get(buffer).and_then(Option::as_ref).map_or(null_mut(), |handle| handle.object)
    }

    /// Where the report with this number arrives.
    fn place_of_report(&self, number: usize) -> *mut Report {
        self.reports.wrapping_add(number % REPORTS_IN_FLIGHT)
    }
}

fn create_buffer(context: &Handle, flags: u64, bytes: usize) -> Result<Handle, GpuProblem> {
    // SAFETY: no host pointer is given.
    let object = unsafe { memory::create_buffer(context.object, flags, bytes, null_mut()) };
    Ok(Handle {
        object: object.map_err(failure("clCreateBuffer"))?,
        release: memory::release_mem_object,
    })
}

impl Queue for OpenClQueue {
    fn build(&mut self, source: &str, form: Form, kernels: &[&CStr]) -> Result<(), GpuProblem> {
        let is_version_2 = self.device.text(device::CL_DEVICE_VERSION).starts_with("OpenCL 2.");
        let options = match form {
            Form::Ptx => c"-w -DFORM_PTX",
            Form::Subgroups if is_version_2 => c"-w -DFORM_SUBGROUPS -cl-std=CL2.0",
            Form::Subgroups => c"-w -DFORM_SUBGROUPS -cl-std=CL3.0",
            Form::LocalMemory => c"-w -DFORM_LOCAL_MEMORY",
        };
        let object = program::create_program_with_source(self.context.object, &[source]);
        let program = Handle {
            object: object.map_err(failure("clCreateProgramWithSource"))?,
            release: program::release_program,
        };
        if let Err(code) =
            program::build_program(program.object, &[self.device.0], options, None, null_mut())
        {
            let log = program::get_program_build_data(
                program.object,
                self.device.0,
                program::CL_PROGRAM_BUILD_LOG,
            );
            let log = text(&log.unwrap_or_default());
            let error = log.lines().find(|line| line.to_lowercase().contains("error"));
            let why = error.map_or_else(
                || failure("clBuildProgram")(code).to_string(),
                |line| line.trim().to_owned(),
            );
            return Err(GpuProblem::Unusable(why));
        }
        let create = |name: &&CStr| {
            let object =
                kernel::create_kernel(program.object, name).map_err(failure("clCreateKernel"))?;
            Ok(Handle { object, release: kernel::release_kernel })
        };
        self.kernels = kernels.iter().map(create).collect::<Result<_, GpuProblem>>()?;
        Ok(())
    }

    fn allocate(&mut self, buffer: usize, words: usize) -> Result<(), GpuProblem> {
        self.buffers.resize_with(self.buffers.len().max(buffer + 1), || None);
        // The old memory goes first, so that both are never held at once.
        self.buffers[buffer] = None;
        let bytes = words * size_of::<u32>();
        self.buffers[buffer] =
            Some(create_buffer(&self.context, memory::CL_MEM_READ_WRITE, bytes)?);
        // Many drivers find the memory only when it is first used.
        self.write(buffer, words - 1, &[0])
    }

    fn write(&mut self, buffer: usize, start: usize, words: &[u32]) -> Result<(), GpuProblem> {
        let (queue, buffer, offset) =
            (self.queue.object, self.buffer(buffer), start * size_of::<u32>());
        // SAFETY: the call blocks until it has read `words`, and the driver checks the place in the buffer.
        let event = unsafe {
            command_queue::enqueue_write_buffer(
                queue,
                buffer,
                CL_BLOCKING,
                offset,
                size_of_val(words),
                words.as_ptr().cast(),
                0,
                null(),
            )
        };
        event.map(Handle::event).map(drop).map_err(failure("clEnqueueWriteBuffer"))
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
            // SAFETY: each value has that many bytes, and the driver copies them at once.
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
        // SAFETY: both sizes have two dimensions, and the caller vouches for what the kernel does.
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
        event.map(Handle::event).map(drop).map_err(failure("clEnqueueNDRangeKernel"))
    }

    fn request_report(&mut self, buffer: usize) -> Result<(), GpuProblem> {
        assert!(self.awaited.len() < REPORTS_IN_FLIGHT);
        let place = self.place_of_report(self.taken + self.awaited.len());
        // SAFETY: the place is in the inbox, and no other report in flight has it. The inbox is unmapped only
        // by a later command of this queue.
        let event = unsafe {
            command_queue::enqueue_read_buffer(
                self.queue.object,
                self.buffer(buffer),
                CL_NON_BLOCKING,
                0,
                size_of::<Report>(),
                place.cast(),
                0,
                null(),
            )
        };
        self.awaited.push_back(Handle::event(event.map_err(failure("clEnqueueReadBuffer"))?));
        command_queue::flush(self.queue.object).map_err(failure("clFlush"))
    }

    fn take_report(&mut self) -> Result<Option<Report>, GpuProblem> {
        let Some(earliest) = self.awaited.front() else { return Ok(None) };
        let state =
            event::get_event_info(earliest.object, event::CL_EVENT_COMMAND_EXECUTION_STATUS);
        match state.map_err(failure("clGetEventInfo"))?.to_int() {
            event::CL_COMPLETE => {}
            code @ ..0 => return Err(failure("a launch")(code)),
            _ => return Ok(None),
        }
        // Only this makes the words visible to the host, and it returns at once.
        event::wait_for_events(&[earliest.object]).map_err(failure("clWaitForEvents"))?;
        // SAFETY: the place is in the inbox, and the device has finished writing it.
        let report = unsafe { self.place_of_report(self.taken).read_volatile() };
        self.awaited.pop_front();
        self.taken += 1;
        Ok(Some(report))
    }
}

impl Drop for OpenClQueue {
    fn drop(&mut self) {
        // SAFETY: the inbox was mapped there, and nothing reads it after this.
        let event = unsafe {
            command_queue::enqueue_unmap_mem_object(
                self.queue.object,
                self.inbox.object,
                self.reports.cast(),
                0,
                null(),
            )
        };
        drop(event.map(Handle::event));
    }
}
