//! Runs, recounts, audits, drops, reports and crosschecks, as a user sees them.
#![cfg(all(feature = "cli", unix))]

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use crate::common::{Folder, edited, is_record, offered, run, tampered};
use serde_json::Value;

/// Returns the numbers of chunks that are done, confirmed and audited, on which `status` and
/// `report` must agree.
fn shares(folder: &Folder, files: &str) -> [u64; 3] {
    let [status, report] = ["status", "report"]
        .map(|command| folder.run(&format!("{command} {files} --format json")).json());
    ["chunks_done", "chunks_confirmed", "chunks_audited"].map(|field| {
        assert_eq!(status[field], report[field]);
        status[field].as_u64().unwrap()
    })
}

fn report(folder: &Folder, files: &str) -> Value {
    folder.run(&format!("report {files} --format json")).json()
}

/// Returns `journal` as if `host`, which is percent-encoded, had written it.
fn on_host(journal: &str, host: &str) -> String {
    edited(journal, |words| {
        words
            .iter_mut()
            .filter(|word| word.starts_with("host="))
            .for_each(|word| *word = format!("host={host}"))
    })
}

fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/fixtures/{name}.journal", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

#[test]
fn each_record_keeps_its_run_through_a_merge() {
    let folder = Folder::new();
    // A journal gives a run's start in whole seconds.
    let earliest = SystemTime::now() - Duration::from_secs(1);
    folder.script("queens count 9 --shard 1/2 --checkpoint a --simd portable; queens count 9 --shard 2/2 --checkpoint b --no-host").ok();
    folder.script("queens merge a b -o all; queens merge all -o public --no-host").ok();
    let runs = report(&folder, "all")["runs"].as_array().unwrap().clone();
    assert_eq!(report(&folder, "a b")["runs"].as_array().unwrap(), &runs);
    let [first, second] = ["a", "b"].map(|name| report(&folder, name)["runs"][0].clone());
    assert!(runs.len() == 2 && first["id"] != second["id"] && first["simd"] == "portable");
    assert_eq!(first["release"], env!("CARGO_PKG_VERSION"));
    assert_eq!(first["host"], queens::machine::host_name());
    assert_eq!(first["cpu"], queens::machine::cpu_name());
    assert!(folder.read("a").contains(&format!(" commit={} ", first["commit"].as_str().unwrap())));
    let started = humantime::parse_rfc3339(first["started"].as_str().unwrap()).unwrap();
    assert!((earliest..SystemTime::now()).contains(&started), "{first}");
    assert!(second["host"].is_null() && !folder.read("public").contains("host="));
    assert!(
        report(&folder, "all --no-host")["runs"]
            .as_array()
            .unwrap()
            .iter()
            .all(|run| run["host"].is_null())
    );
    assert_eq!(shares(&folder, "all public"), [28, 0, 0]);
}

#[test]
fn a_recount_confirms_and_a_copy_does_not() {
    let folder = Folder::new();
    folder.run("count 9 --again --checkpoint j").fails(2, "No such file");
    folder.script("queens count 9 --checkpoint j; cp j copy").ok();
    assert_eq!(shares(&folder, "j copy"), [28, 0, 0]);
    folder.run("count 9 --again --checkpoint j --time-limit 0s").fails(3, "--again");
    folder.run("count 9 --again --shard 1/4 --checkpoint j").ok();
    let confirmed = shares(&folder, "j")[1];
    assert!((1..28).contains(&confirmed));
    let again = folder.run("count 9 --again --checkpoint j");
    assert!(again.out == "352\n" && again.err.contains("agree on 100.0% (28 of 28"), "{again:?}");
    assert_eq!(folder.records("j"), 56);
    folder.script("queens count 9 --again --checkpoint j; queens merge copy j -o all").ok();
    assert_eq!((folder.records("all"), shares(&folder, "all")), (56, [28, 28, 0]));
}

#[test]
fn the_two_formats_merge_and_confirm_each_other() {
    let folder = Folder::new();
    folder.write("old", fixture("backtrack-1"));
    folder.script("queens count 9 --shard 1/3 --checkpoint new; queens merge old new -o all; cat new old > both").ok();
    let expected = [28, folder.records("new") as u64, 0];
    assert_eq!(
        ["old old", "all", "both"].map(|files| shares(&folder, files)),
        [[28, 0, 0], expected, expected]
    );
    assert_eq!(report(&folder, "all")["digest"], report(&folder, "old")["digest"]);
    assert_eq!(folder.run("count 9 --again --checkpoint old").ok(), "352\n");
    assert!(
        shares(&folder, "old")[1] == 28 && folder.read("old").starts_with(&fixture("backtrack-1"))
    );
}

#[test]
fn a_dispute_between_records_of_format_1_is_settled() {
    let folder = Folder::new();
    let old = fixture("backtrack-1");
    folder.write("j", old.clone() + &tampered(&old, 8));
    let dispute = folder.run("merge j").fails(1, "a run of format 1");
    assert_eq!(folder.script(&offered(&dispute)).ok(), "352\n");
}

