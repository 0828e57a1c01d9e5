//! `count`, `table`, `estimate` and `self-test`, as a user sees them.
#![cfg(feature = "cli")]

use std::io::{BufRead, BufReader, Write};
use std::time::{Duration, Instant};

use queens::estimates::Interval;
use queens::{Method, Options, PlanVersion, Problem, Simd};

use crate::common::{Folder, Run, feed, is_record, run};

#[test]
fn small_boards_are_right_by_every_method() {
    for method in ["auto", "backtrack", "colour", "COLOR"] {
        assert_eq!(run(&format!("count 0 --method {method}")).ok(), "1\n");
        assert_eq!(
            feed(&format!("count --method {method}"), "1 2 3 4 5 6").ok(),
            "1\n0\n0\n2\n10\n4\n"
        );
        assert_eq!(
            feed(&format!("count --unique --method {method}"), "1 2 4 6 8 12").ok(),
            "1\n0\n1\n1\n12\n1787\n"
        );
    }
}

#[test]
fn a_count_comes_in_every_format() {
    let count = run("count 9 --format json -j 3 --simd portable --method colour").json();
    for (field, value) in
        [("solutions", "352"), ("method", "colour"), ("simd", "portable"), ("check", "match")]
    {
        assert_eq!(count[field], value);
    }
    assert!(count["n"] == 9 && count["threads"] == 3, "{count}");
    let unique = run("count 8 --unique --format json").json();
    assert!(
        unique["solutions"] == "12" && unique["all_solutions"] == "92" && unique["unique"] == true
    );
    assert!(run("count 8 --format csv").ok().lines().nth(1).unwrap().starts_with("8,92,92,match,"));
    assert!(run("count 8 --format markdown").ok().contains("| 8 | 92 | 92 | match |"));
    assert!(run("count 8").err.contains("matches the published count (OEIS A000170)"));
    assert!(run("count 8 --unique").err.contains("matches the published count (OEIS A002562)"));
    assert_eq!(run("count 8 --quiet").err, "");
}

#[test]
fn the_times_of_a_count_agree_with_its_journal_and_the_clock() {
    let folder = Folder::new();
    let started = Instant::now();
    let count = folder.run("count 12 -j 1 --checkpoint j --format json").json();
    let elapsed = started.elapsed().as_secs_f64();
    let journal = folder.read("j");
    let sum_of_field = |index: usize| {
        let records = journal.lines().filter(|line| is_record(line));
        let micros = records.map(|line| line.split(' ').nth(index).unwrap().parse::<f64>());
        micros.map(Result::unwrap).sum::<f64>() / 1e6
    };
    let [cpu_seconds, wall_seconds] = [2, 3].map(sum_of_field);
    assert!((count["cpu_seconds"].as_f64().unwrap() - cpu_seconds).abs() < 1e-6, "{count}");
    // A journal rounds the time of each record up to a microsecond.
    assert!(
        (wall_seconds - 1e-3..elapsed).contains(&count["seconds"].as_f64().unwrap()),
        "{count}"
    );
}

#[test]
fn the_help_of_count_starts_with_the_everyday_flags_and_groups_the_others() {
    let help = run("count --help").ok();
    let mut rest = help.as_str();
    for words in [
        "Options:",
        "--unique",
        "--quiet",
        "Long counts:",
        "--checkpoint <",
        "Hardware and method:",
        "--threads <",
        "Parts of a count:",
        "--by-prefix",
    ] {
        rest = rest.split_once(words).unwrap_or_else(|| panic!("{words} in:\n{help}")).1;
    }
}

#[test]
fn subtrees_add_up_and_handle_the_middle_column() {
    assert_eq!(
        run("count 5 --by-prefix").ok(),
        "1 3 2 1\n1 4 2 1\n1 5 2 0\n2 4 2 1\n2 5 2 1\n3 1 2 1\n"
    );
    let rows = run("count 11 --by-prefix --format json").json();
    let weighted = |row: &serde_json::Value| {
        row["weight"].as_u64().unwrap() * row["solutions"].as_str().unwrap().parse::<u64>().unwrap()
    };
    assert_eq!(rows.as_array().unwrap().iter().map(weighted).sum::<u64>(), 2680);
}

#[test]
fn given_queens_are_completed() {
    for given in ["b4,d5", "B4,D5", "5:2,4:4", "'5 : 2; d5'", "b4 --given d5,b4"] {
        assert_eq!(run(&format!("count 8 --given {given}")).ok(), "2\n", "{given}");
    }
    let by_column: String =
        (1..=9).map(|column| run(&format!("count 9 --given 1:{column}")).ok()).collect();
    assert_eq!(by_column, "28\n30\n47\n44\n54\n44\n47\n30\n28\n");
    assert_eq!(run("count 32 --given 31:1,32:2").ok(), "0\n");
    assert!(run("count 8 --given a1,b2").err.contains("7:2 and 8:1 attack each other"));
    let count = run("count 8 --given b4 --format json").json();
    assert!(count["check"] == "unpublished" && count["given"] == "5:2");
}

