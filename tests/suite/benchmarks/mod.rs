//! Tests of `queens bench` and `queens table`. This file covers the timing of the built-in methods.
#![cfg(all(feature = "cli", unix))]

mod comparing;
mod containment;
mod exports;
mod overwriting;
mod programs;
mod tables;

use serde_json::Value;

use crate::common::{Folder, Run, run, signal, state_of, wait_until};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");

/// Returns the rows of a JSON export.
fn rows(export: &Value) -> &[Value] {
    export["results"].as_array().unwrap()
}

/// Returns one field of every row of a JSON export.
fn column(export: &Value, field: &str) -> Vec<Value> {
    rows(export).iter().map(|row| row[field].clone()).collect()
}

/// Returns a numeric field of a row.
#[track_caller]
fn number(row: &Value, field: &str) -> f64 {
    row[field].as_f64().unwrap_or_else(|| panic!("{field} is not a number in {row}"))
}

/// Asserts that a field of a row equals `expected`, apart from rounding.
#[track_caller]
fn assert_close(row: &Value, field: &str, expected: f64) {
    let relative_error = (number(row, field) / expected - 1.0).abs();
    assert!(relative_error < 1e-9, "{field} should be {expected} in {row}");
}

/// Waits for the end of the process whose id a timed program wrote to the file `id`.
fn wait_for_the_childs_end(folder: &Folder) {
    let id = folder.read("id");
    wait_until("the child's end", || matches!(state_of(id.trim()), None | Some('Z')));
}

#[test]
fn every_series_is_timed_at_every_size_and_its_ratios_follow_from_the_times() {
    let export = run("bench 7..8 -j 1,2 --repeats 2 --max-time 1m --format json").json();
    let series = [
        ("textbook", 1),
        ("bitmask", 1),
        ("backtrack", 1),
        ("backtrack", 2),
        ("colour", 1),
        ("colour", 2),
    ];
    assert_eq!(rows(&export).len(), 2 * series.len());
    let find = |method: &str, threads: u32, n: u32| {
        let is_wanted =
            |row: &&Value| row["method"] == method && row["threads"] == threads && row["n"] == n;
        rows(&export).iter().find(is_wanted).unwrap()
    };
    let time = |method, threads, n| number(find(method, threads, n), "seconds");
    for (method, threads) in series {
        assert_eq!(find(method, threads, 7)["solutions"], "40");
        let row = find(method, threads, 8);
        assert_eq!(row["solutions"], "92");
        let seconds = number(row, "seconds");
        assert_close(row, "speedup", time("textbook", 1, 8) / seconds);
        assert_close(row, "growth", seconds / time(method, threads, 7));
        if threads == 2 {
            assert_close(row, "parallel_speedup", time(method, 1, 8) / seconds);
            assert_close(row, "efficiency", time(method, 1, 8) / seconds / 2.0);
        }
    }
}

#[test]
fn a_bench_times_the_plans_that_are_named() {
    let plans = |flags: &str| {
        column(&run(&format!("bench 9 -j 1 --repeats 1 --format json {flags}")).json(), "plan")
    };
    assert_eq!(plans("--plan colour/2,colour/1"), ["colour/2", "colour/1"]);
    assert_eq!(
        plans("--plan colour/2 --method bitmask,backtrack,colour"),
        [Value::Null, "backtrack/1".into(), "colour/2".into()]
    );
}

#[test]
fn the_method_queens_is_what_count_would_run() {
    // With the default limits, this also checks that the time of n = 8, which is all start-up,
    // does not cause n = 14 to be skipped.
    let export = run("bench 8,14 -j 1 --method queens --repeats 1 --format json").json();
    let plans = [8, 14].map(|n| run(&format!("count {n} --format json")).json()["plan"].clone());
    assert_eq!(column(&export, "plan"), plans);
    assert_ne!(plans[0], plans[1]);
}

#[test]
fn a_size_that_would_take_too_long_is_skipped() {
    let bench = run("bench 8,25 --method bitmask --repeats 1 --format json");
    assert!(bench.err.contains("bitmask: skipped from n = 25 up"), "{bench:?}");
    assert_eq!(column(&bench.json(), "n"), [8]);
}

#[test]
fn a_shard_is_the_same_work_on_any_threads_and_instruction_set() {
    let folder = Folder::new();
    // The expected digest is computed independently, from a journal of the same shard.
    let digest = folder
        .script(
            "queens count 17 --shard 2/9 --checkpoint j
             grep '^[0-9]' j | sort -n | cut -d' ' -f1,2 |
                 python3 -c 'import hashlib, sys; print(hashlib.sha256(sys.stdin.buffer.read()).hexdigest())'",
        )
        .ok();
    let bench = "bench 17 --work 2/9 --repeats 1";
    let export = run(&format!("{bench} -j 1,5 --simd auto,portable --format json")).json();
    for row in rows(&export) {
        assert_eq!(row["digest"], digest.trim());
        assert_eq!(row["chunks"], folder.records("j"));
        assert_eq!(row["check"], "unpublished");
        assert_eq!(row["solutions"], Value::Null);
        // The shard is about a ninth of the work.
        let scale = number(row, "whole_seconds") / number(row, "seconds");
        assert!((6.0..12.0).contains(&scale), "{row}");
    }
    assert!(run(bench).ok().contains(digest.trim()));
}

#[test]
fn a_shard_is_checked_against_its_known_digest() {
    let export = run("bench 21 --work 1/5000 --repeats 1 -j 1 --format json").json();
    assert_eq!(column(&export, "check"), ["match"]);
}

#[test]
fn a_shard_without_chunks_is_refused() {
    run("bench 8 --work 5000/5000").fails(2, "no chunks");
    run("bench 20 --work 1/2 --method bitmask").fails(2, "--work cannot");
}

#[test]
fn if_the_time_limit_stops_every_run_then_nothing_is_exported() {
    let folder = Folder::new();
    folder.write("b.json", "an earlier export");
    folder
        .run("bench 25 -j 1 --max-time 100ms --export-json b.json")
        .fails(3, "stopped after 100 ms");
    assert_eq!(folder.read("b.json"), "an earlier export");
}

#[test]
fn an_interrupted_bench_exports_what_has_finished() {
    let folder = Folder::new();
    // This program answers for n = 8, and hangs at n = 9.
    folder.write("slow.sh", "test $1 = 8 && echo 92 || { sleep 600 & echo $! >id; wait; }");
    let bench = folder
        .start("bench 8,9 -j 1 --max-time 1h --program 'slow=sh slow.sh {n}' --export-json b.json");
    folder.wait_for_words("id", "\n");
    signal(&bench, "INT");
    assert_eq!(Run::of(bench).code, 3);
    let export: Value = serde_json::from_str(&folder.read("b.json")).unwrap();
    assert_eq!(column(&export, "method"), ["queens", "slow"]);
    assert_eq!(column(&export, "n"), [8, 8]);
    wait_for_the_childs_end(&folder);
}
