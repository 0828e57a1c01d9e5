//! Counts whose checkpoint is a folder.
#![cfg(all(feature = "cli", target_os = "linux"))]

use std::collections::HashSet;

use crate::common::{Dice, Folder, Run, forged, is_record, offered, signal};

/// Returns the chunk and the run of each record in the folder `name`. Torn last lines are skipped.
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
fn any_shards_kills_copies_and_merges_end_in_the_right_total_with_no_chunk_done_twice() {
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
                1 => drop(folder.run(&format!(
                    "merge {there} --output {here}/from-{}.journal",
                    dice.below(1 << 30)
                ))),
                kind => {
                    let shards = 3 + dice.below(9);
                    let size_before = folder.bytes(here);
                    let child = folder.start(&format!(
                        "{COUNT} --shard {}/{shards} --checkpoint {here}",
                        1 + dice.below(shards)
                    ));
                    let ended = if kind > 3 {
                        // The kill comes anywhere from the run's first line to its tenth record.
                        folder.kill_at_size(child, here, size_before + dice.below(600))
                    } else {
                        Run::of(child)
                    };
                    assert!(ended.code <= 0, "{ended:?}");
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
        assert_eq!(total.ok().lines().last().unwrap(), "2279184", "seed {seed}");
    }
}

/// Runs each of `commands` at the same time, on a host of its own, and returns what each printed.
fn together<const N: usize>(folder: &Folder, commands: [&str; N]) -> [String; N] {
    let mut hosts = 0..;
    let start = |command| {
        folder
            .start_script(&format!("QUEENS_HOST=h{} exec queens {command}", hosts.next().unwrap()))
    };
    commands.map(start).map(|child| Run::of(child).ok())
}

#[test]
fn runs_that_share_a_folder_or_a_journal_share_the_work_and_all_give_the_total() {
    for place in ["q/", "j"] {
        let folder = Folder::new();
        let count = format!("count 19 -j 1 --checkpoint {place}");
        assert_eq!(together(&folder, [&*count; 3]), ["4968057848\n"; 3]);
        let status = folder.run(&format!("status {place} --format json")).json();
        // Far fewer chunks than this are usually repeated, but the number depends on the scheduler.
        assert!(
            folder.records(place) < 2 * status["chunks_total"].as_u64().unwrap() as usize,
            "{status}"
        );
        assert_eq!(folder.script("ls -A | wc -l").ok(), "1\n");
    }
}

#[test]
fn a_run_finishes_what_a_dead_one_has_left_and_stops_when_another_has_done_the_rest() {
    let folder = Folder::new();
    let mut dead = folder.start("count 21 -j 1 --checkpoint q/");
    folder.wait_for("q", 2);
    dead.kill().and_then(|()| dead.wait()).unwrap();
    let live = folder.start("count 21 -j 1 --checkpoint q/");
    folder.wait_for("q", folder.records("q") + 2);
    let kept = concat!(env!("CARGO_MANIFEST_DIR"), "/results/journals/colour-3/n21.journal");
    folder.run(&format!("merge '{kept}' --output q/other.journal")).ok();
    assert_eq!(Run::of(live).ok(), "314666222712\n");
    assert!(folder.records("q") < 3 * folder.records("q/other.journal") / 2);
}

#[test]
fn an_audit_of_a_folder_is_kept_there_and_resumed() {
    let folder = Folder::new();
    folder.script("queens count 9 --checkpoint q/; queens audit q --sample 5").ok();
    assert!(
        together(&folder, ["audit q --sample 20"; 2])
            .iter()
            .all(|text| text.contains("recomputed 20 of 28"))
    );
    let files = folder.journals("q");
    folder.run("audit q/ --sample 20").ok();
    assert_eq!(folder.journals("q"), files);
    let audited = folder.run("status q --format json").json()["chunks_audited"].as_u64().unwrap();
    assert!((20..=25).contains(&audited), "the two samples cover {audited} chunks");
    let limited = "$([[ $UID == 0 ]] && echo setpriv --bounding-set -dac_override) queens";
    let read_only =
        folder.script(&format!("chmod 555 q; {limited} audit q --sample all; chmod 755 q"));
    assert!(
        read_only.err.contains("cannot be saved in the folder")
            && read_only.ok().contains("all agree")
    );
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
fn a_runs_file_that_is_deleted_is_written_again() {
    let folder = Folder::new();
    folder.run("count 21 --shard 1/200 --checkpoint q/").ok();
    let before = folder.records("q");
    let child = folder.start("count 21 -j 1 --checkpoint q");
    folder.wait_for("q", before + 2);
    let kept = records(&folder, "q");
    folder.script("rm q/*.part.journal").ok();
    signal(&child, "TERM");
    Run::of(child).fails(3, "every record has been written again");
    assert!(records(&folder, "q").is_superset(&kept) && folder.journals("q").len() == 2);
}

#[test]
fn unreadable_files_are_named_and_block_a_total_only_if_they_could_change_it() {
    let folder = Folder::new();
    folder.script("queens count 8 --checkpoint q/; queens count 9 --shard 1/2 --checkpoint q; echo notes > q/notes.journal").ok();
    let count = folder.run("count 8 --checkpoint q");
    assert!(count.out == "92\n" && count.err.contains("q/notes.journal is skipped"), "{count:?}");
    folder.script("echo queens-journal 9 > q/newer.journal").ok();
    folder.run("count 9 --checkpoint q").fails(2, "q/newer.journal: there is no total");
    assert_eq!(folder.run("status q --size 9 --format json").json()["fraction_done"], 1.0);
    folder.script(&offered(&folder.run("merge q --size 9").fails(2, "no total"))).ok();
    assert_eq!(folder.run("merge q -n 9").ok(), "352\n");
    let refusal = folder.run("merge q").fails(2, "--size (8-9)");
    assert!(refusal.contains("there are several counts in q."), "{refusal}");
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
fn a_merge_never_takes_its_count_from_its_output() {
    let folder = Folder::new();
    folder
        .script(
            "queens count 8 --checkpoint a/; queens count 9 --checkpoint b/; queens merge a -o all",
        )
        .ok();
    let before = folder.read("all");
    folder.run("merge b/ --output all").fails(2, "all: the journal is for n = 8");
    folder.run("count 8 --checkpoint all/").fails(2, "this is a file");
    assert_eq!(folder.read("all"), before);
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
