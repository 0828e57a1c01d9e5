//! No process of another program outlives its run, and all of them are measured.
#![cfg(target_os = "linux")]

use super::wait_for_the_childs_end;
use crate::common::{Folder, Run, signal, state_of};

/// A script that starts a process in a session of its own, names it in the file `id`, and then does the `rest`.
fn escaping(folder: &Folder, rest: &str) {
    let escape = "setsid sh -c 'echo $$ >id; exec sleep 600' & until test -s id; do :; done";
    folder.write("escape.sh", format!("{escape}; {rest}"));
}

const BENCH: &str =
    "bench 8 -j 1 --warmup 0 --repeats 1 --program 'p=timeout 600 sh escape.sh {n}'";

#[test]
fn a_process_that_leaves_its_session_ends_with_the_run() {
    let folder = Folder::new();
    escaping(&folder, "echo 92");
    folder.run(BENCH).ok();
    assert_eq!(state_of(folder.read("id").trim()), None);
}

#[test]
fn a_run_ends_when_bench_is_killed() {
    let folder = Folder::new();
    escaping(&folder, "wait");
    let mut bench = folder.start(BENCH);
    folder.wait_for_words("id", "\n");
    bench.kill().and_then(|()| bench.wait()).unwrap();
    wait_for_the_childs_end(&folder);
}

#[test]
fn a_run_ends_when_bench_is_suspended_and_is_then_made_again() {
    let folder = Folder::new();
    escaping(&folder, "test -e resumed || wait; echo 92");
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
    folder.write(
        "fork.py",
        "import os, time\nread, write = os.pipe()\nif os.fork() == 0:\n    while time.process_time() < 0.4: pass\n    \
         os.write(write, b'x')\n    time.sleep(600)\nos.read(read, 1)\nprint(92)\n",
    );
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