#[test]
fn sizes_on_stdin_may_be_saved_any_way() {
    let utf16: Vec<u8> = "\u{feff}4\r\n8\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let inputs = [
        "4\n8\n",
        "4 8",
        "\u{feff}4\r\n\r\n8\r\n",
        "4,8",
        "4; 8",
        "\"4\",\"8\"",
        "4\t8\n0\n9",
        "4\n8\n-1\njunk",
    ];
    for input in inputs.map(str::as_bytes).into_iter().chain([&utf16[..]]) {
        assert_eq!(feed("count", input).ok(), "2\n92\n", "{input:?}");
    }
    assert_eq!(feed("count", "").ok(), "");
    assert!(feed("count", "0 1 2").err.contains("a 0 ends the input"));
    let bad = feed("count -q", "4\r\n\r\n8.5\n8");
    assert!(bad.code == 2 && bad.out == "2\n" && bad.err.contains("line 3: \"8.5\""), "{bad:?}");
    assert!(feed("count -q", "4\r\r8.5").err.contains("line 3: \"8.5\""));
    feed("count", "4\n2 4 1 3").fails(2, "line 2: a solution is not a size");
    assert_eq!(feed("count", "1 2 3 4").ok(), "1\n0\n0\n2\n");
    feed("construct", "1,000").fails(2, "could be one size or several");
}

#[test]
fn a_pause_in_mid_word_hides_no_board_among_the_sizes() {
    let folder = Folder::new();
    let mut paused = folder.start("count");
    write!(paused.stdin.as_mut().unwrap(), "4\n2 4 1 3").unwrap();
    // A second process is paused between words. Once it has answered, the pause has lasted long
    // enough for the first process to have answered too, if it were going to.
    let mut control = folder.start("count");
    writeln!(control.stdin.as_mut().unwrap(), "4").unwrap();
    let mut answers = BufReader::new(control.stdout.take().unwrap()).lines();
    assert_eq!(answers.next().unwrap().unwrap(), "2");
    Run::of(control).ok();
    Run::of(paused).fails(2, "not a size");
}

#[test]
fn a_closing_zero_ends_a_run_whose_input_goes_on() {
    for rest in ["yes ''", "yes 8"] {
        let script = format!("queens count < <(printf '8\\n0\\n'; {rest} 2>&-)");
        assert_eq!(Folder::new().script(&script).ok(), "92\n");
    }
}

#[test]
fn each_size_is_answered_before_the_next_is_read() {
    let folder = Folder::new();
    let mut child = folder.start("count");
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    for (n, solutions) in [(8, "92"), (5, "10")] {
        writeln!(child.stdin.as_mut().unwrap(), "{n}").unwrap();
        assert_eq!(lines.next().unwrap().unwrap(), solutions);
    }
    Run::of(child).ok();
}

#[test]
fn bad_arguments_get_one_clear_line() {
    let lacking = [Simd::Neon, Simd::Avx2]
        .into_iter()
        .find(|simd| !Simd::available().contains(simd))
        .unwrap();
    let cases = [
        ("count -1", "0 to 32"),
        ("count 8.5", "0 to 32"),
        ("count eight", "0 to 32"),
        ("count 33", "0 to 32"),
        ("count 99999999999999999999999", "0 to 32"),
        ("count 8 --threads 0", "1 to 4096"),
        ("count 8 -j 1000000", "1 to 4096"),
        ("count 8 -j -2", "1 to 4096"),
        (&format!("count 8 --simd {lacking}"), "cannot run"),
        (&format!("count --simd {lacking}"), "cannot run"),
        (&format!("table --format json --simd {lacking}"), "cannot run"),
        ("count 8 --method fast", "backtrack"),
        ("count 8 --plan colour/4", "backtrack/1, colour/1, colour/2 and colour/3"),
        ("count 8 --plan colour/2 --method backtrack", "another method"),
        ("count 8 --plan colour/2 --by-prefix", "only the backtrack method"),
        ("count 8 --plan colour/2 --given b4", "given queens"),
        ("count 8 --by-prefix --method colour", "only the backtrack method"),
        ("count 1 --by-prefix", "two free rows"),
        ("count 8 --given 9:1", "not a square of the 8 x 8 board"),
        ("count 8 --given ,", "names no square"),
        ("count 8 --given 0:1", "not a square"),
        ("count 8 --given b4 --method colour", "given queens"),
        ("count 8 --given b4 --unique", "cannot be used with"),
        ("count 8 --time-limit 10", "with its unit"),
        ("count 8 --shard 1/2", "--checkpoint"),
        ("count 8 --shard 0/2 --checkpoint j", "no shard 0/2"),
        ("count 8 --shard 3/2 --checkpoint j", "no shard 3/2"),
        ("count --checkpoint j", "<N|--given-file"),
        ("table 9..4", "is empty"),
        ("table 0", "is empty"),
        ("table 4-6", "MIN..MAX"),
        ("bench 8-10", "MIN..MAX"),
        ("bench 8 --chart time.png", ".svg"),
        ("count 8..10", "queens table"),
        ("count 8 --json", "found; see `queens count --help`"),
        ("-j 2 count 8", "after the command"),
        ("8", "queens count 8"),
        ("check '2 4 1 3'", "stdin"),
        ("table 1..40", "0 to 32"),
        ("estimate 33", "0 to 32"),
        ("bench 8 --repeats 0", "--repeats"),
    ];
    for (args, words) in cases {
        assert_eq!(run(args).fails(2, words).lines().count(), 1, "{args}");
    }
}

