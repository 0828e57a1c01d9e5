//! `bench --compare`, on saved times and scores.

use serde_json::Value;

use super::{FIXTURES, assert_close, column, number, rows};
use crate::common::{Folder, run};

/// Returns an export that an earlier release wrote.
fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!("{FIXTURES}/{name}")).unwrap()
}

/// Returns the number of rows in a CSV fixture.
fn row_count(name: &str) -> usize {
    fixture(name).lines().skip(1).count()
}

#[test]
fn the_exports_of_earlier_releases_give_the_same_figures_in_json_and_csv() {
    for name in ["bench-1", "bench-2", "score-1"] {
        let files = format!("{FIXTURES}/{name}.json {FIXTURES}/{name}.csv");
        let compared = run(&format!("bench --compare {files} --format json")).json();
        assert_eq!(rows(&compared).len(), 2 * row_count(&format!("{name}.csv")), "{name}");
        for row in rows(&compared) {
            assert_close(row, "ratio", 1.0);
        }
    }
    run(&format!("bench --compare {FIXTURES}/bench-1.json {FIXTURES}/bench-2.json")).ok();
}

#[test]
fn each_row_is_compared_with_its_own_series() {
    let folder = Folder::new();
    let mut halved: Value = serde_json::from_str(&fixture("bench-1.json")).unwrap();
    for row in halved["results"].as_array_mut().unwrap() {
        for field in ["seconds", "seconds_min", "seconds_max"] {
            row[field] = (number(row, field) / 2.0).into();
        }
    }
    // An editor or a spreadsheet on Windows may add a byte-order mark, CRLF and semicolons.
    let resaved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    folder.write("halved.json", resaved(&format!("{halved:#}")));
    folder.write("old.csv", resaved(&fixture("bench-1.csv").replace(',', ";")));

    let compared =
        folder.run("bench --compare old.csv halved.json --format json --chart c.svg").json();
    let faster: Vec<&Value> =
        rows(&compared).iter().filter(|row| row["file"] == "halved.json").collect();
    assert_eq!(faster.len(), rows(&halved).len());
    for row in faster {
        assert_eq!(row["baseline"], row["series"]);
        assert_close(row, "ratio", 2.0);
        let range = number(row, "seconds_max") / number(row, "seconds_min");
        assert_close(row, "ratio_low", 2.0 / range);
        assert_close(row, "ratio_high", 2.0 * range);
    }
    let chart = folder.read("c.svg");
    assert!(chart.contains("halved.json: textbook") && chart.contains("ideal"), "{chart}");
}

#[test]
fn a_baseline_file_is_named_by_its_path_or_as_the_table_shows_it() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("saved")).unwrap();
    folder.write("saved/a.json", fixture("bench-1.json"));
    folder.write("saved/b.json", fixture("bench-2.json"));
    let compare = |name: &str| {
        folder.run(&format!("bench --compare saved/a.json saved/b.json --baseline {name}"))
    };
    let text = compare("saved/b.json").ok();
    assert!(text.replace('\n', " ").contains("the most similar row of b.json."), "{text}");
    assert_eq!(compare("b.json").ok(), text);
    compare("c.json").fails(2, r#"none of these: ["a.json", "b.json", "#);
}

#[test]
fn a_comparison_says_when_the_work_or_its_values_differ() {
    let folder = Folder::new();
    for (name, args) in
        [("a", "15 --work 1/2"), ("b", "15 --work 1/3"), ("c", "14 --method colour")]
    {
        let exports = format!("--export-json {name}.json --export-csv {name}.csv");
        folder.run(&format!("bench {args} -j 1 {exports}")).ok();
    }
    let compared = folder.run("bench --compare a.json a.csv b.json c.csv --format json");
    assert_eq!(compared.err.matches("different work").count(), 2, "{compared:?}");
    // The rows are in order of size, so the first is that of `c.csv`, which has no baseline.
    assert_eq!(
        column(&compared.json(), "same_work"),
        [Value::Null, true.into(), true.into(), false.into()]
    );

    folder.write("d.json", folder.read("a.json").replace("\"digest\": \"", "\"digest\": \"0"));
    let mismatch = folder.run("bench --compare a.json d.json");
    assert!(mismatch.code == 1 && mismatch.err.contains("different digests"), "{mismatch:?}");
}

#[test]
fn a_file_that_is_not_an_export_is_refused() {
    let folder = Folder::new();
    folder.write("a.json", fixture("bench-2.json"));
    folder.write("negative.json", folder.read("a.json").replace("\"seconds\": ", "\"seconds\": -"));
    folder.write("hyperfine.json", r#"{"results": [{"command": "true", "mean": 1.0}]}"#);
    folder.write("binary.json", [0xff, 0, 0x80]);
    for name in ["negative.json", "hyperfine.json", "binary.json", "missing.json"] {
        folder.run(&format!("bench --compare a.json {name}")).fails(2, name);
    }
}

#[test]
fn scores_are_ranked_only_with_their_own_workload() {
    let folder = Folder::new();
    let mut score: Value = serde_json::from_str(&fixture("score-1.json")).unwrap();
    folder.write("slow.json", score.to_string());
    score["score"] = (2.0 * number(&score, "score")).into();
    folder.write("fast.json", score.to_string());
    let ranking = folder.run("bench --compare slow.json fast.json --format json").json();
    assert_eq!(column(&ranking, "file"), ["fast.json", "slow.json"]);
    assert_eq!(column(&ranking, "ratio"), [1.0, 0.5]);

    score["spread_percent"] = 44.into();
    folder.write("noisy.json", score.to_string());
    assert!(folder.run("bench --compare noisy.json").ok().contains("Do not quote noisy.json"));

    score["workload"] = 2.into();
    folder.write("later.json", score.to_string());
    folder.run("bench --compare slow.json later.json").fails(2, "cannot be compared");
    folder
        .run(&format!("bench --compare slow.json {FIXTURES}/bench-2.json"))
        .fails(2, "each kind by itself");
}

#[test]
fn concatenated_exports_keep_their_own_machines() {
    let folder = Folder::new();
    let both = format!("{}\r\n\u{feff}{}", fixture("bench-1.csv"), fixture("bench-2.csv"));
    folder.write("both.csv", both);
    let cpus = column(&folder.run("bench --compare both.csv --format json").json(), "cpu");
    let rows_on =
        |model: &str| cpus.iter().filter(|cpu| cpu.as_str().unwrap().contains(model)).count();
    assert_eq!(rows_on("Xeon"), row_count("bench-1.csv"));
    assert_eq!(rows_on("EPYC"), row_count("bench-2.csv"));

    // The two machines differ only near the end of their names, which shortening must keep.
    let score = fixture("score-1.csv");
    folder.write("scores.csv", format!("{score}{}", score.replace("model 1", "model 7")));
    let ranking = folder.run("bench --compare scores.csv").ok();
    let ranked: Vec<&str> = ranking.lines().filter(|line| line.starts_with("   ")).collect();
    assert!(ranked[0].contains(" 1)") && ranked[1].contains(" 7)"), "{ranking}");
}
