//! The contents of `bench`'s exports, text and charts.

use std::time::{Duration, SystemTime};

use serde_json::Value;

use super::{FIXTURES, assert_close, number, rows};
use crate::common::{BINARY, Folder, run};

#[test]
fn every_export_has_every_row() {
    let folder = Folder::new();
    let files = "--export-csv b.csv --export-markdown b.md --export-json b.json --chart b.svg";
    let printed = folder
        .run(&format!("bench 7..8 -j 1,2 --repeats 2 --max-time 1m --format json {files}"))
        .json();
    assert_eq!(serde_json::from_str::<Value>(&folder.read("b.json")).unwrap(), printed);
    let csv = folder.read("b.csv");
    let markdown = folder.read("b.md");
    assert_eq!(csv.lines().count(), 1 + rows(&printed).len());
    for (row, line) in rows(&printed).iter().zip(csv.lines().skip(1)) {
        let [method, series] = ["method", "series"].map(|field| row[field].as_str().unwrap());
        assert!(line.starts_with(&format!("{method},")), "{line}");
        assert!(markdown.contains(&format!("| {series} | {} |", row["n"])), "{markdown}");
    }
    assert_eq!(folder.read("b.svg").matches("<circle").count(), rows(&printed).len());
}

#[test]
fn csv_starts_with_the_columns_of_the_first_release() {
    let old = std::fs::read_to_string(format!("{FIXTURES}/bench-1.csv")).unwrap();
    let old_header = old.lines().next().unwrap();
    let new = run("bench 5 --method colour --format csv").ok();
    assert!(new.starts_with(&format!("{old_header},plan,")), "{new}");
}

#[test]
fn the_summary_figures_of_a_row_come_from_its_runs() {
    let export = run("bench 12 --method colour -j 1 --repeats 4 --format json").json();
    let row = &rows(&export)[0];
    let sorted = |field: &str| {
        let mut figures: [f64; 4] = serde_json::from_value(row[field].clone()).unwrap();
        figures.sort_by(f64::total_cmp);
        figures
    };
    let [min, second, third, max] = sorted("run_seconds");
    assert_close(row, "seconds", second.midpoint(third));
    assert_close(row, "seconds_min", min);
    assert_close(row, "seconds_max", max);
    assert_close(row, "spread_percent", 100.0 * (max - min) / number(row, "seconds"));
    let [_, second, third, _] = sorted("run_cpu_seconds");
    assert_close(row, "cpu_seconds", second.midpoint(third));
    if cfg!(target_os = "linux") {
        let [min, .., max] = sorted("run_peak_memory_bytes");
        assert_close(row, "peak_memory_bytes", max);
        // The process needs more than a megabyte, so a smaller figure would be in the wrong unit.
        assert!(min > 1e6, "{row}");
    }
}

#[test]
fn an_export_has_its_date_and_its_build() {
    // The date is rounded down to a whole second.
    let earliest = SystemTime::now() - Duration::from_secs(1);
    let export = run("bench 5 --method bitmask --format json").json();
    let date = humantime::parse_rfc3339(export["date"].as_str().unwrap()).unwrap();
    assert!((earliest..=SystemTime::now()).contains(&date), "{export}");

    let machine = &export["machine"];
    assert_eq!(machine["version"], env!("CARGO_PKG_VERSION"));
    assert_eq!(machine["system"], format!("{} {}", std::env::consts::OS, std::env::consts::ARCH));
    assert_eq!(machine["compiler"], env!("QUEENS_RUSTC"));
    assert_eq!(machine["commit"], env!("QUEENS_COMMIT"));
    for field in ["cpu", "version", "system", "compiler", "commit"] {
        assert_eq!(rows(&export)[0][field], machine[field], "{field}");
    }
}

#[test]
fn names_are_escaped_in_every_export() {
    let folder = Folder::new();
    let files = "--export-csv b.csv --export-markdown b.md --export-latex b.tex --chart b.svg";
    for command in [
        "bench 8 -j 1 --program '@<b>&|x=echo 92 {n}' --export-json '<i>.json'",
        "bench --compare '<i>.json' '<i>.json'",
    ] {
        folder.run(&format!("{command} {files}")).ok();
        let [csv, markdown, latex, svg] =
            ["b.csv", "b.md", "b.tex", "b.svg"].map(|name| folder.read(name));
        assert!(csv.contains("'@<b>&|x") && !csv.contains(",@") && !csv.contains("\n@"), "{csv}");
        assert!(markdown.contains("@&lt;b&gt;&amp;\\|x") && !markdown.contains('<'), "{markdown}");
        assert!(latex.contains(r"@\textless{}b\textgreater{}\&\textbar{}x"), "{latex}");
        assert!(svg.contains("@&lt;b&gt;&amp;|x") && !svg.contains("<i>"), "{svg}");
    }
}

#[test]
fn text_fits_eighty_columns_and_ends_with_a_conclusion() {
    let folder = Folder::new();
    let check = |command: &str, conclusion: &str| {
        let text = folder.run(command).ok();
        assert!(text.lines().all(|line| line.chars().count() <= 80), "{text}");
        assert!(text.replace('\n', " ").contains(conclusion), "{text}");
    };
    let long = "a-name-that-goes-on-".repeat(3);
    let program = format!("--program '{long}={BINARY} count {{n}}'");
    check(&format!("bench 8..9 -j 1,2 {program} --export-json {long}.json"), "the fastest is");
    check("bench 17 --work 2/9 --repeats 1", "There is nothing to compare colour");
    check(&format!("bench --compare {long}.json {FIXTURES}/bench-1.json"), "At n = ");
    check(
        &format!("bench --compare {FIXTURES}/score-1.csv {FIXTURES}/score-1.json"),
        "times the work",
    );
}

#[test]
fn a_chart_has_bars_for_one_size_and_a_point_for_each_of_several() {
    let chart = |command: &str| run(&format!("{command} --chart -")).ok();
    let bars = chart("bench 8 -j 1 --method bitmask,queens");
    assert!(bars.contains("for n = 8") && !bars.contains("<circle"), "{bars}");
    assert!(bars.contains(">bitmask<") && bars.contains(">queens, "), "{bars}");
    assert_eq!(chart("table 4..9").matches("<circle").count(), 6);
    let scores = chart(&format!("bench --compare {FIXTURES}/score-1.csv {FIXTURES}/score-1.json"));
    assert!(scores.contains("Score on one thread"), "{scores}");
}
