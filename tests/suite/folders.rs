//! A folder as a checkpoint.
#![cfg(all(feature = "cli", target_os = "linux"))]

use std::collections::HashSet;

use crate::common::{Dice, Folder, Run, forged, is_record, offered, signal};

/// Each chunk and run that has a record in `name`.
fn records(folder: &Folder, name: &str) -> HashSet<(String, String)> {
    let text: String =
        folder.journals(name).iter().map(|journal| folder.read(journal) + "?\n").collect();
    let lines = text.lines().filter(|line| is_record(line) && !line.ends_with('?'));
    lines
        .map(|line| line.split(' ').map(str::to_owned).collect::<Vec<_>>())
        .map(|words| (words[0].clone(), words[4].clone()))
        .collect()
}

#[test]
fn any_shards_kills_copies_and_folds_end_in_the_right_total_with_no_chunk_done_twice() {
    const COUNT: &str = "count 15 --method backtrack --simd portable -j 1";
    for seed in 0..6 {
        let (folder, mut dice) = (Folder::new(), Dice(seed));
        folder
            .script(&format!(
                "mkdir a b; queens {COUNT} --checkpoint a --time-limit 0s || cp a/* b"
            ))
            .ok();
        for _ in 0..14 {
            let (here, there) = [("a", "b"), ("b", "a")][dice.below(2) as usize];
            let before = records(&folder, here);
            match dice.below(6) {
                0 => drop(folder.script(&format!("cp {there}/* {here}")).ok()),
                1 => drop(folder.run(&format!("merge {here} --fold")).ok()),
                kind => {
                    let shards = 3 + dice.below(9);
                    let mut child = folder.start(&format!(
                        "{COUNT} --shard {}/{shards} --checkpoint {here}",
                        1 + dice.below(shards)
                    ));
                    if kind > 3 {
                        std::thread::sleep(std::time::Duration::from_micros(dice.below(40_000)));
                        child.kill().unwrap();
                    }
                    assert!(Run::of(child).code <= 0);
                    let done: HashSet<&String> = before.iter().map(|(chunk, _)| chunk).collect();
                    assert!(
                        records(&folder, here)
                            .difference(&before)
                            .all(|(chunk, _)| !done.contains(chunk)),
                        "seed {seed}"
                    );
                }
            }
            assert!(records(&folder, here).is_superset(&before), "seed {seed}");
        }
        let merge = folder.script("cp b/* a; queens merge a");
        let total = if merge.code == 3 { folder.script(&offered(&merge.err)) } else { merge };
        assert_eq!(total.ok(), "2279184\n", "seed {seed}");
    }
}

#[test]
fn jobs_that_start_together_agree_on_a_plan_and_lose_nothing() {
    let folder = Folder::new();
    let jobs = ["--plan colour/1", "", "", "--shard 1/2", "--shard 1/2", "--shard 2/3"];
    let ends =
        jobs.map(|flags| folder.start(&format!("count 16 {flags} --checkpoint q/"))).map(Run::of);
    assert!(ends[1..].iter().all(|end| end.code == 0), "{ends:?}");
    assert_eq!(folder.run("merge q").ok(), "14772512\n");
    let files = folder.journals("q");
    assert_eq!(folder.run("count 16 --checkpoint q").ok(), "14772512\n");
    assert_eq!(folder.script("ls -A q | wc -l").ok().trim(), files.len().to_string());
}

#[test]
fn a_second_pass_and_an_audit_shard_on_the_folder() {
    let folder = Folder::new();
    folder.run("count 9 --again --checkpoint q/").fails(2, "No such file");
    folder
        .script("queens count 9 --checkpoint q/; queens count 9 --again --shard 2/3 --checkpoint q")
        .ok();
    assert_eq!(folder.run("status q --shards 3 --format json").json()["shards_unconfirmed"], "1,3");
    folder.script("queens count 9 --again --checkpoint q; for i in 1 2 1; do queens audit q --shard $i/2 --checkpoint q; done").ok();
    let status = folder.run("status q --format json").json();
    assert!(status["chunks_confirmed"] == 28 && status["chunks_audited"] == 10);
    assert_eq!((folder.records("q"), folder.journals("q").len()), (56, 5));
}

