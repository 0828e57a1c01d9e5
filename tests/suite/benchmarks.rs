//! `bench`, as a user sees it.
#![cfg(all(feature = "cli", unix))]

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
        ["colour", "slow"]
    );
    wait_for_the_childs_end(&folder);
}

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
    bench("literal=echo n={n} 92 '$(touch made)'").ok();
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
    assert_eq!(column(&slow.json(), "method"), ["colour", "colour"]);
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
    assert_eq!([peaks(1), peaks(2)], [[true; 2], [false; 2]]);
}

#[test]
fn the_first_releases_exports_are_compared() {
    let folder = Folder::new();
    let json = std::fs::read_to_string(format!("{FIXTURES}/bench-1.json")).unwrap();
    let csv = std::fs::read_to_string(format!("{FIXTURES}/bench-1.csv")).unwrap();
    let mut halved: Value = serde_json::from_str(&json).unwrap();
    for row in halved["results"].as_array_mut().unwrap() {
        for field in ["seconds", "seconds_min", "seconds_max"] {
            row[field] = (row[field].as_f64().unwrap() / 2.0).into();
        }
    }
    folder.write("halved.json", format!("\u{feff}{halved:#}").replace('\n', "\r\n"));
    folder.write("old.csv", format!("\u{feff}{}", csv.replace(',', ";").replace('\n', "\r\n")));
    let compared =
        folder.run("bench --compare old.csv halved.json --format json --chart c.svg").json();
    let rows = compared["results"].as_array().unwrap();
    assert_eq!(rows.len(), 2 * (csv.lines().count() - 1));
    for row in rows.iter().filter(|row| row["file"] == "halved.json") {
        let [low, ratio, high] =
            ["ratio_low", "ratio", "ratio_high"].map(|field| row[field].as_f64().unwrap());
        assert!(
            (ratio - 2.0).abs() < 1e-9
                && low < ratio
                && ratio < high
                && row["baseline"] == row["series"],
            "{row}"
        );
    }
    assert!(
        folder.read("c.svg").contains("halved.json: textbook")
            && folder.read("c.svg").contains("ideal")
    );
}

#[test]
fn a_comparison_says_when_the_work_or_its_values_differ() {
    let folder = Folder::new();
    for (name, args) in
        [("a", "15 --work 1/2"), ("b", "15 --work 1/3"), ("c", "14 --method colour")]
    {
        folder
            .run(&format!("bench {args} -j 1 --export-json {name}.json --export-csv {name}.csv"))
            .ok();
    }
    let compared = folder.run("bench --compare a.json a.csv b.json c.csv --format json");
    assert_eq!(compared.err.matches("different work").count(), 2, "{compared:?}");
    assert_eq!(
        column(&compared.json(), "same_work"),
        [Value::Null, true.into(), true.into(), false.into()]
    );

    folder.write("d.json", folder.read("a.json").replace("\"digest\": \"", "\"digest\": \"0"));
    assert_eq!(folder.run("bench --compare a.json d.json").code, 1);
    folder.write("e.json", folder.read("a.json").replace("\"seconds\": ", "\"seconds\": -"));
    folder.write("f.json", "{\"results\": [{\"command\": \"sleep 1\", \"mean\": 1.0}]}");
    folder.write("g.json", [0xff, 0, 0x80]);
    for name in ["e.json", "f.json", "g.json", "missing.json"] {
        folder.run(&format!("bench --compare a.json {name}")).fails(2, name);
    }
    folder
        .run("bench --compare a.json --export-json ./a.json")
        .fails(2, "an input of this command");
}

#[test]
fn names_stay_text_in_every_export() {
    let folder = Folder::new();
    let files = "--export-csv b.csv --export-markdown b.md --chart b.svg";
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
        folder.run(&format!("bench --compare '<i>.json' '<i>.json' {files}")).ok();
    }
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
        column(&document, "method")[4..],
        ["fixed", "typed", "typed", "set", "set", "set", "set"]
    );
    assert_eq!(document["verdicts"].as_array().unwrap().len(), 6);
}