#[test]
fn a_recount_on_a_new_host_computes_what_only_another_has() {
    let folder = Folder::new();
    let records_after = |host: &str| {
        folder.script(&format!("QUEENS_HOST={host} queens count 9 --again --checkpoint q")).ok();
        folder.records("q")
    };
    folder.script("QUEENS_HOST=a queens count 9 --checkpoint q/").ok();
    assert_eq!(["a", "a", "b", "b", "c"].map(records_after), [56, 56, 84, 84, 84]);
}

#[test]
fn a_host_is_dropped_from_every_journal_that_it_wrote() {
    let folder = Folder::new();
    folder.script("mkdir run; for i in 1 2 3; do queens count 9 --shard $i/3 --checkpoint run/$i.journal; done").ok();
    for name in ["run/1.journal", "run/3.journal"] {
        folder.write(name, on_host(&folder.read(name), "Bad"));
    }
    let kept = folder.read("run/2.journal");
    folder.run("drop run --host other").fails(2, "lists the runs and hosts");
    folder.run("drop run --host bad").ok();
    let advice = folder.run("merge run").fails(3, "The host Bad");
    assert!(advice.contains("run this on a host that is not distrusted:"), "{advice}");
    assert_eq!(folder.script(&offered(&advice)).ok(), "352\n352\n");
    assert!(
        folder.records("run") == 56 - folder.records("run/2.journal")
            && folder.read("run/2.journal") == kept
    );
}

#[test]
fn an_audit_is_sharded_resumed_and_merged() {
    let folder = Folder::new();
    folder.run("count 12 --plan colour/2 --checkpoint j").ok();
    let stopped = folder
        .run("audit j --sample 30 --checkpoint 1.log --shard 1/3 --time-limit 0s --format json");
    let row: Value = serde_json::from_str(&stopped.out).unwrap();
    assert!(
        stopped.code == 3
            && row["chunks_checked"] == 0
            && row["chunks_chosen"] == 10
            && row["complete"] == false
    );
    for (sample, shard) in [(12, 1), (30, 1), (30, 2), (30, 3)] {
        folder
            .run(&format!("audit j --sample {sample} --checkpoint {shard}.log --shard {shard}/3"))
            .ok();
    }
    assert_eq!(folder.read("1.log").matches("\naudit ").count(), 10);
    folder.run("merge j 1.log 2.log 3.log -o all").ok();
    assert_eq!(shares(&folder, "all"), [100, 30, 30]);
    let resumed =
        folder.run("audit j --sample 30 --checkpoint all --time-limit 0s --format json").json();
    assert!(resumed["chunks_checked"] == 30 && resumed["complete"] == true);

    folder.write("bad", tampered(&folder.read("j"), 8));
    for _ in 0..2 {
        assert_eq!(folder.run("audit bad --sample all --checkpoint log").code, 1);
    }
    folder.run("count 9 --checkpoint other").ok();
    folder.run("audit j --checkpoint other").fails(2, "the journal is for n = 9");
}

#[test]
fn an_audit_covers_every_class_and_every_host_before_it_repeats_one() {
    let folder = Folder::new();
    for (host, shard) in [("a", "1/40"), ("b", "2/40"), ("c", "3/40"), ("d", "1/1")] {
        folder.run(&format!("count 11 --plan colour/2 --shard {shard} --checkpoint {host}")).ok();
        folder.write(host, on_host(&folder.read(host), host));
    }
    let chunks = |name: &str, kind: &str| -> BTreeSet<String> {
        let text = folder.read(name);
        let records =
            text.lines().filter_map(|line| line.strip_prefix(kind)).filter(|line| is_record(line));
        records.map(|line| line.split(' ').next().unwrap().to_owned()).collect()
    };
    for seed in 0..5 {
        folder.run(&format!("audit a b c d --sample 6 --seed {seed} --checkpoint {seed}")).ok();
        let classes = report(&folder, &format!("d {seed}"))["classes"].as_array().unwrap().clone();
        assert!(classes.len() == 3 && classes.iter().all(|class| class["chunks_audited"] != 0));
        assert!(
            ["a", "b", "c"]
                .iter()
                .all(|host| !chunks(host, "").is_disjoint(&chunks(&seed.to_string(), "audit ")))
        );
    }
}

#[test]
fn an_audit_says_how_much_of_its_sample_is_random_and_whether_it_was_saved() {
    let folder = Folder::new();
    folder.run("count 17 --no-host --checkpoint j").ok();
    let unsaved = folder.run("audit j --sample 4 --seed 1");
    assert!(unsaved.err.contains("this audit was not saved"), "{}", unsaved.err);
    // Two random chunks of 59 miss 46 wrong ones with a probability of 4.6%, and 45 with 5.3%.
    let text = unsaved.ok();
    assert!(text.contains("fewer than 46 (78.0%)") && text.contains("which is 2 chunks"), "{text}");

    let saved = folder.run("audit j --sample 4 --seed 1 --checkpoint log");
    assert!(!saved.err.contains("not saved"), "{}", saved.err);
    assert!(folder.run("report j log").ok().contains("fewer than 46 (78.0%)"));
}