#[test]
fn a_fold_beside_a_run_leaves_its_file_and_a_deleted_file_is_written_again() {
    let folder = Folder::new();
    folder.script("for i in 1 2 3; do queens count 21 --shard $i/200 --checkpoint q/; done").ok();
    let (before, child) = (folder.records("q"), folder.start("count 21 -j 1 --checkpoint q"));
    folder.wait_for("q", before + 2);
    assert!(folder.run("merge q --fold").err.contains("folded 3 journals"));
    let kept = records(&folder, "q");
    folder.script("rm q/*.part.journal").ok();
    signal(&child, "TERM");
    Run::of(child).fails(3, "every record is back");
    assert!(records(&folder, "q").is_superset(&kept) && folder.journals("q").len() == 2);
}

#[test]
fn strays_are_named_and_block_a_total_only_if_they_could_change_it() {
    let folder = Folder::new();
    folder.script("queens count 8 --checkpoint q/; queens count 9 --shard 1/2 --checkpoint q; echo notes > q/notes.journal").ok();
    let count = folder.run("count 8 --checkpoint q");
    assert!(
        count.out == "92\n" && count.err.contains("q/notes.journal is passed over"),
        "{count:?}"
    );
    folder.script("sed 1s/n=9/n=X/ q/n09* > q/hurt.journal").ok();
    folder.run("count 9 --checkpoint q").fails(2, "q/hurt.journal: there is no total");
    assert_eq!(folder.run("status q --size 9 --format json").json()["complete"], true);
    folder.script(&offered(&folder.run("merge q --size 9").fails(2, "no total"))).ok();
    assert_eq!(folder.run("merge q -n 9").ok(), "352\n");
    folder.run("merge q").fails(2, "--size (8-9)");
}

#[test]
fn an_early_copy_of_a_file_takes_nothing_from_the_whole() {
    let folder = Folder::new();
    folder.script("queens count 9 --checkpoint a/; mkdir b; f=$(ls a); head -c 500 a/$f > b/${f%.*}.part.journal; cp b/* a; cp a/* b").ok();
    assert_eq!(folder.script("queens merge a; queens merge b").ok(), "352\n352\n");
}

#[test]
fn a_drop_in_a_folder_changes_no_file_and_holds_for_each_of_them() {
    let folder = Folder::new();
    folder.script("queens count 8 --checkpoint q/; queens count 9 --checkpoint q/j.journal").ok();
    folder.write("q/j.journal", forged(&folder.read("q/j.journal"), 3));
    let before = folder.read("q/j.journal");
    folder.run("drop q --chunk 3").fails(2, "--size (8-9)");
    folder.run("drop q --size 9 --chunk 3").ok();
    assert!(folder.read("q/j.journal") == before && folder.run("merge q --size 8").ok() == "92\n");
    assert_eq!(folder.run("count 9 --checkpoint q/j.journal").ok(), "352\n");
}

#[test]
fn a_journal_keeps_out_a_second_writer_under_any_name_or_user() {
    let folder = Folder::new();
    let child = folder.start("count 21 --checkpoint j -j 1");
    folder.wait_for("j", 1);
    folder.script("ln -s j soft; queens count 21 --checkpoint soft").fails(2, "another process");
    folder
        .script("ln j hard; queens count 21 --checkpoint hard")
        .fails(2, "a folder, which needs no lock");
    // A lock file that may only be read is what another user finds.
    let limited = "$([[ $UID == 0 ]] && echo setpriv --bounding-set -dac_override) queens";
    folder
        .script(&format!("rm hard; chmod 444 .j.lock; {limited} count 21 --checkpoint j"))
        .fails(2, "another process");
    folder.script("printf XXXX | dd of=j conv=notrunc").ok();
    let records = folder.records("j");
    let message = Run::of(child).fails(3, "--checkpoint j.saved-1.journal -j 1");
    assert!(folder.records("j.saved-1.journal") >= records, "{message}");
}

#[test]
fn the_command_that_resumes_a_puzzle_from_a_pipe_needs_no_pipe() {
    let folder = Folder::new();
    for source in ["--given-file - <<< \"$grid\"", "--given-file <(echo \"$grid\")"] {
        let script = format!(
            "grid=$'.Q..\\n....\\n....\\n....'; rm -rf q; queens count --checkpoint q/ --time-limit 0s {source}"
        );
        assert_eq!(
            folder.script(&offered(&folder.script(&script).fails(3, "--given 1:2"))).ok(),
            "1\n"
        );
    }
}
