//! `bench`, as a user sees it.
#![cfg(all(feature = "cli", unix))]

mod comparing;
mod containment;
mod overwriting;
mod programs;
mod tables;

use crate::common::{BINARY, Folder, Run, run, signal, state_of, wait_until};
use serde_json::Value;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");

fn column(document: &Value, field: &str) -> Vec<Value> {
    document["results"].as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

/// Waits for the end of the process that a timed program started, and named in the file `id`.
fn wait_for_the_childs_end(folder: &Folder) {
    let id = folder.read("id");
    wait_until("the child's end", || matches!(state_of(id.trim()), None | Some('Z')));
}

#[test]
fn a_bench_exports_its_figures() {
    let folder = Folder::new();
    let exports = "--export-csv b.csv --export-markdown b.md --export-json b.json --chart b.svg";
    let bench = folder
        .run(&format!("bench 7..8 -j 1,2 --repeats 2 --max-time 1m --format json {exports}"))
        .json();
    let results = bench["results"].as_array().unwrap();
    assert_eq!(results.len(), 12);
    assert!(results.iter().all(|row| row["solutions"] == if row["n"] == 7 { "40" } else { "92" }));
    assert!(
        results[0]["speedup"] == 1.0
            && results[11]["efficiency"].is_f64()
            && results[11]["growth"].is_f64()
    );
    assert!(bench["machine"]["compiler"].as_str().unwrap().starts_with("rustc"));
    assert_eq!(serde_json::from_str::<serde_json::Value>(&folder.read("b.json")).unwrap(), bench);
    assert_eq!(
        (folder.read("b.csv").lines().count(), folder.read("b.svg").matches("<circle").count()),
        (13, 12)
    );
    assert!(folder.read("b.md").contains("| textbook |"));
    folder.run("bench 30 --export-csv new.csv --chart missing/b.svg").fails(2, "cannot write");
    assert!(!folder.path("new.csv").exists());
}

#[test]
fn a_bench_times_the_plans_that_are_named() {
    let plans = |args: &str| {
        let bench = run(&format!("bench 9 -j 1 --repeats 1 --format json {args}")).json();
        let rows = bench["results"].as_array().unwrap().iter();
        rows.map(|row| row["plan"].to_string()).collect::<Vec<_>>().join(" ").replace('"', "")
    };
    assert_eq!(plans("--plan colour/2,colour/1"), "colour/2 colour/1");
    assert_eq!(
        plans("--plan colour/2 --method bitmask,backtrack,colour"),
        "null backtrack/1 colour/2"
    );
    let csv = run("bench 5 --method colour --format csv").ok();
    assert!(csv.lines().next().unwrap().contains(",growth,cpu,compiler,version,plan,"));
}

#[test]
fn an_export_has_each_run_and_its_occasion() {
    let bench = run("bench 12 --method colour -j 1 --repeats 4 --format json").json();
    let row = &bench["results"][0];
    let mut times: Vec<f64> = serde_json::from_value(row["run_seconds"].clone()).unwrap();
    times.sort_by(f64::total_cmp);
    assert!((row["seconds"].as_f64().unwrap() / times[1].midpoint(times[2]) - 1.0).abs() < 1e-9);
    assert_eq!(row["run_cpu_seconds"].as_array().unwrap().len(), 4);
    assert!(row["cpu_seconds"].as_f64().unwrap() > 0.0);
    assert!(!cfg!(target_os = "linux") || row["peak_memory_bytes"].as_u64().unwrap() > 1 << 20);
    assert!(bench["date"].as_str().unwrap().ends_with('Z'));
    assert!(bench["machine"]["commit"].is_string() && bench["machine"]["system"].is_string());
}

#[test]
fn a_share_is_the_same_work_on_any_threads_and_path() {
    let folder = Folder::new();
    let bench = folder
        .run("bench 17 --work 2/9 -j 1,5 --simd auto,portable --repeats 1 --format json")
        .json();
    // The digest is held to the values in the journal of the same shard.
    let digest = folder.script("queens count 17 --shard 2/9 --checkpoint j; grep '^[0-9]' j | sort -n | cut -d' ' -f1,2 | python3 -c 'import hashlib, sys; print(hashlib.sha256(sys.stdin.buffer.read()).hexdigest())'").ok();
    for row in bench["results"].as_array().unwrap() {
        assert!(
            row["digest"] == digest.trim()
                && row["check"] == "unpublished"
                && row["solutions"].is_null()
        );
        assert_eq!(row["chunks"], folder.records("j"));
        let scale = row["whole_seconds"].as_f64().unwrap() / row["seconds"].as_f64().unwrap();
        assert!((6.0..12.0).contains(&scale), "{row}");
    }
    assert!(run("bench 17 --work 2/9 --repeats 1").ok().contains(digest.trim()));
    assert_eq!(
        column(&run("bench 21 --work 1/5000 --repeats 1 -j 1 --format json").json(), "check"),
        ["match"]
    );
    run("bench 8 --work 5000/5000").fails(2, "no chunk");
    run("bench 20 --work 1/2 --method bitmask").fails(2, "--work cannot");
}

#[test]
fn every_run_is_held_to_the_limit_and_what_finished_is_exported() {
    let folder = Folder::new();
    folder.write("none.json", "an earlier export");
    let stopped = folder.run("bench 25 -j 1 --max-time 100ms --export-json none.json");
    assert!(stopped.code == 3 && stopped.err.contains("stopped after 100 ms"), "{stopped:?}");
    assert_eq!(folder.read("none.json"), "an earlier export");

    let slow = "slow=sh -c 'test {n} = 8 && echo 92 || { sleep 600 & echo $! >id; wait; }'";
    let child = folder.start(&format!("bench 8,9 -j 1 --program \"{slow}\" --export-json b.json"));
    folder.wait_for_words("id", "\n");
    signal(&child, "INT");
    assert_eq!(Run::of(child).code, 3);
    assert_eq!(
        column(&serde_json::from_str(&folder.read("b.json")).unwrap(), "method"),
        ["queens", "slow"]
    );
    wait_for_the_childs_end(&folder);
}

#[test]
fn names_stay_text_in_every_export() {
    let folder = Folder::new();
    let files = "--export-csv b.csv --export-markdown b.md --export-latex b.tex --chart b.svg";
    folder
        .run(&format!(
            "bench 8 -j 1 --program '@<b>&|x=echo 92 {{n}}' --export-json '<i>.json' {files}"
        ))
        .ok();
    for _ in 0..2 {
        let (csv, markdown, svg) =
            (folder.read("b.csv"), folder.read("b.md"), folder.read("b.svg"));
        assert!(csv.contains("'@<b>&|x") && !csv.contains(",@") && !csv.contains("\n@"), "{csv}");
        assert!(markdown.contains("@&lt;b&gt;&amp;\\|x") && !markdown.contains('<'), "{markdown}");
        assert!(
            svg.contains("@&lt;b&gt;&amp;|x") && !svg.contains("<i>") && !svg.contains("<circle"),
            "{svg}"
        );
        assert!(folder.read("b.tex").contains(r"@\textless{}b\textgreater{}\&\textbar{}x"));
        folder.run(&format!("bench --compare '<i>.json' '<i>.json' {files}")).ok();
    }
}

#[test]
fn text_fits_eighty_columns_and_names_the_winner() {
    let folder = Folder::new();
    let long = "a-name-that-goes-on-".repeat(3);
    for (command, words) in [
        (
            format!(
                "bench 8..9 -j 1,2 --program '{long}={BINARY} count {{n}}' --export-json {long}.json"
            ),
            "the fastest is",
        ),
        ("bench 17 --work 2/9 --repeats 1".to_owned(), "no rival"),
        (format!("bench --compare {long}.json {FIXTURES}/bench-1.json"), "At n = "),
        (
            format!("bench --compare {FIXTURES}/score-1.csv {FIXTURES}/score-1.json --chart s.svg"),
            "times the work",
        ),
    ] {
        let text = folder.run(&command).ok();
        assert!(
            text.lines().all(|line| line.chars().count() <= 80)
                && text.replace('\n', " ").contains(words),
            "{text}"
        );
    }
    folder.run("table 4..9 --chart t.svg").ok();
    assert!(
        folder.read("t.svg").matches("<circle").count() == 6
            && folder.read("s.svg").contains("Score on one thread")
    );
}

#[test]
#[ignore = "slow"]
fn a_table_says_how_long_it_will_take() {
    assert!(
        Folder::new().run("table 27..27 --time-limit 1ms").err.contains("This will take roughly")
    );
}