#[test]
fn a_table_has_a_checked_row_for_each_size() {
    let rows = run("table 4..8 --format json").json();
    let cells: Vec<String> = rows
        .as_array()
        .unwrap()
        .iter()
        .map(|row| format!("{} {} {}", row["n"], row["solutions"], row["check"]))
        .collect();
    assert_eq!(
        cells.join(";").replace('"', ""),
        "4 2 match;5 10 match;6 4 match;7 40 match;8 92 match"
    );
    let text = run("table 6").ok();
    assert_eq!(
        text.lines().last().unwrap().split_whitespace().take(4).collect::<Vec<_>>(),
        ["6", "4", "4", "match"]
    );
    assert_eq!(
        [text, run("table 6 --format csv").ok(), run("table 6 --format markdown").ok()]
            .map(|text| text.lines().count()),
        [7, 7, 8]
    );
}

#[test]
fn the_published_table_says_that_it_is_not_computed() {
    let rows = run("table --published --format json").json();
    assert!(rows.as_array().unwrap().iter().all(|row| row["status"] == "not computed"));
    assert_eq!(rows[29]["published"], "28898919943828158328");
    assert!(run("table --published 28..28").ok().contains("self-published"));
}

#[test]
fn an_estimate_with_time_for_everything_is_exact() {
    let started = Instant::now();
    let estimate = run("estimate 12 --budget 1h --method colour -j 1 --format json").json();
    for field in ["solutions_low", "solutions_estimate", "solutions_high"] {
        assert_eq!(estimate[field], 14200.0, "{field}");
    }
    // The sample is the whole count, so its CPU time was spent within this process's life.
    let cpu_time = Duration::from_secs_f64(estimate["cpu_seconds"].as_f64().unwrap());
    assert!((Duration::from_micros(10)..started.elapsed()).contains(&cpu_time), "{estimate}");
    assert!(run("estimate 0").ok().contains("about 1.00"));
}

/// With no budget an estimate takes one sample of each class on one thread, so a seed settles it.
#[test]
fn estimates_of_the_count_are_unbiased_and_their_intervals_hold_it() {
    for (n, method) in [(15, Method::Colour), (13, Method::Backtrack)] {
        let truth = queens::published::get(n).unwrap().solutions as f64;
        let estimate = |seed| {
            queens::estimate(
                Problem::new(n).method(method),
                Duration::ZERO,
                seed,
                &Options::new().threads(1),
            )
        };
        let all: Vec<Interval> = (0..100).map(|seed| estimate(seed).unwrap().solutions).collect();
        let mean = all.iter().map(|interval| interval.estimate).sum::<f64>() / 100.0;
        let held =
            all.iter().filter(|interval| (interval.low..=interval.high).contains(&truth)).count();
        assert!(
            (mean / truth - 1.0).abs() < 0.1 && held >= 90,
            "n = {n}: {mean} for {truth}, held {held} times"
        );
    }
}

#[test]
#[ignore = "slow"]
fn the_self_test_covers_every_plan_on_every_instruction_set() {
    let rows = run("self-test --format json").json();
    for plan in PlanVersion::ALL {
        for simd in Simd::available() {
            let mut rows = rows.as_array().unwrap().iter();
            let row =
                rows.find(|row| row["plan"] == plan.to_string() && row["simd"] == simd.to_string());
            assert!(row.is_some_and(|row| row["result"] == "ok"), "{plan} on {simd}: {row:?}");
        }
    }
}

#[test]
#[ignore = "slow"]
fn an_estimate_of_large_boards_names_its_plan_and_its_slowest_chunk() {
    let estimate = run("estimate 24 --budget 1s --seed 1 --format json").json();
    let figure = |field: &str| estimate[field].as_f64().unwrap();
    let mean = figure("cpu_seconds") / figure("chunks");
    assert_eq!(estimate["plan"], "colour/3");
    let published = queens::published::get(24).unwrap().solutions as f64;
    assert!((0.2..5.0).contains(&(figure("solutions_estimate") / published)), "{estimate}");
    assert!((mean..100.0 * mean).contains(&figure("longest_chunk_seconds")), "{estimate}");
}
