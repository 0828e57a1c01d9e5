//! What a faulty machine can and cannot do to a total.
#![cfg(all(feature = "cli", target_os = "linux"))]

mod advice;
mod notices;
mod publishing;

use self::advice::{COUNT, TOTAL, follow, follow_here, forge};
use crate::common::{Dice, Folder, Run, edited, offered};

#[test]
fn a_wrong_auditor_is_overruled_and_never_stands_alone() {
    let folder = Folder::new();
    folder.script(&format!("mkdir logs; {COUNT} --checkpoint good; queens audit good --sample all --checkpoint logs/log")).ok();
    forge(&folder, "logs/log", 3);
    folder.run("merge logs/log").fails(3, "0.0%");
    folder.run("audit logs/log --sample all").fails(3, "nothing to audit");
    assert_eq!(folder.run("report logs/log --format json").json()["chunks_audited"], 0);

    let good = folder.run("report good --format json").json()["runs"][0]["id"]
        .as_str()
        .unwrap()
        .to_owned();
    let audit = folder.run("audit good --chunk 3 --checkpoint logs/log");
    assert!(
        audit.code == 1
            && audit.err.starts_with("logs/log: chunk 3")
            && audit.err.contains(&format!("tuned code in run {good}")),
        "{audit:?}"
    );
    folder.script(&offered(&audit.err)).ok();
    assert_eq!(folder.run("merge good logs/log").ok(), TOTAL);
    let dispute = &folder.run("report good logs/log --format json").json()["disputes"][0];
    assert!(
        dispute["chunk"] == 3 && dispute["settled_by"].as_str().unwrap().contains("(plain)"),
        "{dispute}"
    );
}

#[test]
fn shards_beside_their_merged_journal_all_end_right() {
    for command in
        ["queens merge .", "queens merge *.journal", "queens merge all.journal again.journal"]
    {
        let folder = Folder::new();
        folder
            .script(&format!(
                "for i in 1 2; do {COUNT} --shard $i/2 --checkpoint s$i.journal; done"
            ))
            .ok();
        ["s1.journal", "s2.journal"].iter().for_each(|name| forge(&folder, name, 3));
        folder
            .script(&format!(
                "queens merge s?.journal -o all.journal; {COUNT} --checkpoint again.journal"
            ))
            .ok();
        assert_eq!(follow_here(&folder, command), TOTAL);
        assert_eq!(follow_here(&folder, "queens merge s1.journal s2.journal"), TOTAL);
    }
}

#[test]
fn no_damage_to_a_drop_or_to_a_disputing_record_brings_a_wrong_value_back() {
    let folder = Folder::new();
    folder.script(&format!("{COUNT} --checkpoint bad")).ok();
    forge(&folder, "bad", 3);
    folder.script(&format!("cp bad disputed; {COUNT} --again -j 1 --checkpoint disputed || queens drop bad --chunk 3; rm *.journal")).ok();
    let (dropped, disputed) = (folder.read("bad"), folder.read("disputed"));
    let record = disputed.rfind("\n3 ").unwrap() + 1;
    let in_drop = (dropped.rfind("drop ").unwrap()..dropped.len() - 1).map(|at| (&dropped, at));
    let in_record = (record + 2..record + disputed[record..].find('\n').unwrap())
        .filter(|&at| &disputed[at..=at] != " ");
    for (sound, at) in in_drop.chain(in_record.map(|at| (&disputed, at))).step_by(2) {
        let mut bytes = sound.clone().into_bytes();
        bytes[at] = if bytes[at] == b'x' { b'y' } else { b'x' };
        let trial = Folder::new();
        trial.write("j", bytes);
        trial.run("merge j -o copy").fails(3, "damaged line");
        trial.run("merge copy").fails(3, "damaged line");
        assert_eq!(follow_here(&trial, "queens merge j"), TOTAL, "byte {at}");
    }
}

#[test]
fn journals_of_two_counts_joined_by_cat_give_no_total_until_they_are_split() {
    let folder = Folder::new();
    folder.script("mkdir q; queens count 8 --checkpoint a; queens count 9 --checkpoint b; cat a b > q/both.journal; cp b q/b.journal").ok();
    for command in [
        "merge q/both.journal",
        "count 8 --checkpoint q/both.journal",
        "merge q --size 8",
        "merge q --size 9",
    ] {
        folder.run(command).fails(2, "starts the journal of another count");
    }
    assert_eq!(follow_here(&folder, "queens merge q --size 9"), "352\n");
    assert_eq!(folder.run("merge q --size 8").ok(), "92\n");
}

