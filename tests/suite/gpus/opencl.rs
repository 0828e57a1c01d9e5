//! Tests of the command on the first OpenCL device, which need not be a GPU.

use std::process::{Child, Command};
use std::sync::LazyLock;
use std::time::Instant;

use crate::common::{Folder, Run, is_record, signal};

const Q22: &str = "2691008701644\n";

/// The path of the shared library that is built from `faulty_driver.rs` on first use.
static FAULTY_DRIVER: LazyLock<String> = LazyLock::new(|| {
    let library = format!("{}/libfaulty_driver.so", env!("CARGO_TARGET_TMPDIR"));
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/gpus/faulty_driver.rs");
    let link = "link-args=-Wl,--no-as-needed -l:libOpenCL.so.1";
    let flags = ["--edition", "2024", "--crate-type", "cdylib", "-C", link, "-o", &library, source];
    assert!(Command::new("rustc").args(flags).status().unwrap().success());
    library
});

/// Returns a folder whose `j.journal` is the finished journal of size `n` from `results/`, with
/// `chunks` records removed. They are the quickest chunks that took at least `micros` microseconds,
/// have a value other than 0, and can run on a GPU.
fn nearly_finished(n: u32, chunks: usize, micros: u64) -> Folder {
    let path = format!("{}/results/journals/colour-3/n{n}.journal", env!("CARGO_MANIFEST_DIR"));
    let finished = std::fs::read_to_string(path).unwrap();
    let field = |line: &str, at: usize| line.split(' ').nth(at).unwrap().parse::<u64>().unwrap();
    // At n = 23, the chunks from 1832 on have too few light queens for the kernels.
    let is_suitable = |line: &&str| {
        field(line, 1) > 0 && field(line, 2) >= micros && (n != 23 || field(line, 0) < 1832)
    };
    let mut records: Vec<&str> =
        finished.lines().filter(|line| is_record(line)).filter(is_suitable).collect();
    records.sort_by_key(|line| field(line, 2));
    let rest = finished.lines().filter(|line| !records[..chunks].contains(line));
    let folder = Folder::new();
    folder.write("j.journal", rest.map(|line| format!("{line}\n")).collect::<String>());
    folder
}

/// Starts the command that finishes the count of n = 22 in `folder`, with a driver whose `fault`
/// begins once the journal has grown by `lines` lines.
fn start_with_fault(folder: &Folder, fault: &str, lines: usize, flags: &str) -> Child {
    let lines = folder.read("j.journal").lines().count() + lines;
    folder.start_script(&format!(
        "OPENCL_DYLIB_PATH={} FAULT={fault} FAULT_JOURNAL=j.journal FAULT_LINES={lines} \
         exec queens count 22 --gpu -j 1 --checkpoint j.journal {flags}",
        *FAULTY_DRIVER
    ))
}

fn with_fault(folder: &Folder, fault: &str, lines: usize) -> Run {
    Run::of(start_with_fault(folder, fault, lines, ""))
}

/// Returns the number of records of each GPU run in the journal.
fn records_of_gpus(folder: &Folder) -> Vec<u64> {
    let report = folder.run("report j.journal --format json").json();
    let runs = report["runs"].as_array().unwrap().iter().filter(|run| run["gpu"].is_string());
    runs.map(|run| run["chunks"].as_u64().unwrap()).collect()
}

/// Asserts that `figures` has some GPU time, but no more than has passed since `started`. A chunk
/// is timed only while it has the device to itself, so one device cannot exceed that.
fn assert_gpu_time(figures: &serde_json::Value, started: Instant) {
    let seconds = figures["gpu_seconds"].as_f64().unwrap();
    assert!(0.0 < seconds && seconds <= started.elapsed().as_secs_f64(), "{figures}");
}

#[test]
#[ignore = "needs OpenCL"]
fn real_chunks_of_each_size_complete_the_published_journals() {
    for n in 22..=26 {
        let folder = nearly_finished(n, 2, 15_000);
        let started = Instant::now();
        let count = folder
            .run(&format!("count {n} --gpu=0 -j 1 --checkpoint j.journal --format json"))
            .json();
        assert_gpu_time(&count, started);
        assert!(count["check"] == "match" && count["gpus"] == 1, "{count}");
        assert_eq!(records_of_gpus(&folder), [2], "n = {n}");
        let status = folder.run("status j.journal --format json").json();
        assert_eq!(count["gpu_seconds"], status["gpu_seconds"]);
        // The CPU always checks the first chunk, and may check the second.
        assert!(matches!(status["chunks_confirmed"].as_u64(), Some(1 | 2)), "{status}");
    }
}

