//! Other programs, which `bench` checks as it times them.

use serde_json::{Value, json};

use super::{column, wait_for_the_childs_end};
use crate::common::{BINARY, Folder, Run, run};

/// Times `program` at n = 8, on one and on two threads.
fn time(folder: &Folder, program: &str) -> Run {
    folder.run(&format!(
        "bench 8 -j 1,2 --repeats 2 --max-time 1m --format json --program \"{program}\""
    ))
}

#[test]
fn a_program_that_takes_threads_is_timed_on_each_thread_count() {
    let export =
        time(&Folder::new(), &format!("other='{BINARY}' count {{N}} -j {{threads}}")).json();
    assert_eq!(column(&export, "series")[2..], ["other, 1 thread", "other, 2 threads"]);
}

#[test]
fn the_help_shows_the_placeholder_for_the_size() {
    // Clap would print `{n}` as a line break.
    assert!(run("bench --help").ok().contains("./other {N}'"));
}

#[test]
fn a_program_that_is_wrong_or_fails_ends_the_bench() {
    let folder = Folder::new();
    time(&folder, "wrong=echo {n} 920")
        .fails(1, "wrong gives 920, but the published count is 92. Its output ends:\n> 8 920");
    time(&folder, "broken=sh -c 'echo 92; exit {n}'").fails(1, "exit status: 8");
    // The program has a process group of its own, so this signal must not reach `bench`.
    time(&folder, "fatal=sh -c 'echo {n} 92; kill 0'").fails(1, "signal: 15");
}

#[test]
fn a_program_that_cannot_be_run_or_checked_is_refused() {
    let folder = Folder::new();
    time(&folder, "missing=./nothing {n}").fails(2, "cannot start missing");
    time(&folder, "fixed=echo 92").fails(2, "never told the board's size");
    for unnamed in ["OMP_NUM_THREADS={threads} ./a {n}", "./a --size={n}"] {
        time(&folder, unnamed).fails(2, "a name must come first");
    }
    run("bench 30 --program 'a=echo {n}'").fails(2, "cannot be checked");
}

#[test]
fn no_shell_interprets_a_command() {
    let folder = Folder::new();
    time(&folder, "shell=echo {n} 92 >made").fails(2, "`>` is shell syntax");
    time(&folder, "shell=echo {n} | cat").fails(2, "--stdin");
    time(&folder, "shell=A={threads} echo {n}").fails(2, "--env 'A={threads}'");
    time(&folder, "shell=~/a {n}").fails(2, "`~` is shell syntax");
    time(&folder, "literal=echo n={n} 92 '$(touch made)'").fails(2, "$(touch made)");
    assert!(!folder.path("made").exists());
}

#[test]
fn a_program_is_killed_at_the_time_limit() {
    let folder = Folder::new();
    folder.write("hang.sh", "sleep 600 & echo $! >id; wait");
    folder.write("id", "");
    // On a busy machine a short limit may also stop the built-in count, or pass before the script
    // has written the id. A longer limit is then tried.
    for limit in [1, 9] {
        let bench = folder.run(&format!(
            "bench 8 -j 1 --max-time {limit}s --format json --program 'slow=sh hang.sh {{n}}'"
        ));
        assert!(bench.err.contains(&format!("slow: stopped after {limit}.00 s")), "{bench:?}");
        if bench.code == 0 && folder.read("id").ends_with('\n') {
            assert_eq!(column(&bench.json(), "method"), ["queens"]);
            return wait_for_the_childs_end(&folder);
        }
    }
    panic!("the built-in count did not finish, or the script did not start");
}

#[test]
fn each_run_of_a_program_has_its_own_peak_of_memory() {
    let folder = Folder::new();
    folder.write("large.sh", "python3 -c 'bytes([1]) * 99_000_000' && echo 92");
    let programs = "--program 'large=sh large.sh {n}' --program 'brief=echo {n} 92'";
    let export = folder.run(&format!("bench 8 -j 1 --repeats 2 --format json {programs}")).json();
    let is_large = |row: usize| {
        let all = export["results"][row]["run_peak_memory_bytes"].as_array().unwrap();
        all.iter().map(|peak| peak.as_u64().unwrap() > 99_000_000).collect::<Vec<_>>()
    };
    assert_eq!([is_large(0), is_large(1)], [[true; 2], [false; 2]]);
}

#[test]
fn a_program_that_prints_the_expected_count_beside_its_own_is_not_believed() {
    let folder = Folder::new();
    folder.write("vain", "echo Found 700 solutions, and 724 are known: FAILED");
    let bench = "bench 10 -j 1 --repeats 1 --program 'vain=sh vain {n}'";
    folder.run(bench).fails(2, r#"--answer "vain=Found (\\d+)""#);
    folder.run(&format!(r"{bench} --answer 'Found (\d+)'")).fails(1, "MISMATCH");
    folder.run(&format!("{bench} --answer Found")).fails(2, "needs a group");
}

#[test]
fn a_wrong_program_gets_no_time_and_the_others_continue() {
    let folder = Folder::new();
    folder.write("env.sh", format!("exec '{BINARY}' count \"$SIZE\" -j \"$T\""));
    let programs = [
        // This program is right only for n = 8.
        "--program 'fixed=echo {n} 92'",
        &format!("--program \"stdin='{BINARY}' count\" --stdin stdin={{n}}"),
        "--program 'env=sh env.sh' --env env=SIZE={n} --env env=T={threads}",
    ];
    let bench = folder.run(&format!(
        "bench 8,9 -j 1,2 --repeats 1 --max-time 1m --format json {}",
        programs.join(" ")
    ));
    assert_eq!(bench.code, 1, "{bench:?}");
    assert!(bench.err.contains("fixed, n = 8: right\nfixed, n = 9: WRONG\n"), "{bench:?}");
    let export: Value = serde_json::from_str(&bench.out).unwrap();
    assert_eq!(column(&export, "method"), ["fixed", "stdin", "stdin", "env", "env", "env", "env"]);
    let verdict = |program, n, verdict| json!({"program": program, "n": n, "verdict": verdict});
    let expected = [
        verdict("env", 8, "right"),
        verdict("env", 9, "right"),
        verdict("fixed", 8, "right"),
        verdict("fixed", 9, "wrong"),
        verdict("stdin", 8, "right"),
        verdict("stdin", 9, "right"),
    ];
    assert_eq!(export["verdicts"], json!(expected));
}

#[test]
fn two_programs_are_compared_with_each_other_against_the_chosen_baseline() {
    let bench = "bench 8 -j 1 --repeats 1 --program 'a=echo {n} 92' --program 'b=echo 92 {n}'";
    let methods_and_baselines = |flags: &str| {
        let export = run(&format!("{bench} --format json {flags}")).json();
        ["method", "baseline"].map(|field| column(&export, field))
    };
    assert_eq!(methods_and_baselines(""), [["a", "b"], ["a", "a"]]);
    assert_eq!(methods_and_baselines("--baseline B"), [["a", "b"], ["b", "b"]]);
    let [methods, baselines] = methods_and_baselines("--baseline queens");
    assert_eq!(methods, ["queens", "a", "b"]);
    assert!(baselines[2].as_str().unwrap().starts_with("queens, "), "{baselines:?}");

    let text = run(&format!("{bench} --baseline B")).ok();
    assert!(text.replace('\n', " ").contains("the most similar row of b."), "{text}");
    run(&format!("{bench} --baseline c")).fails(2, r#"none of these: ["a", "b"]"#);
}