#[test]
fn no_output_destroys_work() {
    let folder = Folder::new();
    folder.script("queens count 8 --checkpoint j; echo old > b.json").ok();
    let journal = folder.read("j");
    for command in [
        "bench 30 --export-json j",
        "bench --score --chart j",
        "table 30..30 --chart j",
        "bench 30 --export-csv new.journal",
    ] {
        folder.run(command).fails(2, "it is a journal");
    }
    folder.run("bench 30 --export-json x --export-csv ./x").fails(2, "two outputs");
    let full = folder.script("ulimit -f 1; queens bench 5..8 --export-json b.json > /dev/null");
    assert!(
        full.code == 2 && folder.read("b.json") == "old\n" && folder.read("j") == journal,
        "{full:?}"
    );
    for program in [
        "./b.json {n}",
        "sh b.json {n}",
        "sh -c 'cat <b.json; echo {n}'",
        "sh -c 'cd elsewhere && (sh ../b.json) {n}'",
    ] {
        folder
            .run(&format!("bench 8 --program \"p={program}\" --export-json b.json"))
            .fails(2, "it is an input");
    }
    folder
        .run("bench 20 --method textbook --max-time 1ms --export-json b.json")
        .fails(3, "no run ended");
    folder.write("j", journal.replacen('q', "X", 1));
    folder.run("bench 30 --export-json j").fails(2, "it is a journal");
    assert_eq!(folder.script("ls -A").ok(), "b.json\nj\n");
}

#[test]
fn an_export_spares_a_script_with_brackets_in_its_name() {
    let folder = Folder::new();
    folder.write("a(1).sh", "echo 92");
    folder
        .script(
            r#"queens bench 8 --program "p=sh -c 'sh \"a(1).sh\" {n}'" --export-json 'a(1).sh'"#,
        )
        .fails(2, "it is an input");
}

#[test]
fn an_export_goes_through_a_link_to_a_file_that_is_yet_to_be_made() {
    let folder = Folder::new();
    folder
        .script("mkdir runs; ln -s today.json runs/link; ln -s runs/link latest; ln -s a.journal j")
        .ok();
    folder.run("bench 8 --export-json j").fails(2, "it is a journal");
    folder.run("bench 8 --export-json latest --export-csv runs/today.json").fails(2, "two outputs");
    folder.run("bench 8 --repeats 1 --export-json latest").ok();
    assert!(
        folder.path("latest").is_symlink() && folder.read("runs/today.json").contains("results")
    );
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

#[test]
fn scores_are_ranked_only_with_their_own_workload() {
    let folder = Folder::new();
    let mut score: Value =
        serde_json::from_str(&std::fs::read_to_string(format!("{FIXTURES}/score-1.json")).unwrap())
            .unwrap();
    folder.write("slow.json", score.to_string());
    score["score"] = (2.0 * score["score"].as_f64().unwrap()).into();
    folder.write("fast.json", score.to_string());
    let ranking = folder.run("bench --compare slow.json fast.json --format json").json();
    assert!(
        column(&ranking, "file") == ["fast.json", "slow.json"]
            && column(&ranking, "ratio") == [1.0, 0.5]
    );
    score["spread_percent"] = 44.into();
    folder.write("noisy.json", score.to_string());
    assert!(folder.run("bench --compare noisy.json").ok().contains("Do not quote noisy.json"));
    score["workload"] = 2.into();
    folder.write("later.json", score.to_string());
    folder.run("bench --compare slow.json later.json").fails(2, "cannot be compared");
    folder
        .run(&format!("bench --compare slow.json {FIXTURES}/bench-2.json"))
        .fails(2, "each kind by itself");
    folder
        .run(&format!(
            "bench --compare {FIXTURES}/bench-1.json {FIXTURES}/bench-2.json {FIXTURES}/bench-2.csv"
        ))
        .ok();
}
