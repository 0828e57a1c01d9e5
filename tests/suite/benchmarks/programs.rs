//! Other programs, which are checked as they are timed.

use serde_json::Value;

use super::{column, wait_for_the_childs_end};
use crate::common::{BINARY, Folder, Run, run};

#[test]
fn another_program_is_timed_checked_and_stopped() {
    let folder = Folder::new();
    let within = |limit: &str, program: &str| {
        folder.run(&format!(
            "bench 8 -j 1,2 --repeats 2 --max-time {limit} --format json --program \"{program}\""
        ))
    };
    let bench = |program: &str| within("1m", program);
    let both = bench(&format!("other='{BINARY}' count {{N}} -j {{threads}}")).json();
    assert_eq!(column(&both, "series")[2..], ["other, 1 thread", "other, 2 threads"]);

    bench("wrong=echo {n} 920").fails(1, "read as 920, is not 92. Its output ends:\n> 8 920");
    bench("broken=sh -c 'echo 92; exit {n}'").fails(1, "exit status: 8");
    bench("fatal=sh -c 'echo {n} 92; kill 0'").fails(1, "signal: 15");
    bench("missing=./nothing {n}").fails(2, "cannot start missing");
    bench("fixed=echo 92").fails(2, "{n}");
    assert!(folder.run("bench --help").ok().contains("./other {N}'"));
    run("bench 30 --program 'a=echo {n}'").fails(2, "cannot be checked");
    bench("shell=echo {n} 92 >made").fails(2, "`>` is shell syntax");
    bench("shell=echo {n} | cat").fails(2, "--stdin");
    bench("shell=A={threads} echo {n}").fails(2, "--env 'A={threads}'");
    bench("shell=~/a {n}").fails(2, "`~` is shell syntax");
    for unnamed in ["OMP_NUM_THREADS={threads} ./a {n}", "./a --size={n}"] {
        bench(unnamed).fails(2, "a name must come first");
    }
    bench("literal=echo n={n} 92 '$(touch made)'").fails(2, "$(touch made)");
    assert!(!folder.path("made").exists());

    // On a busy machine the limit may also stop our own count, or pass before the child has started.
    let slow = "slow=sh -c 'sleep 60{n} & echo $! >id; wait'";
    let was_in_time = |run: &Run| {
        run.out.matches("\"series\"").count() >= 2
            && std::fs::read_to_string(folder.path("id")).is_ok_and(|id| id.ends_with('\n'))
    };
    let mut tries = [1, 9].into_iter().map(|limit| (limit, within(&format!("{limit}s"), slow)));
    let (limit, slow) = tries.find(|(_, run)| was_in_time(run)).unwrap();
    assert!(slow.err.contains(&format!("slow: stopped after {limit}.00 s")), "{slow:?}");
    assert_eq!(column(&slow.json(), "method"), ["queens", "queens"]);
    wait_for_the_childs_end(&folder);
}

#[test]
fn each_run_of_a_program_has_its_own_peak_of_memory() {
    let folder = Folder::new();
    folder.write("large.sh", "python3 -c 'bytes([1]) * 99_000_000' && echo 92");
    let programs = "--program 'large=sh large.sh {n}' --program 'brief=echo {n} 92'";
    let export = folder.run(&format!("bench 8 -j 1 --repeats 2 --format json {programs}")).json();
    let peaks = |row: usize| {
        let all = export["results"][row]["run_peak_memory_bytes"].as_array().unwrap();
        all.iter().map(|peak| peak.as_u64().unwrap() > 99_000_000).collect::<Vec<_>>()
    };
    assert_eq!([peaks(0), peaks(1)], [[true; 2], [false; 2]]);
}

#[test]
fn a_wrong_program_is_never_timed_and_the_others_go_on() {
    let folder = Folder::new();
    folder.write("vain", "echo Found 700 solutions, and 724 are known: FAILED");
    let one = "bench 10 -j 1 --repeats 1 --program 'vain=sh vain {n}'";
    folder.run(one).fails(2, r#"--answer "vain=Found (\\d+)""#);
    folder.run(&format!(r"{one} --answer 'Found (\d+)'")).fails(1, "MISMATCH");
    folder.run(&format!("{one} --answer Found")).fails(2, "needs a group");

    let programs = format!(
        "--program 'fixed=echo {{n}} 92' --program \"typed='{BINARY}' count\" --stdin typed={{n}} \
         --program \"set=sh -c 'test \\$T -gt 0 && exec {BINARY} count \\$SIZE'\" --env set=SIZE={{n}} --env set=T={{threads}}"
    );
    let race =
        folder.run(&format!("bench 8,9 -j 1,2 --repeats 1 --max-time 1m {programs} --format json"));
    assert!(
        race.code == 1
            && race.err.contains("fixed, n = 8: right\nfixed, n = 9: WRONG\nset, n = 8: right"),
        "{race:?}"
    );
    let document: Value = serde_json::from_str(&race.out).unwrap();
    assert_eq!(
        column(&document, "method"),
        ["fixed", "typed", "typed", "set", "set", "set", "set"]
    );
    assert_eq!(document["verdicts"].as_array().unwrap().len(), 6);
}

#[test]
fn two_programs_are_compared_with_each_other_against_the_chosen_baseline() {
    let race = "bench 8 -j 1 --repeats 1 --format json --program 'a=echo {n} 92' --program 'b=echo 92 {n}'";
    let columns = |flags: &str| {
        let document = run(&format!("{race} {flags}")).json();
        ["method", "baseline"].map(|field| column(&document, field))
    };
    assert_eq!(columns(""), [["a", "b"], ["a", "a"]]);
    assert_eq!(columns("--baseline B"), [["a", "b"], ["b", "b"]]);
    let [methods, baselines] = columns("--baseline queens");
    assert!(
        methods == ["queens", "a", "b"] && baselines[2].as_str().unwrap().starts_with("queens, ")
    );
    run(&format!("{race} --baseline c")).fails(2, r#"none of these: ["a", "b"]"#);
}

#[test]
fn our_entry_is_what_count_would_run() {
    // On a busy machine the time of n = 8 would otherwise put n = 14 out of reach.
    let document =
        run("bench 8,14 -j 1 --method queens --repeats 1 --max-time 1000h --format json").json();
    let plans = [8, 14].map(|n| run(&format!("count {n} --format json")).json()["plan"].clone());
    assert_eq!(column(&document, "plan"), plans);
    assert_ne!(plans[0], plans[1]);
}