#[test]
fn a_header_is_found_after_a_torn_line() {
    let folder = Folder::new();
    folder.script("mkdir q; queens count 8 --checkpoint a; queens count 9 --checkpoint b; cp b q/b.journal").ok();
    folder.script("(head -c -4 a; cat b) > q/both.journal").ok();
    for command in ["merge q/both.journal", "merge q --size 9"] {
        folder.run(command).fails(2, "starts the journal of another count");
    }
    assert_eq!(follow_here(&folder, "queens merge q --size 9"), "352\n");
    assert_eq!(folder.script("head -c -4 a | cmp - q/both.journal; cmp b q/both.from-*").ok(), "");
}

#[test]
fn the_commands_that_supply_chunks_repeat_none_and_leave_a_folders_files_alone() {
    for (setup, merge) in [
        ("", "queens merge q/*.journal"),
        ("", "cd q; queens merge *.journal"),
        (
            &format!("mv q/*-1-of-* x; mv q/* y; {COUNT} --shard 1/4 --checkpoint x --with y"),
            "queens merge x y",
        ),
        (
            "queens merge q/*-1-of-* -o x || true; queens merge q/*-2-of-* -o y || true; rm q/*",
            "queens merge x y",
        ),
    ] {
        let folder = Folder::new();
        folder
            .script(&format!(
                "for i in 1 2; do {COUNT} --shard $i/3 --checkpoint q/; done; {setup}"
            ))
            .ok();
        let files =
            || folder.journals("q").into_iter().map(|name| folder.read(&name)).collect::<Vec<_>>();
        let (before, advice) = (files(), offered(&folder.script(merge).fails(3, "unfinished")));
        let place = merge.split("queens").next().unwrap();
        assert_eq!(
            folder.script(&format!("{place}{advice}")).ok().lines().last(),
            TOTAL.lines().next()
        );
        folder.script(&format!("{COUNT} --checkpoint whole >/dev/null")).ok();
        let records = [".", "q", "x", "y"].map(|name| folder.records(name)).iter().sum::<usize>();
        assert_eq!(records, folder.records("whole"), "{advice}");
        assert!(before.iter().all(|text| files().contains(text)), "{advice}");
    }
}

#[test]
fn a_drop_is_narrow_says_what_it_takes_and_can_be_undone() {
    let folder = Folder::new();
    folder.script("QUEENS_HOST=a queens count 9 --checkpoint j; QUEENS_HOST=b queens count 9 --again --checkpoint j").ok();
    let confirmed =
        || folder.run("status j --format json").json()["chunks_confirmed"].as_u64().unwrap();
    assert!(
        folder.run("drop j --host a --dry-run").ok().contains("would drop 28 records of 28 chunks")
    );
    for unmatched in
        ["--host a --host c", "--run 00000000beef --chunk 5", "--chunk 5,99", "--host a --undo"]
    {
        folder.run(&format!("drop j {unmatched}")).fails(2, "nothing was changed");
    }
    assert_eq!(confirmed(), 28);
    for (flags, left) in [
        ("--host A --chunk 5", 27),
        ("--host a", 0),
        ("--host a --chunk 7 --undo", 1),
        ("--host a --undo", 28),
        ("--host a", 0),
    ] {
        assert!(folder.run(&format!("drop j {flags}")).err.contains(" of CPU"));
        assert_eq!(
            (confirmed(), folder.run("merge j").ok()),
            (left, "352\n".to_owned()),
            "{flags}"
        );
    }
    assert_eq!(folder.run("report j --format json").json()["records_dropped"], 28);
}

#[test]
fn dropping_one_side_of_an_open_dispute_does_not_crown_the_other() {
    let folder = Folder::new();
    folder.script(&format!("QUEENS_HOST=good {COUNT} --checkpoint a; {COUNT} --checkpoint b")).ok();
    forge(&folder, "b", 3);
    assert!(
        folder.run("drop a b --host good").err.contains("the other side of these disputed chunks")
    );
    assert_eq!(follow_here(&folder, "queens merge a b"), TOTAL);
}

