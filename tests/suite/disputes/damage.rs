//! Damaged lines, truncated notices, and journals that have been concatenated.

use super::advice::{TOTAL, follow, forge};
use super::{on, with_wrong_chunk};
use crate::common::{Folder, is_record, offered};

/// Returns the journal of n = 24, a count that is too long to be recomputed without asking.
fn long_journal() -> String {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/results/journals/colour-3/n24.journal");
    std::fs::read_to_string(path).unwrap()
}

#[test]
fn no_damage_to_a_notice_brings_a_wrong_value_back() {
    for command in ["drop q/n10-count-* --host bad", "audit q/n10-count-* --chunk 3"] {
        let folder = with_wrong_chunk();
        on(&folder, "good", &format!("queens {command}"));
        let notice = folder.journals("q").pop().unwrap();
        let whole = folder.read(&notice).into_bytes();
        folder.script("mv q kept").ok();
        for at in (0..whole.len() - 1).step_by(whole.len() / 7) {
            let mut flipped = whole.clone();
            flipped[at] ^= 0x40;
            for damaged in [&whole[..at], &flipped] {
                folder.script("rm -rf q; cp -r kept q").ok();
                folder.write(&notice, damaged);
                folder.run("merge q -o q/all.journal").fails(3, "is damaged");
                folder
                    .script("mv q/all.journal .; queens merge all.journal")
                    .fails(3, "is damaged");
                std::fs::remove_file(folder.path("all.journal")).unwrap();
                assert_eq!(follow(&folder, "queens merge q"), TOTAL, "{command}, byte {at}");
            }
        }
    }
}

#[test]
fn a_cut_notice_is_made_good_by_a_whole_copy_and_one_in_a_subfolder_holds() {
    let folder = with_wrong_chunk();
    folder
        .script("queens drop q --chunk 3; mkdir q/copy; cp q/*drop* q/copy; truncate -s 0 q/*drop*")
        .ok();
    let advice = folder.run("merge q").fails(3, "q/copy is skipped");
    assert!(!advice.contains("damaged") && advice.contains("63 of 64"), "{advice}");
    folder.script("gzip q/copy/*; queens merge q -o all").fails(2, "decompress it first");
}

#[test]
fn journals_of_two_counts_that_are_joined_by_cat_give_both_totals() {
    let folder = Folder::new();
    folder.script("mkdir q; queens count 8 --checkpoint a; queens count 9 --checkpoint b").ok();
    folder.script("(head -c -4 a; cat b) > q/both.journal; queens count 9 --time-limit 0s --shard 1/2 --checkpoint q/c.journal || true").ok();
    assert_eq!(
        folder.script("queens merge q/both.journal; queens merge q --size 9").ok(),
        "92\n352\n"
    );
}

#[test]
fn small_damage_to_a_long_count_costs_little_and_a_zeroed_block_is_left_to_the_user() {
    let folder = Folder::new();
    let kept = long_journal();
    let total = "227514171973736\n";
    let records = kept.lines().filter(|line| is_record(line));
    let quickest = records
        .clone()
        .min_by_key(|line| line.split(' ').nth(2).unwrap().parse::<u64>().unwrap())
        .unwrap();

    folder.write("j", kept.clone() + "# checked\n");
    assert_eq!(folder.run("merge j").ok(), total);
    for (damaged, more) in [
        (kept.clone() + "checked\n", 0),
        (kept.replace(quickest, &quickest.replacen(' ', "!", 1)), 1),
    ] {
        folder.write("j", damaged);
        let before = folder.records("j");
        assert_eq!(
            folder
                .script(&offered(&folder.run("merge j").fails(3, "is damaged")))
                .ok()
                .lines()
                .last(),
            total.lines().next()
        );
        assert_eq!(
            (folder.records("j") - before, folder.run("merge j").ok()),
            (more, total.to_owned())
        );
    }

    folder.write("j", kept.replace(quickest, &"\0".repeat(quickest.len())));
    let advice = folder.run("count 24 --checkpoint j").fails(3, "--accept-damage");
    assert!(
        offered(&advice).ends_with("count 24 --checkpoint j --again")
            && folder.records("j") == records.count()
    );
    assert_eq!(
        folder.script("queens count 24 --checkpoint j --accept-damage; queens merge j").ok(),
        total.repeat(2)
    );
}

#[test]
fn zeros_at_the_end_pass_for_a_power_cut_only_in_the_file_of_a_run_that_never_ended() {
    let folder = Folder::new();
    let kept = long_journal();
    for (name, code) in [
        ("n24-count-00000000beef.part.journal", 0),
        ("n24-count-00000000beef.journal", 3),
        ("all.journal", 3),
    ] {
        folder.script("rm -rf q; mkdir q").ok();
        folder.write(&format!("q/{name}"), [kept.as_bytes(), b"# Jos\xe9\n\0\0\0\0"].concat());
        folder.run("merge q").fails(3, "is damaged");
        assert_eq!(folder.run("count 24 --checkpoint q").code, code, "{name}");
    }
}

#[test]
fn an_outvoted_record_that_is_past_repair_still_costs_its_host_the_rest() {
    let folder = with_wrong_chunk();
    forge(&folder, &folder.journals("q")[0], 5);
    on(&folder, "good", "queens audit q --chunk 3 || queens merge q -o all || rm -r q");
    folder.script("sed -i -E '/^3 14 /s/..$/zz/' all").ok();
    assert_eq!(follow(&folder, "queens merge all"), TOTAL);
    assert!(folder.read("all").contains("zz\n"));
}