#[test]
#[ignore = "needs OpenCL"]
fn small_boards_go_to_the_cpu_and_each_command_takes_the_flag() {
    let folder = Folder::new();
    let table = folder.run("table 15..16 --gpu=0 --format json").json();
    assert!(
        table[1]["check"] == "match" && table[1]["gpus"] == 0 && table[1]["gpu_seconds"] == 0.0
    );
    folder.run("count 8 --gpu=99").fails(2, "device 0: ");

    let started = Instant::now();
    let bench = folder.run("bench 22 --work 715/715 --gpu=0 -j 1 --repeats 1 --format json").json();
    let timed = &bench["results"][0];
    assert_gpu_time(timed, started);
    let device = timed["gpu"].as_str().unwrap();
    folder.run("count 8 --gpu=99").fails(2, device);
    assert_eq!(timed["cpu_seconds"], 0.0, "{timed}");
    let estimate = folder.run("estimate 22 --gpu=0 -j 1 --budget 0s --seed 3 --format json").json();
    assert!(
        estimate["gpus"] == 1 && estimate["wall_seconds"] == estimate["gpu_seconds"],
        "{estimate}"
    );
    assert_ne!(estimate["gpu_seconds"], estimate["cpu_seconds"]);
}

#[test]
#[ignore = "needs OpenCL"]
fn a_device_that_is_wrong_from_the_start_or_too_small_never_counts() {
    let folder = nearly_finished(22, 2, 0);
    let before = folder.read("j.journal");
    with_fault(&folder, "lie", 0).fails(1, "in a known-answer test of n = 22, where the answer is");
    with_fault(&folder, "small", 0).fails(2, "cannot spare 1024 MiB of its 1024 MiB");
    assert_eq!(folder.read("j.journal"), before);
}

#[test]
#[ignore = "needs OpenCL"]
fn a_device_that_goes_wrong_later_is_outvoted_and_the_total_is_right() {
    let folder = nearly_finished(22, 3, 0);
    let count = with_fault(&folder, "lie", 2);
    assert!(count.err.contains("the other work of its GPU"), "{count:?}");
    // The device may fail its known-answer tests when it is opened again. A further command then
    // finishes the count on the CPU.
    assert!(count.out == Q22 || (count.code == 1 && count.out.is_empty()), "{count:?}");
    assert_eq!(folder.run("count 22 --checkpoint j.journal").ok(), Q22);
}

#[test]
#[ignore = "needs OpenCL"]
fn a_lost_device_ends_the_run_with_its_work_saved_and_a_failed_build_only_slows_it() {
    let folder = nearly_finished(22, 5, 5000);
    let message = with_fault(&folder, "lose", 3).fails(3, "CL_OUT_OF_RESOURCES");
    assert!(message.contains("To resume") && records_of_gpus(&folder)[0] >= 1, "{message}");
    let resumed = with_fault(&folder, "compile", 0);
    assert!(resumed.err.contains("counts with slower kernels"), "{resumed:?}");
    assert_eq!(resumed.ok(), Q22);
    assert!(folder.read("j.journal").contains(" simd=local-memory "));
}

#[test]
#[ignore = "needs OpenCL"]
fn a_driver_that_hangs_blocks_no_signal_and_times_out() {
    let folder = nearly_finished(22, 2, 0);
    // In the first case the driver hangs while the device is being opened. In the other two, PoCL's
    // compiler has already installed its own signal handlers.
    for (name, lines) in [("INT", 0), ("USR1", 2), ("XCPU", 2)] {
        folder.write("hung", "");
        let child = start_with_fault(&folder, "hang", lines, "");
        folder.wait_for_words("hung", "hung");
        signal(&child, name);
        Run::of(child).fails(3, "unfinished: ");
    }
    Run::of(start_with_fault(&folder, "hang", 0, "--time-limit 2s")).fails(3, "unfinished: ");
    with_fault(&folder, "hang", 2).fails(3, "has not answered for 60 seconds");
}
