//! Tests of `--gpu`, and of journals that GPUs have written. Only the tests in `opencl.rs` need
//! OpenCL.
#![cfg(all(feature = "cli", feature = "gpu", target_os = "linux"))]

mod opencl;

use crate::common::{Folder, edited, offered, run};

/// A `colour/3` journal of n = 12, as if a GPU had computed all 36 chunks and the CPU had checked
/// chunk 0. Its times are invented.
const FIXTURE: &str = include_str!("../../fixtures/colour-3-gpu.journal");

#[test]
fn without_a_driver_each_command_says_what_to_install_and_only_the_flag_loads_opencl() {
    let folder = Folder::new();
    let script = |command: &str| {
        folder.script(&format!(
            "mkdir -p none; OCL_ICD_VENDORS=none OCL_ICD_FILENAMES= queens {command}"
        ))
    };
    for command in [
        "count 8",
        "count 24 --checkpoint q/",
        "table",
        "estimate 24",
        "bench",
        "bench --score",
        "self-test",
    ] {
        for flag in ["--gpu", "--gpu=0,2"] {
            let message =
                script(&format!("{command} {flag}")).fails(2, "no OpenCL driver is installed");
            assert!(message.contains("nvidia-opencl-icd"), "{message}");
        }
    }
    assert!(!folder.path("q").exists());
    // This is how the Slurm script checks its flags, on a login node.
    script("count 24 --gpu --checkpoint q/ --time-limit 0s").fails(3, "unfinished: 0.0%");
    let traced = folder.script("LD_DEBUG=files queens count 8");
    assert!(traced.err.contains("libc.so") && !traced.err.contains("OpenCL"));
}

#[test]
fn devices_are_chosen_by_number_and_bad_choices_are_refused() {
    for flag in
        ["--gpu=all", "--gpu=0,,2", "--gpu=-1", "--gpu=0-3", "--gpu=", "--gpu 0,2", "--gpu 1"]
    {
        run(&format!("count 24 {flag}")).fails(2, "--gpu=0,2");
    }
    run("bench --gpu --method backtrack").fails(2, "only the colour method runs on GPUs");
    Folder::new()
        .script("QUEENS_GPU_KERNELS=cuda queens count 8 --gpu")
        .fails(2, "ptx, subgroups or local-memory");
}

#[test]
fn gpu_time_is_reported_separately_from_cpu_time() {
    let folder = Folder::new();
    folder.write("j", FIXTURE);
    let status = folder.run("status j --format json").json();
    let report = folder.run("report j --format json").json();
    for figures in [&status, &report, &folder.run("merge j --format json").json()] {
        assert_eq!([&figures["gpu_seconds"], &figures["cpu_seconds"]], [72.0, 0.0]);
    }
    assert_eq!(status["seconds"], 72.0);
    assert_eq!(status["chunks_confirmed"], 1);
    assert_eq!(
        [&status["hosts"][1]["gpu"], &status["runs"][1]["state"]],
        ["Example 9000, driver 1.0", "finished"]
    );
    assert_eq!([&report["cpu_seconds_in_all"], &report["gpu_seconds_in_all"]], [50.0, 72.0]);
    assert_eq!(
        [&report["chunks_confirmed_by_other_host"], &report["chunks_confirmed_by_other_hardware"]],
        [0, 1]
    );
    assert!(folder.run("status j").ok().contains("GPU time   72.0 s, for 36 chunks"));
    assert!(folder.run("report j").ok().contains("| Example 9000, driver 1.0 | ptx |"));
    assert!(
        folder.run("drop j --chunk 0 --dry-run").ok().contains("50.0 s of CPU and 2.00 s of GPU")
    );

    // A GPU's run counts as running for as long as its command does, and the work that remains is
    // given in GPU time.
    let now = humantime::format_rfc3339_seconds(std::time::SystemTime::now());
    let started = edited(FIXTURE, |fields| {
        for field in fields {
            if field.starts_with("start=") {
                *field = format!("start={now}");
            }
        }
    });
    let lines: Vec<&str> = started.lines().collect();
    folder.write("j", lines[..lines.len() - 5].join("\n") + "\n");
    let status = folder.run("status j --format json").json();
    assert_eq!([&status["runs"][0]["state"], &status["runs"][1]["state"]], ["running", "running"]);
    let [on_gpu, by_clock] =
        ["gpu_seconds_left", "seconds_left"].map(|field| status[field].as_f64().unwrap());
    assert!(
        status["cpu_seconds_left"].is_null() && (on_gpu / by_clock - 1.0).abs() < 0.2,
        "{status}"
    );
}

#[test]
fn there_is_no_total_until_a_cpu_has_checked_the_gpu() {
    let folder = Folder::new();
    let unchecked = FIXTURE.lines().filter(|line| !line.contains(" 50000000 0 "));
    folder.write("j.journal", unchecked.map(|line| format!("{line}\n")).collect::<String>());
    let unfinished = folder.run("merge j.journal").fails(3, "(35 of 36 chunks)");
    assert!(folder.script(&offered(&unfinished)).ok().ends_with("14200\n"));
    assert_eq!(folder.records("j.journal"), 37);
}

#[test]
fn a_gpu_is_outvoted_on_its_own_host_and_the_cpu_finishes_the_count() {
    let folder = Folder::new();
    let corrupt = |fields: &mut Vec<String>| {
        if ["0", "7"].contains(&&*fields[0]) && fields[4] == "bbbbbbbbbbbb" {
            fields[1] = (fields[1].parse::<u128>().unwrap() + 8).to_string();
        }
    };
    folder.write("j.journal", edited(FIXTURE, corrupt));
    let on_host = |command: &str| folder.script(&format!("export QUEENS_HOST=node1\n{command}"));
    let message =
        on_host("queens merge j.journal").fails(1, "with GPU 1a2b3c4d (Example 9000, driver 1.0)");
    let settled = on_host(&offered(&message));
    assert!(
        settled.err.contains("the other work of its GPU") && folder.records("j.journal") == 37 + 35,
        "{settled:?}"
    );
    assert_eq!(settled.ok(), "14200\n");
}
