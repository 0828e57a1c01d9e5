//! Every process that another program starts is measured, and none outlives its run. A `sleep 600`
//! stands for a process that hangs, and no test waits for one to end by itself.
#![cfg(target_os = "linux")]

use super::wait_for_the_childs_end;
use crate::common::{Folder, Run, signal, state_of};

/// Writes a script that starts a process in a session of its own, waits until that process has
/// written its id to the file `id`, and then runs the commands `rest`.
fn write_script(folder: &Folder, rest: &str) {
    let escape = "setsid sh -c 'echo $$ >id; exec sleep 600' & until test -s id; do :; done";
    folder.write("escape.sh", format!("{escape}; {rest}"));
}

/// The arguments that time the script of [`write_script`] once.
const BENCH: &str =
    "bench 8 -j 1 --warmup 0 --repeats 1 --program 'p=timeout 600 sh escape.sh {n}'";

#[test]
fn a_process_that_leaves_its_session_ends_with_the_run() {
    let folder = Folder::new();
    write_script(&folder, "echo 92");
    folder.run(BENCH).ok();
    assert_eq!(state_of(folder.read("id").trim()), None);
}

#[test]
fn a_run_ends_when_bench_is_killed() {
    let folder = Folder::new();
    write_script(&folder, "wait");
    let mut bench = folder.start(BENCH);
    folder.wait_for_words("id", "\n");
    bench.kill().and_then(|()| bench.wait()).unwrap();
    wait_for_the_childs_end(&folder);
}

#[test]
fn a_run_ends_when_bench_is_suspended_and_is_then_repeated() {
    let folder = Folder::new();
    write_script(&folder, "test -e resumed || wait; echo 92");
    let bench = folder.start(&format!("{BENCH} --format json"));
    folder.wait_for_words("id", "\n");
    signal(&bench, "STOP");
    wait_for_the_childs_end(&folder);
    folder.write("resumed", "");
    signal(&bench, "CONT");
    assert_eq!(Run::of(bench).json()["results"][1]["solutions"], "92");
}

#[test]
fn the_cpu_time_of_a_worker_that_nobody_waits_for_is_counted() {
    let folder = Folder::new();
    let script = "\
import os, signal, time
read, write = os.pipe()
if os.fork() == 0:
    while time.process_time() < 0.4:
        pass
    os.write(write, b'x')
    signal.pause()
os.read(read, 1)
print(92)
";
    folder.write("fork.py", script);
    let bench =
        "bench 8 -j 1 --warmup 0 --repeats 1 --format json --program 'p=python3 fork.py {n}'";
    assert!(folder.run(bench).json()["results"][1]["cpu_seconds"].as_f64().unwrap() >= 0.4);
}

#[test]
fn a_program_has_no_terminal_to_be_suspended_by() {
    let folder = Folder::new();
    folder.write("tty.sh", "(stty sane </dev/tty) 2>/dev/null; echo 92");
    let in_terminal = format!(
        r#"python3 -c 'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))' {} \
           bench 8 -j 1 --repeats 1 --max-time 20s --program 'p=sh tty.sh {{n}}' --export-csv b.csv"#,
        crate::common::BINARY
    );
    folder.script(&in_terminal).ok();
    assert!(folder.read("b.csv").contains("\np,,1,8,92,"));
}
