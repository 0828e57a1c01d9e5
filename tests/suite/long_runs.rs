//! Checkpoints, signals, shards, `status`, `merge` and `audit`, as a user sees them.
#![cfg(all(feature = "cli", unix))]

use queens::Simd;

use crate::common::{Dice, Folder, Run, offered, signal, tampered};

/// Returns the chunks that are done, the CPU time and the wall time, as `status` gives them.
fn status(folder: &Folder, files: &str) -> (u64, f64, f64) {
    let status = folder.run(&format!("status {files} --format json")).json();
    (
        status["chunks_done"].as_u64().unwrap(),
        status["cpu_seconds"].as_f64().unwrap(),
        status["seconds"].as_f64().unwrap(),
    )
}

#[test]
#[ignore = "slow"]
fn sixty_kills_at_random_moments_end_in_the_right_count() {
    let folder = Folder::new();
    let instruction_sets = Simd::available();
    let mut dice = Dice(92);
    for (count, solutions) in
        [("count 19", "4968057848\n"), ("count 17 --method backtrack", "95815104\n")]
    {
        let _ = std::fs::remove_file(folder.path("j"));
        let mut kills = 0;
        while kills < 30 {
            let threads = 1 + dice.below(3);
            let simd = instruction_sets[dice.below(instruction_sets.len() as u64) as usize];
            let saved = folder.records("j");
            // The kill comes anywhere from the run's first line to its fifth record.
            let size = folder.bytes("j") + dice.below(400);
            let child = folder.start(&format!("{count} --checkpoint j -j {threads} --simd {simd}"));
            match folder.kill_at_size(child, "j", size) {
                Run { code: -1, .. } => {
                    assert!(folder.records("j") >= saved);
                    kills += 1;
                }
                // The run reached the end, so the remaining kills need a new count.
                finished => {
                    assert_eq!(finished.ok(), solutions);
                    std::fs::remove_file(folder.path("j")).unwrap();
                }
            }
        }
        assert_eq!(folder.run(&format!("{count} --checkpoint j")).ok(), solutions);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_signal_saves_and_time_adds_up_across_resumes() {
    let folder = Folder::new();
    let mut before = (0, 0.0, 0.0);
    for (name, threads, simd) in [("INT", 1, "auto"), ("TERM", 3, "portable"), ("HUP", 2, "auto")] {
        // The tests themselves may run under nohup.
        let child = folder.start_script(&format!("exec env --default-signal queens count 21 --checkpoint 'my run' -j {threads} --simd {simd}"));
        folder.wait_for("my run", before.0 as usize + 2);
        assert!(status(&folder, "'my run'").0 > before.0);
        signal(&child, name);
        Run::of(child).fails(3, &format!("queens count 21 --checkpoint 'my run' -j {threads}"));
        let after = status(&folder, "'my run'");
        assert!(after.0 > before.0 && after.1 > before.1 && after.2 > before.2);
        before = after;
    }
    // No chunk that was cut short has been recorded.
    assert!(folder.run("audit 'my run' --sample all").ok().contains("all agree"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_count_under_nohup_outlives_a_hang_up() {
    let folder = Folder::new();
    let child = folder.start_script("exec nohup queens count 21 --checkpoint j -j 1");
    folder.wait_for("j", 1);
    signal(&child, "HUP");
    folder.wait_for("j", folder.records("j") + 3);
    signal(&child, "TERM");
    Run::of(child).fails(3, "To resume");
}

#[test]
fn a_time_limit_stops_a_table_and_the_same_command_finishes_it() {
    let folder = Folder::new();
    folder.run("table 4..6 --checkpoint runs/t").ok();
    let stopped = folder.run("table 4..12 --checkpoint runs/t --time-limit 0s --format json");
    let rows: serde_json::Value = serde_json::from_str(&stopped.out).unwrap();
    assert!(
        stopped.code == 3
            && rows.as_array().unwrap().len() == 3
            && stopped.err.contains("To resume")
    );
    assert_eq!(folder.run("table 4..12 --checkpoint runs/t").ok().matches("match").count(), 9);
    assert_eq!(folder.run("merge runs/t/n08.journal").ok(), "92\n");
}

#[test]
#[cfg(target_os = "linux")]
fn the_command_that_resumes_names_the_same_file_whatever_its_encoding() {
    let folder = Folder::new();
    let message = folder
        .script("queens count 8 --checkpoint $'caf\\351 run' --time-limit 0s")
        .fails(3, "To resume");
    assert_eq!(folder.script(&offered(&message)).ok(), "92\n");
    assert_eq!(folder.script("ls | wc -l; queens merge caf*").ok(), "1\n92\n");
}

#[test]
fn a_count_that_is_stopped_after_its_last_chunk_says_what_is_left() {
    let folder = Folder::new();
    folder.run("count 10 --checkpoint j").ok();
    folder.run("count 10 --checkpoint j --unique --time-limit 0s").fails(3, "symmetric solutions");
}

#[test]
fn a_long_count_without_a_checkpoint_says_so() {
    let folder = Folder::new();
    let child = folder.start_script("exec queens count 27 -j 1 --time-limit 2m 2>log");
    folder.wait_for_words("log", "over ten minutes");
    signal(&child, "TERM");
    let code = Run::of(child).code;
    let log = folder.read("log");
    assert!(code == 3 && log.contains("Nothing was saved"), "{log}");
}

#[test]
fn a_finished_journal_gives_its_count_again_and_stays_as_it_is() {
    let folder = Folder::new();
    let first = folder.run("count 12 --checkpoint j --method colour --format json").json();
    let journal = folder.read("j");
    let again = folder.run("count 12 --checkpoint j --format json").json();
    assert!(
        again["solutions"] == "14200"
            && again["method"] == "colour"
            && again["cpu_seconds"] == first["cpu_seconds"]
    );
    assert_eq!(folder.run("count 12 --checkpoint j --unique").ok(), "1787\n");
    assert_eq!(folder.run("merge j --unique").ok(), "1787\n");
    for other in ["count 13", "count 12 --method backtrack", "count 12 --given 1:1"] {
        folder
            .run(&format!("{other} --checkpoint j"))
            .fails(2, "the journal is for n = 12 by colour");
    }
    assert_eq!(folder.read("j"), journal);

    assert_eq!(folder.run("count 8 --given d5,b4 --checkpoint g").ok(), "2\n");
    assert_eq!(folder.run("count 8 --given 5:2,4:4 --checkpoint g").ok(), "2\n");
    folder.run("count 8 --checkpoint g").fails(2, "given 4:4,5:2");
    folder.run("merge g --unique").fails(2, "given queens");
}

#[test]
fn a_damaged_record_is_reported_and_recomputed() {
    let folder = Folder::new();
    folder.run("count 10 --checkpoint j").ok();
    let mut lines: Vec<String> = folder.read("j").lines().map(str::to_owned).collect();
    lines[4].insert(0, '1');
    folder.write("j", lines.join("\r\n") + "\r\n");
    folder.run("merge j").fails(3, "line 5 is damaged");
    let resumed = folder.run("count 10 --checkpoint j");
    assert!(resumed.out == "724\n" && resumed.err.contains("line 5 is damaged"));
    assert_eq!(folder.run("merge j").ok(), "724\n");
}

#[test]
fn unusable_paths_fail_before_any_work() {
    let folder = Folder::new();
    folder.write("notes", "my notes\n");
    for (path, words) in [
        ("missing/j", "missing/j"),
        ("/dev/null", "an ordinary file"),
        ("notes", "not a queens journal"),
    ] {
        for command in ["count 24 --checkpoint", "status", "merge", "audit"] {
            folder.run(&format!("{command} {path}")).fails(2, words);
        }
    }
    folder.run("merge .").fails(2, "no *.journal file");
    folder.write("j.gz", [0x1f, 0x8b, 8]);
    folder.run("merge j.gz").fails(2, "decompress");
    folder.run("table --checkpoint notes").fails(2, "as a folder");
    assert_eq!(folder.read("notes"), "my notes\n");
}

#[test]
fn a_full_disk_stops_the_run_with_its_records_intact() {
    let folder = Folder::new();
    folder
        .script("ulimit -f 1; queens count 15 --method backtrack --checkpoint j")
        .fails(3, "cannot write to j");
    let saved = folder.records("j") as u64;
    let (done, ..) = status(&folder, "j");
    // A last record that lacks only its newline counts too.
    assert!(done > 10 && (saved..=saved + 1).contains(&done));
    assert_eq!(folder.run("count 15 --checkpoint j").ok(), "2279184\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_run_that_cannot_fit_names_threads_that_would() {
    Folder::new()
        .script("ulimit -v 1200000; queens count 25 -j 16")
        .fails(2, "--threads 2 would fit");
}

#[test]
fn shards_merge_in_any_order_with_any_overlap() {
    let folder = Folder::new();
    for (name, shard) in
        [("a", "1/3"), ("b", "2/3"), ("c", "3/3"), ("x", "2/5"), ("none", "999/1000")]
    {
        assert_eq!(folder.run(&format!("count 16 --shard {shard} --checkpoint {name}")).ok(), "");
    }
    folder.write("empty", "");
    assert_eq!(folder.run("merge c x a empty b a none --output all").ok(), "14772512\n");
    let all = folder.read("all");
    assert_eq!(folder.records("all"), status(&folder, "all").0 as usize + folder.records("x"));
    assert_eq!(folder.run("merge all x --output all").ok(), "14772512\n");
    assert_eq!(folder.read("all"), all);
    assert_eq!(folder.run("count 16 --checkpoint all").ok(), "14772512\n");
    folder.run("count 15 --checkpoint other").ok();
    folder.run("merge a other").fails(2, "other: the journal is for n = 15");
    folder.run("merge a b c --output other").fails(2, "other: the journal is for n = 15");
}

#[test]
fn a_merge_counts_what_its_output_already_holds() {
    let folder = Folder::new();
    let first = folder.run("count 12 --shard 1/2 --checkpoint a --format json").json();
    assert!(first["shard"] == 1 && first["shards"] == 2 && first["solutions"].is_null());
    folder.run("merge a -o all").fails(3, "--shard 2/2");
    folder.run("count 12 --shard 2/2 --checkpoint b").ok();
    assert_eq!(folder.run("merge b -o all").ok(), "14200\n");
}

#[test]
fn status_names_the_unfinished_shards_and_the_given_queens() {
    let folder = Folder::new();
    folder
        .script("mkdir run; queens count 12 --given 1:1 --shard 2/5 --checkpoint run/2.journal")
        .ok();
    let text = folder.run("status run").ok();
    assert!(
        text.starts_with("n = 12 given 1:1 by backtrack\n")
            && text.ends_with("unfinished: 1,3-5\n"),
        "{text}"
    );
    let status = folder.run("status run/2.journal --format json").json();
    assert!(status["given"] == "1:1" && status["shards_unfinished"] == "1,3-5");
    let merged = folder.script(&(offered(&folder.run("merge run --format json").err))).json();
    assert!(merged["given"] == "1:1" && merged["solutions"] == "500");
}

#[test]
fn status_shows_each_count_of_a_table() {
    let folder = Folder::new();
    folder.run("table 9..10 --checkpoint t").ok();
    folder.run("table 11..11 --checkpoint t --time-limit 0s").fails(3, "n = 11: unfinished");
    let text = folder.run("status t").ok();
    let starts: Vec<&str> =
        text.lines().map(|line| line.split([',', '(']).next().unwrap()).collect();
    assert_eq!(
        starts,
        [
            "n = 9 by backtrack: complete",
            "n = 10 by backtrack: complete",
            "n = 11 by backtrack: 0.0% "
        ]
    );
    assert_eq!(folder.run("status t --format csv").ok().lines().count(), 4);
    folder.run("status t/n09.journal t/n10.journal").fails(2, "one count");
    folder.run("merge t").fails(2, "give --size (9-11)");
}

#[test]
fn an_unfinished_merge_offers_commands_that_finish_it() {
    let folder = Folder::new();
    folder.run("count 11 --given 3:3 --shard 2/4 --checkpoint \"it's; \\$two\"").ok();
    folder
        .run("count 11 --given 3:3 --shard 3/4 --checkpoint ./-three --time-limit 0s")
        .fails(3, "unfinished");
    let message =
        folder.run("merge \"it's; \\$two\" ./-three").fails(3, "--shard 3/4 --checkpoint ./-three");
    assert!(!message.contains("--shard 2/4"));
    assert_eq!(folder.script(&offered(&message)).ok(), folder.run("count 11 --given 3:3").ok());
}

#[test]
fn a_wrong_value_is_caught_by_the_check_the_merge_and_the_audit() {
    let folder = Folder::new();
    folder.run("count 14 --checkpoint good").ok();
    folder.write("bad", tampered(&folder.read("good"), 1 << 32));
    for command in ["merge bad", "count 14 --checkpoint bad"] {
        let wrong = folder.run(command);
        assert!(wrong.code == 1 && wrong.err.contains("MISMATCH"), "{wrong:?}");
    }
    std::fs::create_dir(folder.path("t")).unwrap();
    folder.write("t/n14.journal", folder.read("bad"));
    let table = folder.run("table 13..15 --checkpoint t");
    assert!(table.code == 1 && table.out.contains("mismatch") && table.out.contains("2279184"));
    assert!(folder.run("merge good bad").fails(1, "in good but").contains("in bad"));
    assert!(folder.run("audit good --chunk 3").ok().contains("1 of 5 recorded chunks: all agree"));
    folder.run("audit good --chunk 3,7").fails(2, "chunk 7 is not recorded");

    assert!(
        folder
            .run("audit good --sample 2 --seed 1")
            .ok()
            .contains("does not show that the total is right")
    );
    let audit = folder.run("audit bad --sample all");
    assert!(
        audit.code == 1 && audit.out.contains("1 WRONG") && audit.err.contains("bad: chunk"),
        "{audit:?}"
    );
}

#[test]
fn a_count_keeps_to_the_plan_that_it_was_begun_under() {
    let folder = Folder::new();
    assert_eq!(folder.run("count 17 --format json").json()["plan"], "colour/3");
    folder
        .script("mkdir run; queens count 17 --plan COLOR/1 --shard 1/3 --checkpoint run/1.journal")
        .ok();
    folder
        .run("count 17 --plan colour/1 --shard 2/3 --checkpoint run/2.journal --time-limit 0s")
        .fails(3, "To resume");
    folder.run("count 17 --method colour --shard 2/3 --checkpoint run/2.journal").ok();
    assert_eq!(folder.run("status run --format json").json()["plan"], "colour/1");
    folder
        .run("count 17 --plan colour/2 --checkpoint run/1.journal")
        .fails(2, "by colour/1, not n = 17 by colour/2; resume it with --plan colour/1");
    let advice = folder.run("merge run").fails(3, "--plan colour/1 --shard 3/3");
    let merged = folder.script(&(offered(&advice) + " --format json")).json();
    assert!(merged["solutions"] == "95815104" && merged["plan"] == "colour/1");
}

#[test]
fn messages_name_a_plan_only_if_it_is_an_older_one() {
    for (flag, is_older) in [("", false), ("--plan colour/2", true)] {
        let folder = Folder::new();
        let shard = format!("count 14 {flag} --shard 1/2 --checkpoint q/");
        let estimate = format!("estimate 14 {flag} --budget 0s");
        folder.run(&shard).ok();
        for command in ["status q", "merge q", "count 14 --checkpoint q", "merge q", &estimate] {
            let Run { out, err, .. } = folder.run(command);
            assert_eq!(format!("{out}{err}").contains("plan "), is_older, "{command}: {out}{err}");
        }
    }
}

#[test]
fn journals_of_two_plans_get_commands_that_finish_either() {
    let folder = Folder::new();
    folder.run("count 17 --plan colour/1 --shard 1/2 --checkpoint n17-shard-1-of-2.journal").ok();
    folder.run("count 17 --shard 2/2 --checkpoint n17-shard-2-of-2.journal").ok();
    assert_eq!(folder.run("status .").ok().matches("; plan colour/").count(), 2);
    let advice = offered(&folder.run("merge . --output all").fails(2, "finish one plan"));
    let merges: Vec<&str> = advice.lines().filter(|line| line.contains(" merge ")).collect();
    assert!(merges.len() == 2 && !folder.path("all").exists());
    for merge in merges {
        let rest = offered(&folder.script(merge).fails(3, "To compute the missing chunks"));
        assert_eq!(folder.script(&rest).ok(), "95815104\n");
    }
}
