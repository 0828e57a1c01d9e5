//! An OpenCL library that forwards every call to the real library, but injects one kind of failure.
//! `opencl.rs` builds it as a shared library, so it is not a module of the test suite.
//!
//! The variable `FAULT` names the failure. The failure begins once the file `FAULT_JOURNAL` has
//! `FAULT_LINES` lines, or immediately if those variables are not set.

use std::ffi::{CStr, c_char, c_void};
use std::mem::transmute;

type Pointer = *const c_void;

unsafe extern "C" {
    fn dlsym(library: Pointer, name: *const c_char) -> Pointer;
}

/// Returns the real library's function called `name`.
fn real(name: &CStr) -> Pointer {
    // SAFETY: -1 is `RTLD_NEXT`, which searches the libraries that this one is linked to.
    unsafe { dlsym(-1isize as Pointer, name.as_ptr()) }
}

/// Returns whether `fault` is the chosen failure and has begun.
fn is_active(fault: &str) -> bool {
    let variable = |name: &str| std::env::var(name).unwrap_or_default();
    let lines =
        || std::fs::read_to_string(variable("FAULT_JOURNAL")).unwrap_or_default().lines().count();
    variable("FAULT") == fault && lines() >= variable("FAULT_LINES").parse().unwrap_or(0)
}

/// With `FAULT=lie`, starts each slab's sum at 16 instead of 0.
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
    let data = if is_status && is_active("lie") { status.as_ptr().cast() } else { data };
    // SAFETY: the real function has this type, and the write blocks until it has read `status`.
    unsafe {
        transmute::<Pointer, Write>(real(c"clEnqueueWriteBuffer"))(
            queue, buffer, blocks, offset, bytes, data, waits, events, event,
        )
    }
}

/// With `FAULT=lose`, fails with `CL_OUT_OF_RESOURCES`. With `FAULT=hang`, writes the file `hung`
/// and never returns.
#[unsafe(export_name = "clFlush")]
unsafe extern "C" fn flush(queue: Pointer) -> i32 {
    if is_active("lose") {
        return -5;
    }
    while is_active("hang") {
        std::fs::write("hung", "hung").unwrap();
        std::thread::park();
    }
    // SAFETY: the real function has this type.
    unsafe { transmute::<Pointer, unsafe extern "C" fn(Pointer) -> i32>(real(c"clFlush"))(queue) }
}

/// With `FAULT=compile`, fails with `CL_BUILD_PROGRAM_FAILURE` for every variant of the kernels
/// except `local-memory`.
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
    // SAFETY: `options` is a C string, and the real function has this type.
    unsafe {
        if is_active("compile")
            && !CStr::from_ptr(options).to_string_lossy().contains("LOCAL_MEMORY")
        {
            return -11;
        }
        transmute::<Pointer, Build>(real(c"clBuildProgram"))(
            program, count, devices, options, callback, data,
        )
    }
}

/// Reports every device as a GPU. With `FAULT=small`, also reports that it has 1 GiB of memory.
#[unsafe(export_name = "clGetDeviceInfo")]
unsafe extern "C" fn describe(
    device: Pointer,
    property: u32,
    bytes: usize,
    value: *mut u64,
    size: Pointer,
) -> i32 {
    type Describe = unsafe extern "C" fn(Pointer, u32, usize, *mut u64, Pointer) -> i32;
    const TYPE: u32 = 0x1000;
    const GLOBAL_MEM_SIZE: u32 = 0x101f;
    // SAFETY: the real function has this type, and both properties are eight bytes long.
    unsafe {
        let code = transmute::<Pointer, Describe>(real(c"clGetDeviceInfo"))(
            device, property, bytes, value, size,
        );
        match property {
            _ if value.is_null() => {}
            TYPE => value.write_unaligned(4),
            GLOBAL_MEM_SIZE if is_active("small") => value.write_unaligned(1 << 30),
            _ => {}
        }
        code
    }
}
