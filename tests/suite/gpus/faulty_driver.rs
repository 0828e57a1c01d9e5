//! An OpenCL library that passes every call on to the real one, but for a fault. `opencl.rs` builds it, and it is no
//! module of the tests.
//!
//! `FAULT` names the fault. It sets in once the file `FAULT_JOURNAL` has `FAULT_LINES` lines, or else at once.

use std::ffi::{CStr, c_char, c_void};
use std::mem::transmute;

type Pointer = *const c_void;

unsafe extern "C" {
    fn dlsym(library: Pointer, name: *const c_char) -> Pointer;
}

/// The real library's function of this name.
fn real(name: &CStr) -> Pointer {
    // SAFETY: -1 is `RTLD_NEXT`, which searches the libraries that this one is linked to.
    unsafe { dlsym(-1isize as Pointer, name.as_ptr()) }
}

fn has(fault: &str) -> bool {
    let variable = |name: &str| std::env::var(name).unwrap_or_default();
    let lines =
        || std::fs::read_to_string(variable("FAULT_JOURNAL")).unwrap_or_default().lines().count();
    variable("FAULT") == fault && lines() >= variable("FAULT_LINES").parse().unwrap_or(0)
}

/// The fault `lie` starts each slab's sum at 16.
#[unsafe(export_name = "clEnqueueWriteBuffer")]
unsafe extern "C" fn write(
    queue: Pointer,
    buffer: Pointer,
    blocks: u32,
    offset: usize,
    bytes: usize,
    data: Pointer,
    waits: u32,
    events: Pointer,
    event: Pointer,
) -> i32 {
    type Write = unsafe extern "C" fn(
        Pointer,
        Pointer,
        u32,
        usize,
        usize,
        Pointer,
        u32,
        Pointer,
        Pointer,
    ) -> i32;
    let mut status = [0u32; 1056];
    status[0] = 16;
    let is_status = offset == 0 && bytes == size_of_val(&status);
    let data = if is_status && has("lie") { status.as_ptr().cast() } else { data };
    // SAFETY: the function has that type, and the write blocks.
    unsafe {
        transmute::<Pointer, Write>(real(c"clEnqueueWriteBuffer"))(
            queue, buffer, blocks, offset, bytes, data, waits, events, event,
        )
    }
}

/// The fault `lose` fails with `CL_OUT_OF_RESOURCES`, and `hang` never returns, after making the file `hung`.
#[unsafe(export_name = "clFlush")]
unsafe extern "C" fn flush(queue: Pointer) -> i32 {
    if has("lose") {
        return -5;
    }
    while has("hang") {
        std::fs::write("hung", "hung").unwrap();
        std::thread::park();
    }
    // SAFETY: the function has that type.
    unsafe { transmute::<Pointer, unsafe extern "C" fn(Pointer) -> i32>(real(c"clFlush"))(queue) }
}

/// The fault `compile` fails with `CL_BUILD_PROGRAM_FAILURE` for every form but the slowest.
#[unsafe(export_name = "clBuildProgram")]
unsafe extern "C" fn build(
    program: Pointer,
    count: u32,
    devices: Pointer,
    options: *const c_char,
    callback: Pointer,
    data: Pointer,
) -> i32 {
    type Build =
        unsafe extern "C" fn(Pointer, u32, Pointer, *const c_char, Pointer, Pointer) -> i32;
    // SAFETY: the options are a C string, and the function has that type.
    unsafe {
        if has("compile") && !CStr::from_ptr(options).to_string_lossy().contains("LOCAL_MEMORY") {
            return -11;
        }
        transmute::<Pointer, Build>(real(c"clBuildProgram"))(
            program, count, devices, options, callback, data,
        )
    }
}

/// Every device passes for a GPU, and with the fault `small` it has 1 GiB.
#[unsafe(export_name = "clGetDeviceInfo")]
unsafe extern "C" fn describe(
    device: Pointer,
    fact: u32,
    bytes: usize,
    value: *mut u64,
    size: Pointer,
) -> i32 {
    type Describe = unsafe extern "C" fn(Pointer, u32, usize, *mut u64, Pointer) -> i32;
    const TYPE: u32 = 0x1000;
    const GLOBAL_MEM_SIZE: u32 = 0x101f;
    // SAFETY: the function has that type, and both facts have eight bytes.
    unsafe {
        let code = transmute::<Pointer, Describe>(real(c"clGetDeviceInfo"))(
            device, fact, bytes, value, size,
        );
        match fact {
            _ if value.is_null() => {}
            TYPE => value.write_unaligned(4),
            GLOBAL_MEM_SIZE if has("small") => value.write_unaligned(1 << 30),
            _ => {}
        }
        code
    }
}
