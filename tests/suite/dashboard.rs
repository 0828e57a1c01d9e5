//! What `status` says of a count that many runs work on.
#![cfg(all(feature = "cli", target_os = "linux"))]

use std::io::{BufRead, BufReader};
use std::time::{Duration, Instant, SystemTime};

use serde_json::Value;

use crate::common::{Folder, Run, edited, signal, state_of, wait_until};

/// A made-up run of n = 26 on one thread.
struct FakeRun {
    number: u64,
    records: u64,
    seconds_each: u64,
    /// The time since the run's last record.
    idle_seconds: u64,
    /// The end of the run's last mark: ` stopped`, or nothing if the run never said that it ended.
    ending: &'static str,
}

/// Returns a scratch folder whose subfolder `q` has a journal of `runs`.
fn folder_with(runs: impl IntoIterator<Item = FakeRun>) -> Folder {
    let folder = Folder::new();
    folder.script("mkdir q; queens count 26 --checkpoint head --time-limit 0s || true").ok();
    let mut chunk = 0;
    let mut text = folder.read("head");
    for FakeRun { number, records, seconds_each, idle_seconds, ending } in runs {
        let start = SystemTime::now() - Duration::from_secs(records * seconds_each + idle_seconds);
        let start = humantime::format_rfc3339_seconds(start);
        let micros = seconds_each * 1_000_000;
        text += &format!(
            "run {number:012} host=compute-rack-12-node{number}.a-long-name.example.org cpu=Intel(R)%20Xeon(R)%20Platinum%208375C%20CPU%20@%202.90GHz start={start} work=count shard={number}/500 threads=1 x\n"
        );
        for _ in 0..records {
            text += &format!("{chunk} 0 {micros} {micros} {number:012} x\n");
            chunk += 1;
        }
        text += &format!("mark {number:012} {records} {} 0{ending} x\n", records * micros);
    }
    folder.write("q/all.journal", edited(&text, |_| ()));
    folder
}

fn fake_run(number: u64, seconds_each: u64, idle_seconds: u64, ending: &'static str) -> FakeRun {
    FakeRun { number, records: 100, seconds_each, idle_seconds, ending }
}

#[test]
fn the_time_left_is_that_of_the_runs_that_are_alive() {
    let ended = || (1..=8).map(|number| fake_run(number, 5, 600, " stopped"));
    let status = folder_with(ended()).run("status q --format json").json();
    let left = status["chunks_total"].as_f64().unwrap() - 800.0;
    assert!(
        status["finish"].is_null()
            && status["seconds_left"].is_null()
            && status["cpu_seconds_left"] == 5.0 * left
    );

    let folder = folder_with(ended().chain([
        fake_run(9, 10, 0, ""),
        fake_run(10, 10, 5, ""),
        fake_run(11, 5, 3000, ""),
    ]));
    let status = folder.run("status q --format json").json();
    assert!(
        (status["seconds_left"].as_f64().unwrap() - 5.0 * (left - 300.0)).abs() < 1.0,
        "{status}"
    );
    let state = |shard: &str| {
        status["runs"].as_array().unwrap().iter().find(|run| run["shard"] == shard).unwrap()["state"].clone()
    };
    assert_eq!(
        ["1/500", "9/500", "11/500"].map(state),
        ["stopped", "running", "silent"].map(Value::from)
    );
    assert!(
        humantime::parse_rfc3339(status["finish"].as_str().unwrap()).unwrap() > SystemTime::now()
    );
    let page = folder.run("status q").ok();
    assert!(
        page.contains(" 0.50 ")
            && page.contains("SLOW")
            && page.contains("silent     shard 11/500"),
        "{page}"
    );
}

#[test]
fn a_run_whose_clock_was_ahead_falls_silent_like_any_other() {
    let folder = folder_with([fake_run(1, 5, 0, "")]);
    let ahead = |words: &mut Vec<String>| {
        words
            .iter_mut()
            .filter(|word| word.starts_with("start="))
            .for_each(|word| *word = "start=2099-01-01T00:00:00Z".to_owned());
    };
    folder.write("q/all.journal", edited(&folder.read("q/all.journal"), ahead));
    let state = |changed: &str| {
        let status =
            folder.script(&format!("touch -d {changed} q/*; queens status q --format json")).json();
        status["runs"].as_array().unwrap().iter().find(|run| run["shard"] == "1/500").unwrap()["state"].clone()
    };
    assert_eq!(["now", "yesterday", "2099-01-01"].map(state), ["running", "silent", "silent"]);
}

#[test]
fn a_watch_redraws_until_the_count_is_done() {
    let folder = Folder::new();
    folder.run("count 9 --shard 1/2 --checkpoint q/").ok();
    let watch = folder.start_script("exec queens status q --watch --format json > seen");
    folder.wait_for_words("seen", r#""complete":false"#);
    folder.run("count 9 --checkpoint q").ok();
    Run::of(watch).ok();
    assert!(folder.read("seen").lines().last().unwrap().contains(r#""complete":true"#));
}

#[test]
fn five_hundred_hosts_fit_one_screen() {
    let runs = (1..=500).map(|number| FakeRun {
        records: 15,
        ..fake_run(number, 5, if number % 100 == 0 { 9000 } else { 0 }, "")
    });
    let page = folder_with(runs).run("status q").ok();
    assert!(
        page.lines().all(|line| line.chars().count() <= 80) && page.lines().count() < 30,
        "{page}"
    );
    assert!(page.contains("495 other hosts") && page.matches("SILENT").count() == 5, "{page}");
    assert_eq!(page.matches("node300").count(), 2, "{page}");
}

#[test]
fn a_pause_is_not_work() {
    let folder = Folder::new();
    let started = Instant::now();
    let child = folder.start("count 21 -j 1 --checkpoint q/");
    folder.wait_for("q", 1);
    signal(&child, "STOP");
    wait_until("the pause", || state_of(&child.id().to_string()) == Some('T'));

    // The count stays paused until a watch has shown its status twice.
    let paused_at = Instant::now();
    let mut watch = folder.start("status q --watch --format json");
    let mut updates = BufReader::new(watch.stdout.take().unwrap()).lines();
    let [first, second] =
        [(); 2].map(|()| serde_json::from_str::<Value>(&updates.next().unwrap().unwrap()).unwrap());
    assert_eq!(first["seconds"], second["seconds"]);
    watch.kill().unwrap();
    Run::of(watch);
    let pause = paused_at.elapsed();

    signal(&child, "CONT");
    folder.wait_for("q", folder.records("q") + 2);
    signal(&child, "TERM");
    Run::of(child).fails(3, "To resume");
    let at_work = (started.elapsed() - pause).as_secs_f64();
    let status = folder.run("status q --format json").json();
    assert!(status["seconds"].as_f64().unwrap() < at_work + 0.1, "{status}");
    assert_eq!(status["runs"][0]["state"], "stopped");
    let merge = folder.run("merge q --format json");
    let row: Value = serde_json::from_str(&merge.out).unwrap();
    assert!(
        merge.code == 3
            && row["solutions"].is_null()
            && row["chunks_done"] == status["chunks_done"]
    );
}
