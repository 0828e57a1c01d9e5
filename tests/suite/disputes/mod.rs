//! What a faulty machine can and cannot do to a total, as the command shows it.
//! `src/tasks/tests/` tries random histories through the library.
#![cfg(all(feature = "cli", target_os = "linux"))]

mod advice;
mod damage;
mod publishing;

use self::advice::{COUNT, TOTAL, follow, forge};
use crate::common::{Folder, Run, offered};

/// Runs the shell `command` as if on the machine `host`.
fn on(folder: &Folder, host: &str, command: &str) -> Run {
    folder.script(&format!("export QUEENS_HOST={host}; {command}"))
}

/// Returns a scratch folder. In its subfolder `q`, the host `bad` has counted every chunk and got
/// chunk 3 wrong.
fn with_wrong_chunk() -> Folder {
    let folder = Folder::new();
    on(&folder, "bad", &format!("{COUNT} --checkpoint q/")).ok();
    forge(&folder, &folder.journals("q")[0], 3);
    folder
}

#[test]
fn a_recount_settles_a_dispute_with_the_reference_implementation_and_continues() {
    let folder = with_wrong_chunk();
    let wrong = folder.journals("q").swap_remove(0);
    let again = on(&folder, "good", &format!("{COUNT} --again --checkpoint q"));
    assert!(again.err.contains("on bad computed chunk 3 wrongly"), "{again:?}");
    assert_eq!(again.ok(), TOTAL);
    let dispute = &folder.run("report q --format json").json()["disputes"][0];
    assert!(
        dispute["chunk"] == 3 && dispute["settled_by"].as_str().unwrap().contains("(plain)"),
        "{dispute}"
    );
    // The notice applies even if only the wrong journal is named, and neither a drop nor its undoing
    // can reverse the result of the dispute.
    folder.run(&format!("merge {wrong}")).fails(3, "The host bad has lost a dispute");
    for flags in ["--host good", "--host good --undo", "--host bad", "--host bad --undo"] {
        folder.run(&format!("drop q {flags}")).ok();
        let merge = folder.run("merge q");
        assert_eq!(merge.out, if flags == "--host good" { "" } else { TOTAL }, "{flags}");
    }
}

#[test]
fn an_outvoted_host_is_refused_and_another_recomputes_its_work_unasked() {
    let folder = with_wrong_chunk();
    let audit = on(&folder, "good", "queens audit q --chunk 3");
    assert!(
        audit.code == 1 && audit.out.contains("1 WRONG") && audit.err.contains("on bad"),
        "{audit:?}"
    );
    for flags in ["", "--no-host"] {
        on(&folder, "bad", &format!("{COUNT} {flags} --checkpoint q"))
            .fails(1, "run this on another machine");
    }
    assert_eq!(folder.run("status q --format json").json()["chunks_in_doubt"], 63);
    assert_eq!(on(&folder, "good", &offered(&audit.err)).ok(), TOTAL);
    assert_eq!(folder.run("merge q").ok(), TOTAL);
}

#[test]
fn the_verdict_of_one_host_is_warned_of_until_another_agrees() {
    let folder = with_wrong_chunk();
    for (host, flags, warns) in [("good", "--again", true), ("third", "", false)] {
        on(&folder, host, &format!("{COUNT} {flags} --checkpoint q")).ok();
        let merge = folder.run("merge q");
        assert_eq!(
            (merge.err.contains("only one host has computed"), merge.ok()),
            (warns, TOTAL.to_owned())
        );
    }
}

#[test]
fn once_an_unnamed_run_is_outvoted_the_message_says_how_to_go_on() {
    let folder = Folder::new();
    folder.script(&format!("{COUNT} --no-host --checkpoint j")).ok();
    forge(&folder, "j", 3);
    on(&folder, "good", "queens audit j --chunk 3");
    let advice = offered(&folder.run("merge j --no-host").fails(3, "A host with no name"));
    on(&folder, "new", &advice).fails(1, "leave out --no-host");
}

#[test]
fn one_machine_finishes_by_itself_after_a_transient_fault() {
    for first_step in ["true", "queens audit q --chunk 3", "queens audit q/*.journal --chunk 3"] {
        let folder = with_wrong_chunk();
        on(&folder, "bad", first_step);
        let flags = if first_step == "true" { "--again" } else { "" };
        assert_eq!(on(&folder, "bad", &format!("{COUNT} {flags} --checkpoint q")).ok(), TOTAL);
        assert_eq!(folder.run("status q --format json").json()["chunks_confirmed"], 64);
    }
}

