//! `queens table`, and the report on a table's journals.

use serde_json::json;

use crate::common::{Folder, run};

#[test]
fn a_row_has_the_instruction_set_and_the_threads_of_the_runs_that_did_the_work() {
    let folder = Folder::new();
    folder.run("table 15..15 --checkpoint t -j 2 --simd portable --chart t/first.svg").ok();
    folder.run("count 16 --checkpoint t/ -j 2 --simd portable --shard 1/2").ok();
    let merged = folder.run("merge t --size 15 --format json").json();
    let table = "table 15..17 --unique --checkpoint t -j 1 --chart t.svg --format json";
    let rows = folder.run(table).json();
    let origin = |at: usize| json!([rows[at]["source"], rows[at]["threads"]]);
    assert_eq!(
        [0, 1, 2].map(origin),
        [json!(["journal", 2]), json!(["mixed", "mixed"]), json!(["computed", 1])]
    );
    for field in ["seconds", "cpu_seconds", "simd", "threads", "cpu", "source"] {
        assert_eq!(rows[0][field], merged[field], "{field}");
    }
    assert_eq!(merged["simd"], "portable");
    assert!(folder.read("t.svg").contains("read from journals"));
    let count = folder.run("count 15 --checkpoint t/ -j 1");
    assert!(count.err.contains("portable, 2 threads; read from journals"), "{count:?}");
}

#[test]
fn a_table_has_all_and_unique_solutions_side_by_side() {
    let folder = Folder::new();
    let text = folder.run("table 8..8 --unique --export-csv t.csv --export-json t.json").ok();
    let words: Vec<&str> = text.split_whitespace().collect();
    assert_eq!(
        words[..15].join(" "),
        "n all published check unique published check seconds 8 92 92 match 12 12 match"
    );
    assert!(
        folder.read("t.csv").starts_with("n,solutions,published,check,")
            && folder.read("t.csv").contains("\n8,12,12,match,")
    );
    assert!(folder.read("t.json").contains(r#""all_solutions":"92""#));

    let latex = run("table 11..12 --unique --format latex").ok();
    for words in
        [r"\toprule", r"12 & 14\,200 & 1787 & ", "Every unique count matches", r"\end{table}"]
    {
        assert!(latex.contains(words), "{latex}");
    }
}

#[test]
fn one_report_covers_every_size_of_a_table() {
    let folder = Folder::new();
    folder.run("table 8..10 --checkpoint t -j 2").ok();
    folder.run("count 15 --checkpoint t/ --shard 1/2").ok();
    folder.run("audit t --size 9 --sample 5").ok();
    let page = folder.run("report t").ok();
    for words in [
        "**The total matches the published count for n = 8 to 10.** **The count is unfinished for n = 15.**",
        "core-hours",
        "The work ran on 1 machine",
        "| 10 | 724 | 92 | match |",
        "- For n = 8, 10, 15: No chunk has been confirmed by a second run.",
    ] {
        assert!(page.contains(words), "{words}\n{page}");
    }
    assert_eq!(folder.run("report t --format json").ok().lines().count(), 4);
    let audited = folder.run("report t --size 9 --format json").json();
    assert_eq!(
        [&audited["chunks_confirmed"], &audited["chunks_confirmed_by_other_hardware"]],
        [5, 0]
    );
}

#[test]
fn neither_a_recount_nor_the_name_of_a_file_changes_the_figures() {
    let folder = Folder::new();
    folder.script("mkdir t; queens count 16 -j 1 --checkpoint t/z.journal").ok();
    let before = folder.run("merge t --format json").json();
    let again = folder.run("count 16 -j 2 --again --checkpoint t --format json").json();
    assert_eq!(json!([again["source"], again["threads"]]), json!(["computed", 2]));
    assert_eq!(folder.run("merge t --format json").json(), before);
    folder.script("mv t/z.journal t/a.journal").ok();
    assert_eq!(folder.run("merge t --format json").json(), before);
}

#[test]
#[ignore = "slow"]
fn a_long_table_says_how_long_it_will_take() {
    let table = run("table 27..27 --time-limit 1ms");
    assert_eq!(table.code, 3, "{table:?}");
    for words in ["This will take roughly", "with --checkpoint DIR it could resume"] {
        assert!(table.err.contains(words), "{table:?}");
    }
}
