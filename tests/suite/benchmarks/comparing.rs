//! `bench --compare`, on saved times and scores.

use serde_json::Value;

use super::{FIXTURES, column};
use crate::common::Folder;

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

#[test]
fn exports_that_were_put_together_keep_their_own_machines() {
    let folder = Folder::new();
    let fixture = |name: &str| std::fs::read_to_string(format!("{FIXTURES}/{name}")).unwrap();
    folder.write(
        "both.csv",
        format!("{}\r\n\u{feff}{}", fixture("bench-1.csv"), fixture("bench-2.csv")),
    );
    let compared = folder.run("bench --compare both.csv --format json").json();
    let rows_on = |cpu: &str| {
        column(&compared, "cpu").iter().filter(|own| own.as_str().unwrap().contains(cpu)).count()
    };
    assert_eq!(
        [rows_on("Xeon"), rows_on("EPYC")],
        ["bench-1.csv", "bench-2.csv"].map(|name| fixture(name).lines().count() - 1)
    );

    folder.write(
        "scores.csv",
        fixture("score-1.csv") + &fixture("score-1.csv").replace("model 1", "model 7"),
    );
    let ranking = folder.run("bench --compare scores.csv").ok();
    let ranked: Vec<&str> = ranking.lines().filter(|line| line.starts_with("   ")).collect();
    assert!(ranked[0].contains(" 1)") && ranked[1].contains(" 7)"), "{ranking}");
}