#[test]
fn a_report_adds_up_and_its_digest_is_of_the_values_alone() {
    let folder = Folder::new();
    folder.run("count 15 --shard 1/2 --checkpoint j").ok();
    assert!(
        report(&folder, "j")["solutions"].is_null()
            && folder.run("report j").ok().contains("**Unfinished:**")
    );
    folder
        .script(
            "queens count 15 --checkpoint j; queens count 15 --checkpoint k -j 1 --simd portable",
        )
        .ok();
    let facts = report(&folder, "j");
    let subtotals = facts["classes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|class| class["subtotal"].as_str().unwrap().parse::<u64>().unwrap());
    assert!(
        facts["solutions"] == "2279184"
            && subtotals.sum::<u64>() == 2_279_184
            && facts["symmetric"][0]["solutions"] == "1240"
    );
    let digest =
        folder.script("grep '^[0-9]' k | cut -d' ' -f1,2 | sort -n | sha256sum | cut -c1-64").ok();
    assert_eq!(facts["digest"], digest.trim());
    let page = folder.run("report j k").ok();
    assert!(
        [digest.trim(), "**2279184 solutions.** It matches", "285053 solutions up to", "| 8+7 |"]
            .iter()
            .all(|words| page.contains(words)),
        "{page}"
    );
    folder.write("bad", tampered(&folder.read("j"), 8));
    let wrong = folder.run("report bad");
    assert!(wrong.code == 1 && wrong.out.contains("MISMATCH"));
}

#[test]
fn host_and_file_names_stay_text_in_a_report() {
    let folder = Folder::new();
    folder.run("count 6 --checkpoint j").ok();
    folder.write("[a](b)|*c*", on_host(&folder.read("j"), "=1,\"<b>|%0A#%20x%1B"));
    let written = |format: &str| folder.run(&format!("report '[a](b)|*c*' --format {format}")).ok();
    assert_eq!(
        serde_json::from_str::<Value>(&written("json")).unwrap()["runs"][0]["host"],
        "=1,\"<b>|\n# x\x1b"
    );
    assert!(written("csv").contains(",\"'=1,\"\"<b>|\n# x\x1b\","));
    let page = written("markdown");
    assert!(
        page.contains("| =1,\"&lt;b&gt;\\| # x  |") && page.contains("\\[a\\](b)\\|\\*c\\*"),
        "{page}"
    );
}

#[test]
fn symmetric_counts_are_journalled_beforehand_and_merged() {
    let folder = Folder::new();
    let half = folder.run("count 12 --symmetry half-turn --checkpoint half --format json").json();
    assert!(
        half["solutions"] == "80" && half["check"] == "match" && half["symmetry"] == "half-turn"
    );
    folder.run("count 12 --symmetry quarter-turn --shard 1/2 --checkpoint quarter").ok();
    assert_eq!(
        folder
            .script(&offered(
                &folder.run("merge quarter -o turns").fails(3, "--symmetry quarter-turn")
            ))
            .ok(),
        "8\n"
    );
    folder.run("count 12 --checkpoint half").fails(2, "with half-turn symmetry");
    folder.script("queens count 12 --checkpoint j; queens merge half turns j -o all").ok();
    // With no time allowed, the unique count can only come from the journal.
    assert_eq!(folder.run("count 12 --unique --checkpoint all --time-limit 0s").ok(), "1787\n");
    folder.write("half", tampered(&folder.read("half"), 8));
    let dispute = folder.run("merge all half").fails(1, "To settle the dispute");
    folder.script("mkdir both; cp all half both").ok();
    assert_eq!(folder.script(&format!("cd both; {} --unique", offered(&dispute))).ok(), "1787\n");
    assert!(
        ["merge half", "merge j half"]
            .iter()
            .all(|command| folder.run(command).err.contains("MISMATCH"))
    );
}

#[test]
fn a_crosscheck_says_whether_it_matches() {
    let found = run("crosscheck 25 --colorsplit-chunk 4088 --format json").json();
    assert!(found["solutions"] == "208" && found["check"] == "match");
    // The solution 2 4 1 3 has its queens on black squares in the two middle rows, and the solution
    // 3 1 4 2 has them in the other two.
    let sums = ["6", "0X9", "F"].map(|rows| run(&format!("crosscheck 4 --row-set {rows}")).ok());
    assert_eq!(sums, ["1\n", "1\n", "0\n"]);
    for (args, words) in [
        ("25", "--row-set"),
        ("8 --row-set 100", "off the board"),
        ("8 --row-set xyz", "hexadecimal"),
        ("11 --colorsplit-chunk 0", "at least n = 12"),
        ("25 --colorsplit-chunk 4096", "0 to 4095"),
    ] {
        run(&format!("crosscheck {args}")).fails(2, words);
    }
    run("crosscheck 28 --colorsplit-chunk 63 --time-limit 0s --checkpoint q")
        .fails(3, "Nothing was saved");
}