#[test]
fn two_hosts_that_each_agree_with_themselves_need_a_third() {
    let folder = Folder::new();
    folder.script(&format!("export QUEENS_HOST=bad; {COUNT} --checkpoint j; queens audit j --chunk 3 --checkpoint j")).ok();
    forge(&folder, "j", 3);
    let tie = folder.script("QUEENS_HOST=second queens audit j --chunk 3");
    assert!(
        tie.code == 1 && tie.out.contains("1 DISPUTED") && !tie.err.contains(" drop "),
        "{tie:?}"
    );
    folder.run("merge j").fails(1, "shows which is wrong");
    assert_eq!(
        follow(&folder, "queens merge j", |command| folder
            .script(&format!("QUEENS_HOST=third {command}"))),
        TOTAL
    );
    folder
        .script(&format!("QUEENS_HOST=bad {COUNT} --again --checkpoint j"))
        .fails(1, "run this on another machine");
}

/// Runs `command` on `host`. The host `bad` gets every third chunk wrong, in the tuned code or in the plain.
fn run_on(folder: &Folder, host: &str, command: &str, in_audits: bool) -> Run {
    let lengths = |folder: &Folder| {
        folder
            .journals("q")
            .into_iter()
            .map(|name| (folder.read(&name).lines().count(), name))
            .collect::<Vec<_>>()
    };
    let (before, ended) =
        (lengths(folder), folder.script(&format!("QUEENS_HOST={host} {command}")));
    for (_, name) in
        lengths(folder).into_iter().filter(|_| host == "bad" && !command.contains(" merge "))
    {
        let mut line =
            before.iter().find(|(_, old)| *old == name).map_or(0, |&(lines, _)| 1 - lines as i64);
        let faulty = |words: &mut Vec<String>| {
            line += 1;
            let at = usize::from(words[0] == "audit");
            if line > 0
                && (at == 1) == in_audits
                && words[at].parse::<u64>().is_ok_and(|chunk| chunk % 3 == 0)
            {
                words[at + 1] = (words[at + 1].parse::<u64>().unwrap() + 8).to_string();
            }
        };
        folder.write(&name, edited(&folder.read(&name), faulty));
    }
    ended
}

#[test]
fn following_the_advice_ends_at_the_right_total_whatever_one_host_forges() {
    for seed in 0..24 {
        let (folder, mut dice) = (Folder::new(), Dice(seed));
        let (in_audits, in_folder, shards) = (seed % 3 == 0, seed % 2 == 0, 2 + dice.below(3));
        let place =
            |name: String| if in_folder { "q/".to_owned() } else { format!("q/{name}.journal") };
        folder.script("mkdir q").ok();
        // Each chunk is counted on two hosts, so that there is something to find.
        for (pass, shard) in (0..2).flat_map(|pass| (1..=shards).map(move |shard| (pass, shard))) {
            let host = ["bad", "a", "b"][(pass + shard + seed) as usize % 3];
            let again = if in_folder && pass == 1 { "--again" } else { "" };
            let count = format!(
                "{COUNT} --shard {shard}/{shards} {again} --checkpoint {}",
                place(format!("{pass}-{shard}"))
            );
            run_on(&folder, host, &count, in_audits);
            match dice.below(4) {
                0 => drop(run_on(&folder, "a", "queens merge q -o q/all.journal", in_audits)),
                1 => drop(run_on(
                    &folder,
                    "bad",
                    &format!(
                        "queens audit q --seed {seed} --checkpoint {}",
                        place("log".to_owned())
                    ),
                    in_audits,
                )),
                2 if in_folder => drop(run_on(&folder, "a", "queens merge q --fold", in_audits)),
                _ => {}
            }
        }
        let merge = if in_folder || dice.below(2) == 0 {
            "queens merge q"
        } else {
            "queens merge q/*.journal"
        };
        // The scheduler still gives the faulty host some of the counting. Audits go where it says, to a trusted one.
        let mut run = |command: &str| {
            let host = if command.contains(" count ") {
                ["bad", "a", "b"][dice.below(3) as usize]
            } else {
                "c"
            };
            run_on(&folder, host, command, in_audits)
        };
        let mut total = follow(&folder, merge, &mut run);
        if folder.run("report q --format json").json()["disputes"][0].is_null() {
            // No record has met a wrong one yet, and the report's next step is the rest of the second pass.
            total = follow(&folder, &format!("{COUNT} --again --checkpoint q"), |command| {
                run_on(&folder, "c", command, in_audits)
            });
        }
        assert_eq!(total, TOTAL, "seed {seed}");
    }
}