#[test]
fn a_wrong_auditor_is_outvoted_and_never_stands_alone() {
    let folder = Folder::new();
    on(&folder, "good", &format!("mkdir logs; {COUNT} --checkpoint good")).ok();
    on(&folder, "bad", "queens audit good --sample all --checkpoint logs/log").ok();
    forge(&folder, "logs/log", 3);
    folder.run("merge logs/log").fails(3, "0.0%");
    folder.run("audit logs/log --sample all").fails(3, "nothing to audit");
    assert_eq!(follow(&folder, "queens merge good logs/log"), TOTAL);
    assert_eq!(folder.records("good"), 64);
}

#[test]
fn a_tie_holds_back_only_the_total_until_a_third_host_comes() {
    let folder = Folder::new();
    on(&folder, "bad", &format!("{COUNT} --shard 1/2 --checkpoint j")).ok();
    let first =
        folder.read("j").lines().nth(2).unwrap().split(' ').next().unwrap().parse().unwrap();
    on(&folder, "bad", &format!("queens audit j --chunk {first} --checkpoint j")).ok();
    forge(&folder, "j", first);
    let tie = on(&folder, "second", &format!("queens audit j --chunk {first}"));
    assert!(tie.code == 1 && tie.out.contains("1 DISPUTED"), "{tie:?}");
    on(&folder, "second", &format!("{COUNT} --checkpoint j"))
        .fails(1, "run the same command on another");
    let status = folder.run("status j --format json");
    let wanted = [r#""chunks_done":63"#, r#""chunks_disputed":1"#, r#""complete":false"#];
    assert!(
        status.code == 1 && wanted.iter().all(|field| status.out.contains(field)),
        "{status:?}"
    );
    assert_eq!(follow(&folder, "queens merge j"), TOTAL);
}

#[test]
fn shards_beside_their_gathered_journal_all_end_right() {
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
        assert_eq!(follow(&folder, command), TOTAL);
        assert_eq!(follow(&folder, "queens merge s1.journal s2.journal"), TOTAL);
    }
}

#[test]
fn a_count_into_a_file_heeds_what_is_found_while_it_runs() {
    let folder = Folder::new();
    let child = folder.start_script("QUEENS_HOST=bad exec queens count 21 -j 1 --checkpoint j");
    folder.wait_for("j", 1);
    folder.script("mkdir copy; cp j copy; queens drop copy/j --host bad; mv copy/*.journal .").ok();
    Run::of(child).fails(1, "run this on another machine");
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
        let before = files();
        let advice = offered(&folder.script(merge).fails(3, "unfinished"));
        let place = merge.split("queens").next().unwrap();
        assert_eq!(
            folder.script(&format!("{place}{advice}")).ok().lines().last(),
            TOTAL.lines().next()
        );
        let records = [".", "q", "x", "y"].map(|name| folder.records(name)).iter().sum::<usize>();
        assert_eq!(records, 64, "{advice}");
        assert!(before.iter().all(|text| files().contains(text)), "{advice}");
    }
}

#[test]
fn a_drop_is_narrow_says_what_it_takes_and_can_be_undone() {
    let folder = Folder::new();
    on(&folder, "a", "queens count 9 --checkpoint j").ok();
    let done = || folder.run("status j --format json").json()["chunks_done"].as_u64().unwrap();
    assert!(
        folder.run("drop j --host a --dry-run").ok().contains("would drop 28 records of 28 chunks")
    );
    for unmatched in
        ["--host a --host c", "--run 00000000beef --chunk 5", "--chunk 5,99", "--host a --undo"]
    {
        folder.run(&format!("drop j {unmatched}")).fails(2, "nothing was changed");
    }
    for (flags, left) in [
        ("--host A --chunk 5", 27),
        ("--chunk 7", 26),
        ("--chunk 5 --undo", 27),
        ("--host a", 0),
        ("--host a --undo", 28),
        ("--host a", 0),
    ] {
        assert!(folder.run(&format!("drop j {flags}")).err.contains(" of CPU"));
        assert_eq!(done(), left, "{flags}");
    }
    assert_eq!(folder.run("report j --format json").json()["records_dropped"], 28);
    on(&folder, "a", "queens count 9 --checkpoint j")
        .fails(1, "has lost a dispute or has been dropped");
}

#[test]
fn a_drop_neither_settles_a_dispute_nor_is_lost_from_a_gathered_journal_that_is_cut() {
    let folder = with_wrong_chunk();
    on(&folder, "good", &format!("{COUNT} --checkpoint other")).ok();
    folder.run("drop q other --host good").ok();
    folder.run("merge q other").fails(1, "To settle the dispute");

    let folder = with_wrong_chunk();
    folder.script("queens drop q --host bad; queens merge q -o all || mkdir away").ok();
    let whole = folder.read("all");
    for (end, _) in whole.match_indices('\n').step_by(8) {
        folder.write("away/j", &whole[..end]);
        assert_eq!(
            on(&folder, "good", &format!("{COUNT} --checkpoint away/j; rm away/*")).ok(),
            TOTAL
        );
    }
}
